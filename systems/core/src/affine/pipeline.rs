//! `--affine-pipeline-data-transfer`.

use tessir_core_dialects::affine::{self, Access, ApplyOp, DmaStartOp, DmaWaitOp, ForOp, ValueMap};
use tessir_core_dialects::arith::ConstantOp;
use tessir_core_dialects::memref::{self, AllocOp, DeallocOp};
use tessir_engine::interned::element_count;
use tessir_engine::*;

use super::access::{constants, is_scalar_access, is_vector_access, redirect, subscripts};
use super::alias::{Arguments, Origin};
use super::copies::set_dma_operands;
use super::footprint::Span;
use super::loops::{constant_trips, counter, decline, is_on_code, shifted, simplified};
use super::touch::{Aliasing, touches};
use crate::bounds::Quantity;

/// Starts each iteration's transfers to a faster memory space one iteration early, into the other half of a buffer.
pub static AFFINE_PIPELINE_DATA_TRANSFER: PassDef =
    PassDef::per_body("affine-pipeline-data-transfer", "Overlap DMA transfers with the work of affine loops", run)
        .builds(&[&affine::DIALECT, &memref::DIALECT]);

/// A loop is copied, so one with more ops is left alone.
const MAX_OPS: usize = 1 << 12;

fn run(pass: &mut BodyContext<'_>) -> Result {
    if !is_on_code(pass) {
        return Ok(());
    }
    let ir = &*pass.ir;
    let loops: Vec<ForOp> = ir.walk_post_order().filter_map(|op| op.cast(ir)).collect();
    let mut aliasing = Aliasing::new(Arguments::of(pass));
    aliasing.follows_dma = true;
    for op in loops {
        let ir = &*pass.ir;
        let starts: Vec<Op> = op.body_block(ir).ops(ir).filter(|&inner| is_incoming(ir, inner)).collect();
        if starts.is_empty() {
            continue;
        }
        match check(ir, op, starts, &aliasing) {
            Ok((starts, range)) => pipeline(&mut Builder::before(pass.cx(), pass.ir, *op), op, &starts, range),
            Err(reason) => decline(pass, *op, format_args!("is not pipelined: {reason}")),
        }
    }
    Ok(())
}

fn memrefs(ir: &Body, dma: Op) -> Vec<Value> {
    Access::of_dma(ir, dma).map_or(Vec::new(), |(elements, _)| elements.iter().map(|element| element.memref).collect())
}

fn is_dma(ir: &Body, op: Op) -> bool {
    op.is::<DmaStartOp>(ir) || op.is::<DmaWaitOp>(ir)
}

fn is_incoming(ir: &Body, op: Op) -> bool {
    let space = |memref: Value| memref.ty(ir).memory_space(ir).and_then(|space| space.as_i64(ir)).unwrap_or(0);
    op.is::<DmaStartOp>(ir) && matches!(memrefs(ir, op)[..], [source, target, _] if space(source) < space(target))
}

/// The ops of the loop's body that compute the indices and sizes of `start`, in order.
fn index_ops(ir: &Body, op: ForOp, start: Op) -> Option<Vec<Op>> {
    let mut found = HashSet::default();
    let mut pending: Vec<Value> = start.operands(ir).filter(|value| value.ty(ir).is_index()).collect();
    while let Some(value) = pending.pop() {
        if value != counter(op, ir) && !Quantity::Value(value).is_outside(ir, *op) {
            let maker = value.defining_op(ir).filter(|maker| maker.is_pure(ir) && maker.regions(ir).len() == 0)?;
            if found.insert(maker) {
                pending.extend(maker.operands(ir));
            }
        }
    }
    Some(op.body_block(ir).ops(ir).filter(|inner| found.contains(inner)).collect())
}

/// Returns those of `starts` that can move, and the first and the last value of the counter.
fn check(ir: &Body, op: ForOp, starts: Vec<Op>, aliasing: &Aliasing) -> Result<(Vec<Op>, [i64; 2]), &'static str> {
    let trips = constant_trips(op, ir).filter(|&trips| trips > 0 && op.inits(ir).is_empty());
    let range = trips.zip(op.constant_bounds(ir)[0]).map(|(trips, first)| [first, first + (trips - 1) * op.step(ir)]);
    let range = range.ok_or("it carries values, never runs, or has bounds that are not constants")?;
    if op.walk(ir).nth(MAX_OPS).is_some() {
        return Err("it is too large to copy");
    }
    let writes = touches(ir, *op).into_iter().filter(|touch| touch.writes && !is_dma(ir, touch.op));
    let transferred =
        op.walk(ir).filter(|inner| inner.is::<DmaStartOp>(ir)).flat_map(|dma| memrefs(ir, dma).split_off(1));
    let written: Vec<Origin> =
        writes.map(|touch| touch.origin).chain(transferred.map(|memref| Origin::of(ir, memref))).collect();
    let check_start = |start: Op| {
        let [source, buffer, tag] = memrefs(ir, start)[..] else { return Err("a transfer lacks operands") };
        if !Quantity::Value(source).is_outside(ir, *op) || index_ops(ir, op, start).is_none() {
            return Err("the source of a transfer cannot be computed an iteration early");
        }
        if written.iter().any(|&origin| aliasing.may_overlap(ir, origin, Origin::of(ir, source))) {
            return Err("it may write the source of a transfer");
        }
        if ![buffer, tag].iter().all(|&memref| is_local(ir, op, start, memref)) || buffer == tag {
            return Err("the buffer or the tag of a transfer is not allocated for it alone");
        }
        let count = Access::of_dma(ir, start).and_then(|(_, sizes)| sizes.at(0).constant_i64(ir));
        let is_filled = count.is_some() && count == buffer.ty(ir).shape(ir).and_then(element_count);
        let is_read = buffer.users(ir).any(|user| user != start && !user.is::<DeallocOp>(ir));
        if is_read && !is_filled && Quantity::Value(buffer).is_outside(ir, *op) {
            return Err("a transfer fills only part of its buffer, so an iteration may read what another has left");
        }
        Ok(())
    };
    let movable: Vec<Op> = starts.iter().copied().filter(|&start| check_start(start).is_ok()).collect();
    check_start(*movable.first().unwrap_or(&starts[0]))?;
    Ok((movable, range))
}

/// Whether `memref` is an allocation that only `start` and accesses after it in the loop use.
fn is_local(ir: &Body, op: ForOp, start: Op, memref: Value) -> bool {
    let is_plain = memref.ty(ir).as_memref(ir).is_some_and(|ty| ty.layout.is_none() && !ty.shape.contains(&DYNAMIC));
    let is_allowed = |user: Op| {
        let is_access = is_scalar_access(ir, user) || is_vector_access(ir, user) || user.is::<DmaWaitOp>(ir);
        let follows =
            op.contains(ir, user) && Span::of(start).holder(ir, user).is_some_and(|at| start.is_before(ir, at));
        user == start || user.is::<DeallocOp>(ir) || is_access && follows
    };
    is_plain && memref.defined_by::<AllocOp>(ir).is_some() && memref.users(ir).all(is_allowed)
}

/// Replaces `memref` by one of twice the size, whose halves the iterations use in turn.
fn double(b: &mut Builder<'_>, op: ForOp, memref: Value) -> Option<Value> {
    let old = memref.ty(b).as_memref(b.cx())?;
    let ty = Type::memref(b, &[&[2], old.shape].concat(), old.element, None, old.memory_space);
    let alloc = memref.defining_op(b)?;
    let own = shifted(counter(op, b), 0);
    let half = own.with_results([own.map.results()[0].floor_div(op.step(b)).modulo(2)]);
    b.move_op(alloc, Position::Before(*op));
    b.set_type(memref, ty);
    for user in memref.users(b).collect::<Vec<_>>() {
        if user.is::<DeallocOp>(b) {
            b.erase(user);
        } else if is_dma(b, user) {
            let (elements, sizes) = Access::of_dma(b, user)?;
            let doubled = |element: Access<'_>| {
                let own = ValueMap::new(element.map, element.inputs);
                (element.memref, if element.memref == memref { simplified(&half.concat(&own), b, user) } else { own })
            };
            let elements: Vec<(Value, ValueMap)> = elements.into_iter().map(doubled).collect();
            let sizes = sizes.to_list();
            set_dma_operands(b, user, &elements, &sizes);
        } else {
            let doubled = half.concat(&subscripts(b, user));
            redirect(b, user, memref, &doubled);
        }
    }
    Some(memref)
}

fn pipeline(b: &mut Builder<'_>, op: ForOp, starts: &[Op], [first, last]: [i64; 2]) {
    let buffers: Vec<Value> = starts.iter().flat_map(|&start| memrefs(b, start).split_off(1)).collect();
    buffers.iter().for_each(|&buffer| _ = double(b, op, buffer));
    let body = op.body_block(b);
    let counter = counter(op, b);
    let step = op.step(b);
    let indices: HashSet<Op> = starts.iter().flat_map(|&start| index_ops(b, op, start)).flatten().collect();
    let early = Snapshot::of_ops(b, body.ops(b).filter(|inner| indices.contains(inner) || starts.contains(inner)));
    let is_needed_early = |ir: &Body, inner: Op| indices.contains(&inner) && inner.is_unused(ir);
    b.erase_ops(starts);
    for inner in body.ops(b).collect::<Vec<_>>().into_iter().rev() {
        if is_needed_early(b, inner) {
            b.erase(inner);
        }
    }
    let late = Snapshot::of_ops(b, body.ops(b).filter(|inner| inner.next(b).is_some()));
    let insert = |b: &mut Builder<'_>, ops: &Snapshot, value: Value| {
        let mut mapping = Mapping::default();
        mapping.map(counter, value);
        let position = b.position;
        ops.insert_at(b, position, &mut mapping);
    };
    let start = ConstantOp::index(b, first);
    insert(b, &early, start);
    b.position = Position::start(b, body);
    let ValueMap { map, operands } = shifted(counter, step);
    let next = ApplyOp::emit(b, &operands, &map);
    insert(b, &early, next);
    op.set_bound(b, true, &constants([last]));
    b.position = Position::after(b, *op);
    let end = ConstantOp::index(b, last);
    insert(b, &late, end);
    buffers.into_iter().for_each(|buffer| _ = DeallocOp::build(b, buffer));
}
