//! Which memrefs of a body may view one buffer.
//!
//! Each memref is a node, numbered in source order. A view has the *base* of what it views; any other node is its own
//! base, and has the nodes that may flow into it as *sources*. Nodes that are connected form a *class*. Building all
//! that takes near linear time, and a question looks at no more than [`BUDGET`] nodes before the class answers it.

use smallvec::SmallVec;
use tessir_core_dialects::promises::HasViewFlow;
use tessir_engine::arena::{SideTable, Values};
use tessir_engine::interfaces::EffectKind;
use tessir_engine::{Block, Body, Branch, Call, Op, RegionFlow, Result, Value};

use super::{Origin, ViewFlow};
use crate::tensor::promised;

/// The number of a memref.
pub(super) type Node = usize;

/// A few nodes.
pub(super) type Nodes = SmallVec<[Node; 8]>;

/// How many nodes one search visits.
const BUDGET: usize = 64;

/// Whether two memrefs view one buffer.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Alias {
    No,
    Maybe,
    Yes,
}

struct Facts {
    value: Value,
    /// A step towards its base.
    viewed: Node,
    /// A step towards the first node of its class.
    class: Node,
    sources: SmallVec<[Node; 2]>,
    /// Whether it is a new buffer each time that it is computed.
    is_fresh: bool,
    /// Whether it may view a buffer that no node stands for.
    is_external: bool,
    /// For the first node of a class: whether any is external.
    is_open: bool,
}

/// The aliases of a body. They hold while its memrefs stay as they are, and say nothing of later ones.
#[derive(Default)]
pub(super) struct Aliases {
    numbers: SideTable<Value, Node>,
    nodes: Vec<Facts>,
    /// For each block, the number of the first node after its arguments.
    floors: SideTable<Block, Node>,
}

/// Whether `op` allocates its result `buffer`.
fn allocates(ir: &Body, op: Op, buffer: Value) -> bool {
    let mut found = false;
    op.own_effects(ir, &mut |effect| found |= effect.kind == EffectKind::Allocate && effect.value == Some(buffer));
    found
}

/// The terminators by which control leaves the regions of `op`.
pub(super) fn exits(ir: &Body, op: Op) -> impl Iterator<Item = Op> {
    let blocks = op.local_regions(ir).flat_map(|region| region.blocks(ir));
    blocks.filter_map(|block| block.last(ir)).filter(|last| last.is_region_exit(ir))
}

impl Aliases {
    /// The aliases where a call may return any of its arguments.
    pub fn new(ir: &Body) -> Result<Self> {
        Self::with_calls(ir, &|_| false)
    }

    /// The aliases where the calls that `returns_new` is true of return only buffers that they allocate.
    pub fn with_calls(ir: &Body, returns_new: &dyn Fn(Op) -> bool) -> Result<Self> {
        let mut aliases = Self::default();
        for block in ir.roots().flat_map(|region| region.blocks(ir)) {
            aliases.number(ir, block);
        }
        if aliases.nodes.is_empty() {
            return Ok(aliases);
        }
        for entry in ir.roots().filter_map(|region| region.entry(ir)) {
            entry.args(ir).for_each(|arg| aliases.mark_external(arg));
        }
        for op in ir.walk() {
            aliases.connect(ir, op, returns_new)?;
        }
        for node in 0..aliases.nodes.len() {
            aliases.root(node, |facts| &mut facts.viewed, true);
            let class = aliases.root(node, |facts| &mut facts.class, true);
            aliases.nodes[class].is_open |= aliases.nodes[node].is_external;
        }
        Ok(aliases)
    }

    fn number(&mut self, ir: &Body, block: Block) {
        self.add(ir, block.args(ir));
        self.floors.insert(block, self.nodes.len());
        for op in block.ops(ir) {
            self.add(ir, op.results(ir));
            for inner in op.local_regions(ir).flat_map(|region| region.blocks(ir)) {
                tessir_engine::recurse(|| self.number(ir, inner));
            }
        }
    }

    fn add(&mut self, ir: &Body, values: Values<'_>) {
        for value in values.filter(|value| value.ty(ir).is_memref(ir)) {
            let node = self.nodes.len();
            self.numbers.insert(value, node);
            self.nodes.push(Facts {
                value,
                viewed: node,
                class: node,
                sources: SmallVec::new(),
                is_fresh: false,
                is_external: false,
                is_open: false,
            });
        }
    }

    /// The end of the steps from `node`. It shortens the way there, for `node` itself to one step if `is_final`.
    fn root(&mut self, node: Node, step: fn(&mut Facts) -> &mut Node, is_final: bool) -> Node {
        let mut at = node;
        loop {
            let next = *step(&mut self.nodes[at]);
            if next == at {
                break;
            }
            *step(&mut self.nodes[at]) = *step(&mut self.nodes[next]);
            at = next;
        }
        if is_final {
            *step(&mut self.nodes[node]) = at;
        }
        at
    }

    fn join(&mut self, a: Node, b: Node) {
        let [a, b] = [a, b].map(|node| self.root(node, |facts| &mut facts.class, false));
        self.nodes[a.max(b)].class = a.min(b);
    }

    fn flow(&mut self, from: Value, to: Value) {
        if let Some((from, to)) = self.node(from).zip(self.node(to)) {
            self.nodes[to].sources.push(from);
            self.join(from, to);
        }
    }

    fn mark_external(&mut self, value: Value) {
        if let Some(node) = self.node(value) {
            self.nodes[node].is_external = true;
        }
    }

    fn connect(&mut self, ir: &Body, op: Op, returns_new: &dyn Fn(Op) -> bool) -> Result {
        for (index, successor) in op.successors(ir).enumerate() {
            let passed = op.interface::<Branch>(ir).map(|branch| (branch.operands)(ir, op, index));
            match passed {
                Some(passed) => {
                    let pairs = op.operands(ir).slice(passed).rev().zip(successor.args(ir).rev());
                    pairs.for_each(|(from, to)| self.flow(from, to));
                }
                None => self.connect_unknown(op.operands(ir), successor.args(ir)),
            }
        }
        if op.local_regions(ir).len() > 0 {
            self.connect_regions(ir, op);
            return Ok(());
        }
        // What is stored in a memref of memrefs comes back out of it.
        for holder in op.operands(ir).filter(|operand| operand.ty(ir).element(ir).is_some_and(|ty| ty.is_memref(ir))) {
            let Some(node) = self.node(holder) else { continue };
            let base = self.root(node, |facts| &mut facts.viewed, false);
            op.operands(ir).filter(|&held| held != holder).for_each(|held| self.flow(held, self.nodes[base].value));
        }
        let results: Nodes = op.results(ir).filter_map(|result| self.node(result)).collect();
        let Some(&first) = results.first() else { return Ok(()) };
        if op.interface::<Call>(ir).is_some() && returns_new(op) {
            self.nodes[first].is_fresh = results.len() == 1;
            results.iter().for_each(|&result| self.connect_siblings(first, result));
            return Ok(());
        }
        let view_flow = promised::<ViewFlow, HasViewFlow>(ir, op)?;
        for result in results {
            let value = self.nodes[result].value;
            match view_flow.map(|flow| flow.0(ir, op, value.position(ir))) {
                Some(Origin::View(source)) => self.connect_view(source, result),
                Some(Origin::OneOf(sources)) => sources.into_iter().for_each(|source| self.flow(source, value)),
                Some(Origin::External) => self.mark_external(value),
                None if allocates(ir, op, value) => self.nodes[result].is_fresh = true,
                None if result == first => self.connect_unknown(op.operands(ir), [value]),
                None => self.connect_siblings(first, result),
            }
        }
        Ok(())
    }

    /// Lets each of two results be the other.
    fn connect_siblings(&mut self, first: Node, other: Node) {
        if first != other {
            self.flow(self.nodes[first].value, self.nodes[other].value);
            self.flow(self.nodes[other].value, self.nodes[first].value);
        }
    }

    fn connect_view(&mut self, source: Value, view: Node) {
        let Some(source) = self.node(source) else { return self.nodes[view].is_external = true };
        // Views in code that never runs may form a cycle.
        self.nodes[view].viewed = self.root(source, |facts| &mut facts.viewed, false);
        self.join(source, view);
    }

    /// Lets each of `targets` be any of `sources`, any other target, or something external.
    fn connect_unknown(&mut self, sources: impl IntoIterator<Item = Value>, targets: impl IntoIterator<Item = Value>) {
        let targets: Nodes = targets.into_iter().filter_map(|target| self.node(target)).collect();
        let Some(&first) = targets.first() else { return };
        self.nodes[first].is_external = true;
        sources.into_iter().for_each(|source| self.flow(source, self.nodes[first].value));
        targets.into_iter().for_each(|target| self.connect_siblings(first, target));
    }

    fn connect_regions(&mut self, ir: &Body, op: Op) {
        if let Some(flow) = op.interface::<RegionFlow>(ir) {
            for from in std::iter::once(op).chain(exits(ir, op)) {
                for edge in flow.edges(ir, op, from, &|_| None) {
                    let inputs = edge.inputs(ir, op).skip(edge.first_input);
                    from.operands(ir).slice(edge.operands).zip(inputs).for_each(|(from, to)| self.flow(from, to));
                }
            }
        }
        let inputs = op.local_regions(ir).flat_map(|region| region.args(ir)).chain(op.results(ir));
        let is_made_up = |input: &Value| self.node(*input).is_some_and(|node| self.nodes[node].sources.is_empty());
        let made_up: SmallVec<[Value; 2]> = inputs.filter(is_made_up).collect();
        if !made_up.is_empty() {
            let inside = op.walk(ir).filter(|&inner| inner == op || inner.is_region_exit(ir));
            self.connect_unknown(inside.flat_map(|inner| inner.operands(ir)), made_up);
        }
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The node of `value`, if it is a memref.
    pub fn node(&self, value: Value) -> Option<Node> {
        self.numbers.get(value).copied()
    }

    pub fn value(&self, node: Node) -> Value {
        self.nodes[node].value
    }

    /// The base of `value`, if it is a memref.
    pub fn base_of(&self, value: Value) -> Option<Node> {
        self.node(value).map(|node| self.nodes[node].viewed)
    }

    /// The bases that flow directly into `base`.
    pub fn sources(&self, base: Node) -> impl Iterator<Item = Node> {
        self.nodes[base].sources.iter().map(|&source| self.nodes[source].viewed)
    }

    /// Memrefs of different classes view no common buffer that the body allocates.
    pub fn class(&self, node: Node) -> Node {
        self.nodes[node].class
    }

    /// As [`Self::class`], for any buffer. All classes that may view an external one are `None`.
    pub fn closed_class(&self, node: Node) -> Option<Node> {
        Some(self.class(node)).filter(|&class| !self.nodes[class].is_open)
    }

    /// Whether `base` is a new buffer each time that it is computed.
    pub fn is_fresh(&self, base: Node) -> bool {
        self.nodes[base].is_fresh
    }

    /// No node with a lower number is a result in `block`, or inside its ops.
    pub fn floor(&self, block: Block) -> Node {
        self.floors.get(block).copied().unwrap_or(0)
    }

    /// `base` and all bases that may flow into it, but not through those below `floor`. `None` if there are too many.
    pub fn upstream(&self, base: Node, floor: Node) -> Option<Nodes> {
        let mut found = Nodes::from_slice(&[base]);
        let mut budget = BUDGET;
        let mut next = 0;
        while let Some(&node) = found.get(next) {
            next += 1;
            for source in self.sources(node).filter(|_| node >= floor) {
                budget = budget.checked_sub(1)?;
                if !found.contains(&source) {
                    found.push(source);
                }
            }
        }
        Some(found)
    }

    /// Whether two bases, which one op can use, view one buffer.
    pub fn alias(&self, ir: &Body, a: Node, b: Node) -> Alias {
        if a == b {
            return Alias::Yes;
        }
        let is_newer = |new, old| self.is_fresh(new) && (self.is_fresh(old) || self.is_computed_before(ir, old, new));
        if self.closed_class(a) != self.closed_class(b) || is_newer(a, b) || is_newer(b, a) {
            return Alias::No;
        }
        let Some((a, b)) = self.upstream(a, 0).zip(self.upstream(b, 0)) else { return Alias::Maybe };
        let is_external = |nodes: &Nodes| nodes.iter().any(|&node| self.nodes[node].is_external);
        if a.iter().any(|node| b.contains(node)) || is_external(&a) && is_external(&b) {
            Alias::Maybe
        } else {
            Alias::No
        }
    }

    /// Whether `old` is known to be computed before `new`, where one dominates the other.
    fn is_computed_before(&self, ir: &Body, old: Node, new: Node) -> bool {
        let [old_block, new_block] = [old, new].map(|node| self.value(node).parent_block(ir));
        let regions =
            old_block.filter(|block| block.is_entry(ir)).and_then(|block| block.region(ir).zip(new_block?.region(ir)));
        old < new && (old_block == new_block || regions.is_some_and(|(outer, inner)| outer.contains(ir, inner)))
    }
}
