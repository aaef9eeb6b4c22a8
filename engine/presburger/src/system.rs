//! Conjunctions of constraints.

use crate::eliminate::{Budget, Rows};
use crate::{Int, Linear, Var};

/// The integer points that meet some equalities and inequalities.
#[derive(Clone, Default, Debug)]
pub struct System {
    vars: u32,
    rows: Rows,
    /// The variables that stand for a quotient, each with its dividend and divisor.
    quotients: Vec<(Var, Linear, i64)>,
}

/// How far a sum goes in one direction.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Extreme {
    /// There is no point.
    Empty,
    /// There is no end.
    Unbounded,
    /// A point has this value, and none goes further.
    At(Int),
}

impl Extreme {
    /// The value, if there is one and it fits.
    pub fn to_i64(&self) -> Option<i64> {
        if let Self::At(value) = self { value.to_i64() } else { None }
    }
}

impl System {
    /// All points with this many variables.
    pub fn new(vars: u32) -> Self {
        Self { vars, ..Self::default() }
    }

    /// The number of variables.
    pub fn vars(&self) -> u32 {
        self.vars
    }

    /// The sums that are zero.
    pub fn equalities(&self) -> &[Linear] {
        &self.rows.zero
    }

    /// The sums that are not negative.
    pub fn inequalities(&self) -> &[Linear] {
        &self.rows.natural
    }

    /// Adds a variable.
    pub fn fresh(&mut self) -> Linear {
        self.vars += 1;
        Linear::var(self.vars - 1)
    }

    /// Requires `lhs == rhs`.
    pub fn equal(&mut self, lhs: impl Into<Linear>, rhs: impl Into<Linear>) {
        self.rows.zero.push(lhs.into() - rhs);
    }

    /// Requires `lhs <= rhs`.
    pub fn at_most(&mut self, lhs: impl Into<Linear>, rhs: impl Into<Linear>) {
        self.rows.natural.push(rhs.into() - lhs);
    }

    /// Requires `lhs < rhs`.
    pub fn less(&mut self, lhs: impl Into<Linear>, rhs: impl Into<Linear>) {
        self.at_most(lhs.into() + 1, rhs);
    }

    /// The quotient, rounded down. It may take a new variable.
    ///
    /// # Panics
    /// Unless the divisor is positive.
    pub fn floor_div(&mut self, dividend: &Linear, divisor: i64) -> Linear {
        assert!(divisor > 0, "a divisor must be positive");
        if dividend.content().remainder(&divisor.into()).is_zero() {
            let mut quotient = dividend.clone();
            quotient.divide(&divisor.into());
            return quotient;
        }
        if let Some(known) = self.quotients.iter().find(|known| known.1 == *dividend && known.2 == divisor) {
            return Linear::var(known.0);
        }
        self.quotients.push((self.vars, dividend.clone(), divisor));
        let quotient = self.fresh();
        self.at_most(&quotient * divisor, dividend);
        self.less(dividend, &quotient * divisor + divisor);
        quotient
    }

    /// The dividend and the divisor, if [`Self::floor_div`] made `var`.
    pub fn quotient(&self, var: Var) -> Option<(&Linear, i64)> {
        self.quotients.iter().find(|known| known.0 == var).map(|known| (&known.1, known.2))
    }

    /// Adds the constraints of `other`, with the sums `shared` for its first variables and new ones for the rest.
    /// Returns what stands for each of its variables.
    pub fn include(&mut self, other: &Self, shared: &[Linear]) -> Vec<Linear> {
        let images = self.images(other, shared);
        let renamed = |row: &Linear| row.substitute(|var| images[var as usize].clone());
        self.rows.zero.extend(other.rows.zero.iter().map(renamed));
        self.rows.natural.extend(other.rows.natural.iter().map(renamed));
        images
    }

    pub(crate) fn images(&mut self, other: &Self, shared: &[Linear]) -> Vec<Linear> {
        let mut images = shared.to_vec();
        for var in shared.len() as Var..other.vars {
            let image = match other.quotient(var) {
                Some((sum, divisor)) => self.floor_div(&sum.substitute(|var| images[var as usize].clone()), divisor),
                None => self.fresh(),
            };
            images.push(image);
        }
        images
    }

    /// Whether there is no integer point.
    pub fn is_empty(&self) -> Option<bool> {
        self.is_empty_within(&mut Budget::new())
    }

    pub(crate) fn is_empty_within(&self, budget: &mut Budget) -> Option<bool> {
        self.rows.clone().satisfiable(budget).map(|is_feasible| !is_feasible)
    }

    /// Whether `lhs <= rhs` is known to hold at every point.
    pub fn proves_at_most(&self, lhs: impl Into<Linear>, rhs: impl Into<Linear>) -> bool {
        let excess = lhs.into() - rhs;
        excess.as_i64().is_some_and(|excess| excess <= 0) || self.reaches(excess - 1, &mut Budget::new()) == Some(false)
    }

    /// Whether `sum` is not negative at some point.
    fn reaches(&self, sum: Linear, budget: &mut Budget) -> Option<bool> {
        let mut rows = self.rows.clone();
        rows.natural.push(sum);
        rows.satisfiable(budget)
    }

    /// Constraints over only the variables that `keeps` is true of, which all points meet. Points that are no
    /// projection may meet them too, as the odd numbers do for `x = 2 y`. [`crate::Set::project`] is exact.
    pub fn shadow(&self, keeps: impl Fn(Var) -> bool) -> Option<Self> {
        let rows = self.rows.clone().project(&|var| !keeps(var), &mut Budget::new())?;
        Some(Self { vars: self.vars, rows, quotients: Vec::new() })
    }

    /// The least value of `sum`.
    pub fn minimum(&self, sum: &Linear) -> Option<Extreme> {
        Some(match self.maximum(&-sum)? {
            Extreme::At(value) => Extreme::At(-&value),
            other => other,
        })
    }

    /// The greatest value of `sum`.
    pub fn maximum(&self, sum: &Linear) -> Option<Extreme> {
        let budget = &mut Budget::new();
        let target = self.vars;
        let mut rows = self.rows.clone();
        rows.zero.push(Linear::var(target) - sum);
        let shadow = rows.project(&|var| var != target, budget)?;
        let pinned = shadow.zero.iter().flat_map(|row| [row.clone(), -row]);
        let uppers = pinned.chain(shadow.natural).filter(|row| row.factor(target).is_some_and(Int::is_negative));
        let Some(mut high) = uppers.map(|row| row.constant).min() else {
            // A rational direction without end is also an integer one.
            return Some(if self.is_empty_within(budget)? { Extreme::Empty } else { Extreme::Unbounded });
        };
        let mut low = high.clone();
        let mut stride = Int::ONE;
        while !self.reaches(sum - low.clone(), budget)? {
            if stride == Int::ONE && self.is_empty_within(budget)? {
                return Some(Extreme::Empty);
            }
            high = &low - &Int::ONE;
            low = &low - &stride;
            stride = &stride + &stride;
        }
        while low < high {
            let middle = (&(&low + &high) + &Int::ONE).floor_div(&2.into());
            if self.reaches(sum - middle.clone(), budget)? {
                low = middle;
            } else {
                high = &middle - &Int::ONE;
            }
        }
        Some(Extreme::At(low))
    }
}
