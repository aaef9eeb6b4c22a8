//! Finds the values whose uses are not listed in the reverse order of the text.

use super::table::NONE;
use super::{Body, Op, Value};

const SHUFFLED: u32 = NONE - 1;

/// By row, the latest use of each value that has been passed, or [`SHUFFLED`].
#[derive(Default)]
pub(crate) struct UseOrderCheck(Vec<u32>);

impl UseOrderCheck {
    pub(crate) fn reset(&mut self, ir: &Body) {
        self.0.clear();
        self.0.resize(ir.value_rows(), NONE);
    }

    /// Takes in the operands of the next op of the text.
    #[inline]
    pub(crate) fn pass(&mut self, ir: &Body, op: Op) {
        let run = ir.ops.get(op.0).operands;
        for (index, operand) in run.indices().zip(ir.uses.get(run)) {
            let latest = &mut self.0[operand.target as usize];
            *latest = if operand.next == *latest { index } else { SHUFFLED };
        }
    }

    #[inline]
    pub(crate) fn is_shuffled(&self, value: Value) -> bool {
        self.is_row_shuffled(value.row())
    }

    #[inline]
    pub(crate) fn is_row_shuffled(&self, row: usize) -> bool {
        self.0[row] == SHUFFLED
    }
}
