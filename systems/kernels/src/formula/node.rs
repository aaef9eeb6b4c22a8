//! The steps of a formula.

use smallvec::SmallVec;
use tessir_engine::{Attr, Ident, Location, OpDef, Type};

use super::{Index, Size, Symbol};

/// The position of a node in its formula.
pub(crate) type Id = usize;

/// Memory that is written before it is read, and never changes after.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) struct Buffer(pub(crate) usize);

/// An element of a buffer at each point of a nest.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Access {
    pub(crate) buffer: Buffer,
    pub(crate) element: Type,
    /// In elements.
    pub(crate) index: Index,
}

/// An op of `arith` or `math` with one result.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Operation {
    pub(crate) def: &'static OpDef,
    /// Empty for the defaults.
    pub(crate) props: Vec<Option<Attr>>,
    pub(crate) operands: SmallVec<[Id; 3]>,
    pub(crate) ty: Type,
    /// Whether some operands make it undefined, as for a division.
    pub(crate) may_trap: bool,
}

/// Loops that update some partial results in order. Its value is the first of those at the end.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Fold {
    pub(crate) sizes: Vec<Size>,
    pub(crate) inits: Vec<Id>,
    pub(crate) updates: Vec<Id>,
    pub(crate) location: Location,
}

/// A scalar at each point of a nest. The type `index` is `i64` here.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Node {
    Constant(Attr, Type),
    Scalar(Symbol, Type),
    Index(Index),
    /// The element of `access`, or the one that is `shift` further on.
    Load {
        access: Access,
        shift: Option<Id>,
    },
    Apply(Operation),
    /// `value`, which is computed only after `condition` has been asserted.
    Guarded {
        condition: Id,
        message: Ident,
        value: Id,
    },
    /// A partial result of the fold.
    Partial(usize, Type),
    Fold(Fold),
}

impl Node {
    pub(crate) fn operands_mut(&mut self) -> SmallVec<[&mut Id; 4]> {
        match self {
            Self::Constant(..) | Self::Scalar(..) | Self::Index(_) | Self::Partial(..) => SmallVec::new(),
            Self::Load { shift, .. } => shift.iter_mut().collect(),
            Self::Apply(operation) => operation.operands.iter_mut().collect(),
            Self::Guarded { condition, value, .. } => [condition, value].into_iter().collect(),
            Self::Fold(fold) => fold.inits.iter_mut().chain(&mut fold.updates).collect(),
        }
    }

    pub(crate) fn operands(&self) -> SmallVec<[Id; 4]> {
        match self {
            Self::Constant(..) | Self::Scalar(..) | Self::Index(_) | Self::Partial(..) => SmallVec::new(),
            Self::Load { shift, .. } => shift.iter().copied().collect(),
            Self::Apply(operation) => operation.operands.iter().copied().collect(),
            Self::Guarded { condition, value, .. } => [*condition, *value].into_iter().collect(),
            Self::Fold(fold) => fold.inits.iter().chain(&fold.updates).copied().collect(),
        }
    }

    pub(crate) fn index(&self) -> Option<&Index> {
        match self {
            Self::Index(index) | Self::Load { access: Access { index, .. }, .. } => Some(index),
            _ => None,
        }
    }

    pub(crate) fn index_mut(&mut self) -> Option<&mut Index> {
        match self {
            Self::Index(index) | Self::Load { access: Access { index, .. }, .. } => Some(index),
            _ => None,
        }
    }
}

/// The bytes that an element takes in memory.
pub(crate) fn bytes_of(element: Type) -> i64 {
    i64::from(element.width().unwrap_or(64).div_ceil(8))
}
