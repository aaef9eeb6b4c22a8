//! Drops the dimensions of size 1 from one op, with reshapes or slices around it.

use smallvec::SmallVec;
use tessir_core_dialects::arith::ConstantOp;
use tessir_core_dialects::memref::{self, Dropped};
use tessir_core_dialects::mixed::{self, MixedList, StaticList};
use tessir_engine::arena::ValueList;
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{GenericOp, IndexOp, LinalgOp, shape_of};
use tessir_tensor_dialects::tensor::{
    self, CollapseShapeOp, EmptyOp, ExpandShapeOp, ExtractSliceOp, Groups, InsertSliceOp, PadOp, Slice, with_shape,
};

use crate::linalg::Parts;
use crate::linalg::pad::{amounts, padding_before};

/// The ops that drop dimensions of size 1 and bring them back.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum RankReduction {
    /// `collapse_shape` and `expand_shape`.
    Reshape,
    /// Slices.
    Slice,
}

/// The entries of `list` that are not `dropped`.
fn kept<T: Clone>(list: &[T], dropped: &[bool]) -> impl Iterator<Item = T> {
    list.iter().zip(dropped).filter(|entry| !entry.1).map(|entry| entry.0.clone())
}

/// A group for each dimension that stays, with the dropped ones after it, and the first with those before it too.
fn groups_of(dropped: &[bool]) -> Groups {
    let mut groups = Groups::new();
    for dim in (0..dropped.len()).filter(|&dim| !dropped[dim]) {
        let start = groups.last_mut().map_or(0, |last| {
            last.end = dim;
            dim
        });
        groups.push(start..dropped.len());
    }
    groups
}

impl RankReduction {
    /// Builds `value`, a tensor or a memref with no layout, without the `dropped` dimensions.
    fn narrow(self, b: &mut Builder<'_>, value: Value, dropped: &[bool]) -> Value {
        let cx = b.cx();
        let ty = value.ty(b);
        let shape: StaticList = kept(shape_of(b, value), dropped).collect();
        let whole = (self == Self::Slice).then(|| tensor::mixed_sizes(b, value)).map(|sizes| Slice::whole(b, sizes));
        match (ty.as_memref(cx), whole) {
            (None, None) => CollapseShapeOp::with_groups(b, value, groups_of(dropped)),
            (None, Some(slice)) => ExtractSliceOp::with_slice(b, with_shape(cx, ty, &shape), value, &slice).result(b),
            (Some(buffer), None) => {
                let ty = Type::memref(cx, &shape, buffer.element, None, buffer.memory_space);
                memref::CollapseShapeOp::emit(b, ty, value, groups_of(dropped))
            }
            (Some(buffer), Some(slice)) => {
                let ty = memref::SubViewOp::infer_type(cx, buffer, &slice, dropped).expect("the memref has no layout");
                memref::SubViewOp::with_slice(b, ty, value, &slice).result(b)
            }
        }
    }

    /// Builds `value` with the `dropped` dimensions of the type `ty` again. A slice is inserted into `dest`.
    fn widen(
        self,
        b: &mut Builder<'_>,
        value: Value,
        ty: Type,
        dropped: &[bool],
        dest: impl FnOnce(&mut Builder<'_>) -> Value,
    ) -> Value {
        if self == Self::Reshape {
            return expand_units(b, value, ty, groups_of(dropped));
        }
        let dest = dest(b);
        let sizes = tensor::mixed_sizes(b, dest);
        let slice = Slice::whole(b, sizes);
        let insertion = InsertSliceOp::with_slice(b, value, dest, &slice);
        b.folded(insertion)
    }
}

/// Builds `value` expanded to `ty`, in each group of which all sizes but one are 1.
pub(super) fn expand_units(b: &mut Builder<'_>, value: Value, ty: Type, groups: Groups) -> Value {
    let shape = ty.shape(b.cx()).unwrap_or_default();
    let sizes = ExpandShapeOp::infer_sizes(b, value, &groups, shape).expect("a group has one dynamic size at most");
    ExpandShapeOp::with_sizes(b, ty, value, groups, &sizes).result(b)
}

fn is_reshapable(cx: &Context, ty: Type) -> bool {
    ty.as_tensor(cx).is_some_and(|tensor| tensor.encoding.is_none())
        || ty.as_memref(cx).is_some_and(|buffer| buffer.has_identity_layout(cx))
}

/// Replaces `op` by one without its loops of one iteration, and without the dimensions of size 1 that then have the
/// index 0. Returns `None` if it has neither, or if such a dimension is of an operand with a layout or an encoding.
pub fn drop_unit_dims(b: &mut Builder<'_>, op: GenericOp, how: RankReduction) -> Option<()> {
    let op = LinalgOp::wrap(op);
    op.operands(b).any(|operand| shape_of(b, operand).contains(&1)).then_some(())?;
    let is_unit: Dropped = op.static_ranges(b).iter().map(|&range| range == 1).collect();
    let mut num_loops = 0;
    let renumber = |&is_unit: &bool| {
        num_loops += u32::from(!is_unit);
        if is_unit { AffineExpr::constant(0) } else { AffineExpr::dim(num_loops - 1) }
    };
    let counters: SmallVec<[AffineExpr; 8]> = is_unit.iter().map(renumber).collect();
    let old = Parts::of(b, op);
    let mut parts = old.clone();
    let mut all_dropped = Vec::new();
    for operand in parts.operands_mut() {
        let map = operand.map.substitute(&counters, &[], num_loops, 0);
        let is_dropped = |(index, &size): (&AffineExpr, &i64)| size == 1 && index.as_constant() == Some(0);
        let dropped: Dropped = map.results().iter().zip(shape_of(b, operand.value)).map(is_dropped).collect();
        (!dropped.contains(&true) || is_reshapable(b, operand.value.ty(b))).then_some(())?;
        operand.map = map;
        all_dropped.push(dropped);
    }
    let changes = is_unit.contains(&true) || all_dropped.iter().any(|dropped| dropped.contains(&true));
    (changes && parts.are_valid(b)).then_some(())?;
    for (operand, dropped) in parts.operands_mut().zip(&all_dropped).filter(|entry| entry.1.contains(&true)) {
        operand.map = AffineMap::new(num_loops, 0, kept(operand.map.results(), dropped));
        operand.value = how.narrow(b, operand.value, dropped);
    }
    parts.iterators = kept(&old.iterators, &is_unit).collect();
    let new = parts.build_from(b, op);
    let index_ops: SmallVec<[IndexOp; 4]> = new.index_ops(b).collect();
    for index in index_ops {
        match counters[index.dim(b) as usize].as_dim() {
            Some(dim) => _ = index.set_dim(b, dim.into()),
            None => {
                let zero = ConstantOp::index(&mut b.at(Position::Before(*index)), 0);
                b.replace_op(*index, &[zero]);
            }
        }
    }
    let mut results: ValueList = new.results(b).to_list();
    for ((result, init), dropped) in results.iter_mut().zip(&old.inits).zip(&all_dropped[old.inputs.len()..]) {
        if dropped.contains(&true) {
            *result = how.widen(b, *result, init.value.ty(b), dropped, |_| init.value);
        }
    }
    b.replace_op(*op, &results);
    Some(())
}

/// Replaces `pad`, if it pads with one value, by one without the dimensions of size 1 that it does not pad.
pub fn drop_pad_unit_dims(b: &mut Builder<'_>, pad: PadOp, how: RankReduction) -> Option<()> {
    let source = pad.source(b);
    let old = pad.result(b).ty(b);
    let shape = old.shape(b.cx())?;
    let padding = amounts(b, pad);
    let is_unit = |dim: usize| {
        shape_of(b, source)[dim] == 1 && shape[dim] == 1 && padding.iter().all(|list| list[dim].as_i64(b) == Some(0))
    };
    let dropped: Dropped = (0..shape.len()).map(is_unit).collect();
    (dropped.contains(&true) && is_reshapable(b, old) && is_reshapable(b, source.ty(b))).then_some(())?;
    let value = padding_before(b, pad)?;
    let narrow = how.narrow(b, source, &dropped);
    let [low, high] = padding.map(|list| kept(&list, &dropped).collect::<MixedList>());
    let ty = with_shape(b, old, &kept(shape, &dropped).collect::<StaticList>());
    let nofold = pad.nofold(b);
    let padded = PadOp::with_value(b, Some(ty), narrow, &low, &high, value).set_nofold(b, nofold).result(b);
    let wide = how.widen(b, padded, old, &dropped, |b| {
        let mut own = tensor::mixed_sizes(b, padded).into_iter();
        let one: FoldResult = mixed::index(b, 1);
        let sizes: MixedList =
            dropped.iter().filter_map(|&is_unit| if is_unit { Some(one) } else { own.next() }).collect();
        EmptyOp::with_sizes(b, &sizes, old)
    });
    b.replace_op(*pad, &[wide]);
    Some(())
}
