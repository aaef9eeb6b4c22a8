//! The descriptor of an op.

use super::{DialectDef, Implementation, Slot};

/// A kind of op.
pub struct OpDef {
    dialect: &'static DialectDef,
    name: &'static str,
    pub(crate) interfaces: &'static [Implementation],
    pub(crate) slot: Slot,
}

impl OpDef {
    /// An op with the full name `name` and only the generic syntax, that takes and gives any values.
    pub const fn new(dialect: &'static DialectDef, name: &'static str) -> Self {
        Self { dialect, name, interfaces: &[], slot: Slot::new() }
    }

    /// The interfaces that it implements itself.
    pub const fn implements(self, interfaces: &'static [Implementation]) -> Self {
        Self { interfaces, ..self }
    }

    /// Its full name, such as `arith.addi`.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Its dialect.
    pub const fn dialect(&self) -> &'static DialectDef {
        self.dialect
    }
}
