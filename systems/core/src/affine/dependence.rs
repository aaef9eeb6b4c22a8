//! Dependence analysis: in which iterations two ops may touch the same memory.
//!
//! The pairs of such iterations are an integer set, made of the [value bounds](crate::bounds) of the counters and the
//! subscripts. What is not understood adds no constraint, and a set that is too hard counts as not empty, so either
//! can only forbid a transformation.

use std::fmt;

use tessir_core_dialects::affine::ForOp;
use tessir_engine::*;
use tessir_presburger::{Linear, System};

use super::alias::{Arguments, IF_DISTINCT};
use super::element::{assume_conditions, element};
use super::loops::counter;
use super::touch::{Aliasing, Touch, touches};
use crate::bounds::Facts;

/// One check compares no more pairs of touches than this, and builds the sets of no more than [`MAX_SETS`].
const MAX_PAIRS: usize = 1 << 20;
const MAX_SETS: usize = 1 << 12;

/// Why the order of iterations may matter.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Obstacle {
    /// An op does not say what it does.
    UnknownEffects,
    /// The check would take too long.
    TooManyAccesses,
    /// It would not if arguments were [distinct](Arguments::Distinct).
    OverlappingArguments,
    /// Two iterations may touch the same memory, one of them to write.
    Dependence,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownEffects => f.write_str("the nest holds an op whose effects are unknown"),
            Self::TooManyAccesses => f.write_str("the nest has too many accesses to compare"),
            Self::Dependence => f.write_str("the result may depend on the order of the iterations"),
            Self::OverlappingArguments => write!(f, "memref arguments may overlap; {IF_DISTINCT}"),
        }
    }
}

/// A nest of loops of any dialect.
#[derive(Clone, Copy)]
pub struct Nest<'a> {
    /// The outermost loop.
    pub root: Op,
    /// The counters that a question is about. Their loops are around all touches that it compares.
    pub counters: &'a [Value],
    /// What the nest does to memory.
    pub touches: &'a [Touch],
}

/// The pairs of iterations in which two touches are of the same memory.
#[derive(Clone)]
pub struct Meeting {
    /// The constraints.
    pub system: System,
    /// The counters at the first touch.
    pub first: Vec<Linear>,
    /// The counters at the second.
    pub second: Vec<Linear>,
}

impl Meeting {
    /// Where a touch of the first nest meets one of the second, which may be the same nest.
    pub fn of(ir: &Body, nests: [Nest<'_>; 2], touches: [&Touch; 2]) -> Self {
        let mut facts = Facts::new(ir);
        let [(first, first_element), (second, second_element)] = [0, 1].map(|side| {
            let Nest { root, counters, .. } = nests[side];
            let counters: Vec<Linear> = counters.iter().map(|&counter| facts.of(counter)).collect();
            assume_conditions(&mut facts, touches[side].op, root);
            let element = element(&mut facts, touches[side], root);
            facts.forget_inside(root);
            (counters, element)
        });
        let mut system = facts.into_system();
        if let Some((left, right)) = first_element.zip(second_element).filter(|pair| pair.0.memref == pair.1.memref) {
            left.subscripts.iter().zip(&right.subscripts).for_each(|(left, right)| system.equal(left, right));
        }
        Self { system, first, second }
    }

    /// Whether there may be a pair at which `earlier` comes before `later` in lexicographic order.
    pub fn may_precede(&self, earlier: &[Linear], later: &[Linear]) -> bool {
        orders(&self.system, earlier, later).any(|system| system.is_empty() != Some(true))
    }

    /// Whether there may be a pair whose counters differ.
    pub fn may_differ(&self) -> bool {
        self.may_precede(&self.first, &self.second) || self.may_precede(&self.second, &self.first)
    }
}

/// The parts of `system` in which `earlier` comes before `later`, one for each place where they first differ.
pub fn orders(system: &System, earlier: &[Linear], later: &[Linear]) -> impl Iterator<Item = System> {
    let mut tied = system.clone();
    earlier.iter().zip(later).map(move |(earlier, later)| {
        let mut decided = tied.clone();
        decided.less(earlier, later);
        tied.equal(earlier, later);
        decided
    })
}

/// Checks each pair of touches of the two nests that may conflict, unless it `is_harmless` at first sight.
///
/// # Errors
/// If a pair `is_broken`, or there are too many.
pub fn check_pairs(
    ir: &Body,
    nests: [Nest<'_>; 2],
    aliasing: &Aliasing,
    is_harmless: impl Fn(&Touch, &Touch) -> bool,
    is_broken: impl Fn(&Meeting) -> bool,
) -> Result<(), Obstacle> {
    let writes = |nest: Nest<'_>| nest.touches.iter().filter(|touch| touch.writes).count();
    if (writes(nests[0]) * nests[1].touches.len()).max(writes(nests[1]) * nests[0].touches.len()) > MAX_PAIRS {
        return Err(Obstacle::TooManyAccesses);
    }
    let distinct = Aliasing::new(Arguments::Distinct);
    let second_writes: Vec<&Touch> = nests[1].touches.iter().filter(|touch| touch.writes).collect();
    let second_all: Vec<&Touch> = nests[1].touches.iter().collect();
    let mut outcome = Ok(());
    let mut sets = 0;
    for first in nests[0].touches {
        for &second in if first.writes { &second_all } else { &second_writes } {
            if !aliasing.conflict(ir, first, second) || is_harmless(first, second) {
                continue;
            }
            let is_certain = distinct.conflict(ir, first, second);
            if !is_certain && outcome.is_err() {
                continue;
            }
            sets += 1;
            if sets > MAX_SETS {
                return Err(Obstacle::TooManyAccesses);
            }
            if is_broken(&Meeting::of(ir, nests, [first, second])) {
                if first.is_unknown || second.is_unknown {
                    return Err(Obstacle::UnknownEffects);
                } else if is_certain {
                    return Err(Obstacle::Dependence);
                }
                outcome = Err(Obstacle::OverlappingArguments);
            }
        }
    }
    outcome
}

/// Checks that any order of the loops of a perfect nest gives the same result.
///
/// # Errors
/// If two iterations may conflict of which one is ahead in some loop and behind in another.
pub fn check_permutable(ir: &Body, loops: &[ForOp], aliasing: &Aliasing) -> Result<(), Obstacle> {
    let Some(root) = loops.first().map(|&root| *root) else { return Ok(()) };
    let counters: Vec<Value> = loops.iter().map(|&op| counter(op, ir)).collect();
    // Iterations that cannot tell which they are all do the same.
    if counters.iter().all(|counter| counter.is_unused(ir)) {
        return Ok(());
    }
    let nest = Nest { root, counters: &counters, touches: &touches(ir, root) };
    let is_harmless = |first: &Touch, second: &Touch| {
        first.is_like(second) && counters.iter().filter(|&&counter| !first.pins(ir, counter, root)).count() <= 1
    };
    // Each pair comes in both orders, so the loop that is ahead can be taken to be the outer one.
    let is_mixed = |Meeting { system, first, second }: &Meeting| {
        orders(system, first, second).enumerate().any(|(ahead, ordered)| {
            (ahead + 1..first.len()).any(|behind| !ordered.proves_at_most(&first[behind], &second[behind]))
        })
    };
    check_pairs(ir, [nest; 2], aliasing, is_harmless, is_mixed)
}

/// Checks that the iterations of a loop may run at once, as far as memory is concerned.
///
/// # Errors
/// If two of them may conflict.
pub fn check_parallel(ir: &Body, root: Op, counter: Value, aliasing: &Aliasing) -> Result<(), Obstacle> {
    let nest = Nest { root, counters: &[counter], touches: &touches(ir, root) };
    let is_harmless = |first: &Touch, second: &Touch| first.is_like(second) && first.pins(ir, counter, root);
    check_pairs(ir, [nest; 2], aliasing, is_harmless, |meeting| meeting.may_precede(&meeting.first, &meeting.second))
}
