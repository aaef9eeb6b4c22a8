//! `--scf-parallel-loop-fusion`.

use tessir_core_dialects::mixed;
use tessir_core_dialects::scf::{self, ParallelOp, ReduceOp};
use tessir_engine::*;

use crate::affine::alias::Arguments;
use crate::affine::dependence::{Meeting, Nest, check_pairs};
use crate::affine::loops::decline;
use crate::affine::touch::{Aliasing, touches};

/// Fuses each `scf.parallel` with the next one over the same range, if iterations depend only on their like.
pub static SCF_PARALLEL_LOOP_FUSION: PassDef =
    PassDef::per_body("scf-parallel-loop-fusion", "Fuse adjacent scf.parallel loops", run)
        .builds(&[&scf::DIALECT])
        .brings(crate::bounds::extensions);

/// A loop with more ops is not fused further, as each fusion looks at all of them.
const MAX_OPS: usize = 1 << 10;

fn run(pass: &mut BodyContext<'_>) -> Result {
    let aliasing = Aliasing::new(Arguments::of(pass));
    let loops: Vec<ParallelOp> = pass.ir.walk_post_order().filter_map(|op| op.cast(pass.ir)).collect();
    for second in loops {
        let ir = &*pass.ir;
        let mut earlier = std::iter::successors(second.prev(ir), |op| op.prev(ir));
        let nearest = earlier.find(|op| op.is::<ParallelOp>(ir) || !op.has_no_effects(ir));
        let Some(first) = nearest.and_then(|op| op.cast(ir)) else { continue };
        match check(ir, first, second, &aliasing) {
            Ok(()) => fuse(&mut Builder::before(pass.cx(), pass.ir, *second), first, second),
            Err(reason) => decline(pass, *second, format_args!("is not fused with the loop before it: {reason}")),
        }
    }
    Ok(())
}

fn check(ir: &Body, first: ParallelOp, second: ParallelOp, aliasing: &Aliasing) -> Result<(), String> {
    let loops = [first, second];
    let [left, right] = loops.map(|op| {
        op.lower_bounds(ir).chain(op.upper_bounds(ir)).chain(op.steps(ir)).map(Into::into).collect::<Vec<_>>()
    });
    if !mixed::are_same(ir, &left, &right) {
        return Err("their ranges differ".into());
    }
    if first.walk(ir).nth(MAX_OPS).is_some() {
        return Err("that one is too large".into());
    }
    let is_early = |user: Op| {
        let holder = std::iter::once(user).chain(user.ancestors(ir)).find(|op| op.block(ir) == second.block(ir));
        holder.is_some_and(|holder| !second.is_before(ir, holder))
    };
    if first.results(ir).flat_map(|result| result.users(ir)).any(is_early) {
        return Err("a result of that one is needed first".into());
    }
    let counters = loops.map(|op| op.body_block(ir).args(ir).to_list());
    let touches = loops.map(|op| touches(ir, *op));
    let nests = [0, 1].map(|side| Nest { root: *loops[side], counters: &counters[side], touches: &touches[side] });
    check_pairs(ir, nests, aliasing, |_, _| false, Meeting::may_differ).map_err(|obstacle| obstacle.to_string())
}

fn fuse(b: &mut Builder<'_>, first: ParallelOp, second: ParallelOp) {
    let loops = [first, second];
    let ends = loops.map(|op| op.reduce_op(b));
    let body = second.body_block(b);
    let counters = body.args(b).to_list();
    let start = Position::start(b, body);
    let first_body = first.body_block(b);
    b.inline_block(first_body, start, &counters);
    let inits: Vec<Value> = loops.iter().flat_map(|op| op.inits(b)).collect();
    let types: Vec<Type> = inits.iter().map(|init| init.ty(b)).collect();
    let [lower, upper, steps] =
        [second.lower_bounds(b), second.upper_bounds(b), second.steps(b)].map(|list| list.to_list());
    let fused = ParallelOp::build(b, &types, &lower, &upper, &steps, &inits);
    let attrs = second.attr_dict(b).filter(|&attrs| first.attr_dict(b) == Some(attrs));
    b.set_attr_dict(*fused, attrs);
    let values: Vec<Value> = ends.iter().flat_map(|end| end.operands(b)).collect();
    let end = ReduceOp::build(&mut b.at(Position::End(body)), &values, values.len());
    let combiners: Vec<Region> = ends.iter().flat_map(|end| end.regions(b)).collect();
    for (index, combiner) in combiners.into_iter().enumerate() {
        let region = end.region(b, index);
        b.move_blocks(combiner, region);
    }
    b.erase_ops(&ends.map(|end| *end));
    let region = fused.body_region(b);
    b.move_block_to_end(body, region);
    let results = fused.results(b).to_list();
    let (early, late) = results.split_at(first.results(b).len());
    b.replace_op(*first, early);
    b.replace_op(*second, late);
}
