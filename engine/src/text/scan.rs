//! Finds the ends of tokens sixteen bytes at a time, so that their length costs no branch.

use wide::u8x16;

#[inline(always)]
fn equal(bytes: u8x16, byte: u8) -> u8x16 {
    bytes.simd_eq(u8x16::splat(byte))
}

#[inline(always)]
fn between(bytes: u8x16, first: u8, last: u8) -> u8x16 {
    equal((bytes - u8x16::splat(first)).saturating_sub(u8x16::splat(last - first)), 0)
}

#[inline(always)]
fn digits(bytes: u8x16) -> u8x16 {
    between(bytes, b'0', b'9')
}

#[inline(always)]
fn bare(bytes: u8x16) -> u8x16 {
    between(bytes | u8x16::splat(0x20), b'a', b'z')
        | digits(bytes)
        | equal(bytes, b'_')
        | equal(bytes, b'$')
        | equal(bytes, b'.')
}

/// The sixteen bytes at `offset`, with zeros past the end.
#[inline(always)]
pub(crate) fn window(text: &[u8], offset: usize) -> [u8; 16] {
    #[cold]
    fn padded(rest: &[u8]) -> [u8; 16] {
        std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0))
    }
    let rest = text.get(offset..).unwrap_or_default();
    rest.first_chunk().copied().unwrap_or_else(|| padded(rest))
}

/// The offset of the first byte from `offset` on that is not in `class`.
#[inline(always)]
fn skip(text: &[u8], mut offset: usize, class: impl Fn(u8x16) -> u8x16) -> usize {
    loop {
        let run = class(u8x16::from_array(window(text, offset))).to_bitmask().trailing_ones() as usize;
        offset += run;
        if run < 16 {
            return offset;
        }
    }
}

#[inline]
pub(super) fn skip_spaces(text: &[u8], offset: usize) -> usize {
    skip(text, offset, |bytes| equal(bytes, b' '))
}

/// The end of the bare identifier that goes on at `offset`.
#[inline]
pub(super) fn bare_end(text: &[u8], offset: usize) -> usize {
    skip(text, offset, bare)
}

/// The end of the name that starts at `offset`, after `%`, `^`, `#` or `!`. After a digit it has only digits.
#[inline]
pub(crate) fn suffix_end(text: &[u8], offset: usize) -> usize {
    let any = u8x16::splat(if text.get(offset).is_some_and(u8::is_ascii_digit) { 0 } else { 0xff });
    skip(text, offset, |bytes| digits(bytes) | (bare(bytes) | equal(bytes, b'-')) & any)
}

/// The position of the first `%` or line feed in `chunk`, or else 32.
#[inline]
pub(crate) fn value_or_line_end(chunk: &[u8; 32]) -> usize {
    let stops =
        |half: &[u8; 16]| (equal(u8x16::from_array(*half), b'%') | equal(u8x16::from_array(*half), b'\n')).to_bitmask();
    chunk.as_chunks().0.iter().rev().fold(0u32, |all, half| all << 16 | stops(half)).trailing_zeros() as usize
}

/// For the 64 bytes at `offset`: a bit for each brace, quote and slash, and a bit for each line feed.
#[inline(always)]
pub(crate) fn marks_and_line_feeds(text: &[u8], offset: usize) -> (u64, u64) {
    let find = |windows: &[[u8; 16]]| {
        windows.iter().rev().map(|&window| u8x16::from_array(window)).fold((0, 0), |(marks, lines), bytes| {
            let is_mark = equal(bytes, b'{') | equal(bytes, b'}') | equal(bytes, b'"') | equal(bytes, b'/');
            (marks << 16 | u64::from(is_mark.to_bitmask()), lines << 16 | u64::from(equal(bytes, b'\n').to_bitmask()))
        })
    };
    match text[offset..].first_chunk::<64>() {
        Some(chunk) => find(chunk.as_chunks().0),
        None => find(&[0, 16, 32, 48].map(|step| window(text, offset + step))),
    }
}
