//! `--convert-scf-to-cf`.
//!
//! Lowering an op splits its block, which moves the ops after it. So each block is read from its end, and an op is
//! lowered before those inside it: no op moves more than twice.

use smallvec::SmallVec;
use tessir_core_dialects::arith::{AddIOp, IndexCastOp};
use tessir_core_dialects::cf::{BranchOp, CondBranchOp, SwitchOp};
use tessir_core_dialects::regions::{is_trivial, only_block, terminator_of, yielded};
use tessir_core_dialects::scf;
use tessir_core_dialects::scf::{ExecuteRegionOp, ForOp, ForallOp, IfOp, IndexSwitchOp, ParallelOp, WhileOp};
use tessir_engine::arena::ValueList;
use tessir_engine::interned::{AttrKind, NamedAttr};
use tessir_engine::math::ApInt;
use tessir_engine::pass::PassOption;
use tessir_engine::*;
use tessir_llvm_dialects::llvm;

use tessir_core_systems::scf::loop_forms::{emit_in_range, first_arguments, forall_to_parallel, parallel_to_for};

/// Turns loops and conditionals into blocks and branches.
pub static CONVERT_SCF_TO_CF: PassDef =
    PassDef::per_body("convert-scf-to-cf", "Turn loops and conditionals into branches", run)
        .builds(&[&scf::DIALECT, &llvm::DIALECT])
        .options(&[&ROLLBACK]);

static ROLLBACK: PassOption<bool> =
    PassOption::new("allow-pattern-rollback", "true", "Has no effect: this pass never undoes a step");

/// The kind of `op`, if its regions cannot have several blocks.
fn single_block_kind(ir: &Body, op: Op) -> Option<&'static OpDef> {
    Some(op.def(ir)).filter(|def| def.traits.intersects(Traits::SINGLE_BLOCK | Traits::GRAPH))
}

fn run(pass: &mut BodyContext<'_>) -> Result {
    let cx = pass.cx();
    let owner = pass.owner();
    let ir = &mut *pass.ir;
    let owner = single_block_kind(owner.ir, owner.op);
    super::stack::reclaim(cx, ir);
    let mut pending: Vec<Block> = ir.roots().flat_map(|region| region.blocks(ir)).collect();
    while let Some(block) = pending.pop() {
        let mut next = block.last(ir);
        while let Some(op) = next {
            next = op.prev(ir);
            if op.local_regions(ir).len() == 0 {
                continue;
            }
            if !std::ptr::eq(op.def(ir).dialect(), &scf::DIALECT) {
                pending.extend(op.local_regions(ir).flat_map(|region| region.blocks(ir)));
                continue;
            }
            if let Some(parent) = block.parent(ir).map_or(owner, |parent| single_block_kind(ir, parent)) {
                let name = parent.name();
                return Err(op.error(
                    ir,
                    format_args!(
                        "cannot become branches in '{name}', which takes one block; \
                    lower that first, or wrap this in 'scf.execute_region'"
                    ),
                ));
            }
            let after = op.next(ir);
            if !lower(op, &mut Builder::before(cx, ir, op), &mut pending)? {
                next = after.map_or_else(|| block.last(ir), |after| after.prev(ir));
            }
        }
    }
    Ok(())
}

/// Lowers `op`, and adds the blocks that it held to `pending`. Returns false if it has only become other `scf` ops.
fn lower(op: Op, b: &mut Builder<'_>, pending: &mut Vec<Block>) -> Result<bool> {
    if let Some(op) = op.cast::<ForOp>(b) {
        pending.push(lower_for(op, b));
        return Ok(true);
    } else if let Some(op) = op.cast::<ParallelOp>(b) {
        parallel_to_for(op, b);
        return Ok(false);
    } else if let Some(op) = op.cast::<ForallOp>(b) {
        return forall_to_parallel(op, b).map(|_| false);
    }
    pending.extend(op.regions(b).flat_map(|region| region.blocks(b)));
    if let Some(op) = op.cast::<IfOp>(b) {
        lower_if(op, b);
    } else if let Some(op) = op.cast::<WhileOp>(b) {
        lower_while(op, b, pending);
    } else if let Some(op) = op.cast::<IndexSwitchOp>(b) {
        lower_switch(op, b);
    } else if let Some(op) = op.cast::<ExecuteRegionOp>(b) {
        op.inline_as_branches(b);
    }
    Ok(true)
}

/// Moves the ops after `op` to a block of their own.
fn split_after(ir: &mut Body, op: Op) -> Block {
    ir.split_block(Position::after(ir, op))
}

/// Gives `block` an argument for each result of `op`.
fn receive_results(ir: &mut Body, op: Op, block: Block) -> ValueList {
    op.results(ir).type_list().into_iter().map(|ty| ir.add_arg(block, ty, op.location(ir))).collect()
}

/// Moves `block` before `next`, and makes it branch to `target` with what it yields.
fn link(b: &mut Builder<'_>, block: Block, next: Block, target: Block) -> BranchOp {
    let end = terminator_of(b, block);
    let values = yielded(b, block).to_list();
    b.erase(end);
    b.move_block_before(block, next);
    BranchOp::build(&mut b.at(Position::End(block)), &values, target)
}

/// LLVM looks for the annotations of a loop on its back edge.
fn keep_annotations(ir: &mut Body, op: Op, back_edge: Op) {
    let is_annotation = |entry: &&NamedAttr| match entry.value.kind(ir) {
        AttrKind::Dialect(def, _) => std::ptr::eq(def.dialect(), &llvm::DIALECT),
        AttrKind::Opaque(dialect, ..) => dialect.is(ir, llvm::DIALECT.name()),
        _ => false,
    };
    let kept: Vec<NamedAttr> = op.attrs(ir).iter().filter(is_annotation).copied().collect();
    if !kept.is_empty() {
        ir.set_attr_dict(back_edge, Some(Attr::dict(ir, &kept)));
    }
}

/// Returns the block that holds the body's ops.
fn lower_for(op: ForOp, b: &mut Builder<'_>) -> Block {
    let header = op.body_block(b);
    let end = op.yield_op(b);
    let counter = op.induction_var(b);
    let step = op.step(b);
    let results = op.iter_args(b).to_list();
    let start = Position::start(b, header);
    let exit = split_after(b, *op);
    b.move_block_before(header, exit);
    let body = b.split_block(start);
    let at_end = &mut b.at(Position::End(body));
    let values: ValueList = std::iter::once(AddIOp::emit(at_end, counter, step)).chain(end.values(at_end)).collect();
    let back_edge = BranchOp::build(at_end, &values, header);
    keep_annotations(b, *op, *back_edge);
    b.erase(*end);
    let in_header = &mut b.at(Position::End(header));
    let in_range = emit_in_range(op, in_header, counter);
    CondBranchOp::build(in_header, in_range, &[], &[], body, exit);
    let first = first_arguments(op, b);
    BranchOp::build(b, &first, header);
    b.replace_op(*op, &results);
    body
}

fn lower_if(op: IfOp, b: &mut Builder<'_>) {
    // The fold removes a negation of the condition.
    b.try_fold(*op);
    let rest = split_after(b, *op);
    let join = if op.results(b).is_empty() { rest } else { b.insert_block_before(rest, &[]) };
    if join != rest {
        BranchOp::build(&mut b.at(Position::End(join)), &[], rest);
    }
    let results = receive_results(b, *op, join);
    let condition = op.condition(b);
    let then_block = op.then_block(b);
    let else_block = op.else_block(b);
    for block in std::iter::once(then_block).chain(else_block) {
        link(b, block, join, join);
    }
    CondBranchOp::build(b, condition, &[], &[], then_block, else_block.unwrap_or(join));
    b.replace_op(*op, &results);
}

fn lower_while(op: WhileOp, b: &mut Builder<'_>, pending: &mut Vec<Block>) {
    let before = op.before_block(b);
    let after = op.after_block(b);
    let test = op.condition_op(b);
    let condition = test.condition(b);
    let values = test.args(b).to_list();
    let inits = op.inits(b).to_list();
    let exit = split_after(b, *op);
    b.move_block_before(before, exit);
    // A second region that only passes its arguments on needs no block.
    let is_do_while = is_trivial(b, after) && yielded(b, after).eq(after.args(b));
    let branch = CondBranchOp::build(
        &mut b.at(Position::End(before)),
        condition,
        &values,
        &[],
        if is_do_while { before } else { after },
        exit,
    );
    b.erase(*test);
    let back_edge = if is_do_while { *branch } else { *link(b, after, exit, before) };
    pending.pop_if(|_| is_do_while);
    keep_annotations(b, *op, back_edge);
    BranchOp::build(b, &inits, before);
    b.replace_op(*op, &values);
}

fn lower_switch(op: IndexSwitchOp, b: &mut Builder<'_>) {
    let join = split_after(b, *op);
    let default = only_block(b, op.default_region(b));
    let selector = op.arg(b);
    let case = |(&value, region): (&i64, Region)| (ApInt::from_i64(64, value), only_block(b, region), ValueList::new());
    let cases: SmallVec<[(ApInt, Block, ValueList); 4]> =
        op.cases(b).iter().zip(op.case_regions(b)).map(case).collect();
    let results = receive_results(b, *op, join);
    for block in cases.iter().map(|case| case.1).chain([default]) {
        link(b, block, join, join);
    }
    let selector = IndexCastOp::emit(b, Type::I64, selector);
    SwitchOp::with_cases(b, selector, (default, &[]), &cases);
    b.replace_op(*op, &results);
}
