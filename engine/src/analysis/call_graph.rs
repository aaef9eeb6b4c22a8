//! Which functions call which.

use rayon::prelude::*;

use super::Analysis;
use super::cycles::components;
use crate::interfaces::Callee;
use crate::{Body, Call, Function, HashMap, Ident, Op, Traits};

/// The direct calls between the isolated [`Function`]s with a body that are in one body, such as a module's. A function
/// is known by its position in [`Self::functions`].
pub struct CallGraph {
    functions: Vec<Op>,
    names: HashMap<Ident, usize>,
    callees: Vec<Vec<usize>>,
}

impl Analysis for CallGraph {
    const IS_NESTED: bool = true;

    fn compute(ir: &Body) -> Self {
        let is_function = |op: &Op| op.interface::<Function>(ir).is_some();
        let is_defined = |op: &Op| ir.child(*op).is_some_and(|body| body.entry().is_some());
        let functions: Vec<Op> = ir.walk().filter(|op| is_defined(op) && is_function(op)).collect();
        let outermost = functions.iter().enumerate().filter(|(_, op)| op.parent(ir).is_none());
        let names = outermost.filter_map(|(index, op)| Some((op.symbol_name(ir)?, index))).collect();
        let mut graph = Self { functions, names, callees: Vec::new() };
        let callees = |&function: &Op| {
            let mut callees: Vec<usize> = graph.calls(ir, function).map(|call| call.1).collect();
            callees.sort_unstable();
            callees.dedup();
            callees
        };
        graph.callees = graph.functions.par_iter().with_min_len(64).map(callees).collect();
        graph
    }
}

impl CallGraph {
    /// The functions, in source order.
    pub fn functions(&self) -> &[Op] {
        &self.functions
    }

    /// The function that `@name` refers to.
    pub fn named(&self, name: Ident) -> Option<usize> {
        self.names.get(&name).copied()
    }

    /// The functions that `caller` calls, in source order and each once.
    pub fn callees(&self, caller: usize) -> &[usize] {
        &self.callees[caller]
    }

    /// The calls that `function`, an op of `ir`, now makes to functions of the graph, each with its callee.
    pub fn calls<'a>(&'a self, ir: &'a Body, function: Op) -> impl Iterator<Item = (Op, usize)> + 'a {
        let body = function.body(ir);
        let is_outermost = function.parent(ir).is_none();
        body.walk().filter_map(move |op| {
            let Callee::Symbol(symbol) = (op.interface::<Call>(body)?.callee)(body, op) else { return None };
            let sees_graph = is_outermost && !op.ancestors(body).any(|outer| outer.has(body, Traits::SYMBOL_TABLE));
            Some((op, self.named(symbol.as_symbol()?).filter(|_| sees_graph)?))
        })
    }

    /// For each function, whether a call of it may start while another is running. A call whose callee is not in the
    /// graph may reach any function that is referred to other than by a call. Erased functions are left out.
    pub fn may_recur(&self, ir: &Body) -> Vec<bool> {
        let unknown = self.functions.len();
        let mut edges = vec![Vec::new(); unknown + 1];
        let callers: HashMap<Op, usize> = self.functions.iter().copied().zip(0..).collect();
        for top in ir.walk() {
            let caller = callers.get(&top).copied().unwrap_or(unknown);
            let mut visit = |ir: &Body, op: Op| match op.interface::<Call>(ir).map(|call| (call.callee)(ir, op)) {
                Some(Callee::Symbol(symbol)) => {
                    edges[caller].push(symbol.as_symbol().and_then(|name| self.named(name)).unwrap_or(unknown));
                }
                Some(Callee::Value(_)) => edges[caller].push(unknown),
                None => op.symbol_refs(ir, &mut |name, _| edges[unknown].extend(self.named(name))),
            };
            visit(ir, top);
            if let Some(body) = ir.child(top) {
                body.walk_nested(&mut visit);
            }
        }
        let mut recurs = vec![false; unknown + 1];
        for members in components(unknown + 1, |caller| edges[caller].iter().copied()) {
            if members.len() > 1 || edges[members[0]].contains(&members[0]) {
                for member in members {
                    recurs[member] = true;
                }
            }
        }
        recurs.truncate(unknown);
        recurs
    }

    /// The functions by level. Each calls only those of lower levels and of its own cycle.
    pub fn levels(&self) -> Vec<Vec<usize>> {
        let mut levels = Vec::<Vec<usize>>::new();
        let mut above = vec![0; self.functions.len()];
        for members in self.components() {
            let callees = members.iter().flat_map(|&member| self.callees(member));
            let level = callees.map(|&callee| above[callee]).max().unwrap_or(0);
            members.iter().for_each(|&member| above[member] = level + 1);
            levels.resize_with(levels.len().max(level + 1), Vec::new);
            levels[level].extend(members);
        }
        levels
    }

    /// The groups of functions that call one another in a cycle, each after the groups that it calls. A function on no
    /// cycle is a group by itself.
    pub fn components(&self) -> Vec<Vec<usize>> {
        components(self.functions.len(), |caller| self.callees[caller].iter().copied())
    }
}
