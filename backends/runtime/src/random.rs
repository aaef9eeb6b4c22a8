//! Seeded random numbers. A seed gives the sequence that MLIR's helpers give on Linux.
#![allow(unsafe_code)]

use rand_mt::Mt;

use crate::Symbol;
use crate::memref::{Descriptor, MemRef};

pub(crate) const SYMBOLS: &[Symbol] = symbols! {
    "rtsrand" => create,
    "rtrand" => draw,
    "rtdrand" => destroy,
    "_mlir_ciface_shuffle" => shuffle,
};

extern "C" fn create(seed: u64) -> Box<Mt> {
    Box::new(Mt::new(seed as u32))
}

extern "C" fn destroy(_generator: Option<Box<Mt>>) {}

/// Returns a uniform number from zero up to and including `most`.
extern "C" fn draw(generator: &mut Mt, most: u64) -> u64 {
    let Ok(narrow) = u32::try_from(most) else {
        loop {
            let wide = (draw(generator, most >> 32) << 32) | u64::from(generator.next_u32());
            if wide <= most {
                return wide;
            }
        }
    };
    // Lemire's method: scale by multiplying, and reject the few products that would bias the result.
    let count = u64::from(narrow) + 1;
    let biased_below = (1 << 32) % count;
    loop {
        let product = u64::from(generator.next_u32()) * count;
        if product % (1 << 32) >= biased_below {
            return product >> 32;
        }
    }
}

/// Fills a memref of rank one with a permutation of its indices.
unsafe extern "C" fn shuffle(descriptor: *const Descriptor<u64>, generator: &mut Mt) {
    // SAFETY: The program passes a live memref of rank one.
    let memref = unsafe { MemRef::ranked(1, descriptor) };
    for (element, value) in memref.rows().zip(permutation(memref.sizes()[0] as u64, generator)) {
        // SAFETY: A row of that memref is one of its elements.
        unsafe { element.address(element.offset()).write_unaligned(value) };
    }
}

/// Fisher and Yates's shuffle, where one draw decides two swaps if 32 bits are enough for both.
fn permutation(length: u64, generator: &mut Mt) -> Vec<u64> {
    let mut values: Vec<u64> = (0..length).collect();
    let pairs_fit = length <= u64::from(u16::MAX);
    let mut next = 1;
    while next < length {
        if pairs_fit && (length - next).is_multiple_of(2) {
            let both = draw(generator, (next + 1) * (next + 2) - 1);
            values.swap(next as usize, (both / (next + 2)) as usize);
            values.swap(next as usize + 1, (both % (next + 2)) as usize);
            next += 2;
        } else {
            values.swap(next as usize, draw(generator, next) as usize);
            next += 1;
        }
    }
    values
}
