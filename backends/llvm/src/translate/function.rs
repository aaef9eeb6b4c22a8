//! The blocks of a function, and the phis that their arguments become.

use tessir_engine::arena::SideTable;
use tessir_engine::*;
use tessir_llvm_dialects::llvm::{BlockAddressOp, BlockTagOp, FuncOp};

use super::Translator;
use super::raw::{self, Bb, Val};

/// The blocks in reverse post-order from the entry, and then in the same way from each that is left.
fn dominators_first(ir: &Body, region: Region) -> Vec<Block> {
    let mut order = Vec::new();
    let mut seen = SideTable::default();
    let mut path = Vec::new();
    for root in region.blocks(ir) {
        let start = order.len();
        path.extend(seen.insert(root, ()).is_none().then(|| (root, root.successors(ir))));
        while let Some((block, successors)) = path.last_mut() {
            match successors.find(|&next| seen.insert(next, ()).is_none()) {
                Some(next) => path.push((next, next.successors(ir))),
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
        order[start..].reverse();
    }
    order
}

/// A phi takes one value from each block, so a second branch to a block with arguments goes through a new one.
struct Detour {
    from: Op,
    position: usize,
    block: Bb,
    phis: Vec<Val>,
}

impl<'a> Translator<'a, '_> {
    /// The blocks of `function`, which are made unless the address of one has been needed before.
    fn blocks_of(&self, body: &'a Body, function: Val) -> impl Iterator<Item = (Block, Bb)> + use<'a> {
        let blocks = || body.roots().take(1).flat_map(|region| region.blocks(body));
        if raw::first_block(function).is_null() {
            for _ in blocks() {
                raw::append_block(self.cx(), function);
            }
        }
        let made = std::iter::successors(Some(raw::first_block(function)), |&block| {
            (!block.is_null()).then(|| raw::next_block(block))
        });
        blocks().zip(made)
    }

    /// Translates the blocks of `body` into `function`.
    pub(super) fn fill(&mut self, body: &'a Body, function: Val) -> Result {
        let Some(region) = body.roots().next() else { return Ok(()) };
        let outer = std::mem::replace(&mut self.ir, body);
        for (block, translated) in self.blocks_of(body, function) {
            self.blocks.insert(block, translated);
            self.builders.place(translated);
            for (arg, index) in block.args(body).zip(0..) {
                let value = if block.is_entry(body) {
                    raw::param(function, index)
                } else {
                    raw::phi(self.b(), self.type_of(arg)?)
                };
                self.values.insert(arg, value);
            }
        }
        let detours = self.add_detours(region, function)?;
        let mut ends = SideTable::default();
        for block in dominators_first(body, region) {
            self.builders.place(self.block(block));
            for op in block.ops(body) {
                self.set_location(op)?;
                self.op(op)?;
            }
            ends.insert(block, raw::current_block(self.b()));
        }
        self.connect(region, &detours, &ends)?;
        self.leave_function();
        self.ir = outer;
        Ok(())
    }

    fn add_detours(&mut self, region: Region, function: Val) -> Result<Vec<Detour>> {
        let ir = self.ir;
        let mut detours = Vec::new();
        let mut last_branch = SideTable::default();
        for from in region.blocks(ir).filter_map(|block| block.last(ir)) {
            for (position, target) in from.successors(ir).enumerate() {
                if !target.args(ir).is_empty() && last_branch.insert(target, from) == Some(from) {
                    let block = raw::append_block(self.cx(), function);
                    self.builders.place(block);
                    raw::set_location(self.b(), std::ptr::null_mut());
                    let phis =
                        target.args(ir).map(|arg| Ok(raw::phi(self.b(), self.type_of(arg)?))).collect::<Result<_>>()?;
                    self.set_location(from)?;
                    raw::branch(self.b(), self.block(target));
                    self.detours.insert((from, position), block);
                    detours.push(Detour { from, position, block, phis });
                }
            }
        }
        Ok(detours)
    }

    /// Gives the phis their values, from the last branch to the first as MLIR does.
    fn connect(&mut self, region: Region, detours: &[Detour], ends: &SideTable<Block, Bb>) -> Result {
        let ir = self.ir;
        for detour in detours.iter().rev() {
            for (arg, &phi) in detour.from.successor(ir, detour.position).args(ir).zip(&detour.phis) {
                raw::add_incoming(self.get(arg)?, phi, detour.block);
            }
        }
        let mut detours = detours.iter().rev().peekable();
        for block in std::iter::successors(region.last(ir), |block| block.prev(ir)) {
            let Some((op, &end)) = block.last(ir).zip(ends.get(block)) else { continue };
            for (position, target) in
                op.successors(ir).enumerate().rev().filter(|(_, target)| !target.args(ir).is_empty())
            {
                let branch = op
                    .interface::<Branch>(ir)
                    .ok_or_else(|| op.error(ir, "does not say what it passes to its successors"))?;
                let detour = detours.next_if(|detour| (detour.from, detour.position) == (op, position));
                let passed = op.operands(ir).slice((branch.operands)(ir, op, position));
                for (index, (arg, value)) in target.args(ir).zip(passed).enumerate() {
                    let phi = detour.map_or_else(|| self.get(arg), |detour| Ok(detour.phis[index]))?;
                    raw::add_incoming(phi, self.get(value)?, end);
                }
            }
        }
        self.detours.clear();
        Ok(())
    }

    fn block(&self, block: Block) -> Bb {
        *self.blocks.get(block).expect("all blocks of the function have been made")
    }

    /// The block that `op` branches to for its successor at `position`.
    pub(super) fn successor(&self, op: Op, position: usize) -> Bb {
        self.detours.get(&(op, position)).copied().unwrap_or_else(|| self.block(op.successor(self.ir, position)))
    }

    pub(super) fn tag_block(&mut self, op: BlockTagOp) -> Val {
        let block = raw::current_block(self.b());
        self.tagged.entry((raw::function_of(block), op.tag(self.ir).attr())).or_insert(block);
        std::ptr::null_mut()
    }

    pub(super) fn block_address(&mut self, op: BlockAddressOp) -> Result<Val> {
        let ir = self.ir;
        let address = op.block_addr(self.ir);
        let missing = || op.error(ir, "names no block of a function of this module");
        let (name, tag) = address.function(ir).zip(address.tag(ir)).ok_or_else(missing)?;
        let function = self.raw_symbol(*op, name)?;
        if !self.tagged.contains_key(&(function, tag.attr())) {
            let found =
                self.lookup(Attr::symbol(name)).filter(|found| found.op.is::<FuncOp>(found.ir)).ok_or_else(missing)?;
            let body = found.op.body(found.ir);
            for (block, translated) in self.blocks_of(body, function) {
                for tag in block.ops(body).filter_map(|op| op.cast::<BlockTagOp>(body)) {
                    self.tagged.entry((function, tag.tag(body).attr())).or_insert(translated);
                }
            }
        }
        Ok(raw::block_address(function, *self.tagged.get(&(function, tag.attr())).ok_or_else(missing)?))
    }
}
