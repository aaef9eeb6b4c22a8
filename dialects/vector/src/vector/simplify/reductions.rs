//! Simplifying reductions and contractions.

use tessir_core_dialects::arith::{self, FastMathFlags};
use tessir_core_dialects::mixed::StaticList;
use tessir_engine::{Attr, Builder, Mapping, Position, Type, Value};

use crate::vector::shapes::{Dim, dims_of, rank_of};
use crate::vector::{CombiningKind, ContractionOp, Masking, MultiDimReductionOp, ReductionOp, build};

/// The elements of `vector`, which has as many, in the shape of `like`.
fn squeeze(b: &mut Builder<'_>, vector: Value, like: Type) -> Value {
    if like.as_vector(b).is_none() {
        return build::extract(b, vector, &StaticList::from_elem(0, rank_of(b, vector.ty(b))));
    }
    build::shape_cast(b, like.with_element(b, vector.ty(b).element_or_self(b)), vector)
}

/// Reducing no dimensions, or those of size 1, only combines the source with `acc`.
pub fn skip_unit_dims(op: MultiDimReductionOp, b: &mut Builder<'_>) -> Option<()> {
    let source = op.source(b);
    let dims = dims_of(b, source.ty(b));
    let kind = Some(op.kind(b)).filter(|kind| kind.has_arith_op(source.ty(b).element_or_self(b)))?;
    op.reduction_dims(b).iter().all(|&dim| dims[dim as usize] == Dim::UNIT).then_some(())?;
    let acc = op.acc(b);
    let masking = Masking::enter(b, *op);
    let mask = masking.mask.map(|mask| squeeze(b, mask, acc.ty(b)));
    let source = squeeze(b, source, acc.ty(b));
    let combined = kind.combine(b, acc, source);
    let result = build::select(b, mask, combined, acc);
    masking.finish_with(b, result)
}

/// Reducing one element only combines it with `acc`.
pub fn skip_single_element(op: ReductionOp, b: &mut Builder<'_>) -> Option<()> {
    let source = op.vector(b);
    let element = op.dest(b).ty(b);
    let kind = Some(op.kind(b)).filter(|kind| kind.has_arith_op(element))?;
    let neutral = kind.neutral(b, element).filter(|_| dims_of(b, source.ty(b)).iter().all(|&dim| dim == Dim::UNIT))?;
    let masking = Masking::enter(b, *op);
    let mask = masking.mask.map(|mask| squeeze(b, mask, element));
    let lane = squeeze(b, source, element);
    let result = match op.acc(b) {
        Some(acc) => {
            let combined = kind.combine(b, lane, acc);
            let flags = op.fastmath(b);
            if element.is_float() && flags != FastMathFlags::NONE {
                // Every float op that `combine` builds has the shape of `arith.addf`.
                let flags = flags.attr(b);
                let arith_op = combined.defining_op(b)?;
                b.set_prop(arith_op, arith::AddFOp::FASTMATH, Some(flags));
            }
            build::select(b, mask, combined, acc)
        }
        None => mask.map_or(lane, |mask| {
            let neutral = arith::ConstantOp::emit(b, neutral);
            arith::SelectOp::emit(b, mask, lane, neutral)
        }),
    };
    masking.finish_with(b, result)
}

/// What is added to a sum of products that starts at zero can be its start instead.
pub fn absorb_addition(op: ContractionOp, b: &mut Builder<'_>) -> Option<()> {
    let result = op.result(b);
    let sum = result.single_use(b).filter(|sum| sum.op.is::<arith::AddIOp>(b) || sum.op.is::<arith::AddFOp>(b))?;
    let starts_at_zero = op.acc(b).constant(b)? == Attr::zero(b, result.ty(b))?;
    (starts_at_zero && op.kind(b) == CombiningKind::Add && sum.op.block(b) == op.block(b)).then_some(())?;
    let start = sum.op.operand(b, 1 - sum.index);
    let moved = b.clone_op(*op, Position::Before(sum.op), &mut Mapping::default());
    b.set_operand(moved, ContractionOp::ACC, start);
    b.replace_op_with(sum.op, moved);
    b.erase(*op);
    Some(())
}
