//! `--convert-tensor-to-linalg`: a pad becomes a fill and an insertion.

use tessir_core_dialects::arith;
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_engine::arena::ValueList;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{self, FillOp};
use tessir_tensor_dialects::tensor::{self, EmptyOp, GenerateOp, InsertSliceOp, PadOp, Slice, shape_of};

/// `--convert-tensor-to-linalg`.
pub static CONVERT_TENSOR_TO_LINALG: PassDef =
    PassDef::per_body("convert-tensor-to-linalg", "Rewrite tensor.pad as a fill and an insertion", |pass| {
        let cx = pass.cx();
        let ir = &mut *pass.ir;
        let pads: Vec<PadOp> = ir.walk_post_order().filter_map(|op| op.cast(ir)).collect();
        pads.into_iter().for_each(|pad| decompose_pad(&mut Builder::before(cx, ir, *pad), pad));
        Ok(())
    })
    .builds(&[&linalg::DIALECT]);

/// The one value that `pad` pads with, if it has one, moved out of its region if need be.
pub(crate) fn padding_before(ir: &mut Body, pad: PadOp) -> Option<Value> {
    let value = pad.constant_padding(ir)?;
    if let Some(constant) = value.defining_op(ir).filter(|constant| constant.parent(ir) == Some(*pad)) {
        ir.move_op(constant, Position::Before(*pad));
    }
    Some(value)
}

/// The low and the high padding of `pad`, with constants as static entries if its result's type agrees with that.
pub(super) fn amounts(ir: &Body, pad: PadOp) -> [MixedList; 2] {
    let listed = [pad.mixed_low(ir), pad.mixed_high(ir)];
    let mut folded = listed.clone();
    folded.iter_mut().for_each(|list| _ = mixed::fold_constants(ir, list, |amount| amount >= 0));
    let [low, high] = folded.each_ref().map(|list| mixed::statics(ir, list));
    let agrees = PadOp::infer_shape(shape_of(ir, pad.source(ir)), &low, &high).is_some_and(|inferred| {
        inferred
            .iter()
            .zip(shape_of(ir, pad.result(ir)))
            .all(|(&inferred, &size)| inferred == DYNAMIC || inferred == size)
    });
    if agrees { folded } else { listed }
}

/// Replaces `pad` by an insertion of its source into a fill, or into a `tensor.generate` if its padding varies.
pub fn decompose_pad(b: &mut Builder<'_>, pad: PadOp) {
    let source = pad.source(b);
    let ty = pad.result(b).ty(b);
    let [low, high] = amounts(b, pad);
    let mut sizes = ValueList::new();
    let shape = ty.shape(b.cx()).unwrap_or_default();
    for dim in (0..shape.len()).filter(|&dim| shape[dim] == DYNAMIC) {
        let own = tensor::dim(b, source, dim);
        let mut size = mixed::to_value(b, own);
        for amount in [low[dim], high[dim]] {
            let amount = mixed::to_value(b, amount);
            let sum = arith::AddIOp::build(b, size, amount);
            size = b.folded(sum);
        }
        sizes.push(size);
    }
    let background = if pad.constant_padding(b).is_some() {
        let empty = EmptyOp::emit(b, ty, &sizes);
        let value = padding_before(b, pad).expect("the padding is one value");
        *FillOp::with_body(b, value, empty)
    } else {
        let generate = GenerateOp::build(b, ty, &sizes);
        let from = pad.body_region(b);
        let to = generate.body_region(b);
        b.move_blocks(from, to);
        *generate
    };
    let sizes = tensor::mixed_sizes(b, source);
    let slice = Slice { offsets: low, ..Slice::whole(b, sizes) };
    let dest = background.result_at(b, 0);
    let insertion = InsertSliceOp::with_slice(b, source, dest, &slice);
    b.replace_op_with(*pad, *insertion);
}
