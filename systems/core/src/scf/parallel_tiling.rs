//! `--scf-parallel-loop-tiling`.

use tessir_core_dialects::affine::{self, MinOp};
use tessir_core_dialects::arith::*;
use tessir_core_dialects::scf::{self, IfOp, ParallelOp, ReduceOp};
use tessir_engine::arena::ValueList;
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::pass::{OptionValue, PassOption};
use tessir_engine::*;

use crate::affine::loops::decline;

/// Splits each innermost `scf.parallel` into a loop over tiles and one within a tile.
pub static SCF_PARALLEL_LOOP_TILING: PassDef =
    PassDef::per_body("scf-parallel-loop-tiling", "Tile the innermost scf.parallel loops", run)
        .options(&[&GUARDS, &SIZES])
        .builds(&[&affine::DIALECT, &scf::DIALECT]);

static GUARDS: PassOption<bool> =
    PassOption::new("no-min-max-bounds", "false", "Give all tiles the full size, and test each iteration");
static SIZES: PassOption<Vec<Size>> =
    PassOption::new("parallel-loop-tile-sizes", "", "The tile size of each counter; 1 for those left out");

struct Size(u32);

impl OptionValue for Size {
    fn parse(text: &str) -> Result<Self, String> {
        text.parse().ok().filter(|&size| size > 0).map(Self).ok_or_else(|| "a list of positive whole numbers".into())
    }
}

fn run(pass: &mut BodyContext<'_>) -> Result {
    let ir = &*pass.ir;
    let loops: Vec<ParallelOp> = ir.walk().filter_map(|op| op.cast(ir)).collect();
    let outer: HashSet<Op> =
        loops.iter().filter_map(|op| op.ancestors(ir).find(|op| op.is::<ParallelOp>(ir))).collect();
    let sizes: Vec<i64> = pass.option(&SIZES).iter().map(|size| size.0.into()).collect();
    let guards = *pass.option(&GUARDS);
    for op in loops.into_iter().filter(|op| !outer.contains(op)) {
        if op.inits(pass.ir).is_empty() {
            tile(&mut Builder::before(pass.cx(), pass.ir, *op), op, &sizes, guards);
        } else {
            decline(pass, *op, "is not tiled: it has reductions");
        }
    }
    Ok(())
}

fn tile(b: &mut Builder<'_>, op: ParallelOp, sizes: &[i64], guards: bool) {
    let [lower, upper, steps] = [op.lower_bounds(b), op.upper_bounds(b), op.steps(b)].map(|list| list.to_list());
    let size = |dim: usize| sizes.get(dim).copied().unwrap_or(1);
    let zero = ConstantOp::index(b, 0);
    let factors: ValueList = (0..steps.len()).map(|dim| ConstantOp::index(b, size(dim))).collect();
    let strides: ValueList = steps.iter().zip(factors).map(|(&step, factor)| MulIOp::emit(b, step, factor)).collect();
    let outer = ParallelOp::build(b, &[], &lower, &upper, &strides, &[]);
    let tiles = b.add_entry_block(*outer, 0);
    let end = ReduceOp::build(&mut b.at(Position::End(tiles)), &[], 0);
    b.position = Position::Before(*end);
    let starts = tiles.args(b).to_list();
    let is_ragged = |ir: &Body, dim: usize| {
        let [first, last, step] = [&lower, &upper, &steps].map(|list| list[dim].constant_i64(ir));
        let trips = || Some(last?.checked_sub(first?)?.unsigned_abs().div_ceil(u64::try_from(step?).ok()?.max(1)));
        !trips().is_some_and(|trips| trips.is_multiple_of(size(dim).unsigned_abs()))
    };
    let least = AffineMap::new(3, 0, [AffineExpr::dim(0), AffineExpr::dim(1) - AffineExpr::dim(2)]);
    let extent = |dim: usize| match is_ragged(b, dim) && !guards {
        true => MinOp::emit(b, &[strides[dim], upper[dim], starts[dim]], &least),
        false => strides[dim],
    };
    let extents: ValueList = (0..steps.len()).map(extent).collect();
    b.move_op(*op, Position::Before(*end));
    b.set_operand_group(*op, ParallelOp::LOWER_BOUNDS, &vec![zero; steps.len()]);
    b.set_operand_group(*op, ParallelOp::UPPER_BOUNDS, &extents);
    let body = op.body_block(b);
    let work: Vec<Op> = body.ops(b).filter(|inner| inner.next(b).is_some()).collect();
    b.position = Position::start(b, body);
    let mut is_inside = None;
    for (dim, &start) in starts.iter().enumerate() {
        let offset = body.arg(b, dim);
        let sum = AddIOp::build(b, offset, start);
        let counter = sum.result(b);
        b.replace_uses_if(offset, counter, |_, operand| operand.op != *sum);
        if guards && is_ragged(b, dim) {
            let fits = CmpIOp::emit(b, counter, upper[dim], CmpIPredicate::Slt);
            is_inside = Some(is_inside.map_or(fits, |others| AndIOp::emit(b, others, fits)));
        }
    }
    if let Some(is_inside) = is_inside {
        let test = IfOp::with_then(b, is_inside, |_| {});
        let position = Position::start(b, test.then_block(b));
        work.into_iter().for_each(|inner| b.move_op(inner, position));
    }
}
