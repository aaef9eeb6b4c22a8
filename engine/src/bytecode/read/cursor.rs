//! Reading numbers and sections, with every length checked against the bytes that remain.

use std::fmt::Display;

use crate::bytecode::format::{ALIGNED, PADDING, Section};
use crate::{Diagnostic, Location, Result};

/// A position in a part of the file.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'s> {
    /// The whole file.
    bytes: &'s [u8],
    at: usize,
    end: usize,
    file: Location,
}

impl<'s> Cursor<'s> {
    pub(super) fn new(bytes: &'s [u8], file: Location) -> Self {
        Self { bytes, at: 0, end: bytes.len(), file }
    }

    /// Another range of the same part.
    #[inline]
    pub(super) fn range(&self, range: std::ops::Range<usize>) -> Self {
        Self { at: range.start, end: range.end, ..*self }
    }

    pub(super) fn offset(&self) -> usize {
        self.at
    }

    #[inline]
    pub(super) fn rest(&self) -> &'s [u8] {
        &self.bytes[self.at..self.end]
    }

    /// How many bytes remain.
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.end - self.at
    }

    /// An error about what the file holds here.
    #[cold]
    pub(super) fn refusal(&self, message: impl Display) -> Diagnostic {
        Diagnostic::error(self.file, format!("at byte {} of the bytecode: {message}", self.at))
    }

    /// An error that no correct writer can cause.
    #[cold]
    pub(super) fn corrupt(&self, message: impl Display) -> Diagnostic {
        self.refusal(format_args!("{message}; the file is corrupt or cut short, so write it again"))
    }

    #[inline]
    pub(super) fn byte(&mut self) -> Result<u8> {
        let Some(&byte) = self.bytes.get(self.at).filter(|_| self.at < self.end) else {
            return Err(self.corrupt("expected more data"));
        };
        self.at += 1;
        Ok(byte)
    }

    #[inline]
    pub(super) fn part(&mut self, len: u64) -> Result<Self> {
        let left = self.len();
        if len > left as u64 {
            return Err(self.corrupt(format_args!("expected {len} bytes, found {left}")));
        }
        let start = self.at;
        self.at += len as usize;
        Ok(self.range(start..self.at))
    }

    /// A length, and that many bytes.
    pub(super) fn sized(&mut self) -> Result<Self> {
        let len = self.number()?;
        self.part(len)
    }

    /// A number, whose first byte has as many trailing zeros as bytes follow.
    #[inline(always)]
    pub(super) fn number(&mut self) -> Result<u64> {
        if let Some(&bytes) = self.bytes.get(self.at..).and_then(<[u8]>::first_chunk::<8>)
            && let word = u64::from_le_bytes(bytes)
            && let len @ ..=8 = word.trailing_zeros() + 1
            && len as usize <= self.len()
        {
            self.at += len as usize;
            return Ok(word << (64 - 8 * len) >> (64 - 7 * len));
        }
        self.number_bytewise()
    }

    #[cold]
    fn number_bytewise(&mut self) -> Result<u64> {
        let first = self.byte()?;
        let more = first.trailing_zeros();
        let high = self.part(more.into())?.rest().iter().rev().fold(0, |all, &byte| all << 8 | u64::from(byte));
        Ok(if first == 0 { high } else { (high << 8 | u64::from(first)) >> (more + 1) })
    }

    pub(super) fn signed_number(&mut self) -> Result<i64> {
        self.number().map(|number| (number >> 1) as i64 ^ -((number & 1) as i64))
    }

    /// A number whose lowest bit is a flag.
    #[inline]
    pub(super) fn flagged(&mut self) -> Result<(u64, bool)> {
        self.number().map(|number| (number >> 1, number & 1 == 1))
    }

    /// The number of items that follow, each at least a byte long.
    #[inline]
    pub(super) fn count(&mut self) -> Result<usize> {
        let count = self.number()?;
        self.fitting(count)
    }

    /// `count`, if that many items of a byte or more can follow.
    #[inline]
    pub(super) fn fitting(&self, count: u64) -> Result<usize> {
        match self.len() {
            left if count > left as u64 => {
                Err(self.corrupt(format_args!("expected {count} items, found {left} bytes")))
            }
            _ => Ok(count as usize),
        }
    }

    /// The item of `table` at `index`.
    #[inline]
    pub(super) fn lookup<'t, T>(&self, table: &'t [T], index: u64, noun: &str) -> Result<&'t T> {
        usize::try_from(index).ok().and_then(|index| table.get(index)).ok_or_else(|| self.missing(noun, index))
    }

    #[cold]
    pub(super) fn missing(&self, noun: &str, index: u64) -> Diagnostic {
        self.corrupt(format_args!("there is no {noun} with the index {index}"))
    }

    /// Reads an index, and gives that item of `table`.
    #[inline]
    pub(super) fn item<'t, T>(&mut self, table: &'t [T], noun: &str) -> Result<&'t T> {
        let index = self.number()?;
        self.lookup(table, index, noun)
    }

    /// Bytes up to a null byte.
    pub(super) fn terminated(&mut self) -> Result<&'s [u8]> {
        let rest = self.rest();
        let len = memchr::memchr(0, rest).ok_or_else(|| self.corrupt("expected text that ends with a null byte"))?;
        self.at += len + 1;
        Ok(&rest[..len])
    }

    /// Moves past the padding before data of this alignment.
    pub(super) fn align(&mut self, alignment: u64) -> Result {
        if !alignment.is_power_of_two() {
            return Err(self.corrupt(format_args!("the alignment {alignment} is not a power of two")));
        }
        while !(self.at as u64).is_multiple_of(alignment) {
            if self.byte()? != PADDING {
                return Err(self.corrupt("expected padding"));
            }
        }
        Ok(())
    }

    pub(super) fn section(&mut self) -> Result<(Section, Self)> {
        let id = self.byte()?;
        let len = self.number()?;
        let section =
            Section::from_code((id & !ALIGNED).into()).ok_or_else(|| self.missing("kind of section", id.into()))?;
        if id & ALIGNED != 0 {
            let alignment = self.number()?;
            self.align(alignment)?;
        }
        Ok((section, self.part(len)?))
    }

    pub(super) fn expect_section(&mut self, wanted: Section) -> Result<Self> {
        match self.section()? {
            (section, data) if section == wanted => Ok(data),
            (section, data) => Err(data.corrupt(format_args!("expected the section {wanted:?}, found {section:?}"))),
        }
    }

    #[inline]
    pub(super) fn expect_end(&self, of: &str) -> Result {
        match self.len() {
            0 => Ok(()),
            left => Err(self.corrupt(format_args!("expected the end of {of}, found {left} more bytes"))),
        }
    }
}
