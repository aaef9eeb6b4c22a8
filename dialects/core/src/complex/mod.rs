//! The `complex` dialect: arithmetic and elementary functions on complex numbers.

mod fold;
mod ops;

pub use ops::*;
use tessir_engine::interfaces::MaterializeConstant;
use tessir_engine::interned::TypeKind;
use tessir_engine::math::{Float, FloatKind, Rounding};
use tessir_engine::text::{AttrPrinter, Parser, TokenKind};
use tessir_engine::{Attr, AttrDef, Builder, Context, DialectDef, Implementation, Inline, Result, Type, Value};

use crate::arith;

/// The dialect's descriptor.
pub static DIALECT: DialectDef = DialectDef::new("complex")
    .ops(&[OPS])
    .attrs(&[&NUMBER])
    .depends_on(&[&arith::DIALECT])
    .implements(&[Implementation::of(&Inline::ALWAYS), Implementation::of(&MaterializeConstant(materialize))])
    .promises(&[crate::lowering::promise_lowering(&DIALECT, "complex-to-llvm")]);

fn materialize(b: &mut Builder<'_>, attr: Attr, ty: Type) -> Option<Value> {
    match attr.as_array(b.cx()) {
        Some(parts) => ops::are_parts_of(b, parts, ty).then(|| ConstantOp::emit(b, ty, parts)),
        None => arith::materialize(b, attr, ty),
    }
}

static NUMBER: AttrDef = AttrDef::new(&DIALECT, "complex.number", parse_number, print_number);

/// `#complex.number<:f32 1.0, 2.0>`, a complex number as an attribute.
pub enum NumberAttr {}

impl NumberAttr {
    /// The attribute for these parts, rounded to the format `kind`.
    pub fn get(cx: &Context, kind: FloatKind, parts: [Float; 2]) -> Attr {
        let parts = parts.map(|part| Some(Attr::float(cx, part.convert(kind, Rounding::NearestEven).value)));
        Attr::dialect(cx, &NUMBER, &parts)
    }

    /// The real and the imaginary part of `attr`, if it is of this kind.
    pub fn parts(cx: &Context, attr: Attr) -> Option<[Float; 2]> {
        let &[Some(real), Some(imaginary)] = attr.params(cx, &NUMBER)? else { return None };
        Some([real.as_float(cx)?, imaginary.as_float(cx)?])
    }
}

fn parse_number(p: &mut Parser<'_>) -> Result<Attr> {
    p.expect(TokenKind::Less)?;
    p.expect(TokenKind::Colon)?;
    let offset = p.offset();
    let kind = p.ty()?.as_float().ok_or_else(|| p.error_at(offset, "expected the float type of the number's parts"))?;
    let real = p.float(kind)?;
    p.expect(TokenKind::Comma)?;
    let imaginary = p.float(kind)?;
    p.expect(TokenKind::Greater)?;
    Ok(NumberAttr::get(p, kind, [real, imaginary]))
}

fn print_number(p: &mut AttrPrinter<'_>, attr: Attr) {
    let Some(parts) = NumberAttr::parts(p.cx(), attr) else { return };
    p.str("<:");
    p.ty(Type::float(parts[0].kind()));
    let mut text = Vec::new();
    for (part, before) in parts.into_iter().zip([" ", ", "]) {
        text.extend(before.bytes());
        part.write_literal(&mut text);
    }
    p.bytes(&text);
    p.str("> : ");
    p.ty(Type::new(p.cx(), TypeKind::Complex(Type::float(parts[0].kind()))));
}
