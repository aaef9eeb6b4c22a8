//! A kernel apart from the buffers that it is given, so that the equal layers of a model share one.

use indexmap::IndexSet;
use tessir_engine::Location;

use super::Threads;
use super::nest::Nest;
use crate::formula::{Access, Buffer, Fold, Index, Node, Size, Symbol, Tensor, bytes_of};

/// The shape of the work on a sum of products. The dimensions of its result are outer ones, rows, and one of columns.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Tile {
    /// The number of outer dimensions, on which both factors may depend.
    pub(crate) outer: usize,
    /// How many rows and columns are summed in registers at once.
    pub(crate) rows: i64,
    pub(crate) columns: i64,
    /// How many columns one register holds, and how many go through the rest of the formula at once.
    pub(crate) lanes: i64,
    pub(crate) finishing_lanes: i64,
    /// How many tiles of rows are multiplied by one panel before the next.
    pub(crate) tiles_per_block: i64,
}

/// How the points of a kernel are visited.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Schedule {
    /// With lanes along the last dimension.
    Map { lanes: i64 },
    /// With lanes along the last loop of the reduction.
    Reduce { lanes: i64 },
    /// Into panels of `columns` of the last dimension, for each point of the `outer` ones. The others run down a panel.
    Pack { outer: usize, columns: i64, lanes: i64 },
    /// The second factor is a load of the first element of such panels.
    Product(Tile),
    /// By the threads of a GPU.
    Device(Threads),
}

/// Its buffers and symbols count from 0, and are its parameters in that order.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Kernel {
    pub(crate) tensor: Tensor,
    pub(crate) target: Access,
    pub(crate) schedule: Schedule,
}

impl Kernel {
    /// Of a product, the sums alone. They go to a buffer that is no parameter, and have no first value and no end.
    pub(crate) fn sums(&self) -> Option<Launch> {
        let Schedule::Product(tile) = self.schedule else { return None };
        let formula = &self.tensor.formula;
        let (id, fold) = formula.fold()?;
        let element = formula.ty(id);
        let formula = formula.rebuilt(id, |draft, ids| {
            let inits = vec![draft.add(Node::Partial(0, element))];
            Node::Fold(Fold { inits, updates: vec![ids[fold.updates[0]]], ..fold.clone() })
        });
        let tensor = Tensor { shape: self.tensor.shape.clone(), formula: formula.part(formula.fold()?.0) };
        let target = Access { buffer: Buffer(usize::MAX), element, index: Index::default() };
        let schedule = Schedule::Product(Tile { finishing_lanes: 0, ..tile });
        Some(Launch::new(&Nest { tensor, target }, schedule, Location::UNKNOWN))
    }
}

/// A kernel and its arguments.
pub(crate) struct Launch {
    pub(crate) kernel: Kernel,
    /// Each is a buffer and an offset in bytes. The first is written.
    pub(crate) addresses: Vec<(Buffer, i64)>,
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) location: Location,
}

impl Launch {
    pub(super) fn new(nest: &Nest, schedule: Schedule, location: Location) -> Self {
        let mut addresses = IndexSet::<(Buffer, i64)>::default();
        let mut symbols = IndexSet::<Symbol>::default();
        let mut rename = |symbol: Symbol| Symbol(symbols.insert_full(symbol).0);
        let mut to_parameter = |access: &mut Access| {
            let offset = access.index.base.constant_part();
            access.index.base = &access.index.base + &Size::from(offset.wrapping_neg());
            let address = (access.buffer, offset.wrapping_mul(bytes_of(access.element)));
            access.buffer = Buffer(addresses.insert_full(address).0);
        };

        let shape = nest.tensor.shape.iter().map(|size| size.rename(&mut rename)).collect();
        let mut target = Access { index: nest.target.index.rename(&mut rename), ..nest.target };
        to_parameter(&mut target);
        let formula = nest.tensor.formula.map(|node| {
            if let Some(index) = node.index_mut() {
                *index = index.rename(&mut rename);
            }
            match node {
                Node::Load { access, .. } => to_parameter(access),
                Node::Scalar(symbol, _) => *symbol = rename(*symbol),
                Node::Fold(fold) => {
                    fold.sizes.iter_mut().for_each(|size| *size = size.rename(&mut rename));
                    fold.location = Location::UNKNOWN;
                }
                _ => {}
            }
        });
        let kernel = Kernel { tensor: Tensor { shape, formula }, target, schedule };
        Self { kernel, addresses: addresses.into_iter().collect(), symbols: symbols.into_iter().collect(), location }
    }

    pub(crate) fn buffers(&self) -> impl Iterator<Item = Buffer> {
        self.addresses.iter().map(|&(buffer, _)| buffer)
    }
}
