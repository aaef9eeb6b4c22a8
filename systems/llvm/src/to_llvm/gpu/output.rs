//! The lowerings of `gpu.printf` and of `cf.assert` on a device.

use tessir_core_dialects::cf;
use tessir_engine::arena::{TypeList, ValueList};
use tessir_engine::*;
use tessir_gpu_dialects::gpu;
use tessir_llvm_dialects::llvm::{self, GepIndex};

use super::super::declarations::{Global, Naming};
use super::super::{Lowering, Table, lowerings};
use super::{Runtime, Side};

pub(super) const OUTPUT: Table = lowerings! {
    gpu::PrintfOp => printf,
    cf::AssertOp[splits_block] => assert,
};

const FORMAT: &str = "printfFormat";

fn string(c: &mut Lowering<'_>, stem: &'static str, text: &[u8], space: u32) -> Value {
    let ty = llvm::array(c, text.len() as u64 + 1, Type::I8);
    let value = Attr::string(c, [text, &[0]].concat());
    c.first_element(Naming::Numbered(stem), Global { ty, value: Some(value), space, alignment: None })
}

/// `value` as C passes it to a function with variable arguments.
fn promote(c: &mut Lowering<'_>, value: Value) -> Value {
    match value.ty(c) {
        ty if ty.is_float() && ty != Type::F64 => llvm::FPExtOp::emit(c, Type::F64, value),
        ty if ty.is_float() => value,
        ty => c.resize(
            value,
            if ty.width() > Some(32) { Type::I64 } else { Type::I32 },
            if ty == Type::I1 { llvm::ZExtOp::DEF } else { llvm::SExtOp::DEF },
        ),
    }
}

fn printf(op: gpu::PrintfOp, c: &mut Lowering<'_>) -> Option<()> {
    c.native_floats(*op).filter(|()| op.args(c).types().all(|ty| ty.width().is_none_or(|width| width <= 64)))?;
    let print = match c.options.gpu? {
        Side::Amd { runtime: Runtime::Unknown } => return None,
        Side::Amd { runtime: Runtime::Hip } => print_hip,
        Side::Amd { runtime: Runtime::OpenCl } => print_opencl,
        _ => print_cuda,
    };
    let format = op.format(c).bytes(c.cx());
    let arguments = c.operands(*op);
    print(c, format, &arguments);
    c.erase(*op);
    Some(())
}

/// The arguments go in a struct, which is on the stack once however often the op runs.
fn print_cuda(c: &mut Lowering<'_>, format: &[u8], arguments: &[Value]) -> Option<Value> {
    let format = string(c, FORMAT, format, 0);
    let values: ValueList = arguments.iter().map(|&value| promote(c, value)).collect();
    let ty = llvm::structure(c, &values.iter().map(|value| value.ty(c)).collect::<TypeList>());
    let here = c.position;
    let entry = c.entry()?;
    if here.block(c) != entry {
        c.position = Position::start(c, entry);
    }
    let buffer = c.stack_slot(ty);
    c.position = here;
    for (&value, field) in values.iter().zip(0..) {
        let address = llvm::GepOp::at(c, ty, buffer, &[GepIndex::Constant(0), GepIndex::Constant(field)]).res(c);
        llvm::StoreOp::build(c, value, address);
    }
    c.call("vprintf", Some(Type::I32), &[format, buffer])
}

/// A message is sent in parts of up to seven numbers, and the last part says that it is.
fn print_hip(c: &mut Lowering<'_>, format: &[u8], arguments: &[Value]) -> Option<Value> {
    const PER_CALL: usize = 7;
    let zero = c.int(Type::I64, 0);
    let message = c.call("__ockl_printf_begin", Some(Type::I64), &[zero])?;
    let parts = [
        message,
        string(c, FORMAT, format, 0),
        c.int(Type::I64, format.len() as i64 + 1),
        c.word(arguments.is_empty().into()),
    ];
    let mut message = c.call("__ockl_printf_append_string_n", Some(Type::I64), &parts)?;
    for (index, group) in arguments.chunks(PER_CALL).enumerate() {
        let mut parts = vec![message, c.word(group.len() as i64)];
        for &value in group {
            let value = promote(c, value);
            parts.push(if value.ty(c).is_float() {
                c.bits_as(value, Type::I64)
            } else {
                c.resize(value, Type::I64, llvm::ZExtOp::DEF)
            });
        }
        parts.resize(2 + PER_CALL, zero);
        parts.push(c.word(((index + 1) * PER_CALL >= arguments.len()).into()));
        message = c.call("__ockl_printf_append_args", Some(Type::I64), &parts)?;
    }
    Some(message)
}

fn print_opencl(c: &mut Lowering<'_>, format: &[u8], arguments: &[Value]) -> Option<Value> {
    const CONSTANT_SPACE: u32 = 4;
    let format = string(c, FORMAT, format, CONSTANT_SPACE);
    let name = Ident::new(c, "printf");
    let ty = llvm::function(c, Some(Type::I32), &[format.ty(c)], true);
    c.declare(name, ty, false);
    llvm::CallOp::direct(c, Some(Type::I32), name, &[&[format], arguments].concat())
        .set_var_callee_type(c, Some(ty))
        .result(c)
}

/// CUDA prints the message and where it is from. An AMD device just traps.
fn assert(op: cf::AssertOp, c: &mut Lowering<'_>) -> Option<()> {
    let cx = c.cx();
    let condition = c.adapt(op, cf::AssertOp::arg);
    let head = op.block(c)?;
    let place = op.location(c).first_file(c);
    let message = op.msg(c).bytes(cx);
    let rest = c.split_block(Position::Before(*op));
    let failure = c.insert_block_before(rest, &[]);
    c.position = Position::End(failure);
    if c.is_amd() {
        llvm::TrapOp::build(c);
    } else {
        let file = place.map_or(&b"(unknown)"[..], |place| place.file.bytes(cx));
        let [message, file, function] =
            [("assert_message", message), ("assert_file", file), ("assert_func", b"(unknown)")]
                .map(|(stem, text)| string(c, stem, text, 0));
        let line = c.word(place.map_or(0, |place| place.line.into()));
        let char_size = c.int(Type::I64, 1);
        c.call("__assertfail", None, &[message, file, line, function, char_size]);
    }
    llvm::BrOp::build(c, &[], rest);
    c.position = Position::End(head);
    llvm::CondBrOp::build(c, condition, &[], &[], rest, failure);
    c.erase(*op);
    Some(())
}
