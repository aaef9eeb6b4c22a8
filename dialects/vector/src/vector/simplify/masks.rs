//! Simplifying the ops that make and apply masks, and comparisons with `vector.step`.

use tessir_core_dialects::arith::{self, CmpIOp, CmpIPredicate};
use tessir_core_dialects::mixed::StaticList;
use tessir_engine::arena::ValueList;
use tessir_engine::{Attr, Body, Builder, Folded, Folder, Position, Type, Value};

use crate::vector::shapes::{Dim, dims_of, fixed_count, permuted};
use crate::vector::{ConstantMaskOp, CreateMaskOp, MaskFormat, MaskOp, StepOp, VectorScaleOp, build};

/// The bounds of a mask that `vector.constant_mask` or `vector.create_mask` makes.
pub(super) enum Bounds {
    Constant(StaticList),
    Created(ValueList),
}

impl Bounds {
    pub(super) fn of(ir: &Body, mask: Value) -> Option<Self> {
        let constant = mask.defined_by::<ConstantMaskOp>(ir).map(|op| Self::Constant(op.mask_dim_sizes(ir).into()));
        constant.or_else(|| Some(Self::Created(mask.defined_by::<CreateMaskOp>(ir)?.bounds(ir).to_list())))
    }

    pub(super) fn known(&self, ir: &Body, dim: usize) -> Option<i64> {
        match self {
            Self::Constant(sizes) => Some(sizes[dim]),
            Self::Created(bounds) => bounds[dim].constant_i64(ir),
        }
    }

    /// Builds a mask of the same kind and of type `ty`, from the bounds of the dimensions `dims`.
    pub(super) fn build(&self, b: &mut Builder<'_>, ty: Type, dims: &[i64]) -> Value {
        match self {
            Self::Constant(sizes) => ConstantMaskOp::emit(b, ty, &permuted(sizes, dims)),
            Self::Created(bounds) => CreateMaskOp::emit(b, ty, &permuted(bounds, dims)),
        }
    }
}

/// Builds a `vector.constant_mask`, all of whose sizes have to be 0 if one is.
pub(super) fn constant_mask(b: &mut Builder<'_>, ty: Type, mut sizes: StaticList) -> Value {
    if sizes.contains(&0) {
        sizes.fill(0);
    }
    ConstantMaskOp::emit(b, ty, &sizes)
}

pub fn fold_constant(op: ConstantMaskOp, f: &mut Folder<'_>) -> Option<Folded> {
    let mask = op.result(f);
    let format = Some(MaskFormat::of(f, mask)).filter(|&format| format != MaskFormat::Unknown)?;
    Some(Attr::splat(f, mask.ty(f), Attr::bool(format == MaskFormat::AllTrue)).into())
}

/// A mask with known bounds becomes `vector.constant_mask`.
pub fn create_to_constant(op: CreateMaskOp, b: &mut Builder<'_>) -> Option<()> {
    let ty = op.result(b).ty(b);
    let dims = dims_of(b, ty).into_iter().chain([Dim::UNIT]);
    let size = |(bound, dim): (Value, Dim)| match bound.constant_i64(b) {
        Some(bound) => (!dim.scalable || bound < 0).then(|| bound.clamp(0, dim.size)),
        None => VectorScaleOp::multiplier(b, bound).filter(|&factor| factor >= dim.size).map(|_| dim.size),
    };
    let sizes = op.bounds(b).zip(dims).map(size).collect::<Option<_>>()?;
    let mask = constant_mask(b, ty, sizes);
    build::finish_with(b, op, mask)
}

pub fn fold_empty(op: MaskOp, f: &mut Folder<'_>) -> Option<Folded> {
    let is_plain = op.masked_op(f).is_none() && op.passthru(f).is_none() && !op.results(f).is_empty();
    is_plain.then(|| op.yield_op(f).operands(f).collect())
}

/// A mask that is all on does nothing.
pub fn drop_full_mask(op: MaskOp, b: &mut Builder<'_>) -> Option<()> {
    (MaskFormat::of(b, op.mask(b)) == MaskFormat::AllTrue).then_some(())?;
    if let Some(masked) = op.masked_op(b) {
        b.move_op(masked, Position::Before(*op));
    }
    let results = op.yield_op(b).operands(b).to_list();
    b.replace_op(*op, &results);
    Some(())
}

/// A mask around no op picks between what it yields and its passthru value.
pub fn empty_mask_to_select(op: MaskOp, b: &mut Builder<'_>) -> Option<()> {
    let passthru = op.passthru(b).filter(|_| op.masked_op(b).is_none())?;
    let &[value] = &op.yield_op(b).operands(b).to_list()[..] else { return None };
    let mask = op.mask(b);
    (value.ty(b) == passthru.ty(b) && value.ty(b).with_element(b, Type::I1) == mask.ty(b)).then_some(())?;
    let picked = arith::SelectOp::emit(b, mask, value, passthru);
    build::finish_with(b, op, picked)
}

/// A comparison of the lanes' numbers with a constant that none exceeds is the same in every lane.
pub fn compare_steps(op: StepOp, b: &mut Builder<'_>) -> Option<()> {
    let steps = op.result(b);
    let len = fixed_count(b, steps.ty(b))?;
    let outcome = |compare: CmpIOp| {
        let limit = compare.rhs(b).constant(b)?.as_dense(b)?.splat_value(b)?.as_i64(b)?;
        let (least, holds) = match compare.predicate(b) {
            CmpIPredicate::Ult | CmpIPredicate::Ne => (len, true),
            CmpIPredicate::Uge | CmpIPredicate::Eq => (len, false),
            CmpIPredicate::Ule => (len - 1, true),
            CmpIPredicate::Ugt => (len - 1, false),
            _ => return None,
        };
        (limit >= least).then_some((compare, holds))
    };
    let decided: Vec<(CmpIOp, bool)> = steps.users(b).filter_map(|user| outcome(user.cast(b)?)).collect();
    for &(compare, holds) in &decided {
        let ty = compare.result(b).ty(b);
        let uniform = arith::ConstantOp::int(b, ty, holds.into());
        b.replace_op(*compare, &[uniform]);
    }
    (!decided.is_empty()).then_some(())
}
