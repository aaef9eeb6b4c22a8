//! The ops that view a buffer through offsets, sizes and strides: their types and their checks.

use smallvec::{SmallVec, smallvec};
use tessir_engine::arena::TypeList;
use tessir_engine::def::OpInputs;
use tessir_engine::interned::MemRefType;
use tessir_engine::rewrite::FoldResult;
use tessir_engine::{Body, Builder, Context, DYNAMIC, Op, Result, Scope, Type, Value};

use super::layout::{plus, ranked, strided, strides_of, times};
use super::verify::{check_count, check_identity_layout, check_result, check_same_element, check_same_space};
use super::{ExtractStridedMetadataOp, ReinterpretCastOp, ReshapeOp, SubViewOp, TransposeOp, ViewOp};
use crate::mixed::{self, MixedList, StaticList};

/// For each dimension of a source, whether a view drops it.
pub type Dropped = SmallVec<[bool; 8]>;

/// The offsets, sizes and strides of a view.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Slice {
    /// Where it starts: in each dimension for a `subview`, and once for a `reinterpret_cast`.
    pub offsets: MixedList,
    /// The size of each dimension.
    pub sizes: MixedList,
    /// The step in each dimension.
    pub strides: MixedList,
}

impl Slice {
    /// All of something with these sizes: every offset is 0, and every stride 1.
    pub fn whole(cx: &Context, sizes: MixedList) -> Self {
        let all = |entry| MixedList::from_elem(mixed::index(cx, entry), sizes.len());
        Self { offsets: all(0), strides: all(1), sizes }
    }

    /// The offsets, the sizes and the strides.
    pub fn lists(&self) -> [&MixedList; 3] {
        [&self.offsets, &self.sizes, &self.strides]
    }

    /// Whether every stride is known to be 1.
    pub fn has_unit_strides(&self, ir: &Body) -> bool {
        self.strides.iter().all(|stride| stride.as_i64(ir) == Some(1))
    }

    /// Whether every offset is known to be 0.
    pub fn has_zero_offsets(&self, ir: &Body) -> bool {
        self.offsets.iter().all(|offset| offset.as_i64(ir) == Some(0))
    }

    /// Whether both have the same values or equal constants throughout.
    pub fn is_same(&self, ir: &Body, other: &Self) -> bool {
        self.lists().into_iter().zip(other.lists()).all(|(own, other)| mixed::are_same(ir, own, other))
    }
}

macro_rules! sliced {
    ($($op:ident),*) => {$(
        impl $op {
            /// Builds the op from static and dynamic entries.
            pub fn with_slice(b: &mut Builder<'_>, ty: Type, source: Value, slice: &Slice) -> Self {
                let [offsets, sizes, strides] = [&slice.offsets, &slice.sizes,
                    &slice.strides].map(|list| mixed::split(b, list));
                Self::build(b, ty, source, &offsets.1, &sizes.1, &strides.1, &offsets.0, &sizes.0, &strides.0)
            }

            /// Its static and dynamic entries.
            pub fn slice(self, ir: &Body) -> Slice {
                Slice {
                    offsets: mixed::join(ir, self.static_offsets(ir), self.offsets(ir)),
                    sizes: mixed::join(ir, self.static_sizes(ir), self.sizes(ir)),
                    strides: mixed::join(ir, self.static_strides(ir), self.strides(ir)),
                }
            }

            fn check_lists(self, ir: &Body, offsets: usize, rank: usize) -> Result {
                mixed::verify(ir, *self, "offsets", offsets, self.static_offsets(ir), self.offsets(ir).len())?;
                mixed::verify(ir, *self, "sizes", rank, self.static_sizes(ir), self.sizes(ir).len())?;
                mixed::verify(ir, *self, "strides", rank, self.static_strides(ir), self.strides(ir).len())?;
                match self.static_offsets(ir).iter().chain(self.static_sizes(ir))
                    .find(|&&entry| entry < 0 && entry != DYNAMIC) {
                    Some(entry) => Err(self.error(ir, format_args!("cannot have the negative offset or size {entry}"))),
                    None => Ok(()),
                }
            }
        }
    )*};
}

sliced!(SubViewOp, ReinterpretCastOp);

impl SubViewOp {
    pub(super) fn statics(self, ir: &Body) -> [&[i64]; 3] {
        [self.static_offsets(ir), self.static_sizes(ir), self.static_strides(ir)]
    }

    /// For each dimension of the source, whether the result lacks it.
    ///
    /// # Panics
    /// If the op is invalid.
    pub fn dropped_dims(self, ir: &Body) -> SmallVec<[bool; 8]> {
        let (strides, _) = slice_layout(ir, ranked(ir, self.source(ir)), self.statics(ir));
        let result = ranked(ir, self.result(ir));
        dropped_dims(self.static_sizes(ir), &strides, result.shape, &strides_of(ir, result).0).expect("the op is valid")
    }

    /// The type of `slice` of the strided type `source`, without the dimensions that are `dropped`. `None` if the
    /// slice is known to be invalid.
    pub fn infer_type(cx: &Context, source: MemRefType<'_>, slice: &Slice, dropped: &[bool]) -> Option<Type> {
        let [offsets, sizes, strides] =
            [&slice.offsets, &slice.sizes, &slice.strides].map(|list| mixed::statics(cx, list));
        let statics = [&offsets[..], &sizes, &strides];
        if out_of_bounds(source.shape, statics).is_some()
            || offsets.iter().chain(&sizes).any(|&entry| entry < 0 && entry != DYNAMIC)
        {
            return None;
        }
        let (strides, offset) = slice_layout(cx, source, statics);
        let kept = |list: &[i64]| -> StaticList {
            list.iter().enumerate().filter(|(dim, _)| dropped.get(*dim) != Some(&true)).map(|entry| *entry.1).collect()
        };
        Some(strided(cx, source, &kept(&sizes), &kept(&strides), offset))
    }
}

impl ReinterpretCastOp {
    /// The type that says all that is static in `slice`, with the elements and the memory space of `like`.
    pub fn infer_type(cx: &Context, like: Type, slice: &Slice) -> Type {
        let like = MemRefType {
            shape: &[],
            element: like.element_or_self(cx),
            layout: None,
            memory_space: like.memory_space(cx),
        };
        let statics = |list: &[FoldResult]| mixed::statics(cx, list);
        strided(cx, like, &statics(&slice.sizes), &statics(&slice.strides), statics(&slice.offsets)[0])
    }
}

/// The strides and the offset of a slice of `source`, before any dimension is dropped.
fn slice_layout(cx: &Context, source: MemRefType<'_>, [offsets, _, steps]: [&[i64]; 3]) -> (StaticList, i64) {
    let (strides, offset) = strides_of(cx, source);
    let offset = offsets.iter().zip(&strides).fold(offset, |sum, (&start, &stride)| plus(sum, times(start, stride)));
    (strides.iter().zip(steps).map(|(&stride, &step)| times(stride, step)).collect(), offset)
}

/// Which dimensions of size 1 to drop to be left with the sizes and strides `kept`. Where several would do, the
/// first are dropped.
fn dropped_dims(sizes: &[i64], strides: &[i64], kept_sizes: &[i64], kept_strides: &[i64]) -> Option<Dropped> {
    let mut kept = kept_sizes.iter().zip(kept_strides).rev().peekable();
    let mut dropped: Dropped = smallvec![false; sizes.len()];
    for (dim, entry) in sizes.iter().zip(strides).enumerate().rev() {
        dropped[dim] = kept.next_if_eq(&entry).is_none();
        if dropped[dim] && *entry.0 != 1 {
            return None;
        }
    }
    kept.peek().is_none().then_some(dropped)
}

/// The first dimension in which a slice is known to leave `shape`, and the index that it reaches.
pub fn out_of_bounds(shape: &[i64], [offsets, sizes, strides]: [&[i64]; 3]) -> Option<(usize, i128)> {
    (0..shape.len()).filter(|&dim| shape[dim] != DYNAMIC && offsets[dim] != DYNAMIC).find_map(|dim| {
        let is_static = sizes[dim] != DYNAMIC && strides[dim] != DYNAMIC;
        let span = if is_static { (i128::from(sizes[dim]) - 1) * i128::from(strides[dim]) } else { 0 };
        let reached = i128::from(offsets[dim]) + span.max(0);
        (reached >= i128::from(shape[dim])).then_some((dim, reached))
    })
}

/// Checks that each number that the result's type knows is the one that the op lists.
pub(super) fn check_agrees(ir: &Body, op: Op, noun: &str, in_type: &[i64], listed: &[i64]) -> Result {
    match in_type.iter().zip(listed).enumerate().find(|(_, (known, listed))| **known != DYNAMIC && known != listed) {
        Some((position, (known, &listed))) => {
            let listed = if listed == DYNAMIC { "a value".into() } else { listed.to_string() };
            Err(op.error(ir, format_args!("lists {listed} as {noun} #{position}, but its result's type says {known}")))
        }
        None => Ok(()),
    }
}

pub(super) fn verify_subview(op: SubViewOp, ir: &Scope<'_>) -> Result {
    let source = ranked(ir, op.source(ir));
    let result = ranked(ir, op.result(ir));
    op.check_lists(ir, source.shape.len(), source.shape.len())?;
    check_same_space(ir, *op)?;
    check_same_element(ir, *op, op.source(ir), op.result(ir))?;
    let expected = slice_layout(ir, source, op.statics(ir));
    let found = strides_of(ir, result);
    if expected.1 != found.1 || dropped_dims(op.static_sizes(ir), &expected.0, result.shape, &found.0).is_none() {
        let expected = strided(ir, source, op.static_sizes(ir), &expected.0, expected.1);
        let found = op.result(ir).ty(ir);
        let expected = expected.display(ir);
        let found = found.display(ir);
        return Err(op.error(
            ir,
            format_args!("needs the result type '{expected}', less any dimensions of size 1, but has '{found}'"),
        ));
    }
    check_in_bounds(ir, *op, source.shape, op.statics(ir))
}

/// Checks that the static offsets, sizes and strides of `op` are not known to leave `shape`.
pub fn check_in_bounds(ir: &Body, op: Op, shape: &[i64], statics: [&[i64]; 3]) -> Result {
    match out_of_bounds(shape, statics) {
        Some((dim, index)) => {
            Err(op.error(ir, format_args!("reaches index {index} of dimension {dim}, whose size is {}", shape[dim])))
        }
        None => Ok(()),
    }
}

pub(super) fn verify_reinterpret(op: ReinterpretCastOp, ir: &Scope<'_>) -> Result {
    let result = ranked(ir, op.result(ir));
    op.check_lists(ir, 1, result.shape.len())?;
    check_same_space(ir, *op)?;
    check_same_element(ir, *op, op.source(ir), op.result(ir))?;
    let (strides, offset) = strides_of(ir, result);
    check_agrees(ir, *op, "size", result.shape, op.static_sizes(ir))?;
    check_agrees(ir, *op, "offset", &[offset], op.static_offsets(ir))?;
    check_agrees(ir, *op, "stride", &strides, op.static_strides(ir))
}

pub(super) fn infer_metadata(inputs: &OpInputs<'_>) -> Result<TypeList, String> {
    let source = inputs.operand(ExtractStridedMetadataOp::SOURCE).as_memref(inputs).ok_or("needs a ranked memref")?;
    let mut types: TypeList = smallvec![Type::INDEX; 2 + 2 * source.shape.len()];
    types[0] = Type::memref(inputs, &[], source.element, None, source.memory_space);
    Ok(types)
}

pub(super) fn verify_view(op: ViewOp, ir: &Scope<'_>) -> Result {
    check_identity_layout(ir, *op)?;
    check_same_space(ir, *op)?;
    check_count(ir, *op, "dynamic sizes", mixed::count_dynamic(ranked(ir, op.result(ir)).shape), op.sizes(ir).len())
}

pub(super) fn verify_transpose(op: TransposeOp, ir: &Scope<'_>) -> Result {
    let source = ranked(ir, op.source(ir));
    let result = ranked(ir, op.result(ir));
    let map = op.permutation(ir);
    if !map.is_permutation() || map.num_results() != source.shape.len() {
        return Err(op.error(ir, format_args!("needs a permutation of {} dimensions", source.shape.len())));
    }
    let permuted = |list: &[i64]| -> StaticList {
        map.results().iter().filter_map(|dim| Some(list[dim.as_dim()? as usize])).collect()
    };
    let (strides, offset) = strides_of(ir, source);
    let found = strides_of(ir, result);
    let expected = strided(ir, source, &permuted(source.shape), &permuted(&strides), offset);
    if expected == strided(ir, result, result.shape, &found.0, found.1) {
        Ok(())
    } else {
        check_result(ir, *op, expected)
    }
}

pub(super) fn verify_reshape(op: ReshapeOp, ir: &Scope<'_>) -> Result {
    check_same_element(ir, *op, op.source(ir), op.result(ir))?;
    check_identity_layout(ir, *op)?;
    match op.result(ir).ty(ir).shape(ir) {
        Some(shape) if ranked(ir, op.shape(ir)).shape != [shape.len() as i64] => {
            Err(op
                .error(ir, format_args!("needs a shape of the static length {}, the rank of its result", shape.len())))
        }
        _ => Ok(()),
    }
}
