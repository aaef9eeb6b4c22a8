//! The ops that combine, compare and show handles.

use std::fmt::Write;

use tessir_engine::HashSet;
use tessir_transform_dialects::transform::*;

use crate::prelude::*;

pub(super) fn cast(op: CastOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let output = op.output(script);
    t.each_address(op.input(script), |t, target| {
        t.check_type(output.ty(script), target.into()).map_err(|reason| t.refuse_at(target, reason))?;
        t.push(output, target);
        Ok(())
    })
}

pub(super) fn count(op: NumAssociationsOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let count = t.items(op.handle(script)).len();
    t.push(op.num(script), Attr::int(script, Type::I64, count as i64));
    Ok(())
}

pub(super) fn constant(op: ParamConstantOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.push(op.param(script), op.value(script));
    Ok(())
}

pub(super) fn match_empty(op: MatchEmptyOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    match t.ops(op.operand_handle(script))[..] {
        [] => Ok(()),
        [found] => Err(t.refuse_at(found, "does not match: the handle lists an op")),
        ref all => Err(t.fail(format_args!("needs a handle to at most one op, but got {}", all.len()))),
    }
}

pub(super) fn match_name(op: MatchNameOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let target = t.single_op(op.operand_handle(script))?;
    let (ir, found) = t.get(target)?;
    let name = found.name(ir);
    if op.op_names(script).iter().filter_map(|wanted| wanted.as_string(ir)).any(|wanted| wanted.is(ir, &name)) {
        return Ok(());
    }
    Err(t.refuse_at(target, format_args!("does not match '{name}'")))
}

pub(super) fn compare(op: MatchCmpIOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let values = t.integers(op.param(script))?;
    let references = t.integers(op.reference(script))?;
    if values.len() != references.len() {
        return Err(t.refuse(format_args!("compares {} integers with {}", values.len(), references.len())));
    }
    let predicate = op.predicate(script);
    for (value, reference) in values.into_iter().zip(references) {
        let holds = match predicate {
            Comparison::Eq => value == reference,
            Comparison::Ne => value != reference,
            Comparison::Lt => value < reference,
            Comparison::Le => value <= reference,
            Comparison::Gt => value > reference,
            _ => value >= reference,
        };
        if !holds {
            return Err(t.refuse(format_args!("does not match: {value} {} {reference} is false", predicate.keyword())));
        }
    }
    Ok(())
}

pub(super) fn merge(op: MergeHandlesOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let mut items = t.lists(op.handles(script)).concat();
    if op.deduplicate(script) {
        let mut seen = HashSet::default();
        items.retain(|&item| seen.insert(item));
    }
    t.set(op.result(script), items);
    Ok(())
}

pub(super) fn split(op: SplitHandleOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let items = t.items(op.handle(script)).to_vec();
    let parts = op.parts(script);
    let overflow = op.overflow_result(script).map(|position| parts.at(position as usize));
    let may_be_short =
        !op.fail_on_payload_too_small(script) || items.is_empty() && op.pass_through_empty_handle(script);
    if items.len() > parts.len() && overflow.is_none() || items.len() < parts.len() && !may_be_short {
        return Err(t.refuse(format_args!("has {} results, but its handle lists {}", parts.len(), items.len())));
    }
    for (position, item) in items.into_iter().enumerate() {
        t.push(parts.get(position).or(overflow).expect("the entries have been counted"), item);
    }
    Ok(())
}

pub(super) fn replicate(op: ReplicateOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let times = t.items(op.pattern(script)).len();
    let lists = t.lists(op.handles(script)).iter().map(|items| items.repeat(times)).collect();
    t.set_lists(op.replicated(script), lists);
    Ok(())
}

pub(super) fn select(op: SelectOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each_address(op.target(script), |t, target| {
        let (ir, found) = t.get(target)?;
        if op.op_name(script).is(ir, &found.name(ir)) {
            t.push(op.result(script), target);
        }
        Ok(())
    })
}

pub(super) fn print(op: PrintOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let label = op.label(script).map(|label| format!("{} ", label.text(script))).unwrap_or_default();
    let scope = if op.target(script).is_some() { "" } else { "top-level " };
    let mut text = format!("[[[ IR printer: {label}{scope}]]]\n");
    // Only verified ops are shown in their own syntax, and one that does not verify is worth seeing too.
    _ = t.pass_state().verify();
    for target in op.target(script).map_or_else(|| vec![t.root()], |target| t.ops(target)) {
        let (ir, target) = t.get(target)?;
        let shown = target.display(ir).to_string();
        _ = match shown.split_once("{\n").filter(|_| op.skip_regions(script)) {
            Some((header, _)) => writeln!(text, "{header}{{...}}"),
            None => writeln!(text, "{shown}"),
        };
    }
    t.dump(&text);
    Ok(())
}
