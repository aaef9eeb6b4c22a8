//! Attributes that are written as named fields in any order: `<chip = "sm_80", O = 3>`.

use tessir_engine::text::{AttrPrinter, Parser, TokenKind};
use tessir_engine::{Attr, Context, Result, Type};

/// One parameter of such an attribute.
pub(crate) struct Field {
    name: &'static str,
    parse: fn(&mut Parser<'_>) -> Result<Attr>,
    print: fn(&mut AttrPrinter<'_>, Attr),
    /// The value that is stored as absent, and not printed.
    default: fn(&Context) -> Option<Attr>,
    is_required: bool,
}

/// Reads an attribute that `accepts` is true of.
pub(crate) fn parse_kind(p: &mut Parser<'_>, what: &str, accepts: fn(&Context, Attr) -> bool) -> Result<Attr> {
    let (offset, attr) = (p.offset(), p.attr()?);
    if accepts(p, attr) {
        Ok(attr)
    } else {
        Err(p.error_at(offset, format!("expected {what}, found {}", attr.display(p))))
    }
}

pub(crate) fn parse_dict(p: &mut Parser<'_>) -> Result<Attr> {
    parse_kind(p, "a dictionary", |cx, attr| attr.as_dict(cx).is_some())
}

impl Field {
    pub(crate) const fn new(
        name: &'static str,
        parse: fn(&mut Parser<'_>) -> Result<Attr>,
        print: fn(&mut AttrPrinter<'_>, Attr),
    ) -> Self {
        Self { name, parse, print, default: |_| None, is_required: false }
    }

    const fn plain(name: &'static str, parse: fn(&mut Parser<'_>) -> Result<Attr>) -> Self {
        Self::new(name, parse, |p, attr| p.attr_without_type(attr))
    }

    pub(crate) const fn int(name: &'static str) -> Self {
        let parse: fn(&mut Parser<'_>) -> Result<Attr> = |p| {
            let (offset, value) = (p.offset(), p.integer()?);
            i32::try_from(value).map_err(|_| p.error_at(offset, "this integer does not fit in 32 bits"))?;
            Ok(Attr::int(p, Type::I32, value))
        };
        Self::plain(name, parse)
    }

    pub(crate) const fn string(name: &'static str) -> Self {
        Self::plain(name, |p| Ok(p.string()?.into()))
    }

    pub(crate) const fn bool(name: &'static str) -> Self {
        Self::plain(name, |p| parse_kind(p, "true or false", |_, attr| attr.as_bool().is_some()))
    }

    pub(crate) const fn dict(name: &'static str) -> Self {
        Self::plain(name, parse_dict)
    }

    pub(crate) const fn array(name: &'static str) -> Self {
        Self::plain(name, |p| parse_kind(p, "an array", |cx, attr| attr.as_array(cx).is_some()))
    }

    pub(crate) const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    pub(crate) const fn or(self, default: fn(&Context) -> Option<Attr>) -> Self {
        Self { default, ..self }
    }
}

/// How `values` are stored.
pub(crate) fn stored<const N: usize>(
    cx: &Context,
    fields: &[Field; N],
    values: &[Option<Attr>; N],
) -> [Option<Attr>; N] {
    std::array::from_fn(|index| values[index].filter(|&value| Some(value) != (fields[index].default)(cx)))
}

/// What `stored` stands for.
pub(crate) fn values<const N: usize>(
    cx: &Context,
    fields: &[Field; N],
    stored: &[Option<Attr>; N],
) -> [Option<Attr>; N] {
    std::array::from_fn(|index| stored[index].or_else(|| (fields[index].default)(cx)))
}

/// Reads fields up to and including the `>`.
pub(crate) fn parse_rest<const N: usize>(p: &mut Parser<'_>, fields: &[Field; N]) -> Result<[Option<Attr>; N]> {
    let mut values = [None; N];
    while !p.at(TokenKind::Greater) {
        if values.iter().any(Option::is_some) {
            p.expect(TokenKind::Comma)?;
        }
        let open = || fields.iter().zip(values).enumerate().filter(|(_, (_, value))| value.is_none());
        let Some((index, (field, _))) = open().find(|(_, (field, _))| p.at_keyword(field.name)) else {
            let names: Vec<_> = open().map(|(_, (field, _))| field.name).collect();
            return Err(p.expected(&if names.is_empty() {
                "`>`".into()
            } else {
                format!("one of {}", names.join(", "))
            }));
        };
        p.advance();
        p.expect(TokenKind::Equal)?;
        values[index] = Some((field.parse)(p)?);
    }
    if let Some((field, _)) = fields.iter().zip(values).find(|(field, value)| field.is_required && value.is_none()) {
        return Err(p.expected(&format!("`{} = ...`", field.name)));
    }
    p.advance();
    Ok(stored(p, fields, &values))
}

/// Reads `<fields>`, which may be left out if no field is required.
pub(crate) fn parse<const N: usize>(p: &mut Parser<'_>, fields: &[Field; N]) -> Result<[Option<Attr>; N]> {
    if !p.at(TokenKind::Less) && !fields.iter().any(|field| field.is_required) {
        return Ok([None; N]);
    }
    p.expect(TokenKind::Less)?;
    parse_rest(p, fields)
}

/// Writes the fields that are there, the first after `opening`, and says whether there was one.
pub(crate) fn print_after(p: &mut AttrPrinter<'_>, opening: &str, fields: &[Field], values: &[Option<Attr>]) -> bool {
    let mut printed = false;
    for (field, value) in fields.iter().zip(values).filter_map(|(field, &value)| Some((field, value?))) {
        p.str(if printed { ", " } else { opening });
        p.str(field.name);
        p.str(" = ");
        (field.print)(p, value);
        printed = true;
    }
    printed
}

/// Writes what [`parse`] reads.
pub(crate) fn print(p: &mut AttrPrinter<'_>, fields: &[Field], values: Option<&[Option<Attr>]>) {
    if print_after(p, "<", fields, values.unwrap_or_default()) {
        p.char(b'>');
    }
}
