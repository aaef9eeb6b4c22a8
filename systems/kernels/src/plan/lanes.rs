//! Chooses the axis along which the lanes of a kernel's vectors run.

use tessir_engine::Type;

use super::Planner;
use crate::formula::{Access, Axis, Formula, Node, Reduction, Size, Tensor};

/// A product with fewer rows than this reads each element of its other factor too seldom for packing to pay.
const LEAST_ROWS: i64 = 3;
/// An axis at least this long fills the vectors.
const FULL: i64 = 16;

/// How a tensor is computed.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Strategy {
    /// Lanes run along this dimension, unless there is only one element.
    Along(Option<usize>),
    /// Lanes run along this loop of the reduction.
    Across(usize),
    /// Tiles of a sum of products stay in registers. Lanes run along `dim`, through the factor at position `packed`.
    Product { dim: usize, packed: usize },
}

impl Strategy {
    pub(super) fn last_dim(self) -> Option<usize> {
        match self {
            Self::Along(dim) => dim,
            Self::Across(_) => None,
            Self::Product { dim, .. } => Some(dim),
        }
    }
}

/// The number of distinct elements that a formula of `tensor` takes.
fn extent(tensor: &Tensor, depends_on: impl Fn(Axis) -> bool) -> f64 {
    tensor.axes().filter(|&axis| depends_on(axis)).map(|axis| tensor.size(axis).estimate() as f64).product()
}

fn fullness(size: &Size) -> f64 {
    size.estimate().min(FULL) as f64 / FULL as f64
}

impl Planner {
    /// The best way to compute `tensor` into `target`, or into a buffer whose layout is still to be chosen.
    pub(super) fn strategy(&self, tensor: &Tensor, target: Option<&Access>) -> Strategy {
        let reduction = Reduction::of(&tensor.formula);
        if let Some(product) = reduction.and_then(|it| self.as_product(tensor, it.factors?, target)) {
            return product;
        }
        let candidates = tensor.axes().filter(|axis| reduction.is_some() || matches!(axis, Axis::Parallel(_)));
        // Of equals, the last is taken: a parallel axis before a reduced one, and an inner before an outer one.
        let mut candidates: Vec<Axis> = candidates.collect();
        candidates.sort_by_key(|axis| matches!(axis, Axis::Parallel(_)));
        let cost = |&axis: &Axis| self.cost_along(tensor, axis, target);
        match candidates.into_iter().max_by(|a, b| cost(b).total_cmp(&cost(a))) {
            Some(Axis::Reduced(position)) => Strategy::Across(position),
            Some(Axis::Parallel(dim)) => Strategy::Along(Some(dim)),
            None => Strategy::Along(None),
        }
    }

    /// The time of a point of the nest with lanes along `axis`, in loads of one element.
    fn cost_along(&self, tensor: &Tensor, axis: Axis, target: Option<&Access>) -> f64 {
        let in_vector = 1.0 / (fullness(&self.run_length(tensor, axis, target)) * FULL as f64);
        let per_result = 1.0 / Size::product(tensor.formula.reduced_sizes()).estimate().max(1) as f64;
        let is_at_load = self.is_constant(&tensor.formula);
        let cost = |access: &Access| {
            let step = access.index.step(axis);
            let can_move = self.is_constant_buffer(access.buffer) && !is_at_load && matches!(axis, Axis::Parallel(_));
            let is_in_fold = access.index.steps().any(|(axis, _)| matches!(axis, Axis::Reduced(_)));
            let each = if step.is(0) || step.is(1) || can_move { in_vector } else { 1.0 };
            if is_in_fold { each } else { each * per_result }
        };
        let finish = match axis {
            Axis::Reduced(_) => 8.0,
            Axis::Parallel(_) if target.is_none_or(|target| target.index.step(axis).is(1)) => in_vector,
            Axis::Parallel(_) => 1.5,
        };
        let arithmetic = tensor.formula.operations().count() as f64 * in_vector * 0.5;
        let is_looked_up = |node: &&Node| match **node {
            Node::Load { shift: Some(shift), .. } => tensor.formula.part(shift).depends_on(axis),
            _ => false,
        };
        let lookups = tensor.formula.nodes().iter().filter(is_looked_up).count() as f64;
        tensor.formula.loads().map(cost).sum::<f64>() + 2.0 * lookups + arithmetic + finish * per_result
    }

    /// The iterations along `axis`, and along the axis of its kind that all indices go on with, if there is one.
    fn run_length(&self, tensor: &Tensor, axis: Axis, target: Option<&Access>) -> Size {
        let size = tensor.size(axis);
        let indices = tensor.formula.indices().chain(target.map(|target| &target.index));
        let is_like = |other: Axis| other != axis && std::mem::discriminant(&other) == std::mem::discriminant(&axis);
        let mut others = tensor.axes().filter(|&other| is_like(other));
        let outer = others.find(|&outer| indices.clone().all(|index| index.joins(outer, axis, size)));
        outer.map_or_else(|| size.clone(), |outer| size * tensor.size(outer))
    }

    fn as_product(&self, tensor: &Tensor, factors: [usize; 2], target: Option<&Access>) -> Option<Strategy> {
        let formula = &tensor.formula;
        if formula.has_guards() || formula.ty(factors[0]) == Type::I1 {
            return None;
        }
        let parts: [Formula; 2] = factors.map(|factor| formula.part(factor));
        let mut best: Option<(f64, Strategy)> = None;
        for (packed, (own, other)) in [(&parts[0], &parts[1]), (&parts[1], &parts[0])].into_iter().enumerate() {
            let rows = extent(tensor, |axis| matches!(axis, Axis::Parallel(_)) && !own.depends_on(axis));
            for (dim, size) in tensor.shape.iter().enumerate() {
                let axis = Axis::Parallel(dim);
                // In a depthwise convolution both factors run along the lanes, which then may not pass the end.
                let is_shared = other.depends_on(axis);
                let can_share = || {
                    let fills_lanes = size.known().is_some_and(|size| size % self.processor.product_lanes(own) == 0);
                    let is_plain = other.as_stored().is_some_and(|access| access.index.step(axis).is(1));
                    fills_lanes && is_plain && self.is_constant(own)
                };
                let is_gathered = own.loads().any(|access| !access.index.step(axis).is(1));
                // Even for one row, panels of weights are read faster: in order, ahead of time, and from huge pages.
                let pays = rows >= LEAST_ROWS as f64 || self.is_constant(own) && !is_shared;
                if !own.depends_on(axis) || is_shared && !can_share() || !pays {
                    continue;
                }
                // In units of the time that the multiplications take in full vectors.
                let packing =
                    if self.is_constant(own) { 0.0 } else { f64::from(4 + 12 * u8::from(is_gathered)) / rows };
                let depth = Size::product(formula.reduced_sizes()).estimate() as f64;
                let is_scattered = target.is_some_and(|target| !target.index.step(axis).is(1));
                let scattering = if is_scattered { 24.0 / depth } else { 0.0 };
                let padding = (size.estimate() as f64 / 8.0).ceil() * 8.0 / size.estimate() as f64;
                let cost = padding + packing + scattering + f64::from(u8::from(is_shared));
                if best.is_none_or(|(least, _)| cost <= least) {
                    best = Some((cost, Strategy::Product { dim, packed }));
                }
            }
        }
        best.map(|(_, strategy)| strategy)
    }
}
