//! The entries of types and attributes, each decoded when it is first used.

use std::fmt::Display;
use std::sync::atomic::{AtomicU64, Ordering};

use super::tables::{Dialect, File};
use super::{Cursor, builtin};
use crate::bytecode::format::AttrCode;
use crate::bytecode::{AttrEncoding, TypeEncoding};
use crate::interned::AttrKind;
use crate::interned::elements::Element;
use crate::text::{Parser, Source, TokenKind};
use crate::{Attr, Context, Diagnostic, Ident, Location, MAX_CHAIN, MAX_NESTING, Result, Subject, Type, View};

const CELLS_PER_PAGE: usize = 4096 / size_of::<AtomicU64>();
/// With this many entries, another thread prepares their cells while they are found.
const FEWEST_SHARED: usize = 1 << 16;
/// The longest chain of entries that text can give. A level takes at most two, as with a type in an attribute.
const DEEPEST: usize = 2 * (MAX_CHAIN + MAX_NESTING);

/// The entries of one kind.
pub(super) struct Entries<'s> {
    data: Cursor<'s>,
    /// Where each entry starts, and where the last ends, above two bits: `builtin` has it, and it is binary.
    starts: Vec<u64>,
    /// The end of each run of entries of one dialect, and that dialect.
    runs: Vec<(usize, usize)>,
    /// 0, or the handle that an entry came to, and above it about how many bytes it prints.
    decoded: Vec<AtomicU64>,
}

impl<'s> Entries<'s> {
    /// The attributes and the types.
    pub(super) fn index(mut offsets: Cursor<'s>, data: Cursor<'s>, dialects: &[Dialect<'_>]) -> Result<[Self; 2]> {
        let counts = [offsets.count()?, offsets.count()?];
        let mut rest = data;
        let mut table = |count: usize| {
            let decoded: Vec<AtomicU64> = bytemuck::zeroed_vec(count);
            // A page that is read before it is written faults twice, and the second time stops all cores.
            let touch = || decoded.iter().step_by(CELLS_PER_PAGE).for_each(|cell| cell.store(0, Ordering::Relaxed));
            let mut scan = || Self::scan(count, &mut offsets, &mut rest, dialects);
            let (found, ()) = if count >= FEWEST_SHARED { rayon::join(scan, touch) } else { (scan(), touch()) };
            found.map(|found| Self { decoded, ..found })
        };
        let tables = [table(counts[0])?, table(counts[1])?];
        offsets.expect_end("the offsets of entries").map(|()| tables)
    }

    /// Finds the next `count` entries in `rest`.
    fn scan(count: usize, offsets: &mut Cursor<'s>, rest: &mut Cursor<'s>, dialects: &[Dialect<'_>]) -> Result<Self> {
        let data = *rest;
        let mut starts = Vec::with_capacity(count + 1);
        let mut runs = Vec::new();
        while starts.len() < count {
            let dialect = offsets.number()?;
            let len = offsets.count()?;
            if dialect >= dialects.len() as u64 || len > count - starts.len() {
                return Err(offsets.corrupt("a group of entries has no dialect, or too many entries"));
            }
            let is_builtin = dialects[dialect as usize].def == Some(&crate::builtin::DIALECT);
            for _ in 0..len {
                let (size, is_binary) = offsets.flagged()?;
                starts
                    .push((rest.part(size)?.offset() as u64) << 2 | u64::from(is_builtin) << 1 | u64::from(is_binary));
            }
            runs.push((starts.len(), dialect as usize));
        }
        starts.push((rest.offset() as u64) << 2);
        Ok(Self { data, starts, runs, decoded: Vec::new() })
    }

    /// The bytes of an entry, and whether they are binary.
    #[inline]
    fn get(&self, index: u64) -> Option<(Cursor<'s>, bool)> {
        let &[start, end] = self.starts.get(usize::try_from(index).ok()?..)?.first_chunk()?;
        Some((self.data.range((start >> 2) as usize..(end >> 2) as usize), start & 1 == 1))
    }

    #[inline]
    fn is_builtin(&self, index: u64) -> bool {
        self.starts[index as usize] & 2 != 0
    }

    /// The position of an entry's dialect.
    fn dialect(&self, index: u64) -> usize {
        self.runs[self.runs.partition_point(|run| run.0 as u64 <= index)].1
    }
}

/// Which table an entry is in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Table {
    Attrs,
    Types,
}

/// Reads the parts of a type or attribute. It dereferences to the [`Context`].
pub struct Reader<'s> {
    pub(super) file: &'s File<'s>,
    pub(super) input: Cursor<'s>,
    /// Grows when an entry's text names a dialect that the file does not list.
    pub(super) view: View,
    /// How many entries are being decoded, one inside the other.
    depth: usize,
    /// About how many bytes the parts read so far print.
    expansion: usize,
}

impl std::ops::Deref for Reader<'_> {
    type Target = Context;

    fn deref(&self) -> &Context {
        self.file.cx
    }
}

impl<'s> Reader<'s> {
    pub(super) fn new(file: &'s File<'s>, input: Cursor<'s>) -> Self {
        Self { file, input, view: file.view.clone(), depth: 0, expansion: 0 }
    }

    /// The context, borrowed for longer than the reader is.
    pub fn cx(&self) -> &'s Context {
        self.file.cx
    }

    /// An error for data that no correct writer makes, with the offset that has been reached.
    pub fn error(&self, message: impl Display) -> Diagnostic {
        self.input.corrupt(message)
    }

    /// Reads an unsigned number.
    #[inline]
    pub fn number(&mut self) -> Result<u64> {
        self.input.number()
    }

    /// Reads a signed number.
    pub fn signed_number(&mut self) -> Result<i64> {
        self.input.signed_number()
    }

    /// Reads a boolean.
    pub fn bool(&mut self) -> Result<bool> {
        self.input.byte().map(|byte| byte != 0)
    }

    /// Reads a string.
    pub fn string(&mut self) -> Result<Ident> {
        let text = *self.input.item(&self.file.strings, "string")?;
        self.expand(text.len())?;
        Ok(Ident::new(self, text))
    }

    /// Reads a run of bytes.
    pub fn blob(&mut self) -> Result<&'s [u8]> {
        Ok(self.input.sized()?.rest())
    }

    /// Reads a count, and that many items, each at least a byte long.
    pub fn list<T, L: FromIterator<T>>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<L> {
        (0..self.input.count()?).map(|_| item(self)).collect()
    }

    /// Reads an attribute.
    #[inline]
    pub fn attr(&mut self) -> Result<Attr> {
        let index = self.number()?;
        self.attr_at(index)
    }

    /// Reads an attribute that may be absent.
    pub fn optional_attr(&mut self) -> Result<Option<Attr>> {
        let (index, is_there) = self.input.flagged()?;
        is_there.then(|| self.attr_at(index)).transpose()
    }

    /// Reads a type.
    #[inline]
    pub fn ty(&mut self) -> Result<Type> {
        let index = self.number()?;
        self.type_at(index)
    }

    #[inline]
    pub(super) fn attr_at(&mut self, index: u64) -> Result<Attr> {
        self.entry(Table::Attrs, index)
    }

    #[inline]
    pub(super) fn type_at(&mut self, index: u64) -> Result<Type> {
        self.entry(Table::Types, index).map(|attr| attr.as_type().expect("the entry of a type decodes to a type"))
    }

    /// Reads a location. A plain position is used about once and needs no interning, so it is decoded each time.
    #[inline]
    pub(super) fn location(&mut self) -> Result<Location> {
        const POSITION: u8 = (AttrCode::Position as u8) << 1 | 1;
        let index = self.number()?;
        if let Some((mut data, true)) = self.file.attrs.get(index)
            && self.depth == 0
            && data.byte().is_ok_and(|code| code == POSITION)
            && self.file.attrs.is_builtin(index)
        {
            let name = data.number()?;
            let line = data.number()?;
            let column = data.number()?;
            if let (Some(name), Ok(line), Ok(column), 0) =
                (self.attr_at(name)?.as_string(self), line.try_into(), column.try_into(), data.len())
            {
                return Ok(Location::file(self, name, line, column));
            }
        }
        match self.attr_at(index)?.kind(self.file.cx) {
            AttrKind::Location(location) => Ok(location),
            _ => Err(self.error("expected a location")),
        }
    }

    /// Runs `read` on all of `data`.
    #[inline]
    pub(super) fn within<T>(&mut self, data: Cursor<'s>, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.input, data);
        let value = read(self)?;
        std::mem::replace(&mut self.input, outer).expect_end("an entry").map(|()| value)
    }

    fn entries(&self, table: Table) -> &'s Entries<'s> {
        if table == Table::Attrs { &self.file.attrs } else { &self.file.types }
    }

    #[inline]
    fn entry(&mut self, table: Table, index: u64) -> Result<Attr> {
        let cell = usize::try_from(index).ok().and_then(|index| self.entries(table).decoded.get(index));
        let known = match cell.map(|cell| cell.load(Ordering::Acquire)) {
            Some(known @ 1..) => known,
            _ => self.decode(table, index)?,
        };
        if self.depth > 0 {
            self.expand((known >> 32) as usize)?;
        }
        Ok(Attr::from_bits(known as u32))
    }

    /// Counts text that the entry being decoded stands for. Sharing could make that exponentially long.
    fn expand(&mut self, bytes: usize) -> Result {
        self.expansion = self.expansion.saturating_add(bytes);
        if self.expansion > self.file.most_expansion {
            let most = self.file.most_expansion >> 20;
            return Err(self.input.refusal(format_args!("this stands for more than {most} MiB of text")));
        }
        Ok(())
    }

    #[cold]
    fn decode(&mut self, table: Table, index: u64) -> Result<u64> {
        let cx = self.file.cx;
        let noun = if table == Table::Attrs { "attribute" } else { "type" };
        let (data, is_binary) = self.entries(table).get(index).ok_or_else(|| self.input.missing(noun, index))?;
        let too_deep =
            || data.refusal(format_args!("this {noun} holds itself, or ends a chain of more than {MAX_CHAIN} levels"));
        // Only in a cycle can more entries be open than there are.
        if self.depth > DEEPEST.min(self.file.attrs.decoded.len() + self.file.types.decoded.len()) {
            return Err(too_deep());
        }
        let outer = std::mem::replace(&mut self.expansion, data.rest().len());
        self.depth += 1;
        let attr =
            crate::recurse(|| self.within(data, |r| if is_binary { r.binary(table, index) } else { r.text(table) }))?;
        self.depth -= 1;
        let expansion = std::mem::replace(&mut self.expansion, outer);
        if Element::Attr(attr).summary(cx).depth() > DEEPEST {
            return Err(too_deep());
        }
        // What prints as an alias stays short, however much it shares.
        let expansion = if crate::text::has_alias(cx, attr) { 1 } else { expansion.min(u32::MAX as usize) as u64 };
        let known = expansion << 32 | u64::from(attr.to_bits());
        // Two threads may each have made distinct attributes for the entry, so both take the first result.
        let cell = &self.entries(table).decoded[index as usize];
        Ok(cell.compare_exchange(0, known, Ordering::AcqRel, Ordering::Acquire).err().unwrap_or(known))
    }

    fn binary(&mut self, table: Table, index: u64) -> Result<Attr> {
        let dialect = self.file.dialects[self.entries(table).dialect(index)];
        let is_builtin = dialect.def == Some(&crate::builtin::DIALECT);
        let subject = dialect.def.map(Subject::Dialect);
        match table {
            Table::Attrs if is_builtin => builtin::attr(self, index),
            Table::Types if is_builtin => builtin::ty(self).map(Attr::from),
            Table::Attrs if let Some(AttrEncoding { read, .. }) = subject.and_then(Subject::own_interface) => {
                read(self)
            }
            Table::Types if let Some(TypeEncoding { read, .. }) = subject.and_then(Subject::own_interface) => {
                read(self).map(Attr::from)
            }
            _ => Err(self.input.refusal(format_args!(
                "this is in a binary encoding of the dialect '{}', which Tessir lacks; pass the IR as text instead",
                dialect.name.escape_ascii()
            ))),
        }
    }

    fn text(&mut self, table: Table) -> Result<Attr> {
        let start = self.input;
        let text = self.input.terminated()?;
        let own_state = self.file.state.with_own_distinct_ids();
        let file = if self.file.header.is_from_tessir { &self.file.state } else { &own_state };
        let source = Source { text, name: Ident::new(self, "<bytecode>"), first_line: 1, file };
        let mut parser = Parser::new(self.file.cx, source, self.view.clone());
        // An entry has no aliases, so it spells out whole chains.
        parser.most_depth = DEEPEST;
        let parsed = if table == Table::Attrs { parser.attr() } else { parser.ty().map(Attr::from) };
        let parsed = parsed.and_then(|attr| parser.expect(TokenKind::Eof).map(|()| attr));
        self.view = parser.view;
        parsed.map_err(|error| start.refusal(error))
    }
}
