//! `transform.apply_conversion_patterns`, and how the ops in its regions say what to convert.

use tessir_engine::{DialectDef, HashSet, Pass, Pipeline, interface};
use tessir_transform_dialects::transform::{ApplyConversionPatternsOp, DialectToLlvmOp};

use crate::prelude::*;

/// What the ops in the regions of `transform.apply_conversion_patterns` ask for.
#[derive(Default)]
#[non_exhaustive]
pub struct Conversions {
    /// Passes to run on each target, in order.
    pub passes: Vec<Pass>,
    /// The dialects whose ops are then lowered to the `llvm` dialect.
    pub to_llvm: Vec<&'static DialectDef>,
    /// How they are.
    #[cfg(feature = "llvm")]
    pub conventions: tessir_llvm_systems::to_llvm::Conventions,
}

impl Conversions {
    /// Adds `pass`, unless one of that name is there.
    pub fn add_pass(&mut self, pass: impl Into<Pass>) {
        let pass = pass.into();
        if self.passes.iter().all(|other| other.name() != pass.name()) {
            self.passes.push(pass);
        }
    }
}

/// For an op that has a `ConversionPart`: adds what it asks for, or says why it cannot. It gets the script's body.
pub struct ConversionSource(pub fn(Op, &Body, &mut Conversions) -> Result<(), String>);

/// For an op in the region of `transform.func.cast_and_call`: converts a value to a type, if it knows how.
pub struct CastSource(pub fn(Op, &Body, &mut Builder<'_>, Value, Type) -> Option<Value>);

interface!(ConversionSource);
interface!(CastSource);

pub(crate) const DIALECT_TO_LLVM: ConversionSource = ConversionSource(|op, script, conversions| {
    let name = DialectToLlvmOp::wrap(op).dialect_name(script).text(script);
    conversions.to_llvm.push(script.view().registry().dialect(&name).map_err(|error| error.to_string())?);
    Ok(())
});

/// What the attributes of `op` say of `found`: whether it is legal, if they name it or its dialect.
fn stated_legality(op: ApplyConversionPatternsOp, script: &Body, ir: &Body, found: Op) -> Option<bool> {
    let name = found.name(ir);
    let dialect = name.split('.').next().unwrap_or_default();
    let has = |list: Option<&[Attr]>, name: &str| {
        list.unwrap_or_default().iter().filter_map(|entry| entry.as_string(ir)).any(|entry| entry.is(ir, name))
    };
    let lists = [
        (op.illegal_ops(script), &*name, false),
        (op.legal_ops(script), &*name, true),
        (op.illegal_dialects(script), dialect, false),
        (op.legal_dialects(script), dialect, true),
    ];
    lists.into_iter().find(|&(list, name, _)| has(list, name)).map(|entry| entry.2)
}

pub(crate) fn convert(op: ApplyConversionPatternsOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let mut conversions = Conversions::default();
    for part in op.regions(script).flat_map(|region| region.ops(script)) {
        let Some(source) = t.payload().view().interface::<ConversionSource>(part.def(script)) else {
            return Err(part.error(script, "cannot be used in a conversion").into());
        };
        source.0(part, script, &mut conversions).map_err(|reason| part.error(script, reason))?;
    }
    let targets = t.ops(op.target(script));
    for &target in &targets {
        for pass in &conversions.passes {
            let (ir, found) = t.get(target)?;
            let mut pipeline = Pipeline::on(&found.name(ir));
            t.run_pipeline(target, pipeline.add(pass.clone()))?;
        }
    }
    if !conversions.to_llvm.is_empty() {
        let mut untouched: HashSet<Op> = HashSet::default();
        t.payload().walk_nested(&mut |_, op| _ = untouched.insert(op));
        for &target in &targets {
            t.walk(target)?.into_iter().for_each(|inner| _ = untouched.remove(&inner.handle()));
        }
        lower(t, &conversions, |ir, found| {
            !untouched.contains(&found) && stated_legality(op, script, ir, found) != Some(true)
        })?;
    }
    for inner in targets.into_iter().flat_map(|target| t.walk(target).unwrap_or_default()) {
        let (ir, found) = t.get(inner)?;
        let is_tolerated =
            op.partial_conversion(script) || found.is::<tessir_engine::builtin::UnrealizedConversionCastOp>(ir);
        if !stated_legality(op, script, ir, found).unwrap_or(is_tolerated) {
            return Err(t.refuse_at(inner, format_args!("has left '{}', which it does not call legal", found.name(ir))));
        }
    }
    Ok(())
}

#[cfg(feature = "llvm")]
fn lower(t: &mut Interpreter<'_>, conversions: &Conversions, is_chosen: impl Fn(&Body, Op) -> bool + Sync) -> Applied {
    Ok(tessir_llvm_systems::to_llvm::lower_part(t.pass(), &conversions.to_llvm, conversions.conventions, is_chosen)?)
}

#[cfg(not(feature = "llvm"))]
fn lower(t: &mut Interpreter<'_>, _: &Conversions, _: impl Fn(&Body, Op) -> bool + Sync) -> Applied {
    Err(t.fail("lowers to the llvm dialect, which needs the feature `llvm-dialects`"))
}
