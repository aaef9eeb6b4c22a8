//! Runs generated programs before and after each pass alone, and after random pipelines. They must print the same.
//!
//! The passes are those that `tessir-opt --list-passes` names, so a new one is covered at once. `TESSIR_SEEDS=N` tries
//! more programs. A failure names a file that holds its program.

use std::collections::HashSet;
use std::process::ExitCode;
use std::{env, fs};

use fastrand::Rng;
use libtest_mimic::{Arguments, Trial};
use tessir_tests::generate::{self, Size};
use tessir_tests::{compare, mlir, tool};

const SIZES: [Size; 3] = [
    Size { functions: 4, statements: 50 },
    Size { functions: 17, statements: 12 },
    Size { functions: 1, statements: 200 },
];
const NESTS: usize = 30;
const STAGES: usize = 12;
const PIPELINES: usize = 5;

/// Options that take a pass down other paths than its defaults do.
const VARIANTS: &[&str] = &[
    "--affine-data-copy-generate=fast-mem-space=0 fast-mem-capacity=0",
    "--affine-loop-fusion=maximal",
    "--affine-loop-normalize=promote-single-iter",
    "--affine-loop-tile=tile-size=2",
    "--affine-loop-tile=tile-sizes=3,2 separate",
    "--affine-loop-unroll=unroll-factor=-1 unroll-full-threshold=4",
    "--affine-loop-unroll=unroll-factor=2 unroll-num-reps=2",
    "--affine-loop-unroll=unroll-factor=3 cleanup-unroll",
    "--affine-loop-unroll=unroll-up-to-factor",
    "--affine-super-vectorize=virtual-vector-size=4",
    "--affine-super-vectorize=virtual-vector-size=2,3",
    "--arith-int-range-narrowing=int-bitwidths-supported=8,16,32",
    "--canonicalize=top-down=false region-simplify=aggressive",
    "--inline=default-pipeline=",
    "--linalg-block-pack-matmul=block-factors=2,3,2",
    "--math-expand-ops=ops=ceil,ctlz,round,roundeven",
    "--scf-for-loop-peeling=peel-front",
    "--scf-for-loop-peeling=skip-partial=false",
    "--scf-parallel-loop-tiling=parallel-loop-tile-sizes=3,2",
    "--scf-parallel-loop-tiling=parallel-loop-tile-sizes=3,2 no-min-max-bounds",
    "--symbol-privatize=exclude=main",
];
/// The seeds share the passes, so that each runs alone on one program of a kind in this many.
const SHARES: usize = 3;

fn main() -> Result<ExitCode, String> {
    let seeds = env::var("TESSIR_SEEDS").map_or(3, |count| count.parse().expect("TESSIR_SEEDS is a number"));
    let passes = passes()?;
    let mut trials = vec![Trial::test("threads_change_nothing", || Ok(on_threads()?))];
    for (seed, size) in (0..seeds).zip(SIZES.into_iter().cycle()) {
        let programs = [
            ("mixed", generate::program(seed, size)),
            ("nests", generate::loop_nests(seed, NESTS)),
            ("stages", generate::loop_stages(seed, STAGES, true)),
            ("tangled", generate::tangled_program(seed)),
        ];
        // Most fusions and copies need arguments that are distinct.
        let name = format!("distinct_stages_{seed}");
        let loop_passes = passes.iter().filter(|pass| pass.contains("fusion") || pass.starts_with("--affine"));
        let pipelines: Vec<_> =
            loop_passes.map(|pass| vec!["--assume-distinct-arguments".into(), pass.clone()]).collect();
        let program = generate::loop_stages(seed, STAGES, false);
        trials.push(Trial::test(name.clone(), move || Ok(keeps_meaning(&name, &program, &pipelines)?)));
        for (kind, program) in programs {
            let share = passes.iter().skip(seed as usize % SHARES).step_by(SHARES);
            let alone = share.map(|pass| vec![pass.clone()]).collect();
            for (name, pipelines) in [("each_pass", alone), ("pipelines", random_pipelines(seed, &passes))] {
                let name = format!("{name}_{kind}_{seed}");
                let program = program.clone();
                trials.push(Trial::test(name.clone(), move || Ok(keeps_meaning(&name, &program, &pipelines)?)));
            }
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn opt(text: &str, flags: &[impl AsRef<str>]) -> Result<String, String> {
    tool::output(tool::tessir("tessir-opt").args(flags.iter().map(AsRef::as_ref)), text)
}

fn run(program: &str) -> Result<String, String> {
    tool::output(tool::tessir("tessir-run").arg("-O0"), program)
}

/// A flag for each pass that suits these programs, and the variants.
fn passes() -> Result<Vec<String>, String> {
    let list = opt("", &["--list-passes"])?;
    let flags = list.lines().filter(|line| line.starts_with("--")).filter_map(|line| line.split_whitespace().next());
    let flags: Vec<&str> = flags.filter(|flag| generate::suits_any_program(&flag[2..])).collect();
    assert!(flags.contains(&"--canonicalize"), "the list of passes has changed its form:\n{list}");
    Ok(flags.iter().chain(VARIANTS).map(|&flag| flag.into()).collect())
}

fn random_pipelines(seed: u64, passes: &[String]) -> Vec<Vec<String>> {
    let mut random = Rng::with_seed(seed);
    let pipeline = |_| {
        // No pass comes twice, which keeps repeated unrolling from making the program huge.
        let mut passes = passes.to_vec();
        random.shuffle(&mut passes);
        passes.truncate(random.usize(3..=14));
        passes
    };
    (0..PIPELINES).map(pipeline).collect()
}

/// Branches cannot stand in an affine loop, so those are lowered first.
fn with_prerequisite(flag: &str) -> impl Iterator<Item = &str> {
    (flag == "--convert-scf-to-cf").then_some("--lower-affine").into_iter().chain([flag])
}

fn keeps_meaning(name: &str, program: &str, pipelines: &[Vec<String>]) -> Result<(), String> {
    let expected = run(program)?;
    let mut seen = HashSet::from([opt(program, &["--verify-each"])?]);
    assert!(!expected.is_empty(), "the program prints nothing");
    let mut check = |flags: &[String]| {
        let optimised = opt(program, &flags.iter().flat_map(|flag| with_prerequisite(flag)).collect::<Vec<_>>())?;
        if seen.insert(optimised.clone()) { compare("the output", &expected, &run(&optimised)?) } else { Ok(()) }
    };
    let failures = pipelines.iter().filter_map(|flags| Some(format!("after {flags:?}: {}\n", check(flags).err()?)));
    let failures: String = failures.collect();
    if failures.is_empty() {
        return Ok(());
    }
    let path = format!("{}/{name}.mlir", env!("CARGO_TARGET_TMPDIR"));
    fs::write(&path, program).map_err(|error| format!("cannot write {path}: {error}"))?;
    Err(format!("{failures}The program is in {path}."))
}

fn on_threads() -> Result<(), String> {
    let program = generate::program(0, Size { functions: 150, statements: 20 });
    let optimise = [
        "--inline",
        "--sccp",
        "--sroa",
        "--mem2reg",
        "--affine-loop-unroll",
        "--loop-invariant-code-motion",
        "--canonicalize",
        "--cse",
        "--remove-dead-values",
        "--symbol-dce",
    ];
    let on = |threads: u32| {
        opt(&program, &[&optimise, mlir::LOWER, &["--mlir-print-debuginfo", &format!("--threads={threads}")]].concat())
    };
    let expected = on(1)?;
    [2, 8]
        .into_iter()
        .try_for_each(|threads| compare(&format!("the output on {threads} threads"), &expected, &on(threads)?))
}
