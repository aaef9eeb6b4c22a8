//! The checks of the ops that combine elements.

use tessir_engine::{Body, Op, Result, Scope, Type};

use super::{expect_type, same_elements};
use crate::vector::shapes::{Dims, dims_of, is_scalable, vector_of, vector_or_scalar, vector_type};
use crate::vector::{CombiningKind, MultiDimReductionOp, OuterProductOp, ReductionOp, ScanOp};

pub fn check_kind(ir: &Body, op: Op, kind: CombiningKind, element: Type) -> Result {
    if kind.accepts(element) {
        return Ok(());
    }
    Err(op.error(ir, format_args!("cannot combine '{}' with <{}>", element.display(ir), kind.keyword())))
}

fn check_dim(ir: &Body, op: Op, dim: i64, rank: usize) -> Result {
    if (0..rank as i64).contains(&dim) {
        return Ok(());
    }
    Err(op.error(ir, format_args!("cannot reduce dimension {dim} of a vector of rank {rank}")))
}

pub fn reduction(op: ReductionOp, ir: &Scope<'_>) -> Result {
    let source = vector_of(ir, op.vector(ir));
    if source.shape.len() > 1 {
        return Err(op.error(ir, "reduces a vector of rank 0 or 1; use 'vector.multi_reduction' for a higher one"));
    }
    expect_type(ir, *op, "result", source.element, op.dest(ir))?;
    check_kind(ir, *op, op.kind(ir), source.element)
}

pub fn multi_reduction(op: MultiDimReductionOp, ir: &Scope<'_>) -> Result {
    let source = op.source(ir).ty(ir);
    let mut dims: Vec<_> = dims_of(ir, source).into_iter().map(Some).collect();
    for &dim in op.reduction_dims(ir) {
        check_dim(ir, *op, dim, dims.len())?;
        dims[dim as usize] = None;
    }
    let kept: Dims = dims.into_iter().flatten().collect();
    expect_type(ir, *op, "result", vector_or_scalar(ir, &kept, source.element_or_self(ir)), op.dest(ir))
}

pub fn scan(op: ScanOp, ir: &Scope<'_>) -> Result {
    let source = vector_of(ir, op.source(ir));
    check_dim(ir, *op, op.reduction_dim(ir), source.shape.len())?;
    same_elements(ir, *op, op.source(ir), op.initial_value(ir))?;
    let mut shape = source.shape.to_vec();
    shape.remove(op.reduction_dim(ir) as usize);
    if shape != vector_of(ir, op.initial_value(ir)).shape {
        return Err(op.error(ir, format_args!("needs an initial value of the shape {shape:?}")));
    }
    check_kind(ir, *op, op.kind(ir), source.element)
}

pub fn outer_product(op: OuterProductOp, ir: &Scope<'_>) -> Result {
    same_elements(ir, *op, op.lhs(ir), op.rhs(ir))?;
    let lhs = op.lhs(ir).ty(ir);
    let rhs = op.rhs(ir).ty(ir);
    if rhs.shape(ir).is_some() && dims_of(ir, rhs).len() != 1 {
        return Err(op.error(ir, "needs a number or a vector of rank 1 as its second operand"));
    }
    if is_scalable(ir, lhs) && rhs.as_vector(ir).is_some() && !is_scalable(ir, rhs) {
        return Err(op.error(ir, "has a scalable first operand, so its second must be scalable too"));
    }
    let dims: Dims = dims_of(ir, lhs).into_iter().chain(dims_of(ir, rhs)).collect();
    expect_type(ir, *op, "result", vector_type(ir, &dims, lhs.element_or_self(ir)), op.result(ir))?;
    check_kind(ir, *op, op.kind(ir), lhs.element_or_self(ir))
}
