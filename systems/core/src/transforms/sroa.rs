//! `--sroa`: an allocation whose parts are used one by one becomes an allocation for each.

use tessir_engine::arena::ValueList;
use tessir_engine::*;

/// Splits the slots of which every use touches one known part. `--mem2reg` can then promote the parts.
pub static SROA: PassDef = PassDef::per_body("sroa", "Split small allocations into one for each element", run);

fn run(pass: &mut BodyContext<'_>) -> Result {
    let mut pending = super::ops_with::<SplittableSlot>(pass.ir)?;
    while let Some(op) = pending.pop() {
        let Some(parts) = split(&mut Builder::before(pass.cx(), pass.ir, op), op) else { continue };
        pass.count("destructured slots", 1);
        pending.extend(parts.into_iter().filter_map(|part| part.defining_op(pass.ir)));
    }
    Ok(())
}

/// Returns the pointers to the parts that are used.
fn split(b: &mut Builder<'_>, op: Op) -> Option<ValueList> {
    let &SplittableSlot { pointer, allocate_part } = op.interface(b)?;
    let pointer = pointer(b, op).filter(|pointer| !pointer.is_unused(b))?;
    let access = |user: Op| {
        let &PartAccess { part, redirect } = user.interface(b)?;
        Some((user, part(b, user, pointer)?, redirect))
    };
    let accesses: Vec<_> = pointer.users(b).map(access).collect::<Option<_>>()?;
    let mut parts = ValueList::new();
    let mut by_number = HashMap::default();
    for (user, number, redirect) in accesses {
        let part = *by_number.entry(number).or_insert_with(|| {
            parts.push(allocate_part(b, op, number));
            parts[parts.len() - 1]
        });
        redirect(b, user, part);
    }
    b.erase(op);
    Some(parts)
}
