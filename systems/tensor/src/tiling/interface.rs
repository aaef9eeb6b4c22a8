//! The interface of ops that can be computed a part at a time, and the extensions that attach it.

use tessir_core_dialects::mixed::{self, MixedList};
use tessir_core_dialects::{affine, memref, scf};
use tessir_engine::arena::ValueList;
use tessir_engine::*;
use tessir_tensor_dialects::HasTiling;
use tessir_tensor_dialects::linalg::{self, *};
use tessir_tensor_dialects::tensor::{self, PadOp, Slice};

use super::{pad, reduction, relayout, structured, whole};

/// A result, or else why an op is left as it is, in words such as "it has no reduction".
pub type Refusable<T = ()> = Result<T, String>;

/// A box among the iterations of an op, or among the elements of a tensor.
#[derive(Clone, Default, Debug)]
pub struct Tile {
    /// Where it starts along each axis.
    pub offsets: MixedList,
    /// How far it reaches along each axis.
    pub sizes: MixedList,
    /// Whether it may have no points although the whole has some.
    pub may_be_empty: bool,
}

impl Tile {
    /// All of something with these sizes.
    pub fn whole(cx: &Context, sizes: MixedList) -> Self {
        Self { offsets: MixedList::from_elem(mixed::index(cx, 0), sizes.len()), sizes, may_be_empty: false }
    }

    /// The elements that `slice` names, if all its strides are 1.
    pub fn of_slice(ir: &Body, slice: Slice) -> Option<Self> {
        let has_unit_strides = slice.has_unit_strides(ir);
        let Slice { mut offsets, mut sizes, .. } = slice;
        mixed::fold_constants(ir, &mut offsets, |offset| offset >= 0);
        mixed::fold_constants(ir, &mut sizes, |size| size >= 0);
        has_unit_strides.then_some(Self { offsets, sizes, may_be_empty: false })
    }

    /// The same box, with strides of 1.
    pub fn slice(&self, cx: &Context) -> Slice {
        Slice { offsets: self.offsets.clone(), ..Slice::whole(cx, self.sizes.clone()) }
    }
}

/// The ops that compute one tile.
#[derive(Clone, Debug)]
pub struct Tiled {
    /// The smaller copy of the op.
    pub op: Op,
    /// A part of each result of the original.
    pub values: ValueList,
    /// Where each of those belongs in its result.
    pub places: Vec<Tile>,
}

/// For an op that is a nest of loops, of which any box can be computed by itself. A dialect promises it by
/// [`HasTiling`]. A function that fails may leave unused ops at the builder's position.
#[derive(Clone, Copy)]
pub struct Tileable {
    /// The kinds of its loops.
    pub iterators: fn(&Body, Op) -> IteratorTypes,
    /// Builds the number of iterations of each loop.
    pub extents: fn(&mut Builder<'_>, Op) -> MixedList,
    /// Builds the iterations of a tile. The last argument has a tensor for each result, which takes the place of
    /// that result's init.
    pub tile: fn(&mut Builder<'_>, Op, &Tile, &[Value]) -> Refusable<Tiled>,
    /// Builds the bounds of the iterations that give exactly a tile of the result at a position.
    pub iterations_for: fn(&mut Builder<'_>, Op, usize, &Tile) -> Refusable<Tile>,
}

interface!(Tileable);

/// The interface of `op`.
///
/// # Errors
/// If it has none, or if the extension that was promised to attach it has not run.
pub fn tileable(ir: &Body, op: Op) -> Refusable<Tileable> {
    match crate::tensor::promised::<Tileable, HasTiling>(ir, op) {
        Ok(found) => found.copied().ok_or_else(|| "it is no op that can be tiled".into()),
        Err(unkept) => Err(unkept.message().into()),
    }
}

/// Builds a copy of `op` on other operands. Its results have the types of the last of those.
pub(crate) fn clone_onto(b: &mut Builder<'_>, op: Op, operands: &[Value]) -> Op {
    let position = b.position;
    let copy = b.clone_op(op, position, &mut Mapping::default());
    for (position, &operand) in operands.iter().enumerate() {
        b.set_operand(copy, position, operand);
    }
    for (result, init) in copy.results(b).to_list().into_iter().rev().zip(operands.iter().rev()) {
        let ty = init.ty(b);
        b.set_type(result, ty);
    }
    copy
}

pub(crate) fn linalg_extension() -> Extension {
    let extension = Extension::new("linalg-tiling").needs(&[&linalg::DIALECT]);
    extension.generates(&[&affine::DIALECT, &memref::DIALECT, &scf::DIALECT, &tensor::DIALECT]).run(|changes| {
        changes.attach(&linalg::DIALECT, HasTiling);
        changes.attach_all(structured_ops(), structured::TILEABLE);
        changes.attach_all(structured_ops(), reduction::STRUCTURED);
        changes.attach(PackOp::DEF, relayout::PACK);
        changes.attach(UnPackOp::DEF, relayout::UNPACK);
        changes.attach(SoftmaxOp::DEF, whole::SOFTMAX);
        changes.attach(WinogradFilterTransformOp::DEF, whole::WINOGRAD_FILTER);
        changes.attach(WinogradInputTransformOp::DEF, whole::WINOGRAD_INPUT);
        changes.attach(WinogradOutputTransformOp::DEF, whole::WINOGRAD_OUTPUT);
        Ok(())
    })
}

pub(crate) fn tensor_extension() -> Extension {
    let extension = Extension::new("tensor-tiling").needs(&[&tensor::DIALECT]);
    extension.generates(&[&affine::DIALECT, &scf::DIALECT]).run(|changes| {
        changes.attach(&tensor::DIALECT, HasTiling);
        changes.attach(PadOp::DEF, pad::TILEABLE);
        Ok(())
    })
}
