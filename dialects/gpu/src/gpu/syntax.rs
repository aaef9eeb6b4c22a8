//! Syntax that several ops share.

use tessir_engine::arena::Values;
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{ArgumentList, Directive, OpParser, OperandList, Printer};
use tessir_engine::{Attr, Op, Result, Value};

/// The name of the attribute that says how many of the buffers of a function or launch are workgroup memory.
pub const WORKGROUP_COUNT: &str = "workgroup_attributions";

/// `async [%a, %b]`, for the token's type and the dependencies.
pub(super) const ASYNC: Directive = Directive::new(
    |p, parts, which| {
        let (is_async, tokens) = parse_async(p)?;
        if is_async {
            parts.add_type(which[0], super::token(p));
        }
        for token in tokens {
            parts.add_operand(which[1], token);
        }
        Ok(())
    },
    |op, p, which| print_async(p, !which[0].values(p.ir(), op).is_empty(), which[1].values(p.ir(), op)),
);

pub(super) fn parse_async(p: &mut OpParser<'_>) -> Result<(bool, OperandList)> {
    let is_async = p.eat_keyword("async");
    Ok((
        is_async,
        if p.at(TokenKind::LSquare) {
            p.operands_in(TokenKind::LSquare, TokenKind::RSquare)?
        } else {
            OperandList::new()
        },
    ))
}

pub(super) fn print_async(p: &mut Printer<'_>, is_async: bool, tokens: Values<'_>) {
    p.str(if is_async { "async" } else { "" });
    if !tokens.is_empty() {
        p.str(if is_async { " [" } else { "[" });
        p.values(tokens);
        p.char(b']');
    }
}

/// Reads `keyword(%a : type, ...)`, if it is there.
pub(super) fn parse_attributions(p: &mut OpParser<'_>, keyword: &str, with_attrs: bool) -> Result<ArgumentList> {
    let mut arguments = ArgumentList::new();
    if p.eat_keyword(keyword) {
        p.list(TokenKind::LParen, TokenKind::RParen, |p| {
            p.typed_argument(with_attrs).map(|argument| arguments.push(argument))
        })?;
    }
    Ok(arguments)
}

pub(super) fn print_attributions(p: &mut Printer<'_>, opening: &str, values: Values<'_>, dicts: Option<&[Attr]>) {
    if values.is_empty() {
        return;
    }
    p.str(opening);
    p.list(values.clone().zip(values.types()).enumerate(), |p, (index, (value, ty)): (usize, (Value, _))| {
        p.value(value);
        p.str(" : ");
        p.ty(ty);
        let dict = dicts.and_then(|dicts| dicts.get(index).copied());
        p.optional_dict(dict.filter(|dict| dict.as_dict(p.ir()).is_some_and(|entries| !entries.is_empty())));
    });
    p.char(b')');
}

/// Writes the properties in `slots`, and the other attributes that are not `elided`.
pub(super) fn print_attrs(op: Op, p: &mut Printer<'_>, opening: &str, slots: &[usize], elided: &[&str]) {
    let ir = p.ir();
    let props = slots.iter().filter_map(|&slot| Some((op.def(ir).props[slot].name.as_bytes(), op.prop(ir, slot)?)));
    let others = op.attrs(ir).iter().filter(|entry| !elided.iter().any(|name| entry.name.is(ir, name)));
    let mut entries: Vec<_> = props.chain(others.map(|entry| (entry.name.bytes(ir), entry.value))).collect();
    entries.sort_unstable_by_key(|entry| entry.0);
    p.entries(opening, &entries);
}
