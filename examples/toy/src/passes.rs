//! An extension for the inliner, a lowering, and a pass that asks an interface.

use tessir::dialects::arith;
use tessir::prelude::*;
use tessir::{Converter, Inline, Severity};

use crate::{Cost, DIALECT, Direction, PickOp, ScaleOp, number};

/// Lets `--inline` copy the dialect's ops.
pub fn inliner() -> Extension {
    Extension::new("toy-inliner").needs(&[&DIALECT]).run(|changes| {
        changes.attach(&DIALECT, Inline::ALWAYS);
        Ok(())
    })
}

/// `--lower-toy`. Where a number passes to or from an op of another dialect, a cast stays.
pub static LOWER: PassDef = PassDef::per_body("lower-toy", "Lower `toy` to `arith`", lower).builds(&[&arith::DIALECT]);

fn lower(pass: &mut BodyContext<'_>) -> Result {
    let types = |cx: &Context, ty| Some(if ty == number(cx) { Type::I64 } else { ty });
    let is_toy = |ir: &Body, op: Op| std::ptr::eq(op.def(ir).dialect(), &DIALECT);
    let Some(mut c) = Converter::new(pass.cx(), pass.ir, &types, is_toy) else { return Ok(()) };
    while let Some(op) = c.next_op() {
        let operands = c.operands(op);
        let b = &mut *c;
        let lowered = if let Some(scale) = op.cast::<ScaleOp>(b) {
            let times = scale.factor(b).times(b);
            let factor = arith::ConstantOp::int(b, Type::I64, times);
            arith::MulIOp::emit(b, operands[0], factor)
        } else if let Some(pick) = op.cast::<PickOp>(b) {
            match pick.direction(b) {
                Direction::Least => arith::MinSIOp::emit(b, operands[0], operands[1]),
                Direction::Greatest => arith::MaxSIOp::emit(b, operands[0], operands[1]),
            }
        } else {
            // Wrapping and unwrapping change only the type.
            operands[0]
        };
        c.replace(op, &[lowered]);
    }
    c.finish()
}

/// `--toy-cost`.
pub static COST: PassDef = PassDef::per_body("toy-cost", "Remark on the cost of each function", |pass| {
    let ir = &*pass.ir;
    let owner = pass.owner();
    let cycles: usize = ir.walk().filter_map(|op| op.interface::<Cost>(ir)).map(|cost| cost.0).sum();
    if cycles > 0 {
        pass.report(Diagnostic::new(Severity::Remark, owner.op.location(owner.ir), format!("takes {cycles} cycles")));
    }
    Ok(())
});
