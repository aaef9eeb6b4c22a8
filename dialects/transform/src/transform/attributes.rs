//! The dialect's attributes and kinds of property, and the names that it gives a meaning on any op.

use tessir_engine::interfaces::{AttrSite, VerifyAttribute};
use tessir_engine::interned::{AttrKind, NamedAttr};
use tessir_engine::text::{Parser, TokenKind};
use tessir_engine::{Attr, AttrDef, Context, Op, Result, Scope, Traits, Type, enumeration, property};

use super::DIALECT;

/// On a symbol table: it may hold named sequences.
pub const WITH_NAMED_SEQUENCE: &str = "transform.with_named_sequence";
/// On a payload op: a name by which the interpreter can be told to start there.
pub const TARGET_TAG: &str = "transform.target_tag";
/// On an argument of a named sequence: the sequence consumes it.
pub const CONSUMED: &str = "transform.consumed";
/// On an argument of a named sequence: the sequence leaves it usable.
pub const READ_ONLY: &str = "transform.readonly";
/// On a transform op: a handle drops an op which this one replaces by another kind, with no error.
pub const SILENCE_TRACKING_FAILURES: &str = "transform.silence_tracking_failures";

enumeration! {
    /// What a sequence does when one of its ops fails silenceably.
    pub enum FailureMode as Type::I32 { Propagate = 1 "propagate", Suppress = 2 "suppress" }
}

enumeration! {
    /// How parameters are compared, as signed numbers.
    pub enum Comparison as Type::I32 { Eq = 0 "eq", Ne = 1 "ne", Lt = 2 "lt", Le = 3 "le", Gt = 4 "gt", Ge = 5 "ge" }
}

/// A property that is an array of strings.
pub enum Strings {}
/// A property that is an array of symbol references.
pub enum SymbolPaths {}
/// A property that is a dictionary.
pub enum Dict {}
/// A property that is an array of `i64` attributes, as in `[1, 2]`, where `I64Array` is `array<i64: 1, 2>`.
pub enum Integers {}

fn array_of(cx: &Context, attr: Attr, accepts: impl Fn(Attr) -> bool) -> Option<&[Attr]> {
    attr.as_array(cx).filter(|items| items.iter().all(|&item| accepts(item)))
}

property!(Strings => &'a [Attr], "an array of strings",
    |cx, attr| array_of(cx, attr, |item| item.as_string(cx).is_some()), Attr::array,
    syntax(|p| p.at(TokenKind::LSquare), |p| p.attr(), |p, attr| p.attr(attr)));
property!(SymbolPaths => &'a [Attr], "an array of symbol references",
    |cx, attr| array_of(cx, attr, |item| matches!(item.kind(cx), AttrKind::SymbolRef(..))), Attr::array);
property!(Dict => &'a [NamedAttr], "a dictionary", |cx, attr| attr.as_dict(cx), Attr::dict,
    syntax(|p| p.at(TokenKind::LBrace), |p| p.attr(), |p, attr| p.attr(attr)));
property!(Integers => Vec<i64>, "an array of i64 attributes",
    |cx, attr| attr.as_array(cx)?.iter().map(|&item| <i64 as tessir_engine::Property>::get(cx, item)).collect(),
    |cx, values| Attr::array(cx, &values.into_iter().map(|value| Attr::int(cx, Type::I64, value)).collect::<Vec<_>>()),
    syntax(|p| p.at(TokenKind::LSquare), |p| p.attr(), |p, attr| p.attr(attr)));

pub(super) static PARAM_OPERAND: AttrDef =
    AttrDef::new(&DIALECT, "transform.param_operand", parse_param_operand, |p, attr| {
        p.str("<index = ");
        if let Some(&[Some(index)]) = attr.params(p.cx(), &PARAM_OPERAND) {
            p.attr(index);
        }
        p.char(b'>');
    });

fn parse_param_operand(p: &mut Parser<'_>) -> Result<Attr> {
    p.expect(TokenKind::Less)?;
    p.expect_keyword("index")?;
    p.expect(TokenKind::Equal)?;
    let offset = p.offset();
    let index = p.attr()?;
    index.as_i64(p).ok_or_else(|| p.error_at(offset, "expected an integer"))?;
    p.expect(TokenKind::Greater)?;
    Ok(Attr::dialect(p, &PARAM_OPERAND, &[Some(index)]))
}

pub(super) fn param_operand(cx: &Context, index: usize) -> Attr {
    Attr::dialect(cx, &PARAM_OPERAND, &[Some(Attr::int(cx, Type::I64, index as i64))])
}

/// Which dynamic option of `transform.apply_registered_pass` the attribute `#transform.param_operand` stands for.
pub fn param_operand_index(cx: &Context, attr: Attr) -> Option<i64> {
    (*attr.params(cx, &PARAM_OPERAND)?.first()?)?.as_i64(cx)
}

pub(super) const VERIFY: VerifyAttribute = VerifyAttribute(verify);

fn verify(op: Op, site: AttrSite, entry: NamedAttr, ir: &Scope<'_>) -> Result {
    if site != AttrSite::Op {
        return Ok(());
    }
    let name = entry.name.text(ir);
    let fault = match &*name {
        WITH_NAMED_SEQUENCE if op.has(ir, Traits::SYMBOL_TABLE) => return super::sequences::check_no_recursion(op, ir),
        WITH_NAMED_SEQUENCE => "belongs on a symbol table, such as a module",
        TARGET_TAG if entry.value.as_string(ir).is_some() => return Ok(()),
        TARGET_TAG => "must be a string",
        CONSUMED | READ_ONLY | SILENCE_TRACKING_FAILURES if entry.value == Attr::UNIT => return Ok(()),
        CONSUMED | READ_ONLY | SILENCE_TRACKING_FAILURES => "takes no value",
        _ => "the transform dialect does not define",
    };
    Err(op.error(ir, format_args!("has the attribute '{name}', which {fault}")))
}
