//! `--profile`: a table of the kernels, the slowest first.

use std::cmp::Reverse;
use std::io::{self, Write};
use std::time::Duration;

use tessir::llvm::jit::take_profile;

/// The first of several calls pays for the pages of the arena.
pub(super) fn forget_first_call() {
    take_profile();
}

/// Prints the mean time of each kernel over the `calls` of the entry point but the first, if that `is_wanted`.
pub(super) fn print(is_wanted: bool, calls: Option<u32>) -> io::Result<()> {
    if !is_wanted {
        return Ok(());
    }
    let mut rows = take_profile();
    rows.sort_by_key(|row| Reverse(row.time));
    let total: Duration = rows.iter().map(|row| row.time).sum();
    let milliseconds =
        |time: Duration| time.as_secs_f64() * 1e3 / f64::from(calls.map_or(1, |calls| (calls - 1).max(1)));
    let width = rows.iter().map(|row| row.kernel.len()).max().unwrap_or(0);
    let out = &mut io::stderr().lock();
    writeln!(out, "{:>9} {:>6} {:>8}  {:width$}  location", "ms", "share", "GFLOP/s", "kernel")?;
    for row in &rows {
        let share = 100.0 * row.time.div_duration_f64(total);
        let rate = row.operations as f64 / row.time.as_nanos().max(1) as f64;
        writeln!(out, "{:9.3} {share:5.1}% {rate:8.1}  {:width$}  {}", milliseconds(row.time), row.kernel, row.place)?;
    }
    writeln!(out, "{:9.3} in {} kernels", milliseconds(total), rows.len())
}
