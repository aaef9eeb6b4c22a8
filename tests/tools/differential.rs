//! Holds the tools against MLIR's, and against themselves on other thread counts, on generated programs.
//!
//! `TESSIR_SEEDS=N` tries more programs. Where a test's name ends in three numbers, those are the arguments with which
//! `cargo run -p tessir-tests --bin generate` prints its program.

use std::env;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use tessir_tests::generate::{self, Size};
use tessir_tests::{compare, mlir, tool};

const GENERIC: &str = "--mlir-print-op-generic";
const SIZES: [Size; 3] = [
    Size { functions: 4, statements: 60 },
    Size { functions: 40, statements: 12 },
    Size { functions: 1, statements: 400 },
];

type Check = fn(&str) -> Result<(), String>;

const CHECKS: [(&str, Check); 4] = [
    ("prints_as_mlir", prints_as_mlir),
    ("runs_as_mlir", runs_as_mlir),
    ("lowers_for_mlir_runner", lowers_for_mlir_runner),
    ("threads_change_nothing", threads_change_nothing),
];

fn main() -> ExitCode {
    let seeds = env::var("TESSIR_SEEDS").map_or(12, |count| count.parse().expect("TESSIR_SEEDS is a number"));
    let mut trials = vec![Trial::test("matmul_example", || Ok(matmul_example()?))];
    for (seed, size) in (0..seeds).zip(SIZES.into_iter().cycle()) {
        trials.extend(CHECKS.map(|(name, check)| {
            let name = format!("{name} {seed} {} {}", size.functions, size.statements);
            Trial::test(name, move || Ok(check(&generate::program(seed, size))?))
        }));
    }
    trials.extend((0..seeds).map(|seed| {
        Trial::test(format!("data_flow_keeps_tangled_program_{seed}"), move || Ok(data_flow_keeps_behaviour(seed)?))
    }));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn opt(text: &str, flags: &[&str]) -> Result<String, String> {
    tool::output(tool::tessir("tessir-opt").args(flags), text)
}

fn prints_as_mlir(program: &str) -> Result<(), String> {
    let custom = mlir::opt(program, &[])?;
    let generic = mlir::opt(program, &[GENERIC])?;
    compare("the custom form", &custom, &opt(program, &[])?)?;
    compare("the generic form", &generic, &opt(program, &[GENERIC])?)?;
    compare("the custom form, read back", &custom, &opt(&custom, &[])?)?;
    compare("the generic form, read back", &custom, &opt(&generic, &[])?)
}

fn runs_as_mlir(program: &str) -> Result<(), String> {
    let expected = mlir::run(program)?;
    ["-O0", "-O3"].into_iter().try_for_each(|level| {
        let printed = tool::output(tool::tessir("tessir-run").arg(level), program)?;
        compare(&format!("the output at {level}"), &expected, &tool::without_addresses(&printed))
    })
}

fn lowers_for_mlir_runner(program: &str) -> Result<(), String> {
    compare("the output", &mlir::run(program)?, &mlir::run_lowered(&opt(program, mlir::LOWER)?, &[])?)
}

fn threads_change_nothing(program: &str) -> Result<(), String> {
    for flags in [&[][..], &[GENERIC, "--mlir-print-debuginfo"], mlir::LOWER] {
        let on = |threads: u32| opt(program, &[flags, &[&format!("--threads={threads}")]].concat());
        let expected = on(1)?;
        for threads in [2, 8] {
            compare(&format!("the output of {flags:?} on {threads} threads"), &expected, &on(threads)?)?;
        }
    }
    Ok(())
}

/// Runs the passes that follow data flow alone, and together in an order that the seed picks.
fn data_flow_keeps_behaviour(seed: u64) -> Result<(), String> {
    let program = generate::tangled_program(seed);
    let expected = mlir::run(&program)?;
    let mut passes = ["--sccp", "--sroa", "--mem2reg", "--control-flow-sink", "--remove-dead-values"];
    passes.rotate_left((seed % 5) as usize);
    passes.swap(0, (seed / 5 % 5) as usize);
    let together = [&passes[..], &["--generate-runtime-verification"], &passes[..]].concat();
    passes.chunks(1).chain([&together[..]]).try_for_each(|flags| {
        let printed = tool::output(tool::tessir("tessir-run").arg("-O0"), &opt(&program, flags)?)?;
        compare(&format!("the output after {flags:?}"), &expected, &printed)
    })
}

fn matmul_example() -> Result<(), String> {
    let example = include_str!("../../examples/matmul.mlir");
    assert!(mlir::run(example)?.ends_with("[[58,   64], \n [139,   154]]\n"));
    runs_as_mlir(example)
}
