//! Allocating, copying and sorting.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::{ptr, slice};

use crate::Symbol;
use crate::memref::{Descriptor, MemRef, Unranked};

pub(crate) const SYMBOLS: &[Symbol] = symbols! {
    "memrefCopy" => copy,
    "mlirAlloc" => libc::malloc,
    "mlirAlignedAlloc" => aligned_alloc,
    "mlirFree" => libc::free,
    "mlirAlignedFree" => libc::free,
    // `--finalize-memref-to-llvm=use-generic-functions` calls these three.
    "_mlir_memref_to_llvm_alloc" => libc::malloc,
    "_mlir_memref_to_llvm_aligned_alloc" => aligned_alloc,
    "_mlir_memref_to_llvm_free" => libc::free,
    "_mlir_ciface_stdSortI64" => sort_i64,
    "_mlir_ciface_stdSortF32" => sort_f32,
    "_mlir_ciface_stdSortF64" => sort_f64,
};

extern "C" fn aligned_alloc(alignment: usize, size: usize) -> *mut c_void {
    let mut memory = ptr::null_mut();
    // SAFETY: The call writes only `memory`, and leaves it null on failure.
    unsafe { libc::posix_memalign(&mut memory, alignment.max(size_of::<usize>()), size) };
    memory
}

unsafe extern "C" fn copy(element_size: i64, source: *const Unranked<u8>, target: *const Unranked<u8>) {
    // SAFETY: The program passes two live memrefs of one shape, with elements of this size.
    unsafe { copy_rows(element_size, &MemRef::unranked(source), &MemRef::unranked(target)) }
}

/// Offsets and strides count elements of `element_size` bytes, although the views are typed as bytes.
unsafe fn copy_rows(element_size: i64, source: &MemRef<'_, u8>, target: &MemRef<'_, u8>) {
    let run = match (source.sizes(), source.strides(), target.strides()) {
        ([], ..) => 1,
        (&[size], [1], [1]) if size > 0 => size,
        _ => {
            for (source, target) in source.rows().zip(target.rows()) {
                // SAFETY: Rows of the memrefs meet the same contract as the memrefs.
                unsafe { copy_rows(element_size, &source, &target) };
            }
            return;
        }
    };
    let from = source.address(source.offset() * element_size);
    let to = target.address(target.offset() * element_size);
    // SAFETY: Both memrefs hold `run` adjacent elements at their offsets.
    unsafe { ptr::copy(from, to, (run * element_size) as usize) };
}

/// The first `count` elements of a memref of rank one.
///
/// # Safety
/// The memref is live, aligned and contiguous, and has that many elements.
unsafe fn prefix<'a, T>(count: usize, descriptor: *const Descriptor<T>) -> &'a mut [T] {
    if count == 0 {
        return &mut [];
    }
    // SAFETY: The caller vouches for it.
    unsafe {
        let memref = MemRef::ranked(1, descriptor);
        slice::from_raw_parts_mut(memref.address(memref.offset()), count)
    }
}

macro_rules! sorts {
    ($($name:ident: $type:ty, $order:ident;)*) => {$(
        unsafe extern "C" fn $name(count: usize, descriptor: *const Descriptor<$type>) {
            // SAFETY: The program passes a contiguous memref of at least `count` elements.
            unsafe { prefix(count, descriptor) }.sort_unstable_by(<$type>::$order);
        }
    )*};
}
sorts! {
    sort_i64: i64, cmp;
    sort_f32: f32, total_cmp;
    sort_f64: f64, total_cmp;
}
