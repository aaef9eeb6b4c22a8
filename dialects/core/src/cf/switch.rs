//! The cases of `cf.switch`: their syntax, their checks and their operands.

use std::ops::Range;

use smallvec::SmallVec;
use tessir_engine::arena::{ValueList, Values};
use tessir_engine::interfaces::SetAllPassed;
use tessir_engine::math::ApInt;
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{OpParser, ParsedOp, Printer};
use tessir_engine::{Attr, Block, Body, Branch, Builder, Context, Op, OpKind, Result, Scope, Type, Value};

use super::SwitchOp;

/// The interface of an op that is declared like `cf.switch`.
pub const BRANCH: Branch = Branch {
    operands: |ir, op, index| SwitchOp::wrap(op).passed(ir, index),
    set_operands: |ir, op, index, values| SwitchOp::wrap(op).set_passed(ir, index, values),
    taken: |ir, op, constants| {
        let op = SwitchOp::wrap(op);
        if op.case_destinations(ir).len() == 0 {
            return Some(0);
        }
        Some(op.successor_for(ir, &constants(op.flag(ir))?.as_int(ir)?.value()))
    },
};

/// Sets what such an op passes to all its successors at once.
pub const SET_ALL: SetAllPassed = SetAllPassed(|ir, op, lists| {
    ir.set_operand_group(op, SwitchOp::DEFAULT_OPERANDS, &lists[0]);
    crate::segments::set_runs(ir, op, SwitchOp::CASE_OPERANDS, SwitchOp::CASE_OPERAND_SEGMENTS, &lists[1..]);
});

impl SwitchOp {
    /// Builds a switch from its default edge and its cases, whose values are as wide as `flag`.
    pub fn with_cases(
        b: &mut Builder<'_>,
        flag: Value,
        default: (Block, &[Value]),
        cases: &[(ApInt, Block, ValueList)],
    ) -> Self {
        let operands: ValueList = cases.iter().flat_map(|case| case.2.iter().copied()).collect();
        let sizes: SmallVec<[i32; 8]> = cases.iter().map(|case| case.2.len() as i32).collect();
        let blocks: SmallVec<[Block; 8]> = cases.iter().map(|case| case.1).collect();
        let values = case_values(b, flag.ty(b), cases.iter().map(|case| case.0.clone()));
        Self::build(b, flag, default.1, &operands, &sizes, default.0, &blocks).set_case_values(b, values)
    }

    /// The value, the block and the operands of each case.
    pub fn cases(self, ir: &Body) -> impl Iterator<Item = (ApInt, Block, Values<'_>)> {
        let values = self.case_values(ir).and_then(|values| values.as_dense(ir)?.ints(ir)).into_iter().flatten();
        let operands = self.case_operands(ir);
        let mut end = 0;
        values.zip(self.case_destinations(ir)).zip(self.case_operand_segments(ir)).map(
            move |((value, block), &size)| {
                let start = end;
                end += size as usize;
                (value, block, operands.slice(start..end))
            },
        )
    }

    /// The index of the successor that `value` selects.
    pub(super) fn successor_for(self, ir: &Body, value: &ApInt) -> usize {
        self.cases(ir).position(|case| case.0 == *value).map_or(0, |case| case + 1)
    }

    fn passed(self, ir: &Body, successor: usize) -> Range<usize> {
        let Some(case) = successor.checked_sub(1) else { return self.operand_range(ir, Self::DEFAULT_OPERANDS) };
        let all = self.operand_range(ir, Self::CASE_OPERANDS);
        let sizes = self.case_operand_segments(ir);
        if sizes[case] == 0 {
            return all.start..all.start;
        }
        let start = all.start + crate::segments::start(ir, self.prop(ir, Self::CASE_OPERAND_SEGMENTS), case);
        start..start + sizes[case] as usize
    }

    fn set_passed(self, ir: &mut Body, successor: usize, values: &[Value]) {
        let Some(case) = successor.checked_sub(1) else {
            return ir.set_operand_group(*self, Self::DEFAULT_OPERANDS, values);
        };
        if values.is_empty() && self.case_operand_segments(ir)[case] == 0 {
            return;
        }
        let old = self.case_operands(ir);
        let mut sizes = self.case_operand_segments(ir).to_vec();
        let start = sizes[..case].iter().sum::<i32>() as usize;
        let after = old.slice(start + sizes[case] as usize..);
        let all: ValueList = old.slice(..start).chain(values.iter().copied()).chain(after).collect();
        sizes[case] = values.len() as i32;
        ir.set_operand_group(*self, Self::CASE_OPERANDS, &all);
        self.set_case_operand_segments(ir, &sizes);
    }
}

/// The attribute that holds the `values` of the cases, unless there are none.
pub fn case_values(cx: &Context, ty: Type, values: impl ExactSizeIterator<Item = ApInt>) -> Option<Attr> {
    (values.len() > 0).then(|| Attr::dense_ints(cx, Type::vector(cx, &[values.len() as i64], ty), values))
}

/// Reads an op that is declared like `cf.switch`.
pub fn parse(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let flag = p.operand()?;
    let offset = p.offset();
    let ty = p.colon_type()?;
    let width = ty
        .width()
        .filter(|_| ty.is_integer())
        .ok_or_else(|| p.error_at(offset, "expected an integer type to switch on"))?;
    p.add_operands(op, &[flag], ty)?;
    p.expect(TokenKind::Comma)?;
    p.expect(TokenKind::LSquare)?;
    p.expect_keyword("default")?;
    p.expect(TokenKind::Colon)?;
    let defaults = p.successor_with_operands(op)?;
    let mut values = Vec::new();
    let mut sizes = Vec::new();
    while p.eat(TokenKind::Comma) {
        values.push(parse_case_value(p, ty, width)?);
        p.expect(TokenKind::Colon)?;
        sizes.push(p.successor_with_operands(op)? as i32);
    }
    p.expect(TokenKind::RSquare)?;
    if let Some(values) = case_values(p, ty, values.into_iter()) {
        op.set(SwitchOp::CASE_VALUES, values);
    }
    op.set(SwitchOp::CASE_OPERAND_SEGMENTS, Attr::i32_array(p, &sizes));
    op.set_segments(p, &[1, defaults, op.operands.len() - 1 - defaults]);
    p.op_attrs(op)
}

/// Reads a case. Up to 64 bits it wraps to the width of the flag, as in MLIR, and may be written as unsigned.
fn parse_case_value(p: &mut OpParser<'_>, ty: Type, width: u32) -> Result<ApInt> {
    let cx = p.cx();
    let offset = p.offset();
    let value = p.attr_of_type(if width > 64 { ty } else { Type::I64 })?.as_int(cx);
    let value = value.ok_or_else(|| p.error_at(offset, "expected an integer for the case"))?.value();
    match value.to_i64() {
        _ if value.width() == width => Ok(value),
        Some(narrow) => Ok(ApInt::from_i64(width, narrow)),
        None => Err(p.error_at(offset, format!("expected a case of {width} bits"))),
    }
}

/// Writes an op that is declared like `cf.switch`.
pub fn print(op: SwitchOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    let ty = op.flag(ir).ty(ir);
    p.char(b' ');
    p.value(op.flag(ir));
    p.str(" : ");
    p.ty(ty);
    p.str(", [");
    p.newline();
    p.str("  default: ");
    p.successor_with_operands(op.default_destination(ir), op.default_operands(ir));
    for (value, block, operands) in op.cases(ir) {
        p.char(b',');
        p.newline();
        p.str("  ");
        match value.to_u64() {
            Some(value) => p.uint(value),
            None => {
                let wide = Attr::ap_int(ir, ty, &value);
                p.attr_without_type(wide);
            }
        }
        p.str(": ");
        p.successor_with_operands(block, operands);
    }
    if op.case_values(ir).is_some() {
        p.newline();
    }
    p.char(b']');
    p.op_attrs(*op, &[SwitchOp::CASE_VALUES, SwitchOp::CASE_OPERAND_SEGMENTS]);
}

/// Checks the cases of an op that is declared like `cf.switch`.
pub fn verify(op: SwitchOp, ir: &Scope<'_>) -> Result {
    let cases = op.case_destinations(ir).len();
    let sizes = op.case_operand_segments(ir);
    let ty = op.flag(ir).ty(ir);
    let total = sizes.iter().try_fold(0, |total, &size| Some(total + usize::try_from(size).ok()?));
    if sizes.len() != cases || total != Some(op.case_operands(ir).len()) {
        let operands = op.case_operands(ir).len();
        return Err(
            op.error(ir, format_args!("needs {cases} sizes in 'case_operand_segments' that add up to {operands}"))
        );
    }
    let values = match op.case_values(ir) {
        None => 0,
        Some(values) => {
            let dense = values.as_dense(ir).filter(|_| values.ty(ir).and_then(|shaped| shaped.element(ir)) == Some(ty));
            let wrong = || {
                format!(
                    "needs dense case values of the flag's type '{}', but has {}",
                    ty.display(ir),
                    values.display(ir)
                )
            };
            dense.ok_or_else(|| Op::error(*op, ir, wrong()))?.len(ir)
        }
    };
    if values == cases {
        Ok(())
    } else {
        Err(op.error(ir, format_args!("has {values} case values for {cases} case destinations")))
    }
}
