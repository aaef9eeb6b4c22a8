//! Reading converted operands by name. An op's own accessors name them, so no code is generated for each op.

use super::Converter;
use crate::arena::{ValueList, Values};
use crate::{Body, Value};

/// The accessor of an operand of ops of the kind `T`, such as `StoreOp::indices`. `Arity` is inferred.
///
/// | The operand is | [`Converter::adapt`] gives | [`Converter::adapt_parts`] gives |
/// |---|---|---|
/// | single | `Value` | `ValueList` |
/// | optional | `Option<Value>` | `Option<ValueList>` |
/// | variadic | `ValueList` | `Vec<ValueList>` |
pub trait OperandAccessor<T, Arity> {
    /// The operand in its converted type.
    type Converted;
    /// The parts that stand for the operand.
    type Parts;

    #[doc(hidden)]
    fn converted(self, op: T, c: &mut Converter<'_>) -> Self::Converted;
    #[doc(hidden)]
    fn parts(self, op: T, c: &mut Converter<'_>) -> Self::Parts;
}

impl<T, F: Fn(T, &Body) -> Value> OperandAccessor<T, Value> for F {
    type Converted = Value;
    type Parts = ValueList;

    #[inline]
    fn converted(self, op: T, c: &mut Converter<'_>) -> Value {
        c.value(self(op, c))
    }

    fn parts(self, op: T, c: &mut Converter<'_>) -> ValueList {
        c.parts(self(op, c))
    }
}

impl<T, F: Fn(T, &Body) -> Option<Value>> OperandAccessor<T, Option<Value>> for F {
    type Converted = Option<Value>;
    type Parts = Option<ValueList>;

    #[inline]
    fn converted(self, op: T, c: &mut Converter<'_>) -> Option<Value> {
        self(op, c).map(|value| c.value(value))
    }

    fn parts(self, op: T, c: &mut Converter<'_>) -> Option<ValueList> {
        self(op, c).map(|value| c.parts(value))
    }
}

impl<T, F: for<'b> Fn(T, &'b Body) -> Values<'b>> OperandAccessor<T, ValueList> for F {
    type Converted = ValueList;
    type Parts = Vec<ValueList>;

    #[inline]
    fn converted(self, op: T, c: &mut Converter<'_>) -> ValueList {
        let values = self(op, c).to_list();
        values.into_iter().map(|value| c.value(value)).collect()
    }

    fn parts(self, op: T, c: &mut Converter<'_>) -> Vec<ValueList> {
        let values = self(op, c).to_list();
        values.into_iter().map(|value| c.parts(value)).collect()
    }
}

impl Converter<'_> {
    /// The operand of `op` that `accessor` names, in its converted type. One that becomes several values is given as
    /// it is; [`Self::adapt_parts`] gives those.
    ///
    /// ```
    /// use tessir_engine::arena::ValueList;
    /// use tessir_engine::{builtin::UnrealizedConversionCastOp as CastOp, *};
    ///
    /// fn forward_inputs(op: CastOp, c: &mut Converter<'_>) {
    ///     let inputs: ValueList = c.adapt(op, CastOp::inputs);
    ///     c.replace(*op, &inputs);
    /// }
    /// ```
    #[inline]
    pub fn adapt<T, Arity, A: OperandAccessor<T, Arity>>(&mut self, op: T, accessor: A) -> A::Converted {
        accessor.converted(op, self)
    }

    /// The [parts](Self::parts) of the operand of `op` that `accessor` names.
    pub fn adapt_parts<T, Arity, A: OperandAccessor<T, Arity>>(&mut self, op: T, accessor: A) -> A::Parts {
        accessor.parts(op, self)
    }
}
