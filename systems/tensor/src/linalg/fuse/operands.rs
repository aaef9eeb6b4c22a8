//! Drops the operands and the results that a generic op does not need.

use smallvec::SmallVec;
use tessir_engine::arena::ValueList;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{GenericOp, LinalgOp};
use tessir_tensor_dialects::tensor::{self, EmptyOp};

use crate::linalg::Parts;

/// Replaces each init that `op` overwrites without reading by an empty tensor, so that what made it can be fused.
pub fn release_inits(op: GenericOp, b: &mut Builder<'_>) -> Option<()> {
    let op = LinalgOp::wrap(op);
    let mut changed = None;
    for position in op.init_range(b) {
        let init = op.operand(b, position);
        let is_plain = init.ty(b).as_tensor(b).is_some_and(|tensor| tensor.encoding.is_none());
        if is_plain && init.defined_by::<EmptyOp>(b).is_none() && !op.depends_on_init(b, position) {
            let sizes = tensor::mixed_sizes(b, init);
            let ty = init.ty(b);
            let empty = EmptyOp::with_sizes(b, &sizes, ty);
            b.set_operand(*op, position, empty);
            changed = Some(());
        }
    }
    changed
}

/// What becomes of an operand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Kept,
    Dropped,
    /// It is dropped for the earlier one at this position.
    Merged(usize),
}

/// Whether nothing uses the result for the init at `position`, and the body at most yields that init back.
fn is_dead_init(ir: &Body, op: LinalgOp, position: usize) -> bool {
    let result = position - op.num_inputs(ir);
    let own_yield = Use { op: *op.yield_op(ir), index: result };
    op.result_at(ir, result).is_unused(ir) && op.element(ir, position).uses(ir).all(|used| used == own_yield)
}

fn select(parts: &Parts, fates: &[Fate]) -> Parts {
    let mut kept = parts.clone();
    let mut fates = fates.iter();
    kept.inputs.retain(|_| fates.next() == Some(&Fate::Kept));
    kept.inits.retain(|_| fates.next() == Some(&Fate::Kept));
    kept
}

/// An op with more operands than this is left as it is, as each is tried against all others.
const MOST_OPERANDS: usize = 256;

fn decide(ir: &Body, op: LinalgOp) -> SmallVec<[Fate; 8]> {
    let count = op.operands(ir).len();
    let num_inputs = op.num_inputs(ir);
    let maps = op.map_attrs(ir);
    let yielded = op.yield_op(ir).values(ir);
    let key = |position: usize| {
        (op.operand(ir, position), maps[position], position.checked_sub(num_inputs).map(|result| yielded.at(result)))
    };
    let mut parts = None;
    let mut fates = SmallVec::from_elem(Fate::Kept, count);
    for position in 0..num_inputs + op.results(ir).len() {
        let is_input = position < num_inputs;
        let is_read = op.payload_uses(ir, position);
        if if is_input { !is_read } else { is_dead_init(ir, op, position) } {
            fates[position] = Fate::Dropped;
            if select(parts.get_or_insert_with(|| Parts::of(ir, op)), &fates).are_valid(ir) {
                continue;
            }
        }
        let twin = (0..position).find(|&other| fates[other] == Fate::Kept && key(other) == key(position));
        fates[position] = twin.filter(|_| is_input || !is_read).map_or(Fate::Kept, Fate::Merged);
    }
    fates
}

/// Drops the inputs of `op` that it does not read or has twice, and the results that are unused or computed twice.
pub fn erase_unused_operands(op: GenericOp, b: &mut Builder<'_>) -> Option<()> {
    let old = LinalgOp::wrap(op);
    (op.operands(b).len() <= MOST_OPERANDS).then_some(())?;
    let fates = decide(b, old);
    fates.iter().any(|&fate| fate != Fate::Kept).then_some(())?;
    let num_inputs = old.num_inputs(b);
    let new = select(&Parts::of(b, old), &fates).build_from(b, old);
    let attrs = op.attr_dict(b);
    b.set_attr_dict(*new, attrs);
    for slot in [GenericOp::DOC, GenericOp::LIBRARY_CALL] {
        let prop = op.prop(b, slot);
        b.set_prop(*new, slot, prop);
    }
    let end = new.yield_op(b);
    let kept = end.values(b).zip(&fates[num_inputs..]).filter(|entry| *entry.1 == Fate::Kept);
    let yielded: ValueList = kept.map(|entry| entry.0).collect();
    b.set_operands(*end, &yielded);
    let new_result = |position: usize| fates[num_inputs..position].iter().filter(|&&fate| fate == Fate::Kept).count();
    for (position, &fate) in fates.iter().enumerate().take(num_inputs + op.results(b).len()) {
        let source = match fate {
            Fate::Dropped => continue,
            Fate::Kept => position,
            Fate::Merged(twin) => twin,
        };
        let [from, to] = match position.checked_sub(num_inputs) {
            Some(result) => [op.result_at(b, result), new.result_at(b, new_result(source))],
            None => [position, source].map(|position| new.element(b, position)),
        };
        if from != to {
            b.replace_uses(from, to);
        }
    }
    let payload = new.payload(b);
    b.erase_args(payload, |position| fates[position] != Fate::Kept);
    b.erase(*op);
    Some(())
}

/// Drops the one op that updates an init whose result is unused.
pub fn break_dead_cycle(op: GenericOp, b: &mut Builder<'_>) -> Option<()> {
    let op = LinalgOp::wrap(op);
    let (update, element) = op.results(b).enumerate().find_map(|(index, result)| {
        result.is_unused(b).then_some(())?;
        let element = op.element(b, op.num_inputs(b) + index);
        let update = element.single_use(b)?.op;
        let only_feeds_back = update.results(b).len() == 1
            && update.result_at(b, 0).single_use(b) == Some(Use { op: *op.yield_op(b), index })
            && update.is_removable(b);
        only_feeds_back.then_some((update, element))
    })?;
    b.replace_op(update, &[element]);
    Some(())
}
