//! Why a call stays, where the program has not asked for that.

use std::fmt;

use super::plan::{LARGEST_COPIED, LARGEST_GROWTH};
use super::stack::LARGEST_FRAME;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Refusal {
    Unreliable,
    Misfit,
    Uncopyable,
    ReturnsTwice,
    StackInLoop,
    StackInRecursion,
    LargeFrame,
    LargeCallee,
    LargeCaller,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreliable => f.write_str("the callee's linkage or attributes say that a copy may not stand for it"),
            Self::Misfit => f.write_str("the callee's body does not fit where the call is"),
            Self::Uncopyable => f.write_str("the callee holds an op that cannot be copied to the call"),
            Self::ReturnsTwice => f.write_str("the callee needs its own frame, for a function that returns twice"),
            Self::StackInLoop => f.write_str("the callee's stack memory would pile up in the loop around the call"),
            Self::StackInRecursion => f.write_str("the callee's stack memory would join each frame of a recursion"),
            Self::LargeFrame => {
                write!(f, "with the callee's stack memory the caller's could exceed {} KiB", LARGEST_FRAME >> 10)
            }
            Self::LargeCallee => write!(f, "the callee has more than {LARGEST_COPIED} ops, and other uses"),
            Self::LargeCaller => write!(f, "the caller has grown by more than {LARGEST_GROWTH} ops in one round"),
        }
    }
}
