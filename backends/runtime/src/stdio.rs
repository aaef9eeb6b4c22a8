//! Output through C's streams, which the program's own calls share.
#![allow(unsafe_code)]

use std::ffi::CStr;
use std::sync::OnceLock;
use std::{fmt, io};

unsafe extern "C" {
    #[cfg_attr(target_vendor = "apple", link_name = "__stdoutp")]
    static mut stdout: *mut libc::FILE;
    #[cfg_attr(target_vendor = "apple", link_name = "__stderrp")]
    static mut stderr: *mut libc::FILE;
}

/// Writes out what the helpers and the program have left in C's buffer for standard output.
///
/// Call it before printing through Rust's `std::io::stdout`, which has a buffer of its own.
pub fn flush() {
    // SAFETY: The C library keeps its standard streams valid.
    Stream::Out.note(unsafe { libc::fflush(Stream::Out.file()) } == 0);
}

/// Why writing to standard output first failed. C's stream keeps only that it has.
static FIRST_ERROR: OnceLock<i32> = OnceLock::new();

/// Flushes C's standard output.
///
/// # Errors
/// If anything that the helpers or a program have written to it is lost.
pub fn check_output() -> io::Result<()> {
    flush();
    // SAFETY: The C library keeps its standard streams valid.
    if unsafe { libc::ferror(Stream::Out.file()) } == 0 {
        return Ok(());
    }
    Err(io::Error::from_raw_os_error(FIRST_ERROR.get().copied().unwrap_or(libc::EIO)))
}

/// One of C's standard streams. Write errors wait for [`check_output`].
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Out,
    Error,
}

impl Stream {
    pub(crate) fn bytes(self, bytes: &[u8]) {
        // SAFETY: The slice is readable for its length, and the stream is valid.
        let written = unsafe { libc::fwrite(bytes.as_ptr().cast(), 1, bytes.len(), self.file()) };
        self.note(written == bytes.len());
    }

    fn note(self, has_succeeded: bool) {
        if !has_succeeded && matches!(self, Stream::Out) {
            FIRST_ERROR.get_or_init(|| io::Error::last_os_error().raw_os_error().unwrap_or(libc::EIO));
        }
    }

    pub(crate) fn text(self, text: &str) {
        self.bytes(text.as_bytes());
    }

    /// Prints with six significant digits, as C's `%g` does.
    pub(crate) fn float(self, value: f64) {
        const FORMAT: &CStr = c"%g";
        // SAFETY: The format takes exactly one double.
        self.note(unsafe { libc::fprintf(self.file(), FORMAT.as_ptr(), value) } >= 0);
    }

    /// Lets `write!` target a stream.
    pub(crate) fn write_fmt(mut self, arguments: fmt::Arguments<'_>) {
        // `write_str` never fails.
        let _ = fmt::write(&mut self, arguments);
    }

    fn file(self) -> *mut libc::FILE {
        // SAFETY: The C library sets both pointers before `main`, and they are read by value.
        unsafe {
            match self {
                Stream::Out => stdout,
                Stream::Error => stderr,
            }
        }
    }
}

impl fmt::Write for Stream {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.text(text);
        Ok(())
    }
}
