//! Simplifies the values that an op passes into, between and out of its regions.
//!
//! Values travel in channels. All sources of a channel feed all its sinks, position by position: the initial and the
//! yielded values of `scf.for` feed the carried arguments and the results. A slot is one position of one channel.

use smallvec::{SmallVec, smallvec};
use tessir_engine::arena::{TypeList, ValueList};
use tessir_engine::*;

use crate::regions::with_results;
use crate::scf::{ForOp, WhileOp, YieldOp};

struct Channel {
    /// The ops whose operands feed it, each with the position of the first of those.
    sources: SmallVec<[(Op, usize); 2]>,
    /// The block whose arguments it feeds, with the position of the first of those.
    block: Option<(Block, usize)>,
    feeds_results: bool,
    width: usize,
}

struct Flow {
    channels: SmallVec<[Channel; 2]>,
}

/// What may reach a slot, other than through the op's own arguments.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Nothing,
    Only(Value),
    Several,
}

impl Reach {
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, only) | (only, Self::Nothing) => only,
            _ if self == other => self,
            _ => Self::Several,
        }
    }
}

impl Channel {
    fn inputs<'a>(&'a self, ir: &'a Body, position: usize) -> impl Iterator<Item = Value> + 'a {
        self.sources.iter().map(move |&(source, start)| source.operand(ir, start + position))
    }

    /// The block argument and the result at `position`, where it has them.
    fn sinks(&self, ir: &Body, op: Op, position: usize) -> [Option<Value>; 2] {
        let arg = self.block.map(|(block, start)| block.arg(ir, start + position));
        [arg, self.feeds_results.then(|| op.result_at(ir, position))]
    }
}

impl Flow {
    /// `None` if no value travels.
    fn of(ir: &Body, op: Op) -> Option<Self> {
        let to_results = |sources, block| Channel { sources, block, feeds_results: true, width: op.results(ir).len() };
        let channels: SmallVec<[Channel; 2]> = if let Some(counted) = op.cast::<ForOp>(ir) {
            let sources = smallvec![(op, ForOp::INITS), (*counted.yield_op(ir), 0)];
            smallvec![to_results(sources, Some((counted.body_block(ir), 1)))]
        } else if let Some(looped) = op.cast::<WhileOp>(ir) {
            let sources = smallvec![(op, 0), (*looped.yield_op(ir), 0)];
            let block = Some((looped.before_block(ir), 0));
            smallvec![
                Channel { sources, block, feeds_results: false, width: op.operands(ir).len() },
                to_results(smallvec![(*looped.condition_op(ir), 1)], Some((looped.after_block(ir), 0))),
            ]
        } else {
            op.results(ir).get(0)?;
            let ends = op.regions(ir).flat_map(|region| region.blocks(ir)).filter_map(|block| block.last(ir));
            smallvec![to_results(ends.filter(|end| end.is::<YieldOp>(ir)).map(|end| (end, 0)).collect(), None)]
        };
        channels.iter().any(|channel| channel.width > 0 && !channel.sources.is_empty()).then_some(Self { channels })
    }

    /// Each slot's channel and position, in the order of the slots' numbers.
    fn slots(&self) -> impl Iterator<Item = (&Channel, usize)> {
        self.channels.iter().flat_map(|channel| (0..channel.width).map(move |position| (channel, position)))
    }

    /// The number of the slot that feeds `value`, if that is an argument.
    fn slot_of(&self, ir: &Body, value: Value) -> Option<usize> {
        let owner = value.owner_block(ir)?;
        let mut first = 0;
        for channel in &self.channels {
            match channel.block {
                Some((block, start)) if block == owner => return Some(first + value.position(ir).checked_sub(start)?),
                _ => first += channel.width,
            }
        }
        None
    }

    /// What reaches each slot. A slot changes at most twice, so the cost is linear.
    fn reach(&self, ir: &Body) -> SmallVec<[Reach; 8]> {
        let mut reach = SmallVec::<[Reach; 8]>::new();
        let mut edges = SmallVec::<[(usize, usize); 8]>::new();
        for (slot, (channel, position)) in self.slots().enumerate() {
            reach.push(Reach::Nothing);
            for input in channel.inputs(ir, position) {
                match self.slot_of(ir, input) {
                    Some(from) => edges.push((from, slot)),
                    None => reach[slot] = reach[slot].join(Reach::Only(input)),
                }
            }
        }
        edges.sort_unstable();
        let mut changed: SmallVec<[usize; 8]> = edges.iter().map(|edge| edge.0).collect();
        changed.dedup();
        while let Some(from) = changed.pop() {
            let first = edges.partition_point(|edge| edge.0 < from);
            for &(_, to) in edges[first..].iter().take_while(|edge| edge.0 == from) {
                let joined = reach[to].join(reach[from]);
                if std::mem::replace(&mut reach[to], joined) != joined {
                    changed.push(to);
                }
            }
        }
        reach
    }
}

/// Makes the uses of `old` use `new`, and returns whether there were any.
fn redirect(ir: &mut Body, old: Value, new: Value) -> bool {
    let is_change = old != new && !old.is_unused(ir);
    ir.replace_uses(old, new);
    is_change
}

/// Replaces an argument or result that can only ever be one value from outside the op.
pub fn forward_invariants(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let flow = Flow::of(b, op)?;
    let mut changed = false;
    for ((channel, position), reach) in flow.slots().zip(flow.reach(b)) {
        if let Reach::Only(value) = reach
            && value.parent_region(b).and_then(|region| region.op(b)) != Some(op)
        {
            for sink in channel.sinks(b, op, position).into_iter().flatten() {
                changed |= redirect(b, sink, value);
            }
        }
    }
    changed.then_some(())
}

/// Where two positions of a channel get the same values, uses the first in place of the second.
pub fn merge_duplicates(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let flow = Flow::of(b, op)?;
    let mut changed = false;
    for channel in flow.channels.iter().filter(|channel| channel.width > 1) {
        let mut first_with = HashMap::<ValueList, usize>::default();
        let firsts = (0..channel.width)
            .map(|position| *first_with.entry(channel.inputs(b, position).collect()).or_insert(position));
        for (position, first) in firsts.collect::<Vec<_>>().into_iter().enumerate().filter(|pair| pair.0 != pair.1) {
            let [old, new] = [position, first].map(|position| channel.sinks(b, op, position));
            for (old, new) in old.into_iter().flatten().zip(new.into_iter().flatten()) {
                changed |= redirect(b, old, new);
            }
        }
    }
    changed.then_some(())
}

/// Removes the slots whose argument and result are both unused.
pub fn remove_unused(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let flow = Flow::of(b, op)?;
    let is_unused = |(channel, position): (&Channel, usize)| {
        channel.sinks(b, op, position).into_iter().flatten().all(|sink| sink.is_unused(b))
    };
    let unused: SmallVec<[bool; 8]> = flow.slots().map(is_unused).collect();
    unused.contains(&true).then_some(())?;
    let mut rest = &unused[..];
    let mut kept_results = op.results(b).to_list();
    for channel in &flow.channels {
        let own = rest.split_off(..channel.width).unwrap_or_default();
        let goes = |start: usize, index: usize| index >= start && own[index - start];
        for &(source, start) in &channel.sources {
            let kept = source.operands(b).enumerate().filter(|&(index, _)| !goes(start, index));
            let kept: ValueList = kept.map(|(_, value)| value).collect();
            b.set_operands(source, &kept);
        }
        if let Some((block, start)) = channel.block {
            b.erase_args(block, |index| goes(start, index));
        }
        if channel.feeds_results {
            kept_results.retain(|result| !own[result.position(b)]);
        }
    }
    if kept_results.len() < op.results(b).len() {
        let types: TypeList = kept_results.iter().map(|result| result.ty(b)).collect();
        let new = with_results(b, op, &types);
        for (old, new) in kept_results.into_iter().zip(new.results(b).to_list()) {
            b.replace_uses(old, new);
        }
        b.erase(op);
    }
    Some(())
}
