//! Indexing maps written with a letter for each loop.

use smallvec::SmallVec;
use tessir_engine::math::{AffineExpr, AffineMap};

use super::{IteratorType, IteratorTypes};

/// The loops of an op and how they index its operands, such as `Einsum::new("mnk", "mk, kn -> mn")`.
///
/// A scalar is written `_`. `[hi]` is a sliding window, `h * stride + i * dilation`; the windows of an operand take the
/// op's strides and dilations in order. A loop that does not index the output is a reduction.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Einsum {
    loops: &'static str,
    operands: &'static str,
}

impl Einsum {
    /// From the letters of the loops, outermost first, and the indices of the operands.
    pub const fn new(loops: &'static str, operands: &'static str) -> Self {
        Self { loops, operands }
    }

    /// The number of loops.
    pub const fn num_loops(self) -> usize {
        self.loops.len()
    }

    /// The number of sliding windows.
    pub fn num_windows(self) -> usize {
        self.operands.bytes().filter(|&letter| letter == b'[').count()
    }

    /// The kind of each loop.
    pub fn iterator_types(self) -> IteratorTypes {
        let output = self.operands.as_bytes().rsplit(|&letter| letter == b'>').next().unwrap_or_default();
        let kind = |letter| if output.contains(&letter) { IteratorType::Parallel } else { IteratorType::Reduction };
        self.loops.bytes().map(kind).collect()
    }

    /// The map of each operand. A stride or a dilation that the lists lack is 1.
    ///
    /// # Panics
    /// If an index is not the letter of a loop.
    pub fn maps(self, strides: &[i64], dilations: &[i64]) -> SmallVec<[AffineMap; 3]> {
        self.operands.split([',', '>']).map(|indices| self.map(indices, strides, dilations)).collect()
    }

    fn map(self, indices: &str, strides: &[i64], dilations: &[i64]) -> AffineMap {
        let dim = |letter: Option<char>| {
            let position = letter.and_then(|letter| self.loops.find(letter));
            AffineExpr::dim(position.expect("each index is the letter of a loop") as u32)
        };
        let mut letters = indices.chars().filter(|&letter| letter.is_ascii_alphabetic() || letter == '[');
        let mut strides = strides.iter().copied();
        let mut dilations = dilations.iter().copied();
        let mut results = SmallVec::<[AffineExpr; 8]>::new();
        while let Some(letter) = letters.next() {
            results.push(if letter == '[' {
                let start = dim(letters.next()) * strides.next().unwrap_or(1);
                (start + dim(letters.next()) * dilations.next().unwrap_or(1)).simplify()
            } else {
                dim(Some(letter))
            });
        }
        AffineMap::new(self.loops.len() as u32, 0, results)
    }
}
