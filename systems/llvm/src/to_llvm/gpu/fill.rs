//! The lowering of `gpu.memset`.
//!
//! The `mgpu` functions fill with 16 or 32 bits only. For any other element, a function in the module copies the value
//! to the first element, and then doubles the filled part until it is the whole.

use tessir_engine::arena::ValueList;
use tessir_engine::*;
use tessir_gpu_dialects::gpu;
use tessir_llvm_dialects::llvm::{self, GepIndex, ICmpPredicate};

use super::super::Lowering;
use super::super::descriptor::ALIGNED;
use super::host::{contiguous_element, element_total};

const COPY: &str = "mgpuMemcpy";
const FINISH: &str = "mgpuStreamSynchronize";

pub(super) fn lower(op: gpu::MemsetOp, c: &mut Lowering<'_>) -> Option<()> {
    let memref = op.dst(c);
    let element = contiguous_element(c, memref)?;
    let value = op.value(c);
    if c.ty(value.ty(c)) != Some(element) {
        return None;
    }
    c.on_stream(*op, &mut |c, stream| {
        let count = element_total(c, memref);
        let value = c.value(value);
        if let Some(width @ (16 | 32)) = element.width() {
            let bits = c.bits_as(value, Type::int(width));
            let data = c.data(memref, ALIGNED);
            return c.runtime(&format!("mgpuMemset{width}"), None, &[data, bits, count, stream]);
        }
        let data = c.data(memref, ALIGNED);
        let element_bytes = c.size_in_bytes(element, GepIndex::Constant(1));
        let all_bytes = c.size_in_bytes(element, GepIndex::Value(count));
        call_doubling(c, [data, value, element_bytes, all_bytes, stream]);
        ValueList::new()
    })
}

fn call_doubling(c: &mut Lowering<'_>, arguments: [Value; 5]) {
    let cx = c.cx();
    let types = arguments.map(|argument| argument.ty(c));
    let [pointer, element, size, ..] = types;
    c.declare(Ident::new(cx, COPY), llvm::function(cx, None, &[pointer, pointer, size, pointer], false), true);
    c.declare(Ident::new(cx, FINISH), llvm::function(cx, None, &[pointer], false), true);
    let name = Ident::new(cx, format!("tessir.gpu_fill.{}", element.display(cx)));
    c.define(name, llvm::function(cx, None, &types, false), build_doubling);
    llvm::CallOp::direct(c, None, name, &arguments);
}

fn build_doubling(b: &mut Builder<'_>, entry: Block) {
    let cx = b.cx();
    let [data, value, element_bytes, all_bytes, stream] = std::array::from_fn(|index| entry.arg(b, index));
    let element = value.ty(b);
    let size = all_bytes.ty(b);
    let region = entry.region(b).expect("a function's block is in its region");
    let first = b.append_block(region, &[]);
    let test = b.append_block(region, &[size]);
    let double = b.append_block(region, &[]);
    let done = b.append_block(region, &[]);

    let one = llvm::ConstantOp::emit(b, size, Attr::int(cx, size, 1));
    let slot = llvm::AllocaOp::emit(b, llvm::pointer(cx, 0), one, element);
    let is_empty = llvm::ICmpOp::emit(b, all_bytes, one, ICmpPredicate::Ult);
    llvm::CondBrOp::build(b, is_empty, &[], &[], done, first);

    // The slot must outlive the copy from it.
    b.position = Position::End(first);
    llvm::StoreOp::build(b, value, slot);
    llvm::CallOp::direct(b, None, Ident::new(cx, COPY), &[data, slot, element_bytes, stream]);
    llvm::CallOp::direct(b, None, Ident::new(cx, FINISH), &[stream]);
    llvm::BrOp::build(b, &[element_bytes], test);

    b.position = Position::End(test);
    let filled = test.arg(b, 0);
    let has_rest = llvm::ICmpOp::emit(b, filled, all_bytes, ICmpPredicate::Ult);
    llvm::CondBrOp::build(b, has_rest, &[], &[], double, done);

    b.position = Position::End(double);
    let rest = llvm::SubOp::emit(b, all_bytes, filled);
    let step = llvm::UMinOp::emit(b, filled, rest);
    let end = llvm::GepOp::at(b, Type::I8, data, &[GepIndex::Value(filled)]).res(b);
    llvm::CallOp::direct(b, None, Ident::new(cx, COPY), &[end, data, step, stream]);
    let more = llvm::AddOp::emit(b, filled, step);
    llvm::BrOp::build(b, &[more], test);

    b.position = Position::End(done);
    llvm::ReturnOp::build(b, None);
}
