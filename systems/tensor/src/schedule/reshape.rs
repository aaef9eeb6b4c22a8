//! Joins loops of a structured op: all of an elementwise op's, or those that make a convolution a matrix product.

use tessir_core_dialects::memref;
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_engine::arena::ValueList;
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::*;
use tessir_tensor_dialects::linalg::*;
use tessir_tensor_dialects::tensor::{self, CollapseShapeOp, EmptyOp, ExpandShapeOp, Groups};

use super::{convolution_loops, require, require_tensors};
use crate::linalg::{Indexed, Parts, generalize};
use crate::tiling::{Refusable, attempt, check_order, clone_onto};

fn collapse(b: &mut Builder<'_>, operand: Value, groups: Groups) -> Refusable<Value> {
    let Some(buffer) = operand.ty(b).as_memref(b.cx()) else {
        return Ok(CollapseShapeOp::with_groups(b, operand, groups));
    };
    let is_dense = buffer.layout.is_none()
        || !buffer.shape.contains(&DYNAMIC) && {
            buffer.strides_and_offset(b).is_some_and(|(strides, _)| !strides.contains(&DYNAMIC))
        };
    let ty = memref::CollapseShapeOp::infer_type(b, buffer, &groups).filter(|_| is_dense);
    Ok(memref::CollapseShapeOp::emit(b, ty.ok_or("a memref is not known to be contiguous")?, operand, groups))
}

/// Builds `value` with the shape of `like`, from which `groups` have collapsed it.
fn expand_like(b: &mut Builder<'_>, value: Value, like: Value, groups: Groups) -> Value {
    let sizes = tensor::mixed_sizes(b, like);
    let ty = like.ty(b);
    ExpandShapeOp::with_sizes(b, ty, value, groups, &sizes).result(b)
}

/// Replaces an elementwise op by one with a single loop, on collapsed operands.
///
/// # Errors
/// Unless each operand is a scalar or has all loops in one order, and is contiguous.
pub fn flatten(b: &mut Builder<'_>, op: LinalgOp) -> Refusable<LinalgOp> {
    let maps = op.maps_in(b.cx(), b);
    let full =
        *maps.last().filter(|map| map.is_permutation() && op.is_all_parallel(b)).ok_or("it is not elementwise")?;
    if full.num_results() < 2 {
        return Ok(op);
    }
    require(maps.iter().all(|&map| map == full || map.num_results() == 0), "it transposes or broadcasts an operand")?;
    require(!op.uses_indices(b), "its body reads its counters")?;
    let all: Groups = std::iter::once(0..full.num_results()).collect();
    attempt(b, |b| {
        let mut operands = op.operands(b).to_list();
        for (operand, _) in operands.iter_mut().zip(&maps).filter(|entry| *entry.1 == full) {
            *operand = collapse(b, *operand, all.clone())?;
        }
        let new = LinalgOp::wrap(clone_onto(b, *op, &operands));
        let follows_rank = new.interface::<Named>(b).is_some_and(|named| named.indexing == Indexing::Pointwise);
        if !follows_rank && !new.is::<MapOp>(b) {
            let flat = |&map: &&AffineMap| Attr::affine_map(b, &AffineMap::projection(1, (map == full).then_some(0)));
            let maps: Vec<Attr> = maps.iter().map(flat).collect();
            let kinds = IteratorTypes::from_elem(IteratorType::Parallel, 1);
            generalize(b, new).set_indexing_maps(b, &maps).set_iterator_types(b, kinds);
        }
        let pairs: Vec<(Value, Value)> = new.results(b).zip(op.inits(b)).collect();
        let results: ValueList =
            pairs.into_iter().map(|(flat, init)| expand_like(b, flat, init, all.clone())).collect();
        b.replace_op(*op, &results);
        Ok(new)
    })
}

/// The dimensions of `map` that each of `joined` covers, and the new loops of those groups. `None` unless the loops
/// of each are neighbours there, in order.
fn regroup(map: &AffineMap, joined: &[Vec<usize>]) -> Option<(Groups, Vec<u32>)> {
    let dims = map.results().iter().map(|index| index.as_dim().map(|dim| dim as usize)).collect::<Option<Vec<_>>>()?;
    let mut groups = Groups::new();
    let mut loops = Vec::new();
    let mut start = 0;
    while start < dims.len() {
        let found = joined.iter().position(|group| dims[start..].starts_with(group))?;
        groups.push(start..start + joined[found].len());
        loops.push(found as u32);
        start += joined[found].len();
    }
    Some((groups, loops))
}

/// Replaces a convolution by an op that copies each window of its image into a row, and a contraction of that with
/// the filter. Returns the former, and the op that gives the result.
///
/// # Errors
/// Unless it is on tensors of static shapes, with its windows together in the filter and in the output.
pub fn image_to_columns(b: &mut Builder<'_>, op: LinalgOp) -> Refusable<[Op; 2]> {
    require_tensors(b, op)?;
    let roles = convolution_loops(b, op).filter(|_| !op.uses_indices(b)).ok_or("it is no convolution")?;
    let ranges = op.static_ranges(b);
    let mut parts = Parts::of(b, op);
    let is_static = |operand: &Indexed| shape_of(b, operand.value).iter().all(|&size| size > 0);
    require(parts.operands().all(is_static), "its operands have no static shapes with elements")?;
    check_order(b, *op, |_| false)?;
    let in_filter = parts.inputs[1].map.results().iter().filter_map(|index| index.as_dim().map(|dim| dim as usize));
    let sums: Vec<usize> = in_filter.filter(|&dim| parts.iterators[dim] == IteratorType::Reduction).collect();
    let others = (0..ranges.len()).filter(|dim| !sums.contains(dim) && !roles.output_image.contains(dim));
    let mut joined: Vec<Vec<usize>> = others.map(|dim| vec![dim]).chain([roles.output_image.clone()]).collect();
    joined.sort();
    joined.extend((!sums.is_empty()).then_some(sums));
    let apart = "its windows are not together in the filter and in the output";
    let filter = regroup(&parts.inputs[1].map, &joined).ok_or(apart)?;
    let output = regroup(&parts.inits[0].map, &joined).ok_or(apart)?;

    let used = parts.inputs[0].map.used_inputs();
    let column_loops: Vec<usize> = (0..joined.len()).filter(|&new| joined[new].iter().any(|&dim| used[dim])).collect();
    let mut counters = vec![AffineExpr::constant(0); ranges.len()];
    let mut sizes = MixedList::new();
    for (position, &new) in column_loops.iter().enumerate() {
        let mut stride = 1i64;
        for (digit, &dim) in joined[new].iter().enumerate().rev() {
            let rest = AffineExpr::dim(position as u32).floor_div(stride);
            counters[dim] = if digit == 0 { rest } else { rest.modulo(ranges[dim]) };
            stride = stride.checked_mul(ranges[dim]).ok_or("its matrices would be too large")?;
        }
        sizes.push(mixed::index(b, stride));
    }
    let rank = sizes.len() as u32;
    let image = parts.inputs[0].value;
    let ty = image.ty(b);
    let empty = EmptyOp::with_sizes(b, &sizes, ty);
    let maps = [parts.inputs[0].map.substitute(&counters, &[], rank, 0), AffineMap::identity(rank)];
    let kinds = IteratorTypes::from_elem(IteratorType::Parallel, sizes.len());
    let columns = GenericOp::with_body(b, &[image], &[empty], &maps, &kinds, |_, elements| [elements[0]]);

    let count = joined.len() as u32;
    let init = parts.inits[0].value;
    parts.inputs.iter_mut().for_each(|input| input.map = AffineMap::new(count, 0, []));
    let map = AffineMap::projection(count, column_loops.iter().map(|&new| new as u32));
    parts.inputs[0] = Indexed { value: columns.result_at(b, 0), map };
    for (operand, (groups, loops)) in [(&mut parts.inputs[1], filter), (&mut parts.inits[0], output.clone())] {
        operand.value = CollapseShapeOp::with_groups(b, operand.value, groups);
        operand.map = AffineMap::projection(count, loops);
    }
    parts.iterators = joined.iter().map(|group| parts.iterators[group[0]]).collect();
    let product = parts.build_from(b, op).result_at(b, 0);
    let result = expand_like(b, product, init, output.0);
    b.replace_op(*op, &[result]);
    Ok([*columns, result.defining_op(b).expect("an op has been built")])
}
