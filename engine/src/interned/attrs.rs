//! Attributes. `unit`, types, strings, flat symbol references and small integers are encoded in the handle; the rest
//! are interned.

use std::num::NonZeroU32;
use std::sync::atomic::Ordering;

use smallvec::SmallVec;
use tessir_math::{AffineMap, ApInt, Float, IntegerSet};

use super::elements::{Element, Summary};
use super::intern::{Arena, Internable};
use super::large::{LARGE_BYTES, LargeId};
use super::{Ident, Location, Signedness, Type};
use crate::{AttrDef, Context};

/// A constant. Two attributes of one context are equal exactly when their handles are.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Attr(NonZeroU32);

/// An entry of a dictionary.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct NamedAttr {
    /// The entry's key.
    pub name: Ident,
    /// The entry's value.
    pub value: Attr,
}

/// What an attribute is made of.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum AttrKind<'a> {
    /// `unit`, whose presence is its meaning.
    Unit,
    /// An integer or `index` constant. Booleans are `i1` integers.
    Int(IntAttr<'a>),
    /// A float constant.
    Float(Float),
    /// A string, and its type if it has one.
    String(Ident, Option<Type>),
    /// A type.
    Type(Type),
    /// `[a, b]`.
    Array(&'a [Attr]),
    /// `{a = b}`, sorted by name, with no name twice.
    Dict(&'a [NamedAttr]),
    /// `@root::@nested`.
    SymbolRef(Ident, &'a [Ident]),
    /// `affine_map<...>`.
    AffineMap(&'a AffineMap),
    /// `affine_set<...>`.
    IntegerSet(&'a IntegerSet),
    /// `array<i32: 1, 2>`.
    DenseArray(DenseArray<'a>),
    /// `dense<...>` of numbers.
    Dense(DenseElements<'a>),
    /// `dense<...>` of strings: the shaped type, and one string for each element or one for all.
    DenseStrings(Type, &'a [Ident]),
    /// `dense_resource<name>`: the shaped type, and the name of a blob of the module.
    DenseResource(Type, Ident),
    /// `sparse<indices, values>`.
    Sparse {
        /// The shaped type.
        ty: Type,
        /// Dense `i64` coordinates, one row for each value.
        indices: Attr,
        /// The dense values that are not zero.
        values: Attr,
    },
    /// `strided<[strides], offset: n>`, where any number may be [`DYNAMIC`](super::DYNAMIC).
    Strided {
        /// The distance in elements between neighbours along each dimension.
        strides: &'a [i64],
        /// The position of the first element.
        offset: i64,
    },
    /// `distinct[n]<attr>`: an identity, unique in the context, and the attribute that it carries.
    Distinct(u64, Attr),
    /// `loc(...)`.
    Location(Location),
    /// An attribute that a dialect defines, with its parameters.
    Dialect(&'static AttrDef, &'a [Option<Attr>]),
    /// An attribute that no loaded dialect defines: its dialect's name, its text, and its type if it has one.
    Opaque(Ident, Ident, Option<Type>),
    /// How a large [`Self::Dense`] is stored. [`Attr::kind`] never gives it.
    #[doc(hidden)]
    LargeDense(Type, LargeId),
}

/// An integer constant of any width.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct IntAttr<'a> {
    ty: Type,
    /// The bits, least significant word first; those past the width are zero.
    low: u64,
    high: &'a [u64],
}

/// A flat array of integers or floats.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct DenseArray<'a> {
    /// The elements' type.
    pub element: Type,
    /// The number of elements.
    pub len: usize,
    /// The elements, little-endian, each in a whole number of bytes.
    pub data: &'a [u8],
}

/// The numbers of a constant vector, tensor or memref.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct DenseElements<'a> {
    /// The shaped type.
    pub ty: Type,
    /// The elements in row-major order, little-endian, each in a whole number of bytes (one for `i1`, eight for
    /// `index`, two parts for a complex number). Elements that are all equal are stored once.
    pub data: &'a [u8],
}

impl IntAttr<'_> {
    /// The constant's type: an integer type or `index`.
    pub fn ty(self) -> Type {
        self.ty
    }

    /// The constant's bits.
    pub fn value(self) -> ApInt {
        if self.high.is_empty() {
            return ApInt::from_u64(self.width(), self.low);
        }
        let words: SmallVec<[u64; 4]> = std::iter::once(self.low).chain(self.high.iter().copied()).collect();
        ApInt::from_words(self.width(), &words)
    }

    /// The value, if it fits. It is read as signed unless the type is unsigned, so `true` is -1.
    #[inline]
    pub fn to_i64(self) -> Option<i64> {
        match (self.ty.signedness(), self.width()) {
            (Some(Signedness::Unsigned), _) => self.value().to_u64()?.try_into().ok(),
            (_, 0) => Some(0),
            (_, width @ 1..=64) => Some((self.low << (64 - width)) as i64 >> (64 - width)),
            _ => self.value().to_i64(),
        }
    }

    fn width(self) -> u32 {
        self.ty.constant_width().unwrap_or(64)
    }
}

// A handle is a 4-bit tag and a payload.
const PAYLOAD_BITS: u32 = 28;
const PAYLOAD: u32 = (1 << PAYLOAD_BITS) - 1;
const INTERNED: u32 = 0;
const TYPE: u32 = 1;
const STRING: u32 = 2;
const SYMBOL: u32 = 3;
const UNIT: u32 = 4;
/// The first of the tags for [`SMALL_INT_TYPES`].
const SMALL_INT: u32 = 5;
const SMALL_INT_TYPES: [Type; 6] = [Type::I1, Type::I32, Type::I64, Type::INDEX, Type::I8, Type::I16];

impl Attr {
    /// `unit`.
    pub const UNIT: Self = Self::encode(UNIT, 0);

    const fn encode(tag: u32, payload: u32) -> Self {
        Self(NonZeroU32::new(tag << PAYLOAD_BITS | payload & PAYLOAD).expect("interned ids start at 1"))
    }

    /// The handle as a number, which is never 0.
    #[inline]
    pub(crate) const fn to_bits(self) -> u32 {
        self.0.get()
    }

    #[inline]
    pub(crate) const fn from_bits(bits: u32) -> Self {
        Self(NonZeroU32::new(bits).expect("the bits are those of a handle"))
    }

    const fn tag(self) -> u32 {
        self.0.get() >> PAYLOAD_BITS
    }

    fn payload_if(self, tag: u32) -> Option<NonZeroU32> {
        NonZeroU32::new(self.0.get() & PAYLOAD).filter(|_| self.tag() == tag)
    }

    fn small_int(self) -> Option<(Type, i64)> {
        let ty = SMALL_INT_TYPES.get(self.tag().wrapping_sub(SMALL_INT) as usize)?;
        Some((*ty, i64::from((self.0.get() << 4) as i32 >> 4)))
    }

    #[inline]
    pub(crate) fn interned_id(self) -> Option<u32> {
        (self.tag() == INTERNED).then(|| self.0.get() - 1)
    }

    /// The attribute made of `kind`. Its parts are not checked.
    pub fn new(cx: &Context, kind: AttrKind<'_>) -> Self {
        let kind = match kind {
            AttrKind::Unit => return Self::UNIT,
            AttrKind::Type(ty) => return ty.into(),
            AttrKind::String(text, None | Some(Type::NONE)) => return text.into(),
            AttrKind::SymbolRef(name, []) => return Self::symbol(name),
            AttrKind::Int(int) => {
                let position = SMALL_INT_TYPES.iter().position(|&ty| ty == int.ty);
                match (position, position.and_then(|_| int.to_i64())) {
                    (Some(position), Some(value)) if value << 36 >> 36 == value => {
                        return Self::encode(SMALL_INT + position as u32, value as u32);
                    }
                    _ => kind,
                }
            }
            AttrKind::Dense(dense) => match dense.collapsed(cx) {
                dense if dense.data.len() < LARGE_BYTES => AttrKind::Dense(dense),
                dense => AttrKind::LargeDense(dense.ty, cx.intern_large(dense.data.into())),
            },
            AttrKind::Sparse { indices, values, .. } => {
                cx.keep_constants(Element::Attr(indices));
                cx.keep_constants(Element::Attr(values));
                kind
            }
            AttrKind::DenseStrings(ty, all @ [first, ..]) if all.iter().all(|text| text == first) => {
                AttrKind::DenseStrings(ty, &all[..1])
            }
            AttrKind::Dialect(def, params) if def.check_params(cx, params).is_err() => {
                return Self::malformed(cx, kind);
            }
            _ => kind,
        };
        Self::encode(INTERNED, cx.interner().attrs.intern(&kind, || Summary::of_attr(cx, &kind)) + 1)
    }

    /// An attribute that the verifier refuses wherever it is.
    #[cold]
    fn malformed(cx: &Context, kind: AttrKind<'_>) -> Self {
        cx.interner().has_malformed.store(true, std::sync::atomic::Ordering::Relaxed);
        let mut summary = Summary::of_attr(cx, &kind);
        summary.holds |= super::elements::Holds::MALFORMED;
        Self::encode(INTERNED, cx.interner().attrs.intern(&kind, || summary) + 1)
    }

    /// `dense<...>` of the stored elements `data`, which are kept rather than copied if they are long.
    pub(crate) fn dense_from_vec(cx: &Context, ty: Type, data: Vec<u8>) -> Self {
        let dense = DenseElements { ty, data: &data }.collapsed(cx);
        if dense.data.len() < LARGE_BYTES || dense.data.len() < data.len() {
            return Self::new(cx, AttrKind::Dense(dense));
        }
        Self::new(cx, AttrKind::LargeDense(ty, cx.intern_large(data.into())))
    }

    /// What the attribute is made of.
    #[inline]
    pub fn kind(self, cx: &Context) -> AttrKind<'_> {
        let payload = || NonZeroU32::new(self.0.get() & PAYLOAD).expect("an encoded handle is not zero");
        match (self.tag(), self.small_int()) {
            (INTERNED, _) => match *cx.interner().attrs.get(self.0.get() - 1) {
                AttrKind::LargeDense(ty, id) => AttrKind::Dense(DenseElements { ty, data: cx.large_data(id) }),
                kind => kind,
            },
            (TYPE, _) => AttrKind::Type(Type(payload())),
            (STRING, _) => AttrKind::String(Ident(payload()), None),
            (SYMBOL, _) => AttrKind::SymbolRef(Ident(payload()), &[]),
            (_, Some((ty, value))) => AttrKind::Int(Self::narrow(ty, value)),
            _ => AttrKind::Unit,
        }
    }

    #[inline]
    pub(super) fn compound(self, cx: &Context) -> Option<&AttrKind<'_>> {
        self.interned_id().map(|id| cx.interner().attrs.get(id))
    }

    /// `value` in a type of at most 64 bits.
    fn narrow(ty: Type, value: i64) -> IntAttr<'static> {
        let unused = 64 - ty.constant_width().unwrap_or(64);
        IntAttr { ty, low: value as u64 & u64::MAX.checked_shr(unused).unwrap_or(0), high: &[] }
    }

    /// `true` or `false`.
    pub const fn bool(value: bool) -> Self {
        Self::encode(SMALL_INT, -(value as i32) as u32)
    }

    /// The constant `value` of an integer type or `index`, truncated or sign-extended to the type's width.
    pub fn int(cx: &Context, ty: Type, value: i64) -> Self {
        match ty.constant_width() {
            Some(width @ 65..) => Self::ap_int(cx, ty, &ApInt::from_i64(width, value)),
            _ => Self::new(cx, AttrKind::Int(Self::narrow(ty, value))),
        }
    }

    /// The constant `value` of an integer type or `index`.
    ///
    /// # Panics
    /// If the widths differ.
    pub fn ap_int(cx: &Context, ty: Type, value: &ApInt) -> Self {
        assert_eq!(ty.constant_width(), Some(value.width()), "an integer constant must be as wide as its type");
        let (low, high) = value.words().split_first().map_or((0, &[][..]), |(low, high)| (*low, high));
        Self::new(cx, AttrKind::Int(IntAttr { ty, low, high }))
    }

    /// A float constant.
    pub fn float(cx: &Context, value: Float) -> Self {
        Self::new(cx, AttrKind::Float(value))
    }

    /// A string with no type.
    pub fn string(cx: &Context, text: impl AsRef<[u8]>) -> Self {
        Ident::new(cx, text).into()
    }

    /// The reference `@name`.
    pub fn symbol(name: Ident) -> Self {
        Self::encode(SYMBOL, name.0.get())
    }

    /// `[items]`.
    pub fn array(cx: &Context, items: &[Attr]) -> Self {
        Self::new(cx, AttrKind::Array(items))
    }

    /// A dictionary of `entries`, in any order. Of two entries with one name, the later wins.
    pub fn dict(cx: &Context, entries: &[NamedAttr]) -> Self {
        if entries.is_sorted_by(|a, b| a.name.bytes(cx) < b.name.bytes(cx)) {
            return Self::new(cx, AttrKind::Dict(entries));
        }
        let mut sorted: SmallVec<[NamedAttr; 8]> = entries.iter().rev().copied().collect();
        sorted.sort_by_key(|entry| entry.name.bytes(cx));
        sorted.dedup_by_key(|entry| entry.name);
        Self::new(cx, AttrKind::Dict(&sorted))
    }

    /// `affine_map<...>`.
    pub fn affine_map(cx: &Context, map: &AffineMap) -> Self {
        Self::new(cx, AttrKind::AffineMap(map))
    }

    /// `affine_set<...>`.
    pub fn integer_set(cx: &Context, set: &IntegerSet) -> Self {
        Self::new(cx, AttrKind::IntegerSet(set))
    }

    /// A new attribute that carries `attr` and equals no other.
    pub fn distinct(cx: &Context, attr: Attr) -> Self {
        Self::new(cx, AttrKind::Distinct(cx.interner().next_distinct.fetch_add(1, Ordering::Relaxed), attr))
    }

    /// The attribute that `def` defines, with the given parameters.
    pub fn dialect(cx: &Context, def: &'static AttrDef, params: &[Option<Attr>]) -> Self {
        Self::new(cx, AttrKind::Dialect(def, params))
    }

    /// The parameters of an attribute that `def` defines.
    #[inline]
    pub fn params<'a>(self, cx: &'a Context, def: &'static AttrDef) -> Option<&'a [Option<Attr>]> {
        match *self.compound(cx)? {
            AttrKind::Dialect(own, params) if own == def => Some(params),
            _ => None,
        }
    }

    /// The value of `true` or `false`.
    pub fn as_bool(self) -> Option<bool> {
        (self.tag() == SMALL_INT).then_some(self != Self::bool(false))
    }

    /// An integer or `index` constant.
    #[inline]
    pub fn as_int(self, cx: &Context) -> Option<IntAttr<'_>> {
        if let AttrKind::Int(int) = self.kind(cx) { Some(int) } else { None }
    }

    /// The value of an integer or `index` constant, as [`IntAttr::to_i64`] reads it.
    #[inline]
    pub fn as_i64(self, cx: &Context) -> Option<i64> {
        match self.small_int() {
            Some((_, value)) => Some(value),
            None => self.as_int(cx)?.to_i64(),
        }
    }

    /// The value of a float constant.
    pub fn as_float(self, cx: &Context) -> Option<Float> {
        if let AttrKind::Float(value) = self.compound(cx)? { Some(*value) } else { None }
    }

    /// The text of a string.
    #[inline]
    pub fn as_string(self, cx: &Context) -> Option<Ident> {
        match self.compound(cx) {
            Some(AttrKind::String(text, _)) => Some(*text),
            _ => self.payload_if(STRING).map(Ident),
        }
    }

    /// The type that a type attribute holds.
    #[inline]
    pub fn as_type(self) -> Option<Type> {
        self.payload_if(TYPE).map(Type)
    }

    /// The name in a flat reference, `@name`.
    #[inline]
    pub fn as_symbol(self) -> Option<Ident> {
        self.payload_if(SYMBOL).map(Ident)
    }

    /// The items of an array.
    pub fn as_array(self, cx: &Context) -> Option<&[Attr]> {
        if let AttrKind::Array(items) = self.compound(cx)? { Some(items) } else { None }
    }

    /// The entries of a dictionary, sorted by name.
    #[inline]
    pub fn as_dict(self, cx: &Context) -> Option<&[NamedAttr]> {
        if let AttrKind::Dict(entries) = self.compound(cx)? { Some(entries) } else { None }
    }

    /// A dictionary's value for `name`.
    pub fn get(self, cx: &Context, name: &str) -> Option<Attr> {
        let entries = self.as_dict(cx)?;
        entries.binary_search_by_key(&name.as_bytes(), |entry| entry.name.bytes(cx)).ok().map(|at| entries[at].value)
    }

    /// The map of an `affine_map`.
    #[inline]
    pub fn as_affine_map(self, cx: &Context) -> Option<&AffineMap> {
        if let AttrKind::AffineMap(map) = self.compound(cx)? { Some(map) } else { None }
    }

    /// The set of an `affine_set`.
    pub fn as_integer_set(self, cx: &Context) -> Option<&IntegerSet> {
        if let AttrKind::IntegerSet(set) = self.compound(cx)? { Some(set) } else { None }
    }

    /// The type of a constant that has one. A string with no type has the type `none`.
    pub fn ty(self, cx: &Context) -> Option<Type> {
        match self.kind(cx) {
            AttrKind::Int(int) => Some(int.ty),
            AttrKind::Float(value) => Some(Type::float(value.kind())),
            AttrKind::String(_, ty) | AttrKind::Opaque(_, _, ty) => Some(ty.unwrap_or(Type::NONE)),
            AttrKind::Dense(DenseElements { ty, .. })
            | AttrKind::DenseStrings(ty, _)
            | AttrKind::DenseResource(ty, _)
            | AttrKind::Sparse { ty, .. } => Some(ty),
            _ => None,
        }
    }
}

impl From<Type> for Attr {
    fn from(ty: Type) -> Self {
        Self::encode(TYPE, ty.0.get())
    }
}

impl From<Ident> for Attr {
    fn from(text: Ident) -> Self {
        Self::encode(STRING, text.0.get())
    }
}

impl NamedAttr {
    /// The entry `name = value`.
    pub fn new(cx: &Context, name: &str, value: Attr) -> Self {
        Self { name: Ident::new(cx, name), value }
    }
}

impl Internable for Attr {
    type Value<'a> = AttrKind<'a>;
    const CAPACITY: usize = PAYLOAD as usize;

    fn own<'a>(value: AttrKind<'_>, arena: &'a Arena) -> AttrKind<'a> {
        match value {
            AttrKind::Unit => AttrKind::Unit,
            AttrKind::Int(IntAttr { ty, low, high }) => AttrKind::Int(IntAttr { ty, low, high: arena.slice(high) }),
            AttrKind::Float(value) => AttrKind::Float(value),
            AttrKind::String(text, ty) => AttrKind::String(text, ty),
            AttrKind::Type(ty) => AttrKind::Type(ty),
            AttrKind::Array(items) => AttrKind::Array(arena.slice(items)),
            AttrKind::Dict(entries) => AttrKind::Dict(arena.slice(entries)),
            AttrKind::SymbolRef(root, nested) => AttrKind::SymbolRef(root, arena.slice(nested)),
            AttrKind::AffineMap(map) => AttrKind::AffineMap(arena.keep(map.clone())),
            AttrKind::IntegerSet(set) => AttrKind::IntegerSet(arena.keep(set.clone())),
            AttrKind::DenseArray(DenseArray { element, len, data }) => {
                AttrKind::DenseArray(DenseArray { element, len, data: arena.aligned_bytes(data) })
            }
            AttrKind::Dense(DenseElements { ty, data }) => {
                AttrKind::Dense(DenseElements { ty, data: arena.aligned_bytes(data) })
            }
            AttrKind::LargeDense(ty, id) => AttrKind::LargeDense(ty, id),
            AttrKind::DenseStrings(ty, values) => AttrKind::DenseStrings(ty, arena.slice(values)),
            AttrKind::DenseResource(ty, name) => AttrKind::DenseResource(ty, name),
            AttrKind::Sparse { ty, indices, values } => AttrKind::Sparse { ty, indices, values },
            AttrKind::Strided { strides, offset } => AttrKind::Strided { strides: arena.slice(strides), offset },
            AttrKind::Distinct(id, attr) => AttrKind::Distinct(id, attr),
            AttrKind::Location(location) => AttrKind::Location(location),
            AttrKind::Dialect(def, params) => AttrKind::Dialect(def, arena.slice(params)),
            AttrKind::Opaque(dialect, data, ty) => AttrKind::Opaque(dialect, data, ty),
        }
    }

    fn shorten<'a, 'b: 'a>(value: &'a AttrKind<'b>) -> &'a AttrKind<'a> {
        value
    }
}
