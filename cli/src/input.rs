//! Reading the input, and cutting it at split markers.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// A file at least this long is mapped rather than copied.
const SHORTEST_MAPPED: u64 = 1 << 20;

/// The text that a tool works on.
pub(crate) struct Input {
    /// The name that locations carry.
    pub(crate) name: String,
    bytes: Bytes,
}

enum Bytes {
    Copied(Vec<u8>),
    Mapped(memmap2::Mmap),
}

/// A part of the input that is read on its own.
#[derive(Clone, Copy)]
pub(crate) struct Chunk<'a> {
    pub(crate) text: &'a [u8],
    pub(crate) first_line: u32,
}

impl Input {
    /// Reads `path`, or standard input if it is `-`.
    pub(crate) fn read(path: &Path) -> io::Result<Self> {
        let mut bytes = Vec::new();
        if path == "-" {
            io::stdin().read_to_end(&mut bytes)?;
            return Ok(Self { name: "<stdin>".into(), bytes: Bytes::Copied(bytes) });
        }
        let (name, mut file) = (path.display().to_string(), File::open(path)?);
        if file.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() >= SHORTEST_MAPPED) {
            // SAFETY: the mapping is only read. As with any compiler, another process must not change the file while
            // it is being read; this tool's own output replaces a file rather than writing into it.
            #[allow(unsafe_code)]
            if let Ok(mapped) = unsafe { memmap2::MmapOptions::new().populate().map(&file) } {
                return Ok(Self { name, bytes: Bytes::Mapped(mapped) });
            }
        }
        file.read_to_end(&mut bytes)?;
        Ok(Self { name, bytes: Bytes::Copied(bytes) })
    }

    pub(crate) fn text(&self) -> &[u8] {
        match &self.bytes {
            Bytes::Copied(bytes) => bytes,
            Bytes::Mapped(bytes) => bytes,
        }
    }

    /// Lets the system take back the memory of a mapped file. What is read afterwards is mapped again.
    pub(crate) fn release(&self) {
        #[cfg(unix)]
        if let Bytes::Mapped(mapped) = &self.bytes {
            // SAFETY: the mapping is of a file and is never written, so it reads the same afterwards.
            #[allow(unsafe_code)]
            let _ = unsafe { mapped.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
        }
    }

    /// The whole text or, with a marker, its parts between markers.
    pub(crate) fn chunks(&self, marker: Option<&str>) -> Vec<Chunk<'_>> {
        let (text, mut chunks, mut start, mut first_line) = (self.text(), Vec::new(), 0, 1);
        let marker = marker.filter(|_| !tessir::bytecode::is_bytecode(text)).unwrap_or_default().as_bytes();
        for at in memchr::memmem::find_iter(text, marker).take_while(|_| !marker.is_empty()) {
            chunks.push(Chunk { text: &text[start..at], first_line });
            first_line += memchr::memchr_iter(b'\n', &text[start..at + marker.len()]).count() as u32;
            start = at + marker.len();
        }
        chunks.push(Chunk { text: &text[start..], first_line });
        chunks
    }
}
