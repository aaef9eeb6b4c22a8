//! The ops that give a structured op another form.

use tessir_core_dialects::scf::ForOp;
use tessir_engine::{Mapping, Snapshot, Traits, enumeration};
use tessir_tensor_dialects::linalg::{GenericOp, LinalgOp, SoftmaxOp, WinogradFmr};
use tessir_tensor_dialects::linalg::{WinogradFilterTransformOp, WinogradInputTransformOp, WinogradOutputTransformOp};
use tessir_tensor_systems::linalg::{self, LoopKind};
use tessir_tensor_systems::schedule::{self, ReductionSplit, SplitStyle};
use tessir_tensor_systems::tiling::Refusable;

use super::structured;
use super::syntax::ONE_TO_ONE;
use crate::prelude::*;

enumeration! {
    /// An input of a matrix product.
    pub enum Side as Type::I32 { Left = 0 "lhs", Right = 1 "rhs" }
}

/// No op is made a deeper nest of loops.
const MOST_LOOPS: usize = 256;

ops! { DIALECT = "transform";
    shape Replacing(target: OP_HANDLE) -> (transformed: OP_HANDLE)
        "$target attr-dict `:` custom<OneToOne>(type($target), type($transformed))", effects = [Free(target), Write];

    /// Makes each structured op a `linalg.generic`.
    "structured.generalize" GeneralizeOp: Replacing, implements = [apply!(generalize)];

    /// Makes each `linalg.generic` the named op that it is equal to.
    "structured.specialize" SpecializeOp: Replacing, implements = [apply!(specialize)];

    /// Reorders the loops of each `linalg.generic`.
    "structured.interchange" InterchangeOp(target: OP_HANDLE) {iterator_interchange?: I64Array = &[][..]}
        -> (transformed: OP_HANDLE)
        "$target (`iterator_interchange` `=` $iterator_interchange^)? attr-dict `:` \
         custom<OneToOne>(type($target), type($transformed))",
        verify = verify_interchange, effects = [Free(target), Write], implements = [apply!(interchange)];

    shape Rewriting(target: OP_HANDLE) -> (transformed: OP_HANDLE)
        "$target attr-dict `:` functional-type(operands, results)", effects = [Free(target), Write];

    /// Drops a window of the size 1 from each 2-D convolution or pooling.
    "structured.decompose" DecomposeOp: Rewriting, implements = [apply!(decompose)];

    /// Rewrites each softmax as structured ops, and lists the last of them.
    "structured.decompose_interface" DecomposeInterfaceOp: Rewriting, implements = [apply!(decompose_softmax)];

    /// Rewrites each Winograd transform as a generic op.
    "structured.decompose_winograd_op" DecomposeWinogradOp: Rewriting, implements = [apply!(decompose_winograd)];

    /// Joins all loops of each elementwise op into one.
    "structured.flatten_elementwise" FlattenElementwiseOp: Rewriting, implements = [apply!(flatten)];

    /// Transposes the FHWC filter of each convolution to HWCF.
    "structured.transpose_conv2d" TransposeConv2DOp: Rewriting, implements = [apply!(transpose_filter)];

    /// Lowers each structured op on memrefs to `scf.for`, and lists the loops.
    "structured.convert_to_loops" ConvertToLoopsOp: Rewriting, implements = [apply!(to_loops)];

    /// Has each matrix product take one of its inputs transposed.
    "structured.transpose_matmul" TransposeMatmulOp(target: OP_HANDLE) {inputToTranspose: Side = Side::Left}
        -> (transformed: OP_HANDLE)
        "$target (`<` $inputToTranspose^ `>`)? attr-dict `:` functional-type($target, results)",
        effects = [Free(target), Write], implements = [apply!(transpose_matmul)];

    /// Rewrites each convolution as a copy of its windows and a matrix product.
    "structured.convert_conv2d_to_img2col" ImageToColumnsOp(target: OP_HANDLE)
        -> (img2col_tensor: OP_HANDLE, transformed: OP_HANDLE)
        "$target attr-dict `:` functional-type($target, results)",
        effects = [Free(target), Write],
        names = declared_names, implements = [apply!(image_to_columns)];

    /// Rewrites each convolution by Winograd's algorithm.
    "structured.winograd_conv2d" WinogradConv2DOp(target: OP_HANDLE) {fmr: WinogradFmr} -> (transformed: OP_HANDLE)
        "$target attr-dict `:` functional-type($target, results)",
        effects = [Free(target), Write], implements = [apply!(to_winograd)];

    /// Splits each reduction into an op with partial results and one that merges them.
    "structured.split_reduction" SplitReductionOp(target: OP_HANDLE) {
        split_factor: i64 = 0, insert_split_dimension: i64 = 0, inner_parallel: Flag, use_scaling_algorithm: Flag,
        use_alloc: Flag,
    } -> (init_or_alloc_op: OP_HANDLE, fill_op: OP_HANDLE, split_linalg_op: OP_HANDLE, combining_linalg_op: OP_HANDLE)
        "$target attr-dict `:` functional-type(operands, results)",
        effects = [Free(target), Write],
        names = declared_names, implements = [apply!(split_reduction)];

    /// Replaces each op, which has no operands, by a copy of the one op in its region.
    "structured.replace" ReplaceOp(target: OP_HANDLE) -> (replacement: OP_HANDLE) regions(body_region: OneBlock)
        "$target attr-dict-with-keyword $body_region `:` custom<OneToOne>(type($target), type($replacement))"
        : Isolated + NoTerminator + SingleBlock + Graph + NoRegionArgs,
        verify = verify_replace, effects = [Free(target), Write], implements = [ReachesOut, apply!(replace)];
}

/// Checks that the list of `op` that errors call `name` has each number below its length once.
pub(super) fn verify_permutation(ir: &Body, op: Op, name: &str, list: &[i64]) -> Result {
    match tessir_tensor_systems::tiling::is_permutation(list) {
        true => Ok(()),
        false => Err(op.error(ir, format_args!("needs `{name}` to be a permutation"))),
    }
}

fn verify_interchange(op: InterchangeOp, ir: &Scope<'_>) -> Result {
    verify_permutation(ir, *op, "iterator_interchange", op.iterator_interchange(ir))
}

fn generalize(op: GeneralizeOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each(op.target(script), op.results(script), |target, b| {
        let target = structured(b, target)?;
        Ok(*linalg::generalize(b, target))
    })
}

fn specialize(op: SpecializeOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each(op.target(script), op.results(script), |target, b| match structured(b, target)?.cast(b) {
        Some(generic) => linalg::to_named(b, generic).ok_or_else(|| "no named op computes the same".into()),
        None => Ok(target),
    })
}

fn interchange(op: InterchangeOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each_of(op.target(script), op.results(script), |target: GenericOp, b| match op.iterator_interchange(script) {
        [] => Ok(*target),
        order => linalg::interchange(b, target, order).map(|()| *target),
    })
}

fn decompose(op: DecomposeOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each(op.target(script), op.results(script), |target, b| {
        let target = structured(b, target)?;
        schedule::drop_unit_window(b, target)
    })
}

/// Decomposes `target`, and returns the last structured op that takes its place.
fn decomposed(b: &mut Builder<'_>, target: Op) -> Refusable<Option<Op>> {
    let next = target.next(b);
    let block = b.position.block(b);
    linalg::decompose(b, target).map_err(|error| error.message().to_owned())?;
    let last = next.map_or(block.last(b), |next| next.prev(b));
    Ok(std::iter::successors(last, |op| op.prev(b)).find(|&op| LinalgOp::of(b, op).is_some()))
}

fn decompose_softmax(op: DecomposeInterfaceOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each_of(op.target(script), op.results(script), |target: SoftmaxOp, b| decomposed(b, *target))
}

fn decompose_winograd(op: DecomposeWinogradOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let kinds = [WinogradFilterTransformOp::DEF, WinogradInputTransformOp::DEF, WinogradOutputTransformOp::DEF];
    t.each(op.target(script), op.results(script), |target, b| match kinds.contains(&target.def(b)) {
        true => decomposed(b, target),
        false => Err("it is no Winograd transform".into()),
    })
}

fn flatten(op: FlattenElementwiseOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each(op.target(script), op.results(script), |target, b| {
        let target = structured(b, target)?;
        Ok(*schedule::flatten(b, target)?)
    })
}

fn transpose_filter(op: TransposeConv2DOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each(op.target(script), op.results(script), |target, b| schedule::transpose_filter(b, target))
}

fn to_loops(op: ConvertToLoopsOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each(op.target(script), op.results(script), |target, b| {
        let target = structured(b, target)?;
        let count = target.num_loops(b);
        if !target.is_on_buffers(b) || count > MOST_LOOPS {
            return Err(format!("it needs to work on memrefs, with at most {MOST_LOOPS} loops"));
        }
        let next = target.next(b);
        let block = b.position.block(b);
        linalg::lower_to_loops(b, target, LoopKind::Sequential);
        let outermost = next.map_or(block.last(b), |next| next.prev(b));
        let loops = outermost.into_iter().flat_map(|op| op.walk(b)).filter(|op| op.is::<ForOp>(b));
        Ok([loops.take(count).collect::<Vec<Op>>()])
    })
}

fn transpose_matmul(op: TransposeMatmulOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let position = usize::from(op.input_to_transpose(script) == Side::Right);
    t.each(op.target(script), op.results(script), |target, b| schedule::transpose_matmul(b, target, position))
}

fn image_to_columns(op: ImageToColumnsOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each(op.target(script), op.results(script), |target, b| {
        let target = structured(b, target)?;
        schedule::image_to_columns(b, target)
    })
}

fn to_winograd(op: WinogradConv2DOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each_of(op.target(script), op.results(script), |target, b| schedule::to_winograd(b, target, op.fmr(script)))
}

fn split_reduction(op: SplitReductionOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let style = match op.inner_parallel(script) {
        _ if op.use_scaling_algorithm(script) => SplitStyle::Scaled,
        true => SplitStyle::Inner,
        false => SplitStyle::Outer,
    };
    let split = ReductionSplit {
        factor: op.split_factor(script),
        position: op.insert_split_dimension(script) as usize,
        style,
        allocates: op.use_alloc(script),
    };
    t.each(op.target(script), op.results(script), |target, b| {
        let target = structured(b, target)?;
        schedule::split_reduction(b, target, split)
    })
}

fn stands_alone(ir: &Body, op: Op) -> bool {
    op.operands(ir).is_empty() && (op.regions(ir).len() == 0 || op.has(ir, Traits::ISOLATED))
}

fn verify_replace(op: ReplaceOp, ir: &Scope<'_>) -> Result {
    let body = op.body(ir);
    match op.body_region(ir).ops(body).collect::<Vec<Op>>()[..] {
        // A pass on the script erases an op that has no effect.
        [] => Ok(()),
        [only] if stands_alone(body, only) => Ok(()),
        _ => Err(op.error(ir, "must hold one op, with no operands, that is isolated from above if it has regions")),
    }
}

fn replace(op: ReplaceOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let body = op.body(script);
    let Some(pattern) = op.body_region(script).ops(body).next() else {
        return Err(t.fail("holds no op; if a pass has erased that as dead code, apply the script before that pass"));
    };
    let snapshot = Snapshot::of_ops(body, [pattern]);
    let root = t.root();
    t.each(op.target(script), op.results(script), |target, b| {
        if b.address(target) == root || !stands_alone(b, target) {
            return Err("it is the root, has operands, or has regions and is not isolated from above".into());
        }
        if !target.results(b).types().eq(pattern.results(body).types()) {
            return Err("its results have other types than those of the new op".into());
        }
        let mut mapping = Mapping::default();
        snapshot.insert_at(b, Position::Before(target), &mut mapping);
        let new = mapping.op(pattern).expect("it has been copied");
        b.replace_op_with(target, new);
        Ok(new)
    })
}
