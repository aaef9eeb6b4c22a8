//! Counting the references to the functions of a symbol table, to erase those that lose the last.

use rayon::prelude::*;
use tessir_engine::analysis::CallGraph;
use tessir_engine::{Body, HashSet, Ident, Op, PassContext, Traits};

use crate::transforms::symbols::{is_discardable, sees_all_uses};

/// What can refer to a table's symbols from outside it.
pub(super) struct Visible {
    sees_all_uses: bool,
    /// The names that follow a `::` in any reference.
    nested_names: HashSet<Ident>,
}

impl Visible {
    pub(super) fn new(pass: &PassContext<'_>) -> Self {
        let mut nested_names = HashSet::default();
        pass.body().walk_nested(&mut |ir, op| op.symbol_refs(ir, &mut |_, rest| nested_names.extend(rest)));
        Self { sees_all_uses: sees_all_uses(pass), nested_names }
    }
}

/// What a function holds.
#[derive(Clone, Default)]
struct Contents {
    /// The functions that it refers to, once for each reference.
    targets: Vec<usize>,
    ops: usize,
}

impl Contents {
    /// Adds `op` and what it holds, up to the next symbol tables.
    fn add(&mut self, ir: &Body, op: Op, graph: &CallGraph) {
        op.symbol_refs(ir, &mut |name, _| self.targets.extend(graph.named(name)));
        let body = op.body(ir);
        for inner in op.regions(ir).filter(|_| !op.has(ir, Traits::SYMBOL_TABLE)).flat_map(|region| region.ops(body)) {
            self.ops += 1;
            match inner.regions(body).len() {
                0 => self.add(body, inner, graph),
                _ => tessir_engine::recurse(|| self.add(body, inner, graph)),
            }
        }
    }
}

pub(super) struct References<'a> {
    graph: &'a CallGraph,
    contents: Vec<Contents>,
    /// The references to each function. One that must stay has one more.
    counts: Vec<usize>,
    must_stay: Vec<bool>,
}

impl<'a> References<'a> {
    /// Counts the references in `ir`. `visible` is `None` if that is not the body of a symbol table.
    pub(super) fn new(ir: &Body, graph: &'a CallGraph, visible: Option<&Visible>) -> Self {
        let may_go = |op: &Op| {
            visible.zip(op.symbol_name(ir)).is_some_and(|(visible, name)| {
                is_discardable(op.visibility(ir), visible.sees_all_uses) && !visible.nested_names.contains(&name)
            })
        };
        let functions = graph.functions();
        let is_named =
            |op: Op| op.symbol_name(ir).and_then(|name| graph.named(name)).is_some_and(|at| functions[at] == op);
        let must_stay: Vec<bool> =
            functions.iter().map(|op| !(may_go(op) && is_named(*op) && op.is_unused(ir))).collect();
        let counts = must_stay.iter().map(|&stays| usize::from(stays)).collect();
        let mut references = Self { graph, contents: vec![Contents::default(); functions.len()], counts, must_stay };
        let mut others = Contents::default();
        ir.roots()
            .flat_map(|region| region.ops(ir))
            .filter(|&op| !is_named(op))
            .for_each(|op| others.add(ir, op, graph));
        for target in others.targets {
            references.counts[target] += 1;
        }
        references.recount(ir, &Vec::from_iter(0..functions.len()));
        references
    }

    fn replace(&mut self, function: usize, contents: Contents) {
        contents.targets.iter().for_each(|&target| self.counts[target] += 1);
        let old = std::mem::replace(&mut self.contents[function], contents);
        for target in old.targets {
            self.counts[target] -= 1;
        }
    }

    /// Takes up the edits of `functions`.
    pub(super) fn recount(&mut self, ir: &Body, functions: &[usize]) {
        let read = |&function: &usize| {
            let mut contents = Contents::default();
            contents.add(ir, self.graph.functions()[function], self.graph);
            contents
        };
        let all: Vec<Contents> = functions.par_iter().with_min_len(16).map(read).collect();
        functions.iter().zip(all).for_each(|(&function, contents)| self.replace(function, contents));
    }

    /// Erases `function` if it may go and nothing refers to it. Says whether it is gone.
    pub(super) fn erase_if_unused(&mut self, ir: &mut Body, function: usize) -> bool {
        let op = self.graph.functions()[function];
        if self.counts[function] == 0 && op.is_live(ir) {
            self.replace(function, Contents::default());
            ir.erase(op);
        }
        !op.is_live(ir)
    }

    /// The number of ops in `function`.
    pub(super) fn size(&self, function: usize) -> usize {
        self.contents[function].ops
    }

    /// Whether `function` has one reference, and goes when that does.
    pub(super) fn is_used_once(&self, function: usize) -> bool {
        self.counts[function] == 1 && !self.must_stay[function]
    }

    /// Whether `from` refers to `to`.
    pub(super) fn refers(&self, from: usize, to: usize) -> bool {
        self.contents[from].targets.contains(&to)
    }
}
