//! What is known of the buffer that each tensor is in.

use tessir_core_dialects::memref::{AllocOp, AllocaOp};
use tessir_engine::{HashSet, Op, Value};
use tessir_tensor_dialects::bufferization::ToTensorOp;

use super::Analysis;
use super::classes::ClassId;
use crate::bufferize::program::{AccessId, FrameKind, Link, NEVER, Origin, Relation, Role, TensorId, Time};

/// Where a tensor is.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) class: ClassId,
    /// Tensors with equal twins are the same view of one buffer.
    pub(super) twin: Twin,
    /// False if a copy, made to change the layout, may have taken the place of the twin's buffer.
    pub(super) is_exact: bool,
    /// The innermost slice outside which it has no part of its class's buffers.
    pub(super) window: Option<usize>,
    /// The buffer is that of `carrier`, or was allocated no earlier than `birth`.
    pub(super) birth: Time,
    /// For a buffer that is lent to the tensor, a time at which it is known to be new. Otherwise 0.
    pub(super) lent_new: Time,
    /// An argument of a loop.
    pub(super) carrier: Option<TensorId>,
    /// The constant or the argument that it may be, which must not be written.
    pub(super) read_only: Option<TensorId>,
    pub(super) is_undefined: bool,
    /// Whether its layout may be another than the identity.
    pub(super) is_strided: bool,
}

/// The first value that was some view.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Twin {
    Tensor(TensorId),
    CopyFor(AccessId),
}

/// A slice of a buffer.
pub(super) struct Window {
    pub(super) extraction: Op,
    pub(super) source: Place,
    pub(super) result: TensorId,
}

impl Analysis<'_> {
    /// A buffer that is allocated at `birth`.
    pub(super) fn new_place(&mut self, twin: Twin, birth: Time) -> Place {
        Place {
            class: self.classes.add(),
            twin,
            is_exact: true,
            window: None,
            birth,
            lent_new: 0,
            carrier: None,
            read_only: None,
            is_undefined: false,
            is_strided: false,
        }
    }

    pub(super) fn place(&self, tensor: TensorId) -> Place {
        self.places[tensor].expect("a tensor is defined before it is used")
    }

    /// Finds the place of `id`, and tells its class when it is read.
    pub(super) fn define(&mut self, id: TensorId) {
        let program = self.program;
        let tensor = &program.tensors[id];
        let mut place = None;
        for link in program.links_to(id).filter(|link| !link.is_back) {
            let brought = self.follow(link);
            place = Some(place.map_or(brought, |other| self.merge(id, other, brought)));
        }
        if let Some(earlier) = tensor.shares {
            let shared = Place { twin: Twin::Tensor(id), is_exact: true, window: None, ..self.place(earlier) };
            place = Some(place.map_or(shared, |other| self.merge(id, other, shared)));
        }
        let mut place = place.unwrap_or_else(|| self.new_place(Twin::Tensor(id), tensor.defined));
        match tensor.origin {
            Origin::New => {}
            Origin::Undefined => place.is_undefined = true,
            Origin::Borrowed { is_writable } => {
                self.classes.get_mut(place.class).is_argument = tensor.value.defining_op(self.ir).is_none();
                place.birth = 0;
                place.lent_new = if self.views_new_buffer(tensor.value) { tensor.defined } else { 0 };
                place.read_only = (!is_writable).then_some(id);
                place.is_strided = self.is_borrowed_strided(tensor.value);
            }
            Origin::Returned { is_writable, is_strided } => {
                place.read_only = place.read_only.or((!is_writable).then_some(id));
                place.is_strided = is_strided;
                place.is_undefined = false;
            }
        }
        if tensor.back_edges > 0 {
            place = self.start_carrying(id, place);
        }
        self.places[id] = Some(place);
        if !place.is_undefined {
            self.add_reads(id, place.class);
        }
    }

    /// Whether `tensor` is a view of a buffer that its own block allocates.
    fn views_new_buffer(&self, tensor: Value) -> bool {
        let ir = self.ir;
        let Some(view) = tensor.defined_by::<ToTensorOp>(ir) else { return false };
        let is_allocation = |op: Op| op.is::<AllocOp>(ir) || op.is::<AllocaOp>(ir);
        view.buffer(ir).defining_op(ir).is_some_and(|op| is_allocation(op) && op.block(ir) == view.block(ir))
    }

    /// The place that `link` gives its target.
    fn follow(&mut self, link: &Link) -> Place {
        let program = self.program;
        let access = &program.accesses[link.access];
        let mut place = self.operands[link.access].expect("an op starts before its results are defined");
        place.is_undefined &= !access.writes;
        let view = Place { twin: Twin::Tensor(link.target), is_exact: true, ..place };
        match link.relation {
            Relation::Same => place,
            Relation::Alike => Place { is_exact: false, ..place },
            Relation::Passed => self.leave_loops(place),
            Relation::Shared => {
                let mut uses = program.accesses_of(link.target).map(|access| &program.accesses[access]);
                // With no op to commit a part, the result is what the loop started with.
                let read_only = (!uses.any(|access| access.role == Role::Commits)).then_some(link.target);
                Place { birth: program.tensors[link.target].defined, carrier: None, read_only, ..place }
            }
            Relation::View => view,
            Relation::Slice => {
                self.windows.push(Window { extraction: access.op, source: place, result: link.target });
                Place { window: Some(self.windows.len() - 1), is_strided: true, ..view }
            }
        }
    }

    /// The place of `id`, which is in either of two.
    pub(super) fn merge(&mut self, id: TensorId, mut a: Place, mut b: Place) -> Place {
        while let Some((first, second)) = a.carrier.zip(b.carrier).filter(|(first, second)| first != second) {
            let is_first_later = self.program.tensors[first].defined > self.program.tensors[second].defined;
            let later = if is_first_later { &mut a } else { &mut b };
            *later = self.before_carrier(*later);
        }
        let is_same = a.twin == b.twin;
        Place {
            class: self.classes.join(a.class, b.class),
            twin: if is_same { a.twin } else { Twin::Tensor(id) },
            is_exact: !is_same || a.is_exact && b.is_exact,
            window: a.window.filter(|_| a.window == b.window),
            birth: a.birth.min(b.birth),
            lent_new: a.lent_new.min(b.lent_new),
            carrier: a.carrier.or(b.carrier),
            read_only: a.read_only.or(b.read_only),
            is_undefined: a.is_undefined && b.is_undefined,
            is_strided: a.is_strided || b.is_strided,
        }
    }

    fn add_reads(&mut self, id: TensorId, class: ClassId) {
        let program = self.program;
        let reads = &mut self.classes.get_mut(class).reads;
        let mut live_out = HashSet::default();
        for access in program.accesses_of(id).filter(|&access| program.accesses[access].needs_elements) {
            reads.insert((program.last_time(access), access));
            // The tensor is needed at the end of each block on the way to the access.
            let mut pending: Vec<_> = program
                .frames_between(access)
                .filter_map(|frame| if let FrameKind::Block(block) = frame.kind { Some(block) } else { None })
                .collect();
            while let Some(block) = pending.pop() {
                for earlier in block.predecessors(self.ir).filter(|&earlier| live_out.insert(earlier)) {
                    reads.insert((program.block_ends.get(earlier).copied().unwrap_or(NEVER), access));
                    if program.tensors[id].value.parent_block(self.ir) != Some(earlier) {
                        pending.push(earlier);
                    }
                }
            }
        }
    }
}
