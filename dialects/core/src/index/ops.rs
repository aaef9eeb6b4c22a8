//! The ops of `index`.

use tessir_engine::def::{TypeConstraint, prop};
use tessir_engine::text::ops::ValueNames;
use tessir_engine::{Op, Result, Scope, ops};

use super::{DIALECT, IndexCmpPredicate, fold};

const INT_OR_INDEX: TypeConstraint = TypeConstraint::new("an integer or an index", |_, ty| ty.is_int_or_index());

ops! { DIALECT = "index";
    shape Binary(lhs: Type::INDEX, rhs: Type::INDEX) -> (result: Type::INDEX) "$lhs `,` $rhs attr-dict" : NoEffects;
    shape Associative: Binary + Pure + Commutative, canonicalize = [fold::group_constants];
    shape Conversion(input: INT_OR_INDEX) -> (output: INT_OR_INDEX)
        "$input attr-dict `:` type($input) `to` type($output)" : Pure, verify = verify_cast;

    /// The sum.
    "add" AddOp: Associative, fold = fold::add;
    /// The difference.
    "sub" SubOp: Binary + Pure, fold = fold::sub;
    /// The product.
    "mul" MulOp: Associative, fold = fold::mul;
    /// The signed quotient, rounded towards zero.
    "divs" DivSOp: Binary, fold = fold::divs;
    /// The unsigned quotient, rounded down.
    "divu" DivUOp: Binary, fold = fold::divu;
    /// The signed quotient, rounded up.
    "ceildivs" CeilDivSOp: Binary, fold = fold::ceildivs;
    /// The unsigned quotient, rounded up.
    "ceildivu" CeilDivUOp: Binary, fold = fold::ceildivu;
    /// The signed quotient, rounded down.
    "floordivs" FloorDivSOp: Binary, fold = fold::floordivs;
    /// The signed remainder, which has the sign of the dividend.
    "rems" RemSOp: Binary, fold = fold::rems;
    /// The unsigned remainder.
    "remu" RemUOp: Binary, fold = fold::remu;
    /// The larger of two signed numbers.
    "maxs" MaxSOp: Associative, fold = fold::maxs;
    /// The larger of two unsigned numbers.
    "maxu" MaxUOp: Associative, fold = fold::maxu;
    /// The smaller of two signed numbers.
    "mins" MinSOp: Associative, fold = fold::mins;
    /// The smaller of two unsigned numbers.
    "minu" MinUOp: Associative, fold = fold::minu;
    /// Shifts left. An amount of the width or more gives poison.
    "shl" ShlOp: Binary + Pure, fold = fold::shl;
    /// Shifts right, filling with the sign. An amount of the width or more gives poison.
    "shrs" ShrSOp: Binary + Pure, fold = fold::shrs;
    /// Shifts right, filling with zeros. An amount of the width or more gives poison.
    "shru" ShrUOp: Binary + Pure, fold = fold::shru;
    /// Bitwise and.
    "and" AndOp: Associative, fold = fold::and;
    /// Bitwise or.
    "or" OrOp: Associative, fold = fold::or;
    /// Bitwise exclusive or.
    "xor" XOrOp: Associative, fold = fold::xor;

    /// Converts between `index` and an integer type, widening with the sign.
    "casts" CastSOp: Conversion, fold = fold::casts;
    /// Converts between `index` and an integer type, widening with zeros.
    "castu" CastUOp: Conversion, fold = fold::castu;
    /// Compares two indices.
    "cmp" CmpOp(lhs: Type::INDEX, rhs: Type::INDEX) {pred: IndexCmpPredicate} -> (result: Type::I1)
        "$pred `(` $lhs `,` $rhs `)` attr-dict" : Pure, fold = fold::cmp, canonicalize = [fold::compare_terms];
    /// The number of bits in an index on the target.
    "sizeof" SizeOfOp -> (result: Type::INDEX) "attr-dict" : Pure;
    /// A constant index, which a narrower target truncates.
    "constant" ConstantOp {value: prop::Index} -> (result: Type::INDEX) "attr-dict $value" : Constant + Pure,
        names = name_constant;
    /// A constant `i1`, for what comparisons fold to.
    "bool.constant" BoolConstantOp {value: bool} -> (result: Type::I1) "attr-dict $value" : Constant + Pure,
        names = name_bool;
}

fn verify_cast(op: Op, ir: &Scope<'_>) -> Result {
    let from = op.operand(ir, 0).ty(ir);
    let to = op.result_at(ir, 0).ty(ir);
    if from.is_index() != to.is_index() {
        return Ok(());
    }
    let from = from.display(ir);
    let to = to.display(ir);
    Err(op.error(ir, format_args!("needs an index on one side and an integer on the other, but casts {from} to {to}")))
}

fn name_constant(op: ConstantOp, names: &mut ValueNames<'_>) {
    let ir = names.ir();
    names.name(op.result(ir), format_args!("idx{}", op.value(ir)));
}

fn name_bool(op: BoolConstantOp, names: &mut ValueNames<'_>) {
    let ir = names.ir();
    names.name(op.result(ir), op.value(ir));
}
