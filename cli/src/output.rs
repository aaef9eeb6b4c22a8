//! Writing the output, so that a failed run leaves an existing file as it was.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::foreign::Binary;

pub(crate) enum Output {
    /// Standard output, a pipe or a device.
    Direct(Box<dyn Write + Send>),
    /// A temporary file beside the regular file that it will replace.
    Staged(NamedTempFile, PathBuf),
}

/// The file that writing to `path` would create or replace.
fn follow_links(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let next = |path: &PathBuf| Some(path.parent()?.join(fs::read_link(path).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS).last().unwrap_or_default()
}

/// Swaps two files in one step, and says whether it has. Renaming over a file instead would make ext4 wait until it has
/// found room on the disk for all of the new one, which takes a twentieth of a large run.
#[cfg(target_os = "linux")]
fn exchange(new: &Path, old: &Path) -> bool {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    old.is_file() && renameat_with(CWD, new, CWD, old, RenameFlags::EXCHANGE).is_ok()
}

#[cfg(not(target_os = "linux"))]
fn exchange(_: &Path, _: &Path) -> bool {
    false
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
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        if path == "-" {
            return Ok(Self::direct(io::stdout()));
        }
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file())
            || path.starts_with("/dev/fd")
            || path == "/dev/stdout"
        {
            return Ok(Self::direct(File::options().append(true).open(path)?));
        }
        let target = follow_links(path);
        let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let file = tempfile::Builder::new().prefix(".tessir").make_in(folder, |path| File::create_new(path))?;
        existing.map_or(Ok(()), |metadata| file.as_file().set_permissions(metadata.permissions()))?;
        Ok(Self::Staged(file, target))
    }

    pub(crate) fn sink(&mut self) -> &mut (dyn Write + Send) {
        match self {
            Self::Direct(sink) => sink,
            Self::Staged(file, _) => file,
        }
    }

    /// Puts the output in place. Without this, a staged file is removed.
    pub(crate) fn commit(self) -> io::Result<()> {
        match self {
            Self::Direct(mut sink) => sink.flush(),
            Self::Staged(file, target) if exchange(file.path(), &target) => file.close(),
            Self::Staged(file, target) => file.persist(target).map(drop).map_err(|error| error.error),
        }
    }
}
