//! The `pdl` dialect: rewrite patterns as IR.

mod ops;
pub(crate) mod syntax;
mod types;
mod verify;

pub use ops::*;
pub use syntax::{Benefit, Count, TypeArray};
use tessir_engine::DialectDef;
pub use types::*;
pub(crate) use verify::check_range;

/// The dialect's descriptor.
pub static DIALECT: DialectDef =
    DialectDef::new("pdl").ops(&[OPS]).types(&[&ATTRIBUTE, &OPERATION, &RANGE, &TYPE, &VALUE]);
