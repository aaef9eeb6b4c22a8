//! The element types of memrefs: how each prints, and when two count as equal.

use crate::small_float::{BF16, F16};
use crate::stdio::Stream;

/// A type for which every bit pattern is a value.
pub(crate) trait Element: Copy + PartialEq {
    fn print(self, stream: Stream);

    /// Whether `verifyMemRef` accepts `self` in place of `expected`.
    fn matches(self, expected: Self) -> bool {
        self == expected
    }
}

#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub(crate) struct Complex<T>(T, T);

/// A `vector<4x4xf32>`.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub(crate) struct Vector4x4([[f32; 4]; 4]);

/// Hands `$list` each element type, with the suffix that stands for it in the names of helpers.
macro_rules! with_suffixes {
    ($list:ident) => {
        $list!(
            "I8": i8, "I16": i16, "I32": i32, "I64": i64, "Ind": u64,
            "F16": F16, "BF16": BF16, "F32": f32, "F64": f64, "C32": Complex<f32>, "C64": Complex<f64>
        )
    };
}
pub(crate) use with_suffixes;

macro_rules! decimal {
    ($($type:ty),*) => {$(
        impl Element for $type {
            fn print(self, stream: Stream) {
                write!(stream, "{self}");
            }
        }
    )*};
}
decimal!(i16, i32, i64, u64);

macro_rules! within_relative_error {
    ($($type:ty: $tolerance:literal),*) => {$(
        impl Element for $type {
            fn print(self, stream: Stream) {
                stream.float(self.into());
            }

            fn matches(self, expected: Self) -> bool {
                self.is_finite() && expected.is_finite() && (self - expected).abs() <= $tolerance * expected.abs()
            }
        }
    )*};
}
within_relative_error!(f32: 1e-6, f64: 1e-12);

/// MLIR's helpers print a byte as a character, not as a number.
impl Element for i8 {
    fn print(self, stream: Stream) {
        stream.bytes(&self.to_ne_bytes());
    }
}

impl Element for F16 {
    fn print(self, stream: Stream) {
        self.widen().print(stream);
    }
}

impl Element for BF16 {
    fn print(self, stream: Stream) {
        self.widen().print(stream);
    }
}

impl<T: Element> Element for Complex<T> {
    fn print(self, stream: Stream) {
        stream.text("(");
        self.0.print(stream);
        stream.text(",");
        self.1.print(stream);
        stream.text(")");
    }
}

impl Element for Vector4x4 {
    fn print(self, stream: Stream) {
        for (row, opening) in self.0.into_iter().zip(["((", "),   (", "),   (", "),  ("]) {
            for (value, before) in row.into_iter().zip([opening, ", ", ", ", ", "]) {
                stream.text(before);
                value.print(stream);
            }
        }
        stream.text("))");
    }
}
