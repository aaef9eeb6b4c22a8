//! The lowerings of `vector`.

use tessir_engine::interned::{Signedness, element_count};
use tessir_engine::math::FloatKind;
use tessir_engine::*;
use tessir_llvm_dialects::llvm::{self, GepIndex};
use tessir_vector_dialects::vector::{self, PrintPunctuation};

use super::allocation::natural_alignment;
use super::memref::copy_hints;
use super::small_floats::is_small;
use super::{Lowering, Table, lowerings};

/// A larger vector is not lowered where that takes ops for each element.
const MOST_LANES: i64 = 1 << 16;

pub(super) const VECTOR: Table = lowerings! {
    vector::PrintOp => print,
    vector::LoadOp => load,
    vector::StoreOp => store,
    vector::ExtractOp => |op, c| {
        let (outer, lane) = split_position(
            c,
            op.source(c),
            op.result(c),
            op.static_position(c).to_vec(),
            op.dynamic_position(c).next_back(),
        )?;
        let source = c.adapt(op, vector::ExtractOp::source);
        let inner = if outer.is_empty() { source } else { c.field(source, &outer) };
        let value = lane.map_or(inner, |lane| llvm::ExtractElementOp::emit(c, inner, lane));
        c.finish_with(*op, value)
    },
    vector::InsertOp => |op, c| {
        let (outer, lane) = split_position(
            c,
            op.dest(c),
            op.value_to_store(c),
            op.static_position(c).to_vec(),
            op.dynamic_position(c).next_back(),
        )?;
        let mut value = c.adapt(op, vector::InsertOp::value_to_store);
        let dest = c.adapt(op, vector::InsertOp::dest);
        if let Some(lane) = lane {
            let inner = if outer.is_empty() { dest } else { c.field(dest, &outer) };
            value = llvm::InsertElementOp::emit(c, inner, value, lane);
        }
        let value = if outer.is_empty() { value } else { llvm::InsertValueOp::emit(c, dest, value, &outer) };
        c.finish_with(*op, value)
    },
};

/// How a vector lies in a memref. LLVM packs the bits of a vector's lanes, but a memref pads each element.
#[derive(Clone, Copy)]
enum Packing {
    /// As the vector does.
    Whole,
    /// As a vector of bytes does, which has this type.
    Bytes(Type),
    /// As this many elements, whose padding depends on the machine.
    Lanes(i64),
}

/// Where and how a vector of at most one dimension, or one element of a memref of vectors, is in memory.
struct Access {
    address: Value,
    alignment: i64,
    element: Type,
    packing: Packing,
}

fn access(c: &mut Lowering<'_>, base: Value, indices: &[Value], vector: Type) -> Option<Access> {
    let element = base
        .ty(c)
        .element(c)
        .filter(|&element| element == vector || vector.shape(c).is_some_and(|shape| shape.len() <= 1))?;
    let element = c.ty(element)?;
    let vector = c.ty(vector)?;
    let packing = match element.width() {
        Some(..8) => Packing::Bytes(vector.with_element(c, Type::I8)),
        Some(width) if !width.is_power_of_two() => {
            let fixed = vector.as_vector(c).filter(|vector| vector.scalable == [false])?;
            Packing::Lanes(Some(fixed.shape[0]).filter(|&lanes| lanes <= MOST_LANES)?)
        }
        _ => Packing::Whole,
    };
    let is_whole = c.options.vector_alignment && matches!(packing, Packing::Whole);
    let alignment = natural_alignment(c.cx(), if is_whole { vector } else { element });
    Some(Access { address: c.address(base, indices, false)?, alignment, element, packing })
}

impl Access {
    /// The address of the element for a lane, and the lane's number.
    fn lane(&self, c: &mut Lowering<'_>, lane: i64) -> (Value, Value) {
        let number = c.int(Type::I64, lane);
        (c.element_address(self.element, self.address, GepIndex::Value(number)), number)
    }
}

fn load(op: vector::LoadOp, c: &mut Lowering<'_>) -> Option<()> {
    let ty = c.result_type(*op, 0)?;
    let access = access(c, op.base(c), &op.indices(c).to_list(), op.result(c).ty(c))?;
    let load_whole = |c: &mut Lowering<'_>, ty: Type| {
        let load = llvm::LoadOp::build(c, ty, access.address);
        copy_hints(c, *load, op.nontemporal(c), op.alignment(c).or(Some(access.alignment)));
        load.res(c)
    };
    let value = match access.packing {
        Packing::Whole => load_whole(c, ty),
        Packing::Bytes(bytes) => {
            let bytes = load_whole(c, bytes);
            llvm::TruncOp::emit(c, ty, bytes)
        }
        Packing::Lanes(lanes) => (0..lanes).fold(llvm::PoisonOp::emit(c, ty), |vector, lane| {
            let (address, lane) = access.lane(c, lane);
            let element = llvm::LoadOp::emit(c, access.element, address);
            llvm::InsertElementOp::emit(c, vector, element, lane)
        }),
    };
    c.finish_with(*op, value)
}

fn store(op: vector::StoreOp, c: &mut Lowering<'_>) -> Option<()> {
    let access = access(c, op.base(c), &op.indices(c).to_list(), op.value_to_store(c).ty(c))?;
    let value = c.adapt(op, vector::StoreOp::value_to_store);
    let store_whole = |c: &mut Lowering<'_>, value: Value| {
        let store = llvm::StoreOp::build(c, value, access.address);
        copy_hints(c, *store, op.nontemporal(c), op.alignment(c).or(Some(access.alignment)));
    };
    match access.packing {
        Packing::Whole => store_whole(c, value),
        Packing::Bytes(bytes) => {
            let bytes = llvm::ZExtOp::emit(c, bytes, value);
            store_whole(c, bytes);
        }
        Packing::Lanes(lanes) => {
            for lane in 0..lanes {
                let (address, lane) = access.lane(c, lane);
                let element = llvm::ExtractElementOp::emit(c, value, lane);
                llvm::StoreOp::build(c, element, address);
            }
        }
    }
    c.erase(*op);
    Some(())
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
    let whole = whole.ty(c);
    let part = part.ty(c);
    let whole = c.ty(whole)?;
    let part = c.ty(part)?;
    llvm::element_at(c, whole, &position).filter(|&inner| is_scalar || inner == part)?;
    Some((
        position,
        lane.and_then(
            |lane| if lane == DYNAMIC { dynamic.map(|lane| c.value(lane)) } else { Some(c.int(Type::I64, lane)) },
        ),
    ))
}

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

fn print(op: vector::PrintOp, c: &mut Lowering<'_>) -> Option<()> {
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
