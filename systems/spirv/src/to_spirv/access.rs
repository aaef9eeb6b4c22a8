//! Finding, reading and writing an element of a memref.
//!
//! A memref is a pointer to the start of its whole buffer. A logical pointer cannot be moved, so an access looks
//! through the views that its memref was made by, and works out the position in the buffer.

use smallvec::SmallVec;
use tessir_core_dialects::memref;
use tessir_engine::{Body, DYNAMIC, Op, OpKind, Type, Value};
use tessir_spirv_dialects::spirv::spec::{MemorySemantics, Scope, StorageClass};
use tessir_spirv_dialects::spirv::*;

use super::Lowering;
use super::numbers::Upper;

/// Where an element is.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// Points to the cell that holds it.
    pub pointer: Value,
    pub cell: Type,
    pub class: StorageClass,
    /// The element's type before conversion.
    pub source: Type,
    /// The position of its lowest bit, if it shares the cell.
    pub shift: Option<Value>,
}

impl Place {
    /// Whether other invocations can reach it.
    pub fn is_shared(self) -> bool {
        !matches!(self.class, StorageClass::Function | StorageClass::Private)
    }

    pub fn scope(self) -> Scope {
        if self.class == StorageClass::Workgroup { Scope::Workgroup } else { Scope::Device }
    }
}

/// The memref that `op` is a view of.
pub(super) fn viewed(ir: &Body, op: Op) -> Option<Value> {
    let views = [
        memref::CastOp::DEF,
        memref::ReinterpretCastOp::DEF,
        memref::SubViewOp::DEF,
        memref::CollapseShapeOp::DEF,
        memref::ExpandShapeOp::DEF,
        memref::TransposeOp::DEF,
        memref::AssumeAlignmentOp::DEF,
    ];
    views.contains(&op.def(ir)).then(|| op.operand(ir, 0))
}

/// The memrefs from `memref` back to the one that is no view.
fn chain(ir: &Body, memref: Value) -> SmallVec<[Value; 2]> {
    // In a block that nothing reaches, a view can be its own source.
    const MOST_VIEWS: usize = 1024;
    std::iter::successors(Some(memref), |value| viewed(ir, value.defining_op(ir)?)).take(MOST_VIEWS).collect()
}

/// A sum of products, each of a constant and of values of the type `index`.
#[derive(Clone)]
struct Sum(Vec<(i64, Vec<Value>)>);

impl Sum {
    fn constant(value: i64) -> Option<Self> {
        (value != DYNAMIC).then(|| Self(vec![(value, Vec::new())]))
    }

    /// The entries of a list whose dynamic ones are `values`.
    fn mixed(known: &[i64], mut values: impl Iterator<Item = Value>) -> Vec<Option<Self>> {
        known.iter().map(|&own| Self::constant(own).or_else(|| Some(Self(vec![(1, vec![values.next()?])])))).collect()
    }

    fn times(&self, other: &Self) -> Self {
        let pairs =
            self.0.iter().flat_map(|a| other.0.iter().map(move |b| (a.0.wrapping_mul(b.0), [&a.1[..], &b.1].concat())));
        Self(pairs.collect())
    }
}

/// The offset and the strides of a memref, where they are known.
type Layout = (Option<Sum>, Vec<Option<Sum>>);

/// What the view `op` makes of the layout of its source.
fn derive(ir: &Body, op: Op, (offset, strides): Layout) -> Layout {
    if let Some(cast) = op.cast::<memref::ReinterpretCastOp>(ir) {
        let offset = Sum::mixed(cast.static_offsets(ir), cast.offsets(ir)).pop().flatten();
        return (offset, Sum::mixed(cast.static_strides(ir), cast.strides(ir)));
    }
    let Some(view) = op.cast::<memref::SubViewOp>(ir) else {
        let keeps_axes = op.is::<memref::CastOp>(ir) || op.is::<memref::AssumeAlignmentOp>(ir);
        return (offset, if keeps_axes { strides } else { Vec::new() });
    };
    let scaled = |factors: Vec<Option<Sum>>| -> Vec<Option<Sum>> {
        factors.iter().zip(&strides).map(|(factor, stride)| Some(factor.as_ref()?.times(stride.as_ref()?))).collect()
    };
    let starts = scaled(Sum::mixed(view.static_offsets(ir), view.offsets(ir)));
    let offset = starts.into_iter().fold(offset, |sum, start| Some(Sum([sum?.0, start?.0].concat())));
    let mut shape = view.result(ir).ty(ir).shape(ir).unwrap_or_default().iter().peekable();
    // Where several axes of size 1 could be the dropped one, the choice does not matter: the index is 0.
    let steps = scaled(Sum::mixed(view.static_strides(ir), view.strides(ir))).into_iter().zip(view.static_sizes(ir));
    (offset, steps.filter(|(_, size)| shape.next_if_eq(size).is_some()).map(|step| step.0).collect())
}

/// The offset and the strides of the first of `chain`.
fn layout(ir: &Body, chain: &[Value]) -> Option<(Sum, Vec<Sum>)> {
    let mut layout: Layout = (None, Vec::new());
    for (depth, value) in chain.iter().rev().enumerate() {
        if depth > 0 {
            layout = derive(ir, value.defining_op(ir)?, layout);
        }
        let (strides, offset) = value.ty(ir).as_memref(ir)?.strides_and_offset(ir)?;
        layout.1.resize(strides.len(), None);
        let strides = strides.iter().zip(layout.1).map(|(&stride, derived)| Sum::constant(stride).or(derived));
        layout = (Sum::constant(offset).or(layout.0), strides.collect());
    }
    Some((layout.0?, layout.1.into_iter().collect::<Option<_>>()?))
}

impl Lowering<'_> {
    fn product(&mut self, a: Value, b: Value) -> Value {
        match (a.constant_i64(self), b.constant_i64(self)) {
            (Some(0), _) | (_, Some(1)) => a,
            (_, Some(0)) | (Some(1), _) => b,
            _ => self.same::<IMulOp>(&[a, b]),
        }
    }

    fn sum(&mut self, a: Value, b: Value) -> Value {
        match (a.constant_i64(self), b.constant_i64(self)) {
            (_, Some(0)) => a,
            (Some(0), _) => b,
            _ => self.same::<IAddOp>(&[a, b]),
        }
    }

    fn evaluate(&mut self, sum: &Sum) -> Value {
        let mut total = None;
        for (constant, factors) in &sum.0 {
            let mut term = self.int(self.index_type(), *constant);
            for &factor in factors {
                let factor = self.value(factor);
                term = self.product(factor, term);
            }
            total = Some(total.map_or(term, |total| self.sum(total, term)));
        }
        total.unwrap_or_else(|| self.int(self.index_type(), 0))
    }

    /// The type of the cells of `memref`'s buffer and their storage class, if its elements can be found.
    pub(super) fn cells(&mut self, memref: Value) -> Option<(Type, StorageClass)> {
        let chain = chain(self, memref);
        let why = "its memref has a stride or an offset that is not known; index a memref of one dimension instead";
        self.require(layout(self, &chain).is_some(), why)?;
        let root = chain[chain.len() - 1];
        let source = memref.ty(self).element(self)?;
        self.require_types(&[root.ty(self)])?;
        let Some(SpirvType::Pointer(held, class)) = SpirvType::of(self.cx(), self.value(root).ty(self)) else {
            return None;
        };
        let mut parts = std::iter::successors(Some(held), |&ty| element_at(self, ty, 0));
        let cell = parts.find(|&ty| SpirvType::of(self, ty).is_none())?;
        self.require_all(Requirement::of_type(self, pointer(self, cell, class)))?;
        if cell.is_integer() {
            self.require_bits(source)?;
        }
        Some((cell, class))
    }

    /// Builds the address of an element.
    pub(super) fn place(&mut self, memref: Value, indices: &[Value]) -> Option<Place> {
        self.place_after(memref, indices, 0)
    }

    /// Builds the address of what lies `distance` elements after an element.
    pub(super) fn place_after(&mut self, memref: Value, indices: &[Value], distance: u32) -> Option<Place> {
        let (cell, class) = self.cells(memref)?;
        let chain = chain(self, memref);
        let (offset, strides) = layout(self, &chain)?;
        let source = memref.ty(self).element(self)?;
        let base = self.value(chain[chain.len() - 1]);
        let zero = self.int(self.index_type(), 0);
        let mut position =
            if indices.is_empty() && offset.0.iter().all(|term| term.0 == 0) { zero } else { self.evaluate(&offset) };
        for (&index, stride) in indices.iter().zip(&strides) {
            let index = self.value(index);
            let stride = self.evaluate(stride);
            let step = self.product(index, stride);
            position = self.sum(step, position);
        }
        if distance > 0 {
            position = self.with_int::<IAddOp>(position, distance.into());
        }
        let bits = self.target.stored_bits(source.element_or_self(self)).filter(|&bits| cell == Type::I32 && bits < 32);
        let shift = bits.map(|bits| {
            let within = self.with_int::<UModOp>(position, (32 / bits).into());
            position = self.with_int::<UDivOp>(position, (32 / bits).into());
            let within = self.resize(within, Type::I32, Upper::Zero);
            self.with_int::<IMulOp>(within, bits.into())
        });
        let ty = pointer(self, cell, class);
        let pointer = match SpirvType::of(self, pointee(self, base.ty(self))?) {
            Some(SpirvType::Struct(_)) => {
                // The member of a struct is chosen by 32 bits.
                let member = if zero.ty(self) == Type::I32 { zero } else { self.int(Type::I32, 0) };
                AccessChainOp::emit(self, ty, base, &[member, position])
            }
            Some(_) => AccessChainOp::emit(self, ty, base, &[position]),
            None => PtrAccessChainOp::emit(self, ty, base, position, &[]),
        };
        Some(Place { pointer, cell, class, source, shift })
    }

    /// The element at `place`, of the contents of its cell.
    pub(super) fn unpack(&mut self, place: Place, cell: Value) -> Value {
        let ty = self.ty(place.source).unwrap_or(place.cell);
        let bits = place.shift.map_or(cell, |shift| self.same::<ShiftRightLogicalOp>(&[cell, shift]));
        match () {
            () if ty == place.cell => bits,
            () if ty.is_float() => self.bits_to_float(bits, place.source.element_or_self(self), ty),
            () => self.resize(bits, ty, Upper::Zero),
        }
    }

    /// `value` as the contents of the cell at `place`, with zeros for its neighbours.
    pub(super) fn pack(&mut self, place: Place, value: Value) -> Value {
        let ty = value.ty(self);
        let source = place.source.element_or_self(self);
        let bits = match () {
            () if ty == place.cell => value,
            () if ty == Type::I1 => self.bool_to_int(value, place.cell, Upper::Zero),
            () => {
                let bits = if ty.is_float() { self.float_to_bits(value, source) } else { value };
                self.resize(bits, place.cell, Upper::Zero)
            }
        };
        let Some(shift) = place.shift else { return bits };
        let bits = self.with_int::<BitwiseAndOp>(bits, self.mask(place));
        self.same::<ShiftLeftLogicalOp>(&[bits, shift])
    }

    fn mask(&self, place: Place) -> i64 {
        (1 << self.target.stored_bits(place.source.element_or_self(self)).unwrap_or(0)) - 1
    }

    /// The bits of the cell at `place` that belong to other elements.
    fn neighbours(&mut self, place: Place, shift: Value) -> Value {
        let mask = self.int(Type::I32, self.mask(place));
        let own = self.same::<ShiftLeftLogicalOp>(&[mask, shift]);
        self.same::<NotOp>(&[own])
    }

    /// The contents `cell`, with `value` for the element at `place`.
    pub(super) fn merge(&mut self, place: Place, cell: Value, value: Value) -> Value {
        let packed = self.pack(place, value);
        let Some(shift) = place.shift else { return packed };
        let neighbours = self.neighbours(place, shift);
        let kept = self.same::<BitwiseAndOp>(&[cell, neighbours]);
        self.same::<BitwiseOrOp>(&[kept, packed])
    }

    /// Writes an element. Returns the store, if one does it.
    pub(super) fn write(&mut self, place: Place, value: Value) -> Option<StoreOp> {
        let contents = match place.shift {
            // Another invocation may be writing a neighbour.
            Some(shift) if place.is_shared() => {
                let packed = self.pack(place, value);
                let neighbours = self.neighbours(place, shift);
                AtomicAndOp::build(self, place.pointer, neighbours, place.scope(), MemorySemantics::RELAXED);
                AtomicOrOp::build(self, place.pointer, packed, place.scope(), MemorySemantics::RELAXED);
                return None;
            }
            Some(_) => {
                let cell = LoadOp::emit(self, place.pointer);
                self.merge(place, cell, value)
            }
            None => self.pack(place, value),
        };
        Some(StoreOp::build(self, place.pointer, contents))
    }
}
