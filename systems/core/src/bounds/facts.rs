//! Gathering the facts that bear on a question.

use std::cell::Cell;
use std::collections::VecDeque;
use std::rc::Rc;

use tessir_core_dialects::destination::tied_init;
use tessir_core_dialects::promises::HasValueBounds;
use tessir_engine::math::AffineMap;
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;
use tessir_presburger::{Linear, System, Var};

use super::{Quantity, Side, ValueBounds};
use crate::affine::linear::flatten;

/// A question looks at the definitions of this many quantities, the nearest first. Of others it knows nothing.
const MAX_QUANTITIES: usize = 96;
/// The same for all the questions together that ops ask to state their facts.
const MAX_NESTED_QUANTITIES: usize = 256;
/// The same for a [glance](Facts::glance).
const MAX_GLANCED: usize = 8;
/// Only this many of the nearest definitions may take one.
const MAX_GLANCES: usize = 12;
/// Questions that an op asks to state its facts nest no deeper than this.
const MAX_DEPTH: usize = 12;

/// What is known of some quantities. Ops state their facts through it, and callers may add what they know.
pub struct Facts<'a> {
    /// The body of the values.
    pub ir: &'a Body,
    pub(super) system: System,
    pub(super) vars: HashMap<Quantity, Var>,
    pub(super) stops: &'a dyn Fn(Quantity) -> bool,
    pending: VecDeque<Quantity>,
    /// How many more definitions may be looked at.
    fuel: usize,
    /// The same for all nested questions together.
    nested_fuel: Rc<Cell<usize>>,
    depth: usize,
    unkept: Option<Diagnostic>,
}

impl<'a> Facts<'a> {
    /// No facts yet.
    pub fn new(ir: &'a Body) -> Self {
        Self::until(ir, &|_| false)
    }

    /// As [`Self::new`], but it does not look at the definitions of the quantities that `stops` is true of.
    pub fn until(ir: &'a Body, stops: &'a dyn Fn(Quantity) -> bool) -> Self {
        Self {
            ir,
            system: System::default(),
            vars: HashMap::default(),
            stops,
            pending: VecDeque::new(),
            fuel: MAX_QUANTITIES,
            nested_fuel: Rc::new(Cell::new(MAX_NESTED_QUANTITIES)),
            depth: 0,
            unkept: None,
        }
    }

    /// A separate question. Facts from inside a region must be kept apart, as they hold only if it runs.
    pub fn nested<'b>(&self, stops: &'b dyn Fn(Quantity) -> bool) -> Facts<'b>
    where
        'a: 'b,
    {
        Facts { nested_fuel: self.nested_fuel.clone(), depth: self.depth + 1, ..Facts::until(self.ir, stops) }
    }

    /// A separate question that looks at few definitions, and asks no further one. `None` inside another, and
    /// for a definition that is far from the question.
    pub(super) fn glance(&self) -> Option<Self> {
        let few = || Rc::new(Cell::new(MAX_GLANCED));
        (self.depth < MAX_DEPTH && self.fuel + MAX_GLANCES >= MAX_QUANTITIES).then(|| Self {
            nested_fuel: few(),
            depth: MAX_DEPTH,
            ..Self::until(self.ir, self.stops)
        })
    }

    /// The sum that stands for `quantity`.
    pub fn of(&mut self, quantity: impl Into<Quantity>) -> Linear {
        let ir = self.ir;
        let quantity = quantity.into();
        let known = match quantity {
            Quantity::Constant(constant) => Some(constant),
            Quantity::Value(value) => value.constant_i64(ir),
            Quantity::Dim(value, dim) => static_size(ir, value.ty(ir), dim),
        };
        if let Some(constant) = known {
            return constant.into();
        }
        if let Some(&var) = self.vars.get(&quantity) {
            return Linear::var(var);
        }
        self.vars.insert(quantity, self.system.vars());
        self.pending.push_back(quantity);
        let var = self.system.fresh();
        if matches!(quantity, Quantity::Dim(..)) {
            self.system.at_most(0, &var);
        }
        var
    }

    /// The sum for a dimension of a shaped value.
    pub fn dim(&mut self, shaped: Value, dim: usize) -> Linear {
        self.of(Quantity::Dim(shaped, dim))
    }

    /// The sum for an entry of a mixed list.
    pub fn entry(&mut self, entry: FoldResult) -> Linear {
        self.of(Quantity::of(self.ir, entry))
    }

    /// The sum for each result of `map`.
    pub fn results<Q: Into<Quantity>>(&mut self, map: &AffineMap, inputs: impl IntoIterator<Item = Q>) -> Vec<Linear> {
        let inputs: Vec<Linear> = inputs.into_iter().map(|input| self.of(input)).collect();
        map.results().iter().map(|result| flatten(&mut self.system, map, result, &inputs)).collect()
    }

    /// A number about which nothing is known yet.
    pub fn fresh(&mut self) -> Linear {
        self.system.fresh()
    }

    /// The quotient, rounded down, if the divisor is a positive constant.
    pub fn floor_div(&mut self, dividend: &Linear, divisor: &Linear) -> Option<Linear> {
        divisor.as_i64().filter(|&divisor| divisor > 0).map(|divisor| self.system.floor_div(dividend, divisor))
    }

    /// The product, if a factor is a constant.
    pub fn product(lhs: &Linear, rhs: &Linear) -> Option<Linear> {
        rhs.as_i64().map(|factor| lhs * factor).or_else(|| lhs.as_i64().map(|factor| rhs * factor))
    }

    /// States that `quantity == sum`.
    pub fn define(&mut self, quantity: impl Into<Quantity>, sum: impl Into<Linear>) {
        let own = self.of(quantity);
        self.system.equal(own, sum);
    }

    /// States that `lhs <= rhs`.
    pub fn at_most(&mut self, lhs: impl Into<Linear>, rhs: impl Into<Linear>) {
        self.system.at_most(lhs, rhs);
    }

    /// States that `start <= quantity < end`.
    pub fn within(&mut self, quantity: impl Into<Quantity>, start: impl Into<Linear>, end: impl Into<Linear>) {
        let own = self.of(quantity);
        self.system.at_most(start, &own);
        self.system.less(own, end);
    }

    /// Whether `lhs <= rhs` follows.
    pub fn proves_at_most(&mut self, lhs: impl Into<Linear>, rhs: impl Into<Linear>) -> bool {
        self.gather();
        self.system.proves_at_most(lhs, rhs)
    }

    /// A constant bound of `sum`.
    pub fn constant(&mut self, side: Side, sum: &Linear) -> Option<i64> {
        if let Some(constant) = sum.as_i64() {
            return Some(constant);
        }
        self.gather();
        match side {
            Side::Lower => self.system.minimum(sum)?.to_i64(),
            Side::Upper => self.system.maximum(sum)?.to_i64(),
            Side::Exact => self.system.maximum(sum)?.to_i64().filter(|&most| self.system.proves_at_most(most, sum)),
        }
    }

    /// Checks that no fact is lost to a missing extension.
    ///
    /// # Errors
    /// If an op was met whose dialect promises value bounds from an extension that has not run.
    pub fn check_promises(&mut self) -> Result {
        self.gather();
        self.unkept.take().map_or(Ok(()), Err)
    }

    /// Lets the quantities inside `op` stand for another run of their definitions from now on.
    pub fn forget_inside(&mut self, op: Op) {
        self.gather();
        self.fuel = MAX_QUANTITIES;
        self.vars.retain(|quantity, _| quantity.is_outside(self.ir, op));
    }

    /// All the facts, over the variables of the sums that were given out.
    pub fn into_system(mut self) -> System {
        self.gather();
        self.system
    }

    pub(super) fn gather(&mut self) {
        while let Some(quantity) = self.pending.pop_front() {
            let has_fuel = self.fuel > 0 && (self.depth == 0 || self.nested_fuel.get() > 0);
            if has_fuel && self.depth <= MAX_DEPTH && !(self.stops)(quantity) {
                self.fuel -= 1;
                self.nested_fuel.set(self.nested_fuel.get() - usize::from(self.depth > 0));
                self.look_up(quantity);
            }
        }
    }

    fn look_up(&mut self, quantity: Quantity) -> Option<()> {
        let ir = self.ir;
        let value = quantity.value()?;
        let op = value.defining_op(ir).or_else(|| value.owner_block(ir).filter(|at| at.is_entry(ir))?.parent(ir))?;
        match (op.interface::<ValueBounds>(ir), quantity) {
            (Some(bounds), Quantity::Dim(_, dim)) if dim < value.ty(ir).shape(ir)?.len() => {
                (bounds.dim)(self, op, value, dim);
            }
            (Some(bounds), Quantity::Value(_)) if value.ty(ir).is_index() => (bounds.value)(self, op, value),
            (None, _) if op.is_registered(ir) => {
                if let Err(unkept) = ir.view().promised_interface::<HasValueBounds>(op.def(ir).dialect()) {
                    self.unkept.get_or_insert_with(|| op.error(ir, format_args!("cannot be analysed: {unkept}")));
                }
                let Quantity::Dim(_, dim) = quantity else { return None };
                let init = value.defining_op(ir).and_then(|_| tied_init(ir, value))?;
                let size = self.dim(init, dim);
                self.define(quantity, size);
            }
            _ => {}
        }
        Some(())
    }
}

fn static_size(cx: &Context, ty: Type, dim: usize) -> Option<i64> {
    let is_scalable = ty.as_vector(cx).is_some_and(|vector| vector.scalable.get(dim) == Some(&true));
    ty.shape(cx)?.get(dim).copied().filter(|&size| size != DYNAMIC && !is_scalable)
}
