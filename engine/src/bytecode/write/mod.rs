//! Writing bytecode.
//!
//! The IR refers to tables that are complete only when all of it has been seen. So workers turn batches of isolated
//! bodies into tokens that refer to small tables of their own, those tables are merged in source order, and workers then
//! turn the tokens into bytes.

mod builtin;
mod bytes;
mod entries;
mod link;
mod ops;
mod resources;

use std::convert::Infallible;
use std::io::{self, Write};

use rayon::prelude::*;

pub use entries::Writer;

use super::format::{MAGIC, PRODUCER, Section, since};
use super::{BytecodeOptions, NEWEST_VERSION};
use crate::{Module, batches};
use bytes::Bytes;
use link::Indices;
use ops::Piece;

/// Values in the order of their first use.
type Table<T> = indexmap::IndexSet<T, std::hash::BuildHasherDefault<ahash::AHasher>>;

/// About how many bytes of text an op stands for.
const BYTES_PER_OP: usize = 64;

/// The error for IR that the format cannot hold.
fn unwritable(message: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, message.into())
}

/// Writes `module`, which has been verified.
pub(crate) fn write_module(module: &Module, options: &BytecodeOptions, sink: &mut dyn Write) -> io::Result<()> {
    let version = options.version;
    if version > NEWEST_VERSION {
        return Err(unwritable(format!(
            "there is no version {version} of bytecode; choose one from 0 to {NEWEST_VERSION}"
        )));
    }
    let (outline, skipped) = Piece::outline(module.ir(), module.op(), version);
    let encode = |batch| Ok::<_, Infallible>(Piece::bodies(batch, version));
    let Ok(pieces) = batches::map(&skipped, |body| BYTES_PER_OP * body.weight(), encode);

    let mut writer = Writer::new(module.ir(), version);
    let mut all = Vec::new();
    for piece in std::iter::once(outline).chain(pieces) {
        all.push((Indices::merge(&piece, &mut writer)?, piece));
    }
    writer.encode_entries()?;
    let mut next = writer.attr_count();
    for (indices, piece) in &mut all {
        indices.first_position = next;
        next += piece.positions.len();
    }

    let (outline_indices, outline) = all.remove(0);
    let link = |(indices, piece): (Indices, Piece<'_>)| {
        (indices.positions(&piece), indices.link(&piece, &mut std::iter::empty()))
    };
    let (positions, bodies): (Vec<_>, Vec<_>) = match all.len() {
        ..=1 => all.into_iter().map(link).unzip(),
        _ => all.into_par_iter().map(link).unzip(),
    };
    let ir = outline_indices.link(&outline, &mut bodies.into_iter().flatten()).pop().unwrap_or_default();
    let (offsets, entries) =
        writer.entry_sections(std::iter::once(outline_indices.positions(&outline)).chain(positions).collect());
    let (resource_offsets, resources) = resources::sections(&mut writer, module.resources())?;

    let mut file = Bytes::default();
    file.push(MAGIC);
    file.number(version);
    file.push([PRODUCER, &[0]].concat());
    file.section(Section::Dialects, writer.dialect_section());
    file.section(Section::EntryOffsets, offsets);
    file.section(Section::Entries, entries);
    file.section(Section::Ir, ir);
    file.section(Section::ResourceOffsets, resource_offsets);
    file.section(Section::Resources, resources);
    file.section(Section::Strings, writer.string_section());
    if version >= since::PROPERTIES {
        file.section(Section::Properties, writer.property_section());
    }
    file.into_pieces().try_for_each(|piece| sink.write_all(&piece))
}
