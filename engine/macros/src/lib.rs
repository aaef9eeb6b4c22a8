//! The macros `ops!` and `types!`. `tessir-engine` re-exports and documents them.

mod declaration;
mod descriptor;
mod format;
mod spans;
mod traits;
mod types;
mod view;

use proc_macro::TokenStream;
use quote::quote;

/// Declares ops. See `tessir_engine::ops`.
#[proc_macro]
pub fn declare_ops(input: TokenStream) -> TokenStream {
    let block = syn::parse_macro_input!(input as declaration::Block);
    expand(&block).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Declares types. See `tessir_engine::types`.
#[proc_macro]
pub fn declare_types(input: TokenStream) -> TokenStream {
    let block = syn::parse_macro_input!(input as types::Block);
    block.expand().unwrap_or_else(syn::Error::into_compile_error).into()
}

fn expand(block: &declaration::Block) -> syn::Result<proc_macro2::TokenStream> {
    let engine = &block.engine;
    let mut output = quote!();
    for op in &block.ops {
        output.extend(view::expand(engine, op));
        output.extend(descriptor::expand(block, op)?);
    }
    let names = block.ops.iter().map(|op| &op.ident);
    output.extend(quote! {
        pub(crate) const OPS: &[&#engine::OpDef] = &[#(<#names as #engine::OpKind>::DEF),*];
    });
    Ok(output)
}
