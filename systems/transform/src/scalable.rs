//! Lists of sizes of which some are multiples of `vector.vscale`, as in `[4, [8], %size]`.

use tessir_engine::interned::{AttrKind, DenseArray};
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{Directive, OpParser, Part, Parts, Printer};
use tessir_engine::{Attr, Context, DYNAMIC, Op, Property, Result, Type, property};

/// A property that is an `array<i1: ...>`.
pub enum BoolArray {}

property!(BoolArray => Vec<bool>, "an array<i1>", read_flags, |cx, flags| {
    let data: Vec<u8> = flags.into_iter().map(u8::from).collect();
    Attr::new(cx, AttrKind::DenseArray(DenseArray { element: Type::I1, len: data.len(), data: &data }))
});

fn read_flags(cx: &Context, attr: Attr) -> Option<Vec<bool>> {
    match attr.kind(cx) {
        AttrKind::DenseArray(array) if array.element == Type::I1 => Some(array.data.iter().map(|&b| b != 0).collect()),
        _ => None,
    }
}

/// The format's `custom<ScalableList>($values, $statics, $scalable)`.
pub const SCALABLE_LIST: Directive = Directive::new(parse, print).context_free();

fn parse(p: &mut OpParser<'_>, parts: &mut Parts<'_>, names: &[Part]) -> Result {
    let mut statics = Vec::new();
    let mut scalable = Vec::new();
    p.list(TokenKind::LSquare, TokenKind::RSquare, |p| {
        let is_scalable = p.eat(TokenKind::LSquare);
        scalable.push(is_scalable);
        if p.at_operand() {
            parts.add_operand(names[0], p.operand()?);
            statics.push(DYNAMIC);
        } else {
            statics.push(p.optional_integer()?.ok_or_else(|| p.expected("an integer or a value"))?);
        }
        if is_scalable {
            p.expect(TokenKind::RSquare)?;
        }
        Ok(())
    })?;
    parts.set(names[1], Attr::i64_array(p, &statics));
    parts.set(names[2], BoolArray::make(p, scalable));
    Ok(())
}

fn print(op: Op, p: &mut Printer<'_>, names: &[Part]) {
    let ir = p.ir();
    let statics = names[1].prop(ir, op).and_then(|statics| statics.as_i64_array(ir)).unwrap_or_default();
    let mut scalable = names[2].prop(ir, op).and_then(|flags| read_flags(ir, flags)).unwrap_or_default().into_iter();
    let mut values = names[0].values(ir, op);
    p.char(b'[');
    p.list(statics, |p, &size| {
        let is_scalable = scalable.next() == Some(true);
        p.str(if is_scalable { "[" } else { "" });
        match (size == DYNAMIC).then(|| values.next()).flatten() {
            Some(value) => p.value(value),
            None => p.int(size),
        }
        p.str(if is_scalable { "]" } else { "" });
    });
    p.char(b']');
}
