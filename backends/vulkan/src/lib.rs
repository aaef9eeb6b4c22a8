//! Runs kernels on a Vulkan device. The loader is opened at run time, so building needs no Vulkan package.
//!
//! [`Device::dispatch`] runs a SPIR-V binary on buffers. [`Runtime::attach`] compiles the kernels of a program with
//! `gpu.launch`, and leaves a CPU program that launches them.

mod driver;
mod error;
mod program;

pub use driver::Device;
pub use error::Error;
pub use program::Runtime;
