//! Turns the tensors that must be in memory into a program: buffers, and kernels that write them.

mod arena;
mod device;
mod kernel;
mod lanes;
mod nest;
mod tile;

pub(crate) use arena::{Arena, Place};
pub(crate) use device::{Device, Pool, Pools, Target, Threads};
pub(crate) use kernel::{Kernel, Launch, Schedule, Tile};
use tessir_engine::{Attr, HashMap, Location, Type};
pub(crate) use tile::Processor;

use self::lanes::Strategy;
use self::nest::Nest;
use crate::formula::{Access, Axis, Buffer, Formula, Index, Node, Size, Tensor, bytes_of};

/// Where the memory of a buffer comes from.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Storage {
    Argument,
    Result,
    /// The data of this attribute, of this type of tensor.
    Constant(Attr, Type),
    /// It is computed from constants when the code is loaded.
    Prepared,
    /// It is computed in each call.
    Temporary,
}

/// The kernels of an island, and their buffers.
pub(crate) struct Program {
    /// The storage and the bytes of each buffer.
    buffers: Vec<(Storage, Size)>,
    /// What runs when the code is loaded.
    pub(crate) preparation: Vec<Launch>,
    /// What runs in each call.
    pub(crate) steps: Vec<Launch>,
    /// The buffers whose addresses the caller passes. All symbols follow.
    pub(crate) parameters: Vec<Buffer>,
    pub(crate) symbols: Vec<Type>,
}

impl Program {
    pub(crate) fn storage(&self, buffer: Buffer) -> Storage {
        self.buffers[buffer.0].0
    }

    fn bytes(&self, buffer: Buffer) -> &Size {
        &self.buffers[buffer.0].1
    }
}

pub(crate) struct Planner {
    processor: Processor,
    pub(crate) is_for_device: bool,
    program: Program,
    /// What each tensor became that has been stored in some order of its dimensions.
    stored: HashMap<(Tensor, Vec<usize>), Tensor>,
    /// That of the op at hand.
    pub(crate) location: Location,
}

/// The dimensions of a tensor of `rank` in their order, but for `last`.
fn order_ending_in(rank: usize, last: Option<usize>) -> Vec<usize> {
    (0..rank).filter(|&dim| Some(dim) != last).chain(last).collect()
}

impl Planner {
    pub(crate) fn new(target: Target<'_>) -> Self {
        let (processor, is_for_device) = match target {
            Target::Processor(processor) => (processor, false),
            // Its threads are most like the widest lanes.
            Target::Device(_) => (Processor::AVX512, true),
        };
        let program = Program {
            buffers: Vec::new(),
            preparation: Vec::new(),
            steps: Vec::new(),
            parameters: Vec::new(),
            symbols: Vec::new(),
        };
        Self { processor, is_for_device, program, stored: HashMap::default(), location: Location::UNKNOWN }
    }

    /// Drops the kernels that assert nothing, and write what nothing reads.
    fn drop_unread(&mut self) {
        let Program { buffers, preparation, steps, .. } = &mut self.program;
        let mut is_read: Vec<bool> = buffers.iter().map(|(storage, _)| *storage == Storage::Result).collect();
        for launches in [steps, preparation] {
            launches.reverse();
            launches.retain(|launch| {
                let is_needed = is_read[launch.addresses[0].0.0] || launch.kernel.tensor.formula.has_guards();
                launch.buffers().filter(|_| is_needed).for_each(|buffer| is_read[buffer.0] = true);
                is_needed
            });
            launches.reverse();
        }
    }

    pub(crate) fn finish(mut self, symbols: Vec<Type>) -> Program {
        self.drop_unread();
        let used = self.program.steps.iter().flat_map(Launch::buffers);
        let is_passed = |&buffer: &Buffer| matches!(self.program.storage(buffer), Storage::Argument | Storage::Result);
        let mut parameters: Vec<Buffer> = used.filter(is_passed).collect();
        parameters.sort_unstable();
        parameters.dedup();
        self.program.parameters = parameters;
        Program { symbols, ..self.program }
    }

    pub(crate) fn add_buffer(&mut self, storage: Storage, shape: &[Size], element: Type) -> Buffer {
        self.program.buffers.push((storage, &Size::product(shape) * &bytes_of(element).into()));
        Buffer(self.program.buffers.len() - 1)
    }

    fn is_constant_buffer(&self, buffer: Buffer) -> bool {
        matches!(self.program.storage(buffer), Storage::Constant(..) | Storage::Prepared)
    }

    /// Whether it has the same values in each call, and nothing can go wrong in computing them.
    fn is_constant(&self, formula: &Formula) -> bool {
        let is_static = |index: &Index| index.steps().map(|(_, step)| step).chain([&index.base]).all(Size::is_known);
        formula.indices().all(is_static)
            && formula.nodes().iter().all(|node| match node {
                Node::Constant(..) | Node::Index(_) | Node::Partial(..) => true,
                Node::Scalar(..) | Node::Guarded { .. } => false,
                Node::Load { access, shift } => shift.is_none() && self.is_constant_buffer(access.buffer),
                Node::Apply(operation) => !operation.may_trap,
                Node::Fold(fold) => fold.sizes.iter().all(Size::is_known),
            })
    }

    fn storage_for(&self, formula: &Formula, shape: &[Size]) -> Storage {
        let is_constant = self.is_constant(formula) && shape.iter().all(Size::is_known);
        if is_constant { Storage::Prepared } else { Storage::Temporary }
    }

    fn dense(&mut self, storage: Storage, shape: &[Size], element: Type, order: &[usize]) -> Access {
        let buffer = self.add_buffer(storage, shape, element);
        Access { buffer, element, index: Index::dense(shape, order.iter().copied()) }
    }

    /// The order of dimensions in which `tensor` is best written.
    pub(crate) fn best_order(&self, tensor: &Tensor) -> Vec<usize> {
        order_ending_in(tensor.shape.len(), self.strategy(tensor, None).last_dim())
    }

    /// A buffer of `shape` that `tensor` is written to well.
    pub(crate) fn temporary_like(&mut self, tensor: &Tensor, shape: &[Size]) -> Access {
        let order = self.best_order(tensor);
        self.dense(Storage::Temporary, shape, tensor.formula.element(), &order)
    }

    /// `tensor` as loads from memory, in any layout.
    pub(crate) fn store(&mut self, tensor: &Tensor) -> Tensor {
        match tensor.formula.as_stored() {
            Some(_) => tensor.clone(),
            None => self.store_in_order(tensor, self.best_order(tensor)),
        }
    }

    /// `tensor` as loads from a dense buffer whose dimensions lie in `order`.
    pub(crate) fn store_in_order(&mut self, tensor: &Tensor, order: Vec<usize>) -> Tensor {
        let key = (tensor.clone(), order);
        if let Some(known) = self.stored.get(&key) {
            return known.clone();
        }
        let storage = self.storage_for(&tensor.formula, &tensor.shape);
        let target = self.dense(storage, &tensor.shape, tensor.formula.element(), &key.1);
        self.write(tensor, &target);
        let stored = Tensor { shape: tensor.shape.clone(), formula: target.into() };
        self.stored.insert(key, stored.clone());
        stored
    }

    /// Sets the elements of `target`, which has `shape`, to `value`.
    pub(crate) fn fill(&mut self, target: &Access, shape: &[Size], value: Node) {
        self.write(&Tensor { shape: shape.to_vec(), formula: value.into() }, target);
    }

    /// Adds the kernels that compute `tensor` into `target`.
    pub(crate) fn write(&mut self, tensor: &Tensor, target: &Access) {
        if self.is_for_device {
            return self.write_on_device(tensor, target);
        }
        let strategy = self.strategy(tensor, Some(target));
        let mut nest = Nest { tensor: tensor.clone(), target: target.clone() };
        if let Strategy::Along(Some(dim)) = strategy
            && self.program.storage(target.buffer) != Storage::Prepared
        {
            nest.tensor.formula = self.with_constants_along(tensor, Axis::Parallel(dim));
        }
        let nest = nest.arranged(strategy);
        match strategy {
            Strategy::Along(_) => self.launch(&nest, Schedule::Map { lanes: self.processor.map_lanes(&nest.tensor) }),
            Strategy::Across(_) => {
                self.launch(&nest, Schedule::Reduce { lanes: self.processor.reduction_lanes(&nest.tensor) });
            }
            Strategy::Product { packed, .. } => self.product(&nest, packed),
        }
    }

    /// The formula of `tensor`, with each constant that it would gather along `lanes` laid out anew.
    fn with_constants_along(&mut self, tensor: &Tensor, lanes: Axis) -> Formula {
        tensor.formula.map(|node| {
            let Node::Load { access, shift: None } = node else { return };
            let step = access.index.step(lanes);
            let axes: Vec<Axis> = access.index.steps().map(|(axis, _)| axis).collect();
            let shape: Vec<Size> = axes.iter().map(|&axis| tensor.size(axis).clone()).collect();
            let bytes = Size::product(&shape).estimate().saturating_mul(bytes_of(access.element));
            let position = |axis: Axis| axes.iter().position(|&own| own == axis);
            let counters = Index::identity(&shape);
            let formula = Formula::from(access.clone()).substitute(|axis| Some(counters[position(axis)?].clone()));
            let is_prepared = self.storage_for(&formula, &shape) == Storage::Prepared;
            if step.is(0) || step.is(1) || !is_prepared || bytes > self.program.bytes(access.buffer).estimate() {
                return;
            }
            let back: Vec<Index> = axes.iter().zip(&shape).map(|(&axis, size)| Index::counter(axis, size)).collect();
            let copy = self.store_in_order(&Tensor { shape, formula }, order_ending_in(axes.len(), position(lanes)));
            *access = copy.formula.at(&back).as_stored().expect("it has just been stored").clone();
        })
    }

    /// Adds a kernel that packs the factor at the position `packed` into panels, and one that multiplies by those.
    fn product(&mut self, nest: &Nest, packed: usize) {
        let tile = self.processor.tile(&nest.tensor, packed);
        let panels = nest.panels(packed);
        let mut padded = panels.tensor.shape.clone();
        let columns = padded.last_mut().expect("a product has columns");
        *columns = match columns.known() {
            Some(count) => ((count + tile.columns - 1) / tile.columns * tile.columns).into(),
            None => &*columns + &tile.columns.into(),
        };
        let element = panels.tensor.formula.element();
        let storage = self.storage_for(&panels.tensor.formula, &padded);
        let target = Access { buffer: self.add_buffer(storage, &padded, element), element, index: Index::default() };
        let schedule = Schedule::Pack { outer: panels.outer, columns: tile.columns, lanes: tile.lanes };
        self.launch(&Nest { tensor: panels.tensor, target: target.clone() }, schedule);
        self.launch(&nest.reading_panels(packed, &target), Schedule::Product(tile));
    }

    fn launch(&mut self, nest: &Nest, schedule: Schedule) {
        let location = nest.tensor.formula.fold().map_or(self.location, |(_, fold)| fold.location);
        let launch = Launch::new(nest, schedule, location);
        match self.program.storage(nest.target.buffer) {
            Storage::Prepared => self.program.preparation.push(launch),
            _ => self.program.steps.push(launch),
        }
    }
}
