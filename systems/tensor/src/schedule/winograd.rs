//! Rewrites a convolution as Winograd's transforms around a batch of matrix products.

use tessir_core_dialects::arith::ConstantOp;
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_engine::*;
use tessir_tensor_dialects::linalg::*;
use tessir_tensor_dialects::tensor::{CollapseShapeOp, EmptyOp, ExpandShapeOp, ExtractSliceOp, Groups, PadOp, Slice};

use super::{convolution_loops, require, require_tensors};
use crate::tiling::Refusable;

/// No size may be larger, so that products of three of them fit.
const LARGEST: i64 = 1 << 20;

fn sizes(cx: &Context, shape: &[i64]) -> MixedList {
    shape.iter().map(|&size| mixed::index(cx, size)).collect()
}

/// Builds `image` with zeros added, up to the height and the width `wanted`.
fn padded(b: &mut Builder<'_>, image: Value, wanted: [i64; 2], zero: Value) -> Value {
    let shape = shape_of(b, image);
    let high = [0, wanted[0] - shape[1], wanted[1] - shape[2], 0];
    if high == [0; 4] {
        return image;
    }
    let [low, high] = [[0; 4], high].map(|amounts| sizes(b, &amounts));
    PadOp::with_value(b, None, image, &low, &high, zero).result(b)
}

/// Replaces `op` by Winograd's algorithm `fmr`, which rounds differently. Returns the op that gives the result.
///
/// # Errors
/// Unless it is on static tensors of one float type, with strides and dilations of 1, and a filter that `fmr` takes.
pub fn to_winograd(b: &mut Builder<'_>, conv: Conv2DNhwcFhwcOp, fmr: WinogradFmr) -> Refusable<Op> {
    let op = LinalgOp::wrap(conv);
    require_tensors(b, op)?;
    let operands = [0, 1, 2].map(|position| op.operand(b, position));
    let [image, filter, output] = operands;
    let element = output.ty(b).element_or_self(b);
    let has_floats = element.is_float() && operands.iter().all(|operand| operand.ty(b).element(b) == Some(element));
    require(has_floats, "its operands do not all hold floats of one type")?;
    let shapes = operands.map(|operand| operand.ty(b).shape(b.cx()).unwrap_or_default());
    require(
        shapes.iter().copied().flatten().all(|size| (1..=LARGEST).contains(size)),
        "its shapes are dynamic or huge",
    )?;
    let is_dense =
        convolution_loops(b, op).is_some_and(|it| it.strides.iter().chain(&it.dilations).all(|&step| step == 1));
    require(is_dense, "it has strides or dilations other than 1")?;
    let [image_shape, filter_shape, output_shape] = shapes;
    let r = fmr.filter_size();
    let window = [filter_shape[1], filter_shape[2]];
    if ![[r, r], [r, 1], [1, r]].contains(&window) {
        return Err(format!("its filter is not {r}x{r}, {r}x1 or 1x{r}"));
    }
    let steps = window.map(|size| if size == 1 { 1 } else { fmr.output_size() });
    let [height, width] = [0, 1].map(|axis| steps[axis] + window[axis] - 1);
    let tiles = [0, 1].map(|axis| (output_shape[axis + 1] + steps[axis] - 1) / steps[axis]);
    let covered = [0, 1].map(|axis| tiles[axis] * steps[axis]);
    let needed = [0, 1].map(|axis| covered[axis] + window[axis] - 1);
    require((0..2).all(|axis| image_shape[axis + 1] <= needed[axis]), "its image is larger than its windows reach")?;

    let [batch, channels, features] = [image_shape[0], image_shape[3], filter_shape[0]];
    let empty = |b: &mut Builder<'_>, shape: &[i64]| {
        let ty = Type::tensor(b, shape, element);
        (ty, EmptyOp::emit(b, ty, &[]))
    };
    let zero = ConstantOp::float(b, element, 0.0);
    let (ty, dest) = empty(b, &[height, width, channels, features]);
    let filter = WinogradFilterTransformOp::emit(b, ty, filter, dest, fmr);
    let image = padded(b, image, needed, zero);
    let (ty, dest) = empty(b, &[height, width, tiles[0], tiles[1], batch, channels]);
    let image = WinogradInputTransformOp::emit(b, ty, image, dest, fmr);
    let groups: Groups = [0..2, 2..5, 5..6].into_iter().collect();
    let filter = CollapseShapeOp::with_groups(b, filter, [0..2, 2..3, 3..4].into_iter().collect());
    let image = CollapseShapeOp::with_groups(b, image, groups.clone());
    let (_, dest) = empty(b, &[height * width, tiles[0] * tiles[1] * batch, features]);
    let zeros = FillOp::with_body(b, zero, dest).result_at(b, 0);
    let products = build_named(b, BatchMatmulOp::DEF, &[image, filter], zeros, &[]).expect("floats can be multiplied");
    let shape = [height, width, tiles[0], tiles[1], batch, features];
    let ty = Type::tensor(b, &shape, element);
    let products = products.result_at(b, 0);
    let products = ExpandShapeOp::with_sizes(b, ty, products, groups, &sizes(b.cx(), &shape)).result(b);
    let dest = padded(b, output, covered, zero);
    let ty = dest.ty(b);
    let mut result = WinogradOutputTransformOp::emit(b, ty, products, dest, fmr);
    if dest != output {
        let slice = Slice::whole(b, sizes(b, output_shape));
        result = ExtractSliceOp::take(b, result, &slice, &[]);
    }
    b.replace_op(*op, &[result]);
    Ok(result.defining_op(b).expect("an op has been built"))
}
