//! Writing bytecode.
//!
//! The IR refers to tables that are complete only when all of it has been seen. So workers turn batches of isolated
//! bodies into tokens that refer to small tables of their own, those tables are merged in source order, and workers
//! then turn the tokens into bytes.

mod builtin;
mod bytes;
mod entries;
mod link;
mod ops;
mod resources;

use std::io::{self, BufWriter, Write};

pub use entries::Writer;

use super::format::{MAGIC, PRODUCER, Section, since};
use super::{BytecodeOptions, NEWEST_VERSION, foreign};
use crate::Module;
use crate::support::batches;
use bytes::Bytes;
use link::Indices;
use ops::Piece;

/// Values in the order of their first use.
type Table<T> = indexmap::IndexSet<T, std::hash::BuildHasherDefault<ahash::AHasher>>;

/// About how many bytes of text an op stands for.
const BYTES_PER_OP: usize = 64;
const BATCHES_PER_THREAD: usize = 8;
/// Each body is a piece or two of the file, and a system call for each would cost more than joining them.
const SHORTEST_WRITE: usize = 256 << 10;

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
    let mut writer = Writer::new(module.ir(), version);
    let outline_indices = Indices::merge(&outline, &mut writer)?;
    let mut positions = vec![outline_indices.positions(&outline)];
    let mut bodies = Vec::new();
    // Only a few pieces are in memory at once.
    let batches = batches::split(&skipped, |&(_, weight)| BYTES_PER_OP * weight);
    for wave in batches.chunks(BATCHES_PER_THREAD * batches.get(1).map_or(1, |_| rayon::current_num_threads())) {
        let pieces = batches::map(wave.into(), |batch| Piece::bodies(batch, version));
        let merge = |piece| Indices::merge(&piece, &mut writer).map(|indices| (indices, piece));
        let link = |(indices, piece): (Indices, Piece<'_>)| {
            (indices.positions(&piece), indices.link(&piece, &mut std::iter::empty()))
        };
        for (own_positions, own_bodies) in batches::map(pieces.into_iter().map(merge).collect::<io::Result<_>>()?, link)
        {
            positions.push(own_positions);
            bodies.extend(own_bodies);
        }
    }
    let ir = outline_indices.link(&outline, &mut bodies.into_iter()).pop().unwrap_or_default();
    let (offsets, entries) = writer.entry_sections(positions);
    let (resource_offsets, resources) = resources::sections(&mut writer, module.resources())?;

    let mut file = Bytes::default();
    file.push(MAGIC);
    file.number(version);
    let producer = if writer.has_property_names() { foreign::PRODUCER } else { PRODUCER };
    file.push([producer, &[0]].concat());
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
    let mut sink = BufWriter::with_capacity(file.len().min(SHORTEST_WRITE), sink);
    file.into_pieces().try_for_each(|piece| sink.write_all(&piece))?;
    sink.into_inner().map(drop).map_err(io::IntoInnerError::into_error)
}
