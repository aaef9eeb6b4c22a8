//! The ops that run patterns, clean-ups and passes.

use tessir_core_systems::transforms::hoist_invariant_ops;
use tessir_engine::interfaces::Loop;
use tessir_engine::interned::AttrKind;
use tessir_engine::rewrite::{Greedy, eliminate_common_subexpressions};
use tessir_engine::{Dominance, Pass, PassDef, Pipeline, Traits, interface};
use tessir_transform_dialects::transform::*;

use crate::prelude::*;

/// For the `transform` dialect: the passes that `transform.apply_registered_pass` can always name.
pub struct StockPasses(pub &'static [&'static PassDef]);
interface!(StockPasses);

/// The extension `transform-passes`, which lets scripts name `passes`.
pub fn stock_passes(passes: &'static [&'static PassDef]) -> Extension {
    Extension::new("transform-passes").needs(&[&DIALECT]).run(move |changes| {
        changes.attach(&DIALECT, StockPasses(passes));
        Ok(())
    })
}

/// How often a body is visited if the script sets no limit. Patterns that undo one another would never end.
const MOST_VISITS: usize = 50;

pub(super) fn annotate(op: AnnotateOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let targets = t.ops(op.target(script));
    let values = op.param(script).map_or_else(|| vec![Attr::UNIT], |param| t.params(param));
    if values.len() != 1 && values.len() != targets.len() {
        return Err(t.refuse(format_args!("has {} attributes for {} ops", values.len(), targets.len())));
    }
    let name = op.attr_name(script).text(script);
    if name.is_empty() {
        return Err(t.fail("needs a name for the attribute"));
    }
    for (target, &value) in targets.into_iter().zip(values.iter().cycle()) {
        let (ir, target) = t.get_mut(target)?;
        let is_property = target.def(ir).prop_slot(name.as_bytes()).is_some();
        ir.set_attr(target, &name, Some(value));
        // Later steps rely on the kinds of properties.
        if is_property {
            t.pass_state().verify()?;
        }
    }
    Ok(())
}

fn eliminate(ir: &mut Body) -> bool {
    let erased = eliminate_common_subexpressions(ir, &Dominance::new(ir));
    erased.repeated + erased.dead > 0
}

/// In an op that is not isolated, this cleans up the whole body around it.
pub(super) fn cse(op: ApplyCseOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each_address(op.target(script), |t, target| {
        let (ir, found) = t.get_mut(target)?;
        if found.has(ir, Traits::ISOLATED) {
            return t.as_pass(target, |pass| pass.map_bodies(|body| Ok(eliminate(body.ir))).map(drop));
        }
        eliminate(ir);
        Ok(())
    })
}

fn erase_dead_ops(ir: &mut Body, op: Op) {
    let body = op.body(ir);
    let inner: Vec<Op> = op.regions(ir).flat_map(|region| region.ops(body)).collect();
    let body = op.body_mut(ir);
    let mut pending = inner;
    while let Some(candidate) = pending.pop() {
        if !candidate.is_live(body) {
            continue;
        }
        tessir_engine::recurse(|| erase_dead_ops(body, candidate));
        if candidate.is_dead(body) {
            body.erase(candidate);
        }
    }
}

pub(super) fn dce(op: ApplyDceOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each(op.target(script), op.results(script), |target, b| {
        erase_dead_ops(b, target);
        Ok(())
    })
}

pub(super) fn licm(op: ApplyLicmOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each(op.target(script), op.results(script), |target, b| {
        target.interface::<Loop>(b).ok_or("it is no loop")?;
        hoist_invariant_ops(b, target);
        Ok(())
    })
}

/// Runs `driver` on all that is inside `target`, in parallel where that has functions. With `cse`, it alternates with
/// the elimination of common subexpressions. Says whether it came to an end.
pub fn rewrite_inside(t: &mut Interpreter<'_>, target: Address, driver: Greedy<'_>, cse: bool) -> Applied<bool> {
    let cx = t.cx();
    let (ir, op) = t.get_mut(target)?;
    if !op.has(ir, Traits::ISOLATED) {
        let mut visit = || {
            let regions = op.is_live(ir).then(|| op.regions(ir)).into_iter().flatten();
            let inside: Vec<Op> = regions.flat_map(|region| region.walk_post_order(ir)).collect();
            driver.run_on(cx, ir, &inside) | (cse && eliminate(ir))
        };
        return Ok((0..MOST_VISITS).any(|_| !visit()));
    }
    let ended = t.as_pass(target, |pass| {
        pass.map_bodies(|body| {
            let mut driver = driver;
            driver.outside = Some(body.outside());
            for _ in 0..MOST_VISITS {
                if !driver.run(cx, body.ir).converged {
                    break;
                }
                if !cse || !eliminate(body.ir) {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    })?;
    Ok(ended.into_iter().all(|has_ended| has_ended))
}

pub(super) fn apply_patterns(op: ApplyPatternsOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let mut patterns = Patterns::new();
    let sources = op.patterns(script).ops(script);
    for source in sources.clone() {
        if let Some(add) = t.payload().view().interface::<PatternSource>(source.def(script)) {
            add.0(source, script, &mut patterns);
        }
    }
    let mut driver = Greedy::new(&patterns);
    driver.canonicalize = sources.clone().any(|source| source.is::<CanonicalizationPatternsOp>(script));
    driver.max_iterations = usize::try_from(op.max_iterations(script)).unwrap_or(MOST_VISITS);
    driver.max_rewrites = usize::try_from(op.max_num_rewrites(script)).unwrap_or(usize::MAX);
    t.each_address(op.target(script), |t, target| match rewrite_inside(t, target, driver, op.apply_cse(script))? {
        true => Ok(()),
        false => Err(t.refuse_at(target, "has patterns that were still changing the payload at the last iteration")),
    })
}

/// Adds the items of the option `value` to `texts`, as a pipeline writes them.
fn option_texts(op: ApplyRegisteredPassOp, script: &Body, t: &Interpreter<'_>, value: Attr, texts: &mut Vec<String>) {
    let mut pending = vec![value];
    let mut may_be_dynamic = op.dynamic_options(script).len();
    while let Some(value) = pending.pop() {
        let dynamic = param_operand_index(script, value).and_then(|at| op.dynamic_options(script).get(at as usize));
        match (dynamic, value.kind(script)) {
            // A parameter could itself be such a reference, so no more are followed than the op has.
            (Some(param), _) if may_be_dynamic > 0 => {
                may_be_dynamic -= 1;
                pending.extend(t.params(param).into_iter().rev());
            }
            (_, AttrKind::Array(items)) => pending.extend(items.iter().rev()),
            (_, AttrKind::String(text, _)) => texts.push(text.text(script).into_owned()),
            (_, AttrKind::Int(int)) if int.ty() != Type::I1 => texts.extend(int.to_i64().map(|int| int.to_string())),
            _ => texts.push(value.display(script).to_string()),
        }
    }
}

pub(super) fn run_pass(op: ApplyRegisteredPassOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let stock = t.payload().view().interface::<StockPasses>(&DIALECT).map_or(&[][..], |stock| stock.0);
    let passes: Vec<&PassDef> = t.pass_state().named_passes().iter().chain(stock.iter().copied()).collect();
    let name = op.pass_name(script).text(script);
    let Some(def) = passes.iter().find(|def| def.name() == name) else {
        return Err(t.fail(format_args!("names the pass '{name}', which is unknown; --list-passes shows all")));
    };
    if def.name() == crate::TRANSFORM_INTERPRETER.name() && t.ops(op.target(script)).contains(&t.root()) {
        return Err(t.fail("would start this script again"));
    }
    let setting = |option: &tessir_engine::interned::NamedAttr| {
        let mut texts = Vec::new();
        option_texts(op, script, t, option.value, &mut texts);
        format!("{}={{{}}}", option.name.text(script), texts.join(","))
    };
    let options: Vec<String> = op.options(script).iter().map(setting).collect();
    let pass = Pass::with_options_among(def, &options.join(" "), &passes)
        .map_err(|error| t.fail(format_args!("cannot set up its pass: {error}")))?;
    t.each_address(op.target(script), |t, target| {
        let (ir, found) = t.get(target)?;
        let mut pipeline = Pipeline::on(&found.name(ir));
        pipeline.add(pass.clone());
        t.run_pipeline(target, &pipeline)?;
        t.push(op.result(script), target);
        Ok(())
    })
}

/// Only what has changed is verified again, so checking the whole payload costs little more than the target.
pub(super) fn verify(op: VerifyOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    Ok(t.pass_state().verify().map_err(|error| error.with_note(op.location(script), "found by this op"))?)
}
