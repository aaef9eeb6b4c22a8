//! Floats with operators that build `arith` and `math` ops, so that a formula reads as one.

use std::cell::RefCell;
use std::ops;

use tessir_core_dialects::arith::{
    AddFOp, CmpFOp, CmpFPredicate, ConstantOp, DivFOp, ExtFOp, MulFOp, NegFOp, SelectOp, SubFOp, TruncFOp,
};
use tessir_core_dialects::math::{AbsFOp, CopySignOp, ExpM1Op, ExpOp, Log1pOp, LogOp, RoundEvenOp, SqrtOp};
use tessir_engine::arena::ValueList;
use tessir_engine::math::{Float, FloatKind};
use tessir_engine::{Attr, Builder, Type, Value};

/// Lends the builder to a step that builds a value.
type Lender<'a> = dyn Fn(&dyn Fn(&mut Builder<'_>) -> Value) -> Value + 'a;

/// A float, or a static shape of them.
#[derive(Clone, Copy)]
pub(super) struct Term<'a> {
    pub(super) value: Value,
    pub(super) kind: FloatKind,
    lend: &'a Lender<'a>,
}

/// Builds `formula` of `operands`, which have one static type, in a format that is no narrower than `least`.
pub(super) fn evaluate<const N: usize>(
    b: &mut Builder<'_>,
    operands: [Value; N],
    least: FloatKind,
    formula: fn([Term<'_>; N]) -> Term<'_>,
) -> Option<Value> {
    widened(b, &operands, least, &|b, operands| {
        let kind = operands[0].ty(b).element_or_self(b).as_float()?;
        let shared = RefCell::new(b);
        let lend = |step: &dyn Fn(&mut Builder<'_>) -> Value| step(&mut shared.borrow_mut());
        Some(formula(std::array::from_fn(|index| Term { value: operands[index], kind, lend: &lend })).value)
    })
}

/// Builds a value from operands.
type Build<'a> = dyn Fn(&mut Builder<'_>, &[Value]) -> Option<Value> + 'a;

/// Runs `build` on the floats `operands`, in a format that is no narrower than `least`, and rounds its result back.
pub(super) fn widened(b: &mut Builder<'_>, operands: &[Value], least: FloatKind, build: &Build<'_>) -> Option<Value> {
    let ty = super::expand::static_type(b, operands[0])?;
    if ty.element_or_self(b).width()? >= least.width() {
        return build(b, operands);
    }
    let wide = ty.with_element(b, Type::float(least));
    let operands: ValueList = operands.iter().map(|&operand| ExtFOp::emit(b, wide, operand)).collect();
    let result = build(b, &operands)?;
    Some(TruncFOp::emit(b, ty, result))
}

macro_rules! functions {
    ($($name:ident($($other:ident)?) = $op:ident),*) => {$(
        pub(super) fn $name(self $(, $other: Self)?) -> Self {
            self.then(&|b| $op::emit(b, self.value $(, $other.value)?))
        }
    )*};
}

impl Term<'_> {
    pub(super) fn then(self, step: &dyn Fn(&mut Builder<'_>) -> Value) -> Self {
        Self { value: (self.lend)(step), ..self }
    }

    /// A constant of this value's type.
    pub(super) fn exactly(self, number: Float) -> Self {
        self.then(&|b| {
            let ty = self.value.ty(b);
            let scalar = Attr::float(b, number);
            let attr = if ty.is_number() { scalar } else { Attr::splat(b, ty, scalar) };
            ConstantOp::emit(b, attr)
        })
    }

    pub(super) fn constant(self, number: f64) -> Self {
        self.exactly(Float::from_f64(self.kind, number))
    }

    /// `yes` where this value stands in the relation `predicate` to `other`, and `no` elsewhere.
    pub(super) fn choose(self, predicate: CmpFPredicate, other: Self, yes: Self, no: Self) -> Self {
        yes.then(&|b| {
            let holds = CmpFOp::emit(b, self.value, other.value, predicate);
            SelectOp::emit(b, holds, yes.value, no.value)
        })
    }

    functions!(
        abs() = AbsFOp,
        sqrt() = SqrtOp,
        exp() = ExpOp,
        expm1() = ExpM1Op,
        log() = LogOp,
        log1p() = Log1pOp,
        round_even() = RoundEvenOp,
        copysign(sign) = CopySignOp
    );
}

macro_rules! operators {
    ($($trait:ident::$name:ident = $op:ident),*) => {$(
        impl ops::$trait for Term<'_> {
            type Output = Self;

            fn $name(self, other: Self) -> Self {
                self.then(&|b| $op::emit(b, self.value, other.value))
            }
        }
    )*};
}

operators!(Add::add = AddFOp, Sub::sub = SubFOp, Mul::mul = MulFOp, Div::div = DivFOp);

impl ops::Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.then(&|b| NegFOp::emit(b, self.value))
    }
}
