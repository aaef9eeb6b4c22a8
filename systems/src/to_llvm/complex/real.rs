//! Values with operators that build `llvm` ops, so that a formula reads as one. Ops appear in the order of evaluation.

use std::ops;

use tessir_dialects::llvm::{self, FCmpPredicate};
use tessir_engine::math::Float;
use tessir_engine::{Attr, OpDef, OpKind, Value};

use crate::to_llvm::Lowering;

/// Lends the lowering to a step that builds a value.
pub(super) type Lender<'a> = dyn Fn(&dyn Fn(&mut Lowering<'_>) -> Value) -> Value + 'a;

/// A float, with the fast-math flags of the ops that are built from it.
#[derive(Clone, Copy)]
pub(super) struct Real<'a> {
    pub(super) value: Value,
    pub(super) flags: Option<Attr>,
    pub(super) lend: &'a Lender<'a>,
}

/// An `i1`.
#[derive(Clone, Copy)]
pub(super) struct Condition<'a> {
    pub(super) value: Value,
    lend: &'a Lender<'a>,
}

macro_rules! functions {
    ($($name:ident($($other:ident)?) = $op:ident),*) => {$(
        pub(super) fn $name(self $(, $other: Self)?) -> Self {
            self.apply(llvm::$op::DEF, &[self.value $(, $other.value)?])
        }
    )*};
}

impl<'a> Real<'a> {
    pub(super) fn then(self, step: &dyn Fn(&mut Lowering<'_>) -> Value) -> Self {
        Self { value: (self.lend)(step), ..self }
    }

    fn apply(self, def: &'static OpDef, operands: &[Value]) -> Self {
        self.then(&|c| c.emit(def, self.value.ty(c), operands, &[self.flags]))
    }

    /// A constant of this value's type.
    pub(super) fn constant(self, number: f64) -> Self {
        self.then(&|c| {
            let ty = self.value.ty(c);
            let kind = ty.as_float().expect("the parts are floats");
            c.splat(ty, Attr::float(c, Float::from_f64(kind, number)))
        })
    }

    pub(super) fn is(self, predicate: FCmpPredicate, other: Self) -> Condition<'a> {
        Condition {
            value: (self.lend)(&|c| llvm::FCmpOp::emit(c, self.value, other.value, predicate)),
            lend: self.lend,
        }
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
        copysign(sign) = CopySignOp
    );
}

impl<'a> Condition<'a> {
    pub(super) fn pick(self, yes: Real<'a>, no: Real<'a>) -> Real<'a> {
        yes.then(&|c| llvm::SelectOp::emit(c, self.value, yes.value, no.value))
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
    BitAnd::bitand for Condition = |a, b| Self { value: (a.lend)(&|c| llvm::AndOp::emit(c, a.value, b.value)), ..a };
    BitOr::bitor for Condition = |a, b| Self { value: (a.lend)(&|c| llvm::OrOp::emit(c, a.value, b.value)), ..a };
}

impl ops::Neg for Real<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(llvm::FNegOp::DEF, &[self.value])
    }
}
