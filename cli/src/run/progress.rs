//! On a terminal, says what a long compilation is doing.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// A shorter compilation shows nothing.
const PATIENCE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);
/// Goes to the start of the line, and erases it.
const ERASE: &str = "\r\x1b[K";

#[derive(Clone, Copy)]
pub(super) enum Stage {
    Lowering,
    Generating,
}

/// The line is erased when this is dropped.
pub(super) struct Progress(Option<(Sender<Stage>, JoinHandle<()>)>);

impl Progress {
    /// For a compilation that began at `start`.
    pub(super) fn start(start: Instant) -> Self {
        if !io::stderr().is_terminal() {
            return Self(None);
        }
        let (sender, stages) = mpsc::channel();
        let show = move || {
            let mut stage = Stage::Lowering;
            let mut is_shown = false;
            loop {
                match stages.recv_timeout(TICK) {
                    Ok(next) => stage = next,
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => break,
                }
                if start.elapsed() >= PATIENCE {
                    let work = match stage {
                        Stage::Lowering => "lowering",
                        Stage::Generating => "generating machine code",
                    };
                    _ = write!(io::stderr(), "{ERASE}compiling: {work}, {:.1} s", start.elapsed().as_secs_f64());
                    is_shown = true;
                }
            }
            if is_shown {
                _ = write!(io::stderr(), "{ERASE}");
            }
        };
        Self(thread::Builder::new().spawn(show).ok().map(|thread| (sender, thread)))
    }

    pub(super) fn enter(&self, stage: Stage) {
        if let Some((sender, _)) = &self.0 {
            _ = sender.send(stage);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            _ = thread.join();
        }
    }
}
