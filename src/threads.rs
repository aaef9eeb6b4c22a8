//! Working without a thread pool.

/// Makes the calling thread do all of Tessir's work itself from now on, so that it never starts rayon's global pool.
///
/// The thread becomes a rayon pool of one for the rest of its life, for other users of rayon too, and a few kilobytes
/// are never freed. A thread that already belongs to a pool stays there, and the result is `false`.
///
/// Without this call, work goes to the pool that the calling thread belongs to, or else to the global one.
///
/// ```
/// assert!(tessir::stay_on_this_thread());
/// assert_eq!(tessir::rayon::current_num_threads(), 1);
/// ```
pub fn stay_on_this_thread() -> bool {
    // Dropping the pool would end it.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().map(std::mem::forget).is_ok()
}
