//! The passes that do away with `tensor.empty` before bufferization.

use tessir_core_dialects::destination::tied_init;
use tessir_core_dialects::promises::HasSubsets;
use tessir_engine::*;
use tessir_tensor_dialects::bufferization::{self, AllocTensorOp};
use tessir_tensor_dialects::tensor::{self, CastOp, EmptyOp, cast_to};

use crate::tensor::{SubsetInsertion, promised};

/// Where a tensor is computed in a `tensor.empty` and then inserted somewhere, computes it in that place instead.
pub static ELIMINATE_EMPTY_TENSORS: PassDef =
    PassDef::per_body("eliminate-empty-tensors", "Compute a tensor in the place where it is inserted", eliminate)
        .builds(&[&tensor::DIALECT]);

/// Replaces each `tensor.empty` by a `bufferization.alloc_tensor`.
pub static EMPTY_TENSOR_TO_ALLOC_TENSOR: PassDef =
    PassDef::per_body("empty-tensor-to-alloc-tensor", "Make each empty tensor an allocation of its own", allocate)
        .builds(&[&bufferization::DIALECT]);

fn allocate(pass: &mut BodyContext<'_>) -> Result {
    let empties: Vec<EmptyOp> = pass.ir.walk().filter_map(|op| op.cast(pass.ir)).collect();
    for empty in empties {
        allocate_empty(empty, &mut Builder::before(pass.cx(), pass.ir, *empty));
    }
    Ok(())
}

/// Replaces `empty` by a `bufferization.alloc_tensor`, which is built at the builder's position.
pub fn allocate_empty(empty: EmptyOp, b: &mut Builder<'_>) -> AllocTensorOp {
    let ty = empty.result(b).ty(b);
    let sizes = empty.dynamic_sizes(b).to_list();
    let allocation = AllocTensorOp::build(b, ty, &sizes, None, None);
    b.replace_op_with(*empty, *allocation);
    allocation
}

fn eliminate(pass: &mut BodyContext<'_>) -> Result {
    let mut insertions = Vec::new();
    for op in pass.ir.walk().filter(|op| op.operands(pass.ir).types().any(|ty| ty.is_tensor(pass.ir))) {
        insertions.extend(promised::<SubsetInsertion, HasSubsets>(pass.ir, op)?.map(|&insertion| (op, insertion)));
    }
    if insertions.is_empty() {
        return Ok(());
    }
    // No block is added or moved.
    let dominance = Dominance::new(pass.ir);
    let mut traced = HashSet::default();
    for (op, insertion) in insertions {
        let start = Use { op, index: (insertion.source)(pass.ir, op) };
        let Some((empty, used)) = trace_to_empty(pass.ir, start, &mut traced) else { continue };
        let Some(inputs) = (insertion.extraction_inputs)(pass.ir, op) else { continue };
        let is_ready = |&at: &Op| inputs.iter().all(|&input| dominance.value_dominates(pass.ir, input, at, false));
        let outside = used.op.parent(pass.ir).filter(|&parent| super::survey::is_wrapper(pass.ir, parent));
        let Some(at) = Some(outside.unwrap_or(used.op)).filter(|at| used.op != op && is_ready(at)) else { continue };
        let b = &mut Builder::before(pass.cx(), pass.ir, at);
        b.location = empty.location(b);
        let ty = empty.result(b).ty(b);
        if !CastOp::is_valid(b, op.operand(b, start.index).ty(b), ty) {
            continue;
        }
        let part = (insertion.build_extraction)(b, op);
        if CastOp::is_valid(b, part.ty(b), ty) {
            let part = cast_to(b, part, ty);
            b.set_operand(used.op, used.index, part);
        }
        if empty.is_unused(b) {
            b.erase(*empty);
        }
    }
    Ok(())
}

/// The `tensor.empty` in whose buffer the operand `used` is computed, and the use of it. `traced` has the values that
/// other insertions have claimed.
fn trace_to_empty(ir: &Body, mut used: Use, traced: &mut HashSet<Value>) -> Option<(EmptyOp, Use)> {
    loop {
        let value = used.op.operand(ir, used.index);
        if let Some(empty) = value.defined_by::<EmptyOp>(ir) {
            return Some((empty, used));
        }
        let op = value.defining_op(ir).filter(|_| value.ty(ir).is_tensor(ir) && traced.insert(value))?;
        if super::survey::is_wrapper(ir, op) {
            used = Use { op: op.region(ir, 0).entry(ir)?.last(ir)?, index: value.position(ir) };
            continue;
        }
        let index = if op.is::<CastOp>(ir) {
            0
        } else {
            tied_init(ir, value)?;
            super::interface::tied_results(ir, op).nth(value.position(ir))?.0
        };
        used = Use { op, index };
    }
}
