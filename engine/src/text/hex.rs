//! Bytes to and from hexadecimal digits, without branches so that the loops vectorize.

/// The bytes of `0x` and pairs of digits.
pub(super) fn decode(text: &[u8]) -> Option<Vec<u8>> {
    let (pairs, []) = text.strip_prefix(b"0x")?.as_chunks::<2>() else { return None };
    let valid = pairs.as_flattened().iter().fold(true, |valid, digit| valid & digit.is_ascii_hexdigit());
    valid.then(|| pairs.iter().map(|&pair| decode_pair(pair)).collect())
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
    let digit = |value: u8| value + if value < 10 { b'0' } else { b'A' - 10 };
    let start = out.len();
    out.resize(start + 2 * bytes.len(), 0);
    for (pair, byte) in out[start..].as_chunks_mut::<2>().0.iter_mut().zip(bytes) {
        *pair = [digit(byte >> 4), digit(byte & 15)];
    }
}
