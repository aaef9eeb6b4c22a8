//! Descriptors that are made while the program runs, such as those of a dialect that a file defines.
//!
//! Each is a copy of a static *template*, whose hooks tell the copies apart by their data. A descriptor is `'static`,
//! so it is never freed; asking for an equal one gives the same one, so that loading a definition again costs no
//! memory.

use std::any::Any;
use std::hash::{BuildHasher, Hash};
use std::sync::{LazyLock, Mutex, PoisonError};

use super::{AttrDef, DialectDef, OpDef, Subject, TypeDef};
use crate::HashMap;

pub(super) type Data = Option<&'static (dyn Any + Send + Sync)>;

/// What a descriptor carries for its hooks. It outlives every context, so it must not hold types or attributes.
pub trait DefinitionData: Any + Eq + Hash + Send + Sync {}

impl<T: Any + Eq + Hash + Send + Sync> DefinitionData for T {}

/// All that tells one descriptor from another, with the data as its hash.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    template: Option<Subject>,
    dialect: Option<&'static DialectDef>,
    name: String,
    data: u64,
}

/// The descriptors that share a key, each with its data.
type Namesakes = Vec<(Data, Subject)>;

static MADE: LazyLock<Mutex<HashMap<Key, Namesakes>>> = LazyLock::new(Mutex::default);

fn intern<D: DefinitionData>(
    template: Option<Subject>,
    dialect: Option<&'static DialectDef>,
    name: &str,
    data: D,
    make: impl FnOnce(&'static str, Data) -> Subject,
) -> Subject {
    let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
    let key = Key { template, dialect, name: name.into(), data: made.hasher().hash_one(&data) };
    let candidates = made.entry(key).or_default();
    if let Some(&(_, known)) = candidates.iter().find(|(own, _)| downcast(*own) == Some(&data)) {
        return known;
    }
    let data: Data = Some(Box::leak(Box::new(data)));
    let subject = make(name.to_owned().leak(), data);
    candidates.push((data, subject));
    subject
}

fn downcast<D: Any>(data: Data) -> Option<&'static D> {
    data?.downcast_ref()
}

fn leak<T>(def: T) -> &'static T {
    Box::leak(Box::new(def))
}

impl DialectDef {
    /// An empty dialect called `name`. An [extension](crate::Changes::add_ops) adds its ops, types and attributes.
    pub fn at_run_time(name: &str) -> &'static Self {
        intern(None, None, name, (), |name, _| leak(Self::new(name)).into()).dialect()
    }
}

impl OpDef {
    fn copy_as(&self, dialect: &'static DialectDef, name: &'static str, data: Data) -> Self {
        let mut copy = Self::declared(dialect, name, **self);
        copy.data = data;
        copy
    }
}

macro_rules! copies {
    ($($def:ident as $variant:ident),*) => {$(
        impl $def {
            /// A descriptor of `dialect` with the full name `name`, which is like this one but carries `data`. The same
            /// arguments always give the same descriptor.
            pub fn at_run_time(
                &'static self,
                dialect: &'static DialectDef,
                name: &str,
                data: impl DefinitionData,
            ) -> &'static Self {
                let make = |name, data| leak(self.copy_as(dialect, name, data)).into();
                match intern(Some(self.into()), Some(dialect), name, data, make) {
                    Subject::$variant(def) => def,
                    _ => unreachable!("a copy is of its template's kind"),
                }
            }

            /// What [`Self::at_run_time`] has given it, if that is a `D`.
            pub fn data<D: DefinitionData>(&self) -> Option<&'static D> {
                downcast(self.data)
            }
        }
    )*};
}

copies!(OpDef as Op, TypeDef as Type, AttrDef as Attr);
