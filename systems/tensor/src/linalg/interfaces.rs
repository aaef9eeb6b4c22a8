//! The extensions that attach result shapes, subsets and run-time checks to `linalg`.

use tessir_core_dialects::affine::composed_folded_apply;
use tessir_core_dialects::arith::{self, CmpIPredicate, ConstantOp};
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_core_dialects::promises::{HasResultShapes, HasSubsets};
use tessir_core_dialects::{cf, index, scf};
use tessir_engine::arena::ValueList;
use tessir_engine::interfaces::CheckMessage;
use tessir_engine::math::AffineMap;
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{self, CopyOp, LinalgOp, PackOp, SoftmaxOp, UnPackOp, structured_ops};
use tessir_tensor_dialects::tensor;

use crate::tensor::{Extent, ResultShapes, SubsetInsertion};

pub(super) fn shapes_extension() -> Extension {
    Extension::new("linalg-result-shapes").needs(&[&linalg::DIALECT]).run(|changes| {
        changes.attach(&linalg::DIALECT, HasResultShapes);
        changes.attach_all(structured_ops(), ResultShapes(structured_size));
        changes.attach(SoftmaxOp::DEF, ResultShapes(size_of_operand::<{ SoftmaxOp::INPUT }>));
        changes.attach_all([PackOp::DEF, UnPackOp::DEF], ResultShapes(size_of_operand::<{ PackOp::DEST }>));
        Ok(())
    })
}

pub(super) fn subsets_extension() -> Extension {
    Extension::new("linalg-subsets").needs(&[&linalg::DIALECT]).run(|changes| {
        changes.attach(&linalg::DIALECT, HasSubsets);
        changes.attach(CopyOp::DEF, COPY);
        Ok(())
    })
}

pub(super) fn checks_extension() -> Extension {
    let extension = Extension::new("linalg-runtime-verification").needs(&[&linalg::DIALECT]);
    extension.generates(&[&arith::DIALECT, &cf::DIALECT, &index::DIALECT, &scf::DIALECT]).run(|changes| {
        changes.attach_all(structured_ops(), RuntimeChecks(check_sizes));
        Ok(())
    })
}

fn size_of_operand<const OPERAND: usize>(b: &mut Builder<'_>, op: Op, _: usize, dim: usize) -> Option<FoldResult> {
    let operand = op.operand(b, OPERAND);
    Some(tensor::dim(b, operand, dim))
}

/// The bound of the loop that indexes the dimension, or else the size of the init.
fn structured_size(b: &mut Builder<'_>, op: Op, result: usize, dim: usize) -> Option<FoldResult> {
    let op = LinalgOp::wrap(op);
    let init = op.num_inputs(b) + result;
    let counter = op.maps(b)[init].results()[dim].as_dim();
    let (operand, dim) = counter.map_or((init, dim), |counter| op.loop_sources(b)[counter as usize]);
    let operand = op.operand(b, operand);
    Some(tensor::dim(b, operand, dim))
}

/// Whether a copy neither converts nor broadcasts.
fn is_plain_copy(ir: &Body, op: Op) -> bool {
    op.operand(ir, 0).ty(ir) == op.operand(ir, 1).ty(ir)
}

const COPY: SubsetInsertion = SubsetInsertion {
    source: |_, _| 0,
    dest: |_, _| 1,
    extent: |ir, op| if is_plain_copy(ir, op) { Extent::Whole } else { Extent::Unknown },
    extraction_inputs: |ir, op| {
        let [source, dest] = [0, 1].map(|position| op.operand(ir, position).ty(ir));
        (dest.is_tensor(ir) && source.is_tensor(ir) && tensor::CastOp::is_valid(ir, source, dest))
            .then(|| ValueList::from_elem(op.operand(ir, 1), 1))
    },
    build_extraction: |b, op| op.operand(b, 1),
};

/// If the loops run at all, their first and last iterations have to stay inside each operand.
fn check_sizes(b: &mut Builder<'_>, op: Op, message: &CheckMessage<'_>) {
    let op = LinalgOp::wrap(op);
    let bounds = op.loop_bounds(b);
    let zero = ConstantOp::index(b, 0);
    let one = ConstantOp::index(b, 1);
    let mut runs = None;
    for &bound in &bounds {
        let start = ConstantOp::index(b, 0);
        let end = mixed::to_value(b, bound);
        let has_iterations = index::CmpOp::emit(b, start, end, CmpIPredicate::Slt);
        runs = Some(runs.map_or(has_iterations, |others| arith::AndIOp::emit(b, others, has_iterations)));
    }
    let Some(runs) = runs else { return };
    scf::IfOp::with_then(b, runs, |b| {
        let first = MixedList::from_elem(mixed::index(b, 0), bounds.len());
        let before = |&bound: &FoldResult| {
            let end = mixed::to_value(b, bound);
            let last = index::SubOp::build(b, end, one);
            FoldResult::from(b.folded(last))
        };
        let last: MixedList = bounds.iter().map(before).collect();
        for (position, map) in op.maps_in(b.cx(), b).into_iter().enumerate() {
            let ends = [&first, &last].map(|counters| apply_all(b, map, counters));
            for (dim, index) in map.results().iter().enumerate() {
                let [start, end] = [0, 1].map(|end| mixed::to_value(b, ends[end][dim]));
                let place = format!("dimension #{dim} of input/output operand #{position}");
                let least = index::MinSOp::build(b, start, end);
                let least = b.folded(least);
                require(b, least, CmpIPredicate::Sge, zero, message(&format!("unexpected negative result on {place}")));
                let greatest = index::MaxSOp::build(b, start, end);
                let greatest = b.folded(greatest);
                let reach = index::AddOp::build(b, greatest, one);
                let reach = b.folded(reach);
                let operand = op.operand(b, position);
                let size = tensor::dim(b, operand, dim);
                let size = mixed::to_value(b, size);
                let predicate = if index.as_dim().is_some() { CmpIPredicate::Eq } else { CmpIPredicate::Sle };
                let fault = message(&format!("{place} is incompatible with inferred dimension size"));
                require(b, reach, predicate, size, fault);
            }
        }
    });
}

fn apply_all(b: &mut Builder<'_>, map: &AffineMap, operands: &[FoldResult]) -> MixedList {
    map.results().iter().map(|index| composed_folded_apply(b, &map.with_results([index.clone()]), operands)).collect()
}

fn require(b: &mut Builder<'_>, lhs: Value, predicate: CmpIPredicate, rhs: Value, fault: Ident) {
    let holds = index::CmpOp::build(b, lhs, rhs, predicate);
    let holds = b.folded(holds);
    cf::AssertOp::build(b, holds, fault);
}
