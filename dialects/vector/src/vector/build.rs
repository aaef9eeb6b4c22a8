//! Builders that work out result types, and build nothing where an op would do nothing.

use tessir_core_dialects::{arith, ub};
use tessir_engine::math::{ApInt, Float};
use tessir_engine::{Attr, Body, Builder, Context, Op, OpDef, OpKind, Type, Value};

use super::shapes::{dims_of, part_type, permuted, vector_type};
use super::{BroadcastOp, CombiningKind, ExtractOp, InsertOp, MaskOp, ShapeCastOp, TransposeOp};

/// Replaces `op`, which has one result, by `value`, as a rewrite's last step.
pub fn finish_with(ir: &mut Body, op: impl Into<Op>, value: Value) -> Option<()> {
    ir.replace_op(op.into(), &[value]);
    Some(())
}

/// What is at `position` in `source`. An empty position gives the element of a vector of rank 0, and else `source`.
pub fn extract(b: &mut Builder<'_>, source: Value, position: &[i64]) -> Value {
    match part_type(b, source.ty(b), position.len()) {
        whole if whole == source.ty(b) => source,
        part => ExtractOp::emit(b, part, source, &[], position),
    }
}

/// `dest` with `value` at `position`.
pub fn insert(b: &mut Builder<'_>, value: Value, dest: Value, position: &[i64]) -> Value {
    if value.ty(b) == dest.ty(b) { value } else { InsertOp::emit(b, value, dest, &[], position) }
}

/// `source` repeated to fill the type `ty`.
pub fn broadcast(b: &mut Builder<'_>, ty: Type, source: Value) -> Value {
    if source.ty(b) == ty { source } else { BroadcastOp::emit(b, ty, source) }
}

/// `source` in the shape of `ty`.
pub fn shape_cast(b: &mut Builder<'_>, ty: Type, source: Value) -> Value {
    if source.ty(b) == ty { source } else { ShapeCastOp::emit(b, ty, source) }
}

/// `source` with its dimensions in the order of `permutation`.
pub fn transpose(b: &mut Builder<'_>, source: Value, permutation: &[i64]) -> Value {
    if permutation.is_sorted() {
        return source;
    }
    let ty = source.ty(b);
    let ty = vector_type(b, &permuted(&dims_of(b, ty), permutation), ty.element_or_self(b));
    TransposeOp::emit(b, ty, source, permutation)
}

/// The value of type `ty` with no bit set, or poison if its elements are no numbers.
pub fn zero(b: &mut Builder<'_>, ty: Type) -> Value {
    let zero = Attr::zero(b, ty).and_then(|zero| arith::materialize(b, zero, ty));
    zero.unwrap_or_else(|| ub::PoisonOp::emit(b, ty))
}

/// The result of the new op `op`, which is put in a `vector.mask` if there is a mask.
pub fn masked(b: &mut Builder<'_>, op: impl Into<Op>, mask: Option<Value>) -> Value {
    let op = op.into();
    mask.map_or(op, |mask| *MaskOp::around(b, op, mask, None)).result_at(b, 0)
}

/// `on` where the mask is on or there is none, and `off` elsewhere.
pub fn select(b: &mut Builder<'_>, mask: Option<Value>, on: Value, off: Value) -> Value {
    mask.map_or(on, |mask| arith::SelectOp::emit(b, mask, on, off))
}

/// The product of two integers or floats, or of two vectors of them.
pub fn multiply(b: &mut Builder<'_>, lhs: Value, rhs: Value) -> Value {
    CombiningKind::Mul.combine(b, lhs, rhs)
}

impl CombiningKind {
    /// The kind that the `arith` op `def` combines by.
    pub fn of_op(def: &'static OpDef) -> Option<Self> {
        use CombiningKind::*;
        let kinds = [
            (arith::AddIOp::DEF, Add),
            (arith::AddFOp::DEF, Add),
            (arith::MulIOp::DEF, Mul),
            (arith::MulFOp::DEF, Mul),
            (arith::AndIOp::DEF, And),
            (arith::OrIOp::DEF, Or),
            (arith::XOrIOp::DEF, Xor),
            (arith::MaxSIOp::DEF, MaxSI),
            (arith::MaxUIOp::DEF, MaxUI),
            (arith::MinSIOp::DEF, MinSI),
            (arith::MinUIOp::DEF, MinUI),
            (arith::MaximumFOp::DEF, MaximumF),
            (arith::MinimumFOp::DEF, MinimumF),
            (arith::MaxNumFOp::DEF, MaxNumF),
            (arith::MinNumFOp::DEF, MinNumF),
        ];
        kinds.into_iter().find(|(own, _)| *own == def).map(|(_, kind)| kind)
    }

    /// Whether [`Self::combine`] works on numbers of type `element`.
    pub fn has_arith_op(self, element: Type) -> bool {
        self.accepts(element) && (!element.is_integer() || element.is_signless_integer())
    }

    /// Builds the `arith` op that combines two numbers or vectors of one type.
    pub fn combine(self, b: &mut Builder<'_>, lhs: Value, rhs: Value) -> Value {
        let is_float = lhs.ty(b).element_or_self(b).is_float();
        let emit = match self {
            Self::Add if is_float => arith::AddFOp::emit,
            Self::Add => arith::AddIOp::emit,
            Self::Mul if is_float => arith::MulFOp::emit,
            Self::Mul => arith::MulIOp::emit,
            Self::MinUI => arith::MinUIOp::emit,
            Self::MinSI => arith::MinSIOp::emit,
            Self::MinNumF => arith::MinNumFOp::emit,
            Self::MaxUI => arith::MaxUIOp::emit,
            Self::MaxSI => arith::MaxSIOp::emit,
            Self::MaxNumF => arith::MaxNumFOp::emit,
            Self::And => arith::AndIOp::emit,
            Self::Or => arith::OrIOp::emit,
            Self::Xor => arith::XOrIOp::emit,
            Self::MinimumF => arith::MinimumFOp::emit,
            Self::MaximumF => arith::MaximumFOp::emit,
        };
        emit(b, lhs, rhs)
    }

    /// The number of type `element` that changes nothing when it is combined with another, if the type has one.
    pub fn neutral(self, cx: &Context, element: Type) -> Option<Attr> {
        if let Some(kind) = element.as_float() {
            let extreme = |negative| match Float::infinity(kind, negative) {
                infinity if infinity.is_infinite() => infinity,
                _ => Float::largest(kind, negative),
            };
            let neutral = match self {
                Self::Add => Some(Float::zero(kind, true)).filter(|zero| zero.is_zero())?,
                Self::Mul => Float::one(kind),
                Self::MinimumF => extreme(false),
                Self::MaximumF => extreme(true),
                Self::MinNumF | Self::MaxNumF if Float::nan(kind).is_nan() => Float::nan(kind),
                Self::MinNumF | Self::MaxNumF => extreme(self == Self::MaxNumF),
                _ => return None,
            };
            return Some(Attr::float(cx, neutral));
        }
        let width = element.constant_width().filter(|&width| width > 0)?;
        let neutral = match self {
            Self::Add | Self::MaxUI | Self::Or | Self::Xor => ApInt::zero(width),
            Self::Mul => ApInt::one(width),
            Self::MinUI | Self::And => ApInt::all_ones(width),
            Self::MinSI => ApInt::signed_max(width),
            Self::MaxSI => ApInt::signed_min(width),
            _ => return None,
        };
        Some(Attr::ap_int(cx, element, &neutral))
    }
}
