//! The interface and the typed view of all structured ops.

use std::ops::Range;

use smallvec::SmallVec;
use tessir_core_dialects::destination::DestinationStyle;
use tessir_core_dialects::mixed::{self, MixedList, StaticList};
use tessir_engine::arena::Values;
use tessir_engine::interfaces::{EffectKind, MemoryEffects, Precondition, Speculation};
use tessir_engine::math::AffineMap;
use tessir_engine::*;

use super::{IndexOp, IteratorType, YieldOp};

/// The kind of each loop of an op.
pub type IteratorTypes = SmallVec<[IteratorType; 16]>;

/// An `affine_map` attribute for each operand of an op.
pub type MapAttrs = SmallVec<[Attr; 8]>;

/// A map for each operand of an op, from its loops to the operand's indices.
pub type Maps<'a> = SmallVec<[&'a AffineMap; 8]>;

/// For an op that is a perfect nest of loops. Its operands are its inputs and then its inits. Its one block takes an
/// element of each, and yields the new element of each init. Query it through [`LinalgOp`].
pub struct Structured {
    /// The number of its inputs.
    pub num_inputs: fn(&Body, Op) -> usize,
    /// Its indexing maps.
    pub maps: fn(&Body, Op) -> MapAttrs,
    /// The kinds of its loops.
    pub iterator_types: fn(&Body, Op) -> IteratorTypes,
}

interface!(Structured);

/// A typed view of any verified op that is [`Structured`]. Operands are named by their positions.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct LinalgOp(Op);

impl std::ops::Deref for LinalgOp {
    type Target = Op;

    #[inline]
    fn deref(&self) -> &Op {
        &self.0
    }
}

impl From<LinalgOp> for Op {
    fn from(op: LinalgOp) -> Self {
        op.0
    }
}

impl LinalgOp {
    /// Views `op`, if it is structured.
    #[inline]
    pub fn of(ir: &Body, op: Op) -> Option<Self> {
        op.interface::<Structured>(ir).map(|_| Self(op))
    }

    /// Views `op`, which must be structured.
    #[inline]
    pub fn wrap(op: impl Into<Op>) -> Self {
        Self(op.into())
    }

    /// The structured op that gives `value`.
    pub fn defining(ir: &Body, value: Value) -> Option<Self> {
        Self::of(ir, value.defining_op(ir)?)
    }

    #[inline]
    fn structure(self, ir: &Body) -> &Structured {
        self.0.interface(ir).expect("the op is structured")
    }

    /// The number of its inputs.
    #[inline]
    pub fn num_inputs(self, ir: &Body) -> usize {
        (self.structure(ir).num_inputs)(ir, self.0)
    }

    /// The positions of its inits among the operands.
    pub fn init_range(self, ir: &Body) -> Range<usize> {
        self.num_inputs(ir)..self.operands(ir).len()
    }

    /// The operands that it only reads.
    pub fn inputs(self, ir: &Body) -> Values<'_> {
        self.operands(ir).slice(..self.num_inputs(ir))
    }

    /// The operands that it writes, or that its results start from.
    pub fn inits(self, ir: &Body) -> Values<'_> {
        self.operands(ir).slice(self.num_inputs(ir)..)
    }

    /// Its indexing maps, as attributes.
    pub fn map_attrs(self, ir: &Body) -> MapAttrs {
        (self.structure(ir).maps)(ir, self.0)
    }

    /// Its indexing maps.
    pub fn maps(self, ir: &Body) -> Maps<'_> {
        self.maps_in(ir, ir)
    }

    /// As [`Self::maps`], borrowed from the context alone, so that they can be kept while building.
    pub fn maps_in<'c>(self, cx: &'c Context, ir: &Body) -> Maps<'c> {
        self.map_attrs(ir).iter().filter_map(|map| map.as_affine_map(cx)).collect()
    }

    /// The kinds of its loops.
    pub fn iterator_types(self, ir: &Body) -> IteratorTypes {
        (self.structure(ir).iterator_types)(ir, self.0)
    }

    /// The number of its loops.
    pub fn num_loops(self, ir: &Body) -> usize {
        self.iterator_types(ir).len()
    }

    /// Whether none of its loops is a reduction.
    pub fn is_all_parallel(self, ir: &Body) -> bool {
        !self.iterator_types(ir).contains(&IteratorType::Reduction)
    }

    /// The block of its body.
    pub fn payload(self, ir: &Body) -> Block {
        self.region(ir, 0).entry(ir).expect("a structured op has a block")
    }

    /// The last op of its body.
    pub fn yield_op(self, ir: &Body) -> YieldOp {
        YieldOp::wrap(self.payload(ir).last(ir).expect("the block ends with a yield"))
    }

    /// The argument that holds an element of `operand`.
    pub fn element(self, ir: &Body, operand: usize) -> Value {
        self.payload(ir).arg(ir, operand)
    }

    /// Whether the body uses the elements of `operand`.
    pub fn payload_uses(self, ir: &Body, operand: usize) -> bool {
        !self.element(ir, operand).is_unused(ir)
    }

    /// Whether the init at the position `operand` may show in what the op leaves there: the body uses it, or the loops
    /// may not reach each of its elements.
    pub fn depends_on_init(self, ir: &Body, operand: usize) -> bool {
        self.payload_uses(ir, operand) || !self.writes_all_of(ir, operand)
    }

    /// Whether the loops are known to reach each element of the init at the position `operand`.
    pub fn writes_all_of(self, ir: &Body, operand: usize) -> bool {
        let map = self.maps(ir)[operand];
        let shape = shape_of(ir, self.operand(ir, operand));
        let mut is_spanned = SmallVec::<[bool; 16]>::from_elem(false, map.num_dims() as usize);
        let covers = map.results().iter().zip(shape).all(|(index, &size)| match index.as_dim() {
            Some(dim) => !std::mem::replace(&mut is_spanned[dim as usize], true),
            None => size == 1,
        });
        covers
            && (!is_spanned.contains(&false)
                || self.static_ranges(ir).iter().zip(is_spanned).all(|(&range, is_spanned)| is_spanned || range > 0))
    }

    /// Whether it is known that no two iterations reach the same element of the init at the position `operand`.
    pub fn writes_once(self, ir: &Body, operand: usize) -> bool {
        let indices = self.maps(ir)[operand].results();
        let tells_apart = |dim: usize| indices.iter().any(|index| index.as_dim() == Some(dim as u32));
        self.static_ranges(ir).iter().enumerate().all(|(dim, &range)| range == 1 || tells_apart(dim))
    }

    /// The ops of its body that give the counters of its loops.
    pub fn index_ops(self, ir: &Body) -> impl Iterator<Item = IndexOp> {
        self.payload(ir).ops(ir).filter_map(|op| op.cast(ir))
    }

    /// Whether its body uses the counters of its loops.
    pub fn uses_indices(self, ir: &Body) -> bool {
        self.index_ops(ir).next().is_some()
    }

    /// Whether it works on tensors, and not on memrefs.
    pub fn is_on_tensors(self, ir: &Body) -> bool {
        self.operands(ir).types().any(|ty| ty.is_tensor(ir))
    }

    /// Whether it works on memrefs, and not on tensors.
    pub fn is_on_buffers(self, ir: &Body) -> bool {
        self.operands(ir).types().any(|ty| ty.is_memref(ir))
    }

    /// For each loop, the first operand that it indexes by itself, and the dimension of that.
    pub fn loop_sources(self, ir: &Body) -> SmallVec<[(usize, usize); 8]> {
        loop_sources(&self.maps(ir)).into_iter().map(|source| source.expect("each loop has a bound")).collect()
    }

    /// For each loop, the size at its [source](Self::loop_sources), which may be [`DYNAMIC`].
    pub fn static_ranges(self, ir: &Body) -> StaticList {
        self.loop_sources(ir).iter().map(|&(operand, dim)| shape_of(ir, self.operand(ir, operand))[dim]).collect()
    }

    /// Builds the number of iterations of each loop: the size at its [source](Self::loop_sources).
    pub fn loop_bounds(self, b: &mut Builder<'_>) -> MixedList {
        let sources = self.loop_sources(b);
        let mut order: SmallVec<[usize; 8]> = (0..sources.len()).collect();
        order.sort_unstable_by_key(|&position| sources[position]);
        let mut bounds = MixedList::from_elem(mixed::index(b, 0), sources.len());
        for position in order {
            let (operand, dim) = sources[position];
            let operand = self.operand(b, operand);
            bounds[position] = crate::tensor::dim(b, operand, dim);
        }
        bounds
    }
}

pub(super) fn loop_sources(maps: &[&AffineMap]) -> SmallVec<[Option<(usize, usize)>; 8]> {
    let mut sources =
        SmallVec::<[Option<(usize, usize)>; 8]>::from_elem(None, maps.first().map_or(0, |map| map.num_dims() as usize));
    for (operand, map) in maps.iter().enumerate() {
        for (dim, index) in map.results().iter().enumerate() {
            if let Some(position) = index.as_dim() {
                sources[position as usize].get_or_insert((operand, dim));
            }
        }
    }
    sources
}

/// The shape that a structured op sees in an operand. A scalar has none, and a vector counts as one.
#[inline]
pub fn shape_of(ir: &Body, operand: Value) -> &[i64] {
    indexed_shape(ir, operand.ty(ir))
}

#[inline]
pub(super) fn indexed_shape(cx: &Context, ty: Type) -> &[i64] {
    if ty.as_vector(cx).is_some() { &[] } else { ty.shape(cx).unwrap_or_default() }
}

/// The type of the argument that a structured op's block has for an operand of type `ty`.
#[inline]
pub(super) fn element_type(cx: &Context, ty: Type) -> Type {
    if ty.is_number() || ty.as_vector(cx).is_some() { ty } else { ty.element_or_self(cx) }
}

/// A type that no IR holds. Its parameters are a key, and its body what was made for that, which the context thereby
/// keeps.
static MEMO: TypeDef = TypeDef::new(&builtin::DIALECT, "builtin.maps", |p| Err(p.error("expected a type")), |_, _| {});

/// What `make` gives, which must follow from `key`. It is made once in a context.
pub(super) fn memoized(cx: &Context, key: &[Option<Attr>], make: impl FnOnce() -> Attr) -> Attr {
    let key = Type::dialect(cx, &MEMO, key);
    key.body(cx).unwrap_or_else(|| {
        let made = make();
        // Threads that race here set the same body.
        _ = key.set_body(cx, made);
        made
    })
}

/// The attribute of the identity map of `rank` dimensions.
pub fn identity_map(cx: &Context, rank: usize) -> Attr {
    let key = [Some(Attr::int(cx, Type::I64, rank as i64))];
    memoized(cx, &key, || Attr::affine_map(cx, &AffineMap::identity(rank as u32)))
}

pub(super) const DESTINATION: DestinationStyle = DestinationStyle { inits: |ir, op| LinalgOp(op).init_range(ir) };

pub(super) const EFFECTS: MemoryEffects = MemoryEffects(|ir, op, report| {
    if !op.results(ir).is_empty() {
        return;
    }
    let op = LinalgOp(op);
    let num_inputs = op.num_inputs(ir);
    for (position, operand) in op.operands(ir).enumerate().filter(|(_, operand)| operand.ty(ir).is_memref(ir)) {
        if position < num_inputs || op.payload_uses(ir, position) {
            report(Effect { kind: EffectKind::Read, value: Some(operand) });
        }
        if position >= num_inputs {
            report(Effect { kind: EffectKind::Write, value: Some(operand) });
        }
    }
});

pub(super) const ON_TENSORS: Speculation = Speculation(|ir, op| LinalgOp(op).is_on_tensors(ir));

/// Dynamic sizes of different operands may agree only where the program runs the op.
pub(super) const SIZES_AGREE: Precondition = Precondition(|ir, op, _| {
    let shapes = || op.operands(ir).map(|operand| shape_of(ir, operand));
    !shapes().any(|shape| shape.contains(&DYNAMIC))
        || shapes().filter(|shape| !shape.is_empty()).count() == 1
            && LinalgOp(op).maps(ir).iter().all(|map| map.is_projected_permutation(false))
});
