//! Passes of one small rewrite each.

use std::sync::LazyLock;

use smallvec::{SmallVec, smallvec};
use tessir_core_dialects::arith::ConstantOp;
use tessir_engine::arena::ValueList;
use tessir_engine::math::AffineExpr;
use tessir_engine::rewrite::Greedy;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{self, *};
use tessir_tensor_dialects::tensor::{CollapseShapeOp, ExpandShapeOp, ExtractOp, Groups};

use super::{Parts, patterns_of};

/// `--linalg-inline-scalar-operands`.
pub static LINALG_INLINE_SCALAR_OPERANDS: PassDef = PassDef::per_body(
    "linalg-inline-scalar-operands",
    "Read inputs with constant indices inside generic ops",
    |pass| {
        static PATTERNS: LazyLock<Patterns> =
            LazyLock::new(|| patterns_of(&[|patterns| _ = patterns.add(inline_scalar_operands)]));
        rewrite(pass, &PATTERNS)
    },
)
.builds(&[&linalg::DIALECT]);

/// `--linalg-fold-into-elementwise`.
pub static LINALG_FOLD_INTO_ELEMENTWISE: PassDef =
    PassDef::per_body("linalg-fold-into-elementwise", "Fold transposes into the maps of linalg.elementwise", |pass| {
        static PATTERNS: LazyLock<Patterns> =
            LazyLock::new(|| patterns_of(&[|patterns| _ = patterns.add(absorb_transposes)]));
        rewrite(pass, &PATTERNS)
    });

/// `--simplify-depthwise-conv`.
pub static SIMPLIFY_DEPTHWISE_CONV: PassDef =
    PassDef::per_body("simplify-depthwise-conv", "Drop channel multipliers of 1 from depthwise convolutions", |pass| {
        static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
            let mut patterns = Patterns::new();
            for def in [DepthwiseConv2DNhwcHwcmOp::DEF, DepthwiseConv2DNhwcHwcmQOp::DEF] {
                patterns.add_for(def, 1, drop_unit_multiplier);
            }
            patterns
        });
        rewrite(pass, &PATTERNS)
    })
    .builds(&[&linalg::DIALECT]);

fn rewrite(pass: &mut BodyContext<'_>, patterns: &Patterns) -> Result {
    Greedy::new(patterns).run(pass.cx(), pass.ir);
    Ok(())
}

/// Has a generic op on tensors read in its body each input whose indices are constant.
pub fn inline_scalar_operands(op: GenericOp, b: &mut Builder<'_>) -> Option<()> {
    let op = LinalgOp::wrap(op);
    op.is_on_tensors(b).then_some(())?;
    let mut parts = Parts::of(b, op);
    let old = parts.inputs.clone();
    let constant_indices = |input: &super::Indexed| input.map.results().iter().map(AffineExpr::as_constant).collect();
    let indices: SmallVec<[Option<Vec<i64>>; 4]> = old.iter().map(constant_indices).collect();
    let mut is_inlined = indices.iter().map(Option::is_some);
    parts.inputs.retain(|_| is_inlined.next() == Some(false));
    (parts.inputs.len() < old.len() && parts.are_valid(b)).then_some(())?;
    let new = parts.build_from(b, op);
    let payload = new.payload(b);
    let start = Position::start(b, payload);
    let inside = &mut b.at(start);
    for (position, (input, indices)) in old.iter().zip(&indices).enumerate().rev() {
        let Some(indices) = indices else { continue };
        let mut value = input.value;
        if value.ty(inside).is_tensor(inside) {
            let indices: ValueList = indices.iter().map(|&index| ConstantOp::index(inside, index)).collect();
            value = ExtractOp::emit(inside, value, &indices);
        }
        let element = payload.arg(inside, position);
        inside.replace_uses(element, value);
    }
    b.erase_args(payload, |position| indices.get(position).is_some_and(Option::is_some));
    b.replace_op_with(*op, *new);
    Some(())
}

/// Has `op` read the source of each transpose among its inputs, through another map.
pub fn absorb_transposes(op: ElementwiseOp, b: &mut Builder<'_>) -> Option<()> {
    let op = LinalgOp::wrap(op);
    let mut maps = op.map_attrs(b);
    let mut changed = false;
    for input in 0..op.num_inputs(b) {
        let Some(transpose) = op.operand(b, input).defined_by::<TransposeOp>(b) else { continue };
        let composed = LinalgOp::wrap(transpose).maps(b)[0].compose(maps[input].as_affine_map(b)?)?;
        maps[input] = Attr::affine_map(b, &composed);
        let source = transpose.input(b);
        b.set_operand(*op, input, source);
        changed = true;
    }
    changed.then(|| _ = ElementwiseOp::wrap(*op).set_indexing_maps(b, Some(&maps)))
}

/// Replaces a 2-D depthwise convolution on tensors whose channel multiplier is 1 by one that has none.
pub fn drop_unit_multiplier(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let def = match op.def(b) {
        def if def == DepthwiseConv2DNhwcHwcmOp::DEF => DepthwiseConv2DNhwcHwcOp::DEF,
        def if def == DepthwiseConv2DNhwcHwcmQOp::DEF => DepthwiseConv2DNhwcHwcQOp::DEF,
        _ => return None,
    };
    let ty = op.results(b).get(0)?.ty(b);
    let mut inputs = op.operands(b).to_list();
    let init = inputs.pop()?;
    [inputs[1], init].iter().all(|&operand| shape_of(b, operand).last() == Some(&1)).then_some(())?;
    let groups: Groups = smallvec![0..1, 1..2, 2..3, 3..5];
    inputs[1] = CollapseShapeOp::with_groups(b, inputs[1], smallvec![0..1, 1..2, 2..4]);
    let narrow = CollapseShapeOp::with_groups(b, init, groups.clone());
    let props = [DepthwiseConv2DNhwcHwcOp::STRIDES, DepthwiseConv2DNhwcHwcOp::DILATIONS].map(|slot| op.prop(b, slot));
    let new = build_named(b, def, &inputs, narrow, &props).ok()?;
    let cx = b.cx();
    for entry in op.attrs(b).to_vec() {
        if new.attrs(b).iter().all(|own| own.name != entry.name) {
            b.set_attr(new, &entry.name.text(cx), Some(entry.value));
        }
    }
    let result = new.result_at(b, 0);
    let sizes = ExpandShapeOp::infer_sizes(b, result, &groups, ty.shape(cx)?)?;
    let expanded = ExpandShapeOp::with_sizes(b, ty, result, groups, &sizes);
    b.replace_op_with(op, *expanded);
    Some(())
}
