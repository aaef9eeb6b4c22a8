//! Floats of every MLIR format, held as bit patterns. Results do not depend on the host.

mod arithmetic;
mod convert;
mod encoding;
mod kind;
mod parse;
mod print;

use encoding::{Magnitude, QUIET, low_mask};
pub use kind::FloatKind;

/// A float of any format. `==` compares bit patterns; [`Float::compare`] compares numbers.
///
/// The operands of a binary operation should have one format. The result has the format of the left one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Float {
    // Two words, because a `u128` would align the type to 16 bytes.
    words: [u64; 2],
    kind: FloatKind,
}

/// Which neighbour stands for a value that lies between two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// The nearer one, and the even one on a tie.
    #[default]
    NearestEven,
    /// The nearer one, and the one further from zero on a tie.
    NearestAway,
    /// The one nearer to zero.
    TowardZero,
    /// The larger one.
    Up,
    /// The smaller one.
    Down,
}

/// The result of a conversion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Conversion<T> {
    /// The converted value.
    pub value: T,
    /// Whether nothing was lost.
    pub exact: bool,
}

impl Float {
    /// The float with this bit pattern. Bits beyond the format's width are dropped.
    #[inline]
    pub fn from_bits(kind: FloatKind, bits: u128) -> Self {
        let bits = bits & low_mask(kind.width());
        Self { words: [bits as u64, (bits >> 64) as u64], kind }
    }

    /// Zero, or the smallest value of a format that has none.
    pub fn zero(kind: FloatKind, negative: bool) -> Self {
        Self::nearest(kind, negative, Magnitude::Zero)
    }

    /// One.
    pub fn one(kind: FloatKind) -> Self {
        Self::from_f64(kind, 1.0)
    }

    /// Infinity. A format without it gives NaN, or failing that its largest value.
    pub fn infinity(kind: FloatKind, negative: bool) -> Self {
        Self::nearest(kind, negative, Magnitude::Infinite)
    }

    /// The default quiet NaN. A format without one gives zero.
    pub fn nan(kind: FloatKind) -> Self {
        Self::nearest(kind, false, Magnitude::Nan(QUIET))
    }

    /// The format.
    #[inline]
    pub fn kind(self) -> FloatKind {
        self.kind
    }

    /// The bit pattern.
    #[inline]
    pub fn bits(self) -> u128 {
        u128::from(self.words[1]) << 64 | u128::from(self.words[0])
    }

    /// Whether the sign bit is set, also for zeros and NaNs.
    pub fn is_negative(self) -> bool {
        self.bits() & self.kind.sign_bit() != 0
    }

    /// Whether this is a zero of either sign.
    pub fn is_zero(self) -> bool {
        self.magnitude() == Magnitude::Zero
    }

    /// Whether this is exactly one.
    pub fn is_one(self) -> bool {
        self == Self::one(self.kind)
    }

    /// Whether this is a NaN.
    pub fn is_nan(self) -> bool {
        matches!(self.magnitude(), Magnitude::Nan(_))
    }

    /// Whether this is an infinity of either sign.
    pub fn is_infinite(self) -> bool {
        self.magnitude() == Magnitude::Infinite
    }

    /// Whether this is neither infinite nor a NaN.
    pub fn is_finite(self) -> bool {
        matches!(self.magnitude(), Magnitude::Zero | Magnitude::Finite(_))
    }

    /// Whether this is finite, and neither zero nor subnormal.
    pub fn is_normal(self) -> bool {
        matches!(self.magnitude(), Magnitude::Finite(scaled) if scaled.significand >> (self.kind.precision() - 1) != 0)
    }

    fn nearest(kind: FloatKind, negative: bool, magnitude: Magnitude) -> Self {
        Self::encode(kind, negative, magnitude, Rounding::NearestEven).value
    }
}

impl std::fmt::Debug for Float {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{self} : {}", self.kind)
    }
}
