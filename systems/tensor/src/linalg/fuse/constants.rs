//! Fuses fills and constants into the structured ops that read them.

use tessir_core_dialects::arith::ConstantOp;
use tessir_core_dialects::mixed::StaticList;
use tessir_engine::interned::{AttrKind, DenseElements};
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{FillOp, GenericOp, LinalgOp, shape_of};

use crate::linalg::Parts;

/// Has the body use the value of each fill that it reads.
pub fn read_filled_value(op: GenericOp, b: &mut Builder<'_>) -> Option<()> {
    let op = LinalgOp::wrap(op);
    let mut changed = None;
    for input in 0..op.num_inputs(b) {
        if let Some(fill) = op.operand(b, input).defined_by::<FillOp>(b).filter(|_| op.payload_uses(b, input)) {
            let element = op.element(b, input);
            let value = fill.value(b);
            b.replace_uses(element, value);
            changed = Some(());
        }
    }
    changed
}

/// Replaces the first input that is a constant number, or a splat of one, by that number in the body.
pub fn inline_constant(op: GenericOp, b: &mut Builder<'_>) -> Option<()> {
    let op = LinalgOp::wrap(op);
    (!op.results(b).is_empty()).then_some(())?;
    let (input, number, parts) = op.inputs(b).enumerate().find_map(|(input, value)| {
        let constant = value.constant(b)?;
        let number = constant.as_dense(b).map_or(Some(constant), |dense| dense.splat_value(b))?;
        let ty = op.element(b, input).ty(b);
        (number.ty(b) == Some(ty) && (ty.is_float() || ty.is_signless_integer() || ty.is_index())).then_some(())?;
        let mut parts = Parts::of(b, op);
        parts.inputs.remove(input);
        parts.are_valid(b).then_some((input, number, parts))
    })?;
    let number = ConstantOp::emit(b, number);
    let new = parts.build_from(b, op);
    let element = new.element(b, input);
    b.replace_uses(element, number);
    let payload = new.payload(b);
    b.erase_args(payload, |position| position == input);
    b.replace_op_with(*op, *new);
    Some(())
}

/// Replaces an op that only permutes a dense constant, which has no other use, by the permuted constant.
pub fn fold_constant_transpose(op: LinalgOp, b: &mut Builder<'_>) -> Option<()> {
    (op.operands(b).len() == 2 && op.results(b).len() == 1).then_some(())?;
    let input = op.operand(b, 0);
    let cx = b.cx();
    let dense = input.constant(b)?.as_dense(cx)?;
    let ty = op.result_at(b, 0).ty(b);
    let shape = shape_of(b, op.result_at(b, 0));
    let maps = op.maps_in(cx, b);
    let is_transpose = input.single_use(b).is_some()
        && input.ty(b).is_tensor(b)
        && !shape.contains(&DYNAMIC)
        && op.payload(b).first(b) == Some(*op.yield_op(b))
        && op.yield_op(b).operand(b, 0) == op.element(b, 0)
        && maps.iter().all(|map| map.is_permutation());
    is_transpose.then_some(())?;
    let input_dims = maps[1].compose(&maps[0].inverse_permutation()?)?;
    let input_dims: Vec<usize> = input_dims.results().iter().filter_map(|dim| Some(dim.as_dim()? as usize)).collect();
    let source = shape_of(b, input);
    input_dims.iter().map(|&dim| &source[dim]).eq(shape).then_some(())?;
    let width = DenseElements::element_size(b, ty.element(b)?)?;
    let data = match dense.is_splat(b) || dense.data.is_empty() {
        true => dense.data.to_vec(),
        false => permute(dense.data, width, source, &input_dims),
    };
    let permuted = Attr::new(b, AttrKind::Dense(DenseElements { ty, data: &data }));
    let permuted = ConstantOp::emit(b, permuted);
    b.replace_op(*op, &[permuted]);
    Some(())
}

/// The elements of `data`, which has the shape `source`, with the dimensions in the order `dims`.
fn permute(data: &[u8], width: usize, source: &[i64], dims: &[usize]) -> Vec<u8> {
    let mut strides = vec![width; source.len()];
    for dim in (1..source.len()).rev() {
        strides[dim - 1] = strides[dim] * source[dim] as usize;
    }
    let mut permuted = Vec::with_capacity(data.len());
    let mut indices = StaticList::from_elem(0, source.len());
    let mut offset = 0;
    while permuted.len() < data.len() {
        permuted.extend_from_slice(&data[offset..offset + width]);
        for &dim in dims.iter().rev() {
            indices[dim] += 1;
            offset += strides[dim];
            if indices[dim] < source[dim] {
                break;
            }
            indices[dim] = 0;
            offset -= strides[dim] * source[dim] as usize;
        }
    }
    permuted
}
