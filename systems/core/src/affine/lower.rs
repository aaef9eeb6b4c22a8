//! `--lower-affine`.
//!
//! One walk folds each op and then lowers it, in place where another op has the same parts. Ops that only compute
//! values stay until the end, so that the folds of their users can still compose with their maps.
//! As in MLIR, unrealized casts are folded on the way.

use smallvec::SmallVec;
use tessir_core_dialects::affine::{self, Access, expand_expr, expand_map, grouped};
use tessir_core_dialects::arith::*;
use tessir_core_dialects::regions::{only_block, terminator_of};
use tessir_core_dialects::{memref, scf};
use tessir_engine::arena::{SideTable, ValueList};
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::*;
use tessir_vector_dialects::vector;

use super::index_ops::{expand_delinearize, expand_linearize};
use super::reduction::Reduction;

/// Turns `affine` ops into those of `arith`, `scf`, `memref` and `vector`.
pub static LOWER_AFFINE: PassDef =
    PassDef::per_body("lower-affine", "Turn affine ops into arith, scf, memref and vector ops", run).builds(&[
        &affine::DIALECT,
        &scf::DIALECT,
        &memref::DIALECT,
        &vector::DIALECT,
    ]);

/// What stands for the results of the ops that go at the end.
#[derive(Default)]
struct Replacements {
    ops: Vec<Op>,
    values: SideTable<Value, Value>,
}

impl Replacements {
    fn resolve(&self, value: Value) -> Value {
        std::iter::successors(Some(value), |&value| self.values.get(value).copied()).last().unwrap_or(value)
    }

    fn record(&mut self, ir: &Body, op: Op, values: &[Value]) -> Result {
        for (result, &value) in op.results(ir).zip(values) {
            let value = self.resolve(value);
            if value == result {
                return Err(op.error(ir, "is defined as its own result, so it has no value"));
            }
            self.values.insert(result, value);
        }
        self.ops.push(op);
        Ok(())
    }

    fn apply(self, ir: &mut Body) {
        for op in self.ops.iter().rev() {
            for index in 0..op.results(ir).len() {
                let result = op.result_at(ir, index);
                ir.replace_uses(result, self.resolve(result));
            }
        }
        // An op comes after those around it.
        self.ops.into_iter().rev().for_each(|op| ir.erase(op));
    }
}

fn run(pass: &mut BodyContext<'_>) -> Result {
    let outside = Some(pass.outside());
    let cx = pass.cx();
    let ir = &mut *pass.ir;
    let mut replacements = Replacements::default();
    let is_cast = |ir: &Body, op: Op| op.is::<builtin::UnrealizedConversionCastOp>(ir);
    let is_lowered = |op: &Op| {
        is_cast(ir, *op) || std::ptr::eq(op.def(ir).dialect(), &affine::DIALECT) && !op.is::<affine::YieldOp>(ir)
    };
    let ops: Vec<Op> = ir.walk().filter(is_lowered).collect();
    let lowered = ops.into_iter().try_for_each(|op| {
        let b = &mut Builder::before(cx, ir, op);
        let values = match b.try_fold_seeing(op, outside) {
            Some(values) => Some(values),
            None if is_cast(b, op) => None,
            None => lower(op, b)?,
        };
        values.map_or(Ok(()), |values| replacements.record(b, op, &values))
    });
    replacements.apply(ir);
    lowered
}

/// Returns the values that replace `op`, unless it has become another op.
fn lower(op: Op, b: &mut Builder<'_>) -> Result<Option<ValueList>> {
    let one = |value| Some(ValueList::from_elem(value, 1));
    if op.is::<affine::LoadOp>(b) {
        lower_access(op, b, memref::LoadOp::DEF)?;
    } else if op.is::<affine::StoreOp>(b) {
        lower_access(op, b, memref::StoreOp::DEF)?;
    } else if let Some(op) = op.cast(b) {
        lower_for(op, b)?;
    } else if op.is::<affine::ApplyOp>(b) || op.is::<affine::MinOp>(b) || op.is::<affine::MaxOp>(b) {
        let map = map_in(b, op, affine::ApplyOp::MAP);
        let operands = op.operands(b).to_list();
        let is_min = op.is::<affine::MinOp>(b);
        return extremum(b, map, map.results(), &operands, is_min).map(one);
    } else if let Some(op) = op.cast(b) {
        lower_if(op, b)?;
    } else if let Some(op) = op.cast(b) {
        lower_parallel(op, b)?;
    } else if let Some(op) = op.cast(b) {
        return Ok(Some(expand_delinearize(op, b)));
    } else if let Some(op) = op.cast(b) {
        return Ok(one(expand_linearize(op, b)));
    } else if op.is::<affine::VectorLoadOp>(b) {
        lower_access(op, b, vector::LoadOp::DEF)?;
    } else if op.is::<affine::VectorStoreOp>(b) {
        lower_access(op, b, vector::StoreOp::DEF)?;
    } else if let Some(prefetch) = op.cast::<affine::PrefetchOp>(b) {
        let is_write = prefetch.is_write(b);
        let locality = prefetch.locality_hint(b);
        let is_data = prefetch.is_data_cache(b);
        lower_access(op, b, memref::PrefetchOp::DEF)?;
        memref::PrefetchOp::wrap(op)
            .set_is_write(b, is_write)
            .set_locality_hint(b, locality)
            .set_is_data_cache(b, is_data);
    } else {
        lower_dma(op, b)?;
    }
    Ok(None)
}

/// The map in a slot of `op`, without a borrow of the builder.
fn map_in<'a>(b: &Builder<'a>, op: Op, slot: usize) -> &'a AffineMap {
    op.prop(b, slot).and_then(|map| map.as_affine_map(b.cx())).expect("a verified op has its map")
}

/// Makes `op` one of the kind `def`, with these operands and no attributes.
fn become_op(ir: &mut Body, op: Op, def: &'static OpDef, operands: &[Value]) {
    ir.morph(op, def, &[]);
    ir.set_operands(op, operands);
    ir.set_attr_dict(op, None);
}

/// Builds the least or the greatest of `results`, which are some of those of `map`, and at least one.
fn extremum(
    b: &mut Builder<'_>,
    map: &AffineMap,
    results: &[AffineExpr],
    operands: &[Value],
    is_min: bool,
) -> Result<Value> {
    let (dims, symbols) = operands.split_at(map.num_dims() as usize);
    let values = results.iter().map(|result| expand_expr(b, result, dims, symbols)).collect::<Result<ValueList>>()?;
    let choose = if is_min { MinSIOp::emit } else { MaxSIOp::emit };
    Ok(values[1..].iter().fold(values[0], |best, &value| choose(b, best, value)))
}

fn lower_access(op: Op, b: &mut Builder<'_>, def: &'static OpDef) -> Result {
    let map = map_in(b, op, affine::LoadOp::MAP);
    let mut operands = op.operands(b).to_list();
    let fixed = operands.len() - map.num_inputs();
    let indices = expand_map(b, map, &operands[fixed..])?;
    operands.truncate(fixed);
    operands.extend(indices);
    become_op(b, op, def, &operands);
    // MLIR's generic form shows this default on the accesses that it builds.
    if let Some(slot) = def.prop_slot(b"nontemporal") {
        b.set_prop(op, slot, Some(Attr::bool(false)));
    }
    Ok(())
}

fn lower_dma(op: Op, b: &mut Builder<'_>) -> Result {
    let (accesses, sizes) = Access::of_dma(b, op).expect("a verified DMA op has its maps and operands");
    let (accesses, sizes): (Vec<_>, _) = (
        accesses.into_iter().map(|one| (one.memref, one.map.clone(), one.inputs.to_list())).collect(),
        sizes.to_list(),
    );
    let mut operands = ValueList::new();
    let is_start = op.is::<affine::DmaStartOp>(b);
    let mut tag = 0;
    for (memref, map, inputs) in accesses {
        tag = operands.len();
        operands.push(memref);
        operands.extend(expand_map(b, &map, &inputs)?);
    }
    // `memref.dma_start` takes the number of elements before the tag.
    operands.insert(if is_start { tag } else { operands.len() }, sizes[0]);
    operands.extend_from_slice(&sizes[1..]);
    become_op(b, op, if is_start { memref::DmaStartOp::DEF } else { memref::DmaWaitOp::DEF }, &operands);
    Ok(())
}

/// As [`become_op`], for an op whose regions then end with `scf.yield`.
fn become_structured(ir: &mut Body, op: Op, def: &'static OpDef, operands: &[Value]) {
    become_op(ir, op, def, operands);
    let ends: SmallVec<[Op; 2]> = op.regions(ir).filter_map(|region| region.entry(ir)?.last(ir)).collect();
    for end in ends {
        ir.morph(end, scf::YieldOp::DEF, &[]);
        ir.set_attr_dict(end, None);
    }
}

fn lower_for(op: affine::ForOp, b: &mut Builder<'_>) -> Result {
    let mut operands = ValueList::new();
    for (group, slot) in [affine::ForOp::LOWER_BOUND_MAP, affine::ForOp::UPPER_BOUND_MAP].into_iter().enumerate() {
        let map = map_in(b, *op, slot);
        let inputs = op.operand_group(b, group).to_list();
        operands.push(extremum(b, map, map.results(), &inputs, slot == affine::ForOp::UPPER_BOUND_MAP)?);
    }
    let step = op.step(b);
    operands.push(ConstantOp::index(b, step));
    operands.extend(op.inits(b));
    become_structured(b, *op, scf::ForOp::DEF, &operands);
    Ok(())
}

fn lower_if(op: affine::IfOp, b: &mut Builder<'_>) -> Result {
    let set = op.condition(b).clone();
    let inputs = op.inputs(b).to_list();
    let zero = ConstantOp::index(b, 0);
    let (dims, symbols) = inputs.split_at(set.num_dims() as usize);
    let mut all = None;
    for constraint in set.constraints() {
        let value = expand_expr(b, &constraint.expr, dims, symbols)?;
        let holds =
            CmpIOp::emit(b, value, zero, if constraint.is_equality { CmpIPredicate::Eq } else { CmpIPredicate::Sge });
        all = Some(all.map_or(holds, |all| AndIOp::emit(b, all, holds)));
    }
    become_structured(b, *op, scf::IfOp::DEF, all.as_slice());
    Ok(())
}

fn lower_parallel(op: affine::ParallelOp, b: &mut Builder<'_>) -> Result {
    let [(lower_map, lower_inputs), (upper_map, upper_inputs)] =
        op.bounds(b).map(|(map, inputs)| (map.clone(), inputs.to_list()));
    let lower_groups = op.lower_bounds_groups(b);
    let upper_groups = op.upper_bounds_groups(b);
    let mut lower = ValueList::new();
    let mut upper = ValueList::new();
    let mut inits = ValueList::new();
    let mut combiners = Vec::new();
    for (starts, ends) in grouped(lower_map.results(), &lower_groups).zip(grouped(upper_map.results(), &upper_groups)) {
        lower.push(extremum(b, &lower_map, starts, &lower_inputs, false)?);
        upper.push(extremum(b, &upper_map, ends, &upper_inputs, true)?);
    }
    let mut steps: ValueList = op.steps(b).into_iter().map(|step| ConstantOp::index(b, step)).collect();
    let body = only_block(b, op.body_region(b));
    let types = op.results(b).type_list();
    let location = b.location;
    if steps.is_empty() {
        // `scf.parallel` needs a counter, so it gets one that takes one value.
        lower.push(ConstantOp::index(b, 0));
        upper.push(ConstantOp::index(b, 1));
        steps.push(upper[0]);
        b.add_arg(body, Type::INDEX, location);
    }
    for (kind, &ty) in op.reductions(b).into_iter().zip(&types) {
        let reduction = Reduction::new(b, kind, ty).ok_or_else(|| {
            op.error(
                b,
                format_args!("reduces {} with \"{}\", for which `arith` has no op", ty.display(b), kind.keyword()),
            )
        })?;
        inits.push(reduction.identity);
        combiners.push(reduction);
    }
    let end = terminator_of(b, body);
    let groups = [lower, upper, steps, inits];
    let values = end.operands(b).to_list();
    let reduce = scf::ReduceOp::build(&mut b.at(Position::End(body)), &values, values.len());
    b.erase(end);
    for (index, reduction) in combiners.into_iter().enumerate() {
        b.build_region(*reduce, index, |b, args| {
            let combined = reduction.combine(b, args[0], args[1]);
            scf::ReduceReturnOp::build(b, combined);
        });
    }
    become_op(b, *op, scf::ParallelOp::DEF, &groups.concat());
    let sizes = Attr::i32_array(b, &groups.map(|group| group.len() as i32));
    b.set_attr(*op, "operandSegmentSizes", Some(sizes));
    Ok(())
}
