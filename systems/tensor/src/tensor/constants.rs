//! Patterns that compute a tensor now.

use tessir_core_dialects::arith::ConstantOp;
use tessir_core_dialects::regions::yielded;
use tessir_engine::interned::{AttrKind, DenseElements, element_count};
use tessir_engine::*;
use tessir_tensor_dialects::tensor::{GenerateOp, PadOp, cast_to, with_shape};

/// A padded constant may have this many bytes.
const MOST_BYTES: usize = 1 << 28;

/// Adds the patterns that replace a `tensor.generate` of one constant, and a `tensor.pad` of constants, by a constant.
/// Unless `is_aggressive`, a constant is padded only if nothing else uses it, so that no data is stored twice.
pub fn add_constant_patterns(patterns: &mut Patterns, is_aggressive: bool) {
    patterns.add(generate_splat).add(move |op, b| pad_constant(op, b, is_aggressive));
}

fn number(ir: &Body, value: Value) -> Option<Attr> {
    value.constant(ir).filter(|attr| attr.as_int(ir).is_some() || attr.as_float(ir).is_some())
}

fn generate_splat(op: GenerateOp, b: &mut Builder<'_>) -> Option<()> {
    let ty = op.result(b).ty(b);
    element_count(ty.shape(b)?).filter(|_| op.has_no_effects(b))?;
    let value = Attr::splat(b, ty, number(b, yielded(b, op.body_block(b)).at(0))?);
    let constant = ConstantOp::emit(b, value);
    b.replace_op(*op, &[constant]);
    Some(())
}

fn pad_constant(op: PadOp, b: &mut Builder<'_>, is_aggressive: bool) -> Option<()> {
    let cx = b.cx();
    let source = op.source(b);
    (!op.nofold(b) && (is_aggressive || source.single_use(b).is_some())).then_some(())?;
    let dense = source.constant(b)?.as_dense(cx)?;
    let padding = number(b, op.constant_padding(b)?)?;
    let amounts = |list: &[rewrite::FoldResult]| -> Option<Vec<i64>> {
        list.iter().map(|amount| amount.as_i64(b).filter(|&amount| amount >= 0)).collect()
    };
    let low = amounts(&op.mixed_low(b))?;
    let inner = dense.ty.shape(cx)?;
    let shape = PadOp::infer_shape(inner, &low, &amounts(&op.mixed_high(b))?)?;
    let result_type = op.result(b).ty(b);
    let ty = with_shape(cx, result_type, &shape);
    let width = DenseElements::element_size(cx, padding.ty(cx)?)?;
    let count = usize::try_from(element_count(&shape)?).ok()?;
    count.checked_mul(width).filter(|bytes| (1..=MOST_BYTES).contains(bytes))?;

    let mut data = Attr::splat(cx, ty, padding).as_dense(cx)?.data[..width].repeat(count);
    for index in 0..dense.len(cx) {
        let mut rest = index;
        let mut target = 0;
        let mut stride = 1;
        for dim in (0..shape.len()).rev() {
            target += (rest % inner[dim] as usize + low[dim] as usize) * stride;
            rest /= inner[dim] as usize;
            stride *= shape[dim] as usize;
        }
        let start = if dense.is_splat(cx) { 0 } else { index * width };
        data[target * width..][..width].copy_from_slice(&dense.data[start..][..width]);
    }
    let constant = ConstantOp::emit(b, Attr::new(cx, AttrKind::Dense(DenseElements { ty, data: &data })));
    let constant = cast_to(b, constant, result_type);
    b.replace_op(*op, &[constant]);
    Some(())
}
