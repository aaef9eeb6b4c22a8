//! Types, attributes and locations in messages.

use std::fmt::{self, Display};

use super::{AttrPrinter, NO_ALIASES, PrintOptions};
use crate::{Attr, Context, Location, Type};

/// Text for a message is cut off after this many bytes.
const LONGEST: usize = 4096;

impl Type {
    /// The type's text for a message: without aliases, and cut off if it is huge.
    pub fn display(self, cx: &Context) -> impl Display {
        shown(cx, move |printer| printer.ty(self))
    }
}

impl Attr {
    /// The attribute's text for a message: without aliases, and cut off if it is huge.
    pub fn display(self, cx: &Context) -> impl Display {
        shown(cx, move |printer| printer.attr(self))
    }
}

impl Location {
    /// The location's `loc(...)` for a message: without aliases, and cut off if it is huge.
    pub fn display(self, cx: &Context) -> impl Display {
        shown(cx, move |printer| printer.wrapped_location(self, false))
    }
}

fn shown(cx: &Context, print: impl Fn(&mut AttrPrinter<'_>)) -> impl Display {
    fmt::from_fn(move |out| {
        let options = PrintOptions { elide_elements_above: Some(LONGEST), ..PrintOptions::default() };
        let mut printer = AttrPrinter { limit: LONGEST, ..AttrPrinter::new(cx, &NO_ALIASES, &options) };
        print(&mut printer);
        if printer.out.len() > LONGEST {
            printer.out.truncate(LONGEST);
            printer.str("...");
        }
        out.pad(&String::from_utf8_lossy(&printer.out))
    })
}
