//! Masks, and the ops that `vector.mask` can hold.

use tessir_core_dialects::regions::{only_block, terminator_of};
use tessir_engine::{Body, Builder, Op, Position, Result, Scope, Type, Value};

use super::shapes::{Dims, dims_of, vector_of, vector_type};
use super::verify::expect_type;
use super::{ConstantMaskOp, ContractionOp, CreateMaskOp, GatherOp, MaskOp, MultiDimReductionOp, OuterProductOp};
use super::{ReductionOp, Transfer, TransferReadOp, VectorScaleOp, YieldOp, transfer_mask_type};

/// The `vector.mask` that holds `op`. A rewrite of such an op must keep the mask, and build nothing else in it.
pub fn mask_around(ir: &Body, op: Op) -> Option<MaskOp> {
    op.parent(ir)?.cast(ir)
}

/// The type of the mask that `vector.mask` needs for `op`, if it can hold such an op.
pub fn mask_type_of(ir: &Body, op: Op) -> Option<Type> {
    if let Some(transfer) = Transfer::of(ir, op) {
        return Some(transfer_mask_type(ir, transfer.vector(ir).ty(ir), transfer.permutation_map(ir)));
    }
    if let Some(contract) = op.cast::<ContractionOp>(ir) {
        let mut dims: Dims = contract.extents(ir).iter().map(|extent| extent.dim).collect();
        let rhs = dims_of(ir, contract.rhs(ir).ty(ir));
        for (dim, extent) in dims.iter_mut().zip(contract.extents(ir)) {
            *dim = extent.positions[1].map_or(*dim, |position| rhs[position]);
        }
        return Some(vector_type(ir, &dims, Type::I1));
    }
    let lanes = if op.is::<ReductionOp>(ir) || op.is::<MultiDimReductionOp>(ir) {
        op.operand(ir, 0)
    } else if op.is::<OuterProductOp>(ir) || op.is::<GatherOp>(ir) {
        op.result_at(ir, 0)
    } else {
        return None;
    };
    Some(lanes.ty(ir).with_element(ir, Type::I1))
}

impl MaskOp {
    /// The op that is masked, unless the region only yields.
    pub fn masked_op(self, ir: &Body) -> Option<Op> {
        self.mask_region(ir).ops(ir).next().filter(|op| !op.is::<YieldOp>(ir))
    }

    /// The op that ends the region.
    pub fn yield_op(self, ir: &Body) -> Op {
        terminator_of(ir, only_block(ir, self.mask_region(ir)))
    }

    /// Builds a `vector.mask` and moves `op`, whose results are not used yet, into it.
    pub fn around(b: &mut Builder<'_>, op: Op, mask: Value, passthru: Option<Value>) -> Self {
        let types = op.results(b).type_list();
        let results = op.results(b).to_list();
        let masking = Self::build(b, &types, mask, passthru);
        let block = b.add_entry_block(*masking, 0);
        b.move_op(op, Position::End(block));
        YieldOp::build(&mut b.at(Position::End(block)), &results);
        masking
    }
}

/// An op with the `vector.mask` around it, if there is one, for a rewrite that replaces both.
#[derive(Clone, Copy)]
pub struct Masking {
    /// The `vector.mask`, or else the op.
    pub root: Op,
    /// The mask, if there is one.
    pub mask: Option<Value>,
}

impl Masking {
    /// Looks around `op`, and places the builder before the root.
    pub fn enter(b: &mut Builder<'_>, op: Op) -> Self {
        let around = mask_around(b, op);
        let root = around.map_or(op, Op::from);
        b.position = Position::Before(root);
        Self { root, mask: around.map(|around| around.mask(b)) }
    }

    /// Replaces the root by `value`, as a rewrite's last step.
    pub fn finish_with(self, ir: &mut Body, value: Value) -> Option<()> {
        ir.replace_op(self.root, &[value]);
        Some(())
    }
}

/// What is known of all lanes of a mask.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum MaskFormat {
    /// All are on.
    AllTrue,
    /// All are off.
    AllFalse,
    /// Neither is known.
    Unknown,
}

impl MaskFormat {
    /// What the op that defines `mask` tells of it.
    pub fn of(ir: &Body, mask: Value) -> Self {
        if let Some(dense) = mask.constant(ir).and_then(|constant| constant.as_dense(ir)) {
            return match dense.splat_value(ir).and_then(|lane| lane.as_bool()) {
                Some(true) => Self::AllTrue,
                Some(false) => Self::AllFalse,
                None => Self::Unknown,
            };
        }
        if let Some(constant) = mask.defined_by::<ConstantMaskOp>(ir) {
            let sizes = constant.mask_dim_sizes(ir);
            if sizes.contains(&0) {
                return Self::AllFalse;
            }
            if sizes.iter().zip(vector_of(ir, mask).shape).all(|(size, whole)| size == whole) {
                return Self::AllTrue;
            }
        }
        let is_empty = |bound: Value| bound.constant_i64(ir).is_some_and(|bound| bound <= 0);
        match mask.defined_by::<CreateMaskOp>(ir) {
            Some(create) if create.bounds(ir).any(is_empty) => Self::AllFalse,
            _ => Self::Unknown,
        }
    }
}

impl VectorScaleOp {
    /// The constant by which `value` is known to be a multiple of `vector.vscale`.
    pub fn multiplier(ir: &Body, value: Value) -> Option<i64> {
        let is_scale = |value: Value| value.defined_by::<Self>(ir).is_some();
        if is_scale(value) {
            return Some(1);
        }
        let product = value.defined_by::<tessir_core_dialects::arith::MulIOp>(ir)?;
        match [product.lhs(ir), product.rhs(ir)] {
            [scale, factor] | [factor, scale] if is_scale(scale) => factor.constant_i64(ir),
            _ => None,
        }
    }
}

fn check_bound_count(ir: &Body, op: Op, found: usize) -> Result {
    match vector_of(ir, op.result_at(ir, 0)).shape.len().max(1) {
        expected if expected == found => Ok(()),
        expected => Err(op.error(ir, format_args!("needs {expected} sizes, but has {found}"))),
    }
}

pub(super) fn verify_create(op: CreateMaskOp, ir: &Scope<'_>) -> Result {
    check_bound_count(ir, *op, op.bounds(ir).len())
}

pub(super) fn verify_constant(op: ConstantMaskOp, ir: &Scope<'_>) -> Result {
    let sizes = op.mask_dim_sizes(ir);
    check_bound_count(ir, *op, sizes.len())?;
    let mut dims = dims_of(ir, op.result(ir).ty(ir));
    dims.resize(sizes.len(), super::shapes::Dim::UNIT);
    for (&size, dim) in sizes.iter().zip(dims) {
        if !(0..=dim.size).contains(&size) {
            return Err(op.error(ir, format_args!("needs a size from 0 to {}, but has {size}", dim.size)));
        }
        if dim.scalable && size != 0 && size != dim.size {
            return Err(op.error(ir, "must turn a scalable dimension on or off as a whole"));
        }
    }
    if sizes.contains(&0) && sizes.iter().any(|&size| size != 0) {
        return Err(op.error(ir, "has a size of 0, so all its sizes must be 0"));
    }
    Ok(())
}

pub(super) fn verify(op: MaskOp, ir: &Scope<'_>) -> Result {
    let end = op.yield_op(ir);
    if op.mask_region(ir).ops(ir).nth(2).is_some() {
        return Err(op.error(ir, "can mask only one op"));
    }
    if !end.operands(ir).types().eq(op.results(ir).types()) {
        return Err(op.error(ir, "needs results of the types that its region yields"));
    }
    let Some(masked) = op.masked_op(ir) else { return Ok(()) };
    let expected = mask_type_of(ir, masked);
    let expected = expected.ok_or_else(|| op.error(ir, format_args!("cannot mask '{}'", masked.name(ir))))?;
    if !end.operands(ir).eq(masked.results(ir)) {
        return Err(op.error(ir, "must yield the results of the op that it masks"));
    }
    expect_type(ir, *op, "mask", expected, op.mask(ir))?;
    match op.passthru(ir) {
        None => Ok(()),
        Some(passthru) if masked.is::<TransferReadOp>(ir) || masked.is::<GatherOp>(ir) => {
            expect_type(ir, *op, "passthru value", masked.result_at(ir, 0).ty(ir), passthru)
        }
        Some(_) => Err(op.error(ir, format_args!("cannot have a passthru value for '{}'", masked.name(ir)))),
    }
}
