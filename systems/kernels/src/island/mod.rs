//! Finds *islands*: runs of ops in one block that have formulas, and whose tensors nothing else reads in between. Each
//! becomes a program of kernels, and one call of it.

mod device;
mod import;
mod payload;
mod replace;
mod sharing;
mod structured;
mod support;
mod views;

use indexmap::{IndexMap, IndexSet};
use tessir_core_dialects::{affine, cf, scf};
use tessir_engine::interfaces::Loop;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::FillOp;
use tessir_tensor_dialects::tensor::DimOp;

use self::support::Known;
use crate::formula::Size;
use crate::plan::{Program, Target};

/// An op in a loop that has fewer iterations than this is likely a tile of a schedule, and stays as it is.
const LEAST_WORK_IN_LOOP: i64 = 1 << 15;

/// The ops of an island, in order. A `tensor.dim` of one of its tensors is not [`Known`].
type Members = IndexMap<Op, Option<Known>>;

/// Takes a program and the types that its call passes, and gives the name under which it will be defined.
pub(crate) type Define<'a> = dyn FnMut(Program, &[Type]) -> Ident + 'a;

/// Replaces the islands of the function whose body is `ir`.
pub(crate) fn replace_all(cx: &Context, ir: &mut Body, target: Target<'_>, define: &mut Define<'_>) {
    let Some(region) = ir.entry().and_then(|entry| entry.region(ir)) else { return };
    let mut blocks: Vec<(Block, bool)> = reachable(ir, region).map(|block| (block, false)).collect();
    while let Some((block, is_in_loop)) = blocks.pop() {
        let mut members = Members::default();
        let mut asserts = false;
        for op in block.ops(ir).collect::<Vec<_>>() {
            let can_run = |known: &Option<Known>| match target {
                Target::Processor(_) => true,
                Target::Device(device) => known.is_none() || device.can_run(ir, op),
            };
            if let Some(known) = as_member(ir, op, &members, is_in_loop).filter(can_run) {
                members.insert(op, known);
                asserts |= matches!(known, Some(Known::Structured(op)) if payload::has_asserts(ir, op));
            } else if !members.is_empty() && (ends_island(ir, op, &members) || asserts && !op.is_pure(ir)) {
                asserts = false;
                replace::replace(&mut Builder::before(cx, ir, op), &std::mem::take(&mut members), target, define);
            }
            if op.is_live(ir) && [&scf::DIALECT, &affine::DIALECT].contains(&op.def(ir).dialect()) {
                let repeats = is_in_loop || op.interface::<Loop>(ir).is_some();
                blocks.extend(op.regions(ir).flat_map(|region| reachable(ir, region)).map(|block| (block, repeats)));
            }
        }
    }
}

/// The blocks of `region` that control can get to. In the others an op may use its own result.
fn reachable(ir: &Body, region: Region) -> impl Iterator<Item = Block> + use<> {
    let mut found: IndexSet<Block> = region.entry(ir).into_iter().collect();
    let mut visited = 0;
    while let Some(block) = found.get_index(visited) {
        found.extend(block.last(ir).into_iter().flat_map(|end| end.successors(ir)));
        visited += 1;
    }
    found.into_iter()
}

fn is_from(ir: &Body, value: Value, members: &Members) -> bool {
    value.defining_op(ir).and_then(|op| members.get(&op)).is_some_and(Option::is_some)
}

/// What `op` is to the island, if it joins that.
fn as_member(ir: &Body, op: Op, members: &Members, is_in_loop: bool) -> Option<Option<Known>> {
    let goes_on = op.operands(ir).any(|operand| is_from(ir, operand, members));
    if let Some(dim) = op.cast::<DimOp>(ir) {
        let rank = dim.source(ir).ty(ir).shape(ir)?.len() as i64;
        return (goes_on && (0..rank).contains(&dim.index(ir).constant_i64(ir)?)).then_some(None);
    }
    let known = Known::of(ir, op)?;
    let starts = match known {
        Known::Structured(op) if is_in_loop => {
            let typical = |size: i64| if size == DYNAMIC { Size::TYPICAL } else { size };
            op.static_ranges(ir).into_iter().map(typical).fold(1, i64::saturating_mul) >= LEAST_WORK_IN_LOOP
        }
        Known::Structured(_) | Known::Pad(_) | Known::Concat(_) => !is_in_loop,
        // Bufferization inserts into any other tensor without copying that.
        Known::Insertion(op) => {
            let dest = op.dest(ir);
            let starts = !is_in_loop && support::repeatable(ir, dest).is_some();
            return (starts || is_from(ir, dest, members) && views::goes_on_inserting(ir, op)).then_some(Some(known));
        }
        Known::View(_) | Known::Source(_) => false,
    };
    (goes_on || starts && !op.is::<FillOp>(ir)).then_some(Some(known))
}

/// Whether the island must have run before `op`, which is no member.
fn ends_island(ir: &Body, op: Op, members: &Members) -> bool {
    let can_go_first = op.is::<FillOp>(ir) || op.regions(ir).len() == 0;
    let is_silent = op.has_no_effects(ir) || op.is::<cf::AssertOp>(ir);
    let reads_island = op.operands(ir).any(|operand| is_from(ir, operand, members));
    reads_island || !can_go_first || !is_silent || op.next(ir).is_none()
}
