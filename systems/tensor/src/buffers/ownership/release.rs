//! Freeing what a block owns, but for the buffers that some memrefs still view.

use smallvec::SmallVec;
use tessir_core_dialects::arith::{AndIOp, OrIOp, SelectOp, XOrIOp};
use tessir_core_dialects::memref::ExtractStridedMetadataOp;
use tessir_engine::arena::ValueList;
use tessir_engine::{Body, Builder, HashMap, Value};
use tessir_tensor_dialects::bufferization::DeallocOp;

use super::Planner;
use crate::buffers::aliases::{Aliases, Node, Nodes};
use crate::buffers::{Allocation, Deallocation};

/// How many choices deep a memref is traced to decide without its pointer whether it is a buffer.
const DEEPEST_CHOICE: usize = 3;

/// Bases that may be one buffer, each with the flag that says whether the block owns it.
pub(super) type Group = SmallVec<[(Node, Value); 1]>;

/// The buffers that a block may own. Those of different groups are distinct where it does own them.
#[derive(Default)]
pub(super) struct Owned {
    groups: Vec<Group>,
    group_of: HashMap<Node, usize>,
    in_class: HashMap<Node, SmallVec<[usize; 1]>>,
}

impl Owned {
    /// Adds the bases that one op, or the edges into the block, may give it.
    pub fn add(&mut self, aliases: &Aliases, entries: impl IntoIterator<Item = (Node, Value)>) {
        let first_new = self.groups.len();
        for (base, flag) in entries {
            let in_class = self.in_class.entry(aliases.class(base)).or_default();
            let group = in_class.last().copied().filter(|&last| last >= first_new).unwrap_or_else(|| {
                in_class.push(self.groups.len());
                self.groups.push(Group::new());
                self.groups.len() - 1
            });
            self.groups[group].push((base, flag));
            self.group_of.insert(base, group);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    /// The groups whose buffers `base` may view. Nodes below `floor` view none of them, unless they are members.
    fn viewed_by(&self, aliases: &Aliases, base: Node, floor: Node) -> Nodes {
        let Some(in_class) = self.in_class.get(&aliases.class(base)) else { return Nodes::new() };
        let Some(upstream) = aliases.upstream(base, floor) else { return in_class.iter().copied().collect() };
        let mut groups: Nodes = upstream.iter().filter_map(|node| self.group_of.get(node).copied()).collect();
        groups.sort_unstable();
        groups.dedup();
        groups
    }

    /// Splits off the groups whose buffers none of `bases` can view.
    pub fn split_off_unviewed(&mut self, aliases: &Aliases, bases: impl Iterator<Item = Node>, floor: Node) -> Self {
        let mut is_viewed = vec![false; self.groups.len()];
        bases.flat_map(|base| self.viewed_by(aliases, base, floor)).for_each(|group| is_viewed[group] = true);
        let mut unviewed = Self::default();
        for (group, is_viewed) in std::mem::take(self).groups.into_iter().zip(is_viewed) {
            if is_viewed { self.add(aliases, group) } else { unviewed.add(aliases, group) }
        }
        unviewed
    }
}

/// Whether a memref views the one buffer of a group, in terms of the conditions of choices.
enum Decision {
    Known(bool),
    Choice(Value, Box<[Decision; 2]>),
}

impl Planner {
    fn both(&self, b: &mut Builder<'_>, x: Value, y: Value) -> Value {
        match [x, y] {
            [one, other] | [other, one] if one == self.flags.yes || other == self.flags.no => other,
            _ => AndIOp::emit(b, x, y),
        }
    }

    fn either(&self, b: &mut Builder<'_>, x: Value, y: Value) -> Value {
        match [x, y] {
            [one, other] | [other, one] if one == self.flags.no || other == self.flags.yes => other,
            _ if x == y => x,
            _ => OrIOp::emit(b, x, y),
        }
    }

    fn not(&self, b: &mut Builder<'_>, x: Value) -> Value {
        match x {
            _ if x == self.flags.yes => self.flags.no,
            _ if x == self.flags.no => self.flags.yes,
            _ => XOrIOp::emit(b, x, self.flags.yes),
        }
    }

    /// Whether `base` views the one buffer of `group`, if that is known without pointers.
    fn decide(
        &self,
        ir: &Body,
        (owned, floor): (&Owned, Node),
        group: usize,
        base: Node,
        depth: usize,
    ) -> Option<Decision> {
        if base == owned.groups[group][0].0 {
            return Some(Decision::Known(true));
        }
        if depth > 0 && !owned.viewed_by(&self.aliases, base, floor).contains(&group) {
            return Some(Decision::Known(false));
        }
        let op = self.aliases.value(base).defining_op(ir).filter(|_| depth < DEEPEST_CHOICE)?;
        let Deallocation::Choice(choice) = op.interface(ir)? else { return None };
        let [condition, first, second] = choice(ir, op);
        let side = |side| self.decide(ir, (owned, floor), group, self.aliases.base_of(side)?, depth + 1);
        Some(Decision::Choice(condition, Box::new([side(first)?, side(second)?])))
    }

    fn build_decision(&self, b: &mut Builder<'_>, decision: &Decision) -> Value {
        let (condition, sides) = match decision {
            Decision::Known(holds) => return if *holds { self.flags.yes } else { self.flags.no },
            Decision::Choice(condition, sides) => (*condition, sides),
        };
        let [first, second] = sides.each_ref().map(|side| self.build_decision(b, side));
        if first == second {
            first
        } else if second == self.flags.no {
            self.both(b, condition, first)
        } else if first == self.flags.no {
            let otherwise = self.not(b, condition);
            self.both(b, otherwise, second)
        } else {
            SelectOp::emit(b, condition, first, second)
        }
    }

    /// Frees `holdings`, but for what `retained` view. Returns for each of those whether it now carries the ownership.
    pub(super) fn release_all(
        &self,
        b: &mut Builder<'_>,
        holdings: &[(&Owned, Node)],
        retained: &[Value],
    ) -> ValueList {
        let mut flags = ValueList::from_elem(self.flags.no, retained.len());
        for &holding in holdings.iter().filter(|holding| !holding.0.is_empty()) {
            self.release(b, holding, retained, &mut flags);
        }
        flags
    }

    fn release(&self, b: &mut Builder<'_>, holding: (&Owned, Node), retained: &[Value], flags: &mut [Value]) {
        let (owned, floor) = holding;
        let bases: Vec<Node> = retained.iter().filter_map(|&memref| self.aliases.base_of(memref)).collect();
        let mut viewers = vec![SmallVec::<[usize; 2]>::new(); owned.groups.len()];
        for (viewer, &base) in bases.iter().enumerate() {
            owned.viewed_by(&self.aliases, base, floor).into_iter().for_each(|group| viewers[group].push(viewer));
        }
        // These share an op, since anyone can see that they are distinct.
        let mut allocations = Vec::new();
        for (index, (group, viewers)) in owned.groups.iter().zip(viewers).enumerate() {
            let decide = |&viewer: &usize| self.decide(b, holding, index, bases[viewer], 0);
            let decisions: Option<Vec<Decision>> =
                (group.len() == 1).then(|| viewers.iter().map(decide).collect()).flatten();
            let Some(decisions) = decisions else {
                let kept: ValueList = viewers.iter().map(|&viewer| retained[viewer]).collect();
                let op = self.build_dealloc(b, group, &kept);
                for (position, viewer) in viewers.into_iter().enumerate() {
                    let result = op.result_at(b, position);
                    flags[viewer] = self.either(b, flags[viewer], result);
                }
                continue;
            };
            let (base, is_owned) = group[0];
            let mut is_viewed = self.flags.no;
            for (viewer, decision) in viewers.into_iter().zip(decisions) {
                let views = self.build_decision(b, &decision);
                let carries = self.both(b, views, is_owned);
                flags[viewer] = self.either(b, flags[viewer], carries);
                is_viewed = self.either(b, is_viewed, views);
            }
            let is_done = self.not(b, is_viewed);
            match self.both(b, is_done, is_owned) {
                frees if frees == self.flags.no => {}
                frees if self.is_allocation(b, base) => allocations.push((base, frees)),
                frees => _ = self.build_dealloc(b, &[(base, frees)], &[]),
            }
        }
        if !allocations.is_empty() {
            self.build_dealloc(b, &allocations, &[]);
        }
    }

    fn is_allocation(&self, ir: &Body, base: Node) -> bool {
        self.aliases.value(base).defining_op(ir).is_some_and(|op| op.interface::<Allocation>(ir).is_some())
    }

    /// Builds the op for `entries`. It frees whole allocations, and not the views that may have been passed on.
    fn build_dealloc(&self, b: &mut Builder<'_>, entries: &[(Node, Value)], retained: &[Value]) -> DeallocOp {
        let whole = |&(base, _): &(Node, Value)| {
            let memref = self.aliases.value(base);
            let is_strided = memref.ty(b).as_memref(b).is_some_and(|ty| ty.strides_and_offset(b).is_some());
            let may_be_view = is_strided && !self.is_allocation(b, base);
            if may_be_view { ExtractStridedMetadataOp::build(b, memref).base_buffer(b) } else { memref }
        };
        let memrefs: ValueList = entries.iter().map(whole).collect();
        let conditions: ValueList = entries.iter().map(|entry| entry.1).collect();
        DeallocOp::build(b, &memrefs, &conditions, retained)
    }
}
