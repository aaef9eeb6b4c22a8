//! The `types!` macro, and the one parser and printer of the types that it declares.

use smallvec::SmallVec;

use super::{Presence, PropDef, TypeDef};
use crate::text::{AttrPrinter, Parser, TokenKind};
use crate::{Attr, Context, Result, Type};

/// Declares types. Each gets a typed view with a constructor and accessors, a parser and a printer. The block also
/// defines `TYPES`, for [`DialectDef::types`](crate::DialectDef::types).
///
/// ```
/// use tessir_engine::{Context, DialectDef, Registry, Type, text::parse_type, types};
///
/// static DIALECT: DialectDef = DialectDef::new("my").types(TYPES);
///
/// types! { DIALECT = "my";
///     /// Numbers that are computed on together.
///     "vec" VecType {len: i64, element: Type}, verify = verify_vec;
/// }
///
/// fn verify_vec(ty: VecType, cx: &Context) -> Result<(), String> {
///     if ty.len(cx) > 0 { Ok(()) } else { Err("its length must be positive".into()) }
/// }
///
/// let cx = Context::new(Registry::new().add_dialect(&DIALECT));
/// let ty = parse_type(&cx, "!my.vec<4, f32>")?;
/// assert_eq!(ty, VecType::build(&cx, 4, Type::F32).ty());
/// assert_eq!(VecType::of(&cx, ty).map(|vec| vec.element(&cx)), Some(Type::F32));
/// # Ok::<(), tessir_engine::Diagnostic>(())
/// ```
///
/// A declaration is `"mnemonic" Name`, then any parameters in braces, then any options. A parameter has a
/// [`Property`](crate::Property) type, as an op's property has. Those at the end may be optional: `name?: P`. The text
/// is the values in order, between `<` and `>`.
///
/// | Option | Value |
/// |---|---|
/// | `verify` | `fn(Name, &Context) -> Result<(), String>`. The parser and the verifier refuse what it refuses. |
/// | `implements` | A list of constants that are [interfaces](crate::Interface). |
/// | `element_of` | Where else than in a tensor it may be the element: a list of `Vector` and `MemRef`. |
///
/// | Item | Meaning |
/// |---|---|
/// | `Name::build(cx, parameters)` | The view of the type with these parameters. `ty()` and `into()` give the `Type`. |
/// | `Name::of(cx, ty)` | The view of `ty`, if it is of this kind. |
/// | `Name::ANY` | The constraint of an operand or result that may be any type of this kind. |
/// | `Name::DEF` | Its descriptor. |
///
/// The view is a `Property` too. For another syntax, write a [`TypeDef`] with a parser and a printer.
#[macro_export]
macro_rules! types {
    ($($declarations:tt)*) => {
        $crate::declare_types! { $crate $($declarations)* }
    };
}

/// The parameters of a declared type. They are stored in order, with `None` for one that is absent.
#[doc(hidden)]
pub struct TypeParams {
    pub params: &'static [PropDef],
    pub verify: fn(&Context, Type) -> Result<(), String>,
}

impl TypeParams {
    /// The type with `values`. A fault that `verify` finds is stored after them, where [`Self::check`] finds it.
    pub fn build(&self, cx: &Context, def: &'static TypeDef, values: &[Option<Attr>]) -> Type {
        let ty = Type::dialect(cx, def, values);
        if self.check(cx, values).is_err() {
            return ty;
        }
        match (self.verify)(cx, ty) {
            Ok(()) => ty,
            Err(fault) => Type::dialect(cx, def, &[values, &[Some(Attr::string(cx, fault))]].concat()),
        }
    }

    /// Says why `values` have no text that reads back.
    pub fn check(&self, cx: &Context, values: &[Option<Attr>]) -> Result<(), String> {
        if values.len() != self.params.len() {
            let fault = values.get(self.params.len()).and_then(|fault| (*fault)?.as_string(cx));
            return Err(match fault {
                Some(fault) => fault.text(cx).into_owned(),
                None => format!("it has {} parameters, but is given {}", self.params.len(), values.len()),
            });
        }
        for (slot, (param, &value)) in self.params.iter().zip(values).enumerate() {
            match value {
                Some(value) => check_kind(cx, param, value)?,
                None if is_required(param) || values[slot..].iter().any(Option::is_some) => {
                    return Err(format!("it needs the parameter `{}`", param.name));
                }
                None => {}
            }
        }
        Ok(())
    }

    /// Whether `ty` is a `def` whose accessors cannot fail.
    pub fn can_read(&self, cx: &Context, def: &'static TypeDef, ty: Type) -> bool {
        let Some(values) = ty.params(cx, def) else { return false };
        let fits = |(param, value): (&PropDef, &Option<Attr>)| match *value {
            Some(value) => (param.kind.accepts)(cx, value),
            None => !is_required(param),
        };
        values.len() >= self.params.len() && self.params.iter().zip(values).all(fits)
    }

    pub fn parse(&self, p: &mut Parser<'_>, def: &'static TypeDef) -> Result<Type> {
        let start = p.offset();
        let mut values: SmallVec<[Option<Attr>; 4]> = smallvec::smallvec![None; self.params.len()];
        if self.params.first().is_some_and(|first| is_required(first) || p.at(TokenKind::Less)) {
            p.expect(TokenKind::Less)?;
            for (slot, param) in self.params.iter().enumerate() {
                if !is_required(param) && p.at(TokenKind::Greater) {
                    break;
                }
                if slot > 0 && !p.eat(TokenKind::Comma) {
                    return Err(p.expected(&format!("`,` and the parameter `{}`", param.name)));
                }
                let offset = p.offset();
                let value = (param.kind.parse)(p)?;
                check_kind(p, param, value).map_err(|fault| p.error_at(offset, invalid(def, &fault)))?;
                values[slot] = Some(value);
            }
            p.expect(TokenKind::Greater)?;
        }
        let ty = Type::dialect(p, def, &values);
        (self.verify)(p, ty).map_err(|fault| p.error_at(start, invalid(def, &fault)))?;
        Ok(ty)
    }

    pub fn print(&self, p: &mut AttrPrinter<'_>, def: &'static TypeDef, ty: Type) {
        let values = ty.params(p.cx(), def).unwrap_or_default();
        let mut present =
            self.params.iter().zip(values).filter_map(|(param, value)| Some((param, (*value)?))).peekable();
        if present.peek().is_none() {
            return;
        }
        p.char(b'<');
        p.separated(present, ", ", |p, (param, value)| (param.kind.print)(p, value));
        p.char(b'>');
    }
}

fn is_required(param: &PropDef) -> bool {
    matches!(param.presence, Presence::Required)
}

fn check_kind(cx: &Context, param: &PropDef, value: Attr) -> Result<(), String> {
    if (param.kind.accepts)(cx, value) {
        return Ok(());
    }
    Err(format!("its parameter `{}` must be {}, but is {}", param.name, param.kind.summary, value.display(cx)))
}

fn invalid(def: &TypeDef, fault: &str) -> String {
    format!("this `!{}` is malformed: {fault}", def.name())
}
