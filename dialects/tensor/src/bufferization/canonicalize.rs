//! The folds and patterns of all ops but `bufferization.dealloc`.

use tessir_core_dialects::memref;
use tessir_engine::interfaces::EffectKind;
use tessir_engine::{Body, Builder, Folded, Folder, Op, Type, Value};

use super::{CloneOp, MaterializeInDestinationOp, ToBufferOp, ToTensorOp, cast_or_copy};
pub(super) use crate::tensor::canonicalize::elements::make_sizes_static;
use crate::tensor::{CastOp, absorb_casts, sharper};

/// How many uses or ops are searched for the end of a buffer.
const FARTHEST: usize = 256;

/// Nothing can have written the buffer of a tensor right after the op that gave it.
pub(super) fn fold_to_tensor(op: ToTensorOp, f: &mut Folder<'_>) -> Option<Folded> {
    let maker = op.buffer(f).defined_by::<ToBufferOp>(f).filter(|maker| maker.next(f) == Some(*op))?;
    Some(maker.tensor(f)).filter(|tensor| tensor.ty(f) == op.result(f).ty(f)).map(Folded::from)
}

pub(super) fn fold_to_buffer(op: ToBufferOp, f: &mut Folder<'_>) -> Option<Folded> {
    let buffer = op.tensor(f).defined_by::<ToTensorOp>(f)?.buffer(f);
    (buffer.ty(f) == op.buffer(f).ty(f)).then(|| buffer.into())
}

/// The buffer of a tensor that came from one is that, in the type that is wanted.
pub(super) fn reuse_buffer(op: ToBufferOp, b: &mut Builder<'_>) -> Option<()> {
    let buffer = op.tensor(b).defined_by::<ToTensorOp>(b)?.buffer(b);
    let ty = op.buffer(b).ty(b);
    let new = cast_or_copy(b, buffer, ty)?;
    b.replace_op(*op, &[new]);
    Some(())
}

/// Casts the buffer, and not the tensor.
pub(super) fn buffer_before_cast(op: ToBufferOp, b: &mut Builder<'_>) -> Option<()> {
    let cx = b.cx();
    let source = op.tensor(b).defined_by::<CastOp>(b)?.source(b);
    let old = op.buffer(b).ty(b);
    let layout = old.as_memref(cx).and_then(|memref| memref.layout);
    let ty = Type::memref(cx, source.ty(b).shape(cx)?, old.element(cx)?, layout, old.memory_space(cx));
    memref::CastOp::is_valid(cx, ty, old).then_some(())?;
    let is_read_only = op.read_only(b);
    let buffer = ToBufferOp::build(b, ty, source).set_read_only(b, is_read_only).buffer(b);
    let cast = memref::CastOp::emit(b, old, buffer);
    b.replace_op(*op, &[cast]);
    Some(())
}

/// Takes the operands from before casts that forget, unless they then disagree.
pub(super) fn materialize_before_casts(op: MaterializeInDestinationOp, b: &mut Builder<'_>) -> Option<()> {
    let [source, dest] = [op.source(b), op.dest(b)].map(|operand| sharper(b, operand).unwrap_or(operand).ty(b));
    memref::may_match(source.shape(b)?, dest.shape(b)?).then(|| absorb_casts(*op, b))?
}

pub(super) fn fold_clone(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    memref::fold_casts_if(op, f, |_, _, _| true)
}

/// The op that frees `buffer`, if there is one. `None` if there may be several.
fn freeing_op(ir: &Body, buffer: Value) -> Option<Option<Op>> {
    let frees = |user: &Op| {
        let mut frees = false;
        user.own_effects(ir, &mut |effect| frees |= effect.kind == EffectKind::Free && effect.value == Some(buffer));
        frees
    };
    buffer.users(ir).nth(FARTHEST).is_none().then_some(())?;
    let mut ops = buffer.users(ir).filter(frees);
    let first = ops.next();
    (ops.next().is_none() && first.is_none_or(|op| op.results(ir).is_empty())).then_some(first)
}

/// Uses a buffer in place of its clone, where one of the two is freed next in the block and the other is not.
pub(super) fn remove_clone(op: CloneOp, b: &mut Builder<'_>) -> Option<()> {
    let clone = op.output(b);
    if clone.is_unused(b) {
        b.erase(*op);
        return Some(());
    }
    let source = op.input(b);
    let ty = clone.ty(b);
    memref::CastOp::keeps_layout(b, source.ty(b), ty).then_some(())?;
    let ends = [freeing_op(b, clone)?, freeing_op(b, source)?];
    let blocks = ends.map(|end| end.and_then(|end| end.block(b)));
    (blocks[0] != blocks[1]).then_some(())?;
    let needless = ends.into_iter().flatten().find(|end| end.block(b) == op.block(b))?;
    let may_free = |between: &Op| {
        let mut frees = false;
        between.walk(b).for_each(|inner| _ = inner.own_effects(b, &mut |e| frees |= e.kind == EffectKind::Free));
        frees
    };
    let following = std::iter::successors(op.next(b), |between| between.next(b));
    following.take(FARTHEST).find(may_free).filter(|&first| first == needless)?;
    let new = if source.ty(b) == ty { source } else { memref::CastOp::emit(b, ty, source) };
    b.replace_op(*op, &[new]);
    b.erase(needless);
    Some(())
}
