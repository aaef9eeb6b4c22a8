//! The lowering of `vector.print`.

use tessir_engine::interned::{Signedness, element_count};
use tessir_engine::math::FloatKind;
use tessir_engine::*;
use tessir_llvm_dialects::llvm;
use tessir_vector_dialects::vector::{self, PrintPunctuation};

use super::MOST_LANES;
use crate::to_llvm::Lowering;
use crate::to_llvm::small_floats::is_small;

/// The function that prints a number, and how to make its argument.
#[derive(Clone, Copy)]
enum Printer {
    /// It takes this type, to which this op converts.
    Direct(&'static str, Type, &'static OpDef),
    /// A small float is printed as an `f32`.
    Widened(FloatKind),
}

fn printer(ty: Type) -> Option<Printer> {
    use Printer::{Direct, Widened};
    Some(match (ty.as_float(), ty.signedness(), ty.constant_width()?) {
        (Some(FloatKind::F16), ..) => Direct("printF16", Type::I16, llvm::BitcastOp::DEF),
        (Some(FloatKind::BF16), ..) => Direct("printBF16", Type::I16, llvm::BitcastOp::DEF),
        (Some(FloatKind::F32), ..) => Direct("printF32", ty, llvm::BitcastOp::DEF),
        (Some(FloatKind::F64), ..) => Direct("printF64", ty, llvm::BitcastOp::DEF),
        (Some(kind), ..) if is_small(kind) => Widened(kind),
        (Some(_), ..) | (.., 0 | 65..) => return None,
        (_, None | Some(Signedness::Unsigned), _) => Direct("printU64", Type::I64, llvm::ZExtOp::DEF),
        (.., 1) => Direct("printI64", Type::I64, llvm::ZExtOp::DEF),
        _ => Direct("printI64", Type::I64, llvm::SExtOp::DEF),
    })
}

/// Prints `( a, b )` for each dimension that is left, and a scalar as it is.
fn print_value(c: &mut Lowering<'_>, value: Value, shape: &[i64], printer: Printer) {
    let Some((&size, inner)) = shape.split_first() else {
        let (function, argument) = match printer {
            Printer::Direct(function, ty, _) if value.ty(c) == ty => (function, value),
            Printer::Direct(function, ty, convert) => (function, c.emit(convert, ty, &[value], &[])),
            Printer::Widened(kind) => ("printF32", c.widen_small(value, kind)),
        };
        c.call(function, None, &[argument]);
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

pub(super) fn print(op: vector::PrintOp, c: &mut Lowering<'_>) -> Option<()> {
    let cx = c.cx();
    if let Some(text) = op.string_literal(c) {
        let text = c.c_string("vector_print_str", text.bytes(cx));
        c.call("printString", None, &[text]);
        c.erase(*op);
        return Some(());
    }
    if let Some(source) = op.source(c) {
        let vector = source.ty(c).as_vector(cx);
        let printer = printer(source.ty(c).element_or_self(cx))?;
        let shape = vector.map_or(&[][..], |vector| if vector.shape.is_empty() { &[1] } else { vector.shape });
        element_count(shape)
            .filter(|&count| count <= MOST_LANES && vector.is_none_or(|vector| !vector.scalable.contains(&true)))?;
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
