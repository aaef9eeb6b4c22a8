//! Steps that the rewrites of ops with regions share. All take verified ops that are not isolated.

use smallvec::SmallVec;
use tessir_engine::arena::{OpState, ValueList, Values};
use tessir_engine::flow::RegionEdge;
use tessir_engine::*;

/// The block of a region that has exactly one.
#[track_caller]
pub fn only_block(ir: &Body, region: Region) -> Block {
    region.entry(ir).expect("a verified op has this block")
}

/// The op that ends `block`.
#[track_caller]
pub fn terminator_of(ir: &Body, block: Block) -> Op {
    block.last(ir).expect("a verified block has a terminator")
}

/// The operands of the op that ends `block`.
pub fn yielded(ir: &Body, block: Block) -> Values<'_> {
    terminator_of(ir, block).operands(ir)
}

/// Whether `block` holds nothing but its terminator.
pub fn is_trivial(ir: &Body, block: Block) -> bool {
    block.first(ir) == block.last(ir)
}

/// Moves the ops of `block` to `position`, with `args` for its arguments. Erases its terminator, and returns the
/// operands that this had.
pub fn inline_yielding(ir: &mut Body, block: Block, position: Position, args: &[Value]) -> ValueList {
    let terminator = terminator_of(ir, block);
    ir.inline_block(block, position, args);
    let values = terminator.operands(ir).to_list();
    ir.erase(terminator);
    values
}

/// Replaces `op` by one run of `block`, one of its own.
pub fn replace_by_block(ir: &mut Body, op: Op, block: Block, args: &[Value]) {
    let values = inline_yielding(ir, block, Position::Before(op), args);
    ir.replace_op(op, &values);
}

/// Builds a copy of `op` with results of other types just before it, and moves its regions there.
pub fn with_results(b: &mut Builder<'_>, op: Op, types: &[Type]) -> Op {
    let operands = op.operands(b).to_list();
    let props = SmallVec::<[Option<Attr>; 8]>::from_slice(op.props(b));
    let state = OpState::new(op.def(b)).operands(&operands).results(types).props(&props).attrs(op.attr_dict(b));
    let count = op.regions(b).len();
    let new = b.at(Position::Before(op)).build(&state.regions(count));
    for index in 0..count {
        let from = op.region(b, index);
        let to = new.region(b, index);
        b.move_blocks(from, to);
    }
    new
}

/// Checks that what `op` passes on has the `expected` types. `from` and `to` name the two ends for the error.
pub(crate) fn check_passed(
    ir: &Body,
    op: Op,
    (from, found): (&str, Values<'_>),
    (to, expected): (&str, Values<'_>),
) -> Result {
    if found.types().eq(expected.types()) {
        return Ok(());
    }
    let found = ir.type_list_text(&found.type_list());
    let expected = ir.type_list_text(&expected.type_list());
    Err(op.error(ir, format_args!("has {from} of types {found}, which must match its {to}, {expected}")))
}

/// Checks that the first `count` arguments of `block` are counters of type `ty`, and returns the others.
pub(crate) fn check_counters(ir: &Body, op: Op, block: Block, count: usize, ty: Type) -> Result<Values<'_>> {
    let args = block.args(ir);
    if args.len() >= count && args.types().take(count).all(|own| own == ty) {
        return Ok(args.slice(count..));
    }
    let ty = ty.display(ir);
    let found = ir.type_list_text(&args.type_list());
    Err(op.error(
        ir,
        format_args!("needs a body whose first {count} arguments are counters of type {ty}, but it takes {found}"),
    ))
}

/// Erases the second region of a conditional, if that does nothing.
pub(crate) fn remove_empty_else(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let block = op.region(b, 1).entry(b).filter(|&block| op.results(b).is_empty() && is_trivial(b, block))?;
    b.erase_blocks(&[block]);
    // An edit of the op itself makes the driver look at it again.
    let attrs = op.attr_dict(b);
    b.set_attr_dict(op, attrs);
    Some(())
}

/// The flow of an op that runs its one region once, and has the values that this yields.
pub(crate) const ONCE: RegionFlow =
    RegionFlow::new(|ir, op, from, _, report| choice_edges(ir, op, from, Some(0), report));

pub(crate) fn all_operands(ir: &Body, op: Op) -> std::ops::Range<usize> {
    0..op.operands(ir).len()
}

/// The edges of an op that runs one of its regions, `taken` if that is known, and has the values that this yields.
pub(crate) fn choice_edges(
    ir: &Body,
    op: Op,
    from: Option<Op>,
    taken: Option<usize>,
    report: &mut dyn FnMut(RegionEdge),
) {
    match from {
        Some(exit) if exit.has(ir, Traits::RETURN_LIKE) => report(RegionEdge::EXIT.passing(all_operands(ir, exit), 0)),
        Some(_) => report(RegionEdge::EXIT),
        None => {
            for index in taken.map_or(0..op.regions(ir).len(), |index| index..index + 1) {
                report(if op.region(ir, index).is_empty(ir) { RegionEdge::EXIT } else { RegionEdge::enter(index) });
            }
        }
    }
}

/// The edges of a loop with one counter, which carries the operands from `first_init` on.
pub(crate) fn loop_edges(
    ir: &Body,
    op: Op,
    from: Option<Op>,
    first_init: usize,
    trip_count: Option<u64>,
    report: &mut dyn FnMut(RegionEdge),
) {
    let carried = from.map_or(first_init..op.operands(ir).len(), |exit| all_operands(ir, exit));
    if trip_count.is_none_or(|count| count > u64::from(from.is_some())) {
        report(RegionEdge::enter(0).passing(carried.clone(), 1));
    }
    if from.is_some() || trip_count.is_none_or(|count| count == 0) {
        report(RegionEdge::EXIT.passing(carried, 0));
    }
}
