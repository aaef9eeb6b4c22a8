//! Sparse forward data flow in one body. An op is visited when its block is first reached and when a fact that it reads
//! changes, so the cost is the number of uses times the height of the lattice.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::{DirectCalls, RegionFlow};
use crate::arena::{SideTable, Values};
use crate::rewrite::Outside;
use crate::{Attr, Block, Body, Branch, Call, Context, Folder, HashMap, HashSet, Op, Traits, Value};

/// A sparse forward analysis, which gives each value a fact. [`PassContext::solve`](crate::PassContext::solve) runs it.
///
/// The solver follows [`Branch`]es, [`RegionFlow`]s and [`Call`]s itself, and only along the edges that can be taken.
pub trait DataFlow: Sync {
    /// What is known of a value. Repeated joins must stop changing it after a few steps.
    type Fact: Copy + PartialEq + Send + Sync;

    /// The fact that is true of every value.
    const UNKNOWN: Self::Fact;

    /// A fact that is true wherever one of two different facts is.
    fn join(&self, old: Self::Fact, new: Self::Fact) -> Self::Fact;

    /// The constant that a value with `fact` is. It decides which edges can be taken.
    fn constant(&self, fact: Self::Fact) -> Option<Attr>;

    /// Pushes what holds for each result of `op`, an op without regions, given the facts of its operands. Results
    /// that it leaves out are unknown. `ir` is for trying folds, and must be left as it was.
    fn transfer(&self, ir: Folder<'_>, op: Op, operands: &[Self::Fact], results: &mut Vec<Transfer<Self::Fact>>);
}

/// What holds for one result.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Transfer<F> {
    /// This fact.
    Fact(F),
    /// Whatever holds for this value, now or later.
    SameAs(Value),
}

/// What a [`DataFlow`] found in one body.
pub struct Facts<F> {
    values: SideTable<Value, F>,
    reached: SideTable<Block, ()>,
}

impl<F: Copy> Facts<F> {
    /// The fact of `value`, or `None` if no run of the program computes it.
    pub fn get(&self, value: Value) -> Option<F> {
        self.values.get(value).copied()
    }

    /// Whether some run of the program may reach `block`.
    pub fn is_reached(&self, block: Block) -> bool {
        self.reached.contains(block)
    }
}

/// What a body learns from the others.
pub(super) enum Incoming<F> {
    /// It is called.
    Entered,
    /// It is entered from somewhere unknown.
    EnteredFromAnywhere,
    Argument(usize, F),
    CallResult(Op, usize, F),
}

/// What a body tells the others. Callees are numbers of bodies.
pub(super) enum Outgoing<F> {
    Called { call: Op, callee: usize },
    Passed { callee: usize, position: usize, fact: F },
    Returned { position: usize, fact: F },
    ReturnedAnything,
}

/// The work on one body, which goes on whenever there is news.
pub(super) struct State<F> {
    pub(super) facts: Facts<F>,
    pub(super) inbox: Vec<Incoming<F>>,
    pub(super) outbox: Vec<Outgoing<F>>,
    root_is_graph: bool,
    called: HashSet<Op>,
    /// The ops that have a result which is the same as a value.
    followers: HashMap<Value, SmallVec<[Op; 2]>>,
    followed: HashSet<(Value, Op)>,
}

impl<F> State<F> {
    pub(super) fn new(root_is_graph: bool) -> Self {
        Self {
            root_is_graph,
            facts: Facts { values: SideTable::default(), reached: SideTable::default() },
            inbox: Vec::new(),
            outbox: Vec::new(),
            called: HashSet::default(),
            followers: HashMap::default(),
            followed: HashSet::default(),
        }
    }
}

pub(super) struct Solver<'a, A: DataFlow> {
    analysis: &'a A,
    sites: &'a DirectCalls,
    body: usize,
    state: &'a mut State<A::Fact>,
    pending: VecDeque<Op>,
    queued: SideTable<Op, ()>,
}

/// `old` joined with `new`, if that is a change.
pub(super) fn raised<A: DataFlow>(analysis: &A, old: Option<A::Fact>, new: A::Fact) -> Option<A::Fact> {
    let joined = old.filter(|&old| old != new).map_or(new, |old| analysis.join(old, new));
    (old != Some(joined)).then_some(joined)
}

impl<'a, A: DataFlow> Solver<'a, A> {
    pub(super) fn new(analysis: &'a A, sites: &'a DirectCalls, body: usize, state: &'a mut State<A::Fact>) -> Self {
        Self { analysis, sites, body, state, pending: VecDeque::new(), queued: SideTable::default() }
    }

    /// Takes in the inbox, and works until nothing changes.
    pub(super) fn run(mut self, cx: &Context, ir: &mut Body, outside: Option<Outside<'_>>) {
        for news in std::mem::take(&mut self.state.inbox) {
            self.receive(ir, news);
        }
        let mut operands = Vec::new();
        let mut results = Vec::new();
        while let Some(op) = self.pending.pop_front() {
            self.queued.remove(op);
            operands.clear();
            operands.extend(op.operands(ir).map_while(|value| self.state.facts.get(value)));
            if operands.len() < op.operands(ir).len() || self.follow_control(ir, op, &operands) {
                continue;
            }
            if op.results(ir).is_empty() {
                continue;
            }
            results.clear();
            if op.regions(ir).len() == 0 {
                self.analysis.transfer(Folder::new(cx, ir).seeing(outside), op, &operands, &mut results);
            }
            for (position, result) in op.results(ir).enumerate() {
                let fact = match results.get(position) {
                    None => Some(A::UNKNOWN),
                    Some(&Transfer::Fact(fact)) => Some(fact),
                    Some(&Transfer::SameAs(value)) => self.follow(value, op),
                };
                if let Some(fact) = fact {
                    self.raise(ir, result, fact);
                }
            }
        }
    }

    fn receive(&mut self, ir: &Body, news: Incoming<A::Fact>) {
        match news {
            Incoming::Entered => {
                if let Some(entry) = ir.entry() {
                    self.reach(ir, entry);
                }
            }
            Incoming::EnteredFromAnywhere => {
                ir.roots().filter_map(|region| region.entry(ir)).for_each(|entry| self.reach_from_anywhere(ir, entry));
            }
            Incoming::Argument(position, fact) => {
                if let Some(arg) = ir.entry().and_then(|entry| entry.args(ir).get(position)) {
                    self.raise(ir, arg, fact);
                }
            }
            Incoming::CallResult(call, position, fact) => self.raise(ir, call.result_at(ir, position), fact),
        }
    }

    fn follow(&mut self, value: Value, follower: Op) -> Option<A::Fact> {
        let fact = self.state.facts.get(value);
        if fact != Some(A::UNKNOWN) && self.state.followed.insert((value, follower)) {
            self.state.followers.entry(value).or_default().push(follower);
        }
        fact
    }

    fn raise(&mut self, ir: &Body, value: Value, fact: A::Fact) {
        let State { facts, followers, .. } = &mut *self.state;
        let Some(fact) = raised(self.analysis, facts.get(value), fact) else { return };
        facts.values.insert(value, fact);
        for user in value.users(ir).chain(followers.get(&value).into_iter().flatten().copied()) {
            if !self.queued.contains(user) && user.block(ir).is_some_and(|block| facts.is_reached(block)) {
                self.queued.insert(user, ());
                self.pending.push_back(user);
            }
        }
    }

    fn reach(&mut self, ir: &Body, block: Block) {
        if self.state.facts.reached.insert(block, ()).is_none() {
            self.pending.extend(block.ops(ir).inspect(|&op| _ = self.queued.insert(op, ())));
            if crate::analysis::dominance::is_graph(ir, block, self.state.root_is_graph) {
                self.break_cycles(ir, block);
            }
        }
    }

    /// In a graph, ops may wait for one another's results forever, so a value that is used early is unknown.
    fn break_cycles(&mut self, ir: &Body, block: Block) {
        for op in block.ops(ir) {
            let is_early = |user: Op| {
                let mut around = std::iter::once(user).chain(user.ancestors(ir));
                around.find(|user| user.block(ir) == Some(block)).is_some_and(|user| !op.is_before(ir, user))
            };
            let early = op.results(ir).filter(|result| result.users(ir).any(is_early));
            early.for_each(|result| self.raise(ir, result, A::UNKNOWN));
        }
    }

    fn reach_from_anywhere(&mut self, ir: &Body, block: Block) {
        self.pass(ir, block.args(ir), |_| None);
        self.reach(ir, block);
    }

    /// Gives each input the fact that is passed at its position, or else the unknown one.
    fn pass(&mut self, ir: &Body, inputs: Values<'_>, passed: impl Fn(usize) -> Option<A::Fact>) {
        inputs.enumerate().for_each(|(position, input)| self.raise(ir, input, passed(position).unwrap_or(A::UNKNOWN)));
    }

    /// Follows all edges that leave `op`. Returns whether those also decide its results.
    fn follow_control(&mut self, ir: &Body, op: Op, operands: &[A::Fact]) -> bool {
        if op.successors(ir).len() > 0 {
            self.follow_branch(ir, op, operands);
        } else if op.is_region_exit(ir) {
            self.follow_exit(ir, op, operands);
        }
        if op.local_regions(ir).len() > 0 {
            if let Some(flow) = op.interface::<RegionFlow>(ir) {
                self.follow_edges(ir, flow, op, op, operands);
                return true;
            }
            let entries = op.local_regions(ir).filter_map(|region| region.entry(ir));
            entries.for_each(|entry| self.reach_from_anywhere(ir, entry));
        }
        let Some(call) = op.interface::<Call>(ir) else { return false };
        let Some(callee) = self.sites.callee(self.body, op) else { return false };
        if self.state.called.insert(op) {
            self.state.outbox.push(Outgoing::Called { call: op, callee });
        }
        if self.sites.all_calls(callee).is_some() {
            let arguments = operands[(call.arguments)(ir, op)].iter().enumerate();
            self.state.outbox.extend(arguments.map(|(position, &fact)| Outgoing::Passed { callee, position, fact }));
        }
        true
    }

    fn constant(&self, value: Value) -> Option<Attr> {
        self.analysis.constant(self.state.facts.get(value)?)
    }

    fn follow_branch(&mut self, ir: &Body, op: Op, operands: &[A::Fact]) {
        let Some(branch) = op.interface::<Branch>(ir) else {
            return op.successors(ir).for_each(|block| self.reach_from_anywhere(ir, block));
        };
        let taken = (branch.taken)(ir, op, &|value| self.constant(value));
        for index in taken.map_or(0..op.successors(ir).len(), |index| index..index + 1) {
            let block = op.successor(ir, index);
            let passed = &operands[(branch.operands)(ir, op, index)];
            let first = block.args(ir).len() - passed.len();
            self.pass(ir, block.args(ir), |position| Some(passed[position.checked_sub(first)?]));
            self.reach(ir, block);
        }
    }

    fn follow_exit(&mut self, ir: &Body, exit: Op, operands: &[A::Fact]) {
        match exit.parent(ir) {
            Some(op) => {
                if let Some(flow) = op.interface(ir) {
                    self.follow_edges(ir, flow, op, exit, operands);
                }
            }
            None if exit.has(ir, Traits::RETURN_LIKE) => {
                let returned = operands.iter().enumerate();
                self.state.outbox.extend(returned.map(|(position, &fact)| Outgoing::Returned { position, fact }));
            }
            None => self.state.outbox.push(Outgoing::ReturnedAnything),
        }
    }

    fn follow_edges(&mut self, ir: &Body, flow: &RegionFlow, op: Op, from: Op, operands: &[A::Fact]) {
        let edges = flow.edges(ir, op, from, &|value| self.constant(value));
        for edge in edges {
            self.pass(ir, edge.inputs(ir, op), |position| Some(operands[edge.operand_for(position)?]));
            if let Some(block) = edge.block(ir, op) {
                self.reach(ir, block);
            }
        }
    }
}
