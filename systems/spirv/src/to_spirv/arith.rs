//! The lowerings of `arith` and `index`.

use tessir_core_dialects::arith::{self, AtomicRMWKind as Kind, CmpFPredicate, CmpIPredicate, FastMathFlags};
use tessir_core_dialects::index;
use tessir_engine::math::{ApInt, Float};
use tessir_engine::{Attr, Op, OpKind, Type, Value};
use tessir_spirv_dialects::spirv::*;

use super::numbers::Upper::{self, Any, Sign, Zero};
use super::{Lowering, Table, casts, lowerings};

pub(super) const ARITH: Table = lowerings! {
    arith::ConstantOp => |op, c| constant(*op, c),
    arith::AddIOp => |op, c| wrapping::<IAddOp>(*op, c, op.overflow_flags(c)),
    arith::SubIOp => |op, c| wrapping::<ISubOp>(*op, c, op.overflow_flags(c)),
    arith::MulIOp => |op, c| wrapping::<IMulOp>(*op, c, op.overflow_flags(c)),
    arith::ShLIOp => |op, c| wrapping::<ShiftLeftLogicalOp>(*op, c, op.overflow_flags(c)),
    arith::ShRUIOp => |op, c| ints::<ShiftRightLogicalOp>(*op, c, Zero),
    arith::ShRSIOp => |op, c| ints::<ShiftRightArithmeticOp>(*op, c, Sign),
    arith::DivUIOp => |op, c| ints::<UDivOp>(*op, c, Zero),
    arith::DivSIOp => |op, c| ints::<SDivOp>(*op, c, Sign),
    arith::RemUIOp => |op, c| ints::<UModOp>(*op, c, Zero),
    arith::RemSIOp => |op, c| c.map_ints(*op, Sign, remainder),
    arith::CeilDivUIOp => |op, c| c.map_ints(*op, Zero, ceil_div_unsigned),
    arith::CeilDivSIOp => |op, c| c.map_ints(*op, Sign, |c, values| rounded_division(c, values, true)),
    arith::FloorDivSIOp => |op, c| c.map_ints(*op, Sign, |c, values| rounded_division(c, values, false)),
    arith::AndIOp => |op, c| bitwise::<BitwiseAndOp, LogicalAndOp>(*op, c),
    arith::OrIOp => |op, c| bitwise::<BitwiseOrOp, LogicalOrOp>(*op, c),
    arith::XOrIOp => |op, c| bitwise::<BitwiseXorOp, LogicalNotEqualOp>(*op, c),
    arith::MaxSIOp => |op, c| extreme(*op, c, Kind::MaxS),
    arith::MaxUIOp => |op, c| extreme(*op, c, Kind::MaxU),
    arith::MinSIOp => |op, c| extreme(*op, c, Kind::MinS),
    arith::MinUIOp => |op, c| extreme(*op, c, Kind::MinU),
    arith::AddUIExtendedOp => |op, c| add_with_carry(*op, c),
    arith::MulSIExtendedOp => |op, c| wide_product::<SMulExtendedOp>(*op, c, Sign),
    arith::MulUIExtendedOp => |op, c| wide_product::<UMulExtendedOp>(*op, c, Zero),
    arith::CmpIOp => |op, c| compare_ints(*op, c, op.predicate(c)),
    arith::SelectOp => select,

    arith::NegFOp => |op, c| floats::<FNegateOp>(*op, c),
    arith::AddFOp => |op, c| floats::<FAddOp>(*op, c),
    arith::SubFOp => |op, c| floats::<FSubOp>(*op, c),
    arith::MulFOp => |op, c| floats::<FMulOp>(*op, c),
    arith::DivFOp => |op, c| floats::<FDivOp>(*op, c),
    arith::RemFOp => |op, c| floats::<FRemOp>(*op, c),
    arith::MaximumFOp => |op, c| extreme(*op, c, Kind::MaximumF),
    arith::MinimumFOp => |op, c| extreme(*op, c, Kind::MinimumF),
    arith::MaxNumFOp => |op, c| extreme(*op, c, Kind::MaxNumF),
    arith::MinNumFOp => |op, c| extreme(*op, c, Kind::MinNumF),
    arith::CmpFOp => compare_floats,

    arith::ExtSIOp => |op, c| casts::resize(*op, c, Sign),
    arith::ExtUIOp => |op, c| casts::resize(*op, c, Zero),
    arith::TruncIOp => |op, c| casts::resize(*op, c, Sign),
    arith::IndexCastOp => |op, c| casts::resize(*op, c, Sign),
    arith::IndexCastUIOp => |op, c| casts::resize(*op, c, Zero),
    arith::SIToFPOp => |op, c| casts::to_float::<ConvertSToFOp>(*op, c, Sign),
    arith::UIToFPOp => |op, c| casts::to_float::<ConvertUToFOp>(*op, c, Zero),
    arith::FPToSIOp => |op, c| casts::to_int::<ConvertFToSOp>(*op, c),
    arith::FPToUIOp => |op, c| casts::to_int::<ConvertFToUOp>(*op, c),
    arith::ExtFOp => casts::extend_float,
    arith::TruncFOp => casts::truncate_float,
    arith::BitcastOp => casts::bitcast,
};

pub(super) const INDEX: Table = lowerings! {
    index::ConstantOp => |op, c| index_constant(*op, c, op.value(c)),
    index::SizeOfOp => |op, c| index_constant(*op, c, c.bits(Type::INDEX).into()),
    index::BoolConstantOp => |op, c| constant(*op, c),
    index::AddOp => |op, c| ints::<IAddOp>(*op, c, Any),
    index::SubOp => |op, c| ints::<ISubOp>(*op, c, Any),
    index::MulOp => |op, c| ints::<IMulOp>(*op, c, Any),
    index::DivSOp => |op, c| ints::<SDivOp>(*op, c, Sign),
    index::DivUOp => |op, c| ints::<UDivOp>(*op, c, Zero),
    index::RemSOp => |op, c| c.map_ints(*op, Sign, remainder),
    index::RemUOp => |op, c| ints::<UModOp>(*op, c, Zero),
    index::MaxSOp => |op, c| extreme(*op, c, Kind::MaxS),
    index::MaxUOp => |op, c| extreme(*op, c, Kind::MaxU),
    index::MinSOp => |op, c| extreme(*op, c, Kind::MinS),
    index::MinUOp => |op, c| extreme(*op, c, Kind::MinU),
    index::ShlOp => |op, c| ints::<ShiftLeftLogicalOp>(*op, c, Any),
    index::ShrSOp => |op, c| ints::<ShiftRightArithmeticOp>(*op, c, Sign),
    index::ShrUOp => |op, c| ints::<ShiftRightLogicalOp>(*op, c, Zero),
    index::AndOp => |op, c| ints::<BitwiseAndOp>(*op, c, Any),
    index::OrOp => |op, c| ints::<BitwiseOrOp>(*op, c, Any),
    index::XOrOp => |op, c| ints::<BitwiseXorOp>(*op, c, Any),
    index::CeilDivUOp => |op, c| c.map_ints(*op, Zero, ceil_div_unsigned),
    index::CeilDivSOp => |op, c| c.map_ints(*op, Sign, |c, values| rounded_division(c, values, true)),
    index::FloorDivSOp => |op, c| c.map_ints(*op, Sign, |c, values| rounded_division(c, values, false)),
    index::CastSOp => |op, c| casts::resize(*op, c, Sign),
    index::CastUOp => |op, c| casts::resize(*op, c, Zero),
    index::CmpOp => |op, c| compare_ints(*op, c, CmpIPredicate::from_bits(op.pred(c).bits())?),
};

fn ints<T: OpKind>(op: Op, c: &mut Lowering<'_>, upper: Upper) -> Option<()> {
    c.map_ints(op, upper, |c, values| c.same::<T>(values))
}

fn floats<T: OpKind>(op: Op, c: &mut Lowering<'_>) -> Option<()> {
    c.map_floats(op, |c, values| c.same::<T>(values))
}

fn bitwise<Bits: OpKind, Logical: OpKind>(op: Op, c: &mut Lowering<'_>) -> Option<()> {
    if c.element(op.result_at(c, 0)) == Type::I1 { floats::<Logical>(op, c) } else { ints::<Bits>(op, c, Any) }
}

fn wrapping<T: OpKind>(op: Op, c: &mut Lowering<'_>, flags: arith::IntegerOverflowFlags) -> Option<()> {
    let source = op.result_at(c, 0).ty(c);
    c.map_ints(op, if T::DEF == ShiftLeftLogicalOp::DEF { Zero } else { Any }, |c, values| {
        let result = c.same::<T>(values);
        // The spare bits of an emulated integer may wrap.
        let can_promise =
            c.bits(source) == c.bits(result.ty(c)) && c.env().allows_extension("SPV_KHR_no_integer_wrap_decoration");
        let promises = [
            (arith::IntegerOverflowFlags::NSW, "no_signed_wrap"),
            (arith::IntegerOverflowFlags::NUW, "no_unsigned_wrap"),
        ];
        for (_, name) in promises.into_iter().filter(|promise| can_promise && flags.contains(promise.0)) {
            if let Some(new) = result.defining_op(c) {
                c.set_attr(new, name, Some(Attr::UNIT));
            }
        }
        result
    })
}

fn extreme(op: Op, c: &mut Lowering<'_>, kind: Kind) -> Option<()> {
    c.require_numbers(op)?;
    let source = op.result_at(c, 0).ty(c);
    let flags = FastMathFlags::of(c, op);
    let values = c.operands(op);
    let result = c.combine(kind, source, [values[0], values[1]], flags);
    c.finish_with(op, result)
}

/// Vulkan leaves `OpSRem` of a negative number undefined.
fn remainder(c: &mut Lowering<'_>, values: &[Value]) -> Value {
    if c.target.is_kernel() {
        return c.same::<SRemOp>(values);
    }
    let sizes = [values[0], values[1]].map(|value| c.same::<GlSAbsOp>(&[value]));
    let size = c.same::<UModOp>(&sizes);
    let is_negative = c.test_int::<SLessThanOp>(values[0], 0);
    let negated = c.same::<SNegateOp>(&[size]);
    c.select(is_negative, negated, size)
}

/// The truncated quotient, moved by one if it is inexact and on the wrong side. Nothing in it can overflow.
fn rounded_division(c: &mut Lowering<'_>, values: &[Value], up: bool) -> Value {
    let quotient = c.same::<SDivOp>(values);
    let product = c.same::<IMulOp>(&[quotient, values[1]]);
    let is_inexact = c.test::<INotEqualOp>(&[values[0], product]);
    let signs = [values[0], values[1]].map(|value| c.test_int::<SLessThanOp>(value, 0));
    let is_wrong_side = if up { c.same::<LogicalEqualOp>(&signs) } else { c.same::<LogicalNotEqualOp>(&signs) };
    let moves = c.same::<LogicalAndOp>(&[is_inexact, is_wrong_side]);
    let moved = c.with_int::<IAddOp>(quotient, if up { 1 } else { -1 });
    c.select(moves, moved, quotient)
}

/// `lhs == 0 ? 0 : (lhs - 1) / rhs + 1`.
fn ceil_div_unsigned(c: &mut Lowering<'_>, values: &[Value]) -> Value {
    let less = c.with_int::<ISubOp>(values[0], 1);
    let quotient = c.same::<UDivOp>(&[less, values[1]]);
    let rounded = c.with_int::<IAddOp>(quotient, 1);
    let is_zero = c.test_int::<IEqualOp>(values[0], 0);
    c.select(is_zero, values[0], rounded)
}

/// The two members of what `T` gives.
fn both_halves<T: OpKind>(c: &mut Lowering<'_>, values: &[Value]) -> [Value; 2] {
    let ty = values[0].ty(c);
    let both = c.emit(T::DEF, StructType::plain(&[ty, ty]).literal(c), values, &[]);
    [0, 1].map(|index| CompositeExtractOp::emit(c, ty, both, vec![index]))
}

fn add_with_carry(op: Op, c: &mut Lowering<'_>) -> Option<()> {
    let source = op.result_at(c, 0).ty(c);
    let ty = c.result_type(op)?;
    let values = c.int_operands(op, Zero)?;
    let [sum, carry] = if c.bits(source) == c.bits(values[0].ty(c)) {
        both_halves::<IAddCarryOp>(c, &values)
    } else {
        let sum = c.same::<IAddOp>(&values);
        [sum, c.with_int::<ShiftRightLogicalOp>(sum, c.bits(source).into())]
    };
    let results = [c.resize(sum, ty.element_or_self(c), Any), c.test_int::<IEqualOp>(carry, 1)];
    c.replace(op, &results);
    Some(())
}

fn wide_product<T: OpKind>(op: Op, c: &mut Lowering<'_>, upper: Upper) -> Option<()> {
    let width = c.bits(op.result_at(c, 0).ty(c));
    let ty = c.result_type(op)?;
    let values = c.int_operands(op, upper)?;
    let [low, mut high] = both_halves::<T>(c, &values);
    let spare = c.bits(values[0].ty(c)) - width;
    if spare > 0 {
        let parts = [
            c.with_int::<ShiftLeftLogicalOp>(high, spare.into()),
            c.with_int::<ShiftRightLogicalOp>(low, width.into()),
        ];
        high = c.same::<BitwiseOrOp>(&parts);
    }
    let results = [low, high].map(|value| c.resize(value, ty.element_or_self(c), Any));
    c.replace(op, &results);
    Some(())
}

fn compare_ints(op: Op, c: &mut Lowering<'_>, predicate: CmpIPredicate) -> Option<()> {
    use CmpIPredicate::*;
    let def = match predicate {
        Eq if c.element(op.operand(c, 0)) == Type::I1 => return floats::<LogicalEqualOp>(op, c),
        Ne if c.element(op.operand(c, 0)) == Type::I1 => return floats::<LogicalNotEqualOp>(op, c),
        Eq => IEqualOp::DEF,
        Ne => INotEqualOp::DEF,
        Slt => SLessThanOp::DEF,
        Sle => SLessThanEqualOp::DEF,
        Sgt => SGreaterThanOp::DEF,
        Sge => SGreaterThanEqualOp::DEF,
        Ult => ULessThanOp::DEF,
        Ule => ULessThanEqualOp::DEF,
        Ugt => UGreaterThanOp::DEF,
        Uge => UGreaterThanEqualOp::DEF,
        _ => return None,
    };
    let upper = if predicate.is_signed() { Sign } else { Zero };
    c.map_ints(op, upper, |c, values| c.emit(def, c.like(values[0], Type::I1), values, &[]))
}

fn compare_floats(op: arith::CmpFOp, c: &mut Lowering<'_>) -> Option<()> {
    use CmpFPredicate::*;
    let predicate = op.predicate(c);
    let has_no_nan = FastMathFlags::of(c, *op).contains(FastMathFlags::NNAN);
    let def = match predicate {
        AlwaysFalse | AlwaysTrue => return truth(*op, c, predicate == AlwaysTrue),
        Ord | Uno if has_no_nan => return truth(*op, c, predicate == Ord),
        Ord if c.target.is_kernel() => OrderedOp::DEF,
        Uno if c.target.is_kernel() => UnorderedOp::DEF,
        Ord | Uno => {
            return c.map_floats(*op, |c, values| {
                let each = [values[0], values[1]].map(|value| c.test::<IsNanOp>(&[value]));
                let any = c.same::<LogicalOrOp>(&each);
                if predicate == Uno { any } else { c.same::<LogicalNotOp>(&[any]) }
            });
        }
        Oeq => FOrdEqualOp::DEF,
        One => FOrdNotEqualOp::DEF,
        Olt => FOrdLessThanOp::DEF,
        Ole => FOrdLessThanEqualOp::DEF,
        Ogt => FOrdGreaterThanOp::DEF,
        Oge => FOrdGreaterThanEqualOp::DEF,
        Ueq => FUnordEqualOp::DEF,
        Une => FUnordNotEqualOp::DEF,
        Ult => FUnordLessThanOp::DEF,
        Ule => FUnordLessThanEqualOp::DEF,
        Ugt => FUnordGreaterThanOp::DEF,
        Uge => FUnordGreaterThanEqualOp::DEF,
        _ => return None,
    };
    c.map_floats(*op, |c, values| c.emit(def, c.like(values[0], Type::I1), values, &[]))
}

fn truth(comparison: Op, c: &mut Lowering<'_>, value: bool) -> Option<()> {
    c.map_floats(comparison, |c, values| c.int(c.like(values[0], Type::I1), value.into()))
}

fn select(op: arith::SelectOp, c: &mut Lowering<'_>) -> Option<()> {
    let ty = c.result_type(*op)?;
    let is_whole = ty.is_number() || ty.as_vector(c).is_some() || pointee(c, ty).is_some();
    c.require(is_whole && !op.condition(c).ty(c).is_tensor(c), "it must choose between scalars, vectors or memrefs")?;
    let values = c.operands(*op);
    let result = c.select(values[0], values[1], values[2]);
    c.finish_with(*op, result)
}

fn index_constant(op: Op, c: &mut Lowering<'_>, value: i64) -> Option<()> {
    let value = c.int(c.index_type(), value);
    c.finish_with(op, value)
}

fn constant(op: Op, c: &mut Lowering<'_>) -> Option<()> {
    let ty = c.result_type(op)?;
    let value = op.prop(c, 0)?;
    let value = c.constant(value, ty)?;
    c.finish_with(op, value)
}

impl Lowering<'_> {
    /// Builds a constant of the converted type `ty` from a scalar or from dense elements.
    pub(super) fn constant(&mut self, value: Attr, ty: Type) -> Option<Value> {
        let cx = self.cx();
        let element = element_at(self, ty, 0).unwrap_or(ty);
        let source = value.ty(cx)?.element_or_self(cx);
        let dense = value.as_dense(cx);
        self.require(
            source.is_number() && (dense.is_some() || value.ty(cx) == Some(source)),
            "its value must be a number or `dense`",
        )?;
        let scalars: Vec<Attr> = match dense {
            Some(dense) => (0..if dense.is_splat(cx) { 1 } else { dense.len(cx) })
                .map(|at| dense.get(cx, at))
                .collect::<Option<_>>()?,
            None => vec![value],
        };
        let width = element.width()?;
        let int = |scalar: &Attr| match scalar.as_float(cx) {
            Some(float) => Some(ApInt::from_u128(width, float.bits())),
            None => scalar.as_int(cx).map(|int| int.value()).and_then(|int| match int.width() <= width {
                true if source.signedness() == Some(tessir_engine::interned::Signedness::Unsigned) => {
                    Some(int.zext(width))
                }
                true => Some(int.sext(width)),
                false => (int.significant_bits().min(int.active_bits()) <= width).then(|| int.trunc(width)),
            }),
        };
        let scalars: Option<Vec<Attr>> = match element.as_float() {
            _ if element == source => Some(scalars),
            Some(kind) => scalars
                .iter()
                .map(|own| Some(Attr::float(cx, Float::from_f64(kind, own.as_float(cx)?.to_f64()))))
                .collect(),
            None => scalars.iter().map(|own| Some(Attr::ap_int(cx, element, &int(own)?))).collect(),
        };
        let Some(scalars) = scalars else {
            return self.refuse(format!("its value does not fit the {width} bits that `index` has on the target"));
        };
        let shaped = match SpirvType::of(cx, ty) {
            Some(SpirvType::Array(_, len, _)) => Type::tensor(cx, &[len.into()], element),
            _ => ty,
        };
        let attr = match scalars[..] {
            [scalar] if ty.is_number() => scalar,
            [scalar] => Attr::splat(cx, shaped, scalar),
            _ if element.is_float() => {
                Attr::dense_floats(cx, shaped, scalars.iter().filter_map(|own| own.as_float(cx)))
            }
            _ => Attr::dense_ints(cx, shaped, scalars.iter().filter_map(|own| Some(own.as_int(cx)?.value()))),
        };
        Some(ConstantOp::emit(self, ty, attr))
    }
}
