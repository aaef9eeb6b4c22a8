//! Room for LLVM's recursion over long chains of values and of debug info.
#![allow(unsafe_code)]

use std::ptr;

/// The sizes to choose from. Only the pages that are touched are backed by memory.
const SIZES: [usize; 3] = [512 << 20, 64 << 20, 8 << 20];

/// Runs `work` on this thread, on a large stack that is freed afterwards.
pub(crate) fn with_room<T>(work: impl FnOnce() -> T) -> T {
    // Under a limit on the address space, most of what is left stays with the heap.
    match SIZES.into_iter().find(|size| can_map(4 * size)) {
        Some(size) => stacker::maybe_grow(size / 2, size, work),
        None => work(),
    }
}

fn can_map(size: usize) -> bool {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: The mapping is a new one, and nothing uses it.
    unsafe {
        let mapped = libc::mmap(ptr::null_mut(), size, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0);
        mapped != libc::MAP_FAILED && libc::munmap(mapped, size) == 0
    }
}
