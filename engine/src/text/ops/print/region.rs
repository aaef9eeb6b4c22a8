//! Printing regions and blocks.

use smallvec::SmallVec;

use super::Printer;
use crate::{Block, Op, Region, Traits};

/// Which parts of a region's first block are written.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct RegionStyle {
    arguments: bool,
    terminator: bool,
    empty_block: bool,
}

impl RegionStyle {
    /// The arguments, in a block header, and the terminator.
    pub const FULL: Self = Self { arguments: true, terminator: true, empty_block: false };
    /// No arguments, because the op's syntax names them.
    pub const NO_ARGUMENTS: Self = Self { arguments: false, ..Self::FULL };
    pub(super) const GENERIC: Self = Self { empty_block: true, ..Self::FULL };

    /// Whether the terminator is written.
    pub const fn terminator(self, terminator: bool) -> Self {
        Self { terminator, ..self }
    }
}

impl Printer<'_> {
    /// Writes `{ ... }` for `region`, a region of `op`.
    pub fn region(&mut self, op: Op, region: Region, style: RegionStyle) {
        let outer_dialect = std::mem::replace(&mut self.default_dialect, op.def(self.frame.ir).default_dialect);
        let outer_frame = self.inner.take().map(|inner| std::mem::replace(&mut self.frame, inner));
        let ir = self.ir();
        self.str("{\n");
        for block in region.blocks(ir) {
            let is_entry = block.is_entry(ir);
            if !is_entry
                || style.arguments && !block.args(ir).is_empty()
                || style.empty_block && block.first(ir).is_none()
            {
                self.block_header(block);
            }
            let hidden =
                block.last(ir).filter(|last| is_entry && !style.terminator && last.has(ir, Traits::TERMINATOR));
            self.indent += 2;
            crate::recurse(|| self.ops(block.ops(ir).take_while(|&op| Some(op) != hidden)));
            self.indent -= 2;
        }
        self.write_indent(self.indent);
        self.char(b'}');
        self.inner = outer_frame.map(|outer| std::mem::replace(&mut self.frame, outer));
        self.default_dialect = outer_dialect;
    }

    #[inline]
    fn ops(&mut self, ops: impl Iterator<Item = Op>) {
        if self.lead.is_some() { self.share_out(&ops.collect::<Vec<_>>()) } else { ops.for_each(|op| self.line(op)) }
    }

    #[inline]
    pub(super) fn line(&mut self, op: Op) {
        self.op(op);
        self.char(b'\n');
    }

    pub(super) fn block_header(&mut self, block: Block) {
        let ir = self.ir();
        self.write_indent(self.indent);
        self.successor(block);
        if !block.args(ir).is_empty() {
            self.char(b'(');
            self.list(block.args(ir), |p, arg| p.typed_argument(arg, None));
            self.char(b')');
        }
        self.char(b':');
        let Some(names) = &self.frame.names else { return };
        let mut predecessors: SmallVec<[Block; 4]> = block.predecessors(ir).collect();
        predecessors.sort_unstable_by_key(|&block| names.block(block));
        match predecessors.len() {
            0 if block.is_entry(ir) => {}
            0 => self.str("  // no predecessors"),
            1 => self.str("  // pred: "),
            count => {
                self.str("  // ");
                self.uint(count as u64);
                self.str(" preds: ");
            }
        }
        self.list(predecessors, Self::successor);
        self.char(b'\n');
    }
}
