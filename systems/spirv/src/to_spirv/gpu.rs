//! The lowerings of the ops that a kernel has from `gpu`.

use tessir_engine::{Op, OpKind, Type, Value};
use tessir_gpu_dialects::gpu::{self, ShuffleMode};
use tessir_spirv_dialects::spirv::spec::{BuiltIn, MemorySemantics, Scope};
use tessir_spirv_dialects::spirv::*;

use super::numbers::Upper;
use super::{Lowering, Table, func, lowerings, reduce};

pub(super) const GPU: Table = lowerings! {
    gpu::FuncOp => |op, c| func::header(*op, c),
    gpu::ReturnOp => |op, c| func::lower_return(*op, c),
    gpu::ThreadIdOp => |op, c| axis(*op, c, BuiltIn::LocalInvocationId),
    gpu::BlockIdOp => |op, c| axis(*op, c, BuiltIn::WorkgroupId),
    gpu::GridDimOp => |op, c| axis(*op, c, BuiltIn::NumWorkgroups),
    gpu::GlobalIdOp => |op, c| axis(*op, c, BuiltIn::GlobalInvocationId),
    gpu::BlockDimOp => block_size,
    gpu::SubgroupIdOp => |op, c| count(*op, c, BuiltIn::SubgroupId),
    gpu::NumSubgroupsOp => |op, c| count(*op, c, BuiltIn::NumSubgroups),
    gpu::SubgroupSizeOp => |op, c| count(*op, c, BuiltIn::SubgroupSize),
    gpu::LaneIdOp => |op, c| count(*op, c, BuiltIn::SubgroupLocalInvocationId),
    gpu::BarrierOp => |op, c| {
        let buffers = if c.target.is_kernel() {
            MemorySemantics::CROSS_WORKGROUP_MEMORY
        } else {
            MemorySemantics::UNIFORM_MEMORY
        };
        let semantics = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY | buffers;
        ControlBarrierOp::build(c, Scope::Workgroup, Scope::Workgroup, semantics);
        c.erase(*op);
        Some(())
    },
    gpu::ShuffleOp => shuffle,
    gpu::RotateOp => rotate,
    gpu::SubgroupBroadcastOp => broadcast,
    gpu::SubgroupReduceOp => reduce::subgroup,
    gpu::AllReduceOp => reduce::workgroup,
    gpu::PrintfOp => print,
    gpu::DynamicSharedMemoryOp => |_, c| c.refuse("workgroup memory needs a size that is known when compiling"),
};

fn axis(op: Op, c: &mut Lowering<'_>, built_in: BuiltIn) -> Option<()> {
    let element = if c.target.is_kernel() { c.index_type() } else { Type::I32 };
    let all = c.built_in(built_in, Type::vector(c, &[3], element));
    let axis = gpu::ThreadIdOp::wrap(op).dimension(c);
    let own = CompositeExtractOp::emit(c, element, all, vec![axis.bits() as i32]);
    let own = c.resize(own, c.index_type(), Upper::Zero);
    c.finish_with(op, own)
}

fn count(op: Op, c: &mut Lowering<'_>, built_in: BuiltIn) -> Option<()> {
    let count = c.built_in(built_in, Type::I32);
    let count = c.resize(count, c.index_type(), Upper::Zero);
    c.finish_with(op, count)
}

/// The size of the workgroups of the kernel `func`.
pub(super) fn workgroup_size(ir: &tessir_engine::Body, func: gpu::FuncOp) -> Option<[i32; 3]> {
    let sizes = func::entry_point_abi(ir, func)?.workgroup_size?;
    Some([0, 1, 2].map(|axis| sizes.get(axis).copied().unwrap_or(1)))
}

impl Lowering<'_> {
    /// The size of the workgroups that run the body.
    pub(super) fn workgroup_size(&self) -> Option<[i32; 3]> {
        self.owner.cast(self.outer).and_then(|func| workgroup_size(self.outer, func)).or(self.target.workgroup_size)
    }

    pub(super) fn lane(&mut self) -> Value {
        self.built_in(BuiltIn::SubgroupLocalInvocationId, Type::I32)
    }
}

fn block_size(op: gpu::BlockDimOp, c: &mut Lowering<'_>) -> Option<()> {
    if let Some(size) = c.workgroup_size() {
        let size = c.int(c.index_type(), size[op.dimension(c).bits() as usize].into());
        return c.finish_with(*op, size);
    }
    let is_entry = c.owner.cast::<gpu::FuncOp>(c.outer).is_some_and(|func| func.is_kernel(c.outer));
    c.require(c.target.is_kernel() || is_entry, "the kernels of its module differ in size; inline its function")?;
    axis(*op, c, BuiltIn::WorkgroupSize)
}

/// Whether `op` is known to need lanes that a subgroup of `size` lacks. An exchange over a short distance stays within
/// each subgroup, however many lanes take part.
fn is_too_wide(c: &mut Lowering<'_>, op: gpu::ShuffleOp, size: i64) -> bool {
    let [distance, width] = [1, 2].map(|index| c.operand(*op, index).constant_i64(c));
    let stays_inside = op.mode(c) == ShuffleMode::Xor && distance.is_some_and(|distance| (0..size).contains(&distance));
    width.is_some_and(|width| width > size) && !stays_inside
}

/// A lane whose source is outside the first `width` lanes keeps its own value.
fn shuffle(op: gpu::ShuffleOp, c: &mut Lowering<'_>) -> Option<()> {
    let mode = op.mode(c);
    let size = c.env().limits.subgroup_size;
    if is_too_wide(c, op, size) {
        return c.refuse(format!("its width is more than the {size} lanes of the target's 'subgroup_size'"));
    }
    c.require_op(GroupNonUniformShuffleOp::DEF).or_else(|| {
        matches!(mode, ShuffleMode::Up | ShuffleMode::Down).then(|| c.require_op(GroupNonUniformShuffleUpOp::DEF))?
    })?;
    let values = c.operands(*op);
    let lane = c.lane();
    let (source, def) = match mode {
        ShuffleMode::Xor => (c.same::<BitwiseXorOp>(&[lane, values[1]]), GroupNonUniformShuffleXorOp::DEF),
        ShuffleMode::Down => (c.same::<IAddOp>(&[lane, values[1]]), GroupNonUniformShuffleDownOp::DEF),
        ShuffleMode::Up => (c.same::<ISubOp>(&[lane, values[1]]), GroupNonUniformShuffleUpOp::DEF),
        ShuffleMode::Idx => (values[1], GroupNonUniformShuffleOp::DEF),
        _ => return None,
    };
    let (def, operand) =
        if c.require_op(def).is_some() { (def, values[1]) } else { (GroupNonUniformShuffleOp::DEF, source) };
    let read = c.emit(def, values[0].ty(c), &[values[0], operand], &[Some(Scope::Subgroup.attr(c))]);
    let size = c.built_in(BuiltIn::SubgroupSize, Type::I32);
    let width = c.extended::<GlUMinOp, ClUMinOp>(&[values[2], size]);
    let is_valid = c.test::<ULessThanOp>(&[source, width]);
    let result = c.select(is_valid, read, values[0]);
    c.replace(*op, &[result, is_valid]);
    Some(())
}

fn rotate(op: gpu::RotateOp, c: &mut Lowering<'_>) -> Option<()> {
    let has_instruction = c.require_op(GroupNonUniformRotateKhrOp::DEF).is_some();
    if !has_instruction {
        c.require_op(GroupNonUniformShuffleOp::DEF)?;
    }
    let offset = i64::from(op.offset(c));
    let width = i64::from(op.width(c));
    c.require(width <= c.env().limits.subgroup_size, "its width is more than the target's 'subgroup_size'")?;
    let value = c.adapt(op, gpu::RotateOp::value);
    let lane = c.lane();
    let result = if has_instruction {
        let offset = c.int(Type::I32, offset);
        let width = c.int(Type::I32, width);
        GroupNonUniformRotateKhrOp::emit(c, value, offset, Some(width), Scope::Subgroup)
    } else {
        let moved = c.with_int::<IAddOp>(lane, offset);
        let parts = [c.with_int::<BitwiseAndOp>(moved, width - 1), c.with_int::<BitwiseAndOp>(lane, -width)];
        let source = c.same::<BitwiseOrOp>(&parts);
        GroupNonUniformShuffleOp::emit(c, value, source, Scope::Subgroup)
    };
    let is_valid = c.test_int::<ULessThanOp>(lane, width);
    c.replace(*op, &[result, is_valid]);
    Some(())
}

fn broadcast(op: gpu::SubgroupBroadcastOp, c: &mut Lowering<'_>) -> Option<()> {
    c.require_numbers(*op)?;
    // `OpGroupNonUniformBroadcast` needs a constant lane before SPIR-V 1.5.
    let def = match op.lane(c) {
        None => GroupNonUniformBroadcastFirstOp::DEF,
        Some(_) if c.require_op(GroupNonUniformShuffleOp::DEF).is_some() => GroupNonUniformShuffleOp::DEF,
        Some(lane) if lane.constant(c).is_some() => GroupNonUniformBroadcastOp::DEF,
        Some(_) => GroupNonUniformShuffleOp::DEF,
    };
    c.require_op(def)?;
    let scope = Scope::Subgroup.attr(c);
    c.morph(*op, def, &[Some(scope)]);
    Some(())
}

fn print(op: gpu::PrintfOp, c: &mut Lowering<'_>) -> Option<()> {
    let can_print = c.target.is_kernel() && c.env().allows_capability(spec::Capability::Int8);
    c.require(can_print, "printing needs the capabilities Kernel and Int8")?;
    c.require_numbers(*op)?;
    let mut values = c.operands(*op);
    let types = op.args(c).type_list();
    // As in C, a narrow argument is promoted.
    for (value, ty) in values.iter_mut().zip(types) {
        if ty.is_float() && c.bits(ty) < 32 {
            *value = c.convert::<FConvertOp>(*value, Type::F32);
        } else if !ty.is_float() {
            let is_unsigned = ty == Type::I1 || ty.signedness() == Some(tessir_engine::interned::Signedness::Unsigned);
            let upper = if is_unsigned { Upper::Zero } else { Upper::Sign };
            let exact = c.extend(*value, ty, upper);
            *value = c.resize(exact, Type::int(c.bits(exact.ty(c)).max(32)), upper);
        }
    }
    let format = c.c_string(op.format(c));
    ClPrintfOp::build(c, Type::I32, format, &values);
    c.erase(*op);
    Some(())
}
