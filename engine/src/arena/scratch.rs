//! Roomy tables that one body after another is built in, so that each ends up with a single exact allocation a table.

use super::Body;
use super::rows::{ArgRow, BlockRow, ControlRow, OpRow, RegionRow, UseRow, ValueRow};
use crate::Attr;

/// A longer table stays where it is, because a copy would double the peak of memory.
const LONGEST_COPIED: usize = 1 << 14;

/// Empty tables with room.
#[derive(Default)]
pub(crate) struct Scratch {
    ops: Vec<OpRow>,
    blocks: Vec<BlockRow>,
    regions: Vec<RegionRow>,
    values: Vec<ValueRow>,
    uses: Vec<UseRow>,
    props: Vec<Option<Attr>>,
    controls: Vec<ControlRow>,
    args: Vec<ArgRow>,
}

fn lend<T>(spare: &mut Vec<T>, own: &mut Vec<T>) {
    if spare.capacity() > own.capacity() {
        if !own.is_empty() {
            spare.append(own);
        }
        *own = std::mem::take(spare);
    }
}

fn take_back<T>(spare: &mut Vec<T>, own: &mut Vec<T>) {
    if own.is_empty() {
        *spare = std::mem::take(own);
    } else if own.len() <= LONGEST_COPIED && own.len() < own.capacity() {
        let mut exact = Vec::with_capacity(own.len());
        exact.append(own);
        *spare = std::mem::replace(own, exact);
    }
}

macro_rules! for_each_table {
    ($step:ident, $scratch:ident, $body:ident) => {{
        $step(&mut $scratch.ops, $body.ops.rows_mut());
        $step(&mut $scratch.blocks, $body.blocks.rows_mut());
        $step(&mut $scratch.regions, $body.regions.rows_mut());
        $step(&mut $scratch.values, $body.values.rows_mut());
        $step(&mut $scratch.uses, &mut $body.uses.items);
        $step(&mut $scratch.props, &mut $body.props.items);
        $step(&mut $scratch.controls, &mut $body.controls);
        $step(&mut $scratch.args, &mut $body.args);
    }};
}

impl Scratch {
    /// Moves the rows of `body` into the roomy tables, and gives it those.
    pub(crate) fn lend_to(&mut self, body: &mut Body) {
        for_each_table!(lend, self, body);
    }

    /// Gives `body` tables of exactly its size, and keeps the roomy ones.
    pub(crate) fn take_back_from(&mut self, body: &mut Body) {
        for_each_table!(take_back, self, body);
    }
}
