//! Fusion of the part of a producer's range that the target has too.

use tessir_core_dialects::affine::ForOp;
use tessir_engine::*;

use super::{Pair, align};
use crate::affine::access::constants;
use crate::affine::dependence::check_parallel;
use crate::affine::loops::counter;
use crate::affine::touch::Aliasing;

/// The other parts are copies, so a source with more ops is not split.
const MAX_OPS: usize = 64;

/// Leaves the iterations of the source that lie before and after the target's range where they are.
pub fn fuse_part(cx: &Context, ir: &mut Body, pair: &Pair, link: [Op; 2], aliasing: &Aliasing) -> Option<()> {
    let Pair { source, target, .. } = *pair;
    let range = |op: ForOp| match op.constant_bounds(ir) {
        [Some(start), Some(end)] if op.step(ir) == 1 && start < end => Some([start, end]),
        _ => None,
    };
    let whole = range(source)?;
    let part = range(target)?;
    let is_part = whole != part && whole[0] <= part[0] && part[1] <= whole[1];
    (is_part && pair.link(true).is_some() && source.walk(ir).nth(MAX_OPS).is_none()).then_some(())?;
    check_parallel(ir, *source, counter(source, ir), aliasing).ok()?;
    set_range(ir, source, part);
    let Ok(plan) = align::plan(ir, pair, link, aliasing) else {
        set_range(ir, source, whole);
        return None;
    };
    for rest in [[whole[0], part[0]], [part[1], whole[1]]].into_iter().filter(|rest| rest[0] < rest[1]) {
        let copy = ir.clone_op(*source, Position::Before(*source), &mut Mapping::default());
        set_range(ir, ForOp::wrap(copy), rest);
    }
    plan.apply(cx, ir, source);
    Some(())
}

fn set_range(ir: &mut Body, op: ForOp, [start, end]: [i64; 2]) {
    op.set_bound(ir, false, &constants([start]));
    op.set_bound(ir, true, &constants([end]));
}
