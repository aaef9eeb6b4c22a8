//! Copying a buffer to a new one of a given type.

use tessir_core_dialects::arith::{AddIOp, MulIOp};
use tessir_core_dialects::memref::{self, AllocOp, CopyOp, ReinterpretCastOp, Slice};
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_engine::interned::MemRefType;
use tessir_engine::rewrite::FoldResult;
use tessir_engine::{Builder, DYNAMIC, Type, Value};

use crate::tensor;

/// `buffer` with the type `ty`: itself, a cast that is sure to hold, or else a [copy](copy_buffer).
pub fn cast_or_copy(b: &mut Builder<'_>, buffer: Value, ty: Type) -> Option<Value> {
    let own = buffer.ty(b);
    if own == ty {
        Some(buffer)
    } else if memref::CastOp::keeps_layout(b, own, ty) {
        Some(memref::CastOp::emit(b, ty, buffer))
    } else {
        own.as_memref(b)?;
        copy_buffer(b, buffer, ty)
    }
}

/// Builds a new buffer of type `ty` with the sizes and the contents of `buffer`. Builds nothing unless `ty` is ranked
/// and has the elements of `buffer`, a shape that fits, and a strided layout with no negative stride.
pub fn copy_buffer(b: &mut Builder<'_>, buffer: Value, ty: Type) -> Option<Value> {
    let cx = b.cx();
    let own = buffer.ty(b);
    let wanted = ty.as_memref(cx).filter(|wanted| own.element(cx) == Some(wanted.element))?;
    own.shape(cx).is_none_or(|shape| memref::may_match(shape, wanted.shape)).then_some(())?;
    let (strides, offset) = wanted.strides_and_offset(cx)?;
    strides.iter().chain([&offset]).all(|&number| number >= 0 || number == DYNAMIC).then_some(())?;
    let dynamic = (0..wanted.shape.len()).filter(|&dim| wanted.shape[dim] == DYNAMIC);
    let sizes: MixedList = dynamic.map(|dim| tensor::dim(b, buffer, dim)).collect();
    let sizes = mixed::to_values(b, &sizes);
    let plain = Type::memref(cx, wanted.shape, wanted.element, None, wanted.memory_space);
    let copy = if memref::CastOp::keeps_layout(cx, plain, ty) {
        let copy = AllocOp::emit(b, plain, &sizes, &[]);
        if plain == ty { copy } else { memref::CastOp::emit(b, ty, copy) }
    } else {
        let sizes = mixed::join(cx, wanted.shape, sizes);
        allocate_strided(b, ty, wanted, sizes, &strides, offset.max(0))
    };
    CopyOp::build(b, buffer, copy);
    Some(copy)
}

/// Views a flat buffer with the static `strides` of `ty`. Each dynamic one steps over all that the others span.
fn allocate_strided(
    b: &mut Builder<'_>,
    ty: Type,
    wanted: MemRefType<'_>,
    sizes: MixedList,
    strides: &[i64],
    offset: i64,
) -> Value {
    let cx = b.cx();
    let add = |b: &mut Builder<'_>, x: FoldResult, y: FoldResult| -> FoldResult {
        let [x, y] = [x, y].map(|term| mixed::to_value(b, term));
        let sum = AddIOp::build(b, x, y);
        b.folded(sum).into()
    };
    let multiply = |b: &mut Builder<'_>, x: FoldResult, y: FoldResult| -> FoldResult {
        let [x, y] = [x, y].map(|factor| mixed::to_value(b, factor));
        let product = MulIOp::build(b, x, y);
        b.folded(product).into()
    };
    let mut steps: MixedList = strides.iter().map(|&stride| mixed::index(cx, stride)).collect();
    let mut span = mixed::index(cx, 1);
    for dim in (0..strides.len()).filter(|&dim| strides[dim] != DYNAMIC) {
        let extent = multiply(b, sizes[dim], steps[dim]);
        span = add(b, span, extent);
    }
    for dim in (0..strides.len()).rev().filter(|&dim| strides[dim] == DYNAMIC) {
        steps[dim] = span;
        span = multiply(b, span, sizes[dim]);
    }
    let offset = mixed::index(cx, offset);
    let count = add(b, span, offset);
    let count = mixed::to_value(b, count);
    let flat = AllocOp::emit(b, Type::memref(cx, &[DYNAMIC], wanted.element, None, wanted.memory_space), &[count], &[]);
    let slice = Slice { offsets: MixedList::from_slice(&[offset]), sizes, strides: steps };
    ReinterpretCastOp::with_slice(b, ty, flat, &slice).result(b)
}
