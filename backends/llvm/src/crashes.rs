//! Notices when LLVM crashes on a thread of `contain`.
//!
//! The GPU code generators select some instructions without asking whether the chip has them, and then read past their
//! tables. A handler marks such a thread as crashed and puts it to sleep for good. A fault on any other thread goes to
//! the handler that was there before. Only the GPU targets install this one.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Once, OnceLock};
use std::{mem, ptr};

const FAULTS: [c_int; 4] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE];

static EARLIER: OnceLock<[libc::sigaction; FAULTS.len()]> = OnceLock::new();

thread_local! {
    static WATCHER: Cell<*const AtomicBool> = const { Cell::new(ptr::null()) };
}

pub(crate) fn install_handler() {
    static INSTALL: Once = Once::new();
    // SAFETY: Zero bytes are a valid action. The handler has the signature that `SA_SIGINFO` asks for, and calls only
    // what is safe in a handler.
    INSTALL.call_once(|| unsafe {
        _ = EARLIER.set(FAULTS.map(|signal| {
            let mut earlier = mem::zeroed();
            libc::sigaction(signal, ptr::null(), &mut earlier);
            earlier
        }));
        let mut action: libc::sigaction = mem::zeroed();
        (action.sa_sigaction, action.sa_flags) = (on_fault as *const () as usize, libc::SA_SIGINFO | libc::SA_ONSTACK);
        FAULTS.into_iter().for_each(|signal| _ = libc::sigaction(signal, &action, ptr::null_mut()));
    });
}

/// Runs `work`. If it crashes and the handler is installed, `has_crashed` is set, and this never returns.
pub(crate) fn watch<T>(has_crashed: &AtomicBool, work: impl FnOnce() -> T) -> T {
    struct Unwatch;
    impl Drop for Unwatch {
        fn drop(&mut self) {
            WATCHER.set(ptr::null());
        }
    }
    WATCHER.set(has_crashed);
    let _unwatch = Unwatch;
    work()
}

extern "C" fn on_fault(signal: c_int, info: *mut libc::siginfo_t, state: *mut c_void) {
    // SAFETY: A watcher is set only while `watch` borrows it. An earlier handler has the signature that its flags say.
    unsafe {
        if let Some(has_crashed) = WATCHER.get().as_ref() {
            has_crashed.store(true, Ordering::Release);
            loop {
                libc::pause();
            }
        }
        let position = FAULTS.iter().position(|&fault| fault == signal);
        let Some(earlier) = EARLIER.get().zip(position).map(|(all, position)| &all[position]) else { return };
        match earlier.sa_sigaction {
            libc::SIG_DFL | libc::SIG_IGN => {
                libc::sigaction(signal, earlier, ptr::null_mut());
                libc::raise(signal);
            }
            handler if earlier.sa_flags & libc::SA_SIGINFO != 0 => {
                mem::transmute::<usize, extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void)>(handler)(
                    signal, info, state,
                );
            }
            handler => mem::transmute::<usize, extern "C" fn(c_int)>(handler)(signal),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::contain::contain;

    #[test]
    fn a_crash_is_an_error_and_later_work_runs() {
        super::install_handler();
        // SAFETY: The handler takes the signal.
        let crash = contain(|_| unsafe { libc::raise(libc::SIGSEGV) });
        assert!(crash.unwrap_err().contains("crashed"));
        assert_eq!(contain(|_| 7), Ok(7));
    }
}
