//! What the tools do with files as editors save them, with files of the wrong kind, and with outputs that fail.

use std::io::Write;
use std::process::{Command, Stdio};

use tessir_tests::tool::{self, Outcome};

const PROGRAM: &str =
    "// A comment.\nfunc.func @main() -> i32 {\n  %0 = arith.constant 7 : i32\n  return %0 : i32\n}\n";

fn opt(flags: &[&str], input: &(impl AsRef<[u8]> + ?Sized)) -> Outcome {
    tool::run(tool::tessir("tessir-opt").args(flags), input).unwrap()
}

#[track_caller]
fn assert_fails(outcome: &Outcome, expected: &str) {
    assert!(outcome.status.code() == Some(1) && outcome.stderr.contains(expected), "{outcome:?}");
    assert!(!outcome.stderr.contains(|letter: char| letter.is_control() && letter != '\n'), "{outcome:?}");
}

#[test]
fn files_as_editors_save_them_read_like_clean_ones() {
    // The longer file is read in parallel.
    let long: String = (0..400).map(|number| PROGRAM.replace("main", &format!("f{number}"))).collect();
    for clean in [PROGRAM, &long] {
        let expected = opt(&[], clean).stdout;
        assert!(expected.contains("arith.constant 7"));
        let stray = clean.split("comment").map(str::as_bytes).collect::<Vec<_>>().join(&b"\xE9\xFF\0\x1B \" } {"[..]);
        let texts = [
            clean.replace('\n', "\r\n"),
            format!("\u{feff}{clean}"),
            clean.replace(' ', "\t"),
            clean.trim_end().into(),
            format!("{clean}// last"),
        ];
        for (index, variant) in texts.map(String::into_bytes).iter().chain([&stray]).enumerate() {
            let outcome = opt(&[], variant);
            assert!(outcome.stdout == expected, "variant {index}: {}", outcome.stderr);
        }
    }
    assert_eq!(opt(&[], "").stdout.trim_end(), "module {\n}");
}

#[test]
fn a_file_of_another_kind_is_named() {
    for text in [PROGRAM, &format!("\u{feff}{PROGRAM}")] {
        for encode in [u16::to_le_bytes, u16::to_be_bytes] {
            assert_fails(
                &opt(&[], &text.encode_utf16().flat_map(encode).collect::<Vec<_>>()),
                "UTF-16; save it as UTF-8",
            );
        }
    }
    for text in
        ["; ModuleID = 'a'\nsource_filename = \"a\"\n", "define void @f() {\n  ret void\n}\n", "@g = global i32 0\n"]
    {
        assert_fails(&opt(&[], text), "this is LLVM IR, not MLIR");
    }
    assert_fails(&opt(&[], b"BC\xC0\xDE\x35\x14\0\0"), "LLVM bitcode");
    assert_fails(&opt(&[], b"\x03\x02\x23\x07\0\0\x01\0"), "--deserialize-spirv");
}

#[test]
fn a_path_that_is_no_file_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_str().unwrap();
    assert_fails(&opt(&[path], ""), &format!("cannot read '{path}': Is a directory"));
    assert_fails(&opt(&[&format!("{path}/missing")], ""), "missing': No such file");
    assert_fails(&opt(&["-o", path], PROGRAM), &format!("cannot write '{path}': Is a directory"));
}

#[test]
fn a_full_disk_is_named() {
    assert_fails(&opt(&["-o", "/dev/full"], PROGRAM), "No space left");
    assert_fails(&opt(&["-o", "/dev/full", "--emit-bytecode"], PROGRAM), "No space left");
}

#[test]
fn a_closed_pipe_ends_the_tool_quietly() {
    let mut command = tool::tessir("tessir-opt");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut child = command.stdin(Stdio::piped()).stdout(writer).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(PROGRAM.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.code() == Some(1) && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn a_terminal_gets_text_but_no_bytecode() {
    // `script` runs a command on a new terminal, and passes on what it prints and its status.
    let on_terminal = |flag: &str| {
        let line = format!("'{}' /dev/null {flag}", tool::folder().join("tessir-opt").display());
        tool::run(Command::new("script").args(["-qec", &line, "/dev/null"]), "").unwrap()
    };
    assert!(on_terminal("").stdout.contains("module {"));
    let outcome = on_terminal("--emit-bytecode");
    assert!(outcome.status.code() == Some(1) && outcome.stdout.contains("name a file with -o"), "{outcome:?}");
}

#[test]
fn control_characters_are_escaped() {
    assert_fails(&opt(&[], "\"a\x1B[2J.b\"() : () -> () // \x07\u{9b}"), "error: ");
    assert_fails(&opt(&[], r#""func.return"() : () -> () loc("a\1B[2J\0D":1:1)"#), r"a\u{1b}[2J\r:1:1: error: ");
    assert_fails(&opt(&[], r#"func.func @f() { call @"a\1B[2J"() : () -> () return }"#), "[2J");
    assert_fails(&opt(&["a\x1B[2J.mlir"], ""), r"cannot read 'a\u{1b}[2J.mlir'");
}

#[test]
fn each_tool_has_a_version_and_completions() {
    for name in ["tessir-opt", "tessir-translate"] {
        let print = |flags: &[&str]| tool::output(tool::tessir(name).args(flags), "").unwrap();
        assert_eq!(print(&["--version"]), format!("{name} {}\n", env!("CARGO_PKG_VERSION")));
        for shell in ["bash", "zsh", "fish"] {
            assert!(print(&["--completions", shell]).contains("allow-unregistered-dialect"));
        }
    }
}
