//! Passes over the `arith` dialect.

mod emulate_floats;
mod expand;
pub mod ranges;
mod small_floats;
mod wide;

pub use emulate_floats::ARITH_EMULATE_UNSUPPORTED_FLOATS;
pub use expand::ARITH_EXPAND;
pub use ranges::{ARITH_INT_RANGE_NARROWING, ARITH_UNSIGNED_WHEN_EQUIVALENT, INT_RANGE_OPTIMIZATIONS};
pub use wide::ARITH_EMULATE_WIDE_INT;
pub use wide::MEMREF_EMULATE_WIDE_INT;

use tessir_core_dialects::destination::DestinationStyle;
use tessir_engine::{Body, Op};

/// Whether `op` may be in a body that the name of its parent prescribes, like that of `linalg.matmul`. Of the ops with
/// destinations, only one that lists its own iterators is known to take any body.
fn is_prescribed(ir: &Body, op: Op) -> bool {
    op.parent(ir).is_some_and(|parent| {
        parent.interface::<DestinationStyle>(ir).is_some() && parent.def(ir).prop_slot(b"iterator_types").is_none()
    })
}
