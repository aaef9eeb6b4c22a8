//! Fusion in which loops of the target take over from loops of the source that have the same ranges.

use tessir_core_dialects::affine::{ApplyOp, ForOp, ValueMap};
use tessir_core_dialects::regions::{inline_yielding, replace_by_block, terminator_of, with_results};
use tessir_engine::*;

use super::{Pair, Refusal};
use crate::affine::access::{inputs_of, is_scalar_access, is_vector_access, minus, subscripts};
use crate::affine::dependence::{Meeting, Nest, check_pairs, orders};
use crate::affine::loops::{bounds, constant_trips, counter, has_headroom, perfect_nest, shifted, simplified};
use crate::affine::touch::{Aliasing, Touch};
use crate::bounds::{Linear, Quantity};

/// No more loops than this are aligned.
const MAX_DEPTH: usize = 16;

/// A loop of the source whose counter becomes that of a loop of the target, plus `shift`.
#[derive(Clone, Copy)]
struct Match {
    source: ForOp,
    target: ForOp,
    shift: i64,
}

pub struct Plan {
    matches: Vec<Match>,
    /// The loop of the target at whose start the source goes.
    host: ForOp,
}

/// The deepest alignment that is legal. The loops are paired as in the subscripts of `link`, or else in their order.
pub fn plan(ir: &Body, pair: &Pair, link: [Op; 2], aliasing: &Aliasing) -> Result<Plan, Refusal> {
    let band: Vec<ForOp> =
        perfect_nest(ir, pair.source).take(MAX_DEPTH).take_while(|op| op.inits(ir).is_empty()).collect();
    let mut around: Vec<Op> = link[1].ancestors(ir).take_while(|&op| Some(op) != pair.target.parent(ir)).collect();
    around.reverse();
    let chain: Vec<ForOp> = around.iter().take(MAX_DEPTH).map_while(|op| op.cast(ir)).collect();
    let mut refusal = Refusal::Ranges;
    for depth in (1..=chain.len()).rev() {
        let host = chain[depth - 1];
        let (inside, outside): (Vec<Touch>, Vec<Touch>) =
            pair.target_touches.iter().cloned().partition(|touch| host.contains(ir, touch.op));
        if aliasing.any_conflict(ir, &pair.source_touches, &outside) {
            continue;
        }
        for link in [Some(link), None] {
            let Some(matches) = pair_loops(ir, pair, &band, &chain[..depth], link) else { continue };
            match check(ir, pair, &band, &matches, &inside, aliasing) {
                Ok(()) => return Ok(Plan { matches, host }),
                Err(reason) => refusal = reason,
            }
        }
    }
    Err(refusal)
}

/// A loop of `band` for each of `chain`, but for those that run once.
fn pair_loops(ir: &Body, pair: &Pair, band: &[ForOp], chain: &[ForOp], link: Option<[Op; 2]>) -> Option<Vec<Match>> {
    let mut matches: Vec<Match> = Vec::new();
    for &target in chain {
        let mut free = band.iter().copied().filter(|&source| matches.iter().all(|taken| taken.source != source));
        let source = match link.and_then(|link| linked_counter(ir, link, counter(target, ir))) {
            Some(linked) => free.find(|&source| counter(source, ir) == linked),
            None => free.next(),
        };
        match source.and_then(|source| Some(Match { source, target, shift: shift(ir, pair, source, target)? })) {
            Some(found) => matches.push(found),
            None if constant_trips(target, ir) == Some(1) => {}
            None => return None,
        }
    }
    Some(matches)
}

/// The one value in a subscript of the first access where that of the second has only `counter`.
fn linked_counter(ir: &Body, link: [Op; 2], counter: Value) -> Option<Value> {
    link.iter().all(|&op| is_scalar_access(ir, op) || is_vector_access(ir, op)).then_some(())?;
    let [source, target] = link.map(|op| subscripts(ir, op));
    let dim = target.map.results().iter().position(|result| inputs_of(&target, result) == [counter])?;
    let inputs = inputs_of(&source, &source.map.results()[dim]);
    (inputs.len() == 1).then(|| inputs[0])
}

/// By how much the range of `source` lies above that of `target`, if they are otherwise the same and fixed.
fn shift(ir: &Body, pair: &Pair, source: ForOp, target: ForOp) -> Option<i64> {
    let is_fixed = |op: ForOp, root: ForOp| {
        let is_given = |&value: &Value| Quantity::Value(value).is_outside(ir, *root);
        let bounds = bounds(op, ir).map(|bound| simplified(&bound, ir, *op));
        let all = bounds[0].concat(&bounds[1]);
        (all.operands.iter().all(is_given) && has_headroom(&all.map)).then(|| (bounds[0].map.num_results(), all))
    };
    let (source_starts, from) = is_fixed(source, pair.source)?;
    let (target_starts, to) = is_fixed(target, pair.target)?;
    let is_alike = source_starts == target_starts && from.map.num_results() == to.map.num_results();
    (is_alike && source.step(ir) == target.step(ir)).then_some(())?;
    let gaps = simplified(&minus(&from, &to), ir, *pair.target);
    let shift = gaps.map.results().first()?.as_constant()?;
    gaps.map.results().iter().all(|gap| gap.as_constant() == Some(shift)).then_some(shift)
}

fn check(
    ir: &Body,
    pair: &Pair,
    band: &[ForOp],
    matches: &[Match],
    inside: &[Touch],
    aliasing: &Aliasing,
) -> Result<(), Refusal> {
    let source_counters: Vec<Value> = band.iter().map(|&op| counter(op, ir)).collect();
    let target_counters: Vec<Value> = matches.iter().map(|found| counter(found.target, ir)).collect();
    let source = Nest { root: *pair.source, counters: &source_counters, touches: &pair.source_touches };
    let target = Nest { root: *pair.target, counters: &target_counters, touches: inside };
    let places: Vec<usize> =
        matches.iter().filter_map(|found| band.iter().position(|&op| op == found.source)).collect();
    // The iteration of the target in which an iteration of the source will run.
    let moved = |counters: &[Linear]| -> Vec<Linear> {
        places.iter().zip(matches).map(|(&place, found)| &counters[place] - found.shift).collect()
    };
    let comes_late = |meeting: &Meeting| meeting.may_precede(&meeting.second, &moved(&meeting.first));
    check_pairs(ir, [source, target], aliasing, |_, _| false, comes_late).map_err(Refusal::Order)?;
    if places.iter().copied().eq(0..places.len()) {
        return Ok(());
    }
    let is_swapped = |Meeting { system, first, second }: &Meeting| {
        let [early, late] = [moved(first), moved(second)];
        orders(system, first, second).any(|part| orders(&part, &late, &early).any(|part| part.is_empty() != Some(true)))
    };
    check_pairs(ir, [source; 2], aliasing, |_, _| false, is_swapped).map_err(Refusal::Order)
}

impl Plan {
    pub fn apply(self, cx: &Context, ir: &mut Body, source: ForOp) {
        ir.move_op(*source, Position::start(ir, self.host.body_block(ir)));
        for Match { source, target, shift } in self.matches {
            let b = &mut Builder::before(cx, ir, *source);
            let mut value = counter(target, b);
            if shift != 0 {
                let ValueMap { map, operands } = shifted(value, shift);
                value = ApplyOp::emit(b, &operands, &map);
            }
            let body = source.body_block(b);
            replace_by_block(b, *source, body, &[value]);
        }
    }
}

/// Checks that the outermost loops of the pair can be [merged](merge).
pub fn check_merge(ir: &Body, pair: &Pair, aliasing: &Aliasing) -> Result<(), Refusal> {
    let Pair { source, target, .. } = *pair;
    shift(ir, pair, source, target).filter(|&shift| shift == 0).ok_or(Refusal::Ranges)?;
    check(ir, pair, &[source], &[Match { source, target, shift: 0 }], &pair.target_touches, aliasing)
}

/// Makes one loop of the two, which carries the values of both.
pub fn merge(cx: &Context, ir: &mut Body, pair: &Pair) -> ForOp {
    let Pair { source, target, .. } = *pair;
    let b = &mut Builder::before(cx, ir, *target);
    let body = target.body_block(b);
    let location = source.location(b);
    let mut arguments = vec![counter(target, b)];
    arguments.extend(source.inits(b).type_list().into_iter().map(|ty| b.add_arg(body, ty, location)));
    let start = Position::start(b, body);
    let source_body = source.body_block(b);
    let yielded = inline_yielding(b, source_body, start, &arguments);
    let end = terminator_of(b, body);
    let yielded: Vec<Value> = end.operands(b).chain(yielded).collect();
    b.set_operands(end, &yielded);
    let inits: Vec<Value> = target.inits(b).chain(source.inits(b)).collect();
    b.set_operand_group(*target, ForOp::INITS, &inits);
    let types: Vec<Type> = inits.iter().map(|init| init.ty(b)).collect();
    let merged = with_results(b, *target, &types);
    let results = merged.results(b).to_list();
    let (own, taken) = results.split_at(target.results(b).len());
    b.replace_op(*target, own);
    b.replace_op(*source, taken);
    ForOp::wrap(merged)
}
