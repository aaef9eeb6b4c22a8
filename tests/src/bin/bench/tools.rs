//! Times Tessir's tools and MLIR's as whole processes, in turn, from a file to a file.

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
const WEIGHT_BYTES: usize = 500_000_000;

macro_rules! jobs {
    ($($name:literal: $input:expr, $job:expr;)*) => {
        &[$(Benchmark { name: $name, run: |settings| beside_mlir(settings, $input, $job) }),*]
    };
}

pub(crate) const BENCHMARKS: &[Benchmark] = jobs! {
    "start-up": Input::Program(SMALL), Job::Print;
    "print-many": Input::Program(MANY), Job::Print;
    "print-tenfold": Input::Program(Size { functions: 10 * MANY.functions, ..MANY }), Job::Print;
    "print-single": Input::Program(SINGLE), Job::Print;
    "print-weights": Input::Weights, Job::Print;
    "bytecode-many": Input::Program(MANY), Job::Bytecode;
    "optimise-many": Input::Program(MANY), Job::Optimise;
    "optimise-single": Input::Program(SINGLE), Job::Optimise;
    "lower-many": Input::Program(MANY), Job::Lower;
    "lower-single": Input::Program(SINGLE), Job::Lower;
    "translate-many": Input::Program(MANY), Job::Translate;
};

#[derive(Clone, Copy)]
enum Input {
    Program(Size),
    Weights,
}

#[derive(Clone, Copy)]
enum Job {
    Print,
    Bytecode,
    Optimise,
    Lower,
    Translate,
}

impl Job {
    /// Tessir's tool, MLIR's, and their flags.
    fn command(self) -> (&'static str, &'static str, &'static [&'static str]) {
        let opt = |flags: &'static [&'static str]| ("tessir-opt", mlir::OPT, flags);
        match self {
            Self::Print => opt(&[]),
            Self::Bytecode => opt(&["--strip-debuginfo", "--emit-bytecode"]),
            Self::Optimise => opt(OPTIMISE),
            Self::Lower => opt(mlir::LOWER),
            Self::Translate => ("tessir-translate", "mlir-translate-22", &["--mlir-to-llvmir"]),
        }
    }

    /// The job's input for a generated text.
    fn input(self, text: String) -> Result<Vec<u8>, String> {
        match self {
            Self::Bytecode => tool::binary_output(Command::new(mlir::OPT).arg("--emit-bytecode"), &text),
            Self::Translate => mlir::opt(&text, mlir::LOWER).map(String::into_bytes),
            Self::Print | Self::Optimise | Self::Lower => Ok(text.into_bytes()),
        }
    }

    /// What of an output is checked. Two optimisers may differ in their text, but not in what it prints.
    fn meaning(self, output: &[u8]) -> Result<String, String> {
        match self {
            Self::Print => Ok(tool::text(output)),
            Self::Bytecode => tool::output(&mut Command::new(mlir::OPT), output),
            Self::Optimise | Self::Lower => mlir::run_lowered(&mlir::opt(&tool::text(output), mlir::LOWER)?, &["-O0"]),
            Self::Translate => tool::output(Command::new("opt-22").arg("-S"), output),
        }
    }
}

struct Cost {
    milliseconds: f64,
    peak_mebibytes: f64,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:>7.1} ms {:>4.0} MiB", self.milliseconds, self.peak_mebibytes)
    }
}

fn beside_mlir(settings: &Settings, input: Input, job: Job) -> Result<String, String> {
    let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
    let [path, our_output, their_output] = ["input", "tessir", "mlir"].map(|name| folder.path().join(name));
    let bytes = job.input(match input {
        Input::Program(size) => generate::program(settings.seed, size),
        Input::Weights => generate::weights(settings.seed, WEIGHT_BYTES),
    })?;
    let megabytes = bytes.len() as f64 / 1e6;
    fs::write(&path, bytes).map_err(|error| error.to_string())?;

    let (our_tool, their_tool, flags) = job.command();
    let mut ours = Vec::new();
    let mut theirs = Vec::new();
    for _ in 0..settings.runs {
        ours.push(measure(&tool::folder().join(our_tool), flags, &path, &our_output)?);
        theirs.push(measure(Path::new(their_tool), flags, &path, &their_output)?);
    }

    // A time counts only if the output is right.
    let read = |path: &Path| fs::read(path).map_err(|error| error.to_string());
    let found = read(&our_output)?;
    let expected = read(&their_output)?;
    if found != expected {
        // MLIR's optimiser changes what some generated programs print, so the input is the judge of that job.
        let expected = if matches!(job, Job::Optimise) { read(&path)? } else { expected };
        compare("the output", &job.meaning(&expected)?, &job.meaning(&found)?)?;
    }

    let ours = median(&ours);
    let theirs = median(&theirs);
    Ok(format!(
        "{megabytes:>7.1} MB   Tessir {ours}   MLIR {theirs}   {:>5.1} times as fast in {:.2} of the memory",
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
