//! Source locations. A plain `file:line:column` is encoded in the handle, so reading a file interns none.

use std::num::NonZeroU32;

use super::elements::Summary;
use super::intern::{Arena, Internable};
use super::{Attr, Ident};
use crate::Context;

/// Where an op or block argument came from.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Location(u64);

/// What a location is made of.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum LocationKind<'a> {
    /// `unknown`.
    Unknown,
    /// A position or range in a file.
    File(FileRange),
    /// `"name"(location)`.
    Name(Ident, Location),
    /// `callsite(callee at caller)`.
    CallSite(Location, Location),
    /// `fused<metadata>[locations]`.
    Fused(Option<Attr>, &'a [Location]),
}

/// A range in a file. Lines and columns count from 1; a position ends where it starts.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct FileRange {
    /// The file's name.
    pub file: Ident,
    /// The first line.
    pub line: u32,
    /// The first column.
    pub column: u32,
    /// The last line.
    pub end_line: u32,
    /// The last column.
    pub end_column: u32,
}

// A handle is a 2-bit tag and a payload. A position has 20 bits of file, 26 of line and 16 of column.
const TAG_SHIFT: u32 = 62;
const INTERNED: u64 = 1;
const POSITION: u64 = 2;
const PENDING: u64 = 3;

impl Location {
    /// `loc(unknown)`.
    pub const UNKNOWN: Self = Self(0);

    /// The position `file:line:column`.
    #[inline]
    pub fn file(cx: &Context, file: Ident, line: u32, column: u32) -> Self {
        if file.0.get() < 1 << 20 && line < 1 << 26 && column < 1 << 16 {
            return Self(
                POSITION << TAG_SHIFT | u64::from(file.0.get()) << 42 | u64::from(line) << 16 | u64::from(column),
            );
        }
        Self::intern(cx, LocationKind::File(FileRange { file, line, column, end_line: line, end_column: column }))
    }

    /// The location made of `kind`, as it is. [`Self::fused`] also simplifies.
    pub fn new(cx: &Context, kind: LocationKind<'_>) -> Self {
        match kind {
            LocationKind::Unknown => Self::UNKNOWN,
            LocationKind::File(range) if (range.line, range.column) == (range.end_line, range.end_column) => {
                Self::file(cx, range.file, range.line, range.column)
            }
            _ => Self::intern(cx, kind),
        }
    }

    fn intern(cx: &Context, kind: LocationKind<'_>) -> Self {
        Self(
            INTERNED << TAG_SHIFT
                | u64::from(cx.interner().locations.intern(&kind, || Summary::of_location(cx, &kind))),
        )
    }

    /// One location for all of `locations`, without repeats or unknown ones.
    pub fn fused(cx: &Context, locations: &[Location], metadata: Option<Attr>) -> Self {
        let mut seen = crate::HashSet::default();
        let mut parts = Vec::new();
        for location in locations {
            match location.kind(cx) {
                LocationKind::Unknown => {}
                LocationKind::Fused(inner, nested) if inner == metadata => {
                    parts.extend(nested.iter().filter(|&&part| seen.insert(part)));
                }
                _ => parts.extend(seen.insert(*location).then_some(*location)),
            }
        }
        match (parts.as_slice(), metadata) {
            ([], None) => Self::UNKNOWN,
            ([], Some(_)) => Self::intern(cx, LocationKind::Fused(metadata, &[Self::UNKNOWN])),
            ([only], None) => *only,
            _ => Self::intern(cx, LocationKind::Fused(metadata, &parts)),
        }
    }

    /// What the location is made of.
    pub fn kind(self, cx: &Context) -> LocationKind<'_> {
        match (self.0 >> TAG_SHIFT, NonZeroU32::new((self.0 >> 42) as u32 & 0xf_ffff)) {
            (INTERNED, _) => *cx.interner().locations.get(self.0 as u32),
            (POSITION, Some(file)) => {
                let (line, column) = self.encoded_position();
                LocationKind::File(FileRange { file: Ident(file), line, column, end_line: line, end_column: column })
            }
            _ => LocationKind::Unknown,
        }
    }

    /// The line and the column, if the handle holds them, so that no context is needed.
    pub(crate) fn line_and_column(self) -> Option<(u32, u32)> {
        (self.0 >> TAG_SHIFT == POSITION).then(|| self.encoded_position())
    }

    fn encoded_position(self) -> (u32, u32) {
        ((self.0 >> 16) as u32 & 0x3ff_ffff, self.0 as u32 & 0xffff)
    }

    /// The first place in a file that the location mentions.
    pub fn first_file(self, cx: &Context) -> Option<FileRange> {
        let mut seen = crate::HashSet::default();
        let mut pending = vec![self];
        while let Some(location) = pending.pop() {
            match location.kind(cx) {
                LocationKind::File(range) => return Some(range),
                _ if !seen.insert(location) => {}
                LocationKind::Unknown => {}
                LocationKind::Name(_, child) => pending.push(child),
                LocationKind::CallSite(callee, caller) => pending.extend([caller, callee]),
                LocationKind::Fused(_, parts) => pending.extend(parts.iter().rev()),
            }
        }
        None
    }

    pub(crate) fn interned_id(self) -> Option<u32> {
        (self.0 >> TAG_SHIFT == INTERNED).then_some(self.0 as u32)
    }

    /// Stands for an alias that the parser has not met yet. `offset` is where the text names it.
    pub(crate) fn pending(offset: usize) -> Self {
        Self(PENDING << TAG_SHIFT | offset as u64)
    }

    pub(crate) fn pending_offset(self) -> Option<usize> {
        (self.0 >> TAG_SHIFT == PENDING).then_some((self.0 << 2 >> 2) as usize)
    }
}

impl Internable for Location {
    type Value<'a> = LocationKind<'a>;
    const CAPACITY: usize = u32::MAX as usize;

    fn own<'a>(value: LocationKind<'_>, arena: &'a Arena) -> LocationKind<'a> {
        match value {
            LocationKind::Unknown => LocationKind::Unknown,
            LocationKind::File(range) => LocationKind::File(range),
            LocationKind::Name(name, child) => LocationKind::Name(name, child),
            LocationKind::CallSite(callee, caller) => LocationKind::CallSite(callee, caller),
            LocationKind::Fused(metadata, parts) => LocationKind::Fused(metadata, arena.slice(parts)),
        }
    }

    fn shorten<'a, 'b: 'a>(value: &'a LocationKind<'b>) -> &'a LocationKind<'a> {
        value
    }
}
