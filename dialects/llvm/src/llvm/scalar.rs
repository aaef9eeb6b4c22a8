//! Constants, arithmetic, comparisons and casts.

use tessir_engine::constraint::bool_like;
use tessir_engine::def::prop::Flag;
use tessir_engine::interfaces::Precondition;
use tessir_engine::text::ops::{Directive, Part};
use tessir_engine::*;

use super::types::{BOOL, FLOAT, INT, INT_OR_POINTERS, NOT_AGGREGATE, POINTERS, TOKEN_TYPE, VALUE};
use super::{
    DIALECT, Dereferenceable, FCmpPredicate, FastMath, ICmpPredicate, LlvmType, Overflow, address_space, folds, scalar,
};

const OVERFLOW_FLAGS: bytecode::PlainProperty = bytecode::PlainProperty::Number(AddOp::OVERFLOW_FLAGS);

const PROMISES_NOTHING: Precondition = Precondition(|ir, op, _| IntToPtrOp::wrap(op).dereferenceable(ir).is_none());

ops! { DIALECT = "llvm";
    shape Nullary -> (res: VALUE) "attr-dict `:` type($res)" : Pure;
    shape Int<T: INT>(lhs: T, rhs: T) -> (res: T) "$lhs `,` $rhs attr-dict `:` type($res)" : NoEffects;
    shape Wrapping<T: INT>(lhs: T, rhs: T) {overflowFlags: Overflow = Overflow::NONE} -> (res: T)
        "$lhs `,` $rhs (`overflow` `<` $overflowFlags^ `>`)? attr-dict `:` type($res)"
        : Pure, implements = [OVERFLOW_FLAGS];
    shape Exact<T: INT>(lhs: T, rhs: T) {isExact: Flag} -> (res: T)
        "(`exact` $isExact^)? $lhs `,` $rhs attr-dict `:` type($res)" : NoEffects;
    shape Float<T: FLOAT>(lhs: T, rhs: T) {fastmathFlags: FastMath = FastMath::NONE} -> (res: T)
        "$lhs `,` $rhs attr-dict `:` type($res)" : Pure;
    shape FloatToFloat(arg: FLOAT) -> (res: FLOAT) "$arg attr-dict `:` type($arg) `to` type($res)" : Pure;
    shape FloatToInt(arg: FLOAT) -> (res: INT) "$arg attr-dict `:` type($arg) `to` type($res)" : Pure;

    /// A constant. An `index` attribute stands for an integer of the result's width.
    "mlir.constant" ConstantOp {value: Attr} -> (res: VALUE)
        "`(` $value `)` attr-dict `:` type($res)"
        : Constant + Pure, verify = verify_constant;
    /// A value that may be anything at each use.
    "mlir.undef" UndefOp: Nullary;
    /// A value that makes what depends on it poison too.
    "mlir.poison" PoisonOp: Nullary;
    /// The value whose bits are all zero.
    "mlir.zero" ZeroOp: Nullary, verify = verify_zero;
    /// The token that stands for none.
    "mlir.none" NoneTokenOp -> (res: TOKEN_TYPE) "attr-dict `:` type($res)" : Pure;

    /// Integer addition.
    "add" AddOp: Wrapping + Commutative;
    /// Integer subtraction.
    "sub" SubOp: Wrapping;
    /// Integer multiplication.
    "mul" MulOp: Wrapping + Commutative;
    /// Shift to the left.
    "shl" ShlOp: Wrapping, fold = folds::shl;
    /// Unsigned division.
    "udiv" UDivOp: Exact;
    /// Signed division, toward zero.
    "sdiv" SDivOp: Exact;
    /// Shift to the right, filling with zeros.
    "lshr" LShrOp: Exact + Pure;
    /// Shift to the right, filling with the sign.
    "ashr" AShrOp: Exact + Pure;
    /// Unsigned remainder.
    "urem" URemOp: Int;
    /// Signed remainder, with the sign of the dividend.
    "srem" SRemOp: Int;
    /// Bitwise and.
    "and" AndOp: Int + Pure;
    /// Bitwise exclusive or.
    "xor" XOrOp: Int + Pure;
    /// Bitwise or.
    "or" OrOp<T: INT>(lhs: T, rhs: T) {isDisjoint: Flag} -> (res: T)
        "(`disjoint` $isDisjoint^)? $lhs `,` $rhs attr-dict `:` type($res)"
        : Pure, fold = folds::or;

    /// Float addition.
    "fadd" FAddOp: Float;
    /// Float subtraction.
    "fsub" FSubOp: Float;
    /// Float multiplication.
    "fmul" FMulOp: Float;
    /// Float division.
    "fdiv" FDivOp: Float;
    /// Float remainder.
    "frem" FRemOp: Float;
    /// Float negation.
    "fneg" FNegOp<T: FLOAT>(value: T) {fastmathFlags: FastMath = FastMath::NONE} -> (res: T)
        "$value attr-dict `:` type($res)"
        : Pure;

    /// Compares integers or pointers.
    "icmp" ICmpOp<T: INT_OR_POINTERS>(lhs: T, rhs: T) {predicate: ICmpPredicate} -> (res: bool_like(T))
        "custom<QuotedIcmp>($predicate) $lhs `,` $rhs attr-dict `:` type($lhs)" : Pure, fold = folds::icmp;
    /// Compares floats.
    "fcmp" FCmpOp<T: FLOAT>(lhs: T, rhs: T) {predicate: FCmpPredicate, fastmathFlags: FastMath = FastMath::NONE}
        -> (res: bool_like(T))
        "custom<QuotedFcmp>($predicate) $lhs `,` $rhs attr-dict `:` type($lhs)"
        : Pure;
    /// One of two values, as a condition says.
    "select" SelectOp<T: VALUE>(condition: BOOL, true_value: T, false_value: T)
        {fastmathFlags: FastMath = FastMath::NONE} -> (res: T)
        "$condition `,` $true_value `,` $false_value attr-dict `:` type($condition) `,` type($res)"
        : Pure;
    /// Its operand, or one fixed value if that is poison or undefined.
    "freeze" FreezeOp<T: VALUE>(val: T) -> (res: T) "$val attr-dict `:` type($val)" : Pure;

    /// Widens an integer with its sign.
    "sext" SExtOp(arg: INT) -> (res: INT)
        "$arg attr-dict `:` type($arg) `to` type($res)"
        : Pure, verify = verify_widens;
    /// Widens an integer with zeros.
    "zext" ZExtOp(arg: INT) {nonNeg: Flag} -> (res: INT)
        "(`nneg` $nonNeg^)? $arg attr-dict `:` type($arg) `to` type($res)"
        : Pure, verify = verify_widens, fold = folds::zext;
    /// Narrows an integer.
    "trunc" TruncOp(arg: INT) {overflowFlags: Overflow = Overflow::NONE} -> (res: INT)
        "$arg (`overflow` `<` $overflowFlags^ `>`)? attr-dict `:` type($arg) `to` type($res)" : Pure,
        implements = [OVERFLOW_FLAGS];
    /// Converts a signed integer to a float.
    "sitofp" SIToFPOp(arg: INT) -> (res: FLOAT) "$arg attr-dict `:` type($arg) `to` type($res)" : Pure;
    /// Converts an unsigned integer to a float.
    "uitofp" UIToFPOp(arg: INT) {nonNeg: Flag} -> (res: FLOAT)
        "(`nneg` $nonNeg^)? $arg attr-dict `:` type($arg) `to` type($res)"
        : Pure;
    /// Converts a float to a signed integer.
    "fptosi" FPToSIOp: FloatToInt;
    /// Converts a float to an unsigned integer.
    "fptoui" FPToUIOp: FloatToInt;
    /// Widens a float.
    "fpext" FPExtOp: FloatToFloat;
    /// Narrows a float.
    "fptrunc" FPTruncOp: FloatToFloat;
    /// The address of a pointer.
    "ptrtoint" PtrToIntOp(arg: POINTERS) -> (res: INT) "$arg attr-dict `:` type($arg) `to` type($res)" : Pure;
    /// The pointer with an address.
    "inttoptr" IntToPtrOp(arg: INT) {dereferenceable?: Dereferenceable} -> (res: POINTERS)
        "$arg (`dereferenceable` `` $dereferenceable^)? attr-dict `:` type($arg) `to` type($res)" : Pure,
        verify = verify_to_pointer,
        implements = [PROMISES_NOTHING];
    /// The same pointer in another address space.
    "addrspacecast" AddrSpaceCastOp(arg: POINTERS) -> (res: POINTERS)
        "$arg attr-dict `:` type($arg) `to` type($res)"
        : Pure, fold = folds::cast;
    /// The same bits as another type.
    "bitcast" BitcastOp(arg: NOT_AGGREGATE) -> (res: NOT_AGGREGATE)
        "$arg attr-dict `:` type($arg) `to` type($res)"
        : Pure, verify = verify_bitcast, fold = folds::cast;
}

macro_rules! quoted_predicate {
    ($predicate:ty) => {
        Directive::new(
            |p, parts, args| Ok(parts.set(args[0], <$predicate>::parse(p)?.attr(p))),
            |op, p, args: &[Part]| {
                let predicate = args[0].prop(p.ir(), op).and_then(|attr| <$predicate>::get(p.cx(), attr));
                p.string(predicate.map_or("", <$predicate>::keyword).as_bytes());
            },
        )
        .context_free()
    };
}

const QUOTED_ICMP: Directive = quoted_predicate!(ICmpPredicate);
const QUOTED_FCMP: Directive = quoted_predicate!(FCmpPredicate);

impl ConstantOp {
    /// Builds the integer `value` of type `ty`.
    pub fn int(b: &mut Builder<'_>, ty: Type, value: i64) -> Value {
        Self::emit(b, ty, Attr::int(b, ty, value))
    }
}

fn verify_zero(op: ZeroOp, ir: &Scope<'_>) -> Result {
    match LlvmType::of(ir, op.res(ir).ty(ir)) {
        Some(LlvmType::Target(target)) if !target.is_spirv(ir) => Err(op.error(ir, "needs a type that has a zero")),
        _ => Ok(()),
    }
}

fn verify_to_pointer(op: Op, ir: &Scope<'_>) -> Result {
    super::memory::check_dereferenceable(op, ir, IntToPtrOp::DEREFERENCEABLE)
}

fn verify_constant(op: ConstantOp, ir: &Scope<'_>) -> Result {
    let value = op.value(ir);
    let ty = op.res(ir).ty(ir);
    if super::constants::fits(ir, value, ty) {
        Ok(())
    } else {
        Err(op.error(ir, format_args!("cannot give {} the type '{}'", value.display(ir), ty.display(ir))))
    }
}

fn cast_types(op: Op, ir: &Body) -> (Type, Type) {
    (op.operand(ir, 0).ty(ir), op.result_at(ir, 0).ty(ir))
}

fn verify_lanes(op: Op, ir: &Scope<'_>) -> Result {
    let (from, to) = cast_types(op, ir);
    if from.with_element(ir, Type::I1) == to.with_element(ir, Type::I1) {
        Ok(())
    } else {
        Err(op.error(ir, "needs an operand and a result with the same number of elements"))
    }
}

fn verify_widens(op: Op, ir: &Scope<'_>) -> Result {
    let (from, to) = cast_types(op, ir);
    if scalar(ir, from).width() >= scalar(ir, to).width() {
        return Err(op.error(
            ir,
            format_args!("needs a result wider than '{}', but has '{}'", from.display(ir), to.display(ir)),
        ));
    }
    verify_lanes(op, ir)
}

fn verify_bitcast(op: Op, ir: &Scope<'_>) -> Result {
    let (from, to) = cast_types(op, ir);
    match (address_space(ir, scalar(ir, from)), address_space(ir, scalar(ir, to))) {
        (None, None) => Ok(()),
        (Some(from), Some(to)) if from == to => verify_lanes(op, ir),
        (Some(_), Some(_)) => Err(op.error(ir, "cannot change the address space; use 'llvm.addrspacecast'")),
        _ => {
            Err(op
                .error(ir, "cannot cast between a pointer and something else; use 'llvm.ptrtoint' or 'llvm.inttoptr'"))
        }
    }
}
