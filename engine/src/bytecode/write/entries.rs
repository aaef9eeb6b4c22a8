//! The file's tables: strings, dialects, names of ops, properties, types and attributes.

use std::hash::BuildHasherDefault;
use std::io;

use super::link::Positions;
use super::ops::{Name, Properties};
use super::{Bytes, Table, builtin, unwritable};
use crate::bytecode::format::{Field, fields, since};
use crate::bytecode::{AttrEncoding, TypeEncoding};
use crate::def::UNREGISTERED;
use crate::interned::elements::{Element, Holds};
use crate::interned::{AttrKind, TypeKind};
use crate::text::{Aliases, AttrPrinter, PrintOptions};
use crate::{Attr, Context, HashMap, HashSet, Ident, Subject, Type};

/// The most parts of an entry that is stored as text, where nothing can be shared.
const MOST_PARTS: u32 = 1 << 22;

/// Writes the parts of a type or attribute. It dereferences to the [`Context`].
pub struct Writer<'a> {
    cx: &'a Context,
    version: u64,
    /// The entry being written.
    pub(super) out: Bytes<'a>,
    strings: Table<&'a [u8]>,
    /// The first is `builtin`.
    dialects: Table<&'a [u8]>,
    names: Table<Name>,
    /// Each with its index, which counts the plain positions before it.
    attrs: indexmap::IndexMap<Element, usize, BuildHasherDefault<ahash::AHasher>>,
    positions: usize,
    /// How many of `attrs` have been encoded.
    done: usize,
    types: Table<Type>,
    properties: Table<Properties<'a>>,
    /// The names of the blobs in use.
    pub(super) handles: Table<Ident>,
    encoded_properties: Bytes<'a>,
    /// For each piece, the attributes that it has brought. Its plain positions come after them.
    encoded_attrs: Vec<Encoded<'a>>,
    encoded_types: Encoded<'a>,
}

#[derive(Default)]
struct Encoded<'a> {
    /// The dialect and the size of each entry, and whether it is binary.
    entries: Vec<(usize, usize, bool)>,
    data: Bytes<'a>,
}

impl std::ops::Deref for Writer<'_> {
    type Target = Context;

    fn deref(&self) -> &Context {
        self.cx
    }
}

impl<'a> Writer<'a> {
    /// The context, borrowed for longer than the writer is.
    pub fn cx(&self) -> &'a Context {
        self.cx
    }

    /// Writes an unsigned number.
    pub fn number(&mut self, number: u64) {
        self.out.number(number);
    }

    /// Writes a signed number.
    pub fn signed_number(&mut self, number: i64) {
        self.number((number << 1 ^ number >> 63) as u64);
    }

    /// Writes a boolean.
    pub fn bool(&mut self, value: bool) {
        self.out.byte(value.into());
    }

    /// Writes a string.
    pub fn string(&mut self, text: Ident) {
        let index = self.string_index(text.bytes(self.cx));
        self.out.count(index);
    }

    /// Writes a run of bytes.
    pub fn blob(&mut self, bytes: impl Into<std::borrow::Cow<'a, [u8]>>) {
        let bytes = bytes.into();
        self.out.count(bytes.len());
        self.out.push(bytes);
    }

    /// Writes the number of `items`, and each of them.
    pub fn list<T: Copy>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, T)) {
        self.out.count(items.len());
        items.iter().for_each(|&item| write(self, item));
    }

    /// Writes an attribute.
    pub fn attr(&mut self, attr: Attr) {
        self.element(Element::Attr(attr));
    }

    /// Writes an attribute that may be absent.
    pub fn optional_attr(&mut self, attr: Option<Attr>) {
        let index = attr.map_or(0, |attr| self.attr_index(Element::Attr(attr)));
        self.out.flagged(index, attr.is_some());
    }

    /// Writes a type.
    pub fn ty(&mut self, ty: Type) {
        let index = self.type_index(ty);
        self.out.count(index);
    }

    pub(super) fn new(cx: &'a Context, version: u64) -> Self {
        let (out, strings, names, attrs, types, properties, handles) = Default::default();
        let (encoded_properties, encoded_attrs, encoded_types) = Default::default();
        let dialects = Table::from_iter([crate::builtin::DIALECT.name().as_bytes()]);
        Self {
            cx,
            version,
            out,
            strings,
            dialects,
            names,
            attrs,
            positions: 0,
            done: 0,
            types,
            properties,
            handles,
            encoded_properties,
            encoded_attrs,
            encoded_types,
        }
    }

    /// Writes an attribute or a location.
    pub(super) fn element(&mut self, element: Element) {
        let index = self.attr_index(element);
        self.out.count(index);
    }

    pub(super) fn string_index(&mut self, text: &'a [u8]) -> usize {
        self.strings.insert_full(text).0
    }

    pub(super) fn name_index(&mut self, name: Name) -> usize {
        self.names.insert_full(name).0
    }

    pub(super) fn attr_index(&mut self, element: Element) -> usize {
        let element = match element {
            Element::Attr(attr) if let AttrKind::Location(location) = attr.kind(self.cx) => Element::Location(location),
            _ => element,
        };
        let next = self.attrs.len() + self.positions;
        *self.attrs.entry(element).or_insert(next)
    }

    pub(super) fn type_index(&mut self, ty: Type) -> usize {
        self.types.insert_full(ty).0
    }

    pub(super) fn properties_index(&mut self, properties: Properties<'a>) -> usize {
        let Properties(def, props) = properties;
        let (index, is_new) = self.properties.insert_full(properties);
        if is_new {
            if def == &UNREGISTERED {
                self.field(Field::Required, props[1]);
            }
            for (slot, field) in fields(def, self.version) {
                self.field(field, props[slot].or_else(|| def.props[slot].default_attr(self.cx)));
            }
            self.encoded_properties.count(self.out.len());
            self.encoded_properties.append(std::mem::take(&mut self.out));
        }
        index
    }

    fn field(&mut self, field: Field, value: Option<Attr>) {
        let cx = self.cx;
        match field {
            Field::Required => self.attr(value.expect("a verified op has its required properties")),
            Field::Optional => self.optional_attr(value),
            Field::Flag => self.bool(value.is_some_and(|value| value != Attr::bool(false))),
            Field::Number => {
                self.number(value.and_then(|value| value.as_i64(cx)).map_or(0, |number| number as u32).into())
            }
            Field::Segments(_) => {
                let sizes = value.and_then(|sizes| sizes.as_i32_array(cx)).unwrap_or_default();
                self.out.flagged(sizes.len(), false);
                sizes.iter().for_each(|&size| self.number(size as u64));
            }
        }
    }

    /// Encodes every new type and attribute in the tables, and those that this adds to them. Returns the first of
    /// `positions` indices that it keeps free after them.
    pub(super) fn finish_piece(&mut self, positions: usize) -> io::Result<usize> {
        let mut attrs = Encoded::default();
        loop {
            let next_type = self.types.get_index(self.encoded_types.entries.len()).map(|&ty| Element::Type(ty));
            let Some(element) = next_type.or_else(|| self.attrs.get_index(self.done).map(|entry| *entry.0)) else {
                break;
            };
            let (dialect, is_binary) = self.binary(element);
            if !is_binary {
                self.text(element)?;
            }
            self.done += usize::from(next_type.is_none());
            let encoded = if next_type.is_some() { &mut self.encoded_types } else { &mut attrs };
            encoded.entries.push((self.dialects.insert_full(dialect.as_bytes()).0, self.out.len(), is_binary));
            encoded.data.append(std::mem::take(&mut self.out));
        }
        self.encoded_attrs.push(attrs);
        self.positions += positions;
        Ok(self.attrs.len() + self.positions - positions)
    }

    /// Writes `element` if it has a binary encoding. Returns its dialect, and whether it has.
    fn binary(&mut self, element: Element) -> (&'static str, bool) {
        let (dialect, written) = match element {
            Element::Attr(attr) if let AttrKind::Dialect(def, _) = attr.kind(self.cx) => {
                let encoding = Subject::Dialect(def.dialect()).own_interface::<AttrEncoding>();
                (def.dialect(), encoding.and_then(|encoding| (encoding.write)(self, attr)))
            }
            Element::Type(ty) if let TypeKind::Dialect(def, _) = ty.kind(self.cx) => {
                let encoding = Subject::Dialect(def.dialect()).own_interface::<TypeEncoding>();
                (def.dialect(), encoding.and_then(|encoding| (encoding.write)(self, ty)))
            }
            _ => (&crate::builtin::DIALECT, builtin::element(self, element)),
        };
        (dialect.name(), written.is_some())
    }

    fn text(&mut self, element: Element) -> io::Result<()> {
        let cx = self.cx;
        if element.summary(cx).size > MOST_PARTS {
            return Err(unwritable(
                "an attribute that bytecode stores as text is too large without aliases; write the IR as text",
            ));
        }
        let mut ids = HashMap::default();
        let mut seen = HashSet::default();
        let mut pending = vec![element];
        while let Some(part) = pending.pop() {
            if !part.summary(cx).holds.contains(Holds::FILE_STATE) || !seen.insert(part) {
                continue;
            }
            if let Element::Attr(attr) = part {
                match attr.kind(cx) {
                    AttrKind::Distinct(..) => _ = ids.insert(attr, self.attr_index(part) as u64),
                    AttrKind::DenseResource(_, name) => _ = self.handles.insert(name),
                    _ => {}
                }
            }
            part.for_each_child(cx, &mut |child| pending.push(child));
        }
        let aliases = Aliases::with_distinct_ids(ids);
        let options = PrintOptions::default();
        let mut printer = AttrPrinter::new(cx, &aliases, &options);
        printer.in_place(element);
        if printer.out.contains(&0) {
            return Err(unwritable(
                "bytecode cannot hold a null character in the text of an unregistered type or attribute",
            ));
        }
        printer.char(0);
        self.out = Bytes::default();
        self.out.push(printer.out);
        Ok(())
    }

    /// The offsets and the data of all entries, given the plain positions of each piece.
    pub(super) fn entry_sections(&mut self, positions: Vec<Positions>) -> (Bytes<'a>, Bytes<'a>) {
        let mut offsets = Bytes::default();
        let mut data = Bytes::default();
        for count in [self.attrs.len() + self.positions, self.types.len()] {
            offsets.count(count);
        }
        let types = (std::mem::take(&mut self.encoded_types), Positions::default());
        for (encoded, positions) in self.encoded_attrs.drain(..).zip(positions).chain([types]) {
            for run in encoded.entries.chunk_by(|first, second| first.0 == second.0) {
                for number in [run[0].0, run.len()] {
                    offsets.count(number);
                }
                run.iter().for_each(|&(_, size, is_binary)| offsets.flagged(size, is_binary));
            }
            data.append(encoded.data);
            if positions.count > 0 {
                for number in [0, positions.count] {
                    offsets.count(number);
                }
                offsets.append(positions.offsets);
                data.append(positions.data);
            }
        }
        (offsets, data)
    }

    pub(super) fn dialect_section(&mut self) -> Bytes<'a> {
        let cx = self.cx;
        let version = self.version;
        let mut out = Bytes::default();
        let mut names = Vec::new();
        for &Name { def, unregistered, .. } in &self.names {
            let full =
                unregistered.and_then(|name| name.as_string(cx)).map_or(def.name().as_bytes(), |name| name.bytes(cx));
            let dot = memchr::memchr(b'.', full).filter(|dot| dot + 1 < full.len());
            let (dialect, mnemonic) = dot.map_or((full, &[][..]), |dot| (&full[..dot], &full[dot + 1..]));
            names.push((
                self.dialects.insert_full(dialect).0,
                self.strings.insert_full(mnemonic).0,
                unregistered.is_none(),
            ));
        }
        let flagged_since = |out: &mut Bytes<'_>, first, number, flag| {
            if version >= first { out.flagged(number, flag) } else { out.count(number) }
        };
        out.count(self.dialects.len());
        for &dialect in &self.dialects {
            flagged_since(&mut out, since::DIALECT_VERSIONS, self.strings.insert_full(dialect).0, false);
        }
        if version >= since::OPTIONAL_ARG_LOCATION {
            out.count(names.len());
        }
        for run in names.chunk_by(|first, second| first.0 == second.0) {
            for number in [run[0].0, run.len()] {
                out.count(number);
            }
            for &(_, mnemonic, is_registered) in run.iter() {
                flagged_since(&mut out, since::PROPERTIES, mnemonic, is_registered)
            }
        }
        out
    }

    pub(super) fn string_section(&self) -> Bytes<'a> {
        let mut out = Bytes::default();
        out.count(self.strings.len());
        self.strings.iter().rev().for_each(|text| out.count(text.len() + 1));
        for &text in &self.strings {
            out.push(text);
            out.byte(0);
        }
        out
    }

    pub(super) fn property_section(self) -> Bytes<'a> {
        let mut out = Bytes::default();
        out.count(self.properties.len() + usize::from(self.has_property_names()));
        let mut last = Bytes::default();
        for (index, name) in self.names.iter().enumerate() {
            if let Some(names) = name.property_names {
                last.count(index);
                last.count(self.attrs[&Element::Attr(names)]);
            }
        }
        out.append(self.encoded_properties);
        if last.len() > 0 {
            out.count(last.len());
            out.append(last);
        }
        out
    }

    /// Whether the properties of any op are among its attributes.
    pub(super) fn has_property_names(&self) -> bool {
        self.names.iter().any(|name| name.property_names.is_some())
    }
}
