//! The extension `transform-memref`: transformations of allocations, and patterns on views.

use tessir_core_dialects::memref::{AllocOp, AllocaOp, GetGlobalOp, GlobalOp};
use tessir_core_dialects::{affine, arith, memref};
use tessir_core_systems::memref::{
    add_address_patterns, add_alias_patterns, add_metadata_patterns, allocations, expand_reshape, resize,
};
use tessir_engine::Traits;
use tessir_engine::def::TypeConstraint;
use tessir_engine::interfaces::Visibility;
use tessir_tensor_systems::tensor::add_dim_patterns;
use tessir_transform_dialects::transform::ConversionPart;

use crate::conversion::ConversionSource;
use crate::names::Names;
use crate::prelude::*;

/// The extension `transform-memref`.
pub fn extension() -> Extension {
    crate::extension("transform-memref", &[OPS], &[&affine::DIALECT, &arith::DIALECT, &memref::DIALECT])
}

const ALLOC: TypeConstraint = handle_to!("memref.alloc");
const ALLOCA: TypeConstraint = handle_to!("memref.alloca");

ops! { DIALECT = "transform";
    /// Says how memrefs and indices become types of the `llvm` dialect.
    "apply_conversion_patterns.memref.memref_to_llvm_type_converter" TypeConverterOp {
        use_aligned_alloc?: bool = false, index_bitwidth?: i64 = 64, use_generic_functions?: bool = false,
        use_bare_ptr_call_conv?: bool = false, data_layout?: Ident,
    } "attr-dict", implements = [ConversionPart::TypeConverter, ConversionSource(set_conventions)];

    /// Moves to the stack the buffers that their own block frees.
    "apply_patterns.memref.alloc_to_alloca" AllocToAllocaOp {size_limit?: i64}
        "(`size_limit` `(` $size_limit^ `)`)? attr-dict", implements = [patterns!(with add_stack_pattern)];
    /// Turns `memref.reshape` into `memref.reinterpret_cast`.
    "apply_patterns.memref.expand_ops" ExpandOpsOp "attr-dict",
        implements = [patterns!(|patterns: &mut Patterns| _ = patterns.add(expand_reshape))];
    /// Computes the offsets, sizes and strides of views.
    "apply_patterns.memref.expand_strided_metadata" ExpandMetadataOp "attr-dict",
        implements = [patterns!(add_metadata_patterns)];
    /// Makes each access go to the start of a view.
    "apply_patterns.memref.extract_address_computations" ExtractAddressesOp "attr-dict",
        implements = [patterns!(add_address_patterns)];
    /// Makes accesses go to the memref that a view is of.
    "apply_patterns.memref.fold_memref_alias_ops" FoldAliasesOp "attr-dict",
        implements = [patterns!(add_alias_patterns)];
    /// Reads sizes from the operands of an op in place of its results.
    "apply_patterns.memref.resolve_ranked_shaped_type_result_dims" ResolveDimsOp "attr-dict",
        implements = [patterns!(add_dim_patterns)];

    /// Replaces stack buffers by globals.
    "memref.alloca_to_global" AllocaToGlobalOp(alloca: ALLOCA) -> (getGlobal: OP_HANDLE, global: OP_HANDLE)
        "$alloca attr-dict `:` functional-type(operands, results)",
        effects = [Free(alloca), Write], names = declared_names, implements = [ReachesOut, apply!(make_global)];

    /// Gives the iterations of a loop several buffers in turn, in place of one.
    "memref.multibuffer" MultiBufferOp(target: ALLOC) {factor: i64, skip_analysis: Flag} -> (transformed: OP_HANDLE)
        "$target attr-dict `:` functional-type(operands, results)",
        verify = verify_factor, effects = [Free(target), Write], implements = [apply!(multibuffer)];

    /// Erases the buffers inside ops that nothing reads, with their stores.
    "memref.erase_dead_alloc_and_stores" EraseDeadOp(target: OP_HANDLE)
        "$target attr-dict `:` functional-type($target, results)", effects = [Write], implements = [apply!(erase_dead)];

    /// Makes the sizes of stack buffers the same in each iteration of the loops around them.
    "memref.make_loop_independent" MakeLoopIndependentOp(target: OP_HANDLE) {num_loops: i64} -> (transformed: OP_HANDLE)
        "$target attr-dict `:` functional-type($target, $transformed)",
        effects = [Free(target), Write], implements = [apply!(make_independent)];
}

#[cfg(feature = "llvm")]
fn set_conventions(op: Op, script: &Body, conversions: &mut crate::conversion::Conversions) -> Result<(), String> {
    let op = TypeConverterOp::wrap(op);
    conversions.conventions = tessir_llvm_systems::to_llvm::Conventions {
        index_width: op.index_bitwidth(script).try_into().map_err(|_| "has an `index_bitwidth` that no integer has")?,
        bare_pointers: op.use_bare_ptr_call_conv(script),
        aligned_alloc: op.use_aligned_alloc(script),
        generic_allocators: op.use_generic_functions(script),
    };
    Ok(())
}

#[cfg(not(feature = "llvm"))]
fn set_conventions(_: Op, _: &Body, _: &mut crate::conversion::Conversions) -> Result<(), String> {
    Err("needs the feature `llvm-dialects`".into())
}

fn verify_factor(op: MultiBufferOp, ir: &Scope<'_>) -> Result {
    if op.factor(ir) > 0 { Ok(()) } else { Err(op.error(ir, "needs a positive factor")) }
}

fn add_stack_pattern(op: AllocToAllocaOp, script: &Body, patterns: &mut Patterns) {
    let limit = op.size_limit(script).filter(|&limit| limit > 0);
    patterns.add(move |op, b| allocations::move_to_stack(op, b, limit));
}

fn make_global(op: AllocaToGlobalOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let mut names = Names::new("alloca");
    t.each_address(op.alloca(script), |t, target| {
        let function = t.top_level_op(target)?;
        let function_name = t.get(function).map(|(ir, function)| function.symbol_name(ir))?;
        let (ir, alloca) = t.get(target)?;
        let alloca = alloca.cast::<AllocaOp>(ir).ok_or_else(|| t.refuse_at(target, "needs a 'memref.alloca'"))?;
        allocations::check_can_be_global(ir, alloca, function_name)
            .map_err(|reason| t.refuse_at(target, format_args!("cannot be applied to 'memref.alloca': {reason}")))?;
        let ty = alloca.memref(ir).ty(ir);
        let alignment = alloca.prop(ir, AllocaOp::ALIGNMENT);
        let name = names.next(t.get(function)?.0);

        let (mut b, function) = t.builder(function)?;
        b.position = Position::End(function.block(&b).expect("the op is in a module"));
        let global = *GlobalOp::build(&mut b, name, ty);
        b.set_visibility(global, Visibility::Private);
        b.set_prop(global, GlobalOp::ALIGNMENT, alignment);
        // With no initial value it would be a declaration, which nothing defines.
        b.set_prop(global, GlobalOp::INITIAL_VALUE, Some(Attr::UNIT));
        let global = b.address(global);
        let (mut b, alloca) = t.builder(target)?;
        let reference = *GetGlobalOp::build(&mut b, ty, name);
        b.replace_op_with(alloca, reference);
        let reference = b.address(reference);
        t.push(op.get_global(script), reference);
        t.push(op.global(script), global);
        Ok(())
    })
}

/// As in MLIR, a buffer with a use outside all loops is passed over.
fn multibuffer(op: MultiBufferOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each_of(op.target(script), op.results(script), |target: AllocOp, b| {
        let is_in_loop =
            |user: Op| user.ancestors(b).any(|it| it.interface::<tessir_engine::interfaces::Loop>(b).is_some());
        if !target.memref(b).users(b).all(|user| user.is::<memref::DeallocOp>(b) || is_in_loop(user)) {
            return Ok(None);
        }
        Ok(Some(*resize::multibuffer(b.cx(), b, target, op.factor(script), op.skip_analysis(script))?))
    })
}

fn erase_dead_inside(ir: &mut Body, op: Op) {
    let body = op.body(ir);
    let inside: Vec<Op> = op.regions(ir).flat_map(|region| region.walk(body)).collect();
    let body = op.body_mut(ir);
    for &inner in &inside {
        if inner.has(body, Traits::ISOLATED) {
            tessir_engine::recurse(|| erase_dead_inside(body, inner));
        }
    }
    allocations::erase_dead_allocations(body, &inside);
}

fn erase_dead(op: EraseDeadOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each(op.target(script), op.results(script), |target, b| {
        erase_dead_inside(b, target);
        Ok(())
    })
}

fn make_independent(op: MakeLoopIndependentOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each_of(op.target(script), op.results(script), |target: AllocaOp, b| {
        let repeater = resize::enclosing_loop(b, *target, op.num_loops(script))?;
        Ok(resize::make_loop_independent(b, target, repeater, tessir_tensor_dialects::tensor::dim)?)
    })
}
