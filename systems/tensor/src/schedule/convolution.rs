//! Other layouts and fewer dimensions for convolutions and matrix products.

use tessir_core_dialects::memref::{AllocOp, DeallocOp};
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_engine::math::{AffineExpr, AffineMap, AffineVar};
use tessir_engine::*;
use tessir_tensor_dialects::linalg::*;
use tessir_tensor_dialects::tensor::{self, ExtractSliceOp, InsertSliceOp, Slice};

use super::{convolution_loops, counter, permuted, replace_counters, require, require_tensors, transposed};
use crate::linalg::{Parts, to_named};
use crate::tiling::Refusable;

/// Replaces a convolution or a pooling with two windows by one with one window, where the other has one position and
/// the size 1. The new op is a named one if there is such.
///
/// # Errors
/// If it has no such window, or does not work on tensors.
pub fn drop_unit_window(b: &mut Builder<'_>, op: LinalgOp) -> Refusable<Op> {
    require_tensors(b, op)?;
    let loops =
        convolution_loops(b, op).filter(|loops| loops.output_image.len() == 2).ok_or("it has no two windows")?;
    let mut parts = Parts::of(b, op);
    let is_unit = |dim: usize| {
        let sizes = parts.operands().flat_map(|it| it.map.results().iter().zip(shape_of(b, it.value)));
        sizes.into_iter().any(|(index, &size)| index.as_dim() == Some(dim as u32) && size == 1)
    };
    let unit_loops = |index: &AffineExpr| {
        let used: Vec<usize> =
            (0..parts.iterators.len()).filter(|&dim| index.uses(AffineVar::Dim(dim as u32))).collect();
        let is_window =
            used.iter().any(|dim| loops.output_image.contains(dim)) && index.evaluate(&|_| Some(0)) == Some(0);
        (is_window && used.iter().all(|&dim| is_unit(dim))).then_some(used)
    };
    let gone = parts.inputs[0].map.results().iter().find_map(unit_loops).ok_or("neither window is of the size 1")?;
    let count = parts.iterators.len();
    let renamed = |dim: usize| (!gone.contains(&dim)).then(|| dim - gone.iter().filter(|&&other| other < dim).count());
    let counters: Vec<AffineExpr> =
        (0..count).map(|dim| renamed(dim).map_or(0.into(), |dim| AffineExpr::dim(dim as u32))).collect();
    let init = parts.inits[0].value;
    let mut place = Slice::whole(b, MixedList::new());
    for operand in parts.operands_mut().filter(|operand| operand.map.num_results() > 0) {
        let map = operand.map.substitute(&counters, &[], (count - gone.len()) as u32, 0);
        let was_used = |dim: usize| operand.map.results()[dim].as_constant().is_none();
        let dropped: Vec<bool> =
            (0..map.num_results()).map(|dim| was_used(dim) && map.results()[dim].as_constant() == Some(0)).collect();
        let size = |dim: usize| if dropped[dim] { mixed::index(b, 1) } else { tensor::dim(b, operand.value, dim) };
        let sizes = (0..dropped.len()).map(size).collect();
        place = Slice::whole(b, sizes);
        operand.value = ExtractSliceOp::take(b, operand.value, &place, &dropped);
        operand.map = map.with_results(map.results().iter().zip(dropped).filter(|it| !it.1).map(|it| it.0.clone()));
    }
    for scalar in parts.inputs.iter_mut().filter(|input| input.map.num_results() == 0) {
        scalar.map = AffineMap::new((count - gone.len()) as u32, 0, []);
    }
    parts.iterators = (0..count).filter(|dim| !gone.contains(dim)).map(|dim| parts.iterators[dim]).collect();
    let generic = parts.build_from(b, op);
    replace_counters(b, generic, |b, dim| renamed(dim).map_or(mixed::index(b, 0), |dim| counter(b, dim)));
    let new = to_named(b, GenericOp::wrap(*generic)).unwrap_or(*generic);
    let result = new.result_at(b, 0);
    let insertion = InsertSliceOp::with_slice(b, result, init, &place);
    b.replace_op_with(*op, *insertion);
    Ok(new)
}

/// Replaces a convolution whose filter is FHWC by a transpose of that, and one whose filter is HWCF.
///
/// # Errors
/// If it is no such convolution.
pub fn transpose_filter(b: &mut Builder<'_>, op: Op) -> Refusable<Op> {
    const ORDER: [i64; 4] = [1, 2, 3, 0];
    let def = match op.def(b) {
        def if def == Conv2DNhwcFhwcOp::DEF => Conv2DNhwcHwcfOp::DEF,
        def if def == Conv2DNhwcFhwcQOp::DEF => Conv2DNhwcHwcfQOp::DEF,
        _ => return Err("it is no convolution with an FHWC filter".into()),
    };
    let mut inputs = LinalgOp::wrap(op).inputs(b).to_list();
    let output = op.operand(b, inputs.len());
    let filter = inputs[1];
    let buffer = filter.ty(b).as_memref(b.cx()).map(|memref| {
        let sizes: MixedList = permuted(&tensor::mixed_sizes(b, filter), &ORDER);
        let (shape, values) = mixed::split(b, &sizes);
        let ty = Type::memref(b, &shape, memref.element, None, None);
        let buffer = AllocOp::emit(b, ty, &values, &[]);
        TransposeOp::with_body(b, filter, buffer, &ORDER);
        buffer
    });
    inputs[1] = buffer.unwrap_or_else(|| transposed(b, filter, &ORDER));
    let windows = [Conv2DNhwcFhwcOp::STRIDES, Conv2DNhwcFhwcOp::DILATIONS].map(|slot| op.prop(b, slot));
    let new = build_named(b, def, &inputs, output, &windows).expect("the body is that of the old op");
    if let Some(buffer) = buffer {
        DeallocOp::build(b, buffer);
    }
    b.replace_op_with(op, new);
    Ok(new)
}

/// Replaces a matrix product, or a batch of them, by a transpose of its input at `position` and a product of that.
///
/// # Errors
/// If it is no such product on tensors, or has maps of its own.
pub fn transpose_matmul(b: &mut Builder<'_>, op: Op, position: usize) -> Refusable<Op> {
    require(op.is::<MatmulOp>(b) || op.is::<BatchMatmulOp>(b), "it is no matrix product")?;
    let op = LinalgOp::wrap(op);
    require_tensors(b, op)?;
    let map = op.maps_in(b.cx(), b)[position];
    let rank = op.num_loops(b) - 1;
    require(map.num_results() == rank, "it broadcasts that input")?;
    let mut order: Vec<i64> = (0..rank as i64).collect();
    order.swap(rank - 2, rank - 1);
    let mut maps = op.map_attrs(b);
    maps[position] = Attr::affine_map(b, &map.with_results(permuted::<_, Vec<_>>(map.results(), &order)));
    let mut inputs = op.inputs(b).to_list();
    inputs[position] = transposed(b, inputs[position], &order);
    let props = [Some(Attr::array(b, &maps)), op.prop(b, MatmulOp::CAST)];
    let output = op.inits(b).at(0);
    let def = op.def(b);
    let new = build_named(b, def, &inputs, output, &props).expect("the body is that of the old op");
    b.replace_op_with(*op, new);
    Ok(new)
}
