//! Types. Integers, floats, `index` and `none` are encoded in the handle, so they need no context; the rest are
//! interned.

use std::num::NonZeroU32;

use tessir_math::FloatKind;

use super::elements::Summary;
use super::intern::{Arena, Internable};
use super::{Attr, Ident};
use crate::{Context, TypeDef};

/// The size of a dimension, stride or offset that is known only at run time: `?` in text.
pub const DYNAMIC: i64 = i64::MIN;

/// A type. Two types of one context are equal exactly when their handles are.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Type(pub(super) NonZeroU32);

/// How an integer type is read.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Signedness {
    /// `i32`: each op decides.
    Signless,
    /// `si32`.
    Signed,
    /// `ui32`.
    Unsigned,
}

/// What a type is made of.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum TypeKind<'a> {
    /// An integer of the given width in bits.
    Integer(u32, Signedness),
    /// An integer as wide as the target's addresses.
    Index,
    /// A floating-point number.
    Float(FloatKind),
    /// `none`.
    None,
    /// A complex number with parts of the given type.
    Complex(Type),
    /// `(inputs) -> results`.
    Function(FunctionType<'a>),
    /// `tuple<...>`.
    Tuple(&'a [Type]),
    /// `vector<4x[8]xf32>`.
    Vector(VectorType<'a>),
    /// `tensor<4x?xf32>`.
    Tensor(TensorType<'a>),
    /// `tensor<*xf32>`, with its element type.
    UnrankedTensor(Type),
    /// `memref<4x?xf32>`.
    MemRef(MemRefType<'a>),
    /// `memref<*xf32>`, with its element type and memory space.
    UnrankedMemRef(Type, Option<Attr>),
    /// A type that a dialect defines, with its parameters.
    Dialect(&'static TypeDef, &'a [Option<Attr>]),
    /// A type that no loaded dialect defines: its dialect's name and its text.
    Opaque(Ident, Ident),
}

/// The parts of a function type.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct FunctionType<'a> {
    /// The arguments' types.
    pub inputs: &'a [Type],
    /// The results' types.
    pub results: &'a [Type],
}

/// The parts of a vector type.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct VectorType<'a> {
    /// The size of each dimension.
    pub shape: &'a [i64],
    /// Whether each dimension is a multiple of the target's vector length. As long as `shape`.
    pub scalable: &'a [bool],
    /// The elements' type.
    pub element: Type,
}

/// The parts of a ranked tensor type.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct TensorType<'a> {
    /// The size of each dimension, or [`DYNAMIC`].
    pub shape: &'a [i64],
    /// The elements' type.
    pub element: Type,
    /// Further facts about the data, such as its sparsity.
    pub encoding: Option<Attr>,
}

/// The parts of a ranked memref type.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct MemRefType<'a> {
    /// The size of each dimension, or [`DYNAMIC`].
    pub shape: &'a [i64],
    /// The elements' type.
    pub element: Type,
    /// How indices map to memory. An identity map is stored as `None`.
    pub layout: Option<Attr>,
    /// Where the memory is. The integer 0 is stored as `None`.
    pub memory_space: Option<Attr>,
}

// A handle has 28 bits, so that it fits inside an attribute's handle: a 2-bit tag and a payload.
const PAYLOAD_BITS: u32 = 26;
const PAYLOAD: u32 = (1 << PAYLOAD_BITS) - 1;
const INTERNED: u32 = 0;
const INTEGER: u32 = 1;
const FLOAT: u32 = 2;
const PLAIN: u32 = 3;

#[allow(missing_docs, reason = "each constant is the type of the same name")]
impl Type {
    pub const I1: Self = Self::int(1);
    pub const I8: Self = Self::int(8);
    pub const I16: Self = Self::int(16);
    pub const I32: Self = Self::int(32);
    pub const I64: Self = Self::int(64);
    pub const F16: Self = Self::float(FloatKind::F16);
    pub const BF16: Self = Self::float(FloatKind::BF16);
    pub const F32: Self = Self::float(FloatKind::F32);
    pub const F64: Self = Self::float(FloatKind::F64);
    pub const INDEX: Self = Self::encode(PLAIN, 0);
    pub const NONE: Self = Self::encode(PLAIN, 1);
}

impl Type {
    /// The width of the widest integer type.
    pub const MAX_INT_WIDTH: u32 = (1 << 24) - 1;

    const fn encode(tag: u32, payload: u32) -> Self {
        Self(NonZeroU32::new(tag << PAYLOAD_BITS | payload).expect("interned ids start at 1"))
    }

    /// The handle as a number.
    #[inline]
    pub(crate) const fn to_bits(self) -> u32 {
        self.0.get()
    }

    const fn tag(self) -> u32 {
        self.0.get() >> PAYLOAD_BITS
    }

    /// The signless integer type of `width` bits.
    ///
    /// # Panics
    /// If `width` is above [`Self::MAX_INT_WIDTH`].
    pub const fn int(width: u32) -> Self {
        Self::integer(width, Signedness::Signless)
    }

    /// The integer type of `width` bits.
    ///
    /// # Panics
    /// If `width` is above [`Self::MAX_INT_WIDTH`].
    pub const fn integer(width: u32, signedness: Signedness) -> Self {
        assert!(width <= Self::MAX_INT_WIDTH, "an integer type has at most 16,777,215 bits");
        Self::encode(INTEGER, (signedness as u32) << 24 | width)
    }

    /// The float type of the given format.
    pub const fn float(kind: FloatKind) -> Self {
        Self::encode(FLOAT, kind as u32)
    }

    /// The type made of `kind`. Its parts are not checked.
    pub fn new(cx: &Context, mut kind: TypeKind<'_>) -> Self {
        let is_default_space = |space: &Attr| space.as_i64(cx) == Some(0);
        match &mut kind {
            TypeKind::Integer(width, signedness) => return Self::integer(*width, *signedness),
            TypeKind::Float(kind) => return Self::float(*kind),
            TypeKind::Index => return Self::INDEX,
            TypeKind::None => return Self::NONE,
            TypeKind::MemRef(memref) => {
                let rank = memref.shape.len();
                memref.layout.take_if(|layout| {
                    layout.as_affine_map(cx).is_some_and(|map| map.results().len() == rank && map.is_identity())
                });
                memref.memory_space.take_if(|space| is_default_space(space));
            }
            TypeKind::UnrankedMemRef(_, space) => _ = space.take_if(|space| is_default_space(space)),
            TypeKind::Dialect(def, params) if def.check_params(cx, params).is_err() => {
                return Self::malformed(cx, kind);
            }
            _ => {}
        }
        Self::encode(INTERNED, cx.interner().types.intern(&kind, || Summary::of_type(cx, &kind)) + 1)
    }

    /// A type that the verifier refuses wherever it is.
    #[cold]
    fn malformed(cx: &Context, kind: TypeKind<'_>) -> Self {
        cx.interner().has_malformed.store(true, std::sync::atomic::Ordering::Relaxed);
        let mut summary = Summary::of_type(cx, &kind);
        summary.holds |= super::elements::Holds::MALFORMED;
        Self::encode(INTERNED, cx.interner().types.intern(&kind, || summary) + 1)
    }

    /// What the type is made of.
    #[inline]
    pub fn kind(self, cx: &Context) -> TypeKind<'_> {
        match self.tag() {
            INTERNED => *cx.interner().types.get(self.0.get() - 1),
            INTEGER => TypeKind::Integer(self.0.get() & Self::MAX_INT_WIDTH, self.integer_signedness()),
            FLOAT => TypeKind::Float(FloatKind::ALL[(self.0.get() & PAYLOAD) as usize]),
            _ if self == Self::INDEX => TypeKind::Index,
            _ => TypeKind::None,
        }
    }

    /// The parts of a type that is not encoded in its handle.
    #[inline]
    pub(super) fn compound(self, cx: &Context) -> Option<&TypeKind<'_>> {
        self.interned_id().map(|id| cx.interner().types.get(id))
    }

    #[inline]
    pub(crate) fn interned_id(self) -> Option<u32> {
        (self.tag() == INTERNED).then(|| self.0.get() - 1)
    }

    fn integer_signedness(self) -> Signedness {
        match (self.0.get() & PAYLOAD) >> 24 {
            0 => Signedness::Signless,
            1 => Signedness::Signed,
            _ => Signedness::Unsigned,
        }
    }

    /// The signedness of an integer type.
    #[inline]
    pub fn signedness(self) -> Option<Signedness> {
        self.is_integer().then(|| self.integer_signedness())
    }

    /// Whether this is an integer type of any signedness. `index` is not.
    #[inline]
    pub const fn is_integer(self) -> bool {
        self.tag() == INTEGER
    }

    /// Whether this is an integer type such as `i32`.
    #[inline]
    pub const fn is_signless_integer(self) -> bool {
        self.0.get() >> 24 == INTEGER << 2
    }

    /// Whether this is `index`.
    #[inline]
    pub const fn is_index(self) -> bool {
        self.0.get() == Self::INDEX.0.get()
    }

    /// Whether this is a float type.
    #[inline]
    pub const fn is_float(self) -> bool {
        self.tag() == FLOAT
    }

    /// Whether this is an integer type or `index`.
    #[inline]
    pub const fn is_int_or_index(self) -> bool {
        self.is_integer() || self.is_index()
    }

    /// Whether this is an integer type, `index` or a float type.
    #[inline]
    pub const fn is_number(self) -> bool {
        self.is_int_or_index() || self.is_float()
    }

    /// The format of a float type.
    #[inline]
    pub fn as_float(self) -> Option<FloatKind> {
        self.is_float().then(|| FloatKind::ALL[(self.0.get() & PAYLOAD) as usize])
    }

    /// The width of an integer or float type. `index` has none.
    #[inline]
    pub fn width(self) -> Option<u32> {
        if self.is_integer() { Some(self.0.get() & Self::MAX_INT_WIDTH) } else { self.as_float().map(FloatKind::width) }
    }

    /// The width of the type's constants: its [`width`](Self::width), or 64 for `index`.
    #[inline]
    pub fn constant_width(self) -> Option<u32> {
        if self.is_index() { Some(64) } else { self.width() }
    }

    /// The function type `(inputs) -> results`.
    pub fn function(cx: &Context, inputs: &[Type], results: &[Type]) -> Self {
        Self::new(cx, TypeKind::Function(FunctionType { inputs, results }))
    }

    /// The parts of a function type.
    #[inline]
    pub fn as_function(self, cx: &Context) -> Option<FunctionType<'_>> {
        if let TypeKind::Function(function) = self.compound(cx)? { Some(*function) } else { None }
    }

    /// The type of the parts of a complex type.
    pub fn as_complex(self, cx: &Context) -> Option<Type> {
        if let TypeKind::Complex(part) = self.compound(cx)? { Some(*part) } else { None }
    }

    /// The type that `def` defines, with the given parameters.
    pub fn dialect(cx: &Context, def: &'static TypeDef, params: &[Option<Attr>]) -> Self {
        Self::new(cx, TypeKind::Dialect(def, params))
    }

    /// The parameters of a type that `def` defines.
    #[inline]
    pub fn params<'a>(self, cx: &'a Context, def: &'static TypeDef) -> Option<&'a [Option<Attr>]> {
        match *self.compound(cx)? {
            TypeKind::Dialect(own, params) if own == def => Some(params),
            _ => None,
        }
    }

    /// The contents given to a type that is known by name.
    pub fn body(self, cx: &Context) -> Option<Attr> {
        cx.interner()
            .type_bodies
            .read()
            .unwrap_or_else(std::sync::PoisonError::into_inner)
            .get(&self)
            .map(|&(body, _)| body)
    }

    /// Gives contents, which may mention the type itself, to a type that is known by name.
    ///
    /// # Errors
    /// The type's earlier contents, if they differ.
    pub fn set_body(self, cx: &Context, body: Attr) -> Result<(), Attr> {
        let mut bodies = cx.interner().type_bodies.write().unwrap_or_else(std::sync::PoisonError::into_inner);
        let (first, count) = bodies.entry(self).or_insert((body, 0));
        if *first != body {
            return Err(*first);
        }
        *count += 1;
        Ok(())
    }

    /// Undoes one successful [`Self::set_body`]. The contents stay while anyone else has given them too.
    pub(crate) fn retract_body(self, cx: &Context) {
        let mut bodies = cx.interner().type_bodies.write().unwrap_or_else(std::sync::PoisonError::into_inner);
        match bodies.get_mut(&self) {
            Some((_, count)) if *count > 1 => *count -= 1,
            _ => _ = bodies.remove(&self),
        }
    }
}

impl Internable for Type {
    type Value<'a> = TypeKind<'a>;
    const CAPACITY: usize = PAYLOAD as usize;

    fn own<'a>(value: TypeKind<'_>, arena: &'a Arena) -> TypeKind<'a> {
        match value {
            TypeKind::Integer(width, signedness) => TypeKind::Integer(width, signedness),
            TypeKind::Index => TypeKind::Index,
            TypeKind::Float(kind) => TypeKind::Float(kind),
            TypeKind::None => TypeKind::None,
            TypeKind::Complex(part) => TypeKind::Complex(part),
            TypeKind::Function(FunctionType { inputs, results }) => {
                TypeKind::Function(FunctionType { inputs: arena.slice(inputs), results: arena.slice(results) })
            }
            TypeKind::Tuple(types) => TypeKind::Tuple(arena.slice(types)),
            TypeKind::Vector(VectorType { shape, scalable, element }) => {
                assert_eq!(shape.len(), scalable.len(), "a vector type needs one scalable flag for each dimension");
                TypeKind::Vector(VectorType { shape: arena.slice(shape), scalable: arena.slice(scalable), element })
            }
            TypeKind::Tensor(TensorType { shape, element, encoding }) => {
                TypeKind::Tensor(TensorType { shape: arena.slice(shape), element, encoding })
            }
            TypeKind::UnrankedTensor(element) => TypeKind::UnrankedTensor(element),
            TypeKind::MemRef(MemRefType { shape, element, layout, memory_space }) => {
                TypeKind::MemRef(MemRefType { shape: arena.slice(shape), element, layout, memory_space })
            }
            TypeKind::UnrankedMemRef(element, space) => TypeKind::UnrankedMemRef(element, space),
            TypeKind::Dialect(def, params) => TypeKind::Dialect(def, arena.slice(params)),
            TypeKind::Opaque(dialect, data) => TypeKind::Opaque(dialect, data),
        }
    }

    fn shorten<'a, 'b: 'a>(value: &'a TypeKind<'b>) -> &'a TypeKind<'a> {
        value
    }
}
