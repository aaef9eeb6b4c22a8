//! Deciding which calls to inline.

use std::cell::LazyCell;

use rayon::prelude::*;
use tessir_engine::{
    Analysis, Block, Body, Call, CallGraph, CallSite, Cycles, Function, Inline, Loop, Op, OpRef, Result, Traits,
};

use super::references::References;

/// A callee with more ops is inlined only if it is then erased. Without a limit, a short chain of functions that each
/// call the next twice fills the memory.
const LARGEST_COPIED: usize = 1 << 16;
/// The most ops that one round adds to a function.
const LARGEST_GROWTH: usize = 1 << 22;

/// A call to inline.
pub(super) struct Inlining {
    pub(super) call: Op,
    pub(super) callee: usize,
    /// The block that the callee's stack allocations move to, because the call is in a loop.
    pub(super) frame: Option<Block>,
}

pub(super) struct Planner<'a> {
    pub(super) ir: &'a Body,
    pub(super) graph: &'a CallGraph,
    pub(super) references: &'a References<'a>,
    pub(super) threshold: u32,
}

/// How much stack memory a callee takes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stack {
    None,
    /// The same for each call: it is allocated in the first block, and any operands are constants.
    Fixed,
    Varying,
}

/// The interface of the dialect of `op`.
fn rules(OpRef { ir, op }: OpRef<'_>) -> Result<Option<&Inline>> {
    let found = ir.view().promised_interface::<Inline>(op.def(ir).dialect());
    found
        .map(|found| found.filter(|_| op.is_registered(ir)))
        .map_err(|promise| op.error(ir, format_args!("cannot be inlined: {promise}")))
}

/// Whether stack memory is given back when control leaves `op`. Loops are allocation scopes, but no lowering frees there.
fn is_frame(ir: &Body, op: Op) -> bool {
    op.has(ir, Traits::ALLOCATION_SCOPE) && op.interface::<Loop>(ir).is_none()
}

/// What the callee takes of the stack, or `None` if one of its ops cannot be copied to the call.
fn inspect_callee(site: &CallSite<'_>) -> Result<Option<Stack>> {
    let (ir, mut stack) = (site.callee_body(), Stack::None);
    for op in ir.walk() {
        let Some(rules) = rules(OpRef { ir, op })? else { return Ok(None) };
        let needs_branch = op.has(ir, Traits::RETURN_LIKE) && op.parent(ir).is_none() && !site.is_straight();
        if op.has(ir, Traits::ISOLATED) || !(rules.copies)(site, op) || needs_branch && rules.branch.is_none() {
            return Ok(None);
        }
        if (rules.allocates_stack)(ir, op) && !op.ancestors(ir).any(|outer| is_frame(ir, outer)) {
            let is_fixed = op.block(ir) == ir.entry() && op.operands(ir).all(|size| size.constant(ir).is_some());
            stack = stack.max(if is_fixed { Stack::Fixed } else { Stack::Varying });
        }
    }
    Ok(Some(stack))
}

/// Whether the callee's types are the call's, and its blocks fit where the call is.
fn fits(site: &CallSite<'_>) -> bool {
    let (OpRef { ir, op: call }, OpRef { ir: outer, op: callee }) = (site.call, site.callee);
    let (Some(function), body) = (callee.interface::<Function>(outer), site.callee_body()) else { return false };
    let signature = (function.signature)(outer, callee);
    let returns =
        body.entry().and_then(|entry| entry.last(body)).is_some_and(|last| last.has(body, Traits::RETURN_LIKE));
    let takes_blocks = !site.parent.op.def(site.parent.ir).traits.intersects(Traits::SINGLE_BLOCK | Traits::GRAPH);
    !call.has(ir, Traits::TERMINATOR)
        && (returns && site.is_straight() || takes_blocks)
        && site.arguments.types().eq(signature.inputs.iter().copied())
        && call.results(ir).types().eq(signature.results.iter().copied())
}

/// Where a call is within the region whose stack memory it would share.
enum Place {
    Once,
    /// In a loop. The region starts with this block.
    Repeated(Block),
    /// In a loop whose iterations cannot share memory.
    Parallel,
}

fn place(ir: &Body, call: Op, cycles: &Cycles) -> Place {
    let (mut outermost, mut repeats) = (call, false);
    loop {
        repeats |= outermost.block(ir).is_some_and(|block| cycles.contains(block));
        let Some(parent) = outermost.parent(ir).filter(|&parent| !is_frame(ir, parent)) else { break };
        match parent.interface::<Loop>(ir) {
            Some(Loop { is_parallel: true }) => return Place::Parallel,
            found => (outermost, repeats) = (parent, repeats || found.is_some()),
        }
    }
    outermost
        .parent_region(ir)
        .and_then(|region| region.entry(ir))
        .filter(|_| repeats)
        .map_or(Place::Once, Place::Repeated)
}

impl Planner<'_> {
    /// The calls to inline, in source order, for each of `callers` that has any.
    pub(super) fn plan(&self, callers: &[usize]) -> Result<Vec<(usize, Vec<Inlining>)>> {
        let plan = |&caller: &usize| self.plan_caller(caller).map(|calls| (caller, calls));
        let plans: Vec<_> = callers.par_iter().with_min_len(16).map(plan).collect();
        plans.into_iter().filter(|plan| !plan.as_ref().is_ok_and(|plan| plan.1.is_empty())).collect()
    }

    fn is_worthwhile(&self, caller: usize, callee: usize) -> bool {
        let (references, size) = (self.references, self.references.size(callee));
        let function = self.graph.functions()[callee];
        let is_recursive = || {
            (references.refers(callee, callee) || references.refers(callee, caller))
                && self.graph.calls(self.ir, function).any(|(_, next)| next == callee || next == caller)
        };
        self.threshold > 0
            && size * 100 / references.size(caller).max(1) <= self.threshold as usize
            && (size <= LARGEST_COPIED || references.has_one(callee))
            && function.is_live(self.ir)
            && !is_recursive()
    }

    fn plan_caller(&self, caller: usize) -> Result<Vec<Inlining>> {
        let function = OpRef { ir: self.ir, op: self.graph.functions()[caller] };
        let ir = function.op.body(self.ir);
        let (cycles, mut plan, mut growth) = (LazyCell::new(|| Cycles::compute(ir)), Vec::new(), 0);
        for (call, callee) in self.graph.calls(self.ir, function.op) {
            let (Some(own), Some(interface)) = (rules(OpRef { ir, op: call })?, call.interface::<Call>(ir)) else {
                continue;
            };
            if growth > LARGEST_GROWTH || !self.is_worthwhile(caller, callee) {
                continue;
            }
            let site = CallSite::new(
                OpRef { ir, op: call },
                call.operands(ir).slice((interface.arguments)(ir, call)),
                call.parent(ir).map_or(function, |op| OpRef { ir, op }),
                OpRef { ir: self.ir, op: self.graph.functions()[callee] },
            );
            if !(fits(&site)
                && (own.replaces_call)(&site)
                && rules(site.parent)?.is_some_and(|outer| (outer.accepts)(&site)))
            {
                continue;
            }
            let frame = match inspect_callee(&site)? {
                None => continue,
                Some(Stack::None) => None,
                Some(stack) => match place(ir, call, &cycles) {
                    Place::Once => None,
                    Place::Repeated(frame) if stack == Stack::Fixed => Some(frame),
                    Place::Repeated(_) | Place::Parallel => continue,
                },
            };
            growth += self.references.size(callee);
            plan.push(Inlining { call, callee, frame });
        }
        Ok(plan)
    }
}
