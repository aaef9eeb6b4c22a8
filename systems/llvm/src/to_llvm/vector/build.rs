//! Building rows, and the arrays of rows that vectors of several dimensions become.

use tessir_core_dialects::mixed::StaticList;
use tessir_engine::math::ApInt;
use tessir_engine::{Attr, Type, Value};
use tessir_llvm_dialects::llvm;
use tessir_vector_dialects::vector::shapes::{Dim, dims_of, fixed_count, positions, vector_of};
use tessir_vector_systems::lower::rows::unrollable;

use super::MOST_LANES;
use crate::to_llvm::Lowering;

/// How a vector is made of rows. One of rank 0 is a row of one lane.
pub(super) struct Rows {
    /// The converted types of the vector and of a row.
    pub(super) whole: Type,
    pub(super) row: Type,
    pub(super) outer: StaticList,
    pub(super) len: i64,
}

/// The rows of `vector`, if they are few enough to take one by one.
pub(super) fn rows_of(c: &mut Lowering<'_>, vector: Value) -> Option<Rows> {
    let ty = vector.ty(c);
    let mut dims = dims_of(c, ty);
    let len = Some(dims.pop().unwrap_or(Dim::UNIT).size).filter(|&len| len <= 1 << 20)?;
    let outer = unrollable(&dims)?;
    let whole = c.ty(ty)?;
    let row = llvm::element_at(c, whole, &StaticList::from_elem(0, outer.len()))?;
    Some(Rows { whole, row, outer, len })
}

/// The part of a converted vector at `position`, which may be empty.
pub(super) fn part_at(c: &mut Lowering<'_>, whole: Value, position: &[i64]) -> Value {
    if position.is_empty() { whole } else { c.field(whole, position) }
}

/// Builds a vector from what `next_row` gives for each of its rows in turn.
pub(super) fn assemble(
    c: &mut Lowering<'_>,
    rows: &Rows,
    mut next_row: impl FnMut(&mut Lowering<'_>) -> Value,
) -> Value {
    if rows.outer.is_empty() {
        return next_row(c);
    }
    positions(&rows.outer).fold(llvm::PoisonOp::emit(c, rows.whole), |whole, position| {
        let row = next_row(c);
        llvm::InsertValueOp::emit(c, whole, row, &position)
    })
}

/// Picks lanes from two rows of one fixed length.
pub(super) fn shuffle(c: &mut Lowering<'_>, rows: [Value; 2], mask: impl Iterator<Item = i64>) -> Value {
    let mask: Vec<i32> = mask.map(|lane| lane as i32).collect();
    let ty = Type::vector(c, &[mask.len() as i64], vector_of(c, rows[0]).element);
    llvm::ShuffleVectorOp::emit(c, ty, rows[0], rows[1], &mask)
}

/// The row of type `ty` with `element` in every lane.
pub(super) fn splat(c: &mut Lowering<'_>, ty: Type, element: Value) -> Value {
    let empty = llvm::PoisonOp::emit(c, ty);
    let first = c.int(Type::I32, 0);
    let single = llvm::InsertElementOp::emit(c, empty, element, first);
    if fixed_count(c, ty) == Some(1) {
        return single;
    }
    let len = vector_of(c, single).shape[0];
    llvm::ShuffleVectorOp::emit(c, ty, single, empty, &vec![0; len as usize])
}

/// The row of integers of type `ty` in which each lane has its number.
pub(super) fn steps(c: &mut Lowering<'_>, ty: Type) -> Value {
    let Some(len) = fixed_count(c, ty).filter(|&len| len <= MOST_LANES) else { return llvm::StepVectorOp::emit(c, ty) };
    let width = ty.element_or_self(c).width().unwrap_or(64);
    let numbers = Attr::dense_ints(c, ty, (0..len).map(|lane| ApInt::from_i64(width, lane)));
    llvm::ConstantOp::emit(c, ty, numbers)
}
