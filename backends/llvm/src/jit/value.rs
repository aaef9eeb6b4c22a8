//! What an entry point returns.

use std::fmt;

use inkwell::types::{BasicTypeEnum, FunctionType};

/// The type that an entry point returns. MLIR's `index` is [`I64`](Self::I64).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ResultType {
    /// No result.
    Void,
    /// `i32`.
    I32,
    /// `i64`.
    I64,
    /// `f32`.
    F32,
    /// `f64`.
    F64,
}

/// The result of an entry point. It displays as `mlir-runner` prints it, without the line break.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// No result.
    Void,
    /// An `i32`.
    I32(i32),
    /// An `i64` or an `index`.
    I64(i64),
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
}

impl ResultType {
    /// Returns `None` for a function that cannot be an entry point.
    pub(super) fn of_entry_point(function: FunctionType<'_>) -> Option<Self> {
        if function.count_param_types() > 0 {
            return None;
        }
        match function.get_return_type() {
            None => Some(Self::Void),
            Some(BasicTypeEnum::IntType(int)) if int.get_bit_width() == 32 => Some(Self::I32),
            Some(BasicTypeEnum::IntType(int)) if int.get_bit_width() == 64 => Some(Self::I64),
            Some(BasicTypeEnum::FloatType(float)) if float.get_bit_width() == 32 => Some(Self::F32),
            Some(BasicTypeEnum::FloatType(float)) if float.get_bit_width() == 64 => Some(Self::F64),
            Some(_) => None,
        }
    }

    /// Reads a value of this type from the start of `bytes`.
    pub(super) fn read(self, bytes: [u8; 8]) -> Value {
        let [a, b, c, d, ..] = bytes;
        match self {
            Self::Void => Value::Void,
            Self::I32 => Value::I32(i32::from_ne_bytes([a, b, c, d])),
            Self::I64 => Value::I64(i64::from_ne_bytes(bytes)),
            Self::F32 => Value::F32(f32::from_ne_bytes([a, b, c, d])),
            Self::F64 => Value::F64(f64::from_ne_bytes(bytes)),
        }
    }
}

impl fmt::Display for ResultType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Void => "void",
            Self::I32 => "i32",
            Self::I64 => "i64",
            Self::F32 => "f32",
            Self::F64 => "f64",
        })
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Void => Ok(()),
            Self::I32(value) => write!(f, "{value}"),
            Self::I64(value) => write!(f, "{value}"),
            Self::F32(value) => scientific(f, value.into()),
            Self::F64(value) => scientific(f, value),
        }
    }
}

/// Writes six decimals and a signed exponent of at least two digits.
fn scientific(f: &mut fmt::Formatter<'_>, value: f64) -> fmt::Result {
    let text = format!("{value:.6e}");
    match text.split_once('e') {
        Some((digits, exponent)) => match exponent.strip_prefix('-') {
            Some(exponent) => write!(f, "{digits}e-{exponent:0>2}"),
            None => write!(f, "{digits}e+{exponent:0>2}"),
        },
        None if value.is_nan() => f.write_str("nan"),
        None => f.write_str(if value < 0.0 { "-INF" } else { "INF" }),
    }
}
