//! Living within a limit on the address space.
#![allow(unsafe_code)]

/// The C library reserves 64 MiB for each thread that allocates, which on many cores uses up such a limit. Under one,
/// this has all threads share a heap.
pub(crate) fn fit_address_limit() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: The first call only writes `limit`, and the second takes only numbers.
    unsafe {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        if libc::getrlimit(libc::RLIMIT_AS, &mut limit) == 0 && limit.rlim_cur != libc::RLIM_INFINITY {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
    }
}
