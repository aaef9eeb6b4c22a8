//! Shares out many small jobs in batches whose bounds follow from the jobs' sizes alone, so that nothing depends on the
//! number of threads.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

/// A batch is this share of all work, within [`BATCH_BYTES`].
const BATCHES: usize = 256;
const BATCH_BYTES: std::ops::RangeInclusive<usize> = 48 << 10..=512 << 10;

/// How many of `total` bytes make a batch.
pub(crate) fn size(total: usize) -> usize {
    (total / BATCHES).clamp(*BATCH_BYTES.start(), *BATCH_BYTES.end())
}

/// `jobs` in batches. `bytes` is about the length of a job's text.
pub(crate) fn split<J>(jobs: &[J], bytes: impl Fn(&J) -> usize) -> Vec<&[J]> {
    let full = size(jobs.iter().map(&bytes).sum());
    let mut sum = 0;
    let is_full = |job: &J| {
        sum = if sum >= full { bytes(job) } else { sum + bytes(job) };
        sum >= full
    };
    jobs.split_inclusive(is_full).collect()
}

/// What `work` gives for each of `batches`, in order. For only one, no thread is woken.
pub(crate) fn map<B: Send, R: Send>(batches: Vec<B>, work: impl Fn(B) -> R + Sync + Send) -> Vec<R> {
    match batches.len() {
        ..=1 => batches.into_iter().map(work).collect(),
        _ => batches.into_par_iter().with_max_len(1).map(work).collect(),
    }
}

/// The working state that finished batches leave to later ones, with what it has cached. A thread gets back its own.
pub(crate) struct Pool<T>(Mutex<Vec<(Option<usize>, T)>>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Pool<T> {
    pub(crate) fn take(&self) -> Option<T> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let position = all.iter().position(|entry| entry.0 == rayon::current_thread_index())?;
        Some(all.swap_remove(position).1)
    }

    pub(crate) fn put(&self, state: T) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push((rayon::current_thread_index(), state));
    }
}
