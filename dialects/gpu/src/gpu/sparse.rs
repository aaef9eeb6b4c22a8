//! Calls of the vendor's library of sparse linear algebra.

use tessir_engine::constraint::MEMREF;
use tessir_engine::*;

use super::syntax::ASYNC;
use super::{
    Async, DIALECT, PruneFlag, SpGemmPhase, TransposeMode, dense_tensor, name_results, sparse_matrix, sparse_product,
    token,
};

const PLAIN: TransposeMode = TransposeMode::NonTranspose;

ops! { DIALECT = "gpu";
    shape Compressed(
        dependencies: [token()], rows: Type::INDEX, cols: Type::INDEX, nnz: Type::INDEX, major: MEMREF, minor: MEMREF,
        values: MEMREF,
    ) -> (spmat: sparse_matrix(), asyncToken?: token())
        "custom<Async>(type($asyncToken), $dependencies) $rows `,` $cols `,` $nnz `,` $major `,` $minor `,` $values \
         attr-dict `:` type($major) `,` type($minor) `,` type($values)",
        names = name_results, implements = [Async];

    /// Describes a sparse matrix by the row and the column of each value.
    "create_coo" CreateCooOp: Compressed;
    /// Describes a sparse matrix with compressed rows.
    "create_csr" CreateCsrOp: Compressed;
    /// Describes a sparse matrix with compressed columns.
    "create_csc" CreateCscOp: Compressed;

    /// Describes a sparse matrix by pairs of coordinates in one buffer.
    "create_coo_aos" CreateCooAosOp(
        dependencies: [token()], rows: Type::INDEX, cols: Type::INDEX, nnz: Type::INDEX, idxs: MEMREF, values: MEMREF,
    ) -> (spmat: sparse_matrix(), asyncToken?: token())
        "custom<Async>(type($asyncToken), $dependencies) $rows `,` $cols `,` $nnz `,` $idxs `,` $values attr-dict `:` \
         type($idxs) `,` type($values)",
        names = name_results, implements = [Async];

    /// Describes a sparse matrix with compressed rows of dense blocks.
    "create_bsr" CreateBsrOp(
        dependencies: [token()], rows: Type::INDEX, cols: Type::INDEX, nnz: Type::INDEX, blockRows: Type::INDEX,
        blockCols: Type::INDEX, major: MEMREF, minor: MEMREF, values: MEMREF,
    ) -> (spmat: sparse_matrix(), asyncToken?: token())
        "custom<Async>(type($asyncToken), $dependencies) $rows `,` $cols `,` $nnz `,` $blockRows `,` $blockCols `,` \
         $major `,` $minor `,` $values attr-dict `:` type($major) `,` type($minor) `,` type($values)",
        names = name_results, implements = [Async];

    /// Describes a matrix in which two of each four values are zero.
    "create_2to4_spmat" Create2To4SpMatOp(dependencies: [token()], rows: Type::INDEX, cols: Type::INDEX, memref: MEMREF)
        {pruneFlag: PruneFlag = PruneFlag::PruneAndCheck} -> (spMat: sparse_matrix(), asyncToken?: token())
        "custom<Async>(type($asyncToken), $dependencies) `{` $pruneFlag `}` $rows `,` $cols `,` $memref attr-dict `:` \
         type($memref)",
        names = name_results, implements = [Async];

    /// Describes a dense vector or matrix.
    "create_dn_tensor" CreateDnTensorOp(dependencies: [token()], memref: MEMREF, dims: [Type::INDEX])
        -> (dnTensor: dense_tensor(), asyncToken?: token())
        "custom<Async>(type($asyncToken), $dependencies) $memref `,` $dims attr-dict `:` type($dims) `into` \
         type($memref)",
        names = name_results, implements = [Async];

    /// Frees the description of a dense tensor.
    "destroy_dn_tensor" DestroyDnTensorOp(dependencies: [token()], handle: dense_tensor()) -> (asyncToken?: token())
        "custom<Async>(type($asyncToken), $dependencies) $handle attr-dict", implements = [Async];

    /// Frees the description of a sparse matrix.
    "destroy_sp_mat" DestroySpMatOp(dependencies: [token()], handle: sparse_matrix()) -> (asyncToken?: token())
        "custom<Async>(type($asyncToken), $dependencies) $handle attr-dict", implements = [Async];

    /// The numbers of rows, columns and stored values of a sparse matrix.
    "spmat_get_size" SpMatGetSizeOp(dependencies: [token()], spmat: sparse_matrix())
        -> (rows: Type::INDEX, cols: Type::INDEX, nnz: Type::INDEX, asyncToken?: token())
        "custom<Async>(type($asyncToken), $dependencies) $spmat attr-dict", names = name_results, implements = [Async];

    /// Gives a matrix with compressed rows its buffers.
    "set_csr_pointers" SetCsrPointersOp(
        dependencies: [token()], spmat: sparse_matrix(), major: MEMREF, minor: MEMREF, values: MEMREF,
    ) -> (asyncToken?: token())
        "custom<Async>(type($asyncToken), $dependencies) $spmat `,` $major `,` $minor `,` $values attr-dict `:` \
         type($major) `,` type($minor) `,` type($values)",
        implements = [Async];

    /// The bytes of scratch memory that `gpu.spmv` needs.
    "spmv_buffer_size" SpMvBufferSizeOp(
        dependencies: [token()], a: sparse_matrix(), x: dense_tensor(), y: dense_tensor(),
    ) {modeA: TransposeMode = PLAIN, computeType: Type} -> (bufferSz: Type::INDEX, asyncToken?: token())
        "custom<Async>(type($asyncToken), $dependencies) $a (`{` $modeA^ `}`)? `,` $x `,` $y attr-dict `into` \
         $computeType",
        names = name_results, implements = [Async];

    /// Multiplies a sparse matrix by a dense vector.
    "spmv" SpMvOp(dependencies: [token()], a: sparse_matrix(), x: dense_tensor(), y: dense_tensor(), buffer: MEMREF)
        {modeA: TransposeMode = PLAIN, computeType: Type} -> (asyncToken?: token())
        "custom<Async>(type($asyncToken), $dependencies) $a (`{` $modeA^ `}`)? `,` $x `,` $y `,` $buffer attr-dict \
         `:` type($buffer) `into` $computeType",
        implements = [Async];

    /// The bytes of each scratch buffer that `gpu.spmm` needs.
    "spmm_buffer_size" SpMmBufferSizeOp(
        dependencies: [token()], a: sparse_matrix(), b: dense_tensor(), c: dense_tensor(),
    ) {modeA: TransposeMode = PLAIN, modeB: TransposeMode = PLAIN, computeType: Type}
        -> (bufferSzs: [Type::INDEX], asyncToken?: token())
        "custom<Async>(type($asyncToken), $dependencies) $a (`{` $modeA^ `}`)? `,` $b (`{` $modeB^ `}`)? `,` $c \
         attr-dict `:` type($bufferSzs) `into` $computeType",
        names = name_results, implements = [Async];

    /// Multiplies a sparse matrix by a dense one.
    "spmm" SpMmOp(dependencies: [token()], a: sparse_matrix(), b: dense_tensor(), c: dense_tensor(), buffers: [MEMREF])
        {modeA: TransposeMode = PLAIN, modeB: TransposeMode = PLAIN, computeType: Type} -> (asyncToken?: token())
        "custom<Async>(type($asyncToken), $dependencies) $a (`{` $modeA^ `}`)? `,` $b (`{` $modeB^ `}`)? `,` $c `,` \
         $buffers attr-dict `:` type($buffers) `into` $computeType",
        implements = [Async];

    /// The bytes of scratch memory that `gpu.sddmm` needs.
    "sddmm_buffer_size" SddmmBufferSizeOp(
        dependencies: [token()], a: dense_tensor(), b: dense_tensor(), c: sparse_matrix(),
    ) {modeA: TransposeMode = PLAIN, modeB: TransposeMode = PLAIN, computeType: Type}
        -> (bufferSz: Type::INDEX, asyncToken?: token())
        "custom<Async>(type($asyncToken), $dependencies) $a (`{` $modeA^ `}`)? `,` $b (`{` $modeB^ `}`)? `,` $c \
         attr-dict `into` $computeType",
        names = name_results, implements = [Async];

    /// Multiplies two dense matrices, only where a sparse one has values.
    "sddmm" SddmmOp(dependencies: [token()], a: dense_tensor(), b: dense_tensor(), c: sparse_matrix(), buffer: MEMREF)
        {modeA: TransposeMode = PLAIN, modeB: TransposeMode = PLAIN, computeType: Type} -> (asyncToken?: token())
        "custom<Async>(type($asyncToken), $dependencies) $a (`{` $modeA^ `}`)? `,` $b (`{` $modeB^ `}`)? `,` $c `,` \
         $buffer attr-dict `:` type($buffer) `into` $computeType",
        implements = [Async];

    /// Starts a product of two sparse matrices.
    "spgemm_create_descr" SpGemmCreateDescrOp(dependencies: [token()]) -> (desc: sparse_product(), asyncToken?: token())
        "custom<Async>(type($asyncToken), $dependencies) attr-dict", names = name_results, implements = [Async];

    /// Frees the state of a product of two sparse matrices.
    "spgemm_destroy_descr" SpGemmDestroyDescrOp(dependencies: [token()], handle: sparse_product())
        -> (asyncToken?: token())
        "custom<Async>(type($asyncToken), $dependencies) $handle attr-dict",
        implements = [Async];

    /// Does a step of a product of two sparse matrices, and gives the bytes of scratch memory that the step needs.
    "spgemm_work_estimation_or_compute" SpGemmStepOp(
        dependencies: [token()], desc: sparse_product(), a: sparse_matrix(), b: sparse_matrix(), c: sparse_matrix(),
        bufferSz: Type::INDEX, buffer: MEMREF,
    ) {modeA: TransposeMode = PLAIN, modeB: TransposeMode = PLAIN, computeType: Type, kind: SpGemmPhase}
        -> (bufferSzNew: Type::INDEX, asyncToken?: token())
        "custom<Async>(type($asyncToken), $dependencies) `{` $kind `}` $a (`{` $modeA^ `}`)? `,` $b \
         (`{` $modeB^ `}`)? `,` $c `,` $desc `,` $bufferSz `,` $buffer attr-dict `:` $computeType `into` \
         type($buffer)",
        names = name_results, implements = [Async];

    /// Copies a finished product of two sparse matrices to `c`.
    "spgemm_copy" SpGemmCopyOp(
        dependencies: [token()], desc: sparse_product(), a: sparse_matrix(), b: sparse_matrix(), c: sparse_matrix(),
    ) {modeA: TransposeMode = PLAIN, modeB: TransposeMode = PLAIN, computeType: Type} -> (asyncToken?: token())
        "custom<Async>(type($asyncToken), $dependencies) $a (`{` $modeA^ `}`)? `,` $b (`{` $modeB^ `}`)? `,` $c `,` \
         $desc attr-dict `:` $computeType",
        implements = [Async];
}
