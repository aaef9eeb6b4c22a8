//! Patterns of `scf.for`.

use tessir_engine::Builder;
use tessir_engine::arena::ValueList;

use crate::regions::{is_trivial, replace_by_block, yielded};
use crate::scf::ForOp;

/// Removes a loop that runs never or once, or that only yields values from outside.
pub fn remove_trivial_for(op: ForOp, b: &mut Builder<'_>) -> Option<()> {
    let body = op.body_block(b);
    let inits = op.inits(b);
    let results: ValueList = match op.trip_count(b)? {
        0 => inits.collect(),
        1 => {
            let args: ValueList = std::iter::once(op.lower_bound(b)).chain(inits).collect();
            replace_by_block(b, *op, body, &args);
            return Some(());
        }
        _ if is_trivial(b, body) && yielded(b, body).all(|value| value.owner_block(b) != Some(body)) => {
            yielded(b, body).collect()
        }
        _ => return None,
    };
    b.replace_op(*op, &results);
    Some(())
}
