//! The ops that give a structured op another form.

use tessir_tensor_dialects::linalg::GenericOp;
use tessir_tensor_systems::linalg;

use super::structured;
use super::syntax::ONE_TO_ONE;
use crate::prelude::*;

ops! { DIALECT = "transform";
    shape Replacing(target: OP_HANDLE) -> (transformed: OP_HANDLE)
        "$target attr-dict `:` custom<OneToOne>(type($target), type($transformed))", effects = [Free(target), Write];

    /// Makes each structured op a `linalg.generic`.
    "structured.generalize" GeneralizeOp: Replacing, implements = [apply!(generalize)];

    /// Makes each `linalg.generic` the named op that it is equal to.
    "structured.specialize" SpecializeOp: Replacing, implements = [apply!(specialize)];

    /// Reorders the loops of each `linalg.generic`.
    "structured.interchange" InterchangeOp(target: OP_HANDLE) {iterator_interchange?: I64Array = &[][..]}
        -> (transformed: OP_HANDLE)
        "$target (`iterator_interchange` `=` $iterator_interchange^)? attr-dict `:` \
         custom<OneToOne>(type($target), type($transformed))",
        verify = verify_interchange, effects = [Free(target), Write], implements = [apply!(interchange)];
}

/// Checks that the list of `op` that errors call `name` has each number below its length once.
pub(super) fn verify_permutation(ir: &Body, op: Op, name: &str, list: &[i64]) -> Result {
    match tessir_tensor_systems::tiling::is_permutation(list) {
        true => Ok(()),
        false => Err(op.error(ir, format_args!("needs `{name}` to be a permutation"))),
    }
}

fn verify_interchange(op: InterchangeOp, ir: &Scope<'_>) -> Result {
    verify_permutation(ir, *op, "iterator_interchange", op.iterator_interchange(ir))
}

fn generalize(op: GeneralizeOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each(op.target(script), op.results(script), |target, b| {
        let target = structured(b, target)?;
        Ok(*linalg::generalize(b, target))
    })
}

fn specialize(op: SpecializeOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each(op.target(script), op.results(script), |target, b| match structured(b, target)?.cast(b) {
        Some(generic) => linalg::to_named(b, generic).ok_or_else(|| "no named op computes the same".into()),
        None => Ok(target),
    })
}

fn interchange(op: InterchangeOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each_of(op.target(script), op.results(script), |target: GenericOp, b| match op.iterator_interchange(script) {
        [] => Ok(*target),
        order => linalg::interchange(b, target, order).map(|()| *target),
    })
}
