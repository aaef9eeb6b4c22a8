//! The `vector` dialect: moving vectors to and from memory, rearranging them, masking and reducing them.

mod attrs;
pub mod build;
mod contract;
mod mask;
mod ops;
pub mod shapes;
mod simplify;
mod syntax;
mod transfer;
mod verify;

use tessir_core_dialects::promises::{Bufferizes, HasSubsets, HasValueBounds, promise};
use tessir_core_dialects::{arith, lowering, ub};
use tessir_engine::interfaces::MaterializeConstant;
use tessir_engine::{DialectDef, Implementation, Inline};

pub use attrs::*;
pub use contract::Extent;
pub use mask::{MaskFormat, Masking, mask_around, mask_type_of};
pub use ops::*;
pub use transfer::{BuildTensorSize, Transfer, default_transfer_map, transfer_mask_type};

/// The dialect's descriptor.
pub static DIALECT: DialectDef = DialectDef::new("vector")
    .ops(&[ops::OPS])
    .attrs(&[CombiningKind::ATTR, IteratorType::ATTR, PrintPunctuation::ATTR])
    .depends_on(&[&arith::DIALECT, &ub::DIALECT])
    .implements(&[Implementation::of(&Inline::ALWAYS), Implementation::of(&MaterializeConstant(arith::materialize))])
    .promises(&[
        promise::<HasValueBounds>(&DIALECT, "vector-value-bounds"),
        promise::<Bufferizes>(&DIALECT, "vector-bufferization"),
        lowering::promise_lowering(&DIALECT, "vector-to-llvm"),
        promise::<HasSubsets>(&DIALECT, "vector-subsets"),
    ]);

/// The position that selects no element: extracting or inserting there gives poison.
pub const POISON_INDEX: i64 = -1;

/// The most elements that `vector.to_elements` may give.
pub const MOST_ELEMENTS: i64 = 1 << 20;
