//! `--convert-gpu-to-spirv` of each op on each type, judged by `spirv-val`, and by the CPU's results on a Vulkan
//! device.

use std::fmt::Write;
use std::process::Command;

use tessir::dialects::gpu::{self, Object};
use tessir::{Context, Module};
use tessir_tests::tool;

const BARE: &str = "ver=v1.3 caps=Shader,GroupNonUniformArithmetic,GroupNonUniformShuffle,GroupNonUniformBallot";
const RICH: &str = "ver=v1.5 caps=Shader,Int8,Int16,Int64,Float16,Float64,StorageBuffer8BitAccess,\
    StorageBuffer16BitAccess,GroupNonUniformArithmetic,GroupNonUniformShuffle,GroupNonUniformBallot";
const OPENCL: &str = "ver=v1.2 caps=Kernel,Addresses,Int8,Int16,Int64,Float16,Float64";

/// The ops of a test that make `%r` of `%a` and `%b`, and the type of `%r`. `%d` is a safe divisor and `%s` a safe
/// shift.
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
    let unary = "sin cos atan sinh cosh tanh asinh acosh atanh exp exp2 expm1 log log2 log10 log1p sqrt rsqrt cbrt erf"
        .split(' ');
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
        Some(width) => {
            _ = writeln!(
            text,
            "%one = arith.constant 1 : {ty}\n%three = arith.constant 3 : {ty}\n%width = arith.constant {width} : {ty}
                 %next = arith.addi %b, %one : {ty}\n%unsafe = arith.cmpi ule, %next, %one : {ty}
                 %d = arith.select %unsafe, %three, %b : {ty}\n%s = arith.remui %b, %width : {ty}"
        )
        }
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
    let module = Module::parse(&cx, text.unwrap()).unwrap();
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
        for target in [BARE, RICH] {
            validate(text, target);
        }
    }
}

#[test]
fn an_opencl_kernel_prints() {
    let kernel = r#"gpu.module @m { gpu.func @k(%byte: i8, %half: f16, %i: index) kernel {
        gpu.printf "%d %f %lu\n", %byte, %half, %i : i8, f16, index
        gpu.printf "done"
        gpu.return
    } }"#;
    validate(kernel, OPENCL);
}

/// Runs the cases on all pairs of `inputs`, on the CPU and then on the device. Returns the words of each.
#[cfg(feature = "llvm")]
fn run_both(ty: &str, cases: &[Case], inputs: &[i32]) -> [Vec<i32>; 2] {
    let len = inputs.len();
    let count = cases.len();
    let body = body(ty, cases, inputs.len());
    let input = format!("memref<{len}xi32>");
    let output = format!("memref<{count}x{len}x{len}xi32>");
    let print = format!(
        "affine.for %k = 0 to {count} {{ affine.for %i = 0 to {len} {{ affine.for %j = 0 to {len} {{
           %w = memref.load %out[%k, %i, %j] : {output}
           vector.print %w : i32
           memref.store %mark, %out[%k, %i, %j] : {output} }} }} }}"
    );
    let program = format!(
        "memref.global @inputs : {input} = dense<{inputs:?}>
         func.func @main() {{
           %c1 = arith.constant 1 : index
           %len = arith.constant {len} : index
           %mark = arith.constant 123456789 : i32
           %given = memref.get_global @inputs : {input}
           %in = memref.alloc() : {input}
           memref.copy %given, %in : {input} to {input}
           %out = memref.alloc() : {output}
           affine.for %i = 0 to {len} {{ affine.for %j = 0 to {len} {{ {body} }} }}
           {print}
           %any_in = memref.cast %in : {input} to memref<*xi32>
           %any_out = memref.cast %out : {output} to memref<*xi32>
           gpu.host_register %any_in : memref<*xi32>
           gpu.host_register %any_out : memref<*xi32>
           gpu.launch blocks(%i, %by, %bz) in (%gx = %len, %gy = %c1, %gz = %c1)
                      threads(%j, %ty, %tz) in (%sx = %len, %sy = %c1, %sz = %c1) {{ {body} gpu.terminator }}
           {print}
           return
         }}"
    );
    let printed = tool::output(&mut tessir_tests::gpu::runner(), &program).unwrap();
    let mut words: Vec<i32> = printed.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(words.len(), 2 * count * len * len);
    let on_device = words.split_off(words.len() / 2);
    [words, on_device]
}

#[cfg(feature = "llvm")]
#[test]
fn each_op_computes_what_the_cpu_does() {
    let ints =
        [0, 1, 2, 5, -1, -7, 63, 64, 127, -128, 200, 0x7fff, -0x8000, 0x0080_0000, 0x1234_5678, i32::MAX, i32::MIN];
    let floats = [0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 0.3, 3.0, -4.0, 7.501, f32::INFINITY, f32::NAN];
    let mut faults = Vec::new();
    for (ty, cases, is_exact) in suites() {
        let floats = floats.iter().filter(|value| is_exact || value.is_finite()).map(|value| value.to_bits() as i32);
        let inputs: Vec<i32> = if ty.starts_with('i') { ints.into() } else { floats.collect() };
        let [wanted, got] = run_both(&ty, &cases, &inputs);
        let len = inputs.len();
        for (case, (wanted, got)) in cases.iter().zip(wanted.chunks(len * len).zip(got.chunks(len * len))) {
            let agrees = |&at: &usize| {
                let [x, y] = [wanted[at], got[at]].map(|word| f32::from_bits(word as u32));
                // Vulkan leaves open what a function gives outside its domain, other than the ones built here.
                let is_open = !x.is_finite() && !case.ops.contains("pow");
                let is_close = !is_exact && (is_open || (x - y).abs() <= 1e-6 + 1e-4 * x.abs());
                // It also lets a driver choose the sign of a zero, unless that is selected by its bits.
                let is_close = is_close || x == y && !case.ops.contains("imumf");
                wanted[at] == got[at] || !case.result.starts_with('i') && (x.is_nan() && y.is_nan() || is_close)
            };
            let fault = (0..len * len).find(|at| !agrees(at));
            faults.extend(fault.map(|at| {
                let [a, b] = [inputs[at / len], inputs[at % len]];
                format!("{} of {a:#x} and {b:#x} is {:#x}, not {:#x}", case.ops, got[at], wanted[at])
            }));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[cfg(feature = "llvm")]
#[test]
fn functions_keep_their_digits_near_zero_and_near_overflow() {
    let sizes = [1e-30f32, 1e-17, 3e-8, 1e-4, 0.01, 0.3, 0.499, 0.51, 0.999, 1.001, 1.5, 9.0, 44.5, 89.3, 5000.0, 1e30];
    let names = ["expm1", "log1p", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"];
    let cases = names.map(|name| case(format!("%r = math.{name} %a : f32"), "f32"));
    let functions = [f64::exp_m1, f64::ln_1p, f64::sinh, f64::cosh, f64::tanh, f64::asinh, f64::acosh, f64::atanh];
    for sign in [1.0, -1.0] {
        let inputs = sizes.map(|size| sign * size);
        let [_, got] = run_both("f32", &cases, &inputs.map(|input| input.to_bits() as i32));
        for ((name, function), got) in names.iter().zip(functions).zip(got.chunks(inputs.len().pow(2))) {
            for (input, row) in inputs.iter().zip(got.chunks(inputs.len())) {
                let wanted = function(f64::from(*input)) as f32;
                let got = f32::from_bits(row[0] as u32);
                let is_close = (got - wanted).abs() <= 2e-5 * wanted.abs();
                assert!(is_close || !wanted.is_finite(), "{name}({input:e}) is {got:e}, not {wanted:e}");
            }
        }
    }
}

#[cfg(feature = "llvm")]
#[test]
fn threads_reduce_together_and_share_words() {
    let printed = tool::output(&mut tessir_tests::gpu::runner(), include_str!("../vulkan/together.mlir"));
    let numbers: Vec<i32> = printed.unwrap().lines().map(|line| line.parse().unwrap()).collect();
    let own = |thread: i32| thread * 37 - 200;
    let thread = |id: i32| {
        let sum = (0..12).map(own).sum();
        let first = id & !3;
        let spread = (0..12).map(|other| own(other) as i8).max().unwrap().into();
        let cluster = (first..first + 4).map(own).sum();
        let strided = own(id).max(own(id ^ 2));
        let rotated = own(first + (id + 1) % 4);
        let paired = own(if id % 2 == 0 { id + 1 } else { id - 1 });
        let bytes = (0..12).filter(|other| other % 3 == id % 3).map(own).sum::<i32>() as i8;
        [sum, spread, cluster, strided, rotated, paired, bytes.into(), own(11 - id) as i16 as i32, id % 2, id + 7]
    };
    assert_eq!(numbers, (0..12).flat_map(thread).collect::<Vec<_>>());
}
