//! The constants of the format, and the layout of an op's properties.

use tessir_math::FloatKind;

use super::PlainProperty;
use crate::def::Presence;
use crate::{OpDef, Subject};

pub(super) const MAGIC: &[u8] = b"ML\xEFR";
/// In a file with this producer, `distinct[n]` in the text of any entry is the attribute with the index `n`. In
/// other files each entry's text has identities of its own.
pub(super) const PRODUCER: &[u8] = b"Tessir";
pub(super) const PADDING: u8 = 0xCB;
/// Marks the id of a section whose data is aligned.
pub(super) const ALIGNED: u8 = 0x80;

/// The version that each feature came with.
pub(super) mod since {
    pub const DIALECT_VERSIONS: u64 = 1;
    pub const REGION_SECTIONS: u64 = 2;
    pub const USE_ORDER: u64 = 3;
    pub const OPTIONAL_ARG_LOCATION: u64 = 4;
    pub const PROPERTIES: u64 = 5;
    pub const PLAIN_SEGMENTS: u64 = 6;
}

bitflags::bitflags! {
    /// The parts that an op has.
    #[derive(Clone, Copy)]
    pub(super) struct Parts: u8 {
        const ATTRS = 1;
        const RESULTS = 2;
        const OPERANDS = 4;
        const SUCCESSORS = 8;
        const REGIONS = 16;
        const USE_ORDER = 32;
        const PROPERTIES = 64;
    }
}

/// An enum whose variants are numbered from 0 in the file.
macro_rules! codes {
    ($($name:ident { $($variant:ident),* })*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub(super) enum $name { $($variant),* }

        impl $name {
            pub(super) fn from_code(code: u64) -> Option<Self> {
                [$(Self::$variant),*].get(usize::try_from(code).ok()?).copied()
            }
        }
    )*};
}

codes! {
    Section { Strings, Dialects, Entries, EntryOffsets, Ir, Resources, ResourceOffsets, DialectVersion, Properties }
    ResourceKind { Blob, Bool, String }
    AttrCode {
        Array, Dict, String, TypedString, FlatSymbol, Symbol, Type, Unit, Int, Float, CallSite, Position, Fused,
        FusedWithMetadata, Name, Unknown, DenseResource, DenseArray, Dense, DenseStrings, Sparse, Distinct, Range
    }
    TypeCode {
        Integer, Index, Function, BF16, F16, F32, F64, F80, F128, Complex, MemRef, MemRefInSpace, None, Tensor,
        EncodedTensor, Tuple, UnrankedMemRef, UnrankedMemRefInSpace, UnrankedTensor, Vector, ScalableVector
    }
}

/// The float types that have a code. The others are stored as text.
pub(super) const FLOATS: [(TypeCode, FloatKind); 6] = [
    (TypeCode::BF16, FloatKind::BF16),
    (TypeCode::F16, FloatKind::F16),
    (TypeCode::F32, FloatKind::F32),
    (TypeCode::F64, FloatKind::F64),
    (TypeCode::F80, FloatKind::F80),
    (TypeCode::F128, FloatKind::F128),
];

/// How one property is encoded.
#[derive(Clone, Copy)]
pub(super) enum Field {
    Required,
    Optional,
    Flag,
    Number,
    /// This many segment sizes.
    Segments(usize),
}

/// The slots of the properties of `def`, in the order of the file.
pub(super) fn fields(def: &'static OpDef, version: u64) -> impl Iterator<Item = (usize, Field)> {
    let plain = Subject::Op(def).own_interface::<PlainProperty>().map(|&plain| match plain {
        PlainProperty::Flag(slot) => (slot, Field::Flag),
        PlainProperty::Number(slot) => (slot, Field::Number),
    });
    let segments = [&def.operands, &def.results].map(|groups| {
        let slot = groups.segment_slot().filter(|_| version >= since::PLAIN_SEGMENTS)?;
        Some((slot, Field::Segments(groups.defs.len())))
    });
    let trailing = plain.into_iter().chain(segments.into_iter().flatten());
    let later = trailing.clone();
    let attrs = def.sorted_props.iter().map(|&slot| usize::from(slot));
    let attrs = attrs.filter(move |&slot| later.clone().all(|other| other.0 != slot));
    let field = |slot: usize| match def.props[slot].presence {
        Presence::Required => (slot, Field::Required),
        _ => (slot, Field::Optional),
    };
    attrs.map(field).chain(trailing)
}
