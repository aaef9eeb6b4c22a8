//! The ops that go from ops and values to their neighbours.

use tessir_engine::arena::Values;
use tessir_engine::{HashSet, Traits};
use tessir_transform_dialects::transform::*;

use crate::prelude::*;

pub(super) fn consumers(op: GetConsumersOfResultOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    if t.items(op.target(script)).is_empty() {
        return Ok(());
    }
    let (ir, target) = t.get(t.single_op(op.target(script))?)?;
    let number = op.result_number(script);
    let Some(result) = usize::try_from(number).ok().and_then(|number| target.results(ir).get(number)) else {
        return Err(t.fail(format_args!("asks for result #{number}, which '{}' lacks", target.name(ir))));
    };
    let users: Vec<Address> = result.users(ir).map(|user| ir.address(user)).collect();
    t.set(op.consumers(script), users);
    Ok(())
}

pub(super) fn defining_op(op: GetDefiningOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let find = |value| {
        let (ir, value): (_, Value) = t.get(value)?;
        let refusal = || t.refuse("got a block argument").with_note(value.location(ir), "the value is here");
        value.defining_op(ir).map(|found| ir.address(found)).ok_or_else(refusal)
    };
    let found: Vec<Address> = t.values(op.target(script)).into_iter().map(find).collect::<Applied<_>>()?;
    t.set(op.result(script), found);
    Ok(())
}

pub(super) fn parent(op: GetParentOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let is_wanted = |&candidate: &Address| {
        t.get(candidate).is_ok_and(|(ir, candidate)| {
            (!op.isolated_from_above(script) || candidate.has(ir, Traits::ISOLATED))
                && op.op_name(script).is_none_or(|name| name.is(ir, &candidate.name(ir)))
        })
    };
    let mut found = Vec::new();
    let mut seen = HashSet::default();
    for target in t.ops(op.target(script)) {
        match t.ancestors(target).filter(is_wanted).nth(op.nth_parent(script) as usize - 1) {
            Some(parent) if seen.insert(parent) || !op.deduplicate(script) => found.push(parent),
            Some(_) => {}
            None if op.allow_empty_results(script) => return Ok(()),
            None => return Err(t.refuse_at(target, "finds no such op around its target")),
        }
    }
    t.set(op.found(script), found);
    Ok(())
}

pub(super) fn producer(op: GetProducerOfOperandOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let number = op.operand_number(script);
    let find = |address| {
        let (ir, target): (_, Op) = t.get(address)?;
        let producer = usize::try_from(number).ok().and_then(|at| target.operands(ir).get(at)?.defining_op(ir));
        let refusal = || t.refuse_at(address, format_args!("finds no op that defines operand #{number}"));
        producer.map(|producer| ir.address(producer)).ok_or_else(refusal)
    };
    let found: Vec<Address> = t.ops(op.target(script)).into_iter().map(find).collect::<Applied<_>>()?;
    t.set(op.producer(script), found);
    Ok(())
}

fn pick(
    t: &Interpreter<'_>,
    handle: Value,
    values: fn(Op, &Body) -> Values<'_>,
    positions: impl Fn(usize) -> Result<Vec<usize>, String>,
) -> Applied<Vec<Address<Value>>> {
    let mut picked = Vec::new();
    for address in t.ops(handle) {
        let (ir, target) = t.get(address)?;
        let values = values(target, ir);
        let positions = positions(values.len()).map_err(|why| t.refuse_at(address, format_args!("fails: {why}")))?;
        picked.extend(positions.into_iter().map(|position| ir.address(values.at(position))));
    }
    Ok(picked)
}

pub(super) fn operands(op: GetOperandOp, ir: &Body, t: &mut Interpreter<'_>) -> Applied {
    let positions = |count| select_positions(op.raw_position_list(ir), op.is_inverted(ir), op.is_all(ir), count);
    t.set(op.result(ir), pick(t, op.target(ir), Op::operands, positions)?);
    Ok(())
}

pub(super) fn results(op: GetResultOp, ir: &Body, t: &mut Interpreter<'_>) -> Applied {
    let positions = |count| select_positions(op.raw_position_list(ir), op.is_inverted(ir), op.is_all(ir), count);
    t.set(op.result(ir), pick(t, op.target(ir), Op::results, positions)?);
    Ok(())
}

pub(super) fn types(op: GetTypeOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    for value in t.values(op.value(script)) {
        let (ir, value) = t.get(value)?;
        let ty = if op.elemental(script) { value.ty(ir).element_or_self(ir) } else { value.ty(ir) };
        t.push(op.type_param(script), Attr::from(ty));
    }
    Ok(())
}
