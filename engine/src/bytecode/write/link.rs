//! Turns the tokens of a piece into bytes, with the file's indices in place of its own.

use std::io;

use super::ops::{Kind, Piece};
use super::{Bytes, Writer, unwritable};
use crate::bytecode::format::{AttrCode, Section, since};

/// The file's index for each entry of a piece's tables.
pub(super) struct Indices {
    /// A number to add for each kind of token that has no table, and then the tables.
    all: Vec<usize>,
    /// Where each kind of token has its part of `all`.
    starts: [usize; Kind::Type as usize + 1],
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
        let mut all = vec![0; Kind::Name as usize];
        let mut starts = std::array::from_fn(|kind| kind);
        let mut add = |kind: Kind, indices: &mut dyn Iterator<Item = usize>| {
            starts[kind as usize] = all.len();
            all.extend(indices);
        };
        add(Kind::Name, &mut piece.names.iter().map(|&name| writer.name_index(name)));
        add(Kind::Attr, &mut piece.attrs.iter().map(|&element| writer.attr_index(element)));
        add(Kind::Type, &mut piece.types.iter().map(|&ty| writer.type_index(ty)));
        add(Kind::Properties, &mut piece.properties.iter().map(|&properties| writer.properties_index(properties)));
        all[Kind::Position as usize] = writer.finish_piece(piece.positions.len())?;
        Ok(Self { all, starts })
    }

    /// The number in the file for a token's. Kinds come in no predictable order, so this takes no branch.
    #[inline]
    fn get(&self, kind: Kind, number: usize) -> usize {
        let in_table = number * usize::from(kind as u8 >= Kind::Name as u8);
        self.all[self.starts[kind as usize] + in_table] + number - in_table
    }

    pub(super) fn positions(&self, piece: &Piece<'_>) -> Positions {
        let mut entries = Positions { count: piece.positions.len(), ..Positions::default() };
        for &[file, line, column] in &piece.positions {
            let start = entries.data.len();
            let numbers =
                [AttrCode::Position as u64, self.get(Kind::Attr, file as usize) as u64, line.into(), column.into()];
            for number in numbers {
                entries.data.number(number);
            }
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
        let mut done = Vec::new();
        let mut outer = Vec::new();
        let mut out = Bytes::default();
        for token in &piece.tokens {
            let (kind, number) = token.split();
            match kind {
                _ if kind as u8 <= Kind::Type as u8 => {
                    out.number_or_byte(self.get(kind, number) as u64, kind as u8 == Kind::Byte as u8)
                }
                Kind::FlaggedType => out.flagged(self.get(Kind::Type, number >> 1), number & 1 == 1),
                Kind::Skipped => nest(&mut out, skipped.next().expect("each skipped body has been written")),
                Kind::Open => outer.push(std::mem::take(&mut out)),
                _ => {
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
