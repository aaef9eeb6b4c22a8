//! Transfers that are no single access, as loops or sequences of smaller ones.

use smallvec::SmallVec;
use tessir_core_dialects::{arith, memref};
use tessir_engine::arena::ValueList;
use tessir_engine::math::AffineMap;
use tessir_engine::{Body, Builder, DYNAMIC, Patterns, Type, Value};
use tessir_vector_dialects::vector::shapes::{Dims, dims_of, part_type, rank_of, vector_type};
use tessir_vector_dialects::vector::{CreateMaskOp, TransferWriteOp, TransposeOp, TypeCastOp, build};
use tessir_vector_dialects::vector::{ExtractOp, Flags, FromElementsOp, InsertOp, Transfer, TransferReadOp};

use super::rows::{assemble, unrollable};
use super::transfer_maps::is_in_order;
use super::transfer_parts::{count_to, guarded, has_sizes, is_inside, scratch, size_of};
use super::transfer_rows::is_one_access;

/// How transfers are taken apart.
#[derive(Clone, Copy)]
pub struct LoopOptions {
    /// Whether dimensions are unrolled. Otherwise loops run over them, with the vector in a buffer on the stack.
    pub full_unroll: bool,
    /// The highest rank of a transfer that stays.
    pub target_rank: usize,
    /// Whether transfers on tensors are taken apart too.
    pub lower_tensors: bool,
    /// Whether the write of a transpose that makes a scalable dimension the first becomes a loop over that.
    pub lower_scalable: bool,
}

impl Default for LoopOptions {
    fn default() -> Self {
        Self { full_unroll: false, target_rank: 1, lower_tensors: false, lower_scalable: false }
    }
}

/// Adds the patterns for transfers that run along dimensions of their base in order.
pub fn add(patterns: &mut Patterns, options: LoopOptions) {
    patterns.add(move |op: TransferReadOp, b| lower(op.into(), b, options));
    patterns.add(move |op: TransferWriteOp, b| lower(op.into(), b, options));
}

/// A transfer, or the part of one that is left at some values of its first counters.
#[derive(Clone)]
struct Slice {
    base: Value,
    indices: ValueList,
    /// The dimensions of the base that are left, and the promises about them.
    along: SmallVec<[usize; 4]>,
    in_bounds: Flags,
    /// Whether the part starts inside the base, unless that is promised.
    is_inside: Option<Value>,
}

impl Slice {
    /// The part at `counter` in the first dimension.
    fn step(&self, b: &mut Builder<'_>, counter: Value) -> Self {
        let mut part = self.clone();
        let along = part.along.remove(0);
        part.indices[along] = arith::AddIOp::emit(b, self.indices[along], counter);
        if !part.in_bounds.remove(0) {
            let is_inside = is_inside(b, self.base, along, part.indices[along]);
            part.require(b, is_inside);
        }
        part
    }

    fn require(&mut self, b: &mut Builder<'_>, condition: Value) {
        self.is_inside = Some(self.is_inside.map_or(condition, |earlier| arith::AndIOp::emit(b, earlier, condition)));
    }

    fn map(&self) -> AffineMap {
        AffineMap::projection(self.indices.len() as u32, self.along.iter().map(|&along| along as u32))
    }

    /// Reads a vector or a number of type `ty`, which is all padding if it starts outside the base.
    fn read(&self, b: &mut Builder<'_>, ty: Type, padding: Value, mask: Option<Value>) -> Value {
        let fallback = self.is_inside.map(|_| build::broadcast(b, ty, padding));
        let read = guarded(b, self.is_inside, fallback, |b| {
            let is_number = ty.as_vector(b).is_none();
            if is_number && self.base.ty(b).is_memref(b) {
                return Some(memref::LoadOp::emit(b, self.base, &self.indices));
            }
            let ty = if is_number { Type::vector(b, &[], ty) } else { ty };
            let in_bounds = self.in_bounds.clone();
            let read = TransferReadOp::emit(b, ty, self.base, &self.indices, padding, mask, &self.map(), in_bounds);
            Some(if is_number { build::extract(b, read, &[]) } else { read })
        });
        read.expect("a read gives a value")
    }

    /// Writes a vector or a number, to `tensor` if the base is one, and gives the new tensor.
    fn write(&self, b: &mut Builder<'_>, value: Value, tensor: Option<Value>, mask: Option<Value>) -> Option<Value> {
        guarded(b, self.is_inside, tensor, |b| {
            let is_number = value.ty(b).as_vector(b).is_none();
            if is_number && tensor.is_none() {
                memref::StoreOp::build(b, value, self.base, &self.indices);
                return None;
            }
            let value = if is_number { build::broadcast(b, Type::vector(b, &[], value.ty(b)), value) } else { value };
            let base = tensor.unwrap_or(self.base);
            TransferWriteOp::create(b, value, base, &self.indices, mask, &self.map(), self.in_bounds.clone()).result(b)
        })
    }
}

/// A transfer that is being taken apart.
struct Job {
    transfer: Transfer,
    slice: Slice,
    ty: Type,
    dims: Dims,
    mask: Option<Value>,
    /// The base, if it is a tensor that is written.
    tensor: Option<Value>,
}

fn extract_at(b: &mut Builder<'_>, row: Value, lane: Value) -> Value {
    ExtractOp::emit(b, row.ty(b).element_or_self(b), row, &[lane], &[DYNAMIC])
}

/// A vector on the stack, seen as a memref of its parts.
struct Buffer {
    whole: Value,
    parts: Value,
}

impl Buffer {
    fn new(b: &mut Builder<'_>, transfer: Transfer, ty: Type, outer: &[i64]) -> Self {
        let whole = scratch(b, *transfer, ty);
        let parts = Type::memref(b, outer, part_type(b, ty, outer.len()), None, None);
        Self { whole, parts: TypeCastOp::emit(b, parts, whole) }
    }

    fn holding(b: &mut Builder<'_>, transfer: Transfer, value: Value, outer: &[i64]) -> Self {
        let buffer = Self::new(b, transfer, value.ty(b), outer);
        memref::StoreOp::build(b, value, buffer.whole, &[]);
        buffer
    }
}

/// What the innermost of some loops does with its part, its counters and the tensor that is carried.
type Visit<'a> = dyn Fn(&mut Builder<'_>, &Slice, &[Value], Option<Value>) -> Option<Value> + 'a;

fn nest(
    b: &mut Builder<'_>,
    sizes: &[i64],
    slice: &Slice,
    counters: &[Value],
    tensor: Option<Value>,
    visit: &Visit<'_>,
) -> Option<Value> {
    let Some((&size, inner)) = sizes.split_first() else { return visit(b, slice, counters, tensor) };
    let end = arith::ConstantOp::index(b, size);
    count_to(b, end, tensor, |b, counter, tensor| {
        let part = slice.step(b, counter);
        nest(b, inner, &part, &[counters, &[counter]].concat(), tensor, visit)
    })
}

impl Job {
    /// Each of these gives the result of the transfer, if it has one.
    fn in_loops(&self, b: &mut Builder<'_>, outer: &[i64]) -> Option<Value> {
        let masks = self.mask.map(|mask| Buffer::holding(b, self.transfer, mask, outer));
        let mask_at = |b: &mut Builder<'_>, at: &[Value]| Some(memref::LoadOp::emit(b, masks.as_ref()?.parts, at));
        let Some(padding) = self.transfer.padding(b) else {
            let data = Buffer::holding(b, self.transfer, self.transfer.vector(b), outer);
            return nest(b, outer, &self.slice, &[], self.tensor, &|b, slice, at, tensor| {
                let part = memref::LoadOp::emit(b, data.parts, at);
                let mask = mask_at(b, at);
                slice.write(b, part, tensor, mask)
            });
        };
        let data = Buffer::new(b, self.transfer, self.ty, outer);
        nest(b, outer, &self.slice, &[], None, &|b, slice, at, _| {
            let mask = mask_at(b, at);
            let part = slice.read(b, part_type(b, self.ty, outer.len()), padding, mask);
            memref::StoreOp::build(b, part, data.parts, at);
            None
        });
        Some(memref::LoadOp::emit(b, data.whole, &[]))
    }

    /// Takes off the first dimension, which has `size` parts.
    fn unrolled(&self, b: &mut Builder<'_>, size: i64) -> Option<Value> {
        let part_at = |b: &mut Builder<'_>, index: i64| {
            let counter = arith::ConstantOp::index(b, index);
            let mut slice = self.slice.step(b, counter);
            let mut mask = self.mask.map(|mask| build::extract(b, mask, &[index]));
            if let Some(is_on) = mask.take_if(|mask| mask.ty(b) == Type::I1) {
                slice.require(b, is_on);
            }
            (slice, mask)
        };
        let Some(padding) = self.transfer.padding(b) else {
            return (0..size).fold(self.tensor, |tensor, index| {
                let (slice, mask) = part_at(b, index);
                let part = build::extract(b, self.transfer.vector(b), &[index]);
                slice.write(b, part, tensor, mask)
            });
        };
        Some(assemble(b, self.ty, &[size], |b, position| {
            let (slice, mask) = part_at(b, position[0]);
            slice.read(b, part_type(b, self.ty, 1), padding, mask)
        }))
    }

    /// For a row.
    fn lane_by_lane(&self, b: &mut Builder<'_>) -> Option<Value> {
        let end = size_of(b, self.dims[0]);
        let padding = self.transfer.padding(b);
        let start = padding.map(|padding| build::broadcast(b, self.ty, padding));
        count_to(b, end, start.or(self.tensor), |b, lane, carried| {
            let mut slice = self.slice.step(b, lane);
            if let Some(mask) = self.mask {
                let is_on = extract_at(b, mask, lane);
                slice.require(b, is_on);
            }
            let Some((padding, row)) = padding.zip(carried) else {
                let element = extract_at(b, self.transfer.vector(b), lane);
                return slice.write(b, element, carried, None);
            };
            let element = slice.read(b, padding.ty(b), padding, None);
            Some(InsertOp::emit(b, element, row, &[lane], &[DYNAMIC]))
        })
    }

    /// The operand of the transpose that is written, if only its last of two dimensions is scalable.
    fn scalable_transpose(&self, ir: &Body) -> Option<Value> {
        let Transfer::Write(write) = self.transfer else { return None };
        let transpose = write.value_to_store(ir).defined_by::<TransposeOp>(ir)?;
        let has_bounds = self.mask.is_none_or(|mask| mask.defined_by::<CreateMaskOp>(ir).is_some());
        let fits = matches!(self.dims[..], [first, second] if first.scalable && unrollable(&[second]).is_some());
        (fits && has_bounds && transpose.permutation(ir) == [1, 0]).then(|| transpose.vector(ir))
    }

    /// Writes each column of `source` as a row.
    fn by_columns(&self, b: &mut Builder<'_>, source: Value) -> Option<Value> {
        let rows: ValueList = (0..self.dims[1].size).map(|index| build::extract(b, source, &[index])).collect();
        let ty = part_type(b, self.ty, 1);
        let mut end = size_of(b, self.dims[0]);
        let mask = self.mask.and_then(|mask| mask.defined_by::<CreateMaskOp>(b)).map(|mask| {
            let bounds = mask.bounds(b).to_list();
            end = arith::MinSIOp::emit(b, end, bounds[0]);
            CreateMaskOp::emit(b, vector_type(b, &self.dims[1..], Type::I1), &bounds[1..])
        });
        count_to(b, end, self.tensor, |b, lane, tensor| {
            let elements: ValueList = rows.iter().map(|&row| extract_at(b, row, lane)).collect();
            let column = FromElementsOp::emit(b, ty, &elements);
            self.slice.step(b, lane).write(b, column, tensor, mask)
        })
    }
}

fn lower(transfer: Transfer, b: &mut Builder<'_>, options: LoopOptions) -> Option<()> {
    let base = transfer.base(b);
    let ty = transfer.vector(b).ty(b);
    let element = base.ty(b).element_or_self(b);
    let base_dims = transfer.base_dims(b);
    let is_wanted = transfer.masking_op(b).is_none() && (options.lower_tensors || !transfer.is_on_tensor(b));
    let rank = base_dims.len();
    (is_wanted && is_in_order(&base_dims) && has_sizes(b, base) && part_type(b, ty, rank) == element).then_some(())?;
    let slice = Slice {
        base,
        indices: transfer.indices(b).to_list(),
        along: base_dims.into_iter().flatten().collect(),
        in_bounds: transfer.in_bounds(b),
        is_inside: None,
    };
    let tensor = Some(base).filter(|_| transfer.is_on_tensor(b) && transfer.padding(b).is_none());
    let job = Job { transfer, slice, ty, dims: dims_of(b, ty), mask: transfer.mask(b), tensor };
    // Where the elements are vectors, every dimension of the base has to go.
    let holds_vectors = element.as_vector(b).is_some();
    let staying = if holds_vectors { 0 } else { options.target_rank.max(1) };
    let outer = &job.dims[..rank.saturating_sub(staying)];
    let result = if outer.is_empty() {
        let is_strided = !transfer.is_on_tensor(b) && !is_one_access(b, transfer);
        (rank == 1 && (options.target_rank == 0 || options.target_rank == 1 && is_strided)).then_some(())?;
        match unrollable(&job.dims).filter(|_| options.full_unroll && options.target_rank == 0) {
            Some(size) => job.unrolled(b, size[0]),
            None => job.lane_by_lane(b),
        }
    } else if let Some(source) = job.scalable_transpose(b).filter(|_| options.lower_scalable) {
        job.by_columns(b, source)
    } else if let Some(sizes) = unrollable(outer).filter(|_| options.full_unroll || rank_of(b, ty) == outer.len()) {
        job.unrolled(b, sizes[0])
    } else {
        (outer.iter().all(|dim| !dim.scalable) && outer.len() < rank_of(b, ty)).then_some(())?;
        job.in_loops(b, &outer.iter().map(|dim| dim.size).collect::<Vec<_>>())
    };
    b.replace_op(*transfer, result.as_slice());
    Some(())
}
