//! The ops that tile and fuse.

use tessir_core_dialects::arith::{ConstantOp, MulIOp};
use tessir_core_dialects::mixed::{self, DYNAMIC_INDEX_LIST, MixedList};
use tessir_core_dialects::scf::DeviceMapping;
use tessir_engine::arena::Values;
use tessir_engine::interned::AttrKind;
use tessir_engine::{DYNAMIC, Diagnostic, HashSet, Severity, property};
use tessir_tensor_systems::tiling::{self, Division, Nest, Refusable, TileOptions, TiledNest, TiledReduction};
use tessir_vector_dialects::vector::VectorScaleOp;

use super::sizes::{SizeLists, verify_list};
use super::structured;
use super::syntax::{ONE_TO_ONE, PACKED_OR_LIST};
use crate::prelude::*;
use crate::scalable::{BoolArray, SCALABLE_LIST};

/// A property that is an array of attributes such as `#gpu.thread<x>`.
pub enum Mapping {}

property!(Mapping => &'a [Attr], "an array of device mappings",
    |cx, attr| attr.as_array(cx).filter(|items| {
        items.iter().all(|item| matches!(item.kind(cx), AttrKind::Dialect(..) | AttrKind::Opaque(..)))
    }),
    Attr::array, syntax(|p| p.at(tessir_engine::text::TokenKind::LSquare), |p| p.attr(), |p, attr| p.attr(attr)));

ops! { DIALECT = "transform";
    /// Tiles each op, with an `scf.for` for each size that is not 0.
    "structured.tile_using_for" TileUsingForOp(target: OP_HANDLE, dynamic_sizes: [OP_HANDLE_OR_PARAM])
        {static_sizes?: I64Array = &[][..], interchange?: I64Array = &[][..], scalable_sizes?: BoolArray}
        -> (tiled_linalg_op: OP_HANDLE, loops: [OP_HANDLE])
        "$target `tile_sizes` custom<ScalableList>($dynamic_sizes, $static_sizes, $scalable_sizes) \
         (`interchange` `=` $interchange^)? attr-dict `:` functional-type(operands, results)",
        verify = verify_for, effects = [Free(target), Write],
        names = declared_names, implements = [apply!(tile_using_for)];

    /// Tiles each op into one `scf.forall`, by numbers of threads or by sizes.
    "structured.tile_using_forall" TileUsingForallOp(
        target: OP_HANDLE, num_threads: [OP_HANDLE_OR_PARAM], tile_sizes: [OP_HANDLE_OR_PARAM],
        packed_num_threads?: OP_HANDLE_OR_PARAM, packed_tile_sizes?: OP_HANDLE_OR_PARAM,
    ) {static_num_threads?: I64Array = &[][..], static_tile_sizes?: I64Array = &[][..], mapping?: Mapping}
        -> (tiled_op: OP_HANDLE, forall_op: OP_HANDLE)
        "$target oilist(`num_threads` custom<PackedOrList>($packed_num_threads, $num_threads, $static_num_threads) \
         | `tile_sizes` custom<PackedOrList>($packed_tile_sizes, $tile_sizes, $static_tile_sizes)) \
         (`(` `mapping` `=` $mapping^ `)`)? attr-dict `:` functional-type(operands, results)",
        verify = verify_forall, effects = [Free(target), Write],
        names = declared_names, implements = [apply!(tile_using_forall)];

    /// Tiles each op, and fuses its producers into the loops.
    "structured.fuse" FuseOp(
        target: OP_HANDLE, tile_sizes: [OP_HANDLE_OR_PARAM], tile_interchange: [OP_HANDLE_OR_PARAM],
    ) {
        static_tile_sizes?: I64Array = &[][..], static_tile_interchange?: I64Array = &[][..], apply_cleanup: Flag,
        use_forall: Flag,
    } -> (transformed: OP_HANDLE, loops: [OP_HANDLE])
        "$target oilist(`tile_sizes` custom<DynamicIndexList>($tile_sizes, $static_tile_sizes) \
         | `interchange` custom<DynamicIndexList>($tile_interchange, $static_tile_interchange)) \
         attr-dict `:` functional-type(operands, results)",
        verify = verify_fuse, effects = [Free(target), Write],
        names = declared_names, implements = [apply!(fuse)];

    /// Computes producers where one op, such as a loop, uses them.
    "structured.fuse_into_containing_op" FuseIntoContainingOp(producer_op: OP_HANDLE, containing_op: OP_HANDLE)
        -> (fused_op: OP_HANDLE, new_containing_op: OP_HANDLE)
        "$producer_op `into` $containing_op attr-dict `:` functional-type(operands, results)",
        effects = [Free(producer_op), Write],
        names = declared_names, implements = [apply!(fuse_into)];

    /// Tiles a reduction into a loop that keeps a partial result for each position of a tile.
    "structured.tile_reduction_using_for" TileReductionUsingForOp(target: OP_HANDLE)
        {reduction_dims: Integers = Vec::new(), tile_sizes: Integers = Vec::new()}
        -> (fill_op: [OP_HANDLE], split_op: OP_HANDLE, combining_op: OP_HANDLE, for_op: OP_HANDLE)
        "$target (`reduction_dims` `=` $reduction_dims^)? `by` `tile_sizes` `=` $tile_sizes attr-dict `:` \
         functional-type(operands, results)",
        effects = [Free(target), Write],
        names = declared_names, implements = [apply!(reduce_using_for)];

    /// Tiles a reduction into threads that each keep a partial result.
    "structured.tile_reduction_using_forall" TileReductionUsingForallOp(target: OP_HANDLE) {
        reduction_dims: Integers = Vec::new(), num_threads: I64Array = &[][..], tile_sizes: I64Array = &[][..],
        mapping?: Mapping,
    } -> (fill_op: [OP_HANDLE], split_op: OP_HANDLE, combining_op: OP_HANDLE, forall_op: OP_HANDLE)
        "$target (`reduction_dims` `=` $reduction_dims^)? `by` (`num_threads` `=` $num_threads^)? \
         (`tile_sizes` `=` $tile_sizes^)? (`mapping` `=` $mapping^)? attr-dict `:` functional-type(operands, results)",
        verify = verify_reduce_forall, effects = [Free(target), Write],
        names = declared_names, implements = [apply!(reduce_using_forall)];

    /// Tiles each dynamic loop of each op by 1.
    "structured.scalarize" ScalarizeOp(target: OP_HANDLE) -> (result: OP_HANDLE)
        "$target attr-dict `:` custom<OneToOne>(type($target), type($result))",
        effects = [Free(target), Write], implements = [apply!(scalarize)];
}

fn verify_loop_count(ir: &Body, op: Op, expected: usize) -> Result {
    match op.results(ir).len() - 1 {
        count if count == expected => Ok(()),
        count => Err(op.error(ir, format_args!("makes {expected} loops, but has results for {count}"))),
    }
}

fn count_loops(sizes: &[i64]) -> usize {
    sizes.iter().filter(|&&size| size != 0).count()
}

pub(super) fn verify_mapping(ir: &Body, op: Op, mapping: Option<&[Attr]>) -> Result {
    let is_other = |attr: &&Attr| match attr.kind(ir) {
        AttrKind::Dialect(def, _) => ir.view().interface::<DeviceMapping>(def).is_none(),
        _ => false,
    };
    match mapping.unwrap_or_default().iter().find(is_other) {
        Some(attr) => Err(op.error(ir, format_args!("maps to {}, which is no processor", attr.display(ir)))),
        None => Ok(()),
    }
}

fn verify_for(op: TileUsingForOp, ir: &Scope<'_>) -> Result {
    let sizes = op.static_sizes(ir);
    verify_list(ir, *op, "sizes", sizes, op.dynamic_sizes(ir))?;
    if op.scalable_sizes(ir).unwrap_or_default().len() != sizes.len() {
        return Err(op.error(ir, "needs to say of each size whether it is scalable"));
    }
    verify_loop_count(ir, *op, count_loops(sizes))
}

fn verify_forall(op: TileUsingForallOp, ir: &Scope<'_>) -> Result {
    verify_list(ir, *op, "numbers of threads", op.static_num_threads(ir), op.num_threads(ir))?;
    verify_list(ir, *op, "sizes", op.static_tile_sizes(ir), op.tile_sizes(ir))?;
    verify_mapping(ir, *op, op.mapping(ir))?;
    let threads = [!op.static_num_threads(ir).is_empty(), op.packed_num_threads(ir).is_some()];
    let sizes = [!op.static_tile_sizes(ir).is_empty(), op.packed_tile_sizes(ir).is_some()];
    if threads == [true; 2] || sizes == [true; 2] {
        return Err(op.error(ir, "cannot have a list both packed and written out"));
    }
    match threads.contains(&true) || sizes.contains(&true) {
        true => Ok(()),
        false => Err(op.error(ir, "needs `num_threads` or `tile_sizes`")),
    }
}

fn verify_fuse(op: FuseOp, ir: &Scope<'_>) -> Result {
    let sizes = op.static_tile_sizes(ir);
    let order = op.static_tile_interchange(ir);
    verify_list(ir, *op, "sizes", sizes, op.tile_sizes(ir))?;
    verify_list(ir, *op, "loops to interchange", order, op.tile_interchange(ir))?;
    let mut seen = HashSet::default();
    let is_valid = |&dim: &i64| dim == DYNAMIC || (0..sizes.len() as i64).contains(&dim) && seen.insert(dim);
    if order.len() > sizes.len() || !order.iter().all(is_valid) {
        return Err(op.error(ir, format_args!("needs different loops below {} to interchange", sizes.len())));
    }
    verify_loop_count(ir, *op, if op.use_forall(ir) { 1 } else { count_loops(sizes) })
}

fn verify_reduce_forall(op: TileReductionUsingForallOp, ir: &Scope<'_>) -> Result {
    verify_mapping(ir, *op, op.mapping(ir))
}

fn op_and_loops(nest: TiledNest) -> Vec<Op> {
    std::iter::once(nest.op).chain(nest.loops).collect()
}

fn loop_count(ir: &Body, op: Op) -> Refusable<usize> {
    Ok((tiling::tileable(ir, op)?.iterators)(ir, op).len())
}

fn tile_using_for(op: TileUsingForOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let target = op.target(script);
    let sizes = SizeLists::new(t, target, op.static_sizes(script), op.dynamic_sizes(script))?;
    sizes.each(t, target, op.results(script), |target, b, mut amounts| {
        for (amount, is_scalable) in amounts.iter_mut().zip(op.scalable_sizes(script).unwrap_or_default()) {
            if let Some(size) = amount.as_i64(b).filter(|&size| is_scalable && size > 0) {
                let size = ConstantOp::index(b, size);
                let scale = VectorScaleOp::emit(b);
                *amount = MulIOp::emit(b, size, scale).into();
            }
        }
        let options = TileOptions { amounts, interchange: op.interchange(script).to_vec(), ..TileOptions::default() };
        tiling::tile(b, target, &options).map(op_and_loops)
    })
}

/// Gives one thread all of each loop whose iterations write the same elements, and returns those loops.
fn keep_reductions_whole(b: &mut Builder<'_>, op: Op, options: &mut TileOptions) -> Refusable<Vec<usize>> {
    let is_within = |dim: usize, size: i64| tiling::static_extent(b, op, dim).is_some_and(|extent| extent <= size);
    let is_shared = |&dim: &usize| match options.amounts[dim].as_i64(b) {
        Some(..=0) => false,
        Some(1) if options.division == Division::Threads => false,
        Some(size) if options.division == Division::Sizes && is_within(dim, size) => false,
        _ => !tiling::can_distribute(b, op, dim),
    };
    let shared: Vec<usize> = (0..options.amounts.len()).filter(is_shared).collect();
    for &dim in &shared {
        options.amounts[dim] = match tiling::static_extent(b, op, dim) {
            _ if options.division == Division::Threads => mixed::index(b, 1),
            Some(extent) => mixed::index(b, extent.max(1)),
            None => return Err(format!("threads along its loop {dim} would write the same elements")),
        };
    }
    Ok(shared)
}

fn tile_using_forall(op: TileUsingForallOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let target = op.target(script);
    let by_threads = op.packed_num_threads(script).is_some() || !op.static_num_threads(script).is_empty();
    let (division, packed, statics, handles) = match by_threads {
        true => {
            (Division::Threads, op.packed_num_threads(script), op.static_num_threads(script), op.num_threads(script))
        }
        false => (Division::Sizes, op.packed_tile_sizes(script), op.static_tile_sizes(script), op.tile_sizes(script)),
    };
    let amounts = match packed {
        Some(handle) => SizeLists::packed(t, handle)?,
        None => SizeLists::new(t, target, statics, handles)?,
    };
    let nest = Nest::Forall(op.mapping(script).unwrap_or_default().to_vec());
    let mut warnings = Vec::new();
    let outcome = amounts.each(t, target, op.results(script), |target, b, mut amounts| {
        amounts.truncate(loop_count(b, target)?);
        let mut options = TileOptions { amounts, division, nest: nest.clone(), ..TileOptions::default() };
        let kept = keep_reductions_whole(b, target, &mut options)?;
        let location = target.location(b);
        let tiled = tiling::tile(b, target, &options)?;
        warnings.extend(kept.into_iter().map(|dim| {
            let message = format!(
                "loop {dim} gets one thread, as several would write the same elements; \
                 `tile_reduction_using_forall` can share it"
            );
            Diagnostic::new(Severity::Warning, location, message)
        }));
        Ok(op_and_loops(tiled))
    });
    warnings.into_iter().for_each(|warning| t.report(warning));
    outcome
}

fn fuse(op: FuseOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let target = op.target(script);
    let sizes = SizeLists::new(t, target, op.static_tile_sizes(script), op.tile_sizes(script))?;
    let order = SizeLists::new(t, target, op.static_tile_interchange(script), op.tile_interchange(script))?;
    sizes.each(t, target, op.results(script), |target, b, mut amounts| {
        amounts.truncate(loop_count(b, target)?);
        let interchange = mixed::statics(b, &order.at(0, b, target)?).to_vec();
        let nest = if op.use_forall(script) { Nest::Forall(Vec::new()) } else { Nest::For };
        let options = TileOptions { amounts, interchange, nest, division: Division::Steps };
        tiling::tile_and_fuse(b, target, &options, op.apply_cleanup(script)).map(op_and_loops)
    })
}

fn fuse_into(op: FuseIntoContainingOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let container = t.single_op(op.containing_op(script))?;
    t.push(op.new_containing_op(script), container);
    let mut producers = Vec::new();
    for producer in t.ops(op.producer_op(script)) {
        if producer.body() != container.body() {
            return Err(t.refuse_at(producer, "has a producer in another function than the op to fuse it into"));
        }
        producers.push(t.get(producer)?.1);
    }
    let cx = t.cx();
    let (ir, found) = t.get_mut(container)?;
    let fused = tiling::fuse_into(cx, ir, &producers, found);
    let fused: Refusable<Vec<Address>> =
        fused.map(|ops| ops.into_iter().filter(|op| op.is_live(ir)).map(|op| ir.address(op)).collect());
    let fused = fused.map_err(|why| t.refuse_at(container, format_args!("cannot fuse into its target: {why}")))?;
    t.set(op.fused_op(script), fused);
    Ok(())
}

fn numbers(ir: &Body, list: &[i64]) -> MixedList {
    list.iter().map(|&number| mixed::index(ir, number)).collect()
}

fn reduce(t: &mut Interpreter<'_>, target: Value, results: Values<'_>, dims: &[i64], options: &TileOptions) -> Applied {
    let count = results.len();
    t.each(target, results, |target, b| {
        let needed = 2 * target.results(b).len() + 2;
        if needed != count {
            return Err(format!("it needs {needed} handles: each fill, the tile, each merge, and the loop"));
        }
        let TiledReduction { fills, op, merges, loops } = tiling::tile_reduction(b, target, dims, options)?;
        Ok([fills, vec![op], merges, vec![loops[0]]].concat())
    })
}

fn reduce_using_for(op: TileReductionUsingForOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let options = TileOptions::sizes(script, &op.tile_sizes(script));
    reduce(t, op.target(script), op.results(script), &op.reduction_dims(script), &options)
}

fn reduce_using_forall(op: TileReductionUsingForallOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let (division, amounts) = match op.num_threads(script) {
        [] => (Division::Sizes, op.tile_sizes(script)),
        threads => (Division::Threads, threads),
    };
    let nest = Nest::Forall(op.mapping(script).unwrap_or_default().to_vec());
    let options = TileOptions { amounts: numbers(script, amounts), division, nest, ..TileOptions::default() };
    reduce(t, op.target(script), op.results(script), &op.reduction_dims(script), &options)
}

fn scalarize(op: ScalarizeOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each(op.target(script), op.results(script), |target, b| {
        let target = structured(b, target)?;
        Ok(tiling::scalarize(b, target)?.op)
    })
}
