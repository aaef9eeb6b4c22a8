//! The greedy driver: folds, erases dead ops and applies patterns over a worklist, until nothing changes.
//!
//! It visits ops in MLIR's order, so that the same patterns give the same IR.

use super::merge_blocks::{drop_redundant_args, merge_identical_blocks};
use super::patterns::try_rewrite;
use super::{ConstantPool, Folded, Folder, Outside, Patterns, erase_dead_code, erase_unreachable_blocks};
use crate::arena::{Event, Interest, Observer, SideTable};
use crate::support::reuse::{self, Shelf};
use crate::{Body, Builder, Context, Op, OpDef, Traits};

/// Whether to apply the pattern of this op with this name.
pub type PatternFilter<'a> = dyn Fn(&'static OpDef, &str) -> bool + Sync + 'a;

/// How the greedy driver runs over one body. Isolated ops inside it are not entered.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Greedy<'a> {
    /// Patterns to apply.
    pub patterns: Option<&'a Patterns>,
    /// Whether the canonicalization patterns of each op, its own and attached, are applied too.
    pub canonicalize: bool,
    /// Which of those are applied, by their op and their name, if not all.
    pub pattern_filter: Option<&'a PatternFilter<'a>>,
    /// Whether ops are first visited from the top, rather than from the bottom.
    pub top_down: bool,
    /// Whether ops are folded.
    pub fold: bool,
    /// What is around the body, for folds that look up symbols.
    pub outside: Option<Outside<'a>>,
    /// Whether equal constants are merged and moved to the front.
    pub merge_constants: bool,
    /// Whether unreachable blocks, dead cycles and dead block arguments are erased.
    pub simplify_regions: bool,
    /// Whether simplifying regions also merges identical blocks, and drops arguments that always get one value.
    pub merge_blocks: bool,
    /// How often the whole body is visited, at most.
    pub max_iterations: usize,
    /// How many patterns are applied in one visit, at most.
    pub max_rewrites: usize,
}

/// What the greedy driver did.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// Whether it rewrote anything.
    pub changed: bool,
    /// Whether it stopped because nothing was left to rewrite.
    pub converged: bool,
}

/// An op with more regions and successors than this is large.
const MOST_EXITS: usize = 64;
/// So is an op that edits have brought back more often than this.
const MOST_RETURNS: u16 = 1024;

#[derive(Default)]
struct Worklist {
    stack: Vec<Op>,
    /// Large ops, which wait until the stack is empty. A visit after each edit of their parts would take
    /// quadratic time.
    waiting: Vec<Op>,
    /// How often edits have brought back each op that has regions or successors.
    returns: SideTable<Op, u16>,
    queued: SideTable<Op, ()>,
    constants: ConstantPool,
    ops: Vec<Op>,
    observer: Observer,
    events: Vec<Event>,
}

thread_local! {
    static WORKLIST: Shelf<Worklist> = const { Shelf::new(None) };
}

impl Worklist {
    #[inline]
    fn push(&mut self, op: Op) {
        if self.queued.insert(op, ()).is_none() {
            self.stack.push(op);
        }
    }

    /// Adds `op` and the ops around it, whose patterns may look inside them.
    #[inline]
    fn push_with_ancestors(&mut self, ir: &Body, op: Op) {
        self.push(op);
        op.ancestors(ir).for_each(|ancestor| self.push(ancestor));
    }

    /// Adds an op that an edit concerns.
    #[inline]
    fn push_again(&mut self, ir: &Body, op: Op) {
        if self.queued.insert(op, ()).is_some() {
            return;
        }
        if !op.is_leaf(ir) && self.is_large(ir, op) { self.waiting.push(op) } else { self.stack.push(op) }
    }

    fn is_large(&mut self, ir: &Body, op: Op) -> bool {
        let returns = self.returns.get(op).map_or(1, |returns| returns.saturating_add(1));
        self.returns.insert(op, returns);
        returns > MOST_RETURNS || op.local_regions(ir).len() + op.successors(ir).len() > MOST_EXITS
    }

    /// Adds the ops that the body's latest edits concern.
    fn follow_edits(&mut self, ir: &mut Body) {
        let mut events = std::mem::take(&mut self.events);
        ir.swap_events(&self.observer, &mut events);
        for event in events.drain(..) {
            let op = match event {
                Event::Inserted(op) | Event::Moved(op) | Event::Changed(op) => Some(op).filter(|op| op.is_live(ir)),
                // With one user left, the op may have patterns to apply; with none, it may be dead.
                Event::Released(value) if value.is_live(ir) => {
                    let mut users = value.users(ir).take(4);
                    let first = users.next();
                    value.defining_op(ir).filter(|_| users.all(|user| Some(user) == first))
                }
                _ => None,
            };
            if let Some(op) = op {
                self.push_again(ir, op);
                op.ancestors(ir).for_each(|ancestor| self.push_again(ir, ancestor));
            }
        }
        self.events = events;
    }
}

impl<'a> Greedy<'a> {
    /// Applies `patterns` from the bottom up, with folding and aggressive region simplification.
    pub fn new(patterns: &'a Patterns) -> Self {
        Self {
            patterns: Some(patterns),
            canonicalize: false,
            top_down: false,
            merge_blocks: true,
            ..Self::canonicalizer()
        }
    }

    /// Applies each op's own canonicalization patterns from the top down, with folding and region simplification.
    pub fn canonicalizer() -> Self {
        Self {
            patterns: None,
            canonicalize: true,
            pattern_filter: None,
            top_down: true,
            fold: true,
            outside: None,
            merge_constants: true,
            simplify_regions: true,
            merge_blocks: false,
            max_iterations: 10,
            max_rewrites: usize::MAX,
        }
    }

    /// Rewrites all of `ir`, which belongs to `cx`.
    pub fn run(&self, cx: &Context, ir: &mut Body) -> Outcome {
        reuse::with(&WORKLIST, ir.op_rows(), |worklist| self.iterate(cx, ir, worklist))
    }

    fn iterate(&self, cx: &Context, ir: &mut Body, worklist: &mut Worklist) -> Outcome {
        for iteration in 0..self.max_iterations {
            let mut changed = self.simplify_regions && erase_unreachable_blocks(ir);
            self.seed(ir, worklist);
            changed |= self.drain(cx, ir, worklist);
            changed |= self.simplify_regions
                && self.may_hide_dead_code(ir)
                && (erase_unreachable_blocks(ir) | erase_dead_code(ir));
            changed |=
                self.simplify_regions && self.merge_blocks && (merge_identical_blocks(ir) | drop_redundant_args(ir));
            if !changed {
                return Outcome { changed: iteration > 0, converged: true };
            }
        }
        Outcome { changed: self.max_iterations > 0, converged: false }
    }

    /// Rewrites `ops`, and what their rewrites touch, once over. Says whether anything changed.
    pub fn run_on(&self, cx: &Context, ir: &mut Body, ops: &[Op]) -> bool {
        reuse::with(&WORKLIST, ir.op_rows(), |worklist| {
            ops.iter().rev().for_each(|&op| worklist.push(op));
            self.drain(cx, ir, worklist)
        })
    }

    /// Whether the worklist can have left dead code behind. That takes branches, or a graph in which ops form a cycle.
    fn may_hide_dead_code(&self, ir: &Body) -> bool {
        let is_graph = |ir: &Body, op: Op| op.has(ir, Traits::GRAPH) || !op.is_registered(ir);
        let root_is_graph = self.outside.is_none_or(|outside| is_graph(outside.scope, outside.owner));
        self.max_rewrites != usize::MAX
            || ir.live_regions().any(|region| {
                region.entry(ir) != region.last(ir)
                    || ir.value_rows() > 0 && region.op(ir).map_or(root_is_graph, |op| is_graph(ir, op))
            })
    }

    fn seed(&self, ir: &mut Body, worklist: &mut Worklist) {
        let mut ops = std::mem::take(&mut worklist.ops);
        if self.top_down {
            ir.walk().for_each(|op| ops.push(op))
        } else {
            ops.extend(ir.walk_post_order())
        }
        worklist.constants.clear();
        for op in ops.drain(..) {
            if !(self.merge_constants && op.has(ir, Traits::CONSTANT)) || worklist.constants.adopt(ir, op) {
                if self.top_down { worklist.push(op) } else { worklist.push_with_ancestors(ir, op) }
            }
        }
        worklist.ops = ops;
        if self.top_down {
            worklist.stack.reverse();
        }
    }

    fn drain(&self, cx: &Context, ir: &mut Body, worklist: &mut Worklist) -> bool {
        ir.subscribe(&worklist.observer, Interest::Rewrites);
        let mut changed = false;
        let mut rewrites = 0;
        while let Some(op) = worklist.stack.pop().or_else(|| worklist.waiting.pop()) {
            if worklist.queued.remove(op).is_none()
                || !op.is_live(ir)
                || op.block(ir).is_none()
                || rewrites >= self.max_rewrites
            {
                continue;
            }
            let simplified = self.erase_or_fold(cx, ir, op);
            let rewritten = !simplified && self.rewrite(cx, ir, op);
            if simplified || rewritten {
                changed = true;
                rewrites += usize::from(rewritten);
                worklist.follow_edits(ir);
            }
        }
        worklist.returns.clear();
        ir.unobserve(&worklist.observer);
        changed
    }

    #[inline]
    fn erase_or_fold(&self, cx: &Context, ir: &mut Body, op: Op) -> bool {
        if op.is_dead(ir) {
            ir.erase(op);
            return true;
        }
        if !self.fold || op.has(ir, Traits::CONSTANT) {
            return false;
        }
        match Folder::new(cx, ir).seeing(self.outside).fold(op) {
            None => false,
            Some(Folded::InPlace) => {
                ir.record(|_| Event::Changed(op));
                true
            }
            Some(Folded::Results(results)) => {
                let values = Builder::before(cx, ir, op).materialize_results(op, &results);
                values.map(|values| ir.replace_op(op, &values)).is_some()
            }
        }
    }

    #[inline]
    fn rewrite(&self, cx: &Context, ir: &mut Body, op: Op) -> bool {
        let def = op.def(ir);
        let own = if self.canonicalize { def.canonicalize } else { &[] };
        let has_attached = self.canonicalize && !ir.view().attached_patterns(def).is_empty();
        if own.is_empty() && !has_attached && self.patterns.is_none() {
            return false;
        }
        let is_enabled = |name: &str| self.pattern_filter.is_none_or(|filter| filter(def, name));
        let mut b = Builder::before(cx, ir, op);
        if self.patterns.is_some_and(|patterns| patterns.apply(op, &mut b))
            || own.iter().any(|pattern| is_enabled(pattern.name) && try_rewrite(op, &mut b, &pattern.rewrite))
        {
            return true;
        }
        // A pattern may load a dialect, which replaces the body's view.
        let Some(view) = has_attached.then(|| b.view().clone()) else { return false };
        let mut attached = view.attached_patterns(def).iter();
        attached.any(|pattern| is_enabled(pattern.name()) && try_rewrite(op, &mut b, &*pattern.rewrite))
    }
}
