//! Where the address of stack memory goes, which tells whether one iteration of a loop can reuse that of the last.

use tessir_core_dialects::{affine, memref};
use tessir_engine::interfaces::Loop;
use tessir_engine::interned::element_count;
use tessir_engine::{Body, Branch, Call, HashSet, Op, Traits, Type, Use, Value};
use tessir_llvm_dialects::llvm;

/// The ways in which an address can outlast the iteration that made it.
#[derive(Default)]
pub(crate) struct Escapes {
    /// A loop around the allocation hands it on, to the next iteration or as a result.
    pub(crate) is_yielded: bool,
    /// It is written to memory, made a number or given to a function, where it cannot be followed.
    pub(crate) is_hidden: bool,
    /// It is given to a function.
    pub(crate) is_lent: bool,
    /// The block arguments that branches pass it to.
    pub(crate) arguments: Vec<Value>,
}

impl Escapes {
    /// Follows the results of `allocation` through all values whose types `can_hold` their address.
    pub(crate) fn of(ir: &Body, allocation: Op, can_hold: &dyn Fn(Type) -> bool) -> Self {
        let mut escapes = Self::default();
        let mut seen = HashSet::default();
        let mut pending: Vec<Value> = allocation.results(ir).collect();
        while let Some(value) = pending.pop() {
            if !can_hold(value.ty(ir)) || !seen.insert(value) {
                continue;
            }
            let is_from_branch = value.owner_block(ir).is_some_and(|block| !block.is_entry(ir));
            escapes.arguments.extend(is_from_branch.then_some(value));
            for used in value.uses(ir) {
                escapes.follow(ir, allocation, used, &mut pending);
            }
        }
        escapes
    }

    fn follow(&mut self, ir: &Body, allocation: Op, Use { op, index }: Use, pending: &mut Vec<Value>) {
        // The address of the data is not that of a descriptor.
        let is_data = allocation.is::<memref::AllocaOp>(ir) || allocation.is::<llvm::AllocaOp>(ir);
        // A callee may keep a buffer. To keep a descriptor, it needs memory that holds memrefs.
        let may_keep = op.is::<memref::ExtractAlignedPointerAsIndexOp>(ir)
            || allocation.is::<memref::AllocaOp>(ir) && op.interface::<Call>(ir).is_some();
        self.is_lent |= op.interface::<Call>(ir).is_some();
        if let Some(slot) = handed_slot(ir, op).filter(|_| index == 0) {
            pending.push(slot);
        } else if hides(ir, op, index) || is_data && may_keep {
            self.is_hidden = true;
        } else if op.successors(ir).len() > 0 {
            let Some(branch) = op.interface::<Branch>(ir) else {
                self.is_yielded = true;
                return;
            };
            pending.extend(op.results(ir));
            for (position, block) in op.successors(ir).enumerate() {
                let passed = (branch.operands)(ir, op, position);
                if passed.contains(&index) {
                    pending.push(block.arg(ir, block.args(ir).len() - (passed.end - index)));
                }
            }
        } else if op.has(ir, Traits::TERMINATOR) {
            match op.parent(ir) {
                Some(parent) if parent.interface::<Loop>(ir).is_some() && parent.contains(ir, allocation) => {
                    self.is_yielded = true;
                }
                Some(parent) => add_outputs(ir, parent, pending),
                None => {}
            }
        } else if !op.is::<llvm::LoadOp>(ir) {
            add_outputs(ir, op, pending);
        }
    }
}

/// Whether `op` is a `memref.alloca` so small that it may as well run where it might not have.
pub(crate) fn is_small_allocation(ir: &Body, op: Op) -> bool {
    const MOST_BITS: i64 = 8 << 16;
    let bits = |ty: Type| {
        let element = ty.element(ir)?;
        let lanes = element.as_vector(ir).map_or(Some(1), |vector| element_count(vector.shape))?;
        let width = element.element_or_self(ir).constant_width().unwrap_or(128).max(8);
        element_count(ty.shape(ir)?)?.checked_mul(lanes)?.checked_mul(width.into())
    };
    op.is::<memref::AllocaOp>(ir)
        && op.operands(ir).is_empty()
        && bits(op.result_at(ir, 0).ty(ir)).is_some_and(|bits| bits <= MOST_BITS)
}

/// Whether values of type `ty` can hold an address.
pub(crate) fn can_hold_address(ir: &Body, ty: Type) -> bool {
    !llvm::scalar(ir, ty).is_number()
}

/// The stack slot that `op` fills, if that is only handed on, as a lowered descriptor is.
fn handed_slot(ir: &Body, op: Op) -> Option<Value> {
    let slot = op.cast::<llvm::StoreOp>(ir)?.operand(ir, 1);
    slot.defined_by::<llvm::AllocaOp>(ir)?;
    let hands_on = |user: Op| user == op || user.is::<llvm::CallOp>(ir) || user.is::<llvm::InsertValueOp>(ir);
    slot.users(ir).all(hands_on).then_some(slot)
}

/// Whether `op` puts its operand at `index` where uses do not lead.
fn hides(ir: &Body, op: Op, index: usize) -> bool {
    let is_store = op.is::<memref::StoreOp>(ir) || op.is::<affine::StoreOp>(ir) || op.is::<llvm::StoreOp>(ir);
    let can_store = |value: Value| holds_memrefs(ir, value.ty(ir));
    is_store && index == 0
        || op.is::<llvm::PtrToIntOp>(ir)
        || op.operands(ir).enumerate().any(|(position, operand)| position != index && can_store(operand))
        || op.results(ir).any(can_store)
}

fn holds_memrefs(ir: &Body, ty: Type) -> bool {
    ty.element(ir).is_some_and(|element| element.is_memref(ir))
}

/// Whether the module with the body `ir`, or one in it, has a global in which a function could keep a memref.
pub(crate) fn has_global_for_memrefs(ir: &Body) -> bool {
    ir.live_ops().any(|op| match op.cast::<memref::GlobalOp>(ir) {
        Some(global) => holds_memrefs(ir, global.ty(ir)),
        None => {
            op.has(ir, Traits::SYMBOL_TABLE | Traits::ISOLATED)
                && tessir_engine::recurse(|| has_global_for_memrefs(op.body(ir)))
        }
    })
}

/// Adds the values in which `op` may hand on what it is given.
fn add_outputs(ir: &Body, op: Op, pending: &mut Vec<Value>) {
    pending.extend(op.results(ir));
    pending.extend(op.local_regions(ir).flat_map(|region| region.args(ir)));
}
