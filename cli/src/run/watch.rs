//! Reports how a running program ends, if it crashes or its output is lost.
//!
//! The program runs in the tool's process, so its faults arrive as the tool's own signals. The handlers keep what it
//! has printed, say what happened, and exit with status 1.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::io;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{mem, ptr};

use tessir::llvm::jit;

/// Each signal by which a program crashes, and what it means.
const CRASHES: [(c_int, &str); 6] = [
    (libc::SIGABRT, "the program aborted, as it does after a failed assertion"),
    (libc::SIGSEGV, "the program used an invalid address (SIGSEGV)"),
    (libc::SIGBUS, "the program used an invalid address (SIGBUS)"),
    (libc::SIGILL, "the program reached a trap or an illegal instruction (SIGILL)"),
    (libc::SIGTRAP, "the program reached a trap (SIGTRAP)"),
    (libc::SIGFPE, "the program divided by zero, or a division overflowed (SIGFPE)"),
];
const OVERFLOW: &str = "the program overflowed its stack; recurse less deeply, allocate large buffers on the heap, \
                        or raise `ulimit -s`";

/// How far beyond the end of the stack an overflow can first touch memory.
const GUARD: usize = 1 << 20;
const HANDLER_STACK: usize = 256 << 10;

/// All that the handlers need, made beforehand since they may not allocate.
struct Watch {
    /// What an error's line starts with.
    place: String,
    tool: &'static str,
    stack: Range<usize>,
}

static WATCH: OnceLock<Watch> = OnceLock::new();

/// Watches the program that this thread is about to run, for the rest of the process, since the program may leave
/// threads and exit handlers. Errors about it start with `place`.
pub(super) fn start(tool: &'static str, place: String) {
    let top = ptr::from_ref(&tool).addr();
    let bottom = top.saturating_sub(stacker::remaining_stack().unwrap_or(0) + GUARD);
    if WATCH.set(Watch { place, tool, stack: bottom..top }).is_err() {
        return;
    }
    let room = vec![0u8; HANDLER_STACK].leak();
    // SAFETY: The handlers' stack is never freed. Zero bytes are a valid action, and each handler has the signature
    // that its flags ask for.
    unsafe {
        let stack = libc::stack_t { ss_sp: room.as_mut_ptr().cast(), ss_flags: 0, ss_size: HANDLER_STACK };
        libc::sigaltstack(&stack, ptr::null_mut());
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = on_crash as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        for (signal, _) in CRASHES {
            libc::sigaction(signal, &action, ptr::null_mut());
        }
        libc::signal(libc::SIGPIPE, on_closed_pipe as *const () as usize);
        // This runs after the program's own handlers, also if the program calls `exit`.
        libc::atexit(on_exit);
    }
}

/// Writes `parts` to standard error without a lock or an allocation, and exits with status 1.
fn fail(parts: &[&str]) -> ! {
    // SAFETY: Each part is readable for its length.
    unsafe {
        for part in parts {
            libc::write(libc::STDERR_FILENO, part.as_ptr().cast(), part.len());
        }
        libc::_exit(1)
    }
}

fn meaning_of(signal: c_int) -> &'static str {
    CRASHES.iter().find(|crash| crash.0 == signal).map_or("", |crash| crash.1)
}

extern "C" fn on_crash(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    let Some(watch) = WATCH.get() else { fail(&[]) };
    // Several threads of a parallel loop may crash at once. The first reports, and ends the others.
    static REPORTER: AtomicUsize = AtomicUsize::new(0);
    // SAFETY: The call has no precondition.
    let thread = unsafe { libc::pthread_self() } as usize;
    match REPORTER.compare_exchange(0, thread, Ordering::SeqCst, Ordering::SeqCst) {
        Ok(_) => {}
        Err(reporter) if reporter == thread => fail(&[]),
        Err(_) => {
            // The reporter may be waiting for a stream that this thread holds.
            std::thread::sleep(Duration::from_secs(1));
            fail(&[&watch.place, meaning_of(signal), "\n"]);
        }
    }
    // SAFETY: The system passes a valid record, which for this signal has an address.
    let is_overflow = signal == libc::SIGSEGV && watch.stack.contains(&unsafe { (*info).si_addr() }.addr());
    // The stream's lock is recursive, so it does no harm if the program has crashed while it was printing.
    jit::flush();
    fail(&[&watch.place, if is_overflow { OVERFLOW } else { meaning_of(signal) }, "\n"]);
}

extern "C" fn on_closed_pipe(_: c_int) {
    fail(&[]);
}

extern "C" fn on_exit() {
    match (jit::check_output(), WATCH.get()) {
        (Err(error), _) if error.kind() == io::ErrorKind::BrokenPipe => fail(&[]),
        (Err(error), Some(watch)) => {
            fail(&[watch.tool, ": error: cannot write the output: ", &error.to_string(), "\n"])
        }
        _ => {}
    }
}
