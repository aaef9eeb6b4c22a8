//! The memory for the buffers of kernels.
//!
//! Compiled code has a *keeper*: a word that holds an arena between calls, so that no call but the first pays for fresh
//! pages. Calls on other threads at the same time find it empty, and get arenas of their own.
#![allow(unsafe_code)]

use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

use memmap2::{MmapMut, MmapOptions};

use crate::Symbol;

pub(crate) const SYMBOLS: &[Symbol] = symbols!["tessirTakeArena" => take, "tessirKeepArena" => keep];

/// The bytes before an arena, which hold the map of its pages. It keeps the arena aligned to a line of the cache.
const HEADER: usize = 64;
/// From this size on, huge pages save more faults and misses than they cost to clear.
#[cfg(target_os = "linux")]
const HUGE: usize = 4 << 20;

const _: () = assert!(size_of::<MmapMut>() <= HEADER);

/// # Safety
/// `arena` is null, or comes from [`take`] and is not used again.
unsafe fn pages_of(arena: *mut u8) -> Option<MmapMut> {
    // SAFETY: `take` has written the map there.
    (!arena.is_null()).then(|| unsafe { arena.sub(HEADER).cast::<MmapMut>().read() })
}

fn fresh_pages(len: usize) -> MmapMut {
    let pages = MmapOptions::new().len(len).map_anon().unwrap_or_else(|error| {
        eprintln!("the tensors of the program need {len} bytes, which the system does not give: {error}");
        std::process::abort()
    });
    #[cfg(target_os = "linux")]
    if len >= HUGE {
        // Small pages do as well where the system has no others.
        _ = pages.advise(memmap2::Advice::HugePage);
    }
    pages
}

/// An arena of at least `bytes`: that of `keeper` if it is large enough.
///
/// # Safety
/// Only [`keep`] has written `keeper`.
unsafe extern "C" fn take(keeper: &AtomicPtr<u8>, bytes: usize) -> *mut u8 {
    let len = bytes.saturating_add(HEADER);
    // SAFETY: The swap makes this the only owner.
    let kept = unsafe { pages_of(keeper.swap(ptr::null_mut(), Ordering::AcqRel)) };
    let mut pages = kept.filter(|pages| pages.len() >= len).unwrap_or_else(|| fresh_pages(len));
    let start = pages.as_mut_ptr();
    // SAFETY: The pages are aligned, and have room for the header.
    unsafe {
        start.cast::<MmapMut>().write(pages);
        start.add(HEADER)
    }
}

/// Gives `arena` to `keeper`, and frees what that held. The arena may be null.
///
/// # Safety
/// As for [`take`], and `arena` comes from that.
unsafe extern "C" fn keep(keeper: &AtomicPtr<u8>, arena: *mut u8) {
    // SAFETY: The swap makes this the only owner.
    drop(unsafe { pages_of(keeper.swap(arena, Ordering::AcqRel)) });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_arena_is_reused_unless_it_is_in_use_or_too_small() {
        let keeper = AtomicPtr::default();
        // SAFETY: Each arena comes from `take`, and is written within its size.
        unsafe {
            let first = take(&keeper, 100);
            let second = take(&keeper, 100);
            assert_ne!(first, second);
            first.write(7);
            keep(&keeper, second);
            keep(&keeper, first);
            assert_eq!(take(&keeper, 50).read(), 7);
            keep(&keeper, first);
            let large = take(&keeper, 1 << 20);
            assert_eq!((large.read(), large.add((1 << 20) - 1).read()), (0, 0));
            keep(&keeper, large);
            keep(&keeper, ptr::null_mut());
        }
    }
}
