//! Helpers that know nothing of IR.

pub(crate) mod batches;
pub(crate) mod reuse;
pub(crate) mod scoped;
pub(crate) mod spelling;
