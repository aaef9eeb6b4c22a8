//! Printing one op, in the generic form or in its own.

use std::sync::Arc;

use super::names::Names;
use super::{Entries, Frame, Printer, RegionStyle};
use crate::ir::elements::{Element, Holds};
use crate::store::State;
use crate::{Body, Context, Op, Syntax, Type};

#[inline]
fn holds_file_state(cx: &Context, element: Element) -> bool {
    element.summary(cx).holds.contains(Holds::FILE_STATE)
}

#[inline]
fn attrs_hold_file_state(ir: &Body, op: Op) -> bool {
    op.props(ir)
        .iter()
        .copied()
        .chain([op.attr_dict(ir)])
        .flatten()
        .any(|attr| holds_file_state(ir, Element::Attr(attr)))
}

#[inline]
fn type_holds_file_state(ir: &Body, ty: Type) -> bool {
    holds_file_state(ir, Element::Type(ty))
}

/// Whether none of the body's own ops can need an alias. This reads the tables in order, far faster than a walk.
pub(crate) fn has_plain_ops(ir: &Body) -> bool {
    match ir.state() {
        State::Plain => true,
        State::NotPlain => false,
        State::Changed | State::Verified => {
            !ir.live_ops().any(|op| attrs_hold_file_state(ir, op))
                && !ir.live_values().any(|value| type_holds_file_state(ir, value.ty(ir)))
        }
    }
}

/// Whether nothing in `ir` can need an alias. A large body is taken not to be so, so that its parts are shared out.
fn is_plain(ir: &Body) -> bool {
    const LARGEST_SEARCHED: usize = 1024;
    has_plain_ops(ir)
        && (!ir.has_nested_bodies()
            || ir.weight() <= LARGEST_SEARCHED && ir.children().all(|child| crate::recurse(|| is_plain(child))))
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
        self.op_after_results(op);
        if self.options.debug_info {
            self.text.trailing_location(op.location(self.frame.ir), true);
        }
    }

    fn collect(&mut self, op: Op) {
        let ir = self.ir();
        if self.options.debug_info && self.in_alias_order {
            self.trailing_location(op.location(ir), true);
        }
        let mut types = op.operands(ir).types().chain(op.results(ir).types());
        let holds_more = match ir.child(op) {
            Some(body) => self.options.debug_info || !is_plain(body),
            None => !op.is_leaf(ir),
        };
        if holds_more || attrs_hold_file_state(ir, op) || types.any(|ty| type_holds_file_state(ir, ty)) {
            self.op_after_results(op);
            self.text.out.clear();
        }
        if self.options.debug_info && !self.in_alias_order {
            self.trailing_location(op.location(ir), true);
        }
    }

    #[inline]
    fn result_names(&mut self, op: Op) {
        let (results, Some(names)) = (op.results(self.frame.ir), &self.frame.names) else { return };
        let mut results = results.map(|result| names.of(result)).peekable();
        while let Some(name) = results.next() {
            names.write(name, &mut self.text);
            if let Some(last) = std::iter::from_fn(|| results.next_if(|next| next.member > 1)).last() {
                self.text.char(b':');
                self.text.uint(last.member.into());
            }
            if results.peek().is_some() { self.text.str(", ") } else { self.text.str(" = ") }
        }
    }

    #[inline]
    fn op_after_results(&mut self, op: Op) {
        let Some(ir) = self.ir().child(op) else { return self.op_syntax(op) };
        let names =
            self.frame.names.as_ref().map(|names| Arc::new(Names::new(ir, names.inherited_by(op), self.options)));
        self.inner = Some(Frame { ir, names });
        self.op_syntax(op);
        self.inner = None;
    }

    fn op_syntax(&mut self, op: Op) {
        let def = op.def(self.ir());
        if self.options.generic || matches!(def.syntax, Syntax::Generic) {
            return if self.in_alias_order { self.collect_generic(op) } else { self.generic(op) };
        }
        let unprefixed = def.name().strip_prefix(self.default_dialect).and_then(|rest| rest.strip_prefix('.'));
        self.str(unprefixed.filter(|rest| !rest.contains('.')).unwrap_or(def.name()));
        match &def.syntax {
            Syntax::Format(format) => format.print(op, self),
            Syntax::Custom(_, print) => print(op, self),
            Syntax::Generic => {}
        }
    }

    /// The op's properties that the generic form shows, by name.
    fn generic_props(&self, op: Op) -> Entries<'a> {
        let (ir, def) = (self.ir(), op.def(self.ir()));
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
