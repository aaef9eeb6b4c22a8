//! Builds loops, integer arithmetic and accesses of memory, and folds what is known.

use tessir_core_dialects::arith::{self, CmpIPredicate, ConstantOp};
use tessir_core_dialects::{math, scf};
use tessir_engine::*;
use tessir_llvm_dialects::llvm::{self, GepIndex};
use tessir_vector_dialects::vector;

use super::device::Thread;
use crate::formula::{Size, bytes_of};

/// An `i64`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Int {
    Known(i64),
    Value(Value),
}

impl From<i64> for Int {
    fn from(number: i64) -> Self {
        Self::Known(number)
    }
}

/// A function while it is built.
pub(super) struct Code<'a> {
    pub(super) b: Builder<'a>,
    /// The value of each symbol.
    pub(super) symbols: Vec<Value>,
    /// In a kernel for a GPU, what reaches its memory.
    pub(super) thread: Option<Thread>,
}

type Emit = fn(&mut Builder<'_>, Value, Value) -> Value;

impl Code<'_> {
    pub(super) fn value(&mut self, int: impl Into<Int>) -> Value {
        match int.into() {
            Int::Known(number) => ConstantOp::int(&mut self.b, Type::I64, number),
            Int::Value(value) => value,
        }
    }

    fn binary(&mut self, lhs: Int, rhs: Int, fold: fn(i64, i64) -> i64, emit: Emit) -> Int {
        if let (Int::Known(lhs), Int::Known(rhs)) = (lhs, rhs) {
            return fold(lhs, rhs).into();
        }
        let lhs = self.value(lhs);
        let rhs = self.value(rhs);
        Int::Value(emit(&mut self.b, lhs, rhs))
    }

    pub(super) fn add(&mut self, lhs: Int, rhs: impl Into<Int>) -> Int {
        match (lhs, rhs.into()) {
            (Int::Known(0), other) | (other, Int::Known(0)) => other,
            (lhs, rhs) => self.binary(lhs, rhs, i64::wrapping_add, arith::AddIOp::emit),
        }
    }

    pub(super) fn sub(&mut self, lhs: Int, rhs: impl Into<Int>) -> Int {
        match rhs.into() {
            Int::Known(0) => lhs,
            rhs => self.binary(lhs, rhs, i64::wrapping_sub, arith::SubIOp::emit),
        }
    }

    pub(super) fn mul(&mut self, lhs: Int, rhs: impl Into<Int>) -> Int {
        match (lhs, rhs.into()) {
            (Int::Known(0), _) | (_, Int::Known(0)) => Int::Known(0),
            (Int::Known(1), other) | (other, Int::Known(1)) => other,
            (lhs, rhs) => self.binary(lhs, rhs, i64::wrapping_mul, arith::MulIOp::emit),
        }
    }

    /// The quotient of two counts. Code that divides by 0 has no iterations, and never runs.
    pub(super) fn div(&mut self, lhs: Int, rhs: impl Into<Int>) -> Int {
        match rhs.into() {
            Int::Known(0 | 1) => lhs,
            rhs => self.binary(lhs, rhs, i64::wrapping_div, arith::DivUIOp::emit),
        }
    }

    pub(super) fn ceil_div(&mut self, lhs: Int, rhs: i64) -> Int {
        let raised = self.add(lhs, rhs - 1);
        self.div(raised, rhs)
    }

    pub(super) fn min(&mut self, lhs: Int, rhs: impl Into<Int>) -> Int {
        self.binary(lhs, rhs.into(), i64::min, arith::MinSIOp::emit)
    }

    pub(super) fn product(&mut self, factors: &[Int]) -> Int {
        factors.iter().fold(Int::Known(1), |product, &factor| self.mul(product, factor))
    }

    pub(super) fn size(&mut self, size: &Size) -> Int {
        size.terms().fold(Int::Known(0), |sum, (factors, multiple)| {
            let factors: Vec<Int> = factors.iter().map(|symbol| Int::Value(self.symbols[symbol.0])).collect();
            let product = self.product(&factors);
            let term = self.mul(product, multiple);
            self.add(sum, term)
        })
    }

    pub(super) fn sizes(&mut self, sizes: &[Size]) -> Vec<Int> {
        sizes.iter().map(|size| self.size(size)).collect()
    }

    /// The point that has the position `number` in the row-major order of a box of `sizes`.
    pub(super) fn point(&mut self, mut number: Int, sizes: &[Int]) -> Vec<Int> {
        let mut point = vec![Int::Known(0); sizes.len()];
        for (dim, &size) in sizes.iter().enumerate().rev().filter(|&(_, &size)| size != Int::Known(1)) {
            if sizes[..dim].iter().all(|&outer| outer == Int::Known(1)) {
                point[dim] = number;
                break;
            }
            let outer = self.div(number, size);
            let whole = self.mul(outer, size);
            point[dim] = self.sub(number, whole);
            number = outer;
        }
        point
    }

    /// Runs `fill` with the builder at the end of `block`, and yields what it gives.
    pub(super) fn fill_block(&mut self, block: Block, fill: impl FnOnce(&mut Self) -> Vec<Value>) {
        let outside = std::mem::replace(&mut self.b.position, Position::End(block));
        let yielded = fill(self);
        scf::YieldOp::build(&mut self.b, &yielded);
        self.b.position = outside;
    }

    /// A loop from `start` to before `end` that carries `values`.
    pub(super) fn repeat(
        &mut self,
        [start, end]: [Int; 2],
        step: i64,
        values: &[Value],
        body: impl FnOnce(&mut Self, Int, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        match (start, end) {
            (Int::Known(first), Int::Known(end)) if first >= end => return values.to_vec(),
            (Int::Known(first), Int::Known(end)) if end - first <= step => return body(self, start, values),
            _ => {}
        }
        let [start, end, step] = [start, end, step.into()].map(|bound| self.value(bound));
        let op = scf::ForOp::with_body(&mut self.b, start, end, step, values);
        let counter = Int::Value(op.induction_var(&self.b));
        let carried = op.iter_args(&self.b).to_list();
        self.fill_block(op.body_block(&self.b), |code| body(code, counter, &carried));
        op.results(&self.b).collect()
    }

    /// As [`Self::repeat`], with nothing to carry.
    pub(super) fn each(&mut self, range: [Int; 2], step: i64, body: impl FnOnce(&mut Self, Int)) {
        self.repeat(range, step, &[], |code, counter, _| {
            body(code, counter);
            Vec::new()
        });
    }

    /// Loops over all points of a box of `sizes`, which carry `values`.
    pub(super) fn repeat_nested(
        &mut self,
        sizes: &[Int],
        values: &[Value],
        body: &mut NestBody<'_, Self>,
    ) -> Vec<Value> {
        let Some((&size, inner)) = sizes.split_first() else { return body(self, &[], values) };
        self.repeat([0.into(), size], 1, values, |code, counter, values| {
            code.repeat_nested(inner, values, &mut |code, point, values| {
                body(code, &[&[counter], point].concat(), values)
            })
        })
    }

    /// Builds both sides of `lhs < rhs`, or the one that is known to be taken. `build` is told which side it is on.
    pub(super) fn branch_if_less(&mut self, lhs: Int, rhs: Int, mut build: impl FnMut(&mut Self, bool)) {
        if let (Int::Known(lhs), Int::Known(rhs)) = (lhs, rhs) {
            return build(self, lhs < rhs);
        }
        let lhs = self.value(lhs);
        let rhs = self.value(rhs);
        let condition = arith::CmpIOp::emit(&mut self.b, lhs, rhs, CmpIPredicate::Slt);
        let op = scf::IfOp::build(&mut self.b, &[], condition);
        for (region, holds) in [(op.then_region(&self.b), true), (op.else_region(&self.b), false)] {
            let block = self.b.append_block(region, &[]);
            self.fill_block(block, |code| {
                build(code, holds);
                Vec::new()
            });
        }
    }

    /// `element`, or a vector of it if there are several lanes.
    pub(super) fn lanes_of(&self, element: Type, lanes: i64) -> Type {
        let dims = [vector::shapes::Dim::fixed(lanes)];
        if lanes == 1 { element } else { vector::shapes::vector_type(&self.b, &dims, element) }
    }

    /// The number of lanes of `value`.
    pub(super) fn lanes(&self, value: Value) -> i64 {
        value.ty(&self.b).as_vector(&self.b).map_or(1, |vector| vector.shape[0])
    }

    /// `value` in each of `lanes`, unless it has those.
    pub(super) fn spread(&mut self, value: Value, lanes: i64) -> Value {
        if self.lanes(value) == lanes {
            return value;
        }
        let ty = self.lanes_of(value.ty(&self.b), lanes);
        vector::BroadcastOp::emit(&mut self.b, ty, value)
    }

    pub(super) fn lane(&mut self, value: Value, lane: i64) -> Value {
        if self.lanes(value) == 1 { value } else { vector::build::extract(&mut self.b, value, &[lane]) }
    }

    /// The address that is `count` elements after `address`.
    pub(super) fn offset(&mut self, address: Value, element: Type, count: impl Into<Int>) -> Value {
        let count = count.into();
        if count == Int::Known(0) {
            return address;
        }
        let count = self.value(count);
        if let Some(thread) = &mut self.thread {
            return thread.offset(&mut self.b, address, count);
        }
        llvm::GepOp::at(&mut self.b, stored_type(element), address, &[GepIndex::Value(count)]).res(&self.b)
    }

    pub(super) fn load(&mut self, address: Value, element: Type, lanes: i64) -> Value {
        let ty = self.lanes_of(stored_type(element), lanes);
        let value = if let Some(thread) = &self.thread {
            thread.load(&mut self.b, address)
        } else {
            let load = llvm::LoadOp::build(&mut self.b, ty, address);
            load.set_alignment(&mut self.b, Some(bytes_of(element))).res(&self.b)
        };
        let ty = self.lanes_of(element, lanes);
        if element == Type::I1 { arith::TruncIOp::emit(&mut self.b, ty, value) } else { value }
    }

    pub(super) fn store(&mut self, mut value: Value, address: Value) {
        let element = value.ty(&self.b).element_or_self(&self.b);
        if element == Type::I1 {
            let bytes = self.lanes_of(Type::I8, self.lanes(value));
            value = arith::ExtUIOp::emit(&mut self.b, bytes, value);
        }
        if let Some(thread) = &self.thread {
            return thread.store(&mut self.b, value, address);
        }
        llvm::StoreOp::build(&mut self.b, value, address).set_alignment(&mut self.b, Some(bytes_of(element)));
    }

    /// Room on the stack for `count` elements. It belongs before any loop.
    pub(super) fn stack(&mut self, element: Type, count: i64) -> Value {
        let count = self.value(count);
        let pointer = llvm::pointer(&self.b, 0);
        let slot = llvm::AllocaOp::build(&mut self.b, pointer, count, stored_type(element));
        slot.set_alignment(&mut self.b, Some(64)).res(&self.b)
    }

    /// `lhs * rhs + addend`. Floats are rounded once where the processor can do that.
    pub(super) fn multiply_add(&mut self, lhs: Value, rhs: Value, addend: Value) -> Value {
        if addend.ty(&self.b).element_or_self(&self.b).is_float() {
            let emit = if self.thread.is_some() { math::FmaOp::emit } else { llvm::FMulAddOp::emit };
            return emit(&mut self.b, lhs, rhs, addend);
        }
        let product = arith::MulIOp::emit(&mut self.b, lhs, rhs);
        arith::AddIOp::emit(&mut self.b, product, addend)
    }
}

/// An `i1` takes a byte, also in a vector.
pub(super) fn stored_type(element: Type) -> Type {
    if element == Type::I1 { Type::I8 } else { element }
}

/// Builds the body of a nest from its counters and the values that it carries, and gives the next of those.
type NestBody<'a, C> = dyn FnMut(&mut C, &[Int], &[Value]) -> Vec<Value> + 'a;
