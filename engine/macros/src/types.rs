//! The `types!` macro: the syntax of its declarations, and the view and descriptor of each.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, Ident, LitStr, Path, Result, Token, braced, token};

use crate::declaration::{PropDecl, Shape, list};
use crate::descriptor::{items, property};
use crate::spans::{blame, blamed_call, property_item};
use crate::view::method_name;

/// The input of one `types!`.
pub struct Block {
    /// `$crate` of the engine.
    engine: TokenTree,
    dialect: Path,
    prefix: LitStr,
    types: Vec<TypeDecl>,
}

struct TypeDecl {
    docs: Vec<Attribute>,
    mnemonic: LitStr,
    ident: Ident,
    params: Vec<PropDecl>,
    options: Vec<(Ident, Expr)>,
}

impl Parse for Block {
    fn parse(input: ParseStream) -> Result<Self> {
        let engine = input.parse()?;
        let dialect = Path::parse_mod_style(input)?;
        input.parse::<Token![=]>()?;
        let prefix = input.parse()?;
        input.parse::<Token![;]>()?;
        let mut types = Vec::new();
        while !input.is_empty() {
            types.push(input.parse()?);
        }
        Ok(Self { engine, dialect, prefix, types })
    }
}

impl Parse for TypeDecl {
    fn parse(input: ParseStream) -> Result<Self> {
        let docs = input.call(Attribute::parse_outer)?;
        let mnemonic = input.parse()?;
        let ident = input.parse()?;
        let mut params = Vec::new();
        if input.peek(token::Brace) {
            let content;
            braced!(content in input);
            params = list(&content, |input| Shape::default().parse_prop(input))?;
        }
        check_params(&params)?;
        let mut options = Vec::new();
        while input.parse::<Option<Token![,]>>()?.is_some() && !input.peek(Token![;]) {
            let key = input.parse()?;
            input.parse::<Token![=]>()?;
            options.push((key, input.parse()?));
        }
        input.parse::<Token![;]>()?;
        Ok(Self { docs, mnemonic, ident, params, options })
    }
}

fn check_params(params: &[PropDecl]) -> Result<()> {
    for (slot, param) in params.iter().enumerate() {
        let fault = if param.default.is_some() {
            "a type's parameter has no default; make it optional with `name?: P`"
        } else if param.is_flag() {
            "a type's parameter cannot be a `Flag`; write `bool`"
        } else if !param.optional && params[..slot].iter().any(|earlier| earlier.optional) {
            "a required parameter cannot follow an optional one; move it forward"
        } else if ["build", "of", "ty"].iter().any(|taken| param.ident == taken) {
            "the view has a method of this name; give the parameter another"
        } else {
            continue;
        };
        return Err(Error::new(param.ident.span(), fault));
    }
    Ok(())
}

impl Block {
    pub fn expand(&self) -> Result<TokenStream> {
        let e = &self.engine;
        let types = self.types.iter().map(|decl| self.expand_type(decl)).collect::<Result<TokenStream>>()?;
        let idents = self.types.iter().map(|decl| &decl.ident);
        Ok(quote! {
            #types
            pub(crate) const TYPES: &[&#e::TypeDef] = &[#(#idents::DEF),*];
        })
    }

    fn expand_type(&self, decl: &TypeDecl) -> Result<TokenStream> {
        let Self { engine: e, dialect, prefix, .. } = self;
        let TypeDecl { docs, ident, .. } = decl;
        let name = format!("{}.{}", prefix.value(), decl.mnemonic.value());
        let summary = format!("a `!{name}`");
        let params = decl.params.iter().map(|param| property(e, param));
        let (verify, settings) = options(e, decl)?;
        let methods = methods(e, &decl.params);
        Ok(quote! {
            #(#docs)*
            #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
            pub struct #ident(#e::Type);

            const _: () = {
                const PARAMS: #e::def::TypeParams = #e::def::TypeParams { params: &[#(#params),*], verify: #verify };
                static DEF: #e::TypeDef =
                    #e::TypeDef::new(&#dialect, #name, |p| PARAMS.parse(p, &DEF), |p, ty| PARAMS.print(p, &DEF, ty))
                        .checked(|cx, values| PARAMS.check(cx, values))
                        #settings;

                #[allow(dead_code, clippy::too_many_arguments, clippy::wrong_self_convention)]
                #[allow(clippy::len_without_is_empty)]
                impl #ident {
                    /// The descriptor of the type.
                    pub const DEF: &'static #e::TypeDef = &DEF;

                    /// Accepts any type of this kind.
                    pub const ANY: #e::def::TypeConstraint =
                        #e::def::TypeConstraint::new(#summary, |cx, ty| Self::of(cx, ty).is_some());

                    /// A view of `ty`, if it is of this kind.
                    pub fn of(cx: &#e::Context, ty: #e::Type) -> Option<Self> {
                        PARAMS.can_read(cx, &DEF, ty).then_some(Self(ty))
                    }

                    /// The type itself.
                    pub fn ty(self) -> #e::Type {
                        self.0
                    }

                    #methods
                }

                impl From<#ident> for #e::Type {
                    fn from(view: #ident) -> Self {
                        view.0
                    }
                }

                #e::property!(#ident => #ident, #summary,
                    |cx, attr| #ident::of(cx, attr.as_type()?), |_, view| view.0.into(),
                    syntax(|p| p.at_type(), |p| Ok(p.ty()?.into()), |p, attr| p.attr(attr)));
            };
        })
    }
}

/// The type's verifier, and the calls that set up its descriptor.
fn options(e: &TokenTree, decl: &TypeDecl) -> Result<(TokenStream, TokenStream)> {
    let ident = &decl.ident;
    let mut verify = quote!(|_, _| Ok(()));
    let mut settings = quote!();
    for (key, value) in &decl.options {
        let items = items(value);
        match key.to_string().as_str() {
            "verify" => {
                let call = blamed_call(value, quote!(view, cx));
                verify = quote!(|cx, ty| { let view = #ident(ty); #call });
            }
            "implements" => settings.extend(quote!(.implements(&[#(#e::Implementation::of(&#items)),*]))),
            "element_of" => settings.extend(items.into_iter().map(container).collect::<Result<TokenStream>>()?),
            _ => return Err(Error::new(key.span(), "expected verify, implements or element_of")),
        }
    }
    Ok((verify, settings))
}

fn container(name: &Expr) -> Result<TokenStream> {
    match name {
        Expr::Path(name) if name.path.is_ident("Vector") => Ok(quote!(.vector_element())),
        Expr::Path(name) if name.path.is_ident("MemRef") => Ok(quote!(.memref_element())),
        _ => Err(Error::new_spanned(name, "expected Vector or MemRef")),
    }
}

/// The constructor and the accessors.
fn methods(e: &TokenTree, params: &[PropDecl]) -> TokenStream {
    // A parameter may be called `cx` too.
    let cx = Ident::new("cx", Span::mixed_site());
    let mut arguments = Vec::new();
    let mut values = Vec::new();
    let mut accessors = Vec::new();
    for (slot, param) in params.iter().enumerate() {
        let Some(ty) = &param.ty else { continue };
        let name = method_name(&param.ident);
        let plain = property_item(e, ty, quote!(Value<'_>));
        let make = property_item(e, ty, quote!(make));
        let read = property_item(e, ty, quote!(read));
        let stored = quote!(self.0.params(#cx, &DEF).and_then(|values| values[#slot]));
        let (value, write, read) = if param.optional {
            let read = quote!(#stored.map(|attr| #read(#cx, Some(attr))));
            (quote!(Option<#plain>), quote!(#name.map(|value| #make(#cx, value))), read)
        } else {
            (plain, quote!(Some(#make(#cx, #name))), quote!(#read(#cx, #stored)))
        };
        let doc = format!("Its parameter `{}`.", param.name);
        let accessor = quote!(#[doc = #doc] pub fn #name(self, #cx: &#e::Context) -> #value { #read });
        accessors.push(blame(ty.span(), accessor));
        arguments.push(blame(ty.span(), quote!(#name: #value)));
        values.push(blame(ty.span(), write));
    }
    quote! {
        /// The type with these parameters. If they are not valid, IR that holds it does not verify.
        pub fn build(#cx: &#e::Context, #(#arguments),*) -> Self {
            Self(PARAMS.build(#cx, &DEF, &[#(#values),*]))
        }

        #(#accessors)*
    }
}
