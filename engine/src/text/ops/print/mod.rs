//! Printing ops.
//!
//! Aliases come first in a file, so a first pass collects what needs one, in parallel and skipping bodies that hold
//! nothing of the kind. The second pass prints batches of ops in parallel and streams them in order.

mod display;
mod file;
mod names;
mod op;
mod region;
mod repeats;

use std::sync::Arc;

use smallvec::SmallVec;

pub(crate) use file::write_op;
pub use names::ValueNames;
pub(crate) use op::{is_plain_op, is_plain_type};
pub use region::RegionStyle;

use crate::arena::Values;
use crate::text::{AttrPrinter, PrintOptions};
use crate::{Attr, Block, Body, Op, Value};

/// Writes the parts of ops. It dereferences to the [`AttrPrinter`] of text, types and attributes.
pub struct Printer<'a> {
    text: AttrPrinter<'a>,
    options: &'a PrintOptions,
    frame: Frame<'a>,
    /// The body of the isolated op whose header is being printed.
    inner: Option<Frame<'a>>,
    indent: usize,
    default_dialect: &'static str,
    /// Whether elements are being collected as MLIR does for aliases: in its own order, and with some left out.
    in_alias_order: bool,
    /// Present in the one printer that shares work out to others.
    lead: Option<file::Lead<'a>>,
    repeats: repeats::Repeats,
    /// The tables of bodies that have been printed.
    spare_names: Vec<Arc<names::Names>>,
}

#[derive(Clone)]
struct Frame<'a> {
    ir: &'a Body,
    /// `None` while aliases are collected.
    names: Option<Arc<names::Names>>,
}

impl<'a> std::ops::Deref for Printer<'a> {
    type Target = AttrPrinter<'a>;

    #[inline]
    fn deref(&self) -> &AttrPrinter<'a> {
        &self.text
    }
}

impl std::ops::DerefMut for Printer<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.text
    }
}

impl<'a> Printer<'a> {
    /// The body that the op being printed is in.
    #[inline]
    pub fn ir(&self) -> &'a Body {
        self.frame.ir
    }

    /// Writes each item with `print`, and commas between them.
    #[inline]
    pub fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.str(", ");
            }
            print(self, item);
        }
    }

    /// Starts a new line at the op's indentation.
    pub fn newline(&mut self) {
        self.char(b'\n');
        self.write_indent(self.indent);
    }

    /// Runs `print` with new lines indented by one more level.
    pub fn indented(&mut self, print: impl FnOnce(&mut Self)) {
        self.indent += 2;
        print(self);
        self.indent -= 2;
    }

    #[inline]
    fn write_indent(&mut self, width: usize) {
        let end = self.text.out.len() + width;
        // A copy of fixed length needs no call.
        self.text.out.extend_from_slice(&[b' '; 32]);
        self.text.out.resize(end, b' ');
    }

    /// The frame of a value of the op, or of an argument of one of its regions.
    #[inline]
    fn frame_of<'f>(frame: &'f Frame<'a>, inner: &'f Option<Frame<'a>>, value: Value) -> &'f Frame<'a> {
        inner.as_ref().filter(|inner| value.is_live(inner.ir)).unwrap_or(frame)
    }

    /// Writes a value's name.
    #[inline]
    pub fn value(&mut self, value: Value) {
        let Some(names) = &Self::frame_of(&self.frame, &self.inner, value).names else { return };
        let start = self.text.out.len();
        names.write_use(value.row(), &mut self.text.out);
        self.repeats.note_value(value, start, self.text.out.len());
    }

    /// Writes values' names, with commas between them.
    #[inline]
    pub fn values(&mut self, values: impl IntoIterator<Item = Value>) {
        self.list(values, Self::value);
    }

    /// Writes `%name: type {attrs} loc(...)` for an argument of one of the op's regions.
    pub fn typed_argument(&mut self, arg: Value, attrs: Option<Attr>) {
        self.value(arg);
        self.str(": ");
        self.text.ty(arg.ty(Self::frame_of(&self.frame, &self.inner, arg).ir));
        if !self.in_alias_order {
            self.optional_dict(attrs);
        }
        self.argument_location(arg);
    }

    /// Writes `%name loc(...)` for an argument of one of the op's regions.
    pub fn argument(&mut self, arg: Value) {
        self.value(arg);
        self.argument_location(arg);
    }

    fn argument_location(&mut self, arg: Value) {
        if self.options.debug_info {
            self.text.trailing_location(arg.location(Self::frame_of(&self.frame, &self.inner, arg).ir), false);
        }
    }

    /// Writes a block's name.
    pub fn successor(&mut self, block: Block) {
        self.str("^bb");
        self.text.uint(self.frame.names.as_ref().map_or(0, |names| names.block(block)).into());
    }

    /// Writes `^block` or `^block(%a, %b : t, u)`.
    pub fn successor_with_operands(&mut self, block: Block, operands: Values<'_>) {
        self.successor(block);
        if !operands.is_empty() {
            self.char(b'(');
            self.values(operands.clone());
            self.str(" : ");
            self.types(operands.types());
            self.char(b')');
        }
    }

    /// Writes ` -> types`, unless there are none.
    pub fn optional_arrow_types(&mut self, types: &[crate::Type]) {
        if !types.is_empty() {
            self.str(" -> ");
            self.result_types(types);
        }
    }

    /// Writes ` {...}` for a dictionary that is not empty.
    pub fn optional_dict(&mut self, dict: Option<Attr>) {
        let cx = self.cx();
        let entries = dict.and_then(|dict| dict.as_dict(cx)).unwrap_or_default();
        self.entries(" {", &entries.iter().map(|entry| (entry.name.bytes(cx), entry.value)).collect::<Entries<'_>>());
    }

    /// Writes ` {...}` with the op's attributes and properties, but for the properties in the slots `elided`, those
    /// that have their default value, and segment sizes. If nothing is left, nothing is written.
    pub fn op_attrs(&mut self, op: Op, elided: &[usize]) {
        self.shown_attrs(op, " {", self.elision_mask(op, elided));
    }

    /// As [`Self::op_attrs`], with the keyword `attributes` first.
    pub fn op_attrs_with_keyword(&mut self, op: Op, elided: &[usize]) {
        self.shown_attrs(op, " attributes {", self.elision_mask(op, elided));
    }

    fn elision_mask(&self, op: Op, elided: &[usize]) -> u64 {
        let def = op.def(self.ir());
        let segments = [def.operands.segment_slot(), def.results.segment_slot()].into_iter().flatten();
        elided.iter().copied().chain(segments).fold(0, |mask, slot| mask | 1 << slot)
    }

    #[inline]
    pub(super) fn shown_attrs(&mut self, op: Op, opening: &str, elided: u64) {
        let ir = self.ir();
        let props = op.props(ir).iter().enumerate().filter(|&(slot, prop)| prop.is_some() && elided & 1 << slot == 0);
        if op.attr_dict(ir).is_none() && props.clone().next().is_none() {
            return;
        }
        let defs = op.def(ir).props;
        let props = props.filter_map(|(slot, &prop)| Some((defs[slot].name.as_bytes(), defs[slot].shown(ir, prop)?)));
        let mut entries: Entries<'_> =
            props.chain(op.attrs(ir).iter().map(|entry| (entry.name.bytes(ir), entry.value))).collect();
        entries.sort_unstable_by_key(|entry| entry.0);
        self.entries(opening, &entries);
    }

    /// Writes `opening`, the entries and `}`, unless there are no entries.
    pub fn entries(&mut self, opening: &str, entries: &[(&[u8], Attr)]) {
        if !entries.is_empty() {
            self.str(opening);
            self.list(entries, |p, &(name, value)| p.named_attr(name, value));
            self.char(b'}');
        }
    }
}

type Entries<'a> = SmallVec<[(&'a [u8], Attr); 8]>;
