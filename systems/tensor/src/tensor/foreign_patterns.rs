//! The canonicalization patterns of `scf` and `memref` ops that need `tensor` or `bufferization`.

use tessir_core_dialects::memref::{self, out_of_bounds};
use tessir_core_dialects::regions::{inline_yielding, with_results};
use tessir_core_dialects::scf::{self, ForOp, ForallOp};
use tessir_core_dialects::{destination, mixed};
use tessir_engine::arena::ValueList;
use tessir_engine::{Attr, Block, Body, Builder, Extension, Op, OpKind, Position, Type, Value};
use tessir_tensor_dialects::bufferization::{self, ToBufferOp};
use tessir_tensor_dialects::tensor::{self, CastOp, InsertSliceOp, SliceOp, cast_to, only_forgets, shape_of, sharper};

/// How many ops or uses a pattern looks at.
const FARTHEST: usize = 256;

pub(super) fn scf_extension() -> Extension {
    Extension::new("scf-tensor-patterns").needs(&[&scf::DIALECT, &tensor::DIALECT]).run(|changes| {
        changes.attach_pattern(ForOp::DEF, "carry_before_cast", |op, b| carry_before_cast(ForOp::wrap(op), b));
        changes.attach_pattern(ForallOp::DEF, "run_once", |op, b| run_once(ForallOp::wrap(op), b));
        changes.attach_pattern(ForallOp::DEF, "share_before_cast", |op, b| share_before_cast(ForallOp::wrap(op), b));
        Ok(())
    })
}

pub(super) fn memref_extension() -> Extension {
    Extension::new("memref-bufferization-patterns").needs(&[&bufferization::DIALECT]).run(|changes| {
        changes.attach_pattern(memref::DimOp::DEF, "dim_of_tensor", dim_of_tensor);
        changes.attach_pattern(memref::LoadOp::DEF, "load_from_tensor", load_from_tensor);
        Ok(())
    })
}

/// A tensor that `tensor` is known to have the shape of: a destination, the source of a cast, or the start of a loop.
fn shape_source(ir: &Body, tensor: Value, steps: &mut usize) -> Option<Value> {
    *steps = steps.checked_sub(1)?;
    let maker = tensor.defining_op(ir)?;
    let slot = tensor.position(ir);
    if let Some(inner) = maker.cast::<ForOp>(ir) {
        keeps_shape(ir, inner, slot, None, steps).then(|| inner.inits(ir).at(slot))
    } else if let Some(forall) = maker.cast::<ForallOp>(ir) {
        Some(forall.outputs(ir).at(slot))
    } else {
        maker.cast::<CastOp>(ir).map(|cast| cast.source(ir)).or_else(|| destination::tied_init(ir, tensor))
    }
}

fn keeps_shape(ir: &Body, op: ForOp, slot: usize, like: Option<Type>, steps: &mut usize) -> bool {
    let carried = op.iter_args(ir).at(slot);
    let mut tensor = op.yield_op(ir).operand(ir, slot);
    while tensor != carried && !like.is_some_and(|like| only_forgets(ir, tensor.ty(ir), like)) {
        let Some(source) = shape_source(ir, tensor, steps) else { return false };
        tensor = source;
    }
    true
}

/// Whether each iteration is known to yield in `slot` a tensor of the shape that it got.
pub(super) fn preserves_shape(ir: &Body, op: ForOp, slot: usize) -> bool {
    keeps_shape(ir, op, slot, None, &mut { FARTHEST })
}

/// Gives the argument of `body` at `position` the type `ty`, with a cast to the old one for the users that `select`
/// is true of.
fn retype_arg(b: &mut Builder<'_>, body: Block, position: usize, ty: Type, select: impl Fn(&Body, Op, usize) -> bool) {
    let arg = body.arg(b, position);
    let old = arg.ty(b);
    b.set_type(arg, ty);
    let start = Position::start(b, body);
    let cast = CastOp::build(&mut b.at(start), old, arg);
    let vague = cast.dest(b);
    b.replace_uses_if(arg, vague, |ir, used| used.op != *cast && select(ir, used.op, used.index));
}

/// Gives the results of `op` the types of its operands in `group`, with casts to the old ones.
fn retype_results(b: &mut Builder<'_>, op: Op, group: usize) {
    let types = op.operand_group(b, group).type_list();
    let old = op.results(b).type_list();
    let new = with_results(b, op, &types).results(b).to_list();
    let results: ValueList = new.into_iter().zip(old).map(|(new, old)| cast_to(b, new, old)).collect();
    b.replace_op(op, &results);
}

/// Carries a tensor from before a cast that forgets, if no iteration can change the sizes that were forgotten.
fn carry_before_cast(op: ForOp, b: &mut Builder<'_>) -> Option<()> {
    let (slot, source) = op.inits(b).enumerate().find_map(|(slot, init)| {
        let source = sharper(b, init).filter(|source| source.ty(b) != init.ty(b))?;
        op.result_at(b, slot).single_use(b)?;
        keeps_shape(b, op, slot, Some(source.ty(b)), &mut { FARTHEST }).then_some((slot, source))
    })?;
    let ty = source.ty(b);
    let body = op.body_block(b);
    retype_arg(b, body, 1 + slot, ty, |_, _, _| true);
    let end = *op.yield_op(b);
    let next = end.operand(b, slot);
    let next = CastOp::emit(&mut b.at(Position::Before(end)), ty, next);
    b.set_operand(end, slot, next);
    b.set_operand(*op, ForOp::INITS + slot, source);
    retype_results(b, *op, ForOp::INITS);
    Some(())
}

/// Shares the tensors from before casts that forget.
fn share_before_cast(op: ForallOp, b: &mut Builder<'_>) -> Option<()> {
    op.outputs(b).find_map(|output| sharper(b, output))?;
    let body = op.body_block(b);
    let rank = op.rank(b);
    let outputs: ValueList = op.outputs(b).map(|output| sharper(b, output).unwrap_or(output)).collect();
    let still_fits = |writer: Op| {
        SliceOp::of(b, writer).is_some_and(|writer| {
            let shape = shape_of(b, outputs[writer.whole(b).position(b) - rank]);
            out_of_bounds(shape, writer.statics(b)).is_none()
        })
    };
    op.combining_ops(b).all(still_fits).then_some(())?;
    let is_read = |ir: &Body, user: Op, index| {
        index != InsertSliceOp::DEST || !user.parent(ir).is_some_and(|parent| parent.is::<scf::InParallelOp>(ir))
    };
    for (slot, output) in outputs.iter().enumerate().rev() {
        let ty = output.ty(b);
        if ty != body.arg(b, rank + slot).ty(b) {
            retype_arg(b, body, rank + slot, ty, is_read);
        }
    }
    b.set_operand_group(*op, ForallOp::OUTPUTS, &outputs);
    retype_results(b, *op, ForallOp::OUTPUTS);
    Some(())
}

/// Replaces a loop with one iteration by its body and plain insertions, unless it is mapped to processors.
pub fn run_once(op: ForallOp, b: &mut Builder<'_>) -> Option<()> {
    (op.mapping(b).is_none_or(<[Attr]>::is_empty) && op.runs_once(b)).then_some(())?;
    let rank = op.rank(b);
    let slot_of = |writer: Op| SliceOp::of(b, writer).map(|writer| (writer, writer.whole(b).position(b) - rank));
    let writers: Vec<(SliceOp, usize)> = op.combining_ops(b).map(slot_of).collect::<Option<_>>()?;
    let body = op.body_block(b);
    let mut results = op.outputs(b).to_list();
    let [lower, ..] = op.bounds(b);
    let mut args = mixed::to_values(b, &lower);
    args.extend_from_slice(&results);
    let end = body.last(b)?;
    for (writer, slot) in writers {
        let source = writer.part(b);
        let slice = writer.slice(b);
        results[slot] =
            InsertSliceOp::with_slice(&mut b.at(Position::Before(end)), source, results[slot], &slice).result(b);
    }
    inline_yielding(b, body, Position::Before(*op), &args);
    b.replace_op(*op, &results);
    Some(())
}

/// A buffer has the sizes of the tensor that it holds.
fn dim_of_tensor(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let source = op.operand(b, memref::DimOp::SOURCE).defined_by::<ToBufferOp>(b)?.tensor(b);
    let index = op.operand(b, memref::DimOp::INDEX);
    let size = tensor::DimOp::emit(b, source, index);
    b.replace_op(op, &[size]);
    Some(())
}

/// Reads from a tensor and not from its buffer, if nothing may write that.
fn load_from_tensor(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let load = memref::LoadOp::wrap(op);
    let buffer = load.memref(b);
    let maker: ToBufferOp = buffer.defined_by(b)?;
    let only_reads =
        |(count, user): (usize, Op)| count < FARTHEST && (user.is::<memref::LoadOp>(b) || user.is::<memref::DimOp>(b));
    (maker.read_only(b) || buffer.users(b).enumerate().all(only_reads)).then_some(())?;
    let source = maker.tensor(b);
    let indices = load.indices(b).to_list();
    let element = tensor::ExtractOp::emit(b, source, &indices);
    b.replace_op(op, &[element]);
    Some(())
}
