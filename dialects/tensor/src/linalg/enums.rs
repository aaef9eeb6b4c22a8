//! The enumerations of `linalg`.

use tessir_engine::enumeration;

use super::DIALECT;

enumeration! {
    /// Whether the iterations of a loop write different elements, or combine into one.
    pub enum IteratorType as DIALECT["linalg.iterator_type"] { Parallel = 0 "parallel", Reduction = 1 "reduction" }
}

enumeration! {
    /// How a named op reads integers when it converts them.
    pub enum TypeFn as DIALECT["linalg.type_fn"] { CastSigned = 0 "cast_signed", CastUnsigned = 1 "cast_unsigned" }
}

enumeration! {
    /// A function of one scalar.
    pub enum UnaryFn as DIALECT["linalg.unary_fn"] {
        Exp = 0 "exp", Log = 1 "log", Abs = 2 "abs", Ceil = 3 "ceil", Floor = 4 "floor", NegF = 5 "negf",
        Reciprocal = 6 "reciprocal", Round = 7 "round", Sqrt = 8 "sqrt", Rsqrt = 9 "rsqrt", Square = 10 "square",
        Tanh = 11 "tanh", Erf = 12 "erf",
    }
}

enumeration! {
    /// A function of two scalars.
    pub enum BinaryFn as DIALECT["linalg.binary_fn"] {
        Add = 0 "add", Sub = 1 "sub", Mul = 2 "mul", Div = 3 "div", DivUnsigned = 4 "div_unsigned",
        MaxSigned = 5 "max_signed", MinSigned = 6 "min_signed", MaxUnsigned = 7 "max_unsigned",
        MinUnsigned = 8 "min_unsigned", PowF = 9 "powf",
    }
}

enumeration! {
    /// A function of three scalars.
    pub enum TernaryFn as DIALECT["linalg.ternary_fn"] { Select = 0 "select" }
}

enumeration! {
    /// Any function of scalars that a named op applies.
    pub enum ElementwiseKind as DIALECT["linalg.elementwise_kind"] {
        Exp = 0 "exp", Log = 1 "log", Abs = 2 "abs", Ceil = 3 "ceil", Floor = 4 "floor", NegF = 5 "negf",
        Reciprocal = 6 "reciprocal", Round = 7 "round", Sqrt = 8 "sqrt", Rsqrt = 9 "rsqrt", Square = 10 "square",
        Tanh = 11 "tanh", Erf = 12 "erf",
        Add = 13 "add", Sub = 14 "sub", Mul = 15 "mul", Div = 16 "div", DivUnsigned = 17 "div_unsigned",
        MaxSigned = 18 "max_signed", MinSigned = 19 "min_signed", MaxUnsigned = 20 "max_unsigned",
        MinUnsigned = 21 "min_unsigned", PowF = 22 "powf",
        Select = 23 "select",
    }
}

enumeration! {
    /// Winograd's algorithm F(m, r), which gives m outputs of a filter of size r at a time.
    pub enum WinogradFmr as Type::I32 { F2x3 = 0 "F_2_3", F4x3 = 1 "F_4_3", F2x5 = 2 "F_2_5" }
}

impl ElementwiseKind {
    /// The number of its arguments.
    pub const fn arity(self) -> usize {
        match self {
            Self::Select => 3,
            _ if self.bits() >= Self::Add.bits() => 2,
            _ => 1,
        }
    }
}

impl WinogradFmr {
    /// The size of a tile of the output: m.
    pub const fn output_size(self) -> i64 {
        if matches!(self, Self::F4x3) { 4 } else { 2 }
    }

    /// The size of the filter: r.
    pub const fn filter_size(self) -> i64 {
        if matches!(self, Self::F2x5) { 5 } else { 3 }
    }

    /// The size of a tile of the input, and of all that is transformed: m + r - 1.
    pub const fn tile_size(self) -> i64 {
        self.output_size() + self.filter_size() - 1
    }
}
