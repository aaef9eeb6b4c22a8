//! What the tools leave of an output file, and what they say of a program that goes wrong.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;
use tessir_tests::tool::{self, Outcome};

const NOBODY: u32 = 65534;

/// A folder with the one file `out.mlir`, which holds `old`.
fn old_file() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("out.mlir");
    fs::write(&file, "old").unwrap();
    (folder, file)
}

fn is_root(own_file: &Path) -> bool {
    own_file.metadata().unwrap().uid() == 0
}

/// More than a pipe holds.
fn long_module() -> String {
    (0..30_000).map(|number| format!("func.func private @f{number}(i32, i64) -> f32\n")).collect()
}

/// Runs `script` in a shell, with `$0` as the path of the tool.
fn in_shell(name: &str, script: &str, input: &str) -> Outcome {
    tool::run(Command::new("sh").args(["-c", script]).arg(tool::folder().join(name)), input).unwrap()
}

#[track_caller]
fn assert_fails(outcome: &Outcome, expected: &str) {
    assert!(outcome.status.code() == Some(1) && outcome.stderr.contains(expected), "{outcome:?}");
}

#[test]
fn a_read_only_file_is_not_written() {
    let (folder, file) = old_file();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o444)).unwrap();
    fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o777)).unwrap();
    // Another user may not reach the folder of the tools, but can start an open file.
    let program = File::open(tool::folder().join("tessir-opt")).unwrap();
    let mut command = Command::new("/proc/self/fd/0");
    if is_root(&file) {
        command.uid(NOBODY).gid(NOBODY);
    }
    let output = command.args(["/dev/null", "-o"]).arg(&file).stdin(program).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("Permission denied"), "{output:?}");
    assert_eq!(fs::read_to_string(file).unwrap(), "old");
}

#[test]
fn a_file_keeps_its_mode_owner_and_links() {
    let (folder, file) = old_file();
    let write = |input: &str| tool::output(tool::tessir("tessir-opt").arg("-o").arg(&file), input).unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    write("");
    assert_eq!(file.metadata().unwrap().mode() & 0o777, 0o640);
    if is_root(&file) {
        std::os::unix::fs::chown(&file, Some(NOBODY), None).unwrap();
        write("");
        assert_eq!(file.metadata().unwrap().uid(), NOBODY);
    }
    let link = folder.path().join("link");
    fs::hard_link(&file, &link).unwrap();
    for input in ["func.func private @longer()", ""] {
        write(input);
        assert_eq!(fs::read_to_string(&link).unwrap(), tool::output(&mut tool::tessir("tessir-opt"), input).unwrap());
    }
}

#[test]
fn a_lack_of_room_leaves_the_old_file() {
    let (folder, file) = old_file();
    let script = format!("ulimit -f 8; \"$0\" -o '{}'", file.display());
    assert_fails(&in_shell("tessir-opt", &script, &long_module()), "File too large");
    assert_eq!(fs::read_to_string(file).unwrap(), "old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

/// Starts `tessir-opt`, and waits until it has written a first byte to the one pipe that gets both of its streams.
fn started(command: &mut Command) -> (Child, std::io::PipeReader) {
    let (mut reader, writer) = std::io::pipe().unwrap();
    let child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
    command.stdout(Stdio::null()).stderr(Stdio::null());
    reader.read_exact(&mut [0]).unwrap();
    (child, reader)
}

#[test]
fn a_killed_run_leaves_nothing() {
    let (folder, file) = old_file();
    let input = folder.path().join("in.mlir");
    fs::write(&input, long_module()).unwrap();
    let mut command = tool::tessir("tessir-opt");
    let (mut child, _pipe) = started(command.arg(input).args(["--cse", "--mlir-print-ir-before-all", "-o"]).arg(&file));
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(fs::read_to_string(file).unwrap(), "old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn an_input_may_be_cut_short_once_it_is_read() {
    let (_folder, input) = old_file();
    fs::write(&input, [long_module(), long_module()].join("// -----\n")).unwrap();
    let (mut child, mut pipe) = started(tool::tessir("tessir-opt").arg(&input).arg("--split-input-file"));
    fs::write(&input, "").unwrap();
    let mut printed = String::new();
    pipe.read_to_string(&mut printed).unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(printed.matches("func.func").count(), 60_000);
}

/// A program that prints 7, and then runs `rest`.
fn program(rest: &str) -> String {
    format!("func.func @main() {{\n %seven = arith.constant 7 : i32\n vector.print %seven : i32\n {rest}\n return }}\n")
}

fn run(text: &str) -> Outcome {
    tool::run(&mut tool::tessir("tessir-run"), text).unwrap()
}

#[test]
fn a_program_that_goes_wrong_keeps_its_output() {
    const CALLEES: &str = "
        func.func @descend() {
          call @descend() : () -> ()
          return
        }
        func.func @hoard(%x: i32) {
          %room = memref.alloca() : memref<1000000000xi32>
          affine.store %x, %room[0] : memref<1000000000xi32>
          return
        }";
    let cases = [
        ("%no = arith.constant false\n cf.assert %no, \"too many\"", "7\ntoo many\n", "the program aborted"),
        ("func.call @descend() : () -> ()", "7\n", "the program overflowed its stack"),
        ("func.call @hoard(%seven) : (i32) -> ()", "7\n", "the program overflowed its stack"),
        ("%null = llvm.mlir.zero : !llvm.ptr\n llvm.store %seven, %null : i32, !llvm.ptr", "7\n", "invalid address"),
        ("llvm.intr.trap", "7\n", "trap"),
    ];
    for (rest, printed, expected) in cases {
        let outcome = run(&(program(rest) + CALLEES));
        assert_fails(&outcome, expected);
        assert!(outcome.stdout == printed && outcome.stderr.starts_with("<stdin>:1:1: error: "), "{outcome:?}");
    }
}

#[test]
fn lost_output_of_a_program_is_an_error() {
    let exits = program("%zero = arith.constant 0 : i32\n func.call @exit(%zero) : (i32) -> ()");
    for text in [program(""), exits + "func.func private @exit(i32)"] {
        assert_fails(&in_shell("tessir-run", "\"$0\" >/dev/full", &text), "No space left");
    }
    let endless = "func.func @main() { cf.br ^loop ^loop: vector.print str \"y\\n\" cf.br ^loop }";
    let outcome = in_shell("tessir-run", "(\"$0\"; echo $? >&2) | head -1", endless);
    assert_eq!((&*outcome.stdout, &*outcome.stderr), ("y\n", "1\n"));
}

#[test]
fn a_program_runs_in_a_small_address_space() {
    let outcome = in_shell("tessir-run", "ulimit -v 500000; \"$0\" --threads=32", &program(""));
    assert_eq!(outcome.stdout, "7\n", "{outcome:?}");
}
