//! `--sccp`: sparse conditional constant propagation, across regions and calls.

use smallvec::SmallVec;
use tessir_engine::flow::{Facts, Transfer};
use tessir_engine::interfaces::ConstantResults;
use tessir_engine::rewrite::{ConstantPool, FoldResult};
use tessir_engine::*;

/// Replaces the values that are the same constant in every run of the program.
pub static SCCP: PassDef = PassDef::new("sccp", "Propagate constants through branches, regions and calls", run);

/// The analysis: a value is one constant, which a dialect can build, or is unknown.
pub(super) struct Constness;

pub(super) type Known = Option<(Attr, &'static DialectDef)>;

impl DataFlow for Constness {
    type Fact = Known;

    const UNKNOWN: Known = None;

    fn join(&self, old: Known, new: Known) -> Known {
        old.filter(|old| Some(old.0) == self.constant(new))
    }

    fn constant(&self, fact: Known) -> Option<Attr> {
        fact.map(|(attr, _)| attr)
    }

    fn transfer(&self, ir: Folder<'_>, op: Op, facts: &[Known], results: &mut Vec<Transfer<Known>>) {
        let def = op.def(&ir);
        let operands = op.operands(&ir).to_list();
        let attrs = op.attr_dict(&ir);
        let props = SmallVec::<[Option<Attr>; 8]>::from_slice(op.props(&ir));
        let assumed = |value| self.constant(facts[operands.iter().position(|&operand| operand == value)?]);
        let mut ir = ir.assuming(&assumed);
        let folded = ir.fold(op);
        // What was assumed may turn out to be false, so a change to the op must not last.
        if !op.operands(&ir).eq(operands.iter().copied()) {
            ir.set_operands(op, &operands);
        }
        if op.def(&ir) != def || op.props(&ir) != &props[..] || op.attr_dict(&ir) != attrs {
            ir.morph(op, def, &props);
            ir.set_attr_dict(op, attrs);
        }
        if let Some(Folded::Results(folded)) = folded {
            results.extend(folded.into_iter().map(|result| match result {
                FoldResult::Value(value) => Transfer::SameAs(value),
                FoldResult::Attr(attr) => Transfer::Fact(Some((attr, def.dialect()))),
            }));
        } else if let Some(ConstantResults(known)) = op.interface(&ir) {
            results.resize(op.results(&ir).len(), Transfer::Fact(None));
            known(&ir, op, &mut |position, attr| results[position] = Transfer::Fact(Some((attr, def.dialect()))));
        }
    }
}

fn run(pass: &mut PassContext<'_>) -> Result {
    let sites = DirectCalls::new(pass);
    let facts = pass.solve(&Constness, &sites)?;
    let rewritten = pass.map_bodies(|pass| {
        let body = sites.index_of(pass.ir);
        // As in MLIR, a function that nothing calls stays as it is.
        if !sites.is_orphan(body) {
            rewrite(pass.cx(), pass.ir, &facts[body]);
        }
        Ok(())
    });
    rewritten.map(drop)
}

fn rewrite(cx: &Context, ir: &mut Body, facts: &Facts<Known>) {
    let mut pool = ConstantPool::default();
    let mut replace = |ir: &mut Body, block: Block, value: Value| {
        let (attr, dialect) = facts.get(value)??;
        let ty = value.ty(ir);
        let constant = pool.get(&mut Builder::new(cx, ir, Position::End(block), Location::UNKNOWN), dialect, attr, ty);
        let has_folded = |op: Op| op.def(ir).fold.is_some() && op.def(ir).dialect() == dialect;
        if constant.is_none() && value.defining_op(ir).is_some_and(has_folded) {
            ir.note_dropped_constant(value, attr);
        }
        let constant = constant?;
        (constant.ty(ir) == ty).then(|| ir.replace_uses(value, constant))
    };
    // The order decides that of the constants, and is MLIR's.
    let mut pending = Vec::new();
    ir.roots().for_each(|region| push_blocks(ir, region, &mut pending));
    while let Some(block) = pending.pop() {
        let mut next = block.first(ir);
        while let Some(op) = next {
            next = op.next(ir);
            let count = op.results(ir).len();
            let replaced = (0..count).filter_map(|index| replace(ir, block, op.result_at(ir, index))).count();
            if count > 0 && replaced == count && op.is_dead(ir) {
                ir.erase(op);
            } else {
                op.local_regions(ir).for_each(|region| push_blocks(ir, region, &mut pending));
            }
        }
        for index in 0..block.args(ir).len() {
            replace(ir, block, block.arg(ir, index));
        }
    }
}

/// Pushes the blocks of `region` so that they are popped in order.
fn push_blocks(ir: &Body, region: Region, pending: &mut Vec<Block>) {
    pending.extend(std::iter::successors(region.last(ir), |block| block.prev(ir)));
}
