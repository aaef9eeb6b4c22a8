//! Fused kernels give what plain loops give, whatever they were planned for and on any number of threads.
//!
//! `TESSIR_SEEDS=N` tries more. `cargo run -p tessir-tests --bin generate -- --layers SEED 1 12` prints a program.

use std::env;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use tessir_tests::generate::layers;
use tessir_tests::{compare, tool};

const LAYERS: usize = 12;
const VECTORS: [&str; 4] = ["avx2", "avx512", "neon", "sse"];

fn main() -> ExitCode {
    let seeds = env::var("TESSIR_SEEDS").map_or(24, |count| count.parse().expect("TESSIR_SEEDS is a number"));
    let trial = |(seed, vectors)| Trial::test(format!("layers {seed}"), move || Ok(agree(seed, vectors)?));
    libtest_mimic::run(&Arguments::from_args(), (0..seeds).zip(VECTORS.into_iter().cycle()).map(trial).collect())
        .exit_code()
}

fn agree(seed: u64, vectors: &str) -> Result<(), String> {
    let program = layers(seed, LAYERS);
    let expected = tool::output(tool::tessir("tessir-run").arg("-O0"), &program)?;
    let compiled =
        tool::output(tool::tessir("tessir-opt").arg(format!("--compile-tensors=vectors={vectors}")), &program)?;
    let threads = format!("--threads={}", 1 + seed % 3);
    let printed = tool::output(tool::tessir("tessir-run").arg(threads), &compiled)?;
    compare(&format!("the output of the kernels for {vectors}"), &expected, &printed)
}
