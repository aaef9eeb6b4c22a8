//! The checks of the ops.

pub(super) mod memory;
pub(super) mod reduce;
pub(super) mod shape;

use tessir_engine::{Body, Op, Result, Scope, Type, Value};

use super::{PrintOp, PrintPunctuation};

/// Checks that `value`, which errors call `name`, has the type `expected`.
pub(super) fn expect_type(ir: &Body, op: Op, name: &str, expected: Type, value: Value) -> Result {
    match value.ty(ir) {
        found if found == expected => Ok(()),
        found => Err(op.error(
            ir,
            format_args!("needs its {name} to be '{}', but it is '{}'", expected.display(ir), found.display(ir)),
        )),
    }
}

pub(super) fn same_elements(ir: &Body, op: Op, first: Value, second: Value) -> Result {
    let [first, second] = [first, second].map(|value| value.ty(ir).element_or_self(ir));
    if first == second {
        return Ok(());
    }
    Err(op.error(ir, format_args!("mixes elements of '{}' and '{}'", first.display(ir), second.display(ir))))
}

pub(super) fn print(op: PrintOp, ir: &Scope<'_>) -> Result {
    if op.string_literal(ir).is_some() && (op.source(ir).is_some() || op.punctuation(ir) != PrintPunctuation::NewLine) {
        return Err(op.error(ir, "prints a string, so it cannot have an operand or punctuation"));
    }
    Ok(())
}
