//! Rewrites one kind of loop as another.

use tessir_core_dialects::arith::{AddIOp, CmpIOp, CmpIPredicate};
use tessir_core_dialects::regions::{inline_yielding, terminator_of};
use tessir_core_dialects::scf::{ConditionOp, ForOp, ForallOp, ParallelOp, ReduceOp, WhileOp, YieldOp};
use tessir_core_dialects::{mixed, scf};
use tessir_engine::arena::ValueList;
use tessir_engine::rewrite::Greedy;
use tessir_engine::*;

/// Turns each `scf.for` into an `scf.while` that carries the counter.
pub static SCF_FOR_TO_WHILE: PassDef = PassDef::per_body("scf-for-to-while", "Turn scf.for into scf.while", |pass| {
    Greedy::new(Patterns::new().add(for_to_while)).run(pass.cx(), pass.ir);
    Ok(())
})
.builds(&[&scf::DIALECT]);

/// Turns each `scf.forall` without shared outputs into a nest of `scf.for`.
pub static SCF_FORALL_TO_FOR: PassDef =
    PassDef::per_body("scf-forall-to-for", "Turn scf.forall into nested scf.for", |pass| {
        for_each_forall(pass, |op, b| {
            if let Some(parallel) = forall_to_parallel(op, b)? {
                parallel_to_for(parallel, b);
            }
            Ok(())
        })
    })
    .builds(&[&scf::DIALECT]);

/// Turns each `scf.forall` without shared outputs into an `scf.parallel`.
pub static SCF_FORALL_TO_PARALLEL: PassDef =
    PassDef::per_body("scf-forall-to-parallel", "Turn scf.forall into scf.parallel", |pass| {
        for_each_forall(pass, |op, b| forall_to_parallel(op, b).map(drop))
    })
    .builds(&[&scf::DIALECT]);

/// Turns each `scf.parallel` into a nest of `scf.for`.
pub static SCF_PARALLEL_FOR_TO_NESTED_FORS: PassDef =
    PassDef::per_body("scf-parallel-for-to-nested-fors", "Turn scf.parallel into nested scf.for", |pass| {
        let loops: Vec<ParallelOp> = pass.ir.walk().filter_map(|op| op.cast(pass.ir)).collect();
        loops.into_iter().for_each(|op| parallel_to_for(op, &mut Builder::before(pass.cx(), pass.ir, *op)));
        Ok(())
    })
    .builds(&[&scf::DIALECT]);

fn for_each_forall(pass: &mut BodyContext<'_>, rewrite: fn(ForallOp, &mut Builder<'_>) -> Result) -> Result {
    let loops: Vec<ForallOp> = pass.ir.walk().filter_map(|op| op.cast(pass.ir)).collect();
    loops.into_iter().try_for_each(|op| rewrite(op, &mut Builder::before(pass.cx(), pass.ir, *op)))
}

/// Builds the test that `op` makes before each iteration.
pub fn emit_in_range(op: ForOp, b: &mut Builder<'_>, counter: Value) -> Value {
    let upper = op.upper_bound(b);
    let predicate = if op.unsigned_cmp(b) { CmpIPredicate::Ult } else { CmpIPredicate::Slt };
    CmpIOp::emit(b, counter, upper, predicate)
}

/// The first values of the arguments of the body of `op`.
pub fn first_arguments(op: ForOp, ir: &Body) -> ValueList {
    std::iter::once(op.lower_bound(ir)).chain(op.inits(ir)).collect()
}

fn for_to_while(op: ForOp, b: &mut Builder<'_>) -> Option<()> {
    let body = op.body_block(b);
    let end = op.yield_op(b);
    let counter = op.induction_var(b);
    let step = op.step(b);
    let types = body.args(b).type_list();
    let inits = first_arguments(op, b);
    let attrs = op.attr_dict(b);
    let new = WhileOp::build(b, &types, &inits);
    let before = new.before(b);
    let after = new.after(b);
    let unsigned = op.prop(b, ForOp::UNSIGNED_CMP);
    b.set_attr_dict(*new, attrs);
    b.set_attr(*new, "unsignedCmp", unsigned);
    let header = b.append_block(before, &types);
    let args = header.args(b).to_list();
    let in_header = &mut b.at(Position::End(header));
    let in_range = emit_in_range(op, in_header, args[0]);
    ConditionOp::build(in_header, in_range, &args);
    b.move_block_to_end(body, after);
    let start = Position::start(b, body);
    let next = AddIOp::emit(&mut b.at(start), counter, step);
    let values: ValueList = std::iter::once(next).chain(end.values(b)).collect();
    b.set_operands(*end, &values);
    let results = new.results(b).slice(1..).to_list();
    b.replace_op(*op, &results);
    Some(())
}

/// Replaces `op` by a parallel loop, which is returned; or by its body, if it has no counters.
pub fn forall_to_parallel(op: ForallOp, b: &mut Builder<'_>) -> Result<Option<ParallelOp>> {
    if !op.outputs(b).is_empty() {
        return Err(op.error(b, "has shared outputs, so it cannot become a plain loop; bufferize it first"));
    }
    let body = op.body_block(b);
    if op.rank(b) == 0 {
        inline_yielding(b, body, Position::Before(*op), &[]);
        b.erase(*op);
        return Ok(None);
    }
    let [lower, upper, steps] = op.bounds(b).map(|list| mixed::to_values(b, &list));
    let new = ParallelOp::build(b, &[], &lower, &upper, &steps, &[]);
    let region = new.body_region(b);
    let end = terminator_of(b, body);
    let mapping = op.prop(b, ForallOp::MAPPING);
    b.set_attr(*new, "mapping", mapping);
    b.move_block_to_end(body, region);
    ReduceOp::build(&mut b.at(Position::End(body)), &[], 0);
    b.erase_ops(&[end, *op]);
    Ok(Some(new))
}

/// Replaces `op` by a nest of `scf.for` that carries the partial results of its reductions.
pub fn parallel_to_for(op: ParallelOp, b: &mut Builder<'_>) {
    let body = op.body_block(b);
    let reduce = op.reduce_op(b);
    let mut b = b.at(Position::Before(*op));
    let mut carried = op.inits(&b).to_list();
    let mut counters = ValueList::new();
    let mut results = ValueList::new();
    for index in 0..op.steps(&b).len() {
        let [lower, upper, step] = [op.lower_bounds(&b), op.upper_bounds(&b), op.steps(&b)].map(|list| list.at(index));
        let level = ForOp::with_body(&mut b, lower, upper, step, &carried);
        let finals = level.results(&b).to_list();
        if index == 0 {
            results = finals;
        } else {
            YieldOp::build(&mut b, &finals);
        }
        counters.push(level.induction_var(&b));
        carried = level.iter_args(&b).to_list();
        b.position = Position::End(level.body_block(&b));
    }
    let innermost = b.position;
    b.inline_block(body, innermost, &counters);
    let combined = reduce.inline_into(&mut b, &carried);
    YieldOp::build(&mut b, &combined);
    b.replace_op(*op, &results);
}
