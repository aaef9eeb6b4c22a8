//! `--control-flow-sink`: work that only one branch of a conditional needs moves into that branch.

use tessir_engine::arena::{Column, Component};
use tessir_engine::interfaces::NeedsAffineScope;
use tessir_engine::*;

/// Moves each op without effects into the region of a choice that holds all its uses.
pub static CONTROL_FLOW_SINK: PassDef =
    PassDef::per_body("control-flow-sink", "Move ops into the conditional regions that alone use them", run);

/// An op with more levels of regions stays. Otherwise a chain of conditionals would become a nest as deep as it is
/// long.
const DEEPEST_MOVED: usize = 16;

fn nests_at_most(ir: &Body, op: Op, levels: usize) -> bool {
    let mut inner = op.local_regions(ir).flat_map(|region| region.ops(ir));
    inner.all(|op| levels > 0 && nests_at_most(ir, op, levels - 1))
}

fn run(pass: &mut BodyContext<'_>) -> Result {
    let ir = &mut *pass.ir;
    let is_choice =
        |op: &Op| op.local_regions(ir).len() > 0 && op.interface::<RegionFlow>(ir).is_some_and(|flow| flow.is_choice);
    let regions: Vec<Region> = ir.walk_post_order().filter(is_choice).flat_map(|op| op.local_regions(ir)).collect();
    if regions.is_empty() {
        return Ok(());
    }
    let affine = ir.walk().filter(|&op| needs_affine_scope(ir, op)).collect();
    mark_affine(ir, affine);
    let sunk = regions.into_iter().map(|region| fill(ir, region)).sum();
    pass.count("num-sunk", sunk);
    Ok(())
}

/// The users of an op, and how many of them are known to be inside a region. Sinking changes no uses, and takes
/// nothing out of the region being filled, so each user is passed once for a region.
struct Users {
    all: Vec<Op>,
    region: Region,
    inside: usize,
}

impl Component for Users {
    type On = Op;
    const IS_SCRATCH: bool = true;
}

/// Marks the entry of a region that holds an op which [needs an affine scope](NeedsAffineScope), at any depth.
struct HoldsAffine;

impl Component for HoldsAffine {
    type On = Block;
    const IS_SCRATCH: bool = true;
}

fn needs_affine_scope(ir: &Body, op: Op) -> bool {
    op.is_registered(ir) && ir.view().interface::<NeedsAffineScope>(op.def(ir).dialect()).is_some()
}

/// Marks the regions around each of `ops`.
fn mark_affine(ir: &mut Body, ops: Vec<Op>) {
    for op in ops {
        let mut around = op.parent_region(ir);
        while let Some(region) = around
            && let Some(entry) = region.entry(ir)
            && ir.set_component(entry, HoldsAffine).is_none()
        {
            around = region.parent(ir);
        }
    }
}

/// Returns how many ops it moved into `region`.
fn fill(ir: &mut Body, region: Region) -> usize {
    let Some(entry) = region.entry(ir) else { return 0 };
    let mut pending = region.ops(ir).collect::<Vec<_>>();
    let mut sunk = 0;
    while let Some(user) = pending.pop() {
        for index in 0..user.operands(ir).len() {
            let Some(op) = user.operand(ir, index).defining_op(ir) else { continue };
            if op.parent_region(ir) != Some(region) && is_used_only_in(ir, op, region) && can_move(ir, op, region) {
                ir.move_op(op, Position::start(ir, entry));
                let affine = op.walk(ir).filter(|&inner| needs_affine_scope(ir, inner)).collect();
                mark_affine(ir, affine);
                pending.push(op);
                sunk += 1;
            }
        }
    }
    sunk
}

fn is_used_only_in(ir: &mut Body, op: Op, region: Region) -> bool {
    let is_inside = |ir: &Body, user: Op| user.parent_region(ir).is_some_and(|own| region.contains(ir, own));
    if users_of(ir, op).nth(4).is_none() {
        return users_of(ir, op).all(|user| is_inside(ir, user));
    }
    ir.update_column(|ir, column: &mut Column<Users>| {
        let mut users =
            column.remove(op).unwrap_or_else(|| Users { all: users_of(ir, op).collect(), region, inside: 0 });
        if std::mem::replace(&mut users.region, region) != region {
            users.inside = 0;
        }
        users.inside += users.all[users.inside..].iter().take_while(|&&user| is_inside(ir, user)).count();
        let are_all_inside = users.inside == users.all.len();
        column.insert(ir, op, users);
        are_all_inside
    })
}

fn users_of(ir: &Body, op: Op) -> impl Iterator<Item = Op> {
    op.results(ir).flat_map(move |result| result.users(ir))
}

fn can_move(ir: &Body, op: Op, region: Region) -> bool {
    let may_be_symbol = || {
        op.parent(ir).is_none_or(|parent| parent.has(ir, Traits::AFFINE_SCOPE))
            && !op.has(ir, Traits::CONSTANT)
            && op.results(ir).types().any(|ty| ty.is_index() || ty.is_memref(ir) || ty.is_tensor(ir))
    };
    let is_pinned = op.has(ir, Traits::TERMINATOR)
        || op.has(ir, Traits::SYMBOL)
        || region.entry(ir).is_some_and(|entry| ir.column::<HoldsAffine>().contains(entry)) && may_be_symbol();
    !is_pinned
        && nests_at_most(ir, op, DEEPEST_MOVED)
        && op.has_no_effects(ir)
        && !op.walk(ir).any(|inner| inner.has(ir, Traits::CONVERGENT))
        && region.op(ir).is_some_and(|choice| !op.contains(ir, choice))
}
