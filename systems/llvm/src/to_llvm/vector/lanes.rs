//! The lowerings of the ops that make vectors and rearrange their lanes.

use tessir_engine::arena::ValueList;
use tessir_engine::*;
use tessir_llvm_dialects::llvm::{self, ICmpPredicate};
use tessir_vector_dialects::vector::shapes::{fixed_count, is_scalable, positions, rank_of, vector_of};
use tessir_vector_dialects::vector::{self, POISON_INDEX};

use super::MOST_LANES;
use super::build::{assemble, part_at, rows_of, shuffle, splat, steps};
use crate::to_llvm::{Lowering, Table, lowerings};

pub(in crate::to_llvm) const LANES: Table = lowerings! {
    vector::PrintOp => super::print::print,
    vector::BroadcastOp => broadcast,
    vector::ShuffleOp => lower_shuffle,
    vector::FromElementsOp => from_elements,
    vector::ToElementsOp => to_elements,
    vector::CreateMaskOp => create_mask,
    vector::InterleaveOp => |op, c| {
        rows_of(c, op.result(c)).filter(|rows| rows.len <= MOST_LANES)?;
        c.map(*op, &interleave)
    },
    vector::DeinterleaveOp => |op, c| {
        rows_of(c, op.source(c)).filter(|rows| rows.len <= MOST_LANES)?;
        c.elementwise(*op, &deinterleave)
    },
    vector::BitCastOp => |op, c| {
        let [from, to] = [op.source(c), op.result(c)].map(|value| value.ty(c));
        let has_index = [from, to].iter().any(|ty| ty.element_or_self(c).is_index());
        (is_scalable(c, from) == is_scalable(c, to) && (!has_index || c.index_type() == Type::I64)).then_some(())?;
        c.one_to_one(*op, llvm::BitcastOp::DEF, &[])
    },
    vector::ShapeCastOp => |op, c| {
        let ty = c.ty(op.source(c).ty(c));
        (ty == c.result_type(*op, 0)).then_some(())?;
        let source = c.adapt(op, vector::ShapeCastOp::source);
        c.finish_with(*op, source)
    },
    vector::StepOp => |op, c| {
        let ty = c.result_type(*op, 0)?;
        let steps = steps(c, ty);
        c.finish_with(*op, steps)
    },
    vector::VectorScaleOp => |op, c| {
        let ty = c.index_type();
        let scale = llvm::VScaleOp::emit(c, ty);
        c.finish_with(*op, scale)
    },
    vector::ScalableExtractOp => |op, c| {
        let ty = c.result_type(*op, 0)?;
        let source = c.adapt(op, vector::ScalableExtractOp::source);
        let position = op.pos(c);
        let part = llvm::VectorExtractOp::emit(c, ty, source, position);
        c.finish_with(*op, part)
    },
    vector::ScalableInsertOp => |op, c| {
        let operands = c.operands(*op);
        let position = op.pos(c);
        let whole = llvm::VectorInsertOp::emit(c, operands[1], operands[0], position);
        c.finish_with(*op, whole)
    },
    vector::ExtractOp => |op, c| {
        let (outer, lane) = split_position(
            c,
            op.source(c),
            op.result(c),
            op.static_position(c).to_vec(),
            op.dynamic_position(c).next_back(),
        )?;
        let source = c.adapt(op, vector::ExtractOp::source);
        let inner = if outer.is_empty() { source } else { c.field(source, &outer) };
        let value = lane.map_or(inner, |lane| llvm::ExtractElementOp::emit(c, inner, lane));
        c.finish_with(*op, value)
    },
    vector::InsertOp => |op, c| {
        let (outer, lane) = split_position(
            c,
            op.dest(c),
            op.value_to_store(c),
            op.static_position(c).to_vec(),
            op.dynamic_position(c).next_back(),
        )?;
        let mut value = c.adapt(op, vector::InsertOp::value_to_store);
        let dest = c.adapt(op, vector::InsertOp::dest);
        if let Some(lane) = lane {
            let inner = if outer.is_empty() { dest } else { c.field(dest, &outer) };
            value = llvm::InsertElementOp::emit(c, inner, value, lane);
        }
        let value = if outer.is_empty() { value } else { llvm::InsertValueOp::emit(c, dest, value, &outer) };
        c.finish_with(*op, value)
    },
};

/// Splits the position of `part` in `whole` into that of an innermost vector, which must be static, and a lane of it.
fn split_position(
    c: &mut Lowering<'_>,
    whole: Value,
    part: Value,
    mut position: Vec<i64>,
    dynamic: Option<Value>,
) -> Option<(Vec<i64>, Option<Value>)> {
    let is_scalar = part.ty(c).as_vector(c).is_none();
    let lane = is_scalar.then(|| position.pop().unwrap_or(0));
    let whole = whole.ty(c);
    let part = part.ty(c);
    let whole = c.ty(whole)?;
    let part = c.ty(part)?;
    llvm::element_at(c, whole, &position).filter(|&inner| is_scalar || inner == part)?;
    Some((
        position,
        lane.and_then(
            |lane| if lane == DYNAMIC { dynamic.map(|lane| c.value(lane)) } else { Some(c.int(Type::I64, lane)) },
        ),
    ))
}

fn broadcast(op: vector::BroadcastOp, c: &mut Lowering<'_>) -> Option<()> {
    op.source(c).ty(c).as_vector(c).is_none().then_some(())?;
    let rows = rows_of(c, op.vector(c))?;
    let source = c.adapt(op, vector::BroadcastOp::source);
    let row = splat(c, rows.row, source);
    let whole = assemble(c, &rows, |_| row);
    c.finish_with(*op, whole)
}

fn lower_shuffle(op: vector::ShuffleOp, c: &mut Lowering<'_>) -> Option<()> {
    let mask = op.mask(c).to_vec();
    let [first_len, second_len] = [op.v1(c), op.v2(c)].map(|value| *vector_of(c, value).shape.first().unwrap_or(&1));
    let len = Some(first_len.max(second_len)).filter(|&len| len < 1 << 30)?;
    let ty = c.result_type(*op, 0)?;
    let has_rows = rank_of(c, op.vector(c).ty(c)) > 1;
    (has_rows || first_len == second_len || len <= 1 << 20).then_some(())?;
    let operands = c.operands(*op);
    if has_rows {
        let picked = mask.iter().zip(0..).filter(|pick| *pick.0 != POISON_INDEX);
        let whole = picked.fold(llvm::PoisonOp::emit(c, ty), |whole, (&index, place)| {
            let (source, index) =
                if index < first_len { (operands[0], index) } else { (operands[1], index - first_len) };
            let part = c.field(source, &[index]);
            llvm::InsertValueOp::emit(c, whole, part, &[place])
        });
        return c.finish_with(*op, whole);
    }
    // LLVM shuffles two vectors of one length.
    let [first, second] = [(operands[0], first_len), (operands[1], second_len)].map(|(row, own)| {
        let widening = (0..len).map(|lane| if lane < own { lane } else { POISON_INDEX });
        if own == len { row } else { shuffle(c, [row, row], widening) }
    });
    let mask = mask.into_iter().map(|index| if index < first_len { index } else { index - first_len + len });
    let shuffled = shuffle(c, [first, second], mask);
    c.finish_with(*op, shuffled)
}

fn from_elements(op: vector::FromElementsOp, c: &mut Lowering<'_>) -> Option<()> {
    let rows = rows_of(c, op.dest(c))?;
    let mut elements = c.operands(*op).into_iter();
    let whole = assemble(c, &rows, |c| {
        (0..rows.len).zip(&mut elements).fold(llvm::PoisonOp::emit(c, rows.row), |row, (lane, element)| {
            let lane = c.int(Type::I64, lane);
            llvm::InsertElementOp::emit(c, row, element, lane)
        })
    });
    c.finish_with(*op, whole)
}

fn to_elements(op: vector::ToElementsOp, c: &mut Lowering<'_>) -> Option<()> {
    fixed_count(c, op.source(c).ty(c))?;
    let rows = rows_of(c, op.source(c))?;
    let source = c.adapt(op, vector::ToElementsOp::source);
    let mut results = op.elements(c).to_list().into_iter();
    for position in positions(&rows.outer) {
        let row = part_at(c, source, &position);
        for (lane, result) in (0..rows.len).zip(&mut results) {
            if !result.is_unused(c) {
                let lane = c.int(Type::I64, lane);
                let element = llvm::ExtractElementOp::emit(c, row, lane);
                c.replace_value(result, element);
            }
        }
    }
    c.erase(*op);
    Some(())
}

fn create_mask(op: vector::CreateMaskOp, c: &mut Lowering<'_>) -> Option<()> {
    let rows = rows_of(c, op.result(c)).filter(|rows| rows.outer.is_empty())?;
    let mut bound = c.operand(*op, 0);
    let mut lane = c.index_type();
    if c.options.narrow_lane_numbers && lane.width() > Some(32) && rows.len <= MOST_LANES {
        // A bound beyond the narrow type stands for all lanes or none.
        let [least, most] = [0, i32::MAX.into()].map(|limit| c.int(lane, limit));
        bound = llvm::SMinOp::emit(c, bound, most);
        bound = llvm::SMaxOp::emit(c, bound, least);
        lane = Type::I32;
        bound = llvm::TruncOp::emit(c, lane, bound);
    }
    let ty = rows.row.with_element(c, lane);
    let numbers = steps(c, ty);
    let bounds = splat(c, ty, bound);
    let mask = llvm::ICmpOp::emit(c, numbers, bounds, ICmpPredicate::Slt);
    c.finish_with(*op, mask)
}

fn interleave(c: &mut Lowering<'_>, rows: &[Value], ty: Type) -> Value {
    match fixed_count(c, ty) {
        Some(len) => shuffle(c, [rows[0], rows[1]], (0..len).map(|lane| lane / 2 + lane % 2 * len / 2)),
        None => llvm::VectorInterleave2Op::emit(c, rows[0], rows[1]),
    }
}

fn deinterleave(c: &mut Lowering<'_>, rows: &[Value], types: &[Type]) -> ValueList {
    let Some(len) = fixed_count(c, types[0]) else {
        let pair = llvm::structure(c, types);
        let both = llvm::VectorDeinterleave2Op::emit(c, pair, rows[0]);
        return (0..2).map(|half| c.field(both, &[half])).collect();
    };
    let ty = rows[0].ty(c);
    let unused = llvm::PoisonOp::emit(c, ty);
    (0..2).map(|half| shuffle(c, [rows[0], unused], (0..len).map(|lane| 2 * lane + half))).collect()
}
