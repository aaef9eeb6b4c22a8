//! Passes that rewrite `memref` ops into simpler ones.

mod addresses;
mod alias;
pub mod allocations;
pub mod checks;
mod expand;
mod flatten;
mod metadata;
mod normalize;
pub mod resize;
pub(crate) mod retype;
mod slots;
mod views;

pub use addresses::add_address_patterns;
pub use alias::{AFFINE_FOLD_MEMREF_ALIAS_OPS, FOLD_MEMREF_ALIAS_OPS, add_alias_patterns};
pub use checks::runtime_verification_extension;
pub use expand::{EXPAND_REALLOC, MEMREF_EXPAND, expand_reshape};
pub use flatten::FLATTEN_MEMREF;
pub use metadata::{EXPAND_STRIDED_METADATA, add_metadata_patterns};
pub use normalize::NORMALIZE_MEMREFS;
pub use slots::memory_slot_extension;

use tessir_core_dialects::affine::composed_folded_apply;
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::rewrite::{FoldResult, Greedy};
use tessir_engine::{Body, BodyContext, Builder, Op, Patterns, Value};

/// A chain of views is long if it has more links than this.
const LONG_CHAIN: usize = 32;

/// Whether `memref` is made from another memref, that from another, and so on for more than [`LONG_CHAIN`] steps.
fn ends_long_chain(ir: &Body, memref: Value) -> bool {
    let source = |view: &Value| view.defining_op(ir)?.operands(ir).get(0).filter(|source| source.ty(ir).is_memref(ir));
    std::iter::successors(source(&memref), source).nth(LONG_CHAIN).is_some()
}

/// Applies `patterns` in MLIR's order, from the bottom up. In that order each view of a chain is traced back to the
/// first, so a body with a long chain is rewritten from the top down, where each builds on the one before it.
fn rewrite_views(pass: &mut BodyContext<'_>, patterns: &Patterns) {
    let ir = &*pass.ir;
    let is_deep =
        |op: Op| op.results(ir).get(0).is_some_and(|view| view.ty(ir).is_memref(ir) && ends_long_chain(ir, view));
    let mut driver = Greedy::new(patterns);
    driver.top_down = ir.live_ops().any(is_deep);
    driver.run(pass.cx(), pass.ir);
}

/// `expr` of the symbols `operands`.
fn apply(b: &mut Builder<'_>, expr: AffineExpr, operands: &[FoldResult]) -> FoldResult {
    composed_folded_apply(b, &AffineMap::new(0, operands.len() as u32, [expr]), operands)
}

fn symbol(position: usize) -> AffineExpr {
    AffineExpr::symbol(position as u32)
}

/// The entries of a list, one for each dimension, without those that are `dropped`.
fn kept(list: &[FoldResult], dropped: &[bool]) -> tessir_core_dialects::mixed::MixedList {
    list.iter().zip(dropped).filter(|entry| !entry.1).map(|entry| *entry.0).collect()
}
