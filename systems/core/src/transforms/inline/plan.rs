//! Deciding which calls to inline.

use std::cell::OnceCell;
use std::sync::OnceLock;

use rayon::prelude::*;
use tessir_engine::analysis::{CallGraph, Cycles};
use tessir_engine::arena::OpRef;
use tessir_engine::interfaces::{CallSite, Reliance};
use tessir_engine::{Analysis, Block, Body, Call, Function, HashSet, Ident, Inline, Op, Result, Traits};

use super::references::References;
use super::refusal::Refusal;
use super::stack::{Frame, Place};

/// A callee with more ops is inlined only if it is then erased. Without a limit, a short chain of functions that each
/// call the next twice fills the memory.
pub(super) const LARGEST_COPIED: usize = 1 << 16;
/// The most ops that one round adds to a function.
pub(super) const LARGEST_GROWTH: usize = 1 << 22;
/// A callee of at most this many ops is never [postponed](Planner::postpones).
const SMALL: usize = 32;

/// A call to inline.
pub(super) struct Inlining {
    pub(super) call: Op,
    pub(super) callee: usize,
    /// The block that the callee's stack allocations move to, because the call is in a loop.
    pub(super) frame: Option<Block>,
}

/// What becomes of the calls in one function.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) caller: usize,
    /// In source order.
    pub(super) inlinings: Vec<Inlining>,
    /// The calls that stay, each with its callee.
    pub(super) refusals: Vec<(Op, usize, Refusal)>,
    pub(super) has_postponed: bool,
}

/// What holds for all rounds in one symbol table.
pub(super) struct Table {
    /// The names of the functions that may return twice.
    returning_twice: HashSet<Ident>,
    /// For each function, whether it may be running twice at once. Few programs need to know.
    may_recur: OnceLock<Vec<bool>>,
}

impl Table {
    pub(super) fn new(ir: &Body) -> Self {
        let symbols = ir.roots().flat_map(|region| region.ops(ir));
        let returning_twice = symbols.filter(|op| !op.reliance(ir).contains(Reliance::SINGLE_RETURN));
        Self {
            returning_twice: returning_twice.filter_map(|op| op.symbol_name(ir)).collect(),
            may_recur: OnceLock::new(),
        }
    }
}

pub(super) struct Planner<'a> {
    pub(super) ir: &'a Body,
    pub(super) graph: &'a CallGraph,
    pub(super) references: &'a References<'a>,
    pub(super) table: &'a Table,
    pub(super) threshold: u32,
    /// Whether a large callee waits while its caller is much smaller and will itself move into its only caller. In a
    /// long chain of calls an op is then copied once for each doubling of its function, and not once for each link.
    pub(super) postpones: bool,
}

/// What is worked out about a caller, once a call needs it.
#[derive(Default)]
struct Caller {
    cycles: OnceCell<Cycles>,
    frame: Option<Frame>,
    growth: usize,
}

/// The interface of the dialect of `op`.
fn rules(OpRef { ir, op }: OpRef<'_>) -> Result<Option<&Inline>> {
    let found = ir.view().promised_interface::<Inline>(op.def(ir).dialect());
    found
        .map(|found| found.filter(|_| op.is_registered(ir)))
        .map_err(|promise| op.error(ir, format_args!("cannot be inlined: {promise}")))
}

/// Whether the callee's types are the call's, and its blocks fit where the call is.
fn fits(site: &CallSite<'_>) -> bool {
    let OpRef { ir, op: call } = site.call;
    let OpRef { ir: outer, op: callee } = site.callee;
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

impl Planner<'_> {
    /// The plans of those `callers` that have calls to inline, refuse or postpone.
    pub(super) fn plan(&self, callers: &[usize]) -> Result<Vec<Plan>> {
        let plans: Vec<_> = callers.par_iter().with_min_len(16).map(|&caller| self.plan_caller(caller)).collect();
        let is_idle = |plan: &Plan| plan.inlinings.is_empty() && plan.refusals.is_empty() && !plan.has_postponed;
        plans.into_iter().filter(|plan| !plan.as_ref().is_ok_and(is_idle)).collect()
    }

    fn is_wanted(&self, caller: usize, callee: usize) -> bool {
        let references = self.references;
        let function = self.graph.functions()[callee];
        let is_recursive = || {
            (references.refers(callee, callee) || references.refers(callee, caller))
                && self.graph.calls(self.ir, function).any(|(_, next)| next == callee || next == caller)
        };
        self.threshold > 0
            && references.size(callee) * 100 / references.size(caller).max(1) <= self.threshold as usize
            && function.is_live(self.ir)
            && !is_recursive()
    }

    fn must_wait(&self, caller: usize, callee: usize) -> bool {
        let references = self.references;
        self.postpones
            && references.is_used_once(caller)
            && references.is_used_once(callee)
            && references.size(callee) > SMALL.max(2 * references.size(caller))
    }

    fn plan_caller(&self, caller: usize) -> Result<Plan> {
        let function = OpRef { ir: self.ir, op: self.graph.functions()[caller] };
        let ir = function.op.body(self.ir);
        let mut plan = Plan { caller, ..Plan::default() };
        let mut state = Caller::default();
        for (call, callee) in self.graph.calls(self.ir, function.op) {
            let (Some(own), Some(interface)) = (rules(OpRef { ir, op: call })?, call.interface::<Call>(ir)) else {
                continue;
            };
            if !self.is_wanted(caller, callee) {
                continue;
            }
            let site = CallSite::new(
                OpRef { ir, op: call },
                call.operands(ir).slice((interface.arguments)(ir, call)),
                call.parent(ir).map_or(function, |op| OpRef { ir, op }),
                OpRef { ir: self.ir, op: self.graph.functions()[callee] },
            );
            if !(own.replaces_call)(&site) {
                continue;
            }
            if self.must_wait(caller, callee) {
                plan.has_postponed = true;
                continue;
            }
            let verdict = self.inspect_callee(&site, callee, &state)?;
            match verdict.and_then(|frame| self.place_frame(&site, frame, caller, &mut state)) {
                Ok(frame) => {
                    state.growth += self.references.size(callee);
                    plan.inlinings.push(Inlining { call, callee, frame });
                }
                Err(refusal) => plan.refusals.push((call, callee, refusal)),
            }
        }
        Ok(plan)
    }

    /// What the callee takes of the stack, if it can be copied to the call.
    fn inspect_callee(&self, site: &CallSite<'_>, callee: usize, caller: &Caller) -> Result<Result<Frame, Refusal>> {
        if caller.growth > LARGEST_GROWTH {
            return Ok(Err(Refusal::LargeCaller));
        }
        if self.references.size(callee) > LARGEST_COPIED && !self.references.is_used_once(callee) {
            return Ok(Err(Refusal::LargeCallee));
        }
        if !site.callee.op.reliance(site.callee.ir).contains(Reliance::COPIES) {
            return Ok(Err(Refusal::Unreliable));
        }
        if !fits(site) || !rules(site.parent)?.is_some_and(|outer| (outer.accepts)(site)) {
            return Ok(Err(Refusal::Misfit));
        }
        let ir = site.callee_body();
        let mut frame = Frame::default();
        for op in ir.walk() {
            let Some(rules) = rules(OpRef { ir, op })? else { return Ok(Err(Refusal::Uncopyable)) };
            let needs_branch = op.has(ir, Traits::RETURN_LIKE) && op.parent(ir).is_none() && !site.is_straight();
            if op.has(ir, Traits::ISOLATED) || !(rules.copies)(site, op) || needs_branch && rules.branch.is_none() {
                return Ok(Err(Refusal::Uncopyable));
            }
            if self.may_return_twice(ir, op) {
                return Ok(Err(Refusal::ReturnsTwice));
            }
            frame.add(ir, op, rules);
        }
        Ok(Ok(frame))
    }

    /// Whether `op` calls a function that returns twice, or takes its address.
    fn may_return_twice(&self, ir: &Body, op: Op) -> bool {
        let names = &self.table.returning_twice;
        let mut refers = false;
        if !names.is_empty() {
            op.symbol_refs(ir, &mut |name, _| refers |= names.contains(&name));
        }
        refers
    }

    /// Makes room in the caller for the callee's `frame`. Returns the block that its allocations must move to, if any.
    fn place_frame(
        &self,
        site: &CallSite<'_>,
        frame: Frame,
        caller: usize,
        state: &mut Caller,
    ) -> Result<Option<Block>, Refusal> {
        if !frame.is_used {
            return Ok(None);
        }
        let OpRef { ir, op: call } = site.call;
        let start = match Place::of(ir, call, state.cycles.get_or_init(|| Cycles::compute(ir))) {
            Place::Once => None,
            Place::Repeated(start) if !frame.varies => Some(start),
            Place::Repeated(_) | Place::Parallel => return Err(Refusal::StackInLoop),
        };
        if self.table.may_recur.get_or_init(|| self.graph.may_recur(self.ir))[caller] {
            return Err(Refusal::StackInRecursion);
        }
        let has_room = state.frame.get_or_insert_with(|| Frame::of(ir)).take_in(frame);
        if has_room { Ok(start) } else { Err(Refusal::LargeFrame) }
    }
}
