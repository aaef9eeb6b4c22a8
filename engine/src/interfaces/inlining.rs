//! The interface through which `--inline` knows a dialect.

use crate::arena::{OpRef, Values};
use crate::{Block, Body, Builder, Op, Value, interface};

/// A call that may be replaced by a copy of its callee.
#[derive(Clone)]
#[non_exhaustive]
pub struct CallSite<'a> {
    /// The call.
    pub call: OpRef<'a>,
    /// What it passes.
    pub arguments: Values<'a>,
    /// The op whose region directly holds the call.
    pub parent: OpRef<'a>,
    /// The function that it calls.
    pub callee: OpRef<'a>,
}

impl<'a> CallSite<'a> {
    /// A call from its parts.
    pub fn new(call: OpRef<'a>, arguments: Values<'a>, parent: OpRef<'a>, callee: OpRef<'a>) -> Self {
        Self { call, arguments, parent, callee }
    }

    /// The contents of the callee.
    pub fn callee_body(&self) -> &'a Body {
        self.callee.op.body(self.callee.ir)
    }

    /// Whether the callee has only one block.
    pub fn is_straight(&self) -> bool {
        let body = self.callee_body();
        body.entry().is_some_and(|entry| entry.next(body).is_none())
    }
}

/// For a dialect: what may be inlined. Nothing is inlined that involves an op of a dialect without it. Start from
/// [`Inline::ALWAYS`].
#[derive(Clone, Copy)]
pub struct Inline {
    /// Whether this call, an op of the dialect, may be replaced.
    pub replaces_call: fn(&CallSite<'_>) -> bool,
    /// Whether the call's parent, an op of the dialect, may hold the callee's contents.
    pub accepts: fn(&CallSite<'_>) -> bool,
    /// Whether this op of the dialect, at any depth of the callee, may be copied to the call.
    pub copies: fn(&CallSite<'_>, Op) -> bool,
    /// Whether this op allocates memory that lasts until its function returns. Inlining keeps such ops out of loops
    /// and recursive functions.
    pub allocates_stack: fn(&Body, Op) -> bool,
    /// About how many bytes such an op takes, or `None` if that is known only when it runs.
    pub stack_bytes: fn(&Body, Op) -> Option<u64>,
    /// Builds the branch that stands for a return of the dialect. Without it, only callees of one block are inlined.
    pub branch: Option<BuildBranch>,
}

/// Builds a branch that passes values to a block.
pub type BuildBranch = fn(&mut Builder<'_>, &[Value], Block);

impl Inline {
    /// For a dialect whose ops mean the same anywhere.
    pub const ALWAYS: Self = Self {
        replaces_call: |_| true,
        accepts: |_| true,
        copies: |_, _| true,
        allocates_stack: |_, _| false,
        stack_bytes: |_, _| Some(0),
        branch: None,
    };
}

interface!(Inline);
