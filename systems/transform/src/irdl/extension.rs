//! The extension `transform-irdl`: finding payload ops by an IRDL definition.

use tessir_transform_dialects::irdl::{DialectOp, OperationOp};

use crate::prelude::*;

/// The extension `transform-irdl`.
pub fn extension() -> Extension {
    crate::extension("transform-irdl", &[OPS], &[])
}

ops! { DIALECT = "transform";
    /// The ops inside the root that meet the one definition in its region, whatever their names.
    "irdl.collect_matching" CollectMatchingOp(root: OP_HANDLE) -> (matched: OP_HANDLE) regions(body_region: OneBlock)
        "`in` $root `:` functional-type(operands, results) attr-dict-with-keyword $body_region"
        : NoTerminator + SymbolTable, verify_regions = verify, effects = [Read], implements = [apply!(collect)];
}

fn only(mut ops: impl Iterator<Item = Op>) -> Option<Op> {
    ops.next().filter(|_| ops.next().is_none())
}

fn definition(op: CollectMatchingOp, ir: &Body) -> Option<(&Body, OperationOp)> {
    let body = only(op.body_region(ir).ops(ir))?.cast::<DialectOp>(ir)?.body(ir);
    Some((body, only(body.entry()?.ops(body))?.cast(body)?))
}

fn verify(op: CollectMatchingOp, ir: &Scope<'_>) -> Result {
    definition(op, ir).map(drop).ok_or_else(|| op.error(ir, "must hold one 'irdl.dialect' with one 'irdl.operation'"))
}

fn collect(op: CollectMatchingOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let (body, definition) = definition(op, script).expect("the op has been verified");
    let rules = super::read::read(body, *definition, &|_| None)?;
    t.each_address(op.root(script), |t, root| {
        for candidate in t.walk(root)? {
            if t.get(candidate).is_ok_and(|(ir, found)| rules.check_op(ir, found).is_ok()) {
                t.push(op.matched(script), candidate);
            }
        }
        Ok(())
    })
}
