//! The `gpu.func` of a kernel.
//!
//! It takes flat memrefs, the position in one of them of each buffer, and its symbols. If it has a status, that is the
//! last of the buffers, and the number of its first assertion is the last argument.

use indexmap::IndexSet;
use tessir_core_dialects::arith::{self, ConstantOp};
use tessir_engine::*;
use tessir_gpu_dialects::gpu::{self, Dimension};

use super::thread::{Status, Thread};
use crate::emit::code::{Code, Int, stored_type};
use crate::emit::evaluate::Point;
use crate::emit::loops::accumulate;
use crate::formula::{Node, Reduction};
use crate::plan::{Kernel, Schedule, Threads};

/// The threads of a block, unless they are a team.
const BLOCK_THREADS: i64 = 128;
/// The blocks that every device allows along one axis of a grid.
const MOST_BLOCKS: i64 = 65_535;

/// All that the code of a kernel depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct DeviceKernel {
    pub(super) kernel: Kernel,
    /// The element of each memref.
    pub(super) memrefs: Vec<Type>,
    /// The number of the memref of each buffer.
    pub(super) homes: Vec<usize>,
    pub(super) symbols: Vec<Type>,
    pub(super) has_status: bool,
}

pub(super) fn flat(cx: &Context, element: Type) -> Type {
    Type::memref(cx, &[DYNAMIC], element, None, None)
}

/// The messages of the assertions of `kernel`, in the order in which they are checked.
pub(super) fn messages(kernel: &Kernel) -> Vec<Ident> {
    let message = |node: &Node| match node {
        Node::Guarded { message, .. } => Some(*message),
        _ => None,
    };
    kernel.tensor.formula.nodes().iter().rev().filter_map(message).collect::<IndexSet<_>>().into_iter().collect()
}

impl DeviceKernel {
    fn threads(&self) -> Threads {
        match self.kernel.schedule {
            Schedule::Device(threads) => threads,
            _ => unreachable!("it has been planned for a GPU"),
        }
    }

    pub(super) fn block_threads(&self) -> i64 {
        match self.threads() {
            Threads::Tile { .. } => BLOCK_THREADS,
            Threads::Team(threads) => threads,
        }
    }

    /// The sizes of the box that has a point for each tile, or for each team.
    fn units(&self, code: &mut Code<'_>) -> Vec<Int> {
        let mut units = code.sizes(&self.kernel.tensor.shape);
        if let Threads::Tile { rows, columns } = self.threads() {
            for (size, count) in units.iter_mut().rev().zip([columns, rows]) {
                *size = code.ceil_div(*size, count);
            }
        }
        units
    }

    /// The numbers of blocks along `x` and `y`. A few may have nothing to do.
    pub(super) fn grid(&self, code: &mut Code<'_>) -> [Int; 2] {
        let units = self.units(code);
        let units = code.product(&units);
        let blocks = match self.threads() {
            Threads::Tile { .. } => code.ceil_div(units, BLOCK_THREADS),
            Threads::Team(_) => units,
        };
        let whole_lines = code.div(blocks, MOST_BLOCKS);
        let lines = code.add(whole_lines, 1);
        let raised = code.add(blocks, whole_lines);
        [code.div(raised, lines), lines]
    }

    /// Builds it under `name` in a `gpu.module`.
    pub(super) fn define(&self, b: &mut Builder<'_>, name: Ident) {
        let cx = b.cx();
        let mut types: Vec<Type> = self.memrefs.iter().map(|&element| flat(cx, element)).collect();
        types.extend(self.homes.iter().map(|_| Type::I64));
        types.extend(&self.symbols);
        types.extend(self.has_status.then_some(Type::I64));
        let shared = self.shared_type(cx);
        let function = gpu::FuncOp::kernel(b, name, &types, shared.iter().len());
        function.set_known_block_size(b, Some([self.block_threads() as i32, 1, 1]));
        types.extend(shared);
        let region = function.body_region(b);
        let block = function.body_mut(b).append_block(region, &types);
        let b = b.inside(*function, block);

        let mut arguments = block.args(&b).to_list().into_iter();
        let mut take = |count: usize| arguments.by_ref().take(count).collect::<Vec<Value>>();
        let memrefs = take(self.memrefs.len());
        let addresses = take(self.homes.len());
        let symbols = take(self.symbols.len());
        let first = take(self.has_status.into()).pop();
        let shared = take(1).pop();
        let mut thread = Thread::default();
        thread.memrefs.extend(addresses.iter().zip(&self.homes).map(|(&address, &home)| (address, memrefs[home])));
        let status = first.map(|first| (addresses[addresses.len() - 1], first));
        thread.status = status.map(|(address, first)| Status { address, first, messages: messages(&self.kernel) });

        let code = &mut Code { b, symbols, thread: Some(thread) };
        match status {
            None => self.run(code, &addresses, shared),
            // What an earlier assertion has refused may make this kernel read out of bounds.
            Some((address, first)) => {
                let failed = code.load(address, Type::I32, 1);
                let failed = Int::Value(arith::ExtSIOp::emit(&mut code.b, Type::I64, failed));
                let last_earlier = code.sub(Int::Value(first), 1);
                if_less(code, last_earlier, failed, |code| self.run(code, &addresses, shared));
            }
        }
        gpu::ReturnOp::build(&mut code.b, &[]);
    }

    /// The workgroup memory in which a team combines its partial results.
    fn shared_type(&self, cx: &Context) -> Option<Type> {
        let Threads::Team(threads) = self.threads() else { return None };
        let formula = &self.kernel.tensor.formula;
        let element = stored_type(formula.ty(formula.fold()?.0));
        Some(Type::memref(cx, &[threads], element, None, Some(gpu::AddressSpace::Workgroup.attr(cx))))
    }

    fn run(&self, code: &mut Code<'_>, addresses: &[Value], shared: Option<Value>) {
        let b = &mut code.b;
        let ids = [
            gpu::ThreadIdOp::emit(b, Dimension::X),
            gpu::BlockIdOp::emit(b, Dimension::X),
            gpu::BlockIdOp::emit(b, Dimension::Y),
            gpu::GridDimOp::emit(b, Dimension::X),
        ];
        let [thread, x, y, width] = ids.map(|id| Int::Value(arith::IndexCastOp::emit(b, Type::I64, id)));
        let block = code.mul(y, width);
        let block = code.add(block, x);
        let number = match self.threads() {
            Threads::Team(_) => block,
            Threads::Tile { .. } => {
                let first = code.mul(block, BLOCK_THREADS);
                code.add(first, thread)
            }
        };
        let units = self.units(code);
        let count = code.product(&units);
        if_less(code, number, count, |code| {
            let unit = code.point(number, &units);
            let formula = &self.kernel.tensor.formula;
            match self.threads() {
                Threads::Tile { rows, columns } => {
                    let tile = self.tile(code, unit, &units, [rows, columns]);
                    self.compute(code, tile.into_iter().map(|at| Point::new(formula, addresses, at)).collect());
                }
                Threads::Team(_) => {
                    let shared = shared.expect("a team has workgroup memory");
                    self.reduce(code, Point::new(formula, addresses, unit), thread, shared);
                }
            }
        });
    }

    /// The positions of the tile `unit`. Its columns lie far apart, so that those of neighbouring threads lie side by
    /// side. A position past the end repeats the last one.
    fn tile(&self, code: &mut Code<'_>, unit: Vec<Int>, units: &[Int], [rows, columns]: [i64; 2]) -> Vec<Vec<Int>> {
        if rows * columns == 1 {
            return vec![unit];
        }
        let rank = unit.len();
        let mut along = |dim: usize, count: i64, scale: i64, step: Int| {
            let size = &self.kernel.tensor.shape[dim];
            let divides = count == 1 || size.known().is_some_and(|size| size % count == 0);
            let end = code.size(size);
            let last = code.sub(end, 1);
            let first = code.mul(unit[dim], scale);
            let at = |position: i64| {
                let distance = code.mul(step, position);
                let at = code.add(first, distance);
                if divides { at } else { code.min(at, last) }
            };
            (0..count).map(at).collect::<Vec<Int>>()
        };
        let rows = along(rank - 2, rows, rows, 1.into());
        let columns = along(rank - 1, columns, 1, units[rank - 1]);
        let outer = &unit[..rank - 2];
        rows.iter().flat_map(|&row| columns.iter().map(move |&column| [outer, &[row, column]].concat())).collect()
    }

    /// Computes and stores `points`. They share the loops of their fold, and so its loads.
    fn compute(&self, code: &mut Code<'_>, mut points: Vec<Point<'_>>) {
        let formula = &self.kernel.tensor.formula;
        if let Some((id, fold)) = formula.fold() {
            let reduction = Reduction::of(formula);
            let mut inits = Vec::new();
            for point in &mut points {
                inits.extend(fold.inits.iter().map(|&init| point.value(code, init)));
            }
            let sizes = code.sizes(&fold.sizes);
            let results = code.repeat_nested(&sizes, &inits, &mut |code, reduced, partials| {
                let mut updates = Vec::new();
                for (point, partials) in points.iter().zip(partials.chunks(fold.inits.len())) {
                    let inner = &mut point.in_fold(reduced, partials);
                    match reduction {
                        Some(reduction) => updates.push(accumulate(code, inner, reduction, partials[0])),
                        None => updates.extend(fold.updates.iter().map(|&update| inner.value(code, update))),
                    }
                }
                updates
            });
            points.iter_mut().zip(results.chunks(fold.inits.len())).for_each(|(point, own)| point.set(id, own[0]));
        }
        points.iter_mut().for_each(|point| point.store_result(code, &self.kernel.target));
    }

    /// The part of `thread` in the reduction at `point`. The team takes terms in turn, and combines by halves.
    fn reduce(&self, code: &mut Code<'_>, mut point: Point<'_>, thread: Int, shared: Value) {
        let formula = &self.kernel.tensor.formula;
        let reduction = Reduction::of(formula).expect("other folds keep their order");
        let (id, fold) = formula.fold().expect("a reduction is a fold");
        let ty = formula.ty(id);
        let team = self.block_threads();
        let sizes = code.sizes(&fold.sizes);
        let terms = code.product(&sizes);
        let neutral = reduction.kind.neutral(&code.b, ty).expect("each type of a kernel has one");
        let neutral = ConstantOp::emit(&mut code.b, neutral);
        let partial = code.repeat([thread, terms], team, &[neutral], |code, number, partial| {
            let reduced = code.point(number, &sizes);
            vec![accumulate(code, &mut point.in_fold(&reduced, &[]), reduction, partial[0])]
        })[0];

        let start = code.value(0);
        code.thread.as_mut().expect("this is a kernel for a GPU").memrefs.insert(start, shared);
        let own = code.offset(start, ty, thread);
        code.store(partial, own);
        for half in (0..team.ilog2()).rev().map(|log| 1_i64 << log) {
            gpu::BarrierOp::build(&mut code.b);
            if_less(code, thread, half.into(), |code| {
                let other = code.offset(own, ty, half);
                let [own_part, other_part] = [own, other].map(|address| code.load(address, ty, 1));
                let both = reduction.kind.combine(&mut code.b, own_part, other_part);
                if half > 1 {
                    return code.store(both, own);
                }
                let init = point.value(code, fold.inits[0]);
                point.set(id, reduction.kind.combine(&mut code.b, init, both));
                point.store_result(code, &self.kernel.target);
            });
        }
    }
}

fn if_less(code: &mut Code<'_>, lhs: Int, rhs: Int, mut build: impl FnMut(&mut Code<'_>)) {
    code.branch_if_less(lhs, rhs, |code, holds| {
        if holds {
            build(code);
        }
    });
}
