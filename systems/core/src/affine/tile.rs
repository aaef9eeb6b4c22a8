//! `--affine-loop-tile`.

use tessir_core_dialects::affine::{self, ForOp, IfOp, ValueMap};
use tessir_engine::arena::ValueList;
use tessir_engine::math::{AffineMap, Constraint, IntegerSet};
use tessir_engine::pass::{OptionValue, PassOption};
use tessir_engine::*;

use super::alias::Arguments;
use super::dependence::{Obstacle, check_permutable};
use super::loops::{Trips, bounds, counter, has_headroom, is_on_code, perfect_nest, shifted, simplified};
use super::tile_sizes::{self, DEFAULT_SIZE};
use super::touch::Aliasing;

/// Tiles the outermost perfect nests of `affine.for`, where that is known to keep their meaning.
pub static AFFINE_LOOP_TILE: PassDef = PassDef::per_body("affine-loop-tile", "Tile nests of affine loops", run)
    .options(&[&CACHE_SIZE, &SEPARATE, &TILE_SIZE, &TILE_SIZES])
    .builds(&[&affine::DIALECT])
    .brings(crate::bounds::extensions);

static CACHE_SIZE: PassOption<u64> =
    PassOption::new("cache-size", "512", "The cache to choose tile sizes for, in KiB, if none are given");
static SEPARATE: PassOption<bool> = PassOption::new("separate", "false", "Give full tiles loops of their own");
static TILE_SIZE: PassOption<u32> = PassOption::new("tile-size", "0", "The tile size of every loop; 0 for none");
static TILE_SIZES: PassOption<Vec<Size>> =
    PassOption::new("tile-sizes", "", "The tile sizes from the outermost loop on, unless `tile-size` is set");

/// A deeper nest is left alone, which bounds the cost of each check.
const MAX_DEPTH: usize = 64;

struct Size(u32);

impl OptionValue for Size {
    fn parse(text: &str) -> Result<Self, String> {
        text.parse().ok().filter(|&size| size > 0).map(Self).ok_or_else(|| "a list of positive whole numbers".into())
    }
}

/// Why a nest is not tiled.
enum Refusal {
    TooDeep,
    CarriesValues,
    NotRectangular,
    Overflow,
    Order(Obstacle),
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::TooDeep => write!(f, "the nest has more than {MAX_DEPTH} loops"),
            Self::CarriesValues => f.write_str("a loop of the nest carries values"),
            Self::NotRectangular => f.write_str("a bound in the nest depends on another loop's counter"),
            Self::Overflow => f.write_str("the bounds or the step of a tile could overflow"),
            Self::Order(obstacle) => obstacle.fmt(f),
        }
    }
}

fn run(pass: &mut BodyContext<'_>) -> Result {
    if !is_on_code(pass) {
        return Ok(());
    }
    let ir = &*pass.ir;
    let roots: Vec<ForOp> = ir.roots().flat_map(|region| region.ops(ir)).filter_map(|op| op.cast(ir)).collect();
    let separates = *pass.option(&SEPARATE);
    for root in roots {
        match plan(pass, root) {
            Ok(levels) => {
                let b = &mut Builder::before(pass.cx(), pass.ir, *root);
                let starts = tile(b, &levels);
                if separates {
                    separate_full_tiles(b, &levels, &starts);
                }
            }
            Err(refusal) => {
                let remark = root.remark(pass.ir, format_args!("is not tiled: {refusal}"));
                pass.report(remark);
            }
        }
    }
    Ok(())
}

fn plan(pass: &BodyContext<'_>, root: ForOp) -> Result<Vec<Level>, Refusal> {
    let ir = &*pass.ir;
    let nest = rectangular_nest(ir, root)?;
    let sizes = match (*pass.option(&TILE_SIZE), &pass.option(&TILE_SIZES)[..]) {
        (0, []) => tile_sizes::for_cache(ir, &nest, pass.option(&CACHE_SIZE).saturating_mul(1024)),
        (0, sizes) => {
            (0..nest.len()).map(|depth| sizes.get(depth).map_or(DEFAULT_SIZE, |size| size.0.into())).collect()
        }
        (size, _) => vec![size.into(); nest.len()],
    };
    let levels: Option<Vec<Level>> = nest.iter().zip(&sizes).map(|(&op, &size)| Level::plan(ir, op, size)).collect();
    let levels = levels.ok_or(Refusal::Overflow)?;
    let keeps_order = sizes[..nest.len() - 1].iter().all(|&size| size == 1);
    if !keeps_order {
        check_permutable(ir, &nest, &Aliasing::new(Arguments::of(pass))).map_err(Refusal::Order)?;
    }
    Ok(levels)
}

/// The loops from `root` on that each hold only the next, if they carry no values and no bound depends on a counter.
fn rectangular_nest(ir: &Body, root: ForOp) -> Result<Vec<ForOp>, Refusal> {
    let nest: Vec<ForOp> = perfect_nest(ir, root).take(MAX_DEPTH + 1).collect();
    let is_counter = |value| nest.iter().any(|&op| counter(op, ir) == value);
    if nest.len() > MAX_DEPTH {
        Err(Refusal::TooDeep)
    } else if nest.iter().any(|op| !op.inits(ir).is_empty()) {
        Err(Refusal::CarriesValues)
    } else if nest.iter().any(|op| op.operands(ir).any(is_counter)) {
        Err(Refusal::NotRectangular)
    } else {
        Ok(nest)
    }
}

/// How one loop is split into a loop over tiles and one within a tile.
struct Level {
    op: ForOp,
    bounds: [ValueMap; 2],
    /// The step from tile to tile.
    stride: i64,
    /// How far the loop within a tile goes.
    extent: i64,
    /// Whether the last tile may end before that.
    is_ragged: bool,
}

impl Level {
    /// `None` if a counter could overflow.
    fn plan(ir: &Body, op: ForOp, size: i64) -> Option<Self> {
        let step = op.step(ir);
        let bounds = bounds(op, ir);
        let trips = Trips::of(op, ir);
        let stride =
            step.checked_mul(size).filter(|&stride| stride > 0 && has_headroom(&AffineMap::constant(stride)))?;
        bounds.iter().all(|bound| has_headroom(&simplified(bound, ir, *op).map)).then_some(())?;
        let (extent, is_ragged) = match trips.as_ref().and_then(Trips::constant) {
            Some(count) if count < size => (count * step, false),
            _ => (stride, size > 1 && !trips.is_some_and(|trips| trips.is_multiple_of(size))),
        };
        Some(Self { op, bounds, stride, extent, is_ragged })
    }

    /// The end of the tile that begins at `start`, and then the loop's own upper bounds.
    fn ends(&self, start: Value) -> ValueMap {
        let both = self.bounds[1].concat(&shifted(start, self.extent));
        let mut results = both.map.results().to_vec();
        results.rotate_right(1);
        both.with_results(results)
    }
}

/// Wraps the nest in loops over the tiles, whose counters it returns, and confines it to one tile.
fn tile(b: &mut Builder<'_>, levels: &[Level]) -> ValueList {
    let mut starts = ValueList::new();
    for level in levels {
        let [lower, upper] = &level.bounds;
        let outer = ForOp::build(b, &[], &lower.operands, &upper.operands, &[], &lower.map, &upper.map, level.stride);
        b.position = b.open_region(*outer, 0);
        let start = counter(outer, b);
        level.op.set_bound(b, false, &shifted(start, 0));
        level.op.set_bound(b, true, &if level.is_ragged { level.ends(start) } else { shifted(start, level.extent) });
        starts.push(start);
    }
    let innermost = b.position;
    b.move_op(*levels[0].op, innermost);
    starts
}

/// Puts the loops within a tile under a test for a full tile, for which a copy of them has no minimum to take.
fn separate_full_tiles(b: &mut Builder<'_>, levels: &[Level], starts: &[Value]) -> Option<()> {
    let root = *levels[0].op;
    let ragged = levels.iter().zip(starts).filter(|(level, _)| level.is_ragged);
    let room = |(level, &start): (&Level, &Value)| {
        let ends = level.ends(start);
        ends.with_results(ends.map.results()[1..].iter().map(|end| end - &ends.map.results()[0]))
    };
    let ValueMap { map, operands } =
        simplified(&ragged.clone().map(room).reduce(|all, one| all.concat(&one))?, b, root);
    let constraints = map.results().iter().map(|expr| Constraint { expr: expr.clone(), is_equality: false });
    let test = IfOp::build(b, &[], &operands, &IntegerSet::new(map.num_dims(), map.num_symbols(), constraints));
    let [full, partial] = [0, 1].map(|region| b.open_region(*test, region));
    let mut mapping = Mapping::default();
    b.clone_op(root, full, &mut mapping);
    b.move_op(root, partial);
    for (level, &start) in ragged {
        let copy = ForOp::wrap(mapping.op(*level.op).expect("the whole nest was copied"));
        copy.set_bound(b, true, &shifted(start, level.extent));
    }
    Some(())
}
