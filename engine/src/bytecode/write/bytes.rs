//! The bytes of a file as they are put together.

use std::borrow::Cow;

use crate::bytecode::format::{ALIGNED, PADDING, Section};

/// A shorter run is copied rather than kept as a piece.
const SHORTEST_PIECE: usize = 4 << 10;

/// Bytes in pieces, so that large constants and whole sections are never copied.
#[derive(Default)]
pub(super) struct Bytes<'a> {
    pieces: Vec<Cow<'a, [u8]>>,
    /// The total length of `pieces`.
    before: usize,
    last: Vec<u8>,
    /// What the offset of the first byte must be a multiple of, if more than 1.
    alignment: usize,
}

impl<'a> Bytes<'a> {
    pub(super) fn len(&self) -> usize {
        self.before + self.last.len()
    }

    #[inline]
    pub(super) fn byte(&mut self, byte: u8) {
        self.last.push(byte);
    }

    /// A number, whose first byte has as many trailing zeros as bytes follow.
    #[inline]
    pub(super) fn number(&mut self, number: u64) {
        let len = (70 - (number | 1).leading_zeros()) as usize / 7;
        let end = self.last.len() + len.min(9);
        if len > 8 {
            self.last.push(0);
        }
        // A copy of fixed length needs no call.
        self.last.extend_from_slice(&if len > 8 { number } else { (number << 1 | 1) << (len - 1) }.to_le_bytes());
        self.last.truncate(end);
    }

    /// A number below 2^56, or else the byte that it is, with no branch between the two.
    #[inline]
    pub(super) fn number_or_byte(&mut self, number: u64, is_byte: bool) {
        let len = (70 - (number | 1).leading_zeros()) as usize / 7;
        let (word, len) = std::hint::select_unpredictable(is_byte, (number, 1), ((number << 1 | 1) << (len - 1), len));
        let end = self.last.len() + len;
        self.last.extend_from_slice(&word.to_le_bytes());
        self.last.truncate(end);
    }

    pub(super) fn count(&mut self, count: usize) {
        self.number(count as u64);
    }

    /// A number whose lowest bit is a flag.
    #[inline]
    pub(super) fn flagged(&mut self, number: usize, flag: bool) {
        self.number((number as u64) << 1 | u64::from(flag));
    }

    pub(super) fn push(&mut self, piece: impl Into<Cow<'a, [u8]>>) {
        let piece = piece.into();
        if piece.len() < SHORTEST_PIECE {
            return self.last.extend_from_slice(&piece);
        }
        self.before = self.len() + piece.len();
        self.pieces.extend([std::mem::take(&mut self.last).into(), piece]);
    }

    pub(super) fn append(&mut self, other: Self) {
        other.into_pieces().for_each(|piece| self.push(piece));
    }

    pub(super) fn align(&mut self, alignment: usize) {
        let padding = self.len().next_multiple_of(alignment) - self.len();
        self.last.resize(self.last.len() + padding, PADDING);
        self.alignment = self.alignment.max(alignment);
    }

    pub(super) fn section(&mut self, section: Section, data: Self) {
        let id = self.last.len();
        self.byte(section as u8);
        self.count(data.len());
        if !self.len().is_multiple_of(data.alignment.max(1)) {
            self.last[id] |= ALIGNED;
            self.count(data.alignment);
            self.align(data.alignment);
        }
        self.append(data);
    }

    pub(super) fn into_pieces(self) -> impl Iterator<Item = Cow<'a, [u8]>> {
        self.pieces.into_iter().chain([self.last.into()])
    }
}
