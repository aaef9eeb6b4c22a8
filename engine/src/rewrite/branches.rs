//! Changing what many edges pass. A switch keeps the operands of all its cases in one list, so rewriting that for each
//! case would take quadratic time.

use indexmap::IndexMap;

use crate::arena::{ValueList, Values};
use crate::interfaces::SetAllPassed;
use crate::{Block, Body, Branch, Op, Use};

/// A branch with more successors is edited once for all of them.
pub(super) const MOST_EDITED_SINGLY: usize = 16;

/// What the branch of `edge` passes along it.
pub(super) fn passed(ir: &Body, edge: Use) -> Option<Values<'_>> {
    let branch = edge.op.interface::<Branch>(ir)?;
    Some(edge.op.operands(ir).slice((branch.operands)(ir, edge.op, edge.index)))
}

/// New operands for edges of [`Branch`]es. Some take effect only in [`Self::finish`], so until then each edge is set at
/// most once, and the values are neither replaced nor erased.
#[derive(Default)]
#[must_use]
pub struct BranchEdits {
    waiting: IndexMap<Op, Vec<(usize, ValueList)>>,
}

impl BranchEdits {
    /// Makes `edge`, the use of a block by a branch, pass `values`.
    pub fn set(&mut self, ir: &mut Body, edge: Use, values: ValueList) {
        let Use { op, index } = edge;
        if op.successors(ir).len() > MOST_EDITED_SINGLY && op.interface::<SetAllPassed>(ir).is_some() {
            self.waiting.entry(op).or_default().push((index, values));
        } else if let Some(&Branch { set_operands, .. }) = op.interface(ir) {
            set_operands(ir, op, index, &values);
        }
    }

    /// Lets `edit` change what each branch to `block` passes.
    pub fn edit_all(&mut self, ir: &mut Body, block: Block, edit: impl Fn(&mut ValueList)) {
        for edge in block.uses(ir).collect::<Vec<_>>() {
            if let Some(mut values) = passed(ir, edge).map(|values| values.to_list()) {
                edit(&mut values);
                self.set(ir, edge, values);
            }
        }
    }

    /// Makes the branches to `block`, which pass all its arguments, pass only those that are `kept`.
    pub fn keep(&mut self, ir: &mut Body, block: Block, kept: &[bool]) {
        self.edit_all(ir, block, |values| {
            let mut kept = kept.iter();
            values.retain(|_| kept.next() == Some(&true));
        });
    }

    /// Carries out the edits that have waited.
    pub fn finish(self, ir: &mut Body) {
        for (op, edits) in self.waiting {
            let Some(&SetAllPassed(set_all)) = op.interface(ir) else { continue };
            let old = |index| passed(ir, Use { op, index }).map(|values| values.to_list()).unwrap_or_default();
            let mut lists: Vec<ValueList> = (0..op.successors(ir).len()).map(old).collect();
            for (index, values) in edits {
                lists[index] = values;
            }
            set_all(ir, op, &lists);
        }
    }
}
