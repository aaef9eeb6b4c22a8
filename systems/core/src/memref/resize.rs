//! Replacing an allocation by a view of a larger one.

use tessir_core_dialects::memref::{AllocOp, AllocaOp, CopyOp, DeallocOp, Slice, SubViewOp};
use tessir_core_dialects::{affine, mixed, scf};
use tessir_engine::interfaces::Loop;
use tessir_engine::math::AffineExpr;
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;

use super::{apply, symbol};
use crate::bounds::{self, Bound, Side};

/// Whether all users of `memref`, and of its subviews, work as well with another layout.
fn takes_any_layout(ir: &Body, memref: Value) -> bool {
    memref.users(ir).all(|user| match user.cast::<SubViewOp>(ir) {
        Some(view) => recurse(|| takes_any_layout(ir, view.result(ir))),
        None if !user.is_registered(ir) => true,
        None => {
            user.results(ir).types().all(|ty| !ty.is_memref(ir))
                && !user.has(ir, Traits::TERMINATOR)
                && user.interface::<Call>(ir).is_none()
                && user.interface::<interfaces::Launch>(ir).is_none()
                && !user.is::<builtin::UnrealizedConversionCastOp>(ir)
        }
    })
}

/// Replaces `old` by `new`, which differs at most in its offset and in strides other than the last.
fn replace_with_view(cx: &Context, ir: &mut Body, old: Value, new: Value) {
    ir.replace_uses(old, new);
    let mut pending = vec![new];
    while let Some(source) = pending.pop() {
        for view in source.users(ir).filter_map(|user| user.cast::<SubViewOp>(ir)).collect::<Vec<_>>() {
            let result = view.result(ir);
            let old_type = result.ty(ir);
            // The dropped dimensions are found from the sizes alone, since the strides no longer agree.
            let slice = view.slice(ir);
            let mut kept = old_type.shape(cx).unwrap_or_default().iter().peekable();
            let dropped: Vec<bool> =
                mixed::statics(cx, &slice.sizes).iter().map(|size| kept.next_if_eq(&size).is_none()).collect();
            let ty = source.ty(ir).as_memref(cx).and_then(|source| SubViewOp::infer_type(cx, source, &slice, &dropped));
            ir.set_type(result, ty.unwrap_or(old_type));
            pending.push(result);
        }
    }
}

/// The counter, the first value and the step of a sequential loop.
fn counting(ir: &Body, op: Op) -> Option<[FoldResult; 3]> {
    if let Some(op) = op.cast::<scf::ForOp>(ir).filter(|op| op.step(ir).ty(ir).is_index()) {
        return Some([op.induction_var(ir), op.lower_bound(ir), op.step(ir)].map(|value| FoldResult::of(ir, value)));
    }
    let op = op.cast::<affine::ForOp>(ir)?;
    let [lower, _] = crate::affine::loops::bounds(op, ir);
    let first = match lower.map.results() {
        [only] => only.as_constant().unwrap_or(0),
        _ => 0,
    };
    Some([crate::affine::loops::counter(op, ir).into(), mixed::index(ir, first), mixed::index(ir, op.step(ir))])
}

/// Gives `op` room for `factor` buffers, and makes the iterations of the loop that uses it take them in turn. Returns
/// the new allocation. With `is_trusted`, the caller vouches that no iteration reads what an earlier one has written.
///
/// # Errors
/// Unless all uses are in one counted loop, and the first is a `memref.copy` that overwrites the buffer.
pub fn multibuffer(
    cx: &Context,
    ir: &mut Body,
    op: AllocOp,
    factor: i64,
    is_trusted: bool,
) -> Result<AllocOp, &'static str> {
    let memref = op.memref(ir);
    let ty = memref.ty(ir).as_memref(cx).filter(|ty| ty.layout.is_none()).ok_or("it has a layout")?;
    let users: HashSet<Op> = memref.users(ir).filter(|user| !user.is::<DeallocOp>(ir)).collect();
    let home = op.parent_region(ir).expect("the op is placed");
    let first = home.walk(ir).find(|user| users.contains(user)).ok_or("nothing uses it")?;
    let holds_all = |outer: &Op| users.iter().all(|&user| outer.contains(ir, user));
    let repeater = first.ancestors(ir).find(|outer| outer.interface::<Loop>(ir).is_some()).filter(holds_all);
    let repeater = repeater.filter(|outer| !outer.contains(ir, *op)).ok_or("its uses are not all in one loop")?;
    let overwrites =
        first.cast::<CopyOp>(ir).is_some_and(|copy| copy.target(ir) == memref && copy.source(ir) != memref);
    if !(is_trusted || overwrites && first.parent(ir) == Some(repeater)) {
        return Err("an iteration may read what an earlier one wrote; if none does, add `skip_analysis`");
    }
    let operands = counting(ir, repeater).ok_or("its loop is no 'scf.for' or 'affine.for' over indices")?;
    if !takes_any_layout(ir, memref) {
        return Err("one of its users needs the identity layout");
    }
    let shape = [&[factor], ty.shape].concat();
    let known = shape.iter().filter(|&&size| size != DYNAMIC).try_fold(1i64, |total, &size| total.checked_mul(size));
    known.filter(|_| factor > 0).ok_or("the new size is out of range")?;

    let wider = AllocOp::wrap(ir.clone_op(*op, Position::Before(*op), &mut Mapping::default()));
    let whole = wider.memref(ir);
    ir.set_type(whole, Type::memref(cx, &shape, ty.element, None, ty.memory_space));
    ir.replace_uses_if(memref, whole, |ir, found| found.op.is::<DeallocOp>(ir));
    let body = repeater.region(ir, 0).entry(ir).expect("a loop has a body");
    let start = Position::start(ir, body);
    let location = op.location(ir);
    let b = &mut Builder::new(cx, ir, start, location);
    let turn = apply(b, (symbol(0) - symbol(1)).floor_div(symbol(2)).modulo(AffineExpr::from(factor)), &operands);
    let sizes = std::iter::once(mixed::index(cx, 1)).chain(mixed::join(cx, ty.shape, op.dynamic_sizes(b)));
    let mut slice = Slice::whole(cx, sizes.collect());
    slice.offsets[0] = turn;
    let dropped: Vec<bool> = (0..shape.len()).map(|dim| dim == 0).collect();
    let view = view_of(b, whole, &slice, &dropped);
    replace_with_view(cx, b, memref, view);
    b.erase(*op);
    Ok(wider)
}

fn view_of(b: &mut Builder<'_>, whole: Value, slice: &Slice, dropped: &[bool]) -> Value {
    let cx = b.cx();
    let ty = whole.ty(b).as_memref(cx).and_then(|whole| SubViewOp::infer_type(cx, whole, slice, dropped));
    SubViewOp::with_slice(b, ty.expect("a slice of the identity layout has a type"), whole, slice).result(b)
}

/// The outermost of the `count` innermost `scf.for` loops around `op`.
///
/// # Errors
/// If there are not that many.
pub fn enclosing_loop(ir: &Body, op: Op, count: i64) -> Result<Op, &'static str> {
    let skipped = usize::try_from(count).ok().and_then(|count| count.checked_sub(1));
    let found = skipped.and_then(|skipped| op.ancestors(ir).filter(|outer| outer.is::<scf::ForOp>(ir)).nth(skipped));
    found.ok_or("it is not inside that many 'scf.for' loops")
}

/// For each of `sizes` that changes while `repeater` runs, an upper bound that does not.
///
/// # Errors
/// If one has no such bound.
pub fn fixed_bounds(ir: &Body, sizes: &[FoldResult], repeater: Op) -> Result<Vec<Option<Bound>>, &'static str> {
    let bound = |&size: &FoldResult| {
        let size = bounds::Quantity::of(ir, size);
        if size.is_outside(ir, repeater) {
            return Ok(None);
        }
        let found = bounds::in_terms_of(ir, Side::Upper, size, |term| term.is_outside(ir, repeater));
        found.map(Some).ok_or("a size has no upper bound that stays the same in those loops")
    };
    sizes.iter().map(bound).collect()
}

/// Replaces `op` by a view of a stack buffer whose sizes stay the same while `repeater` runs. Returns the view's op, or
/// `op` if its sizes do already. `size_of` builds the size of a dimension.
///
/// # Errors
/// If a size has no such bound, or a user needs the identity layout.
pub fn make_loop_independent(
    b: &mut Builder<'_>,
    op: AllocaOp,
    repeater: Op,
    mut size_of: impl FnMut(&mut Builder<'_>, Value, usize) -> FoldResult,
) -> Result<Op, &'static str> {
    let cx = b.cx();
    let memref = op.memref(b);
    let ty = memref.ty(b).as_memref(cx).filter(|ty| ty.layout.is_none()).ok_or("it has a layout")?;
    let sizes = mixed::join(cx, ty.shape, op.dynamic_sizes(b));
    let bounds = fixed_bounds(b, &sizes, repeater)?;
    if bounds.iter().all(Option::is_none) {
        return Ok(*op);
    }
    if !takes_any_layout(b, memref) {
        return Err("one of its users needs the identity layout");
    }
    let widen = |(bound, &size): (Option<Bound>, &FoldResult)| bound.map_or(size, |bound| bound.build(b, &mut size_of));
    let mut wider: mixed::MixedList = bounds.into_iter().zip(&sizes).map(widen).collect();
    // A bound may be negative where the loop never runs.
    wider
        .iter_mut()
        .filter(|size| size.as_i64(b).is_some_and(|size| size < 0))
        .for_each(|size| *size = mixed::index(cx, 0));
    let (shape, dynamic) = mixed::split(b, &wider);
    let whole = AllocaOp::build(b, Type::memref(cx, &shape, ty.element, None, ty.memory_space), &dynamic, &[]);
    let alignment = op.prop(b, AllocaOp::ALIGNMENT);
    b.set_prop(*whole, AllocaOp::ALIGNMENT, alignment);
    let view = view_of(b, whole.memref(b), &Slice::whole(cx, sizes), &vec![false; shape.len()]);
    replace_with_view(cx, b, memref, view);
    b.erase(*op);
    Ok(view.defining_op(b).expect("the view has just been built"))
}
