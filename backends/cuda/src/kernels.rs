//! Loads binaries, and launches their kernels.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::sync::{Mutex, PoisonError};
use std::{mem, ptr};

use cudarc::driver::sys::{self, CUfunction, CUfunction_attribute, CUjit_option, CUmodule, CUstream};

use crate::driver::{self, call, check, fail};
use crate::{Symbols, symbols};

pub(crate) const SYMBOLS: Symbols = symbols! {
    "mgpuModuleLoad" => load,
    "mgpuModuleLoadJIT" => load_text,
    "mgpuModuleUnload" => unload,
    "mgpuModuleGetFunction" => find_kernel,
    "mgpuLaunchKernel" => launch,
    "mgpuLaunchClusterKernel" => launch_clusters,
};

/// A binary, which each device loads when it first needs it.
struct Binary {
    /// A constant of the program.
    image: *const c_void,
    /// How hard the driver optimises PTX.
    level: Option<usize>,
    loaded: Mutex<BTreeMap<i32, CUmodule>>,
}

impl Binary {
    fn load(&self) -> CUmodule {
        let mut module = ptr::null_mut();
        let mut log = vec![0u8; 1 << 14];
        let mut options = [
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER,
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
            CUjit_option::CU_JIT_OPTIMIZATION_LEVEL,
        ];
        let [room, level] = [log.len() - 1, self.level.unwrap_or(0)].map(ptr::without_provenance_mut);
        let mut values = [log.as_mut_ptr().cast(), room, level];
        let count = 2 + u32::from(self.level.is_some());
        // SAFETY: The image lives as long as the program, each option has a value, and the log has the stated room.
        let status = unsafe {
            sys::cuModuleLoadDataEx(&mut module, self.image, count, options.as_mut_ptr(), values.as_mut_ptr())
        };
        if let Err(error) = status.result() {
            let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
            fail(format!("CUDA cannot load a 'gpu.binary': {}\n{log}", driver::describe(error)).trim_end());
        }
        module
    }
}

fn new_binary(image: *const c_void, level: Option<usize>) -> *mut Binary {
    Box::into_raw(Box::new(Binary { image, level, loaded: Mutex::default() }))
}

extern "C" fn load(image: *const c_void, _bytes: usize) -> *mut Binary {
    new_binary(image, None)
}

extern "C" fn load_text(ptx: *const c_void, level: u32) -> *mut Binary {
    new_binary(ptx, Some(level as usize))
}

unsafe extern "C" fn unload(binary: *mut Binary) {
    // SAFETY: The program passes what `new_binary` gave it, once.
    let loaded = unsafe { Box::from_raw(binary) }.loaded.into_inner().unwrap_or_else(PoisonError::into_inner);
    for (device, module) in loaded {
        driver::enter_device(device);
        // SAFETY: The module was loaded in this context.
        check("unload a 'gpu.binary'", unsafe { sys::cuModuleUnload(module) });
    }
}

unsafe extern "C" fn find_kernel(binary: *const Binary, name: *const c_char) -> CUfunction {
    // SAFETY: The program passes a binary that it has not unloaded, and a C string.
    let (binary, shown) = unsafe { (&*binary, CStr::from_ptr(name).to_string_lossy()) };
    let mut loaded = binary.loaded.lock().unwrap_or_else(PoisonError::into_inner);
    let module = *loaded.entry(driver::enter()).or_insert_with(|| binary.load());
    let mut kernel = ptr::null_mut();
    call!(format_args!("find the kernel @{shown}"), cuModuleGetFunction(&mut kernel, module, name));
    kernel
}

/// The sizes as the driver takes them, unless there is no thread to run. It also lets `kernel` have its shared memory.
unsafe fn prepare<const N: usize>(kernel: CUfunction, sizes: [i64; N], shared_bytes: i32) -> Option<[u32; N]> {
    let narrow =
        |size| u32::try_from(size).unwrap_or_else(|_| fail(format_args!("a launch cannot have the size {size}")));
    if shared_bytes != 0 {
        let limit = CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        let action = format_args!("give a kernel {shared_bytes} bytes of dynamic shared memory");
        call!(action, cuFuncSetAttribute(kernel, limit, shared_bytes));
    }
    Some(sizes.map(narrow)).filter(|sizes| !sizes.contains(&0))
}

#[rustfmt::skip]
unsafe extern "C" fn launch(
    kernel: CUfunction, gx: i64, gy: i64, gz: i64, bx: i64, by: i64, bz: i64, shared_bytes: i32, stream: CUstream,
    arguments: *mut *mut c_void, extra: *mut *mut c_void, _argument_count: usize,
) {
    // SAFETY: The program passes a live kernel.
    let Some([gx, gy, gz, bx, by, bz]) = (unsafe { prepare(kernel, [gx, gy, gz, bx, by, bz], shared_bytes) }) else {
        return };
    let action = format_args!("launch {gx}x{gy}x{gz} blocks of {bx}x{by}x{bz} threads");
    call!(action, cuLaunchKernel(kernel, gx, gy, gz, bx, by, bz, shared_bytes as u32, stream, arguments, extra));
}

#[rustfmt::skip]
unsafe extern "C" fn launch_clusters(
    kernel: CUfunction, x: i64, y: i64, z: i64, gx: i64, gy: i64, gz: i64, bx: i64, by: i64, bz: i64, shared_bytes: i32,
    stream: CUstream, arguments: *mut *mut c_void, extra: *mut *mut c_void,
) {
    driver::require("cuLaunchKernelEx").unwrap_or_else(|error| fail(error));
    // SAFETY: The program passes a live kernel.
    let sizes = unsafe { prepare(kernel, [x, y, z, gx, gy, gz, bx, by, bz], shared_bytes) };
    let Some([x, y, z, gx, gy, gz, bx, by, bz]) = sizes else { return };
    // SAFETY: Zero bytes are the attribute that the driver ignores.
    let mut cluster: sys::CUlaunchAttribute = unsafe { mem::zeroed() };
    cluster.id = sys::CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    cluster.value.clusterDim = sys::CUlaunchAttributeValue_union__bindgen_ty_1 { x, y, z };
    let config = sys::CUlaunchConfig {
        gridDimX: gx, gridDimY: gy, gridDimZ: gz, blockDimX: bx, blockDimY: by, blockDimZ: bz,
        sharedMemBytes: shared_bytes as u32, hStream: stream, attrs: &mut cluster, numAttrs: 1,
    };
    let action = format_args!("launch {gx}x{gy}x{gz} blocks of {bx}x{by}x{bz} threads in clusters of {x}x{y}x{z}");
    call!(action, cuLaunchKernelEx(&config, kernel, arguments, extra));
}
