//! Finds the vendors' toolkits, and runs their programs.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, fs, io};

use tempfile::TempDir;

/// `'a', 'b'`, for a message.
pub(super) fn listed(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| format!("'{}'", path.display())).collect::<Vec<_>>().join(", ")
}

/// The folders that the environment's `variables` name.
pub(super) fn named_by<'a>(variables: &'a [&str]) -> impl Iterator<Item = PathBuf> + 'a {
    variables.iter().filter_map(env::var_os).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Each of `places` under each of `roots`, once.
pub(super) fn under(roots: &[PathBuf], places: &[&str]) -> Vec<PathBuf> {
    let mut all = Vec::new();
    for path in roots.iter().flat_map(|root| places.iter().map(|place| root.join(place))) {
        if !all.contains(&path) {
            all.push(path);
        }
    }
    all
}

/// The program `name` on `PATH`.
pub(super) fn on_path(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(|path| path.is_file())
}

/// The first of `candidates` that exists, or else the first of `names` on `PATH`.
pub(super) fn find(candidates: &[PathBuf], names: &[&str], remedy: &str) -> Result<PathBuf, String> {
    let found = candidates.iter().find(|path| path.is_file()).cloned();
    found
        .or_else(|| names.iter().find_map(|name| on_path(name)))
        .ok_or_else(|| format!("`{}` is neither on PATH nor in {}; {remedy}", names.join("` or `"), listed(candidates)))
}

pub(super) fn split(command_line: &str) -> Result<Vec<String>, String> {
    shlex::split(command_line).ok_or_else(|| format!("the options `{command_line}` have an unclosed quote"))
}

/// A temporary folder in which tools run. Its files have fixed names, so its own shows in no output.
pub(crate) struct Workshop {
    folder: TempDir,
    /// Removes the folder if this process ends without dropping it, as on Ctrl-C. A library may catch no signal itself.
    janitor: Option<Child>,
}

impl Drop for Workshop {
    fn drop(&mut self) {
        if let Some(janitor) = &mut self.janitor {
            _ = fs::remove_dir_all(self.folder.path());
            _ = janitor.kill();
            _ = janitor.wait();
        }
    }
}

/// Starts a shell that removes `folder` when its input closes. In a group of its own, the terminal's signals miss it.
fn janitor(folder: &Path) -> io::Result<Child> {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", r#"read -r _; command -p rm -rf -- "$0""#]).arg(folder).process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}

impl Workshop {
    /// A new folder with the file `name`.
    pub(crate) fn with(name: &str, contents: &[u8]) -> Result<Self, String> {
        let make = || -> io::Result<Self> {
            let folder = tempfile::tempdir()?;
            // The tools work without a shell too.
            let workshop = Self { janitor: janitor(folder.path()).ok(), folder };
            fs::write(workshop.folder.path().join(name), contents).map(|()| workshop)
        };
        make().map_err(|error| format!("cannot write a temporary file: {error}"))
    }

    pub(crate) fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Runs `tool`, and returns the file `output` that it has written.
    pub(super) fn run(&self, tool: &Path, arguments: &[String], output: &str) -> Result<Vec<u8>, String> {
        let folder = self.folder.path();
        let shown = tool.display();
        let start = |tool| Command::new(tool).args(arguments).current_dir(folder).stdin(Stdio::null()).output();
        let done =
            std::path::absolute(tool).and_then(start).map_err(|error| format!("cannot run '{shown}': {error}"))?;
        if !done.status.success() {
            let said = [done.stderr, done.stdout].concat();
            return Err(format!("'{shown}' failed ({}): {}", done.status, String::from_utf8_lossy(&said).trim_end()));
        }
        fs::read(folder.join(output)).map_err(|error| format!("'{shown}' wrote no output: {error}"))
    }
}
