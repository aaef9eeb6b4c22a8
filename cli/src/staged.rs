//! Writing a regular file all at once, so that it is either as it was or complete.
//!
//! The output goes to a file with no name, which no end of the process can leave behind. That takes the target's place
//! where only the contents would differ. Otherwise it is copied into the target, which keeps its owner and its links.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

pub(crate) struct Staged {
    pub(crate) draft: File,
    target: PathBuf,
    /// The target, if it is there already. Opening it has shown that the user may write it.
    existing: Option<File>,
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

impl Staged {
    /// Prepares to write `target`, which is no symbolic link.
    pub(crate) fn open(target: PathBuf) -> io::Result<Self> {
        let existing = match File::options().write(true).open(&target) {
            Ok(file) => Some(file),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let draft = match tempfile::tempfile_in(folder_of(&target)) {
            // A file may be writable though its folder is not.
            Err(_) if existing.is_some() => tempfile::tempfile()?,
            draft => draft?,
        };
        Ok(Self { draft, target, existing })
    }

    /// Puts the output in place.
    pub(crate) fn commit(self) -> io::Result<()> {
        crate::signals::postponed(|| match &self.existing {
            _ if self.replace().is_ok() => Ok(()),
            Some(existing) => overwrite(existing, &self.draft),
            None => overwrite(&File::create_new(&self.target)?, &self.draft).inspect_err(|_| {
                _ = fs::remove_file(&self.target);
            }),
        })
    }

    /// Gives the draft the target's name in one step, or fails and changes nothing.
    #[cfg(target_os = "linux")]
    fn replace(&self) -> io::Result<()> {
        use std::os::fd::AsRawFd;
        use std::os::unix::fs::MetadataExt;

        use rustix::fs::{AtFlags, CWD, flistxattr, linkat};

        if let Some(existing) = &self.existing {
            let old = existing.metadata()?;
            let new = self.draft.metadata()?;
            let has_attributes = |file| flistxattr(file, &mut [0u8; 0]).is_ok_and(|len| len > 0);
            let has_same_owner = (old.uid(), old.gid()) == (new.uid(), new.gid());
            if old.nlink() != 1 || !has_same_owner || has_attributes(existing) || has_attributes(&self.draft) {
                return Err(io::ErrorKind::Unsupported.into());
            }
            self.draft.set_permissions(old.permissions())?;
        }
        let draft = format!("/proc/self/fd/{}", self.draft.as_raw_fd());
        let link = |name: &Path| Ok(linkat(CWD, &draft, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
        let named = tempfile::Builder::new().prefix(".tessir").make_in(folder_of(&self.target), link)?;
        named.persist(&self.target).map_err(|failure| failure.error)
    }

    #[cfg(not(target_os = "linux"))]
    fn replace(&self) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// Copies `draft` over `file`. What needs new room is written first, so a full disk leaves the old contents whole.
fn overwrite(file: &File, draft: &File) -> io::Result<()> {
    let old = file.metadata()?;
    let len = draft.metadata()?.len();
    let shared = old.len().min(len);
    if let Err(error) = copy_range(draft, file, shared..len) {
        file.set_len(old.len())?;
        // A build tool must not take it for new. Only its owner may say so.
        _ = old.modified().and_then(|time| file.set_modified(time));
        return Err(error);
    }
    copy_range(draft, file, 0..shared)?;
    file.set_len(len)
}

fn copy_range(mut from: &File, mut to: &File, range: Range<u64>) -> io::Result<()> {
    from.seek(SeekFrom::Start(range.start))?;
    to.seek(SeekFrom::Start(range.start))?;
    io::copy(&mut from.take(range.end - range.start), &mut to)?;
    // A network's file system reports a lack of room only now.
    to.sync_data()
}
