//! Walking nested ops. Walks follow parent links, so depth costs no stack, and they stay inside one body.

use super::{Block, Body, Op, Region};

/// The first op in `block` or a later block of its region.
#[inline]
fn first_from(ir: &Body, block: Option<Block>) -> Option<Op> {
    std::iter::successors(block, |block| block.next(ir)).find_map(|block| block.first(ir))
}

#[inline]
fn first_child(ir: &Body, op: Op) -> Option<Op> {
    op.local_regions(ir).find_map(|region| first_from(ir, region.entry(ir)))
}

/// The op after `op` among those directly in its region or, past that, in later regions of its parent; but never past
/// the end of `root`.
#[inline]
fn next_sibling(ir: &Body, op: Op, root: Region) -> Option<Op> {
    op.next(ir).or_else(|| {
        let block = op.block(ir)?;
        first_from(ir, block.next(ir)).or_else(|| {
            let region = block.region(ir).filter(|&region| region != root)?;
            let regions = &ir.control(region.op(ir)?)?.regions;
            let later = &regions[ir.regions.get(region.0).position as usize + 1..];
            later.iter().find_map(|&row| first_from(ir, Region(ir.regions.key(row)).entry(ir)))
        })
    })
}

fn parent_within(ir: &Body, op: Op, root: Region) -> Option<Op> {
    op.parent_region(ir).filter(|&region| region != root)?.op(ir)
}

/// The op after `op` in a walk of `root` that puts each op before those that it holds.
#[inline(never)]
fn next_in_walk(ir: &Body, mut op: Op, root: Region) -> Option<Op> {
    first_child(ir, op).or_else(|| {
        loop {
            match next_sibling(ir, op, root) {
                Some(next) => return Some(next),
                None => op = parent_within(ir, op, root)?,
            }
        }
    })
}

impl Region {
    /// The ops in the region at any depth, each before those that it holds. It stays out of functions.
    #[inline]
    pub fn walk(self, ir: &Body) -> impl Iterator<Item = Op> + Clone {
        std::iter::successors(first_from(ir, self.entry(ir)), move |&op| {
            op.next(ir).filter(|_| op.is_leaf(ir)).or_else(|| next_in_walk(ir, op, self))
        })
    }

    /// The ops in the region at any depth, each after those that it holds.
    #[inline]
    pub fn walk_post_order(self, ir: &Body) -> impl Iterator<Item = Op> + Clone {
        let innermost = |op: Op| std::iter::successors(Some(op), |&op| first_child(ir, op)).last();
        std::iter::successors(first_from(ir, self.entry(ir)).and_then(innermost), move |&op| {
            next_sibling(ir, op, self).map_or_else(|| parent_within(ir, op, self), innermost)
        })
    }
}

impl Op {
    /// The op and then all that it holds in the same body, each before those that it holds. For a function or another
    /// isolated op that is the op alone: its contents are `op.body(ir).walk()`.
    pub fn walk(self, ir: &Body) -> impl Iterator<Item = Op> + Clone {
        std::iter::once(self).chain(self.local_regions(ir).flat_map(|region| region.walk(ir)))
    }
}

impl Body {
    /// Every op of the body, each before those that it holds.
    ///
    /// It enters loops and conditionals, but **stays out of functions**, modules and other isolated ops, whose contents
    /// are a body of their own. To enter one, walk [`Op::body`]. To enter all, use [`Self::walk_nested`], or
    /// [`Self::map_ops`] for the ops of one kind.
    #[inline]
    pub fn walk(&self) -> impl Iterator<Item = Op> {
        self.roots().flat_map(|region| region.walk(self))
    }

    /// Every op of the body, each after those that it holds. Isolated ops are not entered.
    #[inline]
    pub fn walk_post_order(&self) -> impl Iterator<Item = Op> {
        self.roots().flat_map(|region| region.walk_post_order(self))
    }

    /// Calls `visit` on every op of this body and of all those inside it, in source order.
    pub fn walk_nested<'a>(&'a self, visit: &mut dyn FnMut(&'a Body, Op)) {
        for op in self.walk() {
            visit(self, op);
            if let Some(child) = self.child(op) {
                crate::recurse(|| child.walk_nested(visit));
            }
        }
    }
}
