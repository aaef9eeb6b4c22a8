//! The lowerings of `scf`, `cf` and `ub`.
//!
//! The results of a construct pass through variables of the function, which drivers turn back into values.

use tessir_core_dialects::{cf, scf, ub};
use tessir_engine::arena::{TypeList, ValueList};
use tessir_engine::math::ApInt;
use tessir_engine::{Attr, Block, Op, OpDef, OpKind, Position, Region, Type, Value};
use tessir_gpu_dialects::gpu;
use tessir_spirv_dialects::spirv::spec::{LoopControl, SelectionControl};
use tessir_spirv_dialects::spirv::*;

use super::numbers::Upper;
use super::{Lowering, Table, lowerings};

pub(super) const SCF: Table = lowerings! {
    scf::ForOp => for_loop,
    scf::WhileOp => while_loop,
    scf::IfOp => conditional,
    scf::IndexSwitchOp => switch,
    scf::ExecuteRegionOp => |op, c| {
        let Some(block) = op.body_region(c).single_block(c) else { return c.refuse("its region must have one block") };
        let end = block.last(c)?.cast::<scf::YieldOp>(c)?;
        let values = end.operands(c).to_list();
        c.erase(*end);
        c.inline_block(block, Position::Before(*op), &[]);
        c.replace_op(*op, &values);
        Some(())
    },
};

pub(super) const CF: Table = lowerings! {
    cf::BranchOp => |op, c| branch(*op, c, BranchOp::DEF, &[]),
    cf::CondBranchOp => |op, c| {
        let mut props: Vec<_> = op.props_for(c, BranchConditionalOp::DEF).collect();
        props[BranchConditionalOp::BRANCH_WEIGHTS] = None;
        branch(*op, c, BranchConditionalOp::DEF, &props)
    },
    cf::SwitchOp => |op, c| {
        c.require(is_native_selector(*op, c.target, c), "its flag must be an integer that the target has")?;
        let mut props: Vec<_> = op.props_for(c, SwitchOp::DEF).collect();
        props[SwitchOp::LITERALS] = op.prop(c, cf::SwitchOp::CASE_VALUES);
        branch(*op, c, SwitchOp::DEF, &props)
    },
};

pub(super) const UB: Table = lowerings! {
    ub::PoisonOp => |op, c| {
        c.morph(*op, UndefOp::DEF, &[]);
        Some(())
    },
    ub::UnreachableOp => |op, c| {
        c.require(!op.block(c)?.is_entry(c) && c.is_in_function(), "SPIR-V always reaches a function's first block")?;
        c.morph(*op, UnreachableOp::DEF, &[]);
        Some(())
    },
};

fn is_native_selector(switch: Op, target: &super::types::Target, ir: &tessir_engine::Body) -> bool {
    let ty = switch.operand(ir, 0).ty(ir);
    ty != Type::I1 && target.convert(ir, ty) == Some(ty)
}

/// Whether each op of the body that has successors is a branch that can be lowered.
pub(super) fn converts_all_branches(c: &mut Lowering<'_>) -> bool {
    let branches: Vec<Op> = c.walk().filter(|op| op.successors(c).len() > 0).collect();
    branches.into_iter().all(|op| {
        let is_known = op.is::<cf::BranchOp>(c)
            || op.is::<cf::CondBranchOp>(c)
            || op.is::<cf::SwitchOp>(c) && is_native_selector(op, c.target, c)
            || op.def(c).dialect() == &DIALECT;
        is_known && c.can_convert(op)
    })
}

fn branch(op: Op, c: &mut Lowering<'_>, def: &'static OpDef, props: &[Option<Attr>]) -> Option<()> {
    let keeps_types = op.operands(c).type_list().into_iter().all(|ty| c.ty(ty) == Some(ty));
    c.require(keeps_types || c.converts_blocks, "another branch of its function cannot be")?;
    c.require(c.is_in_function(), "it is not inside a function")?;
    c.morph(op, def, props);
    for block in op.successors(c).collect::<Vec<_>>() {
        c.convert_block(block);
    }
    Some(())
}

impl Lowering<'_> {
    pub(super) fn is_in_function(&self) -> bool {
        self.owner.is::<gpu::FuncOp>(self.outer)
            || self.owner.interface::<tessir_engine::Function>(self.outer).is_some()
    }

    /// A variable for each result of `op`.
    fn result_variables(&mut self, op: Op) -> Option<ValueList> {
        self.require(self.is_in_function(), "it is not inside a function")?;
        let types: TypeList = op.results(self).type_list().into_iter().map(|ty| self.ty(ty)).collect::<Option<_>>()?;
        Some(types.into_iter().map(|ty| VariableOp::holding(self, ty)).collect())
    }

    fn store_all(&mut self, variables: &[Value], values: &[Value]) {
        for (&variable, &value) in variables.iter().zip(values) {
            StoreOp::build(self, variable, value);
        }
    }

    fn finish_with_variables(&mut self, op: Op, variables: &[Value]) -> Option<()> {
        let results: ValueList = variables.iter().map(|&variable| LoadOp::emit(self, variable)).collect();
        self.replace(op, &results);
        Some(())
    }

    /// The first block and the merge block of a new construct.
    fn frame(&mut self, region: Region) -> [Block; 2] {
        let blocks = [(); 2].map(|()| self.append_block(region, &[]));
        self.in_block(blocks[1], |c| MergeOp::build(c, &[]));
        blocks
    }

    /// Builds a selection. Returns its header and its merge block, both still to be connected.
    pub(super) fn selection(&mut self) -> [Block; 2] {
        let region = SelectionOp::build(self, &[], SelectionControl::NONE).body_region(self);
        self.frame(region)
    }

    /// Builds a loop whose header gets `inits`. Returns the header and the merge block, both still to be connected.
    pub(super) fn open_loop(&mut self, inits: &[Value]) -> [Block; 2] {
        let region = LoopOp::build(self, &[], LoopControl::NONE).body_region(self);
        let [entry, merge] = self.frame(region);
        let types = inits.iter().map(|init| init.ty(self)).collect::<TypeList>();
        let header = self.insert_block_before(merge, &types);
        self.in_block(entry, |c| BranchOp::build(c, inits, header));
        [header, merge]
    }

    /// Moves the ops of `from` to the end of `to`, with `args` for its arguments. Returns the operands of its
    /// terminator, which goes.
    pub(super) fn adopt(&mut self, from: Block, to: Block, args: &[Value]) -> ValueList {
        for (index, &arg) in args.iter().enumerate() {
            let old = from.arg(self, index);
            self.replace_value(old, arg);
        }
        let ops: Vec<Op> = from.ops(self).collect();
        ops.iter().for_each(|&op| self.move_op(op, Position::End(to)));
        let Some(&end) = ops.last() else { return ValueList::new() };
        let values = self.operands(end);
        self.erase(end);
        values
    }

    /// Makes a branch of a selection of `from`, and returns its block.
    fn arm(&mut self, from: Block, merge: Block, variables: &[Value]) -> Block {
        let block = self.insert_block_before(merge, &[]);
        let values = self.adopt(from, block, &[]);
        self.in_block(block, |c| {
            c.store_all(variables, &values);
            BranchOp::build(c, &[], merge)
        });
        block
    }
}

fn for_loop(op: scf::ForOp, c: &mut Lowering<'_>) -> Option<()> {
    let source = op.step(c).ty(c);
    let is_unsigned = op.unsigned_cmp(c);
    c.require(source != Type::I1, "it cannot count in i1")?;
    let variables = c.result_variables(*op)?;
    let operands = c.operands(*op);
    let upper = if is_unsigned { Upper::Zero } else { Upper::Sign };
    let [first, end, step] = [0, 1, 2].map(|index| c.extend(operands[index], source, upper));
    // These are the results of a loop that never runs.
    c.store_all(&variables, &operands[3..]);
    let [header, merge] = c.open_loop(&[&[first], &operands[3..]].concat());
    let args = header.args(c).to_list();
    let body = c.insert_block_before(merge, &[]);
    c.in_block(header, |c| {
        let goes_on =
            if is_unsigned { c.test::<ULessThanOp>(&[args[0], end]) } else { c.test::<SLessThanOp>(&[args[0], end]) };
        BranchConditionalOp::build(c, goes_on, &[], &[], body, merge)
    });
    let values = c.adopt(op.body_block(c), body, &args);
    c.in_block(body, |c| {
        c.store_all(&variables, &values);
        let next = c.same::<IAddOp>(&[args[0], step]);
        BranchOp::build(c, &[&[next], &values[..]].concat(), header)
    });
    c.finish_with_variables(*op, &variables)
}

fn while_loop(op: scf::WhileOp, c: &mut Lowering<'_>) -> Option<()> {
    let variables = c.result_variables(*op)?;
    let inits = c.operands(*op);
    let [header, merge] = c.open_loop(&inits);
    let passed = c.adopt(op.before_block(c), header, &header.args(c).to_list());
    let types: TypeList = passed[1..].iter().map(|value| value.ty(c)).collect();
    let body = c.insert_block_before(merge, &types);
    c.in_block(header, |c| {
        c.store_all(&variables, &passed[1..]);
        BranchConditionalOp::build(c, passed[0], &passed[1..], &[], body, merge)
    });
    let values = c.adopt(op.after_block(c), body, &body.args(c).to_list());
    c.in_block(body, |c| BranchOp::build(c, &values, header));
    c.finish_with_variables(*op, &variables)
}

fn conditional(op: scf::IfOp, c: &mut Lowering<'_>) -> Option<()> {
    let variables = c.result_variables(*op)?;
    let condition = c.adapt(op, scf::IfOp::condition);
    let [header, merge] = c.selection();
    let yes = c.arm(op.then_block(c), merge, &variables);
    let no = op.else_block(c).map_or(merge, |block| c.arm(block, merge, &variables));
    c.in_block(header, |c| BranchConditionalOp::build(c, condition, &[], &[], yes, no));
    c.finish_with_variables(*op, &variables)
}

fn switch(op: scf::IndexSwitchOp, c: &mut Lowering<'_>) -> Option<()> {
    let width = c.bits(Type::INDEX);
    let literals: Vec<ApInt> = op.cases(c).iter().map(|&case| ApInt::from_i64(64, case)).collect();
    let fits = literals.iter().all(|literal| literal.significant_bits() <= width);
    c.require(fits, "a case does not fit the bits that `index` has on the target")?;
    let blocks: Vec<Block> = op.regions(c).map(|region| region.entry(c)).collect::<Option<_>>()?;
    let variables = c.result_variables(*op)?;
    let selector = c.adapt(op, scf::IndexSwitchOp::arg);
    let [header, merge] = c.selection();
    let case =
        |(literal, &block): (&ApInt, &Block)| (literal.trunc(width), c.arm(block, merge, &variables), ValueList::new());
    let cases: Vec<_> = literals.iter().zip(&blocks[1..]).map(case).collect();
    let default = c.arm(blocks[0], merge, &variables);
    c.in_block(header, |c| SwitchOp::with_cases(c, selector, (default, &[]), &cases));
    c.finish_with_variables(*op, &variables)
}
