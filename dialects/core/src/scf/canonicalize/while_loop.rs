//! Patterns of `scf.while`.

use smallvec::SmallVec;
use tessir_engine::arena::ValueList;
use tessir_engine::*;

use super::emit_bool;
use crate::arith::CmpIOp;
use crate::regions::{inline_yielding, is_trivial, with_results, yielded};
use crate::scf::{ConditionOp, IfOp, WhileOp};

/// Each value that the condition forwards, with the argument of the second region that receives it.
fn forwarded(op: WhileOp, ir: &Body) -> impl Iterator<Item = (Value, Value)> {
    op.condition_op(ir).args(ir).zip(op.after_block(ir).args(ir))
}

/// In the second region, a forwarded condition is true.
pub fn assume_condition(op: WhileOp, b: &mut Builder<'_>) -> Option<()> {
    let condition = op.condition_op(b).condition(b);
    let args: ValueList =
        forwarded(op, b).filter(|(value, arg)| *value == condition && !arg.is_unused(b)).map(|pair| pair.1).collect();
    args.first()?;
    let truth = emit_bool(b, true);
    for arg in args {
        b.replace_uses(arg, truth);
    }
    Some(())
}

/// In the second region, the comparison that the loop tests is true, and its opposite is false.
pub fn assume_comparison(op: WhileOp, b: &mut Builder<'_>) -> Option<()> {
    let test: CmpIOp = op.condition_op(b).condition(b).defined_by(b)?;
    let mut known = SmallVec::<[(Op, bool); 4]>::new();
    for (value, arg) in forwarded(op, b) {
        for operand in arg.uses(b) {
            let Some(again) = operand.op.cast::<CmpIOp>(b) else { continue };
            let own = operand.index;
            let other = 1 - operand.index;
            let holds = again.predicate(b) == test.predicate(b);
            if test.operand(b, own) == value
                && test.operand(b, other) == again.operand(b, other)
                && (holds || again.predicate(b) == test.predicate(b).inverted())
            {
                known.push((*again, holds));
            }
        }
    }
    known.first()?;
    for (again, holds) in known {
        let constant = emit_bool(b, holds);
        b.replace_op(again, &[constant]);
    }
    Some(())
}

/// Where the condition forwards the first region's arguments in another order, restores their order.
pub fn align_arguments(op: WhileOp, b: &mut Builder<'_>) -> Option<()> {
    let before = op.before_block(b);
    let after = op.after_block(b);
    let condition = op.condition_op(b);
    let source = |value: Value| (value.owner_block(b) == Some(before)).then(|| value.position(b));
    let sources = condition.args(b).map(source).collect::<Option<SmallVec<[usize; 8]>>>()?;
    let mut sorted = sources.clone();
    sorted.sort_unstable();
    if sorted == sources || !sorted.into_iter().eq(0..before.args(b).len()) {
        return None;
    }
    let args = before.args(b).to_list();
    let old_args = after.args(b).to_list();
    let types = before.args(b).type_list();
    b.set_operand_group(*condition, ConditionOp::ARGS, &args);
    let location = op.location(b);
    let new_args: ValueList = types.iter().map(|&ty| b.add_arg(after, ty, location)).collect();
    old_args.into_iter().zip(&sources).for_each(|(old, &source)| b.replace_uses(old, new_args[source]));
    b.erase_args(after, |index| index < sources.len());
    let new = with_results(b, *op, &types);
    b.set_attr_dict(new, None);
    let results: ValueList = sources.iter().map(|&source| new.result_at(b, source)).collect();
    b.replace_op(*op, &results);
    Some(())
}

/// Moves the branch of a last `scf.if` on the loop's own condition to the start of the second region.
pub fn sink_conditional(op: WhileOp, b: &mut Builder<'_>) -> Option<()> {
    let before = op.before_block(b);
    let after = op.after_block(b);
    let condition = op.condition_op(b);
    let branch: IfOp = condition.prev(b)?.cast(b)?;
    if branch.condition(b) != condition.condition(b) || branch.else_block(b).is_some_and(|block| !is_trivial(b, block))
    {
        return None;
    }
    // What the branch uses of the first region is forwarded too, after the values that already are.
    let uses_of = |op: Op| op.operands(b).enumerate().map(move |(index, value)| (op, index, value));
    let captures =
        branch.then_region(b).walk(b).flat_map(uses_of).filter(|capture| capture.2.parent_block(b) == Some(before));
    let captures: Vec<(Op, usize, Value)> = captures.collect();
    // A forwarded index is no longer a valid dimension or symbol.
    let is_affine = |op: Op| std::ptr::eq(op.def(b).dialect(), &crate::affine::DIALECT);
    if captures.iter().any(|capture| capture.2.ty(b).is_index()) && branch.walk(b).any(is_affine) {
        return None;
    }
    let old_values = condition.args(b).to_list();
    let mut args = HashMap::<Value, Value>::default();
    let mut values = old_values.clone();
    for (user, index, value) in captures {
        let arg = *args.entry(value).or_insert_with(|| {
            values.push(value);
            let ty = value.ty(b);
            let location = value.location(b);
            b.add_arg(after, ty, location)
        });
        b.set_operand(user, index, arg);
    }
    b.set_operand_group(*condition, ConditionOp::ARGS, &values);
    let then_block = branch.then_block(b);
    let start = Position::start(b, after);
    let going_on = inline_yielding(b, then_block, start, &[]);
    for (index, value) in old_values.iter().enumerate() {
        if value.defining_op(b) == Some(*branch) {
            let arg = after.arg(b, index);
            let value = going_on[value.position(b)];
            b.replace_uses(arg, value);
        }
    }
    let leaving = branch.else_block(b).map(|block| yielded(b, block).to_list()).unwrap_or_default();
    b.replace_op(*branch, &leaving);
    let types = condition.args(b).type_list();
    let new = with_results(b, *op, &types);
    b.set_attr_dict(new, None);
    let results = new.results(b).slice(..old_values.len()).to_list();
    b.replace_op(*op, &results);
    Some(())
}
