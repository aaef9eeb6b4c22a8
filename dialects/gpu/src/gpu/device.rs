//! What a thread can ask, and what the threads of a subgroup or block do together.

use tessir_engine::arena::TypeList;
use tessir_engine::constraint::ANY;
use tessir_engine::def::TypeConstraint;
use tessir_engine::def::prop::{Flag, Index};
use tessir_engine::interfaces::{Precondition, Speculation};
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{Directive, OpParser, ParsedOp, Printer, RegionStyle, ValueNames};
use tessir_engine::*;

use super::{
    AddressSpace, BroadcastType, DIALECT, Dimension, LaunchOp, ReductionKind, ShuffleMode, canonicalize, name_results,
    require,
};

pub(super) const SCALAR: TypeConstraint =
    TypeConstraint::new("a signless integer or a float", |_, ty| ty.is_signless_integer() || ty.is_float());
const LANE_VALUE: TypeConstraint =
    TypeConstraint::new("a signless integer or a float, or a fixed 1-D vector of them", |cx, ty| {
        SCALAR.accepts(
            cx,
            ty.as_vector(cx).filter(|vector| vector.scalable == [false]).map_or(ty, |vector| vector.element),
        )
    });
const NUMBER: TypeConstraint = TypeConstraint::new("an integer, an index or a float", |_, ty| ty.is_number());
const SHARED_BYTES: TypeConstraint = TypeConstraint::new("memref<?xi8, #gpu.address_space<workgroup>>", |cx, ty| {
    let space = Some(AddressSpace::Workgroup.attr(cx));
    ty.as_memref(cx)
        .is_some_and(|memref| memref.shape == [DYNAMIC] && memref.element == Type::I8 && memref.memory_space == space)
});

ops! { DIALECT = "gpu";
    shape Axis {dimension: Dimension, upper_bound?: Index} -> (result: Type::INDEX)
        "$dimension (`upper_bound` $upper_bound^)? attr-dict" : Pure, names = name_axis, implements = [HAS_NO_BOUND];
    shape Count {upper_bound?: Index} -> (result: Type::INDEX)
        "(`upper_bound` $upper_bound^)? attr-dict `:` type($result)"
        : Pure, implements = [HAS_NO_BOUND];

    /// The thread's place in its block.
    "thread_id" ThreadIdOp: Axis;
    /// The number of threads in a block.
    "block_dim" BlockDimOp: Axis;
    /// The block's place in the grid.
    "block_id" BlockIdOp: Axis;
    /// The number of blocks in the grid.
    "grid_dim" GridDimOp: Axis;
    /// The thread's place in the grid.
    "global_id" GlobalIdOp: Axis;
    /// The cluster's place in the grid.
    "cluster_id" ClusterIdOp: Axis;
    /// The number of clusters in the grid.
    "cluster_dim" ClusterDimOp: Axis;
    /// The block's place in its cluster.
    "cluster_block_id" ClusterBlockIdOp: Axis;
    /// The number of blocks in a cluster.
    "cluster_dim_blocks" ClusterDimBlocksOp: Axis;
    /// The subgroup's place in its block.
    "subgroup_id" SubgroupIdOp: Count;
    /// The number of subgroups in a block.
    "num_subgroups" NumSubgroupsOp: Count;
    /// The number of threads in a subgroup.
    "subgroup_size" SubgroupSizeOp: Count;
    /// The thread's place in its subgroup.
    "lane_id" LaneIdOp {upper_bound?: Index} -> (result: Type::INDEX) "(`upper_bound` $upper_bound^)? attr-dict" : Pure,
        implements = [HAS_NO_BOUND];

    /// Waits for all threads of the block, and makes their writes visible.
    "barrier" BarrierOp "attr-dict", canonicalize = [canonicalize::merge_barriers];

    /// The workgroup memory whose size the launch gives.
    "dynamic_shared_memory" DynamicSharedMemoryOp -> (result: SHARED_BYTES) "attr-dict `:` type($result)" : Pure;

    /// Prints as C's `printf` does.
    "printf" PrintfOp(args: [NUMBER]) {format: Ident}
        "$format attr-dict (`,` $args^ `:` type($args))?",
        effects = [Write];

    /// Combines a value from each thread of the block, in a named way or by its region.
    "all_reduce" AllReduceOp<T: SCALAR>(value: T) {kind "op"?: ReductionKind, uniform: Flag} -> (result: T)
        regions(body_region)
        "custom<Reduction>($kind) $value (`uniform` $uniform^)? $body_region attr-dict `:` \
         functional-type(operands, results)"
        : Isolated, verify_regions = verify_all_reduce, verify = verify_all_reduce_kind, fold = fold_all_reduce;

    /// Combines a value from each lane of the subgroup, or of each cluster of lanes.
    "subgroup_reduce" SubgroupReduceOp<T: LANE_VALUE>(value: T)
        {kind "op": ReductionKind, uniform: Flag, cluster_size?: i32, cluster_stride: i32 = 1} -> (result: T)
        "custom<Reduction>($kind) $value (`uniform` $uniform^)? (`cluster` `(` `size` `=` $cluster_size^ \
         (`,` `stride` `=` $cluster_stride^)? `)`)? attr-dict `:` functional-type(operands, results)",
        verify = verify_subgroup_reduce, fold = fold_subgroup_reduce;

    /// Reads a value of another lane, and says whether that lane is among the first `width`.
    "shuffle" ShuffleOp<T: LANE_VALUE>(value: T, offset: Type::I32, width: Type::I32) {mode: ShuffleMode}
        -> (shuffleResult: T, valid: Type::I1) "$mode $value `,` $offset `,` $width attr-dict `:` type($value)"
        : Pure + Convergent, names = name_results;

    /// Reads the value of the lane `offset` further on, wrapping around in `width` lanes.
    "rotate" RotateOp<T: LANE_VALUE>(value: T) {offset: i32, width: i32} -> (rotateResult: T, valid: Type::I1)
        "$value `,` $offset `,` $width attr-dict `:` type($value)" : Pure + Convergent,
        verify = verify_rotate, names = name_results;

    /// Gives each lane the value of one lane.
    "subgroup_broadcast" SubgroupBroadcastOp<T: ANY>(src: T, lane?: Type::I32) {broadcast_type: BroadcastType}
        -> (result: T)
        "$src `,` $broadcast_type ($lane^)? attr-dict `:` type($result)"
        : NoEffects + Convergent, verify = verify_broadcast, fold = fold_broadcast,
        implements = [FROM_KNOWN_LANE, TAKES_MORE_LANES];

    /// Runs its region in lane 0 alone. Vectors that enter or leave it are spread over the lanes.
    "warp_execute_on_lane_0" WarpExecuteOnLane0Op(laneid: Type::INDEX, args: [ANY]) {warp_size: i64} -> (yielded: [ANY])
        regions(body_region: OneBlock) : SingleBlock + RecursiveEffects,
        terminator = YieldOp, parse = parse_warp, print = print_warp, verify = verify_warp;

    /// Ends a region, and hands values to the op around it.
    "yield" YieldOp(values: [ANY]) "attr-dict ($values^ `:` type($values))?" : Terminator + ReturnLike + Pure;
}

/// Which lane is the first active one depends on where the op is.
const FROM_KNOWN_LANE: Speculation = Speculation(|ir, op| SubgroupBroadcastOp::wrap(op).lane(ir).is_some());

/// A broadcast from a named lane gives the same if more lanes take part.
const TAKES_MORE_LANES: Precondition = Precondition(|_, _, _| true);

/// A bound is a promise.
const HAS_NO_BOUND: Precondition = Precondition(|ir, op, _| op.attr(ir, "upper_bound").is_none());

const REDUCTION: Directive = Directive::new(
    |p, parts, which| {
        if p.at(TokenKind::BareIdent) {
            parts.set(which[0], ReductionKind::parse(p)?.attr(p));
        }
        Ok(())
    },
    |op, p, which| {
        if let Some(kind) = which[0].prop(p.ir(), op) {
            p.stripped_attr(kind);
        }
    },
);

fn name_axis(op: Op, names: &mut ValueNames<'_>) {
    let ir = names.ir();
    let stem = op.def(ir).name().trim_start_matches("gpu.");
    let axis = ThreadIdOp::wrap(op).dimension(ir).keyword();
    names.name(op.result_at(ir, 0), format_args!("{stem}_{axis}"));
}

fn check_kind(ir: &Body, op: Op, kind: ReductionKind) -> Result {
    use ReductionKind::*;
    let element = op.operand(ir, 0).ty(ir).element_or_self(ir);
    let fits =
        matches!(kind, Add | Mul) || matches!(kind, MinNumF | MaxNumF | MinimumF | MaximumF) == element.is_float();
    require(
        ir,
        op,
        fits,
        format_args!("cannot combine values of type {} with `{}`", element.display(ir), kind.keyword()),
    )
}

fn verify_all_reduce_kind(op: AllReduceOp, ir: &Scope<'_>) -> Result {
    let has_body = op.body(ir).entry().is_some();
    require(ir, *op, has_body != op.kind(ir).is_some(), "needs either a kind of reduction or a region, and not both")?;
    op.kind(ir).map_or(Ok(()), |kind| check_kind(ir, *op, kind))
}

fn verify_all_reduce(op: AllReduceOp, ir: &Scope<'_>) -> Result {
    let ty = op.value(ir).ty(ir);
    let body = op.body(ir);
    let region = op.body_region(ir);
    if region.is_empty(body) {
        return Ok(());
    }
    require(
        ir,
        *op,
        region.args(body).types().eq([ty; 2]),
        format_args!("needs a region that takes two values of type {}", ty.display(ir)),
    )?;
    let mut yields = region.blocks(body).filter_map(|block| block.last(body)?.cast::<YieldOp>(body)).peekable();
    let fits = yields.peek().is_some() && yields.all(|end| end.values(body).types().eq([ty]));
    require(ir, *op, fits, format_args!("needs a region that yields one value of type {}", ty.display(ir)))
}

fn verify_subgroup_reduce(op: SubgroupReduceOp, ir: &Scope<'_>) -> Result {
    check_kind(ir, *op, op.kind(ir))?;
    let size = op.cluster_size(ir);
    let stride = op.cluster_stride(ir);
    require(ir, *op, stride == 1 || size.is_some(), "has a cluster stride, so it needs a cluster size")?;
    let are_powers = size.into_iter().chain([stride]).all(|number| (number as u32).is_power_of_two());
    require(ir, *op, are_powers, "needs a cluster size and stride that are powers of two")
}

/// All threads reach an op in the first block of a launch.
fn make_uniform(op: Op, f: &mut Folder<'_>, slot: usize) -> Option<Folded> {
    (op.prop(f, slot).is_none() && op.parent(f)?.is::<LaunchOp>(f) && op.block(f)?.is_entry(f)).then(|| {
        f.set_prop(op, slot, Some(Attr::UNIT));
        Folded::InPlace
    })
}

fn fold_all_reduce(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    make_uniform(op, f, AllReduceOp::UNIFORM)
}

fn fold_subgroup_reduce(op: SubgroupReduceOp, f: &mut Folder<'_>) -> Option<Folded> {
    if op.cluster_size(f) == Some(1) {
        Some(op.value(f).into())
    } else {
        make_uniform(*op, f, SubgroupReduceOp::UNIFORM)
    }
}

fn verify_rotate(op: RotateOp, ir: &Scope<'_>) -> Result {
    let offset = op.offset(ir);
    let width = op.width(ir);
    require(
        ir,
        *op,
        (width as u32).is_power_of_two(),
        format_args!("needs a width that is a power of two, but has {width}"),
    )?;
    require(
        ir,
        *op,
        (0..width).contains(&offset),
        format_args!("needs an offset from 0 to below {width}, but has {offset}"),
    )
}

fn verify_broadcast(op: SubgroupBroadcastOp, ir: &Scope<'_>) -> Result {
    let is_specific = op.broadcast_type(ir) == BroadcastType::SpecificLane;
    require(ir, *op, is_specific == op.lane(ir).is_some(), "needs a lane with `specific_lane`, and none otherwise")
}

fn fold_broadcast(op: SubgroupBroadcastOp, f: &mut Folder<'_>) -> Option<Folded> {
    op.src(f).defined_by::<SubgroupBroadcastOp>(f).map(|_| op.src(f).into())
}

fn parse_warp(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    p.expect(TokenKind::LParen)?;
    let lane = p.operand()?;
    p.add_operands(op, &[lane], Type::INDEX)?;
    p.expect(TokenKind::RParen)?;
    p.expect(TokenKind::LSquare)?;
    let size = p.integer()?;
    op.set(WarpExecuteOnLane0Op::WARP_SIZE, Attr::int(p, Type::I64, size));
    p.expect(TokenKind::RSquare)?;
    if p.eat_keyword("args") {
        p.expect(TokenKind::LParen)?;
        let args = p.operand_list()?;
        let mut types = TypeList::new();
        p.expect(TokenKind::Colon)?;
        p.type_list(&mut types)?;
        p.expect(TokenKind::RParen)?;
        p.add_typed_operands(op, &args, &types)?;
    }
    op.results = p.optional_arrow_types()?;
    p.region(op, &[])?;
    p.op_attrs(op)
}

fn print_warp(op: WarpExecuteOnLane0Op, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b'(');
    p.value(op.laneid(ir));
    p.str(")[");
    p.int(op.warp_size(ir));
    p.char(b']');
    if !op.args(ir).is_empty() {
        p.str(" args(");
        p.values(op.args(ir));
        p.str(" : ");
        p.types(op.args(ir).types());
        p.char(b')');
    }
    if !op.yielded(ir).is_empty() {
        p.str(" -> (");
        p.types(op.yielded(ir).types());
        p.char(b')');
    }
    p.char(b' ');
    p.region(*op, op.body_region(ir), RegionStyle::FULL.terminator(!op.yielded(ir).is_empty()));
    p.op_attrs(*op, &[WarpExecuteOnLane0Op::WARP_SIZE]);
}

/// Whether `lanes` values of type `part` make up one of type `whole`, or each lane has all of it.
fn is_spread(cx: &Context, whole: Type, part: Type, lanes: i64) -> bool {
    let Some((a, b)) = whole.as_vector(cx).zip(part.as_vector(cx)).filter(|_| whole != part) else {
        return whole == part;
    };
    let scale = a
        .shape
        .iter()
        .zip(b.shape)
        .try_fold(1i64, |scale, (&a, &b)| scale.checked_mul((a.checked_rem(b)? == 0).then(|| a / b)?));
    a.element == b.element && a.shape.len() == b.shape.len() && scale == Some(lanes)
}

fn verify_warp(op: WarpExecuteOnLane0Op, ir: &Scope<'_>) -> Result {
    let region = op.body_region(ir);
    let lanes = op.warp_size(ir);
    let end = region.entry(ir).and_then(|block| block.last(ir)?.cast::<YieldOp>(ir));
    let end = end.ok_or_else(|| op.error(ir, "needs a region that ends in 'gpu.yield'"))?;
    for (noun, inside, outside) in
        [("arguments", region.args(ir), op.args(ir)), ("results", end.values(ir), op.yielded(ir))]
    {
        require(
            ir,
            *op,
            inside.len() == outside.len(),
            format_args!("has {} {noun}, but its region has {}", outside.len(), inside.len()),
        )?;
        for (whole, part) in inside.types().zip(outside.types()) {
            let message =
                format_args!("cannot spread {} over {lanes} lanes as {}", whole.display(ir), part.display(ir));
            require(ir, *op, is_spread(ir, whole, part, lanes), message)?;
        }
    }
    Ok(())
}
