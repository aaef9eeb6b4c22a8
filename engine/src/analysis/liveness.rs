//! Which values are still needed at the start and end of each block.

use super::Analysis;
use crate::arena::SideTable;
use crate::interfaces::Loop;
use crate::{Block, Body, Value};

/// The values that are live into and out of each block. The cost is the total length of these lists.
///
/// A use inside an op counts as a use by that op. A block's lists cover what the rest of its own region needs, and in a
/// [`Loop`] also what later iterations need; the lists of the blocks around it cover the rest.
#[derive(Default)]
pub struct Liveness {
    live_in: SideTable<Block, Vec<Value>>,
    live_out: SideTable<Block, Vec<Value>>,
}

/// Adds `value`, the latest one, to the list of `block`. Says whether it is new there.
fn add(lists: &mut SideTable<Block, Vec<Value>>, block: Block, value: Value) -> bool {
    match lists.get_mut(block) {
        Some(list) if list.last() == Some(&value) => return false,
        Some(list) => list.push(value),
        None => _ = lists.insert(block, vec![value]),
    }
    true
}

impl Analysis for Liveness {
    fn compute(ir: &Body) -> Self {
        let mut live = Self::default();
        let mut pending = Vec::new();
        let regions = ir.roots().chain(ir.walk().flat_map(|op| op.local_regions(ir)));
        for home in regions.flat_map(|region| region.blocks(ir)) {
            for value in home.args(ir).chain(home.ops(ir).flat_map(|op| op.results(ir))) {
                pending.extend(value.users(ir).filter_map(|user| user.block(ir)));
                while let Some(block) = pending.pop() {
                    if block == home || !add(&mut live.live_in, block, value) {
                        continue;
                    }
                    pending.extend(block.predecessors(ir).filter(|&from| add(&mut live.live_out, from, value)));
                    let Some(parent) = block.parent(ir).filter(|_| block.is_entry(ir)) else { continue };
                    pending.extend(parent.block(ir));
                    if parent.interface::<Loop>(ir).is_some() {
                        let repeated = parent.local_regions(ir).flat_map(|region| region.blocks(ir));
                        pending.extend(repeated.filter(|&block| add(&mut live.live_out, block, value)));
                    }
                }
            }
        }
        live
    }
}

impl Liveness {
    /// The values from elsewhere that are needed in `block` or after it.
    pub fn live_in(&self, block: Block) -> &[Value] {
        self.live_in.get(block).map_or(&[], Vec::as_slice)
    }

    /// The values that are needed after `block`.
    pub fn live_out(&self, block: Block) -> &[Value] {
        self.live_out.get(block).map_or(&[], Vec::as_slice)
    }
}
