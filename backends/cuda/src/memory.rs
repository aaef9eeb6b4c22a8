//! Device memory, copies, and host memory that kernels can reach.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ops::Range;
use std::slice;

use cudarc::driver::sys::{CUdeviceptr, CUmemAttach_flags, CUstream};

use crate::driver::call;
use crate::streams::finish_stream;
use crate::{Symbols, registered, symbols};

pub(crate) const SYMBOLS: Symbols = symbols! {
    "mgpuMemAlloc" => allocate,
    "mgpuMemFree" => free,
    "mgpuMemcpy" => copy,
    "mgpuMemset16" => fill_halves,
    "mgpuMemset32" => fill_words,
    "mgpuMemHostRegisterMemRef" => register,
    "mgpuMemHostUnregisterMemRef" => unregister,
};

extern "C" fn allocate(bytes: usize, _: CUstream, is_shared: u8) -> CUdeviceptr {
    let mut address = 0;
    let action = format_args!("allocate {bytes} bytes");
    match (bytes, is_shared) {
        (0, _) => {}
        (_, 0) => call!(action, cuMemAlloc_v2(&mut address, bytes)),
        _ => call!(action, cuMemAllocManaged(&mut address, bytes, CUmemAttach_flags::CU_MEM_ATTACH_GLOBAL as u32)),
    }
    address
}

unsafe extern "C" fn free(address: CUdeviceptr, stream: CUstream) {
    if address != 0 {
        // SAFETY: The program passes a live stream, whose earlier work may still use the memory.
        unsafe { finish_stream(stream) };
        call!("free memory", cuMemFree_v2(address));
    }
}

unsafe extern "C" fn copy(to: CUdeviceptr, from: CUdeviceptr, bytes: usize, stream: CUstream) {
    if bytes > 0 {
        call!(format_args!("copy {bytes} bytes"), cuMemcpyAsync(to, from, bytes, stream));
    }
}

unsafe extern "C" fn fill_halves(to: CUdeviceptr, bits: u32, count: usize, stream: CUstream) {
    // The caller passes an `i16` without extending it, so the upper bits are arbitrary.
    if count > 0 {
        call!("fill memory", cuMemsetD16Async(to, bits as u16, count, stream));
    }
}

unsafe extern "C" fn fill_words(to: CUdeviceptr, bits: u32, count: usize, stream: CUstream) {
    if count > 0 {
        call!("fill memory", cuMemsetD32Async(to, bits, count, stream));
    }
}

/// The start of a ranked memref's descriptor. The sizes follow it, and then the strides.
#[repr(C)]
struct Descriptor {
    allocated: *mut c_void,
    aligned: *mut c_void,
    offset: isize,
}

/// The addresses from the lowest element of a memref to the end of its highest, unless it is empty.
///
/// # Safety
/// `memref` describes a memref of this rank.
unsafe fn extent(rank: usize, memref: *const Descriptor, element_bytes: isize) -> Option<Range<usize>> {
    // SAFETY: The caller vouches for the header, and for the sizes and strides behind it.
    let (header, shape) = unsafe { (&*memref, slice::from_raw_parts(memref.add(1).cast::<isize>(), 2 * rank)) };
    let (sizes, strides) = shape.split_at(rank);
    let reaches = || sizes.iter().zip(strides).map(|(size, stride)| (size - 1) * stride);
    let lowest = reaches().filter(|&reach| reach < 0).sum::<isize>();
    let span = reaches().map(isize::abs).sum::<isize>();
    let start = header.aligned.wrapping_byte_offset((header.offset + lowest) * element_bytes);
    let start = start.expose_provenance();
    (!sizes.contains(&0)).then(|| start..start + ((span + 1) * element_bytes).unsigned_abs())
}

unsafe extern "C" fn register(rank: usize, memref: *const Descriptor, element_bytes: isize) {
    // SAFETY: The program passes the parts of an unranked memref.
    if let Some(span) = unsafe { extent(rank, memref, element_bytes) } {
        registered::add(span);
    }
}

unsafe extern "C" fn unregister(rank: usize, memref: *const Descriptor, element_bytes: isize) {
    // SAFETY: The program passes the parts of an unranked memref.
    if let Some(span) = unsafe { extent(rank, memref, element_bytes) } {
        registered::remove(span);
    }
}
