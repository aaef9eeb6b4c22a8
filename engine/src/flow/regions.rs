//! Control flow into, between and out of the regions of one op.

use std::ops::Range;

use crate::arena::Values;
use crate::{Block, Body, Constants, Op, interface};

/// For an op that is not isolated, and does nothing with its regions but pass control and values to them.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct RegionFlow {
    edges: Edges,
    /// Whether at most one of its regions runs, at most once, so that work moved into one is done less often.
    pub is_choice: bool,
}

type Edges = fn(&Body, Op, Option<Op>, &Constants<'_>, &mut dyn FnMut(RegionEdge));

interface!(RegionFlow);

impl RegionFlow {
    /// `edges` gets the op, the terminator at which control is or `None` before the op, and what is known of the
    /// operands there. It reports each way in which control may go on.
    pub const fn new(edges: Edges) -> Self {
        Self { edges, is_choice: false }
    }

    /// Sets [`Self::is_choice`].
    pub const fn choice(self) -> Self {
        Self { is_choice: true, ..self }
    }

    /// The ways on from `from`, which is `op` or a terminator without successors directly inside it.
    pub fn edges(
        &self,
        ir: &Body,
        op: Op,
        from: Op,
        constants: &Constants<'_>,
    ) -> impl Iterator<Item = RegionEdge> + use<> {
        let mut edges = smallvec::SmallVec::<[RegionEdge; 2]>::new();
        (self.edges)(ir, op, Some(from).filter(|&from| from != op), constants, &mut |edge| edges.push(edge));
        edges.into_iter()
    }
}

/// One way from an op with a [`RegionFlow`], or from a terminator in it, into one of its regions or past it.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct RegionEdge {
    /// The index of the region that it enters, or `None` if it leaves the op.
    pub region: Option<usize>,
    /// The positions of the operands that it passes on.
    pub operands: Range<usize>,
    /// The position of the argument or result that gets the first of those. The op itself makes up the other ones.
    pub first_input: usize,
}

impl RegionEdge {
    /// Past the op, passing nothing.
    pub const EXIT: Self = Self { region: None, operands: 0..0, first_input: 0 };

    /// Into a region that is not empty, passing nothing.
    pub const fn enter(region: usize) -> Self {
        Self { region: Some(region), operands: 0..0, first_input: 0 }
    }

    /// Passes `operands` to the arguments or results from `first_input` on.
    #[must_use]
    pub const fn passing(self, operands: Range<usize>, first_input: usize) -> Self {
        Self { region: self.region, operands, first_input }
    }

    /// The block of `op` that it enters.
    pub fn block(&self, ir: &Body, op: Op) -> Option<Block> {
        op.region(ir, self.region?).entry(ir)
    }

    /// All arguments of that block, or else the results of `op`.
    pub fn inputs<'a>(&self, ir: &'a Body, op: Op) -> Values<'a> {
        self.block(ir, op).map_or_else(|| op.results(ir), |block| block.args(ir))
    }

    /// The position of the operand that goes to the input at `position`.
    pub fn operand_for(&self, position: usize) -> Option<usize> {
        self.operands.clone().nth(position.checked_sub(self.first_input)?)
    }
}

impl Op {
    /// Whether control leaves its region here: it is last in its block, may be a terminator, and has no successors.
    pub fn is_region_exit(self, ir: &Body) -> bool {
        self.next(ir).is_none()
            && self.successors(ir).len() == 0
            && (self.has(ir, crate::Traits::TERMINATOR) || !self.is_registered(ir))
    }
}
