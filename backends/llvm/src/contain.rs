//! Turns the errors on which LLVM would end the process into values.
//!
//! LLVM meets some bad input, such as an intrinsic that the processor lacks, only while it generates code. It then
//! calls a handler that may neither return nor unwind. So such work runs on a thread of its own, in a context of its
//! own: the handler sends the message and puts that thread to sleep for good. Its memory is lost, and the process lives.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Once};
use std::time::Duration;
use std::{panic, ptr, thread};

use inkwell::context::Context;
use inkwell::llvm_sys::LLVMDiagnosticSeverity;
use inkwell::llvm_sys::core::{
    LLVMContextSetDiagnosticHandler, LLVMDisposeMessage, LLVMGetDiagInfoDescription, LLVMGetDiagInfoSeverity,
};
use inkwell::llvm_sys::error_handling::LLVMInstallFatalErrorHandler;
use inkwell::llvm_sys::prelude::LLVMDiagnosticInfoRef;

use crate::crashes;

/// LLVM recurses over long chains of values. Only the pages that it touches are backed by memory.
const STACK_SIZE: usize = 1 << 30;

enum Report {
    Error(String),
    Fatal(String),
}

thread_local! {
    static REPORTS: RefCell<Option<mpsc::Sender<Report>>> = const { RefCell::new(None) };
}

/// Runs `work` in a fresh context, and returns its result or the first error that LLVM reported.
pub(crate) fn contain<T: Send + 'static>(work: impl FnOnce(&Context) -> T + Send + 'static) -> Result<T, String> {
    static INSTALL: Once = Once::new();
    // SAFETY: The handler has the expected signature and does not unwind.
    INSTALL.call_once(|| unsafe { LLVMInstallFatalErrorHandler(Some(on_fatal_error)) });

    let (sender, reports) = mpsc::channel();
    let has_crashed = Arc::new(AtomicBool::new(false));
    let watcher = Arc::clone(&has_crashed);
    let worker = thread::Builder::new().name("llvm".into()).stack_size(STACK_SIZE).spawn(move || {
        REPORTS.set(Some(sender));
        let context = Context::create();
        // SAFETY: The context is live, and the handler ignores its pointer argument.
        unsafe { LLVMContextSetDiagnosticHandler(context.raw(), Some(on_diagnostic), ptr::null_mut()) };
        crashes::watch(&watcher, || work(&context))
    });
    let worker = worker.map_err(|error| format!("cannot start a thread: {error}"))?;

    // The channel closes when the worker ends and drops its thread-local sender.
    let mut first_error = None;
    loop {
        // A signal handler cannot use the channel.
        match reports.recv_timeout(Duration::from_millis(20)) {
            Ok(Report::Error(message)) => first_error = first_error.or(Some(message)),
            Ok(Report::Fatal(message)) => return Err(first_error.unwrap_or(message)),
            Err(RecvTimeoutError::Timeout) if has_crashed.load(Ordering::Acquire) => {
                let message =
                    "LLVM crashed; check that the processor has each intrinsic that is used, for these operands";
                return Err(first_error.unwrap_or(message.into()));
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    let result = worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload));
    first_error.map_or(Ok(result), Err)
}

fn send(report: Report) -> bool {
    REPORTS.with_borrow(|sender| sender.as_ref().is_some_and(|sender| sender.send(report).is_ok()))
}

extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a string that ends in a zero byte.
    let reason = unsafe { CStr::from_ptr(reason) }.to_string_lossy();
    if send(Report::Fatal(reason.trim_end().to_owned())) {
        loop {
            thread::park();
        }
    }
    // Some other user of LLVM in this process failed. LLVM ends the process next, as it would without this handler.
    eprintln!("LLVM ERROR: {reason}");
}

extern "C" fn on_diagnostic(info: LLVMDiagnosticInfoRef, _: *mut c_void) {
    // SAFETY: `info` is live during the call, and the description is freed once, after it is copied.
    unsafe {
        if LLVMGetDiagInfoSeverity(info) == LLVMDiagnosticSeverity::LLVMDSError {
            let description = LLVMGetDiagInfoDescription(info);
            send(Report::Error(CStr::from_ptr(description).to_string_lossy().trim_end().to_owned()));
            LLVMDisposeMessage(description);
        }
    }
}
