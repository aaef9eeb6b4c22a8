//! Makes the compiler's errors in generated code point at the part of the declaration that they are about.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

/// Has errors in `tokens` point at `place`. Names resolve as they did.
///
/// An expression whose first and last tokens come from different macros, as with one that starts with `$crate`, still
/// points at the whole invocation.
pub fn blame(place: Span, tokens: TokenStream) -> TokenStream {
    let moved = |mut token: TokenTree| {
        let span = token.span().located_at(place);
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), blame(place, group.stream())).into();
        }
        token.set_span(span);
        token
    };
    tokens.into_iter().map(moved).collect()
}

/// `hook(arguments)`, whose errors point at `hook`.
pub fn blamed_call(hook: &syn::Expr, arguments: TokenStream) -> TokenStream {
    let arguments = blame(hook.span(), arguments);
    quote_spanned!(hook.span()=> #hook(#arguments))
}

/// `<ty as Property>::item`, whose errors point at `ty`.
pub fn property_item(e: &TokenTree, ty: &syn::Type, item: TokenStream) -> TokenStream {
    let open = blame(ty.span(), quote!(<));
    let rest = blame(ty.span(), quote!(as #e::Property>::#item));
    quote!(#open #ty #rest)
}
