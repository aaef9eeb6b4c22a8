//! Checks that more iterations, over padding, leave what a structured op computes as it is.

use tessir_core_dialects::arith;
use tessir_engine::math::AffineMap;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::LinalgOp;
use tessir_vector_dialects::vector::CombiningKind;

use crate::linalg::Reducer;
use crate::tiling::{Refusable, Rollback};

/// The dimension that `map` indexes by the loop `counter` alone.
pub(super) fn axis_of(map: &AffineMap, counter: usize) -> Option<usize> {
    map.results().iter().position(|index| index.as_dim() == Some(counter as u32))
}

/// Checks that `op` may run each loop for which `grows` holds for longer, if its operands are padded with `values`
/// and its results are cut back.
pub(super) fn check_padding(b: &mut Builder<'_>, op: LinalgOp, grows: &[bool], values: &[Option<Attr>]) -> Refusable {
    if !grows.contains(&true) {
        return Ok(());
    }
    let end = *op.yield_op(b);
    if let Some(risky) = op.payload(b).ops(b).find(|&inner| inner != end && !may_run_on_padding(b, op, inner, values)) {
        return Err(format!("the '{}' in its body could fail or have effects on the padding", risky.name(b)));
    }
    let maps = op.maps_in(b.cx(), b);
    for counter in (0..grows.len()).filter(|&counter| grows[counter]) {
        for init in op.init_range(b).filter(|&init| axis_of(maps[init], counter).is_none()) {
            let reducer = Reducer::of(b, op, init)?;
            let is_padded = |position: &usize| axis_of(maps[*position], counter).is_some();
            let known = (0..op.num_inputs(b)).filter(is_padded).filter_map(|at| Some((at, values[at]?))).collect();
            if !evaluate(b, op, known, reducer.term).is_some_and(|term| is_neutral(b, reducer, term)) {
                return Err(format!("the padding along its loop {counter} would change what it reduces to"));
            }
        }
    }
    Ok(())
}

fn may_run_on_padding(ir: &Body, op: LinalgOp, inner: Op, values: &[Option<Attr>]) -> bool {
    let divisions = [
        arith::DivSIOp::DEF,
        arith::DivUIOp::DEF,
        arith::RemSIOp::DEF,
        arith::RemUIOp::DEF,
        arith::CeilDivSIOp::DEF,
        arith::CeilDivUIOp::DEF,
        arith::FloorDivSIOp::DEF,
    ];
    let has_safe_divisor = || {
        let divisor = inner.operand(ir, 1);
        let padding = (divisor.owner_block(ir) == Some(op.payload(ir))).then(|| values[divisor.position(ir)]);
        padding.flatten().and_then(|value| value.as_i64(ir)).is_some_and(|value| value > 0)
    };
    inner.has_no_effects(ir)
        && (inner.is_speculatable_given(ir, &|_| true) || divisions.contains(&inner.def(ir)) && has_safe_divisor())
}

/// The constant that `wanted`, a value of the body of `op`, folds to if some operands have `known` elements.
fn evaluate(b: &mut Builder<'_>, op: LinalgOp, known: Vec<(usize, Attr)>, wanted: Value) -> Option<Attr> {
    let scratch = Rollback::at(b);
    let mut mapping = Mapping::default();
    for (position, value) in known {
        let element = op.element(b, position);
        let ty = element.ty(b);
        if let Some(constant) = b.materialize(&tessir_tensor_dialects::tensor::DIALECT, value, ty) {
            mapping.map(element, constant);
        }
    }
    let is_plain = |inner: &Op| inner.regions(b).len() == 0 && !inner.operands(b).is_empty();
    let ops: Vec<Op> = op.payload(b).ops(b).filter(|inner| !inner.results(b).is_empty() && is_plain(inner)).collect();
    for inner in ops {
        let position = b.position;
        let copy = b.clone_op(inner, position, &mut mapping);
        let folded = b.folded_results(copy);
        inner.results(b).zip(folded).for_each(|(old, new)| mapping.map(old, new));
    }
    let constant = mapping.value(wanted).constant(b);
    scratch.undo(b);
    constant
}

fn is_neutral(cx: &Context, reducer: Reducer, term: Attr) -> bool {
    term == reducer.neutral
        || term.as_float(cx).is_some_and(|term| match reducer.kind {
            CombiningKind::Add => term.is_zero(),
            CombiningKind::MaxNumF => term.is_infinite() && term.is_negative(),
            CombiningKind::MinNumF => term.is_infinite() && !term.is_negative(),
            _ => false,
        })
}

/// The zero of the element type of each operand of `op`, where it has one.
pub(super) fn zeros(ir: &Body, op: LinalgOp) -> Vec<Option<Attr>> {
    op.payload(ir).args(ir).types().map(|ty| zero(ir, ty)).collect()
}

/// The zero of a number type, also a complex one.
pub(super) fn zero(cx: &Context, ty: Type) -> Option<Attr> {
    match ty.as_complex(cx) {
        Some(part) => Some(Attr::array(cx, &[Attr::zero(cx, part)?; 2])),
        None => Attr::zero(cx, ty),
    }
}

/// Builds the constant `value` of the type `ty`, which may be complex or poison.
pub(super) fn constant(b: &mut Builder<'_>, value: Option<Attr>, ty: Type) -> Refusable<Value> {
    let built = value.and_then(|value| b.materialize(&tessir_tensor_dialects::tensor::DIALECT, value, ty));
    built.ok_or_else(|| format!("it has no padding value of the type {}", ty.display(b)))
}
