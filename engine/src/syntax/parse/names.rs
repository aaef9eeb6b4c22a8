//! The names of values and blocks in one body's text.

use super::{OpParser, Operand};
use crate::text::TokenKind;
use crate::{Block, Diagnostic, HashMap, Result, Type, Value};

/// A block argument, or consecutive results of one op.
#[derive(Clone, Copy)]
struct Definition {
    first: Value,
    count: u32,
}

/// A block, and the offset of its first use while it is undefined.
type Label = (Block, Option<usize>);

#[derive(Default)]
pub(super) struct Names<'s> {
    /// Definitions such as `%12`, by their number, which spares most values a hash lookup.
    numbered: Vec<Option<Definition>>,
    /// Other names of up to 8 bytes, by those bytes, which spares a comparison of text.
    short: HashMap<u64, Definition>,
    long: HashMap<&'s [u8], Definition>,
    /// The names that the open regions have defined, in order.
    defined: Vec<Key<'s>>,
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

/// Where a name's definition is kept.
#[derive(Clone, Copy)]
enum Key<'s> {
    Number(usize),
    Short(u64),
    Long(&'s [u8]),
}

/// The generic form numbers values across a file, so larger numbers would leave most of a body's table empty.
const MOST_DIGITS: usize = 4;

impl<'s> Key<'s> {
    /// The key of `name`, which starts with `%`. A name that starts with a digit has only digits.
    #[inline]
    fn of(name: &'s [u8]) -> Self {
        match &name[1..] {
            digits @ ([b'0'] | [b'1'..=b'9', ..]) if digits.len() <= MOST_DIGITS => {
                Self::Number(digits.iter().fold(0, |sum, digit| sum * 10 + usize::from(digit - b'0')))
            }
            bytes if bytes.len() <= 8 => Self::Short(bytes.iter().fold(0, |all, &byte| all << 8 | u64::from(byte))),
            _ => Self::Long(name),
        }
    }
}

fn show(name: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(name)
}

impl<'s> Names<'s> {
    #[inline]
    fn get(&self, name: &[u8]) -> Option<Definition> {
        match Key::of(name) {
            Key::Number(number) => *self.numbered.get(number)?,
            Key::Short(bytes) => self.short.get(&bytes).copied(),
            Key::Long(name) => self.long.get(name).copied(),
        }
    }

    /// Adds a definition, and returns the one that already has its name.
    #[inline]
    fn insert(&mut self, name: &'s [u8], definition: Definition) -> Option<Definition> {
        let key = Key::of(name);
        self.defined.push(key);
        match key {
            Key::Number(number) => {
                if number >= self.numbered.len() {
                    self.numbered.resize(number + 64, None);
                }
                self.numbered[number].replace(definition)
            }
            Key::Short(bytes) => self.short.insert(bytes, definition),
            Key::Long(name) => self.long.insert(name, definition),
        }
    }

    /// Forgets the definitions from `first` on.
    fn forget(&mut self, first: usize) {
        let clears_short = first == 0 && self.short.len() * 16 >= self.short.capacity();
        if clears_short {
            self.short.clear();
        }
        for key in self.defined.drain(first..) {
            match key {
                Key::Number(number) => self.numbered[number] = None,
                Key::Short(_) if clears_short => {}
                Key::Short(bytes) => _ = self.short.remove(&bytes),
                Key::Long(name) => _ = self.long.remove(name),
            }
        }
    }

    pub(super) fn open_region(&mut self) -> OpenRegion {
        self.regions_seen += 1;
        let region = OpenRegion { id: self.regions_seen, first_defined: self.defined.len(), undefined_blocks: 0 };
        std::mem::replace(&mut self.region, region)
    }

    /// Makes the tables, whose regions are all closed, ready for another body.
    pub(super) fn recycle(mut self) -> Self {
        if self.blocks.capacity() > 1024 {
            self.blocks = HashMap::default();
        }
        self.blocks.clear();
        self
    }
}

impl OpParser<'_> {
    /// The value that `operand` names, which must have the type `ty`.
    #[inline]
    pub fn resolve(&mut self, operand: Operand, ty: Type) -> Result<Value> {
        let ((name, result), ir) = (self.operand_name(operand), &*self.scope.ir);
        let value = match self.scope.names.get(name) {
            Some(definition) if result == 0 => definition.first,
            Some(Definition { first, count }) => match first.defining_op(ir).filter(|_| result < count) {
                Some(op) => op.result_at(ir, first.position(ir) + result as usize),
                None => {
                    let message = format!("`{}` has {count} results, so it has no result #{result}", show(name));
                    return Err(self.error_at(operand.offset, message));
                }
            },
            None => {
                let super::BodyScope { ir, names, .. } = &mut self.scope;
                names.forward.entry((name, result)).or_insert_with(|| (ir.create_stand_in(ty), operand.offset)).0
            }
        };
        if value.ty(&self.scope.ir) == ty { Ok(value) } else { Err(self.wrong_type(operand, value, ty)) }
    }

    #[cold]
    fn wrong_type(&self, operand: Operand, value: Value, ty: Type) -> Diagnostic {
        let (name, own) = (self.operand_name(operand), value.ty(&self.scope.ir));
        let message =
            format!("`{}` is used as '{}', but has the type '{}'", show(name.0), ty.display(self), own.display(self));
        let error = self.error_at(operand.offset, message);
        match self.scope.names.forward.get(&name) {
            Some(&(_, first_use)) => error.with_note(self.location_at(first_use), "an earlier use gave it that type"),
            None => error.with_note(value.location(&self.scope.ir), "it is defined here"),
        }
    }

    /// Gives `name` to `first` and the `count - 1` results after it.
    #[inline]
    pub(super) fn define(&mut self, name: Operand, first: Value, count: u32) -> Result {
        let text = self.operand_name(name).0;
        if let Some(earlier) = self.scope.names.insert(text, Definition { first, count }) {
            let error =
                self.error_at(name.offset, format!("`{}` is defined twice; give this value another name", show(text)));
            return Err(error.with_note(earlier.first.location(&self.scope.ir), "it is first defined here"));
        }
        if self.scope.names.forward.is_empty() { Ok(()) } else { self.resolve_forward_uses(name, count) }
    }

    fn resolve_forward_uses(&mut self, name: Operand, count: u32) -> Result {
        for result in 0..count {
            if let Some((stand_in, offset)) = self.scope.names.forward.remove(&(self.operand_name(name).0, result)) {
                let value = self.resolve(Operand { offset, result, ..name }, stand_in.ty(&self.scope.ir))?;
                self.scope.ir.replace_uses(stand_in, value);
                self.scope.ir.erase_stand_in(stand_in);
            }
        }
        Ok(())
    }

    /// Reads `^name`.
    pub fn successor(&mut self) -> Result<Block> {
        let (name, offset) = (self.text.text(), self.offset());
        self.expect(TokenKind::CaretIdent)?;
        let super::BodyScope { ir, names, .. } = &mut self.scope;
        let entry = names.blocks.entry((names.region.id, name)).or_insert_with(|| {
            names.region.undefined_blocks += 1;
            (ir.create_block(), Some(offset))
        });
        Ok(entry.0)
    }

    /// Reads `^name` where it defines a block.
    pub(super) fn define_block(&mut self) -> Result<Block> {
        let (name, offset, block) = (self.text.text(), self.offset(), self.successor()?);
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
        names.forget(region.first_defined);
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
