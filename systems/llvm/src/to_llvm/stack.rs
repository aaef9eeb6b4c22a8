//! Stack memory for lowered ops.
//!
//! An `llvm.alloca` takes more stack each time that it runs. So an op in a loop gets one slot at the start of the
//! function, and overwrites it in each iteration. A block argument that carries an unranked memref into the next
//! iteration gets a slot too, with a copy of the descriptor. Only an address that cannot be followed needs new memory
//! each time.

use tessir_core_dialects::{affine, scf};
use tessir_engine::analysis::Cycles;
use tessir_engine::arena::ValueList;
use tessir_engine::builtin::UnrealizedConversionCastOp as CastOp;
use tessir_engine::interfaces::Loop;
use tessir_engine::*;
use tessir_llvm_dialects::llvm::{self, ICmpPredicate};

use super::Lowering;
use super::descriptor::{RANK, RANKED};
use crate::escape::{Escapes, can_hold_address, is_small_allocation};

/// The highest rank of a descriptor that fits a slot for any rank.
const SLOT_RANK: i64 = 64;

/// What is known of the stack of the body that is being lowered.
#[derive(Default)]
pub(super) struct Frame {
    cycles: Option<Cycles>,
    /// Whether an unranked memref leaves a scope that frees its stack memory.
    pub(super) has_early_release: bool,
    /// The block arguments that need a copy of their descriptor.
    pub(super) carried: Vec<Value>,
}

/// Where the descriptor behind an unranked memref goes.
#[derive(Clone, Copy)]
pub(super) enum Home {
    /// In new memory, each time.
    Fresh,
    /// In a slot at the start of this block.
    Reused(Block),
}

impl Lowering<'_> {
    fn is_on_cycle(&mut self, block: Block) -> bool {
        if block.is_entry(self) {
            return false;
        }
        let cycles = self.frame.cycles.take().unwrap_or_else(|| Cycles::compute(self));
        self.frame.cycles.insert(cycles).contains(block)
    }

    /// The first block of the code that one thread runs around `block`, and whether `block` can run again within that.
    fn frame_start(&mut self, mut block: Block) -> Option<(Block, bool)> {
        let mut repeats = false;
        loop {
            repeats |= self.is_on_cycle(block);
            let Some(parent) = block.parent(self).filter(|&parent| is_sequential(self, parent)) else {
                return Some((block.region(self)?.entry(self)?, repeats));
            };
            repeats |= parent.interface::<Loop>(self).is_some();
            block = parent.block(self)?;
        }
    }

    /// The block at whose start to allocate, if the builder is in a loop.
    fn outside_loops(&mut self) -> Option<Block> {
        let (start, repeats) = self.frame_start(self.position.block(self))?;
        repeats.then_some(start)
    }

    /// Builds at the start of `block`.
    pub(super) fn at_start<T>(&mut self, block: Block, build: impl FnOnce(&mut Self) -> T) -> T {
        let start = Position::start(self, block);
        let position = std::mem::replace(&mut self.position, start);
        let built = build(self);
        self.position = position;
        built
    }

    /// New memory for a value of type `ty`.
    pub(super) fn stack_slot(&mut self, ty: Type) -> Value {
        let one = self.index(1);
        self.stack_array(ty, one)
    }

    fn stack_array(&mut self, element: Type, count: Value) -> Value {
        let pointer = llvm::pointer(self, 0);
        llvm::AllocaOp::emit(self, pointer, count, element)
    }

    /// Puts `value` on the stack, and gives its address.
    pub(super) fn spill(&mut self, value: Value, home: Home) -> Value {
        let ty = value.ty(self);
        let address = match home {
            Home::Fresh => self.stack_slot(ty),
            Home::Reused(start) => self.at_start(start, |c| c.stack_slot(ty)),
        };
        llvm::StoreOp::build(self, value, address);
        address
    }

    /// The home of what is needed only during the current op.
    pub(super) fn scratch_home(&mut self) -> Home {
        self.outside_loops().map_or(Home::Fresh, Home::Reused)
    }

    /// The block at whose start the allocation `op` can be made once, if it is in a loop and nothing tells the
    /// difference.
    pub(super) fn shared_allocation_start(&mut self, op: Op) -> Option<Block> {
        is_small_allocation(self, op).then_some(())?;
        let start = self.outside_loops()?;
        let escapes = Escapes::of(self, op, &|ty| can_hold_address(self, ty));
        let is_carried = escapes.is_yielded || !self.repeated_arguments(escapes.arguments).is_empty();
        (!is_carried && !escapes.is_hidden).then_some(start)
    }

    fn repeated_arguments(&mut self, mut arguments: Vec<Value>) -> Vec<Value> {
        arguments.retain(|argument| argument.owner_block(self).is_some_and(|block| self.is_on_cycle(block)));
        arguments
    }

    /// The home of the descriptors of the unranked memrefs that `op` gives.
    pub(super) fn descriptor_home(&mut self, op: Op) -> Home {
        let Some((start, repeats)) = self.frame_start(self.position.block(self)) else { return Home::Fresh };
        if !repeats && !self.frame.has_early_release {
            return Home::Fresh;
        }
        let escapes = Escapes::of(self, op, &|ty| can_hold_address(self, ty) && ty.as_memref(self).is_none());
        let carried = self.repeated_arguments(escapes.arguments);
        let is_kept = escapes.is_hidden || escapes.is_lent && self.options.has_global_for_memrefs;
        if escapes.is_yielded || is_kept || !carried.iter().all(|&argument| self.can_copy(argument)) {
            return Home::Fresh;
        }
        self.frame.carried.extend(carried);
        Home::Reused(start)
    }

    fn unranked_type(&self) -> Type {
        llvm::structure(self, &[self.index_type(), llvm::pointer(self, 0)])
    }

    /// Whether the block argument is an unranked memref, and no branch gives it poison.
    fn can_copy(&mut self, argument: Value) -> bool {
        let ty = argument.ty(self);
        let is_unranked = self.ty(ty) == Some(self.unranked_type());
        let ir: &Body = self;
        let is_constant = |mut value: Value| {
            if let Some(cast) = value.defined_by::<CastOp>(ir) {
                value = cast.inputs(ir).get(0).unwrap_or(value);
            }
            value.defining_op(ir).is_some_and(|op| op.operands(ir).is_empty() && op.has(ir, Traits::NO_EFFECTS))
        };
        let is_poison = |value: Value| value.ty(ir) == ty && is_constant(value);
        let mut branches = argument.owner_block(ir).into_iter().flat_map(|block| block.uses(ir));
        is_unranked && !branches.any(|branch| branch.op.operands(ir).any(is_poison))
    }

    /// Room for a ranked descriptor of `bytes` bytes.
    pub(super) fn descriptor_room(&mut self, bytes: Value, home: Home) -> Value {
        let Home::Reused(start) = home else { return self.stack_array(Type::I8, bytes) };
        let words = 3 + 2 * SLOT_RANK;
        let slot = self.at_start(start, |c| {
            let count = c.index(words);
            let pointer = llvm::pointer(c, 0);
            llvm::AllocaOp::build(c, pointer, count, Type::I64).set_alignment(c, Some(16)).res(c)
        });
        let [zero, capacity] = [0, 8 * words].map(|number| self.index(number));
        let fits = llvm::ICmpOp::emit(self, bytes, capacity, ICmpPredicate::Ule);
        let needed = llvm::SelectOp::emit(self, fits, zero, bytes);
        let larger = self.stack_array(Type::I8, needed);
        llvm::SelectOp::emit(self, fits, slot, larger)
    }

    /// An unranked descriptor like `unranked`, whose ranked one is a copy in the memory that `room` gives for its size.
    pub(super) fn copy_descriptor(
        &mut self,
        unranked: Value,
        room: impl FnOnce(&mut Self, Value) -> Value,
        release: impl FnOnce(&mut Self, Value),
    ) -> Value {
        let [rank, source] = [RANK, RANKED].map(|field| self.field(unranked, &[field]));
        let bytes = self.descriptor_bytes(rank);
        let copy = room(self, bytes);
        llvm::MemcpyOp::build(self, copy, source, bytes, false);
        release(self, source);
        self.unranked(rank, copy)
    }

    /// Gives each of the block arguments `carried` its own descriptor, once the rest of the body is lowered.
    pub(super) fn copy_carried(&mut self, carried: &[Value]) {
        let carried_set: HashSet<Value> = carried.iter().copied().collect();
        let mut seen = HashSet::default();
        for argument in carried {
            if let Some(block) = argument.owner_block(self).filter(|&block| seen.insert(block)) {
                let arguments: ValueList = block.args(self).filter(|own| carried_set.contains(own)).collect();
                self.copy_arguments(block, &arguments);
            }
        }
    }

    fn copy_arguments(&mut self, block: Block, arguments: &[Value]) {
        let home = self.frame_start(block).map_or(Home::Fresh, |(start, _)| Home::Reused(start));
        self.position = Position::start(self, block);
        self.location = arguments[0].location(self);
        let cast = |c: &mut Self, value: Value, ty: Type| {
            if value.ty(c) == ty { value } else { CastOp::build(c, &[ty], &[value]).result_at(c, 0) }
        };
        let uses: Vec<Vec<Use>> = arguments.iter().map(|argument| argument.uses(self).collect()).collect();
        let unranked = self.unranked_type();
        let mut copies: ValueList = arguments.iter().map(|&argument| cast(self, argument, unranked)).collect();
        // One argument may point to the slot of another, so all are read before any of those is written.
        for _ in 0..arguments.len().min(2) {
            for copy in &mut copies {
                *copy = self.copy_descriptor(*copy, |c, bytes| c.descriptor_room(bytes, home), |_, _| {});
            }
        }
        for ((argument, copy), uses) in arguments.iter().zip(copies).zip(uses) {
            let copy = cast(self, copy, argument.ty(self));
            for used in uses {
                self.set_operand(used.op, used.index, copy);
            }
        }
    }
}

/// Whether `op` runs its regions in the thread and the stack frame that it is in, and never two at once.
fn is_sequential(ir: &Body, op: Op) -> bool {
    match op.interface::<Loop>(ir) {
        Some(repetition) => !repetition.is_parallel,
        None => op.def(ir).dialect() == &scf::DIALECT || op.is::<affine::IfOp>(ir),
    }
}
