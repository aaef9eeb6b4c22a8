//! The sweep that every conversion runs, and the errors for the ops that stay.

use std::ops::DerefMut;

use super::{Converter, Legality};
use crate::{Context, Op, Result, Type};

/// Why an illegal op has stayed.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Obstacle {
    /// There is no rule for it.
    NoRule,
    /// Nothing stands for this type of an operand or result.
    Type(Type),
    /// Its rule, or its [`Legality`], has given this reason.
    Refused(String),
    /// Its rule has declined, and given no reason.
    Declined,
    /// The conversion has built it, or its rule has left it illegal.
    Remains,
}

impl Obstacle {
    /// What an error says of it by default, after the op's name.
    pub fn describe(&self, cx: &Context) -> String {
        match self {
            Self::NoRule => "cannot be converted: there is no rule for it".into(),
            Self::Type(ty) => format!("cannot be converted: no type stands for '{}'", ty.display(cx)),
            Self::Refused(why) => format!("cannot be converted: {why}"),
            Self::Declined => "cannot be converted: its rule does not apply to it".into(),
            Self::Remains => "is illegal, but the conversion has built it or left it so".into(),
        }
    }
}

/// A conversion of one body: a [`Converter`], with the state that its rules share. It says which ops go and how, and
/// gets [`Self::sweep`] and [`Self::conclude`]. Calls are static, so a sweep costs what a hand-written loop would.
///
/// ```
/// use tessir_engine::rewrite::{Conversion, Legality};
/// use tessir_engine::{builtin::UnrealizedConversionCastOp as CastOp, *};
///
/// /// Erases casts, which must be unused.
/// struct Sweeper<'a> {
///     converter: Converter<'a>,
/// }
///
/// wrap_converter!(Sweeper);
///
/// impl<'a> Conversion<'a> for Sweeper<'a> {
///     type Rule = ();
///
///     fn legality(&self, _: Op) -> Legality {
///         Legality::Illegal
///     }
///
///     fn rule(&self, op: Op) -> Option<()> {
///         op.is::<CastOp>(self).then_some(())
///     }
///
///     fn rewrite(&mut self, op: Op, _: ()) -> Option<()> {
///         self.require(op.is_unused(self), "it is in use")?;
///         self.erase(op);
///         Some(())
///     }
/// }
///
/// let cx = Context::new(&Registry::new());
/// let mut module = Module::parse(&cx, "
///     %0 = builtin.unrealized_conversion_cast to i32
///     %1 = builtin.unrealized_conversion_cast %0 : i32 to i64")?;
/// let types = |_: &Context, ty| Some(ty);
/// let mut c = Sweeper { converter: Converter::new(&cx, module.body_mut(), &types, |_, _| true).unwrap() };
/// c.sweep();
/// assert!(c.conclude().unwrap_err().message().ends_with("cannot be converted: it is in use"));
/// # Ok::<(), Diagnostic>(())
/// ```
pub trait Conversion<'a>: DerefMut<Target = Converter<'a>> {
    /// How one op is converted.
    type Rule: Copy;

    /// What the conversion owes `op`, as a [`ConversionTarget`](super::ConversionTarget) can tell.
    fn legality(&self, op: Op) -> Legality;

    /// The rule for `op`, if there is one.
    fn rule(&self, op: Op) -> Option<Self::Rule>;

    /// Converts `op`, whose types can all be converted, with the builder before it. Returns `None`, having changed
    /// nothing, if it cannot.
    fn rewrite(&mut self, op: Op, rule: Self::Rule) -> Option<()>;

    /// Whether to try to [fold](Converter::fold) `op` first.
    fn folds(&self, _op: Op, _legality: Legality) -> bool {
        false
    }

    /// Whether `rule` runs after all others, on its ops from last to first. That suits one that splits blocks, for each
    /// split then moves few ops.
    fn is_late(&self, _rule: Self::Rule) -> bool {
        false
    }

    /// What the error says after the name of an op that has stayed.
    fn describe(&self, obstacle: &Obstacle) -> String {
        obstacle.describe(self.cx())
    }

    /// Gives each selected op its turn, in source order.
    fn sweep(&mut self) {
        let mut late = Vec::new();
        while let Some(op) = self.next_op() {
            let legality = self.legality(op);
            if self.folds(op, legality) && self.fold(op) || legality == Legality::Legal {
                continue;
            }
            match self.rule(op) {
                Some(rule) if self.is_late(rule) => late.push((op, legality, rule)),
                Some(rule) => attempt(self, op, legality, rule),
                None => self.note_stayed(op, legality, Obstacle::NoRule),
            }
        }
        for (op, legality, rule) in late.into_iter().rev() {
            if op.is_live(self) {
                self.visit_next(op);
                self.next_op();
                attempt(self, op, legality, rule);
            }
        }
    }

    /// Ends the conversion: removes the casts that are not needed, checks that no illegal op is left, and runs the
    /// materializations, whose ops are not checked. If no op can be illegal, [`Converter::finish_partial`] is quicker.
    ///
    /// # Errors
    /// At the first illegal op that the sweep could not convert, or else at the first one of the body.
    fn conclude(&mut self) -> Result {
        self.remove_casts();
        let is_illegal = |op: Op| op.is_live(self) && self.legality(op).is_illegal();
        let visited = self.stayed.iter().find(|(op, _)| is_illegal(*op)).cloned();
        let stayed = visited.or_else(|| self.walk().find(|&op| is_illegal(op)).map(|op| (op, Obstacle::Remains)));
        let Some((op, obstacle)) = stayed else {
            self.materialize_casts();
            return Ok(());
        };
        let obstacle = match self.legality(op) {
            Legality::IllegalBecause(why) => Obstacle::Refused(why.into()),
            _ => obstacle,
        };
        Err(op.error(self, self.describe(&obstacle)))
    }
}

#[inline]
fn attempt<'a, C: Conversion<'a> + ?Sized>(c: &mut C, op: Op, legality: Legality, rule: C::Rule) {
    if let Some(ty) = c.unconvertible_type(op) {
        c.note_stayed(op, legality, Obstacle::Type(ty));
    } else if c.rewrite(op, rule).is_none() {
        let obstacle = c.take_refusal();
        c.note_stayed(op, legality, obstacle);
    }
}

impl Converter<'_> {
    /// Why the last rewrite has declined.
    pub fn take_refusal(&mut self) -> Obstacle {
        self.refusal.take().map_or(Obstacle::Declined, Obstacle::Refused)
    }

    /// The illegal ops that [`Conversion::sweep`] could not convert, and that are still there.
    pub fn unconverted_ops(&self) -> Vec<Op> {
        self.stayed.iter().map(|&(op, _)| op).filter(|op| op.is_live(self)).collect()
    }

    fn note_stayed(&mut self, op: Op, legality: Legality, obstacle: Obstacle) {
        if legality.is_illegal() {
            self.stayed.push((op, obstacle));
        }
    }
}
