//! Clocks.

use std::time::{Duration, SystemTime};

use crate::Symbol;

pub(crate) const SYMBOLS: &[Symbol] = symbols! {
    "rtclock" => seconds,
    "nanoTime" => nanoseconds,
    "_mlir_ciface_nanoTime" => nanoseconds,
};

fn since_epoch() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

extern "C" fn seconds() -> f64 {
    since_epoch().as_secs_f64()
}

extern "C" fn nanoseconds() -> i64 {
    since_epoch().as_nanos() as i64
}
