//! The ops that pack operands into tiles, and lower packs.

use tessir_core_dialects::mixed::DYNAMIC_INDEX_LIST;
use tessir_engine::def::TypeConstraint;
use tessir_tensor_dialects::linalg::{LinalgOp, Relayout};
use tessir_tensor_systems::schedule::{self, MatmulPacking};

use super::forms::verify_permutation;
use super::sizes::{SizeLists, verify_list};
use super::structured;
use crate::prelude::*;

const PACK: TypeConstraint = handle_to!("linalg.pack");
const UNPACK: TypeConstraint = handle_to!("linalg.unpack");
const PAD: TypeConstraint = handle_to!("tensor.pad");
const EMPTY: TypeConstraint = handle_to!("tensor.empty");
const EXPAND: TypeConstraint = handle_to!("tensor.expand_shape");
const COLLAPSE: TypeConstraint = handle_to!("tensor.collapse_shape");
const SLICE: TypeConstraint = handle_to!("tensor.extract_slice");
const TRANSPOSE: TypeConstraint = handle_to!("linalg.transpose");

ops! { DIALECT = "transform";
    /// Packs the operands of each structured op into tiles, with a size for each loop.
    "structured.pack" PackOp(target: OP_HANDLE, packed_sizes: [OP_HANDLE]) {static_packed_sizes: I64Array = &[][..]}
        -> (packed_op: OP_HANDLE)
        "$target `packed_sizes` `=` custom<DynamicIndexList>($packed_sizes, $static_packed_sizes) attr-dict `:` \
         functional-type(operands, results)",
        verify = verify_pack, effects = [Free(target), Write], implements = [apply!(pack)];

    /// Packs the matrix product inside each structured op that can be, and lists the others as they are.
    "structured.pack_greedily" PackGreedilyOp(target: OP_HANDLE, matmul_packed_sizes: [OP_HANDLE]) {
        static_matmul_packed_sizes: I64Array = &[][..], matmul_padded_sizes_next_multiple_of: I64Array = &[][..],
        matmul_inner_dims_order: I64Array = &[][..],
    } -> (packed_op: OP_HANDLE)
        "$target oilist(`matmul_packed_sizes` `=` \
         custom<DynamicIndexList>($matmul_packed_sizes, $static_matmul_packed_sizes) \
         (`matmul_padded_sizes_next_multiple_of` `=` $matmul_padded_sizes_next_multiple_of^)? \
         `matmul_inner_dims_order` `=` $matmul_inner_dims_order) attr-dict `:` functional-type(operands, results)",
        verify = verify_greedy, effects = [Free(target), Write], implements = [apply!(pack_greedily)];

    /// Reorders the dimensions of one packed operand of a structured op.
    "structured.pack_transpose" PackTransposeOp(relayout: OP_HANDLE, target: OP_HANDLE)
        {outer_perm?: I64Array = &[][..], inner_perm?: I64Array = &[][..]}
        -> (packed_op: OP_HANDLE, pack_op: OP_HANDLE, un_pack_op: OP_HANDLE)
        "$relayout `with_compute_op` `(` $target `)` (`outer_perm` `=` $outer_perm^)? (`inner_perm` `=` $inner_perm^)? \
         attr-dict `:` functional-type(operands, results)",
        verify = verify_transpose, effects = [Free(relayout), Free(target), Write],
        names = declared_names, implements = [apply!(transpose)];

    /// Lowers each pack to a pad, an expansion and a transpose.
    "structured.lower_pack" LowerPackOp(target: PACK) {lowerPadLikeWithInsertSlice: bool = true}
        -> (pad_op: PAD, expand_shape_op: EXPAND, transpose_op: TRANSPOSE)
        "$target attr-dict `:` functional-type(operands, results)",
        effects = [Free(target), Write],
        names = declared_names, implements = [apply!(lower_pack)];

    /// Lowers each unpack to a transpose, a collapse and a slice.
    "structured.lower_unpack" LowerUnPackOp(target: UNPACK) {lowerUnpadLikeWithExtractSlice: bool = true}
        -> (empty_op: EMPTY, transpose_op: TRANSPOSE, collapse_shape_op: COLLAPSE, extract_slice_op: SLICE)
        "$target attr-dict `:` functional-type(operands, results)",
        effects = [Free(target), Write],
        names = declared_names, implements = [apply!(lower_unpack)];
}

fn verify_pack(op: PackOp, ir: &Scope<'_>) -> Result {
    verify_list(ir, *op, "sizes", op.static_packed_sizes(ir), op.packed_sizes(ir))
}

fn verify_greedy(op: PackGreedilyOp, ir: &Scope<'_>) -> Result {
    let sizes = op.static_matmul_packed_sizes(ir);
    let multiples = op.matmul_padded_sizes_next_multiple_of(ir);
    let order = op.matmul_inner_dims_order(ir);
    if sizes.len() != 3 || order.len() != 3 || ![0, 3].contains(&multiples.len()) {
        return Err(op.error(ir, "needs three entries in each of its lists"));
    }
    if sizes.iter().zip(multiples).any(|(&size, &multiple)| size != 0 && multiple != 0) {
        return Err(op.error(ir, "cannot have both a size and a multiple for one loop"));
    }
    verify_list(ir, *op, "sizes", sizes, op.matmul_packed_sizes(ir))?;
    verify_permutation(ir, *op, "matmul_inner_dims_order", order)
}

fn verify_transpose(op: PackTransposeOp, ir: &Scope<'_>) -> Result {
    if op.outer_perm(ir).is_empty() && op.inner_perm(ir).is_empty() {
        return Err(op.error(ir, "needs `outer_perm` or `inner_perm`"));
    }
    verify_permutation(ir, *op, "inner_perm", op.inner_perm(ir))?;
    verify_permutation(ir, *op, "outer_perm", op.outer_perm(ir))
}

fn pack(op: PackOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let sizes = SizeLists::new(t, op.target(script), op.static_packed_sizes(script), op.packed_sizes(script))?;
    sizes.each(t, op.target(script), op.results(script), |target, b, sizes| {
        let target = structured(b, target)?;
        Ok(*schedule::pack(b, target, &sizes)?)
    })
}

fn pack_greedily(op: PackGreedilyOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let target = op.target(script);
    let sizes = SizeLists::new(t, target, op.static_matmul_packed_sizes(script), op.matmul_packed_sizes(script))?;
    let multiples = op.matmul_padded_sizes_next_multiple_of(script).try_into().unwrap_or([0; 3]);
    let order = [0, 1, 2].map(|axis| op.matmul_inner_dims_order(script)[axis] as usize);
    sizes.each(t, target, op.results(script), |target, b, sizes| {
        let packing = MatmulPacking { sizes: [sizes[0], sizes[1], sizes[2]], multiples, order };
        Ok(LinalgOp::of(b, target).map(|target| *schedule::pack_matmul(b, target, &packing).unwrap_or(target)))
    })
}

fn transpose(op: PackTransposeOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let (relayout, target) = match (&t.ops(op.relayout(script))[..], &t.ops(op.target(script))[..]) {
        ([], _) => return Ok(()),
        (&[relayout], &[target]) if relayout.body() == target.body() => (t.get(relayout)?.1, op.target(script)),
        _ => return Err(t.refuse("needs one pack or unpack, and one structured op next to it")),
    };
    t.each(target, op.results(script), |target, b| {
        let target = structured(b, target)?;
        let relayout = Relayout::of(b, relayout).ok_or("the other op is no pack or unpack")?;
        let new = schedule::transpose_pack(b, target, relayout, op.outer_perm(script), op.inner_perm(script))?;
        Ok([Some(*new.op), Some(*new.pack), new.unpack.map(|unpack| *unpack)])
    })
}

fn lower_pack(op: LowerPackOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let inserts = op.lower_pad_like_with_insert_slice(script);
    t.each_of(op.target(script), op.results(script), |target, b| schedule::lower_pack(b, target, inserts))
}

fn lower_unpack(op: LowerUnPackOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let extracts = op.lower_unpad_like_with_extract_slice(script);
    t.each_of(op.target(script), op.results(script), |target, b| schedule::lower_unpack(b, target, extracts))
}
