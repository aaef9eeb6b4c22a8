//! `--convert-gpu-to-spirv` of each op on each type, with `spirv-val` as the judge of the binaries.

use std::fmt::Write;
use std::process::Command;

use tessir::dialects::gpu::{self, Object};
use tessir::{Context, Module};
use tessir_tests::tool;

const BARE: &str = "ver=v1.3 caps=Shader,GroupNonUniformArithmetic,GroupNonUniformShuffle,GroupNonUniformBallot";
const RICH: &str = "ver=v1.5 caps=Shader,Int8,Int16,Int64,Float16,Float64,StorageBuffer8BitAccess,\
    StorageBuffer16BitAccess,GroupNonUniformArithmetic,GroupNonUniformShuffle,GroupNonUniformBallot";
const OPENCL: &str = "ver=v1.2 caps=Kernel,Addresses,Int8,Int16,Int64,Float16,Float64";

/// The ops of a test that make `%r` of `%a` and `%b`, and the type of `%r`. `%d` is a safe divisor and `%s` a safe shift.
struct Case {
    ops: String,
    result: String,
}

fn case(ops: String, result: &str) -> Case {
    Case { ops, result: result.into() }
}

fn int_cases(ty: &str, width: u32) -> Vec<Case> {
    let mut cases = Vec::new();
    for (names, operands) in [
        ("addi subi muli andi ori xori maxsi maxui minsi minui", "%a, %b"),
        ("divsi divui remsi remui ceildivsi ceildivui floordivsi", "%a, %d"),
        ("shli shrsi shrui", "%a, %s"),
    ] {
        let names = names.split(' ').filter(|_| width > 1 || operands != "%a, %d");
        cases.extend(names.map(|name| case(format!("%r = arith.{name} {operands} : {ty}"), ty)));
    }
    let predicates = "eq ne slt sle sgt sge ult ule ugt uge".split(' ');
    cases.extend(predicates.map(|name| case(format!("%r = arith.cmpi {name}, %a, %b : {ty}"), "i1")));
    cases.extend(["absi", "ctlz", "cttz", "ctpop"].map(|name| case(format!("%r = math.{name} %a : {ty}"), ty)));
    cases.extend(["mulsi", "mului"].map(|name| case(format!("%l, %r = arith.{name}_extended %a, %b : {ty}"), ty)));
    cases.push(case(format!("%l, %r = arith.addui_extended %a, %b : {ty}, i1"), "i1"));
    if width < 32 {
        cases.extend(["extsi", "extui"].map(|name| case(format!("%r = arith.{name} %a : {ty} to i32"), "i32")));
    }
    if width <= 24 {
        cases.extend(["sitofp", "uitofp"].map(|name| case(format!("%r = arith.{name} %a : {ty} to f32"), "f32")));
    }
    cases
}

/// Ops on floats whose results are exact.
fn float_cases(ty: &str) -> Vec<Case> {
    let binary = "arith.addf arith.subf arith.mulf arith.maximumf arith.minimumf math.copysign".split(' ');
    let mut cases: Vec<_> = binary.map(|name| case(format!("%r = {name} %a, %b : {ty}"), ty)).collect();
    let unary = "arith.negf math.absf math.ceil math.floor math.round math.roundeven math.trunc".split(' ');
    cases.extend(unary.map(|name| case(format!("%r = {name} %a : {ty}"), ty)));
    let predicates = "oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno".split(' ');
    cases.extend(predicates.map(|name| case(format!("%r = arith.cmpf {name}, %a, %b : {ty}"), "i1")));
    cases.extend(["isnan", "isinf", "isfinite"].map(|name| case(format!("%r = math.{name} %a : {ty}"), "i1")));
    cases
}

fn function_cases() -> Vec<Case> {
    let unary = "sin cos atan tanh asinh exp exp2 expm1 log log2 log10 log1p sqrt rsqrt cbrt erf".split(' ');
    let mut cases: Vec<_> = unary.map(|name| case(format!("%r = math.{name} %a : f32"), "f32")).collect();
    let binary = ["math.powf", "arith.divf", "arith.maxnumf", "arith.minnumf"];
    cases.extend(binary.map(|name| case(format!("%r = {name} %a, %b : f32"), "f32")));
    cases.push(case("%n = arith.fptosi %b : f32 to i32\n%r = math.fpowi %a, %n : f32, i32".into(), "f32"));
    cases
}

/// Makes `%a`, `%b`, `%d` and `%s` of the words `%x` and `%y`.
fn operands(ty: &str) -> String {
    let mut text = String::new();
    for (name, word) in [("a", "%x"), ("b", "%y")] {
        _ = match ty {
            "f32" => writeln!(text, "%{name} = arith.bitcast {word} : i32 to f32"),
            "f16" | "bf16" | "f64" => {
                let cast = if ty == "f64" { "extf" } else { "truncf" };
                writeln!(
                    text,
                    "%{name}0 = arith.bitcast {word} : i32 to f32\n%{name} = arith.{cast} %{name}0 : f32 to {ty}"
                )
            }
            "i32" => writeln!(text, "%{name} = arith.bitcast {word} : i32 to i32"),
            "i40" | "i64" => writeln!(
                text,
                "%{name}0 = arith.extsi {word} : i32 to {ty}\n%{name}1 = arith.constant 4294967297 : {ty}
                 %{name} = arith.muli %{name}0, %{name}1 : {ty}"
            ),
            _ => writeln!(text, "%{name} = arith.trunci {word} : i32 to {ty}"),
        };
    }
    match ty.strip_prefix('i') {
        Some("1") => text += "%s = arith.constant false\n",
        Some(width) => _ = writeln!(
            text,
            "%one = arith.constant 1 : {ty}\n%three = arith.constant 3 : {ty}\n%width = arith.constant {width} : {ty}
                 %next = arith.addi %b, %one : {ty}\n%unsafe = arith.cmpi ule, %next, %one : {ty}
                 %d = arith.select %unsafe, %three, %b : {ty}\n%s = arith.remui %b, %width : {ty}"
        ),
        None => {}
    }
    text
}

/// Makes the word `%w` of `%r`.
fn word(ty: &str) -> String {
    match ty {
        "i32" | "f32" => format!("%w = arith.bitcast %r : {ty} to i32"),
        "f16" | "bf16" => format!("%v = arith.extf %r : {ty} to f32\n%w = arith.bitcast %v : f32 to i32"),
        "f64" => "%v = arith.truncf %r : f64 to f32\n%w = arith.bitcast %v : f32 to i32".into(),
        "i40" | "i64" => format!(
            "%k = arith.constant 31 : {ty}\n%u = arith.shrui %r, %k : {ty}\n%v = arith.addi %r, %u : {ty}
             %w = arith.trunci %v : {ty} to i32"
        ),
        _ => format!("%w = arith.extui %r : {ty} to i32"),
    }
}

/// Computes all `cases` of the words `%i` and `%j` of `%in`, into `%out`.
fn body(ty: &str, cases: &[Case], len: usize) -> String {
    let mut text =
        format!("%x = memref.load %in[%i] : memref<{len}xi32>\n%y = memref.load %in[%j] : memref<{len}xi32>\n");
    text += &operands(ty);
    for (index, case) in cases.iter().enumerate() {
        _ = writeln!(
            text,
            "scf.execute_region {{\n{}\n{}\n%at = arith.constant {index} : index
             memref.store %w, %out[%at, %i, %j] : memref<{}x{len}x{len}xi32>\nscf.yield\n}}",
            case.ops,
            word(&case.result),
            cases.len()
        );
    }
    text
}

fn validate(kernel: &str, target: &str) {
    let (index, place, environment) = match target {
        OPENCL => ("{use-64bit-index}", "gpu.module(spirv.module(spirv-lower-abi-attrs,spirv-update-vce))", "spv1.2"),
        _ => ("", "spirv.module(spirv-lower-abi-attrs,spirv-update-vce)", "vulkan1.2"),
    };
    let passes = format!("spirv-attach-target{{{target}}},convert-gpu-to-spirv{index},{place},gpu-module-to-binary");
    let text =
        tool::output(tool::tessir("tessir-opt").arg(format!("--pass-pipeline=builtin.module({passes})")), kernel);
    let cx = Context::new(&tessir::full_registry());
    let module = Module::parse(&cx, &text.unwrap()).unwrap();
    let ir = module.body();
    let binary = ir.walk().find_map(|op| op.cast::<gpu::BinaryOp>(ir)).unwrap();
    let bytes = Object::of(ir, binary.objects(ir)[0]).unwrap().bytes.bytes(ir);
    tool::output(Command::new("spirv-val").args(["--target-env", environment, "-"]), bytes).unwrap();
}

/// Each type with its cases, and whether their results are exact.
fn suites() -> Vec<(String, Vec<Case>, bool)> {
    let ints =
        [1, 7, 8, 16, 24, 32, 40, 64].map(|width| (format!("i{width}"), int_cases(&format!("i{width}"), width), true));
    let floats = ["f16", "bf16", "f32", "f64"].map(|ty| (ty.to_string(), float_cases(ty), true));
    ints.into_iter().chain(floats).chain([("f32".into(), function_cases(), false)]).collect()
}

#[test]
fn each_op_is_valid_on_each_target() {
    for (ty, cases, _) in suites() {
        let kernel = format!(
            "gpu.module @m {{ gpu.func @k(%in: memref<4xi32>, %out: memref<{}x4x4xi32>)
               kernel attributes {{known_block_size = array<i32: 4, 4, 1>}} {{
               %i = gpu.thread_id x\n%j = gpu.thread_id y\n{}gpu.return }} }}",
            cases.len(),
            body(&ty, &cases, 4)
        );
        let is_wide = ["i40", "i64", "f64"].contains(&&*ty);
        for target in [BARE, RICH, OPENCL].into_iter().skip(is_wide.into()) {
            println!("{ty} with {target}");
            validate(&kernel, target);
        }
    }
}

#[test]
fn memory_atomics_and_subgroups_are_valid() {
    let kernel = include_str!("spirv_kernels.mlir");
    // With no update that needs a compare-and-swap, memory keeps its own types.
    let plain = kernel.replace(
        "memref.atomic_rmw maxs %byte, %bytes[%c0] : (i8, memref<?xi8>) -> i8",
        "arith.addi %byte, %byte : i8",
    );
    let plain =
        plain.replace("memref.atomic_rmw addf %x, %a[%c0] : (f32, memref<?xf32>) -> f32", "arith.addf %x, %x : f32");
    let plain = plain.replace(
        "memref.generic_atomic_rmw %a[%c1] : memref<?xf32> {\n    ^bb0(%cur: f32):",
        "scf.execute_region -> f32 {\n%cur = arith.negf %x : f32",
    );
    for text in [kernel, &plain.replace("memref.atomic_yield", "scf.yield")] {
        [BARE, RICH].into_iter().for_each(|target| validate(text, target));
    }
}
