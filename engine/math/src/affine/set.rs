//! Sets of integer points.

use std::sync::Arc;

use super::{AffineExpr, AffineMap};

/// The points that meet all of some constraints, such as `(d0)[s0] : (d0 >= 0, s0 - d0 - 1 >= 0)`. Cloning is cheap.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IntegerSet {
    num_dims: u32,
    num_symbols: u32,
    constraints: Arc<[Constraint]>,
}

/// `expr == 0` or `expr >= 0`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constraint {
    /// What is compared with zero.
    pub expr: AffineExpr,
    /// Whether the comparison is `==`.
    pub is_equality: bool,
}

impl Constraint {
    /// Whether the constraint holds when its expression has this value.
    pub fn holds_for(&self, value: i64) -> bool {
        if self.is_equality { value == 0 } else { value >= 0 }
    }
}

impl IntegerSet {
    /// A set with these constraints. With none, it has the constraint `0 == 0`.
    pub fn new(num_dims: u32, num_symbols: u32, constraints: impl IntoIterator<Item = Constraint>) -> Self {
        let mut constraints: Vec<_> = constraints.into_iter().collect();
        if constraints.is_empty() {
            constraints.push(Constraint { expr: 0.into(), is_equality: true });
        }
        Self { num_dims, num_symbols, constraints: constraints.into() }
    }

    /// The set with no points, which is written `1 == 0`.
    pub fn empty(num_dims: u32, num_symbols: u32) -> Self {
        Self::new(num_dims, num_symbols, [Constraint { expr: 1.into(), is_equality: true }])
    }

    /// The number of dimensions.
    pub fn num_dims(&self) -> u32 {
        self.num_dims
    }

    /// The number of symbols.
    pub fn num_symbols(&self) -> u32 {
        self.num_symbols
    }

    /// The number of dimensions and symbols together.
    pub fn num_inputs(&self) -> usize {
        self.num_dims as usize + self.num_symbols as usize
    }

    /// The constraints, of which there is at least one.
    pub fn constraints(&self) -> &[Constraint] {
        &self.constraints
    }

    /// The map whose results are the constrained expressions.
    pub fn to_map(&self) -> AffineMap {
        let results = self.constraints.iter().map(|constraint| constraint.expr.clone());
        AffineMap::new(self.num_dims, self.num_symbols, results)
    }

    /// The same comparisons over the inputs and results of `map`, which is a rewritten [`IntegerSet::to_map`].
    pub fn with_map(&self, map: &AffineMap) -> Self {
        let pairs = self.constraints.iter().zip(map.results());
        let constraints = pairs.map(|(old, expr)| Constraint { expr: expr.clone(), is_equality: old.is_equality });
        Self::new(map.num_dims(), map.num_symbols(), constraints)
    }

    /// Whether the point is in the set; `None` if the known inputs do not settle it.
    pub fn contains(&self, inputs: &[Option<i64>]) -> Option<bool> {
        let mut answer = Some(true);
        for (constraint, result) in self.constraints.iter().zip(self.to_map().partial_fold(inputs).results()) {
            match result.as_constant() {
                Some(value) if !constraint.holds_for(value) => return Some(false),
                Some(_) => {}
                None => answer = None,
            }
        }
        answer
    }
}
