//! The reductions of `affine.parallel`, as `arith` ops.

use tessir_core_dialects::arith::{self, *};
use tessir_engine::builtin::UnrealizedConversionCastOp;
use tessir_engine::math::{ApInt, Float, FloatKind};
use tessir_engine::{Attr, Builder, Type, Value};

type Combine = fn(&mut Builder<'_>, Value, Value) -> Value;

/// How values of one type are reduced.
pub(super) struct Reduction {
    /// The result of reducing no values.
    pub(super) identity: Value,
    /// The type on which `combine` works. `arith` has no ops for integers with a signedness.
    computed: Type,
    combine: Combine,
}

impl Reduction {
    /// Builds the identity of `kind`, if `arith` can reduce values of type `ty` so.
    pub(super) fn new(b: &mut Builder<'_>, kind: AtomicRMWKind, ty: Type) -> Option<Self> {
        let computed = if ty.is_integer() { Type::int(ty.width()?) } else { ty };
        let (combine, identity): (Combine, Attr) = if kind == AtomicRMWKind::Assign {
            (|_, _, last| last, Attr::zero(b, computed)?)
        } else if let Some(format) = ty.as_float() {
            of_floats(kind, format).map(|(combine, identity)| (combine, Attr::float(b, identity)))?
        } else if ty.is_index() {
            let (combine, identity) = of_integers(kind, 64)?;
            (combine, Attr::int(b, ty, identity.to_i64()?))
        } else {
            let (combine, identity) = of_integers(kind, ty.width().filter(|&width| width > 0)?)?;
            (combine, Attr::ap_int(b, computed, &identity))
        };
        let identity = arith::materialize(b, identity, computed)?;
        Some(Self { identity: cast(b, identity, ty), computed, combine })
    }

    pub(super) fn combine(&self, b: &mut Builder<'_>, lhs: Value, rhs: Value) -> Value {
        let ty = lhs.ty(b);
        let [lhs, rhs] = [lhs, rhs].map(|value| cast(b, value, self.computed));
        let combined = (self.combine)(b, lhs, rhs);
        cast(b, combined, ty)
    }
}

fn cast(b: &mut Builder<'_>, value: Value, ty: Type) -> Value {
    if value.ty(b) == ty { value } else { UnrealizedConversionCastOp::build(b, &[ty], &[value]).result_at(b, 0) }
}

fn of_floats(kind: AtomicRMWKind, format: FloatKind) -> Option<(Combine, Float)> {
    let end = |negative| match format.has_infinity() {
        true => Float::infinity(format, negative),
        false => Float::largest(format, negative),
    };
    let ignored = |negative| if format.has_nan() { Float::nan(format) } else { end(negative) };
    Some(match kind {
        AtomicRMWKind::AddF => (AddFOp::emit, Float::zero(format, false)),
        AtomicRMWKind::MulF => (MulFOp::emit, Float::one(format)),
        AtomicRMWKind::MaximumF => (MaximumFOp::emit, end(true)),
        AtomicRMWKind::MinimumF => (MinimumFOp::emit, end(false)),
        AtomicRMWKind::MaxNumF => (MaxNumFOp::emit, ignored(true)),
        AtomicRMWKind::MinNumF => (MinNumFOp::emit, ignored(false)),
        _ => return None,
    })
}

fn of_integers(kind: AtomicRMWKind, width: u32) -> Option<(Combine, ApInt)> {
    Some(match kind {
        AtomicRMWKind::AddI => (AddIOp::emit, ApInt::zero(width)),
        AtomicRMWKind::MulI => (MulIOp::emit, ApInt::one(width)),
        AtomicRMWKind::AndI => (AndIOp::emit, ApInt::all_ones(width)),
        AtomicRMWKind::OrI => (OrIOp::emit, ApInt::zero(width)),
        AtomicRMWKind::XOrI => (XOrIOp::emit, ApInt::zero(width)),
        AtomicRMWKind::MaxS => (MaxSIOp::emit, ApInt::signed_min(width)),
        AtomicRMWKind::MinS => (MinSIOp::emit, ApInt::signed_max(width)),
        AtomicRMWKind::MaxU => (MaxUIOp::emit, ApInt::zero(width)),
        AtomicRMWKind::MinU => (MinUIOp::emit, ApInt::all_ones(width)),
        _ => return None,
    })
}
