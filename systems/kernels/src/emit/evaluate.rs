//! Builds a formula at one point of its nest, or at a run of points in the lanes of vectors.

use tessir_core_dialects::arith::{self, ConstantOp};
use tessir_core_dialects::cf;
use tessir_engine::arena::OpState;
use tessir_engine::math::ApInt;
use tessir_engine::{Attr, Type, Value};
use tessir_vector_dialects::vector::{self, CombiningKind};

use super::approximate::approximate;
use super::code::{Code, Int};
use crate::formula::{Access, Axis, Formula, Id, Index, Node, Operation};

/// A run of points along one axis.
#[derive(Clone, Copy)]
pub(super) struct Lanes {
    pub(super) axis: Axis,
    pub(super) count: i64,
    /// If some lanes may lie past the end, the last one that does not. They repeat its values.
    pub(super) last: Option<Int>,
}

/// A point of a nest, and the values that have been built for it. A value that all lanes share stays a scalar.
#[derive(Clone)]
pub(super) struct Point<'k> {
    formula: &'k Formula,
    /// The address of each buffer.
    addresses: &'k [Value],
    parallel: Vec<Int>,
    reduced: Vec<Int>,
    lanes: Option<Lanes>,
    partials: Vec<Value>,
    values: Vec<Option<Value>>,
}

impl<'k> Point<'k> {
    pub(super) fn new(formula: &'k Formula, addresses: &'k [Value], parallel: Vec<Int>) -> Self {
        let values = vec![None; formula.nodes().len()];
        Self { formula, addresses, parallel, reduced: Vec::new(), lanes: None, partials: Vec::new(), values }
    }

    /// The first of `lanes`.
    pub(super) fn in_lanes(self, lanes: Lanes) -> Self {
        Self { lanes: Some(lanes).filter(|lanes| lanes.count > 1), ..self }
    }

    /// The first of `count` lanes along the last dimension.
    pub(super) fn along_last(self, count: i64) -> Self {
        let axis = Axis::Parallel(self.parallel.len().saturating_sub(1));
        self.in_lanes(Lanes { axis, count, last: None })
    }

    /// The point in the iteration `reduced` of the fold, which starts with `partials`.
    pub(super) fn in_fold(&self, reduced: &[Int], partials: &[Value]) -> Self {
        Self { reduced: reduced.to_vec(), partials: partials.to_vec(), ..self.clone() }
    }

    pub(super) fn set(&mut self, id: Id, value: Value) {
        self.values[id] = Some(value);
    }

    fn count(&self) -> i64 {
        self.lanes.map_or(1, |lanes| lanes.count)
    }

    /// The value of the node `id`, in each lane.
    pub(super) fn vector(&mut self, code: &mut Code<'_>, id: Id) -> Value {
        let value = self.value(code, id);
        code.spread(value, self.count())
    }

    pub(super) fn value(&mut self, code: &mut Code<'_>, id: Id) -> Value {
        if let Some(known) = self.values[id] {
            return known;
        }
        let value = tessir_engine::recurse(|| match &self.formula.nodes()[id] {
            Node::Constant(attr, _) => ConstantOp::emit(&mut code.b, *attr),
            Node::Scalar(symbol, _) => code.symbols[symbol.0],
            Node::Index(index) => self.index(code, index),
            Node::Load { access, shift } => self.load(code, access, *shift),
            Node::Apply(operation) => self.apply(code, operation),
            Node::Guarded { condition, message, value } if code.thread.is_some() => {
                let condition = self.value(code, *condition);
                let ty = self.formula.ty(id);
                code.guarded_on_device(condition, *message, ty, |code| self.clone().value(code, *value))
            }
            Node::Guarded { condition, message, value } => {
                let condition = self.value(code, *condition);
                let holds = combine_lanes(code, CombiningKind::And, condition);
                cf::AssertOp::build(&mut code.b, holds, *message);
                self.value(code, *value)
            }
            Node::Partial(position, _) => self.partials[*position],
            Node::Fold(_) => unreachable!("a kernel builds its fold first"),
        });
        self.set(id, value);
        value
    }

    fn apply(&mut self, code: &mut Code<'_>, operation: &Operation) -> Value {
        let operands: Vec<Value> = operation.operands.iter().map(|&operand| self.value(code, operand)).collect();
        let lanes = operands.iter().map(|&operand| code.lanes(operand)).max().unwrap_or(1);
        let operands: Vec<Value> = operands.into_iter().map(|operand| code.spread(operand, lanes)).collect();
        approximate(code, operation.def, &operands).unwrap_or_else(|| {
            let ty = [code.lanes_of(operation.ty, lanes)];
            let state = OpState::new(operation.def).operands(&operands).results(&ty).props(&operation.props);
            code.b.build(&state).result_at(&code.b, 0)
        })
    }

    /// The base of `index` and its term for each axis, at the first lane. The outer loops come first.
    fn terms(&self, code: &mut Code<'_>, index: &Index) -> Vec<Int> {
        let mut terms = vec![code.size(&index.base)];
        for (axis, step) in index.steps() {
            let counter = match axis {
                Axis::Parallel(dim) => self.parallel[dim],
                Axis::Reduced(position) => self.reduced[position],
            };
            let step = code.size(step);
            terms.push(code.mul(counter, step));
        }
        terms
    }

    fn lane_step(&self, code: &mut Code<'_>, index: &Index) -> Int {
        self.lanes.map_or(Int::Known(0), |lanes| code.size(&index.step(lanes.axis)))
    }

    /// How far `lane` is from the first, if each is `step` from the next.
    fn lane_offset(&self, code: &mut Code<'_>, lane: i64, step: Int) -> Int {
        let last = self.lanes.and_then(|lanes| lanes.last);
        let lane = last.map_or(lane.into(), |last| code.min(last, lane));
        code.mul(lane, step)
    }

    fn index(&self, code: &mut Code<'_>, index: &Index) -> Value {
        let first = self.terms(code, index).into_iter().fold(Int::Known(0), |sum, term| code.add(sum, term));
        let step = self.lane_step(code, index);
        let first = code.value(first);
        if step == Int::Known(0) {
            return first;
        }
        let ty = code.lanes_of(Type::I64, self.count());
        let offsets: Vec<Int> = (0..self.count()).map(|lane| self.lane_offset(code, lane, step)).collect();
        let known = offsets.iter().map(|offset| match *offset {
            Int::Known(offset) => Some(ApInt::from_i64(64, offset)),
            Int::Value(_) => None,
        });
        let offsets = if let Some(known) = known.collect::<Option<Vec<_>>>() {
            let offsets = Attr::dense_ints(&code.b, ty, known);
            ConstantOp::emit(&mut code.b, offsets)
        } else {
            let offsets: Vec<Value> = offsets.into_iter().map(|offset| code.value(offset)).collect();
            vector::FromElementsOp::emit(&mut code.b, ty, &offsets)
        };
        let first = code.spread(first, self.count());
        arith::AddIOp::emit(&mut code.b, first, offsets)
    }

    /// The address for the first lane. It takes one step for each axis, so that each can leave the loops inside it.
    pub(super) fn address(&self, code: &mut Code<'_>, access: &Access) -> Value {
        let terms = self.terms(code, &access.index);
        terms
            .into_iter()
            .fold(self.addresses[access.buffer.0], |address, term| code.offset(address, access.element, term))
    }

    fn load(&mut self, code: &mut Code<'_>, access: &Access, shift: Option<Id>) -> Value {
        let element = access.element;
        let mut first = self.address(code, access);
        let mut shifts = shift.map(|shift| self.value(code, shift));
        if let Some(shared) = shifts.take_if(|shifts| code.lanes(*shifts) == 1) {
            first = code.offset(first, element, Int::Value(shared));
        }
        let step = self.lane_step(code, &access.index);
        let is_whole = self.lanes.is_some_and(|lanes| lanes.last.is_none());
        match (step, shifts) {
            (Int::Known(0), None) => return code.load(first, element, 1),
            (Int::Known(1), None) if is_whole => return code.load(first, element, self.count()),
            _ => {}
        }
        let mut elements = Vec::new();
        for lane in 0..self.count() {
            let offset = self.lane_offset(code, lane, step);
            let shift = shifts.map_or(Int::Known(0), |shifts| Int::Value(code.lane(shifts, lane)));
            let offset = code.add(offset, shift);
            let address = code.offset(first, element, offset);
            elements.push(code.load(address, element, 1));
        }
        let ty = code.lanes_of(element, self.count());
        vector::FromElementsOp::emit(&mut code.b, ty, &elements)
    }

    /// Builds the whole formula, and stores it. No lane lies past the end.
    pub(super) fn store_result(&mut self, code: &mut Code<'_>, target: &Access) {
        let value = self.vector(code, self.formula.root());
        let first = self.address(code, target);
        let step = self.lane_step(code, &target.index);
        if step == Int::Known(1) {
            return code.store(value, first);
        }
        for lane in 0..self.count() {
            let offset = code.mul(step, lane);
            let address = code.offset(first, target.element, offset);
            let element = code.lane(value, lane);
            code.store(element, address);
        }
    }
}

/// Combines all lanes of `value`, by halves.
pub(super) fn combine_lanes(code: &mut Code<'_>, kind: CombiningKind, value: Value) -> Value {
    let lanes = code.lanes(value);
    if lanes == 1 {
        return value;
    }
    let mut half = |start: i64| match lanes / 2 {
        1 => code.lane(value, start),
        count => vector::ShuffleOp::emit(&mut code.b, value, value, &Vec::from_iter(start..start + count)),
    };
    let low = half(0);
    let high = half(lanes / 2);
    let halves = kind.combine(&mut code.b, low, high);
    let most = combine_lanes(code, kind, halves);
    if lanes % 2 == 0 {
        return most;
    }
    let last = code.lane(value, lanes - 1);
    kind.combine(&mut code.b, most, last)
}
