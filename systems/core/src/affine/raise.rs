//! `--affine-raise-from-memref`.

use tessir_core_dialects::affine::{self, ValueMap, is_valid_symbol};
use tessir_core_dialects::arith::{AddIOp, MulIOp, SubIOp};
use tessir_core_dialects::memref;
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::*;

use super::access::{constants, identity};
use super::loops::{counter, decline, is_on_code};

/// Turns `memref.load` and `memref.store` into their affine forms where the indices are affine.
pub static AFFINE_RAISE_FROM_MEMREF: PassDef =
    PassDef::per_body("affine-raise-from-memref", "Turn memref loads and stores into affine ones", run)
        .builds(&[&affine::DIALECT]);

/// An index is followed through no more ops than this.
const MAX_OPS: usize = 64;

fn run(pass: &mut BodyContext<'_>) -> Result {
    if !is_on_code(pass) || !pass.owner().op.has(pass.owner().ir, Traits::AFFINE_SCOPE) {
        return Ok(());
    }
    let ir = &*pass.ir;
    let accesses: Vec<Op> =
        ir.walk().filter(|op| op.is::<memref::LoadOp>(ir) || op.is::<memref::StoreOp>(ir)).collect();
    for op in accesses {
        if raise(&mut Builder::before(pass.cx(), pass.ir, op), op).is_none() {
            decline(pass, op, "is not raised: an index is no affine function of loop counters and symbols");
        }
    }
    Ok(())
}

fn raise(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let block = op.block(b)?;
    let position = usize::from(op.is::<memref::StoreOp>(b));
    let memref = op.operand(b, position);
    let mut all = constants([]);
    for index in op.operand_group(b, position + 1) {
        all = all.concat(&affine_form(b, block, index, &mut { MAX_OPS })?);
    }
    let ValueMap { map, operands } = all.simplified(b, block);
    if position == 0 {
        let ty = op.result_at(b, 0).ty(b);
        let new = affine::LoadOp::build(b, ty, memref, &operands, &map);
        b.replace_op_with(op, *new);
    } else {
        let value = op.operand(b, 0);
        affine::StoreOp::build(b, value, memref, &operands, &map);
        b.erase(op);
    }
    Some(())
}

/// Whether `value` is known to be a valid dimension of the maps of ops in `block`.
pub(crate) fn is_affine_index(ir: &Body, block: Block, value: Value) -> bool {
    let mut pending = vec![value];
    for _ in 0..MAX_OPS {
        let Some(value) = pending.pop() else { return true };
        match value.defined_by::<affine::ApplyOp>(ir) {
            _ if is_valid_symbol(ir, block, value) || is_counter(ir, value) => {}
            Some(apply) => pending.extend(apply.operands(ir)),
            None => return false,
        }
    }
    false
}

fn is_counter(ir: &Body, value: Value) -> bool {
    value.owner_block(ir).and_then(|body| body.parent(ir)).is_some_and(|owner| {
        owner.is::<affine::ParallelOp>(ir) || owner.cast(ir).is_some_and(|owner| counter(owner, ir) == value)
    })
}

/// `value` as one result of a map whose operands are valid in `block`.
fn affine_form(ir: &Body, block: Block, value: Value, fuel: &mut usize) -> Option<ValueMap> {
    *fuel = fuel.checked_sub(1)?;
    if let Some(constant) = value.constant_i64(ir) {
        return Some(constants([constant]));
    }
    let computed = value.defining_op(ir).and_then(|op| computed_form(ir, block, op, fuel));
    match computed {
        Some(form) => Some(form),
        None if is_valid_symbol(ir, block, value) => {
            Some(ValueMap::new(&AffineMap::new(0, 1, [AffineExpr::symbol(0)]), [value]))
        }
        None => is_counter(ir, value).then(|| identity(&[value])),
    }
}

fn computed_form(ir: &Body, block: Block, op: Op, fuel: &mut usize) -> Option<ValueMap> {
    let apply = op.cast::<affine::ApplyOp>(ir);
    (apply.is_some() || [AddIOp::DEF, SubIOp::DEF, MulIOp::DEF].contains(&op.def(ir))).then_some(())?;
    let mut all = constants([]);
    for operand in op.operands(ir) {
        all = all.concat(&affine_form(ir, block, operand, fuel)?);
    }
    let result = match (apply, all.map.results()) {
        (Some(apply), inputs) => {
            let (dims, symbols) = inputs.split_at(apply.map(ir).num_dims() as usize);
            symbols.iter().all(AffineExpr::is_symbolic_or_constant).then_some(())?;
            apply.map(ir).results()[0].substitute(dims, symbols)
        }
        (_, [lhs, rhs]) if op.is::<AddIOp>(ir) => lhs + rhs,
        (_, [lhs, rhs]) if op.is::<SubIOp>(ir) => lhs - rhs,
        (_, [lhs, rhs]) if lhs.is_symbolic_or_constant() || rhs.is_symbolic_or_constant() => lhs * rhs,
        _ => return None,
    };
    Some(all.with_results([result]))
}
