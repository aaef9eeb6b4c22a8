//! The verifiers of the ops that hold no sequence.

use tessir_core_dialects::lowering::LowersToLlvm;
use tessir_engine::{Body, Op, Result, Scope, Type};

use super::*;

fn check_held(ir: &Body, op: Op, index: usize, what: &str, accepts: impl Fn(Op) -> bool) -> Result {
    match op.region(ir, index).ops(ir).find(|&held| !accepts(held)) {
        Some(held) => {
            let error = op.error(ir, format_args!("may hold only {what} in this region"));
            Err(error.with_note(held.location(ir), "this is none"))
        }
        None => Ok(()),
    }
}

pub(super) fn verify_apply_patterns(op: ApplyPatternsOp, ir: &Scope<'_>) -> Result {
    check_held(ir, *op, 0, "ops that name patterns", |held| held.interface::<PatternSource>(ir).is_some())
}

pub(super) fn verify_apply_conversion_patterns(op: ApplyConversionPatternsOp, ir: &Scope<'_>) -> Result {
    let part = |held: Op| held.interface::<ConversionPart>(ir).copied();
    check_held(ir, *op, 0, "ops that name conversions", |held| part(held) == Some(ConversionPart::Patterns))?;
    match op.regions(ir).len() {
        1 => Ok(()),
        2 if op.region(ir, 1).ops(ir).count() == 1 => {
            check_held(ir, *op, 1, "a type converter", |held| part(held) == Some(ConversionPart::TypeConverter))
        }
        _ => Err(op.error(ir, "may have one region for a type converter, with exactly one op")),
    }
}

pub(super) fn verify_dialect_to_llvm(op: DialectToLlvmOp, ir: &Scope<'_>) -> Result {
    let name = op.dialect_name(ir).text(ir);
    let fault = match ir.view().registry().dialects().into_iter().find(|dialect| dialect.name() == name) {
        None => "is not registered",
        Some(dialect) if ir.view().has(dialect) && !ir.view().promises_or_implements::<LowersToLlvm>(dialect) => {
            "has no conversion to the llvm dialect"
        }
        Some(_) => return Ok(()),
    };
    Err(op.error(ir, format_args!("names the dialect '{name}', which {fault}")))
}

pub(super) fn verify_pass_options(op: ApplyRegisteredPassOp, ir: &Scope<'_>) -> Result {
    let mut is_named = vec![false; op.dynamic_options(ir).len()];
    let mut pending: Vec<_> = op.options(ir).iter().map(|entry| entry.value).collect();
    while let Some(value) = pending.pop() {
        pending.extend(value.as_array(ir).unwrap_or_default());
        let Some(index) = param_operand_index(ir, value) else { continue };
        match usize::try_from(index).ok().and_then(|index| is_named.get_mut(index)) {
            None => return Err(op.error(ir, format_args!("has no dynamic option #{index}"))),
            Some(true) => return Err(op.error(ir, format_args!("uses its dynamic option #{index} twice"))),
            Some(is_named) => *is_named = true,
        }
    }
    match is_named.iter().position(|is_named| !is_named) {
        Some(index) => Err(op.error(ir, format_args!("does not use its dynamic option #{index}"))),
        None => Ok(()),
    }
}

pub(super) fn verify_num_associations(op: NumAssociationsOp, ir: &Scope<'_>) -> Result {
    let ty = op.num(ir).ty(ir);
    if AnyParamType::of(ir, ty).is_some() || ParamType::of(ir, ty).is_some_and(|ty| ty.element(ir) == Type::I64) {
        return Ok(());
    }
    Err(op.error(ir, format_args!("gives an i64, which {} cannot hold", ty.display(ir))))
}

pub(super) fn verify_get_parent(op: GetParentOp, ir: &Scope<'_>) -> Result {
    if op.nth_parent(ir) > 0 { Ok(()) } else { Err(op.error(ir, "needs a positive `nth_parent`")) }
}

pub(super) fn verify_get_operand(op: GetOperandOp, ir: &Scope<'_>) -> Result {
    check_positions(ir, *op, op.raw_position_list(ir), op.is_inverted(ir), op.is_all(ir))
}

pub(super) fn verify_get_result(op: GetResultOp, ir: &Scope<'_>) -> Result {
    check_positions(ir, *op, op.raw_position_list(ir), op.is_inverted(ir), op.is_all(ir))
}

pub(super) fn verify_merge(op: MergeHandlesOp, ir: &Scope<'_>) -> Result {
    if op.handles(ir).is_empty() { Err(op.error(ir, "needs at least one handle")) } else { Ok(()) }
}

pub(super) fn verify_split(op: SplitHandleOp, ir: &Scope<'_>) -> Result {
    if op.overflow_result(ir).is_some_and(|index| !(0..op.parts(ir).len() as i64).contains(&index)) {
        return Err(op.error(ir, "has an `overflow_result` that is not the position of a result"));
    }
    let kind = HandleKind::of(ir, op.handle(ir).ty(ir));
    if op.parts(ir).types().any(|ty| HandleKind::of(ir, ty) != kind) {
        return Err(op.error(ir, "needs results that list what its operand does: ops, values or attributes"));
    }
    Ok(())
}
