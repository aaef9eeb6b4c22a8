//! Reading ops.
//!
//! One serial pass reads the file's outline and skips the bodies of isolated ops, which workers read
//! meanwhile. If anything fails, the file is read again serially, so an error never depends on the split.

mod defer;
mod file;
mod names;
mod op;
mod region;
mod repeats;
mod skim;

use std::cell::Cell;

use smallvec::SmallVec;

pub use file::ParseOptions;
pub(crate) use file::{SHORTEST_PARALLEL, parse_file};
pub(crate) use op::{passes_through, unknown_op};

use crate::arena::TypeList;
use crate::interned::NamedAttr;
use crate::math::AffineExpr;
use crate::text::{Parser, TokenKind};
use crate::{Attr, Block, Body, Location, OpDef, Region, Result, Type, Value};

/// Reads the parts of ops. It dereferences to the [`Parser`] of tokens, types and attributes.
pub struct OpParser<'s> {
    text: Parser<'s>,
    scope: BodyScope<'s>,
    /// The dialect of op names that have no prefix.
    default_dialect: &'static str,
    /// Present if bodies may be left to workers.
    deferrer: Option<defer::Deferrer<'s>>,
    /// The view that new bodies get until the file's is known.
    body_view: crate::View,
    /// Whether a location names an alias that is defined later.
    has_pending_locations: bool,
    /// Whether skipping a body has gone wrong.
    must_read_serially: bool,
    repeats: Box<repeats::Repeats<'s>>,
    /// Whether the op's parser has looked at the IR, and at its operands' names.
    has_read_ir: Cell<bool>,
    has_compared_names: Cell<bool>,
    /// Tables that earlier bodies have been read with.
    spares: Vec<(Box<names::Names<'s>>, Box<crate::arena::Scratch>)>,
}

/// The body being filled, and the names that its text has given.
struct BodyScope<'s> {
    ir: Box<Body>,
    names: Box<names::Names<'s>>,
    gaps: defer::Gaps,
}

/// A use of a value whose type is not yet known: `%name` or `%name#1`.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    offset: usize,
    len: u32,
    result: u32,
}

impl Operand {
    /// Where it is in the text.
    pub fn offset(self) -> usize {
        self.offset
    }

    #[inline]
    fn parse_name(p: &mut Parser<'_>) -> Result<Self> {
        let token = p.token();
        if !p.eat(TokenKind::PercentIdent) {
            return Err(p.expected("a value such as `%0`"));
        }
        Ok(Self::at(token.start, token.end, 0))
    }

    #[inline]
    fn at(start: usize, end: usize, result: u32) -> Self {
        Self { offset: start, len: (end - start) as u32, result }
    }

    #[inline]
    fn name(self, file: &[u8]) -> &[u8] {
        &file[self.offset..][..self.len as usize]
    }

    #[inline]
    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        let mut operand = Self::parse_name(p)?;
        if p.at(TokenKind::HashIdent) {
            let number = str::from_utf8(&p.text()[1..]).ok().and_then(|digits| digits.parse().ok());
            operand.result = number.ok_or_else(|| p.expected("a result number such as `#1`"))?;
            p.advance();
        }
        Ok(operand)
    }
}

/// Operands that need no allocation while they are few.
pub type OperandList = SmallVec<[Operand; 4]>;

/// Arguments that need no allocation while they are few.
pub type ArgumentList = SmallVec<[Argument; 4]>;

/// An argument of a region's first block that an op's syntax names.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    name: Operand,
    location: Location,
    /// Its type: `none`, until the syntax or the op's parser gives one.
    pub ty: Type,
    /// The dictionary after its type.
    pub attrs: Option<Attr>,
}

/// The op that a parser is putting together.
pub struct ParsedOp {
    def: &'static OpDef,
    location: Location,
    /// The operands so far.
    pub operands: SmallVec<[Value; 8]>,
    /// The results' types so far.
    pub results: TypeList,
    /// The successors so far.
    pub successors: SmallVec<[Block; 2]>,
    /// The entries of its attribute dictionary. Those that name properties become properties.
    pub attrs: Vec<NamedAttr>,
    props: SmallVec<[Option<Attr>; 8]>,
    regions: SmallVec<[Region; 2]>,
    body: Option<Box<Body>>,
    /// The number of its region among those that are left to workers.
    deferred: Option<usize>,
    gaps: defer::Gaps,
}

impl ParsedOp {
    /// The op's kind.
    pub fn def(&self) -> &'static OpDef {
        self.def
    }

    /// The location of the op's name.
    pub fn location(&self) -> Location {
        self.location
    }

    /// Sets the property in `slot`, such as `ConstantOp::VALUE`.
    #[inline]
    pub fn set(&mut self, slot: usize, value: Attr) {
        self.props[slot] = Some(value);
    }

    /// The property in `slot`, if [`Self::set`] has set it.
    pub fn get(&self, slot: usize) -> Option<Attr> {
        self.props[slot]
    }

    /// Puts the region that was read last before the others, for an op that is not isolated.
    pub fn move_last_region_first(&mut self) {
        let count = self.regions.len().min(1);
        self.regions.rotate_right(count);
    }

    /// Says how many operands each declared group has, for an op with several groups of varying size.
    pub fn set_segments(&mut self, cx: &crate::Context, sizes: &[usize]) {
        if let Some(slot) = self.def.operands.segment_slot() {
            self.set(slot, Attr::i32_array(cx, &sizes.iter().map(|&size| size as i32).collect::<SmallVec<[i32; 8]>>()));
        }
    }
}

impl<'s> std::ops::Deref for OpParser<'s> {
    type Target = Parser<'s>;

    #[inline]
    fn deref(&self) -> &Parser<'s> {
        &self.text
    }
}

impl std::ops::DerefMut for OpParser<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.text
    }
}

impl<'s> OpParser<'s> {
    fn new(text: Parser<'s>, ir: Box<Body>) -> Self {
        let body_view = text.view.clone();
        let scope = BodyScope { ir, names: Box::default(), gaps: defer::Gaps::default() };
        Self {
            text,
            scope,
            default_dialect: "builtin",
            deferrer: None,
            body_view,
            has_pending_locations: false,
            must_read_serially: false,
            repeats: Box::new(repeats::Repeats::new()),
            has_read_ir: Cell::new(false),
            has_compared_names: Cell::new(false),
            spares: Vec::new(),
        }
    }

    /// The body that the op goes into, in which resolved operands can be looked at. Nothing in it is verified.
    pub fn ir(&self) -> &Body {
        self.has_read_ir.set(true);
        &self.scope.ir
    }

    /// Reads `open`, any number of items with commas between them, and `close`.
    #[inline]
    pub fn list(&mut self, open: TokenKind, close: TokenKind, mut item: impl FnMut(&mut Self) -> Result) -> Result {
        self.expect(open)?;
        if self.eat(close) {
            return Ok(());
        }
        item(self)?;
        while self.eat(TokenKind::Comma) {
            item(self)?;
        }
        self.expect(close)
    }

    /// Whether the current token starts an operand.
    #[inline]
    pub fn at_operand(&self) -> bool {
        self.at(TokenKind::PercentIdent)
    }

    /// Whether the tokens from here on name the results of an op, as in `%a, %b:2 =`.
    pub(crate) fn at_results(&mut self) -> bool {
        use TokenKind::{Colon, Comma, Equal, Integer, PercentIdent};
        let mut previous = Comma;
        let after_names = self.kinds_ahead().find(|&kind| {
            let pair = (std::mem::replace(&mut previous, kind), kind);
            !matches!(pair, (Comma, PercentIdent) | (PercentIdent, Comma | Colon) | (Colon, Integer) | (Integer, Comma))
        });
        let is_at_results = after_names == Some(Equal);
        if is_at_results {
            // The same line may go on with an operand elsewhere, and one token does not tell.
            self.never_repeat();
        }
        is_at_results
    }

    /// Reads `%name`, as it is defined.
    #[inline]
    fn value_name(&mut self) -> Result<Operand> {
        Operand::parse_name(self)
    }

    /// Reads `%name` or `%name#1`.
    #[inline]
    pub fn operand(&mut self) -> Result<Operand> {
        Operand::parse(self)
    }

    /// Reads an affine expression of operands, such as `%i + symbol(%n)`. `variable` gets each operand, its
    /// [name](Self::operand_name) and whether it is a symbol, and returns what stands for it.
    pub fn affine_expr(
        &mut self,
        mut variable: impl FnMut(Operand, (&'s [u8], u32), bool) -> AffineExpr,
    ) -> Result<AffineExpr> {
        self.has_compared_names.set(true);
        self.text.affine_expr_of(&mut |p, is_symbol| {
            let name = p.text();
            let operand = Operand::parse(p)?;
            Ok(variable(operand, (name, operand.result), is_symbol))
        })
    }

    /// An operand's name and result number, which together identify its value.
    #[inline]
    pub fn operand_name(&self, operand: Operand) -> (&'s [u8], u32) {
        self.has_compared_names.set(true);
        (operand.name(self.source().text), operand.result)
    }

    /// Reads any number of operands with commas between them.
    #[inline]
    pub fn operand_list(&mut self) -> Result<OperandList> {
        let mut operands = OperandList::new();
        while if operands.is_empty() { self.at_operand() } else { self.eat(TokenKind::Comma) } {
            operands.push(self.operand()?);
        }
        Ok(operands)
    }

    /// Reads `open`, any number of operands, and `close`.
    pub fn operands_in(&mut self, open: TokenKind, close: TokenKind) -> Result<OperandList> {
        self.expect(open)?;
        let operands = self.operand_list()?;
        self.expect(close)?;
        Ok(operands)
    }

    /// Adds `operands`, all of type `ty`, to `op`.
    #[inline]
    pub fn add_operands(&mut self, op: &mut ParsedOp, operands: &[Operand], ty: Type) -> Result {
        for &operand in operands {
            op.operands.push(self.resolve(operand, ty)?);
        }
        Ok(())
    }

    /// Adds `operands`, with one of `types` each, to `op`.
    #[inline]
    pub fn add_typed_operands(&mut self, op: &mut ParsedOp, operands: &[Operand], types: &[Type]) -> Result {
        if operands.len() != types.len() {
            let message =
                format!("expected {} operand types, one for each operand, found {}", operands.len(), types.len());
            return Err(crate::Diagnostic::error(op.location, message));
        }
        operands.iter().zip(types).try_for_each(|(&operand, &ty)| self.add_operands(op, &[operand], ty))
    }

    /// Reads `: type`.
    #[inline]
    pub fn colon_type(&mut self) -> Result<Type> {
        self.expect(TokenKind::Colon)?;
        self.ty()
    }

    /// Reads `-> type` or `-> (types)`, if it is there.
    pub fn optional_arrow_types(&mut self) -> Result<TypeList> {
        let mut types = TypeList::new();
        if self.eat(TokenKind::Arrow) {
            self.result_types(&mut types)?;
        }
        Ok(types)
    }

    /// Reads the op's attribute dictionary, if it is there.
    #[inline]
    pub fn op_attrs(&mut self, op: &mut ParsedOp) -> Result {
        if self.at(TokenKind::LBrace) { self.attr_dict(&mut op.attrs) } else { Ok(()) }
    }

    /// Reads `attributes {...}`, if it is there.
    pub fn op_attrs_with_keyword(&mut self, op: &mut ParsedOp) -> Result {
        if self.eat_keyword("attributes") { self.attr_dict(&mut op.attrs) } else { Ok(()) }
    }

    /// Reads a dictionary, if one is there and is not empty.
    pub fn optional_dict(&mut self) -> Result<Option<Attr>> {
        let mut entries = Vec::new();
        if self.at(TokenKind::LBrace) {
            self.attr_dict(&mut entries)?;
        }
        Ok((!entries.is_empty()).then(|| Attr::dict(self, &entries)))
    }

    /// Reads `loc(...)`, if it is there.
    #[inline]
    pub(super) fn optional_location(&mut self) -> Result<Option<Location>> {
        let location = self.trailing_location()?;
        self.repeats.has_locations |= location.is_some();
        self.has_pending_locations |= location.is_some_and(|location| location.pending_offset().is_some());
        Ok(location)
    }

    /// Reads `%name`, an argument of type `ty`.
    pub fn argument(&mut self, ty: Type) -> Result<Argument> {
        let location = self.location();
        let name = self.value_name()?;
        Ok(Argument { name, ty, attrs: None, location: self.optional_location()?.unwrap_or(location) })
    }

    /// Reads `%name: type`, and a dictionary after it if `with_attrs` allows one.
    pub fn typed_argument(&mut self, with_attrs: bool) -> Result<Argument> {
        let location = self.location();
        let name = self.value_name()?;
        let ty = self.colon_type()?;
        let attrs = if with_attrs { self.optional_dict()? } else { None };
        Ok(Argument { name, ty, attrs, location: self.optional_location()?.unwrap_or(location) })
    }

    /// Reads `(%argument = %operand, ...)`. The arguments have no types yet.
    pub fn assignments(&mut self) -> Result<(ArgumentList, OperandList)> {
        let mut arguments = ArgumentList::new();
        let mut operands = OperandList::new();
        self.list(TokenKind::LParen, TokenKind::RParen, |p| {
            arguments.push(p.argument(Type::NONE)?);
            p.expect(TokenKind::Equal)?;
            operands.push(p.operand()?);
            Ok(())
        })?;
        Ok((arguments, operands))
    }

    /// Reads `^block` or `^block(%a, %b : t, u)`, adds both to `op`, and returns the number of operands.
    pub fn successor_with_operands(&mut self, op: &mut ParsedOp) -> Result<usize> {
        op.successors.push(self.successor()?);
        if !self.eat(TokenKind::LParen) {
            return Ok(0);
        }
        let operands = self.operand_list()?;
        let mut types = TypeList::new();
        if !operands.is_empty() {
            self.expect(TokenKind::Colon)?;
            self.type_list(&mut types)?;
        }
        self.expect(TokenKind::RParen)?;
        self.add_typed_operands(op, &operands, &types)?;
        Ok(operands.len())
    }
}
