//! Writing the output, so that a failed run leaves an existing file as it was.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use crate::common::Failure;
use crate::foreign::Binary;
use crate::staged::Staged;

pub(crate) enum Output {
    /// Standard output, a pipe or a device.
    Direct(Box<dyn Write + Send>),
    /// A regular file.
    Staged(Staged),
}

/// `path`, and each path that it leads to as a symbolic link.
fn follow_links(path: &Path) -> Vec<PathBuf> {
    const MOST_LINKS: usize = 41;
    let next = |path: &PathBuf| Some(path.parent()?.join(fs::read_link(path).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS).collect()
}

/// Whether `path` stands for a file that a process has open, as `/dev/stdout` does.
fn is_descriptor(path: &Path) -> bool {
    let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
    folder.is_some_and(|folder| folder == Path::new("/dev/fd") || folder.starts_with("/proc") && folder.ends_with("fd"))
}

/// A terminal, which binary output would garble.
struct Terminal<W> {
    sink: W,
    has_started: bool,
}

impl<W: Write> Write for Terminal<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.has_started && Binary::of(bytes).is_some() {
            return Err(io::Error::other(
                "it is binary, and would garble the terminal; name a file with -o, or use a pipe",
            ));
        }
        self.has_started |= !bytes.is_empty();
        self.sink.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

impl Output {
    fn direct(sink: impl Write + IsTerminal + Send + 'static) -> Self {
        Self::Direct(if sink.is_terminal() { Box::new(Terminal { sink, has_started: false }) } else { Box::new(sink) })
    }

    /// Prepares to write to `path`, or to standard output if it is `-`.
    pub(crate) fn open(path: &Path) -> Result<Self, Failure> {
        if path == "-" {
            return Ok(Self::direct(io::stdout()));
        }
        let mut paths = follow_links(path);
        let is_special = fs::metadata(path).is_ok_and(|metadata| !metadata.is_file());
        let opened = if is_special || paths.iter().any(|path| is_descriptor(path)) {
            File::options().append(true).open(path).map(Self::direct)
        } else {
            Staged::open(paths.pop().unwrap_or_default()).map(Self::Staged)
        };
        opened.map_err(|error| Failure::Usage(format!("cannot write '{}': {error}", path.display())))
    }

    pub(crate) fn sink(&mut self) -> &mut (dyn Write + Send) {
        match self {
            Self::Direct(sink) => sink,
            Self::Staged(staged) => &mut staged.draft,
        }
    }

    /// Puts the output in place. Without this, a regular file stays as it was.
    pub(crate) fn commit(self) -> io::Result<()> {
        match self {
            Self::Direct(mut sink) => sink.flush(),
            Self::Staged(staged) => staged.commit(),
        }
    }
}
