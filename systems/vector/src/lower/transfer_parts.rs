//! What the patterns that take transfers apart build with: bounds, loops and buffers.

use tessir_core_dialects::arith::{self, CmpIPredicate, ConstantOp};
use tessir_core_dialects::scf::{ForOp, IfOp, YieldOp};
use tessir_core_dialects::{affine, memref};
use tessir_engine::{Body, Builder, DYNAMIC, Op, Position, Traits, Type, Value};
use tessir_vector_dialects::vector::shapes::Dim;
use tessir_vector_dialects::vector::{self, BuildTensorSize, VectorScaleOp};

/// The number of elements in `dim`.
pub(super) fn size_of(b: &mut Builder<'_>, dim: Dim) -> Value {
    let size = ConstantOp::index(b, dim.size);
    if !dim.scalable {
        return size;
    }
    let scale = VectorScaleOp::emit(b);
    arith::MulIOp::emit(b, scale, size)
}

fn tensor_size(ir: &Body) -> Option<fn(&mut Builder<'_>, Value, usize) -> Value> {
    ir.view().interface::<BuildTensorSize>(&vector::DIALECT).map(|build| build.0)
}

/// Whether [`base_size`] works for `base`.
pub(super) fn has_sizes(ir: &Body, base: Value) -> bool {
    base.ty(ir).as_tensor(ir).is_none_or(|tensor| !tensor.shape.contains(&DYNAMIC) || tensor_size(ir).is_some())
}

/// The size of a memref or tensor in the dimension `along`.
pub(super) fn base_size(b: &mut Builder<'_>, base: Value, along: usize) -> Value {
    let ty = base.ty(b);
    match (ty.shape(b).map_or(DYNAMIC, |shape| shape[along]), tensor_size(b)) {
        (DYNAMIC, Some(build)) if ty.is_tensor(b) => build(b, base, along),
        (DYNAMIC, _) => {
            let along = ConstantOp::index(b, along as i64);
            memref::DimOp::emit(b, base, along)
        }
        (size, _) => ConstantOp::index(b, size),
    }
}

/// Whether `index` is before the end of `base` in the dimension `along`.
pub(super) fn is_inside(b: &mut Builder<'_>, base: Value, along: usize, index: Value) -> Value {
    let size = base_size(b, base, along);
    arith::CmpIOp::emit(b, size, index, CmpIPredicate::Sgt)
}

/// Builds a loop from 0 to `end`. `body` gets the counter and what is carried, and gives what is carried on.
pub(super) fn count_to(
    b: &mut Builder<'_>,
    end: Value,
    carried: Option<Value>,
    body: impl FnOnce(&mut Builder<'_>, Value, Option<Value>) -> Option<Value>,
) -> Option<Value> {
    let [start, step] = [0, 1].map(|number| ConstantOp::index(b, number));
    let repeat = ForOp::with_body(b, start, end, step, carried.as_slice());
    let counter = repeat.induction_var(b);
    let argument = repeat.iter_args(b).get(0);
    let mut inside = b.at(Position::End(repeat.body_block(b)));
    let next = tessir_engine::recurse(|| body(&mut inside, counter, argument));
    YieldOp::build(&mut inside, next.as_slice());
    repeat.results(b).get(0)
}

/// Builds `then` to run if `condition` holds or there is none. Where it gives a value, that is otherwise `fallback`.
pub(super) fn guarded(
    b: &mut Builder<'_>,
    condition: Option<Value>,
    fallback: Option<Value>,
    then: impl FnOnce(&mut Builder<'_>) -> Option<Value>,
) -> Option<Value> {
    let Some(condition) = condition else { return then(b) };
    let Some(fallback) = fallback else {
        IfOp::with_then(b, condition, |b| _ = then(b));
        return None;
    };
    let ty = fallback.ty(b);
    IfOp::with_branches(b, &[ty], condition, |b| [then(b).unwrap_or(fallback)], |_| [fallback]).results(b).get(0)
}

/// Stack memory for one value of type `ty`. It is allocated outside the loops around `op` that one thread runs.
pub(super) fn scratch(b: &mut Builder<'_>, op: Op, ty: Type) -> Value {
    let is_sequential = |parent: Op| {
        parent.is::<ForOp>(b)
            || parent.is::<affine::ForOp>(b)
            || parent.is_registered(b) && !parent.has(b, Traits::ALLOCATION_SCOPE)
    };
    let outermost = op.ancestors(b).take_while(|&parent| is_sequential(parent)).last().unwrap_or(op);
    let entry = outermost.parent_region(b).and_then(|region| region.entry(b));
    let position = entry.map_or(b.position, |entry| Position::start(b, entry));
    let buffer = Type::memref(b, &[], ty, None, None);
    memref::AllocaOp::emit(&mut b.at(position), buffer, &[], &[])
}
