//! The `pdl` dialect: rewrite patterns as IR.

mod types;

use tessir_engine::DialectDef;
pub use types::*;

/// The dialect's descriptor.
pub static DIALECT: DialectDef = DialectDef::new("pdl").types(&[&ATTRIBUTE, &OPERATION, &RANGE, &TYPE, &VALUE]);
