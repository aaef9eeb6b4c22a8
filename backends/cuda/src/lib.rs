//! The `mgpu` functions that `--gpu-to-llvm` and `gpu.launch_func` call, on the CUDA driver.
//!
//! The driver is loaded at run time, so nothing of NVIDIA's is needed to build this crate. The functions cannot return
//! errors: when the driver fails, they say why on standard error and end the process with status 1.

mod driver;
mod kernels;
mod memory;
mod registered;
mod streams;

use std::ffi::c_void;

pub use driver::{Driver, Error};

/// Functions under their C names.
type Symbols = &'static [(&'static str, *const c_void)];

macro_rules! symbols {
    ($($name:literal => $function:expr),* $(,)?) => {
        &[$(($name, $function as *const std::ffi::c_void)),*]
    };
}
use symbols;

impl Driver {
    /// The C name and the address of each function, for a JIT.
    pub fn symbols(&self) -> Vec<(&'static str, *const c_void)> {
        [driver::SYMBOLS, kernels::SYMBOLS, memory::SYMBOLS, streams::SYMBOLS].concat()
    }
}
