//! Turning SPIR-V's constructs into `spirv.mlir.selection` and `spirv.mlir.loop`, innermost first.
//!
//! A region can be left only through its merge block, but SPIR-V lets a selection `break` or `continue`. Such an edge
//! goes to the merge block instead, with a flag, and a branch on that flag follows the op. Values that are used after
//! the construct become its results, and are undefined on the paths that do not define them.

use tessir_engine::arena::OpState;
use tessir_engine::{
    Attr, Block, Body, Branch, Builder, Dominance, HashMap, HashSet, Location, Mapping, Op, OpKind, Position, Region,
    Type, Use, Value,
};
use tessir_spirv_dialects::spirv::spec::StorageClass;
use tessir_spirv_dialects::spirv::*;

use super::{Inst, Result};

pub(super) struct Construct<'a> {
    pub(super) header: Block,
    pub(super) merge: Block,
    /// The continue block of a loop.
    pub(super) latch: Option<Block>,
    pub(super) control: Attr,
    /// The merge instruction.
    pub(super) inst: Inst<'a>,
    pub(super) location: Location,
}

impl Construct<'_> {
    fn blocks(&self) -> impl Iterator<Item = Block> {
        [self.header, self.merge].into_iter().chain(self.latch)
    }
}

/// The most blocks outside it that a construct can branch to: the merge blocks of a switch and a loop, and a continue
/// block.
const MOST_ESCAPES: usize = 3;

struct Structurizer {
    /// How many constructs that are still flat have a role for each block.
    pending: HashMap<Block, usize>,
    /// An order of the blocks in which dominators come first.
    ranks: HashMap<Block, (usize, usize)>,
    prologue: Position,
    /// A truth value, or with `None` the undefined value, of each type.
    constants: HashMap<(Type, Option<bool>), Value>,
}

/// Nests `constructs`, of which an outer one comes before those in it. The function's blocks are in reverse post-order.
pub(super) fn structurize(
    b: &mut Builder<'_>,
    entry: Block,
    prologue: Position,
    constructs: &[Construct<'_>],
) -> Result {
    let all = |ir: &Body| std::iter::successors(Some(entry), |block| block.next(ir)).collect::<Vec<_>>();
    let ranks = all(b).into_iter().zip(0..).map(|(block, rank)| (block, (rank, 0))).collect();
    let mut this = Structurizer { pending: HashMap::default(), ranks, prologue, constants: HashMap::default() };
    constructs.iter().flat_map(Construct::blocks).for_each(|block| *this.pending.entry(block).or_default() += 1);
    for construct in constructs.iter().rev() {
        construct.blocks().for_each(|block| *this.pending.entry(block).or_default() -= 1);
        b.location = construct.location;
        if !this.is_plain_exit(b, construct) {
            this.nest(b, construct)?;
        }
    }
    let blocks = all(b);
    // The dialect does not let a function's first block end in `spirv.Unreachable`.
    this.join_blocks(b, &blocks, |ir, block, next| {
        block != entry || !next.last(ir).is_some_and(|last| last.is::<UnreachableOp>(ir))
    });
    Ok(())
}

fn passed(ir: &Body, edge: Use) -> Vec<Value> {
    let range = edge.op.interface::<Branch>(ir).map_or(0..0, |branch| (branch.operands)(ir, edge.op, edge.index));
    edge.op.operands(ir).slice(range).collect()
}

fn redirect(ir: &mut Body, edge: Use, target: Block, values: &[Value]) {
    ir.set_successor(edge.op, edge.index, target);
    if let Some(set) = edge.op.interface::<Branch>(ir).map(|branch| branch.set_operands) {
        set(ir, edge.op, edge.index, values);
    }
}

fn edges(ir: &Body, block: Block) -> Vec<(Use, Block)> {
    block
        .last(ir)
        .into_iter()
        .flat_map(|op| op.successors(ir).enumerate().map(move |(index, target)| (Use { op, index }, target)))
        .collect()
}

fn outside_uses(ir: &Body, value: Value, region: Region) -> Vec<Use> {
    value.uses(ir).filter(|user| !user.op.parent_region(ir).is_some_and(|own| region.contains(ir, own))).collect()
}

impl Structurizer {
    fn is_pending(&self, block: Block) -> bool {
        self.pending.get(&block).is_some_and(|&count| count > 0)
    }

    fn constant(&mut self, b: &mut Builder<'_>, ty: Type, truth: Option<bool>) -> Value {
        let b = &mut b.at(self.prologue);
        *self.constants.entry((ty, truth)).or_insert_with(|| match truth {
            Some(truth) => ConstantOp::emit(b, ty, Attr::bool(truth)),
            None => UndefOp::emit(b, ty),
        })
    }

    /// `if (...) break;` needs no region: one conditional branch says it, once the block that only branches is gone.
    fn is_plain_exit(&self, b: &mut Builder<'_>, construct: &Construct<'_>) -> bool {
        let is_conditional =
            construct.latch.is_none() && construct.header.last(b).is_some_and(|last| last.is::<BranchConditionalOp>(b));
        let others: Vec<_> = edges(b, construct.header).into_iter().filter(|edge| edge.1 != construct.merge).collect();
        let (true, &[(edge, target)]) = (is_conditional, &others[..]) else { return false };
        if self.is_pending(target) {
            return true;
        }
        let forward = target
            .first(b)
            .and_then(|op| op.cast::<BranchOp>(b))
            .filter(|_| target.args(b).is_empty() && target.single_use(b).is_some());
        let Some(forward) =
            forward.filter(|forward| forward.target(b) != construct.merge && self.is_pending(forward.target(b)))
        else {
            return false;
        };
        let exit = forward.target(b);
        let values = forward.target_operands(b).to_list();
        redirect(b, edge, exit, &values);
        b.erase_blocks(&[target]);
        true
    }

    /// Splits the header, so that it stays outside and what it does goes into a new block.
    fn split_header(&mut self, b: &mut Builder<'_>, construct: &Construct<'_>) -> Block {
        let header = construct.header;
        let first = if construct.latch.is_some() { header.first(b) } else { header.last(b) };
        let head = b.split_block(first.map_or(Position::End(header), Position::Before));
        for old in header.args(b).to_list().into_iter().filter(|_| construct.latch.is_some()) {
            let ty = old.ty(b);
            let new = b.add_arg(head, ty, Location::UNKNOWN);
            b.replace_uses(old, new);
        }
        self.ranks.insert(head, self.ranks[&header]);
        head
    }

    /// The blocks of the construct in their order, and the blocks other than its merge block that they branch out to.
    fn members(&self, ir: &Body, construct: &Construct<'_>, head: Block) -> Result<(Vec<Block>, Vec<Block>)> {
        let mut members: Vec<_> =
            std::iter::once(head).chain(construct.latch.filter(|&latch| latch != construct.header)).collect();
        let mut seen = HashSet::from_iter(members.clone());
        let mut escapes = Vec::new();
        let mut next = 0;
        while let Some(&block) = members.get(next) {
            for target in block
                .successors(ir)
                .filter(|&target| target != construct.merge && target != construct.header && seen.insert(target))
            {
                if self.is_pending(target) { escapes.push(target) } else { members.push(target) }
            }
            next += 1;
        }
        for escape in escapes.iter() {
            seen.remove(escape);
        }
        let is_inside = |block: &Block| {
            block.is_live(ir)
                && block.region(ir) == head.region(ir)
                && block.predecessors(ir).all(|from| seen.contains(&from))
        };
        let repeats = members.iter().any(|block| block.successors(ir).any(|target| target == construct.header));
        if !members.iter().all(is_inside) || escapes.len() > MOST_ESCAPES || repeats != construct.latch.is_some() {
            return Err(construct
                .inst
                .error("starts a construct that is entered or left in a way that is not structured"));
        }
        members[1..].sort_by_key(|block| self.ranks[block]);
        Ok((members, escapes))
    }

    fn nest(&mut self, b: &mut Builder<'_>, construct: &Construct<'_>) -> Result {
        let header = construct.header;
        let def = if construct.latch.is_some() { LoopOp::DEF } else { SelectionOp::DEF };
        if construct.blocks().any(|block| !block.is_live(b) || block.parent(b).is_some()) {
            return Err(construct.inst.error("names a block that belongs to another construct"));
        }
        let head = self.split_header(b, construct);
        let (members, escapes) = self.members(b, construct, head)?;
        b.position = Position::End(header);
        // The results are known only at the end, so until then an op with none holds the region.
        let holder = b.build(&OpState::new(def));
        let region = holder.region(b, 0);
        if construct.latch.is_some() {
            let entry = b.append_block(region, &[]);
            let initial = header.args(b).to_list();
            BranchOp::build(&mut b.at(Position::End(entry)), &initial, head);
        }
        members.iter().for_each(|&block| b.move_block_to_end(block, region));
        let latch = construct.latch.map(|latch| self.place_latch(b, region, [header, head, latch], &members));
        let exits: Vec<_> = std::iter::once(construct.merge).chain(escapes).collect();
        let merge = self.gather_exits(b, region, &members, &exits);
        // A loop's header takes in only the block that tests its condition, and a selection's must stay as it is.
        let tests = |ir: &Body, block: Block| latch.is_some() && block.successors(ir).any(|next| next == merge);
        self.join_blocks(b, &members, |ir, block, next| {
            Some(next) != latch && next != head && next != merge && (block != head || tests(ir, next))
        });
        let exit_count = merge.args(b).len();
        let mut given: Vec<_> = merge.args(b).collect();
        let exported = self.export(b, region, merge, &mut given);
        MergeOp::build(&mut b.at(Position::End(merge)), &given);
        let types: Vec<_> = given.iter().map(|value| value.ty(b)).collect();
        let op = b.build(&OpState::new(def).results(&types).props(&[Some(construct.control)]));
        let own = op.region(b, 0);
        let results = op.results(b).to_list();
        b.move_blocks(region, own);
        b.erase(holder);
        for (users, &result) in exported.iter().zip(&results[exit_count..]) {
            users.iter().for_each(|user| b.set_operand(user.op, user.index, result));
        }
        self.dispatch(b, header, &exits, &results);
        Ok(())
    }

    /// Points the back edges at the new header, and returns the continue block, now the last of the region.
    fn place_latch(
        &mut self,
        b: &mut Builder<'_>,
        region: Region,
        [header, head, mut latch]: [Block; 3],
        members: &[Block],
    ) -> Block {
        let mut target = head;
        if latch == header {
            let types = head.args(b).type_list();
            latch = b.append_block(region, &types);
            let carried = latch.args(b).to_list();
            BranchOp::build(&mut b.at(Position::End(latch)), &carried, head);
            target = latch;
        }
        for (edge, _) in
            members.iter().flat_map(|&block| edges(b, block)).filter(|edge| edge.1 == header).collect::<Vec<_>>()
        {
            b.set_successor(edge.op, edge.index, target);
        }
        b.move_block_to_end(latch, region);
        latch
    }

    /// Makes the merge block, and leads every edge to one of `exits` there. It takes the arguments of the first exit,
    /// and then a flag and the arguments of each other.
    fn gather_exits(&mut self, b: &mut Builder<'_>, region: Region, members: &[Block], exits: &[Block]) -> Block {
        let flag = |index: usize| (index > 0).then_some(Type::I1);
        let types: Vec<_> = exits
            .iter()
            .enumerate()
            .flat_map(|(index, exit)| flag(index).into_iter().chain(exit.args(b).types()))
            .collect();
        let merge = b.append_block(region, &types);
        for (edge, target) in
            members.iter().flat_map(|&block| edges(b, block)).filter(|edge| exits.contains(&edge.1)).collect::<Vec<_>>()
        {
            let mut values = Vec::new();
            for (index, &exit) in exits.iter().enumerate() {
                values.extend(flag(index).map(|ty| self.constant(b, ty, Some(exit == target))));
                match exit == target {
                    true => values.extend(passed(b, edge)),
                    false => values.extend(exit.args(b).type_list().into_iter().map(|ty| self.constant(b, ty, None))),
                }
            }
            redirect(b, edge, merge, &values);
        }
        merge
    }

    /// Ends `block` with branches to the exit whose flag is set among `results`, or else to the first.
    fn dispatch(&mut self, b: &mut Builder<'_>, mut block: Block, exits: &[Block], results: &[Value]) {
        let (merged, mut rest) = results.split_at(exits[0].args(b).len());
        for (index, &exit) in exits.iter().enumerate().skip(1) {
            let (flag, values);
            flag = rest[0];
            (values, rest) = rest[1..].split_at(exit.args(b).len());
            let next = b.split_block(Position::End(block));
            self.ranks.insert(next, (self.ranks[&block].0, index));
            BranchConditionalOp::build(&mut b.at(Position::End(block)), flag, values, &[], exit, next);
            block = next;
        }
        BranchOp::build(&mut b.at(Position::End(block)), merged, exits[0]);
    }

    /// Appends to each of `blocks` the later blocks that only it leads to, where `allows` agrees.
    fn join_blocks(&self, ir: &mut Body, blocks: &[Block], allows: impl Fn(&Body, Block, Block) -> bool) {
        for &block in blocks {
            while let Some(branch) = block.is_live(ir).then(|| block.last(ir)?.cast::<BranchOp>(ir)).flatten() {
                let next = branch.target(ir);
                let values = branch.target_operands(ir).to_list();
                let is_later = self.ranks.get(&next) > self.ranks.get(&block)
                    && values.iter().all(|value| value.owner_block(ir) != Some(next));
                if next.single_use(ir).is_none() || !is_later || !allows(ir, block, next) {
                    break;
                }
                ir.erase(*branch);
                ir.inline_block(next, Position::End(block), &values);
            }
        }
    }

    /// Adds to `given` each value of `region` that is used outside it, and returns those uses.
    fn export(&mut self, b: &mut Builder<'_>, region: Region, merge: Block, given: &mut Vec<Value>) -> Vec<Vec<Use>> {
        let ops: Vec<_> = region.ops(b).collect();
        ops.iter().rev().for_each(|&op| repeat_outside(b, op, region));
        let args = region.blocks(b).flat_map(|block| block.args(b));
        let values =
            args.chain(ops.iter().flat_map(|op| op.results(b))).map(|value| (value, outside_uses(b, value, region)));
        let (values, uses): (Vec<_>, Vec<_>) = values.filter(|(_, uses)| !uses.is_empty()).unzip();
        if values.is_empty() {
            return uses;
        }
        let dominance = Dominance::of_regions(b, [region]);
        let incoming = merge.uses(b).collect::<Vec<_>>();
        let mut added = vec![Vec::new(); incoming.len()];
        for value in values {
            let ty = value.ty(b);
            let home = value.parent_block(b);
            let reaches = |ir: &Body, edge: &Use| {
                home.zip(edge.op.block(ir)).is_some_and(|(home, from)| dominance.block_dominates(home, from))
            };
            if incoming.iter().all(|edge| reaches(b, edge)) {
                given.push(value);
                continue;
            }
            given.push(b.add_arg(merge, ty, Location::UNKNOWN));
            for (edge, added) in incoming.iter().zip(&mut added) {
                added.push(if reaches(b, edge) { value } else { self.constant(b, ty, None) });
            }
        }
        for (&edge, added) in incoming.iter().zip(added) {
            let values = [passed(b, edge), added].concat();
            redirect(b, edge, merge, &values);
        }
        uses
    }
}

/// A logical pointer or an image cannot pass through a phi, so the op that makes one is repeated at each use outside.
fn repeat_outside(ir: &mut Body, op: Op, region: Region) {
    let Some(result) = op.results(ir).get(0) else { return };
    let is_repeatable = match SpirvType::of(ir, result.ty(ir)) {
        Some(SpirvType::Pointer(_, class)) => {
            class != StorageClass::PhysicalStorageBuffer
                && (op.is::<AccessChainOp>(ir) || op.is::<CopyObjectOp>(ir) || op.is::<ImageTexelPointerOp>(ir))
        }
        Some(SpirvType::Image(_) | SpirvType::SampledImage(_)) => {
            op.is::<LoadOp>(ir) || op.is::<ImageOp>(ir) || op.is::<CopyObjectOp>(ir)
        }
        _ => false,
    };
    for user in if is_repeatable { outside_uses(ir, result, region) } else { Vec::new() } {
        let copy = ir.clone_op(op, Position::Before(user.op), &mut Mapping::default()).result_at(ir, 0);
        ir.set_operand(user.op, user.index, copy);
    }
}
