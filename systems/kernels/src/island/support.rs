//! Which ops have a formula.

use tessir_core_dialects::{affine, arith, cf, math};
use tessir_engine::math::{AffineBinaryOp, AffineExpr, AffineExprKind};
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{self, LinalgOp};
use tessir_tensor_dialects::tensor::{self, *};

use crate::formula::{Index, Size};

/// The most dimensions of a tensor, and the most loops of an op.
const MOST_AXES: usize = 12;
/// The most ops in the body of a structured op.
const LONGEST_BODY: usize = 200;
/// The most elements of a tensor, and the most iterations of an op. No count of bytes or operations overflows.
const MOST_ELEMENTS: i64 = 1 << 48;
/// How many views there may be between a constant and its use.
const LONGEST_VIEW_CHAIN: usize = 16;

/// An op that has a formula.
#[derive(Clone, Copy)]
pub(super) enum Known {
    Structured(LinalgOp),
    Pad(PadOp),
    Concat(ConcatOp),
    Insertion(InsertSliceOp),
    View(View),
    /// It makes a tensor from no other.
    Source(Source),
}

#[derive(Clone, Copy)]
pub(super) enum View {
    Cast,
    Expand(ExpandShapeOp),
    Collapse(CollapseShapeOp),
    Slice(SliceOp),
}

#[derive(Clone, Copy)]
pub(super) enum Source {
    Constant(Attr),
    Empty,
    Splat(SplatOp),
}

/// The type that formulas have for `ty`.
pub(super) fn machine_type(ty: Type) -> Type {
    if ty == Type::INDEX { Type::I64 } else { ty }
}

fn is_scalar(ty: Type) -> bool {
    let integers = [Type::I1, Type::I8, Type::I16, Type::I32, Type::I64];
    integers.contains(&machine_type(ty)) || [Type::F16, Type::BF16, Type::F32, Type::F64].contains(&ty)
}

fn has_elements(sizes: &[i64]) -> bool {
    let count = sizes.iter().filter(|&&size| size != DYNAMIC).try_fold(1_i64, |count, &size| count.checked_mul(size));
    sizes.len() <= MOST_AXES && count.is_some_and(|count| (1..=MOST_ELEMENTS).contains(&count))
}

fn is_plain_tensor(cx: &Context, ty: Type) -> bool {
    ty.as_tensor(cx).is_some_and(|it| it.encoding.is_none() && is_scalar(it.element) && has_elements(it.shape))
}

/// `expr` with `dims` for its dimensions, if it is linear.
pub(super) fn linear(expr: &AffineExpr, dims: &[Index]) -> Option<Index> {
    expr.descend(|| match expr.kind() {
        AffineExprKind::Dim(dim) => Some(dims[dim as usize].clone()),
        AffineExprKind::Constant(number) => Some(Size::from(number).into()),
        AffineExprKind::Binary(AffineBinaryOp::Add, lhs, rhs) => Some(linear(lhs, dims)?.plus(&linear(rhs, dims)?)),
        AffineExprKind::Binary(AffineBinaryOp::Mul, lhs, rhs) => {
            Some(linear(lhs, dims)?.times(&rhs.as_constant()?.into()))
        }
        _ => None,
    })
}

fn is_known_in_body(ir: &Body, op: Op) -> bool {
    let is_on_scalars = op.operands(ir).types().chain(op.results(ir).types()).all(is_scalar);
    if let Some(extract) = op.cast::<tensor::ExtractOp>(ir) {
        return is_plain_tensor(ir, extract.tensor(ir).ty(ir));
    }
    if let Some(dim) = op.cast::<DimOp>(ir) {
        let rank = dim.source(ir).ty(ir).shape(ir).map_or(0, <[i64]>::len) as i64;
        return dim.index(ir).constant_i64(ir).is_some_and(|dim| (0..rank).contains(&dim));
    }
    if let Some(apply) = op.cast::<affine::ApplyOp>(ir) {
        return linear(&apply.map(ir).results()[0], &vec![Index::default(); op.operands(ir).len()]).is_some();
    }
    let is_arithmetic = [&arith::DIALECT, &math::DIALECT].contains(&op.def(ir).dialect())
        && op.results(ir).len() == 1
        && (op.has(ir, Traits::ELEMENTWISE) || op.has(ir, Traits::CONSTANT));
    let others = [linalg::IndexOp::DEF, linalg::YieldOp::DEF, cf::AssertOp::DEF];
    is_on_scalars && (is_arithmetic || others.contains(&op.def(ir)))
}

/// Whether each result has one element for each point of the same loops.
fn writes_whole_results(ir: &Body, op: LinalgOp) -> bool {
    let maps = op.maps(ir);
    let first = maps[op.num_inputs(ir)].used_inputs();
    op.init_range(ir).all(|init| {
        let shape = linalg::shape_of(ir, op.operand(ir, init));
        let is_covered = maps[init].results().iter().zip(shape).all(|(at, &size)| at.as_dim().is_some() || size == 1);
        is_covered && maps[init].is_projected_permutation(true) && maps[init].used_inputs() == first
    })
}

fn is_known_structure(ir: &Body, op: LinalgOp) -> bool {
    let counters = vec![Index::default(); op.num_loops(ir)];
    let body = op.payload(ir).ops(ir);
    !op.results(ir).is_empty()
        && has_elements(&op.static_ranges(ir))
        && op.maps(ir).iter().all(|map| map.results().iter().all(|index| linear(index, &counters).is_some()))
        && writes_whole_results(ir, op)
        && body.clone().nth(LONGEST_BODY).is_none()
        && body.clone().all(|inner| is_known_in_body(ir, inner))
}

impl Known {
    pub(super) fn of(ir: &Body, op: Op) -> Option<Self> {
        let is_plain = |ty: Type| is_scalar(ty) || is_plain_tensor(ir, ty);
        let makes_tensors = !op.results(ir).is_empty() && op.results(ir).types().all(|ty| is_plain_tensor(ir, ty));
        if !makes_tensors || !op.operands(ir).types().all(is_plain) {
            return None;
        }
        if let Some(op) = LinalgOp::of(ir, op) {
            return is_known_structure(ir, op).then_some(Self::Structured(op));
        }
        if let Some(pad) = op.cast::<PadOp>(ir) {
            let mut amounts = pad.mixed_low(ir).into_iter().chain(pad.mixed_high(ir));
            let only_adds = amounts.all(|amount| amount.as_i64(ir).is_none_or(|amount| amount >= 0));
            return (only_adds && pad.constant_padding(ir).is_some()).then_some(Self::Pad(pad));
        }
        let view = (op.is::<CastOp>(ir).then_some(View::Cast))
            .or(op.cast(ir).map(View::Expand))
            .or(op.cast(ir).map(View::Collapse))
            .or(op.cast::<ExtractSliceOp>(ir).map(|slice| View::Slice(slice.into())));
        let source = (op.cast::<arith::ConstantOp>(ir).map(|constant| Source::Constant(constant.value(ir))))
            .or(op.is::<EmptyOp>(ir).then_some(Source::Empty))
            .or(op.cast(ir).map(Source::Splat));
        view.map(Self::View)
            .or(source.map(Self::Source))
            .or(op.cast(ir).map(Self::Concat))
            .or(op.cast(ir).map(Self::Insertion))
    }
}

/// The op that makes `value`, if any island can repeat it for nothing: a source, a fill, or a view of one.
pub(super) fn repeatable(ir: &Body, value: Value) -> Option<(Op, Known)> {
    let known = |value: Value| value.defining_op(ir).and_then(|op| Some((op, Known::of(ir, op)?)));
    let first = known(value)?;
    let mut last = first;
    for _ in 0..LONGEST_VIEW_CHAIN {
        match last {
            (op, Known::View(_)) => last = known(op.operand(ir, 0))?,
            (_, Known::Source(_)) => return Some(first),
            (op, _) => return op.is::<linalg::FillOp>(ir).then_some(first),
        }
    }
    None
}
