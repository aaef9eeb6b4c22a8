//! The canonicalization patterns. Those that start from a `tensor` op come from an extension.

pub(super) mod casts;
pub(super) mod moves;
pub(super) mod relayout;
