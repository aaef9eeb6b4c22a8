//! The maths that a device has no instructions for, as calls of NVIDIA's `libdevice` or AMD's `ocml`.

use tessir_core_dialects::arith::{self, FastMathFlags};
use tessir_core_dialects::math;
use tessir_engine::arena::ValueList;
use tessir_engine::interned::element_count;
use tessir_engine::*;
use tessir_llvm_dialects::llvm;

use super::super::{LowerToLlvm, Lowering, Table, lowerings};

/// What there is for an `f32` besides the library's exact function.
#[derive(Clone, Copy, PartialEq)]
enum Shortcut {
    None,
    /// `libdevice` has a fast approximation.
    Fast,
    /// So it has, and LLVM expands it for AMD's chips.
    Native,
}

macro_rules! calls {
    ($($op:ty => $($stem:literal)+ $shortcut:ident,)*) => {
        lowerings! { $($op => |op, c| lower(*op, c, &[$($stem),+], Shortcut::$shortcut)),* }
    };
}

pub(super) const MATH: Table = calls! {
    arith::RemFOp => "fmod" None,
    math::AcosOp => "acos" None,
    math::AcoshOp => "acosh" None,
    math::AsinOp => "asin" None,
    math::AsinhOp => "asinh" None,
    math::AtanOp => "atan" None,
    math::Atan2Op => "atan2" None,
    math::AtanhOp => "atanh" None,
    math::CbrtOp => "cbrt" None,
    math::CosOp => "cos" Fast,
    math::CoshOp => "cosh" None,
    math::ErfOp => "erf" None,
    math::ErfcOp => "erfc" None,
    math::ExpOp => "exp" Native,
    math::Exp2Op => "exp2" Native,
    math::ExpM1Op => "expm1" None,
    math::FPowIOp => "powi" None,
    math::LogOp => "log" Native,
    math::Log10Op => "log10" Fast,
    math::Log1pOp => "log1p" None,
    math::Log2Op => "log2" Native,
    math::PowFOp => "pow" Fast,
    math::SinOp => "sin" Fast,
    math::SincosOp => "sin" "cos" Fast,
    math::SinhOp => "sinh" None,
    math::TanOp => "tan" Fast,
    math::TanhOp => "tanh" None,
};

/// LLVM would make these calls of the C library. The lowerings of `complex` build them, and so may a front end.
pub(super) const INTRINSICS: Table = calls! {
    llvm::ACosOp => "acos" None,
    llvm::ASinOp => "asin" None,
    llvm::ATanOp => "atan" None,
    llvm::ATan2Op => "atan2" None,
    llvm::CosOp => "cos" None,
    llvm::CoshOp => "cosh" None,
    llvm::ExpOp => "exp" Native,
    llvm::Exp2Op => "exp2" Native,
    llvm::FRemOp => "fmod" None,
    llvm::LogOp => "log" Native,
    llvm::Log10Op => "log10" None,
    llvm::Log2Op => "log2" Native,
    llvm::PowOp => "pow" None,
    llvm::SinOp => "sin" None,
    llvm::SinhOp => "sinh" None,
    llvm::TanOp => "tan" None,
    llvm::TanhOp => "tanh" None,
};

/// Computes each result by the function with its stem.
fn lower(op: Op, c: &mut Lowering<'_>, stems: &[&str], shortcut: Shortcut) -> Option<()> {
    const MOST_ELEMENTS: i64 = 1 << 16;
    let cx = c.cx();
    let ty = op.operand(c, 0).ty(c);
    let is_amd = c.is_amd();
    let element = Some(ty.element_or_self(cx))
        .filter(|element| [Type::F16, Type::BF16, Type::F32, Type::F64].contains(element))?;
    let computed = if element == Type::F64 || is_amd && element == Type::F16 { element } else { Type::F32 };
    let has_odd_power =
        op.operands(c).types().map(|ty| ty.element_or_self(cx)).any(|ty| ty.is_integer() && ty.width() > Some(32));
    if has_odd_power || is_amd && shortcut == Shortcut::Native && element == Type::F32 {
        return op.interface::<LowerToLlvm>(c).copied()?.run(op, c);
    }
    if ty.as_vector(cx).is_some_and(|vector| {
        vector.scalable.contains(&true) || element_count(vector.shape).is_none_or(|count| count > MOST_ELEMENTS)
    }) {
        return None;
    }
    // `libdevice` has no fast `exp2`, as the exact one is a single instruction.
    let is_fast = shortcut != Shortcut::None
        && !op.is::<math::Exp2Op>(c)
        && FastMathFlags::of(c, op).contains(FastMathFlags::AFN);
    let name = |stem: &str| match computed.width().unwrap_or(32) {
        width if is_amd => format!("__ocml_{}_f{width}", if op.is::<math::FPowIOp>(c) { "pown" } else { stem }),
        64 => format!("__nv_{stem}"),
        _ => format!("__nv_{}{stem}f", if is_fast { "fast_" } else { "" }),
    };
    let names: Vec<String> = stems.iter().map(|stem| name(stem)).collect();
    c.elementwise(op, &|c, operands, types| {
        names.iter().map(|name| call_each(c, name, operands, types[0], computed)).collect()
    })
}

/// Calls `name`, a function of floats of the type `computed`, for a scalar or for each element of a vector.
fn call_each(c: &mut Lowering<'_>, name: &str, operands: &[Value], ty: Type, computed: Type) -> Value {
    let Some(&[count]) = ty.shape(c.cx()) else {
        let widen = |&value: &Value| match value.ty(c) {
            own if own.is_integer() => c.resize(value, Type::I32, llvm::SExtOp::DEF),
            own if own == computed => value,
            _ => llvm::FPExtOp::emit(c, computed, value),
        };
        let arguments: ValueList = operands.iter().map(widen).collect();
        let result = c.call(name, Some(computed), &arguments).expect("the call has a result");
        return if ty == computed { result } else { llvm::FPTruncOp::emit(c, ty, result) };
    };
    (0..count).fold(llvm::PoisonOp::emit(c, ty), |vector, position| {
        let position = c.int(Type::I64, position);
        let element = ty.element_or_self(c);
        let part = |&value: &Value| {
            if value.ty(c).is_number() { value } else { llvm::ExtractElementOp::emit(c, value, position) }
        };
        let parts: ValueList = operands.iter().map(part).collect();
        let result = call_each(c, name, &parts, element, computed);
        llvm::InsertElementOp::emit(c, vector, result, position)
    })
}
