//! Result types that follow from an op's operands and properties, by the option `infer` of [`ops!`](crate::ops).

use std::ops::Range;

use super::{Arity, OpDef, Presence, Property};
use crate::arena::TypeList;
use crate::{Attr, Body, Context, Result, Type, Value};

/// What an op's result types are inferred from: the types of its operands, and its properties. It dereferences to the
/// context.
///
/// The op may not have been verified, so an operand may be of any type. The verifier remembers the answer for equal
/// inputs, so the hook must read nothing else.
pub struct OpInputs<'a> {
    cx: &'a Context,
    def: &'static OpDef,
    operands: &'a [Type],
    props: &'a [Option<Attr>],
}

impl std::ops::Deref for OpInputs<'_> {
    type Target = Context;

    fn deref(&self) -> &Context {
        self.cx
    }
}

impl<'a> OpInputs<'a> {
    /// The type of the single operand with the number `group`, such as `AddIOp::LHS`.
    ///
    /// # Panics
    /// If that operand is optional or variadic, and has no value.
    #[track_caller]
    pub fn operand(&self, group: usize) -> Type {
        self.operands(group)[0]
    }

    /// The types of the optional or variadic operand with the number `group`.
    pub fn operands(&self, group: usize) -> &'a [Type] {
        &self.operands[self.range(group)]
    }

    /// The property in `slot`, such as `ConstantOp::VALUE`, or else its default. `P` is its declared type.
    ///
    /// # Errors
    /// If it is absent and has no default, or is of another kind.
    pub fn prop<P: Property>(&self, slot: usize) -> Result<P::Value<'a>, String> {
        let declared = &self.def.props[slot];
        let attr = self.props[slot].or_else(|| match declared.presence {
            Presence::Default(default) | Presence::OptionalDefault(default) => Some(default(self.cx)),
            Presence::Required | Presence::Optional => None,
        });
        let value = attr.and_then(|attr| P::get(self.cx, attr));
        value.ok_or_else(|| format!("needs the attribute '{}', {}", declared.name, declared.kind.summary))
    }

    fn range(&self, group: usize) -> Range<usize> {
        self.def.operands.range(group, self.operands.len(), |slot| self.props[slot]?.as_i32_array(self.cx))
    }
}

impl OpDef {
    /// The result types of an op with operands of these types and with these properties, one for each slot. `None` if
    /// the declaration has no option `infer`. An error is a message to follow the op's name.
    pub fn infer_results(
        &'static self,
        cx: &Context,
        operands: &[Type],
        props: &[Option<Attr>],
    ) -> Option<Result<TypeList, String>> {
        let infer = self.infer?;
        let inputs = OpInputs { cx, def: self, operands, props };
        for (group, declared) in self.operands.defs.iter().enumerate() {
            let range = inputs.range(group);
            if range.end > operands.len() || declared.arity == Arity::Single && range.is_empty() {
                return Some(Err(format!("has no value for the operand '{}'", declared.name)));
            }
        }
        Some(infer(&inputs))
    }

    /// The result types for a typed builder.
    #[doc(hidden)]
    #[track_caller]
    pub fn built_results(&'static self, ir: &Body, operands: &[Value], props: &[Option<Attr>]) -> TypeList {
        let types: TypeList = operands.iter().map(|operand| operand.ty(ir)).collect();
        match self.infer_results(ir, &types, props).expect("the op infers its result types") {
            Ok(results) => results,
            Err(fault) => panic!("cannot build it: '{}' op {fault}", self.name()),
        }
    }
}
