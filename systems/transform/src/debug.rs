//! The extension `transform-debug`: remarks about handles and parameters.

use tessir_engine::{Diagnostic, Severity};

use crate::prelude::*;

/// The extension `transform-debug`.
pub fn extension() -> Extension {
    crate::extension("transform-debug", &[OPS], &[])
}

ops! { DIALECT = "transform";
    /// Makes a remark at each op or value.
    "debug.emit_remark_at" EmitRemarkAtOp(at: OP_OR_VALUE_HANDLE) {message: Ident}
        "$at `,` $message attr-dict `:` type($at)", effects = [Write], implements = [Matcher, apply!(remark_at)];

    /// Shows a parameter in a remark at each anchor, or else at this op.
    "debug.emit_param_as_remark" EmitParamAsRemarkOp(param: PARAM, anchor?: OP_HANDLE) {message?: Ident}
        "$param (`,` $message^)? (`at` $anchor^)? attr-dict `:` type($param) (`,` type($anchor)^)?",
        effects = [Write], implements = [Matcher, apply!(remark_param)];
}

fn remark_at(op: EmitRemarkAtOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let message = op.message(script).text(script);
    for target in t.ops(op.at(script)) {
        let (ir, target) = t.get(target)?;
        t.report(Diagnostic::new(Severity::Remark, target.location(ir), &*message));
    }
    for value in t.values(op.at(script)) {
        let (ir, value) = t.get(value)?;
        let role = if value.defining_op(ir).is_some() { "result" } else { "block argument" };
        let note = format!("the handle points at {role} #{}", value.position(ir));
        let location = value.location(ir);
        t.report(Diagnostic::new(Severity::Remark, location, &*message).with_note(location, note));
    }
    Ok(())
}

fn remark_param(op: EmitParamAsRemarkOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let shown: Vec<String> = t.params(op.param(script)).iter().map(|attr| attr.display(script).to_string()).collect();
    let prefix = op.message(script).map(|message| format!("{} ", message.text(script))).unwrap_or_default();
    let message = prefix + &shown.join(", ");
    let Some(anchor) = op.anchor(script) else {
        t.report(Diagnostic::new(Severity::Remark, op.location(script), message));
        return Ok(());
    };
    for anchor in t.ops(anchor) {
        let (ir, anchor) = t.get(anchor)?;
        t.report(Diagnostic::new(Severity::Remark, anchor.location(ir), &*message));
    }
    Ok(())
}
