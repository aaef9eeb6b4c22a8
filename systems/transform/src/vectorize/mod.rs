//! The ops of the extension for `linalg` that vectorize, and that move transfers out of loops.

use tessir_core_dialects::{affine, arith, memref, mixed, scf, ub};
use tessir_core_systems::affine::alias::Arguments;
use tessir_engine::rewrite::Greedy;
use tessir_engine::{DYNAMIC, Traits};
use tessir_tensor_dialects::{linalg, tensor};
use tessir_tensor_systems::linalg::{Vectorization, add_pad_vectorization, add_vectorization, vectorize};
use tessir_tensor_systems::tensor::add_transfers_of_slices;
use tessir_vector_dialects::vector::shapes::{Dim, Dims};
use tessir_vector_dialects::vector::{self, TransferReadOp, TransferWriteOp};
use tessir_vector_systems::hoist::{Hoisting, hoist_broadcasts, hoist_transfers};
use tessir_vector_systems::lower::{masks, transfer_maps};
use tessir_vector_systems::simplify::{contractions, sink};

use crate::prelude::*;
use crate::rewrite_inside;
use crate::scalable::{BoolArray, SCALABLE_LIST};

/// A registry of this module's extension.
pub fn extensions() -> Registry {
    let generated = [
        &affine::DIALECT,
        &arith::DIALECT,
        &linalg::DIALECT,
        &memref::DIALECT,
        &scf::DIALECT,
        &tensor::DIALECT,
        &ub::DIALECT,
        &vector::DIALECT,
    ];
    let mut registry = Registry::new();
    registry.add_extension(extension("transform-linalg-vectorize", &[OPS], &generated));
    registry
}

ops! { DIALECT = "transform";
    /// Replaces each op by vector ops of the given sizes, or of its own.
    "structured.vectorize" VectorizeOp(target: OP_HANDLE, vector_sizes: [OP_HANDLE_OR_PARAM])
        {static_vector_sizes?: I64Array, vectorize_nd_extract?: Flag, assume_dynamic_dims_match_vec_sizes?: Flag,
         create_named_contraction?: Flag, scalable_sizes?: BoolArray}
        "$target oilist(`vector_sizes` custom<ScalableList>($vector_sizes, $static_vector_sizes, $scalable_sizes)) \
         attr-dict `:` type($target) (`,` type($vector_sizes)^)?",
        effects = [Free(target), Write], verify = verify_sizes, implements = [apply!(vectorize_each)];

    /// Vectorizes the ops of static sizes inside each target, and cleans up.
    "structured.vectorize_children_and_apply_patterns" VectorizeChildrenOp(target: OP_HANDLE)
        {fold_type_extensions_into_contract?: Flag, vectorize_padding?: Flag, vectorize_nd_extract?: Flag,
         flatten_1d_depthwise_conv?: Flag, disable_multi_reduction_to_contract_patterns?: Flag,
         disable_transfer_permutation_map_lowering_patterns?: Flag}
        -> (transformed: OP_HANDLE) "$target attr-dict `:` functional-type(operands, results)",
        effects = [Free(target), Write], implements = [apply!(vectorize_children)];

    /// Moves reads of memrefs, and the writes that pair with them, out of loops.
    "structured.hoist_redundant_vector_transfers" HoistTransfersOp(target: OP_HANDLE) {verify_non_zero_trip?: Flag}
        -> (transformed: OP_HANDLE) "$target attr-dict `:` functional-type(operands, results)",
        effects = [Free(target), Write], implements = [apply!(transfers_out_of_loops)];

    /// Lets a loop carry an element in place of the vector that it extracts that from and broadcasts it to.
    "structured.hoist_redundant_vector_broadcasts" HoistBroadcastsOp(target: OP_HANDLE)
        -> (transformed: OP_HANDLE) "$target attr-dict `:` functional-type(operands, results)",
        effects = [Free(target), Write], implements = [apply!(broadcasts_out_of_loops)];

    /// Makes transfers do the work of `tensor.pad`.
    "apply_patterns.linalg.pad_vectorization" PadVectorizationOp "attr-dict",
        implements = [patterns!(add_pad_vectorization)];
}

fn verify_sizes(op: VectorizeOp, ir: &Scope<'_>) -> Result {
    let statics = op.static_vector_sizes(ir).unwrap_or_default();
    let count = op.scalable_sizes(ir).unwrap_or_default().len();
    mixed::verify(ir, *op, "vector sizes", count, statics, op.vector_sizes(ir).len())
}

/// The number that a parameter holds, or that the one op of a handle makes.
fn constant_size(handle: Value, t: &Interpreter<'_>) -> Applied<i64> {
    let number = match *t.items(handle) {
        [Item::Param(attr)] => attr.as_i64(t.cx()),
        [Item::Op(op)] => {
            let (ir, op) = t.get(op)?;
            op.results(ir).get(0).and_then(|size| size.constant(ir)?.as_i64(ir))
        }
        _ => None,
    };
    number.ok_or_else(|| t.refuse("needs one constant for each vector size"))
}

fn vectorize_each(op: VectorizeOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    if t.ops(op.target(script)).is_empty() {
        return Ok(());
    }
    let mut handles = op.vector_sizes(script);
    let statics = op.static_vector_sizes(script).unwrap_or_default();
    let mut sizes = Dims::new();
    for (&size, scalable) in statics.iter().zip(op.scalable_sizes(script).unwrap_or_default()) {
        let handle = (size == DYNAMIC).then(|| handles.next()).flatten();
        let size = handle.map_or(Ok(size), |handle| constant_size(handle, t))?;
        sizes.push(Dim { size, scalable });
    }
    let how = Vectorization {
        sizes,
        gathers_any_rank: op.vectorize_nd_extract(script),
        assumes_full_vectors: op.assume_dynamic_dims_match_vec_sizes(script),
        makes_contraction: op.create_named_contraction(script),
    };
    t.each(op.target(script), op.results(script), |target, b| {
        vectorize(b, target, &how).map_err(|reason| format!("it {reason}"))
    })
}

fn vectorize_children(op: VectorizeChildrenOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let mut patterns = Patterns::new();
    let how = Vectorization { gathers_any_rank: op.vectorize_nd_extract(script), ..Vectorization::default() };
    add_vectorization(&mut patterns, how);
    if !op.disable_transfer_permutation_map_lowering_patterns(script) {
        transfer_maps::add_broadcasting_first(&mut patterns);
    }
    if !op.disable_multi_reduction_to_contract_patterns(script) {
        contractions::add(&mut patterns);
    }
    if op.fold_type_extensions_into_contract(script) {
        contractions::add_extensions(&mut patterns);
    }
    if op.vectorize_padding(script) {
        add_pad_vectorization(&mut patterns);
    }
    sink::add(&mut patterns);
    masks::add_steps(&mut patterns);
    add_transfers_of_slices(&mut patterns);
    patterns.add_canonicalizations(TransferReadOp::DEF).add_canonicalizations(TransferWriteOp::DEF);

    t.each_address(op.target(script), |t, target| {
        let (ir, found) = t.get(target)?;
        if !found.has(ir, Traits::ISOLATED) {
            return Err(t.fail("needs an op that is isolated from above, such as a function"));
        }
        if !rewrite_inside(t, target, Greedy::new(&patterns), false)? {
            return Err(t.refuse_at(target, "was still changing the payload at the last iteration"));
        }
        t.push(op.transformed(script), target);
        Ok(())
    })
}

/// Calls `work` on the function `target`, or on the body around it with `target` as the root.
fn in_loops(b: &mut Builder<'_>, target: Op, work: impl Fn(&tessir_engine::Context, &mut Body, Option<Op>)) {
    let cx = b.cx();
    let root = Some(target).filter(|target| !target.has(b, Traits::ISOLATED));
    work(cx, target.body_mut(b), root);
}

fn transfers_out_of_loops(op: HoistTransfersOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let arguments = if t.assumes_distinct_arguments() { Arguments::Distinct } else { Arguments::MayOverlap };
    let how = Hoisting { arguments, needs_iteration: op.verify_non_zero_trip(script) };
    t.each(op.target(script), op.results(script), |target, b| {
        in_loops(b, target, |cx, ir, root| hoist_transfers(cx, ir, root, how));
        Ok(target)
    })
}

fn broadcasts_out_of_loops(op: HoistBroadcastsOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each(op.target(script), op.results(script), |target, b| {
        in_loops(b, target, hoist_broadcasts);
        Ok(target)
    })
}
