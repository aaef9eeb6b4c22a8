//! Simplifying `vector.extract`.

use tessir_core_dialects::mixed::{self, MixedList, StaticList};
use tessir_core_dialects::ub::PoisonAttr;
use tessir_engine::arena::ValueList;
use tessir_engine::rewrite::FoldResult;
use tessir_engine::{Attr, Body, Builder, Folded, Folder, Value};

use super::{MOST_STEPS, constant_of, elements_at, fold_position, fold_uniform, is_static, producer, set_source};
use crate::vector::shapes::*;
use crate::vector::*;

/// Whether the result has the type that the position selects, rather than one that stands for it.
fn is_plain(ir: &Body, op: ExtractOp) -> bool {
    let source = vector_of(ir, op.source(ir));
    let is_number = op.result(ir).ty(ir) == source.element;
    is_number == (op.static_position(ir).len() == source.shape.len())
}

pub fn fold(op: ExtractOp, f: &mut Folder<'_>) -> Option<Folded> {
    let source = op.source(f);
    let ty = op.result(f).ty(f);
    let position = op.static_position(f);
    if position.is_empty() && source.ty(f) == ty {
        return Some(source.into());
    }
    if position.contains(&POISON_INDEX) {
        return Some(PoisonAttr::get(f).into());
    }
    if let Some(constant) = f.constant(source) {
        let part = || {
            let dense = constant.as_dense(f)?;
            constant_of(f, ty, elements_at(f, source, position)?.map(|index| dense.get(f, index))).map(Folded::from)
        };
        if let Some(folded) = fold_uniform(f, source, ty).or_else(part) {
            return Some(folded);
        }
    }
    if let Some(folded) = fold_position(*op, f, source, ExtractOp::DYNAMIC_POSITION, ExtractOp::STATIC_POSITION) {
        return Some(folded);
    }
    source.defining_op(f).filter(|&maker| maker != *op && is_plain(f, op))?;
    through_broadcast(op, f).or_else(|| {
        let position: StaticList = Some(op.static_position(f)).filter(|position| is_static(position))?.into();
        let steps = [extracts, inserts, shuffle, shape_cast, slice, slice_inserts, elements];
        let (source, position) = steps.iter().find_map(|step| step(f, op, &position))?;
        if source.ty(f) == ty {
            return Some(source.into());
        }
        set_source(f, op, source)?;
        op.set_static_position(f, &position);
        Some(Folded::InPlace)
    })
}

/// Each of the steps below gives an earlier value, and the position in it of what the op extracts.
type Origin = Option<(Value, StaticList)>;

fn extracts(ir: &Body, op: ExtractOp, position: &[i64]) -> Origin {
    let inner = op.source(ir).defined_by::<ExtractOp>(ir).filter(|&inner| is_plain(ir, inner))?;
    let outer = Some(inner.static_position(ir)).filter(|outer| is_static(outer))?;
    Some((inner.source(ir), outer.iter().chain(position).copied().collect()))
}

/// Goes through insertions and transposes. On the way, each dimension of the result is a negative number.
fn inserts(ir: &Body, op: ExtractOp, position: &[i64]) -> Origin {
    let mut source = op.source(ir);
    let kept = rank_of(ir, op.result(ir).ty(ir));
    let whole_dims = || (1..=kept as i64).map(|dim| -dim);
    let mut position: StaticList = position.iter().copied().chain(whole_dims()).collect();
    for _ in 0..MOST_STEPS {
        if let Some(transpose) = source.defined_by::<TransposeOp>(ir) {
            position = permuted(&position, &inverse(transpose.permutation(ir)));
            source = transpose.vector(ir);
            continue;
        }
        if let Some(insert) = source.defined_by::<InsertOp>(ir) {
            let place = Some(insert.static_position(ir)).filter(|place| is_static(place))?;
            if place.iter().zip(&position).any(|(&place, &index)| index >= 0 && index != place) {
                source = insert.dest(ir);
                continue;
            }
            position = position.strip_prefix(place)?.into();
            source = insert.value_to_store(ir);
        }
        let depth = position.len() - kept;
        let is_in_order = position[depth..].iter().copied().eq(whole_dims());
        return (is_in_order && source != op.source(ir)).then(|| (source, position[..depth].into()));
    }
    None
}

fn shuffle(ir: &Body, op: ExtractOp, position: &[i64]) -> Origin {
    let shuffle = op.source(ir).defined_by::<ShuffleOp>(ir)?;
    let (&[first_len], &[lane]) = (vector_of(ir, shuffle.v1(ir)).shape, position) else { return None };
    match shuffle.mask(ir)[lane as usize] {
        lane if lane < first_len => Some((shuffle.v1(ir), [lane][..].into())),
        lane => Some((shuffle.v2(ir), [lane - first_len][..].into())),
    }
}

fn shape_cast(ir: &Body, op: ExtractOp, position: &[i64]) -> Origin {
    let source = op.source(ir).defined_by::<ShapeCastOp>(ir)?.source(ir);
    let dims = dims_of(ir, source.ty(ir));
    let outer = dims.strip_suffix(&dims_of(ir, op.result(ir).ty(ir))[..])?;
    outer.iter().all(|dim| !dim.scalable).then_some(())?;
    let number = linearize(&vector_of(ir, op.source(ir)).shape[..position.len()], position);
    Some((source, delinearize(&vector_of(ir, source).shape[..outer.len()], number)))
}

fn slice(ir: &Body, op: ExtractOp, position: &[i64]) -> Origin {
    let slice = op.source(ir).defined_by::<ExtractStridedSliceOp>(ir)?;
    let source = slice.source(ir);
    (part_type(ir, source.ty(ir), position.len()) == op.result(ir).ty(ir)).then_some(())?;
    let offsets = slice.offsets(ir).into_iter().chain(std::iter::repeat(0));
    Some((source, position.iter().zip(offsets).map(|(index, offset)| index + offset).collect()))
}

fn slice_inserts(ir: &Body, op: ExtractOp, position: &[i64]) -> Origin {
    let mut source = op.source(ir);
    let part = dims_of(ir, op.result(ir).ty(ir));
    for _ in 0..MOST_STEPS {
        let insert = source.defined_by::<InsertStridedSliceOp>(ir)?;
        let value = insert.value_to_store(ir);
        let shape = vector_of(ir, value).shape;
        let offsets = insert.offsets(ir);
        let leading = offsets.len() - shape.len();
        let inside: StaticList = position.iter().zip(offsets).map(|(index, offset)| index - offset).collect();
        let sizes = std::iter::repeat_n(&1, leading).chain(shape);
        if inside.iter().zip(sizes).all(|(index, &size)| (0..size).contains(index)) {
            return dims_of(ir, value.ty(ir)).ends_with(&part).then(|| (value, inside[leading..].into()));
        }
        source = insert.dest(ir);
    }
    None
}

fn elements(ir: &Body, op: ExtractOp, position: &[i64]) -> Origin {
    let elements = op.source(ir).defined_by::<FromElementsOp>(ir)?.elements(ir);
    let element = elements.at(elements_at(ir, op.source(ir), position)?.start);
    (element.ty(ir) == op.result(ir).ty(ir)).then(|| (element, StaticList::new()))
}

/// What the source of `op` repeats: the operand of a broadcast, or of a shape cast that only adds leading dimensions.
fn repeated(ir: &Body, op: ExtractOp) -> Option<Value> {
    let source = op.source(ir);
    if let Some(broadcast) = source.defined_by::<BroadcastOp>(ir) {
        return Some(broadcast.source(ir));
    }
    let input = source.defined_by::<ShapeCastOp>(ir)?.source(ir);
    dims_of(ir, source.ty(ir)).ends_with(&dims_of(ir, input.ty(ir))).then_some(input)
}

fn through_broadcast(op: ExtractOp, f: &mut Folder<'_>) -> Option<Folded> {
    let input = repeated(f, op)?;
    let ty = op.result(f).ty(f);
    if input.ty(f) == ty {
        return Some(input.into());
    }
    input.ty(f).as_vector(f)?;
    let dims = dims_of(f, input.ty(f));
    let outer = dims.strip_suffix(&dims_of(f, ty)[..])?;
    let old = mixed::join(f, op.static_position(f), op.dynamic_position(f));
    let indices = old[old.len() - outer.len()..].iter().zip(outer);
    let new: MixedList =
        indices.map(|(&index, &dim)| if dim == Dim::UNIT { mixed::index(f, 0) } else { index }).collect();
    let dynamic = new.iter().filter_map(|index| if let FoldResult::Value(value) = index { Some(*value) } else { None });
    let position = Attr::i64_array(f, &mixed::statics(f, &new));
    set_source(f, op, input)?;
    f.set_operand_group(*op, ExtractOp::DYNAMIC_POSITION, &dynamic.collect::<ValueList>());
    f.set_prop(*op, ExtractOp::STATIC_POSITION, Some(position));
    Some(Folded::InPlace)
}

/// A part of a broadcast that still repeats its operand is a smaller broadcast.
pub fn narrow_broadcast(op: ExtractOp, b: &mut Builder<'_>) -> Option<()> {
    let ty = op.result(b).ty(b);
    let input = repeated(b, op).filter(|input| is_plain(b, op) && is_broadcastable(b, input.ty(b), ty))?;
    let part = BroadcastOp::emit(b, ty, input);
    build::finish_with(b, op, part)
}

/// Extracting all that a shape cast gives is a shape cast.
pub fn extract_to_shape_cast(op: ExtractOp, b: &mut Builder<'_>) -> Option<()> {
    let ty = op.result(b).ty(b);
    let cast = producer::<ShapeCastOp>(b, op, op.source(b)).filter(|_| is_plain(b, op))?;
    let skipped = &dims_of(b, op.source(b).ty(b))[..op.static_position(b).len()];
    (ty.as_vector(b).is_some() && skipped.iter().all(|&dim| dim == Dim::UNIT)).then_some(())?;
    let source = cast.source(b);
    let part = ShapeCastOp::emit(b, ty, source);
    build::finish_with(b, op, part)
}

/// A part of `vector.from_elements` is made of some of its operands.
pub fn narrow_elements(op: ExtractOp, b: &mut Builder<'_>) -> Option<()> {
    let ty = Some(op.result(b).ty(b)).filter(|ty| ty.as_vector(b).is_some() && is_plain(b, op))?;
    let whole = op.source(b).defined_by::<FromElementsOp>(b)?;
    let elements = whole.elements(b).slice(elements_at(b, op.source(b), op.static_position(b))?).to_list();
    let part = FromElementsOp::emit(b, ty, &elements);
    build::finish_with(b, op, part)
}

/// A part of `vector.create_mask` is off, or a mask of the later bounds, if the earlier ones are known.
pub fn narrow_mask(op: ExtractOp, b: &mut Builder<'_>) -> Option<()> {
    let source = op.source(b);
    let ty = Some(op.result(b).ty(b)).filter(|ty| ty.as_vector(b).is_some() && is_plain(b, op))?;
    let bounds = source.defined_by::<CreateMaskOp>(b)?.bounds(b).to_list();
    let position = op.static_position(b);
    let mut is_off = MaskFormat::of(b, source) == MaskFormat::AllFalse;
    let mut is_known = true;
    for ((&index, bound), whole) in position.iter().zip(&bounds).zip(dims_of(b, source.ty(b))) {
        match bound.constant_i64(b) {
            Some(bound) if index >= 0 => is_off |= index >= bound,
            Some(bound) => is_known &= bound >= whole.size && !whole.scalable,
            None => is_known = false,
        }
    }
    let rest = &bounds[position.len()..];
    (is_off || is_known).then_some(())?;
    let part = if is_off { build::zero(b, ty) } else { CreateMaskOp::emit(b, ty, rest) };
    build::finish_with(b, op, part)
}
