//! Finds the ops and values that some effect or some result of the program depends on.
//!
//! An operand that is only passed on, by a branch, a region, a call or a return, is live if what receives it is.

use std::ops::Range;

use rayon::prelude::*;
use smallvec::SmallVec;
use tessir_engine::arena::{SideTable, Values};
use tessir_engine::flow::Facts;
use tessir_engine::*;

use crate::transforms::sccp::Known;

/// What is live in one body.
#[derive(Default)]
pub struct Live {
    ops: SideTable<Op, ()>,
    values: SideTable<Value, ()>,
    /// For a function whose signature may change: which of its arguments, and of its results, are live.
    pub signature: Option<[Vec<bool>; 2]>,
    /// The values that are passed to an argument or a result.
    feeds: HashMap<Value, SmallVec<[Value; 2]>>,
    returns: Vec<Op>,
}

impl Live {
    pub fn has_op(&self, op: Op) -> bool {
        self.ops.contains(op)
    }

    pub fn has_value(&self, value: Value) -> bool {
        self.values.contains(value)
    }
}

/// A live argument or result of the function with a body, which concerns other bodies.
enum Demand {
    Argument { function: usize, position: usize },
    Result { function: usize, position: usize },
}

struct Program<'a> {
    sites: &'a DirectCalls,
    bodies: Vec<&'a Body>,
    facts: &'a [Facts<Known>],
    /// For each function whose signature may change, the numbers of its arguments and results.
    editable: Vec<Option<[usize; 2]>>,
}

impl Program<'_> {
    fn editable_signature(&self, body: usize) -> Option<[usize; 2]> {
        let (outer, op) = self.sites.owner(body)?;
        let ir = self.bodies[body];
        let outer = self.bodies[outer];
        op.interface::<SetSignature>(outer)?;
        let signature = (op.interface::<Function>(outer)?.signature)(outer, op);
        let can_change = |&(body, call): &(usize, Op)| call.interface::<SetArguments>(self.bodies[body]).is_some();
        let mut exits = ir.roots().flat_map(|region| region.blocks(ir)).filter_map(|block| block.last(ir));
        let is_understood = |exit: Op| match exit.has(ir, Traits::RETURN_LIKE) {
            true => exit.operands(ir).len() == signature.results.len(),
            false => exit.is_registered(ir),
        };
        (self.sites.all_calls(body)?.iter().all(can_change) && exits.all(is_understood))
            .then_some([signature.inputs.len(), signature.results.len()])
    }

    fn is_reached(&self, body: usize, op: Op) -> bool {
        op.block(self.bodies[body]).is_some_and(|block| self.facts[body].is_reached(block))
    }
}

/// Marks what is live in one body.
struct Marker<'a> {
    program: &'a Program<'a>,
    body: usize,
    ir: &'a Body,
    live: &'a mut Live,
    pending: Vec<Op>,
    pending_values: Vec<Value>,
    demands: &'a mut Vec<Demand>,
}

/// Reports each run of operands that `op` passes on within its body, with the values that receive them.
fn transfers<'a>(ir: &'a Body, op: Op, mut report: impl FnMut(Range<usize>, Values<'a>)) {
    if let Some(branch) = op.interface::<Branch>(ir) {
        for (index, block) in op.successors(ir).enumerate() {
            let passed = (branch.operands)(ir, op, index);
            let args = block.args(ir);
            report(passed.clone(), args.slice(args.len() - passed.len()..));
        }
    }
    let own = Some(op).filter(|op| op.local_regions(ir).len() > 0);
    for owner in own.into_iter().chain(op.is_region_exit(ir).then(|| op.parent(ir)).flatten()) {
        for edge in owner.interface::<RegionFlow>(ir).into_iter().flat_map(|flow| flow.edges(ir, owner, op, &|_| None))
        {
            report(edge.operands.clone(), edge.inputs(ir, owner).slice(edge.first_input..));
        }
    }
}

/// Whether `op` must stay for its own sake. The ops in the regions of control flow answer for themselves.
fn is_essential(ir: &Body, op: Op) -> bool {
    if op.has(ir, Traits::TERMINATOR)
        || op.has(ir, Traits::RECURSIVE_EFFECTS) && op.interface::<RegionFlow>(ir).is_some()
    {
        let mut has_effects = false;
        return !op.own_effects(ir, &mut |_| has_effects = true) || has_effects;
    }
    !op.is_removable(ir)
}

impl<'a> Marker<'a> {
    fn new(program: &'a Program<'a>, body: usize, live: &'a mut Live, demands: &'a mut Vec<Demand>) -> Self {
        Self { program, body, ir: program.bodies[body], live, pending: Vec::new(), pending_values: Vec::new(), demands }
    }

    fn start(mut self) {
        let ir = self.ir;
        let program = self.program;
        let body = self.body;
        self.live.signature = program.editable[body].map(|counts| counts.map(|count| vec![false; count]));
        for op in ir.walk() {
            let is_reached = program.is_reached(body, op);
            if is_reached {
                transfers(ir, op, |passed, inputs| {
                    for (value, input) in op.operands(ir).slice(passed).zip(inputs) {
                        self.live.feeds.entry(input).or_default().push(value);
                    }
                });
                self.live.returns.extend(self.is_editable_return(op).then_some(op));
            }
            // Code that never runs goes as far as it needs values, as in MLIR.
            let may_matter = is_reached
                || op.operands(ir).is_empty() && op.parent(ir).is_none_or(|parent| program.is_reached(body, parent));
            if op.has(ir, Traits::ISOLATED) || op.has(ir, Traits::SYMBOL) || may_matter && is_essential(ir, op) {
                self.mark_op(op);
            }
        }
        ir.roots().for_each(|region| self.mark_terminators(region));
        self.propagate();
    }

    fn is_editable_return(&self, op: Op) -> bool {
        self.live.signature.is_some() && op.has(self.ir, Traits::RETURN_LIKE) && op.parent(self.ir).is_none()
    }

    fn mark_op(&mut self, op: Op) {
        if self.live.ops.insert(op, ()).is_none() {
            self.pending.push(op);
        }
    }

    fn mark_value(&mut self, value: Value) {
        if self.live.values.insert(value, ()).is_none() {
            self.pending_values.push(value);
        }
    }

    fn mark_terminators(&mut self, region: Region) {
        let ir = self.ir;
        let ends = region.blocks(ir).filter_map(|block| block.last(ir));
        ends.filter(|end| end.has(ir, Traits::TERMINATOR) || !end.is_registered(ir)).for_each(|end| self.mark_op(end));
    }

    /// The function that `op` calls, if its signature may change.
    fn editable_callee(&self, op: Op) -> Option<usize> {
        op.interface::<Call>(self.ir)?;
        self.program.sites.callee(self.body, op).filter(|&callee| self.program.editable[callee].is_some())
    }

    fn propagate(mut self) {
        while !(self.pending.is_empty() && self.pending_values.is_empty()) {
            if let Some(op) = self.pending.pop() {
                self.follow_op(op);
            }
            if let Some(value) = self.pending_values.pop() {
                self.follow_value(value);
            }
        }
    }

    fn follow_op(&mut self, op: Op) {
        let ir = self.ir;
        if let Some(parent) = op.parent(ir) {
            self.mark_op(parent);
        }
        op.local_regions(ir).for_each(|region| self.mark_terminators(region));
        if self.is_editable_return(op) {
            return;
        }
        let mut is_needed = SmallVec::<[bool; 16]>::from_elem(true, op.operands(ir).len());
        transfers(ir, op, |passed, _| is_needed[passed].fill(false));
        if let Some(call) = self.editable_callee(op).and(op.interface::<Call>(ir)) {
            is_needed[(call.arguments)(ir, op)].fill(false);
        }
        op.operands(ir).zip(is_needed).filter(|pair| pair.1).for_each(|pair| self.mark_value(pair.0));
    }

    fn follow_value(&mut self, value: Value) {
        let ir = self.ir;
        let position = value.position(self.ir);
        for source in self.live.feeds.remove(&value).into_iter().flatten() {
            self.mark_value(source);
        }
        if let Some(op) = value.defining_op(ir) {
            self.mark_op(op);
            self.demands.extend(self.editable_callee(op).map(|function| Demand::Result { function, position }));
        } else if let Some([arguments, _]) = &mut self.live.signature
            && value.owner_block(ir) == ir.entry()
        {
            arguments[position] = true;
            self.demands.push(Demand::Argument { function: self.body, position });
        }
    }
}

/// What is live in each body of `sites`, of which `root` is the first.
pub fn find(root: &Body, sites: &DirectCalls, facts: &[Facts<Known>]) -> Vec<Live> {
    let mut program = Program { sites, bodies: sites.bodies(root), facts, editable: Vec::new() };
    program.editable = (0..sites.count()).map(|body| program.editable_signature(body)).collect();
    let program = &program;
    let start = |body: usize| {
        let (mut live, mut demands) = Default::default();
        Marker::new(program, body, &mut live, &mut demands).start();
        (live, demands)
    };
    let (mut lives, demands): (Vec<Live>, Vec<_>) =
        (0..sites.count()).into_par_iter().with_min_len(16).map(start).unzip();
    let mut demands = demands.into_iter().flatten().collect::<Vec<_>>();
    let mut needed = Vec::new();
    while let Some(demand) = demands.pop() {
        match demand {
            Demand::Argument { function, position } => {
                for &(body, op) in sites.all_calls(function).unwrap_or_default() {
                    let ir = program.bodies[body];
                    let call = op.interface::<Call>(ir).filter(|_| program.is_reached(body, op));
                    needed.extend(call.map(|call| (body, op.operand(ir, (call.arguments)(ir, op).start + position))));
                }
            }
            Demand::Result { function, position } => {
                if let Live { signature: Some([_, results]), returns, .. } = &mut lives[function]
                    && !std::mem::replace(&mut results[position], true)
                {
                    needed.extend(returns.iter().map(|op| (function, op.operand(program.bodies[function], position))));
                }
            }
        }
        for (body, value) in needed.drain(..) {
            let mut marker = Marker::new(program, body, &mut lives[body], &mut demands);
            marker.mark_value(value);
            marker.propagate();
        }
    }
    lives
}
