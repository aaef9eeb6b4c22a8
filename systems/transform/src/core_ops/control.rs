//! The ops that run blocks.

use tessir_engine::{Mapping, Snapshot, Traits};
use tessir_transform_dialects::transform::*;

use crate::interpreter::Sequence;
use crate::prelude::*;

pub(super) fn sequence(op: SequenceOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let block = op.body_region(script).entry(script).expect("the op declares one block");
    let arguments = if op.root(script).is_some() { t.lists(op.operands(script)) } else { vec![vec![t.root().into()]] };
    let yielded = t.run_block(script, block, arguments, op.failure_propagation_mode(script))?;
    t.set_lists(op.yielded(script), yielded);
    Ok(())
}

pub(super) fn include(op: IncludeOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let callee = t.sequence(op.target(script))?;
    let yielded = t.call(callee, t.lists(op.arguments(script)), op.failure_propagation_mode(script))?;
    t.set_lists(op.yielded(script), yielded);
    Ok(())
}

/// Each region works on the scope itself, and a copy of its contents is put back if the region fails.
pub(super) fn alternatives(op: AlternativesOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let scopes = op.scope(script).map_or_else(|| vec![t.root()], |scope| t.ops(scope));
    for &scope in &scopes {
        let (ir, isolated) = t.get(scope)?;
        if !isolated.has(ir, Traits::ISOLATED) {
            let failure = t.fail("needs a scope that is isolated from above, such as a function");
            return Err(failure.with_note(isolated.location(ir), "the scope is here"));
        }
    }
    let body = op.body(script);
    for block in op.regions(script).filter_map(|region| region.entry(body)) {
        let mut saved = Vec::new();
        for &scope in &scopes {
            t.consume_item(scope.into());
            let (ir, scope) = t.get(scope)?;
            saved.push(Snapshot::of_ops(ir, [scope]));
        }
        let arguments = vec![scopes.iter().map(|&scope| scope.into()).collect()];
        match t.silencing(|t| t.run_block(body, block, arguments, FailureMode::Propagate)) {
            Ok(yielded) => {
                t.set_lists(op.yielded(script), yielded);
                return Ok(());
            }
            Err(Failure::Silenceable(_)) => {}
            Err(failure) => return Err(failure),
        }
        for (&scope, snapshot) in scopes.iter().zip(saved) {
            let Ok((ir, scope)) = t.get_mut(scope) else {
                return Err(t.fail("cannot undo an alternative that has erased its scope"));
            };
            snapshot.insert_at(ir, Position::Before(scope), &mut Mapping::default());
            let copy = scope.prev(ir).expect("the copy has just been put there");
            ir.swap_bodies(scope, copy);
            let props = copy.props(ir).to_vec();
            ir.morph(scope, copy.def(ir), &props);
            ir.set_attr_dict(scope, copy.attr_dict(ir));
            ir.erase(copy);
        }
    }
    Err(t.refuse("has no alternative that succeeds"))
}

pub(super) fn foreach(op: ForeachOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let lists = t.lists(op.targets(script));
    let count = lists.iter().map(Vec::len).min().unwrap_or(0);
    if let Some(longer) = lists.iter().find(|list| list.len() != count && !op.with_zip_shortest(script)) {
        let longer = longer.len();
        return Err(t.refuse(format_args!("has handles of {count} and {longer} entries; add `with_zip_shortest`")));
    }
    let block = op.body_region(script).entry(script).expect("the op declares one block");
    if let [only] = &lists[..]
        && let Some(outcome) = t.run_in_parallel(script, block, only)
    {
        outcome?.into_iter().for_each(|yielded| append(t, op.yielded(script), yielded));
        return Ok(());
    }
    for position in 0..count {
        let arguments = lists.iter().map(|list| vec![list[position]]).collect();
        let yielded = t.run_block(script, block, arguments, FailureMode::Propagate)?;
        append(t, op.yielded(script), yielded);
    }
    Ok(())
}

fn append(t: &mut Interpreter<'_>, results: tessir_engine::arena::Values<'_>, lists: Vec<Vec<Item>>) {
    for (result, items) in results.zip(lists) {
        items.into_iter().for_each(|item| t.push(result, item));
    }
}

/// The sequence that `symbol` names, which must only inspect the payload.
fn matcher<'a>(t: &Interpreter<'a>, symbol: Attr) -> Applied<Sequence<'a>> {
    let sequence = t.sequence(symbol)?;
    let (body, block) = sequence.body();
    let is_matcher = |op: &Op| t.payload().view().interface::<Matcher>(op.def(body)).is_some();
    match block.ops(body).find(|op| !op.has(body, Traits::TERMINATOR) && !is_matcher(op)) {
        Some(op) => Err(op.error(body, "is in a matcher, which may hold only ops that match").into()),
        None => Ok(sequence),
    }
}

fn try_match<'a>(
    t: &mut Interpreter<'a>,
    matcher: Sequence<'a>,
    arguments: Vec<Vec<Item>>,
) -> Applied<Option<Vec<Vec<Item>>>> {
    match t.call(matcher, arguments, FailureMode::Propagate) {
        Err(Failure::Silenceable(_)) => Ok(None),
        outcome => outcome.map(Some),
    }
}

fn check_one_each(t: &Interpreter<'_>, yielded: &[Vec<Item>], advice: &str) -> Applied {
    match yielded.iter().position(|items| items.len() != 1) {
        Some(at) => Err(t.fail(format_args!("got {} entries for result #{at}, not one{advice}", yielded[at].len()))),
        None => Ok(()),
    }
}

pub(super) fn collect_matching(op: CollectMatchingOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let matcher = matcher(t, op.matcher(script))?;
    for root in t.ops(op.root(script)) {
        for candidate in t.walk(root)? {
            if let Some(yielded) = try_match(t, matcher, vec![vec![candidate.into()]])? {
                check_one_each(t, &yielded, "")?;
                append(t, op.collected(script), yielded);
            }
        }
    }
    Ok(())
}

pub(super) fn foreach_match(op: ForeachMatchOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let names = op.matchers(script).iter().zip(op.actions(script));
    let pairs: Vec<_> =
        names.map(|(&first, &second)| Ok((matcher(t, first)?, t.sequence(second)?))).collect::<Applied<_>>()?;
    let roots = t.ops(op.root(script));
    let mut arguments = t.lists(op.operands(script));
    let mut outcome = Ok(());
    t.set(op.updated(script), roots.iter().copied());
    for root in roots {
        for candidate in t.walk(root)? {
            // An action may have erased ops that were yet to come.
            if candidate == root && !op.restrict_root(script) || t.get(candidate).is_err() {
                continue;
            }
            arguments[0] = vec![candidate.into()];
            for &(matcher, action) in &pairs {
                let Some(matched) = try_match(t, matcher, arguments.clone())? else { continue };
                match t.call(action, matched, FailureMode::Propagate) {
                    Ok(yielded) => {
                        if !op.flatten_results(script) {
                            check_one_each(t, &yielded, "; add `flatten_results`")?;
                        }
                        append(t, op.forwarded_outputs(script), yielded);
                    }
                    Err(failure @ Failure::Silenceable(_)) => {
                        outcome = outcome.and(Err(failure.with_note(op.location(script), "in an action of this op")));
                    }
                    Err(failure) => return Err(failure),
                }
                break;
            }
        }
    }
    outcome
}
