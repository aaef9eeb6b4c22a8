//! Values with operators that build `llvm` ops, so that a formula reads as one. Ops appear in the order of evaluation.

use std::cell::RefCell;
use std::ops;

use tessir_engine::math::{Float, FloatKind};
use tessir_engine::{Attr, OpDef, OpKind, Position, Type, Value};
use tessir_llvm_dialects::llvm::{self, FCmpPredicate};

use super::Lowering;

/// Lends the lowering to a step that builds ops.
type Lender<'a> = dyn Fn(&mut dyn FnMut(&mut Lowering<'_>)) + 'a;

/// Where a formula's ops go.
#[derive(Clone, Copy)]
pub(super) struct Sheet<'a>(&'a Lender<'a>);

/// A float or a vector of them, with the fast-math flags of the ops that are built from it.
#[derive(Clone, Copy)]
pub(super) struct Real<'a> {
    pub(super) value: Value,
    pub(super) flags: Option<Attr>,
    pub(super) sheet: Sheet<'a>,
}

/// An `i1`, or a vector of them.
#[derive(Clone, Copy)]
pub(super) struct Condition<'a> {
    pub(super) value: Value,
    sheet: Sheet<'a>,
}

impl Lowering<'_> {
    /// Runs `formula`, whose ops go where the builder is.
    pub(super) fn calculate<T>(&mut self, formula: impl FnOnce(Sheet<'_>) -> T) -> T {
        let shared = RefCell::new(self);
        formula(Sheet(&|step| step(&mut shared.borrow_mut())))
    }
}

impl<'a> Sheet<'a> {
    pub(super) fn real(self, value: Value) -> Real<'a> {
        Real { value, flags: None, sheet: self }
    }

    pub(super) fn build<T>(self, mut step: impl FnMut(&mut Lowering<'_>) -> T) -> T {
        let mut result = None;
        (self.0)(&mut |c| result = Some(step(c)));
        result.expect("the lender runs the step")
    }
}

macro_rules! functions {
    ($($name:ident($($other:ident),*) = $op:ident),*) => {$(
        pub(super) fn $name(self $(, $other: Self)*) -> Self {
            self.apply(llvm::$op::DEF, &[self.value $(, $other.value)*])
        }
    )*};
}

impl<'a> Real<'a> {
    pub(super) fn then(self, step: impl FnMut(&mut Lowering<'_>) -> Value) -> Self {
        Self { value: self.sheet.build(step), ..self }
    }

    fn apply(self, def: &'static OpDef, operands: &[Value]) -> Self {
        self.then(|c| c.step(def, self.value.ty(c), operands, self.flags))
    }

    pub(super) fn kind(self) -> FloatKind {
        self.sheet.build(|c| self.value.ty(c).element_or_self(c).as_float()).expect("a real is a float")
    }

    /// The nearest value of another format.
    pub(super) fn converted(self, kind: FloatKind) -> Self {
        let def = match kind.width().cmp(&self.kind().width()) {
            std::cmp::Ordering::Less => llvm::FPTruncOp::DEF,
            std::cmp::Ordering::Equal => return self,
            std::cmp::Ordering::Greater => llvm::FPExtOp::DEF,
        };
        self.then(|c| c.step(def, self.value.ty(c).with_element(c, Type::float(kind)), &[self.value], None))
    }

    /// This value in a format that is no narrower than `kind`.
    pub(super) fn at_least(self, kind: FloatKind) -> Self {
        if self.kind().width() < kind.width() { self.converted(kind) } else { self }
    }

    /// A constant of this value's type.
    pub(super) fn exactly(self, number: Float) -> Self {
        self.then(|c| c.number(self.value.ty(c), Attr::float(c, number)))
    }

    pub(super) fn constant(self, number: f64) -> Self {
        self.exactly(Float::from_f64(self.kind(), number))
    }

    pub(super) fn power_of_two(self, exponent: i32) -> Self {
        self.exactly(Float::power_of_two(self.kind(), exponent))
    }

    pub(super) fn is(self, predicate: FCmpPredicate, other: Self) -> Condition<'a> {
        let value = self.sheet.build(|c| c.comparison(predicate, self.value, other.value));
        Condition { value, sheet: self.sheet }
    }

    pub(super) fn is_below(self, other: Self) -> Condition<'a> {
        self.is(FCmpPredicate::Olt, other)
    }

    pub(super) fn equals(self, number: f64) -> Condition<'a> {
        self.is(FCmpPredicate::Oeq, self.constant(number))
    }

    pub(super) fn is_zero(self) -> Condition<'a> {
        self.equals(0.0)
    }

    pub(super) fn is_nan(self) -> Condition<'a> {
        self.is(FCmpPredicate::Uno, self)
    }

    pub(super) fn is_infinite(self) -> Condition<'a> {
        self.abs().equals(f64::INFINITY)
    }

    pub(super) fn is_finite(self) -> Condition<'a> {
        self.abs().is_below(self.constant(f64::INFINITY))
    }

    /// The larger of two numbers; `self` if either is NaN.
    pub(super) fn max(self, other: Self) -> Self {
        self.is_below(other).pick(other, self)
    }

    /// The larger of two numbers, where -0 is below +0; NaN if either is.
    pub(super) fn maximum(self, other: Self) -> Self {
        let is_sum = self.is_zero() & other.is_zero() | self.is(FCmpPredicate::Uno, other);
        is_sum.pick(self + other, self.max(other))
    }

    /// `log(1 + x)`. The quotient makes up for what rounding the sum loses.
    pub(super) fn log1p(self) -> Self {
        let one = self.constant(1.0);
        let sum = one + self;
        let is_own_result = sum.equals(1.0) | sum.equals(f64::INFINITY);
        is_own_result.pick(self, sum.log() * (self / (sum - one)))
    }

    /// `exp(x) - 1`. Near zero, the quotient makes up for what rounding the power loses.
    pub(super) fn expm1(self) -> Self {
        let one = self.constant(1.0);
        let power = self.exp();
        let excess = power - one;
        let near = excess.is_zero().pick(self, excess * (self / power.log()));
        self.abs().is_below(one).pick(near, excess)
    }

    functions!(
        abs() = FAbsOp,
        sqrt() = SqrtOp,
        exp() = ExpOp,
        log() = LogOp,
        sin() = SinOp,
        cos() = CosOp,
        tan() = TanOp,
        sinh() = SinhOp,
        cosh() = CoshOp,
        tanh() = TanhOp,
        atan2(x) = ATan2Op,
        pow(exponent) = PowOp,
        copysign(sign) = CopySignOp,
        mul_add(factor, addend) = FmaOp
    );
}

impl<'a> Condition<'a> {
    pub(super) fn pick(self, yes: Real<'a>, no: Real<'a>) -> Real<'a> {
        yes.then(|c| c.choice(self.value, yes.value, no.value))
    }

    /// `usual` if this holds, as it nearly always does, and otherwise what `rare` builds. Where the block can be split,
    /// those ops run only when they are needed. `rare` cannot use this function itself.
    pub(super) fn pick_usual(self, usual: [Real<'a>; 2], rare: impl FnOnce() -> [Real<'a>; 2]) -> [Real<'a>; 2] {
        let blocks = self.sheet.build(|c| {
            let Position::Before(op) = c.position else { return None };
            let head = op.block(c).filter(|_| c.can_split_block(op) && !c.options.stays_standard)?;
            let rest = c.split_block(Position::Before(op));
            let aside = c.insert_block_before(rest, &[]);
            c.position = Position::End(head);
            let branch = llvm::CondBrOp::build(c, self.value, &usual.map(|part| part.value), &[], rest, aside);
            branch.set_branch_weights(c, Some(&[2000, 1]));
            c.position = Position::End(aside);
            Some((op, rest))
        });
        let rare = rare();
        let Some((op, rest)) = blocks else { return [0, 1].map(|part| self.pick(usual[part], rare[part])) };
        self.sheet.build(|c| {
            llvm::BrOp::build(c, &rare.map(|part| part.value), rest);
            c.position = Position::Before(op);
        });
        usual.map(|part| {
            part.then(|c| {
                let ty = part.value.ty(c);
                let location = c.location;
                c.add_arg(rest, ty, location)
            })
        })
    }

    fn combine(self, def: &'static OpDef, other: Value) -> Self {
        Self { value: self.sheet.build(|c| c.step(def, self.value.ty(c), &[self.value, other], None)), ..self }
    }
}

macro_rules! operators {
    ($($trait:ident::$name:ident for $ty:ident = |$a:ident, $b:ident| $body:expr;)*) => {$(
        impl ops::$trait for $ty<'_> {
            type Output = Self;

            fn $name(self, $b: Self) -> Self {
                let $a = self;
                $body
            }
        }
    )*};
}

operators! {
    Add::add for Real = |a, b| a.apply(llvm::FAddOp::DEF, &[a.value, b.value]);
    Sub::sub for Real = |a, b| a.apply(llvm::FSubOp::DEF, &[a.value, b.value]);
    Mul::mul for Real = |a, b| a.apply(llvm::FMulOp::DEF, &[a.value, b.value]);
    Div::div for Real = |a, b| a.apply(llvm::FDivOp::DEF, &[a.value, b.value]);
    BitAnd::bitand for Condition = |a, b| a.combine(llvm::AndOp::DEF, b.value);
    BitOr::bitor for Condition = |a, b| a.combine(llvm::OrOp::DEF, b.value);
}

impl ops::Neg for Real<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(llvm::FNegOp::DEF, &[self.value])
    }
}

impl ops::Not for Condition<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.combine(llvm::XOrOp::DEF, self.sheet.build(|c| c.number(self.value.ty(c), Attr::bool(true))))
    }
}
