//! Two's-complement integers of any width.
//!
//! A value of up to 64 bits is one inline word and never allocates. Bits above the width are always zero, so equality
//! and hashing compare words.

mod arithmetic;
mod bits;
mod text;

use std::cmp::Ordering;
use std::sync::Arc;

use num_bigint::{BigInt, BigUint, Sign};

pub use text::IntLiteralError;

/// An integer of a fixed width, with no sign of its own: each operation says how it reads the bits.
///
/// The operands of a binary operation should have one width. The result has the width of the left one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ApInt {
    width: u32,
    words: Words,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Words {
    One(u64),
    Many(Arc<[u64]>),
}

impl ApInt {
    /// The width of the widest integer type.
    pub const MAX_WIDTH: u32 = (1 << 24) - 1;

    /// `value`, zero-extended or truncated to `width`.
    #[inline]
    pub fn from_u64(width: u32, value: u64) -> Self {
        if width <= 64 { Self::narrow(width, value) } else { Self::from_words(width, &[value]) }
    }

    /// `value`, sign-extended or truncated to `width`.
    #[inline]
    pub fn from_i64(width: u32, value: i64) -> Self {
        if width <= 64 { Self::narrow(width, value as u64) } else { Self::narrow(64, value as u64).sext(width) }
    }

    /// `value`, zero-extended or truncated to `width`.
    pub fn from_u128(width: u32, value: u128) -> Self {
        Self::from_words(width, &[value as u64, (value >> 64) as u64])
    }

    /// A one-bit integer.
    pub fn from_bool(value: bool) -> Self {
        Self::narrow(1, value.into())
    }

    /// `words`, least significant first, zero-extended or truncated to `width`.
    pub fn from_words(width: u32, words: &[u64]) -> Self {
        Self::from_fn(width, |index| words.get(index).copied().unwrap_or(0))
    }

    /// Little-endian `bytes`, zero-extended or truncated to `width`.
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Self {
        let mut chunks = bytes.chunks(8);
        Self::from_fn(width, |_| {
            chunks.next().map_or(0, |chunk| chunk.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)))
        })
    }

    /// Zero.
    pub fn zero(width: u32) -> Self {
        Self::from_u64(width, 0)
    }

    /// One.
    pub fn one(width: u32) -> Self {
        Self::from_u64(width, 1)
    }

    /// Minus one, which is also the largest unsigned value.
    pub fn all_ones(width: u32) -> Self {
        Self::from_fn(width, |_| u64::MAX)
    }

    /// The most negative value.
    pub fn signed_min(width: u32) -> Self {
        Self::one(width).shl(width.saturating_sub(1))
    }

    /// The largest signed value.
    pub fn signed_max(width: u32) -> Self {
        Self::all_ones(width).lshr(1)
    }

    /// The number of bits.
    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The bits, least significant word first. There is always at least one word, and unused bits are zero.
    #[inline]
    pub fn words(&self) -> &[u64] {
        match &self.words {
            Words::One(word) => std::slice::from_ref(word),
            Words::Many(words) => words,
        }
    }

    /// Appends `width().div_ceil(8)` little-endian bytes. Unused bits are zero.
    #[inline]
    pub fn write_le_bytes(&self, out: &mut Vec<u8>) {
        let end = out.len() + self.width.div_ceil(8) as usize;
        for word in self.words() {
            out.extend_from_slice(&word.to_le_bytes());
        }
        out.truncate(end);
    }

    /// The signed value, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match &self.words {
            Words::One(word) => Some(sign_extend(*word, self.width)),
            Words::Many(words) => (self.significant_bits() <= 64).then_some(words[0] as i64),
        }
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        match &self.words {
            Words::One(word) => Some(*word),
            Words::Many(words) => (self.active_bits() <= 64).then_some(words[0]),
        }
    }

    /// The unsigned value, if it fits.
    pub fn to_u128(&self) -> Option<u128> {
        (self.active_bits() <= 128).then(|| u128::from(self.word(1)) << 64 | u128::from(self.word(0)))
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_zero(&self) -> bool {
        self.words().iter().all(|&word| word == 0)
    }

    /// Whether only the lowest bit is set.
    #[inline]
    pub fn is_one(&self) -> bool {
        self.to_u64() == Some(1)
    }

    /// Whether every bit is set.
    pub fn is_all_ones(&self) -> bool {
        self.count_ones() == self.width
    }

    /// Whether the highest bit is set.
    #[inline]
    pub fn is_negative(&self) -> bool {
        self.width > 0 && self.bit(self.width - 1)
    }

    /// Whether this is the most negative value.
    pub fn is_signed_min(&self) -> bool {
        self.is_negative() && self.count_ones() == 1
    }

    /// Whether this is the largest signed value.
    pub fn is_signed_max(&self) -> bool {
        !self.is_negative() && self.count_ones() + 1 == self.width
    }

    /// Whether exactly one bit is set.
    pub fn is_power_of_two(&self) -> bool {
        self.count_ones() == 1
    }

    /// Compares as unsigned numbers.
    pub fn cmp_unsigned(&self, rhs: &Self) -> Ordering {
        let count = self.words().len().max(rhs.words().len());
        (0..count).rev().map(|index| self.word(index)).cmp((0..count).rev().map(|index| rhs.word(index)))
    }

    /// Compares as signed numbers.
    pub fn cmp_signed(&self, rhs: &Self) -> Ordering {
        match (self.to_i64(), rhs.to_i64()) {
            (Some(left), Some(right)) => left.cmp(&right),
            _ => self.to_signed().cmp(&rhs.to_signed()),
        }
    }

    #[inline]
    fn narrow(width: u32, word: u64) -> Self {
        Self { width, words: Words::One(word & low_mask(width)) }
    }

    /// Builds each word in turn, least significant first, and clears the bits above `width`.
    #[inline]
    fn from_fn(width: u32, mut word: impl FnMut(usize) -> u64) -> Self {
        if width <= 64 {
            return Self::narrow(width, word(0));
        }
        let words = (0..width.div_ceil(64)).map(|index| word(index as usize) & low_mask(width - index * 64));
        Self { width, words: Words::Many(words.collect()) }
    }

    /// The word at `index` of the zero-extended value.
    #[inline]
    fn word(&self, index: usize) -> u64 {
        self.words().get(index).copied().unwrap_or(0)
    }

    fn from_unsigned(width: u32, value: &BigUint) -> Self {
        let mut digits = value.iter_u64_digits();
        Self::from_fn(width, |_| digits.next().unwrap_or(0))
    }

    fn from_signed(width: u32, value: &BigInt) -> Self {
        let magnitude = Self::from_unsigned(width, value.magnitude());
        if value.sign() == Sign::Minus { magnitude.wrapping_neg() } else { magnitude }
    }

    fn to_unsigned(&self) -> BigUint {
        BigUint::new(self.words().iter().flat_map(|&word| [word as u32, (word >> 32) as u32]).collect())
    }

    fn to_signed(&self) -> BigInt {
        let sign = if self.is_negative() { Sign::Minus } else { Sign::Plus };
        BigInt::from_biguint(sign, self.wrapping_abs().to_unsigned())
    }
}

#[inline]
fn low_mask(bits: u32) -> u64 {
    !u64::MAX.unbounded_shl(bits)
}

#[inline]
fn sign_extend(word: u64, width: u32) -> i64 {
    (word as i64).unbounded_shl(64 - width).unbounded_shr(64 - width)
}
