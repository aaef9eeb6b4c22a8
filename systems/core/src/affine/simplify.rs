//! `--affine-simplify-structures` and `--affine-simplify-min-max`.

use tessir_core_dialects::affine::{self, ApplyOp, ForOp, IfOp, MaxOp, MinOp, ValueMap};
use tessir_engine::math::{AffineMap, Constraint, IntegerSet};
use tessir_engine::rewrite::Greedy;
use tessir_engine::*;
use tessir_presburger::{Linear, System};

use super::access::is_scalar_access;
use super::linear::flatten;
use super::loops::{is_on_code, simplified};
use crate::bounds::{self, simplify_extremum};

/// Simplifies the maps and sets of affine ops, and removes the branches that a set decides.
pub static AFFINE_SIMPLIFY_STRUCTURES: PassDef =
    PassDef::per_body("affine-simplify-structures", "Simplify the maps and sets of affine ops", structures)
        .builds(&[&affine::DIALECT]);

/// Drops the results of `affine.min` and `affine.max` that value bounds show never to decide.
pub static AFFINE_SIMPLIFY_MIN_MAX: PassDef =
    PassDef::per_body("affine-simplify-min-max", "Simplify affine.min and affine.max with value bounds", extrema)
        .builds(&[&affine::DIALECT])
        .brings(bounds::extensions);

/// The constraints of a larger set are not tested for whether the others imply them.
const MAX_CONSTRAINTS: usize = 32;

/// How often an op is folded and rewritten in turn.
const ROUNDS: usize = 3;

fn structures(pass: &mut BodyContext<'_>) -> Result {
    if !is_on_code(pass) {
        return Ok(());
    }
    let cx = pass.cx();
    let ir = &mut *pass.ir;
    for op in ir.walk().filter(|op| std::ptr::eq(op.def(ir).dialect(), &affine::DIALECT)).collect::<Vec<_>>() {
        for slot in 0..op.props(ir).len() {
            if let Some(map) = op.prop(ir, slot).and_then(|map| map.as_affine_map(cx)) {
                ir.set_prop(op, slot, Some(Attr::affine_map(cx, &map.simplify())));
            }
        }
        if let Some(test) = op.cast::<IfOp>(ir) {
            let set = test.condition(ir).clone();
            let ValueMap { map, operands } = simplified(&ValueMap::new(&set.to_map(), test.inputs(ir)), ir, op);
            ir.set_operands(op, &operands);
            test.set_condition(ir, &simplest(&set.with_map(&map)));
        }
    }
    let mut patterns = Patterns::new();
    patterns.add_canonicalizations(ApplyOp::DEF).add_canonicalizations(IfOp::DEF);
    let is_structured = |&op: &Op| op.is::<ApplyOp>(ir) || op.is::<ForOp>(ir) || op.is::<IfOp>(ir);
    let ops: Vec<Op> = ir.walk().filter(|op| is_structured(op) || is_scalar_access(ir, *op)).collect();
    for &op in &ops {
        for _ in 0..ROUNDS {
            if !op.is_live(ir) {
                break;
            }
            let b = &mut Builder::before(cx, ir, op);
            match b.try_fold(op) {
                Some(values) => b.replace_op(op, &values),
                None if patterns.apply(op, b) => {}
                None => break,
            }
        }
    }
    for op in ops.into_iter().rev() {
        if op.is_live(ir) && !op.is::<ForOp>(ir) && op.is_dead(ir) {
            ir.erase(op);
        }
    }
    Ok(())
}

fn system_of<'a>(map: &AffineMap, constraints: impl Iterator<Item = &'a Constraint>) -> (System, Vec<Linear>) {
    let mut system = System::default();
    let inputs: Vec<Linear> = (0..map.num_inputs()).map(|_| system.fresh()).collect();
    for constraint in constraints {
        let sum = flatten(&mut system, map, &constraint.expr, &inputs);
        if constraint.is_equality { system.equal(sum, 0) } else { system.at_most(0, sum) }
    }
    (system, inputs)
}

/// The set without the constraints that the others imply.
fn simplest(set: &IntegerSet) -> IntegerSet {
    let map = set.to_map();
    if system_of(&map, set.constraints().iter()).0.is_empty() == Some(true) {
        return IntegerSet::empty(set.num_dims(), set.num_symbols());
    }
    let mut kept = set.simplify().constraints().to_vec();
    for index in (0..kept.len()).rev().filter(|_| set.constraints().len() <= MAX_CONSTRAINTS) {
        let (mut others, inputs) = system_of(&map, kept[..index].iter().chain(&kept[index + 1..]));
        let sum = flatten(&mut others, &map, &kept[index].expr, &inputs);
        if others.proves_at_most(0, &sum) && (!kept[index].is_equality || others.proves_at_most(&sum, 0)) {
            kept.remove(index);
        }
    }
    if kept.is_empty() {
        kept.push(Constraint { expr: 0.into(), is_equality: true });
    }
    IntegerSet::new(set.num_dims(), set.num_symbols(), kept)
}

fn extrema(pass: &mut BodyContext<'_>) -> Result {
    let cx = pass.cx();
    let ir = &mut *pass.ir;
    for op in ir.walk().filter(|op| op.is::<MinOp>(ir) || op.is::<MaxOp>(ir)).collect::<Vec<_>>() {
        simplify_extremum(cx, ir, op, |_| {})?;
    }
    let mut patterns = Patterns::new();
    patterns.add_canonicalizations(ApplyOp::DEF).add_canonicalizations(MinOp::DEF).add_canonicalizations(MaxOp::DEF);
    Greedy::new(&patterns).run(cx, ir);
    Ok(())
}
