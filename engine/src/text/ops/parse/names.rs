//! The names of values and blocks in one body's text.

use super::{BodyScope, OpParser, Operand};
use crate::support::scoped::{ScopedTable, mix};
use crate::text::{Parser, TokenKind, scan};
use crate::{Block, Diagnostic, HashMap, Result, Type, Value};

/// A block argument, or consecutive results of one op.
#[derive(Clone, Copy)]
struct Definition {
    key: Key,
    first: Value,
    count: u32,
}

/// A block, and the offset of its first use while it is undefined.
type Label = (Block, Option<usize>);

#[derive(Default)]
pub(super) struct Names<'s> {
    /// Those of the open regions.
    defined: ScopedTable<Definition>,
    /// The stand-ins for values used before their definition, and their first uses.
    forward: HashMap<(&'s [u8], u32), (Value, usize)>,
    /// Blocks by region and name.
    blocks: HashMap<(u32, &'s [u8]), Label>,
    regions_seen: u32,
    region: OpenRegion,
}

/// The innermost open region.
#[derive(Clone, Copy, Default)]
pub(super) struct OpenRegion {
    id: u32,
    first_defined: usize,
    undefined_blocks: usize,
}

/// A name of up to eight bytes after its `%`, as those bytes. For a longer one, a marked offset of its text.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Key(u64);

/// Names are ASCII, so no short one has this bit.
const LONG: u64 = 1 << 63;

impl Key {
    /// The key of `name`, and its hash.
    #[inline]
    fn of(file: &[u8], name: Operand) -> (Self, u32) {
        let word = |at: usize| u128::from_le_bytes(scan::window(file, at)) as u64;
        let start = name.offset + 1;
        let len = name.len as usize - 1;
        if len <= 8 {
            let bytes = word(start) & u64::MAX >> (64 - 8 * len);
            // Names that differ only in their last digit get buckets in one cache line.
            let last = 8 * (len - 1);
            return (Self(bytes), (mix(bytes & !(15 << last)) ^ bytes >> last & 15) as u32);
        }
        let words = (start..start + len - 8).step_by(8).chain([start + len - 8]);
        (Self(LONG | name.offset as u64), words.fold(0, |hash, at| mix(hash ^ word(at))) as u32)
    }

    /// Whether this is the key of `name`, whose own key is `key`.
    #[inline]
    fn matches(self, key: Self, file: &[u8], name: Operand) -> bool {
        let start = (self.0 & !LONG) as usize;
        self == key || self.0 & key.0 & LONG != 0 && file[start..scan::suffix_end(file, start + 1)] == *name.name(file)
    }
}

fn show(name: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(name)
}

impl<'s> Names<'s> {
    #[inline]
    fn get(&self, file: &[u8], name: Operand, (key, hash): (Key, u32)) -> Option<Definition> {
        self.defined.find(hash, 0, |definition| definition.key.matches(key, file, name)).copied()
    }

    pub(super) fn open_region(&mut self) -> OpenRegion {
        self.regions_seen += 1;
        let region = OpenRegion { id: self.regions_seen, first_defined: self.defined.len(), undefined_blocks: 0 };
        std::mem::replace(&mut self.region, region)
    }

    /// Makes the tables, whose regions are all closed, ready for another body.
    pub(super) fn recycle(&mut self) {
        if self.blocks.capacity() > 1024 {
            self.blocks = HashMap::default();
        }
        self.blocks.clear();
    }
}

impl<'s> BodyScope<'s> {
    #[inline]
    pub(super) fn resolve(&mut self, p: &Parser<'s>, operand: Operand, ty: Type) -> Result<Value> {
        let file = p.source().text;
        let value = match self.names.get(file, operand, Key::of(file, operand)) {
            Some(definition) if operand.result == 0 => definition.first,
            definition => self.resolve_rare(p, operand, definition, ty)?,
        };
        if value.ty(&self.ir) == ty { Ok(value) } else { Err(self.wrong_type(p, operand, value, ty)) }
    }

    /// A later result of `definition` or, without one, a stand-in.
    #[inline(never)]
    fn resolve_rare(
        &mut self,
        p: &Parser<'s>,
        operand: Operand,
        definition: Option<Definition>,
        ty: Type,
    ) -> Result<Value> {
        let name = operand.name(p.source().text);
        let result = operand.result;
        let Self { ir, names, .. } = self;
        let Some(Definition { first, count, .. }) = definition else {
            return Ok(names
                .forward
                .entry((name, result))
                .or_insert_with(|| (ir.create_stand_in(ty), operand.offset))
                .0);
        };
        let op = first.defining_op(ir).filter(|_| result < count).ok_or_else(|| {
            p.error_at(operand.offset, format!("`{}` has {count} results, so it has no result #{result}", show(name)))
        })?;
        Ok(op.result_at(ir, first.position(ir) + result as usize))
    }

    #[cold]
    fn wrong_type(&self, p: &Parser<'s>, operand: Operand, value: Value, ty: Type) -> Diagnostic {
        let name = operand.name(p.source().text);
        let own = value.ty(&self.ir);
        let message = format!("`{}` is used as '{}', but has the type '{}'", show(name), ty.display(p), own.display(p));
        let error = p.error_at(operand.offset, message);
        match self.names.forward.get(&(name, operand.result)) {
            Some(&(_, first_use)) => error.with_note(p.location_at(first_use), "an earlier use gave it that type"),
            None => error.with_note(value.location(&self.ir), "it is defined here"),
        }
    }
}

impl OpParser<'_> {
    /// The value that `operand` names, which must have the type `ty`.
    pub fn resolve(&mut self, operand: Operand, ty: Type) -> Result<Value> {
        self.scope.resolve(&self.text, operand, ty).inspect(|&value| self.repeats.note_operand(operand, value))
    }

    /// Gives `name` to `first` and the `count - 1` results after it.
    #[inline]
    pub(super) fn define(&mut self, name: Operand, first: Value, count: u32) -> Result {
        let file = self.text.source().text;
        let names = &mut self.scope.names;
        let (key, hash) = Key::of(file, name);
        if let Some(earlier) = names.get(file, name, (key, hash)) {
            return Err(self.defined_twice(name, earlier.first));
        }
        names.defined.push(hash, Definition { key, first, count });
        if names.forward.is_empty() { Ok(()) } else { self.resolve_forward_uses(name, count) }
    }

    #[cold]
    fn defined_twice(&self, name: Operand, earlier: Value) -> Diagnostic {
        let message =
            format!("`{}` is defined twice; give this value another name", show(name.name(self.source().text)));
        self.error_at(name.offset, message).with_note(earlier.location(&self.scope.ir), "it is first defined here")
    }

    fn resolve_forward_uses(&mut self, name: Operand, count: u32) -> Result {
        for result in 0..count {
            if let Some((stand_in, offset)) =
                self.scope.names.forward.remove(&(name.name(self.text.source().text), result))
            {
                let value =
                    self.scope.resolve(&self.text, Operand { offset, result, ..name }, stand_in.ty(&self.scope.ir))?;
                self.scope.ir.replace_uses(stand_in, value);
                self.scope.ir.erase_stand_in(stand_in);
            }
        }
        Ok(())
    }

    /// Reads `^name`.
    pub fn successor(&mut self) -> Result<Block> {
        let name = self.text.text();
        let offset = self.offset();
        self.expect(TokenKind::CaretIdent)?;
        let BodyScope { ir, names, .. } = &mut self.scope;
        let entry = names.blocks.entry((names.region.id, name)).or_insert_with(|| {
            names.region.undefined_blocks += 1;
            (ir.create_block(), Some(offset))
        });
        Ok(entry.0)
    }

    /// Reads `^name` where it defines a block.
    pub(super) fn define_block(&mut self) -> Result<Block> {
        let name = self.text.text();
        let offset = self.offset();
        let block = self.successor()?;
        let names = &mut self.scope.names;
        if names.blocks.insert((names.region.id, name), (block, None)).is_some_and(|earlier| earlier.1.is_none()) {
            return Err(self.error_at(offset, format!("the block `{}` is defined twice in this region", show(name))));
        }
        names.region.undefined_blocks -= 1;
        Ok(block)
    }

    /// Forgets the names that the innermost region defined, and returns to `outer`.
    pub(super) fn close_region(&mut self, outer: OpenRegion) -> Result {
        let names = &mut self.scope.names;
        let region = std::mem::replace(&mut names.region, outer);
        names.defined.truncate(region.first_defined);
        if region.undefined_blocks == 0 {
            return Ok(());
        }
        let undefined = names.blocks.iter().filter(|(key, _)| key.0 == region.id);
        let (offset, name) = undefined.filter_map(|(key, block)| Some((block.1?, key.1))).min().unwrap_or_default();
        Err(self.error_at(offset, format!("this region defines no block `{}`", show(name))))
    }

    /// Checks that the body has defined every value that it uses.
    pub(super) fn check_forward_uses(&self) -> Result {
        let first = self.scope.names.forward.iter().map(|(&name, &(_, offset))| (offset, name)).min();
        let Some((offset, (name, result))) = first else { return Ok(()) };
        let result = if result == 0 { String::new() } else { format!("#{result}") };
        let hint =
            "a value is visible only in the region that defines it, and not inside a function or module nested there";
        Err(self.error_at(offset, format!("`{}{result}` is not defined here; {hint}", show(name))))
    }
}
