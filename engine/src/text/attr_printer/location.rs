//! Locations.

use super::{AttrPrinter, Element};
use crate::Location;
use crate::interned::{FileRange, LocationKind};

impl AttrPrinter<'_> {
    /// Writes the ` loc(...)` after an op, which may be an alias defined later, or after a block argument, which may
    /// not.
    pub(crate) fn trailing_location(&mut self, location: Location, allow_alias: bool) {
        if !self.collect(Element::Location(location), allow_alias) {
            self.char(b' ');
            self.wrapped_location(location, allow_alias);
        }
    }

    pub(super) fn wrapped_location(&mut self, location: Location, allow_alias: bool) {
        self.str("loc(");
        if allow_alias {
            self.location(location)
        } else {
            self.location_in_place(location)
        }
        self.char(b')');
    }

    fn location(&mut self, location: Location) {
        if !self.alias(Element::Location(location)) {
            self.nested(|printer| printer.location_in_place(location));
        }
    }

    fn location_in_place(&mut self, location: Location) {
        match location.kind(self.cx) {
            LocationKind::Unknown => self.str("unknown"),
            LocationKind::File(range) => self.file_range(range),
            LocationKind::Name(name, child) => {
                self.string(name.bytes(self.cx));
                if child != Location::UNKNOWN {
                    self.char(b'(');
                    self.location(child);
                    self.char(b')');
                }
            }
            LocationKind::CallSite(callee, caller) => {
                self.str("callsite(");
                self.separated([callee, caller], " at ", Self::location);
                self.char(b')');
            }
            LocationKind::Fused(metadata, parts) => {
                self.str("fused");
                if let Some(metadata) = metadata {
                    self.char(b'<');
                    self.attr(metadata);
                    self.char(b'>');
                }
                self.char(b'[');
                self.separated(parts.iter().copied(), ", ", Self::location);
                self.char(b']');
            }
        }
    }

    fn file_range(&mut self, range: FileRange) {
        self.string(range.file.bytes(self.cx));
        self.char(b':');
        self.uint(range.line.into());
        self.char(b':');
        self.uint(range.column.into());
        if (range.line, range.column) != (range.end_line, range.end_column) {
            self.str(" to ");
            if range.line != range.end_line {
                self.uint(range.end_line.into());
            }
            self.char(b':');
            self.uint(range.end_column.into());
        }
    }
}
