//! What the tools do about signals while they write files.
#![allow(unsafe_code)]

#[cfg(unix)]
pub(crate) use unix::{postponed, report_file_size_limit};

#[cfg(unix)]
mod unix {
    use std::ffi::c_int;
    use std::sync::atomic::{AtomicI32, Ordering};
    use std::{mem, ptr};

    /// The signals by which users and supervisors end a process.
    const REQUESTS: [c_int; 8] = [
        libc::SIGHUP,
        libc::SIGINT,
        libc::SIGQUIT,
        libc::SIGTERM,
        libc::SIGALRM,
        libc::SIGUSR1,
        libc::SIGUSR2,
        libc::SIGXCPU,
    ];

    static ARRIVED: AtomicI32 = AtomicI32::new(0);

    extern "C" fn remember(signal: c_int) {
        ARRIVED.store(signal, Ordering::SeqCst);
    }

    /// Runs `work` to its end, and only then lets a request to end take effect. A mask would hold for one thread alone.
    pub(crate) fn postponed<T>(work: impl FnOnce() -> T) -> T {
        // SAFETY: Zero bytes are a valid action, and the handler only stores a number.
        let earlier = REQUESTS.map(|signal| unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            let mut earlier = mem::zeroed();
            action.sa_sigaction = remember as *const () as usize;
            action.sa_flags = libc::SA_RESTART;
            libc::sigaction(signal, &action, &mut earlier);
            earlier
        });
        let result = work();
        // SAFETY: Each signal gets back the action that it had.
        unsafe {
            for (signal, action) in REQUESTS.into_iter().zip(&earlier) {
                libc::sigaction(signal, action, ptr::null_mut());
            }
            if let signal @ 1.. = ARRIVED.swap(0, Ordering::SeqCst) {
                libc::raise(signal);
            }
        }
        result
    }

    /// Makes a write beyond `ulimit -f` fail as one to a full disk does, rather than end the process.
    pub(crate) fn report_file_size_limit() {
        // SAFETY: Ignoring a signal runs no code.
        unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    }
}

#[cfg(not(unix))]
pub(crate) fn postponed<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[cfg(not(unix))]
pub(crate) fn report_file_size_limit() {}
