//! Prints an op that differs from an earlier one only in its values, by copying that one's text around their names.
//!
//! Hand-written code may read more than the op's signature, so its text is kept only if it declares otherwise.

use smallvec::SmallVec;

use super::Printer;
use super::names::Names;
use crate::arena::{Signature, SignatureCache};
use crate::{Op, Value};

const LONGEST_TEXT: usize = 1 << 10;
const MOST_BYTES: usize = 1 << 20;
/// Text is copied this many bytes at a time, and cut to its length afterwards.
const CHUNK: usize = 32;
/// Stands for the end of the text in place of an operand's position.
const END: u8 = u8::MAX;

/// The text of the ops that one printer has printed.
#[derive(Default)]
pub(super) struct Repeats {
    /// The range of each op's pieces.
    known: SignatureCache<(u32, u32)>,
    pieces: Vec<Piece>,
    text: Vec<u8>,
    /// While an op is printed for the first time: each value in it, with the range of its name in the output.
    values: Option<SmallVec<[(Value, usize, usize); 8]>>,
}

/// A run of text, and the position of the operand after it.
#[derive(Clone, Copy)]
struct Piece {
    start: u32,
    len: u16,
    operand: u8,
}

impl Repeats {
    #[inline]
    pub(super) fn note_value(&mut self, value: Value, start: usize, end: usize) {
        self.values.iter_mut().for_each(|values| values.push((value, start, end)));
    }
}

impl Printer<'_> {
    /// Notes that the op is printed by code that may look at more than its signature.
    #[inline]
    pub(crate) fn never_repeat(&mut self) {
        self.repeats.values = None;
    }

    /// Writes what follows the results' names of `op`, which has no regions or successors.
    #[inline]
    pub(super) fn leaf(&mut self, op: Op) {
        let ir = self.ir();
        let mut signature = Signature::NONE;
        let is_unprefixed = op.def(ir).dialect().name() == self.default_dialect;
        let hash = op.signature(ir, is_unprefixed.into(), &mut signature);
        let known = hash.and_then(|hash| self.repeats.known.get(hash, &signature));
        match (known, self.frame.names.as_deref()) {
            (Some(&(first, end)), Some(names)) => {
                let Repeats { pieces, text, .. } = &self.repeats;
                copy(
                    &pieces[first as usize..end as usize],
                    text,
                    names,
                    |index| op.operand_row(ir, index),
                    &mut self.text.out,
                );
            }
            _ => self.first_of_kind(op, hash, &signature),
        }
    }

    #[inline(never)]
    fn first_of_kind(&mut self, op: Op, hash: Option<usize>, signature: &Signature) {
        let operands = op.operands(self.ir());
        let start = self.text.out.len();
        // With one value twice among the operands, the text does not tell which of the two a name stands for.
        let is_distinct =
            || operands.clone().enumerate().all(|(index, value)| operands.slice(..index).all(|other| other != value));
        let Some(hash) = hash.filter(|_| self.uses_caches() && is_distinct()) else { return self.op_syntax(op) };
        self.repeats.values = Some(SmallVec::new());
        self.op_syntax(op);
        let repeats = &mut self.repeats;
        let out = &self.text.out;
        let Some(values) = repeats.values.take() else { return };
        let position = |value| operands.clone().position(|operand| operand == value);
        if out.len() - start > LONGEST_TEXT
            || out[start..].contains(&b'\n')
            || values.iter().any(|entry| position(entry.0).is_none())
        {
            return;
        }
        if repeats.text.len() > MOST_BYTES {
            *repeats = Repeats::default();
        }
        let first = repeats.pieces.len() as u32;
        let mut from = start;
        repeats.text.truncate(repeats.text.len().saturating_sub(CHUNK));
        let holes =
            values.iter().map(|&(value, start, end)| (position(value).map_or(END, |index| index as u8), start, end));
        for (operand, start, end) in holes.chain([(END, out.len(), out.len())]) {
            repeats.pieces.push(Piece { start: repeats.text.len() as u32, len: (start - from) as u16, operand });
            repeats.text.extend_from_slice(&out[std::mem::replace(&mut from, end)..start]);
        }
        repeats.text.extend_from_slice(&[0; CHUNK]);
        repeats.known.insert(hash, signature, (first, repeats.pieces.len() as u32));
    }
}

#[inline]
fn copy(pieces: &[Piece], text: &[u8], names: &Names, row: impl Fn(usize) -> usize, out: &mut Vec<u8>) {
    for &Piece { start, len, operand } in pieces {
        let rest = &text[start as usize..];
        let end = out.len() + usize::from(len);
        match rest.first_chunk::<CHUNK>().filter(|_| usize::from(len) <= CHUNK) {
            Some(chunk) => out.extend_from_slice(chunk),
            None => out.extend_from_slice(&rest[..len.into()]),
        }
        out.truncate(end);
        if operand != END {
            names.write_use(row(operand.into()), out);
        }
    }
}
