//! Lets elementwise ops and accesses work on the smaller values that broadcasts, transposes and extractions hide.

use tessir_core_dialects::arith::{self, ConstantOp};
use tessir_core_dialects::memref;
use tessir_engine::arena::ValueList;
use tessir_engine::{Attr, Body, Builder, Op, Patterns, Traits, Type, Value};
use tessir_vector_dialects::vector::shapes::*;
use tessir_vector_dialects::vector::*;

use crate::lower::rows::rebuild;

/// Adds the patterns that move broadcasts and transposes after elementwise ops, and extractions before them.
pub fn add(patterns: &mut Patterns) {
    patterns.add_for_any(1, before_broadcast).add_for_any(1, before_transpose).add(extract_first);
}

/// Adds the patterns that load only what is extracted, and store one element without its broadcast.
pub fn add_accesses(patterns: &mut Patterns) {
    patterns.add(load_part).add(store_element);
}

/// The type of the one result of `op`, if that is elementwise on vectors and not under a mask.
fn elementwise_type(ir: &Body, op: Op) -> Option<Type> {
    let is_plain = op.has(ir, Traits::ELEMENTWISE) && op.results(ir).len() == 1 && op.regions(ir).len() == 0;
    let ty = op.results(ir).get(0).filter(|_| is_plain)?.ty(ir);
    let are_vectors = op.operands(ir).types().chain([ty]).all(|ty| ty.as_vector(ir).is_some());
    (are_vectors && mask_around(ir, op).is_none()).then_some(ty)
}

fn splat_of(ir: &Body, value: Value) -> Option<Attr> {
    value.constant(ir)?.as_dense(ir)?.splat_value(ir)
}

/// `op` on the values that `source_of` finds behind its operands. They have the dimensions of `like`, as constants get.
fn on_sources(
    b: &mut Builder<'_>,
    op: Op,
    like: Type,
    source_of: impl Fn(&Body, Value) -> Option<Value>,
) -> Option<Value> {
    let operands = op.operands(b).to_list();
    operands.iter().all(|&operand| source_of(b, operand).is_some() || splat_of(b, operand).is_some()).then_some(())?;
    let smaller = |b: &mut Builder<'_>, operand: Value| {
        source_of(b, operand).unwrap_or_else(|| {
            let element = splat_of(b, operand).expect("it is a splat");
            let ty = like.with_element(b, operand.ty(b).element_or_self(b));
            let constant = if ty.is_number() { element } else { Attr::splat(b, ty, element) };
            ConstantOp::emit(b, constant)
        })
    };
    let sources: ValueList = operands.iter().map(|&operand| smaller(b, operand)).collect();
    let ty = like.with_element(b, op.result_at(b, 0).ty(b).element_or_self(b));
    Some(rebuild(b, op, &sources, &[ty]).result_at(b, 0))
}

fn before_broadcast(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let ty = elementwise_type(b, op)?;
    let source = |ir: &Body, value: Value| value.defined_by::<BroadcastOp>(ir).map(|broadcast| broadcast.source(ir));
    let like = op.operands(b).find_map(|operand| source(b, operand))?.ty(b);
    (!like.is_number() || !op.is::<FMAOp>(b)).then_some(())?;
    let shape = like.with_element(b, Type::I1);
    let alike = |ir: &Body, value| source(ir, value).filter(|own| own.ty(ir).with_element(ir, Type::I1) == shape);
    let smaller = on_sources(b, op, like, alike)?;
    let result = build::broadcast(b, ty, smaller);
    b.replace_op(op, &[result]);
    Some(())
}

fn before_transpose(op: Op, b: &mut Builder<'_>) -> Option<()> {
    elementwise_type(b, op)?;
    let first = op.operands(b).find_map(|operand| operand.defined_by::<TransposeOp>(b))?;
    let order = first.permutation(b).to_vec();
    let alike = |ir: &Body, value: Value| {
        value.defined_by::<TransposeOp>(ir).filter(|own| own.permutation(ir) == order).map(|own| own.vector(ir))
    };
    let smaller = on_sources(b, op, first.vector(b).ty(b), alike)?;
    let result = build::transpose(b, smaller, &order);
    b.replace_op(op, &[result]);
    Some(())
}

/// The op whose result only `extract` uses, at a position that is static and not poison.
fn only_extracted(ir: &Body, extract: ExtractOp) -> Option<Op> {
    let is_static = extract.static_position(ir).iter().all(|&index| index >= 0);
    extract.source(ir).single_use(ir).filter(|_| is_static).and(extract.source(ir).defining_op(ir))
}

fn extract_first(extract: ExtractOp, b: &mut Builder<'_>) -> Option<()> {
    let op = only_extracted(b, extract).filter(|op| !op.is::<FMAOp>(b))?;
    let whole = elementwise_type(b, op)?;
    let position = extract.static_position(b).to_vec();
    let ty = extract.result(b).ty(b);
    (ty.is_number() == (position.len() == rank_of(b, whole))).then_some(())?;
    let parts: ValueList =
        op.operands(b).to_list().into_iter().map(|whole| build::extract(b, whole, &position)).collect();
    let new = rebuild(b, op, &parts, &[ty]);
    b.replace_op_with(*extract, new);
    b.erase(op);
    Some(())
}

fn load_part(extract: ExtractOp, b: &mut Builder<'_>) -> Option<()> {
    let load = only_extracted(b, extract)?.cast::<LoadOp>(b)?;
    let whole = load.result(b).ty(b);
    let base = load.base(b);
    let ty = extract.result(b).ty(b);
    let rank = rank_of(b, whole);
    let mut indices = load.indices(b).to_list();
    let has_plain_elements = base.ty(b).element(b).is_some_and(Type::is_number);
    let is_whole_part = ty.is_number() || rank_of(b, ty) + extract.static_position(b).len() == rank;
    let first =
        indices.len().checked_sub(rank).filter(|_| has_plain_elements && is_whole_part && !is_scalable(b, whole))?;
    let position = extract.static_position(b).to_vec();
    let b = &mut b.at(tessir_engine::Position::Before(*load));
    for (index, offset) in indices[first..].iter_mut().zip(position).filter(|(_, offset)| *offset != 0) {
        let offset = ConstantOp::index(b, offset);
        *index = arith::AddIOp::emit(b, *index, offset);
    }
    let part =
        if ty.is_number() { memref::LoadOp::emit(b, base, &indices) } else { LoadOp::emit(b, ty, base, &indices) };
    b.replace_op(*extract, &[part]);
    b.erase(*load);
    Some(())
}

fn store_element(store: StoreOp, b: &mut Builder<'_>) -> Option<()> {
    let vector = store.value_to_store(b);
    let broadcast = vector.defined_by::<BroadcastOp>(b).filter(|_| vector.single_use(b).is_some())?;
    let base = store.base(b);
    (fixed_count(b, vector.ty(b)) == Some(1) && base.ty(b).element(b).is_some_and(Type::is_number)).then_some(())?;
    let source = broadcast.source(b);
    let indices = store.indices(b).to_list();
    if source.ty(b).is_number() {
        memref::StoreOp::build(b, source, base, &indices);
    } else {
        StoreOp::build(b, source, base, &indices);
    }
    b.erase(*store);
    b.erase(*broadcast);
    Some(())
}
