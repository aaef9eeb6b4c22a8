//! The kinds of parameter that a record can have. Another record is one too.

use std::marker::PhantomData;

use tessir_engine::interned::AttrKind;
use tessir_engine::text::{AttrPrinter, Parser, TokenKind};
use tessir_engine::{Attr, Context, Ident, Result, Type};

/// A kind of parameter.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the kind of a record's parameter",
    label = "write `I64`, `U32`, `Bool`, `Text`, `AnyType`, `Any` or another kind from `schema::param`, or a record",
    note = "`keyword_params!` makes an enumeration a kind, and `params!` declares others"
)]
pub trait Param {
    /// What its accessor returns.
    type Value<'a>;
    /// What a record's `build` takes for it.
    type Argument<'a>: Copy + 'a;
    /// Its text.
    const SYNTAX: Syntax;

    /// Reads its stored form. One that is absent or of another kind gives the default.
    fn get(cx: &Context, stored: Option<Attr>) -> Self::Value<'_>;

    /// Makes its stored form.
    fn store(cx: &Context, argument: Self::Argument<'_>) -> Attr;
}

/// How a parameter is read and written.
#[derive(Clone, Copy)]
pub struct Syntax {
    /// Reads the parameter, and gives its stored form.
    pub parse: fn(&mut Parser<'_>) -> Result<Attr>,
    /// Writes a stored form.
    pub print: fn(&mut AttrPrinter<'_>, Attr),
    pub(super) is_default: fn(&Context, Attr) -> bool,
    /// Whether an attribute is a stored form of this parameter.
    pub accepts: fn(&Context, Attr) -> bool,
}

impl Syntax {
    /// The syntax of a kind that has no default, and that any attribute can be the stored form of.
    pub const fn new(parse: fn(&mut Parser<'_>) -> Result<Attr>, print: fn(&mut AttrPrinter<'_>, Attr)) -> Self {
        Self { parse, print, is_default: |_, _| false, accepts: |_, _| true }
    }

    /// Has the verifier refuse a stored form of which `accepts` is false, because it has no text that reads back.
    pub const fn accepting(self, accepts: fn(&Context, Attr) -> bool) -> Self {
        Self { accepts, ..self }
    }

    /// Leaves out an optional parameter of which `is_default` is true.
    pub const fn omitted_if(self, is_default: fn(&Context, Attr) -> bool) -> Self {
        Self { is_default, ..self }
    }

    /// Leaves out an optional parameter that is zero, false or an empty list.
    pub const fn zero_by_default(self) -> Self {
        Self {
            is_default: |cx, attr| attr.as_i64(cx) == Some(0) || attr.as_array(cx).is_some_and(<[_]>::is_empty),
            ..self
        }
    }
}

/// Declares kinds of parameter: `Name => Value, syntax, |cx, stored| value, Argument => |cx, argument| stored;`.
/// Without the last part, a record's `build` takes the stored form.
#[macro_export]
macro_rules! params {
    (@store) => {
        $crate::params!(@store $crate::schema::engine::Attr => |_, attr| attr);
    };
    (@store $argument:ty => $store:expr) => {
        type Argument<'a> = $argument;

        fn store<'a>(
            cx: &$crate::schema::engine::Context,
            argument: Self::Argument<'a>,
        ) -> $crate::schema::engine::Attr {
            let store: fn(&$crate::schema::engine::Context, $argument) -> $crate::schema::engine::Attr = $store;
            store(cx, argument)
        }
    };
    ($($(#[$doc:meta])* $name:ident => $value:ty, $syntax:expr, $get:expr $(, $argument:ty => $store:expr)?;)*) => {$(
        $(#[$doc])*
        pub enum $name {}

        impl $crate::schema::Param for $name {
            type Value<'a> = $value;
            const SYNTAX: $crate::schema::Syntax = $syntax;

            fn get<'a>(cx: &'a $crate::schema::engine::Context, stored: Option<$crate::schema::engine::Attr>)
                -> $value {
                let get: fn(&'a $crate::schema::engine::Context, Option<$crate::schema::engine::Attr>) -> $value = $get;
                get(cx, stored)
            }

            $crate::params!(@store $($argument => $store)?);
        }
    )*};
}

/// Declares kinds of parameter that are another with a default: `Name: Kind = |cx| stored form;`.
#[macro_export]
macro_rules! defaults {
    ($($name:ident: $kind:ty = |$cx:ident| $default:expr;)*) => {$(
        pub enum $name {}

        impl $crate::schema::Param for $name {
            type Value<'a> = <$kind as $crate::schema::Param>::Value<'a>;
            type Argument<'a> = <$kind as $crate::schema::Param>::Argument<'a>;
            const SYNTAX: $crate::schema::Syntax =
                <$kind as $crate::schema::Param>::SYNTAX.omitted_if(|$cx, attr| attr == $default);

            fn get($cx: &tessir_engine::Context, stored: Option<tessir_engine::Attr>) -> Self::Value<'_> {
                <$kind as $crate::schema::Param>::get($cx, stored.or_else(|| Some($default)))
            }

            fn store(cx: &tessir_engine::Context, argument: Self::Argument<'_>) -> tessir_engine::Attr {
                <$kind as $crate::schema::Param>::store(cx, argument)
            }
        }
    )*};
}

pub use defaults;

/// Makes the types that `enumeration!` and `flags!` have declared kinds of parameter, written as their keywords.
#[macro_export]
macro_rules! keyword_params {
    ($($name:ty),* $(,)?) => {$(
        impl $crate::schema::Param for $name {
            type Value<'a> = Option<Self>;
            const SYNTAX: $crate::schema::Syntax = $crate::schema::Syntax::new(
                |p| Self::parse(p).map(|value| $crate::schema::param::number(p, value.bits())),
                |p, attr| Self::from_bits($crate::schema::param::bits(p, Some(attr))).into_iter()
                    .for_each(|value| value.print(p)),
            )
            .accepting(|cx, attr| $crate::schema::param::as_number(cx, attr).and_then(Self::from_bits).is_some())
            .zero_by_default();

            fn get(cx: &$crate::schema::engine::Context, stored: Option<$crate::schema::engine::Attr>) -> Option<Self> {
                Self::from_bits($crate::schema::param::bits(cx, stored))
            }

            $crate::params!(@store Self => |cx, value| $crate::schema::param::number(cx, value.bits()));
        }
    )*};
}

/// The stored form of a number or keyword.
pub fn number(cx: &Context, value: u64) -> Attr {
    Attr::int(cx, Type::I64, value as i64)
}

/// The number that `attr` is the stored form of.
pub fn as_number(cx: &Context, attr: Attr) -> Option<u64> {
    number_of_type(cx, attr, Type::I64).map(|number| number as u64)
}

fn number_of_type(cx: &Context, attr: Attr, ty: Type) -> Option<i64> {
    attr.as_i64(cx).filter(|_| attr.ty(cx) == Some(ty))
}

/// The number that is stored, or 0.
pub fn bits(cx: &Context, stored: Option<Attr>) -> u64 {
    stored.and_then(|attr| attr.as_i64(cx)).unwrap_or(0) as u64
}

/// Reads any attribute that `accepts` is true of. `what` follows "expected" in an error.
pub fn parse_if(p: &mut Parser<'_>, what: &str, accepts: impl Fn(&Context, Attr) -> bool) -> Result<Attr> {
    let start = p.offset();
    let attr = p.attr()?;
    if accepts(p, attr) {
        Ok(attr)
    } else {
        Err(p.error_at(start, format!("expected {what}, found `{}`", attr.display(p))))
    }
}

/// The syntax of the attributes that match a pattern of [`AttrKind`], written in full.
macro_rules! only {
    ($what:literal, $pattern:pat) => {
        Syntax::new(|p| parse_if(p, $what, |cx, attr| matches!(attr.kind(cx), $pattern)), |p, attr| p.attr(attr))
            .accepting(|cx, attr| matches!(attr.kind(cx), $pattern))
    };
}

fn parse_number(p: &mut Parser<'_>, ty: Type) -> Result<Attr> {
    if !p.at(TokenKind::Integer) && !p.at(TokenKind::Minus) {
        return Err(p.expected("an integer"));
    }
    let value = p.attr_of_type(ty)?.as_int(p).and_then(|int| int.value().to_u64());
    value.map(|value| number(p, value)).ok_or_else(|| p.expected("an integer"))
}

fn parse_i32(p: &mut Parser<'_>) -> Result<Attr> {
    let offset = p.offset();
    let value = p.integer()?;
    i32::try_from(value).map_err(|_| p.error_at(offset, "this integer does not fit in 32 bits"))?;
    Ok(Attr::int(p, Type::I32, value))
}

fn print_unsigned(p: &mut AttrPrinter<'_>, attr: Attr) {
    p.uint(bits(p, Some(attr)));
}

fn parse_bool(p: &mut Parser<'_>) -> Result<Attr> {
    match p.optional_integer()? {
        Some(number) => Ok(Attr::bool(number != 0)),
        None => parse_if(p, "true or false", |_, attr| attr.as_bool().is_some()),
    }
}

fn parse_text(p: &mut Parser<'_>) -> Result<Attr> {
    if p.at(TokenKind::String) { Ok(p.string()?.into()) } else { parse_if(p, "a string", is_text) }
}

fn is_text(cx: &Context, attr: Attr) -> bool {
    attr.as_string(cx).is_some()
}

params! {
    /// A number of 32 bits without a sign.
    U32 => u32,
        Syntax::new(|p| parse_number(p, Type::I32), print_unsigned)
            .accepting(|cx, attr| as_number(cx, attr).is_some_and(|number| u32::try_from(number).is_ok()))
            .zero_by_default(),
        |cx, stored| bits(cx, stored) as u32,
        u32 => |cx, value| number(cx, value.into());
    /// A number of 64 bits without a sign.
    U64 => u64,
        Syntax::new(|p| parse_number(p, Type::I64), print_unsigned)
            .accepting(|cx, attr| as_number(cx, attr).is_some())
            .zero_by_default(),
        bits,
        u64 => number;
    /// A number of 64 bits with a sign.
    I64 => i64,
        Syntax::new(|p| parse_number(p, Type::I64), |p, attr| p.int(bits(p, Some(attr)) as i64))
            .accepting(|cx, attr| as_number(cx, attr).is_some())
            .zero_by_default(),
        |cx, stored| bits(cx, stored) as i64,
        i64 => |cx, value| number(cx, value as u64);
    /// A number of 32 bits with a sign, stored as an `i32`. It has no default.
    I32 => i32,
        Syntax::new(parse_i32, |p, attr| p.attr_without_type(attr))
            .accepting(|cx, attr| number_of_type(cx, attr, Type::I32).is_some()),
        |cx, stored| bits(cx, stored) as i32,
        i32 => |cx, value| Attr::int(cx, Type::I32, value.into());
    /// `true` or `false`.
    Bool => bool,
        Syntax::new(parse_bool, |p, attr| p.attr(attr))
            .accepting(|_, attr| attr.as_bool().is_some())
            .omitted_if(|_, attr| attr == Attr::bool(false)),
        |_, stored| stored == Some(Attr::bool(true)),
        bool => |_, value| Attr::bool(value);
    /// A string.
    Text => Option<Ident>, Syntax::new(parse_text, |p, attr| p.attr(attr)).accepting(is_text),
        |cx, stored| stored?.as_string(cx),
        Ident => |_, text| text.into();
    /// Any attribute.
    Any => Option<Attr>, Syntax::new(|p| p.attr(), |p, attr| p.attr(attr)), |_, stored| stored;
    /// An integer with its type.
    Integer => Option<Attr>, only!("an integer", AttrKind::Int(_)), |_, stored| stored;
    /// A float with its type.
    Real => Option<Attr>, only!("a float", AttrKind::Float(_)), |_, stored| stored;
    /// An array of any attributes.
    Array => Option<Attr>, only!("an array", AttrKind::Array(_)), |_, stored| stored;
    /// A dictionary.
    Dict => Option<Attr>, only!("a dictionary", AttrKind::Dict(_)), |_, stored| stored;
    /// A type.
    AnyType => Option<Type>, only!("a type", AttrKind::Type(_)), |_, stored| stored?.as_type(),
        Type => |_, ty| ty.into();
    /// `distinct[n]<...>`.
    Distinct => Option<Attr>, only!("a distinct attribute", AttrKind::Distinct(..)), |_, stored| stored;
    /// `@name`.
    Symbol => Option<Ident>, only!("a flat symbol reference", AttrKind::SymbolRef(_, [])),
        |_, stored| stored?.as_symbol(),
        Ident => |_, name| Attr::symbol(name);
}

/// A `T` that has no default, so that zero or `false` differs from its absence.
pub struct Given<T>(PhantomData<T>);

impl<T: Param> Param for Given<T> {
    type Value<'a> = Option<T::Value<'a>>;
    type Argument<'a> = T::Argument<'a>;
    const SYNTAX: Syntax = Syntax::new(T::SYNTAX.parse, T::SYNTAX.print).accepting(T::SYNTAX.accepts);

    fn get(cx: &Context, stored: Option<Attr>) -> Self::Value<'_> {
        stored.map(|_| T::get(cx, stored))
    }

    fn store(cx: &Context, argument: Self::Argument<'_>) -> Attr {
        T::store(cx, argument)
    }
}

/// One or more `T` with commas between them. If `OPEN` is `[` or `{`, any number of them in such brackets.
pub struct List<T, const OPEN: char = ' '>(PhantomData<T>);

impl<T: Param, const OPEN: char> Param for List<T, OPEN> {
    type Value<'a> = &'a [Attr];
    type Argument<'a> = &'a [T::Argument<'a>];
    const SYNTAX: Syntax =
        Syntax::new(|p| parse_list(p, OPEN, T::SYNTAX), |p, attr| print_list(p, OPEN, T::SYNTAX, attr))
            .accepting(|cx, attr| is_list(cx, OPEN, T::SYNTAX, attr))
            .zero_by_default();

    fn get(cx: &Context, stored: Option<Attr>) -> &[Attr] {
        stored.and_then(|attr| attr.as_array(cx)).unwrap_or_default()
    }

    fn store(cx: &Context, items: Self::Argument<'_>) -> Attr {
        Attr::array(cx, &items.iter().map(|&item| T::store(cx, item)).collect::<Vec<_>>())
    }
}

fn is_list(cx: &Context, open: char, item: Syntax, list: Attr) -> bool {
    let Some(items) = list.as_array(cx) else { return false };
    (open != ' ' || !items.is_empty()) && items.iter().all(|&attr| (item.accepts)(cx, attr))
}

fn parse_list(p: &mut Parser<'_>, open: char, item: Syntax) -> Result<Attr> {
    let mut items = Vec::new();
    let mut read = |p: &mut Parser<'_>| (item.parse)(p).map(|attr| items.push(attr));
    match open {
        '[' => p.list(TokenKind::LSquare, TokenKind::RSquare, read)?,
        '{' => p.list(TokenKind::LBrace, TokenKind::RBrace, read)?,
        _ => {
            read(p)?;
            // A word after the comma names the next parameter.
            while !p.next_is(TokenKind::BareIdent) && p.eat(TokenKind::Comma) {
                read(p)?;
            }
        }
    }
    Ok(Attr::array(p, &items))
}

fn print_list(p: &mut AttrPrinter<'_>, open: char, item: Syntax, list: Attr) {
    let (before, after) = match open {
        '[' => ("[", "]"),
        '{' => ("{", "}"),
        _ => ("", ""),
    };
    p.str(before);
    p.separated(list.as_array(p.cx()).unwrap_or_default(), ", ", |p, &attr| (item.print)(p, attr));
    p.str(after);
}
