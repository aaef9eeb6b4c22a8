//! The blobs that the IR names, and the resources of other tools.

use std::io;

use super::{Bytes, Writer, unwritable};
use crate::bytecode::format::ResourceKind;
use crate::text::{Blob, External, Resources};

/// The file is padded to a blob's alignment.
const LARGEST_ALIGNMENT: usize = 1 << 20;

/// The index of the resources, and their data.
pub(super) fn sections<'a>(writer: &mut Writer<'a>, resources: &'a Resources) -> io::Result<(Bytes<'a>, Bytes<'a>)> {
    let mut index = Bytes::default();
    let mut data = Bytes::default();
    let entry = |index: &mut Bytes<'_>, key, len, kind: ResourceKind| {
        for number in [key, len] {
            index.count(number);
        }
        index.byte(kind as u8);
    };
    index.count(resources.external_groups().len());
    for (group, entries) in resources.external_groups() {
        for number in [writer.string_index(group.as_bytes()), entries.len()] {
            index.count(number);
        }
        for (key, value) in entries {
            let start = data.len();
            let kind = match value {
                External::Blob(own) => blob(&mut data, own).map(|()| ResourceKind::Blob)?,
                External::Bool(value) => {
                    data.byte((*value).into());
                    ResourceKind::Bool
                }
                External::String(text) => {
                    data.count(writer.string_index(text));
                    ResourceKind::String
                }
            };
            entry(&mut index, writer.string_index(key), data.len() - start, kind);
        }
    }
    let handles = std::mem::take(&mut writer.handles);
    if !handles.is_empty() {
        for number in [0, handles.len()] {
            index.count(number);
        }
    }
    for name in handles {
        let name = name.bytes(writer.cx());
        let start = data.len();
        resources.aligned_blob(name).map_or(Ok(()), |own| blob(&mut data, own))?;
        entry(&mut index, writer.string_index(name), data.len() - start, ResourceKind::Blob);
    }
    Ok((index, data))
}

fn blob<'a>(out: &mut Bytes<'a>, blob: &'a Blob) -> io::Result<()> {
    let alignment = blob.alignment().max(1);
    if alignment > LARGEST_ALIGNMENT {
        return Err(unwritable(format!(
            "a blob asks for the alignment {alignment}; bytecode allows up to {LARGEST_ALIGNMENT}"
        )));
    }
    for number in [alignment, blob.data().len()] {
        out.count(number);
    }
    out.align(alignment);
    out.push(blob.data());
    Ok(())
}
