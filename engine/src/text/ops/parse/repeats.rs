//! Reads a line that differs from an earlier one only in the names of its values, without parsing it again.
//!
//! Such lines are most of any large file. The first of a kind is parsed as usual, and if it turns out to be one whole
//! op with no regions or successors, whose operands are exactly the names on the line, then the op is kept as a
//! pattern. Hand-written code may read more than the line, so an op that has any is kept only if that declares
//! otherwise.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use smallvec::SmallVec;

use super::{OpParser, Operand, ParsedOp};
use crate::arena::OpState;
use crate::text::{TokenKind, Validity, scan};
use crate::{Attr, Block, Op, OpDef, Result, Type, Value};

const LONGEST_LINE: usize = 480;
const MOST_NAMES: usize = 24;
const MOST_PATTERNS: usize = 1 << 14;

/// The text of an op up to the end of its line or its location, with each value's name cut down to its `%`.
pub(super) struct Line {
    text: [u8; LONGEST_LINE + 32],
    len: usize,
    hash: u64,
    /// The range of each name in the file.
    names: [(usize, usize); MOST_NAMES],
    name_count: usize,
    /// Where the line ends in the file.
    end: usize,
}

struct Pattern<'s> {
    hash: u64,
    text: SmallVec<[u8; 48]>,
    def: &'static OpDef,
    props: SmallVec<[Option<Attr>; 4]>,
    attrs: Option<Attr>,
    /// For each operand: its name's position on the line, its result number, and its type.
    operands: SmallVec<[(u8, u32, Type); 3]>,
    results: SmallVec<[Type; 2]>,
    default_dialect: &'static str,
    /// Whether the op's parser has compared names, which were all different.
    needs_distinct_names: bool,
    /// An op's parser looks at the token after the op, so only those that have been seen to end it will do.
    followers: Followers<'s>,
    validity: Validity,
}

#[derive(Clone, Copy, Default)]
struct Followers<'s> {
    /// A bit for each kind of token. The only bare identifiers in it are full names of ops, which no syntax takes.
    kinds: u64,
    keyword: &'s [u8],
}

pub(super) struct Repeats<'s> {
    /// Positions in `patterns`, by the hash of the line.
    index: HashTable<u32>,
    patterns: Vec<Pattern<'s>>,
    line: Line,
    /// Whether an op has had a location, so that lines are worth searching for one.
    pub(super) has_locations: bool,
    /// While the op on `line` is being parsed, the operands that it has resolved.
    resolved: Option<SmallVec<[(Operand, Value); 8]>>,
}

impl Repeats<'_> {
    pub(super) fn new() -> Self {
        let line = Line { text: [0; _], len: 0, hash: 0, names: [(0, 0); _], name_count: 0, end: 0 };
        Self { index: HashTable::new(), patterns: Vec::new(), line, has_locations: false, resolved: None }
    }

    #[inline]
    pub(super) fn note_operand(&mut self, operand: Operand, value: Value) {
        self.resolved.iter_mut().for_each(|resolved| resolved.push((operand, value)));
    }

    /// Keeps the op that is being parsed from becoming a pattern.
    #[inline]
    pub(super) fn abandon(&mut self) {
        self.resolved = None;
    }
}

impl Line {
    #[inline]
    fn scan(&mut self, file: &[u8], mut at: usize, has_locations: bool) -> Option<()> {
        let mut len = 0;
        let mut count = 0;
        loop {
            let chunk = file.get(at..)?.first_chunk()?;
            *self.text.get_mut(len..)?.first_chunk_mut()? = *chunk;
            let run = scan::value_or_line_end(chunk);
            at += run;
            len += run;
            match chunk.get(run) {
                None => {}
                Some(b'\n') => break,
                Some(_) => {
                    let end = Some(scan::suffix_end(file, at + 1)).filter(|&end| end > at + 1)?;
                    *self.names.get_mut(count)? = (at, end);
                    at = end;
                    len += 1;
                    count += 1;
                }
            }
        }
        let mut text = &self.text[..len];
        text = text.strip_suffix(b"\r").unwrap_or(text);
        match text.last()? {
            b'{' => return None,
            b')' if has_locations => {
                let start = memchr::memchr_iter(b'(', text).find(|&at| text[..at].ends_with(b" loc"));
                text = start.filter(|&at| !text[at..].contains(&b'%')).map_or(text, |at| &text[..at - b" loc".len()]);
            }
            _ => {}
        }
        self.hash = std::hash::BuildHasherDefault::<ahash::AHasher>::default().hash_one(text);
        self.end = at - (len - text.len());
        self.len = text.len();
        self.name_count = count;
        Some(())
    }

    #[inline]
    fn find(&self, index: &HashTable<u32>, patterns: &[Pattern<'_>]) -> Option<usize> {
        let is_same = |&position: &u32| *patterns[position as usize].text == self.text[..self.len];
        index.find(self.hash, is_same).map(|&position| position as usize)
    }

    fn has_distinct_names(&self, file: &[u8]) -> bool {
        let names = &self.names[..self.name_count];
        let differ =
            |first: (usize, usize), second: &(usize, usize)| file[first.0..first.1] != file[second.0..second.1];
        names.iter().enumerate().all(|(index, &name)| names[..index].iter().all(|earlier| differ(name, earlier)))
    }
}

impl<'s> Followers<'s> {
    #[inline]
    fn is_keyword(kind: TokenKind, text: &[u8]) -> bool {
        kind == TokenKind::BareIdent && !text.contains(&b'.')
    }

    #[inline]
    fn has(self, kind: TokenKind, text: &[u8]) -> bool {
        if Self::is_keyword(kind, text) { self.keyword == text } else { self.kinds >> kind as u8 & 1 == 1 }
    }

    fn with(self, kind: TokenKind, text: &'s [u8]) -> Self {
        if Self::is_keyword(kind, text) {
            Self { keyword: text, ..self }
        } else {
            Self { kinds: self.kinds | 1 << kind as u8, ..self }
        }
    }
}

impl<'s> OpParser<'s> {
    /// Notes that the op is read by code that may look at more than its line.
    #[inline]
    pub(crate) fn never_repeat(&mut self) {
        self.repeats.abandon();
    }

    /// Reads the op at the current token if its line repeats an earlier one, and says whether it does.
    #[inline]
    pub(super) fn repeat_op(&mut self, block: Block) -> Result<bool> {
        let file = self.source().text;
        let token = self.token();
        let Self { text: p, scope, repeats, default_dialect, .. } = &mut *self;
        repeats.resolved = None;
        let (name, start) = match token.kind {
            TokenKind::PercentIdent if file[token.end..].starts_with(b" = ") => {
                (Some(Operand::at(token.start, token.end, 0)), token.end + 3)
            }
            TokenKind::BareIdent | TokenKind::String => (None, token.start),
            _ => return Ok(false),
        };
        let line = &mut repeats.line;
        if line.scan(file, start, repeats.has_locations).is_none()
            || matches!(line.text[0], b' ' | b'\t' | b'\r' | b'/' | 0)
        {
            return Ok(false);
        }
        let fits = |pattern: &&Pattern<'_>| {
            (name.is_none() || pattern.results.len() == 1)
                && (pattern.default_dialect.is_empty() || pattern.default_dialect == *default_dialect)
                && (p.view.defines(pattern.def) || pattern.def == &crate::def::UNREGISTERED)
                && p.is_valid(pattern.validity, start)
                && (!pattern.needs_distinct_names || line.has_distinct_names(file))
        };
        let found =
            line.find(&repeats.index, &repeats.patterns).map(|position| &repeats.patterns[position]).filter(fits);
        let location = p.location_on_line(start);
        let Some(pattern) =
            found.filter(|pattern| p.skip_on_line(line.end, |kind, text| pattern.followers.has(kind, text)))
        else {
            repeats.resolved = Some(SmallVec::new());
            return Ok(false);
        };
        let mut operands = SmallVec::<[Value; 8]>::new();
        for &(position, result, ty) in &pattern.operands {
            let (start, end) = line.names[usize::from(position)];
            operands.push(scope.resolve(p, Operand::at(start, end, result), ty)?);
        }
        let state = OpState::plain(pattern.def, &operands, &pattern.results, &pattern.props, pattern.attrs);
        let op = scope.ir.append_op(block, &state, location);
        if self.at_keyword("loc")
            && let Some(location) = self.optional_location()?
        {
            self.scope.ir.set_location(op, location);
        }
        name.map_or(Ok(()), |name| self.define(name, op.result_at(&self.scope.ir, 0), 1)).map(|()| true)
    }

    /// If the op that has just been parsed ends where its line does, the token after it.
    #[inline]
    pub(super) fn follower(&self) -> Option<(TokenKind, &'s [u8])> {
        (self.repeats.resolved.is_some() && self.previous_end() == self.repeats.line.end)
            .then(|| (self.kind(), self.text.text()))
    }

    /// Keeps `op` as the pattern for its line, if it follows from that alone.
    pub(super) fn learn(
        &mut self,
        op: Op,
        parsed: &ParsedOp,
        follower: (TokenKind, &'s [u8]),
        validity: Validity,
    ) -> Option<()> {
        let ir = &*self.scope.ir;
        let file = self.source().text;
        let Repeats { index, patterns, line, resolved, .. } = &mut *self.repeats;
        let resolved = resolved.take()?;
        let names = &line.names[..line.name_count];
        let needs_distinct_names = self.has_compared_names.get();
        if !op.is_leaf(ir)
            || self.has_read_ir.get()
            || needs_distinct_names && !line.has_distinct_names(file)
            || resolved.len() != names.len()
            || !resolved.iter().map(|entry| entry.1).eq(parsed.operands.iter().copied())
        {
            return None;
        }
        let mut unused = (1u32 << names.len()) - 1;
        let place = |&(operand, value): &(Operand, Value)| {
            let position = names.iter().position(|name| name.0 == operand.offset)?;
            unused &= !(1 << position);
            Some((position as u8, operand.result, value.ty(ir)))
        };
        let operands = resolved.iter().map(place).collect::<Option<_>>().filter(|_| unused == 0)?;
        let text = &line.text[..line.len];
        let has_full_name = text[0] == b'"' || text.starts_with(parsed.def.name().as_bytes());
        let default_dialect =
            if has_full_name { "" } else { Some(self.default_dialect).filter(|name| !name.is_empty())? };
        if patterns.len() == MOST_PATTERNS {
            index.clear();
            patterns.clear();
        }
        let earlier = line.find(index, patterns);
        let followers = earlier
            .map(|earlier| &patterns[earlier])
            .filter(|earlier| earlier.def == parsed.def)
            .map(|earlier| earlier.followers)
            .unwrap_or_default();
        let pattern = Pattern {
            hash: line.hash,
            text: SmallVec::from_slice(text),
            def: parsed.def,
            props: SmallVec::from_slice(op.props(ir)),
            attrs: op.attr_dict(ir),
            operands,
            results: SmallVec::from_slice(&parsed.results),
            default_dialect,
            needs_distinct_names,
            followers: followers.with(follower.0, follower.1),
            validity,
        };
        match earlier {
            Some(position) => patterns[position] = pattern,
            None => {
                patterns.push(pattern);
                index.insert_unique(line.hash, patterns.len() as u32 - 1, |&position| patterns[position as usize].hash);
            }
        }
        Some(())
    }
}
