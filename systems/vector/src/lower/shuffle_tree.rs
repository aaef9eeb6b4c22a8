//! A row made of the elements of other rows, as a balanced tree of shuffles.

use tessir_engine::{Builder, HashMap, Patterns, Value};
use tessir_vector_dialects::vector::shapes::{is_scalable, rank_of, vector_of};
use tessir_vector_dialects::vector::{FromElementsOp, POISON_INDEX, ShuffleOp, ToElementsOp, build};

/// Adds the pattern for `vector.from_elements` whose operands all come from `vector.to_elements`.
pub fn add(patterns: &mut Patterns) {
    patterns.add(lower);
}

/// A row that holds some elements of the result.
struct Node {
    row: Value,
    /// For each of those, in order, its lane in the result and its lane in `row`.
    lanes: Vec<(usize, i64)>,
}

/// The first lane of the result that `nodes` hold, and how many lanes there are from it to their last.
fn span(nodes: &[Node]) -> (usize, usize) {
    let first = nodes.iter().map(|node| node.lanes[0].0).min().unwrap_or(0);
    let last = nodes.iter().map(|node| node.lanes[node.lanes.len() - 1].0).max().unwrap_or(0);
    (first, last + 1 - first)
}

/// Shuffles one or two nodes into a row of `len` lanes, in which their elements are as far apart as in the result.
fn merge(b: &mut Builder<'_>, pair: &[Node], len: usize) -> Node {
    let (first, _) = span(pair);
    let mut mask = vec![POISON_INDEX; len];
    let mut lanes = Vec::new();
    let mut skipped = 0;
    for node in pair {
        for &(target, lane) in &node.lanes {
            mask[target - first] = skipped + lane;
            lanes.push((target, (target - first) as i64));
        }
        skipped += vector_of(b, node.row).shape[0];
    }
    lanes.sort_unstable();
    Node { row: ShuffleOp::emit(b, pair[0].row, pair[pair.len() - 1].row, &mask), lanes }
}

fn lower(op: FromElementsOp, b: &mut Builder<'_>) -> Option<()> {
    (rank_of(b, op.dest(b).ty(b)) == 1).then_some(())?;
    let mut nodes: Vec<Node> = Vec::new();
    let mut numbers = HashMap::default();
    for (target, element) in op.elements(b).enumerate() {
        let parts = element.defined_by::<ToElementsOp>(b)?;
        let row = Some(parts.source(b)).filter(|row| rank_of(b, row.ty(b)) == 1 && !is_scalable(b, row.ty(b)))?;
        let number = *numbers.entry(parts).or_insert_with(|| {
            nodes.push(Node { row, lanes: Vec::new() });
            nodes.len() - 1
        });
        nodes[number].lanes.push((target, element.position(b) as i64));
    }
    loop {
        // The rows of one level have one length, so that the next can shuffle them as machines do.
        let len = nodes.chunks(2).map(|pair| span(pair).1).max()?;
        nodes = nodes.chunks(2).map(|pair| merge(b, pair, len)).collect();
        if let [root] = &nodes[..] {
            return build::finish_with(b, op, root.row);
        }
    }
}
