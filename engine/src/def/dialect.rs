//! The descriptor of a dialect.

use super::{AttrDef, Implementation, OpDef, Promise, Slot, Subject, TypeDef};

/// A dialect: a namespace of ops, types and attributes. Declare it as a `static`.
pub struct DialectDef {
    name: &'static str,
    pub(crate) ops: &'static [&'static [&'static OpDef]],
    pub(crate) types: &'static [&'static TypeDef],
    pub(crate) attrs: &'static [&'static AttrDef],
    pub(crate) dependencies: &'static [&'static DialectDef],
    pub(crate) interfaces: &'static [Implementation],
    pub(crate) promises: &'static [Promise],
    pub(crate) partial: bool,
    pub(crate) slot: Slot,
}

impl DialectDef {
    /// An empty dialect.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            ops: &[],
            types: &[],
            attrs: &[],
            dependencies: &[],
            interfaces: &[],
            promises: &[],
            partial: false,
            slot: Slot::new(),
        }
    }

    /// Its ops: the `OPS` of each `ops!` block.
    pub const fn ops(self, ops: &'static [&'static [&'static OpDef]]) -> Self {
        Self { ops, ..self }
    }

    /// Its types.
    pub const fn types(self, types: &'static [&'static TypeDef]) -> Self {
        Self { types, ..self }
    }

    /// Its attributes.
    pub const fn attrs(self, attrs: &'static [&'static AttrDef]) -> Self {
        Self { attrs, ..self }
    }

    /// The dialects that load with it, because its parsers, folds or patterns make their ops.
    pub const fn depends_on(self, dependencies: &'static [&'static DialectDef]) -> Self {
        Self { dependencies, ..self }
    }

    /// The interfaces that the dialect itself implements.
    pub const fn implements(self, interfaces: &'static [Implementation]) -> Self {
        Self { interfaces, ..self }
    }

    /// The interfaces that extensions will attach to the dialect or to what it defines.
    pub const fn promises(self, promises: &'static [Promise]) -> Self {
        Self { promises, ..self }
    }

    /// Marks the dialect as defining only part of its namespace. Where unregistered dialects are allowed, the rest
    /// passes through in generic form.
    pub const fn partial(self) -> Self {
        Self { partial: true, ..self }
    }

    /// The prefix of its ops' names.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The ops, types and attributes that it declares, without those that extensions add.
    pub fn definitions(&self) -> impl Iterator<Item = Subject> {
        let ops = self.ops.iter().copied().flatten().map(|&def| Subject::Op(def));
        ops.chain(self.types.iter().map(|&def| def.into())).chain(self.attrs.iter().map(|&def| def.into()))
    }

    /// The end of an error about an op of this dialect when it is not registered.
    pub(crate) fn how_to_register(&self) -> String {
        let name = self.name;
        format!(
            "belongs to the dialect '{name}', which is not registered; call `registry.add_dialect(&{name}::DIALECT)`"
        )
    }
}
