//! Passes that rewrite `memref` ops into simpler ones.

mod alias;
mod checks;
mod expand;
mod metadata;
mod slots;
mod views;

pub use alias::FOLD_MEMREF_ALIAS_OPS;
pub use checks::runtime_verification_extension;
pub use expand::{EXPAND_REALLOC, MEMREF_EXPAND};
pub use metadata::EXPAND_STRIDED_METADATA;
pub use slots::memory_slot_extension;

use tessir_dialects::affine::composed_folded_apply;
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::{Builder, FoldResult};

/// `expr` of the symbols `operands`.
fn apply(b: &mut Builder<'_>, expr: AffineExpr, operands: &[FoldResult]) -> FoldResult {
    composed_folded_apply(b, &AffineMap::new(0, operands.len() as u32, [expr]), operands)
}

fn symbol(position: usize) -> AffineExpr {
    AffineExpr::symbol(position as u32)
}

/// The entries of a list, one for each dimension, without those that are `dropped`.
fn kept(list: &[FoldResult], dropped: &[bool]) -> tessir_dialects::mixed::MixedList {
    list.iter().zip(dropped).filter(|entry| !entry.1).map(|entry| *entry.0).collect()
}
