//! Bytes to and from hexadecimal digits.

use rayon::prelude::*;

/// Longer data is decoded in parallel, this many bytes at a time.
const CHUNK_BYTES: usize = 256 << 10;

/// The bytes of `0x` and pairs of digits.
pub(super) fn decode(text: &[u8]) -> Option<Vec<u8>> {
    decode_digits(text.strip_prefix(b"0x")?)
}

/// The bytes of pairs of digits.
pub(super) fn decode_digits(digits: &[u8]) -> Option<Vec<u8>> {
    let (pairs, []) = digits.as_chunks::<2>() else { return None };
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
    const_hex::decode_to_slice(pairs.as_flattened(), bytes).is_ok()
}

/// The byte of two digits that are known to be hexadecimal.
#[inline]
pub(super) fn decode_pair(pair: [u8; 2]) -> u8 {
    let [byte] = const_hex::decode_to_array(pair).expect("the lexer has checked the digits");
    byte
}

/// Appends two upper-case digits for each byte.
pub(super) fn encode(bytes: &[u8], out: &mut Vec<u8>) {
    let start = out.len();
    out.resize(start + 2 * bytes.len(), 0);
    const_hex::encode_to_slice_upper(bytes, &mut out[start..]).expect("there are two digits for each byte");
}
