//! The lowerings of the ops that compute with the lanes of a row.

use tessir_engine::*;
use tessir_llvm_dialects::llvm::{self, FastMath};
use tessir_vector_dialects::vector::{self, CombiningKind, ReductionOp, mask_around};

use crate::to_llvm::arith::fast_math;
use crate::to_llvm::{Lowering, Table, lowerings};

pub(in crate::to_llvm) const ARITHMETIC: Table = lowerings! {
    vector::FMAOp => |op, c| {
        c.native_floats(*op)?;
        c.one_to_one(*op, llvm::FMulAddOp::DEF, &[])
    },
    ReductionOp => |op, c| {
        c.native_floats(*op).filter(|()| mask_around(c, *op).is_none())?;
        let row = c.adapt(op, ReductionOp::vector);
        let flags = fast_math(c, *op);
        let result = reduce(c, op, row, flags);
        c.finish_with(*op, result)
    },
    vector::MaskOp => |op, c| {
        let reduction = op.masked_op(c)?.cast::<ReductionOp>(c)?;
        c.native_floats(*reduction)?;
        let ty = c.ty(reduction.vector(c).ty(c))?;
        let neutral = reduction.kind(c).neutral(c, ty.element_or_self(c))?;
        let neutral = c.splat(ty, neutral);
        let mask = c.adapt(op, vector::MaskOp::mask);
        let row = c.adapt(reduction, ReductionOp::vector);
        let row = llvm::SelectOp::emit(c, mask, row, neutral);
        // The neutral lanes may be NaN or infinite, whatever the op promises of its own.
        let flags = fast_math(c, *reduction).and_then(|flags| FastMath::get(c, flags));
        let flags = flags.map(|flags| (flags & FastMath::REASSOC).attr(c));
        let result = reduce(c, reduction, row, flags);
        c.finish_with(*op, result)
    },
};

/// The intrinsic that reduces a row with no start value, and the op that combines two numbers in the same way.
fn intrinsics(kind: CombiningKind) -> [&'static OpDef; 2] {
    match kind {
        CombiningKind::Mul => [llvm::VectorReduceMulOp::DEF, llvm::MulOp::DEF],
        CombiningKind::MinUI => [llvm::VectorReduceUMinOp::DEF, llvm::UMinOp::DEF],
        CombiningKind::MinSI => [llvm::VectorReduceSMinOp::DEF, llvm::SMinOp::DEF],
        CombiningKind::MaxUI => [llvm::VectorReduceUMaxOp::DEF, llvm::UMaxOp::DEF],
        CombiningKind::MaxSI => [llvm::VectorReduceSMaxOp::DEF, llvm::SMaxOp::DEF],
        CombiningKind::And => [llvm::VectorReduceAndOp::DEF, llvm::AndOp::DEF],
        CombiningKind::Or => [llvm::VectorReduceOrOp::DEF, llvm::OrOp::DEF],
        CombiningKind::Xor => [llvm::VectorReduceXorOp::DEF, llvm::XOrOp::DEF],
        CombiningKind::MinNumF => [llvm::VectorReduceFMinOp::DEF, llvm::MinNumOp::DEF],
        CombiningKind::MaxNumF => [llvm::VectorReduceFMaxOp::DEF, llvm::MaxNumOp::DEF],
        CombiningKind::MinimumF => [llvm::VectorReduceFMinimumOp::DEF, llvm::MinimumOp::DEF],
        CombiningKind::MaximumF => [llvm::VectorReduceFMaximumOp::DEF, llvm::MaximumOp::DEF],
        _ => [llvm::VectorReduceAddOp::DEF, llvm::AddOp::DEF],
    }
}

/// Builds the result of `op` on the converted `row`, with these fast-math flags.
fn reduce(c: &mut Lowering<'_>, op: ReductionOp, row: Value, flags: Option<Attr>) -> Value {
    let kind = op.kind(c);
    let element = row.ty(c).element_or_self(c);
    let acc = c.adapt(op, ReductionOp::acc);
    let flags = flags.filter(|_| element.is_float());
    let ordered = element.as_float().and_then(|float| match kind {
        CombiningKind::Add => Some((llvm::VectorReduceFAddOp::DEF, math::Float::zero(float, false))),
        CombiningKind::Mul => Some((llvm::VectorReduceFMulOp::DEF, math::Float::one(float))),
        _ => None,
    });
    if let Some((def, start)) = ordered {
        let mut flags = flags.and_then(|flags| FastMath::get(c, flags)).unwrap_or_default();
        if c.options.reassociate_reductions {
            flags = flags | FastMath::REASSOC;
        }
        let flags = flags.attr(c);
        let start = acc.unwrap_or_else(|| c.splat(element, Attr::float(c, start)));
        return c.emit(def, element, &[start, row], &[Some(flags)]);
    }
    let [of_row, of_two] = intrinsics(kind);
    let props = [flags];
    let reduced = c.emit(of_row, element, &[row], &props[..usize::from(flags.is_some())]);
    acc.map_or(reduced, |acc| c.emit(of_two, element, &[acc, reduced], &[]))
}
