//! `tessir-run --emit-library`, and a C program that calls what it writes.

use std::fs;
use std::path::Path;
use std::process::Command;

use tessir_tests::tool::{self, Outcome};

const SMALL: &str = "func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> { return %x : tensor<4xf32> }";

fn model() -> String {
    let row = |row: i32| format!("{:?}", (0..32).map(|at| f64::from((row * 32 + at) % 13 - 6)).collect::<Vec<_>>());
    include_str!("model.mlir").replace("WEIGHTS", &format!("[{}]", (0..64).map(row).collect::<Vec<_>>().join(", ")))
}

fn emit(folder: &Path, flags: &[&str]) -> Command {
    let mut command = tool::tessir("tessir-run");
    command.current_dir(folder).args(["--emit-library", "libmodel.so"]).args(flags);
    command
}

fn call_from_c(flags: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    tool::output(&mut emit(folder, flags), &model()).unwrap();
    fs::write(folder.join("caller.c"), include_str!("caller.c")).unwrap();
    let build = "-Wall -Wextra -Werror caller.c -o caller -pthread -L. -lmodel -Wl,-rpath,$ORIGIN";
    tool::output(Command::new("cc").current_dir(folder).args(build.split(' ')), "").unwrap();
    tool::output(&mut Command::new(folder.join("caller")), "").unwrap()
}

#[test]
fn a_c_program_calls_the_model_from_two_threads() {
    assert_eq!(call_from_c(&[]), "threads: 1\nthreads: 3\n");
}

#[test]
fn plain_loops_start_no_threads() {
    assert_eq!(call_from_c(&["-O0"]), "threads: 1\nthreads: 1\n");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_library_for_the_oldest_cpu_gives_the_same() {
    assert_eq!(call_from_c(&["--cpu=x86-64"]), "threads: 1\nthreads: 3\n");
}

#[test]
fn the_files_do_not_depend_on_the_threads_of_the_compiler() {
    let [one, three] = ["--threads=1", "--threads=3"].map(|threads| {
        let folder = tempfile::tempdir().unwrap();
        tool::output(&mut emit(folder.path(), &[threads, "-e", "forward", "--prefix=net"]), &model()).unwrap();
        let header = fs::read_to_string(folder.path().join("libmodel.h")).unwrap();
        (header, fs::read(folder.path().join("libmodel.so")).unwrap())
    });
    assert!(one == three);
    let declaration =
        "int net_forward(const float *input0, int64_t input0_size0, float **result0, int64_t *result0_size0);";
    assert!(one.0.contains(declaration) && !one.0.contains("mixed"), "{}", one.0);
}

#[test]
fn a_refusal_says_why_and_leaves_the_files_as_they_were() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("libmodel.so"), "old").unwrap();
    let check = |outcome: Outcome, expected: &str| {
        assert_eq!(outcome.status.code(), Some(1), "{expected}");
        assert!(outcome.stderr.contains(expected), "{}", outcome.stderr);
        assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
        assert_eq!(fs::read(folder.join("libmodel.so")).unwrap(), b"old");
    };
    let refused = |program: &str, flags: &[&str], expected: &str| {
        check(tool::run(&mut emit(folder, flags), program).unwrap(), expected);
    };
    refused(&SMALL.replace("@f", "@\"f(); */\""), &[], "a name in C has only letters, digits and '_'");
    refused(&SMALL.replace("@f", "@prepare"), &[], "the C name 'model_prepare' is taken");
    refused(&SMALL.replace("@f", "@create"), &["--prefix=pthread"], "the C name 'pthread_create' is taken");
    refused(&SMALL.replace("@f", "private @f"), &[], "no public 'func.func' to export");
    refused(&SMALL.replace("f32", "i128"), &[], "cannot export @f: C cannot pass a tensor<4xi128>");
    refused(&SMALL.replace("tensor", "memref"), &[], "cannot export @f: C cannot receive a memref<4xf32>");
    refused(SMALL, &["-e", "g"], "no 'func.func' called @g");
    refused(SMALL, &["--emit-library=libmy-model.so"], "C names cannot start with 'my-model'; give --prefix");
    refused(SMALL, &["--emit-library=model.mlir"], "'model.mlir' is no name for a library");
    refused(SMALL, &["--cpu=abacus"], "'abacus' is not a CPU");
    refused("func.func @f(%x: f32) { vector.print %x : f32 return }", &[], "would lack 'printF32', 'printNewline'");
    check(tool::run(emit(folder, &[]).env("PATH", folder), SMALL).unwrap(), "needs the C compiler 'cc'");
}
