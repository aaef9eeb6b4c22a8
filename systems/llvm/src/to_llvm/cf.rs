//! The lowerings of `cf` and `ub`.

use tessir_core_dialects::{cf, ub};
use tessir_engine::arena::TypeList;
use tessir_engine::{Attr, Function, Ident, Op, OpDef, OpKind, Position, Type, Value};
use tessir_llvm_dialects::llvm;

use super::{Lowering, Table, lowerings};

pub(super) const CF: Table = lowerings! {
    cf::BranchOp => |op, c| branch(*op, c, llvm::BrOp::DEF),
    cf::CondBranchOp => |op, c| branch(*op, c, llvm::CondBrOp::DEF),
    cf::SwitchOp => |op, c| op.flag(c).ty(c).is_signless_integer().then(|| branch(*op, c, llvm::SwitchOp::DEF))?,
    cf::AssertOp[splits_block] => assert,
};

pub(super) const UB: Table = lowerings! {
    ub::PoisonOp => |op, c| op.prop(c, ub::PoisonOp::VALUE).is_none().then(|| c.morph(*op, llvm::PoisonOp::DEF, &[])),
    ub::UnreachableOp => |op, c| {
        c.morph(*op, llvm::UnreachableOp::DEF, &[]);
        Some(())
    },
};

/// Turns a branch into its twin, whose properties have the same names.
fn branch(op: Op, c: &mut Lowering<'_>, def: &'static OpDef) -> Option<()> {
    let props: smallvec::SmallVec<[Option<Attr>; 4]> = op.props_for(c, def).collect();
    c.morph(op, def, &props);
    for block in op.successors(c).collect::<smallvec::SmallVec<[_; 2]>>() {
        c.convert_block(block);
    }
    Some(())
}

fn assert(op: cf::AssertOp, c: &mut Lowering<'_>) -> Option<()> {
    let cx = c.cx();
    let condition = c.adapt(op, cf::AssertOp::arg);
    let head = op.block(c)?;
    let message = op.msg(c).bytes(cx);
    let rest = c.split_block(Position::Before(*op));
    let failure = c.create_block();
    let region = head.region(c)?;
    c.move_block_to_end(failure, region);
    c.position = Position::End(failure);
    let text = c.c_string("assert_msg", message);
    call_library(c, "puts", None, &[text]);
    // `abort` drops what waits in C's buffers, which for a pipe or a file is the message and all before it.
    let pointer = llvm::pointer(cx, 0);
    let all_streams = llvm::ZeroOp::emit(c, pointer);
    call_library(c, "fflush", Some(Type::I32), &[all_streams]);
    call_library(c, "abort", None, &[]);
    llvm::UnreachableOp::build(c);
    c.position = Position::End(head);
    llvm::CondBrOp::build(c, condition, &[], &[], rest, failure);
    c.erase(*op);
    Some(())
}

/// Calls a function of the C library. If the module declares it with another type, the call goes through its address.
fn call_library(c: &mut Lowering<'_>, name: &str, result: Option<Type>, arguments: &[Value]) {
    let symbol = Ident::new(c, name);
    let declared = c.outer.lookup(c.owner, Attr::symbol(symbol)).and_then(|found| {
        let function = found.op.interface::<Function>(found.ir)?;
        Some((function.signature)(found.ir, found.op))
    });
    let inputs: TypeList = arguments.iter().map(|value| value.ty(c)).collect();
    let differs = declared.is_some_and(|own| own.results != result.as_slice() || own.inputs != &inputs[..]);
    if differs {
        let pointer = llvm::pointer(c, 0);
        let address = llvm::AddressOfOp::emit(c, pointer, symbol);
        llvm::CallOp::build(c, result, &[&[address], arguments].concat(), &[], &[]);
    } else {
        c.call(name, result, arguments);
    }
}
