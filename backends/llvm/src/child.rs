//! Runs a closure in a forked copy of this process, and brings back its bytes.
//!
//! The copy has only the forking thread, so a lock that another thread held at that moment is never released in it. No
//! library can know all of its host's locks. But a child that waits for one uses no processor time, so the parent sees
//! that, ends it, and forks again.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitStatus;
use std::time::Instant;
use std::{mem, ptr};

/// For how many milliseconds the first child may stand still. That doubles with each further one, so a child that only
/// waits for a slow disk gets through in the end.
const FIRST_PATIENCE: c_int = 250;

/// The signals by which a process crashes. The child blocks all others, which are meant for the host.
const CRASHES: [c_int; 6] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGABRT, libc::SIGTRAP];

/// Why a child gave no answer.
#[derive(Debug)]
pub(crate) enum Failure {
    /// The system gave no process, or no pipe.
    System(io::Error),
    /// It ended early. The status is unknown if the host has collected it.
    Ended(Option<ExitStatus>),
}

/// The child's way back to its parent.
pub(crate) struct Answer(PipeWriter);

impl Answer {
    /// Sends `bytes` and ends the child.
    pub(crate) fn send(&self, bytes: &[u8]) -> ! {
        let mut pipe = &self.0;
        let sent = pipe.write_all(&bytes.len().to_ne_bytes()).and_then(|()| pipe.write_all(bytes));
        end(sent.is_err().into())
    }
}

/// Runs `work` in a child, where it must end with [`Answer::send`]. Nothing that it changes reaches this process.
pub(crate) fn run(work: impl FnOnce(Answer)) -> Result<Vec<u8>, Failure> {
    let mut patience = FIRST_PATIENCE;
    loop {
        let (reader, writer) = io::pipe().map_err(Failure::System)?;
        let Some(child) = fork(&writer).map_err(Failure::System)? else {
            _ = catch_unwind(AssertUnwindSafe(|| work(Answer(writer))));
            end(1)
        };
        drop(writer);
        if child.comes_to_end(&reader, patience) {
            let answer = receive(reader);
            let status = child.wait();
            return answer.map_err(|_| Failure::Ended(status));
        }
        child.kill();
        patience = patience.saturating_mul(2);
    }
}

fn receive(mut reader: PipeReader) -> io::Result<Vec<u8>> {
    let mut len = [0; size_of::<usize>()];
    reader.read_exact(&mut len)?;
    let mut bytes = vec![0; usize::from_ne_bytes(len)];
    reader.read_exact(&mut bytes).map(|()| bytes)
}

/// Ends the child without running the host's exit handlers, or writing out its buffers a second time.
fn end(status: c_int) -> ! {
    // SAFETY: `_exit` has no precondition.
    unsafe { libc::_exit(status) }
}

/// Returns the child in the parent, and `None` in the child, which keeps `pipe` open.
fn fork(pipe: &PipeWriter) -> io::Result<Option<Child>> {
    // SAFETY: The sets are valid, and this thread gets its mask back. The child never leaves `run`, and `run` deals
    // with the locks that it inherits.
    unsafe {
        let mut all = mem::zeroed();
        let mut earlier = mem::zeroed();
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut earlier);
        let parent = libc::getpid();
        let id = libc::fork();
        if id == 0 {
            leave_host(parent, pipe);
            return Ok(None);
        }
        let child = if id < 0 { Err(io::Error::last_os_error()) } else { Ok(Some(Child(id))) };
        libc::pthread_sigmask(libc::SIG_SETMASK, &earlier, ptr::null_mut());
        child
    }
}

/// Gives up the host's handlers and files, and ties the child's life to its parent's.
///
/// # Safety
/// This is a child that uses none of the files that it has inherited, but for `pipe` and the standard streams.
unsafe fn leave_host(parent: libc::pid_t, pipe: &PipeWriter) {
    extern "C" fn on_exit() {
        end(1)
    }
    // SAFETY: The calls take only numbers, a valid set, and a function of the right type.
    unsafe {
        let mut crashes = mem::zeroed();
        libc::sigemptyset(&mut crashes);
        for signal in CRASHES {
            libc::signal(signal, libc::SIG_DFL);
            libc::sigaddset(&mut crashes, signal);
        }
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &crashes, ptr::null_mut());
        #[cfg(target_os = "linux")]
        {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            // A core file would be as large as the host.
            libc::prctl(libc::PR_SET_DUMPABLE, 0 as libc::c_ulong);
            let kept = pipe.as_raw_fd();
            libc::syscall(libc::SYS_close_range, 3, (kept - 1).max(2), 0);
            libc::syscall(libc::SYS_close_range, (kept + 1).max(3), c_int::MAX, 0);
        }
        if libc::getppid() != parent {
            end(1);
        }
        libc::atexit(on_exit);
    }
}

struct Child(libc::pid_t);

impl Child {
    /// Waits until the child answers or ends. False if it first stands still for `patience` milliseconds.
    fn comes_to_end(&self, reader: &PipeReader, patience: c_int) -> bool {
        let mut used = None;
        let mut last_look = Instant::now();
        loop {
            let mut pipe = libc::pollfd { fd: reader.as_raw_fd(), events: libc::POLLIN, revents: 0 };
            // SAFETY: The call only writes `pipe`.
            if unsafe { libc::poll(&mut pipe, 1, patience) } > 0 {
                return true;
            }
            // A signal ends the wait early.
            if last_look.elapsed().as_millis() < patience as u128 {
                continue;
            }
            last_look = Instant::now();
            let now = self.processor_time();
            if now.is_some() && mem::replace(&mut used, now) == now {
                return false;
            }
        }
    }

    /// In seconds and nanoseconds.
    fn processor_time(&self) -> Option<(libc::time_t, libc::c_long)> {
        let mut clock = 0;
        // SAFETY: Zero bytes are a valid time, and the calls only write `clock` and `time`.
        unsafe {
            let mut time: libc::timespec = mem::zeroed();
            let is_known =
                libc::clock_getcpuclockid(self.0, &mut clock) == 0 && libc::clock_gettime(clock, &mut time) == 0;
            is_known.then_some((time.tv_sec, time.tv_nsec))
        }
    }

    fn wait(self) -> Option<ExitStatus> {
        let mut status = 0;
        // SAFETY: The call only writes `status`.
        while unsafe { libc::waitpid(self.0, &mut status, 0) } < 0 {
            if io::Error::last_os_error().kind() != io::ErrorKind::Interrupted {
                return None;
            }
        }
        Some(ExitStatus::from_raw(status))
    }

    fn kill(self) {
        // SAFETY: The id is still this child's, whose clock has just been read.
        unsafe { libc::kill(self.0, libc::SIGKILL) };
        self.wait();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Barrier, Mutex};
    use std::thread;
    use std::time::Duration;

    #[test]
    fn a_lock_of_another_thread_does_not_hang_the_child() {
        let lock = Mutex::new(7);
        let is_held = Barrier::new(2);
        thread::scope(|scope| {
            scope.spawn(|| {
                let _held = lock.lock();
                is_held.wait();
                thread::sleep(Duration::from_millis(200));
            });
            is_held.wait();
            assert_eq!(super::run(|answer| answer.send(&[*lock.lock().unwrap()])).unwrap(), [7]);
        });
    }
}
