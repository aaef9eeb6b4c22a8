//! Turns what goes wrong around a pass into errors: a panic, IR left invalid, a clash in the registry.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Pass;
use crate::arena::OpRef;
use crate::{Body, Diagnostic, Op, RegistryError, Result};

pub(super) fn registry_error(ir: &Body, op: Op, error: &RegistryError) -> Diagnostic {
    Diagnostic::error(op.location(ir), error.to_string())
}

/// `'func.func' @name`, for a message.
fn describe(place: OpRef<'_>) -> String {
    let symbol = place.op.symbol_name(place.ir).map(|name| format!(" @{}", name.text(place.ir)));
    format!("'{}'{}", place.op.name(place.ir), symbol.unwrap_or_default())
}

/// Runs a pass's code, and gives the message of a panic in it.
pub(super) fn catch<T>(run: impl FnOnce() -> Result<T>) -> Result<Result<T>, String> {
    catch_unwind(AssertUnwindSafe(run)).map_err(|payload| {
        let message =
            payload.downcast_ref::<&str>().copied().or_else(|| payload.downcast_ref::<String>().map(String::as_str));
        message.unwrap_or("no message").into()
    })
}

pub(super) fn panicked(pass: &Pass, place: OpRef<'_>, message: &str) -> Diagnostic {
    let message = format!(
        "the pass '{}' panicked on {}: {message}; this is a fault in the pass, please report it",
        pass.name(),
        describe(place)
    );
    Diagnostic::error(place.op.location(place.ir), message)
}

/// Runs a pass's code for the op at `place`, and turns a panic into an error.
pub(super) fn guard<T>(pass: &Pass, place: OpRef<'_>, run: impl FnOnce() -> Result<T>) -> Result<T> {
    catch(run).unwrap_or_else(|message| Err(panicked(pass, place, &message)))
}

pub(super) fn broken_by(pass: &Pass, error: Diagnostic) -> Diagnostic {
    let location = error.location();
    error.with_note(location, format!("the pass '{}' left the IR in this state", pass.name()))
}
