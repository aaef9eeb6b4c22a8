//! Builds the loops that visit tiles, and gathers the tiles' results.

use smallvec::SmallVec;
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_core_dialects::scf::{ForOp, ForallOp, InParallelOp};
use tessir_engine::arena::{TypeList, ValueList};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;
use tessir_tensor_dialects::tensor::{InsertSliceOp, ParallelInsertSliceOp};

use super::index::{clamped, compute, is_permutation, least};
use super::{Refusable, Tile, Tiled};

/// No op is tiled into more loops than this.
const MOST_LOOPS: usize = 256;

/// What the amounts of [`TileOptions`] count.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Division {
    /// The iterations of a tile. The new counter steps from one tile's start to the next.
    #[default]
    Steps,
    /// The iterations of a tile. The new counter numbers the tiles.
    Sizes,
    /// The tiles, which the new counter numbers.
    Threads,
}

/// The op that visits the tiles.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub enum Nest {
    /// An `scf.for` for each loop that is cut.
    #[default]
    For,
    /// One `scf.forall`, with a mapping unless that is empty.
    Forall(Vec<Attr>),
}

/// How to cut an op into tiles.
#[derive(Clone, Default, Debug)]
pub struct TileOptions {
    /// An amount for each loop. A loop with 0, or with none, stays whole.
    pub amounts: MixedList,
    /// What they count.
    pub division: Division,
    /// The op's loops in the order of the new ones, outermost first. Those that it leaves out follow in order.
    pub interchange: Vec<i64>,
    /// The op that visits the tiles.
    pub nest: Nest,
}

/// A loop of the op that gets a new loop around it.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    /// Its position among the op's loops.
    pub dim: usize,
    pub amount: FoldResult,
}

impl TileOptions {
    /// Tiles of `sizes`, visited by `scf.for`.
    pub fn sizes(cx: &Context, sizes: &[i64]) -> Self {
        Self { amounts: sizes.iter().map(|&size| mixed::index(cx, size)).collect(), ..Self::default() }
    }

    /// The new loops around an op with `rank` loops, outermost first.
    pub(super) fn cuts(&self, ir: &Body, rank: usize) -> Refusable<Vec<Cut>> {
        if self.amounts.len() > rank {
            return Err(format!("it has {rank} loops, but there are {} sizes", self.amounts.len()));
        }
        if let Some(amount) = self.amounts.iter().find_map(|amount| amount.as_i64(ir).filter(|&amount| amount < 0)) {
            return Err(format!("it cannot be divided by the negative amount {amount}"));
        }
        if self.interchange.len() > rank || !is_permutation(&self.interchange) {
            return Err(format!("the interchange is no permutation of at most {rank} loops"));
        }
        let mut amounts = self.amounts.clone();
        mixed::fold_constants(ir, &mut amounts, |_| true);
        let order = self.interchange.iter().map(|&dim| dim as usize).chain(self.interchange.len()..rank);
        let cut = |dim: usize| Some(Cut { dim, amount: *amounts.get(dim)? });
        let cuts: Vec<Cut> = order.filter_map(cut).filter(|cut| cut.amount.as_i64(ir) != Some(0)).collect();
        match &self.nest {
            Nest::Forall(mapping)
                if !mapping.is_empty() && !(0..2).any(|masks| mapping.len() == cuts.len() + masks) =>
            {
                Err(format!("it gets {} new loops, but the mapping has {}", cuts.len(), mapping.len()))
            }
            _ if cuts.len() > MOST_LOOPS => Err(format!("it would get more than {MOST_LOOPS} loops around it")),
            _ => Ok(cuts),
        }
    }
}

/// The loops that have been built, around the ops of one tile.
pub(super) struct Built {
    pub tiled: Tiled,
    pub loops: Vec<Op>,
    /// The whole results.
    pub results: ValueList,
}

/// One tile, as the innermost loop sees it.
pub(super) struct Visit<'a> {
    pub tile: &'a Tile,
    /// The counter for each cut.
    pub counters: &'a [Value],
    /// The tensors that the results are gathered in.
    pub dests: &'a [Value],
}

/// Builds the loops of `cuts` over `extents`, which start from `dests`. `body` builds one tile.
pub(super) fn build_nest(
    b: &mut Builder<'_>,
    options: &TileOptions,
    cuts: &[Cut],
    extents: &[FoldResult],
    dests: &[Value],
    body: impl FnOnce(&mut Builder<'_>, Visit<'_>) -> Refusable<Tiled>,
) -> Refusable<Built> {
    let one = mixed::index(b, 1);
    let mut sizes = MixedList::new();
    let mut bounds: [MixedList; 3] = Default::default();
    for &Cut { dim, amount } in cuts {
        let mut quotient = || compute(b, [extents[dim], amount], |[extent, amount]| extent.ceil_div(amount));
        let (size, end, step) = match options.division {
            Division::Steps => (amount, extents[dim], amount),
            Division::Sizes => (amount, quotient(), one),
            Division::Threads => (quotient(), amount, one),
        };
        sizes.push(size);
        bounds.iter_mut().zip([mixed::index(b, 0), end, step]).for_each(|(list, bound)| list.push(bound));
    }
    let b = &mut b.at(b.position);
    let (loops, counters, inner_dests) = match &options.nest {
        Nest::Forall(mapping) if !cuts.is_empty() => open_forall(b, &bounds, dests, mapping),
        _ => open_for_loops(b, &bounds, dests),
    };
    let mut tile = Tile::whole(b, extents.into());
    for ((cut, &size), &counter) in cuts.iter().zip(&sizes).zip(&counters) {
        narrow(b, &mut tile, *cut, size, counter, options.division);
    }
    let tiled = body(b, Visit { tile: &tile, counters: &counters, dests: &inner_dests })?;
    let mut results = match loops.first().and_then(|first| first.cast::<ForallOp>(b)) {
        Some(forall) => {
            combine(b, forall, &tiled, &inner_dests);
            ValueList::new()
        }
        None => insert_tiles(b, &tiled, &inner_dests),
    };
    for &op in loops.iter().rev() {
        if let Some(op) = op.cast::<ForOp>(b) {
            let end = *op.yield_op(b);
            b.set_operands(end, &results);
        }
        results = op.results(b).to_list();
    }
    Ok(Built { tiled, loops, results })
}

/// Limits `tile` to the one that `counter` stands for, of at most `size` iterations.
fn narrow(b: &mut Builder<'_>, tile: &mut Tile, cut: Cut, size: FoldResult, counter: Value, division: Division) {
    let extent = tile.sizes[cut.dim];
    let known = extent.as_i64(b).zip(size.as_i64(b));
    let threads = cut.amount.as_i64(b).filter(|_| division == Division::Threads);
    let may_be_empty = division == Division::Threads
        && threads != Some(1)
        && known.zip(threads).is_none_or(|((extent, size), threads)| size.saturating_mul(threads - 1) >= extent);
    if threads == Some(1) || !may_be_empty && (size == extent || known.is_some_and(|(extent, size)| size >= extent)) {
        return;
    }
    let offset = match division {
        Division::Steps => counter.into(),
        _ => compute(b, [counter.into(), size], |[counter, size]| counter * size),
    };
    let is_full =
        !may_be_empty && (size.as_i64(b) == Some(1) || known.is_some_and(|(extent, size)| extent % size == 0));
    let mut size = match is_full {
        true => size,
        false => least(b, [offset, extent, size], |[offset, extent, size]| [extent - offset, size]),
    };
    if may_be_empty {
        size = clamped(b, [size], |[size]| size);
    }
    tile.offsets[cut.dim] = offset;
    tile.sizes[cut.dim] = size;
    tile.may_be_empty |= may_be_empty;
}

/// The loops, their counters, and what stands for the destinations inside.
type Opened = (Vec<Op>, ValueList, ValueList);

fn open_for_loops(b: &mut Builder<'_>, bounds: &[MixedList; 3], dests: &[Value]) -> Opened {
    let types: TypeList = dests.iter().map(|dest| dest.ty(b)).collect();
    let [starts, ends, steps] = bounds.each_ref().map(|list| mixed::to_values(b, list));
    let mut dests = ValueList::from_slice(dests);
    let mut loops = Vec::new();
    let mut counters = ValueList::new();
    for level in 0..ends.len() {
        let op = ForOp::build(b, &types, starts[level], ends[level], steps[level], &dests);
        b.position = b.open_region(*op, 0);
        dests = op.iter_args(b).to_list();
        counters.push(op.induction_var(b));
        loops.push(*op);
    }
    (loops, counters, dests)
}

fn open_forall(b: &mut Builder<'_>, bounds: &[MixedList; 3], dests: &[Value], mapping: &[Attr]) -> Opened {
    let rank = bounds[0].len();
    let types: TypeList = dests.iter().map(|dest| dest.ty(b)).collect();
    let [starts, ends, steps] = bounds.each_ref().map(|list| mixed::split(b, list));
    let op = ForallOp::build(b, &types, &starts.1, &ends.1, &steps.1, dests, &starts.0, &ends.0, &steps.0);
    if !mapping.is_empty() {
        op.set_mapping(b, Some(mapping));
    }
    let arguments: SmallVec<[Type; 8]> = std::iter::repeat_n(Type::INDEX, rank).chain(types).collect();
    let region = op.body_region(b);
    let block = b.append_block(region, &arguments);
    b.position = Position::End(block);
    let end = InParallelOp::build(b);
    let region = end.body_region(b);
    b.append_block(region, &[]);
    b.position = Position::Before(*end);
    (vec![*op], block.args(b).slice(..rank).to_list(), block.args(b).slice(rank..).to_list())
}

/// Has `forall` write each value of `tiled` to its place in the shared output among `dests`.
pub(super) fn combine(b: &mut Builder<'_>, forall: ForallOp, tiled: &Tiled, dests: &[Value]) {
    let end = forall.body_block(b).last(b).expect("a loop has a terminator");
    let block = end.region(b, 0).entry(b).expect("the terminator has a block");
    let b = &mut b.at(Position::End(block));
    for ((&value, place), &dest) in tiled.values.iter().zip(&tiled.places).zip(dests) {
        let slice = place.slice(b);
        ParallelInsertSliceOp::with_slice(b, value, dest, &slice);
    }
}

/// Builds `dests` with each value of `tiled` in its place.
pub(super) fn insert_tiles(b: &mut Builder<'_>, tiled: &Tiled, dests: &[Value]) -> ValueList {
    let insert = |((&value, place), &dest): ((&Value, &Tile), &Value)| {
        let slice = place.slice(b);
        InsertSliceOp::with_slice(b, value, dest, &slice).result(b)
    };
    tiled.values.iter().zip(&tiled.places).zip(dests).map(insert).collect()
}
