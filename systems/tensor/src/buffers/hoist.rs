//! `--buffer-hoisting` and `--buffer-loop-hoisting`. Neither moves an allocation whose buffer may be freed already.

use smallvec::SmallVec;
use tessir_engine::analysis::Cycles;
use tessir_engine::interfaces::Loop;
use tessir_engine::*;

use super::aliases::{Aliases, Node};
use super::reach::{ANYWHERE, Depths, Reach, allocations, frees};

/// `--buffer-hoisting`.
pub static BUFFER_HOISTING: PassDef =
    PassDef::per_body("buffer-hoisting", "Move allocations out of the branches that their buffers leave", hoist);

/// `--buffer-loop-hoisting`.
pub static BUFFER_LOOP_HOISTING: PassDef = PassDef::per_body(
    "buffer-loop-hoisting",
    "Allocate once what each iteration of a loop allocates",
    hoist_from_loops,
);

/// A buffer that may flow into more memrefs than this stays where it is allocated.
const MOST_ALIASES: usize = 256;

fn hoist_from_loops(pass: &mut BodyContext<'_>) -> Result {
    let mut ops = allocations(pass.ir, |allocation| allocation.leaves_loops)?;
    ops.retain(|op| op.parent(pass.ir).is_some());
    if ops.is_empty() {
        return Ok(());
    }
    let cycles = pass.analysis::<Cycles>();
    let ir = &mut *pass.ir;
    let aliases = Aliases::new(ir)?;
    let depths = Depths::new(ir);
    let exits = depths.exits(ir, &aliases);
    for op in ops {
        let exit = exits.of(&aliases, op.result_at(ir, 0));
        let loop_left = |inner: &Op| {
            let repeater = inner.parent(ir)?;
            let is_sequential = !repeater.interface::<Loop>(ir)?.is_parallel;
            let is_invariant = op.operands(ir).all(|size| size.parent_region(ir) != inner.parent_region(ir));
            let runs_once = !cycles.contains(inner.block(ir)?);
            (is_sequential && is_invariant && runs_once && exit < depths.of_exit(ir, *inner)).then_some(repeater)
        };
        if let Some(outermost) = std::iter::successors(loop_left(&op), loop_left).last() {
            ir.move_op(op, Position::Before(outermost));
        }
    }
    Ok(())
}

fn hoist(pass: &mut BodyContext<'_>) -> Result {
    let mut ops = allocations(pass.ir, |allocation| allocation.leaves_branches)?;
    ops.retain(|op| op.block(pass.ir) != pass.ir.entry());
    if ops.is_empty() {
        return Ok(());
    }
    let cycles = pass.analysis::<Cycles>();
    let dominance = pass.analysis::<Dominance>();
    let ir = &mut *pass.ir;
    let aliases = Aliases::new(ir)?;
    let freed = Reach::new(ir, &aliases, |used, memref| if frees(ir, used.op, memref) { ANYWHERE } else { 0 });
    let mut targets = vec![SmallVec::<[Node; 2]>::new(); aliases.len()];
    for node in 0..aliases.len() {
        aliases.sources(node).for_each(|source| targets[source].push(node));
    }
    for op in ops {
        let buffer = op.result_at(ir, 0);
        let Some(base) = aliases.base_of(buffer).filter(|_| freed.of(&aliases, buffer) != ANYWHERE) else { continue };
        let Some(others) = downstream(&targets, base) else { continue };
        let blocks: Vec<Block> = others.iter().filter_map(|&node| aliases.value(node).parent_block(ir)).collect();
        let mut anchor = op;
        while !blocks.iter().all(|&block| dominates(ir, &dominance, anchor.block(ir), block))
            && let Some(earlier) = step_out(ir, &dominance, &cycles, anchor)
            && op.operands(ir).all(|size| dominance.value_dominates(ir, size, earlier, false))
        {
            anchor = earlier;
        }
        if anchor != op {
            ir.move_op(op, Position::Before(anchor));
        }
    }
    Ok(())
}

/// The bases that `base` may flow into, unless there are too many.
fn downstream(targets: &[SmallVec<[Node; 2]>], base: Node) -> Option<Vec<Node>> {
    let mut found = vec![base];
    let mut next = 0;
    while let Some(&node) = found.get(next) {
        next += 1;
        for &target in &targets[node] {
            if !found.contains(&target) {
                (found.len() < MOST_ALIASES).then(|| found.push(target))?;
            }
        }
    }
    Some(found.split_off(1))
}

/// Whether control reaches `block` only through `home`.
fn dominates(ir: &Body, dominance: &Dominance, home: Option<Block>, block: Block) -> bool {
    let Some(home) = home else { return true };
    let mut around = std::iter::successors(Some(block), |block| block.parent(ir)?.block(ir));
    let level = around.find(|outer| outer.region(ir) == home.region(ir));
    level.is_some_and(|level| level == home || dominance.block_dominates(home, level))
}

/// The last op before the block of `op` that is sure to run if that does, and runs at least as often.
fn step_out(ir: &Body, dominance: &Dominance, cycles: &Cycles, op: Op) -> Option<Op> {
    let block = op.block(ir).filter(|&block| !cycles.contains(block))?;
    if !block.is_entry(ir) {
        return dominance.immediate_dominator(block).filter(|&earlier| !cycles.contains(earlier))?.last(ir);
    }
    let parent = op.parent(ir)?;
    parent.interface::<RegionFlow>(ir).filter(|_| parent.interface::<Loop>(ir).is_none()).map(|_| parent)
}
