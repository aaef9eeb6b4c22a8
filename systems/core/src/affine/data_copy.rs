//! `--affine-data-copy-generate`.

use tessir_core_dialects::affine::{self, Access, ForOp, StoreOp};
use tessir_core_dialects::memref;
use tessir_engine::pass::PassOption;
use tessir_engine::*;

use super::access::{is_scalar_access, minus, redirect, subscripts};
use super::alias::{Arguments, IF_DISTINCT, Origin, has_distinct_elements};
use super::copies::{Copier, Dma};
use super::footprint::{Footprint, Span};
use super::loops::{decline, is_on_code};
use super::touch::{Aliasing, Touch, touches};

/// Makes affine loads and stores work on copies in a faster memory space, as far out as those fit.
pub static AFFINE_DATA_COPY_GENERATE: PassDef =
    PassDef::per_body("affine-data-copy-generate", "Copy what affine loops access to a faster memory space", run)
        .options(&[&CAPACITY, &FAST_SPACE, &DMA, &MIN_DMA, &SKIP_STRIDED, &SLOW_SPACE, &TAG_SPACE])
        .builds(&[&affine::DIALECT, &memref::DIALECT])
        .brings(crate::bounds::extensions);

static CAPACITY: PassOption<u64> =
    PassOption::new("fast-mem-capacity", "18446744073709551615", "The size of the fast memory, in KiB");
static FAST_SPACE: PassOption<u32> = PassOption::new("fast-mem-space", "1", "The memory space of the copies");
static DMA: PassOption<bool> = PassOption::new("generate-dma", "false", "Copy with DMA ops where one can do it");
static MIN_DMA: PassOption<u64> =
    PassOption::new("min-dma-transfer", "0", "Copy fewer bytes than this with loops, not with DMA");
static SKIP_STRIDED: PassOption<bool> =
    PassOption::new("skip-non-unit-stride-loops", "false", "Copy inside the loops whose step is not 1");
static SLOW_SPACE: PassOption<u32> = PassOption::new("slow-mem-space", "0", "The memory space to copy from");
static TAG_SPACE: PassOption<u32> = PassOption::new("tag-mem-space", "0", "The memory space of the DMA tags");

/// A span that accesses more memrefs than this gets no copies.
const MAX_MEMREFS: usize = 256;

fn run(pass: &mut BodyContext<'_>) -> Result {
    if !is_on_code(pass) {
        return Ok(());
    }
    let ir = &*pass.ir;
    let capacity = pass.option(&CAPACITY).saturating_mul(1024);
    let slow = space(ir, *pass.option(&SLOW_SPACE));
    let mut blocks: Vec<Block> = ir.roots().flat_map(|region| region.blocks(ir)).collect();
    let mut spans = Vec::new();
    while let Some(block) = blocks.pop() {
        let mut straight: Option<Span> = None;
        for op in block.ops(ir) {
            if let Some(nest) = op.cast::<ForOp>(ir) {
                spans.extend(straight.take());
                let is_skipped = *pass.option(&SKIP_STRIDED) && nest.step(ir) != 1;
                if is_skipped || capacity != u64::MAX && bytes(ir, Span::of(op), slow) > capacity {
                    blocks.push(nest.body_block(ir));
                } else {
                    spans.push(Span::of(op));
                }
            } else if is_scalar_access(ir, op) {
                straight = Some(Span { first: straight.map_or(op, |span| span.first), last: op });
            }
        }
        spans.extend(straight);
    }
    let aliasing = Aliasing::new(Arguments::of(pass));
    // All is decided first, as DMA ops would hide what the accesses do.
    let mut plans = Vec::new();
    for span in spans {
        let groups = by_memref(pass.ir, span, slow);
        if groups.len() > MAX_MEMREFS {
            decline(pass, span.first, "gets no copies: it accesses too many memrefs");
            continue;
        }
        let all: Vec<(Op, Vec<Touch>)> = span.ops(pass.ir).map(|op| (op, touches(pass.ir, op))).collect();
        for (memref, accesses) in groups {
            match plan(pass.ir, span, &all, memref, &accesses, &aliasing) {
                Ok((span, footprint)) => plans.push((span, memref, accesses, footprint)),
                Err(reason) => decline(pass, accesses[0], format_args!("does not get a copy: {reason}")),
            }
        }
    }
    for (span, memref, accesses, footprint) in plans {
        copy(pass, span, memref, &accesses, &footprint);
    }
    Ok(())
}

fn space(cx: &Context, number: u32) -> Option<Attr> {
    (number != 0).then(|| Attr::int(cx, Type::I64, number.into()))
}

/// The affine loads and stores of `span` for each memref in the space `slow`.
fn by_memref(ir: &Body, span: Span, slow: Option<Attr>) -> Vec<(Value, Vec<Op>)> {
    let number = |space: Option<Attr>| space.map_or(Some(0), |space| space.as_i64(ir));
    let mut groups: Vec<(Value, Vec<Op>)> = Vec::new();
    let mut places = HashMap::default();
    for op in span.ops(ir).flat_map(|op| op.walk(ir)).filter(|&op| is_scalar_access(ir, op)) {
        let memref = Access::of(ir, op).memref;
        if number(memref.ty(ir).memory_space(ir)) == number(slow) {
            let place = *places.entry(memref).or_insert(groups.len());
            groups.resize_with(groups.len().max(place + 1), || (memref, Vec::new()));
            groups[place].1.push(op);
        }
    }
    groups
}

fn bytes(ir: &Body, span: Span, slow: Option<Attr>) -> u64 {
    let own = |(memref, accesses): (Value, Vec<Op>)| {
        Footprint::of(ir, span, &accesses)?.bytes(ir, memref.ty(ir).element(ir)?)
    };
    by_memref(ir, span, slow).into_iter().map(own).fold(0, |sum, own| sum.saturating_add(own.unwrap_or(0)))
}

/// The part of `span` that works on the copy, and what is copied.
fn plan(
    ir: &Body,
    span: Span,
    all: &[(Op, Vec<Touch>)],
    memref: Value,
    accesses: &[Op],
    aliasing: &Aliasing,
) -> Result<(Span, Footprint), String> {
    let ends = [accesses[0], accesses[accesses.len() - 1]].map(|op| span.holder(ir, op).unwrap_or(op));
    let span = Span { first: ends[0], last: ends[1] };
    let writes = accesses.iter().any(|op| op.is::<StoreOp>(ir));
    if !span.is_given(ir, memref) {
        return Err("its memref is defined inside the loop".into());
    }
    if writes && !has_distinct_elements(ir, memref.ty(ir)) {
        return Err("the layout of its memref may give two elements one place".into());
    }
    let origin = Origin::of(ir, memref);
    let within = all.iter().filter(|(op, _)| !op.is_before(ir, span.first) && !span.last.is_before(ir, *op));
    let others = within
        .flat_map(|(_, touches)| touches)
        .filter(|touch| (writes || touch.writes) && !(touch.memref == Some(memref) && is_scalar_access(ir, touch.op)));
    let is_shared = |aliasing: &Aliasing| others.clone().any(|touch| aliasing.may_overlap(ir, origin, touch.origin));
    if is_shared(aliasing) {
        return Err(match is_shared(&Aliasing::new(Arguments::Distinct)) {
            true => "another op may touch the same memory meanwhile".into(),
            false => format!("memref arguments may overlap; {IF_DISTINCT}"),
        });
    }
    let footprint = Footprint::of(ir, span, accesses).filter(|footprint| footprint.count().is_some());
    let footprint = footprint.ok_or("what it accesses has no constant size")?;
    let shape = memref.ty(ir).shape(ir).unwrap_or_default();
    let is_top_level = memref.parent_block(ir).is_some_and(|block| block.parent(ir).is_none());
    let can_clip =
        |dim: usize| shape[dim] != DYNAMIC || is_top_level || footprint.is_inside(ir, span, accesses, memref, dim);
    if !(0..shape.len()).all(can_clip) {
        return Err("the copy may reach past its memref, whose size is no symbol".into());
    }
    Ok((span, footprint))
}

fn copy(pass: &mut BodyContext<'_>, span: Span, memref: Value, accesses: &[Op], footprint: &Footprint) {
    let cx = pass.cx();
    let fast = space(cx, *pass.option(&FAST_SPACE));
    let element = memref.ty(pass.ir).element_or_self(cx);
    let is_large = footprint.bytes(cx, element).is_none_or(|bytes| bytes >= *pass.option(&MIN_DMA));
    let dma = (*pass.option(&DMA) && is_large).then(|| Dma { tag_space: space(cx, *pass.option(&TAG_SPACE)) });
    let ir = &mut *pass.ir;
    let (stores, loads): (Vec<Op>, Vec<Op>) = accesses.iter().partition(|op| op.is::<StoreOp>(ir));
    // What the stores leave out goes back as it came.
    let needs_contents = !loads.is_empty() || !stores.iter().any(|&store| footprint.is_covered_by(ir, span, store));
    let is_inside =
        (0..footprint.sizes.len()).map(|dim| footprint.is_inside(ir, span, accesses, memref, dim)).collect();
    let after = Position::after(ir, span.last);
    let b = &mut Builder::before(cx, ir, span.first);
    let ty = Type::memref(cx, &footprint.sizes, element, None, fast);
    let buffer = memref::AllocOp::build(b, ty, &[], &[]).memref(b);
    let copier = Copier { memref, buffer, footprint, is_inside, dma };
    if needs_contents {
        copier.copy(b, true);
    }
    for &access in accesses {
        let moved = minus(&subscripts(b, access), &footprint.start);
        redirect(b, access, buffer, &moved);
    }
    b.position = after;
    if !stores.is_empty() {
        copier.copy(b, false);
    }
    memref::DeallocOp::build(b, buffer);
}
