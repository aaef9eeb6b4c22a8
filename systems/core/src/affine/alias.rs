//! Which memrefs may share memory. Two arguments of a function may, as nothing forbids a caller to pass one twice,
//! unless they are taken to be distinct.

use tessir_core_dialects::memref;
use tessir_engine::pass::PassState;
use tessir_engine::*;

/// A longer chain of views has an unknown origin. It may be a cycle.
const MAX_VIEWS: usize = 64;

/// Where the memory of a memref comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin {
    /// The op that defines this value allocates it.
    Allocation(Value),
    /// A global.
    Global(Ident),
    /// This result of `memref.distinct_objects`.
    Distinct(Op, Value),
    /// The caller, who passes it as this argument.
    Argument(Value),
    /// Anywhere.
    Unknown,
}

/// What is taken to hold of a function's memref arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arguments {
    /// They may overlap, as they can in any call.
    MayOverlap,
    /// They overlap neither one another nor a global.
    Distinct,
}

impl Arguments {
    /// What the user of `pass` has said.
    pub fn of(pass: &PassState<'_>) -> Self {
        if pass.assumes_distinct_arguments() { Self::Distinct } else { Self::MayOverlap }
    }
}

/// The end of a remark about memref arguments that may overlap.
pub const IF_DISTINCT: &str = "if they never do, pass --assume-distinct-arguments or use 'memref.distinct_objects'";

pub(super) fn viewed(ir: &Body, view: Value) -> Option<Value> {
    let op = view.defining_op(ir)?;
    let views = [
        memref::AssumeAlignmentOp::DEF,
        memref::CastOp::DEF,
        memref::CollapseShapeOp::DEF,
        memref::ExpandShapeOp::DEF,
        memref::ReinterpretCastOp::DEF,
        memref::ReshapeOp::DEF,
        memref::SubViewOp::DEF,
        memref::TransposeOp::DEF,
        memref::ViewOp::DEF,
    ];
    views.contains(&op.def(ir)).then(|| op.operand(ir, 0))
}

impl Origin {
    /// The origin of `memref`, through any views.
    pub fn of(ir: &Body, memref: Value) -> Self {
        let base =
            std::iter::successors(Some(memref), |&view| viewed(ir, view)).take(MAX_VIEWS).last().unwrap_or(memref);
        let Some(op) = base.defining_op(ir) else {
            return if base.owner_block(ir) == ir.entry() { Self::Argument(base) } else { Self::Unknown };
        };
        match op.cast::<memref::GetGlobalOp>(ir) {
            Some(get) => Self::Global(get.global(ir)),
            None if op.is::<memref::DistinctObjectsOp>(ir) => Self::Distinct(op, base),
            None if op.is::<memref::AllocOp>(ir) || op.is::<memref::AllocaOp>(ir) => Self::Allocation(base),
            None => Self::Unknown,
        }
    }

    /// Whether memrefs of the two origins may share memory.
    pub fn may_overlap(self, other: Self, arguments: Arguments) -> bool {
        match (self, other) {
            (Self::Allocation(_), Self::Allocation(_) | Self::Global(_) | Self::Argument(_))
            | (Self::Global(_) | Self::Argument(_), Self::Allocation(_))
            | (Self::Global(_), Self::Global(_)) => self == other,
            (Self::Argument(_) | Self::Global(_), Self::Argument(_) | Self::Global(_)) => {
                self == other || arguments == Arguments::MayOverlap
            }
            (Self::Distinct(first, _), Self::Distinct(second, _)) => first != second || self == other,
            _ => true,
        }
    }
}

/// Whether different subscripts of a memref of this type always name different elements.
pub fn has_distinct_elements(cx: &Context, ty: Type) -> bool {
    let Some(memref) = ty.as_memref(cx) else { return false };
    let check = || {
        let (strides, _) = memref.strides_and_offset(cx)?;
        let dims = strides.into_iter().zip(memref.shape.iter().copied()).filter(|dim| dim.1 != 1);
        let mut dims = dims
            .map(|(stride, size)| (stride != DYNAMIC).then(|| (stride.saturating_abs(), size)))
            .collect::<Option<Vec<_>>>()?;
        dims.sort_unstable();
        // Each stride must step over all that the smaller ones reach.
        let mut reach = Some(0_i64);
        for (stride, size) in dims {
            let below = reach.filter(|&reach| reach < stride)?;
            reach = (size > 0).then(|| stride.checked_mul(size - 1)?.checked_add(below)).flatten();
        }
        Some(())
    };
    memref.layout.is_none() || check().is_some()
}
