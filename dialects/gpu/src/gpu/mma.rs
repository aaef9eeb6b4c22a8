//! Matrices that the lanes of a subgroup hold and multiply together.

use tessir_engine::def::TypeConstraint;
use tessir_engine::def::prop::{Flag, Index};
use tessir_engine::interned::MemRefType;
use tessir_engine::*;

use super::device::SCALAR;
use super::types::{is_byte, is_matrix_float};
use super::{DIALECT, ElementwiseKind, MatrixRole, MatrixType, require};

const MATRIX: TypeConstraint = TypeConstraint::new("a !gpu.mma_matrix", |cx, ty| MatrixType::of(cx, ty).is_some());
const FACTOR: TypeConstraint = TypeConstraint::new("a !gpu.mma_matrix of si8, ui8 or floats", |cx, ty| {
    element(cx, ty).is_some_and(|element| is_byte(element) || is_matrix_float(element))
});
const SUM: TypeConstraint = TypeConstraint::new("a !gpu.mma_matrix of i32 or floats", |cx, ty| {
    element(cx, ty).is_some_and(|element| element == Type::I32 || is_matrix_float(element))
});
const STORAGE: TypeConstraint =
    TypeConstraint::new("a memref of i8, i32, f16, f32 or f64, or of 1-D vectors of them", |cx, ty| {
        let Some(MemRefType { element, .. }) = ty.as_memref(cx) else { return false };
        let scalar =
            element.as_vector(cx).filter(|vector| vector.shape.len() == 1).map_or(element, |vector| vector.element);
        scalar == Type::I8 || scalar == Type::I32 || is_matrix_float(scalar)
    });

fn element(cx: &Context, matrix: Type) -> Option<Type> {
    Some(MatrixType::of(cx, matrix)?.element)
}

ops! { DIALECT = "gpu";
    /// Loads a matrix whose rows are `leadDimension` elements apart.
    "subgroup_mma_load_matrix" MmaLoadOp(memref: STORAGE, indices: [Type::INDEX])
        {leadDimension: Index, transpose: Flag} -> (res: MATRIX)
        "$memref `[` $indices `]` attr-dict `:` type($memref) `->` type($res)",
        effects = [Read(memref)], verify = verify_load;

    /// Stores an accumulator with rows `leadDimension` elements apart.
    "subgroup_mma_store_matrix" MmaStoreOp(src: MATRIX, memref: STORAGE, indices: [Type::INDEX])
        {leadDimension: Index, transpose: Flag}
        "$src `,` $memref `[` $indices `]` attr-dict `:` type($src) `,` type($memref)",
        effects = [Write(memref)], verify = verify_store;

    /// `a * b + c`.
    "subgroup_mma_compute" MmaComputeOp<T: SUM>(a: FACTOR, b: FACTOR, c: T) {a_transpose: Flag, b_transpose: Flag}
        -> (res: T)
        "$a `,` $b `,` $c attr-dict `:` type($a) `,` type($b) `->` type($res)"
        : Pure + Convergent, verify = verify_compute;

    /// A matrix whose elements are all one value.
    "subgroup_mma_constant_matrix" MmaConstantOp<T: MATRIX>(value: element(T)) -> (res: T)
        "$value attr-dict `:` type($res)"
        : Pure + Convergent;

    /// Does one thing to each element of matrices.
    "subgroup_mma_elementwise" MmaElementwiseOp(args: [MATRIX]) {opType: ElementwiseKind} -> (res: MATRIX)
        "$opType $args attr-dict `:` functional-type($args, $res)" : Pure + Convergent;

    /// One of the elements that this lane holds.
    "subgroup_mma_extract_thread_local" MmaExtractOp<T: MATRIX>(matrix: T, indices: [Type::INDEX]) -> (res: element(T))
        "$matrix `[` $indices `]` attr-dict `:` type($matrix) `->` type($res)" : Pure + Convergent,
        verify = verify_extract;

    /// Replaces one of the elements that this lane holds.
    "subgroup_mma_insert_thread_local" MmaInsertOp<T: MATRIX>(value: element(T), matrix: T, indices: [Type::INDEX])
        -> (res: MATRIX)
        "$value `,` $matrix `[` $indices `]` attr-dict `:` type($value) `,` type($matrix) `->` type($res)"
        : Pure + Convergent, verify = verify_insert;
}

fn check_rows(ir: &Body, op: Op, memref: Value) -> Result {
    let strides = memref.ty(ir).as_memref(ir).and_then(|memref| memref.strides_and_offset(ir));
    let is_dense = strides.is_some_and(|(strides, _)| strides.last().is_none_or(|&last| last == 1));
    require(ir, op, is_dense, "needs a memref whose last dimension has the stride 1")
}

fn verify_load(op: MmaLoadOp, ir: &Scope<'_>) -> Result {
    check_rows(ir, *op, op.memref(ir))
}

fn verify_store(op: MmaStoreOp, ir: &Scope<'_>) -> Result {
    check_rows(ir, *op, op.memref(ir))?;
    let role = MatrixType::of(ir, op.src(ir).ty(ir)).map(|matrix| matrix.role);
    require(ir, *op, role == Some(MatrixRole::C), "can store only a \"COp\" matrix")
}

fn verify_compute(op: MmaComputeOp, ir: &Scope<'_>) -> Result {
    let [Some(a), Some(b), Some(c)] = [0, 1, 2].map(|index| MatrixType::of(ir, op.operand(ir, index).ty(ir))) else {
        return Ok(());
    };
    let is_in_order = [a.role, b.role, c.role] == [MatrixRole::A, MatrixRole::B, MatrixRole::C];
    require(ir, *op, is_in_order, "needs an \"AOp\", a \"BOp\" and a \"COp\" matrix, in that order")?;
    let fits = a.shape[1] == b.shape[0] && c.shape == [a.shape[0], b.shape[1]];
    require(ir, *op, fits, "needs matrices of the shapes MxK, KxN and MxN")
}

fn check_scalar(ir: &Body, op: Op, value: Value) -> Result {
    require(ir, op, SCALAR.accepts(ir, value.ty(ir)), "needs a matrix of signless integers or floats")
}

fn verify_extract(op: MmaExtractOp, ir: &Scope<'_>) -> Result {
    check_scalar(ir, *op, op.res(ir))
}

fn verify_insert(op: MmaInsertOp, ir: &Scope<'_>) -> Result {
    check_scalar(ir, *op, op.value(ir))
}
