//! Conversions of vectors of `i2` and `i4`, done on the bytes that hold them. Machines have no such lanes.

use tessir_core_dialects::arith::{self, ConstantOp};
use tessir_engine::{Body, Builder, Op, OpKind, Patterns, Type, Value};
use tessir_vector_dialects::vector::shapes::{dims_of, vector_type};
use tessir_vector_dialects::vector::{BitCastOp, DeinterleaveOp, InterleaveOp, TransposeOp, build};

/// Adds the patterns for extensions, conversions to floats, truncations to `i4`, and transposes.
pub fn add(patterns: &mut Patterns) {
    for def in [arith::ExtSIOp::DEF, arith::SIToFPOp::DEF] {
        patterns.add_for(def, 1, |op, b| widen(op, b, Sign::Signed));
    }
    for def in [arith::ExtUIOp::DEF, arith::UIToFPOp::DEF] {
        patterns.add_for(def, 1, |op, b| widen(op, b, Sign::Unsigned));
    }
    patterns.add(truncate).add(transpose);
}

#[derive(Clone, Copy)]
enum Sign {
    Signed,
    Unsigned,
}

/// The width of the lanes of `ty`, if it is 2 or 4, and the vector of bytes that holds them, if its rows fill bytes.
fn packed(ir: &Body, ty: Type) -> Option<(i64, Type)> {
    let element = ty.as_vector(ir)?.element;
    let width = i64::from(element.width().filter(|width| element.is_integer() && [2, 4].contains(width))?);
    let mut dims = dims_of(ir, ty);
    let last = dims.last_mut().filter(|last| last.size % (8 / width) == 0)?;
    last.size /= 8 / width;
    Some((width, vector_type(ir, &dims, Type::I8)))
}

fn splat(b: &mut Builder<'_>, like: Value, number: i64) -> Value {
    let ty = like.ty(b);
    ConstantOp::int(b, ty, number)
}

/// The field of `width` bits from bit `start` of each byte, extended to a byte.
fn field(b: &mut Builder<'_>, bytes: Value, start: i64, width: i64, sign: Sign) -> Value {
    let mut field = bytes;
    if start + width < 8 {
        let above = splat(b, bytes, 8 - start - width);
        field = arith::ShLIOp::emit(b, field, above);
    }
    let below = splat(b, bytes, 8 - width);
    match sign {
        Sign::Signed => arith::ShRSIOp::emit(b, field, below),
        Sign::Unsigned => arith::ShRUIOp::emit(b, field, below),
    }
}

fn interleave(b: &mut Builder<'_>, even: Value, odd: Value) -> Value {
    let mut dims = dims_of(b, even.ty(b));
    dims.last_mut().expect("bytes come in rows").size *= 2;
    let ty = vector_type(b, &dims, Type::I8);
    InterleaveOp::emit(b, ty, even, odd)
}

fn widen(op: Op, b: &mut Builder<'_>, sign: Sign) -> Option<()> {
    let source = op.operand(b, 0);
    let (width, byte_type) = packed(b, source.ty(b))?;
    let ty = op.results(b).at(0).ty(b);
    (ty.element_or_self(b).width() >= Some(8)).then_some(())?;
    let bytes = BitCastOp::emit(b, byte_type, source);
    let fields: Vec<Value> = (0..8 / width).map(|index| field(b, bytes, index * width, width, sign)).collect();
    let widened = match fields[..] {
        [first, second, third, fourth] => {
            let even = interleave(b, first, third);
            let odd = interleave(b, second, fourth);
            interleave(b, even, odd)
        }
        _ => interleave(b, fields[0], fields[1]),
    };
    if widened.ty(b) == ty {
        return build::finish_with(b, op, widened);
    }
    b.set_operand(op, 0, widened);
    Some(())
}

fn truncate(op: arith::TruncIOp, b: &mut Builder<'_>) -> Option<()> {
    let ty = op.results(b).at(0).ty(b);
    let (_, byte_type) = packed(b, ty).filter(|&(width, _)| width == 4)?;
    let mut source = op.operand(b, 0);
    let lane_per_byte = ty.with_element(b, Type::I8);
    (source.ty(b).element_or_self(b).width() >= Some(8)).then_some(())?;
    if source.ty(b) != lane_per_byte {
        source = arith::TruncIOp::emit(b, lane_per_byte, source);
    }
    let halves = DeinterleaveOp::build(b, byte_type, byte_type, source);
    let even = halves.res1(b);
    let odd = halves.res2(b);
    let low_bits = splat(b, even, 0xf);
    let low = arith::AndIOp::emit(b, even, low_bits);
    let four = splat(b, odd, 4);
    let high = arith::ShLIOp::emit(b, odd, four);
    let bytes = arith::OrIOp::emit(b, low, high);
    let narrow = BitCastOp::emit(b, ty, bytes);
    build::finish_with(b, op, narrow)
}

fn transpose(op: TransposeOp, b: &mut Builder<'_>) -> Option<()> {
    let source = op.vector(b);
    let element = source.ty(b).element_or_self(b);
    (2..8).any(|width| element == Type::int(width)).then_some(())?;
    let wide_type = source.ty(b).with_element(b, Type::I8);
    let wide = arith::ExtSIOp::emit(b, wide_type, source);
    let permutation = op.permutation(b).to_vec();
    let transposed = build::transpose(b, wide, &permutation);
    let ty = op.result(b).ty(b);
    let narrow = arith::TruncIOp::emit(b, ty, transposed);
    build::finish_with(b, op, narrow)
}
