//! The `tensor` ops that become views of a buffer, or single accesses of it.

use std::ops::Range;

use tessir_core_dialects::memref::{self, CopyOp, SubViewOp};
use tessir_engine::interned::MemRefType;
use tessir_engine::{Context, DYNAMIC, Op, OpDef, OpKind, Result, Type, Value};
use tessir_tensor_dialects::tensor::*;

use super::Models;
use crate::bufferize::options::Layout;
use crate::bufferize::program::Role;
use crate::bufferize::{Behaviour, Bufferizable, Rewriter, layout};

pub(super) static MODELS: Models = &[
    (CastOp::DEF, Bufferizable::new(describe_cast, rewrite_cast)),
    (CollapseShapeOp::DEF, Bufferizable::new(describe_reshape, rewrite_collapse)),
    (DimOp::DEF, Bufferizable::new(describe_shape_query, |op, r| become_op(op, r, memref::DimOp::DEF))),
    (ExpandShapeOp::DEF, Bufferizable::new(describe_reshape, rewrite_expand)),
    (ExtractOp::DEF, Bufferizable::new(|_, _| {}, |op, r| become_op(op, r, memref::LoadOp::DEF))),
    (ExtractSliceOp::DEF, Bufferizable::new(|op, does| does.slices(0, op.result_at(does, 0)), rewrite_extract_slice)),
    (InsertOp::DEF, Bufferizable { rewrite: rewrite_insert, ..Bufferizable::DESTINATION_STYLE }),
    (InsertSliceOp::DEF, Bufferizable::new(describe_insert_slice, rewrite_insert_slice)),
    (ParallelInsertSliceOp::DEF, Bufferizable::new(describe_parallel_insert, rewrite_insert_slice)),
    (RankOp::DEF, Bufferizable::new(describe_shape_query, |op, r| become_op(op, r, memref::RankOp::DEF))),
    (ReshapeOp::DEF, Bufferizable::new(describe_reshape, rewrite_reshape)),
];

fn describe_shape_query(_: Op, does: &mut Behaviour<'_>) {
    does.ignores_contents(0);
}

fn describe_reshape(op: Op, does: &mut Behaviour<'_>) {
    does.reshapes(0, op.result_at(does, 0));
}

fn become_op(op: Op, r: &mut Rewriter<'_>, def: &'static OpDef) -> Result {
    r.morph(op, def, &[]);
    Ok(())
}

fn rewrite_insert(op: Op, r: &mut Rewriter<'_>) -> Result {
    let insert = InsertOp::wrap(op);
    let scalar = insert.scalar(r);
    let dest = insert.dest(r);
    let indices = insert.indices(r).to_list();
    memref::StoreOp::build(r, scalar, dest, &indices);
    r.replace(op, &[dest]);
    Ok(())
}

fn describe_cast(op: Op, does: &mut Behaviour<'_>) {
    let result = op.result_at(does, 0);
    if op.operand(does, 0).ty(does).shape(does).is_some() {
        does.forwards(0, result);
    } else {
        does.slices(0, result);
    }
}

fn rewrite_cast(op: Op, r: &mut Rewriter<'_>) -> Result {
    let source = op.operand(r, 0);
    let from = source.ty(r);
    let to = op.result_at(r, 0).ty(r);
    let ty = match from.as_memref(r).zip(to.shape(r)) {
        Some((from, shape)) => Type::memref(r, shape, from.element, from.layout, from.memory_space),
        None => layout::buffer_type(r, to, Layout::Dynamic, from.memory_space(r)),
    };
    let cast = r.cast(source, ty);
    r.replace(op, &[cast]);
    Ok(())
}

/// `buffer` and its type, or those of a copy if its layout has no strides or fails `suits`.
fn strided<'a>(
    r: &mut Rewriter<'a>,
    mut buffer: Value,
    suits: impl Fn(MemRefType<'_>, &[i64]) -> bool,
) -> Result<(Value, MemRefType<'a>)> {
    let cx: &'a Context = r.cx();
    let memref_of = |ty: Type| ty.as_memref(cx).expect("the op takes a ranked tensor");
    let memref = memref_of(buffer.ty(r));
    if !memref.has_identity_layout(cx) && !memref.strides_and_offset(cx).is_some_and(|own| suits(memref, &own.0)) {
        buffer = r.duplicate(buffer, true)?;
    }
    Ok((buffer, memref_of(buffer.ty(r))))
}

/// The view of `slice` of `buffer`, without the dimensions that are `dropped`.
pub(super) fn subview(r: &mut Rewriter<'_>, op: Op, buffer: Value, slice: &Slice, dropped: &[bool]) -> Result<Value> {
    let memref = buffer.ty(r).as_memref(r).filter(|memref| memref.strides_and_offset(r).is_some());
    let Some(memref) = memref else { return Err(op.error(r, "cannot slice a buffer whose layout has no strides")) };
    let ty = SubViewOp::infer_type(r, memref, slice, dropped);
    let ty = ty.ok_or_else(|| op.error(r, "names elements that are outside its tensor"))?;
    Ok(SubViewOp::with_slice(r, ty, buffer, slice).result(r))
}

fn rewrite_extract_slice(op: Op, r: &mut Rewriter<'_>) -> Result {
    let extraction = ExtractSliceOp::wrap(op);
    let (source, _) = strided(r, extraction.source(r), |_, _| true)?;
    let view = subview(r, op, source, &extraction.slice(r), &extraction.dropped_dims(r))?;
    r.removable.extend(view.defining_op(&r.b));
    r.replace(op, &[view]);
    Ok(())
}

/// Whether an insertion replaces every element of its destination.
fn covers_dest(op: Op, does: &Behaviour<'_>) -> bool {
    let insertion = SliceOp::of(does, op).expect("the op inserts a slice");
    let [offsets, sizes, strides] = insertion.statics(does);
    !sizes.contains(&DYNAMIC)
        && sizes == shape_of(does, insertion.whole(does))
        && offsets.iter().all(|&offset| offset == 0)
        && strides.iter().all(|&stride| stride == 1)
}

fn describe_insert_slice(op: Op, does: &mut Behaviour<'_>) {
    let result = op.result_at(does, 0);
    if covers_dest(op, does) {
        does.overwrites(InsertSliceOp::DEST, result);
    } else {
        does.updates(InsertSliceOp::DEST, result);
    }
}

fn describe_parallel_insert(op: Op, does: &mut Behaviour<'_>) {
    does.accesses(ParallelInsertSliceOp::DEST, !covers_dest(op, does), true);
    does.set_role(ParallelInsertSliceOp::DEST, Role::Commits);
}

fn rewrite_insert_slice(op: Op, r: &mut Rewriter<'_>) -> Result {
    let insertion = SliceOp::of(r, op).expect("the op inserts a slice");
    let part = insertion.part(r);
    let dest = insertion.whole(r);
    if !r.is_idle {
        let view = subview(r, op, dest, &insertion.slice(r), &insertion.dropped_dims(r))?;
        CopyOp::build(r, part, view);
    }
    let result = op.results(r).get(0).map(|_| dest);
    r.replace(op, result.as_slice());
    Ok(())
}

fn rewrite_expand(op: Op, r: &mut Rewriter<'_>) -> Result {
    let expand = ExpandShapeOp::wrap(op);
    let (source, memref) = strided(r, expand.src(r), |_, _| true)?;
    let groups = expand.reassociation(r);
    let ty = memref::ExpandShapeOp::infer_type(r, memref, &groups, shape_of(r, expand.result(r)));
    let sizes = expand.mixed_output_shape(r);
    let view = memref::ExpandShapeOp::with_sizes(r, ty, source, groups, &sizes).result(r);
    r.replace(op, &[view]);
    Ok(())
}

/// Whether the dimensions `group` are known to have no gaps between them.
fn is_contiguous(shape: &[i64], strides: &[i64], group: Range<usize>) -> bool {
    let dims: Vec<usize> = group.filter(|&dim| shape[dim] != 1).collect();
    dims.windows(2).all(|pair| {
        let inner = [strides[pair[1]], shape[pair[1]]];
        !inner.contains(&DYNAMIC) && inner[0].checked_mul(inner[1]) == Some(strides[pair[0]])
    })
}

fn rewrite_collapse(op: Op, r: &mut Rewriter<'_>) -> Result {
    let collapse = CollapseShapeOp::wrap(op);
    let groups = collapse.reassociation(r);
    let cx = r.cx();
    let (source, memref) = strided(r, collapse.src(r), |memref, strides| {
        groups.iter().all(|group| is_contiguous(memref.shape, strides, group.clone()))
            && memref::CollapseShapeOp::infer_type(cx, memref, &groups).is_some()
    })?;
    let ty = memref::CollapseShapeOp::infer_type(r, memref, &groups).expect("the groups have no gaps");
    let view = memref::CollapseShapeOp::emit(r, ty, source, groups);
    r.replace(op, &[view]);
    Ok(())
}

fn rewrite_reshape(op: Op, r: &mut Rewriter<'_>) -> Result {
    let reshape = ReshapeOp::wrap(op);
    let mut source = reshape.source(r);
    source = if source.ty(r).shape(r).is_some() {
        r.contiguous(source)?
    } else {
        // The type tells nothing of its layout.
        r.duplicate(source, true)?
    };
    let shape = reshape.shape(r);
    let ty = layout::buffer_type(r, reshape.result(r).ty(r), Layout::Identity, source.ty(r).memory_space(r));
    let view = memref::ReshapeOp::emit(r, ty, source, shape);
    r.replace(op, &[view]);
    Ok(())
}
