//! The length of an array that specialization constants give. MLIR has no such arrays.

use tessir_engine::{Attr, Context, Ident, OpDef, OpKind, Type};

use super::constraints::is_int;
use super::type_syntax::ARRAY;
use super::*;

/// What follows `length=` in an `!spirv.array`, or a part of that. The array's own number is the default.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum SpecLength<'a> {
    /// An integer or a truth value.
    Fixed(Attr),
    /// A `spirv.SpecConstant`.
    Symbol(Ident),
    /// An op with its type and its operands, as in `["spirv.IMul", i32, @n, 2 : i32]`.
    Computed(&'static OpDef, Type, &'a [Attr]),
}

/// The ops that `OpSpecConstantOp` has for integers and truth values.
#[rustfmt::skip]
const COMPUTATIONS: &[&OpDef] = &[
    SNegateOp::DEF, NotOp::DEF, SConvertOp::DEF, UConvertOp::DEF, SelectOp::DEF, IAddOp::DEF, ISubOp::DEF, IMulOp::DEF,
    UDivOp::DEF, SDivOp::DEF, UModOp::DEF, SRemOp::DEF, SModOp::DEF, ShiftLeftLogicalOp::DEF, ShiftRightLogicalOp::DEF,
    ShiftRightArithmeticOp::DEF, BitwiseAndOp::DEF, BitwiseOrOp::DEF, BitwiseXorOp::DEF, LogicalNotOp::DEF,
    LogicalAndOp::DEF, LogicalOrOp::DEF, LogicalEqualOp::DEF, LogicalNotEqualOp::DEF, IEqualOp::DEF, INotEqualOp::DEF,
    ULessThanOp::DEF, ULessThanEqualOp::DEF, UGreaterThanOp::DEF, UGreaterThanEqualOp::DEF, SLessThanOp::DEF,
    SLessThanEqualOp::DEF, SGreaterThanOp::DEF, SGreaterThanEqualOp::DEF,
];

impl<'a> SpecLength<'a> {
    /// The parts of `attr`, if it has one of the forms. Its operands are not looked at.
    pub fn of(cx: &'a Context, attr: Attr) -> Option<Self> {
        let is_scalar = |ty: Type| is_int(ty) || ty == Type::I1;
        let Some([name, ty, operands @ ..]) = attr.as_array(cx) else {
            let fixed = attr.as_int(cx).filter(|int| is_scalar(int.ty())).map(|_| Self::Fixed(attr));
            return fixed.or_else(|| attr.as_symbol().map(Self::Symbol));
        };
        let name = name.as_string(cx)?;
        let ty = ty.as_type().filter(|&ty| is_scalar(ty))?;
        let def =
            COMPUTATIONS.iter().find(|def| name.is(cx, def.name()) && def.operands.defs.len() == operands.len())?;
        Some(Self::Computed(def, ty, operands))
    }

    /// Its attribute.
    pub fn attr(self, cx: &Context) -> Attr {
        match self {
            Self::Fixed(value) => value,
            Self::Symbol(name) => Attr::symbol(name),
            Self::Computed(def, ty, operands) => {
                Attr::array(cx, &[&[Attr::string(cx, def.name()), ty.into()], operands].concat())
            }
        }
    }

    /// The length of the array `ty`, if it is specialized.
    pub fn of_array(cx: &Context, ty: Type) -> Option<Attr> {
        *ty.params(cx, &ARRAY)?.get(3)?
    }

    /// The array `ty` with `length`. Any other type stays as it is.
    pub fn apply(cx: &Context, ty: Type, length: Option<Attr>) -> Type {
        match (ty.params(cx, &ARRAY), length) {
            (Some(&[element, len, stride, ..]), Some(_)) => Type::dialect(cx, &ARRAY, &[element, len, stride, length]),
            _ => ty,
        }
    }
}
