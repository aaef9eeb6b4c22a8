//! Moves transfers and broadcasts out of loops, which then carry a vector.

use tessir_core_dialects::regions::{only_block, terminator_of, with_results};
use tessir_core_dialects::{affine, scf};
use tessir_core_systems::affine::alias::{Arguments, Origin};
use tessir_engine::arena::ValueList;
use tessir_engine::interfaces::{EffectKind, Loop};
use tessir_engine::*;
use tessir_vector_dialects::vector::{BroadcastOp, ExtractOp, Flags, Transfer, TransferReadOp, TransferWriteOp};

/// Each transfer of a loop is compared with all its ops, so a loop with more than this many is left alone.
const MOST_OPS: usize = 4096;

/// What hoisting may assume.
#[derive(Clone, Copy)]
pub struct Hoisting {
    /// What holds of memref arguments.
    pub arguments: Arguments,
    /// Whether to leave a loop that is not known to run. Otherwise the transfers that leave it check their bounds.
    pub needs_iteration: bool,
}

/// The group of the first values of what `op` carries, if it is a counted loop.
fn inits_of(ir: &Body, op: Op) -> Option<usize> {
    let counted = op.is::<scf::ForOp>(ir).then_some(scf::ForOp::INITS);
    counted.or(op.is::<affine::ForOp>(ir).then_some(affine::ForOp::INITS))
}

/// The counted loops in `root`, inner ones first.
fn loops_in(ir: &Body, root: Option<Op>) -> Vec<Op> {
    ir.walk_post_order()
        .filter(|&op| inits_of(ir, op).is_some() && root.is_none_or(|root| root.contains(ir, op)))
        .collect()
}

fn is_outside(ir: &Body, value: Value, repeater: Op) -> bool {
    value.parent_block(ir).and_then(|block| block.parent(ir)).is_none_or(|holder| !repeater.contains(ir, holder))
}

fn is_entered(ir: &Body, repeater: Op) -> bool {
    repeater.interface::<Loop>(ir).is_some_and(|rules| (rules.is_entered)(ir, repeater))
}

/// Moves the ops of `repeater` that can run anywhere, and use nothing of it, before it.
fn hoist_invariants(ir: &mut Body, repeater: Op) {
    for op in repeater.region(ir, 0).ops(ir).collect::<Vec<_>>() {
        let is_plain = op.next(ir).is_some() && op.regions(ir).len() == 0 && !op.has(ir, Traits::CONVERGENT);
        if is_plain && op.is_pure(ir) && op.operands(ir).all(|operand| is_outside(ir, operand, repeater)) {
            ir.move_op(op, Position::Before(repeater));
        }
    }
}

/// Lets `repeater` also carry a value that starts as `first` and becomes `next`. Gives the new loop, and its argument.
fn carry(b: &mut Builder<'_>, repeater: Op, first: Value, next: Value) -> (Op, Value) {
    let group = inits_of(b, repeater).expect("it is a counted loop");
    let inits: ValueList = repeater.operand_group(b, group).chain([first]).collect();
    b.set_operand_group(repeater, group, &inits);
    let types: Vec<Type> = inits.iter().map(|init| init.ty(b)).collect();
    let new = with_results(b, repeater, &types);
    let old = new.results(b).slice(..types.len() - 1).to_list();
    b.replace_op(repeater, &old);

    let body = only_block(b, new.region(b, 0));
    let end = terminator_of(b, body);
    let yielded: ValueList = end.operands(b).chain([next]).collect();
    b.set_operands(end, &yielded);
    let ty = first.ty(b);
    let location = first.location(b);
    (new, b.add_arg(body, ty, location))
}

/// Hoists the reads of memrefs from the loops in `root`, or in all the body. A read that is written back takes the
/// write along.
pub fn hoist_transfers(cx: &Context, ir: &mut Body, root: Option<Op>, how: Hoisting) {
    for mut repeater in loops_in(ir, root) {
        hoist_invariants(ir, repeater);
        let always_runs = is_entered(ir, repeater);
        if how.needs_iteration && !always_runs || repeater.walk(ir).nth(MOST_OPS).is_some() {
            continue;
        }
        let reads: Vec<TransferReadOp> = repeater.region(ir, 0).ops(ir).filter_map(|op| op.cast(ir)).collect();
        for read in reads {
            let b = &mut Builder::before(cx, ir, repeater);
            let Some(write) = partner(b, repeater, read.into(), how.arguments) else { continue };
            for transfer in std::iter::once(Transfer::from(read)).chain(write).filter(|_| !always_runs) {
                let promised = transfer.in_bounds(b).into_iter().zip(transfer.base_dims(b)).enumerate();
                let known = promised.map(|(along, (own, dim))| own && (dim.is_none() || transfer.fits(b, along)));
                let known: Flags = known.collect();
                transfer.set_in_bounds(b, known);
            }
            b.move_op(*read, Position::Before(repeater));
            let Some(write) = write else { continue };
            let first = read.vector(b);
            let (new, argument) = carry(b, repeater, first, write.vector(b));
            repeater = new;
            b.replace_uses_if(first, argument, |ir, used| used.op != new && new.contains(ir, used.op));
            let after = Position::after(b, new);
            b.move_op(*write, after);
            let last = new.results(b).next_back().expect("the loop carries the vector");
            b.set_operand(*write, 0, last);
        }
    }
}

/// `None` if `read` must stay in `repeater`. Otherwise the write, if any, that puts its vector back.
fn partner(ir: &Body, repeater: Op, read: Transfer, arguments: Arguments) -> Option<Option<Transfer>> {
    let is_invariant = read.operands(ir).all(|operand| is_outside(ir, operand, repeater));
    (is_invariant && !read.is_on_tensor(ir)).then_some(())?;
    let base = read.base(ir);
    // Lanes that are masked, repeated or out of bounds would not come back as they were written.
    let is_exact = |transfer: Transfer| {
        let fits = |(along, promised): (usize, bool)| promised || transfer.fits(ir, along);
        transfer.mask(ir).is_none() && transfer.in_bounds(ir).into_iter().enumerate().all(fits)
    };
    let puts_back = |write: &Transfer| {
        write.base(ir) == base
            && write.indices(ir).eq(read.indices(ir))
            && write.vector(ir).ty(ir) == read.vector(ir).ty(ir)
            && write.permutation_map(ir) == read.permutation_map(ir)
            && is_exact(read)
            && is_exact(*write)
    };
    let later = std::iter::successors(read.next(ir), |op| op.next(ir));
    let write = later.filter_map(|op| op.cast::<TransferWriteOp>(ir)).map(Transfer::from).find(puts_back);

    let origin = Origin::of(ir, base);
    let is_harmless = |op: Op| {
        let other = Transfer::of(ir, op).filter(|other| other.base(ir) == base);
        if op == *read
            || Some(op) == write.map(|write| *write)
            || other.is_some_and(|other| read.is_disjoint_from(ir, other))
        {
            return true;
        }
        let mut disturbs = false;
        let is_known = op.own_effects(ir, &mut |effect| {
            let matters = effect.kind != EffectKind::Allocate && (write.is_some() || effect.kind != EffectKind::Read);
            disturbs |=
                matters && effect.value.is_none_or(|value| Origin::of(ir, value).may_overlap(origin, arguments));
        });
        is_known && !disturbs
    };
    repeater.walk(ir).all(is_harmless).then_some(write)
}

/// Where a loop in `root` takes a part of a carried vector and hands on a broadcast, lets it carry the part.
pub fn hoist_broadcasts(cx: &Context, ir: &mut Body, root: Option<Op>) {
    for repeater in loops_in(ir, root) {
        hoist_invariants(ir, repeater);
        for slot in 0..repeater.results(ir).len() {
            carry_part(&mut Builder::before(cx, ir, repeater), repeater, slot);
        }
    }
}

fn carry_part(b: &mut Builder<'_>, repeater: Op, slot: usize) -> Option<()> {
    let body = only_block(b, repeater.region(b, 0));
    let argument = body.arg(b, slot + 1);
    let extract = argument.single_use(b)?.op.cast::<ExtractOp>(b)?;
    let end = terminator_of(b, body);
    let broadcast = end.operand(b, slot).defined_by::<BroadcastOp>(b)?;
    let part = extract.result(b);
    let whole = argument.ty(b);
    let init = repeater.operand_range(b, inits_of(b, repeater)?).start + slot;
    let first = repeater.operand(b, init);
    // A loop that never runs gives its first value, which the broadcast of one part may not be.
    let is_uniform = first.defined_by::<BroadcastOp>(b).is_some_and(|own| own.source(b).ty(b) == part.ty(b));
    let count = |ty: Type| tessir_vector_dialects::vector::shapes::fixed_count(b, ty).or(ty.is_number().then_some(1));
    let is_all = count(whole).is_some() && count(whole) == count(part.ty(b));
    let is_invariant = extract.dynamic_position(b).all(|index| is_outside(b, index, repeater));
    let fits = broadcast.source(b).ty(b) == part.ty(b) && is_invariant;
    (fits && (is_entered(b, repeater) || is_uniform || is_all)).then_some(())?;

    let next = broadcast.source(b);
    b.set_operand(end, slot, next);
    b.move_op(*extract, Position::Before(repeater));
    b.set_operand(*extract, 0, first);
    let ty = part.ty(b);
    b.replace_uses(part, argument);
    b.set_operand(repeater, init, part);
    let result = repeater.result_at(b, slot);
    let uses: Vec<Use> = result.uses(b).collect();
    b.set_type(argument, ty);
    b.set_type(result, ty);
    b.position = Position::after(b, repeater);
    let restored = BroadcastOp::emit(b, whole, result);
    uses.into_iter().for_each(|used| b.set_operand(used.op, used.index, restored));
    if broadcast.is_unused(b) {
        b.erase(*broadcast);
    }
    Some(())
}
