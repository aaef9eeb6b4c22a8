//! The lowerings of barriers, and of the ops that move values between lanes.

use tessir_engine::arena::OpState;
use tessir_engine::interned::element_count;
use tessir_engine::*;
use tessir_gpu_dialects::gpu::{self, ShuffleMode};
use tessir_llvm_dialects::llvm::{self, ICmpPredicate};
use tessir_llvm_dialects::{nvvm, rocdl};

use super::super::{Lowering, Table, lowerings};

pub(super) const LANES: Table = lowerings! {
    gpu::BarrierOp => |op, c| {
        c.barrier();
        c.erase(*op);
        Some(())
    },
    gpu::ShuffleOp => |op, c| {
        let operands = c.operands(*op);
        let mode = op.mode(c);
        let wants_valid = !op.valid(c).is_unused(c);
        let (value, valid) = c.shuffle(mode, [operands[0], operands[1], operands[2]], wants_valid)?;
        c.replace(*op, &[value, valid.unwrap_or(value)]);
        Some(())
    },
    gpu::RotateOp => rotate,
    gpu::SubgroupBroadcastOp => |op, c| {
        let value = c.adapt(op, gpu::SubgroupBroadcastOp::src);
        let lane = op.lane(c);
        bit_count(c, value.ty(c))?;
        let result = match lane {
            Some(lane) => c.read_lane(value, lane)?,
            None => c.is_amd().then(|| c.by_words(value, &mut |c, word| rocdl::ReadFirstLaneOp::emit(c, word)))??,
        };
        c.finish_with(*op, result)
    },
};

/// The bits of a number or vector, unless it has too many to move word by word.
pub(super) fn bit_count(cx: &Context, ty: Type) -> Option<u32> {
    const MOST: i64 = 1 << 16;
    let count = ty
        .as_vector(cx)
        .map_or(Some(1), |vector| element_count(vector.shape).filter(|_| vector.scalable == [false]))?;
    count
        .checked_mul(ty.element_or_self(cx).width()?.into())
        .filter(|bits| (1..=MOST).contains(bits))
        .map(|bits| bits as u32)
}

fn rotate(op: gpu::RotateOp, c: &mut Lowering<'_>) -> Option<()> {
    let value = c.adapt(op, gpu::RotateOp::value);
    let offset = i64::from(op.offset(c));
    let width = i64::from(op.width(c));
    bit_count(c, value.ty(c))?;
    let lane = c.lane_id(None);
    let [offset, mask, width] = [offset, width - 1, width].map(|number| c.word(number));
    let further = llvm::AddOp::emit(c, lane, offset);
    let source = llvm::AndOp::emit(c, further, mask);
    let results = [c.read_lane(value, source)?, llvm::ICmpOp::emit(c, lane, width, ICmpPredicate::Ult)];
    c.replace(*op, &results);
    Some(())
}

impl Lowering<'_> {
    pub(super) fn barrier(&mut self) {
        let def = if self.is_amd() { rocdl::BARRIER[0] } else { nvvm::Barrier0Op::DEF };
        self.build(&OpState::new(def));
    }

    /// Moves `value` as `each` moves an `i32`.
    fn by_words(&mut self, value: Value, each: &mut dyn FnMut(&mut Self, Value) -> Value) -> Option<Value> {
        let ty = value.ty(self);
        let bits = bit_count(self, value.ty(self))?;
        let count = bits.div_ceil(32);
        let exact = Type::int(bits);
        let whole = Type::int(bits.next_multiple_of(32));
        let number = self.bits_as(value, exact);
        let mut padded = self.resize(number, whole, llvm::ZExtOp::DEF);
        if count == 1 {
            padded = each(self, padded);
        } else {
            let mut words = self.bits_as(padded, Type::vector(self, &[count.into()], Type::I32));
            for position in 0..count {
                let position = self.word(position.into());
                let word = llvm::ExtractElementOp::emit(self, words, position);
                let moved = each(self, word);
                words = llvm::InsertElementOp::emit(self, words, moved, position);
            }
            padded = self.bits_as(words, whole);
        }
        let number = self.resize(padded, exact, llvm::ZExtOp::DEF);
        Some(self.bits_as(number, ty))
    }

    /// The value that the lane `source` has.
    pub(super) fn read_lane(&mut self, value: Value, source: Value) -> Option<Value> {
        if self.is_amd() {
            let two = self.word(2);
            let address = llvm::ShlOp::emit(self, source, two);
            return self.by_words(value, &mut |c, word| rocdl::DsBpermuteOp::emit(c, address, word));
        }
        let all = self.word(-1);
        let last = self.word(31);
        self.by_words(value, &mut |c, word| {
            nvvm::ShflOp::emit(c, Type::I32, all, word, source, last, nvvm::ShflKind::Idx)
        })
    }

    /// What `gpu.shuffle` gives for its three operands.
    fn shuffle(
        &mut self,
        mode: ShuffleMode,
        [value, offset, width]: [Value; 3],
        wants_valid: bool,
    ) -> Option<(Value, Option<Value>)> {
        bit_count(self, value.ty(self))?;
        if self.is_amd() {
            let lane = self.lane_id(None);
            let zero = self.word(0);
            let mask = llvm::SubOp::emit(self, zero, width);
            let beyond = llvm::AddOp::emit(self, lane, width);
            // A width that is not a power of two has no aligned groups, and only the first lanes take part.
            let aligned = llvm::AndOp::emit(self, beyond, mask);
            let is_first = llvm::ICmpOp::emit(self, lane, width, ICmpPredicate::Ult);
            let end = llvm::SelectOp::emit(self, is_first, width, aligned);
            let source = match mode {
                ShuffleMode::Up => llvm::SubOp::emit(self, lane, offset),
                ShuffleMode::Down => llvm::AddOp::emit(self, lane, offset),
                ShuffleMode::Xor => llvm::XOrOp::emit(self, lane, offset),
                _ => offset,
            };
            let valid = llvm::ICmpOp::emit(self, source, end, ICmpPredicate::Ult);
            let source = llvm::SelectOp::emit(self, valid, source, lane);
            return Some((self.read_lane(value, source)?, Some(valid)));
        }
        let [one, all, lanes] = [1, -1, 32].map(|number| self.word(number));
        let idle = llvm::SubOp::emit(self, lanes, width);
        let mask = llvm::LShrOp::emit(self, all, idle);
        let kind = match mode {
            ShuffleMode::Up => nvvm::ShflKind::Up,
            ShuffleMode::Down => nvvm::ShflKind::Down,
            ShuffleMode::Xor => nvvm::ShflKind::Bfly,
            _ => nvvm::ShflKind::Idx,
        };
        // The clamp is the first lane that may be read going up, and otherwise the last.
        let clamp = if mode == ShuffleMode::Up { self.word(0) } else { llvm::SubOp::emit(self, width, one) };
        let mut valid = None;
        let mut each = |c: &mut Self, word: Value| {
            let ty = if wants_valid { llvm::structure(c, &[word.ty(c), Type::I1]) } else { word.ty(c) };
            let moved = nvvm::ShflOp::build(c, ty, mask, word, offset, clamp, kind)
                .set_return_value_and_is_valid(c, wants_valid)
                .res(c);
            let word = if wants_valid { c.field(moved, &[0]) } else { moved };
            valid = wants_valid.then(|| c.field(moved, &[1]));
            word
        };
        let moved = if value.ty(self) == Type::F32 { each(self, value) } else { self.by_words(value, &mut each)? };
        Some((moved, valid))
    }
}
