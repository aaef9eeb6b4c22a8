//! Compiles an assembly format to the steps that the engine's parser and printer run. Spaces are decided here, by the
//! rules of MLIR's declarative formats, and a format that cannot be parsed back is refused.

use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Error, Ident, LitStr, Result};

use crate::declaration::{Rule, Shape, constant_case};

/// A part of an op that a format names.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Operands(u8),
    OperandTypes(u8),
    ResultTypes(u8),
    Prop(u8),
    Region(u8),
    Successor(u8),
}

/// The group that stands for `operands` or `results`; the engine knows the same number.
const ALL: u8 = u8::MAX;

enum Node {
    Literal(String),
    Part { part: Part, qualified: bool },
    FunctionalType(Part, Part),
    AttrDict { keyword: bool },
    Custom(Ident, Vec<Part>),
    Optional { then: Vec<Node>, otherwise: Vec<Node>, anchor: usize },
    Oilist(Vec<Vec<Node>>),
}

struct Reader<'a> {
    rest: &'a str,
    shape: &'a Shape,
    literal: &'a LitStr,
    bound: Vec<Part>,
}

impl<'a> Reader<'a> {
    fn error<T>(&self, message: impl std::fmt::Display) -> Result<T> {
        let at: String = self.rest.chars().take(24).collect();
        Err(Error::new(self.literal.span(), format!("in this format, before \"{at}\": {message}")))
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { self.error(format!("expected `{text}`")) }
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let (word, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()));
        self.rest = rest;
        word
    }

    /// `$name`, `operands` or `results`; a result is given as its types.
    fn variable(&mut self) -> Result<Part> {
        if self.eat("operands") {
            return Ok(Part::Operands(ALL));
        }
        if self.eat("results") {
            return Ok(Part::ResultTypes(ALL));
        }
        self.expect("$")?;
        let name = self.word();
        let shape = self.shape;
        let find = |idents: &mut dyn Iterator<Item = &Ident>, part: fn(u8) -> Part| {
            idents.enumerate().find(|(_, ident)| ident.unraw() == name).map(|(index, _)| part(index as u8))
        };
        let found = find(&mut shape.operands.iter().map(|value| &value.ident), Part::Operands)
            .or_else(|| find(&mut shape.results.iter().map(|value| &value.ident), Part::ResultTypes))
            .or_else(|| find(&mut shape.props.iter().map(|prop| &prop.ident), Part::Prop))
            .or_else(|| find(&mut shape.regions.iter().map(|region| &region.ident), Part::Region))
            .or_else(|| find(&mut shape.successors.iter().map(|block| &block.ident), Part::Successor));
        found.map_or_else(|| self.error(format!("the op has nothing called `{name}`")), Ok)
    }

    fn types(&mut self) -> Result<Part> {
        let part = match self.variable()? {
            Part::Operands(group) => Part::OperandTypes(group),
            part @ Part::ResultTypes(_) => part,
            _ => return self.error("only operands and results have types"),
        };
        self.bound.push(part);
        Ok(part)
    }

    fn enclosed<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        let value = inner(self)?;
        self.expect(")")?;
        Ok(value)
    }

    fn part(&mut self) -> Result<Part> {
        if self.eat("type") {
            return self.enclosed(Self::types);
        }
        if self.eat("ref") {
            return self.enclosed(Self::part);
        }
        match self.variable()? {
            Part::ResultTypes(_) => self.error("a result is written only as `type(...)`"),
            part => {
                self.bound.push(part);
                Ok(part)
            }
        }
    }

    fn separated<T>(&mut self, separator: &str, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// The nodes up to the end of the enclosing group, and which of them is marked `^`.
    fn nodes(&mut self) -> Result<(Vec<Node>, Option<usize>)> {
        let mut nodes = Vec::new();
        let mut anchor = None;
        while !matches!(self.rest.trim_start().chars().next(), None | Some(')' | '|')) {
            nodes.push(self.node()?);
            if self.eat("^") {
                anchor = Some(nodes.len() - 1);
            }
        }
        Ok((nodes, anchor))
    }

    fn node(&mut self) -> Result<Node> {
        Ok(if self.eat("`") {
            let Some((text, rest)) = self.rest.split_once('`') else { return self.error("a literal is not closed") };
            self.rest = rest;
            Node::Literal(text.into())
        } else if self.rest.starts_with('(') {
            let (then, Some(anchor)) = self.enclosed(Self::nodes)? else {
                return self.error("an optional group needs a part marked `^` in its first half");
            };
            let otherwise = if self.eat(":") { self.enclosed(Self::nodes)?.0 } else { Vec::new() };
            self.expect("?")?;
            Node::Optional { then, otherwise, anchor }
        } else if self.eat("attr-dict") {
            Node::AttrDict { keyword: self.eat("-with-keyword") }
        } else if self.eat("functional-type") {
            match self.enclosed(|reader| reader.separated(",", Self::types))?[..] {
                [inputs, results] => Node::FunctionalType(inputs, results),
                _ => return self.error("`functional-type` takes inputs and results"),
            }
        } else if self.eat("custom<") {
            let name = constant_case(&Ident::new(self.word(), self.literal.span()));
            self.expect(">")?;
            Node::Custom(name, self.enclosed(|reader| reader.separated(",", Self::part))?)
        } else if self.eat("oilist") {
            Node::Oilist(self.enclosed(|reader| reader.separated("|", |reader| Ok(reader.nodes()?.0)))?)
        } else if self.eat("qualified") {
            Node::Part { part: self.enclosed(Self::part)?, qualified: true }
        } else {
            Node::Part { part: self.part()?, qualified: false }
        })
    }

    /// Checks that the format gives every operand, and every type that does not follow from others.
    fn check_complete(&self) -> Result<()> {
        let has = |part: fn(u8) -> Part, group: usize| {
            self.bound.contains(&part(group as u8)) || self.bound.contains(&part(ALL))
        };
        let lists =
            [(&self.shape.operands, Part::OperandTypes as fn(u8) -> Part), (&self.shape.results, Part::ResultTypes)];
        let all = || {
            lists.iter().flat_map(|&(values, part)| {
                values.iter().enumerate().map(move |(group, value)| (value, has(part, group)))
            })
        };
        let is_bound = |var: u8| {
            all().any(|(value, written)| written && matches!(value.rule, Rule::Var(own) if own == var))
                || self.shape.props.iter().any(|prop| prop.var == Some(var))
        };
        let infers_results =
            self.shape.option("infer").is_some() && !self.bound.iter().any(|part| matches!(part, Part::ResultTypes(_)));
        let needed = self.shape.operands.len() + if infers_results { 0 } else { self.shape.results.len() };
        let unknown = all().take(needed).find(|&(value, written)| match value.rule {
            _ if written => false,
            Rule::Fixed(_) | Rule::Built(_) => false,
            Rule::Constraint(_) => true,
            Rule::Var(var) | Rule::Derived(var, _) => !is_bound(var),
        });
        let missing = self.shape.operands.iter().enumerate().find(|&(group, _)| !has(Part::Operands, group));
        match (missing, unknown) {
            (Some((_, value)), _) => self.error(format!("the operand `{}` is not written", value.ident)),
            (_, Some((value, _))) => {
                self.error(format!("the type of `{}` is not written and follows from no other", value.ident))
            }
            _ => Ok(()),
        }
    }
}

struct Writer<'a> {
    engine: &'a TokenTree,
    reader: &'a Reader<'a>,
    wants_space: bool,
    after_punctuation: bool,
}

impl Writer<'_> {
    fn part(&self, part: Part) -> TokenStream {
        let e = self.engine;
        let (variant, index) = match part {
            Part::Operands(index) => (quote!(Operands), index),
            Part::OperandTypes(index) => (quote!(OperandTypes), index),
            Part::ResultTypes(index) => (quote!(ResultTypes), index),
            Part::Prop(index) => (quote!(Prop), index),
            Part::Region(index) => (quote!(Region), index),
            Part::Successor(index) => (quote!(Successor), index),
        };
        quote!(#e::text::ops::Part::#variant(#index))
    }

    fn literal(&mut self, text: &str) -> Result<Option<TokenStream>> {
        let e = self.engine;
        let token = match text {
            "" | " " => {
                self.wants_space = false;
                self.after_punctuation = text.is_empty();
                return Ok((!text.is_empty()).then(|| quote!(Space)));
            }
            "\\n" | "\n" => {
                self.wants_space = false;
                return Ok(Some(quote!(Newline)));
            }
            "(" => "LParen",
            ")" => "RParen",
            "{" => "LBrace",
            "}" => "RBrace",
            "[" => "LSquare",
            "]" => "RSquare",
            "<" => "Less",
            ">" => "Greater",
            "," => "Comma",
            ":" => "Colon",
            "=" => "Equal",
            "->" => "Arrow",
            "+" => "Plus",
            "-" => "Minus",
            "*" => "Star",
            "?" => "Question",
            "..." => "Ellipsis",
            _ if text.starts_with(|c: char| c.is_alphabetic() || c == '_') => "BareIdent",
            _ => return self.reader.error(format!("`{text}` is neither a keyword nor punctuation")),
        };
        let tight = if self.after_punctuation { ">)}]," } else { "<>(){}[]," };
        let spaced = self.wants_space && !(text.len() == 1 && tight.contains(text));
        self.wants_space = !(text.len() == 1 && "<({[".contains(text));
        self.after_punctuation = token != "BareIdent";
        let token = format_ident!("{token}");
        let printed = if spaced { format!(" {text}") } else { text.into() };
        Ok(Some(quote!(Literal(#e::text::TokenKind::#token, #text, #printed))))
    }

    /// The parts that decide whether a group with this node is printed.
    fn anchors(node: &Node) -> Vec<Part> {
        match node {
            Node::Part { part, .. } => vec![*part],
            Node::Custom(_, parts) => parts.clone(),
            Node::FunctionalType(inputs, _) => vec![*inputs],
            _ => Vec::new(),
        }
    }

    fn steps(&mut self, nodes: &[Node], in_group: bool) -> Result<TokenStream> {
        let e = self.engine;
        let mut steps = Vec::new();
        for node in nodes {
            let is_flag =
                |part: &Part| matches!(part, Part::Prop(slot) if self.reader.shape.props[usize::from(*slot)].is_flag());
            let spaced = self.wants_space || !self.after_punctuation;
            let mut value = |step: TokenStream| {
                steps.extend(spaced.then(|| quote!(Space)));
                steps.push(step);
                (true, false)
            };
            (self.wants_space, self.after_punctuation) = match node {
                Node::Part { part: part @ Part::Prop(slot), .. } if in_group && is_flag(part) => {
                    steps.push(quote!(Flag(#slot)));
                    continue;
                }
                Node::Part { part: Part::Prop(slot), qualified: true } => value(quote!(QualifiedProp(#slot))),
                Node::Part { part, .. } => {
                    let part = self.part(*part);
                    value(quote!(Part(#part)))
                }
                Node::FunctionalType(inputs, results) => {
                    let inputs = self.part(*inputs);
                    let results = self.part(*results);
                    value(quote!(FunctionalType(#inputs, #results)))
                }
                Node::Custom(name, parts) => {
                    let parts = parts.iter().map(|&part| self.part(part));
                    value(quote!(Custom(&#name, &[#(#parts),*])))
                }
                Node::AttrDict { keyword } => {
                    steps.push(quote!(AttrDict { keyword: #keyword }));
                    (self.wants_space, false)
                }
                Node::Literal(text) => {
                    steps.extend(self.literal(text)?);
                    continue;
                }
                Node::Optional { then, otherwise, anchor } => {
                    let anchors: Vec<_> =
                        Self::anchors(&then[*anchor]).into_iter().map(|part| self.part(part)).collect();
                    let then = self.steps(then, true)?;
                    let otherwise = self.steps(otherwise, false)?;
                    steps.push(quote!(Optional { anchors: &[#(#anchors),*], then: #then, otherwise: #otherwise }));
                    continue;
                }
                Node::Oilist(clauses) => {
                    let mut compiled = Vec::new();
                    for clause in clauses {
                        let anchors: Vec<_> =
                            clause.iter().flat_map(Self::anchors).map(|part| self.part(part)).collect();
                        let steps = self.steps(clause, true)?;
                        compiled.push(quote!((&[#(#anchors),*], #steps)));
                    }
                    steps.push(quote!(Clauses(&[#(#compiled),*])));
                    continue;
                }
            };
        }
        Ok(quote!(&[#(#e::text::ops::Step::#steps),*]))
    }
}

pub fn compile(engine: &TokenTree, shape: &Shape, literal: &LitStr) -> Result<TokenStream> {
    let text = literal.value();
    let mut reader = Reader { rest: &text, shape, literal, bound: Vec::new() };
    let (nodes, _) = reader.nodes()?;
    if !reader.rest.trim().is_empty() || !text.contains("attr-dict") {
        return reader.error("a format needs `attr-dict`, and balanced parentheses");
    }
    reader.check_complete()?;
    let steps = Writer { engine, reader: &reader, wants_space: true, after_punctuation: false }.steps(&nodes, false)?;
    let written = reader
        .bound
        .iter()
        .filter_map(|part| if let Part::Prop(slot) = part { Some(usize::from(*slot)) } else { None });
    let elided =
        written.chain(shape.operand_segments).chain(shape.result_segments).fold(0u64, |mask, slot| mask | 1 << slot);
    Ok(quote!(#engine::def::Syntax::Format(#engine::text::ops::Format { steps: #steps, elided: #elided })))
}
