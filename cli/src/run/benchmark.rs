//! `--benchmark`: the time to compile, and that of a call.

use std::io::{self, Write};
use std::time::Instant;

use crate::common::Failure;

/// Gives what `call` does. With `runs`, calls it that often, and prints the time since `start` and the median call's.
pub(super) fn repeat<T>(
    runs: Option<u32>,
    start: Instant,
    mut call: impl FnMut() -> Result<T, Failure>,
) -> Result<T, Failure> {
    let Some(runs) = runs else { return call() };
    let compile = start.elapsed().as_secs_f64();
    let mut times = Vec::new();
    let result = loop {
        let start = Instant::now();
        let result = call()?;
        times.push(start.elapsed());
        if times.len() >= runs as usize {
            break result;
        }
        if times.len() == 1 {
            super::profile::forget_first_call();
        }
    };
    times.sort_unstable();
    let median = (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2;
    write!(io::stderr(), "compile: {compile:.6} s\nrun: {:.9} s\n", median.as_secs_f64())?;
    Ok(result)
}
