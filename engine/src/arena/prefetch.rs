//! Asking for small bodies before work reaches them.
//!
//! A body is a few separate allocations, each found through the one before. In a file of many small functions, waiting
//! for those takes longer than the work on them. So a loop over siblings asks for one more step of each of the next
//! few.
#![allow(unsafe_code)]

use super::Body;

const CACHE_LINE: usize = 64;
/// Longer tables are left to the processor, which notices a read in order.
const MOST_LINES: usize = 8;

#[inline]
fn request<T>(items: &[T]) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of_val(items).min(MOST_LINES * CACHE_LINE + 1)).step_by(CACHE_LINE) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: a prefetch is only a hint, which reads nothing, and every x86-64 processor has it.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(items.as_ptr().cast::<i8>().wrapping_add(offset)) };
    }
    _ = items;
}

impl Body {
    #[inline]
    fn request_tables(&self) {
        request(self.ops.rows());
        request(self.blocks.rows());
        request(self.regions.rows());
        request(self.values.rows());
        request(&self.uses.items);
        request(&self.props.items);
        request(&self.controls);
        request(&self.args);
    }

    /// As [`Self::prefetch`], for work that looks only at the bodies' regions and first blocks.
    #[inline]
    pub(crate) fn prefetch_outline<'a>(upcoming: impl Fn(usize) -> Option<&'a Body>) {
        if let Some(body) = upcoming(12) {
            request(std::slice::from_ref(body));
        }
        if let Some(body) = upcoming(6) {
            request(&body.regions.rows()[..body.regions.len().min(1)]);
            request(&body.blocks.rows()[..body.blocks.len().min(1)]);
        }
    }

    /// Asks for the bodies that work will reach next. `upcoming(n)` is the one `n` steps after the current one.
    #[inline]
    pub(crate) fn prefetch<'a>(upcoming: impl Fn(usize) -> Option<&'a Body>) {
        let nested = |ahead| upcoming(ahead).into_iter().flat_map(|body| body.children().take(2));
        upcoming(5).into_iter().chain(nested(3)).for_each(|body| request(std::slice::from_ref(body)));
        upcoming(4).into_iter().chain(nested(2)).for_each(Body::request_tables);
    }
}
