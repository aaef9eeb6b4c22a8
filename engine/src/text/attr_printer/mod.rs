//! The printer's buffer, strings, aliases and cache. Its submodules add one part of the grammar each.

mod attrs;
mod display;
mod elements;
mod location;
mod types;

use std::fmt;
use std::sync::LazyLock;

use super::{Aliases, PrintOptions, Uses, hex, lexer};
use crate::interned::elements::Element;
use crate::{Attr, Context, HashMap, Ident, Type};

/// Longer text is seldom repeated, and copying it at every level would be quadratic.
const LONGEST_CACHED: usize = 256;
const MOST_CACHED_BYTES: usize = 1 << 20;

static NO_ALIASES: LazyLock<Aliases> = LazyLock::new(Aliases::default);

/// Writes types, attributes and locations.
pub struct AttrPrinter<'a> {
    pub(crate) out: Vec<u8>,
    cx: &'a Context,
    aliases: &'a Aliases,
    options: &'a PrintOptions,
    /// Present if elements are recorded rather than printed.
    uses: Option<Uses>,
    /// The ranges of `cached_text` that hold the text of types and attributes printed before.
    cache: HashMap<Attr, (u32, u32)>,
    cached_text: Vec<u8>,
    /// The named types whose contents are being printed.
    cycles: Vec<Type>,
    /// The position of the alias whose definition is being printed. Later ones cannot be used yet.
    defining: Option<usize>,
    /// No more elements are printed once `out` is longer than this.
    limit: usize,
}

impl std::ops::Deref for AttrPrinter<'_> {
    type Target = Context;

    fn deref(&self) -> &Context {
        self.cx
    }
}

impl fmt::Write for AttrPrinter<'_> {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.str(text);
        Ok(())
    }
}

impl<'a> AttrPrinter<'a> {
    pub(crate) fn new(cx: &'a Context, aliases: &'a Aliases, options: &'a PrintOptions) -> Self {
        Self {
            out: Vec::new(),
            cx,
            aliases,
            options,
            uses: None,
            cache: HashMap::default(),
            cached_text: Vec::new(),
            cycles: Vec::new(),
            defining: None,
            limit: usize::MAX,
        }
    }

    /// A printer that records the types, attributes and locations that it is given, for [`Aliases::build`].
    pub(crate) fn collector(cx: &'a Context, options: &'a PrintOptions) -> Self {
        Self { uses: Some(Uses::default()), ..Self::new(cx, &NO_ALIASES, options) }
    }

    #[inline]
    pub(crate) fn is_collecting(&self) -> bool {
        self.uses.is_some()
    }

    /// What a collector has recorded since the last call. Its other output is dropped.
    pub(crate) fn take_uses(&mut self) -> Uses {
        self.out.clear();
        self.uses.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// The context, borrowed for longer than the printer is.
    #[inline]
    pub fn cx(&self) -> &'a Context {
        self.cx
    }

    pub(super) fn aliases(&self) -> &'a Aliases {
        self.aliases
    }

    /// Writes `text` as it is.
    #[inline]
    pub fn str(&mut self, text: &str) {
        self.bytes(text.as_bytes());
    }

    /// Writes `bytes` as they are.
    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.out.extend_from_slice(bytes);
    }

    /// Writes one byte.
    #[inline]
    pub fn char(&mut self, byte: u8) {
        self.out.push(byte);
    }

    /// Writes a signed number in decimal.
    #[inline]
    pub fn int(&mut self, value: i64) {
        if value < 0 {
            self.char(b'-');
        }
        self.uint(value.unsigned_abs());
    }

    /// Writes an unsigned number in decimal.
    #[inline]
    pub fn uint(&mut self, value: u64) {
        if value < 10 { self.char(b'0' + value as u8) } else { self.str(itoa::Buffer::new().format(value)) }
    }

    pub(super) fn bool(&mut self, value: bool) {
        self.str(if value { "true" } else { "false" });
    }

    /// Writes `text` in quotes, with escapes.
    pub fn string(&mut self, mut text: &[u8]) {
        self.char(b'"');
        while let Some(at) = text.iter().position(|&byte| matches!(byte, ..b' ' | b'"' | b'\\' | 0x7f..)) {
            self.bytes(&text[..at]);
            self.char(b'\\');
            if text[at] == b'\\' {
                self.char(b'\\')
            } else {
                hex::encode(&text[at..=at], &mut self.out)
            }
            text = &text[at + 1..];
        }
        self.bytes(text);
        self.char(b'"');
    }

    /// Writes `text` bare if it is an identifier, and otherwise in quotes.
    pub fn keyword_or_string(&mut self, text: &[u8]) {
        if lexer::is_bare_ident(text) { self.bytes(text) } else { self.string(text) }
    }

    /// Writes `@name`.
    pub fn symbol_name(&mut self, name: Ident) {
        self.char(b'@');
        self.keyword_or_string(name.bytes(self.cx));
    }

    /// Writes each item with `print`, and `separator` between them.
    #[inline]
    pub fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        separator: &str,
        mut print: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.str(separator);
            }
            print(self, item);
        }
    }

    /// Starts to print the contents of a named type. False, with nothing started, if they are being printed already.
    pub fn enter_cycle(&mut self, ty: Type) -> bool {
        let is_new = !self.cycles.contains(&ty);
        self.cycles.extend(is_new.then_some(ty));
        is_new
    }

    /// Ends what the last successful [`Self::enter_cycle`] started.
    pub fn leave_cycle(&mut self) {
        self.cycles.pop();
    }

    /// Writes the right side of the alias definition at `position`.
    pub(super) fn definition(&mut self, position: usize, element: Element) {
        self.defining = Some(position);
        self.in_place(element);
        self.defining = None;
    }

    /// Writes `element` itself, even if it has an alias.
    pub(crate) fn in_place(&mut self, element: Element) {
        match element {
            Element::Type(ty) => self.type_in_place(ty),
            Element::Attr(attr) => self.attr_in_place(attr, attrs::Elide::Nothing),
            Element::Location(location) => self.wrapped_location(location, false),
        }
    }

    /// Records `element` if this is a collector, and says whether it is.
    #[inline]
    fn collect(&mut self, element: Element, deferrable: bool) -> bool {
        self.uses.as_mut().map(|uses| uses.add(self.cx, element, deferrable)).is_some()
    }

    /// Writes the alias of `element`, and says whether it has one.
    #[inline]
    fn alias(&mut self, element: Element) -> bool {
        let alias = self.aliases.get(element).filter(|&(position, _)| self.defining.is_none_or(|own| position < own));
        alias.map(|(_, name)| self.str(name)).is_some()
    }

    /// Runs one level of a recursion.
    #[inline]
    fn nested(&mut self, print: impl FnOnce(&mut Self)) {
        if self.out.len() <= self.limit {
            crate::recurse(|| print(self));
        }
    }

    /// Writes what `print` wrote for `key` before, or else runs it.
    #[inline]
    fn cached(&mut self, key: Attr, print: impl FnOnce(&mut Self)) {
        if !self.cycles.is_empty() || self.defining.is_some() {
            return print(self);
        }
        if let Some(&(start, end)) = self.cache.get(&key) {
            return self.out.extend_from_slice(&self.cached_text[start as usize..end as usize]);
        }
        let start = self.out.len();
        print(self);
        let text = &self.out[start..];
        if text.len() <= LONGEST_CACHED && self.cx.uses_caches() {
            if self.cached_text.len() > MOST_CACHED_BYTES {
                self.cached_text.clear();
                self.cache.clear();
            }
            let start = self.cached_text.len() as u32;
            self.cached_text.extend_from_slice(text);
            self.cache.insert(key, (start, self.cached_text.len() as u32));
        }
    }

    /// Writes `!dialect.text` if what `print` writes is a name with an optional `<...>`, and else `!dialect<text>`.
    fn dialect_element(&mut self, sigil: u8, dialect: &[u8], print: impl FnOnce(&mut Self)) {
        self.char(sigil);
        self.bytes(dialect);
        let dot = self.out.len();
        self.char(b'.');
        print(self);
        let text = &self.out[dot + 1..];
        let name = text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_')).count();
        if !(text.first().is_some_and(u8::is_ascii_alphabetic) && matches!(text[name..], [] | [b'<', .., b'>'])) {
            self.out[dot] = b'<';
            self.char(b'>');
        }
    }
}
