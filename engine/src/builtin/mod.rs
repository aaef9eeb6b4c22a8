//! The `builtin` dialect, which every context has loaded.

use crate::DialectDef;

/// The dialect's descriptor.
pub static DIALECT: DialectDef = DialectDef::new("builtin");
