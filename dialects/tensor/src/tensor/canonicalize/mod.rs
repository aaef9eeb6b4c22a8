//! The canonicalization patterns.

pub(crate) mod cast;
pub(super) mod concat;
pub(super) mod dim;
pub(crate) mod elements;
pub(super) mod pad;
pub(super) mod reshape;
pub(super) mod slice;

use tessir_engine::{Builder, Op, Type, Value};

use super::{CastOp, cast_to};

/// Replaces `op` by what `build` makes, of type `ty`, through a cast if that is not the op's type.
fn replace_as(op: Op, b: &mut Builder<'_>, ty: Type, build: impl FnOnce(&mut Builder<'_>) -> Value) -> Option<()> {
    let old = op.result_at(b, 0).ty(b);
    CastOp::is_valid(b, ty, old).then_some(())?;
    let new = build(b);
    let new = cast_to(b, new, old);
    b.replace_op(op, &[new]);
    Some(())
}

/// Gives the one result of `op` the type `ty`, with a cast to the old one for its users.
fn retype(op: Op, b: &mut Builder<'_>, ty: Type) {
    let result = op.result_at(b, 0);
    let old = result.ty(b);
    if ty != old {
        let new = tessir_core_dialects::regions::with_results(b, op, &[ty]).result_at(b, 0);
        let new = CastOp::emit(b, old, new);
        b.replace_op(op, &[new]);
    }
}
