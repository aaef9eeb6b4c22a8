//! `--reconcile-unrealized-casts`.

use tessir_engine::arena::ValueList;
use tessir_engine::builtin::{self, UnrealizedConversionCastOp as CastOp};
use tessir_engine::interfaces::Cast;
use tessir_engine::{Body, BodyContext, OpKind, PassDef, Registry, Result};

/// Erases the chains of `unrealized_conversion_cast` that end in the types that they start from, and unused casts.
pub static RECONCILE_UNREALIZED_CASTS: PassDef =
    PassDef::per_body("reconcile-unrealized-casts", "Erase casts that undo one another, and unused ones", run)
        .brings(|| Registry::new().add_extension(builtin::casts_extension()).clone());

/// The earlier values that have the types of the cast's results.
fn source(ir: &Body, cast: CastOp, most_steps: usize) -> Option<ValueList> {
    let earlier = |later: &CastOp| {
        let earlier: CastOp = later.inputs(ir).get(0)?.defined_by(ir)?;
        earlier.outputs(ir).eq(later.inputs(ir)).then_some(earlier)
    };
    let mut chain = std::iter::successors(Some(cast), earlier).take(most_steps).map(|cast| cast.inputs(ir));
    let found = chain.find(|inputs| inputs.types().eq(cast.outputs(ir).types()))?;
    (!found.clone().any(|value| value.defining_op(ir) == Some(*cast))).then(|| found.to_list())
}

fn run(pass: &mut BodyContext<'_>) -> Result {
    /// Casts in a graph region can form a cycle.
    const LONGEST_CHAIN: usize = 1024;
    let ir = &mut *pass.ir;
    let Some(first) = ir.live_ops().find(|op| op.is::<CastOp>(ir)) else { return Ok(()) };
    ir.view()
        .promised_interface::<Cast>(CastOp::DEF)
        .map_err(|promise| first.error(ir, format_args!("cannot be reconciled: {promise}")))?;
    let mut casts: Vec<CastOp> = ir.walk().filter_map(|op| op.cast(ir)).collect();
    for &cast in &casts {
        for (index, value) in source(ir, cast, LONGEST_CHAIN).into_iter().flatten().enumerate() {
            ir.replace_uses(cast.result_at(ir, index), value);
        }
    }
    while let Some(cast) = casts.pop() {
        if cast.is_live(ir) && cast.is_unused(ir) {
            casts.extend(cast.inputs(ir).filter_map(|input| input.defined_by::<CastOp>(ir)));
            ir.erase(*cast);
        }
    }
    Ok(())
}
