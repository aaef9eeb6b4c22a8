//! Decides which operands need a buffer of their own.
//!
//! This is coalescing in SSA form. Tensors that may share a buffer form a class, which knows when its elements are
//! read. The steps are visited once, in order, and an op writes in place if no read of the class is still to come. Two
//! kinds of read do not count: that of a destination whose written part an insertion will replace, and that of an
//! elementwise op which overwrites what it reads.

mod classes;
mod loops;
mod places;
mod writes;

use std::ops::Range;

use tessir_engine::{Body, Dominance, HashMap, HashSet, Op, Result, Value};

use self::classes::Classes;
use self::loops::Carried;
use self::places::{Place, Twin, Window};
use self::writes::{Part, Write};
use super::Bufferizable;
use super::calls::{Behind, Effects};
use super::options::{Layout, Options};
use super::program::{AccessId, NEVER, Program, Relation, Role, Step, TensorId};

/// What the analysis has decided.
pub(super) struct Plan {
    /// For each access, the new buffer that it needs.
    pub(super) copies: Vec<Option<NewBuffer>>,
    /// The insertions whose part is in its place already.
    pub(super) idle: HashSet<Op>,
    /// For each argument of a loop, which buffers later iterations get.
    pub(super) carried: HashMap<TensorId, Later>,
    pub(super) effects: Effects,
}

/// A buffer that takes the place of an operand's.
#[derive(Clone, Copy)]
pub(super) struct NewBuffer {
    pub(super) reason: Reason,
    /// Whether the elements are copied into it.
    pub(super) is_filled: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Reason {
    /// This access needs elements that would be overwritten.
    Read(AccessId),
    /// This access will overwrite the tensor while a slice of it is still needed.
    Update(AccessId),
    /// The buffer may be that of this tensor, which cannot be written.
    ReadOnly(TensorId),
    /// All runs of a parallel region would write one buffer.
    Shared,
    /// A loop cannot own the buffer.
    Carried,
    /// The options ask for it.
    Asked,
}

/// The buffers of a loop's argument after the first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Later {
    Same,
    Dense,
    Strided,
}

struct Analysis<'a> {
    ir: &'a Body,
    program: &'a Program,
    options: &'a Options<'a>,
    /// Whether the body is that of a function which its module calls.
    is_called: bool,
    classes: Classes,
    /// By tensor.
    places: Vec<Option<Place>>,
    /// By access: the place that the op works on.
    operands: Vec<Option<Place>>,
    windows: Vec<Window>,
    carried: HashMap<TensorId, Carried>,
    /// The arguments of loops that do not own their buffers.
    borrowers: HashSet<TensorId>,
    dominance: Option<Dominance>,
    copies: Vec<Option<NewBuffer>>,
    idle: HashSet<Op>,
}

/// # Errors
/// If an op must write a buffer that is still needed, or a loop changes buffers and the options forbid it.
pub(super) fn analyse(ir: &Body, program: &Program, options: &Options<'_>, is_called: bool) -> Result<Plan> {
    let mut analysis = Analysis {
        ir,
        program,
        options,
        is_called,
        borrowers: HashSet::default(),
        classes: Classes::default(),
        places: vec![None; program.tensors.len()],
        operands: vec![None; program.accesses.len()],
        windows: Vec::new(),
        carried: HashMap::default(),
        dominance: None,
        copies: vec![None; program.accesses.len()],
        idle: HashSet::default(),
    };
    for step in &program.steps {
        match step {
            Step::Define(tensor) => analysis.define(*tensor),
            Step::Start { op, model, accesses } => analysis.start(*op, *model, accesses.clone())?,
            Step::Finish { .. } => {}
        }
    }
    let effects = analysis.effects();
    let later = |carried: &Carried| match carried {
        Carried { keeps_buffer: true, is_exact: true, .. } => Later::Same,
        Carried { gets_strided: true, .. } => Later::Strided,
        _ => Later::Dense,
    };
    let carried = analysis.carried.iter().map(|(&argument, carried)| (argument, later(carried))).collect();
    Ok(Plan { copies: analysis.copies, idle: analysis.idle, carried, effects })
}

impl Analysis<'_> {
    fn start(&mut self, op: Op, model: Option<Bufferizable>, accesses: Range<AccessId>) -> Result {
        let program = self.program;
        if let Some(model) = model {
            let mut given = HashMap::default();
            for access in accesses.clone() {
                let reason = if let Some(link) = program.links_from(access).find(|link| link.is_back) {
                    self.check_back_edge(access, link.target, &mut given)
                } else if program.claims(access) {
                    self.claim(&Write { access, model, source: self.inserted_part(op, access, accesses.clone()) })?
                } else {
                    let slice = program.links_from(access).find(|link| link.relation == Relation::Slice);
                    let slice = slice.filter(|_| !self.options.copies_before_write);
                    slice.and_then(|link| self.blocked_by_slice(access, link.target)).map(Reason::Update)
                };
                if let Some(reason) = reason {
                    self.copy(access, reason);
                }
            }
        }
        accesses.into_iter().try_for_each(|access| self.settle(access))
    }

    fn copy(&mut self, access: AccessId, reason: Reason) {
        let own = &self.program.accesses[access];
        let is_filled = own.needs_elements && !self.place(own.tensor).is_undefined;
        self.copies[access] = Some(NewBuffer { reason, is_filled });
    }

    /// Lets `write` have its operand's buffer, or says why it cannot.
    fn claim(&mut self, write: &Write) -> Result<Option<Reason>> {
        let access = &self.program.accesses[write.access];
        let place = self.place(access.tensor);
        let is_asked = self.options.copies_before_write && matches!(access.role, Role::Plain | Role::Escapes);
        if is_asked && !place.is_undefined {
            return Ok(Some(Reason::Asked));
        }
        let part = write.source.map_or(Part::Apart, |source| self.locate_part(source, write.access));
        let reason = match part {
            Part::InPlace { is_exact: true } => {
                self.idle.insert(access.op);
                return Ok(None);
            }
            Part::InPlace { .. } if place.read_only.is_none() => None,
            _ => self.check_write(write),
        };
        match reason {
            Some(reason) if access.role == Role::Fixed => {
                let error = access.op.error(self.ir, "cannot write its destination in place");
                return Err(super::explain::add_cause(self.ir, self.program, error, reason));
            }
            Some(_) if self.borrow(write.access) => return Ok(None),
            Some(_) => return Ok(reason),
            None => {}
        }
        if let Some(source) = write.source.filter(|_| part == Part::Overlapping) {
            self.copy(source, Reason::Update(write.access));
        }
        let class = self.classes.get_mut(place.class);
        class.claimed = Some((access.start, write.access));
        class.is_written |= access.writes;
        Ok(None)
    }

    /// Records the place that the op of `access` works on.
    fn settle(&mut self, access: AccessId) -> Result {
        let own = &self.program.accesses[access];
        let mut place = self.place(own.tensor);
        if self.copies[access].is_some() {
            place = Place { is_undefined: place.is_undefined, ..self.new_place(Twin::CopyFor(access), own.start) };
        }
        if own.role == Role::Escapes {
            self.classes.get_mut(place.class).reads.insert((NEVER, access));
        }
        self.operands[access] = Some(place);
        let mut back_edges = self.program.links_from(access).filter(|link| link.is_back);
        back_edges.try_for_each(|link| self.carry(access, link.target, place))
    }

    fn is_borrowed_strided(&self, value: Value) -> bool {
        let is_argument = value.owner_block(self.ir).is_some() && self.options.function_boundaries;
        match value.defining_op(self.ir) {
            Some(op) => !op.has(self.ir, tessir_engine::Traits::CONSTANT),
            None if is_argument => self.options.boundary_layout != Layout::Identity,
            None => self.options.unknown_layout != Layout::Identity,
        }
    }

    /// What a call of the body's function does.
    fn effects(&mut self) -> Effects {
        let program = self.program;
        let mut returned: Vec<Option<Place>> = Vec::new();
        for (id, access) in program.accesses.iter().enumerate().filter(|(_, access)| access.role == Role::Returned) {
            let place = self.leave_loops(self.operands[id].expect("each op has started"));
            returned.resize(returned.len().max(access.operand + 1), None);
            // No tensor has this ID, so that a result of two origins is the twin of nothing.
            let merged = returned[access.operand].map_or(place, |other| self.merge(usize::MAX, other, place));
            returned[access.operand] = Some(merged);
        }

        let mut effects = Effects::default();
        let mut arguments: HashMap<usize, Vec<(usize, TensorId)>> = HashMap::default();
        for (position, value) in self.ir.entry().into_iter().flat_map(|entry| entry.args(self.ir)).enumerate() {
            let Some(&id) = program.ids.get(value) else {
                effects.arguments.push([false; 2]);
                continue;
            };
            let root = self.classes.find(self.place(id).class);
            arguments.entry(root).or_default().push((position, id));
            effects.arguments.push([program.tensors[id].final_read.is_some(), self.classes.at(root).is_written]);
        }
        let mut first_results = HashMap::default();
        for (position, place) in returned.into_iter().enumerate() {
            effects.results.push(place.map_or_else(Behind::default, |place| {
                let root = self.classes.find(place.class);
                let candidates = arguments.get(&root).map_or(&[][..], Vec::as_slice);
                let same = candidates.iter().find(|(_, id)| place.twin == Twin::Tensor(*id));
                let first = *first_results.entry(root).or_insert(position);
                Behind {
                    same_as: same.map(|&(argument, _)| argument),
                    is_exact: place.is_exact,
                    arguments: candidates.iter().map(|&(argument, _)| argument).collect(),
                    earlier_result: Some(first).filter(|&first| first != position && same.is_none()),
                    is_read_only: place.read_only.is_some(),
                }
            }));
        }
        effects
    }
}
