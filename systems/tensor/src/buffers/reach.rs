//! How far each buffer gets: the greatest of a measure over all uses of all memrefs that may view it.

use tessir_core_dialects::arith::CmpIOp;
use tessir_core_dialects::memref::ExtractAlignedPointerAsIndexOp;
use tessir_core_dialects::promises::HasAllocation;
use tessir_engine::arena::SideTable;
use tessir_engine::interfaces::EffectKind;
use tessir_engine::{Body, Op, Region, Result, Use, Value};
use tessir_tensor_dialects::bufferization::DeallocOp;

use super::Allocation;
use super::aliases::{Aliases, Node};
use crate::tensor::promised;

/// The measure of a use after which anything may happen to the buffer.
pub(super) const ANYWHERE: usize = usize::MAX;

/// A measure for each base.
pub(super) struct Reach(Vec<usize>);

impl Reach {
    /// `measure` gets each use, with the memref that it uses. One that lets the buffer escape counts as [`ANYWHERE`].
    pub fn new(ir: &Body, aliases: &Aliases, measure: impl Fn(Use, Value) -> usize) -> Self {
        let mut own = vec![0; aliases.len()];
        for memref in (0..aliases.len()).map(|node| aliases.value(node)) {
            let each =
                memref.uses(ir).map(|used| if escapes(ir, used, memref) { ANYWHERE } else { measure(used, memref) });
            if let Some((base, most)) = aliases.base_of(memref).zip(each.max()) {
                own[base] = own[base].max(most);
            }
        }
        // The greatest measures spread first, so each base is reached once.
        let mut order: Vec<Node> = (0..own.len()).collect();
        order.sort_unstable_by_key(|&base| std::cmp::Reverse(own[base]));
        let mut reached: Vec<Option<usize>> = vec![None; own.len()];
        let mut pending = Vec::new();
        for start in order {
            pending.push(start);
            while let Some(base) = pending.pop() {
                if reached[base].is_none() {
                    reached[base] = Some(own[start]);
                    pending.extend(aliases.sources(base));
                }
            }
        }
        Self(reached.into_iter().flatten().collect())
    }

    /// The measure of `buffer`.
    pub fn of(&self, aliases: &Aliases, buffer: Value) -> usize {
        aliases.base_of(buffer).map_or(ANYWHERE, |base| self.0[base])
    }
}

/// Whether the buffer may be reached through something that is no memref: a pointer, a tensor, a token or memory.
fn escapes(ir: &Body, used: Use, memref: Value) -> bool {
    let op = used.op;
    if op.is::<ExtractAlignedPointerAsIndexOp>(ir) {
        return !op.result_at(ir, 0).users(ir).all(|user| user.is::<CmpIOp>(ir));
    }
    if op.local_regions(ir).len() > 0 && op.interface::<tessir_engine::RegionFlow>(ir).is_some() {
        return false;
    }
    let is_plain = |ty: tessir_engine::Type| {
        ty.is_number() || ty.is_memref(ir) || ty.as_vector(ir).is_some() || ty.as_complex(ir).is_some()
    };
    let holds_it = |ty: tessir_engine::Type| ty.element(ir) == Some(memref.ty(ir));
    // Only an op with few values is searched, which keeps the cost linear. Larger ones are calls and terminators.
    !op.results(ir).types().take(FEW).all(is_plain) || op.operands(ir).types().take(FEW).any(holds_it)
}

const FEW: usize = 16;

/// Whether `op` may free `memref`, one of its operands.
pub(super) fn frees(ir: &Body, op: Op, memref: Value) -> bool {
    let mut frees = op.is::<DeallocOp>(ir);
    if op.operands(ir).len() <= FEW {
        op.own_effects(ir, &mut |effect| frees |= effect.kind == EffectKind::Free && effect.value == Some(memref));
    }
    frees
}

/// How deep each region is; those of the body itself are 1.
pub(super) struct Depths(SideTable<Region, usize>);

impl Depths {
    pub fn new(ir: &Body) -> Self {
        let mut depths = SideTable::default();
        for region in ir.roots().chain(ir.walk().flat_map(|op| op.local_regions(ir))) {
            let outer = region.parent(ir).and_then(|parent| depths.get(parent).copied());
            depths.insert(region, outer.unwrap_or(0) + 1);
        }
        Self(depths)
    }

    /// A measure of leaving the region that holds `op`. It is greater for one further out, and never 0.
    pub fn of_exit(&self, ir: &Body, op: Op) -> usize {
        ANYWHERE - op.parent_region(ir).and_then(|region| self.0.get(region)).unwrap_or(&1)
    }

    /// For each buffer, the outermost region that it may leave. One that may be freed counts as [`ANYWHERE`].
    pub fn exits(&self, ir: &Body, aliases: &Aliases) -> Reach {
        Reach::new(ir, aliases, |Use { op, .. }, memref| match op {
            _ if frees(ir, op, memref) => ANYWHERE,
            _ if op.is_region_exit(ir) => self.of_exit(ir, op),
            _ => 0,
        })
    }
}

/// The ops of `ir` that have an [`Allocation`] which `select` is true of.
pub(super) fn allocations(ir: &Body, select: fn(&Allocation) -> bool) -> Result<Vec<Op>> {
    let mut ops = Vec::new();
    for op in ir.walk().filter(|op| op.results(ir).get(0).is_some_and(|result| result.ty(ir).is_memref(ir))) {
        ops.extend(promised::<Allocation, HasAllocation>(ir, op)?.is_some_and(select).then_some(op));
    }
    Ok(ops)
}
