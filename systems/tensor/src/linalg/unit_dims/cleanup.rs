//! The patterns that clear away the reshapes and the slices which dropping dimensions leaves.

use smallvec::SmallVec;
use tessir_core_dialects::scf::InParallelOp;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{self, CopyOp, GenericOp, LinalgOp, PackOp, TransposeOp};
use tessir_tensor_dialects::tensor::{self, *};

use super::RankReduction;
use super::drop::expand_units;
use crate::linalg::Parts;
use crate::tensor::{add_dim_patterns, result_sizes};

pub(super) fn patterns(how: RankReduction) -> Patterns {
    let mut patterns = Patterns::new();
    add_cleanups(&mut patterns, how);
    patterns
}

pub(super) fn add_cleanups(patterns: &mut Patterns, how: RankReduction) {
    patterns.add(move_inits_to_inputs);
    if how == RankReduction::Reshape {
        patterns.add(extract_without_units);
        for def in [InsertSliceOp::DEF, ParallelInsertSliceOp::DEF] {
            patterns.add_for(def, 1, insert_without_units);
        }
    }
    crate::linalg::foreign_patterns::add_fill_patterns(patterns);
    for def in [CopyOp::DEF, TransposeOp::DEF] {
        patterns.add_for(def, 1, linalg::patterns::fill_directly);
    }
    patterns
        .add_for(CopyOp::DEF, 1, linalg::patterns::skip_overwritten_fill)
        .add::<PackOp>(linalg::patterns::fill_packed);
    if how == RankReduction::Reshape {
        patterns.add_canonicalizations(CollapseShapeOp::DEF).add_canonicalizations(ExpandShapeOp::DEF);
    }
    patterns.add_canonicalizations(EmptyOp::DEF).add(tensor::sharpen_empty);
    add_empty_patterns(patterns);
    add_dim_patterns(patterns);
}

/// Adds the patterns that replace a slice, a reshape or a concatenation of empty tensors by an empty tensor.
pub fn add_empty_patterns(patterns: &mut Patterns) {
    for def in [ExtractSliceOp::DEF, ExpandShapeOp::DEF, CollapseShapeOp::DEF, ConcatOp::DEF] {
        patterns.add_for(def, 1, make_empty);
    }
}

/// The one pattern of [`add_empty_patterns`].
pub fn make_empty(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let mut tensors = op.operands(b).filter(|operand| operand.ty(b).is_tensor(b));
    tensors.all(|tensor| tensor.defined_by::<EmptyOp>(b).is_some()).then_some(())?;
    let result = op.result_at(b, 0);
    let sizes = result_sizes(b, result).ok()??;
    let ty = result.ty(b);
    let empty = EmptyOp::with_sizes(b, &sizes, ty);
    let empty = cast_to(b, empty, ty);
    b.replace_op(op, &[empty]);
    Some(())
}

/// Has a generic op that writes each element once read its inits as inputs, and write to empty tensors.
pub fn move_inits_to_inputs(op: GenericOp, b: &mut Builder<'_>) -> Option<()> {
    let op = LinalgOp::wrap(op);
    (op.is_on_tensors(b) && op.is_all_parallel(b)).then_some(())?;
    let is_movable = |&position: &usize| {
        let is_plain = op.operand(b, position).ty(b).as_tensor(b).is_some_and(|tensor| tensor.encoding.is_none());
        op.payload_uses(b, position) && is_plain && op.writes_all_of(b, position) && op.writes_once(b, position)
    };
    let moved: SmallVec<[usize; 2]> = op.init_range(b).filter(is_movable).collect();
    (!moved.is_empty()).then_some(())?;
    let mut parts = Parts::of(b, op);
    let num_inputs = parts.inputs.len();
    for &position in &moved {
        let init = &mut parts.inits[position - num_inputs];
        parts.inputs.push(init.clone());
        let after = match init.value.defining_op(b) {
            Some(maker) => Position::after(b, maker),
            None => Position::start(b, init.value.owner_block(b)?),
        };
        init.value = EmptyOp::like(&mut b.at(after), init.value);
    }
    let new = parts.build_from(b, op);
    let attrs = op.attr_dict(b);
    b.set_attr_dict(*new, attrs);
    let payload = new.payload(b);
    for (count, &position) in moved.iter().enumerate() {
        let old = payload.arg(b, position + count);
        let ty = old.ty(b);
        let location = old.location(b);
        let input = b.insert_arg(payload, num_inputs + count, ty, location);
        b.replace_uses(old, input);
    }
    b.replace_op_with(*op, *new);
    Some(())
}

/// A group for each size but 1, with the ones before it, and the last with those after it too. `None` if no size is 1.
fn groups_without_units(ir: &Body, tensor: Value) -> Option<Groups> {
    let shape = tensor.ty(ir).as_tensor(ir).filter(|tensor| tensor.encoding.is_none())?.shape;
    let mut groups = Groups::new();
    for dim in (0..shape.len()).filter(|&dim| shape[dim] != 1) {
        groups.push(groups.last().map_or(0, |last| last.end)..dim + 1);
    }
    if let Some(last) = groups.last_mut() {
        last.end = shape.len();
    }
    (groups.len() < shape.len()).then_some(groups)
}

fn extract_without_units(op: ExtractSliceOp, b: &mut Builder<'_>) -> Option<()> {
    let groups = groups_without_units(b, op.result(b))?;
    let old = op.result(b).ty(b);
    let ty = CollapseShapeOp::infer_type(b, old, &groups);
    let source = op.source(b);
    let slice = op.slice(b);
    let narrow = ExtractSliceOp::with_slice(b, ty, source, &slice).result(b);
    let wide = expand_units(b, narrow, old, groups);
    b.replace_op(*op, &[wide]);
    Some(())
}

fn insert_without_units(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let source = op.operand(b, InsertSliceOp::SOURCE);
    let groups = groups_without_units(b, source)?;
    if let Some(parent) = op.parent(b).filter(|parent| parent.is::<InParallelOp>(b)) {
        b.position = Position::Before(parent);
    }
    let narrow = CollapseShapeOp::with_groups(b, source, groups);
    b.set_operand(op, InsertSliceOp::SOURCE, narrow);
    Some(())
}
