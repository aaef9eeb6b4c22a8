//! Patterns of the ops that run at most one region once: `scf.if`, `scf.index_switch` and `scf.execute_region`.

use smallvec::SmallVec;
use tessir_engine::arena::{TypeList, ValueList};
use tessir_engine::*;

use super::{constant_bool, emit_bool};
use crate::arith::{SelectOp, XOrIOp};
use crate::cf::BranchOp;
use crate::regions::{inline_yielding, is_trivial, only_block, replace_by_block, terminator_of, yielded};
use crate::scf::{ExecuteRegionOp, IfOp, IndexSwitchOp, YieldOp};

/// The `x` of `x xor true`.
fn negated(ir: &Body, condition: Value) -> Option<Value> {
    let xor: XOrIOp = condition.defined_by(ir)?;
    constant_bool(ir, xor.rhs(ir))?.then(|| xor.lhs(ir))
}

/// Swaps the branches instead of negating the condition.
pub fn fold_negation(op: IfOp, f: &mut Folder<'_>) -> Option<Folded> {
    let blocks = [op.else_block(f)?, op.then_block(f)];
    let condition = negated(f, op.condition(f))?;
    f.set_operand(*op, 0, condition);
    for (index, block) in blocks.into_iter().enumerate() {
        let region = op.region(f, index);
        f.move_block_to_end(block, region);
    }
    Some(Folded::InPlace)
}

/// The values that each result has in the two branches.
fn alternatives(op: IfOp, ir: &Body) -> Option<SmallVec<[[Value; 2]; 4]>> {
    Some(yielded(ir, op.then_block(ir)).zip(yielded(ir, op.else_block(ir)?)).map(Into::into).collect())
}

fn is_defined_directly_in(ir: &Body, value: Value, op: IfOp) -> bool {
    value.parent_region(ir).and_then(|region| region.op(ir)) == Some(*op)
}

/// The blocks of `op` that run if `condition` holds and if it does not, where `op` tests that or its negation.
fn branches_on(ir: &Body, op: Op, condition: Value) -> Option<[Option<Block>; 2]> {
    let op: IfOp = op.cast(ir)?;
    let own = op.condition(ir);
    let then_block = Some(op.then_block(ir));
    let else_block = op.else_block(ir);
    let is_opposite = negated(ir, own) == Some(condition) || negated(ir, condition) == Some(own);
    if is_opposite { Some([else_block, then_block]) } else { (own == condition).then_some([then_block, else_block]) }
}

/// Merges a conditional with the one just before it, if that tests the same value or its negation.
pub fn combine_adjacent(second: IfOp, b: &mut Builder<'_>) -> Option<()> {
    /// A longer run is merged at once, as pair by pair takes quadratic time.
    const LONG_RUN: usize = 16;
    let first: IfOp = second.prev(b)?.cast(b)?;
    let condition = first.condition(b);
    let following = std::iter::successors(Some(*first), |op| op.next(b));
    let (mut ops, branches): (Vec<Op>, Vec<_>) =
        following.map_while(|op| Some((op, branches_on(b, op, condition)?))).unzip();
    ops.get(1)?;
    if ops.len() < LONG_RUN {
        ops.truncate(2);
    }
    let results: ValueList = ops.iter().flat_map(|op| op.results(b)).collect();
    let types: TypeList = results.iter().map(|result| result.ty(b)).collect();
    let combined = IfOp::build(b, &types, condition);
    for index in 0..2 {
        let region = combined.region(b, index);
        concatenate(b, region, branches[..ops.len()].iter().filter_map(|pair| pair[index]), &results);
    }
    for (old, new) in results.into_iter().zip(combined.results(b).to_list()) {
        b.replace_uses(old, new);
    }
    b.erase_ops(&ops);
    Some(())
}

/// Makes `blocks` the one block of `region`, which yields the values of all. In it, those stand for `results`.
fn concatenate(ir: &mut Body, region: Region, mut blocks: impl Iterator<Item = Block>, results: &[Value]) {
    let Some(head) = blocks.next() else { return };
    ir.move_block_to_end(head, region);
    let end = terminator_of(ir, head);
    let mut values = yielded(ir, head).to_list();
    blocks.for_each(|block| values.extend(inline_yielding(ir, block, Position::Before(end), &[])));
    ir.set_operands(end, &values);
    for (index, &result) in results.iter().enumerate() {
        ir.replace_uses_if(result, end.operand(ir, index), |ir, operand| is_within(ir, operand.op, region));
    }
}

fn is_within(ir: &Body, op: Op, region: Region) -> bool {
    op.parent_region(ir).is_some_and(|own| region.contains(ir, own))
}

/// Turns `if a { if b { ... } }` into `if a and b { ... }`, where neither has ops in its `else`.
pub fn combine_nested(outer: IfOp, b: &mut Builder<'_>) -> Option<()> {
    let block = outer.then_block(b);
    let inner: IfOp = block.first(b).filter(|first| first.next(b) == block.last(b))?.cast(b)?;
    if [outer, inner].iter().any(|op| op.else_block(b).is_some_and(|block| !is_trivial(b, block))) {
        return None;
    }
    let mut pairs = alternatives(outer, b).unwrap_or_default();
    let inner_pairs = alternatives(inner, b).unwrap_or_default();
    // A result that does not come from the inner op depends on the outer condition alone.
    let mut selected = SmallVec::<[usize; 4]>::new();
    for (index, pair) in pairs.iter_mut().enumerate() {
        if pair[0].defining_op(b) != Some(*inner) {
            selected.push(index);
            continue;
        }
        *pair = Some(inner_pairs[pair[0].position(b)]).filter(|inner_pair| inner_pair[1] == pair[1])?;
    }
    let condition = outer.condition(b);
    let inner_condition = inner.condition(b);
    let types = outer.results(b).type_list();
    // The inner condition may be poison where the outer one fails, and `arith.andi` would pass that on.
    let both = SelectOp::emit(b, condition, inner_condition, condition);
    let selects: ValueList =
        selected.iter().map(|&index| SelectOp::emit(b, condition, pairs[index][0], pairs[index][1])).collect();
    let combined = IfOp::build(b, &types, both);
    let blocks = [Some(inner.then_block(b)), outer.else_block(b).filter(|_| !pairs.is_empty())];
    take_branches(b, combined, blocks, &pairs);
    let mut results = combined.results(b).to_list();
    selected.into_iter().zip(selects).for_each(|(index, select)| results[index] = select);
    b.replace_op(*outer, &results);
    Some(())
}

/// Gives the new `op` its blocks, and makes them yield `pairs`.
fn take_branches(ir: &mut Body, op: IfOp, blocks: [Option<Block>; 2], pairs: &[[Value; 2]]) {
    for (index, block) in blocks.into_iter().enumerate() {
        if let Some(block) = block {
            ir.move_block_to_end(block, op.region(ir, index));
            ir.set_operands(terminator_of(ir, block), &pairs.iter().map(|pair| pair[index]).collect::<ValueList>());
        }
    }
}

/// The uses of `value` in `region`. The cost follows the number of its uses or of the region's ops, whichever is less.
fn uses_within(ir: &Body, value: Value, region: Region) -> SmallVec<[Use; 4]> {
    let ops = region.walk(ir).zip(value.uses(ir)).count();
    if value.uses(ir).nth(ops).is_none() {
        return value.uses(ir).filter(|operand| is_within(ir, operand.op, region)).collect();
    }
    let uses_in = |op: Op| {
        op.operands(ir).enumerate().filter(|operand| operand.1 == value).map(move |(index, _)| Use { op, index })
    };
    region.walk(ir).flat_map(uses_in).collect()
}

/// Inside each branch, the condition is a constant.
pub fn propagate_condition(op: IfOp, b: &mut Builder<'_>) -> Option<()> {
    let condition = Some(op.condition(b)).filter(|condition| condition.constant(b).is_none())?;
    let mut changed = None;
    for (region, holds) in [(op.then_region(b), true), (op.else_region(b), false)] {
        let uses = uses_within(b, condition, region);
        if !uses.is_empty() {
            let constant = emit_bool(b, holds);
            for operand in uses {
                b.set_operand(operand.op, operand.index, constant);
            }
            changed = Some(());
        }
    }
    changed
}

/// Turns each result that chooses between two values from outside into a select.
pub fn select_outer_values(op: IfOp, b: &mut Builder<'_>) -> Option<()> {
    let pairs = alternatives(op, b)?;
    let condition = op.condition(b);
    let stays = |ir: &Body, pair: &[Value; 2]| pair.iter().any(|&value| is_defined_directly_in(ir, value, op));
    let kept: SmallVec<[[Value; 2]; 4]> = pairs.iter().copied().filter(|pair| stays(b, pair)).collect();
    if kept.len() == pairs.len() {
        return None;
    }
    let select = |pair: &[Value; 2]| match *pair {
        _ if stays(b, pair) => None,
        [first, second] if first == second => Some(first),
        [first, second] => Some(SelectOp::emit(b, condition, first, second)),
    };
    let selects: SmallVec<[Option<Value>; 4]> = pairs.iter().map(select).collect();
    let (types, blocks): (TypeList, _) =
        (kept.iter().map(|pair| pair[0].ty(b)).collect(), [Some(op.then_block(b)), op.else_block(b)]);
    let new = IfOp::build(b, &types, condition);
    take_branches(b, new, blocks, &kept);
    let mut remaining = new.results(b);
    let results: ValueList = selects.into_iter().filter_map(|select| select.or_else(|| remaining.next())).collect();
    b.replace_op(*op, &results);
    Some(())
}

pub fn inline_taken_branch(op: IfOp, b: &mut Builder<'_>) -> Option<()> {
    match if constant_bool(b, op.condition(b))? { Some(op.then_block(b)) } else { op.else_block(b) } {
        Some(block) => replace_by_block(b, *op, block, &[]),
        None => b.erase(*op),
    }
    Some(())
}

/// Replaces a result that is the same in both branches, or is the condition, or is its negation.
pub fn forward_known_results(op: IfOp, b: &mut Builder<'_>) -> Option<()> {
    let condition = op.condition(b);
    let mut changed = None;
    for (result, [first, second]) in op.results(b).to_list().into_iter().zip(alternatives(op, b)?) {
        let known = match (constant_bool(b, first), constant_bool(b, second)) {
            _ if result.is_unused(b) => continue,
            _ if first == second => first,
            (Some(true), Some(false)) => condition,
            (Some(false), Some(true)) => {
                let all_ones = emit_bool(b, true);
                XOrIOp::emit(b, condition, all_ones)
            }
            _ => continue,
        };
        b.replace_uses(result, known);
        changed = Some(());
    }
    changed
}

pub fn inline_taken_case(op: IndexSwitchOp, b: &mut Builder<'_>) -> Option<()> {
    let selector = op.arg(b).constant_i64(b)?;
    let taken = op.cases(b).iter().position(|&case| case == selector).map_or(0, |case| case + 1);
    let block = only_block(b, op.region(b, taken));
    replace_by_block(b, *op, block, &[]);
    Some(())
}

/// Inlines a region of one block anywhere, and one of several blocks where its surroundings allow branches.
pub fn inline_execute_region(op: ExecuteRegionOp, b: &mut Builder<'_>) -> Option<()> {
    let region = Some(op.body_region(b)).filter(|_| !op.no_inline(b))?;
    if let Some(block) = region.single_block(b) {
        terminator_of(b, block).cast::<YieldOp>(b)?;
        replace_by_block(b, *op, block, &[]);
        return Some(());
    }
    // The body of a function is known by its terminators: the region of a module has none.
    let in_function = op.parent(b).is_none() && op.block(b)?.terminator(b).is_some();
    (in_function || op.parent(b)?.is::<ExecuteRegionOp>(b)).then_some(())?;
    // Each split moves the ops after it, so the later ones of the block go first.
    let later = std::iter::successors(Some(*op), |op| op.next(b)).filter_map(|op| op.cast::<ExecuteRegionOp>(b));
    let later: Vec<_> = later.filter(|op| !op.no_inline(b) && op.body_region(b).single_block(b).is_none()).collect();
    later.into_iter().rev().for_each(|op| op.inline_as_branches(&mut Builder::before(b.cx(), b, *op)));
    Some(())
}

impl ExecuteRegionOp {
    /// Splits the op's block around it, and links the region's blocks in with `cf.br`.
    pub fn inline_as_branches(self, b: &mut Builder<'_>) {
        let region = self.body_region(b);
        let after = Position::after(b, *self);
        let entry = only_block(b, region);
        let rest = b.split_block(after);
        let ends: SmallVec<[YieldOp; 4]> = region.blocks(b).filter_map(|block| block.last(b)?.cast(b)).collect();
        for end in ends {
            let values = end.values(b).to_list();
            BranchOp::build(&mut b.at(Position::Before(*end)), &values, rest);
            b.erase(*end);
        }
        b.inline_region_before(region, rest);
        BranchOp::build(&mut b.at(Position::Before(*self)), &[], entry);
        let location = self.location(b);
        let args: ValueList = self.results(b).type_list().into_iter().map(|ty| b.add_arg(rest, ty, location)).collect();
        b.replace_op(*self, &args);
    }
}
