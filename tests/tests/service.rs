//! The example service keeps no memory for the modules that it has compiled. `TESSIR_MODULES=N` compiles more.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[allow(dead_code)]
#[path = "../../examples/service.rs"]
mod example;

static LIVE_BYTES: AtomicUsize = AtomicUsize::new(0);

/// Unlike `allocation-counter`, this counts for all threads.
struct Counting;

// SAFETY: Every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_BYTES.fetch_add(layout.size(), Relaxed);
        // SAFETY: The contract is the caller's.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size(), Relaxed);
        // SAFETY: The contract is the caller's.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn memory_stays_flat() {
    let count = std::env::var("TESSIR_MODULES").map_or(5000, |count| count.parse().unwrap());
    let service = example::Service::new(4);
    assert!(service.compile("func.func private @f()").unwrap().contains("llvm.func @f()"));
    assert!(service.compile("\n?").unwrap_err().starts_with("<string>:2:1: error: "));
    assert_eq!(service.serve(0..1000), 900);
    let warm = LIVE_BYTES.load(Relaxed);
    assert_eq!(service.serve(1000..1000 + count), count - count / 10);
    let after = LIVE_BYTES.load(Relaxed);
    println!("{warm} bytes after 1000 modules, and {after} after {count} more");
    assert!(after < warm + (32 << 10));
    assert!(tessir::rayon::ThreadPoolBuilder::new().build_global().is_ok(), "the global pool has started");
}
