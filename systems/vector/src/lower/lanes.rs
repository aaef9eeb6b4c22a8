//! Ops that take or give single lanes, as simpler ones. A default lowering needs none of these.

use tessir_core_dialects::arith;
use tessir_core_dialects::{memref, scf};
use tessir_engine::arena::ValueList;
use tessir_engine::{Builder, Patterns, Type};
use tessir_vector_dialects::vector::shapes::*;
use tessir_vector_dialects::vector::*;

use super::MOST_UNROLLED;
use super::rows::{outer_shape, row_type, unroll};

/// Adds the pattern that makes a shuffle of an interleaving of rows.
pub fn add_interleave_to_shuffle(patterns: &mut Patterns) {
    patterns.add(|op: InterleaveOp, b| {
        let ty = op.lhs(b).ty(b);
        let count = fixed_count(b, ty).filter(|&count| rank_of(b, ty) == 1 && count <= MOST_UNROLLED)?;
        let order: Vec<i64> = (0..count).flat_map(|lane| [lane, count + lane]).collect();
        let shuffled = ShuffleOp::emit(b, op.lhs(b), op.rhs(b), &order);
        build::finish_with(b, op, shuffled)
    });
}

/// Adds the pattern that builds a vector from its elements row by row.
pub fn add_from_elements(patterns: &mut Patterns) {
    patterns.add(|op: FromElementsOp, b| {
        let ty = op.dest(b).ty(b);
        let outer = outer_shape(b, ty).filter(|outer| !outer.is_empty())?;
        let row = row_type(b, ty);
        let width = fixed_count(b, row)? as usize;
        let mut whole = build::zero(b, ty);
        for (position, elements) in positions(&outer).zip(op.elements(b).to_list().chunks(width)) {
            let part = FromElementsOp::emit(b, row, elements);
            whole = build::insert(b, part, whole, &position);
        }
        build::finish_with(b, op, whole)
    });
}

/// Adds the pattern that takes a vector apart row by row.
pub fn add_to_elements(patterns: &mut Patterns) {
    patterns.add(|op: ToElementsOp, b| {
        let source = op.source(b);
        let outer = outer_shape(b, source.ty(b)).filter(|outer| !outer.is_empty())?;
        let mut elements = ValueList::new();
        for position in positions(&outer) {
            let row = build::extract(b, source, &position);
            elements.extend(ToElementsOp::build(b, row).results(b));
        }
        b.replace_op(*op, &elements);
        Some(())
    });
}

/// Adds the patterns that make a gather one of rows, and that of a flat memref a load for each lane that is on.
pub fn add_gathers(patterns: &mut Patterns) {
    patterns.add_for(<GatherOp as tessir_engine::OpKind>::DEF, 1, unroll).add(load_lanes);
}

fn load_lanes(op: GatherOp, b: &mut Builder<'_>) -> Option<()> {
    let base = op.base(b);
    let mut result = op.pass_thru(b);
    let ty = result.ty(b);
    let is_flat = base.ty(b).as_memref(b).is_some_and(|memref| memref.shape.len() == 1 && has_dense_rows(b, memref));
    let is_row = rank_of(b, ty) == 1 && mask_around(b, *op).is_none();
    let count = fixed_count(b, ty).filter(|&count| is_flat && is_row && count <= MOST_UNROLLED)?;
    let start = op.offsets(b).at(0);
    let mut distances = op.indices(b);
    if !distances.ty(b).element_or_self(b).is_index() {
        distances = arith::IndexCastOp::emit(b, ty.with_element(b, Type::INDEX), distances);
    }
    for lane in 0..count {
        let is_on = build::extract(b, op.mask(b), &[lane]);
        let load = |b: &mut Builder<'_>| {
            let distance = build::extract(b, distances, &[lane]);
            let index = arith::AddIOp::emit(b, start, distance);
            let element = memref::LoadOp::emit(b, base, &[index]);
            [build::insert(b, element, result, &[lane])]
        };
        result = scf::IfOp::with_branches(b, &[ty], is_on, load, |_| [result]).result_at(b, 0);
    }
    build::finish_with(b, op, result)
}
