//! How the conditions inside `transform.match.structured` apply.

use tessir_engine::Traits;
use tessir_tensor_dialects::linalg::{IteratorType, LinalgOp};
use tessir_tensor_systems::schedule;
use tessir_tensor_systems::tiling::Refusable;
use tessir_transform_dialects::transform::{HandleKind, select_positions};

use super::{BitwidthOp, BodyOp, DimOp, InitOp, InputOp, ResultOp};
use crate::prelude::*;

/// Applies the condition `op` to its structured op. `capture` gives a list for each result, or why it is not met.
fn condition(
    op: Op,
    script: &Body,
    t: &mut Interpreter<'_>,
    capture: impl FnOnce(&Body, LinalgOp) -> Refusable<Vec<Vec<Item>>>,
) -> Applied {
    let target = t.single_op(op.operand(script, 0))?;
    let (ir, found) = t.get(target)?;
    let lists = super::super::structured(ir, found).and_then(|found| capture(ir, found));
    let lists = lists.map_err(|why| t.refuse_at(target, format_args!("does not match: {why}")))?;
    t.set_lists(op.results(script), lists);
    Ok(())
}

fn numbers(ir: &Body, list: impl IntoIterator<Item = i64>) -> Vec<Item> {
    list.into_iter().map(|number| Item::Param(Attr::int(ir, Type::I64, number))).collect()
}

fn positions(ir: &Body, list: impl IntoIterator<Item = usize>) -> Vec<Item> {
    numbers(ir, list.into_iter().map(|position| position as i64))
}

/// Whether the body of `op` is `out = reduce(out, combine(lhs, rhs))` for ops of these names, but for conversions.
fn is_contraction(ir: &Body, op: LinalgOp, [combine, reduce]: [Ident; 2]) -> Option<()> {
    let converted = |&value: &Value| {
        let source = value.defining_op(ir).filter(|source| source.parent(ir) == Some(*op))?;
        (source.operands(ir).len() == 1 && source.has_no_effects(ir)).then(|| source.operand(ir, 0))
    };
    let origin = |value: Value| std::iter::successors(Some(value), converted).last().unwrap_or(value);
    let arguments = |value: Value, name: Ident| {
        let source = origin(value).defining_op(ir).filter(|source| name.is(ir, &source.name(ir)))?;
        (source.operands(ir).len() == 2).then(|| [0, 1].map(|position| origin(source.operand(ir, position))))
    };
    (op.num_inputs(ir) == 2 && op.inits(ir).len() == 1).then_some(())?;
    let [lhs, rhs, out] = [0, 1, 2].map(|position| op.element(ir, position));
    let term = match arguments(op.yield_op(ir).operand(ir, 0), reduce)? {
        [own, term] | [term, own] if own == out => term,
        _ => return None,
    };
    [[lhs, rhs], [rhs, lhs]].contains(&arguments(term, combine)?).then_some(())
}

fn is_elementwise(ir: &Body, op: LinalgOp) -> bool {
    let maps = op.maps(ir);
    let is_scalar = |inner: Op| {
        inner.has(ir, Traits::TERMINATOR)
            || inner.has_no_effects(ir)
                && inner.regions(ir).len() == 0
                && inner.results(ir).types().all(|ty| ty.shape(ir).is_none())
    };
    op.is_all_parallel(ir)
        && maps.iter().all(|map| map.is_projected_permutation(true))
        && maps[op.init_range(ir)].iter().all(|map| map.is_permutation())
        && op.payload(ir).ops(ir).all(is_scalar)
}

pub(super) fn body(op: BodyOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    if op.props(script).iter().all(Option::is_none) {
        return Err(t.fail("has no condition"));
    }
    condition(*op, script, t, |ir, target| {
        let names =
            op.contraction(script).and_then(|names| Some([names[0].as_string(script)?, names[1].as_string(script)?]));
        let holds = match (op.reduction_position(script), names) {
            (Some(init), _) => schedule::has_combiner(ir, target, init as usize),
            (_, Some(names)) => is_contraction(ir, target, names).is_some(),
            _ if op.elementwise(script) => is_elementwise(ir, target),
            _ => target.yield_op(ir).operands(ir).eq(target.payload(ir).args(ir).take(target.num_inputs(ir))),
        };
        holds.then(Vec::new).ok_or_else(|| "its body computes something else".into())
    })
}

pub(super) fn contraction_dims(op: Op, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    condition(op, script, t, |ir, target| {
        let loops = schedule::contraction_loops(ir, target).ok_or("it is no contraction")?;
        Ok([loops.batch, loops.rows, loops.columns, loops.sums].map(|list| positions(ir, list)).into())
    })
}

pub(super) fn convolution_dims(op: Op, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    condition(op, script, t, |ir, target| {
        let it = schedule::convolution_loops(ir, target).ok_or("it is no convolution")?;
        let loops = [it.batch, it.output_image, it.output_channel, it.filter_loop, it.input_channel, it.depth];
        let steps = [it.strides, it.dilations].map(|list| numbers(ir, list));
        Ok(loops.into_iter().map(|list| positions(ir, list)).chain(steps).collect())
    })
}

pub(super) fn dim(op: DimOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    condition(*op, script, t, |ir, target| {
        let kinds = target.iterator_types(ir);
        let dims = select_positions(op.raw_dim_list(script), op.is_inverted(script), op.is_all(script), kinds.len())?;
        let is_refused = |kind| if kind == IteratorType::Parallel { op.reduction(script) } else { op.parallel(script) };
        if let Some(dim) = dims.iter().find(|&&dim| is_refused(kinds[dim])) {
            return Err(format!("its loop {dim} is of the other kind"));
        }
        let ranges = target.static_ranges(ir);
        Ok(vec![numbers(ir, dims.into_iter().map(|dim| ranges[dim]))])
    })
}

pub(super) fn bitwidth(op: BitwidthOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let (ir, value) = t.get(t.single_value(op.current(script))?)?;
    let width = value.ty(ir).element_or_self(ir).width().ok_or_else(|| t.refuse("finds no integers or floats"))?;
    t.set(op.width(script), numbers(script, [width.into()]));
    Ok(())
}

/// For both `match.structured.input` and `match.structured.init`, which have the same slots.
pub(super) fn operands(op: Op, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let wants_inits = op.is::<InitOp>(script);
    let op = InputOp::wrap(op);
    let kind = op.captured(script).and_then(|captured| HandleKind::of(script, captured.ty(script)));
    condition(*op, script, t, |ir, target| {
        let range = if wants_inits { target.init_range(ir) } else { 0..target.num_inputs(ir) };
        let listed = op.raw_position_list(script);
        let mut captured = Vec::new();
        for position in select_positions(listed, op.is_inverted(script), op.is_all(script), range.len())? {
            let position = range.start + position;
            let map = target.maps(ir)[position];
            if op.permutation(script) && !map.is_permutation()
                || op.projected_permutation(script) && !map.is_projected_permutation(false)
            {
                return Err(format!("the map of its operand #{position} is of another kind"));
            }
            let operand = target.operand(ir, position);
            captured.push(match (kind, operand.defining_op(ir)) {
                (Some(HandleKind::Op), Some(source)) => Item::Op(ir.address(source)),
                (Some(HandleKind::Op), None) => return Err(format!("no op gives its operand #{position}")),
                (Some(HandleKind::Value), _) => Item::Value(ir.address(operand)),
                _ => Item::Param(target.map_attrs(ir)[position]),
            });
        }
        Ok(vec![captured])
    })
}

pub(super) fn num_inputs(op: Op, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    condition(op, script, t, |ir, target| Ok(vec![positions(ir, [target.num_inputs(ir)])]))
}

pub(super) fn num_inits(op: Op, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    condition(op, script, t, |ir, target| Ok(vec![positions(ir, [target.inits(ir).len()])]))
}

pub(super) fn rank(op: Op, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    condition(op, script, t, |ir, target| Ok(vec![positions(ir, [target.num_loops(ir)])]))
}

pub(super) fn result(op: ResultOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    condition(*op, script, t, |ir, target| {
        let position = select_positions(&[op.position(script)], false, false, target.results(ir).len())?[0];
        let result = target.result_at(ir, position);
        let item = match result.users(ir).next() {
            _ if !op.any(script) && !op.single(script) => Item::Value(ir.address(result)),
            Some(user) if op.any(script) || result.single_use(ir).is_some() => Item::Op(ir.address(user)),
            _ => return Err(format!("its result #{position} has {} uses", result.uses(ir).count())),
        };
        Ok(vec![vec![item]])
    })
}
