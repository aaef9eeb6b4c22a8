//! The element that a run of an op touches, as sums of an integer set.

use tessir_core_dialects::affine::{Access, IfOp};
use tessir_core_dialects::memref::{self, SubViewOp};
use tessir_engine::math::AffineMap;
use tessir_engine::*;
use tessir_vector_dialects::vector;

use super::access::{is_scalar_access, is_vector_access};
use super::alias::has_distinct_elements;
use super::touch::Touch;
use crate::bounds::{Facts, Linear, Quantity};

/// Subviews are followed no further than this.
const MAX_VIEWS: usize = 8;

/// An element of a memref whose subscripts tell its elements apart.
pub struct Element {
    pub memref: Value,
    pub subscripts: Vec<Linear>,
}

/// States what the `affine.if` ops around `op` and inside `root` have found when it runs.
pub fn assume_conditions(facts: &mut Facts<'_>, op: Op, root: Op) {
    let ir = facts.ir;
    for inner in std::iter::once(op).chain(op.ancestors(ir)).take_while(|&inner| inner != root) {
        let test = inner.parent(ir).and_then(|parent| parent.cast::<IfOp>(ir));
        let Some(test) = test.filter(|test| inner.parent_region(ir) == Some(test.then_region(ir))) else { continue };
        let set = test.condition(ir);
        for (sum, constraint) in facts.results(&set.to_map(), test.inputs(ir)).iter().zip(set.constraints()) {
            facts.at_most(0, sum);
            if constraint.is_equality {
                facts.at_most(sum, 0);
            }
        }
    }
}

/// Any one of the elements of `touch`, in a memref from outside `root`.
pub fn element(facts: &mut Facts<'_>, touch: &Touch, root: Op) -> Option<Element> {
    let ir = facts.ir;
    let mut memref = touch.memref?;
    let mut subscripts = own_subscripts(facts, touch.op, memref)?;
    for _ in 0..MAX_VIEWS {
        let Some(view) = memref.defined_by::<SubViewOp>(ir) else { break };
        let slice = view.slice(ir);
        if slice.strides.iter().any(|stride| stride.as_i64(ir).is_none()) {
            break;
        }
        let mut inner = subscripts.into_iter();
        let outer = |(dim, &is_dropped): (usize, &bool)| {
            let index = if is_dropped { Linear::default() } else { inner.next()? };
            Some(facts.entry(slice.offsets[dim]) + index * slice.strides[dim].as_i64(ir)?)
        };
        subscripts = view.dropped_dims(ir).iter().enumerate().map(outer).collect::<Option<_>>()?;
        memref = view.source(ir);
    }
    let is_fixed = Quantity::Value(memref).is_outside(ir, root);
    (is_fixed && has_distinct_elements(ir, memref.ty(ir))).then_some(Element { memref, subscripts })
}

fn own_subscripts(facts: &mut Facts<'_>, op: Op, memref: Value) -> Option<Vec<Linear>> {
    let ir = facts.ir;
    let transfer = op.cast::<vector::TransferReadOp>(ir).map(vector::Transfer::from);
    let transfer = transfer.or_else(|| op.cast::<vector::TransferWriteOp>(ir).map(Into::into));
    let is_scalar = is_scalar_access(ir, op) || op.is::<memref::LoadOp>(ir) || op.is::<memref::StoreOp>(ir);
    let is_plain_vector = op.is::<vector::LoadOp>(ir) || op.is::<vector::StoreOp>(ir);
    let mut subscripts = if is_scalar_access(ir, op) || is_vector_access(ir, op) {
        let Access { map, inputs, .. } = Access::of(ir, op);
        facts.results(map, inputs)
    } else if is_scalar || is_plain_vector || transfer.is_some() {
        let position = op.operands(ir).position(|operand| operand == memref)?;
        op.operand_group(ir, position + 1).map(|index| facts.of(index)).collect()
    } else {
        return None;
    };
    if is_scalar {
        return Some(subscripts);
    }
    let moved = op.results(ir).get(0).unwrap_or_else(|| op.operand(ir, 0)).ty(ir).as_vector(ir)?;
    let rank = subscripts.len();
    let is_simple = memref.ty(ir).element(ir) == Some(moved.element) && !moved.scalable.contains(&true);
    (is_simple && (transfer.is_some() || moved.shape.len() <= rank)).then_some(())?;
    let map = match transfer {
        Some(transfer) => transfer.permutation_map(ir).clone(),
        None => AffineMap::minor_identity(rank as u32, moved.shape.len() as u32),
    };
    for (result, &lanes) in map.results().iter().zip(moved.shape) {
        let Some(dim) = result.as_dim().map(|dim| dim as usize) else { continue };
        let lane = facts.fresh();
        facts.at_most(0, &lane);
        facts.at_most(&lane, lanes - 1);
        subscripts[dim] = &subscripts[dim] + lane;
        // Unlike a transfer, a load or a store may run on into the next row.
        let size = facts.dim(memref, dim);
        let may_overrun = transfer.is_none() && (dim > 0 || memref.defined_by::<SubViewOp>(ir).is_some());
        if may_overrun && !facts.proves_at_most(&subscripts[dim] + 1, size) {
            return None;
        }
    }
    Some(subscripts)
}
