//! Runs the units of a kernel on the threads of the current rayon pool.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_void};
use std::time::Instant;

use rayon::prelude::*;

use crate::Symbol;

pub(crate) const SYMBOLS: &[Symbol] = symbols!["tessirLaunch" => launch, "tessirLaunchProfiled" => launch_profiled];

/// With this many parts for each thread, one that falls behind holds the others up only briefly.
const PARTS_PER_THREAD: i64 = 16;

/// Runs the units from `first` to before `end`.
type Kernel = unsafe extern "C" fn(arguments: *const c_void, first: i64, end: i64);

/// Runs `units` units of `kernel`, in at most `shares` parts.
///
/// # Safety
/// `kernel` is sound for `arguments`, also while other threads run other units.
unsafe extern "C" fn launch(kernel: Kernel, arguments: *const c_void, units: i64, shares: i64) {
    let arguments = arguments.expose_provenance();
    // SAFETY: The caller vouches for any range of units.
    let run = |first, end| unsafe { kernel(std::ptr::with_exposed_provenance(arguments), first, end) };
    let wanted = units.min(shares);
    let threads = if wanted > 1 { rayon::current_num_threads() as i64 } else { 1 };
    if threads == 1 {
        return run(0, units);
    }
    let parts = wanted.min(threads * PARTS_PER_THREAD);
    let start = |part: usize| (i128::from(units) * part as i128 / i128::from(parts)) as i64;
    (0..parts as usize).into_par_iter().with_max_len(1).for_each(|part| run(start(part), start(part + 1)));
}

/// As [`launch`], and adds the time to the profile.
///
/// # Safety
/// As for [`launch`], and `label` is a C string.
unsafe extern "C" fn launch_profiled(
    kernel: Kernel,
    arguments: *const c_void,
    units: i64,
    shares: i64,
    label: *const c_char,
    operations: i64,
) {
    let start = Instant::now();
    // SAFETY: The caller vouches for both.
    let label = unsafe {
        launch(kernel, arguments, units, shares);
        CStr::from_ptr(label)
    };
    crate::profile::record(label, start.elapsed(), operations as u64);
}
