//! `--inline`.
//!
//! Each symbol table is done by itself, callees before callers. The functions of one level of the call graph are worked
//! on in parallel: first all plan what to inline while nothing changes, then each copies from snapshots of its callees.

mod plan;
mod references;
mod splice;

use rayon::prelude::*;
use tessir_engine::{
    BodyContext, CallGraph, HashMap, Op, OptionValue, PassContext, PassDef, PassOption, Pipeline, Result, Snapshot,
    Traits,
};

use self::plan::{Inlining, Planner};
use self::references::{References, Visible};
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

/// Passes for any op, as in `cse,canonicalize`.
struct Passes(Pipeline);

/// Passes for one kind of op, as in `func.func(cse)`.
struct Anchored(Pipeline);

impl OptionValue for Anchored {
    fn parse(text: &str) -> Result<Self, String> {
        Pipeline::parse(text, crate::PASSES).map(Self).map_err(|error| format!("a pass pipeline ({error})"))
    }
}

impl OptionValue for Passes {
    fn parse(text: &str) -> Result<Self, String> {
        Anchored::parse(&format!("any({text})")).map(|anchored| Self(anchored.0))
    }
}

fn run(pass: &mut PassContext<'_>) -> Result {
    require_table(pass, INLINE.name())?;
    pass.load_pipeline(&pass.option(&DEFAULT_PIPELINE).0)?;
    pass.option(&OP_PIPELINES).iter().try_for_each(|anchored| pass.load_pipeline(&anchored.0))?;
    let visible = Visible::new(pass);
    pass.map_bodies(|pass| if pass.ir.has_nested_bodies() { inline_within(pass, &visible) } else { Ok(()) }).map(drop)
}

/// The functions by level. Each calls only those of lower levels and of its own cycle.
fn levels(graph: &CallGraph) -> Vec<Vec<usize>> {
    let (mut levels, mut above) = (Vec::<Vec<usize>>::new(), vec![0; graph.functions().len()]);
    for members in graph.components() {
        let callees = members.iter().flat_map(|&member| graph.callees(member));
        let level = callees.map(|&callee| above[callee]).max().unwrap_or(0);
        members.iter().for_each(|&member| above[member] = level + 1);
        levels.resize_with(levels.len().max(level + 1), Vec::new);
        levels[level].extend(members);
    }
    levels
}

fn inline_within(pass: &mut BodyContext<'_>, visible: &Visible) -> Result {
    let (graph, owner) = (pass.analysis::<CallGraph>(), pass.owner());
    let is_table = owner.op.has(owner.ir, Traits::SYMBOL_TABLE);
    let mut references = References::new(pass.ir, &graph, is_table.then_some(visible));
    for mut active in levels(&graph) {
        for _ in 0..(*pass.option(&MAX_ITERATIONS)).max(1) {
            active.retain(|&function| !references.erase_if_unused(pass.ir, function));
            simplify(pass, active.iter().map(|&function| graph.functions()[function]))?;
            references.recount(pass.ir, &active);
            if !is_table {
                break;
            }
            let planner =
                Planner { ir: pass.ir, graph: &graph, references: &references, threshold: *pass.option(&THRESHOLD) };
            let plans = planner.plan(&active)?;
            if plans.is_empty() {
                break;
            }
            let callees = apply(pass, &graph, &plans)?;
            active = plans.iter().map(|plan| plan.0).collect();
            references.recount(pass.ir, &active);
            // Erasing a function takes away the uses in it, so callers go first.
            let mut pending = callees;
            while pending.extract_if(.., |callee| references.erase_if_unused(pass.ir, *callee)).count() > 0 {}
        }
    }
    Ok(())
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
fn apply(pass: &mut BodyContext<'_>, graph: &CallGraph, plans: &[(usize, Vec<Inlining>)]) -> Result<Vec<usize>> {
    let mut callees: Vec<usize> = plans.iter().flat_map(|plan| &plan.1).map(|inlining| inlining.callee).collect();
    pass.count("inlined-calls", callees.len());
    callees.sort_unstable();
    callees.dedup();
    let (ir, functions) = (&*pass.ir, graph.functions());
    let record =
        |&callee: &usize| (callee, Snapshot::of_region(functions[callee].body(ir), functions[callee].region(ir, 0)));
    let snapshots: HashMap<usize, Snapshot> = callees.par_iter().with_min_len(16).map(record).collect();
    let by_caller: HashMap<Op, &[Inlining]> = plans.iter().map(|plan| (functions[plan.0], &plan.1[..])).collect();
    let callers: Vec<Op> = plans.iter().map(|plan| functions[plan.0]).collect();
    pass.map_children(&callers, |pass| {
        // From the bottom up, splitting a block at each of many calls moves each op only once.
        for inlining in by_caller[&pass.owner().op].iter().rev() {
            splice::inline_call(pass.cx(), pass.ir, inlining, &snapshots[&inlining.callee]);
        }
        Ok(())
    })?;
    Ok(callees)
}
