//! Takes the checks of bounds out of transfers.

use tessir_core_dialects::arith::{self, CmpIPredicate, ConstantOp, constant::int_attr};
use tessir_core_dialects::{memref, scf};
use tessir_engine::arena::ValueList;
use tessir_engine::{Builder, Mapping, Patterns, Type, Value};
use tessir_vector_dialects::vector::shapes::*;
use tessir_vector_dialects::vector::*;

fn add_for_transfers(patterns: &mut Patterns, rewrite: fn(Transfer, &mut Builder<'_>) -> Option<()>) {
    patterns.add(move |op: TransferReadOp, b| rewrite(op.into(), b));
    patterns.add(move |op: TransferWriteOp, b| rewrite(op.into(), b));
}

/// Adds the patterns that check the bounds of a row by a mask, and make a mask of one dimension by a comparison.
pub fn add_masks(patterns: &mut Patterns) {
    add_for_transfers(patterns, mask_row);
    patterns.add(compare_lanes).add(repeat_condition);
}

/// Adds the patterns that test once whether a transfer is inside its memref, and then use one that checks nothing.
pub fn add_split(patterns: &mut Patterns) {
    add_for_transfers(patterns, split);
}

/// Adds the patterns that take each transfer to be inside its base. That is the user's promise.
pub fn add_assumption(patterns: &mut Patterns) {
    add_for_transfers(patterns, |transfer, b| transfer.may_leave_bounds(b).then(|| assume_inside(transfer, b)));
}

fn assume_inside(transfer: Transfer, b: &mut Builder<'_>) {
    let count = transfer.in_bounds(b).len();
    transfer.set_in_bounds(b, Flags::from_elem(true, count));
}

fn is_checked_on_memref(b: &Builder<'_>, transfer: Transfer) -> bool {
    let has_plain_elements = transfer.base(b).ty(b).element(b).is_some_and(Type::is_number);
    transfer.may_leave_bounds(b) && !transfer.is_on_tensor(b) && transfer.masking_op(b).is_none() && has_plain_elements
}

/// How many elements the base has along `dim` from where the transfer starts.
fn room(b: &mut Builder<'_>, transfer: Transfer, dim: usize) -> Value {
    let position = ConstantOp::index(b, dim as i64);
    let size = memref::DimOp::build(b, transfer.base(b), position);
    let size = b.folded(size);
    arith::SubIOp::emit(b, size, transfer.indices(b).at(dim))
}

fn mask_row(transfer: Transfer, b: &mut Builder<'_>) -> Option<()> {
    let [Some(dim)] = transfer.base_dims(b)[..] else { return None };
    is_checked_on_memref(b, transfer).then_some(())?;
    let room = room(b, transfer, dim);
    let inside = CreateMaskOp::emit(b, transfer.vector(b).ty(b).with_element(b, Type::I1), &[room]);
    let mask = transfer.mask(b).map_or(inside, |own| arith::AndIOp::emit(b, inside, own));
    transfer.set_mask(b, Some(mask));
    assume_inside(transfer, b);
    Some(())
}

fn compare_lanes(op: CreateMaskOp, b: &mut Builder<'_>) -> Option<()> {
    let ty = op.result(b).ty(b);
    (rank_of(b, ty) == 1 && !is_scalable(b, ty)).then_some(())?;
    let indices = ty.with_element(b, Type::INDEX);
    let lanes = StepOp::emit(b, indices);
    let bound = build::broadcast(b, indices, op.bounds(b).at(0));
    let mask = arith::CmpIOp::emit(b, bound, lanes, CmpIPredicate::Sgt);
    build::finish_with(b, op, mask)
}

/// A choice between a mask of all lanes and one of none is its condition in each lane.
fn repeat_condition(op: arith::SelectOp, b: &mut Builder<'_>) -> Option<()> {
    let ty = op.result_at(b, 0).ty(b);
    let [condition, chosen, other] = [0, 1, 2].map(|position| op.operand(b, position));
    (condition.ty(b) == Type::I1 && ty.as_vector(b)?.element == Type::I1).then_some(())?;
    let is_all = |mask: Value, bit| mask.constant(b).is_some_and(|own| Some(own) == int_attr(b, ty, bit));
    (is_all(chosen, 1) && is_all(other, 0)).then_some(())?;
    let mask = build::broadcast(b, ty, condition);
    build::finish_with(b, op, mask)
}

fn split(transfer: Transfer, b: &mut Builder<'_>) -> Option<()> {
    // That is where this pattern leaves the transfer that checks.
    let is_split = transfer.parent(b).is_some_and(|parent| parent.is::<scf::IfOp>(b));
    let ty = transfer.vector(b).ty(b);
    (is_checked_on_memref(b, transfer) && !is_split && !is_scalable(b, ty)).then_some(())?;
    let checked = transfer.base_dims(b).into_iter().zip(transfer.in_bounds(b)).zip(dims_of(b, ty));
    let checked: Vec<_> =
        checked.filter_map(|((dim, is_inside), lanes)| dim.filter(|_| !is_inside).zip(Some(lanes))).collect();
    let mut is_inside = None;
    for (dim, lanes) in checked {
        let room = room(b, transfer, dim);
        let needed = ConstantOp::index(b, lanes.size);
        let fits = arith::CmpIOp::emit(b, needed, room, CmpIPredicate::Sle);
        is_inside = Some(is_inside.map_or(fits, |others| arith::AndIOp::emit(b, others, fits)));
    }
    let copy = |b: &mut Builder<'_>, is_inside: bool| -> ValueList {
        let position = b.position;
        let copy = b.clone_op(*transfer, position, &mut Mapping::default());
        if let Some(copy) = Transfer::of(b, copy).filter(|_| is_inside) {
            assume_inside(copy, b);
        }
        copy.results(b).to_list()
    };
    let types = transfer.results(b).type_list();
    let choice = scf::IfOp::with_branches(b, &types, is_inside?, |b| copy(b, true), |b| copy(b, false));
    b.replace_op_with(*transfer, *choice);
    Some(())
}
