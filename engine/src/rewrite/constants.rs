//! Keeping one op for each constant, at the start of the outermost region in which it can be.

use crate::arena::SideTable;
use crate::{Attr, Block, Body, Builder, DialectDef, HashMap, Location, Op, Position, Type, Value};

/// The constants of a body that have been seen. Ops that it has been given may be erased by others.
#[derive(Default)]
pub struct ConstantPool {
    known: HashMap<(Block, &'static DialectDef, Attr, Type), Op>,
    owned: SideTable<Op, ()>,
}

/// The block for constants used in `block`. An unregistered op may be isolated, so none leaves it.
fn home(ir: &Body, mut block: Block) -> Block {
    while let Some(outer) = block.parent(ir).filter(|op| op.is_registered(ir)).and_then(|op| op.block(ir)) {
        block = outer;
    }
    block.region(ir).and_then(|region| region.entry(ir)).unwrap_or(block)
}

impl ConstantPool {
    /// Forgets all constants.
    pub(super) fn clear(&mut self) {
        // Clearing takes time in proportion to the room, which an earlier body may have needed much more of.
        if self.known.capacity() > 16 * self.known.len() + 256 {
            self.known = HashMap::default()
        } else {
            self.known.clear()
        }
        self.owned.clear();
    }

    /// Takes `op` in if it is a constant: it is moved to the front, or replaced by its equal. Returns whether it is
    /// still there.
    pub fn adopt(&mut self, ir: &mut Body, op: Op) -> bool {
        let Some((attr, block)) = op.results(ir).get(0).and_then(|result| result.constant(ir)).zip(op.block(ir)) else {
            return true;
        };
        let home = home(ir, block);
        let ty = op.result_at(ir, 0).ty(ir);
        let first = self.known.entry((home, op.def(ir).dialect(), attr, ty)).or_insert(op);
        if *first != op && first.is_live(ir) {
            ir.replace_op_with(op, *first);
            ir.set_location(*first, Location::UNKNOWN);
            return false;
        }
        *first = op;
        self.owned.insert(op, ());
        if block != home || op.prev(ir).is_some_and(|prev| !self.owned.contains(prev)) {
            ir.move_op(op, Position::start(ir, home));
            ir.set_location(op, Location::UNKNOWN);
        }
        true
    }

    /// The constant `attr` of type `ty` for use at the builder's position, built by `dialect` if it is new.
    pub fn get(&mut self, b: &mut Builder<'_>, dialect: &'static DialectDef, attr: Attr, ty: Type) -> Option<Value> {
        let home = home(b, b.position.block(b));
        if let Some(known) = self.known.get(&(home, dialect, attr, ty)).filter(|known| known.is_live(b)) {
            return Some(known.result_at(b, 0));
        }
        let mut b = b.at(Position::start(b, home));
        b.location = Location::UNKNOWN;
        let op = b.materialize(dialect, attr, ty)?.defining_op(&b)?;
        let key = (home, dialect, attr, ty);
        let own_key = (home, op.def(&b).dialect(), attr, ty);
        let op = if self.adopt(&mut b, op) { op } else { *self.known.get(&own_key)? };
        self.known.insert(key, op);
        Some(op.result_at(&b, 0))
    }
}
