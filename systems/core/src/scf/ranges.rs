//! Passes that change the ranges of loops: specializing them to constants, and folding arithmetic into them.

use tessir_core_dialects::affine::MinOp;
use tessir_core_dialects::arith::*;
use tessir_core_dialects::scf::{self, ForOp, IfOp, ParallelOp};
use tessir_engine::math::AffineExpr;
use tessir_engine::*;

use crate::affine::loops::decline;
use crate::bounds::{self, Quantity, Side};

/// Gives each `scf.for` that ends at an `affine.min` with a constant a copy that ends at that constant.
pub static SCF_FOR_LOOP_SPECIALIZATION: PassDef =
    PassDef::per_body("scf-for-loop-specialization", "Copy scf.for loops for their full, constant size", |pass| {
        specialize_all(pass, ForOp::DEF)
    })
    .builds(&[&scf::DIALECT]);

/// The same for `scf.parallel`.
pub static SCF_PARALLEL_LOOP_SPECIALIZATION: PassDef =
    PassDef::per_body("scf-parallel-loop-specialization", "Copy scf.parallel loops for their full size", |pass| {
        specialize_all(pass, ParallelOp::DEF)
    })
    .builds(&[&scf::DIALECT]);

/// Moves an addition or a multiplication that is the only use of a counter into the bounds of its `scf.for`.
pub static SCF_FOR_LOOP_RANGE_FOLDING: PassDef = PassDef::per_body(
    "scf-for-loop-range-folding",
    "Fold arithmetic on the counter into the range of scf.for",
    |pass| {
        let loops: Vec<ForOp> = pass.ir.walk_post_order().filter_map(|op| op.cast(pass.ir)).collect();
        for op in loops {
            while fold_range(&mut Builder::before(pass.cx(), pass.ir, *op), op).is_some() {}
        }
        Ok(())
    },
)
.builds(&[&scf::DIALECT])
.brings(bounds::extensions);

/// Each copy of a loop holds copies of those inside it, so one with more ops is left alone.
const MAX_OPS: usize = 1 << 12;

fn specialize_all(pass: &mut BodyContext<'_>, kind: &'static OpDef) -> Result {
    let loops: Vec<Op> = pass.ir.walk_post_order().filter(|op| op.def(pass.ir) == kind).collect();
    for op in loops {
        let ir = &*pass.ir;
        let full_size = |end: Value| {
            end.defined_by::<MinOp>(ir)?.map(ir).results().iter().filter_map(AffineExpr::as_constant).min()
        };
        let ends = op.operand_group(ir, ForOp::UPPER_BOUND);
        let Some(sizes) = ends.map(full_size).collect::<Option<Vec<i64>>>() else { continue };
        if op.walk(ir).nth(MAX_OPS).is_some() {
            decline(pass, op, "is not specialized: it is too large to copy");
        } else {
            specialize(&mut Builder::before(pass.cx(), pass.ir, op), op, &sizes);
        }
    }
    Ok(())
}

fn specialize(b: &mut Builder<'_>, op: Op, sizes: &[i64]) -> Option<()> {
    let mut mapping = Mapping::default();
    let mut is_full = None;
    for (end, &size) in op.operand_group(b, ForOp::UPPER_BOUND).to_list().into_iter().zip(sizes) {
        let size = ConstantOp::index(b, size);
        let is_equal = CmpIOp::emit(b, end, size, CmpIPredicate::Eq);
        is_full = Some(is_full.map_or(is_equal, |others| AndIOp::emit(b, others, is_equal)));
        mapping.map(end, size);
    }
    let types = op.results(b).type_list();
    let copy = |mut mapping: Mapping| {
        move |b: &mut Builder<'_>| {
            let position = b.position;
            b.clone_op(op, position, &mut mapping).results(b).to_list()
        }
    };
    let test = IfOp::with_branches(b, &types, is_full?, copy(mapping), copy(Mapping::default()));
    b.replace_op_with(op, *test);
    Some(())
}

fn fold_range(b: &mut Builder<'_>, op: ForOp) -> Option<()> {
    let counter = op.induction_var(b);
    // In narrower types the bounds are likely to overflow where the counter does not.
    (counter.ty(b).is_index() && !op.unsigned_cmp(b)).then_some(())?;
    let Use { op: user, index } = counter.single_use(b)?;
    let scales = user.is::<MulIOp>(b);
    (scales || user.is::<AddIOp>(b)).then_some(())?;
    let other = Some(user.operand(b, 1 - index)).filter(|&other| Quantity::Value(other).is_outside(b, *op))?;
    let is_modest = |value: Value| value.constant_i64(b).is_none_or(|constant| constant.unsigned_abs() < 1 << 31);
    (op.operands(b).take(3).all(is_modest) && is_modest(other)).then_some(())?;
    // A step must stay positive.
    (!scales || bounds::constant(b, Side::Lower, other)? > 0).then_some(())?;
    let slots = [ForOp::LOWER_BOUND, ForOp::UPPER_BOUND, ForOp::STEP];
    for &slot in &slots[..if scales { 3 } else { 2 }] {
        let mut operands = [other; 2];
        operands[index] = op.operand(b, slot);
        let emit = if scales { MulIOp::emit } else { AddIOp::emit };
        let bound = emit(b, operands[0], operands[1]);
        b.set_operand(*op, slot, bound);
    }
    b.replace_op(user, &[counter]);
    Some(())
}
