//! Patterns that write `gpu` ops in terms of simpler ones.

use tessir_core_dialects::arith::{
    AddIOp, AndIOp, BitcastOp, ConstantOp, ExtUIOp, MulIOp, OrIOp, ShLIOp, ShRUIOp, TruncIOp,
};
use tessir_engine::{Attr, Builder, Mapping, Patterns, Position, Type, Value};
use tessir_gpu_dialects::gpu::{BlockDimOp, BlockIdOp, GlobalIdOp, ShuffleOp, ThreadIdOp};

/// Adds the patterns that compute `gpu.global_id` from the IDs of the block and the thread, and that shuffle 64 bits as
/// two halves.
pub fn add_expansion_patterns(patterns: &mut Patterns) {
    patterns.add(expand_global_id).add(split_shuffle);
}

fn expand_global_id(op: GlobalIdOp, b: &mut Builder<'_>) -> Option<()> {
    let dimension = op.dimension(b);
    let block = BlockIdOp::emit(b, dimension);
    let size = BlockDimOp::emit(b, dimension);
    let start = MulIOp::emit(b, block, size);
    let thread = ThreadIdOp::emit(b, dimension);
    let id = AddIOp::emit(b, thread, start);
    b.replace_op(*op, &[id]);
    Some(())
}

/// Shuffles the low 32 bits of `bits` as `op` does. Returns them as an `i64`, and whether they are valid.
fn shuffle_half(op: ShuffleOp, b: &mut Builder<'_>, bits: Value) -> (Value, Value) {
    let half = TruncIOp::emit(b, Type::I32, bits);
    let copy = b.clone_op(*op, Position::Before(*op), &mut Mapping::default());
    let [shuffled, is_valid] = [0, 1].map(|position| copy.result_at(b, position));
    b.set_operand(copy, ShuffleOp::VALUE, half);
    b.set_type(shuffled, Type::I32);
    (ExtUIOp::emit(b, Type::I64, shuffled), is_valid)
}

fn split_shuffle(op: ShuffleOp, b: &mut Builder<'_>) -> Option<()> {
    let value = op.value(b);
    let ty = Some(value.ty(b)).filter(|&ty| ty == Type::I64 || ty == Type::F64)?;
    let cast = |b: &mut Builder<'_>, to, value| if ty.is_float() { BitcastOp::emit(b, to, value) } else { value };
    let bits = cast(b, Type::I64, value);
    let distance = Attr::int(b, Type::I64, 32);
    let distance = ConstantOp::emit(b, distance);
    let high = ShRUIOp::emit(b, bits, distance);
    let (low, is_low_valid) = shuffle_half(op, b, bits);
    let (high, is_high_valid) = shuffle_half(op, b, high);
    let high = ShLIOp::emit(b, high, distance);
    let joined = OrIOp::emit(b, high, low);
    let results = [cast(b, ty, joined), AndIOp::emit(b, is_low_valid, is_high_valid)];
    b.replace_op(*op, &results);
    Some(())
}
