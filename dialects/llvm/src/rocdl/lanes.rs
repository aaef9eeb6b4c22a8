//! What the lanes of a wavefront do together.

use tessir_engine::def::TypeConstraint;
use tessir_engine::def::prop::DictArray;
use tessir_engine::*;

use super::DIALECT;
use crate::intrinsic::{Bit, SHORT_STRUCT, VALUE, fields};

const TWO_WORDS: TypeConstraint = TypeConstraint::new("an !llvm.struct of two i32", |cx, ty| {
    fields(cx, ty).is_some_and(|fields| fields[..] == [Type::I32; 2])
});

ops! { DIALECT = "rocdl";
    shape Count(mask: Type::I32, base: Type::I32) {arg_attrs?: DictArray, res_attrs?: DictArray} -> (res: Type::I32)
        "$mask `,` $base attr-dict `:` functional-type(operands, results)" : Pure;
    shape Permute(first: Type::I32, second: Type::I32) -> (res: Type::I32)
        "$first `,` $second attr-dict `:` functional-type(operands, results)";
    shape Swap(old: Type::I32, src: Type::I32) {fi: Bit, boundControl: Bit} -> (res: TWO_WORDS)
        "attr-dict $old `,` $src `,` $fi `,` $boundControl `:` `(` type($old) `,` type($src) `)` `->` \
         custom<ShortStruct>(type($res))";

    /// Adds to `base` the number of bits of `mask` that stand for lanes below this one, among the first 32.
    "mbcnt.lo" MbcntLoOp: Count;
    /// As `rocdl.mbcnt.lo`, for the last 32 lanes.
    "mbcnt.hi" MbcntHiOp: Count;
    /// The second operand of the lane whose number, times four, is the first.
    "ds_bpermute" DsBpermuteOp: Permute;
    /// Exchanges the first operand between lanes, in a pattern that the second encodes.
    "ds_swizzle" DsSwizzleOp: Permute;
    /// A bit for each lane whose predicate holds.
    "ballot" BallotOp(pred: Type::I1) -> (res: VALUE) "$pred attr-dict `:` type($res)";
    /// The value of the first active lane.
    "readfirstlane" ReadFirstLaneOp<T: VALUE>(src: T) -> (res: T) "$src attr-dict `:` type($res)";
    /// The value of one lane.
    "readlane" ReadLaneOp<T: VALUE>(src: T, lane: Type::I32) -> (res: T)
        "$src `,` $lane attr-dict `:` functional-type(operands, results)";
    /// Moves values between nearby lanes.
    "update.dpp" UpdateDppOp<T: VALUE>(old: T, src: T) {dppCtrl: i32, rowMask: i32, bankMask: i32, boundCtrl: Bit}
        -> (res: T)
        "attr-dict $old `,` $src `with` $dppCtrl `,` $rowMask `,` $bankMask `,` $boundCtrl `:` type($src)";
    /// Reads from the other row of 16 lanes.
    "permlanex16" PermlaneX16Op<T: VALUE, S: VALUE>(old: T, src: T, low: S, high: S) {fi: Bit, boundControl: Bit}
        -> (res: T)
        "attr-dict $old `,` $src `,` $low `,` $high `,` $fi `,` $boundControl `:` type($src) `,` type($low)";
    /// Swaps the odd rows of 16 lanes of one value with the even rows of another.
    "permlane16.swap" Permlane16SwapOp: Swap;
    /// Swaps the upper 32 lanes of one value with the lower 32 of another.
    "permlane32.swap" Permlane32SwapOp: Swap;
}
