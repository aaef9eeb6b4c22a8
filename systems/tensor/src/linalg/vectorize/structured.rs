//! Structured ops whose maps are projected permutations.

use tessir_core_dialects::arith;
use tessir_engine::arena::ValueList;
use tessir_engine::{Body, Builder, Mapping, Value};
use tessir_tensor_dialects::linalg::{IteratorType, LinalgOp};
use tessir_vector_dialects::vector::{self, ContractionOp, MultiDimReductionOp, build};

use super::Vectorization;
use super::body::{self, Combiner, Lanes};
use super::space::{Axes, Space, axes_of};

/// An init of the op.
struct Output {
    operand: usize,
    own: Axes,
    /// The loops that run along it, in order.
    kept: Vec<usize>,
    /// If there are others.
    combiner: Option<Combiner>,
}

pub(super) fn vectorize(b: &mut Builder<'_>, op: LinalgOp, how: &Vectorization) -> Result<(), String> {
    body::check(b, op, how)?;
    let sources: Vec<_> = op.loop_sources(b).iter().map(|&(operand, dim)| (op.operand(b, operand), dim)).collect();
    let space = &mut Space::new(b, &sources, how)?;
    let axes: Vec<Axes> = op.maps(b).into_iter().map(axes_of).collect();
    let iterators = op.iterator_types(b);
    let mut outputs = Vec::new();
    for operand in op.init_range(b) {
        let own = axes[operand].clone();
        let (kept, reduced): (Vec<_>, Vec<_>) = (0..iterators.len()).partition(|&axis| own.contains(&Some(axis)));
        if reduced.iter().any(|&axis| iterators[axis] != IteratorType::Reduction) {
            return Err("writes one element in several iterations of a parallel loop".into());
        }
        let combiner = (!reduced.is_empty()).then(|| Combiner::of(b, op, operand)).transpose()?;
        outputs.push(Output { operand, own, kept, combiner });
    }
    if let ([output], true) = (&outputs[..], how.makes_contraction)
        && contract(b, op, space, &axes, output).is_some()
    {
        return Ok(());
    }

    let all = space.all_axes();
    let mut lanes = Lanes { space, axes: all.clone(), values: Mapping::default() };
    for (position, own) in
        axes.iter().enumerate().filter(|&(position, _)| op.payload_uses(b, position)).collect::<Vec<_>>()
    {
        let wanted = outputs.iter().find(|output| output.operand == position).map_or(&all, |output| &output.kept);
        let value = read(b, lanes.space, op.operand(b, position), own, wanted);
        lanes.values.map(op.element(b, position), value);
    }
    lanes.run(b, op, |inner| outputs.iter().any(|output| output.combiner.is_some_and(|own| own.op == inner)));

    let mut results = ValueList::new();
    for (output, yielded) in outputs.iter().zip(op.yield_op(b).operands(b).to_list()) {
        let value = match output.combiner {
            None => lanes.vector(b, yielded),
            Some(combiner @ Combiner { kind, .. }) => {
                let terms = lanes.vector(b, combiner.term(b));
                let start = lanes.values.value(op.element(b, output.operand));
                let reduced = all.iter().filter(|axis| !output.kept.contains(axis)).map(|&axis| axis as i64);
                let mask = lanes.space.mask(b, &all);
                let reduction = MultiDimReductionOp::build(b, terms, start, kind, &reduced.collect::<Vec<_>>());
                build::masked(b, reduction, mask)
            }
        };
        results.extend(write(b, op, lanes.space, output, value));
    }
    b.replace_op(*op, &results);
    Ok(())
}

/// `operand`, which has the axes `own`, as a vector along `wanted`, or as a scalar if it is one or no axis is wanted.
fn read(b: &mut Builder<'_>, space: &mut Space, operand: Value, own: &Axes, wanted: &[usize]) -> Value {
    if operand.ty(b).is_number() {
        return operand;
    }
    let is_single = own.iter().all(Option::is_none) || wanted.is_empty();
    let vector = space.read(b, operand, own, if is_single { &[] } else { wanted }, None);
    if is_single { build::extract(b, vector, &[]) } else { vector }
}

fn write(b: &mut Builder<'_>, op: LinalgOp, space: &mut Space, output: &Output, value: Value) -> Option<Value> {
    let ty = space.ty(b, &output.kept, value.ty(b).element_or_self(b));
    let vector = build::broadcast(b, ty, value);
    space.write(b, (vector, &output.kept), (op.operand(b, output.operand), &output.own), None)
}

/// The operand whose element `factor` is, and the op that converts that first.
pub(super) fn source_of(ir: &Body, op: LinalgOp, factor: Value) -> Option<(usize, Option<tessir_engine::Op>)> {
    let payload = op.payload(ir);
    let cast = factor.defining_op(ir).filter(|cast| cast.block(ir) == Some(payload) && cast.operands(ir).len() == 1);
    let element = cast.map_or(factor, |cast| cast.operand(ir, 0));
    (element.owner_block(ir) == Some(payload) && element.position(ir) < op.num_inputs(ir))
        .then(|| (element.position(ir), cast))
}

/// `vector` after `cast`, an op on its elements. A contraction widens signed integers and floats by itself.
pub(super) fn widened(b: &mut Builder<'_>, vector: Value, cast: Option<tessir_engine::Op>, is_implied: bool) -> Value {
    let is_left_out =
        |cast: &tessir_engine::Op| is_implied && (cast.is::<arith::ExtSIOp>(b) || cast.is::<arith::ExtFOp>(b));
    let Some(cast) = cast.filter(|cast| !is_left_out(cast)) else { return vector };
    let ty = vector.ty(b).with_element(b, cast.result_at(b, 0).ty(b));
    tessir_vector_systems::lower::rows::rebuild(b, cast, &[vector], &[ty]).result_at(b, 0)
}

/// Replaces `op` by a contraction, if it is a sum of products of its two inputs.
fn contract(b: &mut Builder<'_>, op: LinalgOp, space: &mut Space, axes: &[Axes], output: &Output) -> Option<()> {
    let combiner = output.combiner?;
    let [lhs, rhs] = combiner.factors(b)?.map(|factor| source_of(b, op, factor));
    let sources = [lhs?, rhs?];
    let [lhs, rhs] = sources.map(|(operand, _)| &axes[operand]);
    let is_spanned = |axis: usize| {
        let uses = [lhs, rhs].map(|own| own.contains(&Some(axis)));
        if output.kept.contains(&axis) { uses.contains(&true) } else { !uses.contains(&false) }
    };
    let is_plain = [lhs, rhs, &output.own].iter().all(|own| !own.contains(&None));
    (is_plain && space.all_axes().into_iter().all(is_spanned)).then_some(())?;

    let order = |own: &Axes| own.iter().copied().flatten().collect::<Vec<_>>();
    let [left, right] = sources.map(|(operand, cast)| {
        let vector = read(b, space, op.operand(b, operand), &axes[operand], &order(&axes[operand]));
        widened(b, vector, cast, true)
    });
    let output = &Output { kept: order(&output.own), own: output.own.clone(), ..*output };
    let start = read(b, space, op.operand(b, output.operand), &output.own, &output.kept);
    let maps = op.maps_in(b.cx(), b);
    let maps = [sources[0].0, sources[1].0, output.operand].map(|operand| maps[operand]);
    let kind = |axis| {
        if output.kept.contains(&axis) { vector::IteratorType::Parallel } else { vector::IteratorType::Reduction }
    };
    let all = space.all_axes();
    let mask = space.mask(b, &all);
    let contraction = ContractionOp::build(b, left, right, start, maps, all.into_iter().map(kind).collect());
    let sum = build::masked(b, contraction, mask);
    let result = write(b, op, space, output, sum);
    b.replace_op(*op, result.as_slice());
    Some(())
}
