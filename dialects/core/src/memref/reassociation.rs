//! The groups of dimensions of `expand_shape` and `collapse_shape`, and the types that follow from them.

use std::ops::Range;

use smallvec::SmallVec;
use tessir_engine::interned::MemRefType;
use tessir_engine::rewrite::FoldResult;
use tessir_engine::{Attr, Body, Builder, Context, DYNAMIC, Op, Result, Scope, Type, Value, property};

use super::layout::{may_equal, ranked, strided, strides_of, times};
use super::{CollapseShapeOp, ExpandShapeOp};
use crate::mixed::{self, MixedList, StaticList};

/// For each dimension of a collapsed shape, the dimensions of the expanded shape that it stands for.
pub type Groups = SmallVec<[Range<usize>; 4]>;

/// The property `[[0, 1], [2]]`: the numbers from 0 in order, in groups. It is read as [`Groups`].
pub enum Reassociation {}

property!(Reassociation => Groups, "groups of consecutive dimensions that count from 0, such as [[0, 1], [2]]",
    read_groups, make_groups);

fn read_groups(cx: &Context, attr: Attr) -> Option<Groups> {
    let mut end = 0;
    let read = |group: &Attr| {
        let start = end;
        let dims = group.as_array(cx)?;
        end += dims.len();
        let is_next = |(dim, expected): (&Attr, usize)| *dim == Attr::int(cx, Type::I64, expected as i64);
        dims.iter().zip(start..).all(is_next).then_some(start..end)
    };
    attr.as_array(cx)?.iter().map(read).collect()
}

fn make_groups(cx: &Context, groups: Groups) -> Attr {
    let array = |items: &mut dyn Iterator<Item = Attr>| Attr::array(cx, &items.collect::<SmallVec<[Attr; 8]>>());
    array(&mut groups.into_iter().map(|group| array(&mut group.map(|dim| Attr::int(cx, Type::I64, dim as i64)))))
}

impl ExpandShapeOp {
    /// Builds the op from the sizes of its result.
    pub fn with_sizes(b: &mut Builder<'_>, ty: Type, src: Value, groups: Groups, sizes: &[FoldResult]) -> Self {
        let (statics, values) = mixed::split(b, sizes);
        Self::build(b, ty, src, &values, groups, &statics)
    }

    /// The sizes of the result.
    pub fn mixed_output_shape(self, ir: &Body) -> MixedList {
        mixed::join(ir, self.static_output_shape(ir), self.output_shape(ir))
    }

    /// The type of `source`, which is strided, once `groups` have expanded it to `shape`.
    pub fn infer_type(cx: &Context, source: MemRefType<'_>, groups: &[Range<usize>], shape: &[i64]) -> Type {
        if source.has_identity_layout(cx) {
            return Type::memref(cx, shape, source.element, None, source.memory_space);
        }
        let (outer, offset) = strides_of(cx, source);
        let mut strides = StaticList::from_elem(1, shape.len());
        for (group, mut stride) in groups.iter().zip(outer) {
            for dim in group.clone().rev() {
                strides[dim] = stride;
                stride = times(stride, shape[dim]);
            }
        }
        strided(cx, source, shape, &strides, offset)
    }
}

impl CollapseShapeOp {
    /// The type of `source`, which is strided, once `groups` have collapsed it, unless a group is known to have gaps.
    pub fn infer_type(cx: &Context, source: MemRefType<'_>, groups: &[Range<usize>]) -> Option<Type> {
        let shape: StaticList = groups.iter().map(|group| group_size(&source.shape[group.clone()])).collect();
        if source.has_identity_layout(cx) {
            return Some(Type::memref(cx, &shape, source.element, None, source.memory_space));
        }
        let (inner, offset) = strides_of(cx, source);
        let stride_of = |group: &Range<usize>| group_stride(&source.shape[group.clone()], &inner[group.clone()]);
        Some(strided(cx, source, &shape, &groups.iter().map(stride_of).collect::<Option<StaticList>>()?, offset))
    }
}

/// The size of a group, which is dynamic if any of its sizes is.
pub fn group_size(sizes: &[i64]) -> i64 {
    if sizes.contains(&DYNAMIC) { DYNAMIC } else { sizes.iter().copied().fold(1, times) }
}

/// The stride of a group is that of its last dimension whose size is not 1, which a dynamic size leaves open.
fn group_stride(sizes: &[i64], strides: &[i64]) -> Option<i64> {
    let last = sizes.iter().rposition(|&size| size != 1).unwrap_or(0);
    let stride = if last > 0 && sizes[last] == DYNAMIC { DYNAMIC } else { *strides.get(last)? };
    let mut span = stride;
    let is_dense = (1..sizes.len()).rev().all(|dim| {
        span = times(span, sizes[dim]);
        sizes[dim - 1] == 1 || may_equal(span, strides[dim - 1])
    });
    is_dense.then_some(stride)
}

/// Checks that `groups` of the sizes `expanded` make the sizes `collapsed`.
pub fn check_groups(ir: &Body, op: Op, groups: &[Range<usize>], collapsed: &[i64], expanded: &[i64]) -> Result {
    let fail = |message: std::fmt::Arguments<'_>| Err(op.error(ir, message));
    if groups.len() != collapsed.len() || groups.iter().any(Range::is_empty) {
        return fail(format_args!(
            "needs {} groups, one for each collapsed dimension, and none empty",
            collapsed.len()
        ));
    }
    match groups.last() {
        None if expanded.iter().any(|&size| size != 1) => {
            fail(format_args!("can reshape to or from rank 0 only if all sizes are 1"))
        }
        Some(last) if last.end != expanded.len() => fail(format_args!(
            "needs its groups to cover {} expanded dimensions, but they cover {}",
            expanded.len(),
            last.end
        )),
        _ => groups.iter().zip(collapsed).enumerate().try_for_each(|(dim, (group, &size))| {
            let sizes = &expanded[group.clone()];
            match group_size(sizes) {
                _ if sizes.contains(&DYNAMIC) != (size == DYNAMIC) => fail(format_args!(
                    "needs the collapsed dimension {dim} to be dynamic exactly if its group has a dynamic size"
                )),
                product if product != size => {
                    fail(format_args!("needs the sizes of group {dim} to multiply to {size}"))
                }
                _ => Ok(()),
            }
        }),
    }
}

pub(super) fn verify_expand(op: ExpandShapeOp, ir: &Scope<'_>) -> Result {
    let source = ranked(ir, op.src(ir));
    let shape = ranked(ir, op.result(ir)).shape;
    let groups = op.reassociation(ir);
    check_groups(ir, *op, &groups, source.shape, shape)?;
    super::verify::check_result(ir, *op, ExpandShapeOp::infer_type(ir, source, &groups, shape))?;
    let sizes = op.static_output_shape(ir);
    mixed::verify(ir, *op, "output sizes", shape.len(), sizes, op.output_shape(ir).len())?;
    super::view::check_agrees(ir, *op, "size", shape, sizes)
}

pub(super) fn verify_collapse(op: CollapseShapeOp, ir: &Scope<'_>) -> Result {
    let source = ranked(ir, op.src(ir));
    let groups = op.reassociation(ir);
    check_groups(ir, *op, &groups, ranked(ir, op.result(ir)).shape, source.shape)?;
    let expected = CollapseShapeOp::infer_type(ir, source, &groups);
    super::verify::check_result(
        ir,
        *op,
        expected.ok_or_else(|| op.error(ir, "cannot collapse dimensions that are not contiguous"))?,
    )
}
