//! Rewrites that say where a tensor is written.

use tessir_core_dialects::arith::ConstantOp;
use tessir_core_dialects::destination::tied_init;
use tessir_core_dialects::memref;
use tessir_core_dialects::regions::{inline_yielding, only_block};
use tessir_engine::arena::ValueList;
use tessir_engine::math::AffineMap;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{CopyOp, GenericOp, IndexOp, IteratorType, LinalgOp, build_named};
use tessir_tensor_dialects::tensor::*;

use super::require;
use crate::linalg::decompose_pad;
use crate::tiling::{Refusable, Rollback, attempt};

/// Builds a generic op that sets each element of `dest` by the region of `op`, which it takes.
pub(super) fn fill_from_indices(b: &mut Builder<'_>, op: Op, dest: Value) -> GenericOp {
    let rank = shape_of(b, dest).len();
    let block = only_block(b, op.region(b, 0));
    let kinds = vec![IteratorType::Parallel; rank];
    GenericOp::with_body(b, &[], &[dest], &[AffineMap::identity(rank as u32)], &kinds, |b, _| {
        let indices: ValueList = (0..rank).map(|dim| IndexOp::emit(b, dim as i64)).collect();
        let position = b.position;
        inline_yielding(b, block, position, &indices)
    })
}

fn insert_elements(b: &mut Builder<'_>, op: FromElementsOp) -> Value {
    let ty = op.result(b).ty(b);
    let shape = ty.shape(b.cx()).unwrap_or_default();
    let mut tensor = EmptyOp::emit(b, ty, &[]);
    let longest = shape.iter().copied().max().filter(|_| !shape.contains(&0)).unwrap_or(0);
    let numbers: Vec<Value> = (0..longest).map(|number| ConstantOp::index(b, number)).collect();
    for (mut rest, element) in op.elements(b).to_list().into_iter().enumerate() {
        let mut indices = ValueList::new();
        for &size in shape.iter().rev() {
            indices.insert(0, numbers[rest % size as usize]);
            rest /= size as usize;
        }
        tensor = InsertOp::emit(b, element, tensor, &indices);
    }
    tensor
}

/// Replaces a `tensor.from_elements`, a `tensor.generate` or a `tensor.pad` by ops that write to an empty tensor, and
/// returns the last of them.
///
/// # Errors
/// If it is none of those.
pub fn to_destination_style(b: &mut Builder<'_>, op: Op) -> Refusable<Op> {
    let start = Rollback::replacing(b, op);
    if let Some(pad) = op.cast(b) {
        decompose_pad(b, pad);
        if let Some(generate) = start.built(b).into_iter().find(|op| op.is::<GenerateOp>(b)) {
            to_destination_style(&mut b.at(Position::Before(generate)), generate)?;
        }
    } else if let Some(elements) = op.cast(b) {
        let tensor = insert_elements(b, elements);
        b.replace_op(op, &[tensor]);
    } else {
        let generate = op.cast::<GenerateOp>(b).ok_or("it is no `from_elements`, `generate` or `pad`")?;
        let ty = generate.result(b).ty(b);
        let sizes = generate.dynamic_extents(b).to_list();
        let empty = EmptyOp::emit(b, ty, &sizes);
        let generic = fill_from_indices(b, op, empty);
        b.replace_op_with(op, *generic);
    }
    Ok(start.built(b)[0])
}

/// Has the insertion `op` take its source from a `linalg.copy` into the part that it replaces, and returns the copy.
///
/// # Errors
/// If it is no insertion.
pub fn insertion_to_copy(b: &mut Builder<'_>, op: Op) -> Refusable<Op> {
    let insertion = SliceOp::of(b, op).filter(|slice| slice.is_insertion()).ok_or("it inserts no slice")?;
    let source = insertion.part(b);
    if let Some(copy) = source.defined_by::<CopyOp>(b) {
        return Ok(*copy);
    }
    let outside = op.parent(b).filter(|_| op.results(b).is_empty()).unwrap_or(op);
    let copy = attempt(&mut b.at(Position::Before(outside)), |b| {
        let ty = source.ty(b);
        let dest = insertion.whole(b);
        let slice = insertion.slice(b);
        let part = ExtractSliceOp::with_slice(b, ty, dest, &slice).result(b);
        build_named(b, CopyOp::DEF, &[source], part, &[]).map_err(|error| error.message().into())
    })?;
    let copied = copy.result_at(b, 0);
    b.set_operand(op, InsertSliceOp::SOURCE, copied);
    Ok(copy)
}

/// Replaces `op` by a `memref.copy`.
///
/// # Errors
/// Unless it copies between memrefs of one rank and element type.
pub fn copy_to_memref(b: &mut Builder<'_>, op: CopyOp) -> Refusable<Op> {
    let [source, target] = [0, 1].map(|position| op.operand(b, position));
    let [from, to] =
        [source, target].map(|it| it.ty(b).as_memref(b).map(|memref| (memref.element, memref.shape.len())));
    require(from.is_some() && from == to, "it does not copy between memrefs of one rank and element type")?;
    let copy = memref::CopyOp::build(b, source, target);
    b.replace_op_with(*op, *copy);
    Ok(*copy)
}

/// Where an input of `op` is computed in an empty tensor, has it computed in an init that the op overwrites, and has
/// the op update that in place.
pub fn reuse_unread_init(ir: &mut Body, op: GenericOp) -> Option<()> {
    let op = LinalgOp::wrap(op);
    let maps = op.map_attrs(ir);
    let reusable = |input: usize| {
        let value = op.operand(ir, input);
        let chain: Vec<Value> = std::iter::successors(Some(value), |&result| tied_init(ir, result)).collect();
        let &[.., first, empty] = &chain[..] else { return None };
        let writer = first.defining_op(ir).filter(|_| empty.defined_by::<EmptyOp>(ir).is_some())?;
        let is_ready = |init: Value| match init.defining_op(ir) {
            Some(source) => source.block(ir) == writer.block(ir) && source.is_before(ir, writer),
            None => init.owner_block(ir) == writer.block(ir),
        };
        let fits = |&at: &usize| {
            let init = op.operand(ir, at);
            maps[at] == maps[input] && init != empty && init.ty(ir) == empty.ty(ir) && is_ready(init)
        };
        let init = op.init_range(ir).filter(fits).find(|&at| !op.depends_on_init(ir, at) && op.writes_once(ir, at))?;
        let written =
            tessir_core_dialects::destination::inits(ir, writer)?.find(|&at| writer.operand(ir, at) == empty)?;
        Some((input, init, Use { op: writer, index: written }))
    };
    let (input, init, written) = (0..op.num_inputs(ir)).find_map(reusable)?;
    let empty = written.op.operand(ir, written.index);
    ir.set_operand(written.op, written.index, op.operand(ir, init));
    ir.set_operand(*op, init, op.operand(ir, input));
    ir.set_operand(*op, input, empty);
    ir.replace_uses(op.element(ir, input), op.element(ir, init));
    Some(())
}
