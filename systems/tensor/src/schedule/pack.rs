//! Packs the operands of a structured op into tiles, and reorders such a layout.

use tessir_core_dialects::mixed::{self, MixedList, StaticList};
use tessir_engine::arena::ValueList;
use tessir_engine::math::{AffineExpr, AffineMap, AffineVar};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{LinalgOp, PackOp, Relayout, Tiling, UnPackOp, shape_of};
use tessir_tensor_dialects::tensor;

use super::neutral::{axis_of, check_padding, constant, zeros};
use super::{contraction_loops, counter, permuted, replace_counters, require, require_tensors};
use crate::linalg::{Parts, Reducer, generalize, interchange, packed_destination};
use crate::tiling::{Refusable, attempt, check_order, compute, is_permutation};

/// Values for the operands of `op` that leave its results alone: zeros, the neutral element of its reduction, or ones.
fn padding_values(b: &mut Builder<'_>, op: LinalgOp, grows: &[bool]) -> Refusable<Vec<Option<Attr>>> {
    let zeros = zeros(b, op);
    let Err(refusal) = check_padding(b, op, grows, &zeros) else { return Ok(zeros) };
    let types = op.payload(b).args(b).type_list();
    let neutral = Reducer::of(b, op, op.num_inputs(b)).ok().map(|reducer| reducer.neutral);
    let neutrals = types.iter().map(|&ty| neutral.filter(|neutral| neutral.ty(b) == Some(ty))).collect();
    let ones = types.iter().map(|&ty| ty.is_integer().then(|| Attr::int(b, ty, 1))).collect();
    for others in [neutrals, ones] {
        let others: Vec<Option<Attr>> = others;
        let values: Vec<Option<Attr>> = others.iter().zip(&zeros).map(|(other, zero)| other.or(*zero)).collect();
        if check_padding(b, op, grows, &values).is_ok() {
            return Ok(values);
        }
    }
    Err(refusal)
}

/// Replaces `op` by a generic op on packed operands, with one more loop for each of `sizes` that is not 0.
///
/// # Errors
/// If a packed loop is part of a larger index, or if tiles may need padding and no value leaves the result alone.
pub fn pack(b: &mut Builder<'_>, op: LinalgOp, sizes: &[FoldResult]) -> Refusable<LinalgOp> {
    require_tensors(b, op)?;
    let ranges = op.static_ranges(b);
    if sizes.len() != ranges.len() {
        return Err(format!("it has {} loops, but there are {} sizes", ranges.len(), sizes.len()));
    }
    require(sizes.iter().all(|size| size.as_i64(b).is_none_or(|size| size >= 0)), "a size is negative")?;
    let packed: Vec<usize> = (0..sizes.len()).filter(|&dim| sizes[dim].as_i64(b) != Some(0)).collect();
    for map in op.maps(b) {
        let uses = |dim: usize| map.results().iter().filter(|index| index.uses(AffineVar::Dim(dim as u32))).count();
        if let Some(dim) = packed.iter().find(|&&dim| uses(dim) != usize::from(axis_of(map, dim).is_some())) {
            return Err(format!("its loop {dim} is not simply one dimension of each operand that it indexes"));
        }
    }
    check_order(b, *op, |reductions| reductions.len() < 2 || !reductions.iter().any(|dim| packed.contains(dim)))?;
    let divides = |extent: i64, size: FoldResult| {
        size.as_i64(b).is_some_and(|size| size < 2 || extent >= 0 && extent % size == 0)
    };
    let grows: Vec<bool> = ranges.iter().zip(sizes).map(|(&extent, &size)| !divides(extent, size)).collect();
    let values = padding_values(b, op, &grows)?;
    let mut parts = Parts::of(b, op);
    let inits = op.inits(b).to_list();
    let count = (ranges.len() + packed.len()) as u32;
    let mut tilings = Vec::new();
    attempt(b, |b| {
        for (operand, value) in parts.operands_mut().zip(values) {
            let mut tiling = Tiling {
                outer_dims_perm: StaticList::new(),
                inner_dims_pos: StaticList::new(),
                tiles: MixedList::new(),
            };
            let mut indices = operand.map.results().to_vec();
            let mut is_padded = false;
            for (added, &dim) in packed.iter().enumerate() {
                let Some(axis) = axis_of(&operand.map, dim) else { continue };
                tiling.inner_dims_pos.push(axis as i64);
                tiling.tiles.push(sizes[dim]);
                indices.push(AffineExpr::dim((ranges.len() + added) as u32));
                is_padded |= grows[dim] || shape_of(b, operand.value).contains(&DYNAMIC);
            }
            operand.map = AffineMap::new(count, 0, indices);
            if !tiling.tiles.is_empty() {
                let dest = packed_destination(b, operand.value, &tiling);
                let element = dest.ty(b).element_or_self(b);
                let padding = is_padded.then(|| constant(b, value, element)).transpose()?;
                operand.value = PackOp::with_tiling(b, operand.value, dest, padding, &tiling).result(b);
            }
            tilings.push(tiling);
        }
        Ok(())
    })?;
    let added: Vec<_> = packed.iter().map(|&dim| parts.iterators[dim]).collect();
    parts.iterators.extend(added);
    let new = parts.build_from(b, op);
    replace_counters(b, new, |b, dim| {
        let outer = counter(b, dim);
        let Some(added) = packed.iter().position(|&other| other == dim) else { return outer };
        let inner = counter(b, ranges.len() + added);
        compute(b, [outer, sizes[dim], inner], |[outer, size, inner]| outer * size + inner)
    });
    let mut results: ValueList = new.results(b).to_list();
    for ((result, init), tiling) in results.iter_mut().zip(inits).zip(&tilings[parts.inputs.len()..]) {
        if !tiling.tiles.is_empty() {
            *result = UnPackOp::with_tiling(b, *result, init, tiling).result(b);
        }
    }
    b.replace_op(*op, &results);
    Ok(new)
}

/// How to pack the matrix product inside an op. Each array has an entry for M, N and K.
#[derive(Clone, Copy, Debug)]
pub struct MatmulPacking {
    /// The sizes of a tile.
    pub sizes: [FoldResult; 3],
    /// Where it is above 0, there is one tile, of the whole size rounded up to a multiple of this.
    pub multiples: [i64; 3],
    /// The position of each among the last three loops: a permutation.
    pub order: [usize; 3],
}

/// Makes the innermost rows, columns and sum of `op` its last loops, and [packs](pack) them.
///
/// # Errors
/// If it has no such loops, or as [`pack`].
pub fn pack_matmul(b: &mut Builder<'_>, op: LinalgOp, packing: &MatmulPacking) -> Refusable<LinalgOp> {
    let found = contraction_loops(b, op).and_then(|it| Some([*it.rows.last()?, *it.columns.last()?, *it.sums.last()?]));
    let axes = found.ok_or("it holds no matrix product")?;
    let count = op.num_loops(b);
    let mut order: Vec<i64> = (0..count).filter(|dim| !axes.contains(dim)).map(|dim| dim as i64).collect();
    order.resize(count, 0);
    let mut sizes = MixedList::from_elem(mixed::index(b, 0), count);
    let sources = op.loop_sources(b);
    let packed = attempt(b, |b| {
        for (axis, &dim) in axes.iter().enumerate() {
            let place = count - 3 + packing.order[axis];
            order[place] = dim as i64;
            sizes[place] = packing.sizes[axis];
            if let multiple @ 1.. = packing.multiples[axis] {
                let operand = op.operand(b, sources[dim].0);
                let extent = tensor::dim(b, operand, sources[dim].1);
                sizes[place] = compute(b, [extent], |[extent]| extent.ceil_div(multiple) * multiple);
            }
        }
        let position = b.position;
        let copy = LinalgOp::wrap(b.clone_op(*op, position, &mut Mapping::default()));
        let generic = generalize(b, copy);
        interchange(b, generic, &order)?;
        let results = copy.results(b).to_list();
        let users: Vec<Vec<Use>> = op.results(b).map(|result| result.uses(b).collect()).collect();
        let redirect = |b: &mut Builder<'_>, values: &[Value]| {
            for (uses, &value) in users.iter().zip(values) {
                uses.iter().for_each(|used| b.set_operand(used.op, used.index, value));
            }
        };
        redirect(b, &results);
        let own = op.results(b).to_list();
        pack(&mut b.at(Position::Before(*copy)), copy, &sizes).inspect_err(|_| redirect(b, &own))
    })?;
    b.erase(*op);
    Ok(packed)
}

/// What [`transpose_pack`] has built.
#[derive(Clone, Copy, Debug)]
pub struct PackTranspose {
    /// The op between them.
    pub op: LinalgOp,
    /// The pack.
    pub pack: PackOp,
    /// The unpack of the result, if the pack gives an init.
    pub unpack: Option<UnPackOp>,
}

/// `tiling` of a tensor of `rank` dimensions, with its outer and its inner dimensions in other orders.
pub(super) fn reordered(tiling: &Tiling, rank: usize, outer: &[i64], inner: &[i64]) -> Tiling {
    let mut new = tiling.clone();
    if !outer.is_empty() {
        let old: StaticList = (0..rank).map(|dim| tiling.unpacked_dim(dim) as i64).collect();
        new.outer_dims_perm = permuted(&old, outer);
    }
    if !inner.is_empty() {
        new.inner_dims_pos = permuted(&tiling.inner_dims_pos, inner);
        new.tiles = permuted(&tiling.tiles, inner);
    }
    new
}

/// Reorders the outer and the inner dimensions of an operand of `op`, in the pack that gives it, in the op's map, and
/// in the unpack of its result. `relayout` is that pack or that unpack. An empty order changes nothing.
///
/// # Errors
/// If anything else uses the packed operand or result.
pub fn transpose_pack(
    b: &mut Builder<'_>,
    op: LinalgOp,
    relayout: Relayout,
    outer: &[i64],
    inner: &[i64],
) -> Refusable<PackTranspose> {
    let pack = match relayout {
        Relayout::Pack(pack) => Some(pack),
        Relayout::UnPack(unpack) => Some(unpack.source(b))
            .filter(|source| source.defining_op(b) == Some(*op))
            .and_then(|source| op.inits(b).at(source.position(b)).defined_by(b)),
    };
    let pack = pack.ok_or("the unpack is not of one of its results whose init is packed")?;
    let used =
        pack.result(b).single_use(b).filter(|used| used.op == *op).ok_or("it is not the only use of the pack")?;
    let result = used.index.checked_sub(op.num_inputs(b)).map(|result| op.result_at(b, result));
    let tiling = Relayout::Pack(pack).tiling(b);
    let rank = shape_of(b, pack.source(b)).len();
    let unpack_of = |result: Value| {
        let unpack = result.single_use(b).filter(|used| used.index == UnPackOp::SOURCE)?.op.cast::<UnPackOp>(b)?;
        (Relayout::UnPack(unpack).tiling(b).tiles.len() == tiling.tiles.len()).then_some(unpack)
    };
    let unpack =
        result.map(|result| unpack_of(result).ok_or("an unpack is not the only use of its result")).transpose()?;
    let fits = |order: &[i64], count: usize| order.is_empty() || order.len() == count && is_permutation(order);
    require(fits(outer, rank) && fits(inner, tiling.tiles.len()), "an order does not fit the dimensions of the pack")?;

    let or_same =
        |order: &[i64], count: usize| if order.is_empty() { (0..count as i64).collect() } else { order.to_vec() };
    let inner_dims = or_same(inner, tiling.tiles.len()).into_iter().map(|dim| dim + rank as i64);
    let order: Vec<i64> = or_same(outer, rank).into_iter().chain(inner_dims).collect();
    let tiling = reordered(&tiling, rank, outer, inner);
    let source = pack.source(b);
    let padding = pack.padding_value(b);
    let dest = packed_destination(b, source, &tiling);
    let new_pack = PackOp::with_tiling(b, source, dest, padding, &tiling);
    let mut parts = Parts::of(b, op);
    let operand = parts.operands_mut().nth(used.index).expect("the op has that operand");
    operand.value = new_pack.result(b);
    operand.map = operand.map.with_results(permuted::<_, Vec<_>>(operand.map.results(), &order));
    let new = parts.build_from(b, op);
    let unpack = unpack.zip(result).map(|(unpack, result)| {
        let b = &mut b.at(Position::Before(*unpack));
        let tiling = reordered(&Relayout::UnPack(unpack).tiling(b), rank, outer, inner);
        let source = new.result_at(b, result.position(b));
        let dest = unpack.dest(b);
        let new_unpack = UnPackOp::with_tiling(b, source, dest, &tiling);
        b.replace_op_with(*unpack, *new_unpack);
        new_unpack
    });
    b.replace_op_with(*op, *new);
    b.erase(*pack);
    Ok(PackTranspose { op: new, pack: new_pack, unpack })
}
