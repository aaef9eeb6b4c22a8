//! `--affine-super-vectorize`.
//!
//! Parallel loops get the vector's sizes as their steps, and the values that depend on their counters become vectors.
//! A last, partial vector is masked, so nothing is touched that the loops did not touch.

use tessir_core_dialects::affine::{self, Access, ApplyOp, ForOp, LoadOp, StoreOp, ValueMap};
use tessir_core_dialects::{arith, ub};
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::pass::{OptionValue, PassOption};
use tessir_engine::*;
use tessir_vector_dialects::vector::{self, CombiningKind, build};

use super::access::{identity, inputs_of, is_linear, is_scalar_access, subscripts};
use super::alias::Arguments;
use super::dependence::check_parallel;
use super::loops::{Trips, bounds, counter, decline, is_on_code, simplified};
use super::parallelize::{MAX_DEPTH, reductions};
use super::touch::Aliasing;

/// Vectorizes the innermost parallel `affine.for` loops whose accesses are contiguous.
pub static AFFINE_SUPER_VECTORIZE: PassDef =
    PassDef::per_body("affine-super-vectorize", "Vectorize parallel affine loops", run)
        .options(&[&DIMS, &REDUCTIONS, &SIZES])
        .builds(&[&affine::DIALECT, &vector::DIALECT])
        .brings(crate::bounds::extensions);

static DIMS: PassOption<Vec<u32>> = PassOption::new(
    "test-fastest-varying",
    "",
    "For each loop, the dimension of the memrefs that it must run along, counted from the last",
);
static REDUCTIONS: PassOption<bool> =
    PassOption::new("vectorize-reductions", "false", "Also take reductions, which reorders those of floats");
static SIZES: PassOption<Vec<Size>> =
    PassOption::new("virtual-vector-size", "", "The shape of the vectors, with a size for each loop");

struct Size(u32);

impl OptionValue for Size {
    fn parse(text: &str) -> Result<Self, String> {
        text.parse().ok().filter(|&size| size > 0).map(Self).ok_or_else(|| "a list of positive whole numbers".into())
    }
}

/// The loops to vectorize, from the outside in, and what becomes a vector in them.
struct Plan {
    loops: Vec<ForOp>,
    shape: Vec<i64>,
    varying: HashSet<Value>,
    /// The ops that work on vectors, in order.
    ops: Vec<Op>,
    is_ragged: bool,
}

fn run(pass: &mut BodyContext<'_>) -> Result {
    let shape: Vec<i64> = pass.option(&SIZES).iter().map(|size| size.0.into()).collect();
    if !is_on_code(pass) || shape.is_empty() {
        return Ok(());
    }
    let aliasing = Aliasing::new(Arguments::of(pass));
    let loops: Vec<ForOp> = pass.ir.walk_post_order().filter_map(|op| op.cast(pass.ir)).collect();
    let mut done = HashSet::default();
    for last in loops {
        let ir = &*pass.ir;
        let around = std::iter::successors(Some(last), |op| op.parent(ir)?.cast(ir));
        let mut loops: Vec<ForOp> = around.take(shape.len()).collect();
        loops.reverse();
        if loops.len() < shape.len()
            || loops.iter().any(|op| done.contains(&**op))
            || last.ancestors(ir).nth(MAX_DEPTH).is_some()
        {
            continue;
        }
        match Plan::new(pass, loops, shape.clone(), &aliasing) {
            Ok(plan) => {
                done.extend(std::iter::once(*last).chain(last.ancestors(ir)));
                plan.apply(&mut Builder::before(pass.cx(), pass.ir, *last));
            }
            Err(reason) => decline(pass, *last, format_args!("is not vectorized: {reason}")),
        }
    }
    Ok(())
}

impl Plan {
    fn new(pass: &BodyContext<'_>, loops: Vec<ForOp>, shape: Vec<i64>, aliasing: &Aliasing) -> Result<Self, String> {
        let ir = &*pass.ir;
        let last = loops[loops.len() - 1];
        let mut plan = Self { loops, shape, varying: HashSet::default(), ops: Vec::new(), is_ragged: false };
        for (&op, &size) in plan.loops.iter().zip(&plan.shape) {
            let trips = Trips::of(op, ir).filter(|trips| op.step(ir) == 1 && trips.0.map.num_results() > 0);
            plan.is_ragged |=
                !trips.ok_or("a loop has a step other than 1, or several lower bounds")?.is_multiple_of(size);
            let can_reduce = *pass.option(&REDUCTIONS) && plan.loops.len() == 1 && reductions(ir, op).is_some();
            if !op.inits(ir).is_empty() && !can_reduce {
                return Err(
                    "it carries values; for reductions in one loop, see the option 'vectorize-reductions'".into()
                );
            }
            if op != last && op.body_block(ir).ops(ir).count() != 2 {
                return Err("the loops are not nested perfectly".into());
            }
            check_parallel(ir, *op, counter(op, ir), aliasing).map_err(|obstacle| obstacle.to_string())?;
        }
        let mut moving: HashSet<Value> = plan.loops.iter().map(|&op| counter(op, ir)).collect();
        if plan.loops.iter().any(|op| op.operands(ir).any(|bound| moving.contains(&bound))) {
            return Err("a bound depends on another loop's counter".into());
        }
        plan.varying.extend(last.body_block(ir).args(ir).skip(1));
        for op in last.body_region(ir).walk(ir) {
            let moves = op.operands(ir).any(|operand| moving.contains(&operand));
            let varies = op.operands(ir).any(|operand| plan.varying.contains(&operand));
            let is_own_yield = op.is::<affine::YieldOp>(ir) && op.parent(ir) == Some(*last);
            if moves && op.is::<ApplyOp>(ir) {
                moving.insert(op.result_at(ir, 0));
            } else if is_scalar_access(ir, op) && (moves || varies) {
                let is_stored = op.is::<StoreOp>(ir) && moving.contains(&op.operand(ir, 0));
                let lanes =
                    plan.lanes(ir, op).filter(|lanes| !is_stored && follows(ir, op, lanes, &pass.option(&DIMS)[..]));
                lanes.ok_or("an access does not run along one dimension for each loop, with a stride of 1")?;
                plan.vectorize(ir, op);
            } else if varies && !moves && is_lanewise(ir, op) && (op.is_speculatable(ir) || !plan.is_ragged) {
                plan.vectorize(ir, op);
            } else if !is_own_yield && (moves || varies) || op.is::<StoreOp>(ir) {
                return Err(format!("'{}' cannot work on vectors", op.name(ir)));
            }
        }
        if plan.ops.is_empty() {
            return Err("nothing in it would become a vector".into());
        }
        Ok(plan)
    }

    fn vectorize(&mut self, ir: &Body, op: Op) {
        self.varying.extend(op.results(ir));
        self.ops.push(op);
    }

    /// For each loop, the dimension that an access runs along, if any.
    fn lanes(&self, ir: &Body, op: Op) -> Option<Vec<Option<u32>>> {
        let all = subscripts(ir, op);
        let element = Access::of(ir, op).memref.ty(ir).element(ir)?;
        let is_plain = |value: &Value| value.defined_by::<ApplyOp>(ir).is_none() && !self.varying.contains(value);
        (element.is_number() && all.operands.iter().all(is_plain)).then_some(())?;
        let mut lanes = Vec::new();
        for counter in self.loops.iter().map(|&op| counter(op, ir)) {
            let mut along =
                all.map.results().iter().zip(0..).filter(|(result, _)| inputs_of(&all, result).contains(&counter));
            let dim = along.next();
            let at = |result: &AffineExpr, value: i64| {
                result
                    .evaluate(&|var| Some(if all.operands[all.map.input_position(var)] == counter { value } else { 0 }))
            };
            let is_contiguous = |(result, dim): (&AffineExpr, u32)| {
                is_linear(result)
                    && at(result, 1).zip(at(result, 0)).is_some_and(|(next, own)| next.checked_sub(own) == Some(1))
                    && !lanes.contains(&Some(dim))
            };
            (along.next().is_none() && dim.map_or(op.is::<LoadOp>(ir), is_contiguous)).then_some(())?;
            lanes.push(dim.map(|dim| dim.1));
        }
        Some(lanes)
    }

    fn apply(self, b: &mut Builder<'_>) {
        let last = self.loops[self.loops.len() - 1];
        let body = last.body_block(b);
        let reduced = reductions(b, last).unwrap_or_default();
        let maps: Vec<Option<Vec<Option<u32>>>> =
            self.ops.iter().map(|&op| is_scalar_access(b, op).then(|| self.lanes(b, op)).flatten()).collect();
        b.position = Position::start(b, body);
        let left: Vec<Value> = self.loops.iter().filter(|_| self.is_ragged).map(|&op| remaining(b, op)).collect();
        for argument in body.args(b).slice(1..).to_list() {
            let ty = Type::vector(b, &self.shape, argument.ty(b));
            b.set_type(argument, ty);
        }
        for (&op, lanes) in self.ops.iter().zip(maps) {
            let b = &mut Builder::before(b.cx(), b, op);
            match lanes {
                Some(lanes) => self.transfer(b, op, &lanes, &left),
                None => {
                    let operands: Vec<Value> =
                        op.operands(b).to_list().iter().map(|&value| self.spread(b, value)).collect();
                    b.set_operands(op, &operands);
                    for result in op.results(b).to_list() {
                        let ty = Type::vector(b, &self.shape, result.ty(b));
                        b.set_type(result, ty);
                    }
                }
            }
        }
        for (index, reduced) in reduced.iter().enumerate() {
            self.reduce(b, index, reduced, &left);
        }
        self.loops.iter().zip(&self.shape).for_each(|(op, &size)| _ = op.set_step(b, size));
    }

    /// `value` in each lane, unless it is a vector already.
    fn spread(&self, b: &mut Builder<'_>, value: Value) -> Value {
        match value.ty(b) {
            ty if ty.as_vector(b).is_some() => value,
            ty => build::broadcast(b, Type::vector(b, &self.shape, ty), value),
        }
    }

    fn transfer(&self, b: &mut Builder<'_>, op: Op, lanes: &[Option<u32>], left: &[Value]) {
        let memref = Access::of(b, op).memref;
        let all = subscripts(b, op);
        let index = |result: &AffineExpr| {
            let ValueMap { map, operands } = simplified(&all.with_results([result.clone()]), b, op);
            if map.results()[0].as_var().is_some() { operands[0] } else { ApplyOp::emit(b, &operands, &map) }
        };
        let indices: Vec<Value> = all.map.results().iter().map(index).collect();
        let results = lanes.iter().map(|dim| dim.map_or(0.into(), AffineExpr::dim));
        let map = AffineMap::new(indices.len() as u32, 0, results);
        let element = memref.ty(b).element_or_self(b);
        let ty = Type::vector(b, &self.shape, element);
        // A mask has the dimensions in the order of the memref's.
        let mut ends: Vec<(u32, Value)> =
            lanes.iter().zip(left).filter_map(|(dim, &left)| Some(((*dim)?, left))).collect();
        ends.sort_unstable_by_key(|end| end.0);
        let ends: Vec<Value> = ends.into_iter().map(|end| end.1).collect();
        let mask_type = vector::transfer_mask_type(b, ty, &map);
        let mask = (!ends.is_empty()).then(|| vector::CreateMaskOp::emit(b, mask_type, &ends));
        let in_bounds = lanes.iter().map(|dim| dim.is_none() || !self.is_ragged).collect();
        if op.is::<StoreOp>(b) {
            let value = self.spread(b, op.operand(b, 0));
            vector::TransferWriteOp::create(b, value, memref, &indices, mask, &map, in_bounds);
            b.erase(op);
        } else {
            let padding = ub::PoisonOp::emit(b, element);
            let read = vector::TransferReadOp::build(b, ty, memref, &indices, padding, mask, &map, in_bounds);
            b.replace_op_with(op, *read);
        }
    }

    /// Gives each lane a partial result of its own, and combines those after the loop.
    fn reduce(&self, b: &mut Builder<'_>, index: usize, reduced: &super::parallelize::Reduced, left: &[Value]) {
        let op = self.loops[0];
        let init = op.inits(b).at(index);
        let element = init.ty(b);
        let ty = Type::vector(b, &self.shape, element);
        let kind = combining_kind(reduced.kind);
        b.position = Position::Before(*op);
        let neutral = kind.neutral(b, element).map(|neutral| Attr::splat(b, ty, neutral));
        let neutral =
            neutral.and_then(|neutral| arith::materialize(b, neutral, ty)).expect("a reduction has a neutral value");
        let position = op.operand_range(b, ForOp::INITS).start + index;
        b.set_operand(*op, position, neutral);
        let def = reduced.combiner.def(b);
        b.morph(reduced.combiner, def, &[]);
        if !left.is_empty() {
            b.position = Position::Before(reduced.combiner);
            let mask_type = ty.with_element(b, Type::I1);
            let mask = vector::CreateMaskOp::emit(b, mask_type, left);
            let term = build::select(b, Some(mask), reduced.combiner.operand(b, reduced.term), neutral);
            b.set_operand(reduced.combiner, reduced.term, term);
        }
        let partial = op.result_at(b, index);
        b.set_type(partial, ty);
        b.position = Position::after(b, *op);
        let total = vector::ReductionOp::build(b, element, partial, Some(init), kind);
        let value = total.dest(b);
        b.replace_uses_if(partial, value, |_, operand| operand.op != *total);
    }
}

fn follows(ir: &Body, op: Op, lanes: &[Option<u32>], wanted: &[u32]) -> bool {
    let rank = Access::of(ir, op).map.num_results() as u32;
    lanes.iter().zip(wanted).all(|(dim, &wanted)| dim.is_none_or(|dim| rank - 1 - dim == wanted))
}

fn is_lanewise(ir: &Body, op: Op) -> bool {
    op.has(ir, Traits::ELEMENTWISE)
        && op.has_no_effects(ir)
        && op.operands(ir).chain(op.results(ir)).all(|value| value.ty(ir).is_number())
}

/// Builds the number of iterations that are left.
fn remaining(b: &mut Builder<'_>, op: ForOp) -> Value {
    let all = identity(&[counter(op, b)]).concat(&bounds(op, b)[1]);
    let (own, ends) = all.map.results().split_at(1);
    let ValueMap { map, operands } = all.with_results(ends.iter().map(|end| end - &own[0]));
    affine::MinOp::emit(b, &operands, &map)
}

fn combining_kind(kind: arith::AtomicRMWKind) -> CombiningKind {
    use arith::AtomicRMWKind::*;
    match kind {
        MulF | MulI => CombiningKind::Mul,
        AndI => CombiningKind::And,
        OrI => CombiningKind::Or,
        XOrI => CombiningKind::Xor,
        MinimumF => CombiningKind::MinimumF,
        MaximumF => CombiningKind::MaximumF,
        MinNumF => CombiningKind::MinNumF,
        MaxNumF => CombiningKind::MaxNumF,
        MinS => CombiningKind::MinSI,
        MaxS => CombiningKind::MaxSI,
        MinU => CombiningKind::MinUI,
        MaxU => CombiningKind::MaxUI,
        _ => CombiningKind::Add,
    }
}
