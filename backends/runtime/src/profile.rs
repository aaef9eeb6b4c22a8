//! The times of the kernels that were compiled with the option `profile`.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

/// The launches of one kernel from one place.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct Measurement {
    /// What the kernel does, such as `product 64x512 over 784`.
    pub kernel: String,
    /// The file, line and column of the op that it comes from.
    pub place: String,
    /// How often it ran.
    pub launches: u64,
    /// The time of all launches.
    pub time: Duration,
    /// The operations of arithmetic in all launches. A call of a function such as `exp` counts as one.
    pub operations: u64,
}

static MEASUREMENTS: Mutex<BTreeMap<CString, Measurement>> = Mutex::new(BTreeMap::new());

/// `label` has the kernel and the place, with a tab between them.
pub(crate) fn record(label: &CStr, time: Duration, operations: u64) {
    let mut all = MEASUREMENTS.lock().unwrap_or_else(PoisonError::into_inner);
    let measurement = all.entry(label.into()).or_insert_with(|| {
        let label = label.to_string_lossy();
        let (kernel, place) = label.split_once('\t').unwrap_or((&label, ""));
        Measurement { kernel: kernel.into(), place: place.into(), ..Measurement::default() }
    });
    measurement.launches += 1;
    measurement.time += time;
    measurement.operations = measurement.operations.saturating_add(operations);
}

/// What has been measured in this process since the last call.
pub fn take_profile() -> Vec<Measurement> {
    std::mem::take(&mut *MEASUREMENTS.lock().unwrap_or_else(PoisonError::into_inner)).into_values().collect()
}
