//! The `tensor` dialect: making tensors, reading them, and deriving new ones from them. A tensor never changes.

mod build;
pub(crate) mod canonicalize;
mod fold;
mod ops;
mod shape;
mod slice;
mod verify;

use tessir_core_dialects::promises::{
    Bufferizes, HasPayloadReplacement, HasResultShapes, HasSubsets, HasValueBounds, promise,
};
use tessir_core_dialects::{affine, arith, complex};
use tessir_engine::interfaces::MaterializeConstant;
use tessir_engine::*;

pub use build::{cast_to, dim, dynamic_sizes, mixed_sizes};
pub use canonicalize::cast::{absorb_casts, sharpen_empty};
pub use fold::fold_operand_casts;
pub use ops::*;
pub use shape::{ANY_TENSOR, RANKED_TENSOR, only_forgets, shape_of, sharper, with_shape};
pub use slice::SliceOp;
pub use tessir_core_dialects::memref::{Dropped, Groups, Slice};

/// The dialect's descriptor.
pub static DIALECT: DialectDef = DialectDef::new("tensor")
    .ops(&[OPS])
    .depends_on(&[&affine::DIALECT, &arith::DIALECT, &complex::DIALECT])
    .implements(&[Implementation::of(&INLINE), Implementation::of(&MaterializeConstant(materialize))])
    .promises(&[
        promise::<HasValueBounds>(&DIALECT, "tensor-value-bounds"),
        promise::<Bufferizes>(&DIALECT, "tensor-bufferization"),
        promise::<HasResultShapes>(&DIALECT, "tensor-result-shapes"),
        promise::<HasPayloadReplacement>(&DIALECT, "tensor-payload-replacement"),
        promise::<HasSubsets>(&DIALECT, "tensor-subsets"),
        promise::<crate::HasTiling>(&DIALECT, "tensor-tiling"),
        promise_checks(CastOp::DEF),
        promise_checks(DimOp::DEF),
        promise_checks(ExtractOp::DEF),
        promise_checks(ExtractSliceOp::DEF),
        promise_checks(InsertOp::DEF),
    ]);

const fn promise_checks(op: &'static OpDef) -> Promise {
    Promise::new::<RuntimeChecks>(Subject::Op(op), "tensor-runtime-verification")
}

/// The regions of `tensor.generate` and `tensor.pad` have one block.
const INLINE: Inline = Inline { accepts: |site| site.is_straight(), ..Inline::ALWAYS };

fn materialize(b: &mut Builder<'_>, attr: Attr, ty: Type) -> Option<Value> {
    let dialect = if attr.as_array(b).is_some() { &complex::DIALECT } else { &arith::DIALECT };
    b.materialize(dialect, attr, ty)
}
