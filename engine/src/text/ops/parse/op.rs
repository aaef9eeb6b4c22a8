//! Reading one op, in the generic form or in its own.

use smallvec::SmallVec;

use super::{OpParser, Operand, ParsedOp};
use crate::arena::{OpState, TypeList};
use crate::bytecode::PlainProperty as Plain;
use crate::def::{Syntax, UNREGISTERED};
use crate::text::TokenKind;
use crate::{Attr, Block, Context, Diagnostic, Location, Op, OpDef, Result, Traits, View};

impl ParsedOp {
    #[inline]
    fn new(def: &'static OpDef, location: Location) -> Self {
        Self {
            def,
            location,
            operands: SmallVec::new(),
            results: SmallVec::new(),
            successors: SmallVec::new(),
            attrs: Vec::new(),
            props: std::iter::repeat_n(None, def.props.len()).collect(),
            regions: SmallVec::new(),
            body: None,
            deferred: None,
            gaps: Default::default(),
        }
    }
}

impl OpParser<'_> {
    /// Reads an op with its results' names, and appends it to `block`.
    #[inline(never)]
    pub(super) fn parse_op(&mut self, block: Block) -> Result {
        let start = self.offset();
        let mark = self.mark();
        self.has_read_ir.set(false);
        self.has_compared_names.set(false);
        let mut names = SmallVec::<[(Operand, u32); 2]>::new();
        if self.at_operand() {
            while names.is_empty() || self.eat(TokenKind::Comma) {
                let name = self.value_name()?;
                names.push((name, if self.eat(TokenKind::Colon) { self.result_count()? } else { 1 }));
            }
            self.expect(TokenKind::Equal)?;
        }
        let location = self.own_location();
        let generic = self.at(TokenKind::String);
        let mut parsed = if generic { self.generic_name()? } else { ParsedOp::new(self.custom_name()?, location) };
        if generic {
            self.generic_op(&mut parsed)?
        } else {
            self.custom_op(&mut parsed)?
        }
        let follower = self.follower();
        let location = self.optional_location()?.unwrap_or(location);
        let named: usize = names.iter().map(|name| name.1 as usize).sum();
        if named != parsed.results.len() && !names.is_empty() {
            return Err(
                self.error_at(start, format!("the op has {} results, but {named} are named", parsed.results.len()))
            );
        }
        // A value that is defined after its first use replaces a stand-in, and the op's regions may have done that.
        if !parsed.regions.is_empty() && parsed.operands.iter().any(|operand| !operand.is_live(&self.scope.ir)) {
            return Err(self.error_at(start, "an operand of this op is defined inside the op; define it before"));
        }
        let op = self.finish(&mut parsed, block, location);
        if let Some(follower) = follower
            && let Some(validity) = self.validity_since(mark)
        {
            self.learn(op, &parsed, follower, validity);
        }
        let mut position = 0;
        for &(name, count) in &names {
            self.define(name, op.result_at(&self.scope.ir, position), count)?;
            position += count as usize;
        }
        Ok(())
    }

    fn result_count(&mut self) -> Result<u32> {
        let offset = self.offset();
        let count = self.integer()?;
        let count = u32::try_from(count).ok().filter(|&count| count > 0);
        count.ok_or_else(|| self.error_at(offset, "expected a number of results, at least 1"))
    }

    /// The op with the full name `name`, loading its dialect if need be.
    #[inline]
    fn find_op(&mut self, name: &[u8], location: Location) -> Result<Option<&'static OpDef>> {
        if let Some(def) = self.view.op(name) {
            return Ok(Some(def));
        }
        let dialect =
            self.find_dialect(dialect_of(name)).map_err(|error| Diagnostic::error(location, error.to_string()))?;
        let def = dialect.and_then(|_| self.view.op(name));
        if dialect.is_some() && def.is_none() {
            self.note_dialect_use();
        }
        Ok(def)
    }

    /// Reads the name of an op as the custom form has it, and loads its dialect if need be.
    #[inline]
    pub fn custom_name(&mut self) -> Result<&'static OpDef> {
        let written = self.text.text();
        let location = self.own_location();
        if !self.at(TokenKind::BareIdent) {
            return Err(self.expected("an op"));
        }
        let def = match self.view.op(written) {
            Some(def) => def,
            None => {
                let mut name = SmallVec::<[u8; 64]>::new();
                if !written.contains(&b'.') {
                    name.extend_from_slice(self.default_dialect.as_bytes());
                    name.push(b'.');
                }
                name.extend_from_slice(written);
                self.find_op(&name, location)?
                    .ok_or_else(|| Diagnostic::error(location, unknown_op(&self.view, written, false)))?
            }
        };
        self.advance();
        Ok(def)
    }

    fn generic_name(&mut self) -> Result<ParsedOp> {
        let cx = self.cx();
        let location = self.own_location();
        let quoted = self.text.text();
        if let Some(def) = self.view.op(&quoted[1..quoted.len() - 1]) {
            self.advance();
            return Ok(ParsedOp::new(def, location));
        }
        let ident = self.string()?;
        let name = ident.bytes(cx);
        if name.is_empty() || name.contains(&0) {
            return Err(Diagnostic::error(location, "an op's name cannot be empty or hold a null character"));
        }
        if let Some(def) = self.find_op(name, location)? {
            return Ok(ParsedOp::new(def, location));
        }
        if !passes_through(cx, &self.view, name) {
            return Err(Diagnostic::error(location, unknown_op(&self.view, name, true)));
        }
        let mut op = ParsedOp::new(&UNREGISTERED, location);
        op.set(0, ident.into());
        Ok(op)
    }

    #[inline]
    fn custom_op(&mut self, op: &mut ParsedOp) -> Result {
        let outer = std::mem::replace(&mut self.default_dialect, op.def.default_dialect);
        match &op.def.syntax {
            Syntax::Format(format) => format.parse(self, op)?,
            Syntax::Custom(parse, _) => {
                if !op.def.traits.contains(Traits::CONTEXT_FREE_SYNTAX) {
                    self.never_repeat();
                }
                parse(self, op)?;
            }
            Syntax::Generic => {
                let message =
                    format!("'{0}' has no custom form; write it as \"{0}\"(...) : (...) -> ...", op.def.name());
                return Err(Diagnostic::error(op.location, message));
            }
        }
        self.default_dialect = outer;
        if op.def.infer.is_some() && op.results.is_empty() { self.infer_results(op) } else { Ok(()) }
    }

    /// Gives `op` the result types that its text leaves out.
    fn infer_results(&self, op: &mut ParsedOp) -> Result {
        let operands: TypeList = op.operands.iter().map(|operand| operand.ty(&self.scope.ir)).collect();
        let mut props = op.props.clone();
        for entry in &op.attrs {
            if let Some(slot) = op.def.slot_in_file(entry.name.bytes(self)) {
                props[slot] = Some(entry.value);
            }
        }
        if let Some(inferred) = op.def.infer_results(self, &operands, &props) {
            let error = |fault| Diagnostic::error(op.location, format!("'{}' op {fault}", op.def.name()));
            op.results = inferred.map_err(error)?;
        }
        Ok(())
    }

    fn generic_op(&mut self, op: &mut ParsedOp) -> Result {
        let operands = self.operands_in(TokenKind::LParen, TokenKind::RParen)?;
        if self.at(TokenKind::LSquare) {
            self.list(TokenKind::LSquare, TokenKind::RSquare, |p| {
                p.successor().map(|block| op.successors.push(block))
            })?;
            if op.successors.is_empty() {
                return Err(Diagnostic::error(op.location, "expected at least one successor between `[` and `]`"));
            }
        }
        if self.eat(TokenKind::Less) {
            self.generic_props(op)?;
            self.expect(TokenKind::Greater)?;
        }
        if self.eat(TokenKind::LParen) {
            self.bare_region(op, &[])?;
            while self.eat(TokenKind::Comma) {
                self.bare_region(op, &[])?;
            }
            self.expect(TokenKind::RParen)?;
        }
        self.op_attrs(op)?;
        self.expect(TokenKind::Colon)?;
        let cx = self.cx();
        let offset = self.offset();
        let signature =
            self.ty()?.as_function(cx).ok_or_else(|| self.error_at(offset, "expected the op's function type"))?;
        op.results.extend_from_slice(signature.results);
        self.add_typed_operands(op, &operands, signature.inputs)
    }

    fn generic_props(&mut self, op: &mut ParsedOp) -> Result {
        let offset = self.offset();
        let props = self.attr()?;
        if op.def == &UNREGISTERED {
            op.set(1, props);
            return Ok(());
        }
        if op.def.props.is_empty() {
            return Err(self.error_at(offset, format!("'{}' has no properties", op.def.name())));
        }
        // As in MLIR, an entry that names no property is dropped, so that files from other releases open.
        for entry in props.as_dict(self).ok_or_else(|| self.error_at(offset, "expected a dictionary of properties"))? {
            if let Some(slot) = op.def.slot_in_file(entry.name.bytes(self)) {
                op.set(slot, entry.value);
            }
        }
        Ok(())
    }

    #[inline]
    fn finish(&mut self, parsed: &mut ParsedOp, block: Block, location: Location) -> Op {
        let mut attrs = None;
        if !parsed.attrs.is_empty() {
            let mut entries = std::mem::take(&mut parsed.attrs);
            // As in MLIR, an attribute may have the name of a plain property, and is then a thing apart.
            let plain = self.view.interface(parsed.def).map(|&(Plain::Flag(slot) | Plain::Number(slot))| slot);
            entries.retain(|entry| {
                let slot = parsed.def.slot_in_file(entry.name.bytes(self)).filter(|&slot| Some(slot) != plain);
                slot.map(|slot| parsed.set(slot, entry.value)).is_none()
            });
            attrs = (!entries.is_empty()).then(|| Attr::dict(self, &entries));
        }
        for (value, prop) in parsed.props.iter_mut().zip(parsed.def.props) {
            *value = prop.stored(self, *value);
        }
        let state = OpState {
            def: parsed.def,
            operands: &parsed.operands,
            result_types: &parsed.results,
            props: &parsed.props,
            attrs,
            successors: &parsed.successors,
            regions: 0,
        };
        let op = self.scope.ir.append_op(block, &state, location);
        if parsed.def.traits.contains(Traits::ISOLATED) {
            // A region after a skipped one is an error that the verifier would miss; reading serially shows it.
            self.must_read_serially |= parsed.deferred.is_some() && parsed.body.is_some();
            let body = parsed.deferred.is_none().then(|| self.body_of(parsed));
            self.scope.ir.attach_body(op, body);
            self.scope.gaps.skipped.extend(parsed.deferred.map(|number| (op, number)));
            if !parsed.gaps.is_empty() {
                self.scope.gaps.entered.push((op, std::mem::take(&mut parsed.gaps)));
            }
        }
        parsed.regions.iter().for_each(|&region| self.scope.ir.attach_region(op, region));
        op
    }
}

/// Whether an op called `name` that `view` does not define may be kept in generic form.
pub(crate) fn passes_through(cx: &Context, view: &View, name: &[u8]) -> bool {
    cx.allows_unregistered_dialects() && view.dialect(dialect_of(name)).is_none_or(|dialect| dialect.partial)
}

/// The message for an op that `view` does not define.
#[cold]
pub(crate) fn unknown_op(view: &View, name: &[u8], generic: bool) -> String {
    let shown = String::from_utf8_lossy(name);
    let prefix = String::from_utf8_lossy(dialect_of(name));
    let dialect = view.dialect(dialect_of(name));
    let mnemonic = |name: &'static str| name.split_once('.').map_or(name, |parts| parts.1);
    let ops = || view.ops().filter(|def| !shown.contains('.') || Some(def.dialect()) == dialect).map(OpDef::name);
    let nearest =
        crate::support::spelling::nearest(shown.split_once('.').map_or(&shown, |parts| parts.1), ops().map(mnemonic));
    let mut message = match dialect {
        Some(_) => format!("the dialect '{prefix}' has no op '{shown}'"),
        None if shown.contains('.') => {
            format!("the op '{shown}' belongs to the dialect '{prefix}', which is not registered")
        }
        None => format!("there is no op '{shown}' here"),
    };
    let nearest = match dialect {
        None if shown.contains('.') => view.registry().nearest_dialect(&prefix),
        _ => ops().filter(|&name| Some(mnemonic(name)) == nearest).min(),
    };
    if let Some(nearest) = nearest {
        message += &format!("; did you mean '{nearest}'?");
    }
    if dialect.is_none_or(|dialect| dialect.partial) && (nearest.is_none() || shown.contains('.')) {
        let joint = if nearest.is_some() { " To" } else { "; to" };
        let form = if generic { "" } else { "write it in generic form and " };
        message += &format!("{joint} keep it as it is, {form}pass --allow-unregistered-dialect");
    }
    message
}

fn dialect_of(name: &[u8]) -> &[u8] {
    name.split(|&byte| byte == b'.').next().unwrap_or_default()
}
