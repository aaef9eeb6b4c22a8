//! Removing variables from constraints: Fourier-Motzkin elimination, made exact for integers as in Pugh's Omega test.

use std::collections::{BTreeMap, BTreeSet};

use crate::{BUDGET, Int, Linear, Var};

/// Case splits nest no deeper than this.
const MAX_SPLITS: usize = 32;

/// A system with more inequalities is large.
const FEW_ROWS: usize = 24;

/// The work that is left.
pub(crate) struct Budget(usize);

impl Budget {
    pub fn new() -> Self {
        Self(BUDGET)
    }

    pub fn spend(&mut self, work: usize) -> Option<()> {
        let left = self.0.checked_sub(work);
        self.0 = left.unwrap_or(0);
        left.map(drop)
    }
}

/// Sums that are zero, and sums that are not negative.
#[derive(Clone, Default, Debug)]
pub(crate) struct Rows {
    pub zero: Vec<Linear>,
    pub natural: Vec<Linear>,
}

/// How many inequalities bound a variable from below and from above, and whether any has a factor other than one.
#[derive(Default)]
struct Sides {
    counts: [usize; 2],
    is_scaled: [bool; 2],
}

impl Sides {
    fn count(&mut self, factor: &Int) {
        let side = usize::from(factor.is_negative());
        self.counts[side] += 1;
        self.is_scaled[side] |= !factor.is_unit();
    }
}

impl Rows {
    /// Whether there is an integer solution.
    pub fn satisfiable(self, budget: &mut Budget) -> Option<bool> {
        self.solve(budget, 0)
    }

    fn solve(mut self, budget: &mut Budget, splits: usize) -> Option<bool> {
        loop {
            if !self.tidy(budget)? {
                return Some(false);
            }
            if !self.zero.is_empty() {
                self.solve_equalities(budget)?;
                continue;
            }
            let Some((var, is_exact)) = self.cheapest(&|_| true) else { return Some(true) };
            if !is_exact {
                return self.split(var, budget, splits + 1);
            }
            self.cast_shadow(var, false, budget)?;
            self.thin_out(&|_| true, budget)?;
        }
    }

    /// In a large system, removes each variable whose shadow is exact and no larger, without tidying in between.
    fn thin_out(&mut self, goes: &dyn Fn(Var) -> bool, budget: &mut Budget) -> Option<()> {
        if self.natural.len() <= FEW_ROWS {
            return Some(());
        }
        // Each row waits under its last variable that may go, so a variable's rows are together when its turn comes.
        let mut waiting = BTreeMap::<Var, Vec<Linear>>::new();
        let mut blocked = BTreeSet::new();
        let mut fresh = std::mem::take(&mut self.natural);
        loop {
            for row in fresh {
                match row.terms.iter().map(|term| term.0).rfind(|&var| goes(var)) {
                    Some(var) => waiting.entry(var).or_default().push(row),
                    None => self.natural.push(row),
                }
            }
            let Some((var, natural)) = waiting.pop_last() else { return Some(()) };
            let mut sides = Sides::default();
            natural.iter().filter_map(|row| row.factor(var)).for_each(|factor| sides.count(factor));
            let [lowers, uppers] = sides.counts;
            let mut own = Self { zero: Vec::new(), natural };
            if blocked.contains(&var) || sides.is_scaled == [true; 2] || lowers * uppers > lowers + uppers {
                blocked.extend(own.natural.iter().flat_map(|row| &row.terms).map(|term| term.0));
                self.natural.append(&mut own.natural);
            } else {
                own.cast_shadow(var, false, budget)?;
                own.natural.sort_unstable();
                own.natural.dedup_by(|looser, tighter| looser.terms == tighter.terms);
            }
            fresh = own.natural;
        }
    }

    /// Decides a system in which the range of `var` may hold no integer although it is not empty.
    fn split(self, var: Var, budget: &mut Budget, splits: usize) -> Option<bool> {
        (splits <= MAX_SPLITS).then_some(())?;
        let unaffected = self.natural.iter().filter(|row| row.factor(var).is_none()).count();
        // A solution of the dark shadow leaves room for an integer, and each solution lies in the real shadow.
        for is_dark in [true, false] {
            let mut shadow = self.clone();
            shadow.cast_shadow(var, is_dark, budget)?;
            // The range of a quotient that nothing else constrains always has room.
            let has_room = |row: &Linear| row.terms.is_empty() && !row.constant.is_negative();
            if is_dark && shadow.natural[unaffected..].iter().all(has_room) {
                return shadow.solve(budget, splits);
            }
            if shadow.solve(budget, splits)? == is_dark {
                return Some(is_dark);
            }
        }
        // Any other solution is close to a lower bound.
        let widest = self.natural.iter().filter_map(|row| row.factor(var)).min()?.abs();
        for row in &self.natural {
            let Some(factor) = row.factor(var).filter(|factor| !factor.is_negative()) else { continue };
            let last = (&(&(factor * &widest) - factor) - &widest).floor_div(&widest);
            for gap in 0..=last.to_i64().unwrap_or(i64::MAX) {
                let mut case = self.clone();
                case.zero.push(row - gap);
                if case.solve(budget, splits)? {
                    return Some(true);
                }
            }
        }
        Some(false)
    }

    /// Removes the variables that `goes` is true of. The result holds the projection, and may hold more.
    pub fn project(mut self, goes: &dyn Fn(Var) -> bool, budget: &mut Budget) -> Option<Self> {
        loop {
            if !self.tidy(budget)? {
                return Some(Self { zero: Vec::new(), natural: vec![Linear::from(-1)] });
            }
            let pivots = self.zero.iter().enumerate().flat_map(|(row, sum)| {
                sum.terms.iter().filter(|term| goes(term.0)).map(move |term| (term.1.abs(), row, term.0))
            });
            if let Some((_, row, var)) = pivots.min() {
                let equality = self.zero.swap_remove(row);
                self.cancel(var, &equality, budget)?;
            } else if let Some((var, _)) = self.cheapest(goes) {
                self.cast_shadow(var, false, budget)?;
                self.thin_out(goes, budget)?;
            } else {
                return Some(self);
            }
        }
    }

    /// Puts each row in lowest terms, and drops those that one other implies. `false` if that shows a contradiction.
    fn tidy(&mut self, budget: &mut Budget) -> Option<bool> {
        budget.spend(self.zero.iter().chain(&self.natural).map(Linear::words).sum::<usize>() + 1)?;
        if !self.zero.iter_mut().all(reduce_equality) {
            return Some(false);
        }
        self.zero.retain(|row| !row.terms.is_empty());
        for row in &mut self.natural {
            match row.content() {
                divisor if divisor.is_zero() && row.constant.is_negative() => return Some(false),
                divisor if divisor > Int::ONE => row.divide(&divisor),
                _ => {}
            }
        }
        self.natural.retain(|row| !row.terms.is_empty());
        self.natural.sort_unstable();
        self.natural.dedup_by(|looser, tighter| looser.terms == tighter.terms);
        let mut pinned = Vec::new();
        for (index, row) in self.natural.iter().enumerate().filter(|(_, row)| row.terms[0].1.is_negative()) {
            let negated = -row;
            let Ok(opposite) = self.natural.binary_search_by(|other| other.terms.cmp(&negated.terms)) else { continue };
            let room = &row.constant + &self.natural[opposite].constant;
            if room.is_negative() {
                return Some(false);
            }
            if room.is_zero() {
                self.zero.push(negated);
                pinned.extend([index, opposite]);
            }
        }
        pinned.sort_unstable();
        pinned.into_iter().rev().for_each(|index| drop(self.natural.swap_remove(index)));
        Some(true)
    }

    /// Removes all equalities, and keeps whether there is a solution.
    fn solve_equalities(&mut self, budget: &mut Budget) -> Option<()> {
        while let Some(mut equality) = self.zero.pop() {
            if !reduce_equality(&mut equality) {
                *self = Self { zero: Vec::new(), natural: vec![Linear::from(-1)] };
                break;
            }
            let Some((var, factor)) = equality.terms.iter().min_by_key(|term| term.1.abs()).cloned() else { continue };
            if factor.is_unit() {
                self.cancel(var, &equality, budget)?;
                continue;
            }
            // A step of Euclid's algorithm: shifting `var` by multiples of the others leaves only remainders.
            let mut shift = equality.without(var);
            shift.divide(&factor);
            self.zero.push(equality);
            for row in self.zero.iter_mut().chain(&mut self.natural) {
                budget.spend(row.words())?;
                if let Some(own) = row.factor(var) {
                    *row = row.plus_scaled(&shift, &-own);
                }
            }
        }
        Some(())
    }

    /// Takes `var` out of each row by adding a multiple of `equality`.
    fn cancel(&mut self, var: Var, equality: &Linear, budget: &mut Budget) -> Option<()> {
        let pivot = equality.factor(var)?;
        budget.spend(self.zero.len() + self.natural.len())?;
        for row in self.zero.iter_mut().chain(&mut self.natural) {
            if let Some(own) = row.factor(var) {
                let scale = if pivot.is_negative() { own.clone() } else { -own };
                *row = row.scaled(&pivot.abs()).plus_scaled(equality, &scale);
                budget.spend(row.words())?;
            }
        }
        Some(())
    }

    /// The variable of the inequalities that is best removed next, and whether its real shadow is exact.
    fn cheapest(&self, goes: &dyn Fn(Var) -> bool) -> Option<(Var, bool)> {
        let mut all = BTreeMap::<Var, Sides>::new();
        for (var, factor) in self.natural.iter().flat_map(|row| &row.terms).filter(|term| goes(term.0)) {
            all.entry(*var).or_default().count(factor);
        }
        let cost = |(var, sides): (Var, Sides)| (sides.is_scaled == [true; 2], sides.counts[0] * sides.counts[1], var);
        all.into_iter().map(cost).min().map(|(is_inexact, _, var)| (var, !is_inexact))
    }

    /// Replaces the inequalities over `var` by one for each pair of a lower and an upper bound.
    fn cast_shadow(&mut self, var: Var, is_dark: bool, budget: &mut Budget) -> Option<()> {
        let bounds = self.natural.extract_if(.., |row| row.factor(var).is_some());
        let (uppers, lowers): (Vec<_>, Vec<_>) = bounds.partition(|row| row.factor(var).is_some_and(Int::is_negative));
        for lower in &lowers {
            let below = lower.factor(var)?;
            for upper in &uppers {
                let above = upper.factor(var)?.abs();
                let mut row = lower.scaled(&above).plus_scaled(upper, below);
                if is_dark {
                    row = row - &(below - &Int::ONE) * &(&above - &Int::ONE);
                }
                budget.spend(row.words())?;
                self.natural.push(row);
            }
        }
        Some(())
    }
}

/// Puts an equality in lowest terms, and says whether it has a solution.
fn reduce_equality(row: &mut Linear) -> bool {
    let divisor = row.content();
    if divisor.is_zero() {
        return row.constant.is_zero();
    }
    let is_solvable = row.constant.remainder(&divisor).is_zero();
    if !divisor.is_unit() {
        row.divide(&divisor);
    }
    is_solvable
}
