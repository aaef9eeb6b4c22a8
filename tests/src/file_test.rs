//! Tests that are MLIR files. The first line of `NAME.mlir` is one of:
//!
//! | line | status | compared |
//! |---|---|---|
//! | `// RUN: tessir-opt FLAGS` | 0 | standard output with `NAME.out` |
//! | `// RUN-FAIL: tessir-opt FLAGS` | 1 | standard error with `NAME.err` |
//!
//! The tool is `tessir-opt`, `tessir-translate` or `tessir-run`. It runs in the file's folder, with the file's name as
//! its last argument. Flags are quoted as in a shell, and a `|` between spaces feeds the output to a further tool.
//! Addresses of printed memrefs are left out of the comparison.
//!
//! `./x bless` writes the expected files. Only a test with `--verify-diagnostics`, which checks itself, needs none.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use crate::{compare, tool};

const TOOLS: [&str; 3] = ["tessir-opt", "tessir-translate", "tessir-run"];

/// What to do with a test's output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Compare it with the expected file.
    Check,
    /// Write it to the expected file. A wrong exit status still fails.
    Bless,
}

/// Lists the tests under `folder`, in a stable order.
pub fn find(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().collect::<Result<Vec<_>, _>>()?;
    let paths = entries.into_iter().map(walkdir::DirEntry::into_path);
    Ok(paths.filter(|path| path.extension().is_some_and(|extension| extension == "mlir")).collect())
}

/// Runs the test in `file` with the tools in the folder `tools`.
pub fn run(file: &Path, tools: &Path, mode: Mode) -> Result<(), String> {
    let text = fs::read(file).map_err(|error| format!("cannot read {}: {error}", file.display()))?;
    let line = RunLine::parse(String::from_utf8_lossy(&text).lines().next().unwrap_or_default())?;
    let printed = tool::without_addresses(&line.execute(file, tools)?);

    let path = file.with_extension(if line.must_fail { "err" } else { "out" });
    let expected = match fs::read_to_string(&path) {
        Ok(expected) => Some(expected),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(format!("cannot read {}: {error}", path.display())),
    };
    let checks_itself = line.words.iter().any(|word| word.trim_start_matches('-').starts_with("verify-diagnostics"));
    match (mode, expected) {
        (_, None) if checks_itself && !line.must_fail => Ok(()),
        (Mode::Check, None) => Err(format!("{} is missing; `./x bless` writes it", path.display())),
        (Mode::Check, Some(expected)) => compare(&path.display().to_string(), &expected, &printed)
            .map_err(|difference| format!("{difference}If the new output is right, run `./x bless`.")),
        (Mode::Bless, _) => {
            fs::write(&path, printed).map_err(|error| format!("cannot write {}: {error}", path.display()))
        }
    }
}

struct RunLine {
    must_fail: bool,
    words: Vec<String>,
}

impl RunLine {
    fn parse(line: &str) -> Result<Self, String> {
        let (must_fail, command) = match line.split_once(':') {
            Some(("// RUN", command)) => (false, command),
            Some(("// RUN-FAIL", command)) => (true, command),
            _ => return Err("the first line must start with `// RUN:` or `// RUN-FAIL:`".into()),
        };
        Ok(RunLine { must_fail, words: shlex::split(command).ok_or("the first line has an unclosed quote")? })
    }

    /// Returns the stream that the test compares.
    fn execute(&self, file: &Path, tools: &Path) -> Result<String, String> {
        let mut stages = self.words.split(|word| word == "|").enumerate().peekable();
        let mut piped = Vec::new();
        while let Some((index, words)) = stages.next() {
            let (name, flags) = words
                .split_first()
                .filter(|(name, _)| TOOLS.contains(&name.as_str()))
                .ok_or_else(|| format!("a command must start with one of {}", TOOLS.join(", ")))?;
            let mut command = Command::new(tools.join(name));
            command.current_dir(file.with_file_name(".")).args(flags).args(file.file_name().filter(|_| index == 0));
            if self.must_fail && stages.peek().is_none() {
                let tool::Outcome { status, stderr, .. } = tool::run(&mut command, &piped)?;
                return match status.code() {
                    Some(1) => Ok(stderr),
                    _ => Err(format!("{command:?} must exit with status 1, but ended with {status}:\n{stderr}")),
                };
            }
            piped = tool::binary_output(&mut command, &piped)?;
        }
        Ok(tool::text(&piped))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Makes a test in which `cat` stands in for `tessir-opt`.
    fn fixture(line: &str) -> (tempfile::TempDir, impl Fn(Mode) -> Result<(), String> + use<>) {
        let folder = tempfile::tempdir().unwrap();
        let tools = folder.path().to_owned();
        std::os::unix::fs::symlink("/bin/cat", tools.join("tessir-opt")).unwrap();
        fs::write(tools.join("test.mlir"), line).unwrap();
        (folder, move |mode| run(&tools.join("test.mlir"), &tools, mode))
    }

    #[test]
    fn output_is_compared_and_blessed() {
        let line = "// RUN: tessir-opt | tessir-opt '-E'\n";
        let (folder, run) = fixture(line);
        let expected = folder.path().join("test.out");
        assert!(run(Mode::Check).unwrap_err().contains("test.out is missing"));
        fs::write(&expected, "stale\n").unwrap();
        assert!(run(Mode::Check).unwrap_err().contains("-stale"));
        assert_eq!((run(Mode::Bless), run(Mode::Check)), (Ok(()), Ok(())));
        assert_eq!(fs::read_to_string(expected).unwrap(), line.replace('\n', "$\n"));
    }

    #[test]
    fn failures_need_their_message() {
        let (folder, run) = fixture("// RUN-FAIL: tessir-opt absent");
        assert!(run(Mode::Check).unwrap_err().contains("test.err is missing"));
        assert_eq!((run(Mode::Bless), run(Mode::Check)), (Ok(()), Ok(())));
        assert!(fs::read_to_string(folder.path().join("test.err")).unwrap().contains("absent"));
    }

    #[test]
    fn wrong_status_or_first_line_cannot_be_blessed() {
        for line in ["// RUN: tessir-opt absent", "// RUN-FAIL: tessir-opt", "// RUN: cat", "// RUN:", "module {}"] {
            assert!(fixture(line).1(Mode::Bless).is_err(), "{line}");
        }
    }
}
