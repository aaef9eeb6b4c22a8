//! `--mem2reg`: memory slots become values and block arguments.
//!
//! A round plans all slots on unchanged IR and then edits once, so a branch gets all its new operands together. A slot
//! whose pointer was kept in another slot is tried again in the next round.

mod plan;

use tessir_engine::arena::ValueList;
use tessir_engine::pass::PassOption;
use tessir_engine::rewrite::BranchEdits;
use tessir_engine::*;

use self::plan::{Plan, Planner, Source};

/// Replaces each slot that is only loaded and stored in its own region by the values that it holds.
pub static MEM2REG: PassDef =
    PassDef::per_body("mem2reg", "Turn memory slots into values and block arguments", run).options(&[&REGION_SIMPLIFY]);

static REGION_SIMPLIFY: PassOption<bool> =
    PassOption::new("region-simplify", "true", "Accepted for MLIR's scripts; it changes nothing, there or here");

fn run(pass: &mut BodyContext<'_>) -> Result {
    let owner = pass.owner();
    let root_is_graph = owner.op.has(owner.ir, Traits::GRAPH);
    let mut candidates = super::ops_with::<PromotableSlot>(pass.ir)?;
    candidates.retain(|op| op.parent(pass.ir).map_or(!root_is_graph, |parent| !parent.has(pass.ir, Traits::GRAPH)));
    if candidates.is_empty() {
        return Ok(());
    }
    let dominance = pass.analysis::<Dominance>();
    while !candidates.is_empty() {
        let plans: Vec<Plan> = pass.ir.update_column(|ir, standings| {
            let mut planner = Planner { dominance: &dominance, standings };
            candidates.iter().filter_map(|&op| planner.plan(ir, op)).collect()
        });
        pass.count("promoted slots", plans.len());
        pass.count("new block args", plans.iter().map(|plan| plan.merges.len()).sum());
        candidates = promote(pass.cx(), pass.ir, &plans);
    }
    Ok(())
}

/// Carries out `plans`, and returns the allocations whose pointers had been stored in those slots.
fn promote(cx: &Context, ir: &mut Body, plans: &[Plan]) -> Vec<Op> {
    let made: Vec<Made> = plans.iter().map(|plan| Made::new(cx, ir, plan)).collect();
    let mut edges = Vec::new();
    let mut passed = HashMap::<(Op, usize), ValueList>::default();
    for (plan, made) in plans.iter().zip(&made) {
        for &(edge, source) in plan.merges.iter().flat_map(|merge| &merge.incoming) {
            let values = passed.entry((edge.op, edge.index)).or_insert_with(|| {
                edges.push(edge);
                ValueList::new()
            });
            values.push(made.value(ir, source));
        }
    }
    let mut edits = BranchEdits::default();
    for edge @ Use { op, index } in edges {
        let Some(&Branch { operands, .. }) = op.interface::<Branch>(ir) else { continue };
        let old = op.operands(ir).slice(operands(ir, op, index));
        let all: ValueList = old.chain(passed[&(op, index)].iter().copied()).collect();
        edits.set(ir, edge, all);
    }
    edits.finish(ir);
    for (plan, made) in plans.iter().zip(&made) {
        plan.loads.iter().for_each(|&(load, source)| ir.replace_op(load, &[made.value(ir, source)]));
    }
    let mut again = Vec::new();
    let mut seen = HashSet::default();
    for plan in plans {
        for store in &plan.stores {
            let stored = store.op.operand(ir, store.index).defining_op(ir);
            again.extend(stored.filter(|&op| op.interface::<PromotableSlot>(ir).is_some() && seen.insert(op)));
            ir.erase(store.op);
        }
        ir.erase_ops(&plan.markers);
        ir.erase(plan.allocation);
    }
    for op in made.iter().filter_map(|made| made.undefined?.defining_op(ir)).collect::<Vec<_>>() {
        if op.is_dead(ir) {
            ir.erase(op);
        }
    }
    again.retain(|op| op.is_live(ir));
    again
}

/// The new values of one slot.
struct Made {
    undefined: Option<Value>,
    args: Vec<Value>,
}

impl Made {
    fn new(cx: &Context, ir: &mut Body, plan: &Plan) -> Self {
        let location = plan.allocation.location(ir);
        let args = plan.merges.iter().map(|merge| ir.add_arg(merge.block, plan.content, location)).collect();
        let incoming = plan.merges.iter().flat_map(|merge| &merge.incoming).map(|edge| edge.1);
        let is_needed = plan.loads.iter().map(|load| load.1).chain(incoming).any(|source| source == Source::Undefined);
        let start = Position::start(ir, plan.home);
        let undefined = is_needed.then(|| (plan.undefined)(&mut Builder::new(cx, ir, start, location), plan.content));
        Self { undefined, args }
    }

    fn value(&self, ir: &Body, source: Source) -> Value {
        match source {
            Source::Undefined => self.undefined.expect("it is built if anything reads it"),
            Source::Stored(store) => store.op.operand(ir, store.index),
            Source::Merge(index) => self.args[index],
        }
    }
}
