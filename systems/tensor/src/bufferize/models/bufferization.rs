//! The ops that stand between tensors and buffers.

use tessir_core_dialects::memref::{CopyOp, DeallocOp};
use tessir_engine::{Body, Op, OpKind, Result, Use};
use tessir_tensor_dialects::bufferization::{
    AllocTensorOp, DeallocTensorOp, MaterializeInDestinationOp, ToBufferOp, ToTensorOp,
};

use super::Models;
use crate::bufferize::options::Options;
use crate::bufferize::program::Role;
use crate::bufferize::{Behaviour, Bufferizable, Rewriter};

pub(super) static MODELS: Models = &[
    (AllocTensorOp::DEF, Bufferizable::new(describe_alloc, rewrite_alloc)),
    (DeallocTensorOp::DEF, Bufferizable::new(|_, does| does.ignores_contents(0), rewrite_dealloc)),
    (MaterializeInDestinationOp::DEF, Bufferizable::new(describe_materialize, rewrite_materialize)),
    (ToBufferOp::DEF, Bufferizable::new(describe_to_buffer, rewrite_to_buffer)),
    (ToTensorOp::DEF, Bufferizable::new(describe_to_tensor, rewrite_to_tensor)),
];

fn describe_alloc(op: Op, does: &mut Behaviour<'_>) {
    let op = AllocTensorOp::wrap(op);
    if op.copy(does).is_none() {
        does.leaves_undefined(op.result(does));
    }
}

fn rewrite_alloc(op: Op, r: &mut Rewriter<'_>) -> Result {
    let alloc = AllocTensorOp::wrap(op);
    let ty = alloc.result(r).ty(r);
    let sizes = alloc.dynamic_sizes(r).to_list();
    let buffer = match (alloc.copy(r), alloc.memory_space(r)) {
        (Some(source), None) => r.duplicate(source, true)?,
        (Some(source), space) => r.duplicate_in(source, true, space)?,
        (None, None) => r.allocate(ty, &sizes)?,
        (None, space) => r.allocate_in(ty, &sizes, space),
    };
    r.replace(op, &[buffer]);
    Ok(())
}

fn rewrite_dealloc(op: Op, r: &mut Rewriter<'_>) -> Result {
    r.morph(op, DeallocOp::DEF, &[]);
    Ok(())
}

fn describe_materialize(op: Op, does: &mut Behaviour<'_>) {
    if let Some(result) = MaterializeInDestinationOp::wrap(op).result(does) {
        does.overwrites(MaterializeInDestinationOp::DEST, result);
        does.set_role(MaterializeInDestinationOp::DEST, Role::Fixed);
    }
}

fn rewrite_materialize(op: Op, r: &mut Rewriter<'_>) -> Result {
    let materialize = MaterializeInDestinationOp::wrap(op);
    let source = materialize.source(r);
    let dest = materialize.dest(r);
    if !r.is_idle {
        CopyOp::build(r, source, dest);
    }
    let result = materialize.result(r).map(|_| dest);
    r.replace(op, result.as_slice());
    Ok(())
}

fn describe_to_buffer(op: Op, does: &mut Behaviour<'_>) {
    does.accesses(0, true, !ToBufferOp::wrap(op).read_only(does));
    does.set_role(0, Role::Escapes);
}

fn rewrite_to_buffer(op: Op, r: &mut Rewriter<'_>) -> Result {
    let source = op.operand(r, 0);
    if source.ty(r).is_memref(r) {
        let buffer = r.convert(source, op.result_at(r, 0).ty(r))?;
        r.replace(op, &[buffer]);
    }
    Ok(())
}

/// Without `restrict`, other ops may write the memref while the tensor is needed, so the tensor is a copy. Partial
/// bufferization leaves such ops between its steps, and copies before each write.
fn is_view(op: ToTensorOp, ir: &Body, options: &Options<'_>) -> bool {
    op.restrict(ir) || options.copies_before_write
}

fn describe_to_tensor(op: Op, does: &mut Behaviour<'_>) {
    let op = ToTensorOp::wrap(op);
    if is_view(op, does, does.options) {
        does.borrows(op.result(does), op.writable(does));
    }
}

fn rewrite_to_tensor(op: Op, r: &mut Rewriter<'_>) -> Result {
    let conversion = ToTensorOp::wrap(op);
    let tensor = conversion.result(r);
    let is_kept = |used: &Use| r.kept.is_some_and(|kept| kept.contains(used.op));
    let uses: Vec<Use> = tensor.uses(r).filter(|used| !is_kept(used)).collect();
    let mut buffer = conversion.buffer(r);
    if !uses.is_empty() && !is_view(conversion, r, r.options) {
        buffer = r.duplicate(buffer, true)?;
    }
    for used in uses {
        r.set_operand(used.op, used.index, buffer);
    }
    r.removable.push(op);
    Ok(())
}
