//! The types, attributes and locations nested in one another, and facts about them that interning computes once.

use super::{Attr, AttrKind, Location, LocationKind, Type, TypeKind};
use crate::Context;

/// A type, an attribute or a location.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Element {
    Type(Type),
    Attr(Attr),
    Location(Location),
}

bitflags::bitflags! {
    /// What an element is, or holds at any depth.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub(crate) struct Holds: u8 {
        /// Something whose text depends on the rest of the file: an alias, a distinct id or a resource.
        const FILE_STATE = 1;
        /// A symbol reference.
        const SYMBOL = 2;
        /// A type or an attribute whose descriptor refuses its parameters.
        const MALFORMED = 4;
        /// A [large constant](super::large).
        const LARGE = 8;
    }
}

/// Facts about an element and all that it holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    pub(crate) holds: Holds,
    /// The low bytes of [`Self::depth`].
    depth: [u8; 3],
    /// The number of elements when written out without aliases, saturating.
    pub(crate) size: u32,
}

// Every interned element has one.
const _: () = assert!(size_of::<Summary>() == 8);

impl Summary {
    pub(crate) const LEAF: Self = Self { holds: Holds::empty(), depth: [0; 3], size: 1 };

    /// The longest chain of nested elements, saturating.
    pub(crate) fn depth(self) -> usize {
        let [low, middle, high] = self.depth;
        u32::from_le_bytes([low, middle, high, 0]) as usize
    }

    const fn leaf(holds: Holds) -> Self {
        Self { holds, ..Self::LEAF }
    }

    fn include(&mut self, child: Summary) {
        self.holds |= child.holds;
        const DEEPEST: usize = (1 << 24) - 1;
        let [low, middle, high, ..] = self.depth().max(child.depth() + 1).min(DEEPEST).to_le_bytes();
        self.depth = [low, middle, high];
        self.size = self.size.saturating_add(child.size);
    }

    pub(super) fn of_type(cx: &Context, kind: &TypeKind<'_>) -> Self {
        let aliased = match kind {
            TypeKind::Tuple(types) => types.len() > 16,
            TypeKind::Dialect(def, _) => def.has_alias(),
            _ => false,
        };
        let mut summary = Self::leaf(if aliased { Holds::FILE_STATE } else { Holds::empty() });
        type_children(kind, &mut |child| {
            cx.keep_constants(child);
            summary.include(child.summary(cx));
        });
        summary
    }

    pub(super) fn of_attr(cx: &Context, kind: &AttrKind<'_>) -> Self {
        let mut summary = Self::leaf(match kind {
            AttrKind::AffineMap(_) | AttrKind::IntegerSet(_) | AttrKind::Distinct(..) | AttrKind::DenseResource(..) => {
                Holds::FILE_STATE
            }
            AttrKind::Dialect(def, _) if def.has_alias() => Holds::FILE_STATE,
            AttrKind::SymbolRef(..) => Holds::SYMBOL,
            AttrKind::LargeDense(..) => Holds::LARGE,
            _ => Holds::empty(),
        });
        attr_children(kind, &mut |child| summary.include(child.summary(cx)));
        summary
    }

    pub(super) fn of_location(cx: &Context, kind: &LocationKind<'_>) -> Self {
        let mut summary = Self::leaf(Holds::FILE_STATE);
        location_children(kind, &mut |child| {
            cx.keep_constants(child);
            summary.include(child.summary(cx));
        });
        summary
    }
}

impl Element {
    #[inline]
    pub(crate) fn summary(self, cx: &Context) -> Summary {
        let interner = cx.interner();
        let of_type = |ty: Type| ty.interned_id().map_or(Summary::LEAF, |id| interner.types.summary(id));
        match self {
            Self::Type(ty) => of_type(ty),
            Self::Attr(attr) => match (attr.interned_id(), attr.as_type()) {
                (Some(id), _) => interner.attrs.summary(id),
                (_, Some(ty)) => of_type(ty),
                _ if attr.as_symbol().is_some() => Summary::leaf(Holds::SYMBOL),
                _ => Summary::LEAF,
            },
            Self::Location(location) => {
                location.interned_id().map_or(Summary::leaf(Holds::FILE_STATE), |id| interner.locations.summary(id))
            }
        }
    }

    /// Visits the elements directly inside this one.
    pub(crate) fn for_each_child(self, cx: &Context, visit: &mut dyn FnMut(Element)) {
        match self {
            Self::Type(ty) => type_children(&ty.kind(cx), visit),
            Self::Attr(attr) => attr_children(&attr.kind(cx), visit),
            Self::Location(location) => location_children(&location.kind(cx), visit),
        }
    }
}

fn type_children(kind: &TypeKind<'_>, visit: &mut dyn FnMut(Element)) {
    let mut parts = |types: &[Type], attrs: &[Option<Attr>]| {
        types.iter().for_each(|&ty| visit(Element::Type(ty)));
        attrs.iter().flatten().for_each(|&attr| visit(Element::Attr(attr)));
    };
    match *kind {
        TypeKind::Integer(..) | TypeKind::Index | TypeKind::Float(_) | TypeKind::None | TypeKind::Opaque(..) => {}
        TypeKind::Complex(ty) | TypeKind::UnrankedTensor(ty) => parts(&[ty], &[]),
        TypeKind::Function(function) => {
            parts(function.inputs, &[]);
            parts(function.results, &[]);
        }
        TypeKind::Tuple(types) => parts(types, &[]),
        TypeKind::Vector(vector) => parts(&[vector.element], &[]),
        TypeKind::Tensor(tensor) => parts(&[tensor.element], &[tensor.encoding]),
        TypeKind::MemRef(memref) => parts(&[memref.element], &[memref.layout, memref.memory_space]),
        TypeKind::UnrankedMemRef(element, space) => parts(&[element], &[space]),
        TypeKind::Dialect(_, params) => parts(&[], params),
    }
}

fn attr_children(kind: &AttrKind<'_>, visit: &mut dyn FnMut(Element)) {
    match *kind {
        AttrKind::String(_, Some(ty))
        | AttrKind::Opaque(_, _, Some(ty))
        | AttrKind::Type(ty)
        | AttrKind::DenseStrings(ty, _)
        | AttrKind::DenseResource(ty, _)
        | AttrKind::LargeDense(ty, _)
        | AttrKind::Sparse { ty, .. } => visit(Element::Type(ty)),
        AttrKind::Dense(dense) => visit(Element::Type(dense.ty)),
        AttrKind::Array(items) => items.iter().for_each(|&item| visit(Element::Attr(item))),
        AttrKind::Dict(entries) => entries.iter().for_each(|entry| visit(Element::Attr(entry.value))),
        AttrKind::Distinct(_, attr) => visit(Element::Attr(attr)),
        AttrKind::Location(location) => visit(Element::Location(location)),
        AttrKind::Dialect(_, params) => params.iter().flatten().for_each(|&param| visit(Element::Attr(param))),
        _ => {}
    }
}

fn location_children(kind: &LocationKind<'_>, visit: &mut dyn FnMut(Element)) {
    match *kind {
        LocationKind::Unknown | LocationKind::File(_) => {}
        LocationKind::Name(_, child) => visit(Element::Location(child)),
        LocationKind::CallSite(callee, caller) => [callee, caller].into_iter().map(Element::Location).for_each(visit),
        LocationKind::Fused(metadata, parts) => {
            metadata.map(Element::Attr).into_iter().chain(parts.iter().copied().map(Element::Location)).for_each(visit);
        }
    }
}
