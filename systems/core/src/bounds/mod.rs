//! Value bounds: what the ops that compute indices and shapes imply about them.
//!
//! Each op with [`ValueBounds`] states linear facts about what it defines. A question gathers the facts of all that its
//! quantities are computed from, and puts them to an integer set. The answer holds wherever those quantities are all
//! defined. As in MLIR, arithmetic on `index` is taken not to overflow.

mod core_ops;
mod extrema;
mod facts;
mod scf_ops;
mod symbolic;

pub use core_ops::{dim_of_operand, rank_of_operand, same_size};
pub use extrema::simplify_extremum;
pub use facts::Facts;
pub use symbolic::Bound;
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;
pub use tessir_presburger::Linear;

/// For an op that knows something of its results, or of the arguments of its regions. A dialect promises it by
/// [`HasValueBounds`](tessir_core_dialects::promises::HasValueBounds).
#[derive(Clone, Copy)]
pub struct ValueBounds {
    /// States the facts about a value of type `index`.
    pub value: fn(&mut Facts<'_>, Op, Value),
    /// States the facts about a dynamic dimension of a shaped value.
    pub dim: fn(&mut Facts<'_>, Op, Value, usize),
}

interface!(ValueBounds);

impl ValueBounds {
    /// For an op that knows only of indices.
    pub const fn of_values(value: fn(&mut Facts<'_>, Op, Value)) -> Self {
        Self { value, dim: |_, _, _, _| {} }
    }

    /// For an op that knows only of sizes.
    pub const fn of_dims(dim: fn(&mut Facts<'_>, Op, Value, usize)) -> Self {
        Self { value: |_, _, _| {}, dim }
    }
}

/// A number that a program has when it runs.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Quantity {
    /// This number.
    Constant(i64),
    /// A value of type `index`.
    Value(Value),
    /// The size of a dimension of a shaped value.
    Dim(Value, usize),
}

impl Quantity {
    /// An entry of a mixed list.
    pub fn of(cx: &Context, entry: FoldResult) -> Self {
        match entry {
            FoldResult::Value(value) => Self::Value(value),
            FoldResult::Attr(attr) => Self::Constant(attr.as_i64(cx).expect("a static entry is an integer")),
        }
    }

    /// The value that this is, or is a size of.
    pub fn value(self) -> Option<Value> {
        match self {
            Self::Constant(_) => None,
            Self::Value(value) | Self::Dim(value, _) => Some(value),
        }
    }

    /// Whether this is the same throughout the regions of `op`, as it is defined outside them.
    pub fn is_outside(self, ir: &Body, op: Op) -> bool {
        let holder = self.value().and_then(|value| value.parent_block(ir)?.parent(ir));
        !holder.is_some_and(|holder| holder == op || op.contains(ir, holder))
    }
}

impl From<Value> for Quantity {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<i64> for Quantity {
    fn from(constant: i64) -> Self {
        Self::Constant(constant)
    }
}

/// Which bound is asked for. A quantity may reach each of them.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Side {
    /// The quantity is never less.
    Lower,
    /// The quantity is never greater.
    Upper,
    /// The quantity is always that.
    Exact,
}

/// A constant bound of `quantity`.
pub fn constant(ir: &Body, side: Side, quantity: impl Into<Quantity>) -> Option<i64> {
    let mut facts = Facts::new(ir);
    let sum = facts.of(quantity);
    facts.constant(side, &sum)
}

/// A constant bound of `lhs - rhs`.
pub fn difference(ir: &Body, side: Side, lhs: impl Into<Quantity>, rhs: impl Into<Quantity>) -> Option<i64> {
    let mut facts = Facts::new(ir);
    let sum = facts.of(lhs) - facts.of(rhs);
    facts.constant(side, &sum)
}

/// Whether `lhs <= rhs` is known. [`Facts`] compares sums.
pub fn is_at_most(ir: &Body, lhs: impl Into<Quantity>, rhs: impl Into<Quantity>) -> bool {
    let mut facts = Facts::new(ir);
    let [lhs, rhs] = [facts.of(lhs), facts.of(rhs)];
    facts.proves_at_most(lhs, rhs)
}

/// Whether `lhs == rhs` is known.
pub fn are_equal(ir: &Body, lhs: impl Into<Quantity>, rhs: impl Into<Quantity>) -> bool {
    difference(ir, Side::Exact, lhs, rhs) == Some(0)
}

/// A bound of `quantity` in terms of those that `accepts` is true of. The search goes no further back than these.
pub fn in_terms_of(
    ir: &Body,
    side: Side,
    quantity: impl Into<Quantity>,
    accepts: impl Fn(Quantity) -> bool,
) -> Option<Bound> {
    Facts::until(ir, &accepts).bound(side, quantity.into())
}

/// Checks that no fact about `quantity` is lost to a missing extension.
///
/// # Errors
/// If it is computed by an op whose dialect promises value bounds from an extension that has not run.
pub fn check_promises(ir: &Body, quantity: impl Into<Quantity>) -> Result {
    let mut facts = Facts::new(ir);
    facts.of(quantity);
    facts.check_promises()
}

/// The extensions that give the ops of the core dialects their value bounds.
pub fn extensions() -> Registry {
    let mut registry = Registry::new();
    registry.add_extension(core_ops::affine_extension());
    registry.add_extension(core_ops::arith_extension());
    registry.add_extension(core_ops::memref_extension());
    registry.add_extension(scf_ops::extension());
    registry
}
