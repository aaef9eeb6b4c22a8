//! Runs the ops of `pdl_interp` that only look at the payload.

use tessir_engine::arena::Values;
use tessir_engine::{Attr, Block, Body, Builder, HashMap, Op, OpKind, Property, Type, Value};
use tessir_transform_dialects::pdl::{self, Count};
use tessir_transform_dialects::pdl_interp::*;

use super::Natives;

/// What a value of a pattern stands for.
#[derive(Clone, PartialEq, Debug)]
pub enum Datum {
    /// Nothing was found.
    Null,
    /// A `!pdl.operation`.
    Op(Op),
    /// A `!pdl.value`.
    Value(Value),
    /// A `!pdl.type`.
    Type(Type),
    /// A `!pdl.attribute`.
    Attr(Attr),
    /// A `!pdl.range`.
    Range(Vec<Datum>),
}

impl Datum {
    /// The elements of a range, or else the datum itself.
    pub fn elements(&self) -> &[Self] {
        if let Self::Range(elements) = self { elements } else { std::slice::from_ref(self) }
    }

    /// The op that it is.
    pub fn as_op(&self) -> Option<Op> {
        if let Self::Op(op) = *self { Some(op) } else { None }
    }

    /// The value that it is.
    pub fn as_value(&self) -> Option<Value> {
        if let Self::Value(value) = *self { Some(value) } else { None }
    }

    /// The type that it is.
    pub fn as_type(&self) -> Option<Type> {
        if let Self::Type(ty) = *self { Some(ty) } else { None }
    }

    /// The attribute that it is.
    pub fn as_attr(&self) -> Option<Attr> {
        if let Self::Attr(attr) = *self { Some(attr) } else { None }
    }

    /// A type, or a range for an array of them.
    fn of_types(ir: &Body, constant: Attr) -> Self {
        let range = || {
            Self::Range(constant.as_array(ir).unwrap_or_default().iter().map(|&it| Self::of_types(ir, it)).collect())
        };
        constant.as_type().map_or_else(range, Self::Type)
    }
}

/// A pattern that has matched.
pub(super) struct Match {
    pub(super) record: RecordMatchOp,
    pub(super) inputs: Vec<Datum>,
    pub(super) ops: Vec<Datum>,
}

/// One run of a function.
pub(super) struct Machine<'a> {
    /// The body of the function.
    pub(super) code: &'a Body,
    pub(super) natives: &'a Natives,
    pub(super) data: HashMap<Value, Datum>,
    pub(super) matches: Vec<Match>,
}

/// The values of the group `index` among `all`, the operands or results of an op. `None` if it has no such group.
fn group<'a>(all: Values<'a>, sizes: Option<&[i32]>, index: Option<usize>) -> Option<Values<'a>> {
    let Some(index) = index else { return Some(all) };
    let Some(sizes) = sizes else { return (index <= all.len()).then(|| all.slice(index..)) };
    let start = usize::try_from(sizes.get(..index)?.iter().map(|&size| i64::from(size)).sum::<i64>()).ok()?;
    let end = start + usize::try_from(*sizes.get(index)?).ok()?;
    (end <= all.len()).then(|| all.slice(start..end))
}

impl Machine<'_> {
    pub(super) fn get(&self, value: Value) -> &Datum {
        self.data.get(&value).unwrap_or(&Datum::Null)
    }

    pub(super) fn get_all(&self, values: Values<'_>) -> Vec<Datum> {
        values.map(|value| self.get(value).clone()).collect()
    }

    /// Runs from `block` on. `act` runs the ops that change the payload, and says whether it could.
    pub(super) fn run(
        &mut self,
        ir: &mut Builder<'_>,
        mut block: Block,
        act: &mut super::program::Act<'_>,
    ) -> Option<()> {
        let code = self.code;
        loop {
            let end = block.last(code)?;
            for op in block.ops(code).take_while(|&op| op != end) {
                if op.has_no_effects(code) {
                    let found = self.inspect(ir, op).unwrap_or(Datum::Null);
                    self.data.extend(op.results(code).get(0).map(|result| (result, found)));
                } else {
                    act(self, ir, op)?;
                }
            }
            if let Some(foreach) = end.cast::<ForEachOp>(code) {
                let body = foreach.body_region(code).entry(code)?;
                let Datum::Range(elements) = self.get(foreach.values(code)).clone() else { return None };
                for element in elements {
                    self.data.insert(body.arg(code, 0), element);
                    tessir_engine::recurse(|| self.run(ir, body, act))?;
                }
            }
            if end.successors(code).len() == 0 {
                return Some(());
            }
            block = end.successor(code, self.choose(ir, end));
        }
    }

    /// The result of an op that has no effects. `None` if nothing is there.
    fn inspect(&self, ir: &Body, op: Op) -> Option<Datum> {
        let code = self.code;
        let input = op.operands(code).get(0).map_or(&Datum::Null, |input| self.get(input));
        let prop = op.props(code).first().copied().flatten();
        let index = prop.and_then(|index| Count::get(code, index));
        let is_range = || pdl::range_element(code, op.result_at(code, 0).ty(code)).is_some();
        let target = || input.as_op().filter(|op| op.is_live(ir));
        let values = || {
            input
                .elements()
                .iter()
                .map(|it| it.as_value().filter(|value| value.is_live(ir)))
                .collect::<Option<Vec<_>>>()
        };
        let pack = |items: Vec<Datum>| {
            if is_range() { Some(Datum::Range(items)) } else { <[_; 1]>::try_from(items).ok().map(|[it]| it) }
        };
        let pick = |all: Values<'_>, sizes: &str| {
            let sizes = target()?.attr(ir, sizes).and_then(|sizes| sizes.as_i32_array(ir));
            pack(group(all, sizes, index)?.map(Datum::Value).collect())
        };
        match op.def(code) {
            def if def == GetOperandOp::DEF => target()?.operands(ir).get(index?).map(Datum::Value),
            def if def == GetResultOp::DEF => target()?.results(ir).get(index?).map(Datum::Value),
            def if def == GetDefiningOpOp::DEF => values()?.first()?.defining_op(ir).map(Datum::Op),
            def if def == GetValueTypeOp::DEF => {
                pack(values()?.iter().map(|value| Datum::Type(value.ty(ir))).collect())
            }
            def if def == GetAttributeOp::DEF => {
                target()?.attr(ir, &prop?.as_string(code)?.text(code)).map(Datum::Attr)
            }
            def if def == GetAttributeTypeOp::DEF => input.as_attr()?.ty(ir).map(Datum::Type),
            def if def == GetOperandsOp::DEF => pick(target()?.operands(ir), "operandSegmentSizes"),
            def if def == GetResultsOp::DEF => pick(target()?.results(ir), "resultSegmentSizes"),
            def if def == GetUsersOp::DEF => {
                pack(values().into_iter().flatten().flat_map(|it| it.users(ir)).map(Datum::Op).collect())
            }
            def if def == ExtractOp::DEF => input.elements().get(index?).cloned(),
            def if def == CreateAttributeOp::DEF => prop.map(Datum::Attr),
            def if def == CreateTypeOp::DEF || def == CreateTypesOp::DEF => Some(Datum::of_types(code, prop?)),
            def if def == CreateRangeOp::DEF => {
                pack(op.operands(code).flat_map(|it| self.get(it).elements()).cloned().collect())
            }
            _ => None,
        }
    }

    /// The position of the successor that the terminator `op` goes to.
    fn choose(&mut self, ir: &Body, op: Op) -> usize {
        let code = self.code;
        if let Some(record) = op.cast::<RecordMatchOp>(code) {
            let found = Match {
                record,
                inputs: self.get_all(record.inputs(code)),
                ops: self.get_all(record.matched_ops(code)),
            };
            self.matches.push(found);
            return 0;
        }
        if let Some(call) = op.cast::<ApplyConstraintOp>(code) {
            let outputs = self.natives.constraints[&*call.callee(code).text(code)](ir, &self.get_all(call.args(code)));
            let fails = outputs.is_some() == call.is_negated(code);
            self.data
                .extend(call.outputs(code).zip(outputs.into_iter().flatten().chain(std::iter::repeat(Datum::Null))));
            return usize::from(fails);
        }
        if op.is::<BranchOp>(code) || op.is::<ForEachOp>(code) {
            return 0;
        }
        let input = self.get(op.operand(code, 0));
        let Some(constant) = op.props(code).first().copied().flatten() else {
            let holds = op.operands(code).get(1).map_or(*input != Datum::Null, |other| input == self.get(other));
            return usize::from(!holds);
        };
        let target = input.as_op().filter(|op| op.is_live(ir));
        let counts_operands = op.is::<CheckOperandCountOp>(code) || op.is::<SwitchOperandCountOp>(code);
        let count =
            target.map(|target| if counts_operands { target.operands(ir).len() } else { target.results(ir).len() });
        let equals = |case: Attr| match (input, case.as_string(code)) {
            (Datum::Attr(attr), _) => *attr == case,
            (Datum::Op(_), Some(name)) => target.is_some_and(|target| name.is(code, &target.name(ir))),
            (Datum::Op(_), None) => count == Count::get(code, case),
            _ => *input == Datum::of_types(code, case),
        };
        if op.is::<SwitchOperandCountOp>(code) || op.is::<SwitchResultCountOp>(code) {
            let cases = Counts::get(code, constant).unwrap_or_default();
            return cases
                .iter()
                .position(|&case| count.is_some_and(|count| count as i64 == case))
                .map_or(0, |at| at + 1);
        }
        let switches = [SwitchAttributeOp::DEF, SwitchOperationNameOp::DEF, SwitchTypeOp::DEF, SwitchTypesOp::DEF];
        if switches.contains(&op.def(code)) {
            return constant
                .as_array(code)
                .unwrap_or_default()
                .iter()
                .position(|&case| equals(case))
                .map_or(0, |at| at + 1);
        }
        let may_exceed = op.props(code).get(CheckOperandCountOp::COMPARE_AT_LEAST).is_some_and(Option::is_some);
        usize::from(!(equals(constant) || may_exceed && count > Count::get(code, constant)))
    }
}
