//! The dispatch tables of a view. Clones share each table until one of them changes it.

use std::sync::Arc;

use super::columns::{Columns, assign_slot};
use crate::{AttrDef, DialectDef, HashMap, InterfaceDef, OpDef, Subject, TypeDef};

type ByName<T> = Arc<HashMap<&'static [u8], &'static T>>;

#[derive(Clone, Default)]
pub(super) struct Tables {
    /// A bit for the slot of each loaded dialect, op, type and attribute.
    loaded: Vec<u64>,
    pub interfaces: Columns,
    pub dialects: ByName<DialectDef>,
    pub ops: ByName<OpDef>,
    pub types: ByName<TypeDef>,
    pub attrs: ByName<AttrDef>,
    /// The ID of the extension that keeps each promise.
    pub promises: Arc<HashMap<(&'static InterfaceDef, Subject), &'static str>>,
}

impl Tables {
    #[inline]
    pub fn has(&self, subject: Subject) -> bool {
        let slot = subject.slot().peek();
        self.loaded.get(slot / 64).is_some_and(|word| word >> (slot % 64) & 1 == 1)
    }

    /// Whether all that `other` has loaded is loaded here.
    pub fn includes(&self, other: &Self) -> bool {
        other.loaded.len() <= self.loaded.len()
            && other.loaded.iter().zip(&self.loaded).all(|(theirs, ours)| theirs & !ours == 0)
    }

    /// Whether something else of the same kind has the name of `subject`.
    pub fn name_is_taken(&self, subject: Subject) -> bool {
        let name = subject.name().as_bytes();
        !self.has(subject)
            && match subject {
                Subject::Dialect(_) => self.dialects.contains_key(name),
                Subject::Op(_) => self.ops.contains_key(name),
                Subject::Type(_) => self.types.contains_key(name),
                Subject::Attr(_) => self.attrs.contains_key(name),
            }
    }

    /// Adds a dialect with all that it declares, but not its dependencies.
    pub fn load(&mut self, dialect: &'static DialectDef) {
        Arc::make_mut(&mut self.ops).reserve(dialect.ops.iter().map(|block| block.len()).sum());
        self.define(dialect.into());
        dialect.definitions().for_each(|definition| self.define(definition));
        for promise in dialect.promises {
            // If two dialects promise one thing, the order of their loads must not show.
            let promises = Arc::make_mut(&mut self.promises);
            let keeper = promises.entry((promise.interface, promise.subject)).or_insert(promise.extension);
            *keeper = promise.extension.min(keeper);
        }
    }

    pub fn define(&mut self, subject: Subject) {
        let slot = assign_slot(subject);
        if self.loaded.len() <= slot / 64 {
            self.loaded.resize(slot / 64 + 1, 0);
        }
        self.loaded[slot / 64] |= 1 << (slot % 64);
        let name = subject.name().as_bytes();
        match subject {
            Subject::Dialect(def) => _ = Arc::make_mut(&mut self.dialects).insert(name, def),
            Subject::Op(def) => _ = Arc::make_mut(&mut self.ops).insert(name, def),
            Subject::Type(def) => _ = Arc::make_mut(&mut self.types).insert(name, def),
            Subject::Attr(def) => _ = Arc::make_mut(&mut self.attrs).insert(name, def),
        }
        subject.own_interfaces().iter().for_each(|own| self.interfaces.insert_own(subject, own));
    }
}
