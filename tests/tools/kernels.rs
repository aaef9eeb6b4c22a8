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
    let mut trials: Vec<Trial> = (0..seeds).zip(VECTORS.into_iter().cycle()).map(trial).collect();
    for ty in ["f16", "bf16", "f32", "f64"] {
        trials.push(Trial::test(format!("ops {ty}"), move || Ok(ops_agree(ty, "sitofp", &FLOAT_OPS)?)));
    }
    for ty in ["i8", "i32"] {
        trials.push(Trial::test(format!("ops {ty}"), move || Ok(ops_agree(ty, "trunci", &INTEGER_OPS)?)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// The names of ops with one operand, and of those with two.
type Ops = [&'static str; 2];

const FLOAT_OPS: Ops = [
    "arith.negf math.absf math.acos math.acosh math.asin math.asinh math.atan math.atanh math.cbrt math.ceil math.cos \
     math.cosh math.erfc math.exp2 math.expm1 math.floor math.log math.log10 math.log1p math.log2 math.round \
     math.roundeven math.rsqrt math.sin math.sinh math.sqrt math.tan math.trunc",
    "arith.addf arith.divf arith.maximumf arith.maxnumf arith.minimumf arith.minnumf arith.remf arith.subf math.atan2 \
     math.copysign math.powf",
];
const INTEGER_OPS: Ops = [
    "math.absi math.ctlz math.ctpop math.cttz",
    "arith.ceildivsi arith.ceildivui arith.divsi arith.divui arith.floordivsi arith.maxui arith.minsi arith.remsi \
     arith.remui arith.shli arith.shrsi arith.shrui arith.xori math.ipowi",
];

/// Each op gives in the lanes of a kernel what it gives in a plain loop.
fn ops_agree(element: &str, from_i64: &str, [unary, binary]: &Ops) -> Result<(), String> {
    let ty = format!("tensor<11x{element}>");
    let mut program = format!(
        "func.func @main() {{\n%0 = arith.constant 0 : index\n%rest = ub.poison : {element}
         %i = arith.constant dense<[-7, -3, -2, -1, 0, 1, 2, 3, 5, 8, 9]> : tensor<11xi64>
         %j = arith.constant dense<[1, 2, 3, 4, 5, 6, 7, 1, 2, 3, 2]> : tensor<11xi64>
         %x = arith.{from_i64} %i : tensor<11xi64> to {ty}\n%y = arith.{from_i64} %j : tensor<11xi64> to {ty}\n"
    );
    let uses = |ops: &'static str, operands| ops.split_whitespace().map(move |op| (op, operands));
    for (op, operands) in uses(unary, "%x").chain(uses(binary, "%x, %y")) {
        program += &format!(
            "%{op} = {op} {operands} : {ty}
             %{op}.row = vector.transfer_read %{op}[%0], %rest : {ty}, vector<11x{element}>
             vector.print str \"{op}\"\nvector.print %{op}.row : vector<11x{element}>\n"
        );
    }
    program += "return\n}";
    // The sign of a NaN means nothing.
    let run = |flags: &[&str]| {
        Ok::<_, String>(tool::output(tool::tessir("tessir-run").args(flags), &program)?.replace("-nan", "nan"))
    };
    compare("the output of the kernels", &run(&["-O0"])?, &run(&[])?)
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
