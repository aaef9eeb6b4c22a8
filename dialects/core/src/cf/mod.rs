//! The `cf` dialect: branches between the blocks of a region, and assertions.

mod canonicalize;
pub mod switch;

use std::ops::Range;

use crate::promises::{Bufferizes, Deallocates, promise};
use tessir_engine::constraint::{ANY, INTEGER};
use tessir_engine::def::prop::I32Array;
use tessir_engine::{Attr, Body, Branch, DialectDef, Ident, Implementation, Inline, Op, Result, Scope, ops};

/// The dialect's descriptor.
pub static DIALECT: DialectDef = DialectDef::new("cf")
    .ops(&[OPS])
    .depends_on(&[&crate::arith::DIALECT])
    .promises(&[
        promise::<Bufferizes>(&DIALECT, "cf-bufferization"),
        promise::<Deallocates>(&DIALECT, "cf-deallocation"),
        crate::lowering::promise_lowering(&DIALECT, "cf-to-llvm"),
    ])
    .implements(&[Implementation::of(&Inline::ALWAYS)]);

ops! { DIALECT = "cf";
    /// Stops the program with a message unless its operand is true.
    "assert" AssertOp(arg: Type::I1) {msg: Ident} "$arg `,` $msg attr-dict",
        effects = [Write], canonicalize = [canonicalize::drop_true_assert];

    /// Goes to a block.
    "br" BranchOp(dest_operands: [ANY]) successors(dest)
        "$dest (`(` $dest_operands^ `:` type($dest_operands) `)`)? attr-dict" : Pure + Terminator,
        implements = [BRANCH], canonicalize = [canonicalize::merge_successor, canonicalize::skip_forwarders];

    /// Goes to one of two blocks.
    "cond_br" CondBranchOp(condition: Type::I1, true_dest_operands: [ANY], false_dest_operands: [ANY])
        {branch_weights?: I32Array} successors(true_dest, false_dest)
        "$condition (`weights` `(` $branch_weights^ `)`)? `,`
         $true_dest (`(` $true_dest_operands^ `:` \
         type($true_dest_operands) `)`)? `,`
         $false_dest (`(` $false_dest_operands^ `:` \
         type($false_dest_operands) `)`)? attr-dict"
        : Pure + Terminator, verify = verify_weights, implements = [COND_BRANCH],
        canonicalize = [
            canonicalize::take_constant_edge, canonicalize::skip_forwarders, canonicalize::join_same_successors,
            canonicalize::repeat_decision, canonicalize::propagate_condition, canonicalize::avoid_unreachable,
        ];

    /// Goes to the block of the first case that equals `flag`, or else to the default one.
    "switch" SwitchOp(flag: INTEGER, default_operands: [ANY], case_operands: [ANY])
        {case_values?: Attr, case_operand_segments: I32Array} successors(default_destination, case_destinations: [Any])
        : Pure + Terminator, parse = switch::parse, print = switch::print, verify = switch::verify,
        implements = [switch::BRANCH, switch::SET_ALL],
        canonicalize = [
            canonicalize::drop_default_cases, canonicalize::take_constant_edge, canonicalize::skip_forwarders,
            canonicalize::repeat_switch,
        ];
}

/// The interface of an op that is declared like `cf.br`.
pub const BRANCH: Branch = Branch {
    operands: |ir, op, _| 0..op.operands(ir).len(),
    set_operands: |ir, op, _, values| ir.set_operands(op, values),
    taken: |_, _, _| Some(0),
};

/// The interface of an op that is declared like `cf.cond_br`.
pub const COND_BRANCH: Branch = Branch {
    operands: cond_branch_operands,
    set_operands: |ir, op, index, values| ir.set_operand_group(op, CondBranchOp::TRUE_DEST_OPERANDS + index, values),
    taken: |ir, op, constants| Some(usize::from(!constants(op.operand(ir, 0))?.as_bool()?)),
};

fn cond_branch_operands(ir: &Body, op: Op, index: usize) -> Range<usize> {
    op.operand_range(ir, CondBranchOp::TRUE_DEST_OPERANDS + index)
}

fn verify_weights(op: CondBranchOp, ir: &Scope<'_>) -> Result {
    match op.branch_weights(ir) {
        None | Some([]) => Ok(()),
        Some([0, 0]) => Err(op.error(ir, "needs a weight that is not zero")),
        Some([_, _]) => Ok(()),
        Some(weights) => {
            Err(op.error(ir, format_args!("needs 2 weights, one for each successor, but has {}", weights.len())))
        }
    }
}
