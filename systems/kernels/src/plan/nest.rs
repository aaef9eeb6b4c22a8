//! Puts the loops of a kernel in order, and joins those that can be one.

use std::cmp::Reverse;

use super::lanes::Strategy;
use crate::formula::{Access, Axis, Fold, Formula, Index, Node, Operation, Reduction, Size, Tensor};

/// A tensor, and where it goes.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Nest {
    pub(crate) tensor: Tensor,
    pub(crate) target: Access,
}

/// The factor of a product that is packed.
pub(super) struct Panels {
    /// Its dimensions are the outer axes, the reduced ones, and last that of the lanes.
    pub(super) tensor: Tensor,
    /// The number of outer axes.
    pub(super) outer: usize,
}

/// The formula of the factor at `position` of a sum of products.
pub(super) fn factor(formula: &Formula, position: usize) -> Formula {
    formula.part(Reduction::of(formula).and_then(|it| it.factors).expect("it is a sum of products")[position])
}

impl Nest {
    /// The same nest with no axis of one iteration, and with the axis of the lanes as the last of its kind. In a
    /// product, the axes that the packed factor depends on come before the rows.
    pub(super) fn arranged(self, strategy: Strategy) -> Self {
        let formula = &self.tensor.formula;
        let (mut parallel, mut reduced): (Vec<Axis>, Vec<Axis>) =
            self.tensor.axes().partition(|axis| matches!(axis, Axis::Parallel(_)));
        let mut leader = formula.clone();
        parallel.sort_by_key(|&axis| Reverse(self.target.index.step(axis).estimate()));
        if let Strategy::Product { packed, .. } = strategy {
            let packed_factor = factor(formula, packed);
            parallel.sort_by_key(|&axis| !packed_factor.depends_on(axis));
            leader = factor(formula, 1 - packed);
        }
        parallel.sort_by_key(|&axis| strategy.last_dim().map(Axis::Parallel) == Some(axis));
        let widest = leader.loads().max_by_key(|access| access.index.steps().count());
        if let Some(access) = widest.filter(|_| Reduction::of(formula).is_some()) {
            reduced.sort_by_key(|&axis| Reverse(access.index.step(axis).estimate()));
        }
        if let Strategy::Across(position) = strategy {
            reduced.sort_by_key(|&axis| axis == Axis::Reduced(position));
        }
        let mut counters = Vec::new();
        let shape = self.join(&parallel, Axis::Parallel, &mut counters);
        self.renumbered(shape, &reduced, counters)
    }

    /// The nest of `shape`, with `counters` for the old parallel axes, and with the loops `reduced` joined.
    fn renumbered(self, shape: Vec<Size>, reduced: &[Axis], mut counters: Vec<(Axis, Index)>) -> Self {
        let sizes = self.join(reduced, Axis::Reduced, &mut counters);
        let replacement = |axis: Axis| {
            let found = counters.iter().find(|(old, _)| *old == axis);
            Some(found.map_or_else(Index::default, |(_, counter)| counter.clone()))
        };
        let formula = self.tensor.formula.substitute(replacement).map(|node| {
            if let Node::Fold(fold) = node {
                fold.sizes.clone_from(&sizes);
            }
        });
        let target = Access { index: self.target.index.substitute(&replacement), ..self.target };
        Self { tensor: Tensor { shape, formula }, target }
    }

    /// The sizes of `axes` after joining. The last axis of each group gets the counter of the group.
    fn join(&self, axes: &[Axis], numbered: fn(usize) -> Axis, counters: &mut Vec<(Axis, Index)>) -> Vec<Size> {
        let indices = self.tensor.formula.indices().chain([&self.target.index]);
        let joins = |&outer: &Axis, &inner: &Axis| {
            indices.clone().all(|index| index.joins(outer, inner, self.tensor.size(inner)))
        };
        let mut sizes = Vec::new();
        for group in axes.chunk_by(joins) {
            let size = Size::product(group.iter().map(|&axis| self.tensor.size(axis)));
            counters.push((group[group.len() - 1], Index::counter(numbered(sizes.len()), &size)));
            sizes.push(size);
        }
        sizes
    }

    /// The factor at the position `packed` of this arranged product.
    pub(super) fn panels(&self, packed: usize) -> Panels {
        let formula = factor(&self.tensor.formula, packed);
        let (columns, others) = self.tensor.shape.split_last().expect("a product has columns");
        let outer = outer_axes(&self.tensor, &formula);
        let shape: Vec<Size> =
            [&others[..outer], self.tensor.formula.reduced_sizes(), std::slice::from_ref(columns)].concat();
        let counters = Index::identity(&shape);
        let formula = formula.substitute(|axis| {
            Some(match axis {
                Axis::Parallel(dim) if dim < outer => counters[dim].clone(),
                Axis::Parallel(_) => counters[shape.len() - 1].clone(),
                Axis::Reduced(position) => counters[outer + position].clone(),
            })
        });
        Panels { tensor: Tensor { shape, formula }, outer }
    }

    /// This product with a load from `panels` as the second factor, in place of the one at the position `packed`.
    pub(super) fn reading_panels(&self, packed: usize, panels: &Access) -> Self {
        let formula = &self.tensor.formula;
        let reduction = Reduction::of(formula).expect("it is a sum of products");
        let other = reduction.factors.expect("it is a sum of products")[1 - packed];
        let (id, fold) = formula.fold().expect("it is a sum of products");
        let formula = formula.rebuilt(id, |draft, ids| {
            let changed = |id: usize, operands: [usize; 2]| match &formula.nodes()[id] {
                Node::Apply(operation) => Node::Apply(Operation { operands: operands[..].into(), ..operation.clone() }),
                _ => unreachable!("sums and products are operations"),
            };
            let panel = draft.add(Node::Load { access: panels.clone(), shift: None });
            let term = draft.add(changed(reduction.term, [ids[other], panel]));
            let partial = draft.add(Node::Partial(0, panels.element));
            let updates = vec![draft.add(changed(fold.updates[0], [partial, term]))];
            Node::Fold(Fold { inits: vec![ids[fold.inits[0]]], updates, ..fold.clone() })
        });
        let shape = self.tensor.shape.clone();
        let counters = (0..shape.len()).map(Axis::Parallel).zip(Index::identity(&shape)).collect();
        let reduced: Vec<Axis> = (0..fold.sizes.len()).map(Axis::Reduced).collect();
        // The steps of the sum follow one another in a panel, so now only the other factor keeps loops apart.
        let product = Self { tensor: Tensor { formula, shape: shape.clone() }, target: self.target.clone() };
        product.renumbered(shape, &reduced, counters)
    }
}

/// The number of the first dimensions of an arranged product that `packed`, its packed factor, depends on.
pub(super) fn outer_axes(product: &Tensor, packed: &Formula) -> usize {
    (0..product.shape.len() - 1).take_while(|&dim| packed.depends_on(Axis::Parallel(dim))).count()
}
