//! `verifyMemRefF32` and its kin, which count the elements in which two memrefs differ.
//!
//! Every helper's contract is that its arguments describe live memrefs of the element type in its name.
#![allow(unsafe_code)]

use crate::Symbol;
use crate::element::{Complex, Element};
use crate::memref::{Descriptor, MemRef, Unranked};
use crate::small_float::{BF16, F16};
use crate::stdio::Stream;

/// Differences after this many are counted but not printed.
const PRINT_LIMIT: i64 = 10;

macro_rules! for_elements {
    ($($suffix:literal: $type:ty),*) => {
        &[$(symbols! {
            concat!("verifyMemRef", $suffix) => by_rank::<$type>,
            concat!("_mlir_ciface_verifyMemRef", $suffix) => by_pointer::<$type>,
        }),*]
    };
}

pub(crate) const SYMBOLS: &[&[Symbol]] = crate::element::with_suffixes!(for_elements);

unsafe extern "C" fn by_rank<T: Element>(
    rank: i64,
    actual: *const Descriptor<T>,
    expected: *const Descriptor<T>,
) -> i64 {
    // SAFETY: This is the module's contract.
    unsafe { verify(&MemRef::ranked(rank, actual), &MemRef::ranked(rank, expected)) }
}

unsafe extern "C" fn by_pointer<T: Element>(actual: *const Unranked<T>, expected: *const Unranked<T>) -> i64 {
    // SAFETY: This is the module's contract.
    unsafe { verify(&MemRef::unranked(actual), &MemRef::unranked(expected)) }
}

/// Returns the number of differences, or -1 if the layouts differ.
fn verify<T: Element>(actual: &MemRef<'_, T>, expected: &MemRef<'_, T>) -> i64 {
    let same_start = actual.sizes().is_empty() || actual.offset() == expected.offset();
    if !same_start || actual.sizes() != expected.sizes() || actual.strides() != expected.strides() {
        actual.print_layout(Stream::Error);
        expected.print_layout(Stream::Error);
        return -1;
    }
    let mut differences = 0;
    compare(actual, expected, &mut differences);
    differences
}

fn compare<T: Element>(actual: &MemRef<'_, T>, expected: &MemRef<'_, T>, differences: &mut i64) {
    if let (Some(got), Some(wanted)) = (actual.scalar(), expected.scalar())
        && !got.matches(wanted)
    {
        if *differences < PRINT_LIMIT {
            got.print(Stream::Error);
            Stream::Error.text(" != ");
            wanted.print(Stream::Error);
            writeln!(Stream::Error, " offset = {}", actual.offset());
        }
        *differences += 1;
    }
    for (actual, expected) in actual.rows().zip(expected.rows()) {
        compare(&actual, &expected, differences);
    }
}
