//! What `vector.transfer_read` and `vector.transfer_write` have in common.

use smallvec::SmallVec;
use tessir_core_dialects::destination::DestinationStyle;
use tessir_engine::arena::Values;
use tessir_engine::interfaces::{EffectKind, MemoryEffects, Precondition, Speculation};
use tessir_engine::interned::VectorType;
use tessir_engine::math::AffineMap;
use tessir_engine::{Body, Builder, Context, DYNAMIC, Effect, Op, Result, Scope, Type, Value};

use super::shapes::{Dim, Dims, dims_of, rank_of, vector_of, vector_type};
use super::verify::{expect_type, memory};
use super::{Flags, MaskOp, TransferReadOp, TransferWriteOp, mask_around};

/// For the `vector` dialect, which does not know `tensor`: builds the size of a tensor in one dimension.
pub struct BuildTensorSize(pub fn(&mut Builder<'_>, Value, usize) -> Value);

tessir_engine::interface!(BuildTensorSize);

/// A `vector.transfer_read` or a `vector.transfer_write`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Transfer {
    /// A read.
    Read(TransferReadOp),
    /// A write.
    Write(TransferWriteOp),
}

impl std::ops::Deref for Transfer {
    type Target = Op;

    fn deref(&self) -> &Op {
        match self {
            Self::Read(op) => op,
            Self::Write(op) => op,
        }
    }
}

impl From<TransferReadOp> for Transfer {
    fn from(op: TransferReadOp) -> Self {
        Self::Read(op)
    }
}

impl From<TransferWriteOp> for Transfer {
    fn from(op: TransferWriteOp) -> Self {
        Self::Write(op)
    }
}

macro_rules! either {
    ($transfer:expr, $op:ident => $value:expr) => {
        match $transfer {
            Transfer::Read($op) => $value,
            Transfer::Write($op) => $value,
        }
    };
}

impl Transfer {
    /// `op`, if it is a transfer.
    pub fn of(ir: &Body, op: Op) -> Option<Self> {
        op.cast(ir).map(Self::Read).or_else(|| op.cast(ir).map(Self::Write))
    }

    /// The memref or tensor.
    pub fn base(self, ir: &Body) -> Value {
        either!(self, op => op.base(ir))
    }

    /// The position of the base among the operands. The indices follow it.
    pub fn base_position(self) -> usize {
        usize::from(matches!(self, Self::Write(_)))
    }

    /// Where the slice starts in each dimension of the base.
    pub fn indices(self, ir: &Body) -> Values<'_> {
        either!(self, op => op.indices(ir))
    }

    /// For each dimension of the vector, the dimension of the base that it runs along, or 0 for a broadcast.
    pub fn permutation_map(self, ir: &Body) -> &AffineMap {
        either!(self, op => op.permutation_map(ir))
    }

    /// The permutation map as a list, with `None` for a broadcast.
    pub fn base_dims(self, ir: &Body) -> SmallVec<[Option<usize>; 4]> {
        self.permutation_map(ir).results().iter().map(|result| Some(result.as_dim()? as usize)).collect()
    }

    /// For each result of the map, whether the op promises that the slice ends inside the base.
    pub fn in_bounds(self, ir: &Body) -> Flags {
        either!(self, op => op.in_bounds(ir))
    }

    /// Sets [`Self::in_bounds`].
    pub fn set_in_bounds(self, ir: &mut Body, in_bounds: Flags) {
        either!(self, op => _ = op.set_in_bounds(ir, in_bounds));
    }

    /// Whether the slice may end outside the base.
    pub fn may_leave_bounds(self, ir: &Body) -> bool {
        self.in_bounds(ir).contains(&false)
    }

    /// The mask that is the op's own operand. Its dimensions are in the order of the base's.
    pub fn mask(self, ir: &Body) -> Option<Value> {
        either!(self, op => op.mask(ir))
    }

    /// Sets or removes [`Self::mask`].
    pub fn set_mask(self, ir: &mut Body, mask: Option<Value>) {
        const _: () = assert!(TransferReadOp::MASK == TransferWriteOp::MASK);
        ir.set_operand_group(*self, TransferReadOp::MASK, mask.as_slice());
    }

    /// The `vector.mask` that holds the op.
    pub fn masking_op(self, ir: &Body) -> Option<MaskOp> {
        mask_around(ir, *self)
    }

    /// Whether it has a mask of its own or is inside a `vector.mask`.
    pub fn is_masked(self, ir: &Body) -> bool {
        self.mask(ir).is_some() || self.masking_op(ir).is_some()
    }

    /// The padding of a read.
    pub fn padding(self, ir: &Body) -> Option<Value> {
        match self {
            Self::Read(op) => Some(op.padding(ir)),
            Self::Write(_) => None,
        }
    }

    /// The vector that is read or written.
    pub fn vector(self, ir: &Body) -> Value {
        match self {
            Self::Read(op) => op.vector(ir),
            Self::Write(op) => op.value_to_store(ir),
        }
    }

    /// The type of [`Self::vector`].
    pub fn vector_type(self, ir: &Body) -> VectorType<'_> {
        vector_of(ir, self.vector(ir))
    }

    /// Whether the base is a tensor.
    pub fn is_on_tensor(self, ir: &Body) -> bool {
        self.base(ir).ty(ir).is_tensor(ir)
    }

    /// The size of the slice in each dimension of the base.
    pub fn chunk(self, ir: &Body) -> Dims {
        let mut chunk: Dims = smallvec::smallvec![Dim::UNIT; self.indices(ir).len()];
        for (along, dim) in self.base_dims(ir).into_iter().zip(dims_of(ir, self.vector(ir).ty(ir))) {
            if let Some(along) = along {
                chunk[along] = dim;
            }
        }
        chunk
    }

    /// Whether constant indices and static sizes show that the slice is inside the base along its dimension `along`.
    pub fn fits(self, ir: &Body, along: usize) -> bool {
        let size = self.base(ir).ty(ir).shape(ir).map_or(DYNAMIC, |shape| shape[along]);
        let extent = self.chunk(ir)[along];
        let start = self.indices(ir).at(along).constant_i64(ir).filter(|&start| start >= 0 && !extent.scalable);
        start.and_then(|start| start.checked_add(extent.size)).is_some_and(|end| end <= size)
    }

    /// Whether every element of the base is known to be transferred.
    pub fn covers_base(self, ir: &Body) -> bool {
        let shape = self.base(ir).ty(ir).shape(ir).unwrap_or_default();
        !self.is_masked(ir)
            && self.indices(ir).all(|index| index.constant_i64(ir) == Some(0))
            && self.chunk(ir).iter().zip(shape).all(|(dim, &size)| size != DYNAMIC && dim.size >= size)
    }

    /// Whether the two, which have one base or bases of one shape, are known to touch no common element.
    pub fn is_disjoint_from(self, ir: &Body, other: Self) -> bool {
        let starts = self.indices(ir).zip(other.indices(ir));
        let extents = self.chunk(ir).into_iter().zip(other.chunk(ir));
        starts.zip(extents).any(|((own, theirs), (own_extent, their_extent))| {
            let Some((own, theirs)) = own.constant_i64(ir).zip(theirs.constant_i64(ir)) else { return false };
            let first = if own < theirs { own_extent } else { their_extent };
            !first.scalable && own.abs_diff(theirs) >= first.size as u64
        })
    }
}

impl TransferWriteOp {
    /// Builds a write, with a result if `base` is a tensor.
    pub fn create(
        b: &mut Builder<'_>,
        value: Value,
        base: Value,
        indices: &[Value],
        mask: Option<Value>,
        map: &AffineMap,
        in_bounds: Flags,
    ) -> Self {
        let result = Some(base.ty(b)).filter(|ty| ty.is_tensor(b));
        Self::build(b, result, value, base, indices, mask, map, in_bounds)
    }
}

/// The map of a transfer that names none: the vector runs along the last dimensions of the base.
pub fn default_transfer_map(cx: &Context, base: Type, vector: Type) -> Option<AffineMap> {
    let base_rank = rank_of(cx, base);
    let rank = rank_of(cx, vector).checked_sub(rank_of(cx, base.element(cx)?))?;
    if base_rank == 0 && rank == 1 && vector.shape(cx)? == [1] {
        return Some(AffineMap::constant(0));
    }
    (rank <= base_rank).then(|| AffineMap::minor_identity(base_rank as u32, rank as u32))
}

/// The type of a transfer's mask: the dimensions of the vector that are no broadcasts, in the order of the base's.
pub fn transfer_mask_type(cx: &Context, vector: Type, map: &AffineMap) -> Type {
    let along = map.results().iter().zip(dims_of(cx, vector));
    let mut along: SmallVec<[(u32, Dim); 4]> =
        along.filter_map(|(result, dim)| Some((result.as_dim()?, dim))).collect();
    along.sort_by_key(|entry| entry.0);
    let dims: Dims = along.iter().map(|entry| entry.1).collect();
    vector_type(cx, if dims.is_empty() { &[Dim::UNIT] } else { &dims }, Type::I1)
}

fn report_on(ir: &Body, base: Value, kind: EffectKind, report: &mut dyn FnMut(Effect)) {
    if !base.ty(ir).is_tensor(ir) {
        report(Effect { kind, value: Some(base) });
    }
}

pub(super) const READS_FIRST: MemoryEffects =
    MemoryEffects(|ir, op, report| report_on(ir, op.operand(ir, 0), EffectKind::Read, report));
pub(super) const WRITES_FIRST: MemoryEffects =
    MemoryEffects(|ir, op, report| report_on(ir, op.operand(ir, 0), EffectKind::Write, report));
pub(super) const WRITES_SECOND: MemoryEffects =
    MemoryEffects(|ir, op, report| report_on(ir, op.operand(ir, 1), EffectKind::Write, report));
pub(super) const INTO_FIRST: DestinationStyle = DestinationStyle { inits: |_, _| 0..1 };
pub(super) const INTO_SECOND: DestinationStyle = DestinationStyle { inits: |_, _| 1..2 };
pub(super) const ON_TENSOR: Speculation =
    Speculation(|ir, op| Transfer::of(ir, op).is_some_and(|transfer| transfer.is_on_tensor(ir)));

/// A transfer checks only the dimensions that it runs along and does not call in bounds, and only at their ends.
pub(super) const STAYS_INSIDE: Precondition = Precondition(|ir, op, _| {
    let Some(transfer) = Transfer::of(ir, op) else { return false };
    let checked = transfer.base_dims(ir).into_iter().zip(transfer.in_bounds(ir));
    let checked: SmallVec<[usize; 4]> = checked.filter_map(|(along, promised)| along.filter(|_| !promised)).collect();
    transfer.indices(ir).enumerate().all(|(along, index)| {
        transfer.fits(ir, along) || checked.contains(&along) && index.constant_i64(ir).is_some_and(|start| start >= 0)
    })
});

/// The bits in a row of `ty`, or in `ty` itself if it is no vector.
fn row_bits(cx: &Context, ty: Type) -> Option<i128> {
    let element = ty.element_or_self(cx);
    let bits = element.as_complex(cx).map_or(element.constant_width(), |part| Some(2 * part.constant_width()?))?;
    Some(i128::from(bits) * i128::from(ty.shape(cx).and_then(<[i64]>::last).copied().unwrap_or(1)))
}

fn verify_map(ir: &Body, transfer: Transfer, results: usize) -> Result {
    let map = transfer.permutation_map(ir);
    let rank = transfer.indices(ir).len();
    let problem = if map.num_results() != results {
        format!("needs a permutation_map with {results} results, but has {}", map.num_results())
    } else if map.num_symbols() != 0 || map.num_inputs() != rank {
        format!("needs a permutation_map of {rank} dimensions, as its base has, and no symbols")
    } else if !map.results().iter().all(|result| result.as_dim().is_some() || result.as_constant() == Some(0)) {
        "needs a permutation_map whose results are dimensions or 0".to_owned()
    } else if !transfer.base_dims(ir).iter().flatten().all({
        let mut seen: Flags = smallvec::smallvec![false; rank];
        move |&along| !std::mem::replace(&mut seen[along], true)
    }) {
        "needs a permutation_map that names no dimension twice".to_owned()
    } else if transfer.in_bounds(ir).len() != results {
        format!("needs {results} entries in in_bounds, but has {}", transfer.in_bounds(ir).len())
    } else {
        return Ok(());
    };
    Err(transfer.error(ir, problem))
}

fn verify(ir: &Body, transfer: Transfer) -> Result {
    let base = transfer.base(ir).ty(ir);
    let vector = transfer.vector(ir).ty(ir);
    let element = base.element_or_self(ir);
    memory::check_index_count(ir, *transfer, base, transfer.indices(ir).len())?;
    let refuse = |why: &str| {
        let message = format!("cannot transfer '{}' with '{}': {why}", vector.display(ir), base.display(ir));
        Err(transfer.error(ir, message))
    };
    if transfer.attr(ir, "masked").is_some() {
        return Err(transfer.error(ir, "has the attribute 'masked'; write its opposite as 'in_bounds'"));
    }
    if row_bits(ir, vector).zip(row_bits(ir, element)).is_some_and(|(row, unit)| unit != 0 && row % unit != 0) {
        return refuse("a row of the vector is not a whole number of elements");
    }
    let Some(results) = rank_of(ir, vector).checked_sub(rank_of(ir, element)) else {
        return refuse("the elements have a higher rank than the vector");
    };
    verify_map(ir, transfer, results)?;
    let Some(mask) = transfer.mask(ir) else { return Ok(()) };
    if element.as_vector(ir).is_some() {
        return refuse("there can be no mask where the elements are vectors");
    }
    expect_type(ir, *transfer, "mask", transfer_mask_type(ir, vector, transfer.permutation_map(ir)), mask)
}

pub(super) fn verify_read(op: TransferReadOp, ir: &Scope<'_>) -> Result {
    verify(ir, op.into())?;
    let element = op.base(ir).ty(ir).element_or_self(ir);
    if element.as_complex(ir).is_some() || element.is_memref(ir) {
        return Err(op.error(ir, format_args!("cannot read '{}', which no vector can hold", element.display(ir))));
    }
    expect_type(ir, *op, "padding", element, op.padding(ir))
}

pub(super) fn verify_write(op: TransferWriteOp, ir: &Scope<'_>) -> Result {
    verify(ir, op.into())?;
    if Transfer::from(op).base_dims(ir).contains(&None) {
        return Err(op.error(ir, "cannot broadcast: each result of its permutation_map must be a dimension"));
    }
    memory::check_updated(ir, *op, op.base(ir))
}
