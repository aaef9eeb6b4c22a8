//! Interned strings.

use std::borrow::Cow;
use std::num::NonZeroU32;

use super::elements::Summary;
use super::intern::{Arena, Internable};
use crate::Context;

/// An interned string of any bytes: an attribute's name, a symbol, a file name.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Ident(pub(super) NonZeroU32);

impl Ident {
    /// Interns `text`.
    pub fn new(cx: &Context, text: impl AsRef<[u8]>) -> Self {
        Self::from_bytes(cx, text.as_ref())
    }

    fn from_bytes(cx: &Context, bytes: &[u8]) -> Self {
        Self(NonZeroU32::MIN.saturating_add(cx.interner().idents.intern(&bytes, || Summary::LEAF)))
    }

    /// The string's bytes, which need not be UTF-8.
    #[inline]
    pub fn bytes(self, cx: &Context) -> &[u8] {
        cx.interner().idents.get(self.0.get() - 1)
    }

    /// The string as text, with bytes that are not UTF-8 replaced.
    pub fn text(self, cx: &Context) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(cx))
    }

    /// Whether the string equals `text`.
    #[inline]
    pub fn is(self, cx: &Context, text: &str) -> bool {
        self.bytes(cx) == text.as_bytes()
    }
}

impl Internable for Ident {
    type Value<'a> = &'a [u8];
    const CAPACITY: usize = (1 << 28) - 1;

    fn own<'a>(value: &[u8], arena: &'a Arena) -> &'a [u8] {
        arena.slice(value)
    }

    fn shorten<'a, 'b: 'a>(value: &'a &'b [u8]) -> &'a &'a [u8] {
        value
    }
}
