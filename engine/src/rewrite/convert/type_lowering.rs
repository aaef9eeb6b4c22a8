//! A whole pass that lowers types across functions.

use super::{
    Conversion, ConversionTarget, Converter, Legality, Obstacle, SourceMaterialization, TargetMaterialization,
};
use crate::arena::{TypeList, ValueList};
use crate::builtin::UnrealizedConversionCastOp as CastOp;
use crate::{
    BodyContext, Builder, Context, Function, HashMap, Op, OpDef, OpKind, PassContext, Result, Type, Value, recurse,
};

/// Lowers types of your own, each to any number of others, in all functions of a module and in parallel.
///
/// You give the types, and a rule for each kind of op that makes or reads them. Signatures, calls, returns, branches,
/// loops and conditionals [follow](Converter::convert_structure). Any other op on these types is an error, unless
/// there is a materialization or the [target](Self::target) lets it stay.
///
/// ```
/// use tessir_engine::rewrite::TypeLowering;
/// use tessir_engine::*;
///
/// static DIALECT: DialectDef = DialectDef::new("demo").ops(&[OPS]);
///
/// ops! { DIALECT = "demo";
///     /// Makes a wide number.
///     "widen" WidenOp(low: Type::I32, high: Type::I32) -> (wide: Type::I64);
/// }
///
/// fn split(pass: &mut PassContext<'_>) -> Result {
///     TypeLowering::new(|_, ty| (ty == Type::I64).then_some([Type::I32; 2]))
///         .rule(|op: WidenOp, c| {
///             let halves = [c.adapt(op, WidenOp::low), c.adapt(op, WidenOp::high)];
///             c.replace_by_parts(*op, &[&halves]);
///             Some(())
///         })
///         .run(pass)
/// }
/// ```
#[must_use]
pub struct TypeLowering<'a> {
    types: Box<LowerType<'a>>,
    rules: HashMap<&'static OpDef, Box<LowerOp<'a>>>,
    legality: ConversionTarget<'a>,
    source: Option<Box<SourceMaterialization<'a>>>,
    target: Option<Box<TargetMaterialization<'a>>>,
}

type LowerType<'a> = dyn Fn(&Context, Type) -> Option<TypeList> + Sync + 'a;
type LowerOp<'a> = dyn Fn(Op, &mut Converter<'_>) -> Option<()> + Sync + 'a;

impl<'a> TypeLowering<'a> {
    /// `types` gives the types of the parts that a type becomes, or `None` if it stays. The parts must be types that
    /// stay. Function types are lowered with their inputs and results; other types that hold types are up to `types`.
    pub fn new<Parts: IntoIterator<Item = Type>>(types: impl Fn(&Context, Type) -> Option<Parts> + Sync + 'a) -> Self {
        Self {
            types: Box::new(move |cx, ty| types(cx, ty).map(|parts| parts.into_iter().collect())),
            rules: HashMap::default(),
            legality: ConversionTarget::new(),
            source: None,
            target: None,
        }
    }

    /// Makes the ops of the kind `T` illegal, and lowers them with `lower`. That has the builder before the op, and
    /// returns `None`, having changed nothing, if it cannot; [`Converter::refuse`] says why.
    pub fn rule<T: OpKind>(self, lower: impl Fn(T, &mut Converter<'_>) -> Option<()> + Sync + 'a) -> Self {
        self.rule_for(T::DEF, move |op, c| lower(T::wrap(op), c))
    }

    /// As [`Self::rule`], for a kind that is known only at run time. It replaces an earlier rule for that kind.
    pub fn rule_for(
        mut self,
        def: &'static OpDef,
        lower: impl Fn(Op, &mut Converter<'_>) -> Option<()> + Sync + 'a,
    ) -> Self {
        self.rules.insert(def, Box::new(lower));
        self
    }

    /// Overrides the legality of the ops that `legality` says anything of. Casts connect an op that stays to the rest.
    pub fn target(self, legality: ConversionTarget<'a>) -> Self {
        Self { legality, ..self }
    }

    /// Lets ops with no rule stay, and builds the values of old types that they use from their parts.
    pub fn materialize_source(
        self,
        build: impl Fn(&mut Builder<'_>, &[Value], Type) -> Option<Value> + Sync + 'a,
    ) -> Self {
        Self { source: Some(Box::new(build)), ..self }
    }

    /// Lets ops with no rule stay, and builds the parts of the values of old types that they give.
    pub fn materialize_target(
        self,
        build: impl Fn(&mut Builder<'_>, Value, &[Type]) -> Option<ValueList> + Sync + 'a,
    ) -> Self {
        Self { target: Some(Box::new(build)), ..self }
    }

    /// Lowers all that the pass's op holds.
    ///
    /// # Errors
    /// At an illegal op that stays, with the reason; or if the pass's op is a function whose signature would change,
    /// for its callers are out of reach. There is no rollback, so the IR is then partly lowered.
    pub fn run(&self, pass: &mut PassContext<'_>) -> Result {
        if let Some(function) = pass.op.interface::<Function>(pass.ir) {
            let cx = pass.cx();
            let signature = (function.signature)(pass.ir, pass.op);
            let ty = Type::function(cx, signature.inputs, signature.results);
            if self.parts(cx, ty)[..] != [ty] {
                return Err(pass.op.error(pass.ir, "has a signature that changes; run the pass on its module"));
            }
        }
        pass.map_bodies(|body| self.lower_body(body)).map(drop)
    }

    fn parts(&self, cx: &Context, ty: Type) -> TypeList {
        if let Some(parts) = (self.types)(cx, ty) {
            return parts;
        }
        let Some(function) = ty.as_function(cx) else { return TypeList::from_slice(&[ty]) };
        let flatten =
            |types: &[Type]| -> TypeList { recurse(|| types.iter().flat_map(|&ty| self.parts(cx, ty)).collect()) };
        TypeList::from_slice(&[Type::function(cx, &flatten(function.inputs), &flatten(function.results))])
    }

    fn lower_body(&self, body: &mut BodyContext<'_>) -> Result {
        let owner = body.owner();
        let expansion = |cx: &Context, ty| Some(self.parts(cx, ty));
        let single = |cx: &Context, ty| match self.parts(cx, ty)[..] {
            [part] => Some(part),
            _ => None,
        };
        let Some(mut converter) = Converter::new(body.cx(), body.ir, &single, |_, _| true) else { return Ok(()) };
        converter.set_expansion(&expansion);
        if let Some(build) = &self.source {
            converter.set_source_materialization(&**build);
        }
        if let Some(build) = &self.target {
            converter.set_target_materialization(&**build);
        }
        let is_function = owner.op.interface::<Function>(owner.ir).is_some();
        if is_function && self.legality.stated(owner.ir, owner.op) != Some(Legality::Legal) {
            converter.convert_function_body();
        }
        let mut sweep = Sweep { converter, lowering: self };
        sweep.sweep();
        sweep.conclude()
    }
}

/// A [`TypeLowering`] at work on one body.
struct Sweep<'a> {
    converter: Converter<'a>,
    lowering: &'a TypeLowering<'a>,
}

crate::wrap_converter!(Sweep);

#[derive(Clone, Copy)]
enum Rule<'a> {
    Own(&'a LowerOp<'a>),
    Structural,
}

impl<'a> Conversion<'a> for Sweep<'a> {
    type Rule = Rule<'a>;

    fn legality(&self, op: Op) -> Legality {
        let TypeLowering { legality, rules, source, target, .. } = self.lowering;
        if let Some(stated) = legality.stated(self, op) {
            stated
        } else if rules.contains_key(op.def(self)) {
            Legality::Illegal
        } else if op.is::<CastOp>(self) || !self.has_old_type(op) {
            Legality::Legal
        } else {
            // Where an op passes values on, what is at the other end changes in any case.
            let passes_values = self.is_structural(op) || op.successors(self).len() > 0;
            let materializes = source.is_some() || target.is_some();
            if materializes && !passes_values { Legality::Optional } else { Legality::Illegal }
        }
    }

    fn rule(&self, op: Op) -> Option<Rule<'a>> {
        match self.lowering.rules.get(op.def(self)) {
            Some(lower) => Some(Rule::Own(&**lower)),
            None => self.is_structural(op).then_some(Rule::Structural),
        }
    }

    fn rewrite(&mut self, op: Op, rule: Rule<'a>) -> Option<()> {
        match rule {
            Rule::Own(lower) => lower(op, &mut self.converter),
            Rule::Structural => self.convert_structure(op),
        }
    }

    fn describe(&self, obstacle: &Obstacle) -> String {
        match obstacle {
            Obstacle::NoRule => {
                "cannot be converted: it is illegal or has a type that is lowered, and there is no rule for it".into()
            }
            other => other.describe(self.cx()),
        }
    }
}
