//! The extension `tensor-runtime-verification`: the checks of bounds and shapes.

use tessir_core_dialects::arith::{self, ConstantOp};
use tessir_core_dialects::{cf, scf};
use tessir_core_systems::memref::checks::{require_dimension, require_equal, require_indices, require_slice};
use tessir_engine::interfaces::CheckMessage;
use tessir_engine::{Builder, DYNAMIC, Extension, Op, OpKind, RuntimeChecks, Value};
use tessir_tensor_dialects::tensor::{self, CastOp, DimOp, ExtractOp, ExtractSliceOp, InsertOp, RankOp};

pub(super) fn extension() -> Extension {
    let extension = Extension::new("tensor-runtime-verification").needs(&[&tensor::DIALECT]);
    extension.generates(&[&arith::DIALECT, &cf::DIALECT, &scf::DIALECT]).run(|changes| {
        changes.attach(CastOp::DEF, RuntimeChecks(cast));
        changes.attach(DimOp::DEF, RuntimeChecks(dim));
        changes.attach(ExtractOp::DEF, RuntimeChecks(access::<{ ExtractOp::TENSOR }>));
        changes.attach(ExtractSliceOp::DEF, RuntimeChecks(extract_slice));
        changes.attach(InsertOp::DEF, RuntimeChecks(access::<{ InsertOp::DEST }>));
        Ok(())
    })
}

fn dim_op(b: &mut Builder<'_>, tensor: Value, dim: usize) -> DimOp {
    let dim = ConstantOp::index(b, dim as i64);
    DimOp::build(b, tensor, dim)
}

/// An op whose operand at `TENSOR` is followed by indices into it.
fn access<const TENSOR: usize>(b: &mut Builder<'_>, op: Op, message: &CheckMessage<'_>) {
    let tensor = op.operand(b, TENSOR);
    let indices = op.operands(b).slice(TENSOR + 1..).to_list();
    require_indices(b, &indices, |b, dim| *dim_op(b, tensor, dim), message);
}

fn cast(b: &mut Builder<'_>, op: Op, message: &CheckMessage<'_>) {
    let cx = b.cx();
    let source = op.operand(b, CastOp::SOURCE);
    let Some(target) = op.result_at(b, 0).ty(b).shape(cx) else { return };
    let known = source.ty(b).shape(cx);
    if known.is_none() {
        let found = RankOp::emit(b, source);
        require_equal(b, found, target.len() as i64, message("rank mismatch"));
    }
    for (dim, &size) in target.iter().enumerate() {
        if size != DYNAMIC && known.is_none_or(|known| known[dim] == DYNAMIC) {
            let found = dim_op(b, source, dim).result(b);
            require_equal(b, found, size, message(&format!("size mismatch of dim {dim}")));
        }
    }
}

fn dim(b: &mut Builder<'_>, op: Op, message: &CheckMessage<'_>) {
    let source = op.operand(b, DimOp::SOURCE);
    let index = op.operand(b, DimOp::INDEX);
    let rank = RankOp::emit(b, source);
    require_dimension(b, index, rank, message);
}

fn extract_slice(b: &mut Builder<'_>, op: Op, message: &CheckMessage<'_>) {
    let source = op.operand(b, ExtractSliceOp::SOURCE);
    let slice = ExtractSliceOp::wrap(op).slice(b);
    let extent = |b: &mut Builder<'_>, dim| {
        let size = dim_op(b, source, dim);
        b.folded(size)
    };
    require_slice(b, "extract_slice", &slice, extent, message);
}
