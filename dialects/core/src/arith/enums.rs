//! Flags, predicates and the other enumerations of `arith`.

use std::cmp::Ordering;

use tessir_engine::math::{ApInt, Float, Rounding};
use tessir_engine::{Body, Op, Property, enumeration, flags};

use super::DIALECT;

flags! {
    /// The liberties that a float op may take with IEEE 754.
    pub struct FastMathFlags as DIALECT["arith.fastmath"], "," {
        NONE = 0 "none", FAST = 127 "fast", REASSOC = 1 "reassoc", NNAN = 2 "nnan", NINF = 4 "ninf", NSZ = 8 "nsz",
        ARCP = 16 "arcp", CONTRACT = 32 "contract", AFN = 64 "afn",
    }
}

flags! {
    /// The kinds of overflow that make an integer op's result poison.
    pub struct IntegerOverflowFlags as DIALECT["arith.overflow"], ", " {
        NONE = 0 "none", NSW = 1 "nsw", NUW = 2 "nuw",
    }
}

enumeration! {
    /// A comparison of integers.
    pub enum CmpIPredicate as Type::I64 {
        Eq = 0 "eq", Ne = 1 "ne", Slt = 2 "slt", Sle = 3 "sle", Sgt = 4 "sgt", Sge = 5 "sge",
        Ult = 6 "ult", Ule = 7 "ule", Ugt = 8 "ugt", Uge = 9 "uge",
    }
}

enumeration! {
    /// A comparison of floats. With a NaN operand, the ordered ones are false and the unordered ones true.
    pub enum CmpFPredicate as Type::I64 {
        AlwaysFalse = 0 "false", Oeq = 1 "oeq", Ogt = 2 "ogt", Oge = 3 "oge", Olt = 4 "olt", Ole = 5 "ole",
        One = 6 "one", Ord = 7 "ord", Ueq = 8 "ueq", Ugt = 9 "ugt", Uge = 10 "uge", Ult = 11 "ult", Ule = 12 "ule",
        Une = 13 "une", Uno = 14 "uno", AlwaysTrue = 15 "true",
    }
}

enumeration! {
    /// How a reduction or an atomic update combines two values.
    pub enum AtomicRMWKind as Type::I64 {
        AddF = 0 "addf", AddI = 1 "addi", AndI = 2 "andi", Assign = 3 "assign", MaximumF = 4 "maximumf",
        MaxNumF = 5 "maxnumf", MaxS = 6 "maxs", MaxU = 7 "maxu", MinimumF = 8 "minimumf", MinNumF = 9 "minnumf",
        MinS = 10 "mins", MinU = 11 "minu", MulF = 12 "mulf", MulI = 13 "muli", OrI = 14 "ori", XOrI = 15 "xori",
    }
}

enumeration! {
    /// How a float is rounded to a narrower format.
    pub enum RoundingMode as Type::I32 {
        ToNearestEven = 0 "to_nearest_even", Downward = 1 "downward", Upward = 2 "upward",
        TowardZero = 3 "toward_zero", ToNearestAway = 4 "to_nearest_away",
    }
}

impl FastMathFlags {
    /// The flags of any op that has the property `fastmath`; none for other ops.
    pub fn of(ir: &Body, op: Op) -> Self {
        named_prop::<Self>(ir, op, b"fastmath").unwrap_or_default()
    }
}

impl IntegerOverflowFlags {
    /// The flags of any op that has the property `overflowFlags`; none for other ops.
    pub fn of(ir: &Body, op: Op) -> Self {
        named_prop::<Self>(ir, op, b"overflowFlags").unwrap_or_default()
    }
}

fn named_prop<'a, P: Property>(ir: &'a Body, op: Op, name: &[u8]) -> Option<P::Value<'a>> {
    P::get(ir, op.prop(ir, op.def(ir).prop_slot(name)?)?)
}

impl CmpIPredicate {
    /// Whether it reads its operands as signed numbers.
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge)
    }

    /// The predicate that holds when this one does not.
    #[must_use]
    pub const fn inverted(self) -> Self {
        use CmpIPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        [Ne, Eq, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult][self as usize]
    }

    /// The predicate that says the same of exchanged operands.
    #[must_use]
    pub const fn swapped(self) -> Self {
        use CmpIPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        [Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule][self as usize]
    }

    /// Compares two integers of one width.
    pub fn evaluate(self, lhs: &ApInt, rhs: &ApInt) -> bool {
        self.accepts(if self.is_signed() { lhs.cmp_signed(rhs) } else { lhs.cmp_unsigned(rhs) })
    }

    /// Whether it holds of operands in this order.
    pub(crate) const fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Slt | Self::Ult => order.is_lt(),
            Self::Sle | Self::Ule => order.is_le(),
            Self::Sgt | Self::Ugt => order.is_gt(),
            Self::Sge | Self::Uge => order.is_ge(),
        }
    }
}

impl CmpFPredicate {
    /// Compares two floats.
    pub fn evaluate(self, lhs: Float, rhs: Float) -> bool {
        self.accepts(lhs.compare(rhs))
    }

    /// Whether it holds of operands in this order, or in none.
    pub(super) const fn accepts(self, order: Option<Ordering>) -> bool {
        let Some(order) = order else { return self.bits() >= Self::Ueq.bits() };
        match self {
            Self::AlwaysFalse | Self::Uno => false,
            Self::AlwaysTrue | Self::Ord => true,
            Self::Oeq | Self::Ueq => order.is_eq(),
            Self::One | Self::Une => order.is_ne(),
            Self::Olt | Self::Ult => order.is_lt(),
            Self::Ole | Self::Ule => order.is_le(),
            Self::Ogt | Self::Ugt => order.is_gt(),
            Self::Oge | Self::Uge => order.is_ge(),
        }
    }
}

impl From<RoundingMode> for Rounding {
    fn from(mode: RoundingMode) -> Self {
        match mode {
            RoundingMode::ToNearestEven => Self::NearestEven,
            RoundingMode::Downward => Self::Down,
            RoundingMode::Upward => Self::Up,
            RoundingMode::TowardZero => Self::TowardZero,
            RoundingMode::ToNearestAway => Self::NearestAway,
        }
    }
}
