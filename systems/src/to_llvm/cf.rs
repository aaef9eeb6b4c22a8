//! The lowerings of `cf` and `ub`.

use tessir_dialects::{cf, llvm, ub};
use tessir_engine::{Attr, Op, OpDef, OpKind, Position};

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
    let (cx, condition, head) = (c.cx(), c.operand(*op, 0), op.block(c)?);
    let (message, rest, failure, region) =
        (op.msg(c).bytes(cx), c.split_block(Position::Before(*op)), c.create_block(), head.region(c)?);
    c.move_block_to_end(failure, region);
    c.position = Position::End(failure);
    let text = c.c_string("assert_msg", message);
    c.call("puts", None, &[text]);
    c.call("abort", None, &[]);
    llvm::UnreachableOp::build(c);
    c.position = Position::End(head);
    llvm::CondBrOp::build(c, condition, &[], &[], rest, failure);
    c.erase(*op);
    Some(())
}
