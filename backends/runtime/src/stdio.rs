//! Output through C's streams, which the program's own calls share.
#![allow(unsafe_code)]

use std::ffi::CStr;
use std::fmt;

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
    unsafe { libc::fflush(Stream::Out.file()) };
}

/// One of C's standard streams. Like `printf` in a program that ignores its result, it drops write errors.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Out,
    Error,
}

impl Stream {
    pub(crate) fn bytes(self, bytes: &[u8]) {
        // SAFETY: The slice is readable for its length, and the stream is valid.
        unsafe { libc::fwrite(bytes.as_ptr().cast(), 1, bytes.len(), self.file()) };
    }

    pub(crate) fn text(self, text: &str) {
        self.bytes(text.as_bytes());
    }

    /// Prints with six significant digits, as C's `%g` does.
    pub(crate) fn float(self, value: f64) {
        const FORMAT: &CStr = c"%g";
        // SAFETY: The format takes exactly one double.
        unsafe { libc::fprintf(self.file(), FORMAT.as_ptr(), value) };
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
