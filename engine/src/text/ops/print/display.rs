//! Ops, values and blocks in messages and logs.

use std::fmt::{self, Display};
use std::sync::Arc;

use super::names::{Inherited, Names};
use super::{Frame, Printer};
use crate::arena::Verdict;
use crate::text::{Aliases, AttrPrinter, PrintOptions};
use crate::{Block, Body, Op, Traits, Value};

/// The contents of a constant with more elements than this are left out.
const MOST_ELEMENTS: usize = 4096;

/// What a handle displays as if it has been erased, or belongs to another body.
const NOT_IN_BODY: &str = "<<not in this body>>";

impl Op {
    /// The op's text with its regions, without aliases. Naming its values takes a walk of the body.
    ///
    /// An op's own syntax relies on its verifier, so after an edit the text is the generic form until the IR has been
    /// verified again.
    pub fn display(self, ir: &Body) -> impl Display {
        fmt::from_fn(move |out| {
            if !self.is_live(ir) {
                return out.pad(NOT_IN_BODY);
            }
            out.pad(&text(ir, has_passed(ir, self.walk(ir)), |p| p.op(self)))
        })
    }
}

impl Value {
    /// The value's name and type, such as `%0 : i32`, on the terms of [`Op::display`].
    pub fn display(self, ir: &Body) -> impl Display {
        fmt::from_fn(move |out| {
            if !self.is_live(ir) {
                return out.pad(NOT_IN_BODY);
            }
            out.pad(&text(ir, has_passed(ir, std::iter::empty()), |p| {
                p.value(self);
                p.str(" : ");
                p.ty(self.ty(ir));
            }))
        })
    }
}

impl Block {
    /// The block's label, arguments and ops, on the terms of [`Op::display`].
    pub fn display(self, ir: &Body) -> impl Display {
        fmt::from_fn(move |out| {
            if !self.is_live(ir) {
                return out.pad(NOT_IN_BODY);
            }
            let is_verified = has_passed(ir, self.ops(ir).flat_map(|op| op.walk(ir)));
            let text = text(ir, is_verified, |p| {
                p.block_header(self);
                p.indent = 2;
                for op in self.ops(ir) {
                    p.line(op);
                }
            });
            out.pad(text.trim_end())
        })
    }
}

/// Whether `ir` has passed the verifier since its last edit, and so have the bodies of `ops`, which are all in place.
fn has_passed(ir: &Body, ops: impl Iterator<Item = Op>) -> bool {
    let mut pending = vec![(ir, ops.collect::<Vec<Op>>())];
    while let Some((body, ops)) = pending.pop() {
        if !body.verdict().intersects(Verdict::VERIFIED | Verdict::HAS_PASSED) {
            return false;
        }
        for op in ops.into_iter().filter(|op| op.has(body, Traits::ISOLATED)) {
            let Some(child) = body.child(op) else { return false };
            pending.push((child, child.walk().collect()));
        }
    }
    true
}

fn text(ir: &Body, is_verified: bool, print: impl FnOnce(&mut Printer<'_>)) -> String {
    let options = PrintOptions {
        generic: !is_verified,
        local_scope: true,
        elide_elements_above: Some(MOST_ELEMENTS),
        ..PrintOptions::default()
    };
    let aliases = Aliases::default();
    let frame = Frame { ir, names: Some(Arc::new(Names::new(ir, Inherited::default(), &options))) };
    let mut p = Printer::new(AttrPrinter::new(ir, &aliases, &options), &options, frame, None);
    print(&mut p);
    String::from_utf8_lossy(&p.text.out).into_owned()
}
