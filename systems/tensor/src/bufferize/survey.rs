//! Reads a body into a [`Program`].

use tessir_core_dialects::promises::Bufferizes;
use tessir_engine::arena::Values;
use tessir_engine::interfaces::Loop;
use tessir_engine::{Block, Body, HashSet, Op, Region, RegionFlow, Result, Traits, recurse};

use super::calls::Callees;
use super::options::Options;
use super::program::{Access, Frame, FrameId, FrameKind, NEVER, Origin, Program, Role, Step, Time};
use super::{Behaviour, Bufferizable};
use crate::tensor::promised;

const READ_ONLY: Origin = Origin::Borrowed { is_writable: false };

/// The program of `ir`. `writable` tells which arguments of its first block may be written.
///
/// # Errors
/// At an op on tensors that cannot be bufferized, unless the options allow it.
pub(super) fn survey(ir: &Body, options: &Options<'_>, callees: &Callees, writable: &[bool]) -> Result<Program> {
    let mut survey = Survey { ir, options, callees, program: Program::default(), time: 0 };
    let arguments = ir.entry().into_iter().flat_map(|entry| entry.args(ir));
    for (argument, &is_writable) in arguments.zip(writable).filter(|(value, _)| value.ty(ir).is_tensor(ir)) {
        let tensor = survey.program.tensor_of(argument);
        survey.program.tensors[tensor].origin = Origin::Borrowed { is_writable };
    }
    let top = survey.open(None, FrameKind::Once);
    for region in ir.roots() {
        survey.region(region, top)?;
    }
    survey.close(top);
    survey.program.find_needs();
    Ok(survey.program)
}

struct Survey<'a> {
    ir: &'a Body,
    options: &'a Options<'a>,
    callees: &'a Callees,
    program: Program,
    time: Time,
}

impl Survey<'_> {
    fn tick(&mut self) -> Time {
        self.time += 1;
        self.time
    }

    fn open(&mut self, parent: Option<FrameId>, kind: FrameKind) -> FrameId {
        let start = self.tick();
        let outer = parent.and_then(|parent| self.program.frames[parent].parallel_start);
        let parallel_start = if kind == FrameKind::Parallel { Some(start) } else { outer };
        self.program.frames.push(Frame { parent, start, end: NEVER, alternatives_end: 0, kind, parallel_start });
        self.program.frames.len() - 1
    }

    fn close(&mut self, frame: FrameId) {
        self.program.frames[frame].end = self.tick();
    }

    /// Records that none of `frames`, of which the last has just ended, follows another directly.
    fn make_alternatives(&mut self, frames: &[FrameId]) {
        for &frame in frames {
            self.program.frames[frame].alternatives_end = self.time;
        }
    }

    fn region(&mut self, region: Region, frame: FrameId) -> Result {
        if let Some(block) = region.single_block(self.ir) {
            return self.block(block, frame);
        }
        let mut frames = Vec::new();
        for block in forward_order(self.ir, region) {
            let own = self.open(Some(frame), FrameKind::Block(block));
            self.block(block, own)?;
            self.close(own);
            self.program.block_ends.insert(block, self.time);
            frames.push(own);
        }
        self.make_alternatives(&frames);
        Ok(())
    }

    fn block(&mut self, block: Block, frame: FrameId) -> Result {
        self.define(block.args(self.ir), true);
        block.ops(self.ir).try_for_each(|op| self.op(op, frame))
    }

    /// With `is_foreign`, a value that no model has described comes from something that stays on tensors.
    fn define(&mut self, values: Values<'_>, is_foreign: bool) {
        let ir = self.ir;
        for value in values.filter(|value| value.ty(ir).is_tensor(ir)) {
            let id = self.program.tensor_of(value);
            let defined = self.tick();
            let tensor = &mut self.program.tensors[id];
            tensor.defined = defined;
            if is_foreign && tensor.origin == Origin::New && tensor.last_link.is_none() {
                tensor.origin = READ_ONLY;
            }
            self.program.steps.push(Step::Define(id));
        }
    }

    fn op(&mut self, op: Op, frame: FrameId) -> Result {
        let ir = self.ir;
        let has_tensor = |values: Values<'_>| values.types().any(|ty| ty.is_tensor(ir));
        if !has_tensor(op.operands(ir)) && !has_tensor(op.results(ir)) {
            return self.regions(op, frame);
        }
        let model = self.model(op)?;
        let first = self.add_accesses(op, frame)?;
        let accesses = first..self.program.accesses.len();
        if let Some(model) = model {
            let program = &mut self.program;
            (model.describe)(op, &mut Behaviour { ir, program, first, options: self.options, callees: self.callees });
        } else {
            self.program.kept.insert(op, ());
            self.program.has_kept_ops = true;
            // A later run may make its results views of its operands.
            if has_tensor(op.results(ir)) || op.has(ir, Traits::TERMINATOR) {
                self.program.accesses[first..].iter_mut().for_each(|access| access.role = Role::Escapes);
            }
        }
        self.program.steps.push(Step::Start { op, model, accesses: accesses.clone() });
        self.regions(op, frame)?;
        let end = self.time;
        for access in &mut self.program.accesses[accesses] {
            if access.last_link.is_none() {
                access.end = end;
            }
        }
        self.program.steps.extend(model.map(|model| Step::Finish { op, model }));
        self.define(op.results(ir), model.is_none());
        Ok(())
    }

    /// The model of `op`, or `None` if it stays on tensors.
    fn model(&self, op: Op) -> Result<Option<Bufferizable>> {
        let ir = self.ir;
        let ends_kept = op.is_region_exit(ir) && op.parent(ir).is_some_and(|parent| self.program.kept.contains(parent));
        if ends_kept || self.options.excludes(ir, op) {
            return Ok(None);
        }
        let model = promised::<Bufferizable, Bufferizes>(ir, op)?;
        if model.is_some() || self.options.allows_unknown_ops {
            return Ok(model.copied());
        }
        let advice = if op.has(ir, Traits::ELEMENTWISE) {
            "run --convert-elementwise-to-linalg first"
        } else {
            "lower it first, attach the interface `Bufferizable` to it, or give the option allow-unknown-ops"
        };
        Err(op.error(ir, format_args!("cannot be bufferized; {advice}")))
    }

    /// Records that `op` reads its tensor operands, and returns the first of these accesses.
    fn add_accesses(&mut self, op: Op, frame: FrameId) -> Result<usize> {
        let ir = self.ir;
        let start = self.tick();
        let first = self.program.accesses.len();
        for (operand, value) in op.operands(ir).enumerate().filter(|(_, value)| value.ty(ir).is_tensor(ir)) {
            let tensor = self.program.tensor_of(value);
            let id = self.program.accesses.len();
            let used = &mut self.program.tensors[tensor];
            if used.defined == NEVER {
                return Err(op.error(ir, "cannot be bufferized, for it uses a tensor that is defined after it"));
            }
            self.program.accesses.push(Access {
                op,
                operand,
                tensor,
                frame,
                start,
                end: start,
                reads: true,
                writes: false,
                role: Role::Plain,
                needs_elements: false,
                last_link: None,
                previous: used.last_access.replace(id),
            });
        }
        Ok(first)
    }

    fn regions(&mut self, op: Op, parent: FrameId) -> Result {
        let ir = self.ir;
        if op.local_regions(ir).len() == 0 {
            return Ok(());
        }
        let flow = op.interface::<RegionFlow>(ir);
        let kind = match op.interface::<Loop>(ir) {
            Some(repetition) if repetition.is_parallel => FrameKind::Parallel,
            Some(_) => FrameKind::Repeated,
            None if flow.is_some() || is_wrapper(ir, op) => FrameKind::Once,
            None => FrameKind::Parallel,
        };
        let frame = self.open(Some(parent), kind);
        let is_choice = flow.is_some_and(|flow| flow.is_choice);
        let mut choices = Vec::new();
        for region in op.local_regions(ir) {
            let own = if is_choice { self.open(Some(frame), FrameKind::Once) } else { frame };
            recurse(|| self.region(region, own))?;
            if is_choice {
                self.close(own);
                choices.push(own);
            }
        }
        self.make_alternatives(&choices);
        self.close(frame);
        Ok(())
    }
}

pub(super) fn is_wrapper(ir: &Body, op: Op) -> bool {
    op.interface::<Bufferizable>(ir).is_some_and(|model| model.is_wrapper)
}

/// The blocks of `region` in reverse post-order, and then those that cannot be reached.
fn forward_order(ir: &Body, region: Region) -> Vec<Block> {
    let Some(entry) = region.entry(ir) else { return Vec::new() };
    let mut seen = HashSet::from_iter([entry]);
    let mut order = Vec::new();
    let mut path = vec![(entry, entry.successors(ir).rev())];
    while let Some((block, successors)) = path.last_mut() {
        if let Some(next) = successors.find(|&next| seen.insert(next)) {
            path.push((next, next.successors(ir).rev()));
        } else {
            order.push(*block);
            path.pop();
        }
    }
    order.reverse();
    order.extend(region.blocks(ir).filter(|block| !seen.contains(block)));
    order
}
