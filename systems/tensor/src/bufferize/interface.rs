//! How an op takes part in bufferization.

use tessir_core_dialects::destination;
use tessir_engine::{Body, Branch, Op, RegionFlow, Result, Value, interface};

use super::Rewriter;
use super::calls::Callees;
use super::options::Options;
use super::program::{Origin, Program, Relation, Role};

/// For an op on tensors: what it would do to their buffers, and how it becomes ops on those.
///
/// A dialect promises it by [`Bufferizes`](tessir_core_dialects::promises::Bufferizes).
#[derive(Clone, Copy)]
pub struct Bufferizable {
    /// Says how the op differs from one that reads each tensor operand and allocates each tensor result.
    pub describe: fn(Op, &mut Behaviour<'_>),
    /// Replaces the op. Its tensor operands are memrefs by then, each of the tensor's shape and with any layout, and so
    /// are the tensors in its regions. It may write those that `describe` says it writes.
    pub rewrite: fn(Op, &mut Rewriter<'_>) -> Result,
    /// Whether it is done with each element of one operand, the first position, when it writes that element of another.
    /// Then the two can be one buffer.
    pub is_elementwise: fn(&Body, Op, usize, usize) -> bool,
    /// Whether it runs its one block once, and that block cannot take further ops. Those are built before it.
    pub is_wrapper: bool,
}

interface!(Bufferizable);

impl Bufferizable {
    /// For an op in [destination-passing style](destination) that can work on memrefs too. It updates its inits.
    pub const DESTINATION_STYLE: Self = Self::new(describe_inits, |op, r| {
        r.write_into_inits(op);
        Ok(())
    });

    /// For a [`Branch`], an op with a [`RegionFlow`], or a terminator in one, that takes memrefs as it takes tensors.
    pub const PASSES_VALUES: Self = Self::new(describe_flow, |_, _| Ok(()));

    /// For an op that is neither elementwise nor a wrapper.
    pub const fn new(describe: fn(Op, &mut Behaviour<'_>), rewrite: fn(Op, &mut Rewriter<'_>) -> Result) -> Self {
        Self { describe, rewrite, is_elementwise: |_, _, _, _| false, is_wrapper: false }
    }
}

/// What one op would do to the buffers of its tensors. It dereferences to the op's [`Body`].
///
/// Operands are named by position. Calls about an operand that is no tensor have no effect.
pub struct Behaviour<'a> {
    pub(super) ir: &'a Body,
    pub(super) program: &'a mut Program,
    /// The op's first access.
    pub(super) first: usize,
    pub(super) options: &'a Options<'a>,
    pub(super) callees: &'a Callees,
}

impl std::ops::Deref for Behaviour<'_> {
    type Target = Body;

    fn deref(&self) -> &Body {
        self.ir
    }
}

impl Behaviour<'_> {
    /// The op reads and writes the operand's buffer, which then holds `result`.
    pub fn updates(&mut self, operand: usize, result: Value) {
        self.accesses(operand, true, true);
        self.link(operand, result, Relation::Same);
    }

    /// The op writes every element of the operand's buffer and reads none. That buffer then holds `result`.
    pub fn overwrites(&mut self, operand: usize, result: Value) {
        self.accesses(operand, false, true);
        self.link(operand, result, Relation::Same);
    }

    /// The op needs only the shape of the operand.
    pub fn ignores_contents(&mut self, operand: usize) {
        self.accesses(operand, false, false);
    }

    /// `result` is the operand's buffer, with each element in the same place.
    pub fn forwards(&mut self, operand: usize, result: Value) {
        self.ignores_contents(operand);
        self.link(operand, result, Relation::Same);
    }

    /// `result` is another view of the operand's buffer, with no gaps that the operand lacks.
    pub fn reshapes(&mut self, operand: usize, result: Value) {
        self.ignores_contents(operand);
        self.link(operand, result, Relation::View);
    }

    /// `result` is a view of a part of the operand's buffer. [`SubsetExtraction`](crate::tensor::SubsetExtraction)
    /// tells which.
    pub fn slices(&mut self, operand: usize, result: Value) {
        self.ignores_contents(operand);
        self.link(operand, result, Relation::Slice);
    }

    /// The op may hand the operand on as `target`, a result or a block argument, which becomes a memref by itself.
    pub fn passes(&mut self, operand: usize, target: Value) {
        self.ignores_contents(operand);
        self.link(operand, target, Relation::Passed);
    }

    /// `result` is a new buffer whose elements have no values yet.
    pub fn leaves_undefined(&mut self, result: Value) {
        self.set_origin(result, Origin::Undefined);
    }

    /// `result` is memory from elsewhere, such as a global.
    pub fn borrows(&mut self, result: Value, is_writable: bool) {
        self.set_origin(result, Origin::Borrowed { is_writable });
    }

    /// Whether the op reads the operand's buffer, and whether it writes it.
    pub fn accesses(&mut self, operand: usize, reads: bool, writes: bool) {
        if let Some(access) = self.program.access_of(self.first, operand) {
            self.program.accesses[access].reads = reads;
            self.program.accesses[access].writes = writes;
        }
    }

    pub(super) fn set_role(&mut self, operand: usize, role: Role) {
        if let Some(access) = self.program.access_of(self.first, operand) {
            self.program.accesses[access].role = role;
        }
    }

    pub(super) fn set_origin(&mut self, value: Value, origin: Origin) {
        if value.ty(self.ir).is_tensor(self.ir) {
            let tensor = self.program.tensor_of(value);
            self.program.tensors[tensor].origin = origin;
        }
    }

    /// `later` may be in the buffer of `earlier`, another result of the op.
    pub(super) fn shares(&mut self, later: Value, earlier: Value) {
        let [later, earlier] = [later, earlier].map(|value| self.program.tensor_of(value));
        self.program.tensors[later].shares = Some(earlier);
    }

    pub(super) fn link(&mut self, operand: usize, target: Value, relation: Relation) {
        if let Some(access) = self.program.access_of(self.first, operand) {
            self.program.link(access, target, relation);
        }
    }
}

/// The position of each init of `op` that is a tensor, with its result.
pub(super) fn tied_results(ir: &Body, op: Op) -> impl Iterator<Item = (usize, Value)> {
    let inits = destination::inits(ir, op).into_iter().flatten();
    inits.filter(move |&init| op.operand(ir, init).ty(ir).is_tensor(ir)).zip(op.results(ir))
}

fn describe_inits(op: Op, does: &mut Behaviour<'_>) {
    for (init, result) in tied_results(does.ir, op) {
        does.updates(init, result);
    }
}

fn describe_flow(op: Op, does: &mut Behaviour<'_>) {
    let ir = does.ir;
    if let Some(branch) = op.interface::<Branch>(ir) {
        for (index, block) in op.successors(ir).enumerate() {
            for (operand, argument) in (branch.operands)(ir, op, index).rev().zip(block.args(ir).rev()) {
                does.passes(operand, argument);
            }
        }
        return;
    }
    let owner = if op.local_regions(ir).len() > 0 { Some(op) } else { op.parent(ir) };
    let Some((owner, flow)) = owner.and_then(|owner| Some((owner, owner.interface::<RegionFlow>(ir)?))) else { return };
    for edge in flow.edges(ir, owner, op, &|_| None) {
        for (operand, input) in edge.operands.clone().zip(edge.inputs(ir, owner).skip(edge.first_input)) {
            does.passes(operand, input);
        }
    }
}
