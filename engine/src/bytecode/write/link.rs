//! Turns the tokens of a piece into bytes, with the file's indices in place of its own.

use std::io;

use super::ops::{Kind, Piece};
use super::{Bytes, Writer, unwritable};
use crate::bytecode::format::{AttrCode, Section, since};

/// The file's index for each entry of a piece's tables.
pub(super) struct Indices {
    names: Vec<usize>,
    attrs: Vec<usize>,
    types: Vec<usize>,
    properties: Vec<usize>,
    pub(super) first_position: usize,
}

/// The entries of a piece's plain positions.
#[derive(Default)]
pub(super) struct Positions {
    pub(super) count: usize,
    pub(super) offsets: Bytes<'static>,
    pub(super) data: Bytes<'static>,
}

impl Indices {
    /// Adds the tables of `piece` to the file's.
    pub(super) fn merge<'a>(piece: &Piece<'a>, writer: &mut Writer<'a>) -> io::Result<Self> {
        piece.fault.as_deref().map_or(Ok(()), |fault| Err(unwritable(fault)))?;
        Ok(Self {
            names: piece.names.iter().map(|&name| writer.name_index(name)).collect(),
            attrs: piece.attrs.iter().map(|&element| writer.attr_index(element)).collect(),
            types: piece.types.iter().map(|&ty| writer.type_index(ty)).collect(),
            properties: piece.properties.iter().map(|&properties| writer.properties_index(properties)).collect(),
            first_position: 0,
        })
    }

    pub(super) fn positions(&self, piece: &Piece<'_>) -> Positions {
        let mut entries = Positions { count: piece.positions.len(), ..Positions::default() };
        for &[file, line, column] in &piece.positions {
            let start = entries.data.len();
            let numbers = [AttrCode::Position as u64, self.attrs[file as usize] as u64, line.into(), column.into()];
            numbers.into_iter().for_each(|number| entries.data.number(number));
            entries.offsets.flagged(entries.data.len() - start, true);
        }
        entries
    }

    /// The bytes of each body of `piece` or, for the outline, of the whole IR, with `skipped` in their places.
    pub(super) fn link(
        &self,
        piece: &Piece<'_>,
        skipped: &mut dyn Iterator<Item = Bytes<'static>>,
    ) -> Vec<Bytes<'static>> {
        let nest = |out: &mut Bytes<'static>, regions| match piece.version >= since::REGION_SECTIONS {
            true => out.section(Section::Ir, regions),
            false => out.append(regions),
        };
        let (mut done, mut outer, mut out) = (Vec::new(), Vec::new(), Bytes::default());
        for token in &piece.tokens {
            let (kind, number) = token.split();
            match kind {
                Kind::Number => out.count(number),
                Kind::Byte => out.byte(number as u8),
                Kind::Name => out.count(self.names[number]),
                Kind::Attr => out.count(self.attrs[number]),
                Kind::Position => out.count(self.first_position + number),
                Kind::Properties => out.count(self.properties[number]),
                Kind::Type => out.count(self.types[number]),
                Kind::FlaggedType => out.flagged(self.types[number >> 1], number & 1 == 1),
                Kind::Skipped => nest(&mut out, skipped.next().expect("each skipped body has been written")),
                Kind::Open => outer.push(std::mem::take(&mut out)),
                Kind::Close => {
                    let regions = std::mem::replace(&mut out, outer.pop().expect("each body has been opened"));
                    // Only in a batch of bodies does nothing come before one.
                    if out.len() == 0 { done.push(regions) } else { nest(&mut out, regions) }
                }
            }
        }
        done.extend((out.len() > 0).then_some(out));
        done
    }
}
