//! Unrolling ops into the same op on each row, and what other patterns build rows with.

use smallvec::SmallVec;
use tessir_core_dialects::arith::{self, CmpIPredicate};
use tessir_core_dialects::mixed::StaticList;
use tessir_core_dialects::ub::PoisonOp;
use tessir_engine::arena::{OpState, TypeList, ValueList};
use tessir_engine::interned::element_count;
use tessir_engine::{Body, Builder, Context, DYNAMIC, Op, OpKind, Patterns, Type, Value};
use tessir_vector_dialects::vector::shapes::{Dim, dims_of, part_type, positions, rank_of};
use tessir_vector_dialects::vector::{self, build, mask_around};

use super::MOST_UNROLLED;

/// Adds the patterns for `vector.bitcast`, `interleave`, `deinterleave`, `fma` and `gather`, and for `extract` and
/// `insert` whose position is dynamic before its last dimension.
pub fn add(patterns: &mut Patterns) {
    let defs = [
        vector::BitCastOp::DEF,
        vector::InterleaveOp::DEF,
        vector::DeinterleaveOp::DEF,
        vector::FMAOp::DEF,
        vector::GatherOp::DEF,
        vector::ScatterOp::DEF,
    ];
    for def in defs {
        patterns.add_for(def, 1, unroll);
    }
    patterns.add(extract_by_selecting).add(insert_by_selecting);
}

/// The sizes of `dims`, if they are fixed and have few enough positions to unroll.
pub fn unrollable(dims: &[Dim]) -> Option<StaticList> {
    let shape: StaticList = dims.iter().map(|dim| dim.size).collect();
    element_count(&shape).filter(|&count| count <= MOST_UNROLLED && dims.iter().all(|dim| !dim.scalable))?;
    Some(shape)
}

/// All but the last dimension of the vector type `ty`, if they can be unrolled.
pub fn outer_shape(cx: &Context, ty: Type) -> Option<StaticList> {
    unrollable(dims_of(cx, ty).split_last()?.1)
}

/// The type of a row of `ty`, which has a dimension.
pub fn row_type(cx: &Context, ty: Type) -> Type {
    part_type(cx, ty, rank_of(cx, ty) - 1)
}

/// Builds a vector of type `ty` from what `part` gives for each position of its leading dimensions `outer`.
///
/// It starts from zeros, as MLIR's lowerings do wherever pipelines may have no pass that lowers `ub.poison`.
pub fn assemble(
    b: &mut Builder<'_>,
    ty: Type,
    outer: &[i64],
    part: impl FnMut(&mut Builder<'_>, &[i64]) -> Value,
) -> Value {
    let zeros = build::zero(b, ty);
    fill(b, zeros, outer, part)
}

/// As [`assemble`], starting from poison, for an op that only moves elements.
pub fn rearrange(
    b: &mut Builder<'_>,
    ty: Type,
    outer: &[i64],
    part: impl FnMut(&mut Builder<'_>, &[i64]) -> Value,
) -> Value {
    let poison = PoisonOp::emit(b, ty);
    fill(b, poison, outer, part)
}

fn fill(
    b: &mut Builder<'_>,
    mut whole: Value,
    outer: &[i64],
    mut part: impl FnMut(&mut Builder<'_>, &[i64]) -> Value,
) -> Value {
    for position in positions(outer) {
        let part = part(b, &position);
        whole = build::insert(b, part, whole, &position);
    }
    whole
}

/// Builds `op` again, with its attributes, on other operands and with other result types.
pub fn rebuild(b: &mut Builder<'_>, op: Op, operands: &[Value], results: &[Type]) -> Op {
    let props: SmallVec<[_; 4]> = op.props(b).into();
    let state = OpState::new(op.def(b)).operands(operands).results(results).props(&props).attrs(op.attr_dict(b));
    b.build(&state)
}

/// Unrolls an op whose vectors differ only in their last dimension. A tensor that it updates goes from row to row.
pub fn unroll(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let cx = b.cx();
    let is_vector = |ir: &Body, value: Value| value.ty(ir).as_vector(cx).is_some();
    let lanes = op.operands(b).rfind(|&operand| is_vector(b, operand))?;
    let outer = outer_shape(cx, lanes.ty(b)).filter(|outer| !outer.is_empty() && mask_around(b, op).is_none())?;
    let operands = op.operands(b).to_list();
    let types = op.results(b).type_list();
    let updates = types.first().is_some_and(|ty| ty.is_tensor(cx));
    let (row_types, mut results): (TypeList, ValueList) = match updates {
        true => (types, operands[..1].into()),
        false => types.iter().map(|&ty| (row_type(cx, ty), build::zero(b, ty))).unzip(),
    };
    for position in positions(&outer) {
        let row_of = |&value: &Value| if is_vector(b, value) { build::extract(b, value, &position) } else { value };
        let mut rows: ValueList = operands.iter().map(row_of).collect();
        if updates {
            rows[0] = results[0];
        }
        let new = rebuild(b, op, &rows, &row_types);
        for (index, result) in results.iter_mut().enumerate() {
            let row = new.result_at(b, index);
            *result = build::insert(b, row, *result, &position);
        }
    }
    b.replace_op(op, &results);
    Some(())
}

/// The first index of a position that is dynamic and selects a vector, which machines cannot do.
struct DynamicRow {
    /// Where it is in the position.
    depth: usize,
    /// The size of its dimension.
    size: i64,
    index: Value,
    /// The other dynamic indices.
    others: ValueList,
}

impl DynamicRow {
    fn of(ir: &Body, whole: Value, position: &[i64], dynamic: ValueList) -> Option<Self> {
        let dims = dims_of(ir, whole.ty(ir));
        let depth = position.iter().position(|&index| index == DYNAMIC).filter(|depth| depth + 1 < dims.len())?;
        unrollable(&dims[..dims.len() - 1])?;
        Some(Self { depth, size: dims[depth].size, index: dynamic[0], others: dynamic[1..].into() })
    }

    fn is(&self, b: &mut Builder<'_>, candidate: i64) -> Value {
        let candidate = arith::ConstantOp::index(b, candidate);
        arith::CmpIOp::emit(b, self.index, candidate, CmpIPredicate::Eq)
    }
}

fn extract_by_selecting(op: vector::ExtractOp, b: &mut Builder<'_>) -> Option<()> {
    let source = op.source(b);
    let row = DynamicRow::of(b, source, op.static_position(b), op.dynamic_position(b).to_list())?;
    let mut position: StaticList = op.static_position(b).into();
    let ty = op.result(b).ty(b);
    let mut chosen = None;
    for candidate in 0..row.size {
        position[row.depth] = candidate;
        let part = vector::ExtractOp::emit(b, ty, source, &row.others, &position);
        chosen = Some(chosen.map_or(part, |earlier| {
            let is_chosen = row.is(b, candidate);
            arith::SelectOp::emit(b, is_chosen, part, earlier)
        }));
    }
    build::finish_with(b, op, chosen?)
}

fn insert_by_selecting(op: vector::InsertOp, b: &mut Builder<'_>) -> Option<()> {
    let dest = op.dest(b);
    let value = op.value_to_store(b);
    let row = DynamicRow::of(b, dest, op.static_position(b), op.dynamic_position(b).to_list())?;
    let mut outer: StaticList = op.static_position(b).into();
    let inner: StaticList = outer.drain(row.depth + 1..).collect();
    let mut whole = dest;
    for candidate in 0..row.size {
        outer[row.depth] = candidate;
        let old = build::extract(b, dest, &outer);
        let new = vector::InsertOp::emit(b, value, old, &row.others, &inner);
        let is_chosen = row.is(b, candidate);
        let part = arith::SelectOp::emit(b, is_chosen, new, old);
        whole = build::insert(b, part, whole, &outer);
    }
    build::finish_with(b, op, whole)
}
