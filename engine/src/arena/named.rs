//! Building an op from its name, for rewrites that are read at run time.

use super::{Builder, Op, OpState, TypeList, Value};
use crate::def::{Arity, TypeRule, UNREGISTERED, ValueDef};
use crate::interned::NamedAttr;
use crate::registry::LoadReason;
use crate::{Attr, Body, Diagnostic, Ident, OpDef, Result, Type};

impl Builder<'_> {
    /// Builds the op called `name`, with empty regions. `attrs` has its properties and its other attributes. Without
    /// `results`, their types are inferred.
    ///
    /// # Errors
    /// If there is no such op, the types cannot be inferred, or the op would not match its declaration. Nothing is
    /// left built then.
    pub fn build_named(
        &mut self,
        name: Ident,
        operands: &[Value],
        results: Option<&[Type]>,
        attrs: &[NamedAttr],
    ) -> Result<Op> {
        let cx = self.cx();
        let location = self.location;
        let refuse = |fault: &str| Diagnostic::error(location, format!("'{}' op {fault}", name.text(cx)));
        let prefix = name.bytes(cx).split(|&byte| byte == b'.').next().unwrap_or_default();
        let dialect = self.view.load(cx, prefix, LoadReason::Built).map_err(|error| refuse(&error.to_string()))?;
        let may_be_unknown = cx.allows_unregistered_dialects() && dialect.is_none_or(|dialect| dialect.partial);
        let def = self
            .view
            .op(name.bytes(cx))
            .or(may_be_unknown.then_some(&UNREGISTERED))
            .ok_or_else(|| refuse("is unknown"))?;

        let mut props: Vec<Option<Attr>> = vec![None; def.props.len()];
        let mut others = Vec::new();
        for &entry in attrs {
            match def.prop_slot(entry.name.bytes(cx)) {
                Some(slot) => props[slot] = Some(entry.value),
                None => others.push(entry),
            }
        }
        if def == &UNREGISTERED {
            props[0] = Some(name.into());
        }
        let results = match results {
            Some(results) => results.into(),
            None => inferred_results(self, def, operands, &props).map_err(|fault| refuse(&fault))?,
        };
        let others = (!others.is_empty()).then(|| Attr::dict(cx, &others));
        let op = self.build(&OpState::new(def).operands(operands).results(&results).props(&props).attrs(others));
        crate::verify::check_declaration(self, op).map(|()| op).inspect_err(|_| self.erase(op))
    }
}

fn inferred_results(
    ir: &Body,
    def: &'static OpDef,
    operands: &[Value],
    props: &[Option<Attr>],
) -> Result<TypeList, String> {
    let types: TypeList = operands.iter().map(|operand| operand.ty(ir)).collect();
    if let Some(inferred) = def.infer_results(ir, &types, props) {
        return inferred;
    }
    // Up to the first group of varying size, an operand's position is that of its declaration.
    let single = def.operands.defs.iter().take_while(|declared| declared.arity == Arity::Single).count();
    let variable = |wanted: u8| {
        let mut declared = def.operands.defs.iter().zip(&types).take(single + 1);
        let of_operand = declared.find(|(declared, _)| matches!(declared.ty, TypeRule::Var(own) if own == wanted));
        let of_prop =
            || def.props.iter().zip(props).find(|(prop, _)| prop.var == Some(wanted)).and_then(|(_, it)| (*it)?.ty(ir));
        of_operand.map(|(_, &ty)| ty).or_else(of_prop)
    };
    let infer = |result: &ValueDef| match result.ty {
        TypeRule::Fixed(ty) => Some(ty),
        TypeRule::Built(build) => Some(build(ir)),
        TypeRule::Var(var) => variable(var),
        TypeRule::Derived(var, derive) => derive(ir, variable(var)?),
        TypeRule::Constraint(_) => None,
    };
    def.results
        .defs
        .iter()
        .filter(|result| result.arity == Arity::Single)
        .map(infer)
        .collect::<Option<_>>()
        .ok_or_else(|| "needs the types of its results".into())
}
