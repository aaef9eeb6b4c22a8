//! Loads and stores of several dimensions, as one for each row.

use tessir_core_dialects::arith;
use tessir_engine::arena::ValueList;
use tessir_engine::{Builder, Op, OpKind, Patterns, Value};
use tessir_vector_dialects::vector::shapes::positions;
use tessir_vector_dialects::vector::{self, build};

use super::rows::{assemble, outer_shape, rebuild, row_type};

/// Adds the patterns for `vector.load`, `store`, `maskedload`, `maskedstore`, `expandload` and `compressstore`.
pub fn add(patterns: &mut Patterns) {
    let defs = [
        (vector::LoadOp::DEF, vector::LoadOp::ALIGNMENT),
        (vector::StoreOp::DEF, vector::StoreOp::ALIGNMENT),
        (vector::MaskedLoadOp::DEF, vector::MaskedLoadOp::ALIGNMENT),
        (vector::MaskedStoreOp::DEF, vector::MaskedStoreOp::ALIGNMENT),
        (vector::ExpandLoadOp::DEF, vector::ExpandLoadOp::ALIGNMENT),
        (vector::CompressStoreOp::DEF, vector::CompressStoreOp::ALIGNMENT),
    ];
    for (def, alignment) in defs {
        patterns.add_for(def, 1, move |op, b| unroll(op, b, alignment));
    }
}

/// `index + offset`.
pub(super) fn offset_by(b: &mut Builder<'_>, index: Value, offset: i64) -> Value {
    if offset == 0 {
        return index;
    }
    let offset = arith::ConstantOp::index(b, offset);
    arith::AddIOp::emit(b, index, offset)
}

/// The property in the slot `alignment` holds only for the first row.
fn unroll(op: Op, b: &mut Builder<'_>, alignment: usize) -> Option<()> {
    let cx = b.cx();
    let ty = op.results(b).chain(op.operands(b)).map(|value| value.ty(b)).find(|ty| ty.as_vector(cx).is_some())?;
    let outer = outer_shape(cx, ty).filter(|outer| !outer.is_empty())?;
    let operands = op.operands(b).to_list();
    let base = operands.iter().position(|operand| operand.ty(b).is_memref(cx))?;
    let memref = operands[base].ty(b).as_memref(cx).filter(|memref| memref.element.as_vector(cx).is_none())?;
    // The vector may have more dimensions than the memref if those have size 1.
    let spare = outer.len().saturating_sub(memref.shape.len().checked_sub(1)?);
    outer[..spare].iter().all(|&size| size == 1).then_some(())?;
    let first_moved = base + memref.shape.len() + spare - outer.len();
    let result = op.results(b).get(0).map(|_| row_type(cx, ty));
    let access_row = |b: &mut Builder<'_>, position: &[i64]| {
        let row_of = |&value: &Value| match value.ty(b).as_vector(cx) {
            Some(_) => build::extract(b, value, position),
            None => value,
        };
        let mut operands: ValueList = operands.iter().map(row_of).collect();
        for (index, &offset) in operands[first_moved..].iter_mut().zip(&position[spare..]) {
            *index = offset_by(b, *index, offset);
        }
        let new = rebuild(b, op, &operands, result.as_slice());
        if position.iter().any(|&offset| offset != 0) {
            b.set_prop(new, alignment, None);
        }
        new
    };
    if result.is_some() {
        let whole = assemble(b, ty, &outer, |b, position| access_row(b, position).result_at(b, 0));
        return build::finish_with(b, op, whole);
    }
    positions(&outer).for_each(|position| _ = access_row(b, &position));
    b.erase(op);
    Some(())
}
