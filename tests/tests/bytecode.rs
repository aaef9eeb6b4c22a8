//! Bytecode keeps all of the IR, is what MLIR reads and writes, and when damaged gives an error with an offset.

use std::path::Path;
use std::process::Command;

use tessir::bytecode::{BytecodeOptions, NEWEST_VERSION};
use tessir::text::PrintOptions;
use tessir::{Context, Module, PassManager, passes};
use tessir_tests::generate::{self, Size};
use tessir_tests::{compare, file_test, mlir, tool};

const BUILTIN: &str = include_str!("../files/bytecode/builtin.mlir");

fn context() -> Context {
    let cx = Context::new(tessir::all_dialects().append(&tessir::all_extensions()));
    cx.allow_unregistered_dialects(true);
    cx
}

fn text(module: &Module) -> String {
    let mut options = PrintOptions::default();
    let mut text = Vec::new();
    options.generic = true;
    options.debug_info = true;
    module.write(&options, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

fn bytes(module: &Module, version: u64) -> Vec<u8> {
    let mut options = BytecodeOptions::default();
    let mut bytes = Vec::new();
    options.version = version;
    module.write_bytecode(&options, &mut bytes).unwrap();
    bytes
}

/// What `mlir-opt` writes for `input`.
fn through_mlir(input: &[u8], flags: &[&str]) -> Vec<u8> {
    tool::binary_output(Command::new(mlir::OPT).arg("--allow-unregistered-dialect").args(flags), input).unwrap()
}

/// For each value, where in the text each of its uses is.
fn use_orders(module: &Module) -> Vec<Vec<(usize, usize)>> {
    let mut ops = Vec::new();
    module.ir().walk_nested(&mut |ir, op| ops.push((ir, op)));
    let places: tessir::HashMap<_, _> = ops.iter().enumerate().map(|(place, &(_, op))| (op, place)).collect();
    let operands = ops.iter().flat_map(|&(ir, op)| op.operands(ir).map(move |value| (ir, value)));
    operands.map(|(ir, value)| value.uses(ir).map(|operand| (places[&operand.op], operand.index)).collect()).collect()
}

/// Each part of each file test that must succeed, with its name.
fn valid_modules() -> Vec<(String, Module)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("files");
    let mut modules = Vec::new();
    for file in file_test::find(&folder).unwrap() {
        let name = file.strip_prefix(&folder).unwrap().display().to_string();
        let source = tool::text(&std::fs::read(&file).unwrap());
        let command = source.lines().next().unwrap();
        if command.starts_with("// RUN-FAIL") || command.contains("verify-diagnostics") {
            continue;
        }
        for part in source.split("// -----") {
            let module = Module::parse(&context(), part).unwrap_or_else(|error| panic!("{name}: {error}"));
            modules.push((name.clone(), module));
        }
    }
    modules
}

fn optimised_program(seed: u64, functions: usize) -> Module {
    let mut module = Module::parse(&context(), generate::program(seed, Size { functions, statements: 30 })).unwrap();
    let pipeline =
        tessir::Pipeline::parse("builtin.module(canonicalize,cse,lower-affine,convert-scf-to-cf)", passes::PASSES);
    PassManager::new(pipeline.unwrap()).run(&mut module).unwrap();
    module
}

#[test]
fn every_valid_test_file_reads_back_the_same() {
    let modules = valid_modules();
    assert!(modules.len() > 100);
    for (name, module) in modules {
        for version in [5, NEWEST_VERSION] {
            let reread = Module::parse(&context(), bytes(&module, version));
            let reread = reread.unwrap_or_else(|error| panic!("{name}: {error}"));
            compare(&name, &text(&module), &text(&reread)).unwrap();
            assert_eq!(use_orders(&module), use_orders(&reread), "{name}");
        }
    }
}

/// MLIR reads the text of wide floats as `f64`.
const ROUNDED_BY_MLIR: &[&str] = &["builtin/float_wide_literal.mlir", "run/wide_floats.mlir"];

/// The tests of what Tessir takes and MLIR does not.
const REFUSED_BY_MLIR: &[&str] = &["llvm/unknown.mlir", "run/parallel_maxnum_reduction.mlir", "run/reductions.mlir"];

#[test]
fn every_test_file_that_mlir_accepts_passes_both_ways() {
    let mut refused = Vec::new();
    for (name, module) in valid_modules().into_iter().filter(|(name, _)| !ROUNDED_BY_MLIR.contains(&name.as_str())) {
        let mut command = Command::new(mlir::OPT);
        command.args(["--allow-unregistered-dialect", "--emit-bytecode"]);
        let Ok(theirs) = tool::binary_output(&mut command, &text(&module)) else {
            refused.push(name);
            continue;
        };
        let rewritten = through_mlir(&bytes(&module, NEWEST_VERSION), &["--emit-bytecode"]);
        let [theirs, rewritten] = [theirs, rewritten]
            .map(|bytes| text(&Module::parse(&context(), bytes).unwrap_or_else(|error| panic!("{name}: {error}"))));
        compare(&name, &theirs, &rewritten).unwrap();
    }
    refused.dedup();
    assert_eq!(refused, REFUSED_BY_MLIR);
}

#[test]
fn each_version_passes_both_ways_between_tessir_and_mlir() {
    // Before version 5, MLIR drops the properties of an unregistered op.
    let builtin = Module::parse(&context(), BUILTIN.replace("<{kept = 1}>", "")).unwrap();
    for version in 0..=NEWEST_VERSION {
        for module in [&builtin, &optimised_program(version, 3)] {
            let flag = format!("--emit-bytecode-version={version}");
            let rewritten = through_mlir(&bytes(module, version), &["--emit-bytecode", &flag]);
            let reread = Module::parse(&context(), rewritten).unwrap();
            compare(&format!("version {version}"), &text(module), &text(&reread)).unwrap();
        }
    }
}

#[test]
fn the_order_of_uses_passes_through_mlir() {
    let casts: String = (0..12).map(|index| format!("%{index} = arith.index_cast %x : i32 to index\n")).collect();
    for moved in [2, 8] {
        let mut module = Module::parse(&context(), format!("func.func @f(%x: i32) {{ {casts} return }}")).unwrap();
        let function = module.body().walk().next().unwrap();
        let ir = function.body_mut(module.body_mut());
        // Moving an op leaves its use where it was in the list.
        let ops: Vec<_> = ir.walk().collect();
        ir.move_op(ops[moved], tessir::Position::Before(ops[0]));
        let rewritten = through_mlir(&bytes(&module, NEWEST_VERSION), &["--emit-bytecode"]);
        assert_eq!(use_orders(&module), use_orders(&Module::parse(&context(), rewritten).unwrap()), "{moved}");
    }
}

#[test]
fn a_large_module_has_the_same_bytes_on_any_number_of_threads() {
    let module = optimised_program(3, 150);
    let [first, second] = [1, 5].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let written = bytes(&module, NEWEST_VERSION);
            let reread = Module::parse(&context(), &written).unwrap();
            compare("the text", &text(&module), &text(&reread)).unwrap();
            assert!(use_orders(&module) == use_orders(&reread));
            written
        })
    });
    assert!(first == second && first.len() > 100_000);
}

#[test]
fn damage_gives_an_error_with_an_offset_or_a_module_that_prints() {
    let cx = context();
    let whole = bytes(&Module::parse(&cx, BUILTIN).unwrap(), NEWEST_VERSION);
    for len in 4..whole.len() {
        let error = Module::parse(&cx, &whole[..len]).err().unwrap_or_else(|| panic!("{len} bytes are accepted"));
        assert!(error.message().starts_with("at byte "), "{error}");
    }
    let mut refused = 0;
    for (at, change) in (4..whole.len()).zip([0xff, 0x02, 0x80, 0x01, 0x06].into_iter().cycle()) {
        let mut damaged = whole.clone();
        damaged[at] ^= change;
        match Module::parse(&cx, &damaged) {
            Ok(module) => assert!(!module.to_string().is_empty()),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > whole.len() / 3);
}

#[test]
fn properties_that_cannot_be_decoded_are_refused() {
    let cx = Context::new(&tessir::Registry::new());
    cx.allow_unregistered_dialects(true);
    let module = Module::parse(&context(), "%0 = arith.constant 1 : i32").unwrap();
    let error = Module::parse(&cx, bytes(&module, NEWEST_VERSION)).err().unwrap();
    assert!(error.message().contains("'arith.constant' is not registered, so its properties cannot be decoded"));
    assert!(Module::parse(&cx, bytes(&module, 4)).unwrap().to_string().contains("{value = 1 : i32}"));
}

/// The file is never written again: it stands for what earlier releases have written.
#[test]
fn a_stored_file_opens() {
    let stored = Module::parse(&context(), include_bytes!("../files/bytecode/stored.mlirbc")).unwrap();
    assert_eq!(stored.to_string(), Module::parse(&context(), BUILTIN).unwrap().to_string());
}

#[test]
fn stored_ops_of_dialects_that_were_unknown_open_as_themselves() {
    let cx = Context::new(&tessir::full_registry());
    let stored = Module::parse(&cx, include_bytes!("../files/bytecode/tensors.mlirbc")).unwrap();
    assert_eq!(stored.to_string().trim_end(), include_str!("../files/bytecode/tensors.out").trim_end());
}

#[test]
fn mlir_keeps_the_properties_of_an_op_that_only_it_knows() {
    let source = r#""smt.solver"() ({
      %0 = "smt.declare_fun"() <{namePrefix = "width"}> {a.b} : () -> !smt.int
      %1 = "smt.declare_fun"() {namePrefix = "height"} : () -> !smt.int
      %2 = "smt.int.constant"() <{value = 3}> : () -> !smt.int
      "other.op"() <{kept = 1}> : () -> ()
      "smt.yield"() : () -> ()
    }) : () -> ()"#;
    let module = Module::parse(&context(), source).unwrap();
    for version in [5, NEWEST_VERSION] {
        let written = bytes(&module, version);
        assert_eq!(tool::text(&through_mlir(&written, &[])), tool::text(&through_mlir(source.as_bytes(), &[])));
        assert_eq!(text(&Module::parse(&context(), written).unwrap()), text(&module));
    }
    let plain = Module::parse(&context(), r#""ptr.load"() <{alignment = 4}> : () -> ()"#).unwrap();
    let error = plain.write_bytecode(&BytecodeOptions::default(), &mut Vec::new()).unwrap_err();
    assert!(error.to_string().contains("'ptr.load' is not registered"), "{error}");
}
