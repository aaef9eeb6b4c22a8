//! Reading a function as plain blocks, whose arguments are the phis. [`structurize`](super::structurize) then nests
//! them.

use tessir_engine::arena::ValueList;
use tessir_engine::math::ApInt;
use tessir_engine::{Attr, Block, Builder, Dominance, HashMap, Location, Position, Traits, Type};
use tessir_spirv_dialects::spirv::spec::{self, Op as Code};
use tessir_spirv_dialects::spirv::{BranchConditionalOp, BranchOp, Enumerant, FuncOp, SwitchOp};

use super::instruction::FunctionReader;
use super::structurize::{Construct, structurize};
use super::{DeserializeError, Inst, Reader, Result};
use crate::order::reverse_post_order;

/// How deeply SPIR-V lets constructs nest.
const DEEPEST_CONSTRUCT: usize = 1023;

/// A block of the binary.
struct Source<'a> {
    label: Inst<'a>,
    /// All that follows the label, but for the merge instruction and the terminator.
    contents: &'a [Inst<'a>],
    merge: Option<Inst<'a>>,
    terminator: Inst<'a>,
    /// The positions of the blocks that the terminator goes to.
    successors: Vec<usize>,
    /// The positions of the continue block, if there is one, and of the merge block.
    exits: Vec<usize>,
}

impl<'a> Source<'a> {
    fn phis(&self) -> impl Iterator<Item = Inst<'a>> {
        self.contents.iter().copied().filter(|inst| inst.opcode == Code::Phi)
    }
}

/// A block of the IR, with what each predecessor passes to it: for each phi, its instruction just before that value.
struct Target<'a> {
    block: Block,
    incoming: HashMap<u32, Vec<Inst<'a>>>,
}

impl<'a> Reader<'a> {
    pub(super) fn function(&mut self, b: &mut Builder<'_>, mut inst: Inst<'a>, contents: &'a [Inst<'a>]) -> Result {
        let cx = self.cx;
        let control = inst.case()?;
        let ty = self.any_type(&mut inst)?;
        let (head, rest) =
            contents.split_at(contents.iter().position(|inst| inst.opcode == Code::Label).unwrap_or(contents.len()));
        let mut parameters = Vec::new();
        for &parameter in head {
            match parameter.opcode {
                Code::FunctionParameter => parameter.finish().map(|()| parameters.push(parameter))?,
                _ if self.skip(parameter)? => {}
                _ => return Err(parameter.error("comes before its function's first block")),
            }
        }
        let inputs = parameters.iter().map(|parameter| self.result_type(parameter)).collect::<Result<Vec<_>>>()?;
        let result = self.result_type(&inst)?;
        let signature = ty
            .as_function(cx)
            .filter(|own| own.inputs == inputs && own.results.first().copied().unwrap_or(Type::NONE) == result);
        let signature = signature.ok_or_else(|| inst.error("has a result or parameters that its type does not"))?;
        inst.finish()?;
        let func = FuncOp::build(b, signature, self.symbol(inst.id, "fn"), control);
        self.decorate(b, *func, inst.id)?;
        let attrs = parameters.iter().map(|parameter| self.argument_attrs(parameter.id)).collect::<Result<Vec<_>>>()?;
        func.set_arg_attrs(b, Some(&attrs[..]).filter(|attrs| attrs.iter().any(|&dict| dict != Attr::dict(cx, &[]))));
        if rest.is_empty() {
            return Ok(());
        }
        let sources = self.sources(rest)?;
        let entry = func.add_entry_block(b);
        let b = &mut b.inside(*func, entry);
        let values = parameters.iter().map(|parameter| parameter.id).zip(entry.args(b)).collect();
        FunctionReader { module: self, values, prologue: b.position, zeros: HashMap::default(), horizon: inst.start }
            .blocks(b, entry, &sources)
    }

    /// The width of the selector that the switch `inst` is about to read.
    fn selector_width(&self, mut inst: Inst<'_>) -> Result<u32> {
        let ty = self.result_type(&self.binary.defined(&mut inst)?)?;
        ty.width().filter(|_| ty.is_integer()).ok_or_else(|| inst.wrong_word("needs an integer to switch on"))
    }

    fn sources(&self, instructions: &'a [Inst<'a>]) -> Result<Vec<Source<'a>>> {
        let chunks: Vec<_> = instructions.chunk_by(|_, next| next.opcode != Code::Label).collect();
        let positions: HashMap<u32, usize> = chunks.iter().map(|chunk| chunk[0].id).zip(0..).collect();
        let target =
            |inst: &mut Inst<'_>| {
                let id = inst.word()?;
                positions.get(&id).copied().filter(|&position| position > 0).ok_or_else(|| {
                    inst.wrong_word(format_args!("needs a later block of its function, but %{id} is none"))
                })
            };
        let source = |chunk: &'a [Inst<'a>]| {
            let label = chunk[0];
            let mut contents = &chunk[1..];
            let mut take_last = |is_wanted: fn(Code) -> bool| {
                let last = contents
                    .iter()
                    .rposition(|inst| !matches!(inst.opcode, Code::Line | Code::NoLine))
                    .filter(|&last| is_wanted(contents[last].opcode))?;
                let inst = contents[last];
                contents = &contents[..last];
                Some(inst)
            };
            let terminator = take_last(|_| true).ok_or_else(|| label.error("starts an empty block"))?;
            let merge = take_last(|opcode| matches!(opcode, Code::SelectionMerge | Code::LoopMerge));
            let mut inst = terminator;
            let successors = match inst.opcode {
                Code::Branch => vec![target(&mut inst)?],
                Code::BranchConditional => {
                    inst.word().and_then(|_| Ok(vec![target(&mut inst)?, target(&mut inst)?]))?
                }
                Code::Switch => {
                    let width = self.selector_width(inst)?;
                    let _ = inst.word()?;
                    let default = target(&mut inst)?;
                    [vec![default], inst.all(|inst| inst.number(width).and_then(|_| target(inst)))?].concat()
                }
                _ => Vec::new(),
            };
            let mut exits = Vec::new();
            if let Some(mut merge) = merge {
                exits.push(target(&mut merge)?);
                exits.splice(..0, (merge.opcode == Code::LoopMerge).then(|| target(&mut merge)).transpose()?);
                if successors.is_empty() {
                    return Err(merge.error("must be followed by a branch"));
                }
            }
            label.finish().map(|()| Source { label, contents, merge, terminator, successors, exits })
        };
        chunks.into_iter().map(source).collect()
    }
}

impl<'a> FunctionReader<'a, '_> {
    /// Blocks that nothing leads to are dropped, unless they are the merge or continue block of one that is kept.
    fn blocks(&mut self, b: &mut Builder<'_>, entry: Block, sources: &[Source<'a>]) -> Result {
        let order = reverse_post_order(0, |index| [&sources[index].successors[..], &sources[index].exits].concat());
        if let Some(phi) = sources[0].phis().next() {
            return Err(phi.error("is in the first block, which has no predecessors"));
        }
        let mut targets = HashMap::default();
        for &index in &order {
            targets.insert(index, self.target(b, entry, &sources[index])?);
        }
        self.prologue = Position::Before(*BranchOp::build(b, &[], targets[&0].block));
        let mut constructs = Vec::new();
        let mut open = Vec::new();
        for &index in &order {
            let source = &sources[index];
            let block = targets[&index].block;
            b.position = Position::End(block);
            self.block(b, block, source, &targets)?;
            open.pop_if(|merge| *merge == index);
            let (Some(mut inst), Some((&merge, latch))) = (source.merge, source.exits.split_last()) else { continue };
            open.push(merge);
            if open.len() > DEEPEST_CONSTRUCT || merge == index || latch == [merge] {
                return Err(inst.error(format_args!(
                    "nests more than {DEEPEST_CONSTRUCT} deep, or names one block for two roles"
                )));
            }
            for _ in source.exits.iter() {
                inst.optional();
            }
            let control = match latch {
                [] => inst.case::<spec::SelectionControl>()?.attr(b),
                // The hints that take a number are dropped, since the op has no place for it.
                _ => inst
                    .case::<spec::LoopControl>()?
                    .iter()
                    .filter(|flag| spec::LoopControl::DEF.parameters(flag.word()).is_empty())
                    .collect::<spec::LoopControl>()
                    .attr(b),
            };
            let latch = latch.first().map(|latch| targets[latch].block);
            constructs.push(Construct {
                header: block,
                merge: targets[&merge].block,
                latch,
                control,
                inst,
                location: self.module.location(&inst),
            });
        }
        let dominance = Dominance::new(b);
        let is_reached = |op: tessir_engine::Op| op.block(b).is_some_and(|block| dominance.is_reachable(b, block));
        if let Some(op) = b
            .walk()
            .find(|&op| is_reached(op) && op.operands(b).any(|value| !dominance.value_dominates(b, value, op, false)))
        {
            return Err(DeserializeError::of(b, &op.error(b, "uses a value that is not defined on every path to it")));
        }
        structurize(b, entry, self.prologue, &constructs)
    }

    fn target(&self, b: &mut Builder<'_>, entry: Block, source: &Source<'a>) -> Result<Target<'a>> {
        let region = entry.region(b).expect("a function's block is in its region");
        let block = b.append_block(region, &[]);
        let mut incoming = HashMap::<u32, Vec<_>>::default();
        for (position, mut phi) in source.phis().enumerate() {
            b.add_arg(block, self.module.result_type(&phi)?, Location::UNKNOWN);
            while !phi.rest.is_empty() {
                let at_value = phi;
                let _ = phi.word()?;
                let from = phi.word()?;
                let passed = incoming.entry(from).or_default();
                if passed.len() != position {
                    return Err(phi.wrong_word(format_args!("names %{from} twice, or an earlier phi does not name it")));
                }
                passed.push(at_value);
            }
        }
        Ok(Target { block, incoming })
    }

    fn block(
        &mut self,
        b: &mut Builder<'_>,
        block: Block,
        source: &Source<'a>,
        targets: &HashMap<usize, Target<'a>>,
    ) -> Result {
        self.module.line = None;
        for (phi, argument) in source.phis().zip(block.args(b).to_list()) {
            b.location = self.module.location(&phi);
            let value = self.module.decorated_copy(b, argument, phi.id)?;
            self.values.insert(phi.id, value);
        }
        let has_ended = |b: &Builder<'_>| block.last(b).is_some_and(|last| last.has(b, Traits::TERMINATOR));
        for &inst in source.contents.iter().chain([&source.terminator]).filter(|inst| inst.opcode != Code::Phi) {
            b.location = self.module.location(&inst);
            match inst.opcode {
                _ if self.module.skip(inst)? => {}
                _ if has_ended(b) => return Err(inst.error("follows the end of its block")),
                _ if inst.start == source.terminator.start && !source.successors.is_empty() => {
                    self.branch(b, source, targets)?
                }
                _ => self.instruction(b, inst)?,
            }
        }
        if has_ended(b) { Ok(()) } else { Err(source.terminator.error("ends its block, but is no terminator")) }
    }

    fn branch(&mut self, b: &mut Builder<'_>, source: &Source<'a>, targets: &HashMap<usize, Target<'a>>) -> Result {
        let mut inst = source.terminator;
        let mut edges = Vec::new();
        for target in source.successors.iter().map(|index| &targets[index]) {
            let phis = target.incoming.get(&source.label.id).into_iter().flatten();
            let passed = phis.map(|&(mut phi)| self.value(b, &mut phi)).collect::<Result<ValueList>>()?;
            if !passed.iter().map(|value| value.ty(b)).eq(target.block.args(b).types()) {
                return Err(inst.error("goes to a block whose phis lack a value of their type for this edge"));
            }
            edges.push((target.block, passed));
        }
        let selector = if inst.opcode == Code::Branch { None } else { Some(self.value(b, &mut inst)?) };
        inst.word()?;
        match (selector, inst.opcode) {
            (None, _) => _ = BranchOp::build(b, &edges[0].1, edges[0].0),
            (Some(condition), Code::BranchConditional) => {
                let _ = inst.word()?;
                let weights = inst.all(|inst| Ok(inst.word()? as i32))?;
                BranchConditionalOp::build(b, condition, &edges[0].1, &edges[1].1, edges[0].0, edges[1].0)
                    .set_branch_weights(b, Some(weights).filter(|weights| !weights.is_empty()));
            }
            (Some(selector), _) => {
                let width = self.module.selector_width(source.terminator)?;
                let default = edges.remove(0);
                let literals = inst.all(|inst| {
                    inst.number(width).and_then(|bits| inst.word().map(|_| bits & u64::MAX >> (64 - width)))
                })?;
                let cases: Vec<_> = literals
                    .into_iter()
                    .zip(edges)
                    .map(|(bits, (block, passed))| (ApInt::from_u64(width, bits), block, passed))
                    .collect();
                SwitchOp::with_cases(b, selector, (default.0, &default.1), &cases);
            }
        }
        inst.finish()
    }
}
