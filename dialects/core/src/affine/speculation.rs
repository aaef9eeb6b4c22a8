//! When the pure ops are harmless anywhere. A divisor that is a symbol may be zero, and a branch on poison is
//! undefined.

use tessir_engine::arena::Values;
use tessir_engine::interfaces::{Defined, Precondition, Speculation};
use tessir_engine::math::AffineBinaryOp::{CeilDiv, FloorDiv, Mod};
use tessir_engine::math::{AffineExpr, AffineExprKind, AffineMap};
use tessir_engine::{Body, OpKind};

use super::fold::map_of;
use super::{DelinearizeIndexOp, ForOp, IfOp, ParallelOp};

/// With another step, the loop may never end.
pub const HAS_UNIT_STEP: Speculation = Speculation(|ir, op| ForOp::wrap(op).step(ir) == 1);

pub const MAP: Precondition = Precondition(|ir, op, _| has_positive_divisors(ir, map_of(ir, op), &op.operands(ir)));

pub const BASIS: Precondition = Precondition(|ir, op, _| {
    DelinearizeIndexOp::wrap(op).dynamic_basis(ir).all(|size| size.constant_i64(ir).is_some_and(|size| size > 0))
});

pub const FOR: Precondition = Precondition(|ir, op, defined| {
    ForOp::wrap(op).bounds(ir).into_iter().all(|(map, inputs)| can_branch_on(ir, map, inputs, defined))
});

pub const PARALLEL: Precondition = Precondition(|ir, op, defined| {
    let op = ParallelOp::wrap(op);
    op.steps(ir).iter().all(|&step| step == 1)
        && op.bounds(ir).into_iter().all(|(map, inputs)| can_branch_on(ir, map, inputs, defined))
});

pub const IF: Precondition = Precondition(|ir, op, defined| {
    let op = IfOp::wrap(op);
    can_branch_on(ir, &op.condition(ir).to_map(), op.inputs(ir), defined)
});

fn can_branch_on(ir: &Body, map: &AffineMap, mut inputs: Values<'_>, defined: &Defined<'_>) -> bool {
    has_positive_divisors(ir, map, &inputs) && inputs.all(defined)
}

fn has_positive_divisors(ir: &Body, map: &AffineMap, inputs: &Values<'_>) -> bool {
    let mut holds = true;
    let mut visit = |expr: &AffineExpr| {
        if let AffineExprKind::Binary(Mod | FloorDiv | CeilDiv, _, divisor) = expr.kind() {
            let known =
                divisor.as_constant().or_else(|| inputs.at(map.input_position(divisor.as_var()?)).constant_i64(ir));
            holds &= known.is_some_and(|divisor| divisor > 0);
        }
    };
    map.results().iter().for_each(|result| result.walk(&mut visit));
    holds
}
