//! The verifiers of `softmax` and the Winograd transforms, which are no single nest of loops.

use tessir_engine::*;

use super::verify::{require, results_match, shown};
use super::{SoftmaxOp, WinogradFilterTransformOp, WinogradInputTransformOp, WinogradOutputTransformOp, shape_of};

/// Whether two shapes can be the same when the program runs.
pub(super) fn are_compatible(first: &[i64], second: &[i64]) -> bool {
    first.len() == second.len() && first.iter().zip(second).all(|(&a, &b)| a == b || a == DYNAMIC || b == DYNAMIC)
}

/// Checks an op of one input and one output, which should be of shape `needed`.
fn check_output(ir: &Body, op: Op, needed: &[i64]) -> Result {
    let [input, output] = [0, 1].map(|position| op.operand(ir, position).ty(ir));
    results_match(ir, op, [output].into_iter())?;
    require!(ir, op, input.element(ir) == output.element(ir), "needs one element type in its input and its output");
    let found = output.shape(ir).unwrap_or_default();
    require!(ir, op, are_compatible(needed, found), "needs an output of shape {}, not {}", shown(needed), shown(found));
    Ok(())
}

pub fn softmax(op: SoftmaxOp, ir: &Scope<'_>) -> Result {
    let shape = shape_of(ir, op.input(ir));
    let dimension = op.dimension(ir);
    let rank = shape.len() as i64;
    require!(ir, op, (0..rank).contains(&dimension), "has no dimension {dimension} in an input of rank {rank}");
    check_output(ir, *op, shape)
}

pub fn winograd_filter(op: WinogradFilterTransformOp, ir: &Scope<'_>) -> Result {
    let fmr = op.fmr(ir);
    let shape = shape_of(ir, op.filter(ir));
    let window = [shape[1], shape[2]];
    let r = fmr.filter_size();
    require!(ir, op, [[r, r], [r, 1], [1, r]].contains(&window), "needs a filter of {r}x{r}, {r}x1 or 1x{r}");
    let [height, width] = window.map(|size| if size == r { fmr.tile_size() } else { 1 });
    check_output(ir, *op, &[height, width, shape[3], shape[0]])
}

pub fn winograd_input(op: WinogradInputTransformOp, ir: &Scope<'_>) -> Result {
    let fmr = op.fmr(ir);
    let [input, output] = [op.input(ir), op.output(ir)].map(|operand| shape_of(ir, operand));
    let mut needed = [1, 1, input[1], input[2], input[0], input[3]];
    for axis in 0..2 {
        let size = input[axis + 1];
        if size == DYNAMIC {
            needed[axis] = fmr.tile_size();
        } else if output[axis] != 1 {
            needed[axis] = fmr.tile_size();
            needed[axis + 2] = (size - (fmr.filter_size() - 1)) / fmr.output_size();
        }
    }
    check_output(ir, *op, &needed)
}

pub fn winograd_output(op: WinogradOutputTransformOp, ir: &Scope<'_>) -> Result {
    let fmr = op.fmr(ir);
    let value = shape_of(ir, op.value(ir));
    let mut needed = [value[4], DYNAMIC, DYNAMIC, value[5]];
    for axis in (0..2).filter(|&axis| value[axis] != DYNAMIC && value[axis + 2] != DYNAMIC) {
        let tile = fmr.tile_size();
        require!(ir, op, [1, tile].contains(&value[axis]), "needs dimension {axis} of its input to be {tile} or 1");
        needed[axis + 1] = value[axis + 2].saturating_mul(if value[axis] == 1 { 1 } else { fmr.output_size() });
    }
    check_output(ir, *op, &needed)
}
