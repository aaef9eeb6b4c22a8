//! Moving ops from one body to another. They get new rows, which their components and observers follow.

use super::columns::Rows;
use super::{Block, Body, Event, Mapping, Op, Position, Snapshot, Value};

impl Body {
    /// Moves `ops` from `source` to `position` in this body. `mapping` must give a value of this body for each that
    /// they use from outside; the new handles are added to it. The bodies of isolated ops move as they are, so handles
    /// and addresses into those hold.
    ///
    /// # Panics
    /// If `source` belongs to another context.
    pub fn move_from(&mut self, source: &mut Body, ops: &[Op], position: Position, mapping: &mut Mapping) {
        assert!(self.is_same(source), "the bodies belong to different contexts");
        let isolated: Vec<Op> =
            ops.iter().flat_map(|op| op.walk(source)).filter(|&op| source.child(op).is_some()).collect();
        let bodies: Vec<_> = isolated.into_iter().filter_map(|op| Some((op, source.take_child(op)?))).collect();
        let snapshot = Snapshot::without_components(source, ops.iter().copied());
        snapshot.insert_at(self, position, mapping);
        for (op, mut body) in bodies {
            self.share_view_with(&mut body);
            self.attach_body(mapping.op(op).expect("each op has been copied"), Some(body));
        }
        if source.has_columns || source.records_details() {
            let rows = snapshot.rows();
            source.move_components(&rows, self, &|kind, row| mapping.counterpart(kind, row));
            source.record_transfers(&rows, self, mapping);
        }
        source.erase_ops(ops);
    }

    /// Makes `child` see what this body does, unless that clashes with its own.
    fn share_view_with(&self, child: &mut Body) {
        let mut view = child.view.clone();
        if !view.is_same(&self.view) && view.merge(self, &self.view).is_ok() {
            child.widen_view(&view);
        }
    }

    fn record_transfers(&mut self, rows: &Rows, target: &Body, mapping: &Mapping) {
        if !self.records_details() {
            return;
        }
        for op in rows.ops.iter().copied().map(Op) {
            let new = mapping.op(op).expect("each op has been copied");
            self.record_detail(Event::Transferred(op, target.address(new)));
        }
        for block in rows.blocks.iter().copied().map(Block) {
            self.record_detail(Event::BlockTransferred(block, target.address(mapping.block(block))));
        }
        for value in rows.values.iter().copied().map(Value) {
            self.record_detail(Event::ValueTransferred(value, target.address(mapping.value(value))));
        }
    }
}
