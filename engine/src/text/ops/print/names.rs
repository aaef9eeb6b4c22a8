//! Names the values and blocks of one body as MLIR does.
//!
//! A region's values are named before those of the regions in it, and sibling regions start from the same counters.
//! In the generic form the counters run on instead, through later regions first.

use std::io::Write;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::arena::SideTable;
use crate::interfaces::ArgumentNames;
use crate::interned::LocationKind;
use crate::support::scoped::{ScopedTable, mix};
use crate::text::{PrintOptions, scan};
use crate::{Block, Body, HashSet, Location, Op, Region, Value};

const SHORT: usize = 14;

/// A name with its `%`.
#[derive(Clone, Copy, Default)]
enum Name {
    #[default]
    Unnamed,
    /// Nearly all names are so short that their text is kept in place.
    Short { len: u8, text: [u8; SHORT] },
    /// A range of the names' text. `member` is the position in a group of several results plus one, or else 0.
    Stored { start: u32, len: u16, member: u32 },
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
    values: Vec<Name>,
    blocks: Vec<u32>,
    text: Vec<u8>,
    /// For each isolated op that inherits anything.
    nested: SideTable<Op, Inherited>,
    /// While names are given: the values whose names the regions around the current one have taken.
    taken: ScopedTable<u32>,
    /// The name being made.
    draft: Vec<u8>,
}

/// Lets an op suggest names for its results. A result that gets none is in the group of the one before it.
pub struct ValueNames<'a> {
    ir: &'a Body,
    options: &'a PrintOptions,
    names: &'a mut Names,
    counters: Counters,
    outer: TakenOutside,
}

/// The decimal digits of a number below 10^8, from the lowest byte up, and how many they are.
#[inline]
fn digits(number: u32) -> (u64, usize) {
    let halves = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    let hundreds = (halves * 10_486) >> 20 & 0x7f_0000_007f;
    let pairs = (halves - 100 * hundreds) << 16 | hundreds;
    let tens = (pairs * 103) >> 10 & 0x000f_000f_000f_000f;
    let all = (pairs - 10 * tens) << 8 | tens;
    let zeros = (all | 1 << 56).trailing_zeros() as usize / 8;
    ((all | 0x3030_3030_3030_3030) >> (8 * zeros), 8 - zeros)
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
        let mut names = Self::default();
        names.fill(ir, inherited, options);
        names
    }

    /// Names the values of `ir` in place of those named before.
    pub(super) fn fill(&mut self, ir: &Body, inherited: Inherited, options: &PrintOptions) {
        self.values.clear();
        self.values.resize(ir.value_rows(), Name::Unnamed);
        self.blocks.resize(ir.block_rows(), 0);
        self.text.clear();
        self.nested = SideTable::default();
        let Inherited { counters, taken: outer } = inherited;
        ValueNames { ir, options, names: self, counters, outer }.name_body();
        self.taken.truncate(0);
    }

    pub(super) fn inherited_by(&self, op: Op) -> Inherited {
        self.nested.get(op).cloned().unwrap_or_default()
    }

    pub(super) fn block(&self, block: Block) -> u32 {
        self.blocks.get(block.row()).copied().unwrap_or_default()
    }

    /// The name of the value in `row`, without its position in a group.
    #[inline]
    pub(super) fn stem(&self, row: usize) -> &[u8] {
        match self.values.get(row) {
            Some(Name::Short { len, text }) => &text[..usize::from(*len)],
            Some(&Name::Stored { start, len, .. }) => &self.text[start as usize..][..len.into()],
            Some(Name::Unnamed) | None => b"<<UNKNOWN SSA VALUE>>",
        }
    }

    /// The position of the value in `row` in its group plus one, or 0 for a value on its own.
    #[inline]
    pub(super) fn member(&self, row: usize) -> u32 {
        if let Some(&Name::Stored { member, .. }) = self.values.get(row) { member } else { 0 }
    }

    /// Writes the name by which the value in `row` is used.
    #[inline]
    pub(super) fn write_use(&self, row: usize, out: &mut Vec<u8>) {
        let Some(Name::Short { len, text }) = self.values.get(row) else { return self.write_long_use(row, out) };
        // A copy of fixed length needs no call.
        let end = out.len() + usize::from(*len);
        out.extend_from_slice(text);
        out.truncate(end);
    }

    #[inline(never)]
    fn write_long_use(&self, row: usize, out: &mut Vec<u8>) {
        out.extend_from_slice(self.stem(row));
        if let Some(position) = self.member(row).checked_sub(1) {
            out.push(b'#');
            out.extend_from_slice(itoa::Buffer::new().format(position).as_bytes());
        }
    }

    /// Names the value in `row` by `prefix` and `number`.
    #[inline]
    fn set_numbered<const N: usize>(&mut self, row: usize, prefix: &[u8; N], number: u32) {
        if number >= 100_000_000 {
            self.draft = [prefix, itoa::Buffer::new().format(number).as_bytes()].concat();
            return self.set_to_draft(row);
        }
        let (digits, len) = digits(number);
        let mut text = [0; SHORT];
        text[..N].copy_from_slice(prefix);
        text[N..N + 8].copy_from_slice(&digits.to_le_bytes());
        self.values[row] = Name::Short { len: (N + len) as u8, text };
    }

    fn set_to_draft(&mut self, row: usize) {
        let len = self.draft.len();
        self.values[row] = if len <= SHORT {
            self.draft.extend_from_slice(&[0; SHORT]);
            Name::Short { len: len as u8, text: self.draft.first_chunk().copied().unwrap_or_default() }
        } else {
            self.text.extend_from_slice(&self.draft);
            Name::Stored { start: (self.text.len() - len) as u32, len: len as u16, member: 0 }
        };
    }

    /// Puts the value in `row` into the group of the one before it.
    fn join_group(&mut self, row: usize) {
        let (start, len, member) = match self.values[row - 1] {
            Name::Stored { start, len, member } => (start, len, member.max(1)),
            Name::Short { len, text } => {
                self.text.extend_from_slice(&text);
                ((self.text.len() - SHORT) as u32, len.into(), 1)
            }
            Name::Unnamed => return,
        };
        self.values[row - 1] = Name::Stored { start, len, member };
        self.values[row] = Name::Stored { start, len, member: member + 1 };
    }
}

fn hash(name: &[u8]) -> u32 {
    let word = |bytes: &[u8]| bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    match (name.first_chunk(), name.last_chunk()) {
        (Some(&first), Some(&last)) if name.len() <= 16 => {
            mix(mix(u64::from_le_bytes(first)) ^ u64::from_le_bytes(last)) as u32
        }
        _ => name.chunks(8).fold(0, |hash, bytes| mix(hash ^ word(bytes))) as u32,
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
        self.name_with(value, |draft| _ = write!(draft, "{name}"));
    }

    /// As [`Self::name`], for a name that is `parts` joined. This is faster than formatting it.
    #[inline]
    pub fn name_from_parts<const N: usize>(&mut self, value: Value, parts: [&str; N]) {
        self.name_with(value, |draft| parts.iter().for_each(|part| draft.extend_from_slice(part.as_bytes())));
    }

    #[inline]
    fn name_with(&mut self, value: Value, write: impl FnOnce(&mut Vec<u8>)) {
        if !self.name_from_location(value) {
            self.start_draft();
            write(&mut self.names.draft);
            self.take_name(value);
        }
    }

    #[inline]
    fn start_draft(&mut self) {
        self.names.draft.clear();
        self.names.draft.push(b'%');
    }

    #[inline]
    fn name_from_location(&mut self, value: Value) -> bool {
        let found = self.options.name_loc_as_prefix.then(|| first_name(self.ir, value.location(self.ir))).flatten();
        let Some(name) = found else { return false };
        self.start_draft();
        self.names.draft.extend_from_slice(name);
        self.take_name(value);
        true
    }

    /// Gives `value` the draft, changed as need be.
    fn take_name(&mut self, value: Value) {
        const LONGEST: usize = u16::MAX as usize / 4;
        let draft = &mut self.names.draft;
        draft.truncate(LONGEST);
        let (Some(&first), len) = (draft.get(1), draft.len()) else { return self.number(value.row()) };
        draft.extend_from_slice(&[0; 16]);
        let is_valid = !first.is_ascii_digit() && scan::suffix_end(draft, 1) == len;
        draft.truncate(len);
        if !is_valid {
            let raw = draft.split_off(1);
            draft.extend(first.is_ascii_digit().then_some(b'_'));
            for byte in raw {
                match byte {
                    b' ' => draft.push(b'_'),
                    _ if byte.is_ascii_alphanumeric() || matches!(byte, b'$' | b'.' | b'_' | b'-') => draft.push(byte),
                    _ => _ = write!(draft, "{byte:X}"),
                }
            }
        }
        let stem = draft.len();
        let names = &mut *self.names;
        loop {
            let name = &*names.draft;
            let code = hash(&names.draft);
            let is_outer = self.outer.as_ref().is_some_and(|outer| outer.contains(name));
            if !is_outer && names.taken.find(code, 0, |&row| names.stem(row as usize) == name).is_none() {
                names.taken.push(code, value.row() as u32);
                return names.set_to_draft(value.row());
            }
            names.draft.truncate(stem);
            names.draft.push(b'_');
            names.draft.extend_from_slice(itoa::Buffer::new().format(self.counters.conflict).as_bytes());
            self.counters.conflict += 1;
        }
    }

    #[inline]
    fn number(&mut self, row: usize) {
        self.names.set_numbered(row, b"%", self.counters.value);
        self.counters.value += 1;
    }

    fn name_body(&mut self) {
        let mut pending: SmallVec<[_; 8]> =
            self.ir.roots().map(|region| (Pending::Region(region), self.counters, 0)).collect();
        let mut snapshot = (None, self.outer.clone());
        while let Some((next, counters, taken)) = pending.pop() {
            if !self.options.generic {
                self.counters = counters;
            }
            self.names.taken.truncate(taken);
            match next {
                Pending::Region(region) => {
                    let first = pending.len();
                    self.name_region(region, &mut |inner| pending.push((inner, counters, 0)));
                    pending[first..]
                        .iter_mut()
                        .for_each(|inner| (inner.1, inner.2) = (self.counters, self.names.taken.len()));
                }
                Pending::Isolated(op) => self.hand_down(op, &mut snapshot),
            }
        }
    }

    /// Notes what the body of `op` inherits. `snapshot` is the last set of names handed down, with its latest value.
    fn hand_down(&mut self, op: Op, snapshot: &mut (Option<u32>, TakenOutside)) {
        let latest = self.names.taken.items().next_back().copied();
        if snapshot.0 != latest {
            let own = self.names.taken.items().map(|&row| self.names.stem(row as usize).into());
            let all = self.outer.iter().flat_map(|outer| outer.iter().cloned()).chain(own);
            *snapshot = (latest, Some(Arc::new(all.collect())));
        }
        let Counters { value, arg, conflict } = self.counters;
        if value | arg | conflict != 0 || snapshot.1.is_some() {
            self.names.nested.insert(op, Inherited { counters: self.counters, taken: snapshot.1.clone() });
        }
        if self.options.generic
            && let Some(child) = self.ir.child(op)
        {
            count_generic(child, &mut self.counters);
        }
    }

    fn name_region(&mut self, region: Region, found: &mut dyn FnMut(Pending)) {
        let ir = self.ir;
        let owner = region.op(ir).filter(|_| !self.options.generic);
        let suggested = owner.and_then(|op| Some((op, op.interface::<ArgumentNames>(ir)?)));
        for (block, number) in region.blocks(ir).zip(0..) {
            self.names.blocks[block.row()] = number;
            for (position, arg) in block.args(ir).enumerate() {
                match suggested {
                    Some((op, names)) if number == 0 => self.name_from_parts(arg, [names.0(ir, op, position)]),
                    _ => self.name_arg(arg, number == 0),
                }
            }
            for op in block.ops(ir) {
                self.name_results(op);
                if !op.is_leaf(ir) {
                    op.local_regions(ir).for_each(|region| found(Pending::Region(region)));
                    if op.has(ir, crate::Traits::ISOLATED) {
                        found(Pending::Isolated(op));
                    }
                }
            }
        }
    }

    fn name_arg(&mut self, arg: Value, of_entry: bool) {
        let id = self.counters.arg;
        self.counters.arg += u32::from(of_entry);
        match of_entry {
            true if self.options.name_loc_as_prefix => self.name(arg, format_args!("arg{id}")),
            true => self.names.set_numbered(arg.row(), b"%arg", id),
            false if self.name_from_location(arg) => {}
            false => self.number(arg.row()),
        }
    }

    #[inline]
    fn name_results(&mut self, op: Op) {
        let rows = op.result_rows(self.ir);
        if rows.is_empty() {
            return;
        }
        if let Some(suggest) = op.def(self.ir).names.filter(|_| !self.options.generic) {
            suggest(op, self);
        }
        let is_unnamed = |names: &Names, row: usize| matches!(names.values[row], Name::Unnamed);
        if is_unnamed(self.names, rows.start)
            && !(self.options.name_loc_as_prefix && self.name_from_location(op.result_at(self.ir, 0)))
        {
            self.number(rows.start);
        }
        for row in rows.start + 1..rows.end {
            if is_unnamed(self.names, row) {
                self.names.join_group(row);
            }
        }
    }
}

/// The first name that `location` holds.
fn first_name(ir: &Body, location: Location) -> Option<&[u8]> {
    let mut pending = vec![location];
    let mut seen = HashSet::default();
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

#[cfg(test)]
mod tests {
    #[test]
    fn digits_are_decimal() {
        for number in (0..20_000).chain((0..100_000_000).step_by(9_973)).chain([99_999_999]) {
            let (digits, len) = super::digits(number);
            assert_eq!(&digits.to_le_bytes()[..len], number.to_string().as_bytes());
        }
    }
}
