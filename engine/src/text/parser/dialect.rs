//! Types and attributes of dialects, in both spellings: `!llvm.ptr<1>` and `!llvm<ptr<1>>`.

use smallvec::SmallVec;

use super::{Parser, TokenKind, quoted};
use crate::interned::{AttrKind, TypeKind};
use crate::registry::LoadReason;
use crate::text::lexer::is_bare_ident;
use crate::{Attr, AttrDef, DialectDef, Ident, RegistryError, Result, Subject, Type, TypeDef, View};

/// What the text of a dialect's type or attribute turned out to be.
enum Parsed<T> {
    Known(T),
    /// The dialect's name and the text after it.
    Opaque(Ident, Ident),
}

/// A descriptor with its parser.
type Hook<T> = (Subject, fn(&mut Parser<'_>) -> Result<T>);

fn type_hook(def: &'static TypeDef) -> Hook<Type> {
    (def.into(), def.parse)
}

fn attr_hook(def: &'static AttrDef) -> Hook<Attr> {
    (def.into(), def.parse)
}

impl<'s> Parser<'s> {
    /// In the parser of a type: its descriptor, which tells the [copies](TypeDef::at_run_time) of a template apart.
    pub fn type_def(&self) -> Option<&'static TypeDef> {
        if let Some(Subject::Type(def)) = self.definition { Some(def) } else { None }
    }

    /// In the parser of an attribute: its descriptor.
    pub fn attr_def(&self) -> Option<&'static AttrDef> {
        if let Some(Subject::Attr(def)) = self.definition { Some(def) } else { None }
    }

    fn run_hook<T>(&mut self, (definition, parse): Hook<T>) -> Result<T> {
        let outer = self.definition.replace(definition);
        let parsed = self.nested(parse);
        self.definition = outer;
        parsed
    }

    /// Reads an attribute that `def` defines: either just what follows its mnemonic, or its full form, or an alias.
    pub fn stripped_attr(&mut self, def: &'static AttrDef) -> Result<Attr> {
        if !self.at(TokenKind::HashIdent) {
            return self.run_hook(attr_hook(def));
        }
        let start = self.offset();
        let attr = self.attr_of_type(Type::NONE)?;
        attr.params(self.cx, def).map(|_| attr).ok_or_else(|| {
            self.error_at(start, format!("expected a `#{}`, found `{}`", def.name(), attr.display(self.cx)))
        })
    }

    /// Reads a type that `def` defines: either just what follows its mnemonic, or its full form, or an alias.
    pub fn stripped_type(&mut self, def: &'static TypeDef) -> Result<Type> {
        if !self.at(TokenKind::ExclamationIdent) {
            return self.run_hook(type_hook(def));
        }
        let start = self.offset();
        let ty = self.ty()?;
        ty.params(self.cx, def).map(|_| ty).ok_or_else(|| {
            self.error_at(start, format!("expected a `!{}`, found `{}`", def.name(), ty.display(self.cx)))
        })
    }

    /// Whether the current `#` or `!` token is an alias.
    #[inline]
    pub(super) fn at_alias(&self) -> bool {
        !self.text().contains(&b'.') && self.lexer.byte(self.token().end) != b'<'
    }

    pub(super) fn dialect_type(&mut self) -> Result<Type> {
        Ok(match self.dialect_element("type", |view, name| view.type_def(name).map(type_hook))? {
            Parsed::Known(ty) => ty,
            Parsed::Opaque(dialect, text) => Type::new(self.cx, TypeKind::Opaque(dialect, text)),
        })
    }

    /// As in MLIR, a `: type` may follow any attribute of a dialect, and only an opaque one keeps it.
    pub(super) fn dialect_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let attr = self.cached(|parser| {
            Ok(match parser.dialect_element("attribute", |view, name| view.attr_def(name).map(attr_hook))? {
                Parsed::Known(attr) => attr,
                Parsed::Opaque(dialect, text) => Attr::new(parser.cx, AttrKind::Opaque(dialect, text, None)),
            })
        })?;
        let Some(ty) = self.trailing_type(ty)?.filter(|&ty| ty != Type::NONE) else { return Ok(attr) };
        Ok(match attr.kind(self.cx) {
            AttrKind::Opaque(dialect, text, _) => Attr::new(self.cx, AttrKind::Opaque(dialect, text, Some(ty))),
            _ => attr,
        })
    }

    /// The dialect called `name`, if it is registered. `start` is where the text names it.
    pub(super) fn load_dialect(&mut self, start: usize, name: &[u8]) -> Result<Option<&'static DialectDef>> {
        let dialect = self.find_dialect(name).map_err(|why| self.error_at(start, why.to_string()))?;
        dialect.inspect(|_| self.note_dialect_use());
        Ok(dialect)
    }

    /// The dialect called `name`, loaded if need be.
    pub(crate) fn find_dialect(&mut self, name: &[u8]) -> Result<Option<&'static DialectDef>, RegistryError> {
        if let loaded @ Some(_) = self.view.dialect(name) {
            return Ok(loaded);
        }
        let Some(dialect) = self.view.registry().find_dialect(name) else { return Ok(None) };
        let before = self.view.clone();
        let status = self.view.require(self.cx, dialect, LoadReason::Parsed);
        if !self.view.has_registry_of(&before) {
            self.unsettle();
        }
        status.map(|()| Some(dialect))
    }

    fn dialect_element<T>(&mut self, noun: &str, find: fn(&View, &[u8]) -> Option<Hook<T>>) -> Result<Parsed<T>> {
        let start = self.offset();
        let name = &self.text()[1..];
        let dot = name.iter().position(|&byte| byte == b'.');
        let dialect_name = &name[..dot.unwrap_or(name.len())];
        let dialect = self.load_dialect(start, dialect_name)?;
        let before = self.lexer;
        let has_body = self.lexer.byte(self.token().end) == b'<';
        let mut full_name = SmallVec::<[u8; 64]>::from_slice(name);
        if dialect.is_some() {
            if dot.is_none() {
                self.advance();
                self.advance();
                full_name.push(b'.');
                full_name.extend_from_slice(self.text());
            }
            if let Some(hook) = find(&self.view, &full_name) {
                self.advance();
                let parsed = self.run_hook(hook)?;
                if dot.is_none() {
                    self.expect(TokenKind::Greater)?;
                } else if !has_body && self.lexer.previous_end != before.token.end {
                    return Err(self.error_at(before.token.end, format!("expected `<` right after {}", quoted(name))));
                }
                return Ok(Parsed::Known(parsed));
            }
            self.lexer = before;
        }
        let may_be_opaque = dialect.map_or(dialect_name != b"builtin", |dialect| dialect.partial);
        let shown = quoted(dialect_name);
        let fault = match dialect {
            _ if !may_be_opaque => format!("the dialect {shown} has no {noun} {}", quoted(&full_name)),
            None if !is_bare_ident(dialect_name) => format!("{shown} is not a valid name for a dialect"),
            _ if self.cx.allows_unregistered_dialects() => {
                return self.opaque(dialect_name, has_body, dialect.is_some());
            }
            Some(_) => format!("the {noun} {} is not registered; {KEEP_AS_TEXT}", quoted(&full_name)),
            None => format!("the dialect {shown} of this {noun} is not registered; {KEEP_AS_TEXT}"),
        };
        Err(self.error(fault))
    }

    /// Reads the text of an unknown type or attribute. An unknown dialect may mean anything by `#name`, so as in MLIR
    /// its text stays as it is; in a known one that is an alias, which will not be printed and so is written out.
    fn opaque<T>(&mut self, dialect: &[u8], has_body: bool, is_known_dialect: bool) -> Result<Parsed<T>> {
        let token = self.token();
        let end = if has_body { self.balanced_end(token.end)? } else { token.end };
        // What follows the dialect's name is `.text` or `<text>`.
        let separator = token.start + 1 + dialect.len();
        let text = &self.lexer.text[separator + 1..end - usize::from(separator == token.end)];
        let text = Ident::new(self.cx, if is_known_dialect { self.without_aliases(text)? } else { text.into() });
        self.lexer.skip_to(end);
        Ok(Parsed::Opaque(Ident::new(self.cx, dialect), text))
    }

    /// The offset after the `>` that closes the `<` at `start`.
    fn balanced_end(&self, start: usize) -> Result<usize> {
        let mut closers = SmallVec::<[u8; 16]>::from_slice(b">");
        let mut at = start + 1;
        while let Some(&closer) = closers.last() {
            let unclosed = |at, found: &str| {
                Err(self
                    .error_at(at, format!("expected `{}` to balance the brackets, found {found}", char::from(closer))))
            };
            let Some(&byte) = self.lexer.text.get(at) else { return unclosed(start, TokenKind::Eof.description()) };
            at += 1;
            match byte {
                b'<' => closers.push(b'>'),
                b'(' => closers.push(b')'),
                b'[' => closers.push(b']'),
                b'{' => closers.push(b'}'),
                b'-' if self.lexer.byte(at) == b'>' => at += 1,
                b'"' => match self.lexer.string(TokenKind::String, at) {
                    (TokenKind::String, end) => at = end,
                    _ => return Err(self.error_at(at - 1, "this string is not closed, or has an unknown escape")),
                },
                _ if byte == closer => _ = closers.pop(),
                b'>' | b')' | b']' | b'}' => return unclosed(at - 1, &quoted(&[byte])),
                _ => {}
            }
        }
        Ok(at)
    }
}

const KEEP_AS_TEXT: &str = "pass --allow-unregistered-dialect to keep it as text";
