//! A mistake in a declaration gives compile errors that all point at it and say what to write.
//!
//! In the files beside this one, `//~ text` marks the line of a mistake. They are checked against the engine that Cargo
//! has built for this test, where `trybuild` would build it again.

use std::path::{Path, PathBuf};
use std::process::Command;

fn newest_engine(folder: &Path) -> PathBuf {
    let is_engine = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_string_lossy();
        name.starts_with("libtessir_engine-") && name.ends_with(".rlib")
    };
    let libraries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(is_engine);
    libraries.max_by_key(|path| path.metadata().unwrap().modified().unwrap()).unwrap()
}

fn compile(file: &str) -> String {
    let test = std::env::current_exe().unwrap();
    let libraries = test.parent().unwrap();
    let output = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args([file, "--edition=2024", "--crate-type=lib", "--emit=metadata", "--error-format=short", "-Awarnings"])
        .args(["--out-dir", env!("CARGO_TARGET_TMPDIR")])
        .arg(format!("-Ldependency={}", libraries.display()))
        .arg(format!("--extern=tessir_engine={}", newest_engine(libraries).display()))
        .output()
        .unwrap();
    String::from_utf8(output.stderr).unwrap()
}

fn check(name: &str) {
    let file = format!("tests/compile_errors/{name}.rs");
    let printed = compile(&file);
    let mut errors: Vec<&str> = printed.lines().filter(|line| line.contains(": error")).collect();
    for (line, number) in std::fs::read_to_string(&file).unwrap().lines().zip(1..) {
        let Some((_, advice)) = line.split_once("//~ ") else { continue };
        let place = format!("{file}:{number}:");
        let here: Vec<&str> = errors.extract_if(.., |error| error.starts_with(&place)).collect();
        assert!(!here.is_empty(), "no error at {place}\n{printed}");
        assert!(here.iter().all(|error| error.contains(advice)), "{place} lacks \"{advice}\"\n{printed}");
    }
    assert!(errors.is_empty(), "these point elsewhere:\n{}", errors.join("\n"));
}

#[test]
fn a_hook_of_the_wrong_type() {
    check("hooks");
}

#[test]
fn a_type_that_is_no_property() {
    check("properties");
}

#[test]
fn an_unknown_trait() {
    check("traits");
}
