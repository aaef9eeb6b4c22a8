//! The passes that use integer ranges.

use tessir_core_dialects::arith::{self, CmpIPredicate::*, *};
use tessir_engine::pass::PassOption;
use tessir_engine::rewrite::Greedy;
use tessir_engine::*;

use super::{Range, Ranges};
use crate::arith::is_prescribed;
use crate::arith::wide::halves::constant;

/// Replaces each integer whose range has one value, and each remainder that changes nothing.
pub static INT_RANGE_OPTIMIZATIONS: PassDef =
    PassDef::new("int-range-optimizations", "Fold what the ranges of integers decide", |pass| rewrite(pass, optimize))
        .builds(&[&arith::DIALECT])
        .brings(crate::bounds::extensions);

/// Replaces signed ops by unsigned ones where no operand is negative.
pub static ARITH_UNSIGNED_WHEN_EQUIVALENT: PassDef =
    PassDef::new("arith-unsigned-when-equivalent", "Use unsigned ops where no operand is negative", |pass| {
        rewrite(pass, drop_signs)
    })
    .builds(&[&arith::DIALECT])
    .brings(crate::bounds::extensions);

/// Computes in narrower integers where the ranges fit.
pub static ARITH_INT_RANGE_NARROWING: PassDef =
    PassDef::new("arith-int-range-narrowing", "Compute in narrower integers where the ranges fit", |pass| {
        rewrite(pass, narrow)
    })
    .options(&[&WIDTHS])
    .builds(&[&arith::DIALECT])
    .brings(crate::bounds::extensions);

static WIDTHS: PassOption<Vec<u32>> = PassOption::new("int-bitwidths-supported", "", "The widths to narrow to");

fn rewrite(pass: &mut PassContext<'_>, rewrite_body: fn(&mut BodyContext<'_>, &Ranges)) -> Result {
    let sites = DirectCalls::new(pass);
    let ranges = Ranges::of_bodies(pass, &sites)?;
    let rewritten = pass.map_bodies(|pass| {
        let body = sites.index_of(pass.ir);
        rewrite_body(pass, &ranges[body]);
        Ok(())
    });
    rewritten.map(drop)
}

fn optimize(pass: &mut BodyContext<'_>, ranges: &Ranges) {
    let cx = pass.cx();
    let ir = &mut *pass.ir;
    let mut constants = Vec::new();
    let mut idle = Vec::new();
    for op in ir.walk() {
        let block = op.block(ir).filter(|_| op.prev(ir).is_none());
        let results = op.results(ir).filter(|_| !op.has(ir, Traits::CONSTANT));
        for value in block.into_iter().flat_map(|block| block.args(ir)).chain(results) {
            let known = ranges.get(ir, value).and_then(Range::constant).filter(|_| !value.is_unused(ir));
            constants.extend(known.map(|known| (op, value, known)));
        }
        let is_signed = op.is::<RemSIOp>(ir);
        if (is_signed || op.is::<RemUIOp>(ir))
            && let [Some(lhs), Some(rhs)] = [0, 1].map(|index| ranges.get(ir, op.operand(ir, index)))
            && lhs.read(is_signed)[0] >= 0
            && lhs.read(is_signed)[1] < rhs.read(is_signed)[0]
        {
            idle.push(op);
        }
    }
    for (op, value, known) in constants {
        let entry = op.parent_region(ir).and_then(|region| region.entry(ir)?.first(ir)).unwrap_or(op);
        let b = &mut Builder::before(cx, ir, entry);
        let known = constant(b, value.ty(b), known);
        b.replace_uses(value, known);
    }
    for op in idle {
        let dividend = op.operand(ir, 0);
        if dividend != op.result_at(ir, 0) {
            ir.replace_op(op, &[dividend]);
        }
    }
    Greedy::new(&Patterns::new()).run(cx, ir);
}

fn drop_signs(pass: &mut BodyContext<'_>, ranges: &Ranges) {
    let unsigned_forms = [
        (DivSIOp::DEF, DivUIOp::DEF),
        (CeilDivSIOp::DEF, CeilDivUIOp::DEF),
        (FloorDivSIOp::DEF, DivUIOp::DEF),
        (RemSIOp::DEF, RemUIOp::DEF),
        (MinSIOp::DEF, MinUIOp::DEF),
        (MaxSIOp::DEF, MaxUIOp::DEF),
        (ExtSIOp::DEF, ExtUIOp::DEF),
    ];
    let ir = &mut *pass.ir;
    let is_natural = |op: &Op| op.operands(ir).all(|operand| ranges.get(ir, operand).is_some_and(Range::is_natural));
    for op in ir.walk().filter(|op| is_natural(op) && !is_prescribed(ir, *op)).collect::<Vec<_>>() {
        if let Some(&(_, unsigned)) = unsigned_forms.iter().find(|form| form.0 == op.def(ir)) {
            ir.morph(op, unsigned, &[]);
        } else if let Some(compare) = op.cast::<CmpIOp>(ir) {
            let orders = [(Slt, Ult), (Sle, Ule), (Sgt, Ugt), (Sge, Uge)];
            if let Some((_, unsigned)) = orders.into_iter().find(|order| order.0 == compare.predicate(ir)) {
                compare.set_predicate(ir, unsigned);
            }
        }
    }
}

fn narrow(pass: &mut BodyContext<'_>, ranges: &Ranges) {
    let cx = pass.cx();
    let widths = pass.option(&WIDTHS);
    let ir = &mut *pass.ir;
    let plans: Vec<_> = ir
        .walk()
        .filter(|&op| !is_prescribed(ir, op))
        .filter_map(|op| Some((op, narrowest(ir, op, ranges, widths)?)))
        .collect();
    for &(op, (width, is_signed)) in &plans {
        let b = &mut Builder::before(cx, ir, op);
        let wide = op.operand(b, 0).ty(b);
        let is_index = wide.element_or_self(cx).is_index();
        let ty = wide.with_element(cx, Type::int(width));
        let [shrink, extend]: [fn(&mut Builder<'_>, Type, Value) -> Value; 2] = match (is_index, is_signed) {
            (true, true) => [IndexCastOp::emit; 2],
            (true, false) => [IndexCastUIOp::emit; 2],
            (false, true) => [TruncIOp::emit, ExtSIOp::emit],
            (false, false) => [TruncIOp::emit, ExtUIOp::emit],
        };
        let operands = [op.operand(b, 0), op.operand(b, 1)].map(|operand| shrink(b, ty, operand));
        b.set_operands(op, &operands);
        if !op.is::<CmpIOp>(b) {
            // What the op promised of overflow may not hold in fewer bits.
            let def = op.def(b);
            b.morph(op, def, &[]);
            let result = op.result_at(b, 0);
            b.set_type(result, ty);
            b.position = Position::after(b, op);
            let extended = extend(b, wide, result);
            b.replace_uses_if(result, extended, |ir, operand| Some(operand.op) != extended.defining_op(ir));
        }
    }
    if !plans.is_empty() {
        Greedy::new(&Patterns::new()).run(cx, ir);
    }
}

/// The least of `widths` that holds the operands and the result of `op`, and whether it holds them with a sign.
fn narrowest(ir: &Body, op: Op, ranges: &Ranges, widths: &[u32]) -> Option<(u32, bool)> {
    let def = op.def(ir);
    let predicate = op.cast::<CmpIOp>(ir).map(|compare| compare.predicate(ir));
    let signs: &[bool] = if [AddIOp::DEF, SubIOp::DEF, MulIOp::DEF, AndIOp::DEF, OrIOp::DEF, XOrIOp::DEF].contains(&def)
    {
        &[false, true]
    } else if [DivSIOp::DEF, MinSIOp::DEF, MaxSIOp::DEF].contains(&def)
        || matches!(predicate, Some(Slt | Sle | Sgt | Sge))
    {
        &[true]
    } else if [DivUIOp::DEF, RemUIOp::DEF, MinUIOp::DEF, MaxUIOp::DEF].contains(&def) || predicate.is_some() {
        &[false]
    } else {
        return None;
    };
    let values = op.operands(ir).chain(op.results(ir).filter(|_| predicate.is_none()));
    let all: Vec<Range> = values.map(|value| ranges.get(ir, value)).collect::<Option<_>>()?;
    let fits = |&(width, sign): &(u32, bool)| {
        let [least, most] = Range::full(width).read(sign);
        all.iter().all(|range| least <= range.read(sign)[0] && range.read(sign)[1] <= most)
    };
    let narrower = widths.iter().filter(|width| (1..all[0].width).contains(width));
    narrower.flat_map(|&width| signs.iter().map(move |&sign| (width, sign))).filter(fits).min()
}
