//! Runs the assembly formats that `ops!` has compiled, in both directions.

use smallvec::SmallVec;

use super::{OpParser, Operand, ParsedOp, Printer, RegionStyle};
use crate::arena::{TypeList, Values};
use crate::def::{Arity, MAX_TYPE_VARS, TypeRule, ValueDef};
use crate::text::TokenKind;
use crate::{Attr, Body, Diagnostic, Op, OpDef, Result, Traits, Type};

/// A compiled format.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Format {
    pub steps: &'static [Step],
    /// The slots of the properties that `attr-dict` leaves out.
    pub elided: u64,
}

#[doc(hidden)]
pub enum Step {
    /// A token's kind and text, and the text with the space that is printed before it.
    Literal(TokenKind, &'static str, &'static str),
    Space,
    Newline,
    Part(Part),
    QualifiedProp(u8),
    /// Sets a flag whose group has been matched.
    Flag(u8),
    FunctionalType(Part, Part),
    AttrDict {
        keyword: bool,
    },
    Custom(&'static Directive, &'static [Part]),
    Optional {
        anchors: &'static [Part],
        then: &'static [Step],
        otherwise: &'static [Step],
    },
    /// Optional groups in any order, each with its anchors.
    Clauses(&'static [(&'static [Part], &'static [Step])]),
}

/// A part of an op that a format names: an argument of a [`Directive`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Part {
    /// A group of operands.
    Operands(u8),
    /// The types of a group of operands.
    OperandTypes(u8),
    /// The types of a group of results.
    ResultTypes(u8),
    /// The property in a slot.
    Prop(u8),
    /// A region.
    Region(u8),
    /// A successor.
    Successor(u8),
}

/// The group that stands for all operands or all results.
const ALL: u8 = u8::MAX;

/// Syntax that a format hands to functions: `custom<MyList>($a, type($a))` names the constant `MY_LIST`.
pub struct Directive {
    parse: for<'s> fn(&mut OpParser<'s>, &mut Parts<'_>, &[Part]) -> Result,
    print: fn(Op, &mut Printer<'_>, &[Part]),
    is_context_free: bool,
}

impl Directive {
    /// A directive whose functions get the parts that the format lists, in order.
    pub const fn new(
        parse: for<'s> fn(&mut OpParser<'s>, &mut Parts<'_>, &[Part]) -> Result,
        print: fn(Op, &mut Printer<'_>, &[Part]),
    ) -> Self {
        Self { parse, print, is_context_free: false }
    }

    /// Declares of its functions what [`Traits::CONTEXT_FREE_SYNTAX`](crate::Traits::CONTEXT_FREE_SYNTAX) does of an
    /// op's.
    #[must_use]
    pub const fn context_free(self) -> Self {
        Self { is_context_free: true, ..self }
    }
}

impl Part {
    /// The values of a part that is operands, or their types, or the types of results.
    #[inline]
    pub fn values(self, ir: &Body, op: Op) -> Values<'_> {
        match self {
            Self::Operands(ALL) | Self::OperandTypes(ALL) => op.operands(ir),
            Self::Operands(group) | Self::OperandTypes(group) => op.operand_group(ir, group.into()),
            Self::ResultTypes(ALL) => op.results(ir),
            Self::ResultTypes(group) => op.result_group(ir, group.into()),
            _ => op.operands(ir).slice(..0),
        }
    }

    /// The stored attribute of a part that is a property.
    pub fn prop(self, ir: &Body, op: Op) -> Option<Attr> {
        if let Self::Prop(slot) = self { op.prop(ir, slot.into()) } else { None }
    }

    /// The arity of a part that is values or types; a property counts as single.
    #[inline]
    fn arity(self, def: &OpDef) -> Arity {
        let of = |defs: &[ValueDef], group: u8| defs.get(usize::from(group)).map_or(Arity::Variadic, |def| def.arity);
        let variadic = |variadic| if variadic { Arity::Variadic } else { Arity::Single };
        match self {
            Self::Operands(group) | Self::OperandTypes(group) => of(def.operands.defs, group),
            Self::ResultTypes(group) => of(def.results.defs, group),
            Self::Prop(_) => Arity::Single,
            Self::Region(index) => variadic(def.regions[usize::from(index)].variadic),
            Self::Successor(index) => variadic(def.successors[usize::from(index)].variadic),
        }
    }

    #[inline]
    fn is_present(self, ir: &Body, op: Op) -> bool {
        match self {
            Self::Prop(slot) => op.def(ir).props[usize::from(slot)].shown(ir, self.prop(ir, op)).is_some(),
            Self::Region(index) => op.regions(ir).nth(index.into()).is_some_and(|region| !region.is_empty(op.body(ir))),
            Self::Successor(index) => op.successors(ir).len() > index.into(),
            _ => !self.values(ir, op).is_empty(),
        }
    }
}

/// What a format has read of an op so far. Operands are resolved when all types are known.
pub struct Parts<'a> {
    /// The op, for its successors and regions.
    pub op: &'a mut ParsedOp,
    operands: SmallVec<[(Part, Operand); 8]>,
    types: SmallVec<[(Part, Type); 8]>,
    regions: usize,
}

impl Parts<'_> {
    /// Adds an operand to `part`.
    #[inline]
    pub fn add_operand(&mut self, part: Part, operand: Operand) {
        self.operands.push((part, operand));
    }

    /// Adds a type to `part`.
    #[inline]
    pub fn add_type(&mut self, part: Part, ty: Type) {
        self.types.push((part, ty));
    }

    /// Sets the property `part`.
    pub fn set(&mut self, part: Part, value: Attr) {
        if let Part::Prop(slot) = part {
            self.op.set(slot.into(), value);
        }
    }

    /// The property `part`, if it has been read.
    pub fn get(&self, part: Part) -> Option<Attr> {
        if let Part::Prop(slot) = part { self.op.get(slot.into()) } else { None }
    }

    /// The types that have been read for `part`.
    #[inline]
    pub fn types(&self, part: Part) -> impl Iterator<Item = Type> + Clone {
        self.types.iter().filter(move |entry| entry.0 == part).map(|entry| entry.1)
    }

    /// The operands that have been read for `part`.
    #[inline]
    pub fn operands(&self, part: Part) -> impl Iterator<Item = Operand> + Clone {
        self.operands.iter().filter(move |entry| entry.0 == part).map(|entry| entry.1)
    }

    /// Gives the op empty regions in place of those before `index` that the text has left out.
    fn skip_regions(&mut self, p: &mut OpParser<'_>, index: usize) {
        (self.regions..index).for_each(|_| p.empty_region(self.op));
        self.regions = self.regions.max(index);
    }

    fn starts(&self, p: &mut OpParser<'_>, steps: &[Step]) -> bool {
        match steps.iter().find(|step| !matches!(step, Step::Space | Step::Newline)) {
            Some(Step::Literal(TokenKind::BareIdent, text, _)) => p.at_keyword(text),
            Some(Step::Literal(kind, ..)) => p.at(*kind),
            Some(Step::QualifiedProp(_)) => p.at_attr(),
            Some(Step::Part(part) | Step::Custom(_, [part, ..])) => match part {
                // An op that ends without its operands may be followed by one with results.
                Part::Operands(_) => p.at_operand() && (self.op.def().has(Traits::TERMINATOR) || !p.at_results()),
                Part::OperandTypes(_) | Part::ResultTypes(_) => p.at_type(),
                Part::Prop(slot) => (self.op.def().props[usize::from(*slot)].kind.starts)(p),
                Part::Region(_) => p.at(TokenKind::LBrace),
                Part::Successor(_) => p.at(TokenKind::CaretIdent),
            },
            _ => false,
        }
    }

    fn read(&mut self, p: &mut OpParser<'_>, steps: &[Step]) -> Result {
        for step in steps {
            match *step {
                Step::Space | Step::Newline => {}
                Step::Literal(TokenKind::BareIdent, text, _) => p.expect_keyword(text)?,
                Step::Literal(kind, ..) => p.expect(kind)?,
                Step::Part(part) => self.read_part(p, part)?,
                Step::QualifiedProp(slot) => self.op.set(slot.into(), p.attr()?),
                Step::Flag(slot) => self.op.set(slot.into(), Attr::UNIT),
                Step::FunctionalType(inputs, results) => {
                    let cx = p.cx();
                    let offset = p.offset();
                    let signature =
                        p.ty()?.as_function(cx).ok_or_else(|| p.error_at(offset, "expected a function type"))?;
                    signature.inputs.iter().for_each(|&ty| self.add_type(inputs, ty));
                    signature.results.iter().for_each(|&ty| self.add_type(results, ty));
                }
                Step::AttrDict { keyword: true } => p.op_attrs_with_keyword(self.op)?,
                Step::AttrDict { keyword: false } => p.op_attrs(self.op)?,
                Step::Custom(directive, parts) => {
                    if !directive.is_context_free {
                        p.never_repeat();
                    }
                    (directive.parse)(p, self, parts)?;
                    self.regions += parts.iter().filter(|part| matches!(part, Part::Region(_))).count();
                }
                Step::Optional { then, .. } if self.starts(p, then) => self.read(p, then)?,
                Step::Optional { otherwise: [], .. } => {}
                Step::Optional { otherwise, .. } => self.read(p, otherwise)?,
                Step::Clauses(clauses) => {
                    let mut seen = 0u64;
                    while let Some(index) = clauses.iter().position(|clause| self.starts(p, clause.1)) {
                        if seen & 1 << index != 0 {
                            return Err(p.error("this clause can appear only once"));
                        }
                        seen |= 1 << index;
                        self.read(p, clauses[index].1)?;
                    }
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn read_part(&mut self, p: &mut OpParser<'_>, part: Part) -> Result {
        let arity = part.arity(self.op.def());
        // As in MLIR, a list of types cannot be empty, but other lists can.
        let needs_one = arity == Arity::Single
            || arity == Arity::Variadic && matches!(part, Part::OperandTypes(_) | Part::ResultTypes(_));
        if !needs_one && !self.starts(p, &[Step::Part(part)]) {
            return Ok(());
        }
        loop {
            match part {
                Part::Operands(_) => self.add_operand(part, p.operand()?),
                Part::OperandTypes(_) | Part::ResultTypes(_) => self.add_type(part, p.ty()?),
                Part::Prop(slot) => self.op.set(slot.into(), (self.op.def().props[usize::from(slot)].kind.parse)(p)?),
                Part::Successor(_) => self.op.successors.push(p.successor()?),
                Part::Region(index) => {
                    self.skip_regions(p, index.into());
                    p.region(self.op, &[])?;
                    self.regions += 1;
                }
            }
            if arity != Arity::Variadic || !p.eat(TokenKind::Comma) {
                return Ok(());
            }
        }
    }

    /// The types that the text gives to the op's type variables.
    #[inline]
    fn bind_vars(&self, p: &OpParser<'_>) -> [Option<Type>; MAX_TYPE_VARS] {
        let def = self.op.def();
        let mut vars = [None; MAX_TYPE_VARS];
        for (slot, prop) in def.props.iter().enumerate() {
            if let Some(var) = prop.var {
                vars[usize::from(var)] = self.op.get(slot).and_then(|attr| attr.ty(p));
            }
        }
        for &(part, ty) in self.types.iter().rev() {
            let (defs, group) = match part {
                Part::OperandTypes(group) => (def.operands.defs, group),
                Part::ResultTypes(group) => (def.results.defs, group),
                _ => continue,
            };
            let group = if group == ALL && defs.len() == 1 { 0 } else { group };
            if let Some(&ValueDef { ty: TypeRule::Var(var), .. }) = defs.get(usize::from(group)) {
                vars[usize::from(var)] = Some(ty);
            }
        }
        vars
    }

    #[inline]
    fn resolve(&mut self, p: &mut OpParser<'_>) -> Result {
        let def = self.op.def();
        let location = self.op.location();
        let vars = self.bind_vars(p);
        let cx = p.cx();
        let written = |types: &[(Part, Type)], part| types.iter().any(|entry| entry.0 == part);
        let infer = |value: &ValueDef| {
            let ty = match value.ty {
                TypeRule::Constraint(_) => None,
                TypeRule::Fixed(ty) => Some(ty),
                TypeRule::Built(build) => Some(build(cx)),
                TypeRule::Var(var) => vars[usize::from(var)],
                TypeRule::Derived(var, derive) => vars[usize::from(var)].and_then(|ty| derive(cx, ty)),
            };
            ty.ok_or_else(|| {
                Diagnostic::error(
                    location,
                    format!(
                        "'{}' op has no valid type for `{}`; check the types written for it",
                        def.name(),
                        value.name
                    ),
                )
            })
        };
        if written(&self.types, Part::ResultTypes(ALL)) {
            self.op.results = self.types(Part::ResultTypes(ALL)).collect();
        } else if def.infer.is_none() || self.types.iter().any(|entry| matches!(entry.0, Part::ResultTypes(_))) {
            let mut sizes = SmallVec::<[i32; 4]>::new();
            for (value, group) in def.results.defs.iter().zip(0..) {
                let before = self.op.results.len();
                self.op
                    .results
                    .extend(self.types.iter().filter(|entry| entry.0 == Part::ResultTypes(group)).map(|entry| entry.1));
                if value.arity == Arity::Single && self.op.results.len() == before {
                    self.op.results.push(infer(value)?);
                }
                sizes.extend(def.results.segments.map(|_| (self.op.results.len() - before) as i32));
            }
            if let Some(slot) = def.results.segment_slot() {
                self.op.set(slot, Attr::i32_array(cx, &sizes));
            }
        }
        if written(&self.types, Part::OperandTypes(ALL))
            || self.operands.first().is_some_and(|first| first.0 == Part::Operands(ALL))
        {
            self.operands.sort_by_key(|entry| if let Part::Operands(group) = entry.0 { group } else { ALL });
            let operands: super::OperandList = self.operands.iter().map(|entry| entry.1).collect();
            let types: TypeList = self
                .types
                .iter()
                .filter(|entry| matches!(entry.0, Part::OperandTypes(_)))
                .map(|entry| entry.1)
                .collect();
            p.add_typed_operands(self.op, &operands, &types)?;
        } else {
            for (value, group) in def.operands.defs.iter().zip(0..) {
                if written(&self.types, Part::OperandTypes(group)) {
                    let operands: super::OperandList = self.operands(Part::Operands(group)).collect();
                    let types: TypeList = self.types(Part::OperandTypes(group)).collect();
                    p.add_typed_operands(self.op, &operands, &types)?;
                    continue;
                }
                for &(_, operand) in self.operands.iter().filter(|entry| entry.0 == Part::Operands(group)) {
                    self.op.operands.push(p.resolve(operand, infer(value)?)?);
                }
            }
        }
        if def.operands.segments.is_some() {
            let groups = 0..def.operands.defs.len() as u8;
            let sizes: SmallVec<[usize; 8]> =
                groups.map(|group| self.operands(Part::Operands(group)).count()).collect();
            self.op.set_segments(cx, &sizes);
        }
        Ok(())
    }
}

impl Format {
    #[inline]
    pub(super) fn parse(&self, p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
        let regions = op.def().regions.iter().filter(|region| !region.variadic).count();
        let mut parts = Parts { op, operands: SmallVec::new(), types: SmallVec::new(), regions: 0 };
        parts.read(p, self.steps)?;
        parts.skip_regions(p, regions);
        parts.resolve(p)
    }

    #[inline]
    pub(super) fn print(&self, op: Op, p: &mut Printer<'_>) {
        self.write(op, p, self.steps);
    }

    fn write(&self, op: Op, p: &mut Printer<'_>, steps: &[Step]) {
        let ir = p.ir();
        let is_present = |anchors: &[Part]| anchors.iter().any(|anchor| anchor.is_present(ir, op));
        let prop = |slot: u8| op.prop(ir, slot.into()).or_else(|| op.def(ir).props[usize::from(slot)].default_attr(ir));
        for step in steps {
            match *step {
                Step::Literal(_, _, text) => p.str(text),
                Step::Space => p.char(b' '),
                Step::Newline => p.newline(),
                Step::Flag(_) => {}
                Step::Part(part @ Part::Operands(_)) => p.values(part.values(ir, op)),
                Step::Part(part @ (Part::OperandTypes(_) | Part::ResultTypes(_))) => {
                    p.types(part.values(ir, op).types())
                }
                Step::Part(Part::Prop(slot)) => {
                    if let Some(attr) = prop(slot) {
                        (op.def(ir).props[usize::from(slot)].kind.print)(p, attr);
                    }
                }
                Step::Part(part @ (Part::Successor(index) | Part::Region(index))) => {
                    let count = if part.arity(op.def(ir)) == Arity::Single { 1 } else { usize::MAX };
                    if let Part::Successor(_) = part {
                        p.list(op.successors(ir).skip(index.into()).take(count), Printer::successor);
                    } else {
                        p.list(op.regions(ir).skip(index.into()).take(count), |p, region| write_region(op, p, region));
                    }
                }
                Step::QualifiedProp(slot) => {
                    if let Some(attr) = prop(slot) {
                        p.attr(attr);
                    }
                }
                Step::FunctionalType(inputs, results) => {
                    p.function_type(&inputs.values(ir, op).type_list(), &results.values(ir, op).type_list());
                }
                Step::AttrDict { keyword } => {
                    p.shown_attrs(op, if keyword { " attributes {" } else { " {" }, self.elided)
                }
                Step::Custom(directive, parts) => {
                    if !directive.is_context_free {
                        p.never_repeat();
                    }
                    (directive.print)(op, p, parts);
                }
                Step::Optional { anchors, then, .. } if is_present(anchors) => self.write(op, p, then),
                Step::Optional { otherwise: [], .. } => {}
                Step::Optional { otherwise, .. } => self.write(op, p, otherwise),
                Step::Clauses(clauses) => {
                    clauses.iter().filter(|clause| is_present(clause.0)).for_each(|clause| self.write(op, p, clause.1));
                }
            }
        }
    }
}

/// Writes a region, leaving out an implicit terminator that says nothing.
fn write_region(op: Op, p: &mut Printer<'_>, region: crate::Region) {
    let ir = op.body(p.ir());
    let is_bare =
        |last: Op| last.operands(ir).is_empty() && last.results(ir).is_empty() && last.attr_dict(ir).is_none();
    let hidden = op.def(p.ir()).implicit_terminator.is_some()
        && region.entry(ir).and_then(|entry| entry.last(ir)).is_some_and(is_bare);
    p.region(op, region, RegionStyle::FULL.terminator(!hidden));
}
