//! The verifiers of the `affine` ops that do not access memory.

use tessir_engine::arena::Values;
use tessir_engine::interned::Signedness;
use tessir_engine::math::AffineMap;
use tessir_engine::*;

use super::validity::{Role, Roles};
use super::*;
use crate::arith::AtomicRMWKind;
use crate::regions::{check_counters, check_passed, only_block};

/// Checks that `op` has an operand for each of the `inputs` of a map or set.
pub fn check_input_count(ir: &Body, op: Op, inputs: usize, found: usize) -> Result {
    if inputs == found {
        return Ok(());
    }
    Err(op.error(ir, format_args!("needs {inputs} operands, one for each dimension and symbol, but has {found}")))
}

/// Checks that the first `dims` of `operands` may be dimensions, and that the others may be symbols.
pub fn check_roles(ir: &Scope<'_>, op: Op, operands: Values<'_>, dims: usize) -> Result {
    if operands.is_empty() {
        return Ok(());
    }
    let roles = Roles::exact(ir, op);
    let needed = |index| if index < dims { Role::Dim } else { Role::Symbol };
    let Some((index, value)) = operands.enumerate().find(|&(index, value)| roles.of(ir, value) < needed(index)) else {
        return Ok(());
    };
    let rule = match needed(index) {
        Role::Dim => {
            "a dimension, which must be a symbol, the counter of an affine loop, or an affine function of those"
        }
        _ => {
            "a symbol, which must be an index from the top level of the function, or be computed from such by pure ops"
        }
    };
    Err(op
        .error(ir, format_args!("cannot use input #{index} as {rule}"))
        .with_note(value.location(ir), "it is defined here"))
}

fn check_bound(ir: &Scope<'_>, op: Op, map: &AffineMap, operands: Values<'_>) -> Result {
    check_input_count(ir, op, map.num_inputs(), operands.len())?;
    check_roles(ir, op, operands, map.num_dims() as usize)
}

/// Any index may be an input, as the op is also used outside affine loops; but a counter is never a symbol.
pub fn apply(op: ApplyOp, ir: &Scope<'_>) -> Result {
    let map = op.map(ir);
    let inputs = op.inputs(ir);
    check_input_count(ir, *op, map.num_inputs(), inputs.len())?;
    if map.num_results() != 1 {
        return Err(op.error(ir, format_args!("needs a map with one result, but it has {}", map.num_results())));
    }
    let roles = Roles::exact(ir, *op);
    match inputs.slice(map.num_dims() as usize..).position(|symbol| roles.of(ir, symbol) == Role::Dim) {
        Some(index) => Err(op.error(
            ir,
            format_args!("cannot use a function of loop counters as symbol #{index}; pass it as a dimension"),
        )),
        None => Ok(()),
    }
}

pub fn extremum(op: Op, ir: &Scope<'_>) -> Result {
    let map = fold::map_of(ir, op);
    check_input_count(ir, op, map.num_inputs(), op.operands(ir).len())?;
    if map.num_results() == 0 { Err(op.error(ir, "needs a map with at least one result")) } else { Ok(()) }
}

pub fn for_loop(op: ForOp, ir: &Scope<'_>) -> Result {
    let carried = check_counters(ir, *op, op.body_block(ir), 1, Type::INDEX)?;
    for (name, (map, operands)) in ["lower", "upper"].into_iter().zip(op.bounds(ir)) {
        check_bound(ir, *op, map, operands)?;
        if map.num_results() == 0 {
            return Err(op.error(ir, format_args!("needs at least one result in the map of its {name} bound")));
        }
    }
    check_passed(ir, *op, ("initial values", op.inits(ir)), ("results", op.results(ir)))?;
    check_passed(ir, *op, ("carried arguments", carried), ("results", op.results(ir)))
}

pub fn conditional(op: IfOp, ir: &Scope<'_>) -> Result {
    let set = op.condition(ir);
    check_input_count(ir, *op, set.num_inputs(), op.inputs(ir).len())?;
    if op.else_region(ir).is_empty(ir) && !op.results(ir).is_empty() {
        return Err(op.error(ir, "has results, so it needs an `else` region"));
    }
    check_roles(ir, *op, op.inputs(ir), set.num_dims() as usize)
}

pub fn parallel(op: ParallelOp, ir: &Scope<'_>) -> Result {
    let body = only_block(ir, op.body_region(ir));
    let rank = op.steps(ir).len();
    if !check_counters(ir, *op, body, rank, Type::INDEX)?.is_empty() {
        return Err(op.error(ir, format_args!("needs a body with {rank} arguments, one for each step")));
    }
    check_input_count(
        ir,
        *op,
        op.lower_bounds_map(ir).num_inputs() + op.upper_bounds_map(ir).num_inputs(),
        op.inputs(ir).len(),
    )?;
    let all_groups = [op.lower_bounds_groups(ir), op.upper_bounds_groups(ir)];
    for ((name, groups), (map, operands)) in ["lower", "upper"].into_iter().zip(all_groups).zip(op.bounds(ir)) {
        let total: i64 = groups.iter().map(|&size| i64::from(size)).sum();
        if groups.len() != rank || groups.iter().any(|&size| size <= 0) || total != map.num_results() as i64 {
            let results = map.num_results();
            return Err(op.error(
                ir,
                format_args!(
                    "needs its {results} {name} bounds in {rank} groups, none empty, but has groups of {groups:?}"
                ),
            ));
        }
        check_bound(ir, *op, map, operands)?;
    }
    let reductions = op.reductions(ir);
    let results = op.results(ir);
    if reductions.len() != results.len() {
        return Err(op.error(
            ir,
            format_args!("needs a reduction for each of its {} results, but has {}", results.len(), reductions.len()),
        ));
    }
    match reductions.into_iter().zip(results.types()).find(|&(kind, ty)| !can_reduce(kind, ty)) {
        Some((kind, ty)) => {
            Err(op.error(ir, format_args!("cannot reduce {} with \"{}\"", ty.display(ir), kind.keyword())))
        }
        None => Ok(()),
    }
}

fn can_reduce(kind: AtomicRMWKind, ty: Type) -> bool {
    use AtomicRMWKind::*;
    match kind {
        Assign => true,
        AddF | MulF | MaximumF | MinimumF | MaxNumF | MinNumF => ty.is_float(),
        _ if !ty.is_integer() && !ty.is_index() => false,
        AddI | MulI | AndI | OrI | XOrI => true,
        MaxS | MinS => ty.signedness() != Some(Signedness::Unsigned),
        MaxU | MinU => ty.signedness() != Some(Signedness::Signed),
    }
}

pub fn yielded_values(op: YieldOp, ir: &Scope<'_>) -> Result {
    op.parent(ir).map_or(Ok(()), |parent| {
        check_passed(ir, *op, ("operands", op.values(ir)), ("parent's results", parent.results(ir)))
    })
}

fn check_basis(ir: &Body, op: Op, digits: usize, basis: &[i64], operands: usize) -> Result {
    if digits != basis.len() && digits != basis.len() + 1 {
        return Err(op.error(
            ir,
            format_args!(
                "needs a size for each of its {digits} digits, or for all but the first, but has {}",
                basis.len()
            ),
        ));
    }
    crate::mixed::verify(ir, op, "sizes", basis.len(), basis, operands)
}

pub fn delinearize(op: DelinearizeIndexOp, ir: &Scope<'_>) -> Result {
    check_basis(ir, *op, op.results(ir).len(), op.static_basis(ir), op.dynamic_basis(ir).len())?;
    match op.static_basis(ir).iter().find(|&&size| size <= 0 && size != DYNAMIC) {
        Some(size) => Err(op.error(ir, format_args!("needs positive sizes in its basis, but has {size}"))),
        None => Ok(()),
    }
}

pub fn linearize(op: LinearizeIndexOp, ir: &Scope<'_>) -> Result {
    check_basis(ir, *op, op.multi_index(ir).len(), op.static_basis(ir), op.dynamic_basis(ir).len())
}
