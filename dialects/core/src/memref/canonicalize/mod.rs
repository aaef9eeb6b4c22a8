//! The canonicalization patterns.

pub(super) mod access;
pub(super) mod alloc;
pub(super) mod reshape;
pub(super) mod view;

use tessir_engine::arena::{ValueList, Values};
use tessir_engine::{Body, Builder, DYNAMIC, Op, Type, Value};

use super::CastOp;
use super::layout::{can_cast, ranked, reshaped};
use crate::mixed::StaticList;

/// Replaces `op` by what `build` makes, of type `ty`, through a cast if that is not the op's type.
fn replace_as(op: Op, b: &mut Builder<'_>, ty: Type, build: impl FnOnce(&mut Builder<'_>) -> Value) -> Option<()> {
    let old = op.result_at(b, 0).ty(b);
    if !can_cast(b, ty, old) {
        return None;
    }
    let new = build(b);
    let new = if ty == old { new } else { CastOp::emit(b, old, new) };
    b.replace_op(op, &[new]);
    Some(())
}

/// The type of `memref` with those of its dynamic `sizes` that are constants made static, and the sizes that remain.
fn with_constant_sizes(ir: &Body, memref: Value, mut sizes: Values<'_>) -> Option<(Type, ValueList)> {
    let constant = |size: Value| size.constant_i64(ir).filter(|&size| size >= 0);
    sizes.clone().find_map(constant)?;
    let memref = ranked(ir, memref);
    let rest = sizes.clone().filter(|&size| constant(size).is_none()).collect();
    let known = |&size: &i64| if size == DYNAMIC { sizes.next().and_then(constant).unwrap_or(DYNAMIC) } else { size };
    Some((reshaped(ir, memref, &memref.shape.iter().map(known).collect::<StaticList>()), rest))
}
