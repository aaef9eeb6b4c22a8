//! The dialect's folds.

use tessir_engine::interned::AttrKind;
use tessir_engine::math::ApInt;
use tessir_engine::*;

use super::*;

pub(super) fn materialize(b: &mut Builder<'_>, attr: Attr, ty: Type) -> Option<Value> {
    match attr.kind(b) {
        _ if !is_compatible(b, ty) => None,
        AttrKind::SymbolRef(name, []) => address_space(b, ty).map(|_| AddressOfOp::emit(b, ty, name)),
        AttrKind::Dialect(def, _) if def == UndefAttr::ATTR => Some(UndefOp::emit(b, ty)),
        AttrKind::Dialect(def, _) if def == PoisonAttr::ATTR => Some(PoisonOp::emit(b, ty)),
        AttrKind::Dialect(def, _) if def == ZeroAttr::ATTR => Some(ZeroOp::emit(b, ty)),
        _ => (attr.ty(b) == Some(ty)).then(|| ConstantOp::emit(b, ty, attr)),
    }
}

/// The integer that `value` is, with the width of its type.
fn integer(f: &Folder<'_>, value: Value) -> Option<ApInt> {
    let bits = f.constant(value)?.as_int(f)?.value();
    let width = value.ty(f).width()?;
    Some(if width < bits.width() { bits.trunc(width) } else { bits.sext(width) })
}

fn result(op: Op, f: &Folder<'_>, value: &ApInt) -> Folded {
    Attr::ap_int(f, op.result_at(f, 0).ty(f), value).into()
}

pub(super) fn or(op: OrOp, f: &mut Folder<'_>) -> Option<Folded> {
    Some(result(*op, f, &integer(f, op.lhs(f))?.or(&integer(f, op.rhs(f))?)))
}

pub(super) fn shl(op: ShlOp, f: &mut Folder<'_>) -> Option<Folded> {
    Some(result(*op, f, &integer(f, op.lhs(f))?.shl(integer(f, op.rhs(f))?.to_shift_amount()?)))
}

pub(super) fn zext(op: ZExtOp, f: &mut Folder<'_>) -> Option<Folded> {
    Some(result(*op, f, &integer(f, op.arg(f))?.zext(op.res(f).ty(f).width()?)))
}

/// A value equals itself, and a stack slot in address space 0 is not null.
pub(super) fn icmp(op: ICmpOp, f: &mut Folder<'_>) -> Option<Folded> {
    let is_eq = match op.predicate(f) {
        ICmpPredicate::Eq => true,
        ICmpPredicate::Ne => false,
        _ => return None,
    };
    let lhs = op.lhs(f);
    let rhs = op.rhs(f);
    let ty = op.res(f).ty(f);
    let differ = |slot: Value, null: Value| {
        slot.defined_by::<AllocaOp>(f).is_some()
            && null.defined_by::<ZeroOp>(f).is_some()
            && address_space(f, slot.ty(f)) == Some(0)
    };
    let answer = Attr::bool((lhs == rhs) == is_eq);
    (lhs == rhs || differ(lhs, rhs) || differ(rhs, lhs))
        .then(|| if ty == Type::I1 { answer } else { Attr::splat(f, ty, answer) }.into())
}

/// A cast to the same type, or back to the type before another, is its source. Two bitcasts in a row are one.
pub(super) fn cast(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    let arg = op.operand(f, 0);
    let to = op.result_at(f, 0).ty(f);
    let earlier = arg.defining_op(f).filter(|earlier| earlier.def(f) == op.def(f)).map(|earlier| earlier.operand(f, 0));
    if let Some(source) = [Some(arg), earlier].into_iter().flatten().find(|source| source.ty(f) == to) {
        return Some(source.into());
    }
    f.set_operand(op, 0, earlier.filter(|&earlier| earlier != arg)?);
    Some(Folded::InPlace)
}

/// A step of zero is the base, and an operand that is a small constant becomes a constant index.
pub(super) fn address(op: GepOp, f: &mut Folder<'_>) -> Option<Folded> {
    const LIMIT: i64 = 1 << 28;
    let constant = |value: Value| integer(f, value)?.to_i64().filter(|number| (-LIMIT..LIMIT).contains(number));
    let simplified = |index| match index {
        GepIndex::Value(value) if let Some(number) = constant(value) => GepIndex::Constant(number as i32),
        _ => index,
    };
    let indices: Vec<GepIndex> = op.indices(f).map(simplified).collect();
    if indices == [GepIndex::Constant(0)] && op.base(f).ty(f) == op.res(f).ty(f) {
        return Some(op.base(f).into());
    }
    if op.indices(f).eq(indices.iter().copied()) {
        return None;
    }
    op.set_indices(f, &indices);
    Some(Folded::InPlace)
}

/// Joins extractions, reads constants, and looks back through insertions at other positions.
pub(super) fn extract(op: ExtractValueOp, f: &mut Folder<'_>) -> Option<Folded> {
    /// Many extractions from one long chain would take quadratic time.
    const MOST_STEPS: usize = 1024;
    let cx = f.cx();
    let start = op.container(f);
    let mut container = start;
    let mut position = op.position(f).to_vec();
    if let Some(outer) = start.defined_by::<ExtractValueOp>(f).filter(|outer| **outer != *op) {
        container = outer.container(f);
        position = [outer.position(f), &position].concat();
    } else if let Some(source) = start.defining_op(f) {
        let blanks =
            [(UndefOp::DEF, UndefAttr::ATTR), (PoisonOp::DEF, PoisonAttr::ATTR), (ZeroOp::DEF, ZeroAttr::ATTR)];
        if let Some((_, blank)) = blanks.into_iter().find(|blank| blank.0 == source.def(f)) {
            return Some(Attr::dialect(cx, blank, &[]).into());
        }
    }
    if let (Some(whole), &[index]) = (f.constant(container), &position[..]) {
        let item = || whole.as_array(cx)?.get(index as usize).copied();
        let part = whole.as_dense(cx).and_then(|dense| dense.get(cx, index as usize)).or_else(item);
        if let Some(part) = part.filter(|part| part.ty(cx) == Some(op.res(f).ty(f))) {
            return Some(part.into());
        }
    }
    for step in 0.. {
        let Some(insert) = container.defined_by::<InsertValueOp>(f) else { break };
        if step == MOST_STEPS {
            return None;
        }
        let written = insert.position(f);
        if written == position {
            return Some(insert.value(f).into());
        } else if let Some(rest) = position.strip_prefix(written) {
            container = insert.value(f);
            position = rest.to_vec();
        } else if written.starts_with(&position) {
            break;
        } else {
            container = insert.container(f);
        }
    }
    (container != start).then(|| {
        f.set_operand(*op, 0, container);
        op.set_position(f, &position);
        Folded::InPlace
    })
}

/// The first lane of a vector that has only one is that vector.
pub(super) fn shuffle(op: ShuffleVectorOp, f: &mut Folder<'_>) -> Option<Folded> {
    let ty = op.v1(f).ty(f);
    let is_single = ty.as_vector(f).is_some_and(|vector| vector.shape == [1] && vector.scalable == [false]);
    (is_single && op.mask(f) == [0] && op.res(f).ty(f) == ty).then(|| op.v1(f).into())
}
