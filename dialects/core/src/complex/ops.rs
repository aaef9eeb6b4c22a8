//! The ops of `complex`.

use tessir_engine::constraint::SIGNLESS_INT;
use tessir_engine::def::TypeConstraint;
use tessir_engine::def::prop::Array;
use tessir_engine::text::ops::ValueNames;
use tessir_engine::{Attr, Context, Result, Scope, Type, ops};

use super::{DIALECT, fold};
use crate::arith::FastMathFlags;

const COMPLEX: TypeConstraint =
    TypeConstraint::new("a complex type of floats", |cx, ty| ty.as_complex(cx).is_some_and(Type::is_float));
const ANY_COMPLEX: TypeConstraint = TypeConstraint::new("a complex type", |cx, ty| ty.as_complex(cx).is_some());
const SCALAR: TypeConstraint =
    TypeConstraint::new("an integer, a float or a complex type", |cx, ty| width(cx, ty).is_some());

fn part(cx: &Context, ty: Type) -> Option<Type> {
    ty.as_complex(cx)
}

fn width(cx: &Context, ty: Type) -> Option<u32> {
    ty.as_complex(cx).map_or(ty.width(), |part| Some(2 * part.width()?))
}

ops! { DIALECT = "complex";
    shape Unary<T: COMPLEX>(complex: T) {fastmath: FastMathFlags = FastMathFlags::NONE} -> (result: T)
        "$complex (`fastmath` `` $fastmath^)? attr-dict `:` type($complex)" : Pure + Elementwise;
    shape ToReal<T: COMPLEX>(complex: T) {fastmath: FastMathFlags = FastMathFlags::NONE} -> (result: part(T))
        "$complex (`fastmath` `` $fastmath^)? attr-dict `:` type($complex)" : Pure + Elementwise;
    shape Binary<T: COMPLEX>(lhs: T, rhs: T) {fastmath: FastMathFlags = FastMathFlags::NONE} -> (result: T)
        "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)" : Pure + Elementwise;
    shape Comparison<T: COMPLEX>(lhs: T, rhs: T) -> (result: Type::I1)
        "$lhs `,` $rhs attr-dict `:` type($lhs)"
        : Pure + Elementwise;

    /// A number, as an array of its real and its imaginary part.
    "constant" ConstantOp {value: Array} -> (complex: ANY_COMPLEX)
        "$value attr-dict `:` type($complex)"
        : Constant + Pure, verify = verify_constant, names = name_constant;
    /// The number with these parts.
    "create" CreateOp<T: COMPLEX>(real: part(T), imaginary: part(T)) -> (complex: T)
        "$real `,` $imaginary attr-dict `:` type($complex)" : Pure, fold = fold::create;
    /// A complex number's bits as an integer or a float, or the reverse.
    "bitcast" BitcastOp(input: SCALAR) -> (result: SCALAR)
        "$input attr-dict `:` type($input) `to` type($result)"
        : Pure, verify = verify_bitcast, fold = fold::bitcast,
        canonicalize = [fold::merge_with_earlier_cast, fold::merge_with_later_cast];

    /// The real part.
    "re" ReOp: ToReal, fold = fold::part::<0>, canonicalize = [fold::negate_part::<0>];
    /// The imaginary part.
    "im" ImOp: ToReal, fold = fold::part::<1>, canonicalize = [fold::negate_part::<1>];
    /// The distance from zero.
    "abs" AbsOp: ToReal;
    /// The angle from the positive real axis, between -pi and pi.
    "angle" AngleOp: ToReal;

    /// Whether both parts are equal.
    "eq" EqualOp: Comparison;
    /// Whether a part differs, or is NaN.
    "neq" NotEqualOp: Comparison;

    /// The sum.
    "add" AddOp: Binary, fold = fold::add;
    /// The difference.
    "sub" SubOp: Binary, fold = fold::sub;
    /// The product.
    "mul" MulOp: Binary, fold = fold::by_one;
    /// The quotient.
    "div" DivOp: Binary, fold = fold::by_one;
    /// The principal value of `lhs` to the power `rhs`.
    "pow" PowOp: Binary;
    /// `-i log((rhs + i lhs) / sqrt(rhs^2 + lhs^2))`, which for real operands is the angle of the point `(rhs, lhs)`.
    "atan2" Atan2Op: Binary;
    /// A power whose exponent is a signed integer.
    "powi" PowiOp<T: COMPLEX>(lhs: T, rhs: SIGNLESS_INT) {fastmath?: FastMathFlags} -> (result: T)
        "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result) `,` type($rhs)" : Pure + Elementwise;

    /// The number with both signs changed.
    "neg" NegOp: Unary, fold = fold::involution;
    /// The number with the sign of its imaginary part changed.
    "conj" ConjOp: Unary, fold = fold::involution;
    /// The number divided by its distance from zero, or zero.
    "sign" SignOp: Unary;
    /// A power of e.
    "exp" ExpOp: Unary, fold = fold::inverse_of::<LogOp>;
    /// A power of e, minus one.
    "expm1" Expm1Op: Unary;
    /// The principal natural logarithm.
    "log" LogOp: Unary, fold = fold::inverse_of::<ExpOp>;
    /// The principal natural logarithm of one plus the number.
    "log1p" Log1pOp: Unary;
    /// The square root whose real part is not negative.
    "sqrt" SqrtOp: Unary;
    /// One over the square root.
    "rsqrt" RsqrtOp: Unary;
    /// The sine.
    "sin" SinOp: Unary;
    /// The cosine.
    "cos" CosOp: Unary;
    /// The tangent.
    "tan" TanOp: Unary;
    /// The hyperbolic tangent.
    "tanh" TanhOp: Unary;
}

/// Whether `parts` are two numbers that make a value of the type `ty`.
pub(super) fn are_parts_of(cx: &Context, parts: &[Attr], ty: Type) -> bool {
    let is_part =
        |number: &Attr| (number.as_float(cx).is_some() || number.as_int(cx).is_some()) && number.ty(cx) == part(cx, ty);
    parts.len() == 2 && parts.iter().all(is_part)
}

fn verify_constant(op: ConstantOp, ir: &Scope<'_>) -> Result {
    let ty = op.complex(ir).ty(ir);
    if are_parts_of(ir, op.value(ir), ty) {
        return Ok(());
    }
    let part = part(ir, ty).unwrap_or(ty);
    Err(op.error(ir, format_args!("needs an array of two numbers of type {}", part.display(ir))))
}

fn name_constant(op: ConstantOp, names: &mut ValueNames<'_>) {
    names.name(op.complex(names.ir()), "cst");
}

fn verify_bitcast(op: BitcastOp, ir: &Scope<'_>) -> Result {
    let from = op.input(ir).ty(ir);
    let to = op.result(ir).ty(ir);
    let fault = if from != to && part(ir, from).is_some() == part(ir, to).is_some() {
        "exactly one of them must be complex"
    } else if width(ir, from) != width(ir, to) {
        "their widths differ"
    } else {
        return Ok(());
    };
    Err(op.error(ir, format_args!("cannot cast {} to {}: {fault}", from.display(ir), to.display(ir))))
}
