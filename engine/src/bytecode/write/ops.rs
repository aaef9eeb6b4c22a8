//! Turns ops, blocks and regions into tokens.

use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use super::Table;
use crate::arena::{Signature, SignatureCache, UseOrderCheck, Values};
use crate::bytecode::foreign;
use crate::bytecode::format::{Parts, since};
use crate::interned::elements::Element;
use crate::interned::{FileRange, LocationKind, NamedAttr};
use crate::{Attr, Block, Body, Location, Op, OpDef, Region, Type, Value};

/// A body of more ops than this, with bodies inside it, is part of the outline, so that those can be shared out.
const HEAVIEST_SKIPPED: usize = 1 << 10;

/// What the number in a token stands for.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Number,
    Byte,
    /// An index into the piece's plain positions.
    Position,
    /// An index into a table of the piece.
    Name,
    Attr,
    Properties,
    Type,
    /// As `Type`, shifted left by a flag.
    FlaggedType,
    /// The start and the end of the regions of an isolated op.
    Open,
    Close,
    /// Such regions that another piece has.
    Skipped,
}

/// A kind, and a number of 28 bits.
#[derive(Clone, Copy)]
pub(super) struct Token(u32);

impl Token {
    #[inline]
    pub(super) fn split(self) -> (Kind, usize) {
        use Kind::*;
        const KINDS: [Kind; 11] =
            [Number, Byte, Position, Name, Attr, Properties, Type, FlaggedType, Open, Close, Skipped];
        (KINDS[(self.0 & 15) as usize], (self.0 >> 4) as usize)
    }
}

/// An entry of the table of names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Name {
    pub(super) def: &'static OpDef,
    /// The name of an unregistered op.
    pub(super) unregistered: Option<Attr>,
    /// An array of the names of those attributes that stand for its properties; see [`foreign`].
    pub(super) property_names: Option<Attr>,
}

/// An op's kind and its properties.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Properties<'a>(pub(super) &'static OpDef, pub(super) &'a [Option<Attr>]);

impl Hash for Properties<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let mix = |all: u64, prop: &Option<Attr>| {
            (all ^ u64::from(prop.map_or(0, Attr::to_bits))).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        state.write_u64(self.1.iter().fold(std::ptr::from_ref(self.0).addr() as u64, mix));
    }
}

/// A part of the IR as tokens, with the tables that they refer to.
#[derive(Default)]
pub(super) struct Piece<'a> {
    pub(super) version: u64,
    pub(super) tokens: Vec<Token>,
    pub(super) names: Table<Name>,
    pub(super) attrs: Table<Element>,
    pub(super) types: Table<Type>,
    pub(super) properties: Table<Properties<'a>>,
    /// Plain positions, each with the index of its file's name in `attrs`. Most are used once, so they are not merged.
    pub(super) positions: Vec<[u32; 3]>,
    /// What the format cannot hold.
    pub(super) fault: Option<String>,
    /// The last location, and its token.
    recent: Option<(Location, Token)>,
    /// In the outline, the bodies that are left to other pieces, with their weights.
    skipped: Option<Vec<(&'a Body, usize)>>,
    spares: Vec<Numbers>,
    /// Where the tokens of an earlier op with the same signature are.
    earlier: SignatureCache<Repeated>,
}

/// The tokens of an op up to its operands, which are the same in other ops but for the location.
#[derive(Clone, Copy, Default)]
struct Repeated {
    start: u32,
    len: u32,
}

/// The numbers of what a body holds, by row.
#[derive(Default)]
struct Numbers {
    values: Vec<u32>,
    blocks: Vec<u32>,
    /// Positions in the text.
    ops: Vec<u32>,
    use_order: UseOrderCheck,
}

impl<'a> Piece<'a> {
    /// The top-level op, and the bodies in it that are left out.
    pub(super) fn outline(holder: &'a Body, op: Op, version: u64) -> (Self, Vec<(&'a Body, usize)>) {
        let mut piece = Self { version, skipped: Some(Vec::new()), ..Self::default() };
        if !op.results(holder).is_empty() {
            piece.fault = Some("bytecode cannot hold a top-level op that has results; put it in a module".into());
        }
        let mut numbers = piece.numbers(holder);
        piece.flagged(1, false);
        piece.op(holder, &mut numbers, op, 0);
        let skipped = piece.skipped.take().unwrap_or_default();
        (piece, skipped)
    }

    pub(super) fn bodies(bodies: &[(&'a Body, usize)], version: u64) -> Self {
        const TOKENS_PER_OP: usize = 10;
        let tokens = Vec::with_capacity(TOKENS_PER_OP * bodies.iter().map(|body| body.1).sum::<usize>());
        let mut piece = Self { version, tokens, ..Self::default() };
        for (body, _) in bodies {
            piece.body(body);
        }
        piece
    }

    #[inline]
    fn push(&mut self, kind: Kind, number: usize) {
        if number >> 28 != 0 {
            self.fault = Some("one function has too much in it for Tessir to write as bytecode; split it".into());
        }
        self.tokens.push(Token((number as u32) << 4 | kind as u32));
    }

    #[inline]
    fn number(&mut self, number: usize) {
        self.push(Kind::Number, number);
    }

    fn flagged(&mut self, number: usize, flag: bool) {
        self.number(number << 1 | usize::from(flag));
    }

    fn attr(&mut self, element: Element) {
        let index = self.attrs.insert_full(element).0;
        self.push(Kind::Attr, index);
    }

    #[inline]
    fn location(&mut self, ir: &Body, location: Location) {
        if let Some((_, token)) = self.recent.filter(|recent| recent.0 == location) {
            return self.tokens.push(token);
        }
        match location.kind(ir) {
            LocationKind::File(FileRange { file, line, column, .. }) if location.interned_id().is_none() => {
                self.push(Kind::Position, self.positions.len());
                self.positions.push([self.attrs.insert_full(Element::Attr(file.into())).0 as u32, line, column]);
            }
            _ => self.attr(Element::Location(location)),
        }
        self.recent = self.tokens.last().map(|&token| (location, token));
    }

    fn numbers(&mut self, ir: &Body) -> Numbers {
        let mut numbers = self.spares.pop().unwrap_or_default();
        numbers.values.resize(ir.value_rows(), 0);
        numbers.blocks.resize(ir.block_rows(), 0);
        numbers.ops.resize(ir.op_rows(), 0);
        numbers.use_order.reset(ir);
        for (position, op) in ir.walk().enumerate() {
            numbers.ops[op.row()] = position as u32;
            numbers.use_order.pass(ir, op);
        }
        numbers
    }

    fn body(&mut self, ir: &'a Body) {
        let mut numbers = self.numbers(ir);
        self.push(Kind::Open, 0);
        ir.roots().for_each(|region| self.region(ir, &mut numbers, region, 0));
        self.push(Kind::Close, 0);
        self.spares.push(numbers);
    }

    /// Writes a region whose values are numbered from `first`.
    fn region(&mut self, ir: &'a Body, numbers: &mut Numbers, region: Region, first: u32) {
        let mut blocks = SmallVec::<[(Block, usize); 2]>::new();
        let mut next = first;
        for block in region.blocks(ir) {
            let mut name = |value: Value| {
                numbers.values[value.row()] = next;
                next += 1;
            };
            block.args(ir).for_each(&mut name);
            let ops = block.ops(ir).map(|op| op.results(ir).for_each(&mut name)).count();
            numbers.blocks[block.row()] = blocks.len() as u32;
            blocks.push((block, ops));
        }
        self.number(blocks.len());
        if !blocks.is_empty() {
            self.number((next - first) as usize);
        }
        for (block, ops) in blocks {
            self.flagged(ops, !block.args(ir).is_empty());
            self.arguments(ir, numbers, block.args(ir));
            crate::recurse(|| block.ops(ir).for_each(|op| self.op(ir, numbers, op, next)));
        }
    }

    fn arguments(&mut self, ir: &Body, numbers: &Numbers, args: Values<'_>) {
        if args.is_empty() {
            return;
        }
        self.number(args.len());
        for arg in args.clone() {
            let ty = self.types.insert_full(arg.ty(ir)).0;
            let location = arg.location(ir);
            let is_optional = self.version >= since::OPTIONAL_ARG_LOCATION;
            match is_optional {
                true => self.push(Kind::FlaggedType, ty << 1 | usize::from(location != Location::UNKNOWN)),
                false => self.push(Kind::Type, ty),
            }
            if !is_optional || location != Location::UNKNOWN {
                self.location(ir, location);
            }
        }
        if self.version >= since::USE_ORDER {
            let has_order = args.clone().any(|arg| numbers.use_order.is_shuffled(arg));
            self.push(Kind::Byte, if has_order { Parts::USE_ORDER.bits().into() } else { 0 });
            if has_order {
                self.use_orders(ir, numbers, args);
            }
        }
    }

    #[inline]
    fn op(&mut self, ir: &'a Body, numbers: &mut Numbers, op: Op, next_value: u32) {
        const MOST_REPEATED: usize = 8;
        const LOCATION: usize = 2;
        let mut signature = Signature::NONE;
        let start = self.tokens.len();
        let is_simple = op.is_leaf(ir) && !op.result_rows(ir).any(|row| numbers.use_order.is_row_shuffled(row));
        let hash = if is_simple { op.signature(ir, 0, &mut signature) } else { None };
        let known = hash.and_then(|hash| self.earlier.get(hash, &signature)).and_then(|earlier| {
            Some((*self.tokens[earlier.start as usize..].first_chunk::<MOST_REPEATED>()?, earlier.len as usize))
        });
        let Some((tokens, len)) = known else {
            self.unseen_op(ir, numbers, op, next_value);
            let len = self.tokens.len() - start - op.operand_rows(ir).len();
            if let (Some(hash), Ok(start), ..=MOST_REPEATED) = (hash, start.try_into(), len) {
                self.earlier.insert(hash, &signature, Repeated { start, len: len as u32 });
            }
            return;
        };
        self.tokens.extend_from_slice(&tokens[..LOCATION]);
        self.location(ir, op.location(ir));
        // A copy of fixed length needs no call.
        self.tokens.extend_from_slice(&tokens[LOCATION + 1..]);
        self.tokens.truncate(start + len);
        op.operand_rows(ir).for_each(|row| self.number(numbers.values[row] as usize));
    }

    #[inline(never)]
    fn unseen_op(&mut self, ir: &'a Body, numbers: &mut Numbers, op: Op, next_value: u32) {
        let def = op.def(ir);
        let props = op.props(ir);
        let results = op.results(ir);
        let operands = op.operands(ir);
        let is_registered = op.is_registered(ir);
        let has_props = if is_registered { !props.is_empty() } else { props[1].is_some() };
        let mut is_native = self.version >= since::PROPERTIES;
        let mut name = Name { def, unregistered: if is_registered { None } else { props[0] }, property_names: None };
        if !is_registered && has_props && is_native && foreign::is_known_to_mlir(&op.name(ir)) {
            name.property_names = Some(self.property_names(ir, op));
            is_native = false;
        }
        let attrs = if has_props && !is_native { self.attrs_with_properties(ir, op) } else { op.attr_dict(ir) };
        let (successors, regions) =
            if op.is_leaf(ir) { (0, 0) } else { (op.successors(ir).len(), op.regions(ir).len()) };
        let mut parts = Parts::empty();
        parts.set(Parts::ATTRS, attrs.is_some());
        parts.set(Parts::PROPERTIES, has_props && is_native);
        parts.set(Parts::RESULTS, !results.is_empty());
        parts.set(Parts::OPERANDS, !operands.is_empty());
        parts.set(Parts::SUCCESSORS, successors > 0);
        parts.set(Parts::REGIONS, regions > 0);
        let is_shuffled = || results.clone().any(|result| numbers.use_order.is_shuffled(result));
        parts.set(Parts::USE_ORDER, self.version >= since::USE_ORDER && is_shuffled());

        let name = self.names.insert_full(name).0;
        self.push(Kind::Name, name);
        self.push(Kind::Byte, parts.bits().into());
        self.location(ir, op.location(ir));
        if let Some(attrs) = attrs {
            self.attr(Element::Attr(attrs));
        }
        if parts.contains(Parts::PROPERTIES) {
            let index = self.properties.insert_full(Properties(def, props)).0;
            self.push(Kind::Properties, index);
        }
        if !results.is_empty() {
            self.number(results.len());
            for ty in results.types() {
                let index = self.types.insert_full(ty).0;
                self.push(Kind::Type, index);
            }
        }
        if !operands.is_empty() {
            self.number(operands.len());
            operands.for_each(|value| self.number(numbers.values[value.row()] as usize));
        }
        if successors > 0 {
            self.number(successors);
            op.successors(ir).for_each(|block| self.number(numbers.blocks[block.row()] as usize));
        }
        if parts.contains(Parts::USE_ORDER) {
            self.use_orders(ir, numbers, results);
        }
        if regions > 0 {
            self.flagged(regions, ir.child(op).is_some());
            self.regions(ir, numbers, op, next_value);
        }
    }

    fn regions(&mut self, ir: &'a Body, numbers: &mut Numbers, op: Op, next_value: u32) {
        match (ir.child(op), &mut self.skipped) {
            (None, _) => op.local_regions(ir).for_each(|region| self.region(ir, numbers, region, next_value)),
            (Some(body), Some(skipped)) if ir.weight_of(op) <= HEAVIEST_SKIPPED || !body.has_nested_bodies() => {
                skipped.push((body, ir.weight_of(op)));
                self.push(Kind::Skipped, 0);
            }
            (Some(body), _) => self.body(body),
        }
    }

    /// The names of the properties of an unregistered op that MLIR knows.
    #[cold]
    fn property_names(&mut self, ir: &Body, op: Op) -> Attr {
        let name = op.name(ir);
        let props = op.prop(ir, 1).and_then(|props| props.as_dict(ir)).unwrap_or_default();
        if let Some(plain) = props.iter().find(|prop| !foreign::may_be_attribute(&name, &prop.name.text(ir))) {
            self.fault = Some(format!(
                "'{name}' is not registered, so its property '{}' cannot be encoded for MLIR; write the IR as text",
                plain.name.text(ir)
            ));
        }
        let names = Attr::array(ir, &props.iter().map(|prop| prop.name.into()).collect::<Vec<_>>());
        // Only the tables of pieces bring entries.
        self.attrs.insert(Element::Attr(names));
        names
    }

    /// The dictionary of an op whose properties are written as attributes.
    #[cold]
    fn attrs_with_properties(&mut self, ir: &Body, op: Op) -> Option<Attr> {
        let mut entries = op.attrs(ir).to_vec();
        if op.is_registered(ir) {
            let present =
                op.def(ir).props.iter().zip(op.props(ir)).filter_map(|(prop, value)| Some((prop.name, (*value)?)));
            entries.extend(present.map(|(name, value)| NamedAttr::new(ir, name, value)));
        } else {
            let is_apart = |props: &&[NamedAttr]| {
                op.attr_dict(ir).is_none_or(|dict| props.iter().all(|prop| dict.get(ir, &prop.name.text(ir)).is_none()))
            };
            match op.prop(ir, 1).and_then(|props| props.as_dict(ir)).filter(is_apart) {
                Some(props) => entries.extend(props),
                None if self.version < since::PROPERTIES => {
                    self.fault =
                        Some(format!("the properties of '{}' need version 5 of bytecode or a later one", op.name(ir)))
                }
                None => {
                    self.fault = Some(format!(
                        "'{}' is not registered, so its properties must be a dictionary with other names than its \
                         attributes; write the IR as text",
                        op.name(ir)
                    ))
                }
            }
        }
        (!entries.is_empty()).then(|| Attr::dict(ir, &entries))
    }

    /// Writes, for each of `values` whose uses are not in the default order, the position of each use.
    fn use_orders(&mut self, ir: &Body, numbers: &Numbers, values: Values<'_>) {
        let shuffled = values.clone().enumerate().filter(|&(_, value)| numbers.use_order.is_shuffled(value));
        if values.len() > 1 {
            self.number(shuffled.clone().count());
        }
        for (index, value) in shuffled {
            if values.len() > 1 {
                self.number(index);
            }
            let mut uses: SmallVec<[_; 16]> = numbers.uses(ir, value).zip(0..).collect();
            uses.sort_unstable();
            self.flagged(uses.len(), false);
            uses.iter().rev().for_each(|&(_, position)| self.number(position));
        }
    }
}

impl Numbers {
    /// The place in the text of each use of `value`.
    #[inline]
    fn uses(&self, ir: &Body, value: Value) -> impl Iterator<Item = u64> {
        value.uses(ir).map(|operand| u64::from(self.ops[operand.op.row()]) << 32 | operand.index as u64)
    }
}
