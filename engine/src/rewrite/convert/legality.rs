//! Which ops may stay after a conversion.

use crate::{Body, DialectDef, HashMap, Op, OpDef};

/// What a conversion owes an op.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Legality {
    /// It stays as it is.
    Legal,
    /// It is converted if it can be, and otherwise stays for a later conversion.
    Optional,
    /// It is converted, or the conversion fails.
    Illegal,
    /// As [`Self::Illegal`], with the reason that the error gives.
    IllegalBecause(&'static str),
}

impl Legality {
    /// Whether the op must not stay.
    pub fn is_illegal(self) -> bool {
        matches!(self, Self::Illegal | Self::IllegalBecause(_))
    }
}

/// The [`Legality`] of ops. What is said of an op's kind comes first, then its dialect, then all others.
///
/// ```
/// use tessir_engine::rewrite::{ConversionTarget, Legality};
/// use tessir_engine::{builtin::UnrealizedConversionCastOp as CastOp, *};
///
/// let target = ConversionTarget::new()
///     .others(Legality::Illegal)
///     .dialect(&builtin::DIALECT, Legality::Legal)
///     .op_by(CastOp::DEF, |ir, op| if op.is_unused(ir) { Legality::Optional } else { Legality::Illegal });
///
/// let cx = Context::new(&Registry::new());
/// let module = Module::parse(&cx, "%0 = builtin.unrealized_conversion_cast to i32")?;
/// let cast = module.body().walk().next().unwrap();
/// assert_eq!(target.of(module.ir(), module.op()), Legality::Legal);
/// assert_eq!(target.of(module.body(), cast), Legality::Optional);
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct ConversionTarget<'a> {
    ops: HashMap<&'static OpDef, Entry<'a>>,
    /// There are few, so a search beats hashing.
    dialects: Vec<(&'static DialectDef, Entry<'a>)>,
    others: Option<Entry<'a>>,
}

type Predicate<'a> = dyn Fn(&Body, Op) -> Legality + Sync + 'a;

enum Entry<'a> {
    Fixed(Legality),
    Asked(Box<Predicate<'a>>),
}

impl<'a> ConversionTarget<'a> {
    /// A target that says nothing yet, so that all ops are legal.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the legality of the ops of one kind.
    pub fn op(mut self, def: &'static OpDef, legality: Legality) -> Self {
        self.ops.insert(def, Entry::Fixed(legality));
        self
    }

    /// Lets `judge` decide for each op of one kind. It is asked at the op's turn, and again if the op stays.
    pub fn op_by(mut self, def: &'static OpDef, judge: impl Fn(&Body, Op) -> Legality + Sync + 'a) -> Self {
        self.ops.insert(def, Entry::Asked(Box::new(judge)));
        self
    }

    /// Sets the legality of a dialect's ops.
    pub fn dialect(self, dialect: &'static DialectDef, legality: Legality) -> Self {
        self.with_dialect(dialect, Entry::Fixed(legality))
    }

    /// Lets `judge` decide for each op of a dialect.
    pub fn dialect_by(self, dialect: &'static DialectDef, judge: impl Fn(&Body, Op) -> Legality + Sync + 'a) -> Self {
        self.with_dialect(dialect, Entry::Asked(Box::new(judge)))
    }

    /// Sets the legality of the ops that nothing else is said of.
    pub fn others(self, legality: Legality) -> Self {
        Self { others: Some(Entry::Fixed(legality)), ..self }
    }

    /// Lets `judge` decide for each op that nothing else is said of.
    pub fn others_by(self, judge: impl Fn(&Body, Op) -> Legality + Sync + 'a) -> Self {
        Self { others: Some(Entry::Asked(Box::new(judge))), ..self }
    }

    /// The legality of `op`.
    #[inline]
    pub fn of(&self, ir: &Body, op: Op) -> Legality {
        self.stated(ir, op).unwrap_or(Legality::Legal)
    }

    /// Whether ops of `dialect` may need converting, leaving aside what is said of single kinds.
    #[inline]
    pub fn converts(&self, dialect: &DialectDef) -> bool {
        !matches!(self.dialect_entry(dialect), None | Some(Entry::Fixed(Legality::Legal)))
    }

    /// The legality of `op`, if anything has been said that covers it.
    #[inline]
    pub(super) fn stated(&self, ir: &Body, op: Op) -> Option<Legality> {
        let def = op.def(ir);
        let own = if self.ops.is_empty() { None } else { self.ops.get(def) };
        Some(match own.or_else(|| self.dialect_entry(def.dialect()))? {
            Entry::Fixed(legality) => *legality,
            Entry::Asked(judge) => judge(ir, op),
        })
    }

    #[inline]
    fn dialect_entry(&self, dialect: &DialectDef) -> Option<&Entry<'a>> {
        let own = self.dialects.iter().find(|(listed, _)| *listed == dialect);
        own.map(|(_, entry)| entry).or(self.others.as_ref())
    }

    fn with_dialect(mut self, dialect: &'static DialectDef, entry: Entry<'a>) -> Self {
        self.dialects.retain(|(listed, _)| *listed != dialect);
        self.dialects.push((dialect, entry));
        self
    }
}
