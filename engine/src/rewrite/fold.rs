//! Folding: replacing an op by values that exist already, or by constants, without building anything.

use smallvec::SmallVec;

use crate::arena::{OpRef, ValueList};
use crate::interfaces::Cast;
use crate::{Attr, Body, Builder, Constants, Context, Op, Position, Scope, Traits, Value};

/// What one result folds to: a value that exists, or a constant.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum FoldResult {
    /// An existing value.
    Value(Value),
    /// A constant.
    Attr(Attr),
}

/// What a fold did. `Value` and `Attr` convert to it.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Folded {
    /// The op changed itself, and stays.
    InPlace,
    /// The op can be replaced by these, one for each result.
    Results(SmallVec<[FoldResult; 2]>),
}

impl FoldResult {
    /// The constant that `value` is, or else the value.
    pub fn of(ir: &Body, value: Value) -> Self {
        value.constant(ir).map_or(Self::Value(value), Self::Attr)
    }

    /// The integer that it is, directly or as a constant value.
    pub fn as_i64(self, ir: &Body) -> Option<i64> {
        match self {
            Self::Value(value) => value.constant_i64(ir),
            Self::Attr(attr) => attr.as_i64(ir),
        }
    }
}

impl From<Value> for FoldResult {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<Attr> for FoldResult {
    fn from(attr: Attr) -> Self {
        Self::Attr(attr)
    }
}

impl<T: Into<FoldResult>> From<T> for Folded {
    fn from(only: T) -> Self {
        Self::Results(smallvec::smallvec![only.into()])
    }
}

impl<T: Into<FoldResult>> FromIterator<T> for Folded {
    fn from_iter<I: IntoIterator<Item = T>>(results: I) -> Self {
        Self::Results(results.into_iter().map(Into::into).collect())
    }
}

/// What is around a body, from [`BodyContext::outside`](crate::BodyContext::outside).
#[derive(Clone, Copy)]
pub struct Outside<'a> {
    pub(crate) scope: &'a Scope<'a>,
    pub(crate) owner: Op,
}

/// What a fold works with. It dereferences to the body, in which the fold may change its own op and nothing else.
pub struct Folder<'a> {
    cx: &'a Context,
    ir: &'a mut Body,
    assumed: Option<&'a Constants<'a>>,
    outside: Option<Outside<'a>>,
}

impl std::ops::Deref for Folder<'_> {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        self.ir
    }
}

impl std::ops::DerefMut for Folder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Body {
        self.ir
    }
}

impl<'a> Folder<'a> {
    /// A folder for the ops of `ir`, which belongs to `cx`.
    pub fn new(cx: &'a Context, ir: &'a mut Body) -> Self {
        Self { cx, ir, assumed: None, outside: None }
    }

    /// Lets folds [look up](Self::lookup) the symbols around the body.
    #[must_use]
    pub fn seeing(self, outside: Option<Outside<'a>>) -> Self {
        Self { outside, ..self }
    }

    /// The op that `symbol` names, seen from `from`. `None` unless that is outside the body and the folder sees it.
    pub fn lookup(&self, from: Op, symbol: Attr) -> Option<OpRef<'a>> {
        let Outside { scope, owner } = self.outside?;
        let may_be_table = |ir: &Body, op: Op| op.has(ir, Traits::SYMBOL_TABLE) || !op.is_registered(ir);
        let is_inner = may_be_table(scope, owner) || from.ancestors(self).any(|op| may_be_table(self, op));
        if is_inner { None } else { scope.lookup(owner, symbol) }
    }

    /// Makes folds take values to be the constants that `assumed` gives, as an analysis does. A fold may still change
    /// its op, so a caller whose assumptions may not hold restores the op afterwards.
    #[must_use]
    pub fn assuming(self, assumed: &'a Constants<'a>) -> Self {
        Self { assumed: Some(assumed), ..self }
    }

    /// The context, without a borrow of the folder.
    #[inline]
    pub fn cx(&self) -> &'a Context {
        self.cx
    }

    /// The constant that the operand `value` is, or is assumed to be. Folds ask this of their own operands.
    #[inline]
    pub fn constant(&self, value: Value) -> Option<Attr> {
        self.assumed.and_then(|assumed| assumed(value)).or_else(|| value.constant(self.ir))
    }

    /// As [`Self::constant`], for an integer that fits.
    #[inline]
    pub fn constant_i64(&self, value: Value) -> Option<i64> {
        self.constant(value)?.as_i64(self.cx)
    }

    /// Runs the fold of `op`, then those that follow from its traits. A constant op folds to its value.
    #[inline]
    pub fn fold(&mut self, op: Op) -> Option<Folded> {
        let def = op.def(self);
        if def.traits.contains(Traits::CONSTANT) {
            return op.result_at(self, 0).constant(self).map(Folded::from);
        }
        let folded = def.fold.and_then(|fold| fold(op, self)).or_else(|| self.fold_traits(op))?;
        // In a graph region an op can fold to its own result, which would replace nothing.
        let is_own =
            |result: &FoldResult| matches!(result, FoldResult::Value(value) if value.defining_op(self) == Some(op));
        (!matches!(&folded, Folded::Results(results) if results.iter().any(is_own))).then_some(folded)
    }

    fn fold_traits(&mut self, op: Op) -> Option<Folded> {
        let def = op.def(self);
        let operands = op.operands(self);
        let first = operands.get(0)?;
        if def.traits.intersects(Traits::IDEMPOTENT | Traits::INVOLUTION) {
            let inner = first.defining_op(self).filter(|inner| inner.def(self) == def && operands.len() == 1);
            match inner {
                Some(inner) if def.traits.contains(Traits::INVOLUTION) => return Some(inner.operand(self, 0).into()),
                _ if inner.is_some() || operands.get(1) == Some(first) => return Some(first.into()),
                _ => {}
            }
        }
        if def.traits.contains(Traits::COMMUTATIVE) {
            let is_constant = |&value: &Value| value.constant(self).is_some();
            if !operands.clone().is_sorted_by_key(|value| is_constant(&value)) {
                let mut sorted = operands.to_list();
                sorted.sort_by_key(is_constant);
                self.set_operands(op, &sorted);
                return Some(Folded::InPlace);
            }
        }
        let is_identity = op.interface::<Cast>(self).is_some() && operands.types().eq(op.results(self).types());
        is_identity.then(|| operands.collect())
    }
}

impl Builder<'_> {
    /// Folds `op`, and returns the values that can replace it; constants are built before it. The op may change even
    /// if there are none.
    pub fn try_fold(&mut self, op: Op) -> Option<ValueList> {
        self.try_fold_seeing(op, None)
    }

    /// As [`Self::try_fold`], with the symbols around the body in sight.
    pub fn try_fold_seeing(&mut self, op: Op, outside: Option<Outside<'_>>) -> Option<ValueList> {
        const MOST_CHANGES_IN_PLACE: usize = 16;
        let cx = self.cx();
        let mut folder = Folder::new(cx, self).seeing(outside);
        let mut steps = std::iter::from_fn(|| folder.fold(op)).take(MOST_CHANGES_IN_PLACE);
        let Folded::Results(results) = steps.find(|step| *step != Folded::InPlace)? else { return None };
        if op.has(self, Traits::CONSTANT) { None } else { self.materialize_results(op, &results) }
    }

    /// Values for what `op` folds to, with constants built before it.
    pub(crate) fn materialize_results(&mut self, op: Op, results: &[FoldResult]) -> Option<ValueList> {
        let dialect = op.def(self).dialect();
        let first_new = op.prev(self);
        let mut b = self.at(Position::Before(op));
        b.location = op.location(&b);
        let values = results.iter().enumerate().map(|(index, result)| {
            let old = op.result_at(&b, index);
            let ty = old.ty(&b);
            match *result {
                FoldResult::Value(value) => Some(value).filter(|value| value.ty(&b) == ty),
                FoldResult::Attr(attr) => {
                    let constant = b.materialize(dialect, attr, ty).filter(|value| value.ty(&b) == ty);
                    if constant.is_none() {
                        b.note_dropped_constant(old, attr);
                    }
                    constant
                }
            }
        });
        let values = values.collect::<Option<ValueList>>();
        while let Some(unused) = op.prev(self).filter(|&prev| values.is_none() && Some(prev) != first_new) {
            self.erase(unused);
        }
        values
    }

    /// Folds a new op away if it can, and returns its results or what stands for them.
    pub fn folded_results(&mut self, op: impl Into<Op>) -> ValueList {
        let op = op.into();
        match self.try_fold(op) {
            Some(values) => {
                self.replace_op(op, &values);
                values
            }
            None => op.results(self).to_list(),
        }
    }

    /// As [`Self::folded_results`], for an op with one result: `b.folded(op)`.
    pub fn folded(&mut self, op: impl Into<Op>) -> Value {
        self.folded_results(op)[0]
    }
}
