//! The C library's float functions. Folds use them so that a folded call gives what the program would compute here.
#![allow(unsafe_code)]

/// A function of one argument, for `f32` and for `f64`.
pub(super) struct Unary(pub extern "C" fn(f32) -> f32, pub extern "C" fn(f64) -> f64);

macro_rules! functions {
    ($($name:ident = $single:ident $double:ident,)*) => {
        // SAFETY: these are the signatures that the C standard gives them, and each is defined for every argument.
        unsafe extern "C" {
            $(safe fn $single(x: f32) -> f32; safe fn $double(x: f64) -> f64;)*
        }
        $(pub(super) const $name: Unary = Unary($single, $double);)*
    };
}

functions! {
    ACOS = acosf acos, ACOSH = acoshf acosh, ASIN = asinf asin, ASINH = asinhf asinh, ATAN = atanf atan,
    ATANH = atanhf atanh, COS = cosf cos, COSH = coshf cosh, ERF = erff erf, ERFC = erfcf erfc, EXP = expf exp,
    EXP2 = exp2f exp2, EXPM1 = expm1f expm1, LOG = logf log, LOG10 = log10f log10, LOG1P = log1pf log1p,
    LOG2 = log2f log2, SIN = sinf sin, SINH = sinhf sinh, SQRT = sqrtf sqrt, TAN = tanf tan, TANH = tanhf tanh,
}
