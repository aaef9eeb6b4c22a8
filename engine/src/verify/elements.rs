//! Finds types and attributes that a program has built with parameters that their descriptor refuses.

use std::sync::atomic::Ordering;

use crate::interned::elements::{Element, Holds};
use crate::interned::{AttrKind, TypeKind};
use crate::{Body, Context, Op, Result};

/// Checks all that the ops of `ir` hold. That costs nothing in a context that has none.
#[inline]
pub(super) fn check_all(ir: &Body) -> Result {
    if !ir.interner().has_malformed.load(Ordering::Relaxed) {
        return Ok(());
    }
    ir.walk().try_for_each(|op| check_op(ir, op))
}

#[cold]
fn check_op(ir: &Body, op: Op) -> Result {
    let attrs = op.props(ir).iter().copied().chain([op.attr_dict(ir)]).flatten().map(Element::Attr);
    let mut elements: Vec<Element> = attrs.chain(op.results(ir).types().map(Element::Type)).collect();
    elements.push(Element::Location(op.location(ir)));
    // The arguments of a block are checked with its first op.
    if let Some(block) = op.block(ir).filter(|_| op.prev(ir).is_none()) {
        for arg in block.args(ir) {
            elements.extend([Element::Type(arg.ty(ir)), Element::Location(arg.location(ir))]);
        }
    }
    match elements.into_iter().find_map(|element| fault_in(ir, element)) {
        Some(fault) => Err(op.error(ir, fault)),
        None => Ok(()),
    }
}

/// What is wrong with the first malformed type or attribute in `element`.
fn fault_in(cx: &Context, element: Element) -> Option<String> {
    let is_suspect = |element: &Element| element.summary(cx).holds.contains(Holds::MALFORMED);
    let mut next = Some(element).filter(is_suspect);
    while let Some(suspect) = next.take() {
        if let Element::Attr(attr) = suspect
            && let AttrKind::Dialect(def, params) = attr.kind(cx)
            && let Err(fault) = def.check_params(cx, params)
        {
            return Some(format!("has a malformed `#{}`: {fault}", def.name()));
        }
        if let Element::Type(ty) = suspect
            && let TypeKind::Dialect(def, params) = ty.kind(cx)
            && let Err(fault) = def.check_params(cx, params)
        {
            return Some(format!("has a malformed `!{}`: {fault}", def.name()));
        }
        suspect.for_each_child(cx, &mut |child| next = next.or(Some(child).filter(is_suspect)));
    }
    None
}
