//! Patterns that join casts with each other, with the ops that make their sources, and with those that use them.

use tessir_core_dialects::destination;
use tessir_core_dialects::memref::out_of_bounds;
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_core_dialects::regions::with_results;
use tessir_engine::arena::{TypeList, ValueList};
use tessir_engine::{Body, Builder, DYNAMIC, Op, Value};

use crate::tensor::shape::shapes_may_match;
use crate::tensor::{BitcastOp, CastOp, EmptyOp, ExtractSliceOp, cast_to, only_forgets, shape_of, sharper};

/// Skips the first of two casts, unless it claims a size or a rank that neither end does.
pub fn join_casts(op: CastOp, b: &mut Builder<'_>) -> Option<()> {
    let source = op.source(b).defined_by::<CastOp>(b).filter(|&inner| inner != op)?.source(b);
    let types = [source, op.source(b), op.dest(b)].map(|value| value.ty(b));
    let [from, middle, to] = types.map(|ty| ty.shape(b));
    let is_implied = |middle: &[i64]| {
        let knows = |end: Option<&[i64]>, dim: usize| end.is_some_and(|end| end[dim] != DYNAMIC);
        from.or(to).is_some()
            && (0..middle.len()).all(|dim| middle[dim] == DYNAMIC || knows(from, dim) || knows(to, dim))
    };
    (shapes_may_match(b, types[0], types[2]) && middle.is_none_or(is_implied)).then_some(())?;
    let joined = CastOp::emit(b, types[2], source);
    b.replace_op(*op, &[joined]);
    Some(())
}

/// Skips the first of two bitcasts.
pub fn join_bitcasts(op: BitcastOp, b: &mut Builder<'_>) -> Option<()> {
    let source = op.source(b).defined_by::<BitcastOp>(b).filter(|&inner| inner != op)?.source(b);
    shapes_may_match(b, source.ty(b), op.dest(b).ty(b)).then(|| b.set_operand(*op, BitcastOp::SOURCE, source))
}

/// The shape that `op` casts to, if it says all that the source's type does, and more.
fn sharpened(ir: &Body, op: CastOp) -> Option<&[i64]> {
    let shape = only_forgets(ir, op.dest(ir).ty(ir), op.source(ir).ty(ir)).then(|| shape_of(ir, op.dest(ir)))?;
    (shape != shape_of(ir, op.source(ir))).then_some(shape)
}

/// Takes a slice with the sizes that a cast of it claims.
pub fn sharpen_slice(op: CastOp, b: &mut Builder<'_>) -> Option<()> {
    let taken: ExtractSliceOp = op.source(b).defined_by(b)?;
    let shape = sharpened(b, op)?;
    let mut slice = taken.slice(b);
    let kept = slice.sizes.iter_mut().zip(taken.dropped_dims(b)).filter(|entry| !entry.1);
    for ((size, _), &known) in kept.zip(shape).filter(|entry| *entry.1 != DYNAMIC) {
        *size = mixed::index(b, known);
    }
    let source = taken.source(b);
    let [offsets, sizes, strides] = slice.lists().map(|list| mixed::statics(b, list));
    out_of_bounds(shape_of(b, source), [&offsets, &sizes, &strides]).is_none().then_some(())?;
    let ty = op.dest(b).ty(b);
    let new = ExtractSliceOp::with_slice(b, ty, source, &slice);
    b.replace_op_with(*op, *new);
    Some(())
}

/// Makes an empty tensor with the sizes that a cast of it claims.
pub fn sharpen_empty(op: CastOp, b: &mut Builder<'_>) -> Option<()> {
    let empty: EmptyOp = op.source(b).defined_by(b)?;
    let known = |(size, &known)| if known == DYNAMIC { size } else { mixed::index(b, known) };
    let sizes: MixedList = empty.mixed_sizes(b).into_iter().zip(sharpened(b, op)?).map(known).collect();
    let ty = op.dest(b).ty(b);
    let new = EmptyOp::with_sizes(b, &sizes, ty);
    b.replace_op(*op, &[new]);
    Some(())
}

/// For an op in [destination-passing style](destination): takes each operand from before a cast that only forgets.
/// The results get the types of the new inits, and casts to their old ones.
pub fn absorb_casts(op: Op, b: &mut Builder<'_>) -> Option<()> {
    op.operands(b).find_map(|operand| sharper(b, operand))?;
    let inits = destination::inits(b, op)?;
    let operands: ValueList = op.operands(b).map(|operand| sharper(b, operand).unwrap_or(operand)).collect();
    let types: TypeList = operands[inits].iter().map(|init| init.ty(b)).filter(|ty| ty.is_tensor(b)).collect();
    let old = op.results(b).type_list();
    (types.len() == old.len()).then_some(())?;
    b.set_operands(op, &operands);
    if types != old {
        let sharp = with_results(b, op, &types).results(b).to_list();
        let results: ValueList =
            sharp.into_iter().zip(old).map(|(new, old): (Value, _)| cast_to(b, new, old)).collect();
        b.replace_op(op, &results);
    }
    Some(())
}
