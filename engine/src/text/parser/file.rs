//! What belongs to a whole file: aliases, distinct ids and the `{-# ... #-}` section.

use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use super::{Parser, TokenKind, quoted};
use crate::interned::elements::Element;
use crate::text::lexer::Lexer;
use crate::text::resources::{Blob, External};
use crate::text::{Aliases, AttrPrinter, PrintOptions, Resources, Token, aliases, hex};
use crate::{Attr, Context, HashMap, Ident, MAX_CHAIN, Result, Type};

/// The most bytes that an alias may stand for, beyond four times the length of the file.
const MOST_EXPANSION: usize = 1 << 24;

/// The most bytes that one thing in a file of `len` bytes may stand for.
pub(crate) fn most_expansion(len: usize) -> usize {
    MOST_EXPANSION + 4 * len
}

/// The text of a file, or of one part of a split file.
#[derive(Clone, Copy)]
pub(crate) struct Source<'s> {
    pub(crate) text: &'s [u8],
    pub(crate) name: Ident,
    /// The number of the line on which `text` starts.
    pub(crate) first_line: u32,
    pub(crate) file: &'s FileState,
}

/// What the parsers of one file share.
#[derive(Default)]
pub(crate) struct FileState {
    /// By name, with the `#` or `!`.
    aliases: RwLock<HashMap<Box<[u8]>, Alias>>,
    /// Each distinct attribute, and what it carries.
    distinct: Mutex<HashMap<u64, (Attr, Attr)>>,
    /// The contents that the file gives each named type.
    type_bodies: Arc<Mutex<HashMap<Type, Attr>>>,
}

#[derive(Clone, Copy)]
pub(super) struct Alias {
    pub(super) value: Attr,
    /// Where its definition ends. Text before that does not see it.
    end: usize,
    /// About how many bytes a use of it prints.
    expansion: usize,
}

impl FileState {
    /// The state for a part of the file whose distinct attributes are its own.
    pub(crate) fn with_own_distinct_ids(&self) -> Self {
        Self { type_bodies: Arc::clone(&self.type_bodies), ..Self::default() }
    }

    /// Takes back the contents that a failed reading has given to named types. Where a file gives one name two, timing
    /// has picked among them.
    pub(crate) fn retract_type_bodies(&self, cx: &Context) {
        let mut bodies = self.type_bodies.lock().unwrap_or_else(PoisonError::into_inner);
        bodies.drain().for_each(|(ty, _)| ty.retract_body(cx));
    }

    pub(super) fn alias(&self, name: &[u8]) -> Option<Alias> {
        self.aliases.read().unwrap_or_else(PoisonError::into_inner).get(name).copied()
    }

    /// The attribute that the file calls `distinct[id]`, or what it carried before if that differs.
    pub(crate) fn distinct(&self, cx: &Context, id: u64, carried: Attr) -> Result<Attr, Attr> {
        let mut all = self.distinct.lock().unwrap_or_else(PoisonError::into_inner);
        let (attr, first) = *all.entry(id).or_insert_with(|| (Attr::distinct(cx, carried), carried));
        if first == carried { Ok(attr) } else { Err(first) }
    }
}

impl Parser<'_> {
    /// As [`Type::set_body`], so that of two different contents in one file the later is always the one refused.
    /// Returns whether `body` is accepted.
    #[must_use]
    pub fn set_type_body(&self, ty: Type, body: Attr) -> bool {
        let mut bodies = self.source.file.type_bodies.lock().unwrap_or_else(PoisonError::into_inner);
        match bodies.entry(ty) {
            Entry::Occupied(first) => *first.get() == body,
            Entry::Vacant(place) => ty.set_body(self.cx, body).map(|()| place.insert(body)).is_ok(),
        }
    }

    /// Reads `#name = attribute` or `!name = type`.
    pub(crate) fn alias_definition(&mut self) -> Result {
        let start = self.offset();
        let name = self.text();
        let is_type = self.at(TokenKind::ExclamationIdent);
        if name.contains(&b'.') {
            return Err(self.error("the name of an alias cannot have a `.`, which marks the name of a dialect"));
        }
        if let Some(first) = self.source.file.alias(name).filter(|first| first.end <= start) {
            let error = self.error(format!("the alias {} is defined twice", quoted(name)));
            return Err(error.with_note(self.location_at(first.end), "the first definition ends here"));
        }
        self.advance();
        self.expect(TokenKind::Equal)?;
        self.expansion = 0;
        let value = if is_type { self.ty()?.into() } else { self.attr()? };
        if Element::Attr(value).summary(self.cx).depth() > MAX_CHAIN {
            let message = format!("the alias {} ends a chain of more than {MAX_CHAIN} levels", quoted(name));
            return Err(self.error_at(start, message));
        }
        let end = self.lexer.previous_end;
        let mut expansion = self.expansion.saturating_add(end - start);
        if expansion > most_expansion(self.lexer.text.len()) {
            let message =
                format!("the alias {} stands for more than {} MiB of text", quoted(name), MOST_EXPANSION >> 20);
            return Err(self.error_at(start, message));
        }
        // What prints as an alias again stays short, however much it shares.
        if aliases::has_alias(self.cx, value) {
            expansion = name.len();
        }
        let mut aliases = self.source.file.aliases.write().unwrap_or_else(PoisonError::into_inner);
        aliases.insert(name.into(), Alias { value, end, expansion });
        Ok(())
    }

    pub(super) fn alias_use(&mut self) -> Result<Attr> {
        let Some(alias) = self.source.file.alias(self.text()).filter(|alias| alias.end <= self.offset()) else {
            return Err(self.error(format!("the alias {} is not defined above its use", quoted(self.text()))));
        };
        self.expansion = self.expansion.saturating_add(alias.expansion);
        self.cache.latest_alias = self.cache.latest_alias.max(alias.end);
        self.advance();
        Ok(alias.value)
    }

    /// `text`, which starts at the current token, with the value of each alias in place of its name.
    pub(super) fn without_aliases(&self, text: &[u8]) -> Result<Vec<u8>> {
        let aliases = Aliases::default();
        let options = PrintOptions::default();
        let mut printer = AttrPrinter::new(self.cx, &aliases, &options);
        let mut lexer = Lexer::new(text, 0, 1);
        let mut copied = 0;
        while !matches!(lexer.token.kind, TokenKind::Eof | TokenKind::Error) {
            let Token { kind, start, end } = lexer.token;
            let is_name =
                matches!(kind, TokenKind::HashIdent | TokenKind::ExclamationIdent) && text.get(end) != Some(&b'<');
            let alias = is_name.then(|| self.source.file.alias(&text[start..end])).flatten();
            if let Some(alias) = alias.filter(|alias| alias.end <= self.offset()) {
                let size = Element::Attr(alias.value).summary(self.cx).size as usize;
                if printer.out.len().saturating_add(size) > MOST_EXPANSION {
                    return Err(self.error(format!(
                        "the aliases in this stand for more than {} MiB of text",
                        MOST_EXPANSION >> 20
                    )));
                }
                printer.bytes(&text[std::mem::replace(&mut copied, end)..start]);
                printer.attr(alias.value);
            }
            lexer.advance();
        }
        printer.bytes(&text[copied..]);
        Ok(printer.out)
    }

    /// Reads `{-# ... #-}`.
    pub(crate) fn file_metadata(&mut self, resources: &mut Resources) -> Result {
        self.list(TokenKind::FileMetadataBegin, TokenKind::FileMetadataEnd, |parser| {
            let is_external = parser.eat_keyword("external_resources");
            if !is_external && !parser.eat_keyword("dialect_resources") {
                return Err(parser.expected("`dialect_resources` or `external_resources`"));
            }
            parser.expect(TokenKind::Colon)?;
            parser.list(TokenKind::LBrace, TokenKind::RBrace, |parser| parser.resource_group(resources, is_external))
        })
    }

    fn resource_group(&mut self, resources: &mut Resources, is_external: bool) -> Result {
        if !is_external && !self.at_keyword("builtin") {
            return Err(self.expected("`builtin`, the only dialect that has resources"));
        }
        let group = self.keyword()?;
        self.expect(TokenKind::Colon)?;
        self.list(TokenKind::LBrace, TokenKind::RBrace, |parser| {
            let key = parser.keyword_or_string("the name of a resource")?;
            parser.expect(TokenKind::Colon)?;
            if is_external {
                resources.add_external(group, &key, parser.external_resource()?);
            } else {
                resources.add_blob(&key, parser.blob()?);
            }
            Ok(())
        })
    }

    fn external_resource(&mut self) -> Result<External> {
        match self.text() {
            [b'"', b'0', b'x', ..] => self.blob().map(External::Blob),
            [b'"', ..] => Ok(External::String(self.string_bytes()?.into())),
            _ if self.eat_keyword("true") => Ok(External::Bool(true)),
            _ if self.eat_keyword("false") => Ok(External::Bool(false)),
            _ => Err(self.expected("a string, `true` or `false`")),
        }
    }

    fn blob(&mut self) -> Result<Blob> {
        let text = self.text();
        let digits = self.at(TokenKind::String).then(|| text[1..text.len() - 1].strip_prefix(b"0x")).flatten();
        let parts = digits.and_then(|digits| {
            let (alignment, data) = digits.split_at(digits.len().min(2 * size_of::<u32>()));
            hex::decode_digits(alignment).zip(hex::decode_digits(data))
        });
        let (alignment, data) =
            parts.ok_or_else(|| self.expected("a string of `0x` and pairs of hexadecimal digits"))?;
        let blob = alignment
            .first_chunk()
            .and_then(|&alignment| Blob::new(u32::from_le_bytes(alignment), data))
            .ok_or_else(|| self.error("expected a blob to start with four bytes of alignment, a power of two"))?;
        self.advance();
        Ok(blob)
    }
}
