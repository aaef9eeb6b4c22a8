//! Bitwise operations, shifts, counts and changes of width.

use super::{ApInt, low_mask};

impl ApInt {
    /// The bit at `index`; false beyond the width.
    #[inline]
    pub fn bit(&self, index: u32) -> bool {
        self.word(index as usize / 64) >> (index % 64) & 1 == 1
    }

    /// Bitwise and.
    pub fn and(&self, rhs: &Self) -> Self {
        Self::from_fn(self.width, |index| self.word(index) & rhs.word(index))
    }

    /// Bitwise or.
    pub fn or(&self, rhs: &Self) -> Self {
        Self::from_fn(self.width, |index| self.word(index) | rhs.word(index))
    }

    /// Bitwise exclusive or.
    pub fn xor(&self, rhs: &Self) -> Self {
        Self::from_fn(self.width, |index| self.word(index) ^ rhs.word(index))
    }

    /// Bitwise complement.
    pub fn not(&self) -> Self {
        Self::from_fn(self.width, |index| !self.word(index))
    }

    /// Shifts left. An amount of the width or more gives zero.
    pub fn shl(&self, amount: u32) -> Self {
        let skipped = amount as usize / 64;
        let bits = amount % 64;
        let below = |index: usize, distance: usize| index.checked_sub(distance).map_or(0, |index| self.word(index));
        Self::from_fn(self.width, |index| {
            below(index, skipped) << bits | below(index, skipped + 1).unbounded_shr(64 - bits)
        })
    }

    /// Shifts right, filling with zeros.
    pub fn lshr(&self, amount: u32) -> Self {
        self.extract(amount, self.width)
    }

    /// Shifts right, filling with the sign.
    pub fn ashr(&self, amount: u32) -> Self {
        if self.is_negative() { self.not().lshr(amount).not() } else { self.lshr(amount) }
    }

    /// This value as the amount of a shift, if it is less than the width.
    pub fn to_shift_amount(&self) -> Option<u32> {
        u32::try_from(self.to_u64()?).ok().filter(|&amount| amount < self.width)
    }

    /// The `width` bits that start at `offset`, with zeros beyond the end.
    pub fn extract(&self, offset: u32, width: u32) -> Self {
        let skipped = offset as usize / 64;
        let bits = offset % 64;
        Self::from_fn(width, |index| {
            self.word(index + skipped) >> bits | self.word(index + skipped + 1).unbounded_shl(64 - bits)
        })
    }

    /// Extends with zeros, or truncates if `width` is smaller.
    pub fn zext(&self, width: u32) -> Self {
        Self::from_words(width, self.words())
    }

    /// Extends with the sign, or truncates if `width` is smaller.
    pub fn sext(&self, width: u32) -> Self {
        if !self.is_negative() {
            return self.zext(width);
        }
        Self::from_fn(width, |index| self.word(index) | !low_mask(self.width.saturating_sub(index as u32 * 64)))
    }

    /// Keeps the low `width` bits.
    pub fn trunc(&self, width: u32) -> Self {
        self.zext(width)
    }

    /// The number of set bits.
    pub fn count_ones(&self) -> u32 {
        self.words().iter().map(|word| word.count_ones()).sum()
    }

    /// The number of zeros above the highest set bit.
    pub fn leading_zeros(&self) -> u32 {
        self.width - self.active_bits()
    }

    /// The number of zeros below the lowest set bit; the width for zero.
    pub fn trailing_zeros(&self) -> u32 {
        let words = self.words();
        let lowest = words.iter().position(|&word| word != 0);
        lowest.map_or(self.width, |index| index as u32 * 64 + words[index].trailing_zeros())
    }

    /// The smallest width that holds the unsigned value.
    pub fn active_bits(&self) -> u32 {
        let words = self.words();
        let highest = words.iter().rposition(|&word| word != 0);
        highest.map_or(0, |index| (index as u32 + 1) * 64 - words[index].leading_zeros())
    }

    /// The smallest width that holds the signed value, with its sign bit.
    pub fn significant_bits(&self) -> u32 {
        1 + if self.is_negative() { self.not().active_bits() } else { self.active_bits() }
    }
}
