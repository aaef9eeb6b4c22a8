//! `--affine-loop-coalescing`.

use tessir_core_dialects::affine::{self, ApplyOp, ForOp, ValueMap};
use tessir_core_dialects::regions::replace_by_block;
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::*;

use super::access::{constants, identity};
use super::loops::{Trips, bounds, counter, decline, is_on_code, perfect_nest, simplified};
use super::parallelize::MAX_DEPTH;
use crate::bounds::Quantity;

/// Turns each perfect nest of loops whose bounds are independent into one loop.
pub static AFFINE_LOOP_COALESCING: PassDef =
    PassDef::per_body("affine-loop-coalescing", "Turn perfect nests of loops into single loops", run)
        .builds(&[&affine::DIALECT]);

fn run(pass: &mut BodyContext<'_>) -> Result {
    if !is_on_code(pass) {
        return Ok(());
    }
    for op in pass.ir.walk().collect::<Vec<_>>() {
        if let Some(op) = op.is_live(pass.ir).then(|| op.cast(pass.ir)).flatten() {
            // Its only refusal is that there is no such nest.
            crate::scf::coalesce::coalesce_nest(pass.cx(), pass.ir, op).ok();
        }
        let Some(op) = op.is_live(pass.ir).then(|| op.cast::<ForOp>(pass.ir)).flatten() else { continue };
        if perfect_nest(pass.ir, op).nth(1).is_some()
            && let Err(reason) = coalesce(pass.cx(), pass.ir, op)
        {
            decline(pass, *op, format_args!("is not coalesced: {reason}"));
        }
    }
    Ok(())
}

/// Makes `root` count through the iterations of as many loops of its perfect nest as it can.
///
/// # Errors
/// If that is no loop but itself. Nothing has then changed.
pub fn coalesce(cx: &Context, ir: &mut Body, root: ForOp) -> Result<(), &'static str> {
    let block = root.block(ir).ok_or("it is in no block")?;
    let counted = |op: ForOp| {
        let is_fixed = op.operands(ir).all(|bound| Quantity::Value(bound).is_outside(ir, *root));
        let Trips(trips) = Trips::of(op, ir).filter(|_| is_fixed && op.inits(ir).is_empty())?;
        // The count becomes a divisor, so it must be a symbol.
        trips.operands.iter().all(|&value| affine::is_valid_symbol(ir, block, value)).then_some((op, trips))
    };
    let nest: Vec<(ForOp, ValueMap)> = perfect_nest(ir, root).take(MAX_DEPTH).map_while(counted).collect();
    if nest.len() < 2 {
        return Err("a loop carries values, or has bounds that are not symbols from outside the nest");
    }
    let mut known = nest.iter().filter_map(|(_, trips)| Trips(trips.clone()).constant());
    let total = known.try_fold(1_i64, i64::checked_mul).filter(|&total| total > 0);
    total.ok_or("it never runs, or its number of iterations would overflow")?;
    let b = &mut Builder::before(cx, ir, *root);
    let counts = nest.iter().fold(constants([]), |all, (_, trips)| all.concat(&count(b, trips, 0)));
    // A divisor must be positive even where the nest never runs, as it may later turn out to be a constant.
    let divisors = nest[1..].iter().fold(constants([1]), |all, (_, trips)| all.concat(&count(b, trips, 1)));
    let product = |counts: &[AffineExpr]| counts.iter().fold(1.into(), |product: AffineExpr, count| product * count);
    let body = root.body_block(b);
    let location = root.location(b);
    let joint = b.add_arg(body, Type::INDEX, location);
    b.position = Position::start(b, body);
    for (depth, &(op, _)) in nest.iter().enumerate() {
        let all = identity(&[joint]).concat(&bounds(op, b)[0]).concat(&divisors);
        let [joint, start, counts @ ..] = all.map.results() else { continue };
        let number = joint.floor_div(product(&counts[depth + 1..]));
        let number = if depth == 0 { number } else { number.modulo(&counts[depth]) };
        let ValueMap { map, operands } = all.with_results([start + number * op.step(b)]).simplified(b, body);
        let value = ApplyOp::emit(b, &operands, &map);
        let old = counter(op, b);
        b.replace_uses(old, value);
    }
    for &(op, _) in &nest[1..] {
        let inner = op.body_block(b);
        replace_by_block(b, *op, inner, &[joint]);
    }
    b.erase_args(body, |position| position == 0);
    let total = simplified(&counts.with_results([product(counts.map.results())]), b, *root);
    root.set_bound(b, false, &constants([0]));
    root.set_bound(b, true, &total);
    root.set_step(b, 1);
    Ok(())
}

/// Builds a number of iterations as a constant or a symbol that is at least `floor`.
fn count(b: &mut Builder<'_>, trips: &ValueMap, floor: i64) -> ValueMap {
    if let Some(count) = Trips(trips.clone()).constant() {
        return constants([count]);
    }
    let least = match trips.map.num_results() {
        1 => trips.clone(),
        _ => identity(&[affine::MinOp::emit(b, &trips.operands, &trips.map)]),
    };
    let ValueMap { map, operands } = least.concat(&constants([floor]));
    ValueMap::new(&AffineMap::new(0, 1, [AffineExpr::symbol(0)]), [affine::MaxOp::emit(b, &operands, &map)])
}
