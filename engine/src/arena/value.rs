//! Reading values, their uses, and lists of them.

use std::ops::{Bound, RangeBounds};

use smallvec::SmallVec;

use super::rows::{ARG, ArgRow, UseRow};
use super::table::{NONE, Run};
use super::{Block, Body, Op, Region, Value};
use crate::{Attr, Location, OpKind, Traits, Type};

/// An owned list of values that needs no allocation while it is short.
pub type ValueList = SmallVec<[Value; 4]>;

/// An owned list of types that needs no allocation while it is short.
pub type TypeList = SmallVec<[Type; 4]>;

/// One operand, or one successor, of an op.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Use {
    /// The op that uses.
    pub op: Op,
    /// The position among its operands or successors.
    pub index: usize,
}

impl Value {
    /// Whether the value is still in `ir`.
    #[inline]
    pub fn is_live(self, ir: &Body) -> bool {
        ir.values.contains(self.0)
    }

    /// The value's type.
    #[inline]
    #[track_caller]
    pub fn ty(self, ir: &Body) -> Type {
        ir.values.get(self.0).ty
    }

    /// The op that has this value as a result.
    #[inline]
    pub fn defining_op(self, ir: &Body) -> Option<Op> {
        ir.ops.link(ir.values.get(self.0).owner).map(Op)
    }

    /// The `T` that has this value as a result.
    #[inline]
    pub fn defined_by<T: OpKind>(self, ir: &Body) -> Option<T> {
        self.defining_op(ir)?.cast(ir)
    }

    #[inline]
    pub(super) fn arg_row(self, ir: &Body) -> Option<&ArgRow> {
        ir.args.get((ir.values.get(self.0).owner ^ ARG) as usize)
    }

    /// The block that has this value as an argument.
    #[inline]
    pub fn owner_block(self, ir: &Body) -> Option<Block> {
        self.arg_row(ir).map(|arg| Block(ir.blocks.key(arg.block)))
    }

    /// The position among its op's results or its block's arguments.
    #[inline]
    pub fn position(self, ir: &Body) -> usize {
        match self.defining_op(ir) {
            Some(op) => (self.0.index - ir.ops.get(op.0).results.start) as usize,
            None => self.arg_row(ir).map_or(0, |arg| arg.position as usize),
        }
    }

    /// The block in which the value is defined.
    #[inline]
    pub fn parent_block(self, ir: &Body) -> Option<Block> {
        self.defining_op(ir).map_or_else(|| self.owner_block(ir), |op| op.block(ir))
    }

    /// The region in which the value is defined.
    #[inline]
    pub fn parent_region(self, ir: &Body) -> Option<Region> {
        self.parent_block(ir)?.region(ir)
    }

    /// Where the value was defined.
    pub fn location(self, ir: &Body) -> Location {
        match self.defining_op(ir) {
            Some(op) => op.location(ir),
            None => self.arg_row(ir).map_or(Location::UNKNOWN, |arg| arg.location),
        }
    }

    /// The value's constant, if a constant op defines it.
    #[inline]
    pub fn constant(self, ir: &Body) -> Option<Attr> {
        let op = self.defining_op(ir).filter(|op| op.has(ir, Traits::CONSTANT))?;
        op.prop(ir, 0).or_else(|| op.def(ir).props[0].default_attr(ir))
    }

    /// The value's constant, if it is an integer that fits.
    #[inline]
    pub fn constant_i64(self, ir: &Body) -> Option<i64> {
        self.constant(ir)?.as_i64(ir)
    }

    /// The operands that are this value, most recent first.
    #[inline]
    pub fn uses(self, ir: &Body) -> impl Iterator<Item = Use> + Clone {
        ir.uses.list(ir.values.get(self.0).first_use).map(|(index, row)| Use {
            op: Op(ir.ops.key(row.op)),
            index: (index - ir.ops[row.op].operands.start) as usize,
        })
    }

    /// The ops that use the value, once for each use.
    #[inline]
    pub fn users(self, ir: &Body) -> impl Iterator<Item = Op> + Clone {
        ir.uses.list(ir.values.get(self.0).first_use).map(|(_, row)| Op(ir.ops.key(row.op)))
    }

    /// Whether nothing uses the value.
    #[inline]
    pub fn is_unused(self, ir: &Body) -> bool {
        ir.values.get(self.0).first_use == NONE
    }

    /// The only use, if there is exactly one.
    #[inline]
    pub fn single_use(self, ir: &Body) -> Option<Use> {
        let mut uses = self.uses(ir);
        uses.next().filter(|_| uses.next().is_none())
    }
}

/// A borrowed list of operands, results or arguments. It is its own iterator.
#[derive(Clone)]
pub struct Values<'a> {
    ir: &'a Body,
    source: Source<'a>,
    start: u32,
    end: u32,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Operands(&'a [UseRow]),
    Results,
    Args(&'a [u32]),
}

impl<'a> Values<'a> {
    #[inline]
    pub(super) fn operands(ir: &'a Body, run: Run) -> Self {
        Self { ir, source: Source::Operands(&ir.uses.items), start: run.start, end: run.start + run.len }
    }

    #[inline]
    pub(super) fn results(ir: &'a Body, run: Run) -> Self {
        Self { ir, source: Source::Results, start: run.start, end: run.start + run.len }
    }

    #[inline]
    pub(super) fn args(ir: &'a Body, args: &'a [u32]) -> Self {
        Self { ir, source: Source::Args(args), start: 0, end: args.len() as u32 }
    }

    #[inline]
    fn row(&self, position: u32) -> u32 {
        match self.source {
            Source::Operands(uses) => uses[position as usize].target,
            Source::Results => position,
            Source::Args(args) => args[position as usize],
        }
    }

    /// Whether the list is empty.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.start == self.end
    }

    /// The value at `index`, if there is one.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Value> {
        (index < self.len()).then(|| Value(self.ir.values.key(self.row(self.start + index as u32))))
    }

    /// The value at `index`.
    #[inline]
    #[track_caller]
    pub fn at(&self, index: usize) -> Value {
        self.get(index).expect("the list has no value at this index")
    }

    /// The part of the list that lies in `range`.
    #[inline]
    #[must_use]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Self {
        let end = match range.end_bound() {
            Bound::Included(&end) => end.saturating_add(1).min(self.len()),
            Bound::Excluded(&end) => end.min(self.len()),
            Bound::Unbounded => self.len(),
        };
        let start = match range.start_bound() {
            Bound::Included(&start) => start.min(end),
            Bound::Excluded(&start) => start.saturating_add(1).min(end),
            Bound::Unbounded => 0,
        };
        Self { start: self.start + start as u32, end: self.start + end as u32, ..*self }
    }

    /// The values' types.
    #[inline]
    pub fn types(&self) -> impl DoubleEndedIterator<Item = Type> + ExactSizeIterator + Clone + use<'a> {
        let values = self.clone();
        (self.start..self.end).map(move |position| values.ir.values[values.row(position)].ty)
    }

    /// The values, in a list that does not borrow the body.
    #[inline]
    pub fn to_list(&self) -> ValueList {
        self.clone().collect()
    }

    /// The values' types, in a list that does not borrow the body.
    #[inline]
    pub fn type_list(&self) -> TypeList {
        self.types().collect()
    }
}

impl Iterator for Values<'_> {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        self.get(0).inspect(|_| self.start += 1)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = (self.end - self.start) as usize;
        (len, Some(len))
    }
}

impl DoubleEndedIterator for Values<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Value> {
        self.get(self.len().wrapping_sub(1)).inspect(|_| self.end -= 1)
    }
}

impl ExactSizeIterator for Values<'_> {}
