//! Fusion that computes an element of a temporary buffer where it is loaded.

use tessir_core_dialects::affine::{ApplyOp, ForOp, LoadOp, StoreOp, ValueMap};
use tessir_core_dialects::memref::{AllocOp, AllocaOp, DeallocOp};
use tessir_engine::math::AffineBinaryOp::{Add, Mul};
use tessir_engine::math::AffineExpr;
use tessir_engine::*;

use super::Pair;
use crate::affine::access::subscripts;
use crate::affine::loops::{constant_trips, counter, perfect_nest, simplified};
use crate::affine::touch::Aliasing;
use crate::bounds::Facts;

/// The copies of the producer may have this many ops in all.
const MAX_OPS: usize = 1 << 10;

pub struct Plan {
    band: Vec<ForOp>,
    /// Each load, with the counters of the iteration that stores its element.
    loads: Vec<(Op, ValueMap)>,
}

/// `None` unless the source only fills a buffer that only the target loads, and the work grows within `tolerance`.
pub fn plan(ir: &Body, pair: &Pair, aliasing: &Aliasing, tolerance: f64) -> Option<Plan> {
    let band: Vec<ForOp> = perfect_nest(ir, pair.source).collect();
    let (writes, reads): (Vec<_>, Vec<_>) = pair.source_touches.iter().cloned().partition(|touch| touch.writes);
    let [write] = &writes[..] else { return None };
    let store = write.op.cast::<StoreOp>(ir).filter(|store| store.parent(ir) == band.last().map(|&op| *op))?;
    let buffer = store.memref(ir);
    let is_local = buffer.defined_by::<AllocOp>(ir).is_some() || buffer.defined_by::<AllocaOp>(ir).is_some();
    let loads: Vec<Op> = buffer.users(ir).filter(|&user| user != *store && !user.is::<DeallocOp>(ir)).collect();
    let is_consumer = |load: &Op| {
        let is_affine = |outer: Op| outer.is::<ForOp>(ir);
        let mut around = load.ancestors(ir).take_while(|&outer| Some(outer) != pair.target.parent(ir));
        load.is::<LoadOp>(ir) && pair.target.contains(ir, *load) && around.all(is_affine)
    };
    let size = band.last()?.walk(ir).count();
    (is_local && loads.iter().all(is_consumer) && size * loads.len() <= MAX_OPS).then_some(())?;
    (band.iter().all(|op| op.inits(ir).is_empty()) && !aliasing.any_conflict(ir, &reads, &pair.target_touches))
        .then_some(())?;
    let stored = write.subscripts.as_ref()?;
    let producers = loads.iter().map(|&load| Some((load, producer(ir, &band, stored, load)?)));
    let plan = Plan { loads: producers.collect::<Option<_>>()?, band };
    if tolerance.is_finite() {
        let before = work(ir, pair.source)? + work(ir, pair.target)?;
        let each = work(ir, *plan.band.last()?)? / constant_trips(*plan.band.last()?, ir)? as f64;
        let runs = loads.iter().map(|&load| runs(ir, load, pair.target)).sum::<Option<f64>>()?;
        (work(ir, pair.target)? + runs * each <= before * (1.0 + tolerance)).then_some(())?;
    }
    Some(plan)
}

/// How often `op` runs in one run of `root`.
fn runs(ir: &Body, op: Op, root: ForOp) -> Option<f64> {
    let around = op.ancestors(ir).take_while(|&outer| Some(outer) != root.parent(ir));
    around.filter_map(|outer| outer.cast(ir)).map(|outer| Some(constant_trips(outer, ir)? as f64)).product()
}

fn work(ir: &Body, root: ForOp) -> Option<f64> {
    root.walk(ir).filter(|op| !op.is::<ForOp>(ir) && !op.has(ir, Traits::TERMINATOR)).map(|op| runs(ir, op, root)).sum()
}

/// The counters of the one iteration of `band` that stores what `load` loads.
fn producer(ir: &Body, band: &[ForOp], stored: &ValueMap, load: Op) -> Option<ValueMap> {
    let loaded = subscripts(ir, load);
    let mut counters: Vec<Option<AffineExpr>> = vec![None; band.len()];
    for (written, read) in stored.map.results().iter().zip(loaded.map.results()) {
        let (written, offset) = written.as_binary_with_constant(Add).unwrap_or((written, 0));
        if let Some(constant) = written.as_constant() {
            (read.as_constant() == Some(constant)).then_some(())?;
            continue;
        }
        let place = |digit: &AffineExpr| {
            let value = stored.operands[stored.map.input_position(digit.as_var()?)];
            band.iter().position(|&op| counter(op, ir) == value)
        };
        let mut solve = |place: usize, value: AffineExpr| counters[place].replace(value).is_none().then_some(());
        let index = read - offset;
        match written.as_binary(Add) {
            None => solve(place(written)?, index)?,
            Some((high, low)) => {
                let (high, radix) = high.as_binary_with_constant(Mul)?;
                (radix > 0 && band[place(low)?].constant_bounds(ir) == [Some(0), Some(radix)]).then_some(())?;
                solve(place(high)?, index.floor_div(radix))?;
                solve(place(low)?, index.modulo(radix))?;
            }
        }
    }
    let counters = loaded.with_results(counters.into_iter().collect::<Option<Vec<_>>>()?);
    let mut facts = Facts::new(ir);
    let sums = facts.results(&counters.map, counters.operands.iter().copied());
    for (&op, sum) in band.iter().zip(&sums) {
        let is_fixed = op.operands(ir).all(|value| band.iter().all(|&outer| counter(outer, ir) != value));
        let [starts, ends] = op.bounds(ir).map(|(map, operands)| facts.results(map, operands));
        let is_inside = starts.iter().all(|start| facts.proves_at_most(start, sum))
            && ends.iter().all(|end| facts.proves_at_most(sum + 1, end));
        (is_fixed && is_inside && op.step(ir) == 1).then_some(())?;
    }
    Some(counters)
}

impl Plan {
    pub fn apply(self, cx: &Context, ir: &mut Body, source: ForOp) {
        let body = self.band[self.band.len() - 1].body_block(ir);
        let producer = Snapshot::of_ops(ir, body.ops(ir).filter(|op| op.next(ir).is_some()));
        for (load, counters) in self.loads {
            let b = &mut Builder::before(cx, ir, load);
            let mut mapping = Mapping::default();
            for (&op, result) in self.band.iter().zip(counters.map.results()) {
                let ValueMap { map, operands } = simplified(&counters.with_results([result.clone()]), b, load);
                let value = match map.results()[0].as_var() {
                    Some(_) => operands[0],
                    None => ApplyOp::emit(b, &operands, &map),
                };
                mapping.map(counter(op, b), value);
            }
            producer.insert_at(b, Position::Before(load), &mut mapping);
        }
        ir.erase(*source);
    }
}
