//! `--convert-math-to-libm`.

use tessir_core_dialects::arith::{self, ConstantOp, DivFOp, ExtFOp, TruncFOp};
use tessir_core_dialects::func;
use tessir_core_dialects::math::{self, *};
use tessir_engine::arena::ValueList;
use tessir_engine::math::FloatKind;
use tessir_engine::{Attr, Block, Body, Builder, Ident, Op, OpDef, OpKind, PassDef, Position, Type, Value};
use tessir_vector_dialects::vector;

use super::calls::{Outliner, Routine, outline};

/// Replaces `math` ops by calls of the C library. Floats of at most 16 bits go through `f32`; an op that the library
/// has no function for stays.
pub static CONVERT_MATH_TO_LIBM: PassDef =
    PassDef::new("convert-math-to-libm", "Replace math ops by calls of the C library", |pass| outline(pass, &Libm))
        .builds(&[&arith::DIALECT, &func::DIALECT, &vector::DIALECT]);

/// The names of the functions for `f64`. Those for other formats have a suffix.
/// Few C libraries have `rsqrt`, so that divides by the root.
#[rustfmt::skip]
static FUNCTIONS: &[(&OpDef, &str)] = &[
    (AbsFOp::DEF, "fabs"), (AcosOp::DEF, "acos"), (AcoshOp::DEF, "acosh"), (AsinOp::DEF, "asin"),
    (AsinhOp::DEF, "asinh"), (AtanOp::DEF, "atan"), (Atan2Op::DEF, "atan2"), (AtanhOp::DEF, "atanh"),
    (CbrtOp::DEF, "cbrt"), (CeilOp::DEF, "ceil"), (CopySignOp::DEF, "copysign"), (CosOp::DEF, "cos"),
    (CoshOp::DEF, "cosh"), (ErfOp::DEF, "erf"), (ErfcOp::DEF, "erfc"), (ExpOp::DEF, "exp"), (Exp2Op::DEF, "exp2"),
    (ExpM1Op::DEF, "expm1"), (FloorOp::DEF, "floor"), (FmaOp::DEF, "fma"), (LogOp::DEF, "log"),
    (Log10Op::DEF, "log10"), (Log1pOp::DEF, "log1p"), (Log2Op::DEF, "log2"), (PowFOp::DEF, "pow"),
    (RoundOp::DEF, "round"), (RoundEvenOp::DEF, "roundeven"), (RsqrtOp::DEF, "sqrt"), (SinOp::DEF, "sin"),
    (SinhOp::DEF, "sinh"), (SqrtOp::DEF, "sqrt"), (TanOp::DEF, "tan"), (TanhOp::DEF, "tanh"), (TruncOp::DEF, "trunc"),
];

struct Libm;

impl Outliner for Libm {
    fn routine(&self, ir: &Body, op: Op) -> Option<Routine> {
        let computes = Some(op.def(ir)).filter(|def| std::ptr::eq(def.dialect(), &math::DIALECT))?;
        let name = FUNCTIONS.iter().find(|entry| entry.0 == computes)?.1;
        let (ty, name) = match op.operand(ir, 0).ty(ir).element_or_self(ir) {
            Type::F64 => (Type::F64, Ident::new(ir, name)),
            ty if ty.as_float() == Some(FloatKind::F80) => (ty, Ident::new(ir, [name, "l"].concat())),
            ty if ty.as_float() == Some(FloatKind::F128) => (ty, Ident::new(ir, [name, "f128"].concat())),
            ty if ty == Type::F32 || ty.width()? <= 16 => (Type::F32, Ident::new(ir, [name, "f"].concat())),
            _ => return None,
        };
        Some(Routine { name, computes, inputs: op.operands(ir).map(|_| ty).collect() })
    }

    fn covers_kind(&self, ir: &Body, op: Op) -> bool {
        let def = op.def(ir);
        std::ptr::eq(def.dialect(), &math::DIALECT) && FUNCTIONS.iter().any(|entry| entry.0 == def)
    }

    fn invoke(&self, b: &mut Builder<'_>, routine: &Routine, operands: &[Value]) -> Value {
        let own = operands[0].ty(b);
        let wide = routine.inputs[0];
        let widen = |&operand: &Value| if own == wide { operand } else { ExtFOp::emit(b, wide, operand) };
        let operands: ValueList = operands.iter().map(widen).collect();
        let mut result = routine.call(b, &operands);
        if routine.computes == RsqrtOp::DEF {
            let one = ConstantOp::float(b, wide, 1.0);
            result = DivFOp::emit(b, one, result);
        }
        if own == wide { result } else { TruncFOp::emit(b, own, result) }
    }

    fn define(&self, b: &mut Builder<'_>, table: Block, routine: &Routine) {
        b.position = Position::start(b, table);
        let func = routine.declare(b);
        // Math ops have no effects, so LLVM may move or drop the calls too.
        b.set_attr(*func, "llvm.readnone", Some(Attr::UNIT));
    }
}
