//! Bytes to and from hexadecimal digits, without branches so that the loops vectorize.

use rayon::prelude::*;

/// Longer data is decoded in parallel, this many bytes at a time.
const CHUNK_BYTES: usize = 256 << 10;

/// The bytes of `0x` and pairs of digits.
pub(super) fn decode(text: &[u8]) -> Option<Vec<u8>> {
    let (pairs, []) = text.strip_prefix(b"0x")?.as_chunks::<2>() else { return None };
    let mut bytes = vec![0; pairs.len()];
    let is_valid = match pairs.len() {
        ..=CHUNK_BYTES => decode_into(&mut bytes, pairs),
        _ => bytes
            .par_chunks_mut(CHUNK_BYTES)
            .zip(pairs.par_chunks(CHUNK_BYTES))
            .all(|(bytes, pairs)| decode_into(bytes, pairs)),
    };
    is_valid.then_some(bytes)
}

fn decode_into(bytes: &mut [u8], pairs: &[[u8; 2]]) -> bool {
    bytes.iter_mut().zip(pairs).for_each(|(byte, &pair)| *byte = decode_pair(pair));
    let is_wrong = |digit: u8| u8::from(digit.wrapping_sub(b'0') > 9) & u8::from((digit | 0x20).wrapping_sub(b'a') > 5);
    pairs.as_flattened().iter().fold(0, |any, &digit| any | is_wrong(digit)) == 0
}

/// The byte of two digits that are known to be hexadecimal.
#[inline]
pub(super) fn decode_pair(pair: [u8; 2]) -> u8 {
    let both = u16::from_le_bytes(pair);
    let values = (both & 0x0f0f) + 9 * (both >> 6 & 0x0101);
    (values << 4 | values >> 8) as u8
}

/// Appends two upper-case digits for each byte.
pub(super) fn encode(bytes: &[u8], out: &mut Vec<u8>) {
    let start = out.len();
    out.resize(start + 2 * bytes.len(), 0);
    for (pair, &byte) in out[start..].as_chunks_mut::<2>().0.iter_mut().zip(bytes) {
        let values = u16::from(byte >> 4) | u16::from(byte & 15) << 8;
        let letters = (values + 0x0606) >> 4 & 0x0101;
        *pair = (values + 0x3030 + 7 * letters).to_le_bytes();
    }
}
