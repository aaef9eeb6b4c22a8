//! Hoists a pad out of loops: all its results are computed before them, into one tensor.

use tessir_core_dialects::mixed::{self, MixedList};
use tessir_core_dialects::scf::ForOp;
use tessir_core_systems::bounds::{self, Quantity, Side};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{LinalgOp, inverse};
use tessir_tensor_dialects::tensor::{self, CastOp, EmptyOp, ExtractSliceOp, InsertSliceOp, PadOp, Slice};

use super::{permuted, require, transposed};
use crate::tiling::{Refusable, attempt, clamped, compute, is_permutation};

/// The tensor of all results of a pad.
struct Packing {
    /// The loops that the pad depends on, outermost first. The tensor has a leading dimension for each.
    loops: Vec<ForOp>,
    /// The sizes of one result, as it is stored.
    sizes: MixedList,
    packed: Value,
    /// The copy of the pad.
    pad: Op,
}

/// The values that `op` and the ops inside it use from outside it.
fn inputs(ir: &Body, op: Op) -> Vec<Value> {
    op.walk(ir)
        .flat_map(|inner| inner.operands(ir))
        .filter(|&value| Quantity::Value(value).is_outside(ir, op))
        .collect()
}

/// The loops from `outer` inwards whose counters `pad` depends on, besides the value `given`.
fn varying_loops(ir: &Body, pad: PadOp, outer: ForOp, given: Option<Value>) -> Refusable<Vec<ForOp>> {
    require(outer.contains(ir, *pad), "it is not inside that loop")?;
    let around = pad.ancestors(ir).take_while(|&op| op != *outer).chain([*outer]);
    let counts = |op: Op| op.cast::<ForOp>(ir).filter(|op| op.step(ir).ty(ir).is_index() && !op.unsigned_cmp(ir));
    let mut loops = around.map(counts).collect::<Option<Vec<ForOp>>>().ok_or("an op around it is no plain loop")?;
    let mut seen: HashSet<Value> = given.into_iter().collect();
    let mut pending = inputs(ir, *pad);
    while let Some(value) = pending.pop() {
        if Quantity::Value(value).is_outside(ir, *outer) || !seen.insert(value) {
            continue;
        }
        if let Some(counted) = loops.iter().find(|op| op.induction_var(ir) == value) {
            pending.extend(counted.operands(ir).take(ForOp::INITS));
            continue;
        }
        let is_cheap = |op: &Op| !value.ty(ir).is_tensor(ir) || op.is::<ExtractSliceOp>(ir) || op.is::<CastOp>(ir);
        let source = value.defining_op(ir).filter(|op| op.is_pure(ir) && op.regions(ir).len() == 0 && is_cheap(op));
        pending.extend(source.ok_or("it depends on what the loops carry or compute")?.operands(ir));
    }
    loops.retain(|op| seen.contains(&op.induction_var(ir)));
    loops.reverse();
    Ok(loops)
}

/// Builds a copy of `value`, and of all that it is computed from inside `outer`.
fn recompute(b: &mut Builder<'_>, value: Value, outer: ForOp, mapping: &mut Mapping) -> Value {
    let source = value.defining_op(b).filter(|&op| mapping.value(value) == value && outer.contains(b, op));
    if let Some(source) = source.filter(|&source| source != *outer) {
        copy_with_inputs(b, source, outer, mapping);
    }
    mapping.value(value)
}

fn copy_with_inputs(b: &mut Builder<'_>, op: Op, outer: ForOp, mapping: &mut Mapping) -> Op {
    for input in inputs(b, op) {
        recurse(|| recompute(b, input, outer, mapping));
    }
    let position = b.position;
    b.clone_op(op, position, mapping)
}

/// A loop that pads one slice of a tensor that it carries, accumulates in that, and puts the slice back.
struct Carried {
    repeater: ForOp,
    /// The position of the tensor among those that the loop carries.
    slot: usize,
    taken: ExtractSliceOp,
    pad: PadOp,
    unpadded: ExtractSliceOp,
    put_back: InsertSliceOp,
}

/// The slice that `pad` pads and the position of its source among what `repeater` carries, if nothing else of the pad
/// changes from one iteration to the next.
fn carried_slice(ir: &Body, pad: PadOp, repeater: ForOp) -> Option<(ExtractSliceOp, usize)> {
    let taken = pad.source(ir).defined_by::<ExtractSliceOp>(ir)?;
    let whole = taken.source(ir);
    let slot = repeater.iter_args(ir).position(|argument| argument == whole)?;
    let is_static = pad.result(ir).ty(ir).shape(ir).is_some_and(|shape| !shape.contains(&DYNAMIC));
    let is_invariant = varying_loops(ir, pad, repeater, Some(whole)).ok()?.is_empty();
    (is_static && is_invariant).then_some((taken, slot))
}

/// Builds what `pad` is in the first iteration. It depends on the tensor that `repeater` carries at `slot`.
fn first_pad(b: &mut Builder<'_>, pad: PadOp, repeater: ForOp, slot: usize, mapping: &mut Mapping) -> Op {
    mapping.map(repeater.iter_args(b).at(slot), repeater.operand(b, ForOp::INITS + slot));
    copy_with_inputs(b, *pad, repeater, mapping)
}

impl Carried {
    fn of(ir: &Body, pad: PadOp, repeater: ForOp) -> Option<Self> {
        let only_user = |value: Value| Some(value.single_use(ir)?.op).filter(|op| op.parent(ir) == Some(*repeater));
        let (taken, slot) = carried_slice(ir, pad, repeater)?;
        let whole = taken.source(ir);
        (only_user(taken.result(ir))? == *pad).then_some(())?;

        // Each element of an init reaches only the same element of the result, so what the padding holds is harmless.
        let update = LinalgOp::of(ir, only_user(pad.result(ir))?)?;
        let is_init = update.init_range(ir).len() == 1 && update.operand(ir, update.num_inputs(ir)) == pad.result(ir);
        let cannot_trap = update.payload(ir).ops(ir).all(|op| op.next(ir).is_none() || op.is_pure(ir));
        (is_init && cannot_trap).then_some(())?;

        let unpadded = only_user(update.result_at(ir, 0))?.cast::<ExtractSliceOp>(ir)?;
        let put_back = only_user(unpadded.result(ir))?.cast::<InsertSliceOp>(ir)?;
        let is_yielded = put_back.result(ir).single_use(ir) == Some(Use { op: *repeater.yield_op(ir), index: slot });
        let is_closed = is_yielded && put_back.dest(ir) == whole && whole.uses(ir).count() == 2;
        let [part, inner, place] = [taken.slice(ir), unpadded.slice(ir), put_back.slice(ir)];
        let is_same = part.offsets == place.offsets && part.sizes == place.sizes && part.strides == place.strides;
        let starts_alike = inner.offsets.iter().chain(&pad.mixed_low(ir)).all(|start| start.as_i64(ir) == Some(0));
        let undoes_pad = starts_alike && inner.has_unit_strides(ir) && inner.sizes == part.sizes;
        (is_closed && is_same && undoes_pad).then_some(Self { repeater, slot, taken, pad, unpadded, put_back })
    }

    /// Lets the loop carry the padded slice, and gives the pad before it.
    fn hoist(self, b: &mut Builder<'_>) -> Op {
        let Self { repeater, slot, taken, pad, unpadded, put_back } = self;
        let b = &mut b.at(Position::Before(*repeater));
        let mapping = &mut Mapping::default();
        let first = first_pad(b, pad, repeater, slot, mapping);
        let padded = first.result_at(b, 0);
        let argument = taken.source(b);
        let result = repeater.result_at(b, slot);
        let uses: Vec<Use> = result.uses(b).collect();
        let updated = unpadded.source(b);

        mapping.map(updated, result);
        b.position = Position::after(b, *repeater);
        let ty = padded.ty(b);
        b.set_type(result, ty);
        let restored = copy_with_inputs(b, *put_back, repeater, mapping).result_at(b, 0);
        uses.into_iter().for_each(|used| b.set_operand(used.op, used.index, restored));

        let end = *repeater.yield_op(b);
        b.set_operand(end, slot, updated);
        b.erase(*put_back);
        b.erase(*unpadded);
        b.set_type(argument, ty);
        b.replace_op(*pad, &[argument]);
        b.erase(*taken);
        b.set_operand(*repeater, ForOp::INITS + slot, padded);
        first
    }
}

/// Builds, before `outer`, the most iterations that `counted` can have.
fn most_iterations(b: &mut Builder<'_>, counted: ForOp, outer: ForOp) -> Refusable<FoldResult> {
    let known = |value: Value| match value.constant_i64(b) {
        Some(constant) => Some(mixed::index(b, constant)),
        None => Quantity::Value(value).is_outside(b, *outer).then(|| value.into()),
    };
    let [start, end, step] = [0, 1, 2].map(|position| counted.operand(b, position));
    let unbounded = "a loop around it has no known bound on its iterations";
    let step = known(step).filter(|step| step.as_i64(b).is_none_or(|step| step > 0)).ok_or(unbounded)?;
    let (start, end) = match known(start).zip(known(end)) {
        Some(both) => both,
        None => (mixed::index(b, 0), mixed::index(b, bounds::difference(b, Side::Upper, end, start).ok_or(unbounded)?)),
    };
    Ok(clamped(b, [start, end, step], |[start, end, step]| (end - start).ceil_div(step)))
}

/// Builds the part of the packed tensor for the current iteration of each of `loops`.
fn place(b: &mut Builder<'_>, loops: &[ForOp], sizes: &[FoldResult]) -> Slice {
    let units = std::iter::repeat_n(mixed::index(b, 1), loops.len());
    let mut slice = Slice::whole(b, units.chain(sizes.iter().copied()).collect());
    for (offset, counted) in slice.offsets.iter_mut().zip(loops) {
        let operands = [counted.induction_var(b), counted.lower_bound(b), counted.step(b)].map(FoldResult::from);
        *offset = compute(b, operands, |[counter, start, step]| (counter - start).ceil_div(step));
    }
    slice
}

fn build_packing(cx: &Context, ir: &mut Body, pad: PadOp, outer: ForOp, order: &[i64]) -> Refusable<Packing> {
    let shape = pad.result(ir).ty(ir).shape(cx).unwrap_or_default();
    require(!shape.contains(&DYNAMIC), "its result has no static shape")?;
    require(order.is_empty() || order.len() == shape.len() && is_permutation(order), "the transpose does not fit it")?;
    let loops = varying_loops(ir, pad, outer, None)?;
    let mut sizes: MixedList = shape.iter().map(|&size| mixed::index(cx, size)).collect();
    if !order.is_empty() {
        sizes = permuted(&sizes, order);
    }
    attempt(&mut Builder::before(cx, ir, *outer), |b| {
        let counts = loops.iter().map(|&counted| most_iterations(b, counted, outer));
        let mut all_sizes = counts.collect::<Refusable<MixedList>>()?;
        all_sizes.extend(sizes.iter().copied());
        let ty = pad.result(b).ty(b);
        let mut dest = (!loops.is_empty()).then(|| EmptyOp::with_sizes(b, &all_sizes, ty));
        let mut mapping = Mapping::default();
        let mut copies = Vec::new();
        for counted in &loops {
            let bounds = [0, 1, 2].map(|position| counted.operand(b, position));
            let [start, end, step] = bounds.map(|bound| recompute(b, bound, outer, &mut mapping));
            let types = dest.map(|dest| dest.ty(b));
            let copy = ForOp::build(b, types.as_slice(), start, end, step, dest.as_slice());
            b.position = b.open_region(*copy, 0);
            mapping.map(counted.induction_var(b), copy.induction_var(b));
            dest = copy.iter_args(b).get(0);
            copies.push(copy);
        }
        let copy = copy_with_inputs(b, *pad, outer, &mut mapping);
        let mut packed = copy.result_at(b, 0);
        if !order.is_empty() {
            packed = transposed(b, packed, order);
        }
        if let Some(dest) = dest {
            let slice = place(b, &copies, &sizes);
            packed = InsertSliceOp::with_slice(b, packed, dest, &slice).result(b);
        }
        for counted in copies.iter().rev() {
            let end = *counted.yield_op(b);
            b.set_operands(end, &[packed]);
            packed = counted.result_at(b, 0);
        }
        Ok(Packing { loops, sizes, packed, pad: copy })
    })
}

/// Builds, before `outer`, loops that compute every result of `pad`, each transposed by `order` unless that is empty.
/// Returns the op that gives them all, or the first result if the loop carries the pad's source. The pad stays.
///
/// # Errors
/// If the pad has no static shape, or depends on more of the loops than their counters.
pub fn build_packing_loops(cx: &Context, ir: &mut Body, pad: PadOp, outer: ForOp, order: &[i64]) -> Refusable<Op> {
    if let Some((_, slot)) = carried_slice(ir, pad, outer).filter(|_| order.is_empty()) {
        return Ok(first_pad(&mut Builder::before(cx, ir, *outer), pad, outer, slot, &mut Mapping::default()));
    }
    let packing = build_packing(cx, ir, pad, outer, order)?;
    Ok(packing.packed.defining_op(ir).expect("an op has been built"))
}

/// As [`build_packing_loops`] before the `count` loops around `pad`, or all that there are, and replaces the pad by
/// a slice of what those compute. Where the loop accumulates in the pad, it carries that. Returns the hoisted pad.
///
/// # Errors
/// Also if it is in no loop.
pub fn hoist_pad(b: &mut Builder<'_>, pad: PadOp, count: usize, order: &[i64]) -> Refusable<Op> {
    let outer = pad.ancestors(b).map_while(|op| op.cast::<ForOp>(b)).take(count).last();
    let outer = outer.ok_or("it has no loop to be hoisted from")?;
    if let Some(carried) = Carried::of(b, pad, outer).filter(|_| order.is_empty()) {
        return Ok(carried.hoist(b));
    }
    let packing = build_packing(b.cx(), b, pad, outer, order)?;
    let mut value = packing.packed;
    if !packing.loops.is_empty() {
        let slice = place(b, &packing.loops, &packing.sizes);
        let ty = tensor::with_shape(b, value.ty(b), &mixed::statics(b, &packing.sizes));
        value = ExtractSliceOp::with_slice(b, ty, value, &slice).result(b);
    }
    if !order.is_empty() {
        value = transposed(b, value, &inverse(order));
    }
    b.replace_op(*pad, &[value]);
    Ok(packing.pad)
}
