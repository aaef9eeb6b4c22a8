//! An op's properties and other attributes.

use smallvec::{SmallVec, smallvec};

use super::Reader;
use super::tables::OpName;
use crate::bytecode::format::{Field, fields};
use crate::interned::NamedAttr;
use crate::{Attr, HashSet, Result, Type};

/// The indices that a file gives for an op.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Indices {
    pub(super) name: u64,
    pub(super) dict: Option<u64>,
    pub(super) properties: Option<u64>,
}

/// What those come to.
#[derive(Clone)]
pub(super) struct Decoded {
    pub(super) props: SmallVec<[Option<Attr>; 4]>,
    pub(super) attrs: Option<Attr>,
}

const CACHE_SLOTS: usize = 256;

/// Remembers recent results, since most ops repeat a few.
pub(super) struct Cache(Vec<Option<(Indices, Decoded)>>);

impl Cache {
    pub(super) fn new() -> Self {
        Self(vec![None; CACHE_SLOTS])
    }

    #[inline]
    pub(super) fn get(&mut self, r: &mut Reader<'_>, name: OpName, indices: Indices) -> Result<&Decoded> {
        let hash = indices.name ^ (indices.properties.unwrap_or(0) ^ indices.dict.unwrap_or(0)).wrapping_mul(37);
        let slot = &mut self.0[hash as usize % CACHE_SLOTS];
        slot.take_if(|known| known.0 != indices);
        Ok(match slot {
            Some(known) => &known.1,
            None => &slot.insert((indices, decode(r, name, indices)?)).1,
        })
    }
}

fn decode(r: &mut Reader<'_>, name: OpName, indices: Indices) -> Result<Decoded> {
    let cx = r.cx();
    let def = name.def;
    let mut props: SmallVec<[Option<Attr>; 4]> = smallvec![None; def.props.len()];
    // Beside encoded properties, an attribute with the name of a plain one is a thing apart.
    let is_plain = |slot| {
        fields(def, r.file.header.version).any(|own| own.0 == slot && matches!(own.1, Field::Flag | Field::Number))
    };
    let apart = (0..def.props.len()).find(|&slot| name.was_registered && indices.dict.is_some() && is_plain(slot));
    let take = |entries: &[NamedAttr], props: &mut [Option<Attr>]| -> Vec<NamedAttr> {
        let slot = |entry: &NamedAttr| def.slot_in_file(entry.name.bytes(cx)).filter(|&slot| Some(slot) != apart);
        entries
            .iter()
            .filter(|entry| slot(entry).map(|slot| props[slot] = Some(entry.value)).is_none())
            .copied()
            .collect()
    };
    if let Some(index) = indices.properties {
        let data = *r.input.lookup(&r.file.properties, index, "entry of properties")?;
        r.within(data, |r| match (name.unregistered, name.was_registered) {
            (Some(name), true) => Err(r.input.refusal(format_args!(
                "'{}' is not registered, so its properties cannot be decoded; pass the IR as generic text, \
                 or write it with --emit-bytecode-version=4",
                name.bytes(cx).escape_ascii()
            ))),
            (Some(_), false) => r.attr().map(|attr| props[1] = Some(attr)),
            (None, false) => {
                let entries = r.attr()?.as_dict(cx).ok_or_else(|| r.error("expected a dictionary of properties"))?;
                Ok(_ = take(entries, &mut props))
            }
            (None, true) => fields(def, r.file.header.version)
                .try_for_each(|(slot, kind)| field(r, kind).map(|attr| props[slot] = attr)),
        })?;
    }
    let mut attrs = None;
    if let Some(index) = indices.dict {
        let dict = r.attr_at(index)?;
        let entries = dict.as_dict(cx).ok_or_else(|| r.error("expected a dictionary of attributes"))?;
        attrs = match take(entries, &mut props) {
            rest if rest.is_empty() => None,
            rest => Some(if rest.len() == entries.len() { dict } else { Attr::dict(cx, &rest) }),
        };
    }
    if let Some(unregistered) = name.unregistered {
        props[0] = Some(unregistered.into());
        if let Some(index) = name.property_names {
            (props[1], attrs) = split_off_properties(r, attrs, index)?;
        }
    }
    props.iter_mut().zip(def.props).for_each(|(value, prop)| *value = prop.stored(cx, *value));
    Ok(Decoded { props, attrs })
}

/// The properties and the other attributes in `attrs`, where the attribute at `index` lists the names of the first.
fn split_off_properties(r: &mut Reader<'_>, attrs: Option<Attr>, index: u64) -> Result<(Option<Attr>, Option<Attr>)> {
    let cx = r.cx();
    let names = r.attr_at(index)?.as_array(cx).ok_or_else(|| r.error("expected an array of names"))?;
    let names: HashSet<Attr> = names.iter().copied().collect();
    let entries = attrs.and_then(|attrs| attrs.as_dict(cx)).unwrap_or_default();
    let (props, others): (Vec<NamedAttr>, Vec<_>) =
        entries.iter().partition(|entry| names.contains(&entry.name.into()));
    Ok((Some(Attr::dict(cx, &props)), (!others.is_empty()).then(|| Attr::dict(cx, &others))))
}

fn field(r: &mut Reader<'_>, field: Field) -> Result<Option<Attr>> {
    Ok(match field {
        Field::Required => Some(r.attr()?),
        Field::Optional => r.optional_attr()?,
        Field::Flag => r.bool()?.then_some(Attr::UNIT),
        Field::Number => Some(Attr::int(r.cx(), Type::I32, small_number(r)?.into())),
        Field::Segments(count) => Some(segments(r, count)?),
    })
}

fn small_number(r: &mut Reader<'_>) -> Result<i32> {
    r.number()?.try_into().map_err(|_| r.error("a property is too large"))
}

/// Sizes are listed in order, or only those that are not 0, each with its position in its low bits.
fn segments(r: &mut Reader<'_>, count: usize) -> Result<Attr> {
    let mut sizes: SmallVec<[i32; 8]> = smallvec![0; count];
    let (listed, is_sparse) = r.input.flagged()?;
    let bits = if is_sparse && listed > 0 { r.number()?.min(8) } else { 0 };
    for position in 0..r.input.fitting(listed)? {
        let pair = small_number(r)?;
        let position = if is_sparse { pair as usize & ((1 << bits) - 1) } else { position };
        *sizes.get_mut(position).ok_or_else(|| r.error("there are too many segment sizes"))? = pair >> bits;
    }
    Ok(Attr::i32_array(r, &sizes))
}
