//! The immutable side of the IR: strings, types, attributes and locations, all interned in a context.

mod attrs;
pub(crate) mod bytes;
pub(crate) mod dense;
pub(crate) mod elements;
mod ident;
pub(crate) mod intern;
pub(crate) mod large;
mod layout;
mod location;
pub(crate) mod rules;
mod shaped;
mod types;

pub use attrs::{Attr, AttrKind, DenseArray, DenseElements, IntAttr, NamedAttr};
pub use ident::Ident;
pub use location::{FileRange, Location, LocationKind};
pub use shaped::element_count;
pub use types::{DYNAMIC, FunctionType, MemRefType, Signedness, TensorType, Type, TypeKind, VectorType};
