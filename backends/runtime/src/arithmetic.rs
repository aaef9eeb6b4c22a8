//! The routines that LLVM calls for 128-bit integers and for `powi`.

use crate::Symbol;

macro_rules! routines {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty = $body:expr;)*) => {
        pub(crate) const SYMBOLS: &[Symbol] = symbols! { $(concat!("__", stringify!($name)) => $name),* };
        $(extern "C" fn $name($($argument: $type),*) -> $result { $body })*
    };
}

// Division by zero is undefined in the program. It gives zero here, since a panic could not unwind through the caller.
routines! {
    divti3(a: i128, b: i128) -> i128 = if b == 0 { 0 } else { a.wrapping_div(b) };
    modti3(a: i128, b: i128) -> i128 = a.checked_rem(b).unwrap_or(0);
    udivti3(a: u128, b: u128) -> u128 = a.checked_div(b).unwrap_or(0);
    umodti3(a: u128, b: u128) -> u128 = a.checked_rem(b).unwrap_or(0);
    multi3(a: i128, b: i128) -> i128 = a.wrapping_mul(b);
    floattisf(a: i128) -> f32 = a as f32;
    floattidf(a: i128) -> f64 = a as f64;
    floatuntisf(a: u128) -> f32 = a as f32;
    floatuntidf(a: u128) -> f64 = a as f64;
    fixsfti(a: f32) -> i128 = a as i128;
    fixdfti(a: f64) -> i128 = a as i128;
    fixunssfti(a: f32) -> u128 = a as u128;
    fixunsdfti(a: f64) -> u128 = a as u128;
    powisf2(a: f32, b: i32) -> f32 = a.powi(b);
    powidf2(a: f64, b: i32) -> f64 = a.powi(b);
}
