//! The lowerings of reductions, to exchanges between lanes. They have no branches, so they fit in any region.

use tessir_engine::*;
use tessir_gpu_dialects::gpu::{self, ReductionKind};
use tessir_llvm_dialects::llvm::{self, GepIndex, ICmpPredicate};
use tessir_llvm_dialects::nvvm::{self, ReduxKind};

use super::super::declarations::{Global, Naming};
use super::super::{Lowering, Table, lowerings};
use super::lanes::bit_count;
use super::{SHARED, Side};

pub(super) const REDUCTIONS: Table = lowerings! {
    gpu::AllReduceOp => all_reduce,
    gpu::SubgroupReduceOp => subgroup_reduce,
};

/// How two values become one.
enum Combiner {
    Op(&'static OpDef),
    /// The lowered ops of a region, its arguments, and what it yields.
    Region(Box<Snapshot>, [Value; 2], Value),
}

impl Combiner {
    fn named(kind: ReductionKind, is_float: bool) -> Option<Self> {
        Some(Self::Op(match kind {
            ReductionKind::Add if is_float => llvm::FAddOp::DEF,
            ReductionKind::Mul if is_float => llvm::FMulOp::DEF,
            ReductionKind::Add => llvm::AddOp::DEF,
            ReductionKind::Mul => llvm::MulOp::DEF,
            ReductionKind::MinUI => llvm::UMinOp::DEF,
            ReductionKind::MinSI => llvm::SMinOp::DEF,
            ReductionKind::MaxUI => llvm::UMaxOp::DEF,
            ReductionKind::MaxSI => llvm::SMaxOp::DEF,
            ReductionKind::MinNumF => llvm::MinNumOp::DEF,
            ReductionKind::MaxNumF => llvm::MaxNumOp::DEF,
            ReductionKind::MinimumF => llvm::MinimumOp::DEF,
            ReductionKind::MaximumF => llvm::MaximumOp::DEF,
            ReductionKind::And => llvm::AndOp::DEF,
            ReductionKind::Or => llvm::OrOp::DEF,
            ReductionKind::Xor => llvm::XOrOp::DEF,
            _ => return None,
        }))
    }

    /// A global that the region uses has no name yet, so a copy could not refer to it.
    fn region(body: &Body) -> Option<Self> {
        let block = body
            .roots()
            .next()?
            .single_block(body)
            .filter(|_| !body.walk().any(|op| op.is::<llvm::AddressOfOp>(body)))?;
        let end = block.last(body)?;
        let args = block.args(body);
        Some(Self::Region(
            Box::new(Snapshot::of_ops(body, block.ops(body).filter(|&op| op != end))),
            [args.at(0), args.at(1)],
            end.operands(body).get(0)?,
        ))
    }

    fn combine(&self, c: &mut Lowering<'_>, values: [Value; 2]) -> Value {
        match self {
            Self::Op(def) => c.apply(def, &values),
            Self::Region(ops, args, result) => {
                let mut mapping = Mapping::default();
                let position = c.position;
                args.iter().zip(values).for_each(|(&arg, value)| mapping.map(arg, value));
                ops.insert_at(c, position, &mut mapping);
                mapping.value(*result)
            }
        }
    }

    /// Combines with the lane at each distance in turn, if that is among the first `active`. With all of them active,
    /// each lane has its group's total; otherwise the first has.
    fn butterfly(
        &self,
        c: &mut Lowering<'_>,
        mut value: Value,
        distances: &[i64],
        active: Option<Value>,
    ) -> Option<Value> {
        let lane = c.lane_id(None);
        for &distance in distances {
            let distance = c.word(distance);
            let partner = llvm::XOrOp::emit(c, lane, distance);
            let other = c.read_lane(value, partner)?;
            let both = self.combine(c, [value, other]);
            value = active.map_or(both, |active| {
                let is_active = llvm::ICmpOp::emit(c, partner, active, ICmpPredicate::Ult);
                llvm::SelectOp::emit(c, is_active, both, value)
            });
        }
        Some(value)
    }
}

/// The distances that cover the largest subgroup.
fn all_distances(c: &Lowering<'_>) -> &'static [i64] {
    if c.is_amd() { &[1, 2, 4, 8, 16, 32] } else { &[1, 2, 4, 8, 16] }
}

/// Where a thread is among the subgroups of its block.
struct Place {
    thread: Value,
    threads: Value,
    lane: Value,
    size: Value,
    /// The number of lanes in this subgroup, of which the last may be short.
    active: Value,
}

fn place(c: &mut Lowering<'_>) -> Option<Place> {
    let [thread, threads] = c.place_in_block()?;
    let lane = c.lane_id(None);
    let size = c.subgroup_size();
    let first = llvm::SubOp::emit(c, thread, lane);
    let rest = llvm::SubOp::emit(c, threads, first);
    Some(Place { thread, threads, lane, size, active: c.apply(llvm::UMinOp::DEF, &[rest, size]) })
}

fn redux_kind(kind: ReductionKind) -> Option<ReduxKind> {
    Some(match kind {
        ReductionKind::Add => ReduxKind::Add,
        ReductionKind::MinSI => ReduxKind::Min,
        ReductionKind::MaxSI => ReduxKind::Max,
        ReductionKind::MinUI => ReduxKind::UMin,
        ReductionKind::MaxUI => ReduxKind::UMax,
        ReductionKind::And => ReduxKind::And,
        ReductionKind::Or => ReduxKind::Or,
        ReductionKind::Xor => ReduxKind::Xor,
        _ => return None,
    })
}

fn subgroup_reduce(op: gpu::SubgroupReduceOp, c: &mut Lowering<'_>) -> Option<()> {
    let value = op.value(c);
    let kind = op.kind(c);
    let distances = all_distances(c);
    c.native_floats(*op).and(bit_count(c, value.ty(c))).filter(|_| op.uniform(c))?;
    let combiner = Combiner::named(kind, value.ty(c).element_or_self(c).is_float())?;
    let has_redux = c.options.gpu == Some(Side::Nvidia { has_redux: true }) && value.ty(c) == Type::I32;
    let total = if let Some(size) = op.cluster_size(c) {
        let distances =
            distances.get(op.cluster_stride(c).trailing_zeros() as usize..)?.get(..size.trailing_zeros() as usize)?;
        combiner.butterfly(c, value, distances, None)?
    } else if let Some(kind) = redux_kind(kind).filter(|_| has_redux) {
        let all = c.word(-1);
        nvvm::ReduxOp::emit(c, value, all, kind)
    } else {
        let active = place(c)?.active;
        let total = combiner.butterfly(c, value, distances, Some(active))?;
        let first = c.word(0);
        c.read_lane(total, first)?
    };
    c.finish_with(*op, total)
}

/// Each subgroup's first lane puts its total in workgroup memory, and the first subgroup combines those.
fn all_reduce(op: gpu::AllReduceOp, c: &mut Lowering<'_>) -> Option<()> {
    /// After the subgroups' slots come one for the block's total, and one for the threads that have nothing to store.
    const TOTAL: i64 = 32;
    let value = op.value(c);
    let ty = op.value(c).ty(c);
    let distances = all_distances(c);
    c.native_floats(*op).and(bit_count(c, ty)).filter(|_| op.uniform(c))?;
    let combiner =
        op.kind(c).map_or_else(|| Combiner::region(op.body(c)), |kind| Combiner::named(kind, ty.is_float()))?;
    let global = Global { ty: llvm::array(c, TOTAL as u64 + 2, ty), value: None, space: SHARED, alignment: None };
    let slots = c.first_element(Naming::Own(Ident::new(c, "__all_reduce")), global);
    let Place { thread, threads, lane, size, active } = place(c)?;
    let [zero, total_slot, spare_slot] = [0, TOTAL, TOTAL + 1].map(|number| c.word(number));
    let publish = |c: &mut Lowering<'_>, value, number, slot| {
        let is_first = llvm::ICmpOp::emit(c, number, zero, ICmpPredicate::Eq);
        let slot = llvm::SelectOp::emit(c, is_first, slot, spare_slot);
        let address = c.element_address(ty, slots, GepIndex::Value(slot));
        llvm::StoreOp::build(c, value, address);
        c.barrier();
    };
    let load = |c: &mut Lowering<'_>, slot| {
        let address = c.element_address(ty, slots, GepIndex::Value(slot));
        llvm::LoadOp::emit(c, ty, address)
    };
    let partial = combiner.butterfly(c, value, distances, Some(active))?;
    let subgroup = llvm::UDivOp::emit(c, thread, size);
    publish(c, partial, lane, subgroup);
    let subgroups = c.groups_of(threads, size);
    let has_slot = llvm::ICmpOp::emit(c, lane, subgroups, ICmpPredicate::Ult);
    let slot = llvm::SelectOp::emit(c, has_slot, lane, zero);
    let partial = load(c, slot);
    let total = combiner.butterfly(c, partial, &distances[..5], Some(subgroups))?;
    publish(c, total, thread, total_slot);
    let total = load(c, total_slot);
    c.finish_with(*op, total)
}
