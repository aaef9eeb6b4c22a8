//! Writing control flow: regions become SPIR-V's constructs, and block arguments become `OpPhi`s.
//!
//! A block of the IR becomes several of SPIR-V if it holds a selection or loop, so a phi names the label that is
//! current when the branch is written. In a shader, control flow that is not structured is an error.

use tessir_engine::{Attr, Block, Branch, Diagnostic, HashMap, HashSet, Op, OpKind, Region, Result};
use tessir_spirv_dialects::spirv::{
    BranchConditionalOp, BranchOp, Enumerant, LoopOp, MergeOp, SelectionOp, SwitchOp, spec,
};

use super::Section;
use super::function::FunctionWriter;
use crate::order::reverse_post_order;

/// The blocks of a region that have a role. A function has none.
#[derive(Clone, Copy, Default)]
struct Construct {
    /// The block whose branch follows the merge instruction.
    header: Option<Block>,
    /// The continue block of a loop.
    latch: Option<Block>,
    merge: Option<Block>,
    control: u32,
}

impl FunctionWriter<'_, '_> {
    fn label(&mut self, block: Block) -> u32 {
        *self.labels.entry(block).or_insert_with(|| self.module.new_id())
    }

    fn start(&mut self, label: u32) {
        self.starts.push((label, self.module.sections[Section::Code as usize].len()));
        self.line = None;
    }

    /// Branches to a new block, and starts it.
    fn split(&mut self) -> Result {
        let label = self.module.new_id();
        self.emit(spec::Op::Branch, &[label]).map(|()| self.start(label))
    }

    pub(super) fn function_body(&mut self, region: Region) -> Result {
        let Some(entry) = region.entry(self.ir) else { return Ok(()) };
        let label = self.label(entry);
        self.start(label);
        self.blocks(entry, Construct::default())
    }

    fn construct(&mut self, op: Op) -> Result {
        let ir = self.ir;
        let region = op.region(self.ir, 0);
        let (Some(entry), merge) = (region.entry(ir), region.last(ir)) else { return Ok(()) };
        let construct = match op.cast::<LoopOp>(ir) {
            Some(own) => Construct {
                header: entry.next(ir),
                latch: merge.and_then(|merge| merge.prev(ir)),
                merge,
                control: own.loop_control(ir).word(),
            },
            None => Construct {
                header: Some(entry),
                latch: None,
                merge,
                control: SelectionOp::wrap(op).selection_control(ir).word(),
            },
        };
        if construct.latch.is_none() {
            self.split()?;
        } else if !spec::LoopControl::DEF.parameters(construct.control).is_empty() {
            return Err(op.error(ir, "has a loop control that needs a number, which the op cannot give"));
        }
        self.blocks(entry, construct)?;
        let passed = self.ids(merge.and_then(|merge| merge.first(ir)).into_iter().flat_map(|end| end.operands(ir)))?;
        self.values.extend(op.results(ir).zip(passed));
        Ok(())
    }

    /// Writes the blocks that `entry` leads to, going on in the current one, and ends in the merge block.
    fn blocks(&mut self, entry: Block, construct: Construct) -> Result {
        let ir = self.ir;
        let last = [construct.latch, construct.merge];
        let mut order = reverse_post_order(entry, |block| {
            block.successors(ir).filter(|&next| !last.contains(&Some(next))).collect()
        });
        order.extend(last.into_iter().flatten());
        if self.module.is_shader || construct.merge.is_some() {
            self.check_structure(&order, construct)?;
        }
        for block in order {
            if block != entry {
                self.start_block(block)?;
            }
            let is_loop_header = construct.latch.is_some() && construct.header == Some(block);
            let declares_early = is_loop_header && !self.is_plain(block);
            if declares_early {
                self.declare(construct)?;
                self.split()?;
            }
            for op in block.ops(ir) {
                self.module.location = op.location(ir);
                if op.is::<SelectionOp>(ir) || op.is::<LoopOp>(ir) {
                    tessir_engine::recurse(|| self.construct(op))?;
                } else if op.interface::<Branch>(ir).is_some()
                    && op.def(ir).dialect() == &tessir_spirv_dialects::spirv::DIALECT
                {
                    self.branch(op, Some(construct).filter(|_| construct.header == Some(block) && !declares_early))?;
                } else if !op.is::<MergeOp>(ir) {
                    self.op(op)?;
                }
            }
        }
        Ok(())
    }

    /// Whether `block` stays one block that ends in a branch, so that `OpLoopMerge` can stand before that.
    fn is_plain(&self, block: Block) -> bool {
        let ir = self.ir;
        block.ops(ir).all(|op| !op.is::<SelectionOp>(ir) && !op.is::<LoopOp>(ir))
            && block.last(ir).is_some_and(|last| last.is::<BranchOp>(ir) || last.is::<BranchConditionalOp>(ir))
    }

    fn start_block(&mut self, block: Block) -> Result {
        let label = self.label(block);
        self.start(label);
        for arg in block.args(self.ir) {
            let result = [self.module.ty(arg.ty(self.ir))?, self.module.new_id()];
            self.values.insert(arg, result[1]);
            self.phis.entry(label).or_default().results.push(result);
        }
        Ok(())
    }

    /// Writes the merge instruction.
    fn declare(&mut self, construct: Construct) -> Result {
        let mut operands: Vec<_> =
            [construct.merge, construct.latch].into_iter().flatten().map(|block| self.label(block)).collect();
        operands.push(construct.control);
        self.emit(if construct.latch.is_some() { spec::Op::LoopMerge } else { spec::Op::SelectionMerge }, &operands)
    }

    /// The successors of the branch `op`, each with the IDs that it is passed.
    fn edges(&mut self, op: Op) -> Result<Vec<(Block, Vec<u32>)>> {
        let ir = self.ir;
        let mut operands = op.operands(self.ir).skip(usize::from(!op.is::<BranchOp>(self.ir)));
        op.successors(ir).map(|block| Ok((block, self.ids(operands.by_ref().take(block.args(ir).len()))?))).collect()
    }

    fn arrive(&mut self, target: u32, passed: Vec<u32>) {
        let from = self.starts.last().map_or(0, |start| start.0);
        self.phis.entry(target).or_default().incoming.push((from, passed));
    }

    /// Writes a branch, after the merge instruction if it `declares` a construct.
    fn branch(&mut self, op: Op, declares: Option<Construct>) -> Result {
        let ir = self.ir;
        let mut edges = self.edges(op)?;
        let conditional = op.cast::<BranchConditionalOp>(ir);
        let switch = op.cast::<SwitchOp>(ir);
        if conditional.is_some() && edges[0] == edges[1] {
            edges.pop();
        }
        // A phi has one value for each predecessor, so an edge that passes others gets a block of its own.
        let mut targets = Vec::new();
        let mut direct = HashMap::default();
        let mut detours = Vec::new();
        for (block, passed) in edges {
            let label = self.label(block);
            targets.push(match direct.get(&block) {
                Some(earlier) if *earlier == passed => label,
                Some(_) => {
                    detours.push((self.module.new_id(), label, passed));
                    self.module.last_id
                }
                None => {
                    direct.insert(block, passed.clone());
                    self.arrive(label, passed);
                    label
                }
            });
        }
        self.mark_line(op)?;
        declares.map_or(Ok(()), |construct| self.declare(construct))?;
        let (opcode, operands) = match (conditional, switch, &targets[..]) {
            (Some(conditional), _, &[yes, no]) => {
                let weights = conditional.branch_weights(ir).into_iter().flatten().map(|weight| weight as u32);
                (
                    spec::Op::BranchConditional,
                    [self.value(conditional.condition(ir))?, yes, no].into_iter().chain(weights).collect(),
                )
            }
            (_, Some(switch), _) => {
                let ty = switch.selector(ir).ty(ir);
                let mut seen = HashSet::default();
                let mut operands = vec![self.value(switch.selector(ir))?, targets[0]];
                for ((value, ..), &target) in switch.cases(ir).zip(&targets[1..]) {
                    if !seen.insert(value.to_u64()) {
                        return Err(op.error(ir, format_args!("has two cases for {}", value.display(false))));
                    }
                    operands.extend(
                        self.module.literal(Attr::ap_int(ir, ty, &value)).into_iter().flatten().chain([target]),
                    );
                }
                (spec::Op::Switch, operands)
            }
            // `OpSelectionMerge` cannot stand before `OpBranch`, but before a switch with no cases.
            _ if declares.is_some_and(|construct| construct.latch.is_none()) => {
                (spec::Op::Switch, vec![self.module.word_constant(0)?, targets[0]])
            }
            _ => (spec::Op::Branch, targets),
        };
        self.emit(opcode, &operands)?;
        for (own, target, passed) in detours {
            self.start(own);
            self.arrive(target, passed);
            self.emit(spec::Op::Branch, &[target])?;
        }
        Ok(())
    }

    fn unstructured(&self, op: Op, what: &str) -> Diagnostic {
        op.error(self.ir, format_args!("{what}, but SPIR-V needs structured control flow here"))
    }

    /// Checks the rules of structured control flow for the blocks of one region.
    fn check_structure(&self, order: &[Block], construct: Construct) -> Result {
        let (ir, ranks): (_, HashMap<Block, usize>) = (self.ir, order.iter().copied().zip(0..).collect());
        for (rank, &block) in order.iter().enumerate() {
            let Some(op) = block.last(ir) else { continue };
            let is_exit = |next: Block| Some(next) == construct.merge || Some(next) == construct.latch;
            let targets = op.successors(ir).collect::<Vec<_>>();
            let mut operands = op.operands(ir).skip(1);
            let mut passed =
                targets.iter().map(|target| operands.by_ref().take(target.args(ir).len()).collect::<Vec<_>>());
            let is_fork = targets.len() == 2 && (targets[0] != targets[1] || passed.next() != passed.next());
            if construct.latch == Some(block) {
                let is_allowed = |&next: &Block| Some(next) == construct.header || Some(next) == construct.merge;
                if op.is::<SwitchOp>(ir) || !targets.iter().all(is_allowed) || is_fork && targets[0] == targets[1] {
                    return Err(
                        self.unstructured(op, "ends a continue block, and does more than repeat or leave the loop")
                    );
                }
            } else if !self.module.is_shader {
                continue;
            } else if targets.iter().any(|next| ranks[next] <= rank) {
                return Err(self.unstructured(op, "makes a cycle that is no 'spirv.mlir.loop'"));
            } else if op.is::<SwitchOp>(ir) {
                if construct.header != Some(block) || construct.latch.is_some() {
                    return Err(self.unstructured(op, "does not start a 'spirv.mlir.selection'"));
                }
                self.check_cases(op, order)?;
            } else if is_fork && !targets.iter().copied().any(is_exit) {
                let is_declared =
                    construct.header == Some(block) && (construct.latch.is_none() || self.is_plain(block));
                if !is_declared {
                    return Err(self.unstructured(
                        op,
                        "neither starts a 'spirv.mlir.selection' nor goes to a merge or continue block",
                    ));
                }
            }
        }
        Ok(())
    }

    /// The cases of a switch share no block but the merge block, and one can fall through only to the next.
    fn check_cases(&self, op: Op, order: &[Block]) -> Result {
        let ir = self.ir;
        let merge = order.last().copied();
        let mut owners = HashMap::default();
        let mut passed = HashMap::default();
        let mut operands = op.operands(ir).skip(1);
        for target in op.successors(ir) {
            let own: Vec<_> = operands.by_ref().take(target.args(ir).len()).collect();
            if *passed.entry(target).or_insert_with(|| own.clone()) != own && Some(target) != merge {
                return Err(self.unstructured(op, "passes different values to one block from two cases"));
            }
            owners.insert(target, target);
        }
        let mut falls_to = HashMap::default();
        let mut falls_from = HashMap::default();
        for &block in &order[1..] {
            let Some(&case) = owners.get(&block) else { continue };
            for next in block.successors(ir).filter(|&next| Some(next) != merge) {
                let owner = *owners.entry(next).or_insert(case);
                if owner != case
                    && (owner != next
                        || *falls_to.entry(case).or_insert(next) != next
                        || *falls_from.entry(next).or_insert(case) != case)
                {
                    return Err(self.unstructured(op, "has cases that meet before the merge block"));
                }
            }
        }
        let default = op.successor(ir, 0);
        let mut cases = op.successors(ir).skip(1).collect::<Vec<_>>();
        cases.dedup();
        let is_listed = cases.contains(&default);
        for (index, case) in cases.iter().enumerate() {
            let next = falls_to
                .get(case)
                .and_then(|next| if *next == default && !is_listed { falls_to.get(next) } else { Some(next) });
            if next.is_some() && next != cases.get(index + 1) {
                return Err(self.unstructured(op, "has a case that falls through to one that is not listed next"));
            }
        }
        Ok(())
    }
}
