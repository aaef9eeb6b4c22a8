//! Shares out many small jobs in batches whose bounds follow from the jobs' sizes alone, so that nothing depends on the
//! number of threads.

use rayon::prelude::*;

/// A batch is this share of all work, within [`BATCH_BYTES`].
const BATCHES: usize = 256;
const BATCH_BYTES: std::ops::RangeInclusive<usize> = 48 << 10..=512 << 10;

/// What `work` gives for each batch of `jobs`, in order, or any one error. `size` is in bytes of text.
pub(crate) fn map<'j, J: Sync, R: Send, E: Send>(
    jobs: &'j [J],
    size: impl Fn(&J) -> usize,
    work: impl Fn(&'j [J]) -> Result<R, E> + Sync + Send,
) -> Result<Vec<R>, E> {
    if jobs.is_empty() {
        return Ok(Vec::new());
    }
    let full = (jobs.iter().map(&size).sum::<usize>() / BATCHES).clamp(*BATCH_BYTES.start(), *BATCH_BYTES.end());
    let mut bytes = 0;
    let is_full = |job: &J| {
        bytes = if bytes >= full { size(job) } else { bytes + size(job) };
        bytes >= full
    };
    let batches: Vec<&[J]> = jobs.split_inclusive(is_full).collect();
    match batches.len() {
        1 => batches.into_iter().map(work).collect(),
        _ => batches.into_par_iter().with_max_len(1).map(work).collect(),
    }
}
