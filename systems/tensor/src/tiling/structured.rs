//! Tiles of structured ops.
//!
//! A tile keeps the op's maps and gets slices of its operands. That is right only if moving to the tile's start
//! shifts each index by one amount throughout, and if the tile's last iteration reaches furthest.

use tessir_core_dialects::affine::composed_folded_apply;
use tessir_core_dialects::arith;
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_engine::arena::ValueList;
use tessir_engine::math::AffineBinaryOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
use tessir_engine::math::{AffineExpr, AffineExprKind, AffineMap, AffineVar};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{IteratorType, LinalgOp, Named, shape_of};
use tessir_tensor_dialects::tensor;
use tessir_vector_dialects::vector::CombiningKind;

use super::index::{clamped, compute, gcd, known_divisor, take_part};
use super::interface::clone_onto;
use super::{Refusable, Tile, Tileable, Tiled};
use crate::linalg::generalize;

pub(super) const TILEABLE: Tileable = Tileable {
    iterators: |ir, op| LinalgOp::wrap(op).iterator_types(ir),
    extents: |b, op| LinalgOp::wrap(op).loop_bounds(b),
    tile,
    iterations_for,
};

/// Whether `index` never falls as a counter grows.
pub(crate) fn is_monotonic(index: &AffineExpr) -> bool {
    let AffineExprKind::Binary(op, lhs, rhs) = index.kind() else { return true };
    index.descend(|| match op {
        Add => is_monotonic(lhs) && is_monotonic(rhs),
        Mod => false,
        _ => rhs.as_constant().is_some_and(|factor| factor > 0) && is_monotonic(lhs),
    })
}

/// If multiples of `divisors` are added to the counters, `index` grows by one amount for all of their values. Gives a
/// divisor of that amount, or `None` if there is no such amount.
fn shift_of(index: &AffineExpr, divisors: &[u64]) -> Option<u64> {
    let AffineExprKind::Binary(op, lhs, rhs) = index.kind() else {
        return Some(index.as_dim().map_or(0, |dim| divisors[dim as usize]));
    };
    let [left, right] = index.descend(|| [lhs, rhs].map(|side| shift_of(side, divisors)));
    let left = left?;
    match (op, rhs.as_constant().map(i64::unsigned_abs)) {
        (Add, _) => Some(gcd(left, right?)),
        _ if left == 0 && right? == 0 => Some(0),
        (Mul, Some(factor)) => left.checked_mul(factor),
        (FloorDiv | CeilDiv, Some(divisor @ 1..)) if left % divisor == 0 => Some(left / divisor),
        (Mod, Some(divisor @ 1..)) if left % divisor == 0 => Some(0),
        _ => None,
    }
}

/// Builds the bounds of the part of `operand`, whose map is `map`, that the iterations of `tile` index.
pub(super) fn operand_tile(b: &mut Builder<'_>, operand: Value, map: &AffineMap, tile: &Tile) -> Refusable<Tile> {
    let divisors: Vec<u64> = tile.offsets.iter().map(|&offset| known_divisor(b, offset)).collect();
    let mut part = Tile::default();
    for (dim, index) in map.results().iter().enumerate() {
        let first = index.evaluate(&|_| Some(0)).filter(|&first| first >= 0 && is_monotonic(index));
        let (offset, size) = match (index.as_dim(), shift_of(index, &divisors), first) {
            (Some(counter), ..) => (tile.offsets[counter as usize], tile.sizes[counter as usize]),
            (_, Some(_), Some(first)) if index.as_constant().is_none() => {
                let offset = composed_folded_apply(b, &map.with_results([index - first]), &tile.offsets);
                let last = index.map_vars(|var: AffineVar| AffineExpr::from(var) - 1);
                let size = composed_folded_apply(b, &map.with_results([last + 1]), &tile.sizes);
                let may_be_negative = size.as_i64(b).map_or(tile.may_be_empty, |size| size < 0);
                (offset, if may_be_negative { clamped(b, [size], |[size]| size) } else { size })
            }
            (_, Some(0), _) => (mixed::index(b, 0), tensor::dim(b, operand, dim)),
            _ => return Err(format!("its index `{index}` would select other elements in a tile than in the whole")),
        };
        part.offsets.push(offset);
        part.sizes.push(size);
    }
    Ok(part)
}

/// Builds the part of each input of `op` that `tile` reads.
pub(super) fn input_parts(b: &mut Builder<'_>, op: LinalgOp, tile: &Tile) -> Refusable<ValueList> {
    let mut parts = op.inputs(b).to_list();
    for (input, map) in parts.iter_mut().zip(op.maps_in(b.cx(), b)) {
        if !shape_of(b, *input).is_empty() {
            let slice = operand_tile(b, *input, map, tile)?.slice(b);
            *input = take_part(b, *input, &slice)?;
        }
    }
    Ok(parts)
}

/// Builds a copy of `op` on `operands`, whose body sees counters that start at `offsets`.
pub(super) fn shifted_copy(b: &mut Builder<'_>, op: LinalgOp, operands: &[Value], offsets: &[FoldResult]) -> LinalgOp {
    let copy = LinalgOp::wrap(clone_onto(b, *op, operands));
    for index in copy.index_ops(b).collect::<Vec<_>>() {
        let offset = offsets[index.dim(b) as usize];
        if offset.as_i64(b) == Some(0) {
            continue;
        }
        // The body of a named op is fixed.
        if copy.interface::<Named>(b).is_some() {
            generalize(b, copy);
        }
        let counter = index.result(b);
        let users: Vec<Use> = counter.uses(b).collect();
        let inside = &mut b.at(Position::after(b, *index));
        let shifted = compute(inside, [counter.into(), offset], |[counter, offset]| counter + offset);
        let shifted = mixed::to_value(inside, shifted);
        users.into_iter().for_each(|used| b.set_operand(used.op, used.index, shifted));
    }
    copy
}

fn tile(b: &mut Builder<'_>, op: Op, tile: &Tile, dests: &[Value]) -> Refusable<Tiled> {
    let op = LinalgOp::wrap(op);
    let maps = op.maps_in(b.cx(), b);
    let mut operands = input_parts(b, op, tile)?;
    let mut places = Vec::new();
    for (index, position) in op.init_range(b).enumerate() {
        let init = dests.get(index).copied().unwrap_or(op.operand(b, position));
        if init.ty(b).as_vector(b).is_some() {
            return Err("it writes to a vector".into());
        }
        let place = operand_tile(b, init, maps[position], tile)?;
        let slice = place.slice(b);
        operands.push(take_part(b, init, &slice)?);
        places.push(place);
    }
    let copy = shifted_copy(b, op, &operands, &tile.offsets);
    Ok(Tiled { op: *copy, values: copy.results(b).to_list(), places })
}

fn iterations_for(b: &mut Builder<'_>, op: Op, result: usize, part: &Tile) -> Refusable<Tile> {
    let op = LinalgOp::wrap(op);
    let position = op.num_inputs(b) + result;
    iterations_at(b, op, position, part)
}

/// Builds the bounds of all iterations that index `part` of the operand at `position`.
pub(super) fn iterations_at(b: &mut Builder<'_>, op: LinalgOp, position: usize, part: &Tile) -> Refusable<Tile> {
    let map = op.maps_in(b.cx(), b)[position];
    if !map.is_projected_permutation(false) {
        return Err(format!("it does not index its operand #{position} by plain counters"));
    }
    let mut tile = Tile { may_be_empty: part.may_be_empty, ..Tile::default() };
    for (counter, (operand, dim)) in op.loop_sources(b).into_iter().enumerate() {
        let axis = map.results().iter().position(|index| index.as_dim() == Some(counter as u32));
        let operand = op.operand(b, operand);
        tile.offsets.push(axis.map_or(mixed::index(b, 0), |axis| part.offsets[axis]));
        tile.sizes.push(axis.map_or_else(|| tensor::dim(b, operand, dim), |axis| part.sizes[axis]));
    }
    Ok(tile)
}

/// Whether the init at `position` ends the same in whatever order a reduction visits its terms, but for rounding.
fn ignores_order(ir: &Body, op: LinalgOp, position: usize) -> bool {
    if op.interface::<Named>(ir).is_some() || !op.payload_uses(ir, position) {
        return true;
    }
    let end = Use { op: *op.yield_op(ir), index: position - op.num_inputs(ir) };
    let mut value = op.element(ir, position);
    let mut kinds = Vec::new();
    while let Some(used) = value.single_use(ir) {
        if used == end {
            return kinds.windows(2).all(|pair| pair[0] == pair[1]);
        }
        let def = used.op.def(ir);
        let is_difference = used.index == 0 && [arith::SubFOp::DEF, arith::SubIOp::DEF].contains(&def);
        let is_sum = is_difference || def == tessir_core_dialects::complex::AddOp::DEF;
        let sum = is_sum.then_some(tessir_vector_dialects::vector::CombiningKind::Add);
        let Some(kind) = sum.or(CombiningKind::of_op(used.op.def(ir))) else { break };
        kinds.push(kind);
        value = used.op.result_at(ir, 0);
    }
    false
}

/// Checks that `op`, if it is structured, may run its loops in another order. `keeps` gets its reduction loops, and
/// says whether their iterations would still follow one another as they do.
pub(crate) fn check_order(ir: &Body, op: Op, keeps: impl FnOnce(&[usize]) -> bool) -> Refusable {
    let Some(op) = LinalgOp::of(ir, op) else { return Ok(()) };
    let loops = op.iterator_types(ir).into_iter().zip(op.static_ranges(ir)).enumerate();
    let reduces = |(counter, (kind, range))| (kind == IteratorType::Reduction && range != 1).then_some(counter);
    let reductions: Vec<usize> = loops.filter_map(reduces).collect();
    if keeps(&reductions) || op.init_range(ir).all(|position| ignores_order(ir, op, position)) {
        return Ok(());
    }
    Err("its reduction would visit the elements in another order, and its body may depend on the order".into())
}

/// Whether iterations that differ in the loop `counter` write different parts of every init.
pub(super) fn writes_apart(ir: &Body, op: LinalgOp, counter: usize) -> bool {
    let has_counter = |map: &&AffineMap| map.results().iter().any(|index| index.as_dim() == Some(counter as u32));
    op.static_ranges(ir)[counter] == 1 || op.maps(ir)[op.init_range(ir)].iter().all(has_counter)
}

/// The entries of `list` at the positions `dims`.
pub(super) fn pick(list: &[FoldResult], dims: &[usize]) -> MixedList {
    dims.iter().map(|&dim| list[dim]).collect()
}
