//! Times the registry in this process. Each figure is the least of its runs, because noise only adds to times this
//! short.

use std::hint::black_box;
use std::time::Instant;

use tessir_engine::registry::LoadReason;
use tessir_engine::{Context, DialectDef, Extension, OpDef, Registry, interface};

use crate::{Benchmark, Settings};

pub(crate) const BENCHMARKS: &[Benchmark] = &[
    Benchmark { name: "new-context", run: new_context },
    Benchmark { name: "append-again", run: append_again },
    Benchmark { name: "load-all", run: load_all },
    Benchmark { name: "interface", run: interface_lookup },
    Benchmark { name: "extensions", run: many_extensions },
];

static DIALECT: DialectDef = DialectDef::new("bench");

struct Weight(u64);
interface!(Weight);

/// All that Tessir ships.
fn everything() -> Registry {
    let mut registry = tessir::all_dialects();
    registry.append(&tessir::all_extensions()).append(&tessir::llvm::all_translations());
    registry
}

/// The time of one call of `work`.
fn nanoseconds<R>(settings: &Settings, calls: u32, mut work: impl FnMut() -> R) -> f64 {
    let run = |_| {
        let start = Instant::now();
        for _ in 0..calls {
            black_box(work());
        }
        start.elapsed().as_secs_f64() * 1e9 / f64::from(calls)
    };
    (0..settings.runs * 10).map(run).fold(f64::INFINITY, f64::min)
}

fn leaked_ops(count: usize) -> Vec<&'static OpDef> {
    let op = |index| OpDef::new(&DIALECT, format!("bench.op{index}").leak());
    (0..count).map(op).collect::<Vec<_>>().leak().iter().collect()
}

fn weighing(id: String, ops: Vec<&'static OpDef>) -> Extension {
    Extension::new(id).needs(&[&DIALECT]).run(move |changes| {
        for &op in ops.iter() {
            changes.attach(op, Weight(1));
        }
        Ok(())
    })
}

fn loaded(registry: &Registry) -> Context {
    let cx = Context::new(registry);
    cx.load(&DIALECT).expect("the benchmark's extensions agree");
    cx
}

fn new_context(settings: &Settings) -> Result<String, String> {
    let registry = everything();
    let dialects = registry.dialects().len();
    let extensions = registry.extensions().len();
    let time = nanoseconds(settings, 100, || Context::new(&registry)) / 1e3;
    Ok(format!("{time:.1} µs with {dialects} dialects and {extensions} extensions registered"))
}

fn append_again(settings: &Settings) -> Result<String, String> {
    let extension = || weighing("bench-weights".into(), Vec::new());
    let cx = loaded(everything().add_extension(extension()));
    let again = Registry::from(extension());
    Ok(format!("{:.0} ns", nanoseconds(settings, 10_000, || cx.append(black_box(&again)))))
}

fn load_all(settings: &Settings) -> Result<String, String> {
    let registry = everything();
    let dialects = registry.dialects();
    let load = |cx: &Context| {
        let mut view = cx.base_view();
        dialects.iter().try_for_each(|dialect| view.require(cx, dialect, LoadReason::Parsed))
    };
    let cx = Context::new(&registry);
    load(&cx).map_err(|error| error.to_string())?;
    let first = nanoseconds(settings, 10, || load(&Context::new(&registry))) / 1e3;
    let again = nanoseconds(settings, 1000, || load(&cx));
    Ok(format!(
        "{first:.0} µs for a context that loads {} dialects in turn, {again:.0} ns in another view",
        dialects.len()
    ))
}

/// Both sides go from a descriptor to its index, to a table's entry, to a field of the value.
fn interface_lookup(settings: &Settings) -> Result<String, String> {
    let ops = leaked_ops(256);
    let view = loaded(everything().add_extension(weighing("bench-weights".into(), ops.clone()))).base_view();
    let indices: Vec<usize> = (0..ops.len()).collect();
    let table: Vec<_> = ops.iter().map(|&op| view.interface::<Weight>(op)).collect();
    let mut random = fastrand::Rng::with_seed(settings.seed);
    let picks = std::iter::repeat_with(|| random.usize(..ops.len())).take(1024);
    let (by_op, by_index): (Vec<_>, Vec<_>) = picks.map(|pick| (ops[pick], &indices[pick])).unzip();
    let weight = |found: Option<&Weight>| found.map_or(0, |weight| weight.0);

    let lookup =
        nanoseconds(settings, 200, || black_box(&by_op).iter().map(|&op| weight(view.interface(op))).sum::<u64>());
    let plain =
        nanoseconds(settings, 200, || black_box(&by_index).iter().map(|&&index| weight(table[index])).sum::<u64>());
    let each = |time: f64| time / by_op.len() as f64;
    Ok(format!("{:.2} ns, a plain indexed load {:.2} ns: {:.2} times", each(lookup), each(plain), lookup / plain))
}

/// Registers, runs and commits extensions that attach one interface each.
fn many_extensions(settings: &Settings) -> Result<String, String> {
    let ops = leaked_ops(10_000);
    let [few, many] = [1000, 10_000].map(|count| {
        let work = || {
            let mut registry = everything();
            for (index, &op) in ops[..count].iter().enumerate() {
                registry.add_extension(weighing(format!("bench-{index}"), vec![op]));
            }
            loaded(&registry)
        };
        nanoseconds(settings, (10_000 / count) as u32, work) / 1e6
    });
    Ok(format!("1,000 take {few:.2} ms, 10,000 take {many:.2} ms: {:.1} times", many / few))
}
