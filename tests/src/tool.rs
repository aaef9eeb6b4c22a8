//! Finds and starts command-line tools.

use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::time::Duration;
use std::{env, fs};

use wait_timeout::ChildExt;

/// A tool that runs for longer counts as hung.
const TIME_LIMIT: Duration = Duration::from_secs(120);

/// The folder of Tessir's tools, built with the same profile as the running test or benchmark.
pub fn folder() -> PathBuf {
    let mut folder = env::current_exe().expect("a running program has a path");
    folder.pop();
    if folder.ends_with("deps") {
        folder.pop();
    }
    folder
}

/// Prepares to run one of Tessir's tools, such as `tessir-opt`.
pub fn tessir(name: &str) -> Command {
    Command::new(folder().join(name))
}

/// How a tool ended, and what it printed.
#[derive(Debug)]
pub struct Outcome {
    /// The exit status.
    pub status: ExitStatus,
    /// Standard output, with bytes that are not UTF-8 as `\xNN`.
    pub stdout: String,
    /// Standard error, likewise.
    pub stderr: String,
    /// Standard output as it is.
    pub bytes: Vec<u8>,
}

/// Runs a tool on `input`. It is an error only if the tool does not start or does not end.
pub fn run(command: &mut Command, input: &(impl AsRef<[u8]> + ?Sized)) -> Result<Outcome, String> {
    run_on_files(command, input.as_ref()).map_err(|error| format!("cannot run {command:?}: {error}"))
}

/// Runs a tool that must succeed, and returns its standard output.
pub fn output(command: &mut Command, input: &(impl AsRef<[u8]> + ?Sized)) -> Result<String, String> {
    binary_output(command, input).map(|bytes| text(&bytes))
}

/// Runs a tool that must succeed, and returns the bytes of its standard output.
pub fn binary_output(command: &mut Command, input: &(impl AsRef<[u8]> + ?Sized)) -> Result<Vec<u8>, String> {
    let Outcome { status, bytes, stderr, .. } = run(command, input)?;
    if status.success() { Ok(bytes) } else { Err(format!("{command:?} failed ({status}):\n{stderr}")) }
}

/// Hides where in memory a printed memref lay, which changes from run to run.
pub fn without_addresses(printed: &str) -> String {
    const MARK: &str = "base@ = 0x";
    let mut parts = printed.split(MARK);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| text + MARK + part.trim_start_matches(|c: char| c.is_ascii_hexdigit()))
}

/// Unlike pipes, files never fill up and block the tool.
fn run_on_files(command: &mut Command, input: &[u8]) -> io::Result<Outcome> {
    let mut stdin = tempfile::tempfile()?;
    let stdout = tempfile::tempfile()?;
    let stderr = tempfile::tempfile()?;
    stdin.write_all(input)?;
    stdin.rewind()?;
    let mut child = command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    let Some(status) = child.wait_timeout(TIME_LIMIT)? else {
        child.kill()?;
        child.wait()?;
        return Err(io::Error::other(format!("it did not end in {TIME_LIMIT:?}")));
    };
    let bytes = read(stdout)?;
    Ok(Outcome { status, stdout: text(&bytes), stderr: text(&read(stderr)?), bytes })
}

fn read(mut file: fs::File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// `bytes` as text, with those that are not UTF-8 as `\xNN`.
pub fn text(bytes: &[u8]) -> String {
    bytes.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}
