//! Putting a copy of a callee in the place of a call.

use tessir_engine::interned::LocationKind;
use tessir_engine::{
    Block, Body, Builder, Call, Context, HashSet, Inline, Location, Mapping, Op, Position, Snapshot, Traits, Value,
};

use super::plan::Inlining;

fn rules(ir: &Body, op: Op) -> Option<&Inline> {
    ir.view().interface(op.def(ir).dialect())
}

/// Makes the locations in `blocks` say that they were called from `caller`.
fn note_call_site(ir: &mut Body, blocks: &[Block], caller: Location) {
    let called = |ir: &Body, own: Location| Location::new(ir, LocationKind::CallSite(own, caller));
    let ops: Vec<Op> = blocks.iter().flat_map(|block| block.ops(ir)).flat_map(|op| op.walk(ir)).collect();
    let inner = ops.iter().flat_map(|op| op.local_regions(ir)).flat_map(|region| region.blocks(ir));
    let args: Vec<Value> = blocks[1..].iter().copied().chain(inner).flat_map(|block| block.args(ir)).collect();
    for op in ops {
        ir.set_location(op, called(ir, op.location(ir)));
    }
    for arg in args {
        ir.set_arg_location(arg, called(ir, arg.location(ir)));
    }
}

/// Replaces a planned call by a copy of `callee`, the snapshot of a function's region.
pub(super) fn inline_call(cx: &Context, ir: &mut Body, &Inlining { call, frame, .. }: &Inlining, callee: &Snapshot) {
    let region = call.parent_region(ir).expect("a planned call is in a region");
    let last = region.last(ir).expect("the call's region has a block");
    let location = call.location(ir);
    callee.append_to(ir, region, &mut Mapping::default());
    let blocks: Vec<Block> = std::iter::successors(last.next(ir), |block| block.next(ir)).collect();
    if location != Location::UNKNOWN {
        note_call_site(ir, &blocks, location);
    }
    let entry = blocks[0];
    if let Some(frame) = frame {
        let allocates = |&op: &Op| rules(ir, op).is_some_and(|rules| (rules.allocates_stack)(ir, op));
        let allocations = Vec::from_iter(entry.ops(ir).filter(allocates));
        let start = Position::start(ir, frame);
        let mut seen = HashSet::default();
        let sizes = allocations.iter().flat_map(|op| op.operands(ir)).filter_map(|size| size.defining_op(ir));
        let sizes: Vec<Op> = sizes.filter(|&size| seen.insert(size)).collect();
        sizes.into_iter().chain(allocations).for_each(|op| ir.move_op(op, start));
    }
    let arguments = (call.interface::<Call>(ir).expect("a planned call is a call").arguments)(ir, call);
    let arguments = call.operands(ir).slice(arguments).to_list();
    let returns = blocks.iter().filter_map(|block| block.last(ir)).filter(|op| op.has(ir, Traits::RETURN_LIKE));
    let returns: Vec<Op> = returns.collect();
    if let (&[exit], 1) = (&returns[..], blocks.len()) {
        ir.inline_block(entry, Position::Before(call), &arguments);
        let results = exit.operands(ir).to_list();
        ir.erase(exit);
        return ir.replace_op(call, &results);
    }
    let head = Position::Before(call).block(ir);
    let tail = ir.split_block(Position::Before(call));
    let results: Vec<Value> =
        call.results(ir).type_list().into_iter().map(|ty| ir.add_arg(tail, ty, location)).collect();
    for exit in returns {
        let branch = rules(ir, exit).and_then(|rules| rules.branch).expect("a planned callee's returns can branch");
        let values = exit.operands(ir).to_list();
        branch(&mut Builder::before(cx, ir, exit), &values, tail);
        ir.erase(exit);
    }
    blocks[1..].iter().for_each(|&block| ir.move_block_before(block, tail));
    ir.inline_block(entry, Position::End(head), &arguments);
    ir.replace_op(call, &results);
}
