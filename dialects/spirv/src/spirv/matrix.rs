//! Matrices, and the cooperative matrices that a group of invocations holds together.

use tessir_engine::{Context, Op, Result, Scope, Type, ops};

use super::constraints::*;
use super::memory::check_access;
use super::spec::{self, CooperativeMatrixUse, MemoryAccess};
use super::{Case, DIALECT, SpirvType, pointee};

ops! { DIALECT = "spirv";
    /// A matrix with its rows as columns.
    "Transpose" TransposeOp(matrix: MATRIX) -> (result: MATRIX)
        "$matrix attr-dict `:` type($matrix) `->` type($result)"
        : Pure, verify = verify_transpose;
    /// A matrix with each element multiplied by a number.
    "MatrixTimesScalar" MatrixTimesScalarOp<T: ANY_MATRIX>(matrix: T, scalar: NUMBER) -> (result: T)
        "$matrix `,` $scalar attr-dict `:` type($matrix) `,` type($scalar)" : Pure, verify = verify_scale;
    /// A matrix times a column.
    "MatrixTimesVector" MatrixTimesVectorOp(matrix: MATRIX, vector: FLOAT_VECTOR) -> (result: FLOAT_VECTOR)
        "$matrix `,` $vector attr-dict `:` type($matrix) `,` type($vector) `->` type($result)"
        : Pure, verify = verify_product::<false, false, false>;
    /// A row times a matrix.
    "VectorTimesMatrix" VectorTimesMatrixOp(vector: FLOAT_VECTOR, matrix: MATRIX) -> (result: FLOAT_VECTOR)
        "$vector `,` $matrix attr-dict `:` type($vector) `,` type($matrix) `->` type($result)"
        : Pure, verify = verify_product::<true, false, true>;
    /// The product of two matrices.
    "MatrixTimesMatrix" MatrixTimesMatrixOp(leftmatrix: MATRIX, rightmatrix: MATRIX) -> (result: MATRIX)
        "$leftmatrix `,` $rightmatrix attr-dict `:` type($leftmatrix) `,` type($rightmatrix) `->` type($result)" : Pure,
        verify = verify_product::<false, false, false>;
    /// A column times a row. MLIR has no such op.
    "OuterProduct" OuterProductOp(column: FLOAT_VECTOR, row: FLOAT_VECTOR) -> (result: MATRIX)
        "$column `,` $row attr-dict `:` type($column) `,` type($row) `->` type($result)"
        : Pure, verify = verify_product::<false, true, false>;

    /// How many elements of a cooperative matrix each invocation holds.
    "KHR.CooperativeMatrixLength" KhrCooperativeMatrixLengthOp {cooperative_matrix_type: Type} -> (result: Type::I32)
        "attr-dict `:` $cooperative_matrix_type" : Pure, verify = verify_length;
    /// Reads a cooperative matrix.
    "KHR.CooperativeMatrixLoad" KhrCooperativeMatrixLoadOp(pointer: POINTER, stride: INT)
        {matrix_layout: Case<spec::CooperativeMatrixLayout>, memory_operand?: Case<MemoryAccess>, alignment?: i32}
        -> (result: COOPERATIVE)
        "$pointer `,` $stride `,` $matrix_layout (`,` $memory_operand^)? (`,` $alignment^)? attr-dict
         `:` type($pointer) `,` type($stride) `->` type($result)",
        verify = verify_transfer;
    /// Writes a cooperative matrix.
    "KHR.CooperativeMatrixStore" KhrCooperativeMatrixStoreOp(pointer: POINTER, object: COOPERATIVE, stride: INT)
        {matrix_layout: Case<spec::CooperativeMatrixLayout>, memory_operand?: Case<MemoryAccess>, alignment?: i32}
        "$pointer `,` $object `,` $stride `,` $matrix_layout (`,` $memory_operand^)? (`,` $alignment^)? attr-dict
         `:` type($pointer) `,` type($object) `,` type($stride)", verify = verify_transfer;
    /// `a * b + c` of cooperative matrices.
    "KHR.CooperativeMatrixMulAdd" KhrCooperativeMatrixMulAddOp<T: COOPERATIVE>(a: COOPERATIVE, b: COOPERATIVE, c: T)
        {matrix_operands?: Case<spec::CooperativeMatrixOperands>} -> (result: T)
        "$a `,` $b `,` $c (`,` $matrix_operands^)? attr-dict `:` type($a) `,` type($b) `->` type($c)"
        : Pure + Convergent,
        verify = verify_mul_add;
}

/// The rows, columns and element type of a matrix, or of a vector as one row or one column.
fn dimensions(cx: &Context, ty: Type, is_row: bool) -> (i64, i64, Type) {
    match SpirvType::of(cx, ty) {
        Some(SpirvType::Matrix(column, count)) => (length(cx, column), count.into(), component(cx, column)),
        Some(SpirvType::CooperativeMatrix(element, [rows, columns], ..)) => (rows.into(), columns.into(), element),
        _ if is_row => (1, length(cx, ty), component(cx, ty)),
        _ => (length(cx, ty), 1, component(cx, ty)),
    }
}

fn verify_transpose(op: TransposeOp, ir: &Scope<'_>) -> Result {
    let (rows, columns, element) = dimensions(ir, op.matrix(ir).ty(ir), false);
    let is_turned = dimensions(ir, op.result(ir).ty(ir), false) == (columns, rows, element);
    ensure!(op, ir, is_turned, "must give {rows} columns of {columns} '{}'", element.display(ir));
    Ok(())
}

fn verify_scale(op: MatrixTimesScalarOp, ir: &Scope<'_>) -> Result {
    expect_type(*op, ir, "its scalar", op.scalar(ir).ty(ir), dimensions(ir, op.matrix(ir).ty(ir), false).2)
}

/// The parameters say whether the left operand, the right one and the result are rows if they are vectors.
fn verify_product<const LEFT: bool, const RIGHT: bool, const RESULT: bool>(op: Op, ir: &Scope<'_>) -> Result {
    let left = dimensions(ir, op.operand(ir, 0).ty(ir), LEFT);
    let right = dimensions(ir, op.operand(ir, 1).ty(ir), RIGHT);
    let result = dimensions(ir, op.result_at(ir, 0).ty(ir), RESULT);
    ensure!(
        op,
        ir,
        left.1 == right.0,
        "needs as many columns on the left as rows on the right, but has {} and {}",
        left.1,
        right.0
    );
    ensure!(op, ir, left.2 == right.2 && left.2 == result.2, "needs one element type throughout");
    ensure!(op, ir, (result.0, result.1) == (left.0, right.1), "must give {} rows and {} columns", left.0, right.1);
    Ok(())
}

fn verify_length(op: KhrCooperativeMatrixLengthOp, ir: &Scope<'_>) -> Result {
    ensure!(op, ir, COOPERATIVE.accepts(ir, op.cooperative_matrix_type(ir)), "needs an !spirv.coopmatrix to measure");
    Ok(())
}

fn verify_transfer(op: Op, ir: &Scope<'_>) -> Result {
    let is_plain = pointee(ir, op.operand(ir, 0).ty(ir)).is_some_and(|ty| SCALARS.accepts(ir, ty));
    ensure!(op, ir, is_plain, "needs a pointer to a scalar or a vector");
    let refused = if op.results(ir).is_empty() {
        MemoryAccess::MAKE_POINTER_VISIBLE
    } else {
        MemoryAccess::MAKE_POINTER_AVAILABLE
    };
    let access = check_access(op, ir, KhrCooperativeMatrixLoadOp::MEMORY_OPERAND)?;
    ensure!(op, ir, !access.contains(refused), "cannot take the memory operand {}", super::Enumerant::keyword(refused));
    Ok(())
}

fn verify_mul_add(op: KhrCooperativeMatrixMulAddOp, ir: &Scope<'_>) -> Result {
    use CooperativeMatrixUse::{MatrixAKHR, MatrixAccumulatorKHR, MatrixBKHR};
    use SpirvType::CooperativeMatrix as Matrix;
    let [
        Some(Matrix(a, [m, k], a_scope, MatrixAKHR)),
        Some(Matrix(b, [inner, n], b_scope, MatrixBKHR)),
        Some(Matrix(c, shape, scope, MatrixAccumulatorKHR)),
    ] = [op.a(ir), op.b(ir), op.c(ir)].map(|value| SpirvType::of(ir, value.ty(ir)))
    else {
        return Err(op.error(ir, "needs a MatrixA, a MatrixB and a MatrixAcc, in that order"));
    };
    ensure!(op, ir, a_scope == scope && b_scope == scope, "needs matrices of one scope");
    ensure!(op, ir, k == inner && shape == [m, n], "needs the shapes MxK, KxN and MxN");
    ensure!(
        op,
        ir,
        op.matrix_operands(ir).is_none() || [a, b, c].iter().all(|ty| ty.is_integer()),
        "takes matrix operands only for integers"
    );
    Ok(())
}
