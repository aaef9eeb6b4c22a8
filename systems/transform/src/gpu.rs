//! The extension `transform-gpu`: mapping loops to blocks and threads.

use tessir_core_dialects::scf::{self, ForallOp};
use tessir_core_dialects::{affine, arith};
use tessir_engine::property;
use tessir_gpu_dialects::gpu::{self, LaunchOp};
use tessir_gpu_systems::barriers::erase_idle_barrier;
use tessir_gpu_systems::map_forall::{map_to_blocks, map_to_threads};
use tessir_transform_dialects::transform::ConversionPart;

use crate::conversion::{ConversionSource, Conversions};
use crate::prelude::*;

/// The extension `transform-gpu`.
pub fn extension() -> Extension {
    crate::extension("transform-gpu", &[OPS], &[&affine::DIALECT, &arith::DIALECT, &gpu::DIALECT, &scf::DIALECT])
}

/// A property that is an `i16`.
pub enum Benefit {}

property!(Benefit => i64, "an i16", |cx, attr| attr.as_int(cx).filter(|int| int.ty() == Type::I16)?.to_i64(),
    |cx, value| Attr::int(cx, Type::I16, value));

ops! { DIALECT = "transform";
    /// The conversions of a `gpu.module` to the `nvvm` dialect.
    "apply_conversion_patterns.gpu.gpu_to_nvvm" ToNvvmOp {benefit: Benefit = 1} "attr-dict",
        implements = [ConversionPart::Patterns, ConversionSource(add_lowering)];
    /// The same conversions, which include those of matrices.
    "apply_conversion_patterns.gpu.gpu_wmma_to_nvvm" WmmaToNvvmOp "attr-dict",
        implements = [ConversionPart::Patterns, ConversionSource(add_lowering)];
    /// The same conversions, which include those of reductions.
    "apply_conversion_patterns.gpu.gpu_subgroup_reduce_to_nvvm" ReduceToNvvmOp "attr-dict",
        implements = [ConversionPart::Patterns, ConversionSource(add_lowering)];
    /// The conversions of a `gpu.module` to the `rocdl` dialect.
    "apply_conversion_patterns.gpu.gpu_to_rocdl" ToRocdlOp {chipset: Ident} "`chipset` `=` $chipset attr-dict",
        implements = [ConversionPart::Patterns, ConversionSource(add_lowering)];

    /// Expands `gpu.global_id`, and shuffles of 64 bits. The lowerings take `gpu.all_reduce` as it is.
    "apply_patterns.gpu.gpu_rewrite_patterns" RewritePatternsOp "attr-dict",
        implements = [patterns!(tessir_gpu_systems::expand::add_expansion_patterns)];
    /// Erases the barriers that order nothing.
    "apply_patterns.gpu.eliminate_barriers" EliminateBarriersOp "attr-dict",
        implements = [patterns!(|patterns: &mut Patterns| _ = patterns.add(erase_idle_barrier))];

    /// Spreads each `scf.forall` in a launch over the threads of a block.
    "gpu.map_nested_forall_to_threads" MapToThreadsOp(target: OP_HANDLE) {
        block_dims: I64Array = [].as_slice(), sync_after_distribute: bool = true, warp_size: i64 = 32,
    } -> (result: OP_HANDLE)
        "$target `block_dims` `=` $block_dims (`sync_after_distribute` `=` $sync_after_distribute^)? \
         (`warp_size` `=` $warp_size^)? attr-dict `:` functional-type($target, $result)",
        effects = [Free(target), Write], implements = [apply!(to_threads)];

    /// Spreads the one outermost `scf.forall` in an op over the blocks of a launch.
    "gpu.map_forall_to_blocks" MapToBlocksOp(target: OP_HANDLE) {
        grid_dims?: I64Array = [].as_slice(), generate_gpu_launch: Flag,
    } -> (result: OP_HANDLE)
        "$target (`generate_gpu_launch` $generate_gpu_launch^)? (`grid_dims` `=` $grid_dims^)? attr-dict `:` \
         functional-type($target, $result)",
        verify = verify_grid, effects = [Free(target), Write], implements = [apply!(to_blocks)];
}

#[cfg(feature = "llvm")]
fn add_lowering(op: Op, script: &Body, conversions: &mut Conversions) -> Result<(), String> {
    use tessir_llvm_systems::to_llvm::{CONVERT_GPU_TO_NVVM, CONVERT_GPU_TO_ROCDL};
    let Some(op) = op.cast::<ToRocdlOp>(script) else {
        conversions.add_pass(&CONVERT_GPU_TO_NVVM);
        return Ok(());
    };
    let options = format!("chipset={{{}}}", op.chipset(script).text(script));
    conversions
        .add_pass(tessir_engine::Pass::with_options(&CONVERT_GPU_TO_ROCDL, &options).map_err(|it| it.to_string())?);
    Ok(())
}

#[cfg(not(feature = "llvm"))]
fn add_lowering(_: Op, _: &Body, _: &mut Conversions) -> Result<(), String> {
    Err("needs the feature `llvm-dialects`".into())
}

fn verify_grid(op: MapToBlocksOp, ir: &Scope<'_>) -> Result {
    if matches!(op.grid_dims(ir).len(), 0 | 3) { Ok(()) } else { Err(op.error(ir, "needs three `grid_dims`, or none")) }
}

fn to_threads(op: MapToThreadsOp, ir: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each_of(op.target(ir), op.results(ir), |launch: LaunchOp, b| {
        map_to_threads(b.cx(), b, launch, op.block_dims(ir), op.warp_size(ir), op.sync_after_distribute(ir))?;
        Ok(*launch)
    })
}

fn to_blocks(op: MapToBlocksOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each(op.target(script), op.results(script), |target, b| {
        let cx = b.cx();
        let launch = target.cast::<LaunchOp>(b);
        if launch.is_some() == op.generate_gpu_launch(script) {
            return Err("it must be a 'gpu.launch', or else be none and have `generate_gpu_launch`".into());
        }
        let body = target.body(b);
        let inside = target.regions(b).flat_map(|region| region.walk(body));
        let all = inside.chain(Some(target).filter(|target| target.is::<ForallOp>(b)));
        let is_outermost = |op: &ForallOp| op.ancestors(body).all(|outer| !outer.is::<ForallOp>(body));
        let loops: Vec<ForallOp> = all.filter_map(|op| op.cast(body)).filter(is_outermost).collect();
        let [outermost] = loops[..] else {
            return Err(format!("it has {} outermost 'scf.forall', not one", loops.len()));
        };
        let body = target.body_mut(b);
        let launch = map_to_blocks(cx, body, outermost, launch, op.grid_dims(script))?;
        Ok(Item::Op(body.address(*launch)))
    })
}
