//! Rewriting: folds, patterns, and the driver that applies them until nothing changes.

mod fold;

pub use fold::{FoldResult, Folded, Folder};
