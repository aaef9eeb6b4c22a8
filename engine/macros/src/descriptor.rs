//! Writes an op's static descriptor.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, Expr, Ident, Result};

use crate::declaration::{Arity, Block, OpDecl, PropDecl, Rule, Shape, ValueDecl};
use crate::spans::{blame, blamed_call, property_item};

pub fn expand(block: &Block, op: &OpDecl) -> Result<TokenStream> {
    let e = &block.engine;
    let dialect = &block.dialect;
    let ident = &op.ident;
    let shape = &op.shape;
    let name = format!("{}.{}", block.prefix.value(), op.mnemonic.value());
    // The op is still declared after an unknown trait, so that its uses give no further errors.
    let traits = shape.traits.iter().map(|name| match crate::traits::constant(name) {
        Ok(constant) => quote!(#e::Traits::#constant),
        Err(error) => error.into_compile_error(),
    });
    let vars = shape.vars.iter().map(|var| &var.1);
    let operands = groups(e, &shape.operands, shape.operand_segments);
    let results = groups(e, &shape.results, shape.result_segments);
    let props = shape.props.iter().map(|prop| property(e, prop));
    let mut sorted: Vec<u8> = (0..shape.props.len() as u8).collect();
    sorted.sort_by_key(|&slot| &shape.props[usize::from(slot)].name);
    let regions = shape.regions.iter().map(|region| {
        let name = region.ident.unraw().to_string();
        let variadic = region.variadic;
        let (low, high) = region.blocks;
        quote!(#e::def::RegionDef { name: #name, variadic: #variadic, blocks: #low..#high })
    });
    let successors = shape.successors.iter().map(|successor| {
        let name = successor.ident.unraw().to_string();
        let variadic = successor.variadic;
        quote!(#e::def::SuccessorDef { name: #name, variadic: #variadic })
    });
    let syntax = syntax(e, op)?;
    let options = shape.options.iter().map(|(key, value)| option(e, op, key, value)).collect::<Result<Vec<_>>>()?;
    Ok(quote! {
        #[allow(clippy::needless_update, clippy::redundant_closure_call)]
        const _: () = {
            static DEF: #e::OpDef = #e::OpDef::declared(&#dialect, #name, #e::def::OpParts {
                traits: #e::Traits::empty()#(.union(#traits))*,
                type_vars: &[#(&#vars),*],
                operands: #operands,
                results: #results,
                props: &[#(#props),*],
                sorted_props: &[#(#sorted),*],
                regions: &[#(#regions),*],
                successors: &[#(#successors),*],
                syntax: #syntax,
                #(#options)*
                ..#e::def::OpParts::NONE
            });

            impl #e::OpKind for #ident {
                const DEF: &'static #e::OpDef = &DEF;

                #[inline]
                fn wrap(op: #e::Op) -> Self {
                    Self(op)
                }
            }
        };
    })
}

pub fn optional(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or(quote!(None), |value| quote!(Some(#value)))
}

fn groups(e: &TokenTree, values: &[ValueDecl], segments: Option<usize>) -> TokenStream {
    let defs = values.iter().map(|value| {
        let name = value.ident.unraw().to_string();
        let arity = match value.arity {
            Arity::Single => quote!(Single),
            Arity::Optional => quote!(Optional),
            Arity::Variadic => quote!(Variadic),
        };
        let rule = match &value.rule {
            Rule::Constraint(path) => quote!(Constraint(&#path)),
            Rule::Fixed(path) => quote!(Fixed(#e::#path)),
            Rule::Var(var) => quote!(Var(#var)),
            Rule::Built(path) => quote!(Built(#path)),
            Rule::Derived(var, path) => quote!(Derived(#var, #path)),
        };
        quote!(#e::def::ValueDef { name: #name, arity: #e::def::Arity::#arity, ty: #e::def::TypeRule::#rule })
    });
    let segments = optional(segments.map(|slot| slot as u8));
    quote!(#e::def::ValueGroups { defs: &[#(#defs),*], segments: #segments })
}

pub fn property(e: &TokenTree, prop: &PropDecl) -> TokenStream {
    let name = &prop.name;
    let var = optional(prop.var);
    let ty = prop.ty.clone().unwrap_or_else(|| syn::Type::Verbatim(quote!(#e::def::prop::I32Array)));
    let kind = property_item(e, &ty, quote!(KIND));
    let make = property_item(e, &ty, quote!(make));
    let cx = prop.context_name();
    let presence = match &prop.default {
        Some(value) if prop.optional => quote!(OptionalDefault(|#cx| #make(#cx, #value))),
        Some(value) => quote!(Default(|#cx| #make(#cx, #value))),
        None if prop.is_required() => quote!(Required),
        None => quote!(Optional),
    };
    quote!(#e::def::PropDef { name: #name, kind: #kind, presence: #e::def::Presence::#presence, var: #var })
}

/// A call of `hook` with `op` and then `rest`. The op is passed as the typed view or, as the hook's parameter asks, as
/// a plain op.
fn call(e: &TokenTree, op: &OpDecl, hook: &Expr, rest: TokenStream) -> TokenStream {
    let ident = &op.ident;
    let call = blamed_call(hook, quote!(<_ as #e::def::hooks::TakesOp<_>>::pass(view), #rest));
    quote!({ let view = #ident(op); #call })
}

fn syntax(e: &TokenTree, op: &OpDecl) -> Result<TokenStream> {
    match (&op.shape.format, op.shape.option("parse"), op.shape.option("print")) {
        (_, Some(parse), Some(print)) => {
            let print = call(e, op, print, quote!(p));
            Ok(quote!(#e::def::Syntax::Custom(#parse, |op, p| #print)))
        }
        (Some(format), None, None) => crate::format::compile(e, &op.shape, format),
        (None, None, None) => Ok(quote!(#e::def::Syntax::Generic)),
        _ => Err(Error::new(op.ident.span(), "`parse` and `print` go together")),
    }
}

pub fn items(value: &Expr) -> Vec<&Expr> {
    if let Expr::Array(array) = value { array.elems.iter().collect() } else { vec![value] }
}

/// A pattern is named after its function.
fn pattern_name(pattern: &Expr) -> Result<String> {
    let last = if let Expr::Path(path) = pattern { path.path.segments.last() } else { None };
    let unnamed = || Error::new_spanned(pattern, "expected the name of a function, which becomes the pattern's name");
    Ok(last.ok_or_else(unnamed)?.ident.unraw().to_string())
}

fn effect(e: &TokenTree, shape: &Shape, effect: &Expr) -> Result<TokenStream> {
    let Expr::Call(call) = effect else {
        return Ok(quote!((#e::interfaces::EffectKind::#effect, #e::def::EffectTarget::Anything)));
    };
    let kind = &call.func;
    let name = syn::parse2::<Ident>(call.args.to_token_stream())?;
    let find = |values: &[ValueDecl]| values.iter().position(|value| value.ident == name).map(|group| group as u8);
    match (find(&shape.operands), find(&shape.results)) {
        (Some(group), _) => Ok(quote!((#e::interfaces::EffectKind::#kind, #e::def::EffectTarget::Operands(#group)))),
        (_, Some(group)) => Ok(quote!((#e::interfaces::EffectKind::#kind, #e::def::EffectTarget::Results(#group)))),
        _ => Err(Error::new(name.span(), "expected one of the op's operands or results")),
    }
}

fn option(e: &TokenTree, op: &OpDecl, key: &Ident, value: &Expr) -> Result<TokenStream> {
    let items = items(value);
    Ok(match key.to_string().as_str() {
        "parse" | "print" => quote!(),
        "verify" | "verify_regions" | "verify_symbols" | "names" => {
            let call = call(e, op, value, quote!(with));
            quote!(#key: Some(|op, with| #call),)
        }
        "fold" => {
            let call = call(e, op, value, quote!(<_ as #e::def::hooks::TakesFolder>::pass(folder)));
            let checked = blame(value.span(), quote!(<_ as #e::def::hooks::FoldOutcome>::pass(outcome)));
            quote!(fold: Some(|op, folder| { let outcome = #call; #checked }),)
        }
        "infer" if op.shape.result_segments.is_some() => {
            let message =
                "the sizes of several optional or variadic results cannot be inferred; add `SameVariadicSize`";
            return Err(Error::new(key.span(), message));
        }
        "infer" => quote!(infer: Some(#value),),
        "arguments" => {
            let call = call(e, op, value, quote!(ir, index));
            quote!(arguments: Some(|op, ir, index| #call),)
        }
        "canonicalize" => {
            let names = items.iter().map(|item| pattern_name(item)).collect::<Result<Vec<_>>>()?;
            let calls = items.iter().map(|item| call(e, op, item, quote!(b)));
            quote!(canonicalize: &[#(#e::def::DeclaredPattern { name: #names, rewrite: |op, b| #calls }),*],)
        }
        "implements" => quote!(interfaces: &[#(#e::Implementation::of(&#items)),*],),
        "parent" => quote!(parents: &[#(<#items as #e::OpKind>::DEF),*],),
        "terminator" => quote!(implicit_terminator: Some(<#value as #e::OpKind>::DEF),),
        "default_dialect" => quote!(default_dialect: #value,),
        "effects" => {
            let effects = items.iter().map(|item| effect(e, &op.shape, item)).collect::<Result<Vec<_>>>()?;
            quote!(effects: Some(&[#(#effects),*]),)
        }
        _ => {
            let known = "parse, print, infer, arguments, verify, verify_regions, verify_symbols, fold, canonicalize, \
                         names, implements, effects, parent, terminator or default_dialect";
            return Err(Error::new(key.span(), format!("expected {known}")));
        }
    })
}
