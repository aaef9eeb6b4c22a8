//! `--expand-realloc` and `--memref-expand`: ops that have no direct lowering become ops that do.

use smallvec::smallvec;
use tessir_core_dialects::arith::{CmpIOp, CmpIPredicate, ConstantOp, IndexCastOp, MulIOp};
use tessir_core_dialects::memref::{
    AllocOp, CopyOp, DeallocOp, DimOp, LoadOp, ReallocOp, ReinterpretCastOp, ReshapeOp, Slice, SubViewOp,
};
use tessir_core_dialects::{memref, mixed, scf};
use tessir_engine::pass::PassOption;
use tessir_engine::rewrite::FoldResult;
use tessir_engine::{BodyContext, Builder, DYNAMIC, Op, OpKind, PassDef, Result, Type};

static EMIT_DEALLOCS: PassOption<bool> =
    PassOption::new("emit-deallocs", "true", "Free the old buffer after copying it");

/// `--expand-realloc`.
pub static EXPAND_REALLOC: PassDef =
    PassDef::per_body("expand-realloc", "Turn memref.realloc into an allocation and a copy", |pass| {
        let frees = *pass.option(&EMIT_DEALLOCS);
        rewrite_each(pass, |op, b| expand_realloc(op, b, frees))
    })
    .options(&[&EMIT_DEALLOCS])
    .builds(&[&memref::DIALECT, &scf::DIALECT]);

/// `--memref-expand`.
pub static MEMREF_EXPAND: PassDef =
    PassDef::per_body("memref-expand", "Turn memref.reshape to a known rank into memref.reinterpret_cast", |pass| {
        rewrite_each(pass, expand_reshape)
    })
    .builds(&[&memref::DIALECT]);

fn rewrite_each<T: OpKind>(pass: &mut BodyContext<'_>, rewrite: impl Fn(T, &mut Builder<'_>) -> Option<()>) -> Result {
    let ops: Vec<Op> = pass.ir.walk().filter(|op| op.is::<T>(pass.ir)).collect();
    for op in ops {
        rewrite(T::wrap(op), &mut Builder::before(pass.cx(), pass.ir, op));
    }
    Ok(())
}

/// A buffer that grows is copied to a new one; any other is viewed with its new size.
fn expand_realloc(op: ReallocOp, b: &mut Builder<'_>, frees: bool) -> Option<()> {
    let cx = b.cx();
    let source = op.source(b);
    let ty = op.result(b).ty(b);
    let dynamic_size = op.dynamic_result_size(b);
    let old = source.ty(b).shape(cx)?[0];
    let new = ty.as_memref(cx)?;
    let alignment = op.alignment(b);
    let first = |size: FoldResult| Slice {
        offsets: smallvec![mixed::index(cx, 0)],
        sizes: smallvec![size],
        strides: smallvec![mixed::index(cx, 1)],
    };
    let old_size = if old == DYNAMIC {
        let zero = ConstantOp::index(b, 0);
        DimOp::emit(b, source, zero).into()
    } else {
        mixed::index(cx, old)
    };
    let new_size = dynamic_size.map_or_else(|| mixed::index(cx, new.shape[0]), FoldResult::Value);
    let sizes = mixed::to_values(b, &[old_size, new_size]);
    let grows = CmpIOp::emit(b, sizes[0], sizes[1], CmpIPredicate::Ult);
    let copy = |b: &mut Builder<'_>| {
        // Where the types show that the buffer shrinks, no copy could be written, and this branch never runs.
        let part_type = SubViewOp::infer_type(cx, new, &first(old_size), &[]);
        let buffer = AllocOp::build(b, ty, dynamic_size.as_slice(), &[]).set_alignment(b, alignment).memref(b);
        if let Some(part_type) = part_type {
            let part = SubViewOp::with_slice(b, part_type, buffer, &first(old_size)).result(b);
            CopyOp::build(b, source, part);
        }
        if frees {
            DeallocOp::build(b, source);
        }
        [buffer]
    };
    let view = |b: &mut Builder<'_>| [ReinterpretCastOp::with_slice(b, ty, source, &first(new_size)).result(b)];
    let choice = scf::IfOp::with_branches(b, &[ty], grows, copy, view);
    b.replace_op_with(*op, *choice);
    Some(())
}

/// The pattern of [`MEMREF_EXPAND`].
pub fn expand_reshape(op: ReshapeOp, b: &mut Builder<'_>) -> Option<()> {
    let cx = b.cx();
    let source = op.source(b);
    let extents = op.shape(b);
    let ty = op.result(b).ty(b);
    // A `reinterpret_cast` cannot change the memory space.
    let shape = ty.shape(cx).filter(|_| ty.memory_space(cx) == source.ty(b).memory_space(cx))?;
    let mut slice = Slice { offsets: smallvec![mixed::index(cx, 0)], ..Slice::default() };
    let mut stride = mixed::index(cx, 1);
    for (dim, &known) in shape.iter().enumerate().rev() {
        let mut size = ConstantOp::index(b, if known == DYNAMIC { dim as i64 } else { known });
        if known == DYNAMIC {
            size = LoadOp::emit(b, extents, &[size]);
            size = if size.ty(b).is_index() { size } else { IndexCastOp::emit(b, Type::INDEX, size) };
        }
        slice.sizes.push(if known == DYNAMIC { size.into() } else { mixed::index(cx, known) });
        slice.strides.push(stride);
        stride = match mixed::statics(cx, &[stride])[0] {
            _ if dim == 0 => break,
            so_far if so_far != DYNAMIC && known != DYNAMIC => mixed::index(cx, so_far.wrapping_mul(known)),
            _ => {
                let so_far = mixed::to_value(b, stride);
                MulIOp::emit(b, so_far, size).into()
            }
        };
    }
    slice.sizes.reverse();
    slice.strides.reverse();
    slice.adopt_static(cx, ty);
    let cast = ReinterpretCastOp::with_slice(b, ty, source, &slice);
    b.replace_op_with(*op, *cast);
    Some(())
}
