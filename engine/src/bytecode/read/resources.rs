//! The blobs of `dense_resource` attributes, and the resources of other tools.

use super::tables::Dialect;
use super::{Cursor, Sections};
use crate::bytecode::format::{ResourceKind, Section};
use crate::text::{Blob, External, Resources, is_bare_ident};
use crate::{Context, Ident, Result};

/// Returns the resources, and the names of the blobs in the order of their handles.
pub(super) fn read(
    cx: &Context,
    sections: &Sections<'_>,
    strings: &[&[u8]],
    dialects: &[Dialect<'_>],
) -> Result<(Resources, Vec<Ident>)> {
    let mut resources = Resources::default();
    let mut handles = Vec::new();
    let Some(mut index) = sections.optional(Section::ResourceOffsets) else { return Ok((resources, handles)) };
    let mut data = sections.required(Section::Resources)?;
    // Keys and strings are copied, so many entries that share a long one must not add up to gigabytes.
    let mut budget = crate::text::most_expansion(sections.end.offset());
    let mut string = |input: &mut Cursor<'_>| {
        let text = *input.item(strings, "string")?;
        budget = budget.checked_sub(text.len()).ok_or_else(|| input.corrupt("the resources repeat too much text"))?;
        Ok(text)
    };
    let mut external = index.count()?;
    while external > 0 || !index.rest().is_empty() {
        let group = match external.checked_sub(1) {
            Some(left) => {
                external = left;
                let name = str::from_utf8(string(&mut index)?).ok().filter(|name| is_bare_ident(name.as_bytes()));
                Some(name.ok_or_else(|| index.corrupt("the name of a group of resources is not an identifier"))?)
            }
            None if index.item(dialects, "dialect")?.name == b"builtin" => None,
            None => return Err(index.refusal("only the dialect 'builtin' can have resources")),
        };
        for _ in 0..index.count()? {
            let key = string(&mut index)?;
            let len = index.number()?;
            let kind = index.byte()?;
            let mut input = data.part(len)?;
            handles.extend(group.is_none().then(|| Ident::new(cx, key)));
            match (group, ResourceKind::from_code(kind.into())) {
                (None, _) if len == 0 => {}
                (None, Some(ResourceKind::Blob)) => resources.add_blob(key, blob(&mut input)?),
                (Some(group), Some(kind)) => {
                    let value = match kind {
                        ResourceKind::Blob => External::Blob(blob(&mut input)?),
                        ResourceKind::Bool => External::Bool(input.byte()? != 0),
                        ResourceKind::String => External::String(string(&mut input)?.into()),
                    };
                    resources.add_external(group, key, value);
                }
                _ => return Err(index.missing("kind of resource", kind.into())),
            }
            input.expect_end("a resource")?;
        }
    }
    Ok((resources, handles))
}

fn blob(input: &mut Cursor<'_>) -> Result<Blob> {
    let alignment = input.number()?;
    let len = input.number()?;
    input.align(alignment)?;
    let data = input.part(len)?.rest();
    let blob = u32::try_from(alignment).ok().and_then(|alignment| Blob::new(alignment, data.to_vec()));
    blob.ok_or_else(|| input.corrupt("the alignment of a blob is too large"))
}
