//! LLVM's intrinsics on vectors and matrices.

use tessir_engine::constraint::{FLOAT as SCALAR_FLOAT, SIGNLESS_INT};
use tessir_engine::def::TypeConstraint;
use tessir_engine::def::prop::{DictArray, Flag};
use tessir_engine::interfaces::Precondition;
use tessir_engine::interned::{TypeKind, VectorType};
use tessir_engine::*;

use super::types::{POINTER, VALUE, VECTOR};
use super::{DIALECT, FastMath, scalar};

macro_rules! vectors_of {
    ($($name:ident = $summary:literal, $element:expr;)*) => {$(
        const $name: TypeConstraint = TypeConstraint::new($summary, |cx, ty| {
            let is_element: fn(&Context, Type) -> bool = $element;
            VECTOR.accepts(cx, ty) && is_element(cx, scalar(cx, ty))
        });
    )*};
}

vectors_of! {
    INTS = "a vector of signless integers", |_, ty| ty.is_signless_integer();
    FLOATS = "a vector of floats", |_, ty| ty.is_float();
    MASK = "a vector of i1", |_, ty| ty == Type::I1;
    ADDRESSES = "a vector of pointers", |cx, ty| POINTER.accepts(cx, ty);
}

/// An `evl` beyond the vector is undefined, and so is a division by zero in an active lane.
const LENGTH_IN_RANGE: Precondition = Precondition::UNPROVEN;

ops! { DIALECT = "llvm";
    shape ReduceInts(input: INTS) -> (res: VALUE) : Pure, verify = verify_elements;
    shape ReduceFloats(input: FLOATS) {fastmathFlags: FastMath = FastMath::NONE} -> (res: VALUE)
        "`(` operands `)` attr-dict `:` functional-type(operands, results)" : Pure, verify = verify_elements;
    shape Accumulate(start_value: SCALAR_FLOAT, input: FLOATS) {fastmathFlags: FastMath = FastMath::NONE}
        -> (res: VALUE) : Pure, verify = verify_elements;
    shape VpInts(lhs: INTS, rhs: INTS, mask: MASK, evl: Type::I32) -> (res: VALUE) : Pure,
        implements = [LENGTH_IN_RANGE];
    shape VpFloats(lhs: FLOATS, rhs: FLOATS, mask: MASK, evl: Type::I32) -> (res: VALUE) : Pure,
        implements = [LENGTH_IN_RANGE];
    shape VpFused(a: FLOATS, b: FLOATS, c: FLOATS, mask: MASK, evl: Type::I32) -> (res: VALUE) : Pure,
        implements = [LENGTH_IN_RANGE];
    shape VpOfFloats(src: FLOATS, mask: MASK, evl: Type::I32) -> (res: VALUE) : Pure,
        implements = [LENGTH_IN_RANGE];
    shape VpOfInts(src: INTS, mask: MASK, evl: Type::I32) -> (res: VALUE) : Pure,
        implements = [LENGTH_IN_RANGE];
    shape VpPick(cond: MASK, true_val: VECTOR, false_val: VECTOR, evl: Type::I32) -> (res: VALUE) : Pure,
        implements = [LENGTH_IN_RANGE];
    shape VpReduceInts(start_value: SIGNLESS_INT, val: INTS, mask: MASK, evl: Type::I32) -> (res: VALUE) : Pure,
        implements = [LENGTH_IN_RANGE];
    shape VpReduceFloats(start_value: SCALAR_FLOAT, val: FLOATS, mask: MASK, evl: Type::I32) -> (res: VALUE) : Pure,
        implements = [LENGTH_IN_RANGE];

    /// The sum of a vector's elements.
    "intr.vector.reduce.add" VectorReduceAddOp: ReduceInts;
    /// The product of a vector's elements.
    "intr.vector.reduce.mul" VectorReduceMulOp: ReduceInts;
    /// The bitwise and of a vector's elements.
    "intr.vector.reduce.and" VectorReduceAndOp: ReduceInts;
    /// The bitwise or of a vector's elements.
    "intr.vector.reduce.or" VectorReduceOrOp: ReduceInts;
    /// The bitwise exclusive or of a vector's elements.
    "intr.vector.reduce.xor" VectorReduceXorOp: ReduceInts;
    /// The signed maximum of a vector's elements.
    "intr.vector.reduce.smax" VectorReduceSMaxOp: ReduceInts;
    /// The signed minimum of a vector's elements.
    "intr.vector.reduce.smin" VectorReduceSMinOp: ReduceInts;
    /// The unsigned maximum of a vector's elements.
    "intr.vector.reduce.umax" VectorReduceUMaxOp: ReduceInts;
    /// The unsigned minimum of a vector's elements.
    "intr.vector.reduce.umin" VectorReduceUMinOp: ReduceInts;
    /// The sum of a float and a vector's elements.
    "intr.vector.reduce.fadd" VectorReduceFAddOp: Accumulate;
    /// The product of a float and a vector's elements.
    "intr.vector.reduce.fmul" VectorReduceFMulOp: Accumulate;
    /// The maximum, ignoring NaN, of a vector's elements.
    "intr.vector.reduce.fmax" VectorReduceFMaxOp: ReduceFloats;
    /// The minimum, ignoring NaN, of a vector's elements.
    "intr.vector.reduce.fmin" VectorReduceFMinOp: ReduceFloats;
    /// The maximum, or NaN, of a vector's elements.
    "intr.vector.reduce.fmaximum" VectorReduceFMaximumOp: ReduceFloats;
    /// The minimum, or NaN, of a vector's elements.
    "intr.vector.reduce.fminimum" VectorReduceFMinimumOp: ReduceFloats;

    /// The factor by which scalable vectors are longer than their type says.
    "intr.vscale" VScaleOp -> (res: VALUE);
    /// The vector 0, 1, 2 and so on.
    "intr.stepvector" StepVectorOp -> (res: INTS) "attr-dict `:` type($res)" : Pure;
    /// The mask of the lanes whose number, counted from `base`, is below `n`.
    "intr.get.active.lane.mask" GetActiveLaneMaskOp(base: SIGNLESS_INT, n: SIGNLESS_INT) -> (res: VALUE)
        "$base `,` $n attr-dict `:` type($base) `,` type($n) `to` type($res)" : Pure;
    /// A vector with a shorter one written into it.
    "intr.vector.insert" VectorInsertOp<T: VECTOR>(dstvec: T, srcvec: VECTOR) {pos: i64} -> (res: T)
        "$srcvec `,` $dstvec `[` $pos `]` attr-dict `:` type($srcvec) `into` type($res)" : Pure, verify = verify_insert;
    /// A run of the elements of a vector.
    "intr.vector.extract" VectorExtractOp(srcvec: VECTOR) {pos: i64} -> (res: VECTOR)
        "$srcvec `[` $pos `]` attr-dict `:` type($res) `from` type($srcvec)" : Pure, verify = verify_extract;
    /// The elements of two vectors in turn.
    "intr.vector.interleave2" VectorInterleave2Op<T: VECTOR>(vec1: T, vec2: T) -> (res: doubled(T)) : Pure;
    /// The even and the odd elements of a vector, in a struct.
    "intr.vector.deinterleave2" VectorDeinterleave2Op(vec: VECTOR) -> (res: VALUE) : Pure;

    /// Reads the lanes that a mask picks.
    "intr.masked.load" MaskedLoadOp(data: POINTER, mask: MASK, pass_thru?: VECTOR) {alignment: i32, nontemporal: Flag}
        -> (res: VECTOR)
        "operands attr-dict `:` functional-type(operands, results)";
    /// Writes the lanes that a mask picks.
    "intr.masked.store" MaskedStoreOp(value: VECTOR, data: POINTER, mask: MASK) {alignment: i32}
        "$value `,` $data `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($data)";
    /// Reads each lane that a mask picks from its own address.
    "intr.masked.gather" MaskedGatherOp(ptrs: ADDRESSES, mask: MASK, pass_thru: [VECTOR]) {alignment: i32}
        -> (res: VECTOR)
        "operands attr-dict `:` functional-type(operands, results)",
        verify = verify_gather;
    /// Writes each lane that a mask picks to its own address.
    "intr.masked.scatter" MaskedScatterOp(value: VECTOR, ptrs: ADDRESSES, mask: MASK) {alignment: i32}
        "$value `,` $ptrs `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($ptrs)",
        verify = verify_scatter;
    /// Reads consecutive elements into the lanes that a mask picks.
    "intr.masked.expandload" MaskedExpandLoadOp(ptr: POINTER, mask: MASK, passthru: VECTOR)
        {arg_attrs?: DictArray, res_attrs?: DictArray} -> (res: VALUE);
    /// Writes the lanes that a mask picks as consecutive elements.
    "intr.masked.compressstore" MaskedCompressStoreOp(value: VECTOR, ptr: POINTER, mask: MASK)
        {arg_attrs?: DictArray, res_attrs?: DictArray};

    /// Reads a matrix whose columns are a stride apart.
    "intr.matrix.column.major.load" MatrixLoadOp(data: POINTER, stride: SIGNLESS_INT)
        {isVolatile: bool, rows: i32, columns: i32} -> (res: VECTOR)
        "$data `,` `<` `stride` `=` $stride `>` attr-dict `:` type($res) `from` type($data) `stride` type($stride)";
    /// Writes a matrix with its columns a stride apart.
    "intr.matrix.column.major.store" MatrixStoreOp(matrix: VECTOR, data: POINTER, stride: SIGNLESS_INT)
        {isVolatile: bool, rows: i32, columns: i32}
        "$matrix `,` $data `,` `<` `stride` `=` $stride `>` attr-dict `:` type($matrix) `to` type($data) `stride` \
         type($stride)";
    /// The product of two matrices.
    "intr.matrix.multiply" MatrixMultiplyOp(lhs: VECTOR, rhs: VECTOR)
        {lhs_rows: i32, lhs_columns: i32, rhs_columns: i32} -> (res: VECTOR)
        "$lhs `,` $rhs attr-dict `:` `(` type($lhs) `,` type($rhs) `)` `->` type($res)";
    /// A matrix with rows and columns exchanged.
    "intr.matrix.transpose" MatrixTransposeOp(matrix: VECTOR) {rows: i32, columns: i32} -> (res: VECTOR)
        "$matrix attr-dict `:` type($matrix) `into` type($res)";

    // Each of the rest acts on the active lanes: those before `evl` that the mask picks.
    /// `llvm.add` on the active lanes.
    "intr.vp.add" VpAddOp: VpInts;
    /// `llvm.sub` on the active lanes.
    "intr.vp.sub" VpSubOp: VpInts;
    /// `llvm.mul` on the active lanes.
    "intr.vp.mul" VpMulOp: VpInts;
    /// `llvm.sdiv` on the active lanes.
    "intr.vp.sdiv" VpSDivOp: VpInts;
    /// `llvm.udiv` on the active lanes.
    "intr.vp.udiv" VpUDivOp: VpInts;
    /// `llvm.srem` on the active lanes.
    "intr.vp.srem" VpSRemOp: VpInts;
    /// `llvm.urem` on the active lanes.
    "intr.vp.urem" VpURemOp: VpInts;
    /// `llvm.ashr` on the active lanes.
    "intr.vp.ashr" VpAShrOp: VpInts;
    /// `llvm.lshr` on the active lanes.
    "intr.vp.lshr" VpLShrOp: VpInts;
    /// `llvm.shl` on the active lanes.
    "intr.vp.shl" VpShlOp: VpInts;
    /// `llvm.or` on the active lanes.
    "intr.vp.or" VpOrOp: VpInts;
    /// `llvm.and` on the active lanes.
    "intr.vp.and" VpAndOp: VpInts;
    /// `llvm.xor` on the active lanes.
    "intr.vp.xor" VpXorOp: VpInts;
    /// `llvm.intr.smax` on the active lanes.
    "intr.vp.smax" VpSMaxOp: VpInts;
    /// `llvm.intr.smin` on the active lanes.
    "intr.vp.smin" VpSMinOp: VpInts;
    /// `llvm.intr.umax` on the active lanes.
    "intr.vp.umax" VpUMaxOp: VpInts;
    /// `llvm.intr.umin` on the active lanes.
    "intr.vp.umin" VpUMinOp: VpInts;
    /// `llvm.fadd` on the active lanes.
    "intr.vp.fadd" VpFAddOp: VpFloats;
    /// `llvm.fsub` on the active lanes.
    "intr.vp.fsub" VpFSubOp: VpFloats;
    /// `llvm.fmul` on the active lanes.
    "intr.vp.fmul" VpFMulOp: VpFloats;
    /// `llvm.fdiv` on the active lanes.
    "intr.vp.fdiv" VpFDivOp: VpFloats;
    /// `llvm.frem` on the active lanes.
    "intr.vp.frem" VpFRemOp: VpFloats;
    /// `llvm.intr.fmuladd` on the active lanes.
    "intr.vp.fmuladd" VpFMulAddOp: VpFused;
    /// `llvm.intr.fma` on the active lanes.
    "intr.vp.fma" VpFmaOp: VpFused;
    /// `llvm.fneg` on the active lanes.
    "intr.vp.fneg" VpFNegOp: VpOfFloats;
    /// `llvm.fpext` on the active lanes.
    "intr.vp.fpext" VpFPExtOp: VpOfFloats;
    /// `llvm.fptrunc` on the active lanes.
    "intr.vp.fptrunc" VpFPTruncOp: VpOfFloats;
    /// `llvm.fptosi` on the active lanes.
    "intr.vp.fptosi" VpFPToSIOp: VpOfFloats;
    /// `llvm.fptoui` on the active lanes.
    "intr.vp.fptoui" VpFPToUIOp: VpOfFloats;
    /// `llvm.trunc` on the active lanes.
    "intr.vp.trunc" VpTruncOp: VpOfInts;
    /// `llvm.zext` on the active lanes.
    "intr.vp.zext" VpZExtOp: VpOfInts;
    /// `llvm.sext` on the active lanes.
    "intr.vp.sext" VpSExtOp: VpOfInts;
    /// `llvm.sitofp` on the active lanes.
    "intr.vp.sitofp" VpSIToFPOp: VpOfInts;
    /// `llvm.uitofp` on the active lanes.
    "intr.vp.uitofp" VpUIToFPOp: VpOfInts;
    /// `llvm.inttoptr` on the active lanes.
    "intr.vp.inttoptr" VpIntToPtrOp: VpOfInts;
    /// The sum of a value and the active lanes.
    "intr.vp.reduce.add" VpReduceAddOp: VpReduceInts;
    /// The product of a value and the active lanes.
    "intr.vp.reduce.mul" VpReduceMulOp: VpReduceInts;
    /// The bitwise and of a value and the active lanes.
    "intr.vp.reduce.and" VpReduceAndOp: VpReduceInts;
    /// The bitwise or of a value and the active lanes.
    "intr.vp.reduce.or" VpReduceOrOp: VpReduceInts;
    /// The bitwise exclusive or of a value and the active lanes.
    "intr.vp.reduce.xor" VpReduceXorOp: VpReduceInts;
    /// The signed maximum of a value and the active lanes.
    "intr.vp.reduce.smax" VpReduceSMaxOp: VpReduceInts;
    /// The signed minimum of a value and the active lanes.
    "intr.vp.reduce.smin" VpReduceSMinOp: VpReduceInts;
    /// The unsigned maximum of a value and the active lanes.
    "intr.vp.reduce.umax" VpReduceUMaxOp: VpReduceInts;
    /// The unsigned minimum of a value and the active lanes.
    "intr.vp.reduce.umin" VpReduceUMinOp: VpReduceInts;
    /// The sum of a value and the active lanes.
    "intr.vp.reduce.fadd" VpReduceFAddOp: VpReduceFloats;
    /// The product of a value and the active lanes.
    "intr.vp.reduce.fmul" VpReduceFMulOp: VpReduceFloats;
    /// The maximum, ignoring NaN, of a value and the active lanes.
    "intr.vp.reduce.fmax" VpReduceFMaxOp: VpReduceFloats;
    /// The minimum, ignoring NaN, of a value and the active lanes.
    "intr.vp.reduce.fmin" VpReduceFMinOp: VpReduceFloats;
    /// `llvm.ptrtoint` on the active lanes.
    "intr.vp.ptrtoint" VpPtrToIntOp(src: ADDRESSES, mask: MASK, evl: Type::I32) -> (res: VALUE) : Pure,
        implements = [LENGTH_IN_RANGE];
    /// Picks from two vectors; the lanes from `evl` on are poison.
    "intr.vp.select" VpSelectOp: VpPick;
    /// Picks from two vectors; the lanes from `evl` on come from the second.
    "intr.vp.merge" VpMergeOp: VpPick;
    /// Reads the active lanes.
    "intr.vp.load" VpLoadOp(ptr: POINTER, mask: MASK, evl: Type::I32) -> (res: VALUE);
    /// Writes the active lanes.
    "intr.vp.store" VpStoreOp(val: VECTOR, ptr: POINTER, mask: MASK, evl: Type::I32);
    /// Reads the active lanes from addresses that are a stride apart.
    "intr.experimental.vp.strided.load" VpStridedLoadOp(ptr: POINTER, stride: SIGNLESS_INT, mask: MASK, evl: Type::I32)
        -> (res: VALUE);
    /// Writes the active lanes to addresses that are a stride apart.
    "intr.experimental.vp.strided.store" VpStridedStoreOp(
        val: VECTOR, ptr: POINTER, stride: SIGNLESS_INT, mask: MASK, evl: Type::I32,
    );
}

fn doubled(cx: &Context, ty: Type) -> Option<Type> {
    let vector = ty.as_vector(cx).filter(|vector| vector.shape.len() == 1)?;
    Some(Type::new(cx, TypeKind::Vector(VectorType { shape: &[vector.shape[0].checked_mul(2)?], ..vector })))
}

fn verify_elements(op: Op, ir: &Scope<'_>) -> Result {
    let element = scalar(ir, op.result_at(ir, 0).ty(ir));
    if op.operands(ir).types().all(|ty| scalar(ir, ty) == element) {
        return Ok(());
    }
    Err(op.error(ir, "needs one element type for its operands and its result"))
}

/// Checks that `part` can be inside `whole`.
fn check_part(op: Op, ir: &Body, part: Value, whole: Value) -> Result {
    const MOST_BITS: i64 = 1 << 17;
    let [part, whole] = [part, whole].map(|value| value.ty(ir).as_vector(ir));
    let is_large = |vector: &VectorType<'_>| {
        vector.shape[0].saturating_mul(vector.element.width().unwrap_or(0).into()) > MOST_BITS
    };
    if part.iter().chain(&whole).any(is_large) {
        return Err(op.error(ir, "takes vectors of at most 2^17 bits"));
    }
    if part.zip(whole).is_some_and(|(part, whole)| part.scalable[0] && !whole.scalable[0]) {
        return Err(op.error(ir, "cannot have a scalable vector as a part of a fixed one"));
    }
    Ok(())
}

fn verify_insert(op: VectorInsertOp, ir: &Scope<'_>) -> Result {
    check_part(*op, ir, op.srcvec(ir), op.res(ir))
}

fn verify_extract(op: VectorExtractOp, ir: &Scope<'_>) -> Result {
    check_part(*op, ir, op.res(ir), op.srcvec(ir))
}

fn check_addresses(op: Op, ir: &Body, addresses: Value, data: Value) -> Result {
    if addresses.ty(ir).with_element(ir, Type::I1) == data.ty(ir).with_element(ir, Type::I1) {
        return Ok(());
    }
    Err(op.error(ir, "needs one address for each lane"))
}

fn verify_gather(op: MaskedGatherOp, ir: &Scope<'_>) -> Result {
    check_addresses(*op, ir, op.ptrs(ir), op.res(ir))
}

fn verify_scatter(op: MaskedScatterOp, ir: &Scope<'_>) -> Result {
    check_addresses(*op, ir, op.ptrs(ir), op.value(ir))
}
