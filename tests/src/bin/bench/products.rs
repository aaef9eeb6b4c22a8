//! Times `f32` matrix products that the default pipeline compiles, on one thread, against the peak of the core.
//! Each figure is from the least time of its runs.

use std::fmt::Write;
use std::time::{Duration, Instant};

use tessir::jit::{Executable, OptLevel, Tensor};
use tessir::{Context, Module};

use crate::{Benchmark, Settings};

/// How long each of the runs repeats its call.
const RUN_TIME: Duration = Duration::from_millis(40);
/// Enough independent sums to keep two units busy, and few enough for 16 registers.
const SUMS: usize = 12;
const PEAK_STEPS: usize = 1 << 19;

macro_rules! products {
    ($($rows:literal x $columns:literal x $depth:literal),*) => {
        &[$(Benchmark {
            name: concat!("mm-", $rows, "x", $columns, "x", $depth),
            run: |settings| on_one_thread(|| Product { rows: $rows, columns: $columns, depth: $depth }.run(settings)),
        }),*]
    };
}

pub(crate) const BENCHMARKS: &[Benchmark] = products! {
    64 x 64 x 64, 128 x 128 x 128, 256 x 256 x 256, 512 x 512 x 512, 1024 x 1024 x 1024, 2048 x 2048 x 2048,
    1 x 2048 x 2048, 8 x 2048 x 2048, 64 x 2048 x 2048, 2048 x 64 x 2048, 2048 x 2048 x 64
};

fn on_one_thread(work: impl FnOnce() -> tessir::Result<String> + Send) -> Result<String, String> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().map_err(|error| error.to_string())?;
    pool.install(|| work().map_err(|error| error.message().to_owned()))
}

fn compile(text: &str) -> tessir::Result<Executable> {
    Executable::compile(&Module::parse(&Context::new(&tessir::full_registry()), text)?, OptLevel::O2)
}

fn check(holds: bool, problem: &str) -> tessir::Result {
    if holds { Ok(()) } else { Err(tessir::Diagnostic::error(tessir::Location::UNKNOWN, problem)) }
}

/// The GFLOP/s of the fastest call, if each does that many `multiply_adds`.
fn speed(settings: &Settings, multiply_adds: usize, call: impl Fn() -> tessir::Result) -> tessir::Result<f64> {
    let mut least = Duration::MAX;
    for _ in 0..settings.runs {
        let run = Instant::now();
        while run.elapsed() < RUN_TIME || least == Duration::MAX {
            let start = Instant::now();
            call()?;
            least = least.min(start.elapsed());
        }
    }
    Ok(2.0 * multiply_adds as f64 / least.as_secs_f64() / 1e9)
}

/// The `f32` lanes of the widest register.
fn lanes() -> usize {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512f") {
        return 16;
    } else if is_x86_feature_detected!("avx") {
        return 8;
    }
    4
}

/// The GFLOP/s of a loop of independent multiply-adds on registers.
fn peak(settings: &Settings) -> tessir::Result<f64> {
    let ty = format!("vector<{}xf32>", lanes());
    let each =
        |separator: &str, item: &dyn Fn(usize) -> String| (0..SUMS).map(item).collect::<Vec<_>>().join(separator);
    let starts = each("\n", &|sum| format!("%start{sum} = arith.constant dense<{sum}.5> : {ty}"));
    let carried = each(", ", &|sum| format!("%sum{sum} = %start{sum}"));
    let types = each(", ", &|_| ty.clone());
    let steps = each("\n", &|sum| format!("%next{sum} = vector.fma %sum{sum}, %factors, %addends : {ty}"));
    let nexts = each(", ", &|sum| format!("%next{sum}"));
    let totals = each("\n", &|sum| {
        format!("%total{} = vector.reduction <add>, %sums#{sum}, %total{sum} : {ty} into f32", sum + 1)
    });
    let executable = compile(&format!(
        "func.func @peak(%count: index, %factor: f32, %addend: f32) -> f32 {{
           %c0 = arith.constant 0 : index
           %c1 = arith.constant 1 : index
           %total0 = arith.constant 0.0 : f32
           %factors = vector.broadcast %factor : f32 to {ty}
           %addends = vector.broadcast %addend : f32 to {ty}
           {starts}
           %sums:{SUMS} = scf.for %step = %c0 to %count step %c1 iter_args({carried}) -> ({types}) {{
             {steps}
             scf.yield {nexts} : {types}
           }}
           {totals}
           return %total{SUMS} : f32
         }}"
    ))?;
    speed(settings, PEAK_STEPS * SUMS * lanes(), || {
        // SAFETY: The function touches no memory.
        #[allow(unsafe_code)]
        let total: f32 = unsafe { executable.call("peak", (PEAK_STEPS, 0.5f32, 1.0f32)) }?;
        // Halving and adding one leads to two.
        check(total == (2 * SUMS * lanes()) as f32, "the loop of multiply-adds gives a wrong sum")
    })
}

#[derive(Clone, Copy)]
struct Product {
    rows: usize,
    columns: usize,
    depth: usize,
}

impl Product {
    fn run(self, settings: &Settings) -> tessir::Result<String> {
        let mut random = fastrand::Rng::with_seed(settings.seed);
        // Sums of these are exact in any order.
        let mut matrix = |rows: usize, columns: usize| {
            let elements: Vec<f32> = (0..rows * columns).map(|_| f32::from(random.i8(-8..=8))).collect();
            Tensor::new(elements, [rows, columns])
        };
        let left = matrix(self.rows, self.depth);
        let right = matrix(self.depth, self.columns);
        let constant = self.measure(settings, &left, &right, true)?;
        let variable = self.measure(settings, &left, &right, false)?;
        let peak = peak(settings)?;
        let figures = |speed: f64| format!("{speed:5.1} GFLOP/s ({:2.0}%)", 100.0 * speed / peak);
        Ok(format!("{} with constant weights, {} without; peak {peak:.1}", figures(constant), figures(variable)))
    }

    /// `@product`, and `@corner`, which calls it and spares the host a copy of the result.
    fn program(self, weights: Option<&Tensor<f32>>) -> String {
        let Self { rows, columns, depth } = self;
        let [left, right, result] =
            [(rows, depth), (depth, columns), (rows, columns)].map(|(high, wide)| format!("tensor<{high}x{wide}xf32>"));
        let mut hex = String::new();
        for byte in weights.iter().flat_map(|weights| &weights.elements).flat_map(|weight| weight.to_le_bytes()) {
            _ = write!(hex, "{byte:02X}");
        }
        let (constant, factor) = match weights {
            Some(_) => (format!("%weights = arith.constant dense<\"0x{hex}\"> : {right}"), "%weights"),
            None => (String::new(), "%right"),
        };
        format!(
            "func.func @product(%left: {left}, %right: {right}) -> {result} attributes {{no_inline}} {{
               {constant}
               %zero = arith.constant 0.0 : f32
               %empty = tensor.empty() : {result}
               %zeros = linalg.fill ins(%zero : f32) outs(%empty : {result}) -> {result}
               %product = linalg.matmul ins(%left, {factor} : {left}, {right}) outs(%zeros : {result}) -> {result}
               return %product : {result}
             }}
             func.func @corner(%left: {left}, %right: {right}) -> f32 {{
               %c0 = arith.constant 0 : index
               %product = call @product(%left, %right) : ({left}, {right}) -> {result}
               %corner = tensor.extract %product[%c0, %c0] : {result}
               return %corner : f32
             }}"
        )
    }

    #[allow(unsafe_code)]
    fn measure(
        self,
        settings: &Settings,
        left: &Tensor<f32>,
        right: &Tensor<f32>,
        is_constant: bool,
    ) -> tessir::Result<f64> {
        let executable = compile(&self.program(is_constant.then_some(right)))?;
        // SAFETY: All shapes are static, and the call checks them.
        let product: Tensor<f32> = unsafe { executable.call("product", (left, right)) }?;
        // Each element has a share in the product with a random vector.
        let mut random = fastrand::Rng::with_seed(settings.seed);
        let probe: Vec<f64> = (0..self.columns).map(|_| f64::from(random.u16(1..))).collect();
        check(apply(&product, &probe) == apply(left, &apply(right, &probe)), "the product is wrong")?;
        speed(settings, self.rows * self.columns * self.depth, || {
            // SAFETY: As above.
            let corner: f32 = unsafe { executable.call("corner", (left, right)) }?;
            check(corner == product.elements[0], "a later call gives another product")
        })
    }
}

fn apply(matrix: &Tensor<f32>, vector: &[f64]) -> Vec<f64> {
    let dot = |row: &[f32]| row.iter().zip(vector).map(|(&element, factor)| f64::from(element) * factor).sum();
    matrix.elements.chunks(vector.len()).map(dot).collect()
}
