//! Enumerations and sets of flags as properties and attributes.

use crate::text::{AttrPrinter, Parser, TokenKind};
use crate::{Attr, AttrDef, Context, Result, Type};

/// The keywords of an enumeration or of a set of flags.
#[doc(hidden)]
pub struct Keywords {
    pub cases: &'static [(&'static str, u64)],
    /// What is printed between flags; `None` for an enumeration.
    pub separator: Option<&'static str>,
}

impl Keywords {
    fn current(&self, p: &Parser<'_>) -> Option<u64> {
        let text = match (p.kind(), p.text()) {
            (TokenKind::BareIdent, text) | (TokenKind::String, [_, text @ .., _]) => text,
            _ => return None,
        };
        self.cases.iter().find(|case| case.0.as_bytes() == text).map(|case| case.1)
    }

    pub fn starts(&self, p: &Parser<'_>) -> bool {
        self.current(p).is_some()
    }

    pub fn parse(&self, p: &mut Parser<'_>) -> Result<u64> {
        let mut bits = 0;
        loop {
            bits |= self.current(p).ok_or_else(|| {
                p.expected(&format!("one of {}", self.cases.iter().map(|case| case.0).collect::<Vec<_>>().join(", ")))
            })?;
            p.advance();
            let separator =
                self.separator.map(|text| if text.contains('|') { TokenKind::VerticalBar } else { TokenKind::Comma });
            if !separator.is_some_and(|separator| p.eat(separator)) {
                return Ok(bits);
            }
        }
    }

    /// A flag that stands for several is printed in their place if it is declared before them.
    pub fn print(&self, p: &mut AttrPrinter<'_>, mut bits: u64) {
        if let Some(case) = self.cases.iter().find(|case| case.1 == bits) {
            return p.keyword_or_string(case.0.as_bytes());
        }
        for &(keyword, mask) in self.cases {
            if mask != 0 && bits & mask == mask {
                bits &= !mask;
                p.str(keyword);
                p.str(if bits == 0 { "" } else { self.separator.unwrap_or_default() });
            }
        }
    }

    pub fn wrap(cx: &Context, def: &'static AttrDef, bits: u64) -> Attr {
        Attr::dialect(cx, def, &[Some(Attr::int(cx, Type::I64, bits as i64))])
    }

    #[inline]
    pub fn unwrap(cx: &Context, def: &'static AttrDef, attr: Attr) -> Option<u64> {
        Some((*attr.params(cx, def)?.first()?)?.as_i64(cx)? as u64)
    }
}

/// Declares an enumeration that can be a property.
///
/// With `as Type::I64` it is stored as an integer of that type, and a format writes the bare keyword. With
/// `as DIALECT["llvm.linkage"]` it is an attribute of its own, written `<keyword>`, whose descriptor is `Name::ATTR`.
/// `as DIALECT::bare["gpu.dim"]` is the same with no brackets: `#gpu<dim x>`.
#[macro_export]
macro_rules! enumeration {
    ($(#[$doc:meta])* $vis:vis enum $name:ident as $storage:ident $(::$int:ident)? $([$attr:literal])? {
        $($case:ident = $value:literal $keyword:literal),* $(,)?
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[non_exhaustive]
        $vis enum $name {
            $(#[doc = concat!("`", $keyword, "`.")] $case = $value),*
        }

        impl $name {
            /// The case with this number.
            pub fn from_bits(bits: u64) -> Option<Self> {
                match bits {
                    $($value => Some(Self::$case),)*
                    _ => None,
                }
            }

            /// The case's number.
            pub const fn bits(self) -> u64 {
                self as u64
            }

            /// The case's keyword.
            pub const fn keyword(self) -> &'static str {
                match self {
                    $(Self::$case => $keyword),*
                }
            }
        }

        $crate::keyword_property!($name, [$(($keyword, $value)),*], None, $storage $(::$int)? $([$attr])?);
    };
}

/// Declares a set of flags that can be a property. Its storage is as for [`enumeration!`], and the literal after it is
/// printed between flags.
#[macro_export]
macro_rules! flags {
    ($(#[$doc:meta])* $vis:vis struct $name:ident as $storage:ident $(::$int:ident)? $([$attr:literal])?,
        $separator:literal {
        $($case:ident = $value:literal $keyword:literal),* $(,)?
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
        $vis struct $name(u64);

        impl $name {
            $(#[doc = concat!("`", $keyword, "`.")] pub const $case: Self = Self($value);)*

            /// The set with these bits, if each is a flag.
            pub fn from_bits(bits: u64) -> Option<Self> {
                (bits & !(0 $(| Self::$case.0)*) == 0).then_some(Self(bits))
            }

            /// The set's bits.
            pub const fn bits(self) -> u64 {
                self.0
            }

            /// Whether the set has all of `other`.
            pub const fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }
        }

        impl ::std::ops::BitOr for $name {
            type Output = Self;

            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl ::std::ops::BitAnd for $name {
            type Output = Self;

            fn bitand(self, other: Self) -> Self {
                Self(self.0 & other.0)
            }
        }

        $crate::keyword_property!($name, [$(($keyword, $value)),*], Some($separator), $storage $(::$int)? $([$attr])?);
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! keyword_property {
    ($name:ident, $cases:expr, $separator:expr, $($storage:tt)*) => {
        impl $name {
            const KEYWORDS: $crate::def::Keywords = $crate::def::Keywords { cases: &$cases, separator: $separator };

            /// Whether the parser is at one of its keywords.
            pub fn starts(p: &$crate::text::Parser<'_>) -> bool {
                Self::KEYWORDS.starts(p)
            }

            /// Parses its bare keywords.
            pub fn parse(p: &mut $crate::text::Parser<'_>) -> $crate::Result<Self> {
                let bits = Self::KEYWORDS.parse(p)?;
                Self::from_bits(bits).ok_or_else(|| p.expected("a keyword"))
            }

            /// Prints its bare keywords.
            pub fn print(self, p: &mut $crate::text::AttrPrinter<'_>) {
                Self::KEYWORDS.print(p, self.bits());
            }

            /// Its attribute.
            pub fn attr(self, cx: &$crate::Context) -> $crate::Attr {
                <Self as $crate::Property>::make(cx, self)
            }

            fn print_attr(p: &mut $crate::text::AttrPrinter<'_>, attr: $crate::Attr) {
                if let Some(value) = <Self as $crate::Property>::get(p.cx(), attr) {
                    value.print(p);
                }
            }
        }

        $crate::keyword_property!(@store $name, $($storage)*);
    };
    (@store $name:ident, $ty:ident::$int:ident) => {
        $crate::property!($name => $name, "the number of one of its cases",
            |cx, attr| $name::from_bits(attr.as_int(cx).filter(|int| int.ty() == $crate::Type::$int)?.value()
                .to_u64()?),
            |cx, value| $crate::Attr::int(cx, $crate::Type::$int, value.bits() as i64),
            syntax($name::starts, |p| Ok($name::parse(p)?.attr(p)), $name::print_attr));
    };
    (@store $name:ident, $dialect:ident::bare[$attr:literal]) => {
        const _: () = {
            static DEF: $crate::AttrDef = $crate::AttrDef::new(&$dialect, $attr, |p| Ok($name::parse(p)?.attr(p)),
                |p, attr| {
                p.char(b' ');
                $name::print_attr(p, attr);
            });

            $crate::keyword_property!(@attr $name, $attr, DEF,
                |p| $name::starts(p) || p.at($crate::text::TokenKind::HashIdent));
        };
    };
    (@attr $name:ident, $attr:literal, $def:ident, $starts:expr) => {
        impl $name {
            /// The descriptor of its attribute, for its dialect's list.
            pub const ATTR: &'static $crate::AttrDef = &$def;
        }

        $crate::property!($name => $name, $attr,
            |cx, attr| $name::from_bits($crate::def::Keywords::unwrap(cx, &$def, attr)?),
            |cx, value| $crate::def::Keywords::wrap(cx, &$def, value.bits()),
            syntax($starts, |p| p.stripped_attr(&$def), |p, attr| p.stripped_attr(attr)));
    };
    (@store $name:ident, $dialect:ident[$attr:literal]) => {
        const _: () = {
            static DEF: $crate::AttrDef = $crate::AttrDef::new(
                &$dialect,
                $attr,
                |p| {
                    p.expect($crate::text::TokenKind::Less)?;
                    let value = $name::parse(p)?;
                    p.expect($crate::text::TokenKind::Greater)?;
                    Ok(value.attr(p))
                },
                |p, attr| {
                    p.char(b'<');
                    $name::print_attr(p, attr);
                    p.char(b'>');
                },
            );

            $crate::keyword_property!(@attr $name, $attr, DEF,
                |p| p.at($crate::text::TokenKind::Less) || p.at($crate::text::TokenKind::HashIdent));
        };
    };
}
