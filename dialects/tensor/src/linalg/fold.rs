//! The folds.

use tessir_core_dialects::memref;
use tessir_engine::*;

use super::verify_whole::are_compatible;
use super::{IndexOp, LinalgOp, Relayout, TransposeOp, shape_of};

pub fn memref_casts(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    memref::fold_casts_if(op, f, |ir, position, source| {
        let mut types = op.operands(ir).type_list();
        types[position] = source.ty(ir);
        LinalgOp::wrap(op).accepts_types(ir, types)
    })
}

pub fn softmax_casts(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    memref::fold_casts_if(op, f, |ir, position, source| {
        are_compatible(shape_of(ir, source), shape_of(ir, op.operand(ir, 1 - position)))
    })
}

pub fn index(op: IndexOp, f: &mut Folder<'_>) -> Option<Folded> {
    let parent = LinalgOp::of(f, op.parent(f)?)?;
    (parent.static_ranges(f)[op.dim(f) as usize] == 1).then(|| Attr::int(f, Type::INDEX, 0).into())
}

/// A transpose of a tensor that keeps the order.
pub fn transpose(op: TransposeOp, f: &mut Folder<'_>) -> Option<Folded> {
    let input = op.input(f);
    (op.permutation(f).is_sorted() && op.results(f).get(0)?.ty(f) == input.ty(f)).then(|| input.into())
}

/// A pack or an unpack of a constant whose elements are all one, which any padding is too.
pub fn relayout(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    let element = f.constant(op.operand(f, 0))?.as_dense(f)?.splat_value(f)?;
    let ty = op.result_at(f, 0).ty(f);
    let pads_alike = Relayout::of(f, op)?.padding(f).is_none_or(|padding| f.constant(padding) == Some(element));
    (pads_alike && !ty.shape(f)?.contains(&DYNAMIC) && ty.element(f) == op.operand(f, 0).ty(f).element(f))
        .then(|| Attr::splat(f, ty, element).into())
}
