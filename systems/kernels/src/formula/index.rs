//! Linear functions of the counters of a loop nest.

use std::collections::BTreeMap;

use super::{Size, Symbol};

/// A loop of a nest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) enum Axis {
    /// It runs along this dimension of the result.
    Parallel(usize),
    /// It is this loop of the [`Fold`](super::Fold).
    Reduced(usize),
}

/// A base, plus a step for each count along each axis.
#[derive(Clone, Default, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Index {
    pub(crate) base: Size,
    /// None is 0.
    steps: BTreeMap<Axis, Size>,
}

impl Index {
    /// The counter of `axis`, which has `size` iterations. That of a single iteration is 0.
    pub(crate) fn counter(axis: Axis, size: &Size) -> Self {
        let steps = (!size.is(1)).then(|| (axis, 1.into()));
        Self { base: Size::default(), steps: steps.into_iter().collect() }
    }

    /// The counters of the dimensions of `shape`.
    pub(crate) fn identity(shape: &[Size]) -> Vec<Self> {
        shape.iter().enumerate().map(|(dim, size)| Self::counter(Axis::Parallel(dim), size)).collect()
    }

    /// The position in a dense buffer of `shape` whose dimensions lie in `order`, the outermost first.
    pub(crate) fn dense(shape: &[Size], order: impl IntoIterator<Item = usize>) -> Self {
        order.into_iter().fold(Self::default(), |outer, dim| {
            outer.times(&shape[dim]).plus(&Self::counter(Axis::Parallel(dim), &shape[dim]))
        })
    }

    pub(crate) fn steps(&self) -> impl Iterator<Item = (Axis, &Size)> {
        self.steps.iter().map(|(&axis, step)| (axis, step))
    }

    pub(crate) fn step(&self, axis: Axis) -> Size {
        self.steps.get(&axis).cloned().unwrap_or_default()
    }

    pub(crate) fn plus(mut self, other: &Self) -> Self {
        self.base = &self.base + &other.base;
        for (axis, step) in other.steps() {
            self.steps.insert(axis, &self.step(axis) + step);
        }
        self.steps.retain(|_, step| !step.is(0));
        self
    }

    pub(crate) fn times(&self, factor: &Size) -> Self {
        let steps = self.steps().map(|(axis, step)| (axis, step * factor)).filter(|(_, step)| !step.is(0));
        Self { base: &self.base * factor, steps: steps.collect() }
    }

    /// Puts an index in the place of each counter for which `replacement` gives one.
    pub(crate) fn substitute(&self, replacement: &impl Fn(Axis) -> Option<Self>) -> Self {
        self.steps().fold(self.base.clone().into(), |sum: Self, (axis, step)| {
            let counter = replacement(axis).unwrap_or_else(|| Self::counter(axis, &Size::default()));
            sum.plus(&counter.times(step))
        })
    }

    /// Whether `outer` goes on where `inner` ends, after `size` iterations, so that one loop can do both.
    pub(crate) fn joins(&self, outer: Axis, inner: Axis, size: &Size) -> bool {
        self.step(outer) == &self.step(inner) * size
    }

    pub(crate) fn rename(&self, rename: &mut impl FnMut(Symbol) -> Symbol) -> Self {
        let base = self.base.rename(rename);
        Self { base, steps: self.steps().map(|(axis, step)| (axis, step.rename(rename))).collect() }
    }
}

impl From<Size> for Index {
    fn from(base: Size) -> Self {
        Self { base, steps: BTreeMap::new() }
    }
}
