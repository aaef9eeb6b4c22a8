//! Times `tessir-opt` and `mlir-opt` as whole processes, in turn, from a file to a file.

use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{fmt, fs};

use tessir_tests::generate::{self, Size};
use tessir_tests::{compare, mlir, tool};

use crate::{Benchmark, Settings};

const MANY: Size = Size { functions: 1000, statements: 60 };
const SINGLE: Size = Size { functions: 1, statements: 20_000 };
const SMALL: Size = Size { functions: 1, statements: 10 };

const OPTIMISE: &[&str] = &["--pass-pipeline=builtin.module(func.func(canonicalize,cse))"];

pub(crate) const BENCHMARKS: &[Benchmark] = &[
    Benchmark { name: "start-up", run: |settings| beside_mlir(settings, SMALL, &[]) },
    Benchmark { name: "print-many", run: |settings| beside_mlir(settings, MANY, &[]) },
    Benchmark { name: "print-single", run: |settings| beside_mlir(settings, SINGLE, &[]) },
    Benchmark { name: "optimise-many", run: |settings| beside_mlir(settings, MANY, OPTIMISE) },
    Benchmark { name: "optimise-single", run: |settings| beside_mlir(settings, SINGLE, OPTIMISE) },
    Benchmark { name: "lower-many", run: |settings| beside_mlir(settings, MANY, mlir::LOWER) },
    Benchmark { name: "lower-single", run: |settings| beside_mlir(settings, SINGLE, mlir::LOWER) },
];

struct Cost {
    milliseconds: f64,
    peak_mebibytes: f64,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:>7.1} ms {:>4.0} MiB", self.milliseconds, self.peak_mebibytes)
    }
}

fn beside_mlir(settings: &Settings, size: Size, flags: &[&str]) -> Result<String, String> {
    let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
    let [input, our_output, their_output] =
        ["input.mlir", "tessir.mlir", "mlir.mlir"].map(|name| folder.path().join(name));
    let program = generate::program(settings.seed, size);
    fs::write(&input, &program).map_err(|error| error.to_string())?;

    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..settings.runs {
        ours.push(measure(&tool::folder().join("tessir-opt"), flags, &input, &our_output)?);
        theirs.push(measure(Path::new(mlir::OPT), flags, &input, &their_output)?);
    }

    // A time counts only if the output is right. Two lowerings may differ in their text, but not in what they print.
    let read = |path: &Path| fs::read_to_string(path).map_err(|error| error.to_string());
    if let (found, expected) = (read(&our_output)?, read(&their_output)?)
        && found != expected
    {
        if flags.is_empty() {
            compare("the printed module", &expected, &found)?;
        }
        let [expected, found] = [expected, found].map(|lowered| mlir::run_lowered(&lowered, &["-O0"]));
        compare("the lowered program's output", &expected?, &found?)?;
    }

    let (ours, theirs) = (median(&ours), median(&theirs));
    Ok(format!(
        "{:>7} lines   tessir-opt {ours}   mlir-opt {theirs}   {:>5.1} times as fast in {:.2} of the memory",
        program.lines().count(),
        theirs.milliseconds / ours.milliseconds,
        ours.peak_mebibytes / theirs.peak_mebibytes,
    ))
}

/// GNU `time` reads the peak memory, since that of a direct child would count this process's pages too.
fn measure(program: &Path, flags: &[&str], input: &Path, output: &Path) -> Result<Cost, String> {
    let mut command = Command::new("time");
    command.arg("--format=%M").arg(program).args(flags).arg(input).arg("-o").arg(output);
    let start = Instant::now();
    let done = command.output().map_err(|error| format!("cannot run GNU time: {error}"))?;
    let milliseconds = start.elapsed().as_secs_f64() * 1e3;
    let messages = String::from_utf8_lossy(&done.stderr);
    match messages.lines().last().map(str::parse::<f64>) {
        Some(Ok(kibibytes)) if done.status.success() => Ok(Cost { milliseconds, peak_mebibytes: kibibytes / 1024.0 }),
        _ => Err(format!("{command:?} failed:\n{messages}")),
    }
}

fn median(costs: &[Cost]) -> Cost {
    let of = |field: fn(&Cost) -> f64| {
        let mut values: Vec<f64> = costs.iter().map(field).collect();
        values.sort_by(f64::total_cmp);
        values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
    };
    Cost { milliseconds: of(|cost| cost.milliseconds), peak_mebibytes: of(|cost| cost.peak_mebibytes) }
}
