//! Properties: the attributes that an op's declaration names, and the Rust types that they are read as.

use crate::interned::AttrKind;
use crate::math::{AffineMap, IntegerSet};
use crate::text::{AttrPrinter, Parser, TokenKind};
use crate::{Attr, Context, Ident, Result, Type};

/// A type that a property can be declared with in `ops!`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the type of a property",
    label = "write `i64`, `i32`, `bool`, `Ident` for a string, `Type`, `Attr`, or a kind from the module `prop`",
    note = "`I64`, `Text` and the other kinds in `schema::param` are for `records!` alone",
    note = "`enumeration!`, `flags!`, `records!`, `types!` and `property!` declare further types of property"
)]
pub trait Property {
    /// What the accessor returns and the builder takes.
    type Value<'a>;
    /// Which attributes it accepts, and how a format writes them.
    const KIND: PropKind;

    /// Reads an attribute, if it is of this kind.
    fn get(cx: &Context, attr: Attr) -> Option<Self::Value<'_>>;

    /// Makes the attribute for `value`.
    fn make(cx: &Context, value: Self::Value<'_>) -> Attr;

    /// Reads a property for a typed accessor.
    #[doc(hidden)]
    #[inline]
    #[track_caller]
    fn read(cx: &Context, attr: Option<Attr>) -> Self::Value<'_> {
        let value = attr.and_then(|attr| Self::get(cx, attr));
        value.expect("a property is missing or of the wrong kind; verify the op first")
    }
}

/// The attributes that a property accepts, and their syntax in a format.
#[derive(Clone, Copy)]
pub struct PropKind {
    pub(crate) summary: &'static str,
    pub(crate) accepts: fn(&Context, Attr) -> bool,
    pub(crate) starts: fn(&Parser<'_>) -> bool,
    pub(crate) parse: fn(&mut Parser<'_>) -> Result<Attr>,
    pub(crate) print: fn(&mut AttrPrinter<'_>, Attr),
}

impl PropKind {
    /// The attributes that `P` can read, written in full. `summary` follows "must be" in an error.
    pub const fn of<P: Property>(summary: &'static str) -> Self {
        Self {
            summary,
            accepts: |cx, attr| P::get(cx, attr).is_some(),
            starts: |p| p.at_attr(),
            parse: |p| p.attr(),
            print: |p, attr| p.attr(attr),
        }
    }

    /// Gives it a syntax of its own. `starts` tells an optional group whether the text has one here.
    pub const fn syntax(
        self,
        starts: fn(&Parser<'_>) -> bool,
        parse: fn(&mut Parser<'_>) -> Result<Attr>,
        print: fn(&mut AttrPrinter<'_>, Attr),
    ) -> Self {
        Self { starts, parse, print, ..self }
    }
}

#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum Presence {
    Required,
    Optional,
    /// Always there; the default is stored as absent.
    Default(fn(&Context) -> Attr),
    /// May be absent, which reads as the default.
    OptionalDefault(fn(&Context) -> Attr),
}

#[doc(hidden)]
pub struct PropDef {
    pub name: &'static str,
    pub kind: PropKind,
    pub presence: Presence,
    /// The type variable that the attribute's type binds.
    pub var: Option<u8>,
}

impl PropDef {
    pub(super) const fn hidden() -> Self {
        Self { name: "", kind: <Attr as Property>::KIND, presence: Presence::Optional, var: None }
    }

    /// The value that an absent property has in the generic form.
    pub(crate) fn default_attr(&self, cx: &Context) -> Option<Attr> {
        if let Presence::Default(default) = self.presence { Some(default(cx)) } else { None }
    }

    /// How `value` is stored.
    #[inline]
    pub(crate) fn stored(&self, cx: &Context, value: Option<Attr>) -> Option<Attr> {
        value.filter(|&value| Some(value) != self.default_attr(cx))
    }

    /// A stored value, unless custom syntax leaves it out as the default.
    #[inline]
    pub(crate) fn shown(&self, cx: &Context, stored: Option<Attr>) -> Option<Attr> {
        stored.filter(|&value| !matches!(self.presence, Presence::OptionalDefault(default) if default(cx) == value))
    }
}

/// Makes a type a [`Property`], from its summary, its reader and its maker, and optionally a [`PropKind::syntax`].
#[macro_export]
macro_rules! property {
    ($name:ty => $value:ty, $summary:literal, $get:expr,
        $make:expr $(, syntax($starts:expr, $parse:expr, $print:expr))? $(,)?) => {
        impl $crate::Property for $name {
            type Value<'a> = $value;
            const KIND: $crate::def::PropKind =
                $crate::def::PropKind::of::<Self>($summary)$(.syntax($starts, $parse, $print))?;

            #[inline]
            fn get<'a>(cx: &'a $crate::Context, attr: $crate::Attr) -> Option<Self::Value<'a>> {
                let get: fn(&'a $crate::Context, $crate::Attr) -> Option<$value> = $get;
                get(cx, attr)
            }

            #[inline]
            fn make<'a>(cx: &$crate::Context, value: Self::Value<'a>) -> $crate::Attr {
                let make: fn(&$crate::Context, $value) -> $crate::Attr = $make;
                make(cx, value)
            }
        }
    };
}

/// The kinds of property that are not plain Rust types.
pub mod prop {
    macro_rules! markers {
        ($($(#[$doc:meta])* $name:ident,)*) => {$($(#[$doc])* pub enum $name {})*};
    }

    markers! {
        /// A `unit` that is there or not. Its accessor returns a `bool`.
        Flag,
        /// A constant that has a type.
        Typed,
        /// An `index` constant.
        Index,
        /// A string that a format writes as `@name`: the name that a symbol defines.
        SymbolName,
        /// A flat reference, `@name`.
        Symbol,
        /// A reference that may be nested, `@a::@b`.
        SymbolPath,
        /// A type attribute that holds a function type.
        Signature,
        /// `array<i64: ...>`, which a format writes as `[...]`.
        I64Array,
        /// `array<i32: ...>`, which a format writes as `[...]`.
        I32Array,
        /// An array of any attributes.
        Array,
        /// An array of dictionaries.
        DictArray,
    }
}

fn int_of(cx: &Context, attr: Attr, ty: Type) -> Option<i64> {
    attr.as_int(cx).filter(|int| int.ty() == ty)?.to_i64()
}

fn at_number(p: &Parser<'_>) -> bool {
    p.at(TokenKind::Integer) || p.at(TokenKind::Minus)
}

fn parse_list<T: TryFrom<i64>>(p: &mut Parser<'_>) -> Result<smallvec::SmallVec<[T; 8]>> {
    let mut values = smallvec::SmallVec::new();
    p.expect(TokenKind::LSquare)?;
    while !p.eat(TokenKind::RSquare) {
        if !values.is_empty() {
            p.expect(TokenKind::Comma)?;
        }
        let offset = p.offset();
        values
            .push(T::try_from(p.integer()?).map_err(|_| p.error_at(offset, "this integer is too large for the list"))?);
    }
    Ok(values)
}

fn print_list<T: Copy + Into<i64>>(p: &mut AttrPrinter<'_>, values: Option<&[T]>) {
    p.char(b'[');
    for (index, &value) in values.unwrap_or_default().iter().enumerate() {
        p.str(if index == 0 { "" } else { ", " });
        p.int(value.into());
    }
    p.char(b']');
}

property!(Attr => Attr, "an attribute", |_, attr| Some(attr), |_, attr| attr);
property!(Type => Type, "a type", |_, attr| attr.as_type(), |_, ty| ty.into(),
    syntax(|p| p.at_type(), |p| Ok(p.ty()?.into()), |p, attr| p.attr(attr)));
property!(bool => bool, "true or false", |_, attr| attr.as_bool(), |_, value| Attr::bool(value));
property!(i64 => i64, "an i64", |cx, attr| int_of(cx, attr, Type::I64), |cx, value| Attr::int(cx, Type::I64, value),
    syntax(at_number, |p| p.attr_of_type(Type::I64), |p, attr| p.attr_without_type(attr)));
property!(i32 => i32, "an i32", |cx, attr| Some(int_of(cx, attr, Type::I32)? as i32),
    |cx, value| Attr::int(cx, Type::I32, value.into()),
    syntax(at_number, |p| p.attr_of_type(Type::I32), |p, attr| p.attr_without_type(attr)));
property!(prop::Index => i64, "an index", |cx, attr| int_of(cx, attr, Type::INDEX),
    |cx, value| Attr::int(cx, Type::INDEX, value),
    syntax(at_number, |p| p.attr_of_type(Type::INDEX), |p, attr| p.attr_without_type(attr)));
property!(Ident => Ident, "a string", |cx, attr| attr.as_string(cx), |_, text| text.into(),
    syntax(|p| p.at(TokenKind::String), |p| p.attr_of_type(Type::NONE), |p, attr| p.attr_without_type(attr)));
property!(AffineMap => &'a AffineMap, "an affine map", |cx, attr| attr.as_affine_map(cx), Attr::affine_map);
property!(IntegerSet => &'a IntegerSet, "an affine set", |cx, attr| attr.as_integer_set(cx), Attr::integer_set);
property!(prop::Flag => (), "unit", |_, attr| (attr == Attr::UNIT).then_some(()), |_, ()| Attr::UNIT);
property!(prop::Typed => Attr, "a constant with a type", |cx, attr| attr.ty(cx).map(|_| attr), |_, attr| attr);
property!(prop::SymbolName => Ident, "a string", |cx, attr| attr.as_string(cx), |_, text| text.into(),
    syntax(|p| p.at(TokenKind::AtIdent), |p| Ok(p.symbol_name()?.into()),
        |p, attr| if let Some(name) = attr.as_string(p) { p.symbol_name(name); }));
property!(prop::Symbol => Ident, "a flat symbol reference", |_, attr| attr.as_symbol(), |_, name| Attr::symbol(name),
    syntax(|p| p.at(TokenKind::AtIdent), |p| p.attr(), |p, attr| p.attr(attr)));
property!(prop::SymbolPath => Attr, "a symbol reference",
    |cx, attr| matches!(attr.kind(cx), AttrKind::SymbolRef(..)).then_some(attr), |_, attr| attr,
    syntax(|p| p.at(TokenKind::AtIdent), |p| p.attr(), |p, attr| p.attr(attr)));
property!(prop::Signature => crate::FunctionType<'a>, "a function type", |cx, attr| attr.as_type()?.as_function(cx),
    |cx, signature| Type::function(cx, signature.inputs, signature.results).into());
property!(prop::I64Array => &'a [i64], "an array<i64>", |cx, attr| attr.as_i64_array(cx), Attr::i64_array,
    syntax(|p| p.at(TokenKind::LSquare), |p| Ok(Attr::i64_array(p.cx(), &parse_list(p)?)),
        |p, attr| print_list(p, attr.as_i64_array(p.cx()))));
property!(prop::I32Array => &'a [i32], "an array<i32>", |cx, attr| attr.as_i32_array(cx), Attr::i32_array,
    syntax(|p| p.at(TokenKind::LSquare), |p| Ok(Attr::i32_array(p.cx(), &parse_list(p)?)),
        |p, attr| print_list(p, attr.as_i32_array(p.cx()))));
property!(prop::Array => &'a [Attr], "an array", |cx, attr| attr.as_array(cx), Attr::array,
    syntax(|p| p.at(TokenKind::LSquare), |p| p.attr(), |p, attr| p.attr(attr)));
property!(prop::DictArray => &'a [Attr], "an array of dictionaries",
    |cx, attr| attr.as_array(cx).filter(|items| items.iter().all(|item| item.as_dict(cx).is_some())), Attr::array);
