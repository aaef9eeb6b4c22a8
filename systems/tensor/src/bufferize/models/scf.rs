//! Loops and conditionals.

use tessir_core_dialects::regions::with_results;
use tessir_core_dialects::scf::*;
use tessir_engine::{Op, OpKind, Result};

use super::{Models, READS};
use crate::bufferize::program::Relation;
use crate::bufferize::{Behaviour, Bufferizable, Rewriter};

pub(super) static MODELS: Models = &[
    (ConditionOp::DEF, Bufferizable::PASSES_VALUES),
    (ExecuteRegionOp::DEF, Bufferizable::PASSES_VALUES),
    (ForOp::DEF, Bufferizable::PASSES_VALUES),
    (IfOp::DEF, Bufferizable::PASSES_VALUES),
    (IndexSwitchOp::DEF, Bufferizable::PASSES_VALUES),
    (WhileOp::DEF, Bufferizable::PASSES_VALUES),
    (YieldOp::DEF, Bufferizable::PASSES_VALUES),
    (ForallOp::DEF, Bufferizable::new(describe_forall, rewrite_forall)),
    (InParallelOp::DEF, Bufferizable { is_wrapper: true, ..READS }),
];

fn describe_forall(op: Op, does: &mut Behaviour<'_>) {
    let ir = does.ir;
    let forall = ForallOp::wrap(op);
    let shared = forall.body_block(ir).args(ir).skip(forall.rank(ir));
    for ((output, argument), result) in op.operand_range(ir, ForallOp::OUTPUTS).zip(shared).zip(op.results(ir)) {
        does.updates(output, result);
        does.link(output, argument, Relation::Shared);
    }
}

fn rewrite_forall(op: Op, r: &mut Rewriter<'_>) -> Result {
    let forall = ForallOp::wrap(op);
    let outputs = forall.outputs(r).to_list();
    let block = forall.body_block(r);
    let rank = forall.rank(r);
    for (position, &output) in outputs.iter().enumerate() {
        let argument = block.arg(r, rank + position);
        r.replace_uses(argument, output);
    }
    r.erase_args(block, |position| position >= rank);
    r.set_operand_group(op, ForallOp::OUTPUTS, &[]);
    with_results(r, op, &[]);
    r.replace(op, &outputs);
    Ok(())
}
