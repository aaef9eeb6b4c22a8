//! Names the values and blocks of one body as MLIR does.
//!
//! A region's values are named before those of the regions in it, and sibling regions start from the same counters.
//! In the generic form the counters run on instead, through later regions first.

use std::io::Write;
use std::sync::Arc;

use hashbrown::HashTable;
use smallvec::{SmallVec, smallvec};

use crate::text::PrintOptions;
use crate::{Block, Body, HashSet, Location, LocationKind, Op, Region, SideTable, Value};

#[derive(Clone, Copy, Default)]
pub(super) struct Name {
    /// A number, or where the name starts in the names' text.
    id: u32,
    form: Form,
    /// The position in a group of several results, plus one; 0 for a value on its own.
    pub(super) member: u32,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Form {
    #[default]
    Unnamed,
    Number,
    Arg,
    /// Text of this length.
    Text(u16),
}

#[derive(Clone, Copy, Default)]
struct Counters {
    value: u32,
    arg: u32,
    conflict: u32,
}

/// The names that the bodies around one have taken, if there are any.
type TakenOutside = Option<Arc<HashSet<Box<[u8]>>>>;

/// What a body's names take over from the body around it.
#[derive(Clone, Default)]
pub(super) struct Inherited {
    counters: Counters,
    taken: TakenOutside,
}

#[derive(Default)]
pub(super) struct Names {
    values: SmallVec<[Name; 16]>,
    blocks: SmallVec<[u32; 4]>,
    text: Vec<u8>,
    /// For each isolated op that inherits anything.
    nested: SideTable<Op, Inherited>,
}

/// Lets an op suggest names for its results. A result that gets none is in the group of the one before it.
pub struct ValueNames<'a> {
    ir: &'a Body,
    options: &'a PrintOptions,
    names: Names,
    counters: Counters,
    outer: TakenOutside,
    /// The ranges of text that the regions around the current one have taken, as a set and in order.
    taken: HashTable<(u32, u16)>,
    taken_in_order: Vec<(u32, u16)>,
}

fn hash(name: &[u8]) -> u64 {
    std::hash::BuildHasher::hash_one(&std::hash::BuildHasherDefault::<ahash::AHasher>::default(), name)
}

fn slice(text: &[u8], (start, len): (u32, u16)) -> &[u8] {
    &text[start as usize..][..usize::from(len)]
}

/// The numbers and argument names that the generic form spends on a body and on those inside it.
fn count_generic(ir: &Body, counters: &mut Counters) {
    for value in ir.live_values() {
        match value.owner_block(ir) {
            Some(block) if block.is_entry(ir) => counters.arg += 1,
            Some(_) => counters.value += 1,
            None => counters.value += u32::from(value.position(ir) == 0),
        }
    }
    ir.children().for_each(|child| crate::recurse(|| count_generic(child, counters)));
}

impl Names {
    pub(super) fn new(ir: &Body, inherited: Inherited, options: &PrintOptions) -> Self {
        let names = Self {
            values: smallvec![Name::default(); ir.value_rows()],
            blocks: smallvec![0; ir.block_rows()],
            ..Self::default()
        };
        let Inherited { counters, taken: outer } = inherited;
        let mut namer =
            ValueNames { ir, options, names, counters, outer, taken: HashTable::new(), taken_in_order: Vec::new() };
        namer.name_body();
        namer.names
    }

    pub(super) fn inherited_by(&self, op: Op) -> Inherited {
        self.nested.get(op).cloned().unwrap_or_default()
    }

    #[inline]
    pub(super) fn of(&self, value: Value) -> Name {
        self.values.get(value.row()).copied().unwrap_or_default()
    }

    pub(super) fn block(&self, block: Block) -> u32 {
        self.blocks.get(block.row()).copied().unwrap_or_default()
    }

    /// Writes a name without its position in a group.
    #[inline]
    pub(super) fn write(&self, name: Name, p: &mut crate::text::AttrPrinter<'_>) {
        match name.form {
            Form::Number => p.char(b'%'),
            Form::Arg => p.str("%arg"),
            Form::Unnamed => return p.str("<<UNKNOWN SSA VALUE>>"),
            Form::Text(len) => {
                p.char(b'%');
                return p.bytes(slice(&self.text, (name.id, len)));
            }
        }
        p.uint(name.id.into());
    }
}

enum Pending {
    Region(Region),
    Isolated(Op),
}

impl<'a> ValueNames<'a> {
    /// The body that the op is in.
    pub fn ir(&self) -> &'a Body {
        self.ir
    }

    /// Suggests `name` for `value`. It is made a valid and unique name.
    pub fn name(&mut self, value: Value, name: impl std::fmt::Display) {
        if !self.name_from_location(value) {
            let start = self.names.text.len();
            _ = write!(self.names.text, "{name}");
            self.take_name(value, start);
        }
    }

    fn name_from_location(&mut self, value: Value) -> bool {
        let found = self.options.name_loc_as_prefix.then(|| first_name(self.ir, value.location(self.ir))).flatten();
        let Some(name) = found else { return false };
        let start = self.names.text.len();
        self.names.text.extend_from_slice(name);
        self.take_name(value, start);
        true
    }

    /// Gives `value` the text from `start` on, changed as need be.
    fn take_name(&mut self, value: Value, start: usize) {
        const LONGEST: usize = u16::MAX as usize / 4;
        let text = &mut self.names.text;
        text.truncate(start + LONGEST);
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'$' | b'.' | b'_' | b'-');
        match text.get(start) {
            None => return self.number(value),
            Some(first) if !first.is_ascii_digit() && text[start..].iter().all(is_plain) => {}
            Some(_) => {
                let raw = text.split_off(start);
                text.extend(raw[0].is_ascii_digit().then_some(b'_'));
                for byte in raw {
                    match byte {
                        b' ' => text.push(b'_'),
                        _ if is_plain(&byte) => text.push(byte),
                        _ => _ = write!(text, "{byte:X}"),
                    }
                }
            }
        }
        let stem = text.len();
        loop {
            let (name, code) = (&text[start..], hash(&text[start..]));
            let is_outer = self.outer.as_ref().is_some_and(|outer| outer.contains(name));
            if !is_outer && self.taken.find(code, |&other| slice(text, other) == name).is_none() {
                let range = (start as u32, name.len() as u16);
                self.taken.insert_unique(code, range, |&other| hash(slice(text, other)));
                self.taken_in_order.push(range);
                self.names.values[value.row()] = Name { id: range.0, form: Form::Text(range.1), member: 0 };
                return;
            }
            text.truncate(stem);
            text.push(b'_');
            text.extend_from_slice(itoa::Buffer::new().format(self.counters.conflict).as_bytes());
            self.counters.conflict += 1;
        }
    }

    #[inline]
    fn number(&mut self, value: Value) {
        self.names.values[value.row()] = Name { id: self.counters.value, form: Form::Number, member: 0 };
        self.counters.value += 1;
    }

    fn name_body(&mut self) {
        let mut pending: SmallVec<[_; 8]> =
            self.ir.roots().map(|region| (Pending::Region(region), self.counters, 0)).collect();
        let mut snapshot = (0, self.outer.clone());
        while let Some((next, counters, taken)) = pending.pop() {
            if !self.options.generic {
                self.counters = counters;
            }
            self.release_names(taken);
            match next {
                Pending::Region(region) => {
                    let first = pending.len();
                    self.name_region(region, &mut |inner| pending.push((inner, counters, 0)));
                    pending[first..]
                        .iter_mut()
                        .for_each(|inner| (inner.1, inner.2) = (self.counters, self.taken_in_order.len()));
                }
                Pending::Isolated(op) => self.hand_down(op, &mut snapshot),
            }
        }
    }

    fn release_names(&mut self, keep: usize) {
        for range in self.taken_in_order.drain(keep..) {
            if let Ok(entry) = self.taken.find_entry(hash(slice(&self.names.text, range)), |&other| other == range) {
                entry.remove();
            }
        }
    }

    /// Notes what the body of `op` inherits. `snapshot` is the last set of names handed down, with the end of its text.
    fn hand_down(&mut self, op: Op, snapshot: &mut (u32, TakenOutside)) {
        let version = self.taken_in_order.last().map_or(0, |last| last.0 + 1);
        if snapshot.0 != version {
            let own = self.taken_in_order.iter().map(|&range| slice(&self.names.text, range).into());
            *snapshot = (
                version,
                Some(Arc::new(self.outer.iter().flat_map(|outer| outer.iter().cloned()).chain(own).collect())),
            );
        }
        let Counters { value, arg, conflict } = self.counters;
        if value | arg | conflict != 0 || snapshot.1.is_some() {
            self.names.nested.insert(op, Inherited { counters: self.counters, taken: snapshot.1.clone() });
        }
        if self.options.generic {
            count_generic(op.body(self.ir), &mut self.counters);
        }
    }

    fn name_region(&mut self, region: Region, found: &mut dyn FnMut(Pending)) {
        let ir = self.ir;
        for (block, number) in region.blocks(ir).zip(0..) {
            self.names.blocks[block.row()] = number;
            block.args(ir).for_each(|arg| self.name_arg(arg, number == 0));
            for op in block.ops(ir) {
                self.name_results(op);
                if !op.is_leaf(ir) {
                    op.local_regions(ir).for_each(|region| found(Pending::Region(region)));
                    ir.child(op).into_iter().for_each(|_| found(Pending::Isolated(op)));
                }
            }
        }
    }

    fn name_arg(&mut self, arg: Value, of_entry: bool) {
        let id = self.counters.arg;
        self.counters.arg += u32::from(of_entry);
        match of_entry {
            true if self.options.name_loc_as_prefix => self.name(arg, format_args!("arg{id}")),
            true => self.names.values[arg.row()] = Name { id, form: Form::Arg, member: 0 },
            false if self.name_from_location(arg) => {}
            false => self.number(arg),
        }
    }

    #[inline]
    fn name_results(&mut self, op: Op) {
        let results = op.results(self.ir);
        let Some(first) = results.get(0) else { return };
        if let Some(suggest) = op.def(self.ir).names.filter(|_| !self.options.generic) {
            suggest(op, self);
        }
        if self.names.of(first).form == Form::Unnamed && !self.name_from_location(first) {
            self.number(first);
        }
        for row in first.row() + 1..first.row() + results.len() {
            if self.names.values[row].form == Form::Unnamed {
                let previous = &mut self.names.values[row - 1];
                previous.member = previous.member.max(1);
                self.names.values[row] = Name { member: previous.member + 1, ..*previous };
            }
        }
    }
}

/// The first name that `location` holds.
fn first_name(ir: &Body, location: Location) -> Option<&[u8]> {
    let (mut pending, mut seen) = (vec![location], HashSet::default());
    while let Some(location) = pending.pop() {
        match location.kind(ir) {
            LocationKind::Name(name, _) => return Some(name.bytes(ir)),
            _ if !seen.insert(location) => {}
            LocationKind::CallSite(callee, caller) => pending.extend([caller, callee]),
            LocationKind::Fused(_, parts) => pending.extend(parts.iter().rev()),
            _ => {}
        }
    }
    None
}
