//! Builders that take lists of static and dynamic sizes, and the readers of such lists.

use std::ops::Range;

use tessir_core_dialects::arith::{self, ConstantOp};
use tessir_core_dialects::memref::{self, group_size, may_equal, plus};
use tessir_core_dialects::mixed::{self, MixedList, StaticList};
use tessir_core_dialects::regions::{only_block, yielded};
use tessir_engine::arena::ValueList;
use tessir_engine::rewrite::FoldResult;
use tessir_engine::{Block, Body, Builder, Context, DYNAMIC, Type, Value};

use super::ops::*;
use super::{Groups, shape_of, with_shape};

/// The size of a dimension of a tensor or a memref: an attribute if its type has it, and otherwise a folded `dim` op.
pub fn dim(b: &mut Builder<'_>, shaped: Value, dim: usize) -> FoldResult {
    let ty = shaped.ty(b);
    if let Some(&size) = ty.shape(b).and_then(|shape| shape.get(dim)).filter(|&&size| size != DYNAMIC) {
        return mixed::index(b, size);
    }
    let index = ConstantOp::index(b, dim as i64);
    let op = if ty.is_memref(b) { *memref::DimOp::build(b, shaped, index) } else { *DimOp::build(b, shaped, index) };
    let size = b.folded(op);
    if let Some(unused) = index.defining_op(b).filter(|_| index.is_unused(b)) {
        b.erase(unused);
    }
    size.into()
}

/// [`dim`] of each dimension of a ranked tensor or memref.
pub fn mixed_sizes(b: &mut Builder<'_>, shaped: Value) -> MixedList {
    (0..shape_of(b, shaped).len()).map(|position| dim(b, shaped, position)).collect()
}

/// A value for each size that the type of a ranked tensor or memref lacks.
pub fn dynamic_sizes(b: &mut Builder<'_>, shaped: Value) -> ValueList {
    let sizes = mixed_sizes(b, shaped);
    mixed::split(b, &sizes).1
}

/// `tensor` with the type `ty`, through a `tensor.cast` if it has another.
pub fn cast_to(b: &mut Builder<'_>, tensor: Value, ty: Type) -> Value {
    if tensor.ty(b) == ty { tensor } else { CastOp::emit(b, ty, tensor) }
}

impl EmptyOp {
    /// Builds a tensor of `sizes`. `like` is its element type, or a tensor type with its elements and its encoding.
    pub fn with_sizes(b: &mut Builder<'_>, sizes: &[FoldResult], like: Type) -> Value {
        let (shape, values) = mixed::split(b, sizes);
        let ty = if like.is_tensor(b) { with_shape(b, like, &shape) } else { Type::tensor(b, &shape, like) };
        Self::emit(b, ty, &values)
    }

    /// Builds a tensor with the type and the sizes of the ranked `tensor`.
    pub fn like(b: &mut Builder<'_>, tensor: Value) -> Value {
        let sizes = dynamic_sizes(b, tensor);
        let ty = tensor.ty(b);
        Self::emit(b, ty, &sizes)
    }

    /// The sizes of the result.
    pub fn mixed_sizes(self, ir: &Body) -> MixedList {
        mixed::join(ir, shape_of(ir, self.result(ir)), self.dynamic_sizes(ir))
    }
}

impl GenerateOp {
    /// The block that computes an element. Its arguments are the indices.
    pub fn body_block(self, ir: &Body) -> Block {
        only_block(ir, self.body_region(ir))
    }
}

impl PadOp {
    /// Builds the op with an empty region. Without `ty`, the result has the sizes that are known statically.
    ///
    /// # Panics
    /// If `ty` is `None` and a static size is negative or too large.
    pub fn with_padding(
        b: &mut Builder<'_>,
        ty: Option<Type>,
        source: Value,
        low: &[FoldResult],
        high: &[FoldResult],
    ) -> Self {
        let (static_low, low) = mixed::split(b, low);
        let (static_high, high) = mixed::split(b, high);
        let ty = ty.unwrap_or_else(|| {
            let shape = Self::infer_shape(shape_of(b, source), &static_low, &static_high);
            Type::tensor(b, &shape.expect("the padded sizes are valid"), source.ty(b).element_or_self(b))
        });
        Self::build(b, ty, source, &low, &high, &static_low, &static_high)
    }

    /// As [`Self::with_padding`], with a region that yields `value`.
    pub fn with_value(
        b: &mut Builder<'_>,
        ty: Option<Type>,
        source: Value,
        low: &[FoldResult],
        high: &[FoldResult],
        value: Value,
    ) -> Self {
        let op = Self::with_padding(b, ty, source, low, high);
        op.build_body_region(b, |b, _| YieldOp::build(b, value));
        op
    }

    /// What is known of the sizes `source` once padded. `None` if one is negative or too large.
    pub fn infer_shape(source: &[i64], low: &[i64], high: &[i64]) -> Option<StaticList> {
        let padded = |((&size, &low), &high): ((&i64, &i64), &i64)| match [size, low, high].contains(&DYNAMIC) {
            true => Some(DYNAMIC),
            false => size.checked_add(low)?.checked_add(high).filter(|&size| size >= 0),
        };
        source.iter().zip(low).zip(high).map(padded).collect()
    }

    /// How many elements come before the source in each dimension.
    pub fn mixed_low(self, ir: &Body) -> MixedList {
        mixed::join(ir, self.static_low(ir), self.low(ir))
    }

    /// How many elements come after the source in each dimension.
    pub fn mixed_high(self, ir: &Body) -> MixedList {
        mixed::join(ir, self.static_high(ir), self.high(ir))
    }

    /// The block that computes a new element. Its arguments are the indices.
    pub fn body_block(self, ir: &Body) -> Block {
        only_block(ir, self.body_region(ir))
    }

    /// The value of all new elements, if that is defined outside the op or is a constant. A constant may be inside.
    pub fn constant_padding(self, ir: &Body) -> Option<Value> {
        let block = self.body_block(ir);
        let value = yielded(ir, block).at(0);
        (value.constant(ir).is_some() || value.parent_block(ir) != Some(block)).then_some(value)
    }
}

impl ConcatOp {
    /// What is known of the result's sizes, from `shapes` of one rank above `dim`. `None` if they disagree.
    pub fn infer_shape<'a>(mut shapes: impl Iterator<Item = &'a [i64]>, dim: usize) -> Option<StaticList> {
        let mut joined = StaticList::from_slice(shapes.next()?);
        for shape in shapes {
            for (position, (known, &size)) in joined.iter_mut().zip(shape).enumerate() {
                *known = match position == dim {
                    true => plus(*known, size),
                    false => may_equal(*known, size).then_some(size.max(*known))?,
                };
            }
        }
        Some(joined)
    }
}

impl CollapseShapeOp {
    /// The type of a tensor of the ranked type `source`, once `groups` have collapsed it.
    pub fn infer_type(cx: &Context, source: Type, groups: &[Range<usize>]) -> Type {
        let sizes = source.shape(cx).unwrap_or_default();
        let shape: StaticList = groups.iter().map(|group| group_size(&sizes[group.clone()])).collect();
        with_shape(cx, source, &shape)
    }

    /// Builds the op with the type that follows from `groups`.
    pub fn with_groups(b: &mut Builder<'_>, src: Value, groups: Groups) -> Value {
        let ty = Self::infer_type(b, src.ty(b), &groups);
        Self::emit(b, ty, src, groups)
    }
}

impl ExpandShapeOp {
    /// Builds the op from the sizes of its result.
    pub fn with_sizes(b: &mut Builder<'_>, ty: Type, src: Value, groups: Groups, sizes: &[FoldResult]) -> Self {
        let (statics, values) = mixed::split(b, sizes);
        Self::build(b, ty, src, &values, groups, &statics)
    }

    /// Builds the sizes of `src` expanded to `shape`, unless a group has several dynamic ones and so leaves them open.
    pub fn infer_sizes(b: &mut Builder<'_>, src: Value, groups: &[Range<usize>], shape: &[i64]) -> Option<MixedList> {
        groups.iter().all(|group| mixed::count_dynamic(&shape[group.clone()]) < 2).then_some(())?;
        let mut values = ValueList::new();
        for (position, group) in groups.iter().enumerate().filter(|entry| shape[entry.1.clone()].contains(&DYNAMIC)) {
            let others = shape[group.clone()].iter().filter(|&&size| size != DYNAMIC);
            // Where another size is 0, there are no elements whatever this one is.
            let divisor = others.fold(1i64, |product, &size| product.saturating_mul(size)).max(1);
            let total = dim(b, src, position);
            let total = mixed::to_value(b, total);
            let divisor = ConstantOp::index(b, divisor);
            let quotient = arith::DivSIOp::build(b, total, divisor);
            values.push(b.folded(quotient));
        }
        Some(mixed::join(b, shape, values))
    }

    /// The sizes of the result, as the op lists them.
    pub fn mixed_output_shape(self, ir: &Body) -> MixedList {
        mixed::join(ir, self.static_output_shape(ir), self.output_shape(ir))
    }
}
