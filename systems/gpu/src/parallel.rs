//! `--convert-parallel-loops-to-gpu`.
//!
//! A launch is built from copies, beside the loop. If the loop turns out not to fit, what was built is erased.

use tessir_core_dialects::scf::{self, ParallelOp};
use tessir_core_dialects::{affine, arith, memref};
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::*;
use tessir_gpu_dialects::gpu::{self, LoopMapping, Processor};

use super::map_loops::{MAPPING, outermost_loops};
use tessir_core_systems::affine::alias::{Arguments, IF_DISTINCT, Origin};

/// Turns each nest of mapped `scf.parallel` loops into a `gpu.launch`. A nest that one launch cannot run stays.
pub static CONVERT_PARALLEL_LOOPS_TO_GPU: PassDef =
    PassDef::per_body("convert-parallel-loops-to-gpu", "Turn mapped parallel loops into launches", |body| {
        for op in outermost_loops(body.ir) {
            let arguments = Arguments::of(body);
            if let Err(reason) = convert(&mut Builder::before(body.cx(), body.ir, *op), op, arguments) {
                let remark = op.remark(body.ir, format_args!("does not become a launch: {reason}"));
                body.report(remark);
            }
        }
        Ok(())
    })
    .builds(&[&affine::DIALECT, &arith::DIALECT, &gpu::DIALECT]);

/// Why a nest stays.
#[derive(Clone, Copy)]
enum Refusal {
    Unmapped,
    Results,
    Dimension,
    Reduction,
    SharedMemory,
    OverlappingArguments,
    LaterEffects,
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Unmapped => "a loop lacks a mapping for each dimension; run --gpu-map-parallel-loops first",
            Self::Results => "the outermost loop has results",
            Self::Dimension => "a processor is mapped twice, or its bounds are not known before the launch",
            Self::Reduction => "only one reduction of a number over exactly the threads of a block is supported",
            Self::SharedMemory => "a nested loop may touch memory that the code before it does",
            Self::OverlappingArguments => return write!(f, "memref arguments may overlap; {IF_DISTINCT}"),
            Self::LaterEffects => "the effects after a nested loop would happen in each of its threads",
        })
    }
}

fn convert(b: &mut Builder<'_>, op: ParallelOp, arguments: Arguments) -> Result<(), Refusal> {
    if op.attr(b, MAPPING).is_none() {
        return Err(Refusal::Unmapped);
    }
    if !op.results(b).is_empty() {
        return Err(Refusal::Results);
    }
    let one = arith::ConstantOp::index(b, 1);
    let launch = gpu::LaunchOp::with_body(b, [one; 6]);
    // MLIR leaves this mark on the launch.
    b.set_attr(*launch, "SCFToGPU_visited", Some(Attr::UNIT));
    let inside = op.walk(b).flat_map(|op| op.local_regions(b)).collect();
    let mut nest =
        Nest { launch, inside, mapping: Mapping::default(), bounded: [false; 6], writes: Writes::Nothing, arguments };
    let entry = launch.body_region(b).entry(b).expect("a new launch has a block");
    let start = Position::start(b, entry);
    let Err(refusal) = nest.add_loop(&mut b.at(start), op) else {
        b.erase(*op);
        return Ok(());
    };
    let built: Vec<Op> =
        std::iter::successors(one.defining_op(b), |built| built.next(b)).take_while(|&built| built != *op).collect();
    b.erase_ops(&built);
    Err(refusal)
}

/// What the code so far in a loop's body may have done to memory.
enum Writes {
    Nothing,
    /// It read, and stored to these memrefs.
    To(Vec<Value>),
    Anything,
}

struct Nest {
    launch: gpu::LaunchOp,
    /// The regions of the outermost loop.
    inside: HashSet<Region>,
    mapping: Mapping,
    /// Which sizes of the launch have been set.
    bounded: [bool; 6],
    writes: Writes,
    arguments: Arguments,
}

impl Nest {
    fn is_outside(&self, ir: &Body, value: Value) -> bool {
        value.parent_region(ir).is_some_and(|region| !self.inside.contains(&region))
    }

    /// `value` where the builder is, if it is known before the launch.
    fn independent(&self, b: &mut Builder<'_>, value: Value) -> Option<Value> {
        if self.is_outside(b, value) {
            Some(value)
        } else {
            value.constant_i64(b).map(|constant| arith::ConstantOp::index(b, constant))
        }
    }

    /// Whether `op`, a nested loop, can run in other threads than the code before it did.
    fn is_unaffected(&self, ir: &Body, op: Op, arguments: Arguments) -> bool {
        match &self.writes {
            Writes::Nothing => true,
            Writes::To(written) => op.all_effects(ir, |body, _, effect| {
                // The values of a nested body mean nothing in this one.
                let used = effect.value.filter(|_| std::ptr::eq(body, ir)).map(|used| Origin::of(ir, used));
                let is_apart = |used: Origin, memref: Value| !Origin::of(ir, memref).may_overlap(used, arguments);
                used.is_some_and(|used| written.iter().all(|&memref| is_apart(used, memref)))
            }),
            Writes::Anything => false,
        }
    }

    fn add_loop(&mut self, b: &mut Builder<'_>, op: ParallelOp) -> Result<(), Refusal> {
        let cx = b.cx();
        let body = op.body_block(b);
        let outer = b.position;
        let mappings = op.attr(b, MAPPING).and_then(|mappings| mappings.as_array(cx));
        let mappings = mappings.filter(|mappings| mappings.len() == op.steps(b).len()).ok_or(Refusal::Unmapped)?;
        let mut is_whole_block = !self.bounded[3..].contains(&true);
        let mut position = outer;
        b.location = op.location(b);
        for (dimension, &mapping) in mappings.iter().enumerate() {
            let mapping = LoopMapping::get(cx, mapping).ok_or(Refusal::Unmapped)?;
            let before = position;
            let bounds = [op.lower_bounds(b), op.upper_bounds(b), op.steps(b)].map(|list| list.at(dimension));
            let b = &mut b.at(position);
            let index = self.add_dimension(b, mapping, bounds).ok_or(Refusal::Dimension)?;
            self.mapping.map(body.arg(b, dimension), index);
            position = b.position;
            is_whole_block &= position == before && mapping.processor.bits() >= Processor::ThreadX.bits();
        }
        for entry in op.attrs(b).to_vec().into_iter().filter(|entry| !entry.name.is(cx, MAPPING)) {
            b.set_attr(*self.launch, &entry.name.text(cx), Some(entry.value));
        }
        self.add_body(&mut b.at(position), op)?;
        match op.results(b).len() {
            0 => Ok(()),
            1 if is_whole_block && self.bounded[3..].iter().filter(|&&set| set).count() == mappings.len() => {
                self.add_reduction(b, op).ok_or(Refusal::Reduction)
            }
            _ => Err(Refusal::Reduction),
        }
    }

    /// Gives the index along one dimension, and moves the builder into any loop or test that it needs.
    fn add_dimension(
        &mut self,
        b: &mut Builder<'_>,
        mapping: LoopMapping<'_>,
        [lower, upper, step]: [Value; 3],
    ) -> Option<Value> {
        if mapping.processor == Processor::Sequential {
            let [lower, upper, step] = [lower, upper, step].map(|value| self.mapping.value(value));
            let inner = scf::ForOp::with_body(b, lower, upper, step, &[]);
            let end = Position::End(inner.body_block(b));
            b.position = Position::Before(*scf::YieldOp::build(&mut b.at(end), &[]));
            return Some(inner.induction_var(b));
        }
        let slot = mapping.processor.bits() as usize;
        let [d0, s0, s1] = [AffineExpr::dim(0), AffineExpr::symbol(0), AffineExpr::symbol(1)];
        if std::mem::replace(&mut self.bounded[slot], true)
            || [mapping.map, mapping.bound].iter().any(|map| map.num_inputs() != 1 || map.num_results() != 1)
        {
            return None;
        }
        let index_map = mapping.map.compose(&AffineMap::new(1, 2, [d0.clone() * s0.clone() + s1.clone()]))?;
        let inputs =
            [self.launch.body_region(b).args(b).at(slot), self.independent(b, step)?, self.independent(b, lower)?];
        let index = affine::ApplyOp::emit(b, &inputs, &index_map);

        let host = &mut b.at(Position::Before(*self.launch));
        let precise = self.independent(host, upper);
        let most = precise.or_else(|| static_bound(host, upper, 0).map(|most| arith::ConstantOp::index(host, most)))?;
        let inputs = [most, self.independent(host, lower)?, self.independent(host, step)?];
        let size = affine::ApplyOp::emit(
            host,
            &inputs,
            &mapping.bound.compose(&AffineMap::new(1, 2, [(d0 - s0).ceil_div(s1)]))?,
        );
        b.set_operand(*self.launch, slot, size);
        if precise.is_none() {
            let is_inside = arith::CmpIOp::emit(b, index, self.mapping.value(upper), arith::CmpIPredicate::Slt);
            let guard = scf::IfOp::build(b, &[], is_inside);
            b.position = b.open_region(*guard, 0);
        }
        Some(index)
    }

    /// Code around a nested loop runs in each of that loop's threads, so it may do only what can be repeated.
    fn add_body(&mut self, b: &mut Builder<'_>, op: ParallelOp) -> Result<(), Refusal> {
        let ops: Vec<Op> = op.body_block(b).ops(b).filter(|&inner| inner != *op.reduce_op(b)).collect();
        let mut follows = None::<ParallelOp>;
        for inner in ops {
            if let Some(nested) = inner.cast::<ParallelOp>(b) {
                if !self.is_unaffected(b, inner, self.arguments) {
                    let needs_promise = self.is_unaffected(b, inner, Arguments::Distinct);
                    return Err(if needs_promise { Refusal::OverlappingArguments } else { Refusal::SharedMemory });
                }
                recurse(|| self.add_loop(b, nested))?;
                follows = Some(nested);
                continue;
            }
            let position = b.position;
            let stored = inner.cast::<memref::StoreOp>(b).map(|store| store.memref(b));
            b.clone_op(inner, position, &mut self.mapping);
            if inner.has_no_effects(b) {
                continue;
            }
            // A reduction is a barrier, after which all threads store the same value.
            if follows.is_some_and(|nested| nested.results(b).is_empty() || stored.is_none()) {
                return Err(Refusal::LaterEffects);
            }
            self.writes = match (std::mem::replace(&mut self.writes, Writes::Anything), stored) {
                (Writes::Nothing, Some(memref)) => Writes::To(vec![memref]),
                (Writes::To(written), Some(memref)) if written.len() < 64 => {
                    Writes::To([&written[..], &[memref]].concat())
                }
                _ => Writes::Anything,
            };
        }
        Ok(())
    }

    fn add_reduction(&mut self, b: &mut Builder<'_>, op: ParallelOp) -> Option<()> {
        let reduce = op.reduce_op(b);
        let value = self.mapping.value(reduce.operand(b, 0));
        let region = reduce.region(b, 0);
        let init = op.inits(b).at(0);
        if !(value.ty(b).is_signless_integer() || value.ty(b).is_float()) || !super::captured(b, region).is_empty() {
            return None;
        }
        let combiner = Snapshot::of_region(b, region);
        let all = gpu::AllReduceOp::build(b, value);
        let target = all.body_region(b);
        let mut total = all.result(b);
        let body = all.body_mut(b);
        combiner.append_to(body, target, &mut Mapping::default());
        body.morph(target.entry(body)?.last(body)?, gpu::YieldOp::DEF, &[]);
        let block = region.entry(b)?;
        let position = b.position;
        let is_sum = block.ops(b).count() == 2
            && block.first(b).is_some_and(|add| add.is::<arith::AddIOp>(b) || add.is::<arith::AddFOp>(b));
        if !is_sum || init.constant(b) != Attr::zero(b, value.ty(b)) {
            let mut mapping = Mapping::default();
            block.args(b).zip([self.mapping.value(init), total]).for_each(|(arg, value)| mapping.map(arg, value));
            let end = block.last(b)?;
            Snapshot::of_ops(b, block.ops(b).filter(|&op| op != end)).insert_at(b, position, &mut mapping);
            total = mapping.value(end.operand(b, 0));
        }
        self.mapping.map(op.result_at(b, 0), total);
        Some(())
    }
}

/// A constant that `value` is at most.
fn static_bound(ir: &Body, value: Value, depth: usize) -> Option<i64> {
    const DEEPEST: usize = 12;
    let op = value.defining_op(ir).filter(|_| depth < DEEPEST)?;
    let mut bounds = op.operands(ir).map(|operand| static_bound(ir, operand, depth + 1));
    if let Some(min) = op.cast::<affine::MinOp>(ir) {
        min.map(ir).results().iter().find_map(AffineExpr::as_constant)
    } else if op.is::<arith::MinSIOp>(ir) {
        bounds.flatten().next()
    } else if op.is::<arith::MulIOp>(ir) {
        bounds.try_fold(1i64, |product, bound| product.checked_mul(bound.filter(|&bound| bound >= 0)?))
    } else {
        value.constant_i64(ir)
    }
}
