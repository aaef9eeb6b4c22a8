//! Builds the two functions that run a loop.
//!
//! The *starter* takes the values that the loop uses, and stores them in a record on its own stack. The *worker* has
//! the form of a kernel, `(record, first_unit, end_unit)`. A unit is one iteration, in row-major order. With reductions
//! it is one of at most [`BLOCKS`] runs of iterations, whose partial results go to the record.

use indexmap::IndexSet;
use tessir_core_dialects::arith::{self, ConstantOp};
use tessir_core_dialects::func::{CallOp, FuncOp, ReturnOp};
use tessir_core_dialects::scf::{self, ForOp, ParallelOp};
use tessir_engine::builtin::UnrealizedConversionCastOp as CastOp;
use tessir_engine::interfaces::Visibility;
use tessir_engine::*;
use tessir_llvm_dialects::llvm::{self, GepIndex};
use tessir_llvm_systems::to_llvm::lowered_type;

use super::conduct::{Callees, bytes_of};
use super::reduction::Reduction;
use super::work::{Work, as_float, dimensions, emit_count, known_count};
use crate::emit::Runtime;

/// The fewest operations that are worth handing to another thread.
const LEAST_SHARE: f64 = (1 << 17) as f64;
const BLOCKS: i64 = 256;
/// Limits on the size of the record.
const MOST_REDUCTIONS: usize = 16;
const MOST_VECTOR_BYTES: i64 = 1 << 10;

/// A loop that can run on threads.
pub(super) struct Plan {
    pub(super) op: ParallelOp,
    pub(super) callees: Vec<Ident>,
    /// What the loop uses from outside: the values that are passed, and the constants, which are copied.
    passed: Vec<Value>,
    constants: Vec<Op>,
    /// The fields of the record: the passed values as LLVM has them, and then the partial results of each reduction.
    fields: Vec<Type>,
    reductions: Vec<Reduction>,
    work: Work,
}

impl Plan {
    pub(super) fn of(ir: &Body, op: ParallelOp, callees: &mut Callees<'_>) -> Option<Self> {
        let region = op.body_region(ir);
        let reductions = op.reduce_op(ir).regions(ir).map(|region| Reduction::of(ir, region));
        let reductions = reductions.collect::<Option<Vec<_>>>().filter(|all| all.len() <= MOST_REDUCTIONS)?;
        let conduct = callees.conduct(ir, region)?;
        let counts: Vec<Option<u64>> = dimensions(ir, *op).into_iter().map(|bounds| known_count(ir, bounds)).collect();
        let is_apart =
            |(counter, &count): (usize, &Option<u64>)| count == Some(1) || conduct.writes_apart_along(counter);
        counts.iter().enumerate().all(is_apart).then_some(())?;

        let inner: HashSet<Region> = op.walk(ir).flat_map(|inner| inner.local_regions(ir)).collect();
        let is_outside = |value: &Value| value.parent_region(ir).is_some_and(|home| !inner.contains(&home));
        let captured: IndexSet<Value> = op.walk(ir).flat_map(|user| user.operands(ir)).filter(is_outside).collect();
        let work = Work::of(ir, region, &captured.iter().copied().collect(), callees);
        if let Some(count) = counts.iter().try_fold(1.0, |product, &count| Some(product * count? as f64))
            && (count < 2.0 || work.is_fixed() && count * work.fixed() < 2.0 * LEAST_SHARE)
        {
            return None;
        }

        let (constants, passed): (Vec<Value>, Vec<Value>) =
            captured.into_iter().partition(|value| value.defined_by::<ConstantOp>(ir).is_some());
        let is_small =
            |ty: &Type| ty.as_vector(ir).is_none() || bytes_of(ir, *ty).is_some_and(|it| it <= MOST_VECTOR_BYTES);
        let values = passed.iter().map(|value| lowered_type(ir, Some(value.ty(ir)).filter(is_small)?));
        let partials = reductions.iter().map(|it| Some(llvm::array(ir, BLOCKS as u64, lowered_type(ir, it.ty)?)));
        Some(Self {
            op,
            callees: conduct.callees,
            fields: values.chain(partials).collect::<Option<_>>()?,
            constants: constants.iter().filter_map(|constant| constant.defining_op(ir)).collect(),
            passed,
            reductions,
            work,
        })
    }

    /// Builds a call that can replace the loop, which is in `function`. The builder is where the new functions go.
    pub(super) fn build_call(&self, b: &mut Builder<'_>, function: FuncOp, [starter, worker]: [Ident; 2]) -> Op {
        let cx = b.cx();
        let ir = function.body_mut(b);
        let types: Vec<Type> = self.passed.iter().map(|value| value.ty(ir)).collect();
        let results: Vec<Type> = self.op.results(ir).types().collect();
        let parts = Parts {
            constants: Snapshot::of_ops(ir, self.constants.iter().copied()),
            whole: Snapshot::of_ops(ir, [*self.op]),
            dimensions: dimensions(ir, *self.op),
            inits: self.op.inits(ir).collect(),
            record: llvm::structure(cx, &self.fields),
            types: &types,
            plan: self,
        };
        let call = CallOp::build(&mut Builder::before(cx, ir, *self.op), &results, &self.passed, starter);

        // Inlined into a loop, its record would take new stack in each iteration.
        let op = FuncOp::build(b, starter, FunctionType { inputs: &types, results: &results }).set_no_inline(b, true);
        b.set_visibility(*op, Visibility::Private);
        let block = op.add_entry_block(b);
        let arguments = block.args(op.body(b)).to_list();
        parts.start(&mut b.inside(*op, block), &arguments, worker);

        let parameters = [llvm::pointer(cx, 0), Type::I64, Type::I64];
        let op = llvm::FuncOp::declare(b, worker, llvm::function(cx, None, &parameters, false));
        let region = op.set_linkage(b, llvm::Linkage::Internal).body_region(b);
        let block = op.body_mut(b).append_block(region, &parameters);
        let arguments = [0, 1, 2].map(|position| block.arg(op.body(b), position));
        parts.work(&mut b.inside(*op, block), arguments);
        *call
    }
}

/// What both functions are built from. Its values are those of the original function.
struct Parts<'a> {
    plan: &'a Plan,
    constants: Snapshot,
    whole: Snapshot,
    dimensions: Vec<[Value; 3]>,
    inits: Vec<Value>,
    record: Type,
    types: &'a [Type],
}

/// The iterations of the loop, in one of the functions.
struct Space {
    mapping: Mapping,
    counts: Vec<Value>,
    total: Value,
    /// The iterations of a unit.
    unit: Value,
}

fn cast(b: &mut Builder<'_>, value: Value, ty: Type) -> Value {
    if value.ty(b) == ty { value } else { CastOp::build(b, &[ty], &[value]).result_at(b, 0) }
}

/// A loop with a step of one that carries `values`.
fn repeat(
    b: &mut Builder<'_>,
    [first, end]: [Value; 2],
    values: &[Value],
    body: impl FnOnce(&mut Builder<'_>, Value, &[Value]) -> Vec<Value>,
) -> Vec<Value> {
    let one = ConstantOp::index(b, 1);
    let op = ForOp::with_body(b, first, end, one, values);
    let counter = op.induction_var(b);
    let carried = op.iter_args(b).to_list();
    let block = op.body_block(b);
    let inside = &mut b.at(Position::End(block));
    let yielded = body(inside, counter, &carried);
    scf::YieldOp::build(inside, &yielded);
    op.results(b).collect()
}

impl Parts<'_> {
    /// `passed` are the function's own values for those of the plan.
    fn space(&self, b: &mut Builder<'_>, passed: &[Value]) -> Space {
        let mut mapping = Mapping::default();
        self.plan.passed.iter().zip(passed).for_each(|(&old, &new)| mapping.map(old, new));
        let position = b.position;
        self.constants.insert_at(b, position, &mut mapping);
        let counts: Vec<Value> =
            self.dimensions.iter().map(|bounds| emit_count(b, bounds.map(|bound| mapping.value(bound)))).collect();
        let one = ConstantOp::index(b, 1);
        let total = counts[1..].iter().fold(counts[0], |product, &count| arith::MulIOp::emit(b, product, count));
        let mut unit = one;
        if !self.plan.reductions.is_empty() {
            let blocks = ConstantOp::index(b, BLOCKS);
            let share = arith::CeilDivUIOp::emit(b, total, blocks);
            unit = arith::MaxUIOp::emit(b, share, one);
        }
        Space { mapping, counts, total, unit }
    }

    fn field(&self, b: &mut Builder<'_>, record: Value, position: usize) -> Value {
        llvm::GepOp::at(b, self.record, record, &[GepIndex::Constant(0), GepIndex::Constant(position as _)]).res(b)
    }

    /// The address and the stored type of what the unit `block` gives to the reduction at `position`.
    fn partial(&self, b: &mut Builder<'_>, record: Value, position: usize, block: Value) -> (Value, Type) {
        let ty = lowered_type(b, self.plan.reductions[position].ty).expect("it is an integer");
        let list = self.field(b, record, self.types.len() + position);
        let block = arith::IndexCastOp::emit(b, Type::I64, block);
        (llvm::GepOp::at(b, ty, list, &[GepIndex::Value(block)]).res(b), ty)
    }

    fn start(&self, b: &mut Builder<'_>, passed: &[Value], worker: Ident) {
        let pointer = llvm::pointer(b, 0);
        let one = ConstantOp::int(b, Type::I64, 1);
        let record = llvm::AllocaOp::build(b, pointer, one, self.record).res(b);
        for (position, &value) in passed.iter().enumerate() {
            let value = cast(b, value, self.plan.fields[position]);
            let address = self.field(b, record, position);
            llvm::StoreOp::build(b, value, address);
        }
        let space = self.space(b, passed);
        let units = arith::CeilDivUIOp::emit(b, space.total, space.unit);

        let each = self.plan.work.emit(b, &space.mapping);
        let total = as_float(b, space.total);
        let operations = arith::MulFOp::emit(b, total, each);
        let least = ConstantOp::float(b, Type::F64, LEAST_SHARE);
        let shares = arith::DivFOp::emit(b, operations, least);
        let most = ConstantOp::float(b, Type::F64, i32::MAX.into());
        let shares = arith::MinNumFOp::emit(b, shares, most);
        let shares = arith::FPToSIOp::emit(b, Type::I64, shares);
        let worker = llvm::AddressOfOp::emit(b, pointer, worker);
        let count = arith::IndexCastOp::emit(b, Type::I64, units);
        Runtime::Launch.call(b, &[worker, record, count, shares]);

        let mut results: Vec<Value> = self.inits.iter().map(|&init| space.mapping.value(init)).collect();
        if !results.is_empty() {
            let zero = ConstantOp::index(b, 0);
            results = repeat(b, [zero, units], &results, |b, block, sums| {
                let add = |(position, reduction): (usize, &Reduction)| {
                    let (address, ty) = self.partial(b, record, position, block);
                    let partial = llvm::LoadOp::build(b, ty, address).res(b);
                    let partial = cast(b, partial, reduction.ty);
                    (reduction.combine)(b, sums[position], partial)
                };
                self.plan.reductions.iter().enumerate().map(add).collect()
            });
        }
        ReturnOp::build(b, &results);
    }

    fn work(&self, b: &mut Builder<'_>, [record, first, end]: [Value; 3]) {
        let load = |(position, &ty): (usize, &Type)| {
            let address = self.field(b, record, position);
            let value = llvm::LoadOp::build(b, self.plan.fields[position], address).res(b);
            cast(b, value, ty)
        };
        let passed: Vec<Value> = self.types.iter().enumerate().map(load).collect();
        let mut space = self.space(b, &passed);
        let units = [first, end].map(|bound| arith::IndexCastOp::emit(b, Type::INDEX, bound));
        if self.plan.reductions.is_empty() {
            self.iterate(b, &mut space, units);
        } else {
            repeat(b, units, &[], |b, block, _| {
                let first = arith::MulIOp::emit(b, block, space.unit);
                let end = arith::AddIOp::emit(b, first, space.unit);
                let end = arith::MinUIOp::emit(b, end, space.total);
                for (position, partial) in self.iterate(b, &mut space, [first, end]).into_iter().enumerate() {
                    let (address, ty) = self.partial(b, record, position, block);
                    let partial = cast(b, partial, ty);
                    llvm::StoreOp::build(b, partial, address);
                }
                Vec::new()
            });
        }
        llvm::ReturnOp::build(b, None);
    }

    /// Runs a range of iterations row by row, so that the last counter has a plain loop. Gives what they reduce to.
    fn iterate(&self, b: &mut Builder<'_>, space: &mut Space, range: [Value; 2]) -> Vec<Value> {
        let neutrals: Vec<Value> = self.plan.reductions.iter().map(|reduction| reduction.emit_neutral(b)).collect();
        let (&width, outer) = space.counts.split_last().expect("a loop has a counter");
        let mapping = &mut space.mapping;
        if outer.is_empty() {
            return repeat(b, range, &neutrals, |b, step, sums| self.iteration(b, mapping, &[step], sums));
        }
        let [first, end] = range;
        let one = ConstantOp::index(b, 1);
        let width = arith::MaxUIOp::emit(b, width, one);
        let rows = [arith::DivUIOp::emit(b, first, width), arith::CeilDivUIOp::emit(b, end, width)];
        repeat(b, rows, &neutrals, |b, row, sums| {
            let mut steps = vec![row; outer.len()];
            for (counter, &count) in outer.iter().enumerate().skip(1).rev() {
                steps[counter - 1] = arith::DivUIOp::emit(b, steps[counter], count);
                steps[counter] = arith::RemUIOp::emit(b, steps[counter], count);
            }
            let start = arith::MulIOp::emit(b, row, width);
            let from = arith::MaxUIOp::emit(b, first, start);
            let from = arith::SubIOp::emit(b, from, start);
            let to = arith::SubIOp::emit(b, end, start);
            let to = arith::MinUIOp::emit(b, to, width);
            repeat(b, [from, to], sums, |b, step, sums| {
                steps.push(step);
                self.iteration(b, mapping, &steps, sums)
            })
        })
    }

    /// Builds the body for the counters that have taken `steps`, and adds what it reduces to `sums`.
    fn iteration(&self, b: &mut Builder<'_>, mapping: &mut Mapping, steps: &[Value], sums: &[Value]) -> Vec<Value> {
        let counter = |(&[lower, _, step], &taken): (&[Value; 3], &Value)| {
            let distance = arith::MulIOp::emit(b, taken, mapping.value(step));
            arith::AddIOp::emit(b, mapping.value(lower), distance)
        };
        let counters: Vec<Value> = self.dimensions.iter().zip(steps).map(counter).collect();
        let position = b.position;
        self.whole.insert_at(b, position, mapping);
        let copy = ParallelOp::wrap(mapping.op(*self.plan.op).expect("it has been copied"));
        let reduce = copy.reduce_op(b);
        let body = copy.body_block(b);
        b.inline_block(body, position, &counters);
        let terms = reduce.operands(b).to_list();
        b.erase_ops(&[*reduce, *copy]);
        let add = |((reduction, &sum), term): ((&Reduction, &Value), Value)| (reduction.combine)(b, sum, term);
        self.plan.reductions.iter().zip(sums).zip(terms).map(add).collect()
    }
}
