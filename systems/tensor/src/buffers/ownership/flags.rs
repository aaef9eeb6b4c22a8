//! The `i1` values that travel beside memrefs: through ops with regions, and out of private functions.
//!
//! The arguments and results are added first, since that replaces ops. Terminators get their operands later.

use tessir_core_dialects::arith::ConstantOp;
use tessir_core_dialects::func::{CallOp, FuncOp};
use tessir_core_dialects::regions::with_results;
use tessir_engine::arena::{Component, OpRef, SideTable, TypeList, ValueList, Values};
use tessir_engine::*;

use super::gives_ownership;
use crate::buffers::aliases::exits;
use crate::buffers::functions::{changeable, select_attrs};

pub(super) struct Flags {
    /// The constant true.
    pub yes: Value,
    /// The constant false.
    pub no: Value,
    /// Whether the function returns a flag for each memref.
    pub are_returned: bool,
    of_memref: SideTable<Value, Value>,
    /// The ops in whose regions a buffer may be owned.
    holders: SideTable<Op, ()>,
    /// Those of them that pass flags.
    carriers: SideTable<Op, ()>,
    /// The calls that give flags.
    dynamic_calls: SideTable<Op, ()>,
}

fn memrefs(ir: &Body, values: Values<'_>) -> ValueList {
    values.filter(|value| value.ty(ir).is_memref(ir)).collect()
}

/// On a function: it returns a flag for each memref, and not a clone of one that it does not own.
struct ReturnsFlags;

impl Component for ReturnsFlags {
    type On = Op;
    const IS_SCRATCH: bool = true;
}

fn returns_flags(function: OpRef<'_>) -> bool {
    function.ir.component::<ReturnsFlags>(function.op).is_some()
}

/// Adds `values` after the operands of `op`, to the group that ends those.
pub(super) fn append_operands(ir: &mut Body, op: Op, values: &[Value]) {
    if values.is_empty() {
        return;
    }
    let count = op.operands(ir).len();
    let group = (0..).find(|&group| op.operand_range(ir, group).end == count).expect("a group holds the last operand");
    let mut operands = op.operand_group(ir, group).to_list();
    operands.extend_from_slice(values);
    ir.set_operand_group(op, group, &operands);
}

/// The operands that `from`, which is `op` or an exit of its regions, passes on. `None` unless they are its last ones,
/// and on each edge fill the last inputs and all that are memrefs.
fn passed_range(ir: &Body, op: Op, from: Op) -> Option<std::ops::Range<usize>> {
    let count = from.operands(ir).len();
    let mut passed = None;
    for edge in op.interface::<RegionFlow>(ir)?.edges(ir, op, from, &|_| None) {
        let inputs = edge.inputs(ir, op);
        let range = if edge.operands.is_empty() { count..count } else { edge.operands.clone() };
        let made_up = inputs.slice(..inputs.len().checked_sub(range.len())?);
        let is_last = range.end == count && (range.is_empty() || made_up.len() == edge.first_input);
        (is_last && memrefs(ir, made_up).is_empty() && *passed.get_or_insert(range.clone()) == range).then_some(())?;
    }
    Some(passed.unwrap_or(count..count))
}

impl Flags {
    /// Gives flags to the ops of a function that may pass ownership on.
    pub fn add(pass: &mut BodyContext<'_>, is_dynamic: bool) -> Result<Self> {
        let cx = pass.cx();
        let owner = pass.owner();
        let outer = pass.outer();
        let ir = &mut *pass.ir;
        let start = Position::start(ir, ir.entry().expect("the function has a body"));
        let b = &mut Builder::new(cx, ir, start, owner.op.location(owner.ir));
        let mut flags = Self {
            no: ConstantOp::int(b, Type::I1, 0),
            yes: ConstantOp::int(b, Type::I1, 1),
            are_returned: returns_flags(owner),
            of_memref: SideTable::default(),
            holders: SideTable::default(),
            carriers: SideTable::default(),
            dynamic_calls: SideTable::default(),
        };
        for op in ir.walk_post_order().collect::<Vec<Op>>() {
            let is_owner = gives_ownership(ir, op)?;
            if !is_owner && !flags.holders.contains(op) {
                continue;
            }
            if let Some(parent) = op.parent(ir) {
                flags.holders.insert(parent, ());
            }
            let callee = op.cast::<CallOp>(ir).filter(|_| is_dynamic).map(|call| Attr::symbol(call.callee(ir)));
            if callee.and_then(|callee| outer.lookup(owner.op, callee)).is_some_and(returns_flags) {
                let call = flags.extend_results(&mut Builder::before(cx, ir, op), op);
                select_attrs(ir, call, CallOp::RES_ATTRS, 0..call.results(ir).len());
                flags.dynamic_calls.insert(call, ());
            } else if !is_owner && can_carry(ir, op) {
                flags.extend_regions(&mut Builder::before(cx, ir, op), op);
            }
        }
        Ok(flags)
    }

    /// Adds a flag to the arguments of `block` for each that is a memref.
    pub fn extend_args(&mut self, ir: &mut Body, block: Block) {
        for memref in memrefs(ir, block.args(ir)) {
            let flag = ir.add_arg(block, Type::I1, memref.location(ir));
            self.of_memref.insert(memref, flag);
        }
    }

    fn extend_regions(&mut self, b: &mut Builder<'_>, op: Op) {
        let given = passed_range(b, op, op).map_or(0, |passed| memrefs(b, op.operands(b).slice(passed)).len());
        let entries: Vec<Block> = op.local_regions(b).filter_map(|region| region.entry(b)).collect();
        for entry in entries {
            self.extend_args(b, entry);
        }
        append_operands(b, op, &ValueList::from_elem(self.no, given));
        let op = self.extend_results(b, op);
        self.holders.insert(op, ());
        self.carriers.insert(op, ());
    }

    /// Replaces `op` by one with a flag for each memref result.
    fn extend_results(&mut self, b: &mut Builder<'_>, op: Op) -> Op {
        let count = op.results(b).len();
        let mut types: TypeList = op.results(b).type_list();
        types.resize(count + memrefs(b, op.results(b)).len(), Type::I1);
        let new = with_results(b, op, &types);
        let results = new.results(b).to_list();
        b.replace_op(op, &results[..count]);
        for (memref, &flag) in memrefs(b, new.results(b)).into_iter().zip(&results[count..]) {
            self.of_memref.insert(memref, flag);
        }
        new
    }

    /// The flag beside an argument or a result.
    pub fn of(&self, memref: Value) -> Option<Value> {
        self.of_memref.get(memref).copied()
    }

    /// Whether a buffer may be owned in the regions of `op`.
    pub fn holds_owner(&self, op: Op) -> bool {
        self.holders.contains(op)
    }

    pub fn is_dynamic_call(&self, op: Op) -> bool {
        self.dynamic_calls.contains(op)
    }

    /// The memrefs for which `exit`, a terminator directly in `op`, has yet to get flags. `None` if it passes none.
    pub fn passed_by(&self, ir: &Body, op: Op, exit: Op) -> Option<ValueList> {
        let flow = op.interface::<RegionFlow>(ir).filter(|_| self.carriers.contains(op))?;
        let passed = flow.edges(ir, op, exit, &|_| None).next()?.operands;
        Some(memrefs(ir, exit.operands(ir).slice(passed)))
    }

    pub fn erase_unused_constants(&self, ir: &mut Body) {
        for constant in [self.yes, self.no] {
            if let Some(op) = constant.defining_op(ir).filter(|_| constant.is_unused(ir)) {
                ir.erase(op);
            }
        }
    }
}

/// Whether `op` passes memrefs out of its regions, and flags can be added after them.
fn can_carry(ir: &Body, op: Op) -> bool {
    exits(ir, op).any(|exit| exit.operands(ir).types().any(|ty| ty.is_memref(ir)))
        && std::iter::once(op).chain(exits(ir, op)).all(|from| passed_range(ir, op, from).is_some())
}

/// Gives flags as results to the private functions of the module `ir` that are only called by name.
pub(super) fn extend_signatures(ir: &mut Body) {
    for function in changeable(ir, false) {
        let signature = function.function_type(ir);
        let inputs = TypeList::from_slice(signature.inputs);
        let mut results = TypeList::from_slice(signature.results);
        results.resize(results.len() + results.iter().filter(|ty| ty.is_memref(ir)).count(), Type::I1);
        function.set_function_type(ir, FunctionType { inputs: &inputs, results: &results });
        select_attrs(ir, *function, FuncOp::RES_ATTRS, 0..results.len());
        ir.set_component(*function, ReturnsFlags);
    }
}
