//! Printing one op, in the generic form or in its own.

use std::sync::Arc;

use super::{Entries, Frame, Printer, RegionStyle};
use crate::arena::Verdict;
use crate::def::Syntax;
use crate::interned::elements::{Element, Holds};
use crate::{Body, Context, Op, Traits, Type};

#[inline]
fn holds_file_state(cx: &Context, element: Element) -> bool {
    element.summary(cx).holds.contains(Holds::FILE_STATE)
}

#[inline]
pub(crate) fn is_plain_type(cx: &Context, ty: Type) -> bool {
    !holds_file_state(cx, Element::Type(ty))
}

/// Whether no attribute of `op`, and no type of a result, can need an alias.
#[inline]
pub(crate) fn is_plain_op(ir: &Body, op: Op) -> bool {
    let mut attrs = op.props(ir).iter().copied().chain([op.attr_dict(ir)]).flatten().map(Element::Attr);
    !attrs.any(|attr| holds_file_state(ir, attr)) && op.results(ir).types().all(|ty| is_plain_type(ir, ty))
}

impl<'a> Printer<'a> {
    /// Writes an op's line, without the line break.
    #[inline]
    pub(super) fn op(&mut self, op: Op) {
        if self.is_collecting() {
            return self.collect(op);
        }
        self.write_indent(self.indent);
        self.result_names(op);
        if op.is_leaf(self.frame.ir) {
            self.leaf(op)
        } else {
            self.op_after_results(op)
        }
        if self.options.debug_info {
            self.text.trailing_location(op.location(self.frame.ir), true);
        }
    }

    fn collect(&mut self, op: Op) {
        let ir = self.ir();
        if self.options.debug_info && self.in_alias_order {
            self.trailing_location(op.location(ir), true);
        }
        let holds_more = !op.is_leaf(ir) && (self.options.debug_info || !ir.verdict_of(op).contains(Verdict::PLAIN));
        if holds_more || !is_plain_op(ir, op) || !op.operands(ir).types().all(|ty| is_plain_type(ir, ty)) {
            self.op_after_results(op);
            self.text.out.clear();
        }
        if self.options.debug_info && !self.in_alias_order {
            self.trailing_location(op.location(ir), true);
        }
    }

    #[inline]
    fn result_names(&mut self, op: Op) {
        let (rows, Some(names)) = (op.result_rows(self.frame.ir), &self.frame.names) else { return };
        if rows.len() == 1 {
            names.write_use(rows.start, &mut self.text.out);
            return self.text.str(" = ");
        }
        let mut rows = rows.peekable();
        while let Some(row) = rows.next() {
            self.text.bytes(names.stem(row));
            if let Some(last) = std::iter::from_fn(|| rows.next_if(|&next| names.member(next) > 1)).last() {
                self.text.char(b':');
                self.text.uint(names.member(last).into());
            }
            self.text.str(if rows.peek().is_some() { ", " } else { " = " });
        }
    }

    /// Writes an op without the names of its results, for a parent that shows it on its own line.
    pub fn op_after_results(&mut self, op: Op) {
        let Some(ir) = self.ir().child(op) else { return self.op_syntax(op) };
        let names = self.frame.names.as_ref().map(|outer| {
            let mut names = self.spare_names.pop().filter(|names| Arc::strong_count(names) == 1).unwrap_or_default();
            Arc::get_mut(&mut names).expect("nothing else has the table").fill(
                ir,
                outer.inherited_by(op),
                self.options,
            );
            names
        });
        self.inner = Some(Frame { ir, names });
        self.op_syntax(op);
        self.spare_names.extend(self.inner.take().and_then(|inner| inner.names));
    }

    pub(super) fn op_syntax(&mut self, op: Op) {
        let def = op.def(self.ir());
        if self.options.generic || matches!(def.syntax, Syntax::Generic) {
            return if self.in_alias_order { self.collect_generic(op) } else { self.generic(op) };
        }
        let unprefixed = def.name().strip_prefix(self.default_dialect).and_then(|rest| rest.strip_prefix('.'));
        self.str(unprefixed.filter(|rest| !rest.contains('.')).unwrap_or(def.name()));
        match &def.syntax {
            Syntax::Format(format) => format.print(op, self),
            Syntax::Custom(_, print) => {
                if !def.traits.contains(Traits::CONTEXT_FREE_SYNTAX) {
                    self.never_repeat();
                }
                print(op, self);
            }
            Syntax::Generic => {}
        }
    }

    /// The op's properties that the generic form shows, by name.
    fn generic_props(&self, op: Op) -> Entries<'a> {
        let ir = self.ir();
        let def = op.def(self.ir());
        let slots = def.sorted_props.iter().map(|&slot| (&def.props[usize::from(slot)], op.prop(ir, slot.into())));
        slots
            .filter_map(|(prop, value)| Some((prop.name.as_bytes(), value.or_else(|| prop.default_attr(ir))?)))
            .collect()
    }

    fn generic(&mut self, op: Op) {
        let ir = self.ir();
        self.string(op.name_bytes(ir));
        self.char(b'(');
        self.values(op.operands(ir));
        self.char(b')');
        if op.successors(ir).len() > 0 {
            self.char(b'[');
            self.list(op.successors(ir), Self::successor);
            self.char(b']');
        }
        if op.is_registered(ir) {
            let props = self.generic_props(op);
            self.entries(" <{", &props);
            self.str(if props.is_empty() { "" } else { ">" });
        } else if let Some(props) = op.prop(ir, 1) {
            self.str(" <");
            self.attr(props);
            self.char(b'>');
        }
        if op.regions(ir).len() > 0 {
            self.str(" (");
            self.list(op.regions(ir), |p, region| p.region(op, region, RegionStyle::GENERIC));
            self.char(b')');
        }
        self.optional_dict(op.attr_dict(ir));
        self.str(" : ");
        self.function_type(&op.operands(ir).type_list(), &op.results(ir).type_list());
    }

    /// Visits a generic op in the order in which MLIR numbers aliases, which is not the order of its text.
    fn collect_generic(&mut self, op: Op) {
        let ir = self.ir();
        op.regions(ir).for_each(|region| self.region(op, region, RegionStyle::GENERIC));
        self.types(op.operands(ir).types().chain(op.results(ir).types()));
        let mut entries: Entries<'_> = self.generic_props(op);
        entries.extend(op.attrs(ir).iter().map(|entry| (entry.name.bytes(ir), entry.value)));
        entries.sort_by_key(|entry| entry.0);
        entries.iter().for_each(|entry| self.attr(entry.1));
    }
}
