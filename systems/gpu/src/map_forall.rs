//! Running the iterations of `scf.forall` on the blocks and threads that its `mapping` names.

use tessir_core_dialects::affine::composed_folded_apply;
use tessir_core_dialects::arith::{AndIOp, CmpIOp, CmpIPredicate, ConstantOp};
use tessir_core_dialects::regions::inline_yielding;
use tessir_core_dialects::scf::{ForallOp, IfOp};
use tessir_core_dialects::{memref, mixed};
use tessir_engine::arena::ValueList;
use tessir_engine::interfaces::EffectKind;
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;
use tessir_gpu_dialects::gpu::{BarrierOp, BlockIdOp, Dimension, LaunchOp, Level, ThreadIdOp, mapping_of};

const MOST_BLOCKS: [i64; 3] = [i32::MAX as i64, 65535, 65535];
const MOST_THREADS: [i64; 3] = [1024, 1024, 64];
const MOST_THREADS_IN_ALL: i64 = 1024;
const WARPS_IN_GROUP: i64 = 4;
/// The number of the mapping ID `linear_dim_0`.
const FIRST_LINEAR: usize = 3;

/// How the iterations of one loop are spread.
struct Spread {
    op: ForallOp,
    level: Level,
    /// Whether the processors are numbered in one row, and not along x, y and z.
    is_linear: bool,
    /// The number of iterations along each dimension of the mapping, the fastest first.
    sizes: Vec<i64>,
    /// For each counter, its dimension.
    dims: Vec<usize>,
}

impl Spread {
    fn of(ir: &Body, op: ForallOp) -> Result<Self, String> {
        let entries = op.mapping(ir).filter(|list| !list.is_empty()).ok_or("an 'scf.forall' has no mapping")?;
        let named: Option<Vec<_>> = entries.iter().map(|&entry| mapping_of(ir, entry)).collect();
        let named = named.ok_or("a mapping must name only blocks, warpgroups, warps, threads or lanes")?;
        let level = named[0].0;
        let ids: Vec<usize> = named.iter().map(|entry| entry.1.bits() as usize).collect();
        let is_linear = ids[0] >= FIRST_LINEAR;
        if named.iter().any(|entry| entry.0 != level) || ids.iter().any(|&id| (id >= FIRST_LINEAR) != is_linear) {
            return Err("a mapping mixes kinds of processor, or linear dimensions with x, y and z".into());
        }
        if ids.iter().collect::<HashSet<_>>().len() < ids.len() || level == Level::Lane && !is_linear {
            return Err("a mapping names a dimension twice, or names lanes by x, y or z".into());
        }
        if !op.outputs(ir).is_empty() {
            return Err("an 'scf.forall' has shared outputs; bufferize it first".into());
        }
        let [lower, upper, steps] = op.bounds(ir);
        let dims: Vec<usize> = ids.iter().map(|id| id - if is_linear { FIRST_LINEAR } else { 0 }).collect();
        let mut sizes = vec![1; if is_linear { dims.iter().max().map_or(0, |last| last + 1) } else { 3 }];
        for (counter, &dim) in dims.iter().enumerate() {
            let is_normal = lower[counter].as_i64(ir) == Some(0) && steps[counter].as_i64(ir) == Some(1);
            let size = upper[counter].as_i64(ir).filter(|&size| is_normal && size > 0);
            sizes[dim] = size.ok_or("an 'scf.forall' must count from 0 to a positive constant in steps of 1")?;
        }
        Ok(Self { op, level, is_linear, sizes, dims })
    }

    /// How many of the smallest processors one of this level has.
    fn width(&self, warp_size: i64) -> i64 {
        match self.level {
            Level::Warpgroup => warp_size * WARPS_IN_GROUP,
            Level::Warp => warp_size,
            _ => 1,
        }
    }

    /// The bounds that the numbers of the processors which take part are below, each with how many there are.
    fn limits(&self, available: [i64; 3], warp_size: i64) -> Vec<(i64, i64)> {
        let width = self.width(warp_size);
        if !self.is_linear {
            let needed = |dim: usize| self.sizes[dim].saturating_mul(if dim == 0 { width } else { 1 });
            return (0..3).map(|dim| (needed(dim), available[dim])).collect();
        }
        let all = available.iter().product();
        let needed = self.sizes.iter().fold(width, |total, &size| total.saturating_mul(size));
        vec![(needed, if self.level == Level::Lane { warp_size.min(all) } else { all })]
    }

    fn check(&self, available: [i64; 3], warp_size: i64) -> Result<(), String> {
        match self.limits(available, warp_size).into_iter().find(|(needed, there)| needed > there) {
            Some((needed, there)) => Err(format!("an 'scf.forall' needs {needed} processors where there are {there}")),
            None => Ok(()),
        }
    }

    /// Replaces the loop by its body, under a test where some processors have no iteration.
    fn apply(&self, b: &mut Builder<'_>, available: [i64; 3], warp_size: i64) {
        let id = |(dim, size): (Dimension, i64)| match (size, self.level) {
            (1, _) => mixed::index(b, 0),
            (_, Level::Block) => BlockIdOp::emit(b, dim).into(),
            _ => ThreadIdOp::emit(b, dim).into(),
        };
        let ids: Vec<FoldResult> = Dimension::ALL.into_iter().zip(available).map(id).collect();
        let build = |b: &mut Builder<'_>, expr: AffineExpr| {
            let entry = composed_folded_apply(b, &AffineMap::new(0, 3, [expr]), &ids);
            mixed::to_value(b, entry)
        };
        let [x, y, z] = [0, 1, 2].map(AffineExpr::symbol);
        let mut numbers = vec![x.clone(), y.clone(), z.clone()];
        if self.is_linear {
            let linear = x + y * available[0] + z * (available[0] * available[1]);
            numbers = vec![if self.level == Level::Lane { linear.modulo(warp_size) } else { linear }];
        }
        let first = numbers[0].floor_div(self.width(warp_size));
        let counter = |&dim: &usize| {
            let digit = first.floor_div(self.sizes[..dim].iter().product::<i64>());
            let expr = match (self.is_linear, dim) {
                (true, _) if dim + 1 == self.sizes.len() => digit,
                (true, _) => digit.modulo(self.sizes[dim]),
                (false, 0) => digit,
                (false, _) => numbers[dim].clone(),
            };
            build(b, expr)
        };
        let counters: ValueList = self.dims.iter().map(counter).collect();
        let mut guard = None;
        for (number, (needed, there)) in numbers.iter().zip(self.limits(available, warp_size)) {
            if needed < there {
                let number = build(b, number.clone());
                let limit = ConstantOp::index(b, needed);
                let takes_part = CmpIOp::emit(b, number, limit, CmpIPredicate::Ult);
                guard = Some(guard.map_or(takes_part, |earlier| AndIOp::emit(b, earlier, takes_part)));
            }
        }
        let guarded = guard.map(|guard| IfOp::with_then(b, guard, |_| {}).then_block(b));
        let position = guarded.map_or(b.position, |block| Position::start(b, block));
        let body = self.op.body_block(b);
        inline_yielding(b, body, position, &counters);
        b.erase(*self.op);
    }
}

fn three(sizes: &[i64], most: [i64; 3], what: &str) -> Result<[i64; 3], String> {
    let sizes: [i64; 3] = sizes.try_into().map_err(|_| format!("it needs three numbers of {what}"))?;
    let is_possible = sizes.iter().zip(most).all(|(size, most)| (1..=most).contains(size));
    is_possible.then_some(sizes).ok_or_else(|| format!("{sizes:?} {what} are outside a GPU's limits of {most:?}"))
}

fn set_sizes(cx: &Context, ir: &mut Body, launch: LaunchOp, first_group: usize, sizes: [i64; 3]) {
    let b = &mut Builder::before(cx, ir, *launch);
    for (group, size) in (first_group..).zip(sizes) {
        let size = ConstantOp::index(b, size);
        b.set_operand_group(*launch, group, &[size]);
    }
}

/// Spreads the iterations of `op` over the blocks of `launch`, which holds it, or else of a new launch. The grid has
/// the sizes `grid`, or if that is empty those of the loop.
///
/// # Errors
/// Unless the loop is mapped to blocks, has constant bounds and no results, and fits the grid.
pub fn map_to_blocks(
    cx: &Context,
    ir: &mut Body,
    op: ForallOp,
    launch: Option<LaunchOp>,
    grid: &[i64],
) -> Result<LaunchOp, String> {
    let spread = Spread::of(ir, op)?;
    if spread.level != Level::Block {
        return Err("its outermost 'scf.forall' is not mapped to blocks".into());
    }
    let mut own = spread.sizes.clone();
    if own.len() > 3 {
        own = vec![own.iter().fold(1, |total, &size| size.saturating_mul(total))];
    }
    own.resize(3, 1);
    let grid = three(if grid.is_empty() { &own } else { grid }, MOST_BLOCKS, "blocks")?;
    spread.check(grid, 1)?;
    if let Some(launch) = launch {
        check_repeatable(ir, launch, launch.grid_size(ir), grid, &[*op])?;
    }
    let launch = launch.unwrap_or_else(|| {
        let b = &mut Builder::before(cx, ir, *op);
        let one = ConstantOp::index(b, 1);
        let launch = LaunchOp::with_body(b, [one; 6]);
        let start = Position::start(b, launch.body_region(b).entry(b).expect("a new launch has a block"));
        b.move_op(*op, start);
        launch
    });
    spread.apply(&mut Builder::before(cx, ir, *op), grid, 1);
    set_sizes(cx, ir, launch, LaunchOp::GRID_SIZE_X, grid);
    Ok(launch)
}

/// Each processor runs what is outside the `loops`. So where a launch gets more than its one, that must write nothing.
fn check_repeatable(ir: &Body, launch: LaunchOp, old: [Value; 3], new: [i64; 3], loops: &[Op]) -> Result<(), String> {
    if new == [1; 3] || old.iter().any(|size| size.constant_i64(ir) != Some(1)) {
        return Ok(());
    }
    let inside: HashSet<Op> = loops.iter().flat_map(|op| op.walk(ir)).collect();
    for op in launch.body_region(ir).walk(ir).filter(|op| !inside.contains(op)) {
        let mut writes = false;
        let is_private = |memref: Value| memref.defined_by::<memref::AllocaOp>(ir).is_some();
        op.own_effects(ir, &mut |effect| {
            writes |= effect.kind == EffectKind::Write && !effect.value.is_some_and(is_private)
        });
        if writes {
            return Err(format!("every processor would repeat the '{}' that is outside the mapped loops", op.name(ir)));
        }
    }
    Ok(())
}

/// Gives `launch` blocks of the sizes `block`, and spreads each `scf.forall` in it over their threads. With
/// `synchronizes`, a barrier follows each.
///
/// # Errors
/// Unless each loop is mapped to threads or groups of them, has constant bounds and no results, and fits a block.
pub fn map_to_threads(
    cx: &Context,
    ir: &mut Body,
    launch: LaunchOp,
    block: &[i64],
    warp_size: i64,
    synchronizes: bool,
) -> Result<(), String> {
    let block = three(block, MOST_THREADS, "threads")?;
    if block.iter().product::<i64>() > MOST_THREADS_IN_ALL || !(1..=MOST_THREADS_IN_ALL).contains(&warp_size) {
        return Err(format!("a block, and so a warp, has from 1 to {MOST_THREADS_IN_ALL} threads"));
    }
    let loops: Vec<Op> = launch.body_region(ir).walk_post_order(ir).filter(|op| op.is::<ForallOp>(ir)).collect();
    let spreads: Vec<Spread> = loops.iter().map(|&op| Spread::of(ir, ForallOp::wrap(op))).collect::<Result<_, _>>()?;
    for spread in &spreads {
        let mut around = spread.op.ancestors(ir).take_while(|&outer| outer != *launch);
        let outer = around.find_map(|outer| spreads.iter().find(|other| *other.op == outer));
        let are_lanes_of_warp = |outer: &Spread| outer.level == Level::Warp && spread.level == Level::Lane;
        if spread.level == Level::Block || outer.is_some_and(|outer| synchronizes || !are_lanes_of_warp(outer)) {
            return Err("an 'scf.forall' is mapped to blocks, or is inside another that has its threads".into());
        }
        spread.check(block, warp_size)?;
    }
    check_repeatable(ir, launch, launch.block_size(ir), block, &loops)?;
    for spread in spreads {
        let after = Position::after(ir, *spread.op);
        let b = &mut Builder::before(cx, ir, *spread.op);
        if synchronizes {
            BarrierOp::build(&mut b.at(after));
        }
        spread.apply(b, block, warp_size);
    }
    set_sizes(cx, ir, launch, LaunchOp::BLOCK_SIZE_X, block);
    Ok(())
}
