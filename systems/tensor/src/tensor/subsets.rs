//! The interfaces of ops that read or replace a part of a tensor, and those of `tensor` and `bufferization`.
//!
//! A dialect promises both by [`HasSubsets`].

use tessir_core_dialects::promises::HasSubsets;
use tessir_engine::arena::ValueList;
use tessir_engine::rewrite::FoldResult;
use tessir_engine::{Attr, Body, Builder, Extension, Op, OpKind, Type, Value, interface};
use tessir_tensor_dialects::bufferization::{self, MaterializeInDestinationOp, ToTensorOp};
use tessir_tensor_dialects::tensor::{self, ExtractSliceOp, InsertSliceOp, ParallelInsertSliceOp, Slice, SliceOp};

use super::linear::Linear;

/// The elements of a tensor that an op reads or replaces.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Extent {
    /// All of them, each in its place.
    Whole,
    /// Exactly those of a slice.
    Slice {
        /// The slice.
        slice: Slice,
        /// What else decides where each is in the part, such as a permutation.
        order: Option<Attr>,
    },
    /// Some of those of a slice, as under a mask.
    Within(Slice),
    /// Any of them.
    Unknown,
}

/// For an op whose one result is a part of a tensor.
#[derive(Clone, Copy)]
pub struct SubsetExtraction {
    /// The position of the operand that is the tensor.
    pub source: fn(&Body, Op) -> usize,
    /// Which part that is.
    pub extent: fn(&Body, Op) -> Extent,
}

/// For an op that replaces a part of its destination, and keeps the rest.
#[derive(Clone, Copy)]
pub struct SubsetInsertion {
    /// The position of the operand that is the new part.
    pub source: fn(&Body, Op) -> usize,
    /// The position of the operand that is the destination.
    pub dest: fn(&Body, Op) -> usize,
    /// Which part it replaces.
    pub extent: fn(&Body, Op) -> Extent,
    /// The values that [`Self::build_extraction`] uses, or `None` if this op has no extraction to match it.
    pub extraction_inputs: fn(&Body, Op) -> Option<ValueList>,
    /// Builds a tensor of the part of the destination that the op replaces. It may change the op's attributes. Call it
    /// only if there are [`Self::extraction_inputs`].
    pub build_extraction: fn(&mut Builder<'_>, Op) -> Value,
}

interface!(SubsetExtraction);
interface!(SubsetInsertion);

impl Extent {
    /// Whether both are known to be the same elements in the same order, of tensors with one shape.
    pub fn is_same(&self, ir: &Body, other: &Self) -> bool {
        match (self, other) {
            (Self::Whole, Self::Whole) => true,
            (Self::Slice { slice, order }, Self::Slice { slice: other, order: other_order }) => {
                let is_equal = |(&a, &b): (&FoldResult, &FoldResult)| {
                    a == b || Linear::of(ir, a).distance_from(&Linear::of(ir, b)) == Some(0)
                };
                order == other_order
                    && slice.sizes.len() == other.sizes.len()
                    && slice.lists().into_iter().flatten().zip(other.lists().into_iter().flatten()).all(is_equal)
            }
            _ => false,
        }
    }

    /// Whether the two are known to have no element in common, in tensors with one shape.
    pub fn is_disjoint(&self, ir: &Body, other: &Self) -> bool {
        self.bounds(ir).is_disjoint(&other.bounds(ir))
    }

    /// A box around it.
    pub(super) fn bounds(&self, ir: &Body) -> Bounds {
        let (Self::Slice { slice, .. } | Self::Within(slice)) = self else { return Bounds(Vec::new()) };
        let range = |dim: usize| {
            let stride = slice.strides[dim].as_i64(ir).filter(|&stride| stride > 0)?;
            let first = Linear::of(ir, slice.offsets[dim]);
            let steps = Linear::of(ir, slice.sizes[dim]).plus(-1, &Linear::constant(1))?;
            Some([first.clone(), first.plus(stride, &steps)?])
        };
        Bounds((0..slice.sizes.len()).map(range).collect())
    }
}

/// The first and the last index in each dimension, where they are known.
pub(super) struct Bounds(Vec<Option<[Linear; 2]>>);

impl Bounds {
    pub fn is_disjoint(&self, other: &Self) -> bool {
        let follows = |later: &[Linear; 2], earlier: &[Linear; 2]| later[0].distance_from(&earlier[1]) > Some(0);
        let mut ranges = self.0.iter().zip(&other.0).filter_map(|(a, b)| a.as_ref().zip(b.as_ref()));
        ranges.any(|(a, b)| follows(a, b) || follows(b, a))
    }
}

impl SubsetInsertion {
    /// Whether `candidate` is the very part of the destination that `op` replaces. `is_equivalent` says whether two
    /// tensors count as one.
    pub fn is_same_subset(
        &self,
        ir: &Body,
        op: Op,
        candidate: Value,
        mut is_equivalent: impl FnMut(Value, Value) -> bool,
    ) -> bool {
        let dest = op.operand(ir, (self.dest)(ir, op));
        let extent = (self.extent)(ir, op);
        if extent == Extent::Whole {
            return is_equivalent(candidate, dest);
        }
        let Some(maker) = candidate.defining_op(ir) else { return false };
        maker.interface::<SubsetExtraction>(ir).is_some_and(|extraction| {
            is_equivalent(maker.operand(ir, (extraction.source)(ir, maker)), dest)
                && (extraction.extent)(ir, maker).is_same(ir, &extent)
        })
    }
}

fn slice_op(ir: &Body, op: Op) -> SliceOp {
    SliceOp::of(ir, op).expect("the interface is attached to slice ops")
}

fn slice_extent(ir: &Body, op: Op) -> Extent {
    Extent::Slice { slice: slice_op(ir, op).slice(ir), order: None }
}

const SLICE_INSERTION: SubsetInsertion = SubsetInsertion {
    source: |_, _| InsertSliceOp::SOURCE,
    dest: |_, _| InsertSliceOp::DEST,
    extent: slice_extent,
    extraction_inputs: |ir, op| Some(op.operands(ir).slice(InsertSliceOp::DEST..).to_list()),
    build_extraction: |b, op| {
        let op = slice_op(b, op);
        let ty = op.part(b).ty(b);
        let dest = op.whole(b);
        let slice = op.slice(b);
        ExtractSliceOp::with_slice(b, ty, dest, &slice).result(b)
    },
};

pub(super) fn tensor_extension() -> Extension {
    Extension::new("tensor-subsets").needs(&[&tensor::DIALECT]).run(|changes| {
        changes.attach(&tensor::DIALECT, HasSubsets);
        let extraction = SubsetExtraction { source: |_, _| ExtractSliceOp::SOURCE, extent: slice_extent };
        changes.attach(ExtractSliceOp::DEF, extraction);
        changes.attach_all([InsertSliceOp::DEF, ParallelInsertSliceOp::DEF], SLICE_INSERTION);
        Ok(())
    })
}

/// A buffer has a tensor only if the op promises that no other op makes one. That promise passes to the new op.
const MATERIALIZATION: SubsetInsertion = SubsetInsertion {
    source: |_, _| MaterializeInDestinationOp::SOURCE,
    dest: |_, _| MaterializeInDestinationOp::DEST,
    extent: |_, _| Extent::Whole,
    extraction_inputs: |ir, op| {
        let op = MaterializeInDestinationOp::wrap(op);
        (op.dest(ir).ty(ir).is_tensor(ir) || op.restrict(ir)).then(|| ValueList::from_slice(&[op.dest(ir)]))
    },
    build_extraction: |b, op| {
        let op = MaterializeInDestinationOp::wrap(op);
        let dest = op.dest(b);
        if dest.ty(b).is_tensor(b) {
            return dest;
        }
        let source = op.source(b).ty(b);
        let ty = dest.ty(b).shape(b).map_or(source, |shape| Type::tensor(b, shape, source.element_or_self(b)));
        op.set_restrict(b, false);
        ToTensorOp::build(b, ty, dest).set_restrict(b, true).set_writable(b, true).result(b)
    },
};

pub(super) fn bufferization_extension() -> Extension {
    Extension::new("bufferization-subsets").needs(&[&bufferization::DIALECT]).run(|changes| {
        changes.attach(&bufferization::DIALECT, HasSubsets);
        changes.attach(MaterializeInDestinationOp::DEF, MATERIALIZATION);
        Ok(())
    })
}
