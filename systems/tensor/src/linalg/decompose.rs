//! Rewrites the ops that are no single nest of loops into structured ops and reshapes.

use tessir_core_dialects::affine::composed_folded_apply;
use tessir_core_dialects::arith::{self, ConstantOp};
use tessir_core_dialects::mixed::{self, MixedList, StaticList};
use tessir_core_dialects::{math, memref};
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{self, *};
use tessir_tensor_dialects::tensor::{self, CollapseShapeOp, EmptyOp, ExpandShapeOp, Groups, PadOp, Slice, cast_to};

use super::winograd;

/// `--linalg-decompose-ops`.
pub static LINALG_DECOMPOSE_OPS: PassDef = PassDef::per_body(
    "linalg-decompose-ops",
    "Rewrite softmax, pack, unpack and the Winograd transforms as structured ops",
    run,
)
.builds(&[&linalg::DIALECT]);

fn run(pass: &mut BodyContext<'_>) -> Result {
    let cx = pass.cx();
    let ir = &mut *pass.ir;
    let is_composite = |op: &Op| op.def(ir).dialect() == &linalg::DIALECT && op.regions(ir).len() == 0;
    let ops: Vec<Op> = ir.walk().filter(is_composite).collect();
    ops.into_iter().try_for_each(|op| decompose(&mut Builder::before(cx, ir, op), op).map(drop))
}

/// Replaces `op` by structured ops if it is a softmax, a pack, an unpack or a Winograd transform, and says whether it
/// was.
///
/// # Errors
/// If its operands are of types that it cannot be computed in.
pub fn decompose(b: &mut Builder<'_>, op: Op) -> Result<bool> {
    if let Some(softmax) = op.cast(b) {
        decompose_softmax(b, softmax)?;
    } else if let Some(pack) = op.cast(b) {
        decompose_pack(b, pack)?;
    } else if let Some(unpack) = op.cast(b) {
        decompose_unpack(b, unpack)?;
    } else {
        return winograd::decompose(b, op);
    }
    Ok(true)
}

/// The element type of the first operand of `op`, which has to be a float.
pub(super) fn float_element(ir: &Body, op: Op) -> Result<Type> {
    let element = op.operand(ir, 0).ty(ir).element_or_self(ir);
    if element.is_float() {
        return Ok(element);
    }
    Err(op.error(ir, format_args!("can only be computed on floats, not on {}", element.display(ir))))
}

/// What an op with the one init `init` leaves: its result, or that memref.
pub(super) fn written(ir: &Body, op: impl Into<Op>, init: Value) -> Value {
    op.into().results(ir).get(0).unwrap_or(init)
}

/// Replaces `op` by two reductions and two elementwise ops.
///
/// # Errors
/// Unless its operands hold floats, and are both tensors or both memrefs.
pub fn decompose_softmax(b: &mut Builder<'_>, op: SoftmaxOp) -> Result {
    let element = float_element(b, *op)?;
    let input = op.input(b);
    let output = op.output(b);
    let on_tensors = output.ty(b).is_tensor(b);
    if input.ty(b).is_tensor(b) != on_tensors {
        return Err(op.error(b, "can only be computed on two tensors or on two memrefs"));
    }
    let axis = op.dimension(b) as usize;
    let mut sizes = tensor::mixed_sizes(b, input);
    let rank = sizes.len() as u32;
    sizes.remove(axis);
    let row = if on_tensors {
        EmptyOp::with_sizes(b, &sizes, element)
    } else {
        let (shape, values) = mixed::split(b, &sizes);
        let ty = Type::memref(b, &shape, element, None, None);
        memref::AllocOp::emit(b, ty, &values, &[])
    };
    let all = AffineMap::identity(rank);
    let rows = AffineMap::projection(rank, (0..rank).filter(|&dim| dim as usize != axis));
    let parallel = IteratorTypes::from_elem(IteratorType::Parallel, rank as usize);
    let mut along_axis = parallel.clone();
    along_axis[axis] = IteratorType::Reduction;
    let reduce = |b: &mut Builder<'_>, source, start, combine: fn(&mut Builder<'_>, Value, Value) -> Value| {
        let start = ConstantOp::float(b, element, start);
        let fill = FillOp::with_body(b, start, row);
        let init = written(b, fill, row);
        let maps = [all.clone(), rows.clone()];
        let op = GenericOp::with_body(b, &[source], &[init], &maps, &along_axis, |b, x| [combine(b, x[0], x[1])]);
        written(b, op, init)
    };

    let largest = reduce(b, input, f64::NEG_INFINITY, arith::MaxNumFOp::emit);
    let maps = [all.clone(), rows.clone(), all.clone()];
    let exponentials = GenericOp::with_body(b, &[input, largest], &[output], &maps, &parallel, |b, x| {
        let difference = arith::SubFOp::emit(b, x[0], x[1]);
        [math::ExpOp::emit(b, difference)]
    });
    let exponentials = written(b, exponentials, output);
    let sum = reduce(b, exponentials, 0.0, arith::AddFOp::emit);
    let quotients = GenericOp::with_body(b, &[sum], &[exponentials], &maps[1..], &parallel, |b, x| {
        [arith::DivFOp::emit(b, x[1], x[0])]
    });
    if !on_tensors {
        memref::DeallocOp::build(b, row);
    }
    b.replace_op_with(*op, *quotients);
    Ok(())
}

/// The packed tensor with each tile just after the dimension that counts it, and in the order of the unpacked one.
struct Interleaved {
    /// For each of its dimensions, that of the packed tensor.
    packed_dims: StaticList,
    /// For each unpacked dimension, its own.
    groups: Groups,
    sizes: MixedList,
    ty: Type,
}

impl Interleaved {
    fn new(b: &mut Builder<'_>, op: Relayout) -> Result<Self> {
        let packed = op.packed(b);
        if packed.ty(b).element(b) != op.unpacked(b).ty(b).element(b) {
            return Err(op.error(b, "needs one element type in its source and its destination"));
        }
        let tiling = op.tiling(b);
        let rank = tensor::shape_of(b, op.unpacked(b)).len();
        let outer_dims = inverse(&tiling.outer_dims_perm);
        let mut packed_dims = StaticList::new();
        let mut groups = Groups::new();
        for dim in 0..rank {
            let start = packed_dims.len();
            packed_dims.push(outer_dims.get(dim).copied().unwrap_or(dim as i64));
            packed_dims.extend(tiling.tile_of(dim).map(|tile| (rank + tile) as i64));
            groups.push(start..packed_dims.len());
        }
        let sizes: MixedList = packed_dims.iter().map(|&dim| tensor::dim(b, packed, dim as usize)).collect();
        let ty = tensor::with_shape(b, packed.ty(b), &mixed::statics(b, &sizes));
        Ok(Self { packed_dims, groups, sizes, ty })
    }

    fn has_tiles(&self) -> bool {
        self.groups.len() < self.sizes.len()
    }
}

/// Replaces `op` by a `tensor.pad`, a `tensor.expand_shape` and a transpose.
///
/// # Errors
/// If its source and its destination have different element types.
pub fn decompose_pack(b: &mut Builder<'_>, op: PackOp) -> Result {
    let tiles = Interleaved::new(b, Relayout::Pack(op))?;
    let mut source = op.source(b);
    if let Some(padding) = op.padding_value(b) {
        let [count, tile, size] = [0, 1, 2].map(AffineExpr::symbol);
        let excess = AffineMap::new(0, 3, [count * tile - size]);
        let low = MixedList::from_elem(mixed::index(b, 0), tiles.groups.len());
        let mut high = low.clone();
        for (dim, group) in tiles.groups.iter().enumerate().filter(|(_, group)| group.len() == 2) {
            let size = tensor::dim(b, source, dim);
            high[dim] =
                composed_folded_apply(b, &excess, &[tiles.sizes[group.start], tiles.sizes[group.start + 1], size]);
        }
        if high != low {
            source = PadOp::with_value(b, None, source, &low, &high, padding).result(b);
        }
    }
    let whole_tiles = CollapseShapeOp::infer_type(b, tiles.ty, &tiles.groups);
    source = cast_to(b, source, whole_tiles);
    if tiles.has_tiles() {
        source = ExpandShapeOp::with_sizes(b, tiles.ty, source, tiles.groups, &tiles.sizes).result(b);
    }
    let dest = op.dest(b);
    let transpose = TransposeOp::with_body(b, source, dest, &inverse(&tiles.packed_dims));
    b.replace_op_with(*op, *transpose);
    Ok(())
}

/// Replaces `op` by a transpose, a `tensor.collapse_shape`, a `tensor.extract_slice` and a copy.
///
/// # Errors
/// If its source and its destination have different element types.
pub fn decompose_unpack(b: &mut Builder<'_>, op: UnPackOp) -> Result {
    let tiles = Interleaved::new(b, Relayout::UnPack(op))?;
    let source = op.source(b);
    let dest = op.dest(b);
    let empty = EmptyOp::with_sizes(b, &tiles.sizes, tiles.ty);
    let mut whole = TransposeOp::with_body(b, source, empty, &tiles.packed_dims).result_at(b, 0);
    if tiles.has_tiles() {
        whole = CollapseShapeOp::with_groups(b, whole, tiles.groups);
    }
    let sizes = tensor::mixed_sizes(b, dest);
    let is_static = sizes.iter().all(|size| matches!(size, FoldResult::Attr(_)));
    if !is_static || tensor::shape_of(b, whole) != tensor::shape_of(b, dest) {
        let slice = Slice::whole(b, sizes);
        let ty = tensor::with_shape(b, whole.ty(b), tensor::shape_of(b, dest));
        whole = tensor::ExtractSliceOp::with_slice(b, ty, whole, &slice).result(b);
    }
    let copy = build_named(b, CopyOp::DEF, &[whole], dest, &[])?;
    b.replace_op_with(*op, copy);
    Ok(())
}
