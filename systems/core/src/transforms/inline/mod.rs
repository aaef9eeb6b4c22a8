//! `--inline`.
//!
//! Each symbol table is done by itself, callees before callers. The functions of one level of the call graph are worked
//! on in parallel: first all plan what to inline while nothing changes, then each copies from snapshots of its callees.

mod plan;
mod references;
mod refusal;
mod splice;
mod stack;

use rayon::prelude::*;
use tessir_engine::analysis::CallGraph;
use tessir_engine::pass::{OptionValue, PassOption};
use tessir_engine::{BodyContext, HashMap, HashSet, Op, PassContext, PassDef, Pipeline, Result, Snapshot, Traits};

use self::plan::{Inlining, Plan, Planner, Table};
use self::references::{References, Visible};
use self::refusal::Refusal;
use super::symbols::require_table;

/// Replaces calls by copies of their callees, simplifies all functions, and erases the private ones left without a use.
pub static INLINE: PassDef = PassDef::new("inline", "Replace calls by the bodies of their callees", run).options(&[
    &DEFAULT_PIPELINE,
    &THRESHOLD,
    &MAX_ITERATIONS,
    &OP_PIPELINES,
]);

static DEFAULT_PIPELINE: PassOption<Passes> = PassOption::new(
    "default-pipeline",
    "canonicalize",
    "The passes that simplify a function before and after inlining",
);
static OP_PIPELINES: PassOption<Vec<Anchored>> =
    PassOption::new("op-pipelines", "", "Other passes for some kinds of function, as in `func.func(cse)`");
static MAX_ITERATIONS: PassOption<u32> =
    PassOption::new("max-iterations", "4", "The most rounds of simplifying and inlining for a function");
static THRESHOLD: PassOption<u32> =
    PassOption::new("inlining-threshold", "4294967295", "The largest size of a callee, in percent of its caller's");

/// From this level of the call graph on, a chain of calls is long enough to [postpone](Planner::postpones) some.
const DEEP: usize = 32;

/// Passes for any op, as in `cse,canonicalize`.
struct Passes(Pipeline);

/// Passes for one kind of op, as in `func.func(cse)`.
struct Anchored(Pipeline);

impl OptionValue for Anchored {
    fn parse(text: &str) -> Result<Self, String> {
        Self::parse_among(text, &[])
    }

    fn parse_among(text: &str, passes: &[&PassDef]) -> Result<Self, String> {
        let known = if passes.is_empty() { crate::PASSES } else { passes };
        Pipeline::parse(text, known).map(Self).map_err(|error| format!("a pass pipeline ({error})"))
    }
}

impl OptionValue for Passes {
    fn parse(text: &str) -> Result<Self, String> {
        Self::parse_among(text, &[])
    }

    fn parse_among(text: &str, passes: &[&PassDef]) -> Result<Self, String> {
        Anchored::parse_among(&format!("any({text})"), passes).map(|anchored| Self(anchored.0))
    }
}

fn run(pass: &mut PassContext<'_>) -> Result {
    require_table(pass, INLINE.name())?;
    pass.load_pipeline(&pass.option(&DEFAULT_PIPELINE).0)?;
    pass.option(&OP_PIPELINES).iter().try_for_each(|anchored| pass.load_pipeline(&anchored.0))?;
    let visible = Visible::new(pass);
    pass.map_bodies(|pass| if pass.ir.has_nested_bodies() { inline_within(pass, &visible) } else { Ok(()) }).map(drop)
}

fn inline_within(pass: &mut BodyContext<'_>, visible: &Visible) -> Result {
    let graph = pass.analysis::<CallGraph>();
    let owner = pass.owner();
    let is_table = owner.op.has(owner.ir, Traits::SYMBOL_TABLE);
    let mut inliner = Inliner {
        graph: &graph,
        references: References::new(pass.ir, &graph, is_table.then_some(visible)),
        table: is_table.then(|| Table::new(pass.ir)),
        waiting: Vec::new(),
        explained: HashSet::default(),
    };
    for (level, functions) in graph.levels().into_iter().enumerate() {
        inliner.work_on(pass, functions, level >= DEEP)?;
    }
    let mut waiting = std::mem::take(&mut inliner.waiting);
    waiting.dedup();
    waiting.into_iter().try_for_each(|function| inliner.work_on(pass, vec![function], false))
}

/// The work on one symbol table.
struct Inliner<'a> {
    graph: &'a CallGraph,
    references: References<'a>,
    /// `None` if the functions are in no symbol table, and so are only simplified.
    table: Option<Table>,
    /// The functions with a postponed call, callees first. Most move into a caller, which then takes the call on.
    waiting: Vec<usize>,
    /// The callees and reasons that have had their remark.
    explained: HashSet<(usize, Refusal)>,
}

impl Inliner<'_> {
    /// Simplifies the functions `active` and inlines into them, in rounds.
    fn work_on(&mut self, pass: &mut BodyContext<'_>, mut active: Vec<usize>, postpones: bool) -> Result {
        let graph = self.graph;
        let mut rounds_left = (*pass.option(&MAX_ITERATIONS)).max(1);
        while rounds_left > 0 {
            active.retain(|&function| !self.references.erase_if_unused(pass.ir, function));
            simplify(pass, active.iter().map(|&function| graph.functions()[function]))?;
            self.references.recount(pass.ir, &active);
            let Some(table) = &self.table else { break };
            let threshold = *pass.option(&THRESHOLD);
            let planner = Planner { ir: pass.ir, graph, references: &self.references, table, threshold, postpones };
            let mut plans = planner.plan(&active)?;
            for plan in plans.iter().filter(|plan| plan.inlinings.is_empty() || rounds_left == 1) {
                self.waiting.extend(plan.has_postponed.then_some(plan.caller));
                self.explain(pass, plan);
            }
            plans.retain(|plan| !plan.inlinings.is_empty());
            if plans.is_empty() {
                break;
            }
            let mut callees = apply(pass, graph, &plans)?;
            active = plans.iter().map(|plan| plan.caller).collect();
            self.references.recount(pass.ir, &active);
            let before = callees.len();
            // Erasing a function takes away the uses in it, so callers go first.
            while callees.extract_if(.., |callee| self.references.erase_if_unused(pass.ir, *callee)).count() > 0 {}
            // A callee that has moved may have brought a postponed call, which must not cost a round.
            if !postpones || callees.len() == before {
                rounds_left -= 1;
            }
        }
        Ok(())
    }

    /// Says why the calls of `plan` stay, once for each callee and reason.
    fn explain(&mut self, pass: &mut BodyContext<'_>, plan: &Plan) {
        for &(call, callee, refusal) in &plan.refusals {
            if self.explained.insert((callee, refusal)) {
                let ir = self.graph.functions()[plan.caller].body(pass.ir);
                let remark = call.remark(ir, format_args!("is not inlined: {refusal}"));
                pass.report(remark);
            }
        }
    }
}

/// Runs on each of `functions` the pipeline for its kind.
fn simplify(pass: &mut BodyContext<'_>, functions: impl Iterator<Item = Op>) -> Result {
    let mut rest: Vec<Op> = functions.collect();
    for pipeline in
        pass.option(&OP_PIPELINES).iter().map(|anchored| &anchored.0).chain([&pass.option(&DEFAULT_PIPELINE).0])
    {
        let is_for = |op: &mut Op| pipeline.anchor().is_none_or(|anchor| op.name(pass.ir) == anchor);
        let chosen: Vec<Op> = rest.extract_if(.., is_for).collect();
        pass.run_pipeline_on(&chosen, pipeline)?;
    }
    Ok(())
}

/// Carries out each caller's plan, and returns the callees.
fn apply(pass: &mut BodyContext<'_>, graph: &CallGraph, plans: &[Plan]) -> Result<Vec<usize>> {
    let mut callees: Vec<usize> =
        plans.iter().flat_map(|plan| &plan.inlinings).map(|inlining| inlining.callee).collect();
    pass.count("inlined-calls", callees.len());
    callees.sort_unstable();
    callees.dedup();
    let ir = &*pass.ir;
    let functions = graph.functions();
    let record =
        |&callee: &usize| (callee, Snapshot::of_region(functions[callee].body(ir), functions[callee].region(ir, 0)));
    let snapshots: HashMap<usize, Snapshot> = callees.par_iter().with_min_len(16).map(record).collect();
    let by_caller: HashMap<Op, &[Inlining]> =
        plans.iter().map(|plan| (functions[plan.caller], &plan.inlinings[..])).collect();
    let callers: Vec<Op> = plans.iter().map(|plan| functions[plan.caller]).collect();
    pass.map_children(&callers, |pass| {
        // From the bottom up, splitting a block at each of many calls moves each op only once.
        for inlining in by_caller[&pass.owner().op].iter().rev() {
            splice::inline_call(pass.cx(), pass.ir, inlining, &snapshots[&inlining.callee]);
        }
        Ok(())
    })?;
    Ok(callees)
}
