//! Times the library's hot calls in this process, on one thread. Each figure is the least of its runs.

use std::hint::black_box;
use std::time::Instant;

use tessir::dialects::arith::{AddIOp, ConstantOp};
use tessir::{Builder, Context, Location, Module, Op, Position, Type};

use crate::{Benchmark, Settings};

const OPS: usize = 100_000;

pub(crate) const BENCHMARKS: &[Benchmark] = &[
    Benchmark { name: "build", run: |settings| per_op(settings, |module, _| _ = fill(module)) },
    Benchmark { name: "walk", run: |settings| per_op(settings, walk) },
    Benchmark { name: "replace", run: |settings| per_op(settings, replace) },
    Benchmark { name: "erase", run: |settings| per_op(settings, erase) },
    Benchmark { name: "intern", run: |settings| per_op(settings, intern) },
    Benchmark { name: "clone", run: |settings| per_op(settings, |module, _| drop(black_box(module.clone()))) },
];

/// Adds a chain of additions.
fn fill(module: &mut Module) -> Vec<Op> {
    let cx = module.ir().context().clone();
    let ir = module.body_mut();
    let end = Position::End(ir.entry().expect("a module has a block"));
    let b = &mut Builder::new(&cx, ir, end, Location::UNKNOWN);
    let one = ConstantOp::int(b, Type::I32, 1);
    let mut sum = one;
    let add = |_| {
        let op = AddIOp::build(b, sum, one);
        sum = op.result_at(b, 0);
        *op
    };
    (0..OPS).map(add).collect()
}

fn walk(module: &mut Module, _: &[Op]) {
    let ir = module.body();
    black_box(ir.walk().flat_map(|op| op.operands(ir)).filter(|value| value.ty(ir) == Type::I32).count());
}

/// Replaces each op by its first operand, and erases it.
fn replace(module: &mut Module, ops: &[Op]) {
    let ir = module.body_mut();
    ops.iter().for_each(|&op| ir.replace_op(op, &[op.operand(ir, 0)]));
}

fn erase(module: &mut Module, ops: &[Op]) {
    let ir = module.body_mut();
    ops.iter().rev().for_each(|&op| ir.erase(op));
}

/// Asks for a thousand memref types over and over.
fn intern(module: &mut Module, _: &[Op]) {
    for index in 0..OPS as i64 {
        black_box(Type::memref(module.ir(), &[index % 1000, 4], Type::F32, None, None));
    }
}

/// Times `work` on a new chain, and gives the time for each of its ops.
fn per_op(settings: &Settings, work: fn(&mut Module, &[Op])) -> Result<String, String> {
    let run = |_| {
        let mut module = Module::new(&Context::new(&tessir::all_dialects()));
        let ops = fill(&mut module);
        let start = Instant::now();
        work(&mut module, &ops);
        start.elapsed().as_secs_f64() * 1e9 / OPS as f64
    };
    Ok(format!("{:.1} ns each", (0..settings.runs * 4).map(run).fold(f64::INFINITY, f64::min)))
}
