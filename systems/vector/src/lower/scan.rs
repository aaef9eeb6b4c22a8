//! Scans, as one `arith` op for each step.

use tessir_core_dialects::mixed::StaticList;
use tessir_engine::{Builder, Patterns};
use tessir_vector_dialects::vector::shapes::{dims_of, inverse};
use tessir_vector_dialects::vector::{ScanOp, build};

use super::rows::{assemble, unrollable};

/// Adds the pattern for `vector.scan`.
pub fn add(patterns: &mut Patterns) {
    patterns.add(lower);
}

fn lower(op: ScanOp, b: &mut Builder<'_>) -> Option<()> {
    let source = op.source(b);
    let initial = op.initial_value(b);
    let kind = Some(op.kind(b)).filter(|kind| kind.has_arith_op(source.ty(b).element_or_self(b)))?;
    let mut dims = dims_of(b, source.ty(b));
    let along = op.reduction_dim(b);
    let order: StaticList = [along].into_iter().chain((0..dims.len() as i64).filter(|&dim| dim != along)).collect();
    let steps = unrollable(&[dims.remove(along as usize)]).filter(|_| dims == dims_of(b, initial.ty(b)))?;
    let is_inclusive = op.inclusive(b);
    let source = build::transpose(b, source, &order);
    let mut running = if is_inclusive { build::extract(b, source, &[0]) } else { build::extract(b, initial, &[]) };
    let scanned = assemble(b, source.ty(b), &steps, |b, position| {
        if position[0] > 0 {
            let next = build::extract(b, source, &[position[0] - i64::from(!is_inclusive)]);
            running = kind.combine(b, running, next);
        }
        running
    });
    let results = [build::transpose(b, scanned, &inverse(&order)), build::broadcast(b, initial.ty(b), running)];
    b.replace_op(*op, &results);
    Some(())
}
