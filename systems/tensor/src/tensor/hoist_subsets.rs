//! `--loop-invariant-subset-hoisting`: a loop that takes a part of a carried tensor and puts it back carries the part.
//!
//! The part may be out of bounds where the loop never runs. So unless the loop is known to run, or the part to be in
//! bounds, the extraction, the loop and the insertion go under an `scf.if`.

use tessir_core_dialects::arith::{CmpIOp, CmpIPredicate};
use tessir_core_dialects::promises::HasSubsets;
use tessir_core_dialects::regions::{only_block, terminator_of, with_results};
use tessir_core_dialects::{affine, scf};
use tessir_engine::arena::{TypeList, ValueList};
use tessir_engine::interfaces::Loop;
use tessir_engine::*;

use super::subsets::Bounds;
use super::{Extent, SubsetExtraction, SubsetInsertion, check_promise};

/// `--loop-invariant-subset-hoisting`.
pub static LOOP_INVARIANT_SUBSET_HOISTING: PassDef = PassDef::per_body(
    "loop-invariant-subset-hoisting",
    "Carry through a loop the parts of tensors that it takes and puts back",
    run,
);

/// Each access to a carried tensor is compared with the others, so one with more than this many is left alone.
const MOST_ACCESSES: usize = 1024;

/// A loop whose last operands start the last arguments of its body, and its results.
#[derive(Clone, Copy)]
struct Carrier {
    op: Op,
    /// The group of those operands.
    inits: usize,
    body: Block,
}

impl Carrier {
    fn of(ir: &Body, op: Op) -> Option<Self> {
        let counted = op.is::<scf::ForOp>(ir).then_some(scf::ForOp::INITS);
        let inits = counted.or(op.is::<affine::ForOp>(ir).then_some(affine::ForOp::INITS))?;
        Some(Self { op, inits, body: only_block(ir, op.region(ir, 0)) })
    }

    fn is_entered(self, ir: &Body) -> bool {
        self.op.interface::<Loop>(ir).is_some_and(|rules| (rules.is_entered)(ir, self.op))
    }
}

/// An op that reads or replaces a part of a carried tensor.
struct Access {
    op: Op,
    /// The position of the tensor among its operands.
    whole: usize,
    /// That of the new part, if it is an insertion.
    part: Option<usize>,
    extent: Extent,
    bounds: Bounds,
}

/// An extraction and the later insertion of the same part, from the tensor that is carried in `slot`.
struct Pair {
    slot: usize,
    extraction: Op,
    source: usize,
    insertion: Op,
    dest: usize,
    part: usize,
}

fn run(pass: &mut BodyContext<'_>) -> Result {
    let loops: Vec<Op> = pass.ir.walk_post_order().filter(|&op| Carrier::of(pass.ir, op).is_some()).collect();
    loops.into_iter().try_for_each(|op| hoist_invariant_subsets(pass.cx(), pass.ir, op))
}

/// Does the work of [`LOOP_INVARIANT_SUBSET_HOISTING`] for `op`, if that is a loop which carries tensors.
///
/// # Errors
/// If an extension that was promised to describe subsets has not run.
pub fn hoist_invariant_subsets(cx: &Context, ir: &mut Body, op: Op) -> Result {
    let Some(carrier) = Carrier::of(ir, op) else { return Ok(()) };
    let mut pairs = Vec::new();
    for slot in 0..carrier.op.results(ir).len() {
        let mut accesses = Vec::new();
        if carrier.op.result_at(ir, slot).ty(ir).is_tensor(ir) && trace(ir, carrier, slot, &mut accesses)? {
            pairs.extend(matching(ir, carrier, slot, &accesses));
        }
    }
    let is_entered = carrier.is_entered(ir);
    let is_safe = |pair: &Pair| is_entered || pair.extraction.is_speculatable(ir) && pair.insertion.is_speculatable(ir);
    let needs_guard = !pairs.iter().all(is_safe);
    let guarded = carrier.op.cast::<scf::ForOp>(ir).filter(|_| needs_guard);
    if guarded.is_none() {
        pairs.retain(is_safe);
    }
    if !pairs.is_empty() {
        let b = &mut Builder::before(cx, ir, carrier.op);
        if let Some(counted) = guarded {
            guard(b, counted);
        }
        hoist(b, carrier, &pairs);
    }
    Ok(())
}

/// Collects in order the accesses on the way from a carried argument to the yield. False if anything else uses it.
fn trace(ir: &Body, carrier: Carrier, slot: usize, accesses: &mut Vec<Access>) -> Result<bool> {
    let end = terminator_of(ir, carrier.body);
    let mut tensor = carrier.body.arg(ir, 1 + slot);
    loop {
        let mut next = None;
        let mut is_yielded = false;
        let mut insertion = None;
        for Use { op, index } in tensor.uses(ir) {
            let access = |part, extent: Extent| Access { op, whole: index, part, bounds: extent.bounds(ir), extent };
            let inserts = op.interface::<SubsetInsertion>(ir).filter(|rules| (rules.dest)(ir, op) == index);
            let extracts = op.interface::<SubsetExtraction>(ir).filter(|rules| (rules.source)(ir, op) == index);
            let successor = if op == end && index == slot {
                is_yielded = true;
                continue;
            } else if let Some(rules) = extracts {
                accesses.push(access(None, (rules.extent)(ir, op)));
                continue;
            } else if let Some(rules) = inserts {
                insertion = Some(access(Some((rules.source)(ir, op)), (rules.extent)(ir, op)));
                op.results(ir).get(0)
            } else if let Some(inner) = Carrier::of(ir, op) {
                let slot = index - op.operand_range(ir, inner.inits).start;
                recurse(|| trace(ir, inner, slot, accesses))?.then(|| op.result_at(ir, slot))
            } else {
                check_promise::<HasSubsets>(ir, op)?;
                None
            };
            if successor.is_none() || std::mem::replace(&mut next, successor).is_some() {
                return Ok(false);
            }
        }
        accesses.extend(insertion);
        match next {
            Some(next) if !is_yielded && accesses.len() <= MOST_ACCESSES => tensor = next,
            _ => return Ok(is_yielded && next.is_none() && accesses.len() <= MOST_ACCESSES),
        }
    }
}

/// The pairs among `accesses` that do not change from one iteration to the next, and that no other access overlaps.
fn matching(ir: &Body, carrier: Carrier, slot: usize, accesses: &[Access]) -> Vec<Pair> {
    let is_invariant = |access: &Access| {
        let mut others = access.op.operands(ir).enumerate();
        access.op.block(ir) == Some(carrier.body)
            && others.all(|(index, value)| {
                index == access.whole || Some(index) == access.part || value.parent_block(ir) != Some(carrier.body)
            })
    };
    let pair = |(position, extraction): (usize, &Access)| {
        (extraction.part.is_none() && is_invariant(extraction)).then_some(())?;
        let others = accesses.iter().enumerate().filter(|other| other.0 != position);
        let mut overlapping = others.filter(|other| !other.1.bounds.is_disjoint(&extraction.bounds));
        let (_, insertion) = overlapping.next().filter(|other| other.0 > position)?;
        let part = insertion.part?;
        let fits = overlapping.next().is_none()
            && is_invariant(insertion)
            && insertion.op.operand(ir, part).ty(ir) == extraction.op.result_at(ir, 0).ty(ir)
            && insertion.extent.is_same(ir, &extraction.extent);
        fits.then_some(Pair {
            slot,
            extraction: extraction.op,
            source: extraction.whole,
            insertion: insertion.op,
            dest: insertion.whole,
            part,
        })
    };
    accesses.iter().enumerate().filter_map(pair).collect()
}

/// Puts the loop under a test of whether it runs at all.
fn guard(b: &mut Builder<'_>, op: scf::ForOp) {
    let lower = op.lower_bound(b);
    let upper = op.upper_bound(b);
    let predicate = if op.unsigned_cmp(b) { CmpIPredicate::Ult } else { CmpIPredicate::Slt };
    let runs = CmpIOp::emit(b, lower, upper, predicate);
    let types = op.finals(b).type_list();
    let inits = op.inits(b).to_list();
    let finals = op.finals(b).to_list();
    let test = scf::IfOp::with_branches(b, &types, runs, |_| inits.clone(), |_| inits.clone());
    for (old, new) in finals.iter().zip(test.results(b).to_list()) {
        b.replace_uses(*old, new);
    }
    let end = terminator_of(b, test.then_block(b));
    b.move_op(*op, Position::Before(end));
    b.set_operands(end, &finals);
}

fn hoist(b: &mut Builder<'_>, Carrier { op, inits: group, body }: Carrier, pairs: &[Pair]) {
    let end = terminator_of(b, body);
    let count = op.results(b).len();
    let mut inits = op.operand_group(b, group).to_list();
    for pair in pairs {
        let part = pair.extraction.result_at(b, 0);
        let ty = part.ty(b);
        let location = part.location(b);
        let carried = b.add_arg(body, ty, location);
        b.replace_uses(part, carried);
        b.move_op(pair.extraction, Position::Before(op));
        b.set_operand(pair.extraction, pair.source, inits[pair.slot]);
        inits.push(part);
        let updated = pair.insertion.result_at(b, 0);
        let dest = pair.insertion.operand(b, pair.dest);
        b.replace_uses(updated, dest);
    }
    let parts = pairs.iter().map(|pair| pair.insertion.operand(b, pair.part));
    let yielded: ValueList = end.operands(b).chain(parts).collect();
    b.set_operands(end, &yielded);
    b.set_operand_group(op, group, &inits);
    let types: TypeList = inits.iter().map(|init| init.ty(b)).collect();
    let mut finals = with_results(b, op, &types).results(b).to_list();
    for (index, pair) in pairs.iter().enumerate() {
        b.move_op(pair.insertion, Position::Before(op));
        b.set_operand(pair.insertion, pair.part, finals[count + index]);
        b.set_operand(pair.insertion, pair.dest, finals[pair.slot]);
        finals[pair.slot] = pair.insertion.result_at(b, 0);
    }
    b.replace_op(op, &finals[..count]);
}
