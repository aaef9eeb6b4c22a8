//! The dispatch tables of a view: what the world has for its dialects and runs, laid out for lookups. Clones
//! share each table until one of them changes it.

use std::sync::Arc;

use super::columns::{Attached, Columns, assign_slot};
use super::world::{AttachedPattern, Attachment};
use crate::def::InterfaceDef;
use crate::rewrite::NamedPattern;
use crate::{AttrDef, DialectDef, HashMap, OpDef, Promise, Subject, TypeDef, interface};

/// An entity that a dialect or a run brings.
#[derive(Clone, Copy)]
pub(super) enum Part<'w> {
    Definition(Subject),
    Attachment(&'w Attachment),
    Pattern(&'w AttachedPattern),
    Promise(Promise),
}

impl Part<'_> {
    /// Whether one view cannot have both.
    pub fn rivals(self, other: Part<'_>) -> bool {
        match (self, other) {
            (Self::Definition(own), Part::Definition(other)) => {
                (own.noun(), own.name()) == (other.noun(), other.name())
            }
            (Self::Attachment(own), Part::Attachment(other)) => {
                (own.subject, own.interface()) == (other.subject, other.interface())
            }
            (Self::Pattern(own), Part::Pattern(other)) => {
                (own.root, own.pattern.name()) == (other.root, other.pattern.name())
            }
            _ => false,
        }
    }
}

/// The patterns that extensions have attached to an op, sorted by name so that the order of their commits does not
/// show.
struct PatternList(Vec<NamedPattern>);

interface!(PatternList);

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

    #[inline]
    pub fn patterns(&self, root: &'static OpDef) -> &[NamedPattern] {
        self.interfaces.get::<PatternList>(root.into()).map_or(&[], |list| &list.0)
    }

    /// Whether the tables have a rival of `part`.
    pub fn conflicts_with(&self, part: Part<'_>) -> bool {
        match part {
            Part::Definition(subject) => self.name_is_taken(subject),
            // Two extensions may add the same op, and so its own interfaces.
            Part::Attachment(new) => !new.value.is_own() && self.interfaces.contains(new.interface(), new.subject),
            Part::Pattern(new) => self.patterns(new.root).iter().any(|old| old.name() == new.pattern.name()),
            Part::Promise(_) => false,
        }
    }

    /// Whether something else of the same kind has the name of `subject`.
    fn name_is_taken(&self, subject: Subject) -> bool {
        let name = subject.name().as_bytes();
        !self.has(subject)
            && match subject {
                Subject::Dialect(_) => self.dialects.contains_key(name),
                Subject::Op(_) => self.ops.contains_key(name),
                Subject::Type(_) => self.types.contains_key(name),
                Subject::Attr(_) => self.attrs.contains_key(name),
            }
    }

    pub fn add(&mut self, part: Part<'_>) {
        match part {
            Part::Definition(subject) => self.define(subject),
            Part::Attachment(attachment) => self.interfaces.insert(attachment.subject, &attachment.value),
            Part::Pattern(AttachedPattern { root, pattern }) => {
                let mut list = self.patterns(root).to_vec();
                list.insert(list.partition_point(|other| other.name() < pattern.name()), pattern.clone());
                self.interfaces.insert((*root).into(), &Attached::new(PatternList(list)));
            }
            Part::Promise(promise) => {
                // If two dialects promise one thing, the order of their loads must not show.
                let promises = Arc::make_mut(&mut self.promises);
                let keeper = promises.entry((promise.interface, promise.subject)).or_insert(promise.extension);
                *keeper = promise.extension.min(keeper);
            }
        }
    }

    fn define(&mut self, subject: Subject) {
        let slot = assign_slot(subject);
        if self.loaded.len() <= slot / 64 {
            self.loaded.resize(slot / 64 + 1, 0);
        }
        self.loaded[slot / 64] |= 1 << (slot % 64);
        let name = subject.name().as_bytes();
        match subject {
            Subject::Dialect(def) => {
                Arc::make_mut(&mut self.dialects).insert(name, def);
                Arc::make_mut(&mut self.ops).reserve(def.ops.iter().map(|block| block.len()).sum());
            }
            Subject::Op(def) => _ = Arc::make_mut(&mut self.ops).insert(name, def),
            Subject::Type(def) => _ = Arc::make_mut(&mut self.types).insert(name, def),
            Subject::Attr(def) => _ = Arc::make_mut(&mut self.attrs).insert(name, def),
        }
    }
}
