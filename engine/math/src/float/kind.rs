//! The float formats and their parameters.

/// How a format encodes values that are not finite.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Specials {
    /// The highest exponent holds the infinities and the NaNs.
    Ieee,
    /// No infinity. A magnitude of all ones is NaN.
    NanAllOnes,
    /// No infinity and no negative zero, whose pattern is NaN.
    NanNegativeZero,
    /// Every pattern is a number.
    FiniteOnly,
}

pub(super) struct Format {
    name: &'static str,
    width: u32,
    /// Significand bits, counting the leading one.
    pub precision: u32,
    pub bias: i32,
    pub specials: Specials,
}

macro_rules! float_kinds {
    ($($kind:ident $name:literal $width:literal $precision:literal $bias:literal $specials:ident,)*) => {
        /// A floating-point format.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(u8)]
        #[non_exhaustive]
        pub enum FloatKind {
            $(#[doc = concat!("`", $name, "`: ", $width, " bits, with a precision of ", $precision, ".")] $kind,)*
        }

        impl FloatKind {
            /// Every format, in the order of the discriminants.
            pub const ALL: [FloatKind; [$($name),*].len()] = [$(Self::$kind),*];

            /// The format that an MLIR keyword names.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$kind),)*
                    _ => None,
                }
            }
        }

        static FORMATS: [Format; FloatKind::ALL.len()] = [$(
            Format { name: $name, width: $width, precision: $precision, bias: $bias, specials: Specials::$specials },
        )*];
    };
}

// Keyword, width, precision, exponent bias, special values.
float_kinds! {
    F16 "f16" 16 11 15 Ieee,
    BF16 "bf16" 16 8 127 Ieee,
    TF32 "tf32" 19 11 127 Ieee,
    F32 "f32" 32 24 127 Ieee,
    F64 "f64" 64 53 1023 Ieee,
    F80 "f80" 80 64 16383 Ieee,
    F128 "f128" 128 113 16383 Ieee,
    F8E5M2 "f8E5M2" 8 3 15 Ieee,
    F8E4M3 "f8E4M3" 8 4 7 Ieee,
    F8E4M3FN "f8E4M3FN" 8 4 7 NanAllOnes,
    F8E5M2FNUZ "f8E5M2FNUZ" 8 3 16 NanNegativeZero,
    F8E4M3FNUZ "f8E4M3FNUZ" 8 4 8 NanNegativeZero,
    F8E4M3B11FNUZ "f8E4M3B11FNUZ" 8 4 11 NanNegativeZero,
    F8E3M4 "f8E3M4" 8 5 3 Ieee,
    F8E8M0FNU "f8E8M0FNU" 8 1 127 NanAllOnes,
    F6E2M3FN "f6E2M3FN" 6 4 1 FiniteOnly,
    F6E3M2FN "f6E3M2FN" 6 3 3 FiniteOnly,
    F4E2M1FN "f4E2M1FN" 4 2 1 FiniteOnly,
}

impl FloatKind {
    /// The number of bits in a value.
    #[inline]
    pub const fn width(self) -> u32 {
        self.format().width
    }

    /// The MLIR keyword.
    pub const fn name(self) -> &'static str {
        self.format().name
    }

    /// The number of significand bits, counting the leading one.
    pub const fn precision(self) -> u32 {
        self.format().precision
    }

    /// What the exponent field holds for the number one.
    pub const fn bias(self) -> i32 {
        self.format().bias
    }

    /// Whether the format has infinities.
    pub const fn has_infinity(self) -> bool {
        matches!(self.format().specials, Specials::Ieee)
    }

    /// Whether the format has a NaN.
    pub const fn has_nan(self) -> bool {
        !matches!(self.format().specials, Specials::FiniteOnly)
    }

    /// Whether the format has negative numbers. The one that has none also has no zero.
    pub const fn has_sign(self) -> bool {
        !matches!(self, Self::F8E8M0FNU)
    }

    #[inline]
    pub(super) const fn format(self) -> &'static Format {
        &FORMATS[self as usize]
    }
}

impl std::fmt::Display for FloatKind {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.name())
    }
}
