//! The ops that name a part of a tensor by offsets, sizes and strides.

use smallvec::smallvec;
use tessir_core_dialects::memref::{check_in_bounds, check_same_element, out_of_bounds};
use tessir_core_dialects::mixed::{self, MixedList, StaticList};
use tessir_engine::arena::Values;
use tessir_engine::{Attr, Body, Builder, Context, DYNAMIC, Op, Result, Scope, Type, Value};

use super::{Dropped, ExtractSliceOp, InsertSliceOp, ParallelInsertSliceOp, Slice, shape_of, with_shape};

/// A `tensor.extract_slice`, a `tensor.insert_slice` or a `tensor.parallel_insert_slice`. It dereferences to the op.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct SliceOp {
    op: Op,
    /// The position of the operand that it takes or replaces a part of. The three lists follow that.
    whole: usize,
}

impl std::ops::Deref for SliceOp {
    type Target = Op;

    fn deref(&self) -> &Op {
        &self.op
    }
}

/// The slots of the static lists, which the three ops declare alike.
const STATIC_SLOTS: [usize; 3] =
    [ExtractSliceOp::STATIC_OFFSETS, ExtractSliceOp::STATIC_SIZES, ExtractSliceOp::STATIC_STRIDES];

impl SliceOp {
    /// The view of `op`, if it is one of the three.
    pub fn of(ir: &Body, op: Op) -> Option<Self> {
        let extraction = op.cast::<ExtractSliceOp>(ir).map(Self::from);
        extraction
            .or_else(|| op.cast::<InsertSliceOp>(ir).map(Self::from))
            .or_else(|| op.cast::<ParallelInsertSliceOp>(ir).map(Self::from))
    }

    /// Whether it replaces the part, rather than takes it.
    pub fn is_insertion(self) -> bool {
        self.whole == InsertSliceOp::DEST
    }

    /// The source of an extraction, or the destination of an insertion.
    pub fn whole(self, ir: &Body) -> Value {
        self.operand(ir, self.whole)
    }

    /// The result of an extraction, or the source of an insertion.
    pub fn part(self, ir: &Body) -> Value {
        if self.is_insertion() { self.operand(ir, InsertSliceOp::SOURCE) } else { self.result_at(ir, 0) }
    }

    /// The offsets, the sizes and the strides, with [`DYNAMIC`] for each operand.
    pub fn statics(self, ir: &Body) -> [&[i64]; 3] {
        STATIC_SLOTS.map(|slot| self.prop(ir, slot).and_then(|list| list.as_i64_array(ir)).unwrap_or_default())
    }

    /// The operands among the offsets, the sizes and the strides.
    pub fn dynamics(self, ir: &Body) -> [Values<'_>; 3] {
        [1, 2, 3].map(|list| self.operand_group(ir, self.whole + list))
    }

    /// Its static and dynamic entries.
    pub fn slice(self, ir: &Body) -> Slice {
        let [offsets, sizes, strides] = self.dynamics(ir);
        let statics = self.statics(ir);
        Slice {
            offsets: mixed::join(ir, statics[0], offsets),
            sizes: mixed::join(ir, statics[1], sizes),
            strides: mixed::join(ir, statics[2], strides),
        }
    }

    /// Gives it other entries, and builds before the builder's position the constants that need to be operands.
    pub fn set_slice(self, b: &mut Builder<'_>, slice: &Slice) {
        for (index, list) in slice.lists().into_iter().enumerate() {
            let (statics, values) = mixed::split(b, list);
            let statics = Attr::i64_array(b, &statics);
            b.set_prop(self.op, STATIC_SLOTS[index], Some(statics));
            b.set_operand_group(self.op, self.whole + 1 + index, &values);
        }
    }

    /// Whether both name the same offsets, sizes and strides.
    pub fn has_same_slice(self, ir: &Body, other: Self) -> bool {
        if self.operands(ir).len() == self.whole + 1 && other.operands(ir).len() == other.whole + 1 {
            return STATIC_SLOTS.iter().all(|&slot| self.prop(ir, slot) == other.prop(ir, slot));
        }
        self.slice(ir).is_same(ir, &other.slice(ir))
    }

    /// For each dimension of the whole, whether the part lacks it. Where several would do, the first are dropped.
    ///
    /// # Panics
    /// If the op is invalid.
    pub fn dropped_dims(self, ir: &Body) -> Dropped {
        dropped_dims(self.statics(ir)[1], shape_of(ir, self.part(ir))).expect("the op is valid")
    }

    /// The sizes of the part.
    pub fn part_sizes(self, ir: &Body) -> MixedList {
        let sizes = mixed::join(ir, self.statics(ir)[1], self.operand_group(ir, self.whole + 2));
        sizes.into_iter().zip(self.dropped_dims(ir)).filter(|entry| !entry.1).map(|entry| entry.0).collect()
    }
}

macro_rules! sliced {
    ($($op:ident: $whole:ident),*) => {$(
        impl From<$op> for SliceOp {
            fn from(op: $op) -> Self {
                Self { op: *op, whole: $op::$whole }
            }
        }

        impl $op {
            /// Its static and dynamic entries.
            pub fn slice(self, ir: &Body) -> Slice {
                SliceOp::from(self).slice(ir)
            }

            /// See [`SliceOp::dropped_dims`].
            pub fn dropped_dims(self, ir: &Body) -> Dropped {
                SliceOp::from(self).dropped_dims(ir)
            }
        }
    )*};
}

sliced!(ExtractSliceOp: SOURCE, InsertSliceOp: DEST, ParallelInsertSliceOp: DEST);

impl ExtractSliceOp {
    /// Builds the op from static and dynamic entries.
    pub fn with_slice(b: &mut Builder<'_>, ty: Type, source: Value, slice: &Slice) -> Self {
        let [offsets, sizes, strides] = slice.lists().map(|list| mixed::split(b, list));
        Self::build(b, ty, source, &offsets.1, &sizes.1, &strides.1, &offsets.0, &sizes.0, &strides.0)
    }

    /// Builds `slice` of `source`, without the dimensions that are `dropped`. That list may be empty.
    pub fn take(b: &mut Builder<'_>, source: Value, slice: &Slice, dropped: &[bool]) -> Value {
        let ty = Self::infer_type(b, source.ty(b), slice, dropped);
        Self::with_slice(b, ty, source, slice).result(b)
    }

    /// The type of `slice` of a tensor of type `source`, without the dimensions that are `dropped`.
    pub fn infer_type(cx: &Context, source: Type, slice: &Slice, dropped: &[bool]) -> Type {
        let sizes = mixed::statics(cx, &slice.sizes).into_iter().enumerate();
        let kept: StaticList = sizes.filter(|(dim, _)| dropped.get(*dim) != Some(&true)).map(|entry| entry.1).collect();
        with_shape(cx, source, &kept)
    }
}

impl InsertSliceOp {
    /// Builds the op from static and dynamic entries.
    pub fn with_slice(b: &mut Builder<'_>, source: Value, dest: Value, slice: &Slice) -> Self {
        let [offsets, sizes, strides] = slice.lists().map(|list| mixed::split(b, list));
        Self::build(b, source, dest, &offsets.1, &sizes.1, &strides.1, &offsets.0, &sizes.0, &strides.0)
    }
}

impl ParallelInsertSliceOp {
    /// Builds the op from static and dynamic entries.
    pub fn with_slice(b: &mut Builder<'_>, source: Value, dest: Value, slice: &Slice) -> Self {
        let [offsets, sizes, strides] = slice.lists().map(|list| mixed::split(b, list));
        Self::build(b, source, dest, &offsets.1, &sizes.1, &strides.1, &offsets.0, &sizes.0, &strides.0)
    }
}

/// Which of `sizes` to drop, all of them 1, to be left with `kept`.
pub(super) fn dropped_dims(sizes: &[i64], kept: &[i64]) -> Option<Dropped> {
    let mut kept = kept.iter().rev().peekable();
    let mut dropped: Dropped = smallvec![false; sizes.len()];
    for (dim, size) in sizes.iter().enumerate().rev() {
        dropped[dim] = kept.next_if_eq(&size).is_none();
        if dropped[dim] && *size != 1 {
            return None;
        }
    }
    kept.peek().is_none().then_some(dropped)
}

/// Whether constants and a static shape show that the part lies inside the whole.
pub(super) fn is_in_bounds(ir: &Body, op: Op) -> bool {
    let Some(op) = SliceOp::of(ir, op) else { return false };
    let shape = shape_of(ir, op.whole(ir));
    let known = |list: &MixedList| list.iter().map(|entry| entry.as_i64(ir).unwrap_or(DYNAMIC)).collect::<StaticList>();
    let [offsets, sizes, strides] = op.slice(ir).lists().map(known);
    shape.iter().chain(&offsets).chain(&sizes).chain(&strides).all(|&entry| entry >= 0)
        && out_of_bounds(shape, [&offsets, &sizes, &strides]).is_none()
}

pub(super) fn verify(op: SliceOp, ir: &Scope<'_>) -> Result {
    let whole = op.whole(ir);
    let part = op.part(ir);
    let shape = shape_of(ir, whole);
    let statics = op.statics(ir);
    for ((name, list), values) in ["offsets", "sizes", "strides"].into_iter().zip(statics).zip(op.dynamics(ir)) {
        mixed::verify(ir, *op, name, shape.len(), list, values.len())?;
    }
    if let Some(entry) = statics[0].iter().chain(statics[1]).find(|&&entry| entry < 0 && entry != DYNAMIC) {
        return Err(op.error(ir, format_args!("cannot have the negative offset or size {entry}")));
    }
    check_same_element(ir, *op, whole, part)?;
    if dropped_dims(statics[1], shape_of(ir, part)).is_none() {
        let role = if op.is_insertion() { "source" } else { "result" };
        let expected = with_shape(ir, whole.ty(ir), statics[1]);
        let expected = expected.display(ir);
        let found = part.ty(ir);
        let found = found.display(ir);
        let message = format!("needs the {role} type '{expected}', less any dimensions of size 1, but has '{found}'");
        return Err(op.error(ir, message));
    }
    check_in_bounds(ir, *op, shape, statics)
}
