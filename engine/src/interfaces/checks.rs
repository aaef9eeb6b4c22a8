//! Checks that a program makes while it runs.

use crate::{Builder, Ident, Op, interface};

/// For an op that has conditions which only the running program can check: builds those checks before it.
pub struct RuntimeChecks(pub fn(&mut Builder<'_>, Op, &CheckMessage<'_>));

/// Makes the whole message of a failed check from a few words on what is wrong.
pub type CheckMessage<'a> = dyn Fn(&str) -> Ident + 'a;

interface!(RuntimeChecks);
