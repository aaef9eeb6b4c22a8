//! The lowerings of `vector`.

use tessir_dialects::llvm;
use tessir_dialects::vector::{self, PrintPunctuation};
use tessir_engine::math::FloatKind;
use tessir_engine::*;

use super::allocation::natural_alignment;
use super::memref::copy_hints;
use super::{Lowering, Table, lowerings};

/// A vector is printed by a call for each element, so a larger one is not lowered.
const MOST_PRINTED: i64 = 1 << 16;

pub(super) const VECTOR: Table = lowerings! {
    vector::PrintOp => print,
    vector::LoadOp => |op, c| {
        let ty = c.result_type(*op, 0)?;
        let (address, alignment) = access(c, op.base(c), &op.indices(c).to_list(), op.result(c).ty(c))?;
        let load = llvm::LoadOp::build(c, ty, address);
        copy_hints(c, *load, op.nontemporal(c), op.alignment(c).or(Some(alignment)));
        c.finish_with(*op, load.res(c))
    },
    vector::StoreOp => |op, c| {
        let (address, alignment) = access(c, op.base(c), &op.indices(c).to_list(), op.value_to_store(c).ty(c))?;
        let value = c.operand(*op, 0);
        let store = llvm::StoreOp::build(c, value, address);
        copy_hints(c, *store, op.nontemporal(c), op.alignment(c).or(Some(alignment)));
        c.erase(*op);
        Some(())
    },
    vector::ExtractOp => |op, c| {
        let (outer, lane) = split_position(c, op.source(c), op.result(c), op.static_position(c).to_vec(), op.dynamic_position(c).next_back())?;
        let source = c.operand(*op, 0);
        let inner = if outer.is_empty() { source } else { c.field(source, &outer) };
        let value = lane.map_or(inner, |lane| llvm::ExtractElementOp::emit(c, inner, lane));
        c.finish_with(*op, value)
    },
    vector::InsertOp => |op, c| {
        let (outer, lane) = split_position(c, op.dest(c), op.value_to_store(c), op.static_position(c).to_vec(), op.dynamic_position(c).next_back())?;
        let (mut value, dest) = (c.operand(*op, 0), c.operand(*op, 1));
        if let Some(lane) = lane {
            let inner = if outer.is_empty() { dest } else { c.field(dest, &outer) };
            value = llvm::InsertElementOp::emit(c, inner, value, lane);
        }
        let value = if outer.is_empty() { value } else { llvm::InsertValueOp::emit(c, dest, value, &outer) };
        c.finish_with(*op, value)
    },
};

/// The address and alignment for a vector of at most one dimension, or for one element of a memref of vectors.
fn access(c: &mut Lowering<'_>, base: Value, indices: &[Value], vector: Type) -> Option<(Value, i64)> {
    let element = base
        .ty(c)
        .element(c)
        .filter(|&element| element == vector || vector.shape(c).is_some_and(|shape| shape.len() <= 1))?;
    let aligned_as = if c.options.vector_alignment { vector } else { element };
    let alignment = natural_alignment(c.cx(), c.ty(aligned_as)?);
    Some((c.address(base, indices, false)?, alignment))
}

/// Splits the position of `part` in `whole` into that of an innermost vector, which must be static, and a lane of it.
fn split_position(
    c: &mut Lowering<'_>,
    whole: Value,
    part: Value,
    mut position: Vec<i64>,
    dynamic: Option<Value>,
) -> Option<(Vec<i64>, Option<Value>)> {
    let is_scalar = part.ty(c).as_vector(c).is_none();
    let lane = is_scalar.then(|| position.pop().unwrap_or(0));
    let (whole, part) = (whole.ty(c), part.ty(c));
    let (whole, part) = (c.ty(whole)?, c.ty(part)?);
    llvm::element_at(c, whole, &position).filter(|&inner| is_scalar || inner == part)?;
    Some((
        position,
        lane.and_then(
            |lane| if lane == DYNAMIC { dynamic.map(|lane| c.value(lane)) } else { Some(c.int(Type::I64, lane)) },
        ),
    ))
}

/// The function that prints a number of type `ty`, the type that it takes, and the op that converts to that.
fn printer(ty: Type) -> Option<(&'static str, Type, &'static OpDef)> {
    Some(match (ty.as_float(), ty.signedness(), ty.constant_width()?) {
        (Some(FloatKind::F16), ..) => ("printF16", Type::I16, llvm::BitcastOp::DEF),
        (Some(FloatKind::BF16), ..) => ("printBF16", Type::I16, llvm::BitcastOp::DEF),
        (Some(FloatKind::F32), ..) => ("printF32", ty, llvm::BitcastOp::DEF),
        (Some(FloatKind::F64), ..) => ("printF64", ty, llvm::BitcastOp::DEF),
        (Some(_), ..) | (.., 0 | 65..) => return None,
        (_, None | Some(Signedness::Unsigned), _) => ("printU64", Type::I64, llvm::ZExtOp::DEF),
        (.., 1) => ("printI64", Type::I64, llvm::ZExtOp::DEF),
        _ => ("printI64", Type::I64, llvm::SExtOp::DEF),
    })
}

/// Prints `( a, b )` for each dimension that is left, and a scalar as it is.
fn print_value(c: &mut Lowering<'_>, value: Value, shape: &[i64], printer: (&str, Type, &'static OpDef)) {
    let Some((&size, inner)) = shape.split_first() else {
        let argument = if value.ty(c) == printer.1 { value } else { c.emit(printer.2, printer.1, &[value], &[]) };
        c.call(printer.0, None, &[argument]);
        return;
    };
    c.call("printOpen", None, &[]);
    for index in 0..size {
        if index > 0 {
            c.call("printComma", None, &[]);
        }
        let part = if inner.is_empty() {
            let lane = c.int(Type::I64, index);
            llvm::ExtractElementOp::emit(c, value, lane)
        } else {
            c.field(value, &[index])
        };
        recurse(|| print_value(c, part, inner, printer));
    }
    c.call("printClose", None, &[]);
}

fn print(op: vector::PrintOp, c: &mut Lowering<'_>) -> Option<()> {
    let cx = c.cx();
    if let Some(text) = op.string_literal(c) {
        let text = c.c_string("vector_print_str", text.bytes(cx));
        c.call("printString", None, &[text]);
        c.erase(*op);
        return Some(());
    }
    if let Some(source) = op.source(c) {
        let (vector, printer) = (source.ty(c).as_vector(cx), printer(source.ty(c).element_or_self(cx))?);
        let shape = vector.map_or(&[][..], |vector| if vector.shape.is_empty() { &[1] } else { vector.shape });
        element_count(shape)
            .filter(|&count| count <= MOST_PRINTED && vector.is_none_or(|vector| !vector.scalable.contains(&true)))?;
        let value = c.value(source);
        print_value(c, value, shape, printer);
    }
    let name = match op.punctuation(c) {
        PrintPunctuation::NewLine => Some("printNewline"),
        PrintPunctuation::Comma => Some("printComma"),
        PrintPunctuation::Open => Some("printOpen"),
        PrintPunctuation::Close => Some("printClose"),
        _ => None,
    };
    name.map(|name| c.call(name, None, &[]));
    c.erase(*op);
    Some(())
}
