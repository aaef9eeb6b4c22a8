//! The signature that function-like ops share, `(%a: i32 {attrs}, ...) -> (i32 {attrs})`: its text and its check.

use super::{ArgumentList, OpParser, ParsedOp, Printer};
use crate::arena::TypeList;
use crate::arena::Values;
use crate::def::Common;
use crate::interfaces::ExtraArguments;
use crate::interned::{NamedAttr, TypeKind};
use crate::text::TokenKind;
use crate::{Attr, Body, Context, Op, Result, Type};

/// A function's signature as it was written.
#[derive(Default)]
#[non_exhaustive]
pub struct Signature {
    /// The named arguments; none if only types are written.
    pub arguments: ArgumentList,
    /// The arguments' types.
    pub inputs: TypeList,
    /// The results' types.
    pub results: TypeList,
    /// An array with a dictionary for each argument, if any has one.
    pub arg_attrs: Option<Attr>,
    /// An array with a dictionary for each result, if any has one.
    pub res_attrs: Option<Attr>,
    /// Whether the arguments end in `...`.
    pub variadic: bool,
}

fn dict_array(cx: &Context, dicts: &[Option<Attr>]) -> Option<Attr> {
    let filled = || dicts.iter().map(|dict| dict.unwrap_or_else(|| Attr::dict(cx, &[]))).collect::<Vec<_>>();
    dicts.iter().any(Option::is_some).then(|| Attr::array(cx, &filled()))
}

fn dict_at(cx: &Context, dicts: Option<Attr>, index: usize) -> Option<Attr> {
    let dict = *dicts?.as_array(cx)?.get(index)?;
    (!dict.as_dict(cx)?.is_empty()).then_some(dict)
}

/// Reads `public`, `private` or `nested`, if it is there, as a string attribute.
pub fn parse_visibility(p: &mut OpParser<'_>) -> Option<Attr> {
    ["public", "private", "nested"]
        .into_iter()
        .find(|keyword| p.eat_keyword(keyword))
        .map(|keyword| Attr::string(p, keyword))
}

/// Reads a signature. `...` is accepted if `allow_variadic` is set.
pub fn parse_signature(p: &mut OpParser<'_>, allow_variadic: bool) -> Result<Signature> {
    let mut signature = Signature::default();
    let mut dicts = smallvec::SmallVec::<[Option<Attr>; 8]>::new();
    p.list(TokenKind::LParen, TokenKind::RParen, |p| {
        if signature.variadic {
            return Err(p.error("`...` must come last among the arguments"));
        }
        if allow_variadic && p.eat(TokenKind::Ellipsis) {
            signature.variadic = true;
            return Ok(());
        }
        if !signature.inputs.is_empty() && p.at_operand() == signature.arguments.is_empty() {
            return Err(p.error("either all arguments have names or none has"));
        }
        if p.at_operand() {
            let argument = p.typed_argument(true)?;
            signature.inputs.push(argument.ty);
            dicts.push(argument.attrs);
            signature.arguments.push(argument);
        } else {
            signature.inputs.push(p.ty()?);
            dicts.push(p.optional_dict()?);
            p.optional_location()?;
        }
        Ok(())
    })?;
    signature.arg_attrs = dict_array(p, &std::mem::take(&mut dicts));
    if p.eat(TokenKind::Arrow) {
        if p.at(TokenKind::LParen) {
            p.list(TokenKind::LParen, TokenKind::RParen, |p| {
                signature.results.push(p.ty()?);
                p.optional_dict().map(|dict| dicts.push(dict))
            })?;
        } else {
            signature.results.push(p.ty()?);
        }
    }
    signature.res_attrs = dict_array(p, &dicts);
    Ok(signature)
}

/// Writes a signature. If the first region of `op` has a block, its arguments are named.
pub fn print_signature(op: Op, p: &mut Printer<'_>, inputs: &[Type], results: &[Type], variadic: bool) {
    let ir = p.ir();
    let body = op.body(p.ir());
    let arg_attrs = op.common_attr(ir, Common::ArgAttrs);
    let res_attrs = op.common_attr(ir, Common::ResultAttrs);
    let entry = op.regions(ir).next().and_then(|region| region.entry(body));
    p.char(b'(');
    p.list(inputs.iter().enumerate(), |p, (index, &ty)| match entry.and_then(|entry| entry.args(body).get(index)) {
        Some(arg) => p.typed_argument(arg, dict_at(ir, arg_attrs, index)),
        None => {
            p.ty(ty);
            p.optional_dict(dict_at(ir, arg_attrs, index));
        }
    });
    if variadic {
        p.str(if inputs.is_empty() { "..." } else { ", ..." });
    }
    p.char(b')');
    let Some(first) = results.first() else { return };
    let enclosed =
        results.len() > 1 || matches!(first.kind(ir), TypeKind::Function(_)) || dict_at(ir, res_attrs, 0).is_some();
    p.str(if enclosed { " -> (" } else { " -> " });
    p.list(results.iter().enumerate(), |p, (index, &ty)| {
        p.ty(ty);
        p.optional_dict(dict_at(ir, res_attrs, index));
    });
    p.str(if enclosed { ")" } else { "" });
}

/// Reads what follows a function's signature: `attributes {...}` and the body, each if it is there. It also gives `op`
/// the signature's `arg_attrs` and `res_attrs`.
pub fn parse_attrs_and_body(p: &mut OpParser<'_>, op: &mut ParsedOp, signature: &Signature) -> Result {
    let offset = p.offset();
    p.op_attrs_with_keyword(op)?;
    let is_inferred = |entry: &&NamedAttr| ["sym_name", "function_type"].iter().any(|name| entry.name.is(p, name));
    if let Some(entry) = op.attrs.iter().find(is_inferred) {
        return Err(p.error_at(
            offset,
            format!("'{}' follows from the function's header; leave it out here", entry.name.text(p)),
        ));
    }
    for (name, dicts) in [("arg_attrs", signature.arg_attrs), ("res_attrs", signature.res_attrs)] {
        op.attrs.extend(dicts.map(|dicts| NamedAttr::new(p, name, dicts)));
    }
    if !p.at(TokenKind::LBrace) {
        p.empty_region(op);
        return Ok(());
    }
    if signature.arguments.is_empty() && p.next_is(TokenKind::RBrace) {
        return Err(p.error("a function's body cannot be empty; a declaration has no braces"));
    }
    p.bare_region(op, &signature.arguments)
}

/// Checks the arguments of a function's first block, and its `arg_attrs` and `res_attrs`, against its signature.
pub fn check(ir: &Body, op: Op, inputs: &[Type], results: &[Type]) -> Result {
    let body = op.body(ir);
    for (name, count) in [(Common::ArgAttrs, inputs.len()), (Common::ResultAttrs, results.len())] {
        let Some(dicts) = op.common_attr(ir, name).and_then(|dicts| dicts.as_array(ir)) else { continue };
        let name = name.name();
        if dicts.len() != count {
            return Err(op.error(ir, format_args!("needs {count} dictionaries in '{name}', but has {}", dicts.len())));
        }
        let mut entries = dicts.iter().filter_map(|dict| dict.as_dict(ir)).flatten();
        if let Some(entry) = entries.find(|entry| !entry.name.bytes(ir).contains(&b'.')) {
            let message = format!(
                "has the attribute '{}' on an argument or result, where names need a dialect prefix",
                entry.name.text(ir)
            );
            return Err(op.error(ir, message));
        }
    }
    let args = op.regions(ir).next().and_then(|region| region.entry(body)).map(|entry| entry.args(body));
    let has_extra = |args: &Values<'_>| args.len() > inputs.len() && op.interface::<ExtraArguments>(ir).is_some();
    match args.map(|args| if has_extra(&args) { args.slice(..inputs.len()) } else { args }) {
        Some(args) if !args.types().eq(inputs.iter().copied()) => {
            let own = ir.type_list_text(&args.type_list());
            let declared = ir.type_list_text(inputs);
            Err(op.error(ir, format_args!("has a first block that takes {own}, but a signature that takes {declared}")))
        }
        _ => Ok(()),
    }
}
