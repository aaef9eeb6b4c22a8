//! The ops of `arith`.

use tessir_engine::constraint::{ANY, BOOL_LIKE, FLOAT_LIKE, SIGNLESS_INT_LIKE, SIGNLESS_INT_OR_INDEX_LIKE, bool_like};
use tessir_engine::def::prop::{Flag, Typed};
use tessir_engine::ops;

use super::fold_int::{SIGNED_DIVISION, UNSIGNED_DIVISION};
use super::verify::{BIT_PATTERN, INTEGERS};
use super::{
    CmpFPredicate, CmpIPredicate, DIALECT, FastMathFlags, IntegerOverflowFlags, RoundingMode, canonicalize,
    canonicalize_cast, canonicalize_compare, fold_cast, fold_compare, fold_float, fold_int, syntax, verify,
};

ops! { DIALECT = "arith";
    shape IntBinary<T: SIGNLESS_INT_OR_INDEX_LIKE>(lhs: T, rhs: T) -> (result: T)
        "$lhs `,` $rhs attr-dict `:` type($result)" : NoEffects + Elementwise;
    shape Wrapping<T: SIGNLESS_INT_OR_INDEX_LIKE>(lhs: T, rhs: T)
        {overflowFlags: IntegerOverflowFlags = IntegerOverflowFlags::NONE} -> (result: T)
        "$lhs `,` $rhs (`overflow` `` $overflowFlags^)? attr-dict `:` type($result)" : Pure + Elementwise;
    shape Truncating<T: SIGNLESS_INT_OR_INDEX_LIKE>(lhs: T, rhs: T) {isExact: Flag} -> (result: T)
        "$lhs `,` $rhs (`exact` $isExact^)? attr-dict `:` type($result)" : NoEffects + Elementwise;
    shape WideProduct<T: SIGNLESS_INT_OR_INDEX_LIKE>(lhs: T, rhs: T) -> (low: T, high: T)
        "$lhs `,` $rhs attr-dict `:` type($lhs)" : Pure + Commutative + Elementwise, names = syntax::name_halves;
    shape FloatBinary<T: FLOAT_LIKE>(lhs: T, rhs: T) {fastmath: FastMathFlags = FastMathFlags::NONE} -> (result: T)
        "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)" : Pure + Elementwise;
    shape IntExtension(input: SIGNLESS_INT_LIKE) -> (out: SIGNLESS_INT_LIKE)
        "$input attr-dict `:` type($input) `to` type($out)" : Pure + Elementwise + SameShape,
        verify = verify::extension;
    shape IntToFloat(input: SIGNLESS_INT_LIKE) -> (out: FLOAT_LIKE)
        "$input attr-dict `:` type($input) `to` type($out)" : Pure + Elementwise + SameShape, verify = verify::cast;
    shape FloatToInt(input: FLOAT_LIKE) -> (out: SIGNLESS_INT_LIKE)
        "$input attr-dict `:` type($input) `to` type($out)" : Pure + Elementwise + SameShape, verify = verify::cast;
    shape IndexCast(input: INTEGERS) -> (out: INTEGERS)
        "$input attr-dict `:` type($input) `to` type($out)" : Pure + Elementwise + SameShape,
        verify = verify::index_cast;

    /// A number, or a vector or tensor of them.
    "constant" ConstantOp<T: ANY> {value: Typed of T} -> (result: T) "attr-dict $value" : Constant + Pure,
        verify = verify::constant, names = syntax::name_constant;

    /// The sum of two integers.
    "addi" AddIOp: Wrapping + Commutative, fold = fold_int::add,
        canonicalize = [canonicalize::combine_offsets, canonicalize::add_negated];
    /// The difference of two integers.
    "subi" SubIOp: Wrapping, fold = fold_int::sub,
        canonicalize = [canonicalize::combine_offsets, canonicalize::subtract_minuend];
    /// The product of two integers.
    "muli" MulIOp: Wrapping + Commutative, fold = fold_int::mul, canonicalize = [canonicalize::combine_factors],
        names = syntax::name_scaled;
    /// The sum of two unsigned integers, and its carry.
    "addui_extended" AddUIExtendedOp<T: SIGNLESS_INT_OR_INDEX_LIKE>(lhs: T, rhs: T) -> (sum: T, overflow: bool_like(T))
        "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)" : Pure + Commutative + Elementwise,
        fold = fold_int::add_extended, canonicalize = [canonicalize::drop_carry], names = syntax::name_sum;
    /// Both halves of the product of two signed integers.
    "mulsi_extended" MulSIExtendedOp: WideProduct, fold = fold_int::mul_signed_extended,
        canonicalize = [canonicalize::drop_high_half, canonicalize::widen_by_one];
    /// Both halves of the product of two unsigned integers.
    "mului_extended" MulUIExtendedOp: WideProduct, fold = fold_int::mul_unsigned_extended,
        canonicalize = [canonicalize::drop_high_half];

    /// The unsigned quotient, rounded down.
    "divui" DivUIOp: Truncating, fold = fold_int::div_unsigned, implements = [UNSIGNED_DIVISION];
    /// The signed quotient, rounded towards zero.
    "divsi" DivSIOp: Truncating, fold = fold_int::div_signed, implements = [SIGNED_DIVISION];
    /// The unsigned quotient, rounded up.
    "ceildivui" CeilDivUIOp: IntBinary, fold = fold_int::ceil_div_unsigned, implements = [UNSIGNED_DIVISION];
    /// The signed quotient, rounded up.
    "ceildivsi" CeilDivSIOp: IntBinary, fold = fold_int::ceil_div_signed, implements = [SIGNED_DIVISION];
    /// The signed quotient, rounded down.
    "floordivsi" FloorDivSIOp: IntBinary, fold = fold_int::floor_div_signed, implements = [SIGNED_DIVISION];
    /// The unsigned remainder.
    "remui" RemUIOp: IntBinary, fold = fold_int::rem_unsigned, implements = [UNSIGNED_DIVISION];
    /// The signed remainder, which has the sign of the dividend.
    "remsi" RemSIOp: IntBinary, fold = fold_int::rem_signed, implements = [SIGNED_DIVISION];

    /// Bitwise and.
    "andi" AndIOp: IntBinary + Pure + Commutative + Idempotent, fold = fold_int::and,
        canonicalize = [canonicalize_cast::narrow_bitwise];
    /// Bitwise or.
    "ori" OrIOp: IntBinary + Pure + Commutative + Idempotent, fold = fold_int::or,
        canonicalize = [canonicalize_cast::narrow_bitwise];
    /// Bitwise exclusive or.
    "xori" XOrIOp: IntBinary + Pure + Commutative, fold = fold_int::xor,
        canonicalize = [canonicalize_compare::invert_comparison, canonicalize_cast::narrow_bitwise];
    /// Shifts left. An amount of the width or more gives poison.
    "shli" ShLIOp: Wrapping, fold = fold_int::shift_left;
    /// Shifts right, filling with zeros. An amount of the width or more gives poison.
    "shrui" ShRUIOp: Truncating + Pure, fold = fold_int::shift_right_unsigned;
    /// Shifts right, filling with the sign. An amount of the width or more gives poison.
    "shrsi" ShRSIOp: Truncating + Pure, fold = fold_int::shift_right_signed;

    /// The larger of two signed integers.
    "maxsi" MaxSIOp: IntBinary + Pure + Commutative, fold = fold_int::max_signed;
    /// The larger of two unsigned integers.
    "maxui" MaxUIOp: IntBinary + Pure + Commutative, fold = fold_int::max_unsigned;
    /// The smaller of two signed integers.
    "minsi" MinSIOp: IntBinary + Pure + Commutative, fold = fold_int::min_signed;
    /// The smaller of two unsigned integers.
    "minui" MinUIOp: IntBinary + Pure + Commutative, fold = fold_int::min_unsigned;

    /// A float with the other sign.
    "negf" NegFOp<T: FLOAT_LIKE>(operand: T) {fastmath: FastMathFlags = FastMathFlags::NONE} -> (result: T)
        "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)" : Pure + Elementwise,
        fold = fold_float::neg;
    /// The sum of two floats.
    "addf" AddFOp: FloatBinary + Commutative, fold = fold_float::add;
    /// The difference of two floats.
    "subf" SubFOp: FloatBinary, fold = fold_float::sub;
    /// The product of two floats.
    "mulf" MulFOp: FloatBinary + Commutative, fold = fold_float::mul, canonicalize = [canonicalize::cancel_signs];
    /// The quotient of two floats.
    "divf" DivFOp: FloatBinary, fold = fold_float::div, canonicalize = [canonicalize::cancel_signs];
    /// The remainder of two floats, which has the sign of the dividend.
    "remf" RemFOp: FloatBinary, fold = fold_float::rem;
    /// The larger float, with +0 above -0. A NaN operand gives NaN.
    "maximumf" MaximumFOp: FloatBinary + Commutative, fold = fold_float::maximum;
    /// The smaller float, with -0 below +0. A NaN operand gives NaN.
    "minimumf" MinimumFOp: FloatBinary + Commutative, fold = fold_float::minimum;
    /// The larger float, or either of two zeros. A NaN operand gives the other one.
    "maxnumf" MaxNumFOp: FloatBinary + Commutative, fold = fold_float::max_num;
    /// The smaller float, or either of two zeros. A NaN operand gives the other one.
    "minnumf" MinNumFOp: FloatBinary + Commutative, fold = fold_float::min_num;

    /// Widens an integer with zeros.
    "extui" ExtUIOp: IntExtension, fold = fold_cast::extend_unsigned;
    /// Widens an integer with its sign.
    "extsi" ExtSIOp: IntExtension, fold = fold_cast::extend_signed, canonicalize = [canonicalize_cast::extend_zeros];
    /// Keeps the low bits of an integer.
    "trunci" TruncIOp(input: SIGNLESS_INT_LIKE) {overflowFlags: IntegerOverflowFlags = IntegerOverflowFlags::NONE}
        -> (out: SIGNLESS_INT_LIKE)
        "$input (`overflow` `` $overflowFlags^)? attr-dict `:` type($input) `to` type($out)"
        : Pure + Elementwise + SameShape, verify = verify::truncation, fold = fold_cast::truncate,
        canonicalize = [canonicalize_cast::extend_less, canonicalize_cast::shift_without_sign];
    /// Converts a float to a wider format.
    "extf" ExtFOp(input: FLOAT_LIKE) {fastmath?: FastMathFlags} -> (out: FLOAT_LIKE)
        "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($out)"
        : Pure + Elementwise + SameShape, verify = verify::extension, fold = fold_cast::extend_float;
    /// Rounds a float to a narrower format.
    "truncf" TruncFOp(input: FLOAT_LIKE) {roundingmode?: RoundingMode, fastmath?: FastMathFlags} -> (out: FLOAT_LIKE)
        "$input ($roundingmode^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($out)"
        : Pure + Elementwise + SameShape, verify = verify::truncation, fold = fold_cast::truncate_float,
        canonicalize = [canonicalize_cast::convert_directly];
    /// Converts a float to a wider format, and multiplies it by the power of two that `scale` holds.
    "scaling_extf" ScalingExtFOp(input: FLOAT_LIKE, scale: FLOAT_LIKE) {fastmath?: FastMathFlags} -> (out: FLOAT_LIKE)
        "$input `,` $scale (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `,` type($scale) `to` type($out)"
        : Pure + Elementwise, verify = verify::extension;
    /// Divides a float by the power of two that `scale` holds, and rounds it to a narrower format.
    "scaling_truncf" ScalingTruncFOp(input: FLOAT_LIKE, scale: FLOAT_LIKE)
        {roundingmode?: RoundingMode, fastmath?: FastMathFlags} -> (out: FLOAT_LIKE)
        "$input `,` $scale ($roundingmode^)? (`fastmath` `` $fastmath^)? attr-dict \
         `:` type($input) `,` type($scale) `to` type($out)"
        : Pure + Elementwise, verify = verify::truncation;
    /// The float nearest to an unsigned integer.
    "uitofp" UIToFPOp: IntToFloat, fold = fold_cast::int_to_float;
    /// The float nearest to a signed integer.
    "sitofp" SIToFPOp: IntToFloat, fold = fold_cast::int_to_float;
    /// Rounds a float towards zero, to an unsigned integer. One out of range gives poison.
    "fptoui" FPToUIOp: FloatToInt, fold = fold_cast::float_to_int;
    /// Rounds a float towards zero, to a signed integer. One out of range gives poison.
    "fptosi" FPToSIOp: FloatToInt, fold = fold_cast::float_to_int;
    /// Converts between `index` and an integer type, widening with the sign.
    "index_cast" IndexCastOp: IndexCast, fold = fold_cast::resize_signed,
        canonicalize = [canonicalize_cast::cancel_index_casts, canonicalize_cast::skip_extension::<ExtSIOp>];
    /// Converts between `index` and an integer type, widening with zeros.
    "index_castui" IndexCastUIOp: IndexCast, fold = fold_cast::resize_unsigned,
        canonicalize = [canonicalize_cast::cancel_index_casts, canonicalize_cast::skip_extension::<ExtUIOp>];
    /// The same bits, as another type.
    "bitcast" BitcastOp(input: BIT_PATTERN) -> (out: BIT_PATTERN)
        "$input attr-dict `:` type($input) `to` type($out)" : Pure + Elementwise + SameShape,
        verify = verify::bitcast, fold = fold_cast::bitcast, canonicalize = [canonicalize_cast::merge_bitcasts];

    /// Compares two integers.
    "cmpi" CmpIOp<T: SIGNLESS_INT_OR_INDEX_LIKE>(lhs: T, rhs: T) {predicate: CmpIPredicate} -> (result: bool_like(T))
        "$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)" : Pure + Elementwise,
        fold = fold_compare::compare_ints, canonicalize = [canonicalize_compare::narrow_equality];
    /// Compares two floats.
    "cmpf" CmpFOp<T: FLOAT_LIKE>(lhs: T, rhs: T)
        {predicate: CmpFPredicate, fastmath: FastMathFlags = FastMathFlags::NONE} -> (result: bool_like(T))
        "$predicate `,` $lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs)" : Pure + Elementwise,
        fold = fold_compare::compare_floats, canonicalize = [canonicalize_compare::compare_as_ints];
    /// One of two values, chosen as a whole by an `i1`, or element by element by a vector or tensor of them.
    "select" SelectOp<T: ANY>(condition: BOOL_LIKE, true_value: T, false_value: T) -> (result: T)
        : Pure + Elementwise + ContextFreeSyntax,
        parse = syntax::parse_select, print = syntax::print_select, verify = verify::select,
        fold = fold_compare::select,
        canonicalize = [canonicalize_compare::simplify_condition, canonicalize_compare::select_bit];
}
