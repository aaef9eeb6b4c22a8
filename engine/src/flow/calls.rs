//! The bodies under one op, and the direct calls between them.

use crate::analysis::SymbolUses;
use crate::arena::BodyKey;
use crate::interfaces::{Callee, Reliance, Visibility};
use crate::{Body, Call, Function, HashMap, Op, PassContext, Traits};

/// The body of a pass's op and those inside it, numbered from 0 in source order, with the direct calls between them.
/// It holds while no call, function or isolated op is added or erased.
pub struct DirectCalls {
    bodies: Vec<Entry>,
    numbers: HashMap<BodyKey, usize>,
    callees: HashMap<(usize, Op), usize>,
}

struct Entry {
    key: BodyKey,
    owner: Option<(usize, Op)>,
    calls: Vec<(usize, Op)>,
    has_other_callers: bool,
    is_orphan: bool,
}

/// Whether `op` refers to a symbol only to call it, with the types of `signature`.
fn is_plain_call(ir: &Body, op: Op, signature: crate::FunctionType<'_>) -> bool {
    let Some(call) = op.interface::<Call>(ir) else { return false };
    let mut references = 0;
    op.symbol_refs(ir, &mut |_, _| references += 1);
    references == 1
        && matches!((call.callee)(ir, op), Callee::Symbol(_))
        && op.operands(ir).slice((call.arguments)(ir, op)).types().eq(signature.inputs.iter().copied())
        && op.results(ir).types().eq(signature.results.iter().copied())
}

impl DirectCalls {
    /// Finds them under the op of `pass`.
    pub fn new(pass: &mut PassContext<'_>) -> Self {
        let mut sites = Self { bodies: Vec::new(), numbers: HashMap::default(), callees: HashMap::default() };
        sites.add(pass.body(), None);
        if sites.bodies.len() == 1 || !pass.op.has(pass.ir, Traits::SYMBOL_TABLE) {
            return sites;
        }
        let uses = pass.analysis::<SymbolUses>();
        let sees_all = pass.scope().parent(pass.op).is_none();
        const CURRENT: &str = "an analysis is of the IR as it is";
        let root = pass.body();
        for symbol in uses.symbols() {
            let (ir, op) = symbol.get(root).expect(CURRENT);
            let body = ir.child(op).filter(|body| body.entry().is_some());
            let Some((function, body)) = op.interface::<Function>(ir).zip(body) else { continue };
            let reliance = op.reliance(ir);
            if !reliance.contains(Reliance::RESULTS) {
                continue;
            }
            let callee = sites.index_of(body);
            let signature = (function.signature)(ir, op);
            let mut is_open = match op.visibility(ir) {
                Visibility::Public => true,
                Visibility::Nested => !sees_all,
                Visibility::Private => false,
            };
            for user in uses.uses(symbol).iter().map(|reference| reference.user) {
                let (ir, user) = user.get(root).expect(CURRENT);
                if is_plain_call(ir, user, signature) {
                    let call = (sites.index_of(ir), user);
                    sites.bodies[callee].calls.push(call);
                    sites.callees.insert(call, callee);
                } else {
                    is_open = true;
                }
            }
            sites.bodies[callee].has_other_callers = is_open || !reliance.contains(Reliance::ARGUMENTS);
        }
        sites.open_orphans();
        sites
    }

    /// A function that no chain of calls leads to is there to be started by name, so anything may call it.
    fn open_orphans(&mut self) {
        let mut callees = vec![Vec::new(); self.count()];
        for (callee, entry) in self.bodies.iter().enumerate() {
            entry.calls.iter().for_each(|&(caller, _)| callees[caller].push(callee));
        }
        let mut is_reached: Vec<bool> = self.bodies.iter().map(|entry| entry.has_other_callers).collect();
        let mut pending: Vec<usize> = (0..self.count()).filter(|&body| is_reached[body]).collect();
        while let Some(caller) = pending.pop() {
            pending.extend(callees[caller].iter().filter(|&&callee| !std::mem::replace(&mut is_reached[callee], true)));
        }
        for (entry, is_reached) in self.bodies.iter_mut().zip(is_reached) {
            entry.is_orphan = !is_reached;
            entry.has_other_callers |= entry.is_orphan;
        }
    }

    /// Whether `body` is that of a private function which no chain of calls leads to from a visible one.
    pub fn is_orphan(&self, body: usize) -> bool {
        self.bodies[body].is_orphan
    }

    /// Takes the function that has `body` to have callers besides the known ones.
    pub fn open(&mut self, body: usize) {
        self.bodies[body].has_other_callers = true;
    }

    fn add(&mut self, ir: &Body, owner: Option<(usize, Op)>) {
        let index = self.bodies.len();
        self.bodies.push(Entry { key: ir.key(), owner, calls: Vec::new(), has_other_callers: true, is_orphan: false });
        self.numbers.insert(ir.key(), index);
        if ir.has_nested_bodies() {
            for (op, child) in ir.walk().filter_map(|op| Some((op, ir.child(op)?))) {
                crate::recurse(|| self.add(child, Some((index, op))));
            }
        }
    }

    /// The number of bodies.
    pub fn count(&self) -> usize {
        self.bodies.len()
    }

    /// The number of `ir`.
    ///
    /// # Panics
    /// If it is none of the bodies.
    pub fn index_of(&self, ir: &Body) -> usize {
        self.numbers[&ir.key()]
    }

    /// The op that owns a body other than the first, with the number of the body that it is in.
    pub fn owner(&self, body: usize) -> Option<(usize, Op)> {
        self.bodies[body].owner
    }

    /// All bodies by number, given the first.
    pub fn bodies<'a>(&self, root: &'a Body) -> Vec<&'a Body> {
        let mut bodies = Vec::with_capacity(self.count());
        for entry in &self.bodies {
            let body = entry.owner.map_or(root, |(outer, op): (usize, Op)| op.body(bodies[outer]));
            bodies.push(body);
        }
        bodies
    }

    /// One body to change, given the first.
    pub fn body_mut<'a>(&self, root: &'a mut Body, body: usize) -> &'a mut Body {
        root.find_mut(self.bodies[body].key).expect("no isolated op has been erased")
    }

    /// The body of the function that `op`, an op of `body`, calls, if the call gets [its results](Reliance::RESULTS).
    pub fn callee(&self, body: usize, op: Op) -> Option<usize> {
        self.callees.get(&(body, op)).copied()
    }

    /// The calls of the function that has `body`, each with the body that it is in. `None` if there may be others.
    pub fn all_calls(&self, body: usize) -> Option<&[(usize, Op)]> {
        let entry = &self.bodies[body];
        (!entry.has_other_callers).then_some(&entry.calls)
    }
}
