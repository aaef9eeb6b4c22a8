//! The lowerings of reductions across a subgroup or a workgroup.

use tessir_core_dialects::arith::{AtomicRMWKind, FastMathFlags};
use tessir_engine::arena::ValueList;
use tessir_engine::{Mapping, OpDef, OpKind, Snapshot, Type, Value};
use tessir_gpu_dialects::gpu::{self, ReductionKind};
use tessir_spirv_dialects::spirv::spec::{BuiltIn, Capability, GroupOperation, MemorySemantics, Scope, StorageClass};
use tessir_spirv_dialects::spirv::*;

use super::Lowering;
use super::numbers::Upper;

fn combiner(kind: ReductionKind, is_float: bool) -> Option<AtomicRMWKind> {
    Some(match kind {
        ReductionKind::Add if is_float => AtomicRMWKind::AddF,
        ReductionKind::Mul if is_float => AtomicRMWKind::MulF,
        ReductionKind::Add => AtomicRMWKind::AddI,
        ReductionKind::Mul => AtomicRMWKind::MulI,
        ReductionKind::MinUI => AtomicRMWKind::MinU,
        ReductionKind::MinSI => AtomicRMWKind::MinS,
        ReductionKind::MaxUI => AtomicRMWKind::MaxU,
        ReductionKind::MaxSI => AtomicRMWKind::MaxS,
        ReductionKind::And => AtomicRMWKind::AndI,
        ReductionKind::Or => AtomicRMWKind::OrI,
        ReductionKind::Xor => AtomicRMWKind::XOrI,
        ReductionKind::MinNumF => AtomicRMWKind::MinNumF,
        ReductionKind::MaxNumF => AtomicRMWKind::MaxNumF,
        ReductionKind::MinimumF => AtomicRMWKind::MinimumF,
        ReductionKind::MaximumF => AtomicRMWKind::MaximumF,
        _ => return None,
    })
}

/// The instruction for any lanes, the one for all of a group if there is one, and what they need of an integer.
fn instructions(kind: AtomicRMWKind) -> Option<(&'static OpDef, Option<&'static OpDef>, Upper)> {
    use AtomicRMWKind::*;
    Some(match kind {
        AddF => (GroupNonUniformFAddOp::DEF, Some(GroupFAddOp::DEF), Upper::Any),
        MulF => (GroupNonUniformFMulOp::DEF, Some(KhrGroupFMulOp::DEF), Upper::Any),
        MinNumF | MinimumF => (GroupNonUniformFMinOp::DEF, Some(GroupFMinOp::DEF), Upper::Any),
        MaxNumF | MaximumF => (GroupNonUniformFMaxOp::DEF, Some(GroupFMaxOp::DEF), Upper::Any),
        AddI => (GroupNonUniformIAddOp::DEF, Some(GroupIAddOp::DEF), Upper::Any),
        MulI => (GroupNonUniformIMulOp::DEF, Some(KhrGroupIMulOp::DEF), Upper::Any),
        MinS => (GroupNonUniformSMinOp::DEF, Some(GroupSMinOp::DEF), Upper::Sign),
        MaxS => (GroupNonUniformSMaxOp::DEF, Some(GroupSMaxOp::DEF), Upper::Sign),
        MinU => (GroupNonUniformUMinOp::DEF, Some(GroupUMinOp::DEF), Upper::Zero),
        MaxU => (GroupNonUniformUMaxOp::DEF, Some(GroupUMaxOp::DEF), Upper::Zero),
        AndI => (GroupNonUniformBitwiseAndOp::DEF, None, Upper::Any),
        OrI => (GroupNonUniformBitwiseOrOp::DEF, None, Upper::Any),
        XOrI => (GroupNonUniformBitwiseXorOp::DEF, None, Upper::Any),
        _ => return None,
    })
}

/// Which lanes one instruction reduces.
#[derive(Clone, Copy)]
struct Group {
    scope: Scope,
    is_uniform: bool,
    cluster: Option<i32>,
}

impl Group {
    fn instruction(self, c: &mut Lowering<'_>, kind: AtomicRMWKind) -> Option<&'static OpDef> {
        let (any, all, _) = instructions(kind)?;
        let has_groups = c.env().allows_capability(Capability::Groups) && self.is_uniform && self.cluster.is_none();
        let def = all.filter(|&def| has_groups && c.require_op(def).is_some()).unwrap_or(any);
        let capability = if self.cluster.is_some() {
            Capability::GroupNonUniformClustered
        } else {
            Capability::GroupNonUniformArithmetic
        };
        if def == any && !c.env().allows_capability(capability) {
            return c.refuse(format!(
                "it needs the capability {}, which 'spirv.target_env' does not offer",
                capability.keyword()
            ));
        }
        c.require_op(def).map(|()| def)
    }

    fn emit(self, c: &mut Lowering<'_>, def: &'static OpDef, value: Value) -> Value {
        let operation = if self.cluster.is_some() { GroupOperation::ClusteredReduce } else { GroupOperation::Reduce };
        let operands: ValueList =
            [value].into_iter().chain(self.cluster.map(|size| c.int(Type::I32, size.into()))).collect();
        c.emit(def, value.ty(c), &operands, &[self.scope.attr(c), operation.attr(c)].map(Some))
    }

    /// Reduces `value`, which stands for a number of the type `source`.
    fn reduce(self, c: &mut Lowering<'_>, kind: AtomicRMWKind, source: Type, value: Value) -> Option<Value> {
        let def = self.instruction(c, kind)?;
        let element = c.element(value);
        if !element.is_float() {
            let wide = c.extend(value, source, instructions(kind)?.2);
            let result = self.emit(c, def, wide);
            return Some(c.resize(result, element, Upper::Any));
        }
        let result = self.emit(c, def, value);
        if !matches!(kind, AtomicRMWKind::MinimumF | AtomicRMWKind::MaximumF) {
            return Some(c.round(result, source));
        }
        // The instruction skips NaN, and takes either zero. A rank for each lane finds out about both.
        let any = self.instruction(c, AtomicRMWKind::MaxU)?;
        let is_nan = c.test::<IsNanOp>(&[value]);
        let is_zero = c.test_float::<FOrdEqualOp>(value, 0.0);
        let has_sign = c.has_sign(value);
        let is_min = kind == AtomicRMWKind::MinimumF;
        let has_winning_sign = if is_min { has_sign } else { c.same::<LogicalNotOp>(&[has_sign]) };
        let is_winning_zero = c.same::<LogicalAndOp>(&[is_zero, has_winning_sign]);
        let rank = c.bool_to_int(is_winning_zero, Type::I32, Upper::Zero);
        let two = c.int_like(rank, 2);
        let rank = c.select(is_nan, two, rank);
        let rank = self.emit(c, any, rank);
        let ties = [c.test_float::<FOrdEqualOp>(result, 0.0), c.test_int::<IEqualOp>(rank, 1)];
        let is_tie = c.same::<LogicalAndOp>(&ties);
        let has_nan = c.test::<IEqualOp>(&[rank, two]);
        let zero = c.float_like(value, if is_min { -0.0 } else { 0.0 });
        let nan = c.float_like(value, f64::NAN);
        let result = c.select(is_tie, zero, result);
        Some(c.select(has_nan, nan, result))
    }
}

pub(super) fn subgroup(op: gpu::SubgroupReduceOp, c: &mut Lowering<'_>) -> Option<()> {
    c.require_numbers(*op)?;
    let source = op.value(c).ty(c);
    let cluster = op.cluster_size(c);
    let stride = op.cluster_stride(c);
    let kind = combiner(op.kind(c), source.element_or_self(c).is_float())?;
    let mut value = c.adapt(op, gpu::SubgroupReduceOp::value);
    let span = i64::from(cluster.unwrap_or(1)) * i64::from(stride);
    c.require(span <= c.env().limits.subgroup_size, "its cluster is wider than the target's 'subgroup_size'")?;
    let group = Group { scope: Scope::Subgroup, is_uniform: op.uniform(c), cluster };
    match cluster {
        Some(size) if stride != 1 || group.instruction(c, kind).is_none() => {
            c.require_op(GroupNonUniformShuffleXorOp::DEF)?;
            for step in 0..size.max(1).ilog2() {
                let distance = c.int(Type::I32, i64::from(stride) << step);
                let other = GroupNonUniformShuffleXorOp::emit(c, value, distance, Scope::Subgroup);
                value = c.combine(kind, source, [value, other], FastMathFlags::NONE);
            }
        }
        _ => value = group.reduce(c, kind, source, value)?,
    }
    c.finish_with(*op, value)
}

/// Vulkan has no instruction that spans a workgroup, so there the values meet pairwise in workgroup memory.
pub(super) fn workgroup(op: gpu::AllReduceOp, c: &mut Lowering<'_>) -> Option<()> {
    c.require_numbers(*op)?;
    let source = op.value(c).ty(c);
    let value = c.adapt(op, gpu::AllReduceOp::value);
    let kind = op.kind(c).and_then(|kind| combiner(kind, source.is_float()));
    let ty = value.ty(c);
    let group = Group { scope: Scope::Workgroup, is_uniform: op.uniform(c), cluster: None };
    if let Some(kind) = kind.filter(|&kind| c.target.is_kernel() && group.instruction(c, kind).is_some()) {
        let result = group.reduce(c, kind, source, value)?;
        return c.finish_with(*op, result);
    }
    let count = c
        .workgroup_size()
        .and_then(|size| size.iter().try_fold(1u32, |all, &own| all.checked_mul(own.try_into().ok()?)));
    let Some(count) = count.filter(|&count| (1..1 << 30).contains(&count)) else {
        return c.refuse("it needs the size of the workgroup, from 'spirv.entry_point_abi'");
    };
    let body = op.body_region(c).single_block(op.body(c));
    c.require(kind.is_some() || body.is_some(), "its region must have one block")?;
    let array = SpirvType::Array(ty, count, 0).get(c);
    let scratch = c.workgroup_memory(pointer(c, array, StorageClass::Workgroup));
    let own = c.built_in(BuiltIn::LocalInvocationIndex, if c.target.is_kernel() { c.index_type() } else { Type::I32 });
    let slot = |c: &mut Lowering<'_>, index| {
        c.emit(AccessChainOp::DEF, pointer(c, ty, StorageClass::Workgroup), &[scratch, index], &[])
    };
    let read = |c: &mut Lowering<'_>, index| {
        let address = slot(c, index);
        LoadOp::emit(c, address)
    };
    let barrier = |c: &mut Lowering<'_>| {
        let semantics = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY;
        ControlBarrierOp::build(c, Scope::Workgroup, Scope::Workgroup, semantics);
    };
    let own_slot = slot(c, own);
    let one = c.int_like(own, 1);
    StoreOp::build(c, own_slot, value);
    let [header, merge] = c.open_loop(&[one]);
    let distance = header.arg(c, 0);
    let round = c.insert_block_before(merge, &[]);
    c.in_block(header, |c| {
        barrier(c);
        let goes_on = c.test_int::<ULessThanOp>(distance, count.into());
        BranchConditionalOp::build(c, goes_on, &[], &[], round, merge)
    });
    c.in_block(round, |c| {
        let next = c.same::<IAddOp>(&[distance, distance]);
        let other = c.same::<IAddOp>(&[own, distance]);
        let phase = c.same::<UModOp>(&[own, next]);
        let conditions = [c.test_int::<IEqualOp>(phase, 0), c.test_int::<ULessThanOp>(other, count.into())];
        let takes_part = c.same::<LogicalAndOp>(&conditions);
        let [test, done] = c.selection();
        let pair = c.insert_block_before(done, &[]);
        c.in_block(test, |c| BranchConditionalOp::build(c, takes_part, &[], &[], pair, done));
        c.in_block(pair, |c| {
            let values = [LoadOp::emit(c, own_slot), read(c, other)];
            let combined = match kind {
                Some(kind) => c.combine(kind, source, values, FastMathFlags::NONE),
                None => inline_region(op, c, pair, values),
            };
            StoreOp::build(c, own_slot, combined);
            BranchOp::build(c, &[], done)
        });
        BranchOp::build(c, &[next], header)
    });
    let zero = c.int_like(own, 0);
    let result = read(c, zero);
    barrier(c);
    c.finish_with(*op, result)
}

/// Copies the one block of `op` to the end of `to`, and has its ops lowered next.
fn inline_region(op: gpu::AllReduceOp, c: &mut Lowering<'_>, to: tessir_engine::Block, values: [Value; 2]) -> Value {
    let copy = Snapshot::of_region(op.body(c), op.body_region(c));
    let region = to.region(c).expect("the block is in a selection");
    copy.append_to(c, region, &mut Mapping::default());
    let block = region.last(c).expect("the copy has a block");
    let ops: Vec<_> = block.ops(c).flat_map(|op| op.walk(c)).collect();
    ops.into_iter().rev().for_each(|op| c.visit_next(op));
    let result = c.adopt(block, to, &values)[0];
    c.erase_blocks(&[block]);
    result
}
