//! The syntax of op declarations.

use proc_macro2::{Span, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Expr, Ident, LitStr, Path, Result, Token, braced, bracketed, parenthesized, token};

mod keyword {
    syn::custom_keyword!(shape);
    syn::custom_keyword!(regions);
    syn::custom_keyword!(successors);
    syn::custom_keyword!(of);
}

/// The input of one `ops!`.
pub struct Block {
    /// `$crate` of the engine.
    pub engine: TokenTree,
    pub dialect: Path,
    pub prefix: LitStr,
    pub ops: Vec<OpDecl>,
}

pub struct OpDecl {
    pub docs: Vec<Attribute>,
    pub mnemonic: LitStr,
    pub ident: Ident,
    pub shape: Shape,
}

/// All of a declaration but its name; a named one is shared by several ops.
#[derive(Clone, Default)]
pub struct Shape {
    pub vars: Vec<(Ident, Path)>,
    pub operands: Vec<ValueDecl>,
    pub results: Vec<ValueDecl>,
    pub props: Vec<PropDecl>,
    pub regions: Vec<Member>,
    pub successors: Vec<Member>,
    pub format: Option<LitStr>,
    pub traits: Vec<Ident>,
    pub options: Vec<(Ident, Expr)>,
    pub operand_segments: Option<usize>,
    pub result_segments: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Arity {
    Single,
    Optional,
    Variadic,
}

#[derive(Clone)]
pub enum Rule {
    Constraint(Path),
    Fixed(Path),
    Var(u8),
    Derived(u8, Path),
    Built(Path),
}

#[derive(Clone)]
pub struct ValueDecl {
    pub ident: Ident,
    pub arity: Arity,
    pub rule: Rule,
}

#[derive(Clone)]
pub struct PropDecl {
    pub ident: Ident,
    /// The name in text, which need not be an identifier.
    pub name: String,
    /// `None` for segment sizes, which get no accessor.
    pub ty: Option<syn::Type>,
    pub optional: bool,
    pub default: Option<Expr>,
    pub var: Option<u8>,
}

/// A region or a successor.
#[derive(Clone)]
pub struct Member {
    pub ident: Ident,
    pub variadic: bool,
    /// The least number of blocks, and one more than the greatest.
    pub blocks: (usize, usize),
}

impl PropDecl {
    pub fn is_flag(&self) -> bool {
        matches!(&self.ty,
            Some(syn::Type::Path(ty)) if ty.path.segments.last().is_some_and(|last| last.ident == "Flag"))
    }

    /// The name under which the default's expression sees the context.
    pub fn context_name(&self) -> Ident {
        Ident::new("cx", self.ident.span())
    }

    pub fn is_required(&self) -> bool {
        !self.optional && self.default.is_none() && !self.is_flag()
    }
}

pub fn snake_case(ident: &Ident) -> String {
    let mut text = String::new();
    let mut after_lower = false;
    for letter in ident.unraw().to_string().chars() {
        if letter.is_uppercase() && after_lower {
            text.push('_');
        }
        after_lower = letter.is_lowercase() || letter.is_ascii_digit();
        text.push(letter.to_ascii_lowercase());
    }
    text
}

pub fn constant_case(ident: &Ident) -> Ident {
    Ident::new(&snake_case(ident).to_uppercase(), ident.span())
}

pub fn list<T>(input: ParseStream, mut item: impl FnMut(ParseStream) -> Result<T>) -> Result<Vec<T>> {
    let mut items = Vec::new();
    while !input.is_empty() {
        items.push(item(input)?);
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(items)
}

fn parenthesized_list<T>(input: ParseStream, item: impl FnMut(ParseStream) -> Result<T>) -> Result<Vec<T>> {
    let content;
    parenthesized!(content in input);
    list(&content, item)
}

impl Shape {
    pub fn option(&self, key: &str) -> Option<&Expr> {
        self.options.iter().find(|option| option.0 == key).map(|option| &option.1)
    }

    fn var(&self, ident: &Ident) -> Option<u8> {
        self.vars.iter().position(|var| var.0 == *ident).map(|index| index as u8)
    }

    fn parse_var(&self, input: ParseStream) -> Result<u8> {
        let ident: Ident = input.parse()?;
        self.var(&ident).ok_or_else(|| Error::new(ident.span(), "expected one of the op's type variables"))
    }

    fn parse_rule(&self, input: ParseStream) -> Result<Rule> {
        let path = Path::parse_mod_style(input)?;
        if input.peek(token::Paren) {
            let content;
            parenthesized!(content in input);
            if content.is_empty() {
                return Ok(Rule::Built(path));
            }
            return Ok(Rule::Derived(self.parse_var(&content)?, path));
        }
        Ok(match path.get_ident().and_then(|ident| self.var(ident)) {
            Some(var) => Rule::Var(var),
            None if path.segments.len() == 2 && path.segments[0].ident == "Type" => Rule::Fixed(path),
            None => Rule::Constraint(path),
        })
    }

    fn parse_value(&self, input: ParseStream) -> Result<ValueDecl> {
        let ident = input.parse()?;
        let optional = input.parse::<Option<Token![?]>>()?.is_some();
        input.parse::<Token![:]>()?;
        if !optional && input.peek(token::Bracket) {
            let content;
            bracketed!(content in input);
            return Ok(ValueDecl { ident, arity: Arity::Variadic, rule: self.parse_rule(&content)? });
        }
        Ok(ValueDecl {
            ident,
            arity: if optional { Arity::Optional } else { Arity::Single },
            rule: self.parse_rule(input)?,
        })
    }

    pub fn parse_prop(&self, input: ParseStream) -> Result<PropDecl> {
        let ident: Ident = input.parse()?;
        let name = input.parse::<Option<LitStr>>()?.map_or_else(|| ident.unraw().to_string(), |name| name.value());
        let optional = input.parse::<Option<Token![?]>>()?.is_some();
        input.parse::<Token![:]>()?;
        let ty = Some(input.parse()?);
        let var = input.parse::<Option<keyword::of>>()?.map(|_| self.parse_var(input)).transpose()?;
        let default = input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?;
        Ok(PropDecl { ident, name, ty, optional, default, var })
    }

    fn parse_signature(&mut self, input: ParseStream) -> Result<()> {
        if input.parse::<Option<Token![<]>>()?.is_some() {
            while input.parse::<Option<Token![>]>>()?.is_none() {
                let ident: Ident = input.parse()?;
                if self.vars.len() == 4 {
                    return Err(Error::new(ident.span(), "an op has at most four type variables"));
                }
                input.parse::<Token![:]>()?;
                self.vars.push((ident, Path::parse_mod_style(input)?));
                input.parse::<Option<Token![,]>>()?;
            }
        }
        if input.peek(token::Paren) {
            self.operands = parenthesized_list(input, |input| self.parse_value(input))?;
        }
        if input.peek(token::Brace) {
            let content;
            braced!(content in input);
            self.props = list(&content, |input| self.parse_prop(input))?;
        }
        if input.parse::<Option<Token![->]>>()?.is_some() {
            self.results = parenthesized_list(input, |input| self.parse_value(input))?;
        }
        if input.parse::<Option<keyword::regions>>()?.is_some() {
            self.regions = parenthesized_list(input, Member::parse)?;
        }
        if input.parse::<Option<keyword::successors>>()?.is_some() {
            self.successors = parenthesized_list(input, Member::parse)?;
        }
        self.format = input.parse()?;
        Ok(())
    }

    /// Parses all after the name, up to the semicolon.
    fn parse(input: ParseStream, shapes: &[(Ident, Shape)]) -> Result<Self> {
        let mut shape = Self::default();
        let has_signature = !input.peek(Token![:]);
        shape.parse_signature(input)?;
        if input.parse::<Option<Token![:]>>()?.is_some() {
            for ident in Punctuated::<Ident, Token![+]>::parse_separated_nonempty(input)? {
                match shapes.iter().find(|named| named.0 == ident) {
                    Some(named) if !has_signature && shape.traits.is_empty() => shape = named.1.clone(),
                    Some(_) => {
                        return Err(Error::new(ident.span(), "a shape comes first, and in place of a signature"));
                    }
                    None => shape.traits.push(ident),
                }
            }
        }
        while input.parse::<Option<Token![,]>>()?.is_some() && !input.peek(Token![;]) {
            let key: Ident = input.parse()?;
            input.parse::<Token![=]>()?;
            shape.options.retain(|option| option.0 != key);
            shape.options.push((key, input.parse()?));
        }
        input.parse::<Token![;]>()?;
        Ok(shape)
    }

    fn take_trait(&mut self, name: &str) -> bool {
        let before = self.traits.len();
        self.traits.retain(|ident| ident != name);
        self.traits.len() != before
    }

    /// Adds the properties that hold segment sizes, where the groups' sizes do not follow from the total.
    fn add_segment_sizes(&mut self) {
        let forced = self.take_trait("Segments");
        let same_size = self.take_trait("SameVariadicSize");
        let ambiguous =
            |values: &[ValueDecl]| !same_size && values.iter().filter(|value| value.arity != Arity::Single).count() > 1;
        let operands = forced || ambiguous(&self.operands);
        let results = ambiguous(&self.results);
        let mut add = |name: &str| {
            let ident = Ident::new(name, Span::call_site());
            self.props.push(PropDecl { ident, name: name.into(), ty: None, optional: false, default: None, var: None });
            self.props.len() - 1
        };
        self.operand_segments = operands.then(|| add("operandSegmentSizes"));
        self.result_segments = results.then(|| add("resultSegmentSizes"));
    }
}

impl Parse for Member {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut member = Self { ident: input.parse()?, variadic: false, blocks: (0, usize::MAX) };
        if input.parse::<Option<Token![:]>>()?.is_none() {
            return Ok(member);
        }
        member.variadic = input.peek(token::Bracket);
        let kind: Ident = if member.variadic {
            let content;
            bracketed!(content in input);
            content.parse()?
        } else {
            input.parse()?
        };
        member.blocks = match kind.to_string().as_str() {
            "Any" => member.blocks,
            "OneBlock" => (1, 2),
            "AtMostOneBlock" => (0, 2),
            "NotEmpty" => (1, usize::MAX),
            _ => return Err(Error::new(kind.span(), "expected Any, OneBlock, AtMostOneBlock or NotEmpty")),
        };
        Ok(member)
    }
}

impl Parse for Block {
    fn parse(input: ParseStream) -> Result<Self> {
        let engine = input.parse()?;
        let dialect = Path::parse_mod_style(input)?;
        input.parse::<Token![=]>()?;
        let prefix = input.parse()?;
        input.parse::<Token![;]>()?;
        let mut shapes = Vec::new();
        let mut ops = Vec::new();
        while !input.is_empty() {
            let docs = input.call(Attribute::parse_outer)?;
            if input.parse::<Option<keyword::shape>>()?.is_some() {
                let named = (input.parse()?, Shape::parse(input, &shapes)?);
                shapes.push(named);
            } else {
                let mnemonic = input.parse()?;
                let ident = input.parse()?;
                let mut shape = Shape::parse(input, &shapes)?;
                shape.add_segment_sizes();
                ops.push(OpDecl { docs, mnemonic, ident, shape });
            }
        }
        Ok(Self { engine, dialect, prefix, ops })
    }
}
