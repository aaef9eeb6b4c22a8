//! Lowers structured ops on memrefs to nests of loops around loads, the op's body and stores.

use std::sync::LazyLock;

use smallvec::SmallVec;
use tessir_core_dialects::affine::{self, composed_folded_apply};
use tessir_core_dialects::arith::ConstantOp;
use tessir_core_dialects::regions::inline_yielding;
use tessir_core_dialects::{memref, mixed, scf};
use tessir_engine::arena::ValueList;
use tessir_engine::math::AffineMap;
use tessir_engine::rewrite::{FoldResult, Greedy};
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{IndexOp, IteratorType, LinalgOp};
use tessir_tensor_dialects::tensor;

/// `--convert-linalg-to-loops`.
pub static CONVERT_LINALG_TO_LOOPS: PassDef =
    PassDef::per_body("convert-linalg-to-loops", "Lower linalg ops on memrefs to scf.for", |pass| {
        run(pass, LoopKind::Sequential)
    })
    .builds(BUILT);

/// `--convert-linalg-to-affine-loops`.
pub static CONVERT_LINALG_TO_AFFINE_LOOPS: PassDef =
    PassDef::per_body("convert-linalg-to-affine-loops", "Lower linalg ops on memrefs to affine.for", |pass| {
        run(pass, LoopKind::Affine)
    })
    .builds(BUILT);

/// `--convert-linalg-to-parallel-loops`.
pub static CONVERT_LINALG_TO_PARALLEL_LOOPS: PassDef =
    PassDef::per_body("convert-linalg-to-parallel-loops", "Lower linalg ops on memrefs to scf.parallel", |pass| {
        run(pass, LoopKind::Parallel)
    })
    .builds(BUILT);

static BUILT: &[&DialectDef] = &[&affine::DIALECT, &memref::DIALECT, &scf::DIALECT];

/// The passes lower no op with more loops than this.
const MOST_LOOPS: usize = 256;

/// The loops that a structured op becomes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum LoopKind {
    /// `scf.for`.
    Sequential,
    /// `affine.for`, or `scf.for` if a size is no valid affine symbol.
    Affine,
    /// `scf.parallel` for each run of parallel loops, and `scf.for` for each reduction.
    Parallel,
}

fn run(pass: &mut BodyContext<'_>, kind: LoopKind) -> Result {
    static PATTERNS: LazyLock<[Patterns; 3]> =
        LazyLock::new(|| [LoopKind::Sequential, LoopKind::Affine, LoopKind::Parallel].map(patterns));
    Greedy::new(&PATTERNS[kind as usize]).run(pass.cx(), pass.ir);
    let ir = &*pass.ir;
    let is_left =
        |op: &Op| LinalgOp::of(ir, *op).is_some_and(|op| op.is_on_buffers(ir) && op.num_loops(ir) > MOST_LOOPS);
    match ir.live_ops().any(|op| is_left(&op)).then(|| ir.walk().find(is_left)).flatten() {
        Some(op) => Err(op.error(ir, format_args!("has more than {MOST_LOOPS} loops, too many to nest"))),
        None => Ok(()),
    }
}

fn patterns(kind: LoopKind) -> Patterns {
    let mut patterns = Patterns::new();
    patterns.add_for_any(1, move |op, b| {
        let op = LinalgOp::of(b, op).filter(|op| op.is_on_buffers(b) && op.num_loops(b) <= MOST_LOOPS)?;
        lower_to_loops(b, op, kind);
        Some(())
    });
    for def in [memref::DimOp::DEF, tensor::DimOp::DEF, affine::ApplyOp::DEF] {
        patterns.add_canonicalizations(def);
    }
    patterns
}

/// Replaces `op`, which works on memrefs, by loops at the builder's position.
pub fn lower_to_loops(b: &mut Builder<'_>, op: LinalgOp, mut kind: LoopKind) {
    let bounds = op.loop_bounds(b);
    let is_symbol = |bound: &FoldResult| match *bound {
        FoldResult::Value(value) => affine::is_valid_symbol(b, b.position.block(b), value),
        FoldResult::Attr(_) => true,
    };
    if kind == LoopKind::Affine && !bounds.iter().all(is_symbol) {
        kind = LoopKind::Sequential;
    }
    let inside = &mut b.at(b.position);
    let counters = match kind {
        LoopKind::Affine => bounds.iter().map(|&bound| open_affine_loop(inside, bound)).collect(),
        LoopKind::Sequential => open_loops(inside, &bounds, &[]),
        LoopKind::Parallel => {
            let iterators = op.iterator_types(inside);
            open_loops(inside, &bounds, &iterators)
        }
    };
    build_iteration(inside, op, &counters, kind == LoopKind::Affine);
    b.erase(*op);
}

/// Builds a loop up to `bound`, moves the builder inside, and returns the counter.
fn open_affine_loop(b: &mut Builder<'_>, bound: FoldResult) -> Value {
    let (map, operand) = match bound.as_i64(b) {
        Some(constant) => (AffineMap::constant(constant), None),
        None => (AffineMap::identity(1), Some(mixed::to_value(b, bound))),
    };
    let op = affine::ForOp::build(b, &[], &[], operand.as_slice(), &[], &AffineMap::constant(0), &map, 1);
    b.position = b.open_region(*op, 0);
    op.body_block(b).arg(b, 0)
}

/// As [`open_affine_loop`] for a nest, in which the loops are parallel that `iterators` says are.
fn open_loops(b: &mut Builder<'_>, bounds: &[FoldResult], iterators: &[IteratorType]) -> ValueList {
    let mut counters = ValueList::new();
    let Some((&first, others)) = bounds.split_first() else { return counters };
    let zero = ConstantOp::index(b, 0);
    let mut ends = ValueList::from_elem(mixed::to_value(b, first), 1);
    let one = ConstantOp::index(b, 1);
    ends.extend(mixed::to_values(b, others));
    while let Some(&end) = ends.get(counters.len()) {
        let start = counters.len();
        let count = iterators.iter().skip(start).take_while(|&&kind| kind == IteratorType::Parallel).count();
        let op = if count == 0 {
            *scf::ForOp::build(b, &[], zero, end, one, &[])
        } else {
            let [zeros, ones] = [zero, one].map(|value| ValueList::from_elem(value, count));
            *scf::ParallelOp::build(b, &[], &zeros, &ends[start..start + count], &ones, &[])
        };
        b.position = b.open_region(op, 0);
        counters.extend(op.region(b, 0).args(b));
    }
    counters
}

fn indices(b: &mut Builder<'_>, map: &AffineMap, counters: &[Value]) -> ValueList {
    let mut indices = ValueList::new();
    for index in map.results() {
        indices.push(match index.as_dim() {
            Some(dim) => counters[dim as usize],
            None => {
                let operands: mixed::MixedList = counters.iter().map(|&counter| counter.into()).collect();
                let applied = composed_folded_apply(b, &map.with_results([index.clone()]), &operands);
                mixed::to_value(b, applied)
            }
        });
    }
    indices
}

/// Moves the body of `op` to the builder's position, between the loads and the stores for these counters. These
/// spell out `nontemporal`, as those of MLIR do in the generic form.
fn build_iteration(b: &mut Builder<'_>, op: LinalgOp, counters: &[Value], is_affine: bool) {
    let maps = op.maps_in(b.cx(), b);
    let operands = op.operands(b).to_list();
    let identity = |indices: &[Value]| AffineMap::identity(indices.len() as u32);
    let mut elements = ValueList::new();
    for (position, &operand) in operands.iter().enumerate() {
        if !operand.ty(b).is_memref(b) || !op.payload_uses(b, position) {
            elements.push(operand);
            continue;
        }
        let at = indices(b, maps[position], counters);
        let ty = op.element(b, position).ty(b);
        elements.push(match is_affine {
            true => affine::LoadOp::emit(b, ty, operand, &at, &identity(&at)),
            false => memref::LoadOp::build(b, operand, &at).set_nontemporal(b, false).result(b),
        });
    }
    let inits = op.init_range(b);
    let targets: SmallVec<[ValueList; 2]> = maps[inits.clone()].iter().map(|map| indices(b, map, counters)).collect();
    let index_ops: SmallVec<[IndexOp; 4]> = op.index_ops(b).collect();
    for index in index_ops {
        let counter = counters[index.dim(b) as usize];
        b.replace_op(*index, &[counter]);
    }
    let payload = op.payload(b);
    let position = b.position;
    let yielded = inline_yielding(b, payload, position, &elements);
    for ((value, &output), at) in yielded.into_iter().zip(&operands[inits]).zip(targets) {
        match is_affine {
            true => _ = affine::StoreOp::build(b, value, output, &at, &identity(&at)),
            false => _ = memref::StoreOp::build(b, value, output, &at).set_nontemporal(b, false),
        }
    }
}
