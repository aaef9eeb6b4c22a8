//! Loads the driver, keeps a context for each device, and reports failures.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::fmt::Display;
use std::io::{self, Write};
use std::ptr;
use std::sync::{Mutex, PoisonError};

use cudarc::driver::DriverError;
use cudarc::driver::sys::{self, CUdevice_attribute, CUresult};

use crate::{Symbols, symbols};

pub(crate) const SYMBOLS: Symbols = symbols! { "mgpuSetDefaultDevice" => set_device };

/// All that this crate calls, but for the launch of clusters. `cudarc` would panic at the first call of a missing one.
#[rustfmt::skip]
const NEEDED: &[&str] = &[
    "cuInit", "cuGetErrorName", "cuGetErrorString", "cuDeviceGet", "cuDeviceGetAttribute", "cuDevicePrimaryCtxRetain",
    "cuCtxSetCurrent", "cuModuleLoadDataEx", "cuModuleUnload", "cuModuleGetFunction", "cuFuncSetAttribute",
    "cuLaunchKernel", "cuStreamCreate", "cuStreamDestroy_v2", "cuStreamSynchronize", "cuStreamWaitEvent",
    "cuEventCreate", "cuEventDestroy_v2", "cuEventSynchronize", "cuEventRecord", "cuMemAlloc_v2", "cuMemAllocManaged",
    "cuMemFree_v2", "cuMemcpyAsync", "cuMemsetD16Async", "cuMemsetD32Async", "cuMemHostRegister_v2",
    "cuMemHostUnregister",
];

/// Why kernels cannot run on this machine.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system's loader found no driver.
    #[error("found no CUDA driver (libcuda.so.1); install NVIDIA's driver, or add its folder to LD_LIBRARY_PATH")]
    NoDriver,
    /// The driver lacks this function.
    #[error("the CUDA driver has no function {0}; install a later one")]
    OldDriver(&'static str),
    /// The driver did not start or has no device, and gave this reason.
    #[error("the CUDA driver has no device to run on: {0}")]
    NoDevice(String),
}

/// The loaded driver, which has a device.
#[derive(Debug)]
pub struct Driver {
    capability: u32,
}

thread_local! {
    static DEVICE: Cell<i32> = const { Cell::new(0) };
    static HAS_ENTERED: Cell<bool> = const { Cell::new(false) };
}

impl Driver {
    /// Loads and starts the driver. It stays loaded.
    ///
    /// # Errors
    /// If there is no driver or no device.
    pub fn open() -> Result<Self, Error> {
        // SAFETY: The system's CUDA driver is trusted to load.
        if !unsafe { sys::is_culib_present() } {
            return Err(Error::NoDriver);
        }
        NEEDED.iter().try_for_each(|name| require(name))?;
        let started = |status: CUresult| status.result().map_err(|error| Error::NoDevice(describe(error)));
        let mut device = 0;
        let mut major = 0;
        let mut minor = 0;
        // SAFETY: The driver has these functions, and each writes one integer.
        unsafe {
            use CUdevice_attribute::*;
            started(sys::cuInit(0))?;
            started(sys::cuDeviceGet(&mut device, 0))?;
            started(sys::cuDeviceGetAttribute(&mut major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device))?;
            started(sys::cuDeviceGetAttribute(&mut minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device))?;
        }
        Ok(Self { capability: (10 * major + minor).unsigned_abs() })
    }

    /// The first device's compute capability, as in a chip's name: 86 for `sm_86`.
    pub fn capability(&self) -> u32 {
        self.capability
    }
}

/// Checks that the driver, which is present, has the function `name`.
pub(crate) fn require(name: &'static str) -> Result<(), Error> {
    // SAFETY: The driver is trusted to load, and the address is not used.
    unsafe { sys::culib().get::<*const c_void>(name).map(drop).map_err(|_| Error::OldDriver(name)) }
}

pub(crate) fn describe(error: DriverError) -> String {
    let [name, text] =
        [error.error_name(), error.error_string()].map(|text| text.unwrap_or(c"unknown").to_string_lossy());
    let advice = match error.0 {
        CUresult::CUDA_ERROR_ILLEGAL_ADDRESS => {
            "; a kernel reaches only memory from `gpu.alloc` or `gpu.host_register`"
        }
        _ => "",
    };
    format!("{text} ({name}){advice}")
}

pub(crate) fn fail(message: impl Display) -> ! {
    _ = writeln!(io::stderr(), "error: {message}");
    std::process::exit(1)
}

/// `action` completes the sentence "CUDA cannot ...".
pub(crate) fn check(action: impl Display, status: CUresult) {
    status.result().unwrap_or_else(|error| fail(format_args!("CUDA cannot {action}: {}", describe(error))));
}

/// Makes the context of `device` this thread's. It is kept until the process ends.
pub(crate) fn enter_device(device: i32) {
    static CONTEXTS: Mutex<BTreeMap<i32, usize>> = Mutex::new(BTreeMap::new());
    let action = format_args!("use device {device}");
    let context = *CONTEXTS.lock().unwrap_or_else(PoisonError::into_inner).entry(device).or_insert_with(|| {
        let mut handle = 0;
        let mut context = ptr::null_mut();
        // SAFETY: The driver has started, and each call writes one handle.
        unsafe {
            check(action, sys::cuDeviceGet(&mut handle, device));
            check(action, sys::cuDevicePrimaryCtxRetain(&mut context, handle));
        }
        context.expose_provenance()
    });
    // SAFETY: The context is never released.
    check(action, unsafe { sys::cuCtxSetCurrent(ptr::with_exposed_provenance_mut(context)) });
}

/// Enters the thread's default device, and returns its number.
pub(crate) fn enter() -> i32 {
    enter_device(DEVICE.get());
    HAS_ENTERED.set(true);
    DEVICE.get()
}

/// Calls the driver on the thread's default device, with arguments from the program.
macro_rules! call {
    ($action:expr, $function:ident($($argument:expr),*)) => {{
        $crate::driver::enter();
        // SAFETY: The program passes handles and addresses that are live, as the caller of the JIT has vouched.
        $crate::driver::check($action, unsafe { cudarc::driver::sys::$function($($argument),*) })
    }};
}
pub(crate) use call;

extern "C" fn set_device(device: i32) {
    // A token may be the default stream, which from here on means that of another device.
    if device != DEVICE.get() && HAS_ENTERED.get() {
        call!("finish the work of a device", cuStreamSynchronize(ptr::null_mut()));
    }
    DEVICE.set(device);
    enter();
}
