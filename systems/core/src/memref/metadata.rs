//! `--expand-strided-metadata`: views become a `reinterpret_cast` of their base buffer, and the metadata of a memref
//! is computed from the op that made it.

use std::sync::LazyLock;

use smallvec::smallvec;
use tessir_core_dialects::memref::{
    AllocOp, AllocaOp, AssumeAlignmentOp, CastOp, CollapseShapeOp, ExpandShapeOp, ExtractAlignedPointerAsIndexOp,
    ExtractStridedMetadataOp, GetGlobalOp, MemorySpaceCastOp, ReinterpretCastOp, Slice, SubViewOp,
};
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_core_dialects::{affine, memref};
use tessir_engine::{Body, Builder, Op, OpKind, PassDef, Patterns, Value};

use super::views;

/// `--expand-strided-metadata`.
pub static EXPAND_STRIDED_METADATA: PassDef =
    PassDef::per_body("expand-strided-metadata", "Spell out the offsets, sizes and strides of memref views", |pass| {
        super::rewrite_views(pass, &PATTERNS);
        Ok(())
    })
    .builds(&[&affine::DIALECT, &memref::DIALECT]);

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let mut patterns = Patterns::new();
    add_metadata_patterns(&mut patterns);
    patterns
});

/// Adds the patterns of [`EXPAND_STRIDED_METADATA`].
pub fn add_metadata_patterns(patterns: &mut Patterns) {
    for def in [SubViewOp::DEF, ExpandShapeOp::DEF, CollapseShapeOp::DEF] {
        patterns.add_for(def, 1, reinterpret_view);
    }
    patterns.add(ExtractStridedMetadataOp::use_known_results).add(resolve_metadata).add(skip_view_of_pointer);
}

fn reinterpret_view(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let (base, slice) = views::resolve(op, b)?;
    let ty = op.result_at(b, 0).ty(b);
    let cast = ReinterpretCastOp::with_slice(b, ty, base, &slice);
    b.replace_op_with(op, *cast);
    Some(())
}

/// These views keep the aligned pointer; `memref.view`, for one, moves it.
fn skip_view_of_pointer(op: ExtractAlignedPointerAsIndexOp, b: &mut Builder<'_>) -> Option<()> {
    let view = op.source(b).defining_op(b).filter(|view| view.is::<SubViewOp>(b) || view.is::<ReinterpretCastOp>(b))?;
    let source = Some(view.operand(b, 0)).filter(|&source| source != op.source(b))?;
    b.set_operand(*op, 0, source);
    Some(())
}

/// The source of a view, if it is strided.
fn strided_source(ir: &Body, view: Op) -> Option<Value> {
    let source = view.operand(ir, 0);
    source.ty(ir).as_memref(ir)?.strides_and_offset(ir).map(|_| source)
}

fn resolve_metadata(op: ExtractStridedMetadataOp, b: &mut Builder<'_>) -> Option<()> {
    let source = op.source(b);
    let old_base = op.base_buffer(b);
    let maker = source.defining_op(b)?;
    let base_type = old_base.ty(b);
    let only_offset = |b: &Builder<'_>| Slice { offsets: smallvec![mixed::index(b, 0)], ..Slice::default() };
    let (mut base, slice) = if maker.is::<AllocOp>(b) || maker.is::<AllocaOp>(b) || maker.is::<GetGlobalOp>(b) {
        let memref = source.ty(b).as_memref(b.cx()).filter(|memref| memref.has_identity_layout(b))?;
        let sizes = mixed::join(b, memref.shape, maker.operands(b));
        let mut strides: MixedList = (0..sizes.len()).rev().map(|dim| views::product(b, &sizes[dim + 1..])).collect();
        strides.reverse();
        (source, Slice { sizes, strides, ..only_offset(b) })
    } else if maker.is::<ExtractStridedMetadataOp>(b) {
        (source, only_offset(b))
    } else if maker.is::<ReinterpretCastOp>(b)
        || maker.is::<CastOp>(b)
        || maker.is::<MemorySpaceCastOp>(b)
        || maker.is::<AssumeAlignmentOp>(b)
    {
        let inner = strided_source(b, maker).filter(|&inner| inner != source)?;
        let inner = ExtractStridedMetadataOp::build(b, inner);
        (
            inner.base_buffer(b),
            maker.cast::<ReinterpretCastOp>(b).map_or_else(|| inner.result_slice(b), |cast| cast.slice(b)),
        )
    } else {
        views::resolve(maker, b)?
    };
    if !old_base.is_unused(b) {
        if maker.is::<MemorySpaceCastOp>(b) {
            base = MemorySpaceCastOp::emit(b, base_type, base);
        } else if base.ty(b) != base_type {
            let start = only_offset(b);
            base = ReinterpretCastOp::with_slice(b, base_type, base, &start).result(b);
        }
        b.replace_uses(old_base, base);
    }
    for (position, &entry) in slice.offsets.iter().chain(&slice.sizes).chain(&slice.strides).enumerate() {
        let old = op.result_at(b, 1 + position);
        let new = mixed::to_value(b, entry);
        b.replace_uses(old, new);
    }
    b.erase(*op);
    Some(())
}
