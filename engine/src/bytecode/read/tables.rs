//! The tables that the IR refers to by index.

use super::entries::Entries;
use super::{Cursor, Header, Sections, resources};
use crate::bytecode::format::{Section, since};
use crate::def::UNREGISTERED;
use crate::registry::LoadReason;
use crate::text::{FileState, Resources};
use crate::{Context, DialectDef, Ident, OpDef, Result, View};

/// All that the readers of one file share.
pub(super) struct File<'s> {
    pub(super) cx: &'s Context,
    pub(super) header: Header,
    /// Has the dialects that the file lists.
    pub(super) view: View,
    pub(super) strings: Vec<&'s [u8]>,
    pub(super) dialects: Vec<Dialect<'s>>,
    pub(super) op_names: Vec<OpName>,
    pub(super) attrs: Entries<'s>,
    pub(super) types: Entries<'s>,
    pub(super) properties: Vec<Cursor<'s>>,
    /// The names of the blobs that attributes can refer to.
    pub(super) handles: Vec<Ident>,
    /// Has the distinct attributes.
    pub(super) state: FileState,
    /// The most bytes of text that one entry may stand for.
    pub(super) most_expansion: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Dialect<'s> {
    pub(super) name: &'s [u8],
    pub(super) def: Option<&'static DialectDef>,
}

#[derive(Clone, Copy)]
pub(super) struct OpName {
    pub(super) def: &'static OpDef,
    /// The name of an unregistered op.
    pub(super) unregistered: Option<Ident>,
    /// Whether the writer knew the op, and so encoded its properties by their declaration.
    pub(super) was_registered: bool,
    /// The index of an array of the names of those attributes that stand for properties.
    pub(super) property_names: Option<u64>,
}

impl<'s> File<'s> {
    pub(super) fn read(cx: &'s Context, header: Header, sections: &Sections<'s>) -> Result<(Self, Resources)> {
        let strings = strings(sections.required(Section::Strings)?)?;
        let mut view = cx.base_view();
        let mut input = sections.required(Section::Dialects)?;
        let dialects = dialects(cx, header.version, &strings, &mut input, &mut view)?;
        let mut op_names = op_names(cx, header.version, &strings, &dialects, input, &view)?;
        let offsets = sections.required(Section::EntryOffsets)?;
        let data = sections.required(Section::Entries)?;
        let [attrs, types] = Entries::index(offsets, data, &dialects)?;
        let mut properties = sections.optional(Section::Properties).map_or(Ok(Vec::new()), properties)?;
        if let Some(last) = properties.pop_if(|_| header.has_property_names) {
            add_property_names(last, &mut op_names)?;
        }
        let (resources, handles) = resources::read(cx, sections, &strings, &dialects)?;
        let state = FileState::default();
        let most_expansion = crate::text::most_expansion(16 * sections.end.offset());
        let file = Self {
            cx,
            header,
            view,
            strings,
            dialects,
            op_names,
            attrs,
            types,
            properties,
            handles,
            state,
            most_expansion,
        };
        Ok((file, resources))
    }
}

fn strings(mut input: Cursor<'_>) -> Result<Vec<&[u8]>> {
    let lengths = (0..input.count()?).map(|_| input.number()).collect::<Result<Vec<u64>>>()?;
    let string = |&len| {
        let data = input.part(len)?;
        data.rest().split_last().map(|(_null, text)| text).ok_or_else(|| data.corrupt("a string has no end"))
    };
    let strings = lengths.iter().rev().map(string).collect::<Result<_>>()?;
    input.expect_end("the strings").map(|()| strings)
}

fn dialects<'s>(
    cx: &Context,
    version: u64,
    strings: &[&'s [u8]],
    input: &mut Cursor<'s>,
    view: &mut View,
) -> Result<Vec<Dialect<'s>>> {
    let dialect = |input: &mut Cursor<'s>, view: &mut View| {
        let (index, has_version) =
            if version >= since::DIALECT_VERSIONS { input.flagged()? } else { (input.number()?, false) };
        let name = *input.lookup(strings, index, "string")?;
        if has_version {
            input.expect_section(Section::DialectVersion)?;
        }
        let def = match view.dialect(name) {
            None => view.load(cx, name, LoadReason::Parsed).map_err(|error| input.refusal(error))?,
            loaded => loaded,
        };
        if has_version && def.is_some() {
            let name = name.escape_ascii();
            return Err(input.refusal(format_args!("the dialect '{name}' has a version here, but Tessir's has none")));
        }
        Ok(Dialect { name, def })
    };
    (0..input.count()?).map(|_| dialect(input, view)).collect()
}

fn op_names(
    cx: &Context,
    version: u64,
    strings: &[&[u8]],
    dialects: &[Dialect<'_>],
    mut input: Cursor<'_>,
    view: &View,
) -> Result<Vec<OpName>> {
    /// Many names that share a long string would otherwise take quadratic time.
    const LONGEST_NAME: usize = 4096;
    if version >= since::OPTIONAL_ARG_LOCATION {
        input.count()?;
    }
    let mut names = Vec::new();
    while !input.rest().is_empty() {
        let dialect = input.item(dialects, "dialect")?;
        for _ in 0..input.count()? {
            let (index, was_registered) =
                if version >= since::PROPERTIES { input.flagged()? } else { (input.number()?, false) };
            let mnemonic = *input.lookup(strings, index, "string")?;
            let name = if mnemonic.is_empty() { dialect.name.to_vec() } else { [dialect.name, mnemonic].join(&b'.') };
            if name.is_empty() || name.len() > LONGEST_NAME || name.contains(&0) {
                return Err(input.corrupt(format_args!("an op's name must have 1 to {LONGEST_NAME} bytes, none null")));
            }
            names.push(match view.op(&name) {
                Some(def) => OpName { def, unregistered: None, was_registered, property_names: None },
                None if crate::text::ops::passes_through(cx, view, &name) => OpName {
                    def: &UNREGISTERED,
                    unregistered: Some(Ident::new(cx, name)),
                    was_registered,
                    property_names: None,
                },
                None => return Err(input.refusal(crate::text::ops::unknown_op(view, &name, true))),
            });
        }
    }
    Ok(names)
}

fn add_property_names(mut input: Cursor<'_>, op_names: &mut [OpName]) -> Result {
    while !input.rest().is_empty() {
        let index = input.number()?;
        let name = usize::try_from(index).ok().and_then(|index| op_names.get_mut(index));
        name.ok_or_else(|| input.missing("op name", index))?.property_names = Some(input.number()?);
    }
    Ok(())
}

fn properties(mut input: Cursor<'_>) -> Result<Vec<Cursor<'_>>> {
    if input.rest().is_empty() {
        return Ok(Vec::new());
    }
    let all = (0..input.count()?).map(|_| input.sized()).collect::<Result<_>>()?;
    input.expect_end("the properties").map(|()| all)
}
