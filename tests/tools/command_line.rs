//! What the tools do with their flags, their output file and the registry.

use std::fs;

use tessir_tests::tool::{self, Outcome};

const PROGRAM: &str = "func.func @main() -> i32 {\n  %0 = arith.constant 7 : i32\n  return %0 : i32\n}\n";

fn run(name: &str, flags: &[&str], input: &str) -> Outcome {
    tool::run(tool::tessir(name).args(flags), input).unwrap()
}

#[track_caller]
fn assert_fails(outcome: &Outcome, expected: &str) {
    assert!(outcome.status.code() == Some(1) && outcome.stderr.contains(expected), "{outcome:?}");
}

#[test]
fn an_error_has_its_place_its_line_and_a_caret() {
    let outcome = run("tessir-opt", &[], "func.func @f() {\n  retrun\n}\n");
    assert_fails(
        &outcome,
        "<stdin>:2:3: error: there is no op 'retrun' here; did you mean 'func.return'?\n  retrun\n  ^\n",
    );
}

#[test]
fn a_failed_run_leaves_the_output_file_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("out.mlir");
    fs::write(&file, "old").unwrap();
    assert_fails(
        &run("tessir-opt", &["--split-input-file", "-o", file.to_str().unwrap()], &format!("{PROGRAM}// -----\nbad")),
        "error",
    );
    assert_eq!(fs::read_to_string(&file).unwrap(), "old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert!(run("tessir-opt", &["-o", file.to_str().unwrap()], PROGRAM).status.success());
    assert!(fs::read_to_string(&file).unwrap().starts_with("module {"));
}

#[test]
fn links_and_devices_are_written_through() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("link");
    let target = folder.path().join("target");
    std::os::unix::fs::symlink("target", &link).unwrap();
    assert!(run("tessir-opt", &["-o", link.to_str().unwrap()], PROGRAM).status.success());
    assert!(link.is_symlink() && fs::read_to_string(target).unwrap().starts_with("module {"));
    assert!(run("tessir-opt", &["-o", "/dev/stdout"], PROGRAM).stdout.starts_with("module {"));
}

#[test]
fn flags_take_one_dash_or_two() {
    let outcome =
        run("tessir-opt", &["-canonicalize=top-down=false", "-mlir-print-op-generic=true", "-threads=2"], PROGRAM);
    assert!(outcome.stdout.starts_with("\"builtin.module\""), "{outcome:?}");
    assert_fails(&run("tessir-opt", &["--canonicalise"], PROGRAM), "canonicalize");
    assert_fails(&run("tessir-opt", &["missing.mlir"], ""), "cannot read 'missing.mlir'");
}

#[test]
fn diagnostics_are_held_against_comments() {
    let expecting = |text: &str| {
        run("tessir-opt", &["--verify-diagnostics"], &format!("// expected-error @+1 {{{{{text}}}}}\nfunc.func @f()"))
    };
    assert!(expecting("cannot be public").status.success());
    assert_fails(&expecting("something else"), "expected error \"something else\" was not produced");
    assert_fails(&expecting("something else"), "unexpected error");
}

#[test]
fn only_what_is_used_loads() {
    let explained = run("tessir-opt", &["--explain-registry"], PROGRAM).stderr;
    assert!(explained.contains("dialect arith") && explained.contains("extension arith-to-llvm"), "{explained}");
    assert!(
        ["affine", "scf", "llvm"].iter().all(|name| !explained.contains(&format!("dialect {name}"))),
        "{explained}"
    );
}

#[test]
fn an_unkept_promise_names_its_extension() {
    for flag in ["--convert-to-llvm", "--convert-arith-to-llvm"] {
        assert_fails(&run("tessir-opt", &["--without-extension=arith-to-llvm", flag], PROGRAM), "`arith-to-llvm`");
    }
    assert_fails(&run("tessir-run", &["--without-extension=llvm-to-llvm-ir"], PROGRAM), "`llvm-to-llvm-ir`");
    let slot = "func.func @f() -> i8 {\n%m = memref.alloca() : memref<i8>\n%0 = memref.load %m[] : memref<i8>\nreturn \
        %0 : i8\n}";
    for (extension, flag, place) in [
        ("memref-memory-slot", "--mem2reg", ":2:6: "),
        ("memref-memory-slot", "--sroa", ":2:6: "),
        ("memref-runtime-verification", "--generate-runtime-verification", ":3:6: "),
    ] {
        let outcome = run("tessir-opt", &[&format!("--without-extension={extension}"), flag], slot);
        assert_fails(&outcome, &format!("`{extension}`"));
        assert_fails(&outcome, place);
    }
    let cast = "%0 = unrealized_conversion_cast to i32";
    assert_fails(
        &run("tessir-opt", &["--without-extension=builtin-casts", "--reconcile-unrealized-casts"], cast),
        "`builtin-casts`",
    );
}

#[test]
fn any_shipped_extension_can_be_left_out() {
    assert!(run("tessir-opt", &["--without-extension=llvm-to-llvm-ir"], PROGRAM).status.success());
    assert!(run("tessir-translate", &["--mlir-to-llvmir", "--without-extension=arith-to-llvm"], "").status.success());
    assert_fails(&run("tessir-opt", &["--without-extension=arith-to-lvm"], PROGRAM), "arith-to-llvm");
}

#[test]
fn each_tool_lists_its_own_registry() {
    let dialects = run("tessir-opt", &["--show-dialects"], "").stdout;
    assert!(dialects.starts_with("Available Dialects: affine,arith,bufferization,builtin,cf,"), "{dialects}");
    let [opt, translate, runner] =
        ["tessir-opt", "tessir-translate", "tessir-run"].map(|tool| run(tool, &["--list-extensions"], "").stdout);
    assert!(opt.contains("arith-to-llvm") && opt.contains("nvvm-target"));
    assert!(!translate.contains("arith-to-llvm") && translate.contains("llvm-to-llvm-ir"));
    assert!(runner.contains("arith-to-llvm") && runner.contains("llvm-to-llvm-ir"));
}

#[test]
fn the_runner_reads_or_checks_the_result_type() {
    assert_eq!(run("tessir-run", &["-O2"], PROGRAM).stdout, "7\n");
    assert_eq!(run("tessir-run", &["-e", "main", "-entry-point-result=i32"], PROGRAM).stdout, "7\n");
    assert_fails(&run("tessir-run", &["--entry-point-result=void"], PROGRAM), "@main returns i32");
    assert_fails(&run("tessir-run", &["-e", "other"], PROGRAM), "'other' is not defined");
}

const TWO: &str = "func.func @a() {\n  %0 = arith.constant 1 : i32\n  return\n}\nfunc.func @b() {\n  return\n}\n";
const NESTED: &str = "--pass-pipeline=builtin.module(func.func(canonicalize),reconcile-unrealized-casts)";

fn headings(flags: &[&str]) -> Vec<String> {
    let log = run("tessir-opt", &[flags, &[NESTED]].concat(), TWO).stderr;
    let heading = |line: &str| Some(line.strip_prefix("// -----// IR Dump ")?.strip_suffix(" //----- //")?.to_owned());
    log.lines().filter_map(heading).collect()
}

#[test]
fn the_ir_is_printed_around_the_chosen_passes() {
    let before = "Before Canonicalize (canonicalize)";
    let after = "After Canonicalize (canonicalize)";
    assert_eq!(headings(&["--mlir-print-ir-before=canonicalize"]), [before, before]);
    assert_eq!(
        headings(&["--mlir-print-ir-before-all", "--mlir-print-ir-after-all"])[..4],
        [before, after, before, after]
    );
    assert_eq!(headings(&["--mlir-print-ir-after-all", "--mlir-print-ir-after-change"]), [after]);
    assert!(headings(&["--mlir-print-ir-after-failure"]).is_empty());
    assert_fails(&run("tessir-opt", &["--mlir-print-ir-after=canonicalise"], TWO), "did you mean 'canonicalize'?");
}

#[test]
fn the_module_scope_shows_the_siblings_as_they_are() {
    let log = run("tessir-opt", &["--mlir-print-ir-before-all", "--mlir-print-ir-module-scope", NESTED], TWO).stderr;
    let dumps: Vec<&str> = log.split("// -----// IR Dump ").skip(1).collect();
    assert!(
        dumps[0].contains("('func.func' operation: @a)")
            && dumps[0].contains("arith.constant")
            && dumps[0].contains("@b()")
    );
    assert!(
        dumps[1].contains("('func.func' operation: @b)")
            && !dumps[1].contains("arith.constant")
            && dumps[1].contains("@a()")
    );
}

#[test]
fn a_failure_can_be_printed_and_repeated() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("again.mlir").display().to_string();
    let flags = [
        "--canonicalize=max-iterations=1 test-convergence",
        "--mlir-print-ir-after-failure",
        "--mlir-pass-pipeline-crash-reproducer",
        &file,
    ];
    assert_fails(&run("tessir-opt", &flags, TWO), "IR Dump After Canonicalize Failed (canonicalize)");
    assert_fails(
        &run("tessir-opt", &["--run-reproducer", &file], ""),
        "<stdin>:1:1: error: 'func.func' op was still changing",
    );
    assert_fails(&run("tessir-opt", &["--run-reproducer"], TWO), "needs an input with an `mlir_reproducer` resource");
}

#[test]
fn times_statistics_and_the_pipeline_go_to_standard_error() {
    let flags = ["--mlir-timing", "--mlir-pass-statistics", "--dump-pass-pipeline", "--verify-roundtrip", NESTED];
    let outcome = run("tessir-opt", &flags, TWO);
    assert_eq!(outcome.stdout, run("tessir-opt", &[NESTED], TWO).stdout);
    for expected in
        ["builtin.module(func.func(canonicalize{", "Pass statistics report", "%)    canonicalize", "%)  Total"]
    {
        assert!(outcome.stderr.contains(expected), "{outcome:?}");
    }
}

#[test]
fn a_pass_that_only_mlir_has_is_named_as_such() {
    for flag in ["--tosa-to-linalg", "--tosa-to-linalg=x=1", "--pass-pipeline=builtin.module(tosa-to-linalg)"] {
        assert_fails(
            &run("tessir-opt", &[flag], TWO),
            "'tosa-to-linalg' is a pass of MLIR that this tool does not have",
        );
    }
}

#[test]
fn every_pass_is_run_by_a_test() {
    let tests = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests");
    let mut sources = String::new();
    for file in tessir_tests::file_test::find(&tests.join("files")).unwrap() {
        sources += tool::text(&fs::read(file).unwrap()).lines().next().unwrap();
        sources.push('\n');
    }
    let tools = fs::read_dir(tests.join("tools")).unwrap().map(|entry| entry.unwrap().path());
    for file in tools.filter(|path| path.is_file()) {
        sources += &fs::read_to_string(file).unwrap();
    }
    let words = sources.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-');
    let named: tessir::HashSet<_> = words.map(|word| word.trim_start_matches('-')).collect();
    let passes = tessir::passes::PASSES.iter().map(|pass| pass.name());
    assert_eq!(passes.filter(|name| !named.contains(name)).collect::<Vec<_>>(), [""; 0]);
}
