//! The lowerings of the `gpu.subgroup_mma_*` ops, to the cooperative matrices of `SPV_KHR_cooperative_matrix`.

use tessir_engine::arena::Values;
use tessir_engine::interned::Signedness;
use tessir_engine::{OpKind, Type, Value};
use tessir_gpu_dialects::gpu::{self, ElementwiseKind};
use tessir_spirv_dialects::spirv::spec::{CooperativeMatrixLayout, CooperativeMatrixOperands};
use tessir_spirv_dialects::spirv::*;

use super::{Lowering, Table, lowerings};

pub(super) const MATRIX: Table = lowerings! {
    gpu::MmaLoadOp => |op, c| {
        let ty = c.result_type(*op)?;
        let [pointer, stride] = rows(c, op.memref(c), &op.indices(c).to_list(), op.lead_dimension(c))?;
        let layout = layout(op.transpose(c));
        let matrix = KhrCooperativeMatrixLoadOp::emit(c, ty, pointer, stride, layout);
        c.finish_with(*op, matrix)
    },
    gpu::MmaStoreOp => |op, c| {
        let [pointer, stride] = rows(c, op.memref(c), &op.indices(c).to_list(), op.lead_dimension(c))?;
        let matrix = c.adapt(op, gpu::MmaStoreOp::src);
        let layout = layout(op.transpose(c));
        KhrCooperativeMatrixStoreOp::build(c, pointer, matrix, stride, layout);
        c.erase(*op);
        Some(())
    },
    gpu::MmaComputeOp => compute,
    gpu::MmaConstantOp => |op, c| {
        c.morph(*op, CompositeConstructOp::DEF, &[]);
        Some(())
    },
    gpu::MmaElementwiseOp => elementwise,
    gpu::MmaExtractOp => |op, c| {
        let Some(position) = position(op.indices(c), c) else { return c.refuse("it needs one constant index") };
        let matrix = c.adapt(op, gpu::MmaExtractOp::matrix);
        let ty = c.result_type(*op)?;
        let element = CompositeExtractOp::emit(c, ty, matrix, vec![position]);
        c.finish_with(*op, element)
    },
    gpu::MmaInsertOp => |op, c| {
        let Some(position) = position(op.indices(c), c) else { return c.refuse("it needs one constant index") };
        let element = c.adapt(op, gpu::MmaInsertOp::value);
        let matrix = c.adapt(op, gpu::MmaInsertOp::matrix);
        let matrix = CompositeInsertOp::emit(c, element, matrix, vec![position]);
        c.finish_with(*op, matrix)
    },
};

fn layout(is_transposed: bool) -> CooperativeMatrixLayout {
    if is_transposed { CooperativeMatrixLayout::ColumnMajorKHR } else { CooperativeMatrixLayout::RowMajorKHR }
}

/// The one index, if it is a constant, which may have been lowered already.
fn position(mut indices: Values<'_>, c: &Lowering<'_>) -> Option<i32> {
    let index = indices.next().filter(|_| indices.is_empty())?;
    let cast = index.defined_by::<tessir_engine::builtin::UnrealizedConversionCastOp>(c);
    let constant = cast.and_then(|cast| cast.inputs(c).next()).unwrap_or(index).constant_i64(c)?;
    i32::try_from(constant).ok().filter(|&position| position >= 0)
}

/// The address of a matrix's first row, and the distance to the next.
fn rows(c: &mut Lowering<'_>, memref: Value, indices: &[Value], distance: i64) -> Option<[Value; 2]> {
    let element = memref.ty(c).element(c)?;
    let (cell, _) = c.cells(memref)?;
    c.require(
        c.bits(cell) == c.bits(element),
        "its memory is packed into words; the target needs storage for its elements",
    )?;
    c.require(i32::try_from(distance).is_ok(), "its leading dimension does not fit 32 bits")?;
    Some([c.place(memref, indices)?.pointer, c.int(Type::I32, distance)])
}

fn compute(op: gpu::MmaComputeOp, c: &mut Lowering<'_>) -> Option<()> {
    let values = c.operands(*op);
    let mut signs = CooperativeMatrixOperands::empty();
    let flags = [
        CooperativeMatrixOperands::MATRIX_A_SIGNED_COMPONENTS_KHR,
        CooperativeMatrixOperands::MATRIX_B_SIGNED_COMPONENTS_KHR,
    ];
    for (factor, flag) in values.iter().zip(flags) {
        signs.set(flag, element_at(c, factor.ty(c), 0)?.signedness() == Some(Signedness::Signed));
    }
    if !signs.is_empty() {
        signs |= CooperativeMatrixOperands::MATRIX_C_SIGNED_COMPONENTS_KHR
            | CooperativeMatrixOperands::MATRIX_RESULT_SIGNED_COMPONENTS_KHR;
    }
    let signs = (!signs.is_empty()).then(|| signs.attr(c));
    c.morph(*op, KhrCooperativeMatrixMulAddOp::DEF, &[signs]);
    Some(())
}

fn elementwise(op: gpu::MmaElementwiseOp, c: &mut Lowering<'_>) -> Option<()> {
    let (def, count) = match op.op_type(c) {
        ElementwiseKind::AddF => (FAddOp::DEF, 2),
        ElementwiseKind::SubF => (FSubOp::DEF, 2),
        ElementwiseKind::MulF => (FMulOp::DEF, 2),
        ElementwiseKind::DivF => (FDivOp::DEF, 2),
        ElementwiseKind::AddI => (IAddOp::DEF, 2),
        ElementwiseKind::SubI => (ISubOp::DEF, 2),
        ElementwiseKind::MulI => (IMulOp::DEF, 2),
        ElementwiseKind::DivS => (SDivOp::DEF, 2),
        ElementwiseKind::DivU => (UDivOp::DEF, 2),
        ElementwiseKind::NegateF => (FNegateOp::DEF, 1),
        ElementwiseKind::NegateS => (SNegateOp::DEF, 1),
        ElementwiseKind::ExtF => (FConvertOp::DEF, 1),
        _ => return c.refuse("a cooperative matrix has no such operation"),
    };
    let result = op.res(c).ty(c);
    let args = op.args(c).type_list();
    let fits = args.len() == count && args.iter().all(|&ty| (ty == result) != (def == FConvertOp::DEF));
    c.require(fits, "its operands do not suit its operation")?;
    c.morph(*op, def, &[]);
    Some(())
}
