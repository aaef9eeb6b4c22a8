//! Changes to text that keep its tokens whole, and so get past the lexer far more often than changes to bytes.

use fastrand::Rng;

/// What tends to be at the edge of a range.
const EXTREMES: &[&str] = &[
    "0",
    "1",
    "-1",
    "2",
    "64",
    "4294967296",
    "9223372036854775807",
    "-9223372036854775808",
    "?",
    "i0",
    "i1",
    "i8",
    "i128",
    "ui32",
    "index",
    "f16",
    "f80",
    "none",
    "vector<2xi32>",
    "vector<[2]x2xf32>",
    "memref<0xi1>",
    "memref<*xf32>",
    "tensor<?xindex>",
    "complex<f32>",
    "!llvm.ptr",
    "unit",
    "[]",
    "{}",
    "\"\"",
    "array<i32>",
    "dense<0>",
];

/// `text` with one token or line replaced, repeated, moved or dropped; `None` for some seeds, to leave it to others.
pub fn edit_tokens(text: &[u8], seed: u32) -> Option<Vec<u8>> {
    let mut random = Rng::with_seed(seed.into());
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.%^@#!-".contains(byte);
    let by_line = random.u8(..4) == 0;
    let mut parts: Vec<&[u8]> = match by_line {
        true => text.split_inclusive(|&byte| byte == b'\n').collect(),
        false => text.chunk_by(|first, second| is_word(first) && is_word(second)).collect(),
    };
    let places: Vec<usize> = (0..parts.len()).filter(|&at| by_line || is_word(&parts[at][0])).collect();
    let at = *random.choice(&places)?;
    let other = *random.choice(&places)?;
    let kind = |part: &[u8]| if part[0].is_ascii_digit() { b'0' } else { part[0] };
    let alike: Vec<&[u8]> = places.iter().map(|&at| parts[at]).filter(|part| kind(part) == kind(parts[at])).collect();
    match random.u8(..10) {
        0..=2 => return None,
        3 => _ = parts.remove(at),
        4 => parts.swap(at, other),
        5 | 6 if by_line => parts.insert(at, parts[other]),
        5 | 6 => parts[at] = random.choice(EXTREMES)?.as_bytes(),
        _ => parts[at] = random.choice(alike)?,
    }
    Some(parts.concat())
}
