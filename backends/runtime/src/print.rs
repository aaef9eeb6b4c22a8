//! The scalars and punctuation that `vector.print` lowers to.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char};

use crate::Symbol;
use crate::element::Element;
use crate::small_float::{BF16, F16};
use crate::stdio::Stream;

pub(crate) const SYMBOLS: &[Symbol] = symbols! {
    "printI64" => scalar::<i64>,
    "printU64" => scalar::<u64>,
    "printF16" => scalar::<F16>,
    "printBF16" => scalar::<BF16>,
    "printF32" => scalar::<f32>,
    "printF64" => scalar::<f64>,
    "printString" => string,
    "printOpen" => open,
    "printClose" => close,
    "printComma" => comma,
    "printNewline" => newline,
    "printFlops" => flops,
};

extern "C" fn scalar<T: Element>(value: T) {
    value.print(Stream::Out);
}

unsafe extern "C" fn string(text: *const c_char) {
    // SAFETY: The program passes a string that ends in a zero byte.
    Stream::Out.bytes(unsafe { CStr::from_ptr(text) }.to_bytes());
}

extern "C" fn open() {
    Stream::Out.text("( ");
}

extern "C" fn close() {
    Stream::Out.text(" )");
}

extern "C" fn comma() {
    Stream::Out.text(", ");
}

extern "C" fn newline() {
    Stream::Out.text("\n");
}

extern "C" fn flops(per_second: f64) {
    writeln!(Stream::Error, "{:.6} GFLOPS", per_second / 1e9);
}
