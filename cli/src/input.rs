//! Reading the input, and cutting it at split markers.
//!
//! A file is copied rather than mapped, so nothing that another process does to it later can reach the parser.

use std::fs;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use memmap2::MmapMut;

/// A file at least this long is read in parallel, and its memory is given back early.
const SHORTEST_LARGE: usize = 1 << 20;

/// From this length on, huge pages save more faults than they cost to clear. A thread then reads several at a time.
const SHORTEST_HUGE: usize = 64 << 20;
const HUGE_PIECE: usize = 8 << 20;

/// The text that a tool works on.
pub(crate) struct Input {
    /// The name that locations carry.
    pub(crate) name: String,
    bytes: OnceLock<Bytes>,
    /// The path of a large regular file, which can be read again.
    large_file: Option<PathBuf>,
}

enum Bytes {
    Heap(Vec<u8>),
    /// Pages of their own, which go back to the system when dropped. The allocator would keep them.
    Pages(MmapMut),
}

/// A part of the input that is read on its own.
#[derive(Clone, Copy)]
pub(crate) struct Chunk<'a> {
    pub(crate) text: &'a [u8],
    pub(crate) first_line: u32,
}

/// Where a [`Chunk`] is.
pub(crate) struct Span {
    range: Range<usize>,
    first_line: u32,
}

/// Most of the time goes into the faults of fresh pages, which threads can share.
#[cfg(unix)]
fn read_large(path: &Path) -> io::Result<Bytes> {
    use std::os::unix::fs::FileExt;

    use rayon::prelude::*;

    let file = fs::File::open(path)?;
    let len = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
    let mut bytes = MmapMut::map_anon(len)?;
    let piece = if len >= SHORTEST_HUGE { HUGE_PIECE } else { SHORTEST_LARGE };
    #[cfg(target_os = "linux")]
    if len >= SHORTEST_HUGE {
        // Small pages do as well where the system has no others.
        _ = bytes.advise(memmap2::Advice::HugePage);
    }
    let read = |(index, part): (usize, &mut [u8])| file.read_exact_at(part, (index * piece) as u64);
    match bytes.par_chunks_mut(piece).enumerate().try_for_each(read) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            Err(io::Error::other("it was cut short while it was being read"))
        }
        status => status.map(|()| Bytes::Pages(bytes)),
    }
}

#[cfg(not(unix))]
fn read_large(path: &Path) -> io::Result<Bytes> {
    fs::read(path).map(Bytes::Heap)
}

impl Input {
    /// Reads `path`, or standard input if it is `-`.
    pub(crate) fn read(path: &Path) -> io::Result<Self> {
        if path == "-" {
            let mut bytes = Vec::new();
            io::stdin().read_to_end(&mut bytes)?;
            return Ok(Self { name: "<stdin>".into(), bytes: Bytes::Heap(bytes).into(), large_file: None });
        }
        let metadata = fs::metadata(path)?;
        let is_large = metadata.is_file() && metadata.len() >= SHORTEST_LARGE as u64;
        let bytes = if is_large { read_large(path)? } else { Bytes::Heap(fs::read(path)?) };
        Ok(Self { name: path.display().to_string(), bytes: bytes.into(), large_file: is_large.then(|| path.into()) })
    }

    /// All of the input. After [`Self::release`], what the file now holds, which is good enough to quote a line from.
    pub(crate) fn text(&self) -> &[u8] {
        let read_again = || self.large_file.as_ref().and_then(|path| fs::read(path).ok()).unwrap_or_default();
        match self.bytes.get_or_init(|| Bytes::Heap(read_again())) {
            Bytes::Heap(bytes) => bytes,
            Bytes::Pages(bytes) => bytes,
        }
    }

    /// Frees the memory of a large file.
    pub(crate) fn release(&mut self) {
        if self.large_file.is_some() {
            self.bytes.take();
        }
    }

    /// The whole text or, with a marker, its parts between markers.
    pub(crate) fn spans(&self, marker: Option<&str>) -> Vec<Span> {
        let text = self.text();
        let marker = marker.filter(|_| !tessir::bytecode::is_bytecode(text)).unwrap_or_default().as_bytes();
        let mut spans = Vec::new();
        let mut start = 0;
        let mut first_line = 1;
        for at in memchr::memmem::find_iter(text, marker).take_while(|_| !marker.is_empty()) {
            spans.push(Span { range: start..at, first_line });
            first_line += memchr::memchr_iter(b'\n', &text[start..at + marker.len()]).count() as u32;
            start = at + marker.len();
        }
        spans.push(Span { range: start..text.len(), first_line });
        spans
    }

    /// The text of `span`, before any [`Self::release`].
    pub(crate) fn chunk(&self, span: &Span) -> Chunk<'_> {
        Chunk { text: &self.text()[span.range.clone()], first_line: span.first_line }
    }
}
