//! The rules that make a pattern one that can be matched and applied.

use tessir_engine::{Body, HashSet, Op, Result, Scope, Value};

use super::*;

fn is_in_rewrite(ir: &Body, op: Op) -> bool {
    op.parent(ir).is_some_and(|parent| parent.is::<RewriteOp>(ir))
}

fn is_result(ir: &Body, op: Op) -> bool {
    op.is::<ResultOp>(ir) || op.is::<ResultsOp>(ir)
}

fn require(ir: &Body, op: Op, holds: bool, fault: &str) -> Result {
    if holds { Ok(()) } else { Err(op.error(ir, fault)) }
}

/// In the matching part, a value that nothing uses would never be found.
pub(super) fn is_bound(op: Op, ir: &Scope<'_>) -> Result {
    let is_matched = ir.parent_header(op).is_some_and(|parent| parent.op.is::<PatternOp>(parent.ir));
    let binds = |user: Op| !is_result(ir, user) || !user.is_unused(ir);
    let has_use = op.results(ir).flat_map(|result| result.users(ir)).any(binds);
    require(ir, op, !is_matched || has_use, "is matched, so another op of the pattern must use it")
}

pub(super) fn types(op: Op, ir: &Scope<'_>) -> Result {
    if op.prop(ir, TypeOp::CONSTANT_TYPE).is_some() { Ok(()) } else { is_bound(op, ir) }
}

pub(super) fn attribute(op: AttributeOp, ir: &Scope<'_>) -> Result {
    if op.constant(ir).is_some() {
        return require(ir, *op, op.value_type(ir).is_none(), "may have a type or a value, not both");
    }
    require(ir, *op, !is_in_rewrite(ir, *op), "is in a rewrite, so it needs a value")?;
    is_bound(*op, ir)
}

pub(super) fn constraint(op: ApplyNativeConstraintOp, ir: &Scope<'_>) -> Result {
    require(ir, *op, !op.args(ir).is_empty(), "needs at least one argument")?;
    require(ir, *op, op.outputs(ir).types().all(|ty| !is_operation(ir, ty)), "cannot give an op")
}

pub(super) fn native_rewrite(op: ApplyNativeRewriteOp, ir: &Scope<'_>) -> Result {
    require(ir, *op, !op.args(ir).is_empty() || !op.outputs(ir).is_empty(), "needs an argument or a result")
}

pub(super) fn operation(op: OperationOp, ir: &Scope<'_>) -> Result {
    let has_names = op.attribute_value_names(ir).len() == op.attribute_values(ir).len();
    require(ir, *op, has_names, "needs one name for each of its attributes")?;
    if !is_in_rewrite(ir, *op) {
        return is_bound(*op, ir);
    }
    require(ir, *op, op.op_name(ir).is_some(), "is in a rewrite, so it needs the name of the op to build")
}

pub(super) fn results(op: ResultsOp, ir: &Scope<'_>) -> Result {
    let is_range = op.result(ir).ty(ir) == value_range(ir);
    require(ir, *op, op.index(ir).is_some() || is_range, "has no index, so it gives `!pdl.range<value>`")
}

pub(crate) fn check_range(op: Op, ir: &Scope<'_>) -> Result {
    let element = element_or_self(ir, op.result_at(ir, 0).ty(ir));
    let fits = op.operands(ir).types().all(|ty| element_or_self(ir, ty) == element);
    require(ir, op, fits, "needs operands that are elements of its result, or ranges of those")
}

pub(super) fn replace(op: ReplaceOp, ir: &Scope<'_>) -> Result {
    require(ir, *op, op.new_op(ir).is_none() || op.new_values(ir).is_empty(), "takes an op or values, not both")
}

pub(super) fn rewrite(op: RewriteOp, ir: &Scope<'_>) -> Result {
    let has_body = !op.body_region(ir).is_empty(ir);
    require(ir, *op, has_body != op.callee(ir).is_some(), "needs either a region or the name of a function")?;
    require(ir, *op, !has_body || op.external_args(ir).is_empty(), "has a region, so it takes no arguments")
}

pub(super) fn pattern(op: PatternOp, ir: &Scope<'_>) -> Result {
    let body = op.body(ir);
    let end = body.entry().and_then(|block| block.last(body)).filter(|end| end.is::<RewriteOp>(body));
    let end = end.ok_or_else(|| op.error(ir, "must end in 'pdl.rewrite'"))?;
    if let Some(other) = body.walk().find(|inner| inner.def(body).dialect() != &DIALECT) {
        return Err(op
            .error(ir, "may hold only ops of the pdl dialect")
            .with_note(other.location(body), "this is none"));
    }
    let matched = || body.walk().take_while(|&inner| inner != end);
    require(ir, *op, matched().any(|inner| inner.is::<OperationOp>(body)), "must match at least one 'pdl.operation'")?;

    // What the rewrite uses must be reachable from the rest through operands and results.
    let is_node = |inner: Op| {
        inner.is::<OperationOp>(body)
            || inner.is::<OperandOp>(body)
            || inner.is::<OperandsOp>(body)
            || is_result(body, inner)
    };
    let is_rewritten = |inner: &Op| inner.result_at(body, 0).users(body).any(|user| end.contains(body, user));
    let mut needed = matched().filter(|&inner| is_node(inner)).filter(is_rewritten);
    let mut pending: Vec<Op> = needed.next().into_iter().collect();
    let mut reached = HashSet::default();
    while let Some(node) = pending.pop() {
        if is_node(node) && !is_in_rewrite(body, node) && reached.insert(node) {
            pending.extend(node.operands(body).filter_map(|operand: Value| operand.defining_op(body)));
            pending.extend(node.result_at(body, 0).users(body));
        }
    }
    match needed.find(|inner| !reached.contains(inner)) {
        Some(apart) => {
            Err(op.error(ir, "must match ops that are connected").with_note(apart.location(body), "this is apart"))
        }
        None => Ok(()),
    }
}
