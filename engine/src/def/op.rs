//! The descriptor of an op. [`ops!`](crate::ops) writes one from each declaration; one shared parser, printer and
//! verifier read them all.

use std::ops::Range;

use super::run_time::Data;
use super::{DialectDef, Implementation, OpInputs, PropDef, Slot, Traits, TypeConstraint};
use crate::arena::TypeList;
use crate::interfaces::EffectKind;
use crate::text::ops::{Format, OpParser, ParsedOp, Printer, ValueNames};
use crate::{Body, Builder, Context, Folded, Folder, Op, Result, Scope, Type};

/// A typed view of ops of one kind. [`ops!`](crate::ops) implements it.
pub trait OpKind: Copy {
    /// The kind's descriptor.
    const DEF: &'static OpDef;

    /// Views `op`, which must be of this kind. [`Op::cast`] checks that.
    fn wrap(op: Op) -> Self;
}

/// A kind of op.
pub struct OpDef {
    dialect: &'static DialectDef,
    name: &'static str,
    pub(crate) slot: Slot,
    /// The slot of each [`Common`] property, or `u8::MAX`.
    common: [u8; Common::NAMES.len()],
    parts: OpParts,
    pub(super) data: Data,
}

/// An attribute that generic code asks many kinds of op for.
#[derive(Clone, Copy)]
pub(crate) enum Common {
    SymbolName,
    Visibility,
    ArgAttrs,
    ResultAttrs,
}

impl Common {
    const NAMES: [&'static str; 4] = ["sym_name", "sym_visibility", "arg_attrs", "res_attrs"];

    pub(crate) const fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    const fn slots(props: &[PropDef]) -> [u8; Self::NAMES.len()] {
        let mut slots = [u8::MAX; _];
        let mut pair = 0;
        while pair < props.len() * slots.len() {
            let slot = pair / slots.len();
            let common = pair % slots.len();
            let own = props[slot].name.as_bytes();
            let wanted = Self::NAMES[common].as_bytes();
            let mut same = 0;
            while own.len() == wanted.len() && same < own.len() && own[same] == wanted[same] {
                same += 1;
            }
            if same == wanted.len() {
                slots[common] = slot as u8;
            }
            pair += 1;
        }
        slots
    }
}

/// What a declaration says of an op. Only `ops!` fills it in.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct OpParts {
    pub traits: Traits,
    pub type_vars: &'static [&'static TypeConstraint],
    pub operands: ValueGroups,
    pub results: ValueGroups,
    pub props: &'static [PropDef],
    /// The slots of `props` in the order of their names.
    pub sorted_props: &'static [u8],
    pub regions: &'static [RegionDef],
    pub successors: &'static [SuccessorDef],
    pub syntax: Syntax,
    pub interfaces: &'static [Implementation],
    pub effects: Option<&'static [(EffectKind, EffectTarget)]>,
    pub parents: &'static [&'static OpDef],
    pub implicit_terminator: Option<&'static OpDef>,
    pub default_dialect: &'static str,
    pub infer: Option<InferFn>,
    pub arguments: Option<fn(Op, &Body, usize) -> TypeList>,
    pub verify: Option<VerifyFn>,
    pub verify_regions: Option<VerifyFn>,
    pub verify_symbols: Option<VerifyFn>,
    pub fold: Option<fn(Op, &mut Folder<'_>) -> Option<Folded>>,
    pub canonicalize: &'static [DeclaredPattern],
    pub names: Option<fn(Op, &mut ValueNames<'_>)>,
}

type VerifyFn = fn(Op, &Scope<'_>) -> Result;
type InferFn = fn(&OpInputs<'_>) -> Result<TypeList, String>;

/// A canonicalization pattern that a declaration lists. It has the name of its function.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct DeclaredPattern {
    pub name: &'static str,
    pub rewrite: fn(Op, &mut Builder<'_>) -> Option<()>,
}

impl OpParts {
    pub const NONE: Self = Self {
        traits: Traits::empty(),
        type_vars: &[],
        operands: ValueGroups { defs: &[], segments: None },
        results: ValueGroups { defs: &[], segments: None },
        props: &[],
        sorted_props: &[],
        regions: &[],
        successors: &[],
        syntax: Syntax::Generic,
        interfaces: &[],
        effects: None,
        parents: &[],
        implicit_terminator: None,
        default_dialect: "",
        infer: None,
        arguments: None,
        verify: None,
        verify_regions: None,
        verify_symbols: None,
        fold: None,
        canonicalize: &[],
        names: None,
    };

    const ANY_VALUES: ValueGroups = ValueGroups {
        defs: &[ValueDef { name: "values", arity: Arity::Variadic, ty: TypeRule::Constraint(&super::constraint::ANY) }],
        segments: None,
    };

    const OPEN: Self = Self {
        operands: Self::ANY_VALUES,
        results: Self::ANY_VALUES,
        regions: &[RegionDef { name: "regions", variadic: true, blocks: 0..usize::MAX }],
        successors: &[SuccessorDef { name: "successors", variadic: true }],
        ..Self::NONE
    };
}

#[doc(hidden)]
impl std::ops::Deref for OpDef {
    type Target = OpParts;

    #[inline]
    fn deref(&self) -> &OpParts {
        &self.parts
    }
}

/// The kind of every op that no loaded dialect defines. Its slots hold the op's name and its properties.
pub(crate) static UNREGISTERED: OpDef = OpDef::declared(
    &crate::builtin::DIALECT,
    "unregistered",
    OpParts { props: &[PropDef::hidden(), PropDef::hidden()], ..OpParts::OPEN },
);

impl OpDef {
    /// An op with the full name `name` and only the generic syntax, that takes and gives any values.
    pub const fn new(dialect: &'static DialectDef, name: &'static str) -> Self {
        Self::declared(dialect, name, OpParts::OPEN)
    }

    #[doc(hidden)]
    pub const fn declared(dialect: &'static DialectDef, name: &'static str, parts: OpParts) -> Self {
        Self { dialect, name, slot: Slot::new(), common: Common::slots(parts.props), parts, data: None }
    }

    /// Another op of the same dialect that differs only in its full name, and has no typed view of its own.
    pub const fn renamed(&self, name: &'static str) -> Self {
        Self::declared(self.dialect, name, self.parts)
    }

    /// The interfaces that it implements itself.
    pub const fn implements(mut self, interfaces: &'static [Implementation]) -> Self {
        self.parts.interfaces = interfaces;
        self
    }

    /// Its full name, such as `arith.addi`.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Its dialect.
    pub const fn dialect(&self) -> &'static DialectDef {
        self.dialect
    }

    /// Whether it has all of `traits`.
    pub const fn has(&self, traits: Traits) -> bool {
        self.parts.traits.contains(traits)
    }

    /// How many operands its ops have, unless that varies.
    pub fn operand_count(&self) -> Option<usize> {
        self.operands.fixed_count()
    }

    /// How many results its ops have, unless that varies.
    pub fn result_count(&self) -> Option<usize> {
        self.results.fixed_count()
    }

    /// Whether its regions may have more than one block.
    pub fn allows_several_blocks(&self) -> bool {
        !self.traits.intersects(Traits::SINGLE_BLOCK | Traits::GRAPH)
            && self.regions.iter().all(|region| region.blocks.contains(&2))
    }

    /// The slot of its property called `name`.
    #[inline]
    pub fn prop_slot(&self, name: &[u8]) -> Option<usize> {
        self.sorted_props.iter().map(|&slot| usize::from(slot)).find(|&slot| self.props[slot].name.as_bytes() == name)
    }

    #[inline]
    pub(crate) fn common_slot(&self, common: Common) -> Option<usize> {
        Some(usize::from(self.common[common as usize])).filter(|&slot| slot < self.props.len())
    }

    /// As [`Self::prop_slot`], but segment sizes may also have their older name.
    pub(crate) fn slot_in_file(&self, name: &[u8]) -> Option<usize> {
        match name {
            b"operand_segment_sizes" => self.operands.segment_slot(),
            b"result_segment_sizes" => self.results.segment_slot(),
            _ => self.prop_slot(name),
        }
    }
}

#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum Syntax {
    Generic,
    Format(Format),
    Custom(for<'s> fn(&mut OpParser<'s>, &mut ParsedOp) -> Result, fn(Op, &mut Printer<'_>)),
}

#[doc(hidden)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arity {
    Single,
    Optional,
    Variadic,
}

/// How the type of an operand or result is bound.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum TypeRule {
    Constraint(&'static TypeConstraint),
    Fixed(Type),
    /// The same as all others with this type variable.
    Var(u8),
    /// The one type that a function makes.
    Built(fn(&Context) -> Type),
    /// A function of a type variable.
    Derived(u8, fn(&Context, Type) -> Option<Type>),
}

/// An op has at most this many type variables.
pub(crate) const MAX_TYPE_VARS: usize = 4;

#[doc(hidden)]
pub struct ValueDef {
    pub name: &'static str,
    pub arity: Arity,
    pub ty: TypeRule,
}

/// The declared operands or results of an op.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct ValueGroups {
    pub defs: &'static [ValueDef],
    /// The property that holds each group's size. Without it, all groups of varying size have one size.
    pub segments: Option<u8>,
}

impl ValueGroups {
    fn fixed_count(&self) -> Option<usize> {
        self.defs.iter().all(|def| def.arity == Arity::Single).then_some(self.defs.len())
    }

    pub(crate) fn segment_slot(&self) -> Option<usize> {
        self.segments.map(usize::from)
    }

    /// The positions of `group` among `total` values. It may pass `total` only in an op that does not verify.
    #[inline]
    pub(crate) fn range<'a>(
        &self,
        group: usize,
        total: usize,
        sizes: impl FnOnce(usize) -> Option<&'a [i32]>,
    ) -> Range<usize> {
        if self.defs.len() == 1 && self.segments.is_none() && self.defs[0].arity != Arity::Single {
            return 0..total;
        }
        if let Some(slot) = self.segment_slot() {
            let sizes = sizes(slot).unwrap_or_default();
            let start: usize = sizes.iter().take(group).map(|&size| size.max(0) as usize).sum();
            return start..start + sizes.get(group).map_or(0, |&size| size.max(0) as usize);
        }
        let varying = |defs: &[ValueDef]| defs.iter().filter(|def| def.arity != Arity::Single).count();
        let all = varying(self.defs);
        let before = varying(&self.defs[..group]);
        let spare = total.saturating_sub(self.defs.len() - all);
        let each = if all <= 1 { spare } else { spare / all };
        let start = group - before + before * each;
        start..start + if self.defs[group].arity == Arity::Single { 1 } else { each }
    }
}

#[doc(hidden)]
pub struct RegionDef {
    pub name: &'static str,
    pub variadic: bool,
    /// How many blocks it may have.
    pub blocks: Range<usize>,
}

#[doc(hidden)]
pub struct SuccessorDef {
    pub name: &'static str,
    pub variadic: bool,
}

/// What a declared effect acts on.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum EffectTarget {
    Anything,
    Operands(u8),
    Results(u8),
}

/// The segment sizes of an op whose groups have `sizes` values.
#[doc(hidden)]
pub fn segment_sizes(ir: &Body, sizes: &[usize]) -> Option<crate::Attr> {
    let sizes: smallvec::SmallVec<[i32; 8]> = sizes.iter().map(|&size| size as i32).collect();
    Some(crate::Attr::i32_array(ir, &sizes))
}
