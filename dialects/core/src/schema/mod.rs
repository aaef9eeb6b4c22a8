//! Attributes that are a fixed list of parameters, such as `#llvm.tbaa_tag<base_type = #a, access_type = #a, offset =
//! 0>`.
//!
//! [`records!`](crate::records) declares them, and one parser and one printer serve all. A record is stored as its
//! parameters in the order of their declaration. An optional one that is absent or has its default is `None`. Numbers
//! and keywords are `i64` attributes, a `bool` is an `i1`, and a list is an array.

pub mod param;

use smallvec::{SmallVec, smallvec};
use tessir_engine::text::{AttrPrinter, Parser, TokenKind};
use tessir_engine::{Attr, AttrDef, Context, Implementation, Result};

pub use param::{Param, Syntax};
// The macros name the engine through this crate, since their caller may depend on `tessir` alone.
#[doc(hidden)]
pub use tessir_engine as engine;

/// Declares attributes. Each gets a parser, a printer, and a typed view with the constructor `build` and an accessor
/// for each parameter. The view is a [`Property`](tessir_engine::Property) and a [`Param`]. The block also defines
/// `RECORDS`, their descriptors. [`types!`](tessir_engine::types) declares types.
///
/// ```
/// use tessir_core_dialects::schema::param::{Text, U32};
/// use tessir_engine::{Context, DialectDef, Ident, Registry, text::parse_attr};
///
/// static DIALECT: DialectDef = DialectDef::new("toy").attrs(RECORDS);
///
/// tessir_core_dialects::records! { DIALECT;
///     /// A chip.
///     Chip = "toy.chip" { name: Text, [core_count "cores"]: U32 };
/// }
///
/// let cx = Context::new(Registry::new().add_dialect(&DIALECT));
/// let chip = Chip::of(&cx, parse_attr(&cx, r#"#toy.chip<cores = 4, name = "a">"#).unwrap()).unwrap();
/// assert_eq!(chip.core_count(&cx), 4);
/// assert_eq!(chip, Chip::build(&cx, Ident::new(&cx, "a"), Some(4)));
/// ```
///
/// A parameter in brackets is optional, and a string after its name is its name in text. The methods of
/// [`Record`](crate::schema::Record) may follow the braces: `{ ... }.aliased()`.
#[macro_export]
macro_rules! records {
    ($dialect:path;
        $($(#[$doc:meta])* $name:ident = $text:literal { $($fields:tt)* } $(.$option:ident($($arg:expr),*))*;)*) => {
        /// The descriptors of these attributes.
        #[allow(dead_code)]
        pub(crate) const RECORDS: &[&$crate::schema::engine::AttrDef] = &[$($name::ATTR),*];
        $($crate::records!(@fields [$dialect; $(#[$doc])* $name $text $(.$option($($arg),*))*] [] $($fields)*);)*
    };
    (@argument false $kind:ty) => { <$kind as $crate::schema::Param>::Argument<'_> };
    (@argument true $kind:ty) => { Option<<$kind as $crate::schema::Param>::Argument<'_>> };
    (@given false $field:ident) => { Some($field) };
    (@given true $field:ident) => { $field };
    (@fields $head:tt [$($done:tt)*] $field:ident $($text:literal)?: $kind:ty $(, $($rest:tt)*)?) => {
        $crate::records!(@fields $head [$($done)* ($field [$($text,)? stringify!($field)] false $kind)] $($($rest)*)?);
    };
    (@fields $head:tt [$($done:tt)*] [$field:ident $($text:literal)?]: $kind:ty $(, $($rest:tt)*)?) => {
        $crate::records!(@fields $head [$($done)* ($field [$($text,)? stringify!($field)] true $kind)] $($($rest)*)?);
    };
    (@fields [$dialect:path; $(#[$doc:meta])* $name:ident $text:literal $(.$option:ident($($arg:expr),*))*]
        [$(($field:ident $names:tt $optional:tt $kind:ty))*]) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub struct $name($crate::schema::engine::Attr);

        const _: () = {
            use $crate::schema::engine::text::TokenKind;
            use $crate::schema::engine::{Attr, AttrDef, Context};
            use $crate::schema::{Param, Record, Syntax};

            #[allow(non_camel_case_types, dead_code)]
            enum Slot { $($field),* }

            const RECORD: Record = Record::new(&[$($crate::schema::Field::new($names[0], $optional,
                <$kind as Param>::SYNTAX)),*])$(.$option($($arg),*))*;
            static DEF: AttrDef = RECORD.finish(
                AttrDef::new(&$dialect, $text, |p| RECORD.parse(p, &DEF), |p, attr| RECORD.print(p, &DEF, attr))
                    .checked(|cx, params| RECORD.check_params(cx, params)),
            );

            #[allow(dead_code)]
            impl $name {
                /// The descriptor of the attribute.
                pub const ATTR: &'static AttrDef = &DEF;

                /// The attribute with these parameters. If its check refuses them, IR that holds it does not verify.
                #[allow(clippy::too_many_arguments)]
                pub fn build(cx: &Context, $($field: $crate::records!(@argument $optional $kind)),*) -> Self {
                    Self::new(cx, &[$(
                        $crate::records!(@given $optional $field).map(|value| <$kind as Param>::store(cx, value))
                    ),*])
                }

                /// The attribute with these parameters, in their stored form. Optional ones at the end may be left out.
                /// If one is missing or of the wrong kind, IR that holds the attribute does not verify.
                pub fn new(cx: &Context, params: &[Option<Attr>]) -> Self {
                    Self(RECORD.make(cx, &DEF, params))
                }

                /// A view of `attr`, if it is of this kind.
                #[inline]
                pub fn of(cx: &Context, attr: Attr) -> Option<Self> {
                    attr.params(cx, &DEF).map(|_| Self(attr))
                }

                /// The attribute itself.
                pub fn attr(self) -> Attr {
                    self.0
                }

                $(
                    #[doc = concat!("Its parameter `", stringify!($field), "`.")]
                    #[allow(clippy::wrong_self_convention)]
                    pub fn $field(self, cx: &Context) -> <$kind as Param>::Value<'_> {
                        <$kind as Param>::get(cx,
                            self.0.params(cx, &DEF).and_then(|params| *params.get(Slot::$field as usize)?))
                    }
                )*
            }

            impl Param for $name {
                type Value<'a> = Option<Self>;
                type Argument<'a> = Self;
                const SYNTAX: Syntax = Syntax::new(|p| p.stripped_attr(&DEF), |p, attr| p.stripped_attr(attr))
                    .accepting(|cx, attr| attr.params(cx, &DEF).is_some());

                fn get(cx: &Context, stored: Option<Attr>) -> Option<Self> {
                    Self::of(cx, stored?)
                }

                fn store(_: &Context, view: Self::Argument<'_>) -> Attr {
                    view.0
                }
            }

            $crate::schema::engine::property!($name => $name, $text, $name::of, |_, view| view.0, syntax(
                |p| p.at(TokenKind::Less) || p.at(TokenKind::HashIdent), |p| p.stripped_attr(&DEF),
                |p, attr| p.stripped_attr(attr)
            ));
        };
    };
}

/// One parameter of a [`Record`].
#[doc(hidden)]
pub struct Field {
    name: &'static str,
    optional: bool,
    syntax: Syntax,
}

impl Field {
    pub const fn new(name: &'static str, optional: bool, syntax: Syntax) -> Self {
        Self { name, optional, syntax }
    }
}

#[derive(Clone, Copy)]
enum Layout {
    Keyed,
    KeyedOrNothing,
    Listed(&'static str),
    Bare(&'static str),
}

/// Checks an attribute whose parameters are of the right kinds, and says what is wrong with it.
pub type Check = fn(&Context, Attr) -> Result<(), String>;

/// How a kind of attribute is written. By default that is `<name = value, ...>`, in any order.
#[derive(Clone, Copy)]
pub struct Record {
    fields: &'static [Field],
    layout: Layout,
    aliased: bool,
    interfaces: &'static [Implementation],
    check: Check,
    parser: Option<fn(&mut Parser<'_>) -> Result<Attr>>,
    printer: Option<fn(&mut AttrPrinter<'_>, Attr)>,
}

impl Record {
    /// Prints it as an alias that is named after its mnemonic.
    pub const fn aliased(self) -> Self {
        Self { aliased: true, ..self }
    }

    /// Gives it interfaces.
    pub const fn implements(self, interfaces: &'static [Implementation]) -> Self {
        Self { interfaces, ..self }
    }

    /// Writes the values alone, in order: `<a, b>` for the separator `", "`.
    pub const fn listed(self, separator: &'static str) -> Self {
        Self { layout: Layout::Listed(separator), ..self }
    }

    /// Writes each value after `prefix`, with no brackets.
    pub const fn bare(self, prefix: &'static str) -> Self {
        Self { layout: Layout::Bare(prefix), ..self }
    }

    /// Leaves out the brackets if they would be empty.
    pub const fn or_nothing(self) -> Self {
        Self { layout: Layout::KeyedOrNothing, ..self }
    }

    /// Has the parser and the verifier refuse what `check` refuses.
    pub const fn checked(self, check: Check) -> Self {
        Self { check, ..self }
    }

    /// Has `parser` read it, for one whose parameters' text depends on each other.
    pub const fn parsed_by(self, parser: fn(&mut Parser<'_>) -> Result<Attr>) -> Self {
        Self { parser: Some(parser), ..self }
    }

    /// Has `printer` write it, for one whose parameters' text depends on each other.
    pub const fn printed_by(self, printer: fn(&mut AttrPrinter<'_>, Attr)) -> Self {
        Self { printer: Some(printer), ..self }
    }

    #[doc(hidden)]
    pub const fn new(fields: &'static [Field]) -> Self {
        let layout = if fields.is_empty() { Layout::Bare("") } else { Layout::Keyed };
        Self { fields, layout, aliased: false, interfaces: &[], check: |_, _| Ok(()), parser: None, printer: None }
    }

    #[doc(hidden)]
    pub const fn finish(&self, def: AttrDef) -> AttrDef {
        let def = def.implements(self.interfaces);
        if !self.aliased {
            return def;
        }
        def.alias(|cx, attr| match attr.kind(cx) {
            tessir_engine::interned::AttrKind::Dialect(def, _) => Some(def.mnemonic().to_owned()),
            _ => None,
        })
    }

    #[doc(hidden)]
    pub fn make(&self, cx: &Context, def: &'static AttrDef, params: &[Option<Attr>]) -> Attr {
        let mut stored = self.stored(cx, params);
        let fault = match self.check_params(cx, &stored) {
            Err(_) => None,
            Ok(()) if params.iter().skip(stored.len()).any(Option::is_some) => {
                Some(format!("it has {} parameters, but is given {}", stored.len(), params.len()))
            }
            Ok(()) => {
                let attr = Attr::dialect(cx, def, &stored);
                let Err(fault) = (self.check)(cx, attr) else { return attr };
                Some(fault)
            }
        };
        // What the parameters alone do not show is stored after them, where the verifier finds it.
        stored.extend(fault.map(|fault| Some(Attr::string(cx, fault))));
        Attr::dialect(cx, def, &stored)
    }

    /// One parameter for each field, and none that has its default.
    fn stored(&self, cx: &Context, params: &[Option<Attr>]) -> SmallVec<[Option<Attr>; 16]> {
        let is_shown = |field: &Field, value| !(field.optional && (field.syntax.is_default)(cx, value));
        let given = params.iter().copied().chain(std::iter::repeat(None));
        self.fields.iter().zip(given).map(|(field, value)| value.filter(|&value| is_shown(field, value))).collect()
    }

    #[doc(hidden)]
    pub fn check_params(&self, cx: &Context, params: &[Option<Attr>]) -> Result<(), String> {
        if params.len() != self.fields.len() {
            return Err(match params.get(self.fields.len()).copied().flatten().and_then(|fault| fault.as_string(cx)) {
                Some(fault) => fault.text(cx).into_owned(),
                None => format!("it has {} parameters, but is given {}", self.fields.len(), params.len()),
            });
        }
        self.fields.iter().zip(params).try_for_each(|(field, &value)| match value {
            None if !field.optional => Err(format!("it needs the parameter `{}`", field.name)),
            Some(value) if !(field.syntax.accepts)(cx, value) => {
                Err(format!("its parameter `{}` cannot be `{}`", field.name, value.display(cx)))
            }
            _ => Ok(()),
        })
    }

    #[doc(hidden)]
    pub fn parse(&self, p: &mut Parser<'_>, def: &'static AttrDef) -> Result<Attr> {
        if let Some(parser) = self.parser {
            return parser(p);
        }
        let (start, mut params): (_, SmallVec<[_; 16]>) = (p.offset(), smallvec![None; self.fields.len()]);
        match self.layout {
            Layout::KeyedOrNothing if !p.at(TokenKind::Less) => {}
            Layout::Keyed | Layout::KeyedOrNothing => {
                p.list(TokenKind::Less, TokenKind::Greater, |p| self.parse_entry(p, &mut params))?;
            }
            Layout::Listed(separator) => {
                p.expect(TokenKind::Less)?;
                for (slot, field) in self.fields.iter().enumerate() {
                    if field.optional && p.at(TokenKind::Greater) {
                        break;
                    }
                    for word in separator.split_whitespace().filter(|_| slot > 0) {
                        if p.text() != word.as_bytes() {
                            return Err(p.expected(&format!("`{word}`")));
                        }
                        p.advance();
                    }
                    params[slot] = Some((field.syntax.parse)(p)?);
                }
                p.expect(TokenKind::Greater)?;
            }
            Layout::Bare(_) => {
                for (slot, field) in self.fields.iter().enumerate() {
                    params[slot] = Some((field.syntax.parse)(p)?);
                }
            }
        }
        if let Some((field, _)) =
            self.fields.iter().zip(&params).find(|(field, value)| !field.optional && value.is_none())
        {
            return Err(p.error_at(start, format!("a `#{}` needs the parameter `{}`", def.name(), field.name)));
        }
        let attr = Attr::dialect(p, def, &self.stored(p, &params));
        (self.check)(p, attr).map(|()| attr).map_err(|fault| p.error_at(start, fault))
    }

    fn parse_entry(&self, p: &mut Parser<'_>, params: &mut [Option<Attr>]) -> Result {
        let Some(slot) = self.fields.iter().position(|field| p.at_keyword(field.name)) else {
            let names: Vec<_> = self.fields.iter().map(|field| field.name).collect();
            return Err(p.expected(&format!("one of the parameters {}", names.join(", "))));
        };
        if params[slot].is_some() {
            return Err(p.error(format!("the parameter `{}` is given twice", self.fields[slot].name)));
        }
        p.advance();
        p.expect(TokenKind::Equal)?;
        params[slot] = Some((self.fields[slot].syntax.parse)(p)?);
        Ok(())
    }

    #[doc(hidden)]
    pub fn print(&self, p: &mut AttrPrinter<'_>, def: &'static AttrDef, attr: Attr) {
        if let Some(printer) = self.printer {
            return printer(p, attr);
        }
        let params = attr.params(p.cx(), def).unwrap_or_default();
        let present = self.fields.iter().zip(params).filter_map(|(field, value)| Some((field, (*value)?)));
        let (separator, keyed) = match self.layout {
            Layout::KeyedOrNothing if params.iter().all(Option::is_none) => return,
            Layout::Keyed | Layout::KeyedOrNothing => (", ", true),
            Layout::Listed(separator) => (separator, false),
            Layout::Bare(prefix) => {
                return present.for_each(|(field, value)| {
                    p.str(prefix);
                    (field.syntax.print)(p, value);
                });
            }
        };
        p.char(b'<');
        p.separated(present, separator, |p, (field, value)| {
            if keyed {
                p.str(field.name);
                p.str(" = ");
            }
            (field.syntax.print)(p, value);
        });
        p.char(b'>');
    }
}

/// The `N` items of `lists` as one list, such as that for [`DialectDef::attrs`](tessir_engine::DialectDef::attrs).
///
/// # Panics
/// If there are not `N` of them; [`count`] tells.
pub const fn join<const N: usize, T: Copy>(lists: &[&[T]]) -> [T; N] {
    let mut all = [lists[0][0]; N];
    let mut filled = 0;
    let mut list = 0;
    while list < lists.len() {
        all.split_at_mut(filled).1.split_at_mut(lists[list].len()).0.copy_from_slice(lists[list]);
        filled += lists[list].len();
        list += 1;
    }
    assert!(filled == N);
    all
}

/// The number of items in `lists`.
pub const fn count<T>(lists: &[&[T]]) -> usize {
    match lists {
        [] => 0,
        [first, rest @ ..] => first.len() + count(rest),
    }
}
