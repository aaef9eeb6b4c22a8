//! `--remove-dead-values`: erases the ops, arguments and results that nothing live depends on, also across calls.

mod live;

use tessir_core_dialects::{regions, ub};
use tessir_engine::arena::{TypeList, ValueList};
use tessir_engine::pass::PassOption;
use tessir_engine::rewrite::{BranchEdits, Greedy};
use tessir_engine::*;

use self::live::Live;
use super::sccp::Constness;

/// Erases dead values, and drops them from branches and from the signatures of functions whose calls are all known.
pub static REMOVE_DEAD_VALUES: PassDef =
    PassDef::new("remove-dead-values", "Erase the ops, arguments and results that nothing depends on", run)
        .options(&[&CANONICALIZE])
        .builds(&[&ub::DIALECT]);

static CANONICALIZE: PassOption<bool> =
    PassOption::new("canonicalize", "true", "Simplify the ops with regions afterwards, which drops their dead results");

fn run(pass: &mut PassContext<'_>) -> Result {
    let mut sites = DirectCalls::new(pass);
    let mut facts = pass.solve(&Constness, &sites)?;
    // A function whose calls never run would lose all its code, though it can still be started by name.
    let bodies = sites.bodies(pass.body());
    let is_unreached = |&body: &usize| bodies[body].entry().is_some_and(|entry| !facts[body].is_reached(entry));
    let unreached: Vec<usize> = (0..sites.count()).filter(is_unreached).collect();
    if !unreached.is_empty() {
        for body in unreached {
            sites.open(body);
        }
        facts = pass.solve(&Constness, &sites)?;
    }
    let lives = live::find(pass.body(), &sites, &facts);
    let cleaned = pass.map_bodies(|pass| {
        Cleaner { sites: &sites, lives: &lives, body: sites.index_of(pass.ir) }.clean(pass.cx(), pass.ir);
        if *pass.option(&CANONICALIZE) {
            simplify_region_ops(pass);
        }
        Ok(())
    });
    cleaned.map(drop)
}

fn simplify_region_ops(pass: &mut BodyContext<'_>) {
    let ops: Vec<Op> = pass.ir.walk().filter(|op| op.interface::<RegionFlow>(pass.ir).is_some()).collect();
    let mut driver = Greedy::canonicalizer();
    driver.outside = Some(pass.outside());
    driver.run_on(pass.cx(), pass.ir, &ops);
}

fn kept<T, List: FromIterator<T>>(items: impl IntoIterator<Item = T>, is_kept: &[bool]) -> List {
    items.into_iter().zip(is_kept).filter(|pair| *pair.1).map(|pair| pair.0).collect()
}

/// Drops the attributes of the arguments and results of a function or call that go.
fn trim_attrs(ir: &mut Body, op: Op, signature: &[Vec<bool>; 2]) {
    for (name, is_kept) in ["arg_attrs", "res_attrs"].into_iter().zip(signature) {
        let Some(all) = op.attr(ir, name).and_then(|all| all.as_array(ir)) else { continue };
        let rest: Vec<Attr> = kept(all.iter().copied(), is_kept);
        let has_any = rest.iter().any(|attrs| attrs.as_dict(ir).is_some_and(|attrs| !attrs.is_empty()));
        let rest = has_any.then(|| Attr::array(ir, &rest));
        ir.set_attr(op, name, rest);
    }
}

struct Cleaner<'a> {
    sites: &'a DirectCalls,
    lives: &'a [Live],
    body: usize,
}

impl Cleaner<'_> {
    /// What stays of the signature of the function with `body`, if anything goes.
    fn trimmed(&self, body: usize) -> Option<&[Vec<bool>; 2]> {
        self.lives[body].signature.as_ref().filter(|signature| signature.iter().any(|kept| kept.contains(&false)))
    }

    fn clean(&self, cx: &Context, ir: &mut Body) {
        let live = &self.lives[self.body];
        let (ops, mut dead): (Vec<Op>, Vec<Op>) = ir.walk().partition(|&op| live.has_op(op));
        dead.retain(|op| op.parent(ir).is_none_or(|parent| live.has_op(parent)));
        let regions = ir.roots().chain(ops.iter().flat_map(|op| op.local_regions(ir)));
        let blocks = regions.flat_map(|region| region.blocks(ir));
        let mut trimmed: Vec<(Block, Vec<bool>)> = blocks
            .filter(|&block| block.args(ir).any(|arg| !live.has_value(arg)) && can_drop_args(ir, block))
            .map(|block| (block, block.args(ir).map(|arg| live.has_value(arg)).collect()))
            .collect();
        let mut edits = BranchEdits::default();
        trimmed.iter().for_each(|(block, is_kept)| edits.keep(ir, *block, is_kept));
        edits.finish(ir);
        trimmed.extend(ir.entry().zip(self.trimmed(self.body).map(|[arguments, _]| arguments.clone())));
        for &op in &ops {
            self.trim_operands(ir, op);
            poison_dead_operands(&mut Builder::before(cx, ir, op), op, live);
        }
        ir.erase_ops(&dead);
        trimmed.iter().for_each(|(block, is_kept)| ir.erase_args(*block, |position| !is_kept[position]));
        ops.iter().for_each(|&op| self.trim_results(cx, ir, op));
    }

    fn trimmed_callee(&self, ir: &Body, op: Op) -> Option<&[Vec<bool>; 2]> {
        op.interface::<Call>(ir)?;
        self.trimmed(self.sites.callee(self.body, op)?)
    }

    fn trim_operands(&self, ir: &mut Body, op: Op) {
        if let Some([arguments, _]) = self.trimmed_callee(ir, op)
            && let Some((call, &SetArguments(set))) = op.interface::<Call>(ir).zip(op.interface(ir))
        {
            let rest: ValueList = kept(op.operands(ir).slice((call.arguments)(ir, op)), arguments);
            set(ir, op, &rest);
        } else if op.has(ir, Traits::RETURN_LIKE)
            && op.parent(ir).is_none()
            && let Some([_, results]) = self.trimmed(self.body)
        {
            let rest: ValueList = kept(op.operands(ir), results);
            ir.set_operands(op, &rest);
        }
    }

    /// Changes a call's results, or a function's signature.
    fn trim_results(&self, cx: &Context, ir: &mut Body, op: Op) {
        if let Some(signature @ [_, results]) = self.trimmed_callee(ir, op) {
            trim_attrs(ir, op, signature);
            if results.contains(&false) {
                let (old, types): (ValueList, TypeList) =
                    (kept(op.results(ir), results), kept(op.results(ir).types(), results));
                let new = regions::with_results(&mut Builder::before(cx, ir, op), op, &types);
                old.into_iter().enumerate().for_each(|(index, old)| ir.replace_uses(old, new.result_at(ir, index)));
                ir.erase(op);
            }
        } else if op.has(ir, Traits::ISOLATED)
            && let Some(signature @ [arguments, results]) = self.trimmed(self.sites.index_of(op.body(ir)))
            && let Some((function, &SetSignature(set))) = op.interface::<Function>(ir).zip(op.interface(ir))
        {
            let old = (function.signature)(ir, op);
            let inputs: TypeList = kept(old.inputs.iter().copied(), arguments);
            let results: TypeList = kept(old.results.iter().copied(), results);
            set(ir, op, FunctionType { inputs: &inputs, results: &results });
            trim_attrs(ir, op, signature);
        }
    }
}

/// Whether all that branch to `block` pass all its arguments, and can be made to pass fewer.
fn can_drop_args(ir: &Body, block: Block) -> bool {
    let passed = |edge: Use| Some((edge.op.interface::<Branch>(ir)?.operands)(ir, edge.op, edge.index).len());
    !block.is_entry(ir) && block.uses(ir).all(|edge| passed(edge) == Some(block.args(ir).len()))
}

/// A dead operand that cannot be dropped is passed to something that never looks at it.
fn poison_dead_operands(b: &mut Builder<'_>, op: Op, live: &Live) {
    for index in 0..op.operands(b).len() {
        let value = op.operand(b, index);
        if !live.has_value(value) {
            let ty = value.ty(b);
            let poison = ub::PoisonOp::emit(b, ty);
            b.set_operand(op, index, poison);
        }
    }
}
