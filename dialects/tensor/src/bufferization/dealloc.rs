//! The patterns of `bufferization.dealloc` that need no facts about aliases.

use tessir_core_dialects::arith::{ConstantOp, OrIOp};
use tessir_core_dialects::memref::{AllocOp, ExtractStridedMetadataOp};
use tessir_engine::arena::ValueList;
use tessir_engine::interfaces::EffectKind;
use tessir_engine::{Attr, Body, Builder, HashMap, Op, Type, Value};

use super::DeallocOp;

impl DeallocOp {
    /// Each memref that it may free, with its condition.
    pub fn freed(self, ir: &Body) -> impl Iterator<Item = (Value, Value)> + Clone {
        self.memrefs(ir).zip(self.conditions(ir))
    }

    /// Sets the memrefs that it may free, and their conditions.
    pub fn set_freed(self, ir: &mut Body, freed: &[(Value, Value)]) {
        let (memrefs, conditions): (ValueList, ValueList) = freed.iter().copied().unzip();
        ir.set_operand_group(*self, Self::MEMREFS, &memrefs);
        ir.set_operand_group(*self, Self::CONDITIONS, &conditions);
    }
}

fn has_duplicates(values: impl ExactSizeIterator<Item = Value>) -> bool {
    let count = values.len();
    count > 1 && values.collect::<tessir_engine::HashSet<Value>>().len() < count
}

/// Lists a memref once, to be freed if any of its conditions holds.
pub(super) fn merge_freed(op: DeallocOp, b: &mut Builder<'_>) -> Option<()> {
    has_duplicates(op.memrefs(b)).then_some(())?;
    let mut positions = HashMap::<Value, usize>::default();
    let mut merged: Vec<(Value, Value)> = Vec::new();
    for (memref, condition) in op.freed(b).collect::<Vec<_>>() {
        let position = *positions.entry(memref).or_insert(merged.len());
        match merged.get_mut(position) {
            None => merged.push((memref, condition)),
            Some((_, earlier)) if *earlier != condition => *earlier = OrIOp::emit(b, *earlier, condition),
            Some(_) => {}
        }
    }
    op.set_freed(b, &merged);
    Some(())
}

/// Retains a memref once.
pub(super) fn merge_retained(op: DeallocOp, b: &mut Builder<'_>) -> Option<()> {
    has_duplicates(op.retained(b)).then_some(())?;
    let mut positions = HashMap::<Value, usize>::default();
    let mut distinct = ValueList::new();
    for memref in op.retained(b) {
        if *positions.entry(memref).or_insert(distinct.len()) == distinct.len() {
            distinct.push(memref);
        }
    }
    let memrefs = op.memrefs(b).to_list();
    let conditions = op.conditions(b).to_list();
    let new = DeallocOp::build(b, &memrefs, &conditions, &distinct);
    let results: ValueList = op.retained(b).map(|memref| new.result_at(b, positions[&memref])).collect();
    b.replace_op(*op, &results);
    Some(())
}

/// With nothing to free, no retained memref is owned.
pub(super) fn erase_empty(op: DeallocOp, b: &mut Builder<'_>) -> Option<()> {
    op.memrefs(b).is_empty().then_some(())?;
    let no = ConstantOp::int(b, Type::I1, 0);
    let results = ValueList::from_elem(no, op.results(b).len());
    b.replace_op(*op, &results);
    Some(())
}

/// Keeps the memrefs that `select` is true of, if it is false of any.
fn retain_freed(op: DeallocOp, ir: &mut Body, select: impl Fn(&Body, Value, Value) -> bool) -> Option<()> {
    op.freed(ir).find(|&(memref, condition)| !select(ir, memref, condition))?;
    let kept: Vec<_> = op.freed(ir).filter(|&(memref, condition)| select(ir, memref, condition)).collect();
    op.set_freed(ir, &kept);
    Some(())
}

/// Drops the memrefs whose condition is false.
pub(super) fn drop_never_freed(op: DeallocOp, b: &mut Builder<'_>) -> Option<()> {
    retain_freed(op, b, |ir, _, condition| condition.constant(ir).and_then(Attr::as_bool) != Some(false))
}

/// Frees an allocation itself, and not the base buffer that was extracted from it.
pub(super) fn free_allocations(op: DeallocOp, b: &mut Builder<'_>) -> Option<()> {
    let allocation = |memref: Value| {
        let source = memref.defined_by::<ExtractStridedMetadataOp>(b)?.source(b);
        source.defining_op(b).filter(|&maker| allocates(b, maker, source)).map(|_| source)
    };
    op.memrefs(b).find_map(allocation)?;
    let memrefs: ValueList = op.memrefs(b).map(|memref| allocation(memref).unwrap_or(memref)).collect();
    b.set_operand_group(*op, DeallocOp::MEMREFS, &memrefs);
    Some(())
}

fn allocates(ir: &Body, op: Op, buffer: Value) -> bool {
    let mut found = false;
    op.own_effects(ir, &mut |effect| found |= effect.kind == EffectKind::Allocate && effect.value == Some(buffer));
    found
}

/// Drops the allocations that nothing else uses, which then are dead.
pub(super) fn drop_unused_allocation(op: DeallocOp, b: &mut Builder<'_>) -> Option<()> {
    retain_freed(op, b, |ir, memref, _| memref.defined_by::<AllocOp>(ir).is_none() || memref.single_use(ir).is_none())
}
