//! Groups of patterns that schedules name.

use tessir_core_dialects::{affine, memref, scf};
use tessir_engine::*;
use tessir_tensor_dialects::linalg::*;
use tessir_tensor_dialects::tensor::{self, EmptyOp};
use tessir_vector_dialects::vector::CombiningKind;

use crate::linalg::{Reducer, decompose};

/// Adds the canonicalizations of the ops that tiling builds.
pub fn add_tiling_canonicalization(patterns: &mut Patterns) {
    let indices = [affine::ApplyOp::DEF, affine::ForOp::DEF, affine::MinOp::DEF, affine::MaxOp::DEF];
    let loops = [scf::ForOp::DEF, scf::ParallelOp::DEF];
    let views = [memref::SubViewOp::DEF, memref::ViewOp::DEF];
    let slices = [tensor::CastOp::DEF, tensor::ExtractSliceOp::DEF, tensor::InsertSliceOp::DEF];
    let others = [EmptyOp::DEF, tensor::PadOp::DEF, PackOp::DEF, UnPackOp::DEF];
    for def in indices.into_iter().chain(loops).chain(views).chain(slices).chain(others).chain(structured_ops()) {
        patterns.add_canonicalizations(def);
    }
}

/// Adds the patterns that decompose a pack or an unpack which has one tile along each tiled dimension.
pub fn add_relayout_decomposition(patterns: &mut Patterns) {
    for def in [PackOp::DEF, UnPackOp::DEF] {
        patterns.add_for(def, 1, |op, b| {
            let relayout = Relayout::of(b, op)?;
            let tiling = relayout.tiling(b);
            let counts = shape_of(b, relayout.packed(b)).iter().take(shape_of(b, relayout.unpacked(b)).len());
            let mut counts =
                counts.enumerate().filter(|(outer, _)| tiling.tile_of(tiling.unpacked_dim(*outer)).is_some());
            counts.all(|(_, &count)| count == 1).then_some(())?;
            decompose(b, op).ok().map(drop)
        });
    }
}

/// Adds the patterns that replace a pack without padding, or an unpack, of an empty tensor by its destination.
pub fn add_empty_relayout_folds(patterns: &mut Patterns, needs_single_use: bool) {
    for def in [PackOp::DEF, UnPackOp::DEF] {
        patterns.add_for(def, 1, move |op, b| {
            let source = op.operand(b, PackOp::SOURCE);
            source.defined_by::<EmptyOp>(b).filter(|_| !needs_single_use || source.single_use(b).is_some())?;
            Relayout::of(b, op)?.padding(b).is_none().then_some(())?;
            let dest = op.operand(b, PackOp::DEST);
            b.replace_op(op, &[dest]);
            Some(())
        });
    }
}

/// Adds the pattern that starts a sum from what is added to it afterwards, in place of zeros. Floats are then rounded
/// in another order.
pub fn add_sum_folding(patterns: &mut Patterns) {
    patterns.add(start_from_addend);
}

fn is_zero(ir: &Body, value: Value) -> bool {
    let value = value.defined_by::<FillOp>(ir).map_or(value, |fill| fill.operand(ir, 0));
    let ty = value.ty(ir);
    let zero = Attr::zero(ir, ty);
    zero.is_some() && value.constant(ir) == zero
}

fn start_from_addend(add: AddOp, b: &mut Builder<'_>) -> Option<()> {
    let ty = add.results(b).get(0)?.ty(b);
    let [lhs, rhs] = [0, 1].map(|position| add.operand(b, position));
    let foldable = |(sum, addend): (Value, Value)| {
        let op = LinalgOp::defining(b, sum).filter(|op| op.results(b).len() == 1 && sum.single_use(b).is_some())?;
        let init = op.num_inputs(b);
        let is_ready =
            addend.defining_op(b).is_none_or(|source| source.block(b) != op.block(b) || source.is_before(b, *op));
        let adds_up = Reducer::of(b, op, init).is_ok_and(|reducer| reducer.kind == CombiningKind::Add);
        let fits = sum.ty(b) == ty && addend.ty(b) == ty && op.block(b) == add.block(b);
        (is_ready && adds_up && fits && is_zero(b, op.operand(b, init))).then_some((op, init, addend))
    };
    let (op, init, addend) = [(rhs, lhs), (lhs, rhs)].into_iter().find_map(foldable)?;
    b.set_operand(*op, init, addend);
    b.replace_op_with(*add, *op);
    Some(())
}
