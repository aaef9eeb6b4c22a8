//! The extension `transform-affine`: simplifying minima and maxima by what is known of their operands.

use tessir_core_dialects::affine::{self, MaxOp, MinOp, ValueMap};
use tessir_core_dialects::arith;
use tessir_core_systems::bounds::{Facts, simplify_extremum};

use crate::prelude::*;

/// The extension `transform-affine`.
pub fn extension() -> Extension {
    crate::extension("transform-affine", &[OPS], &[&affine::DIALECT, &arith::DIALECT])
}

ops! { DIALECT = "transform";
    /// Simplifies `affine.min` and `affine.max`. The script vouches that the result of each op of a bounded handle is
    /// at least its lower bound and below its upper one.
    "affine.simplify_bounded_affine_ops" SimplifyBoundedOp(target: OP_HANDLE, bounded_values: [OP_HANDLE])
        {lower_bounds: I64Array, upper_bounds: I64Array}
        "$target `with` `[` ($bounded_values^ `:` type($bounded_values))? `]` `within` $lower_bounds `and` \
         $upper_bounds attr-dict `:` type($target)",
        verify = verify_bounds, effects = [Free(target), Write], implements = [apply!(simplify_bounded)];

    /// Simplifies `affine.min` and `affine.max` by the value bounds of their operands.
    "affine.simplify_min_max_affine_ops" SimplifyMinMaxOp(target: OP_HANDLE) "$target attr-dict `:` type($target)",
        effects = [Free(target), Write], implements = [apply!(simplify_all)];
}

fn verify_bounds(op: SimplifyBoundedOp, ir: &Scope<'_>) -> Result {
    let count = op.bounded_values(ir).len();
    if op.lower_bounds(ir).len() == count && op.upper_bounds(ir).len() == count {
        return Ok(());
    }
    Err(op.error(ir, format_args!("needs a lower and an upper bound for each of its {count} bounded handles")))
}

/// A value, the least that it can be, and a number that it is below.
type Range = (Address<Value>, i64, i64);

fn simplify(t: &mut Interpreter<'_>, handle: Value, ranges: &[Range]) -> Applied {
    let cx = t.cx();
    let targets = t.ops(handle);
    for &target in &targets {
        let (ir, op) = t.get(target)?;
        if !op.is::<MinOp>(ir) && !op.is::<MaxOp>(ir) {
            return Err(t.fail("needs 'affine.min' or 'affine.max'").with_note(op.location(ir), "this is neither"));
        }
    }
    for target in targets {
        let Ok((ir, op)) = t.get_mut(target) else { continue };
        // Constants from earlier targets go into the map first, where they may make it linear.
        let map = op.prop(ir, MinOp::MAP).and_then(|map| map.as_affine_map(cx)).expect("the op has a map");
        let block = op.block(ir).expect("the op is placed");
        let ValueMap { map, operands } = ValueMap::new(map, op.operands(ir)).simplified(ir, block);
        let definers: Vec<Op> = op.operands(ir).filter_map(|operand| operand.defining_op(ir)).collect();
        ir.set_operands(op, &operands);
        for definer in definers {
            if definer.is_live(ir) && definer.has(ir, tessir_engine::Traits::CONSTANT) && definer.is_unused(ir) {
                ir.erase(definer);
            }
        }
        ir.set_prop(op, MinOp::MAP, Some(Attr::affine_map(cx, &map)));
        let own: Vec<&Range> =
            ranges.iter().filter(|range| range.0.get(ir).is_ok() && range.0.body() == target.body()).collect();
        let assume = |facts: &mut Facts<'_>| {
            for &&(value, lower, upper) in &own {
                facts.within(value.handle(), lower, upper);
            }
        };
        simplify_extremum(cx, ir, op, assume)?;
    }
    Ok(())
}

fn simplify_bounded(op: SimplifyBoundedOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let mut ranges = Vec::new();
    for (position, handle) in op.bounded_values(script).enumerate() {
        for bounded in t.ops(handle) {
            let (ir, bounded) = t.get(bounded)?;
            if !bounded.results(ir).types().eq([Type::INDEX]) {
                let failure = t.fail("can bound only an op whose one result is an index");
                return Err(failure.with_note(bounded.location(ir), "this is none"));
            }
            let value = ir.address(bounded.result_at(ir, 0));
            ranges.push((value, op.lower_bounds(script)[position], op.upper_bounds(script)[position]));
        }
    }
    simplify(t, op.target(script), &ranges)
}

fn simplify_all(op: SimplifyMinMaxOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    simplify(t, op.target(script), &[])
}
