//! Writes an op's typed view: its accessors and its builder.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::Ident;
use syn::spanned::Spanned;

use crate::declaration::{Arity, OpDecl, Rule, Shape, ValueDecl, constant_case, snake_case};
use crate::spans::{blame, property_item};

pub fn method_name(ident: &Ident) -> Ident {
    let name = snake_case(ident);
    syn::parse_str(&name).unwrap_or_else(|_| Ident::new_raw(&name, Span::call_site()))
}

pub fn expand(e: &TokenTree, op: &OpDecl) -> TokenStream {
    let docs = &op.docs;
    let ident = &op.ident;
    let shape = &op.shape;
    let operands = value_accessors(e, &shape.operands, true);
    let results = value_accessors(e, &shape.results, false);
    let props = prop_accessors(e, shape);
    let members = member_accessors(e, shape);
    let builder = builder(e, shape);
    let region_builders = region_builders(e, shape);
    quote! {
        #(#docs)*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub struct #ident(#e::Op);

        impl ::core::ops::Deref for #ident {
            type Target = #e::Op;

            #[inline]
            fn deref(&self) -> &#e::Op {
                &self.0
            }
        }

        impl From<#ident> for #e::Op {
            #[inline]
            fn from(op: #ident) -> Self {
                op.0
            }
        }

        #[allow(dead_code, clippy::too_many_arguments, clippy::wrong_self_convention, clippy::should_implement_trait)]
        impl #ident {
            #operands #results #props #members #builder #region_builders
        }
    }
}

fn value_accessors(e: &TokenTree, values: &[ValueDecl], are_operands: bool) -> TokenStream {
    let (noun, at, group_of) = match are_operands {
        true => ("operand", quote!(operand), quote!(operand_group)),
        false => ("result", quote!(result_at), quote!(result_group)),
    };
    let accessors = values.iter().enumerate().map(|(group, value)| {
        let name = method_name(&value.ident);
        let doc = format!("The {noun} `{}`.", value.ident);
        let fixed = values[..group].iter().all(|earlier| earlier.arity == Arity::Single);
        let (ty, read) = match value.arity {
            Arity::Single if fixed => (quote!(#e::Value), quote!(self.0.#at(ir, #group))),
            Arity::Single => (quote!(#e::Value), quote!(self.0.#group_of(ir, #group).at(0))),
            Arity::Optional => (quote!(Option<#e::Value>), quote!(self.0.#group_of(ir, #group).get(0))),
            Arity::Variadic => (quote!(#e::arena::Values<'_>), quote!(self.0.#group_of(ir, #group))),
        };
        let constant = constant_case(&value.ident);
        let constant_doc = format!("The group of the operand `{}`.", value.ident);
        let constant = are_operands.then(|| quote!(#[doc = #constant_doc] pub const #constant: usize = #group;));
        quote!(#constant #[doc = #doc] #[inline] pub fn #name(self, ir: &#e::Body) -> #ty { #read })
    });
    accessors.collect()
}

fn prop_accessors(e: &TokenTree, shape: &Shape) -> TokenStream {
    let accessors = shape.props.iter().enumerate().filter_map(|(slot, prop)| {
        let ty = prop.ty.as_ref()?;
        let name = method_name(&prop.ident);
        let constant = constant_case(&prop.ident);
        let setter = format_ident!("set_{}", snake_case(&prop.ident));
        let [doc, set_doc, slot_doc] =
            ["The", "Sets the", "The slot of the"].map(|start| format!("{start} property `{}`.", prop.name));
        let value = property_item(e, ty, quote!(Value<'_>));
        let stored = quote!(self.0.prop(ir, #slot));
        let read = property_item(e, ty, quote!(read));
        let read_attr = quote!(|attr| #read(ir, Some(attr)));
        let make = property_item(e, ty, quote!(make));
        let make = quote!(#make(ir, value));
        let (value, read, write) = match &prop.default {
            _ if prop.is_flag() => (quote!(bool), quote!(#stored.is_some()), quote!(value.then_some(#e::Attr::UNIT))),
            Some(default) => {
                let cx = prop.context_name();
                let read = quote!(#stored.map_or_else(|| { let #cx = ir.context(); _ = #cx; #default }, #read_attr));
                (value, read, quote!(Some(#make)))
            }
            None if prop.optional => {
                (quote!(Option<#value>), quote!(#stored.map(#read_attr)), quote!(value.map(|value| #make)))
            }
            None => (value, quote!(#read(ir, #stored)), quote!(Some(#make))),
        };
        let methods = quote! {
            #[doc = #slot_doc] pub const #constant: usize = #slot;
            #[doc = #doc] #[inline] pub fn #name(self, ir: &#e::Body) -> #value { #read }
            #[doc = #set_doc] #[inline] pub fn #setter(self, ir: &mut #e::Body, value: #value) -> Self {
                ir.set_prop(self.0, #slot, #write);
                self
            }
        };
        Some(blame(ty.span(), methods))
    });
    accessors.collect()
}

fn member_accessors(e: &TokenTree, shape: &Shape) -> TokenStream {
    let kinds = [(&shape.regions, "region", quote!(Region)), (&shape.successors, "successor", quote!(Block))];
    let accessors = kinds.iter().flat_map(|(members, noun, ty)| {
        members.iter().enumerate().map(move |(index, member)| {
            let name = method_name(&member.ident);
            let doc = format!("The {noun} `{}`.", member.ident);
            let one = format_ident!("{noun}");
            let all = format_ident!("{noun}s");
            let (ty, read) = match member.variadic {
                true => (quote!(impl ExactSizeIterator<Item = #e::#ty> + Clone), quote!(self.0.#all(ir).skip(#index))),
                false => (quote!(#e::#ty), quote!(self.0.#one(ir, #index))),
            };
            quote!(#[doc = #doc] #[inline] pub fn #name(self, ir: &#e::Body) -> #ty { #read })
        })
    });
    accessors.collect()
}

/// A method that builds each region, if the declaration tells their arguments.
fn region_builders(e: &TokenTree, shape: &Shape) -> TokenStream {
    if shape.option("arguments").is_none() && !shape.traits.iter().any(|name| name == "NoRegionArgs") {
        return quote!();
    }
    let methods = shape.regions.iter().enumerate().filter(|(_, region)| !region.variadic).map(|(index, region)| {
        let name = format_ident!("build_{}", snake_case(&region.ident));
        let doc = format!("Gives the region `{}` its block, as `Builder::build_region` does.", region.ident);
        quote! {
            #[doc = #doc]
            pub fn #name<R>(
                self,
                builder: &mut #e::Builder<'_>,
                fill: impl FnOnce(&mut #e::Builder<'_>, &[#e::Value]) -> R,
            ) -> R {
                builder.build_region(self.0, #index, fill)
            }
        }
    });
    methods.collect()
}

/// A list that a builder passes on: an array where all parts are single, so that nothing is copied twice.
fn gather(item: &TokenStream, parts: &[(Arity, TokenStream)]) -> TokenStream {
    let each = parts.iter().map(|part| &part.1);
    match parts {
        [(Arity::Variadic, only)] => quote!(#only),
        _ if parts.iter().all(|part| part.0 == Arity::Single) => quote!(&[#(#each),*]),
        _ => {
            let steps = parts.iter().map(|(arity, part)| match arity {
                Arity::Single => quote!(list.push(#part);),
                Arity::Optional => quote!(list.extend(#part);),
                Arity::Variadic => quote!(list.extend_from_slice(#part);),
            });
            quote!(&{ let mut list = #item::new(); #(#steps)* list })
        }
    }
}

fn sizes(e: &TokenTree, parts: &[(Arity, TokenStream)]) -> TokenStream {
    let sizes = parts.iter().map(|(arity, part)| match arity {
        Arity::Single => quote!(1),
        Arity::Optional => quote!(usize::from(#part.is_some())),
        Arity::Variadic => quote!(#part.len()),
    });
    quote!(#e::def::segment_sizes(builder, &[#(#sizes),*]))
}

/// The type that the builder's arguments give to a type variable.
fn bound_type(e: &TokenTree, shape: &Shape, var: u8) -> Option<TokenStream> {
    let binds = |value: &&ValueDecl| value.arity == Arity::Single && matches!(value.rule, Rule::Var(own) if own == var);
    if let Some(operand) = shape.operands.iter().find(binds) {
        let name = method_name(&operand.ident);
        return Some(quote!(#name.ty(builder)));
    }
    let slot = shape.props.iter().position(|prop| prop.var == Some(var) && prop.is_required())?;
    Some(quote!(#e::Attr::ty(all_props[#slot].expect("it is required"), builder).expect("the constant has a type")))
}

fn builder(e: &TokenTree, shape: &Shape) -> TokenStream {
    let mut params: Vec<(Ident, TokenStream)> = Vec::new();
    let mut param = |name: Ident, arity: Arity, ty: TokenStream| {
        let ty = match arity {
            Arity::Single => ty,
            Arity::Optional => quote!(Option<#ty>),
            Arity::Variadic => quote!(&[#ty]),
        };
        params.push((name.clone(), ty));
        (arity, quote!(#name))
    };
    let mut results = Vec::new();
    let infers_results = shape.option("infer").is_some();
    for result in shape.results.iter().filter(|_| !infers_results) {
        let inferred = match &result.rule {
            _ if result.arity != Arity::Single => None,
            Rule::Constraint(_) => None,
            Rule::Fixed(path) => Some(quote!(#e::#path)),
            Rule::Built(build) => Some(quote!(#build(builder))),
            Rule::Var(var) => bound_type(e, shape, *var),
            Rule::Derived(var, derive) => bound_type(e, shape, *var)
                .map(|ty| quote!(#derive(builder, #ty).expect("the result's type follows from the operand's"))),
        };
        let name = format_ident!("{}_type", snake_case(&result.ident));
        results.push(inferred.map_or_else(|| param(name, result.arity, quote!(#e::Type)), |ty| (Arity::Single, ty)));
    }
    let operands: Vec<_> =
        shape.operands.iter().map(|value| param(method_name(&value.ident), value.arity, quote!(#e::Value))).collect();
    let mut props = Vec::new();
    for (slot, prop) in shape.props.iter().enumerate() {
        props.push(match &prop.ty {
            Some(ty) if prop.is_required() => {
                let (_, name) = param(method_name(&prop.ident), Arity::Single, property_item(e, ty, quote!(Value<'_>)));
                let make = property_item(e, ty, quote!(make));
                blame(ty.span(), quote!(Some(#make(builder, #name))))
            }
            Some(_) => quote!(None),
            None => sizes(e, if shape.operand_segments == Some(slot) { &operands } else { &results }),
        });
    }
    let arity = |variadic| if variadic { Arity::Variadic } else { Arity::Single };
    let successors: Vec<_> = shape
        .successors
        .iter()
        .map(|block| param(method_name(&block.ident), arity(block.variadic), quote!(#e::Block)))
        .collect();
    let regions = shape.regions.split_last().filter(|(last, _)| last.variadic).map(|(last, fixed)| {
        let (_, count) = param(format_ident!("{}_count", snake_case(&last.ident)), Arity::Single, quote!(usize));
        let fixed = fixed.len();
        quote!(.regions([#fixed, #count].iter().sum()))
    });
    let operands = gather(&quote!(#e::arena::ValueList), &operands);
    let results = if infers_results {
        quote!(&<Self as #e::OpKind>::DEF.built_results(builder, all_operands, &all_props))
    } else {
        gather(&quote!(#e::arena::TypeList), &results)
    };
    let successors = gather(&quote!(Vec), &successors);
    let prop_count = props.len();
    let (names, types): (Vec<_>, Vec<_>) = params.into_iter().unzip();
    let emit = matches!(&shape.results[..], [ValueDecl { arity: Arity::Single, .. }]).then(|| {
        quote! {
            /// Builds the op, and returns its result.
            #[inline]
            pub fn emit(builder: &mut #e::Builder<'_>, #(#names: #types),*) -> #e::Value {
                Self::build(builder, #(#names),*).0.result_at(builder, 0)
            }
        }
    });
    quote! {
        /// Builds the op. Its regions are empty, and properties that may be left out are.
        #[inline]
        pub fn build(builder: &mut #e::Builder<'_>, #(#names: #types),*) -> Self {
            let all_props: [Option<#e::Attr>; #prop_count] = [#(#props),*];
            let all_operands: &[#e::Value] = #operands;
            let all_results: &[#e::Type] = #results;
            let op_state =
                #e::arena::OpState::new(<Self as #e::OpKind>::DEF).operands(all_operands).results(all_results);
            Self(builder.build(&op_state.props(&all_props).successors(#successors)#regions))
        }

        #emit
    }
}
