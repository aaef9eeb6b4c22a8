//! An order of blocks in which each follows those that dominate it.

use std::hash::Hash;

use tessir_engine::HashSet;

/// The nodes that `entry` leads to, in reverse post-order. Of a node's successors, the earlier come first where they
/// can.
pub(crate) fn reverse_post_order<N: Copy + Eq + Hash>(entry: N, successors: impl Fn(N) -> Vec<N>) -> Vec<N> {
    let mut order = Vec::new();
    let mut seen = HashSet::from_iter([entry]);
    let mut path = vec![(entry, successors(entry))];
    while let Some((node, rest)) = path.last_mut() {
        match rest.pop() {
            Some(next) => path.extend(seen.insert(next).then(|| (next, successors(next)))),
            None => {
                order.push(*node);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}
