//! Turns the errors on which LLVM ends the process, and its crashes, into values.
//!
//! LLVM meets some bad input, such as an intrinsic that the processor lacks, only while it generates code. It then
//! calls a handler that may neither return nor unwind, or reads past its tables. So such work runs in a child process,
//! which takes all of its memory and handlers with it.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_void};
use std::mem::ManuallyDrop;
use std::ptr;
use std::sync::OnceLock;

use inkwell::context::Context;
use inkwell::llvm_sys::LLVMDiagnosticSeverity;
use inkwell::llvm_sys::core::{LLVMContextSetDiagnosticHandler, LLVMGetDiagInfoDescription, LLVMGetDiagInfoSeverity};
use inkwell::llvm_sys::error_handling::{LLVMInstallFatalErrorHandler, LLVMResetFatalErrorHandler};
use inkwell::llvm_sys::prelude::LLVMDiagnosticInfoRef;

use crate::child::{self, Answer, Failure};

/// The last byte of an answer tells what comes before it.
const OUTPUT: u8 = 0;
const MESSAGE: u8 = 1;

/// Set only in a child.
static ANSWER: OnceLock<Answer> = OnceLock::new();

/// Runs `work` in a fresh context of a child process, and returns its result or the first error that LLVM reported.
pub(crate) fn contain(work: impl FnOnce(&Context) -> Result<Vec<u8>, String>) -> Result<Vec<u8>, String> {
    let answered = child::run(|answer| {
        _ = ANSWER.set(answer);
        let context = ManuallyDrop::new(Context::create());
        // SAFETY: The context is live. The handlers have the expected signatures, and do not unwind.
        unsafe {
            LLVMResetFatalErrorHandler();
            LLVMInstallFatalErrorHandler(Some(on_fatal_error));
            LLVMContextSetDiagnosticHandler(context.raw(), Some(on_diagnostic), ptr::null_mut());
        }
        crate::stack::with_room(|| match work(&context) {
            Ok(output) => send(output, OUTPUT),
            Err(message) => send(message.into_bytes(), MESSAGE),
        });
    });
    let mut bytes = answered.map_err(describe)?;
    match bytes.pop() {
        Some(OUTPUT) => Ok(bytes),
        _ => Err(String::from_utf8_lossy(&bytes).trim_end().to_owned()),
    }
}

fn describe(failure: Failure) -> String {
    use std::os::unix::process::ExitStatusExt;
    match failure {
        Failure::System(error) => format!("cannot start a process for LLVM: {error}"),
        Failure::Ended(Some(status)) if status.signal() == Some(libc::SIGKILL) => {
            "LLVM was killed, perhaps for lack of memory".into()
        }
        Failure::Ended(_) => {
            "LLVM crashed; check that the processor has each intrinsic that is used, for these operands".into()
        }
    }
}

/// Ends the child with this answer.
fn send(mut bytes: Vec<u8>, kind: u8) {
    bytes.push(kind);
    if let Some(answer) = ANSWER.get() {
        answer.send(&bytes);
    }
}

extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a string that ends in a zero byte.
    send(unsafe { CStr::from_ptr(reason) }.to_bytes().to_vec(), MESSAGE);
}

extern "C" fn on_diagnostic(info: LLVMDiagnosticInfoRef, _: *mut c_void) {
    // SAFETY: `info` is live during the call.
    unsafe {
        if LLVMGetDiagInfoSeverity(info) == LLVMDiagnosticSeverity::LLVMDSError {
            on_fatal_error(LLVMGetDiagInfoDescription(info));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::contain;

    #[test]
    fn a_crash_or_an_exit_is_an_error_and_later_work_runs() {
        // SAFETY: Only the child gets the signal.
        let crash = contain(|_| Ok(vec![unsafe { libc::raise(libc::SIGABRT) } as u8]));
        assert!(crash.unwrap_err().contains("crashed"));
        assert!(contain(|_| std::process::exit(0)).is_err());
        assert_eq!(contain(|_| Err("no".into())), Err("no".into()));
        assert_eq!(contain(|_| Ok(vec![7; 1 << 20])), Ok(vec![7; 1 << 20]));
    }
}
