//! The verifiers of `scf` ops. They run after the check that a region ends with its implicit terminator.

use tessir_engine::interned::AttrKind;
use tessir_engine::*;

use super::*;
use crate::regions::{check_counters, check_passed, only_block, yielded};

/// Checks that `block` yields values for the results of `op`.
fn check_yield(ir: &Body, op: Op, block: Block) -> Result {
    check_passed(ir, op, ("yielded values", yielded(ir, block)), ("results", op.results(ir))).map_err(|error| {
        error.with_note(crate::regions::terminator_of(ir, block).location(ir), "they are yielded here")
    })
}

pub fn for_loop(op: ForOp, ir: &Scope<'_>) -> Result {
    let carried = check_counters(ir, *op, op.body_block(ir), 1, op.step(ir).ty(ir))?;
    check_passed(ir, *op, ("initial values", op.inits(ir)), ("results", op.results(ir)))?;
    check_passed(ir, *op, ("carried arguments", carried), ("results", op.results(ir)))?;
    check_yield(ir, *op, op.body_block(ir))
}

pub fn conditional(op: IfOp, ir: &Scope<'_>) -> Result {
    if op.else_block(ir).is_none() && !op.results(ir).is_empty() {
        return Err(op.error(ir, "has results, so it needs an `else` region"));
    }
    op.regions(ir).filter_map(|region| region.entry(ir)).try_for_each(|block| check_yield(ir, *op, block))
}

/// The op that ends `block`, which must be a `T`.
fn ending<T: OpKind>(ir: &Body, op: Op, block: Block, region: &str) -> Result<T> {
    let last = block.last(ir).and_then(|last| last.cast(ir));
    last.ok_or_else(|| op.error(ir, format_args!("needs {region} to end with '{}'", T::DEF.name())))
}

pub fn while_loop(op: WhileOp, ir: &Scope<'_>) -> Result {
    let before = op.before_block(ir);
    let after = op.after_block(ir);
    let condition: ConditionOp = ending(ir, *op, before, "its first region")?;
    let next: YieldOp = ending(ir, *op, after, "its second region")?;
    let first = "first region's arguments";
    let second = "second region's arguments";
    check_passed(ir, *op, ("initial values", op.inits(ir)), (first, before.args(ir)))?;
    check_passed(ir, *op, ("forwarded values", condition.args(ir)), (second, after.args(ir)))?;
    check_passed(ir, *op, ("forwarded values", condition.args(ir)), ("results", op.results(ir)))?;
    check_passed(ir, *op, ("yielded values", next.values(ir)), (first, before.args(ir)))
}

pub fn switch(op: IndexSwitchOp, ir: &Scope<'_>) -> Result {
    let cases = op.cases(ir);
    let regions = op.case_regions(ir).len();
    if cases.len() != regions {
        return Err(
            op.error(ir, format_args!("needs a region for each of its {} cases, but has {regions}", cases.len()))
        );
    }
    let mut seen = HashSet::default();
    if let Some(case) = cases.iter().find(|&case| !seen.insert(case)) {
        return Err(op.error(ir, format_args!("has the case {case} twice")));
    }
    if op.regions(ir).any(|region| !region.args(ir).is_empty()) {
        return Err(op.error(ir, "cannot have a region with arguments"));
    }
    op.regions(ir).try_for_each(|region| check_yield(ir, *op, only_block(ir, region)))
}

pub fn execute_region(op: ExecuteRegionOp, ir: &Scope<'_>) -> Result {
    let yields = |block: &Block| block.last(ir).is_some_and(|last| last.is::<YieldOp>(ir));
    op.body_region(ir).blocks(ir).filter(yields).try_for_each(|block| check_yield(ir, *op, block))
}

pub fn parallel(op: ParallelOp, ir: &Scope<'_>) -> Result {
    let lower = op.lower_bounds(ir).len();
    let upper = op.upper_bounds(ir).len();
    let rank = op.steps(ir).len();
    // As in MLIR, bounds past the last step are allowed, and mean nothing.
    if rank == 0 || lower < rank || upper < rank {
        let found = format!("{lower}, {upper} and {rank}");
        return Err(op.error(
            ir,
            format_args!("needs a lower bound, an upper bound and a step for at least one counter, but has {found}"),
        ));
    }
    if let Some(step) = op.steps(ir).filter_map(|step| step.constant_i64(ir)).find(|&step| step <= 0) {
        return Err(op.error(ir, format_args!("needs positive steps, but has {step}")));
    }
    if !check_counters(ir, *op, op.body_block(ir), rank, Type::INDEX)?.is_empty() {
        return Err(op.error(ir, format_args!("needs a body with {rank} arguments, one for each step")));
    }
    check_passed(ir, *op, ("initial values", op.inits(ir)), ("results", op.results(ir)))?;
    let reduce = op.reduce_op(ir);
    let checked = check_passed(ir, *op, ("reduced values", reduce.values(ir)), ("results", op.results(ir)));
    // With the right number of values, it is the terminator that has the wrong one.
    checked.map_err(
        |error| if reduce.values(ir).len() == op.results(ir).len() { error.at(reduce.location(ir)) } else { error },
    )
}

pub fn reduce(op: ReduceOp, ir: &Scope<'_>) -> Result {
    let values = op.values(ir);
    let regions = op.reductions(ir);
    if values.len() != regions.len() {
        return Err(op.error(
            ir,
            format_args!("needs a region for each of its {} values, but has {}", values.len(), regions.len()),
        ));
    }
    for (index, (ty, region)) in values.types().zip(regions).enumerate() {
        if !region.args(ir).types().eq([ty, ty]) {
            return Err(
                op.error(ir, format_args!("needs region #{index} to take two arguments of type {}", ty.display(ir)))
            );
        }
        ending::<ReduceReturnOp>(ir, *op, only_block(ir, region), "each region")?;
    }
    Ok(())
}

pub fn reduce_return(op: ReduceReturnOp, ir: &Scope<'_>) -> Result {
    let found = op.value(ir).ty(ir);
    match op.block(ir).and_then(|block| block.args(ir).types().next()).filter(|&expected| expected != found) {
        Some(expected) => {
            Err(op.error(ir, format_args!("must return {}, but returns {}", expected.display(ir), found.display(ir))))
        }
        None => Ok(()),
    }
}

pub fn forall(op: ForallOp, ir: &Scope<'_>) -> Result {
    let rank = op.rank(ir);
    for (name, (fixed, values)) in ["lower bounds", "upper bounds", "steps"].into_iter().zip(op.stored_bounds(ir)) {
        crate::mixed::verify(ir, *op, name, rank, fixed, values.len())?;
    }
    let shared = check_counters(ir, *op, op.body_block(ir), rank, Type::INDEX)?;
    check_passed(ir, *op, ("shared outputs", op.outputs(ir)), ("results", op.results(ir)))?;
    check_passed(ir, *op, ("shared arguments", shared), ("results", op.results(ir)))?;
    check_mapping(op, ir)
}

/// A mapping names a processor for each counter, and may add one mask.
fn check_mapping(op: ForallOp, ir: &Body) -> Result {
    let mapping = op.mapping(ir).unwrap_or_default();
    let rank = op.rank(ir);
    let mut processors = 0;
    let mut masks = 0;
    let mut unknown = 0;
    for attr in mapping {
        match attr.kind(ir) {
            AttrKind::Opaque(..) => unknown += 1,
            AttrKind::Dialect(def, _) if ir.view().interface(def) == Some(&super::DeviceMapping::Processor) => {
                processors += 1
            }
            AttrKind::Dialect(def, _) if ir.view().interface(def) == Some(&super::DeviceMapping::Mask) => masks += 1,
            _ => {
                let message =
                    format_args!("must map to processors such as #gpu.thread<x>, but maps to {}", attr.display(ir));
                return Err(op.error(ir, message));
            }
        }
    }
    if masks > 1 {
        return Err(op.error(ir, format_args!("can have one mask in its mapping, but has {masks}")));
    }
    // An attribute of an unregistered dialect may be the mask.
    let count = processors + unknown;
    if !mapping.is_empty() && count != rank && !(count == rank + 1 && unknown > 0 && masks == 0) {
        return Err(op.error(ir, format_args!("needs a mapping for each of its {rank} counters, but has {count}")));
    }
    Ok(())
}

pub fn in_parallel(op: InParallelOp, ir: &Scope<'_>) -> Result {
    let Some(forall) = op.parent(ir).and_then(|parent| parent.cast::<ForallOp>(ir)) else { return Ok(()) };
    let is_shared = |value: Value| value.owner_block(ir) == op.block(ir) && value.position(ir) >= forall.rank(ir);
    for inner in op.body_region(ir).ops(ir).filter(|inner| inner.is_registered(ir)) {
        let Some(combining) = inner.interface::<ParallelCombining>(ir) else {
            return Err(op.error(
                ir,
                format_args!("can only hold ops that write a shared output, but holds '{}'", inner.name(ir)),
            ));
        };
        if !is_shared(combining.0(ir, inner)) {
            return Err(inner.error(ir, "must write one of the `shared_outs` of the 'scf.forall' around it"));
        }
    }
    Ok(())
}
