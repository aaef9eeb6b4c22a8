//! The rules that make a definition one that can be loaded.

use tessir_engine::{Attr, Body, HashSet, Op, Property, Result, Scope};

use super::*;

/// Whether `name` is in snake case, with no empty word.
fn is_valid_name(name: &[u8]) -> bool {
    let is_word = |word: &[u8]| !word.is_empty() && word.iter().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
    name.split(|&byte| byte == b'_').all(is_word)
}

fn check_name(ir: &Body, op: Op, name: &[u8]) -> Result {
    if is_valid_name(name) {
        return Ok(());
    }
    let name = String::from_utf8_lossy(name);
    Err(op.error(
        ir,
        format_args!("has the name '{name}', but needs lowercase letters and digits, with single `_` between"),
    ))
}

pub(super) fn dialect(op: DialectOp, ir: &Scope<'_>) -> Result {
    check_name(ir, *op, op.sym_name(ir).bytes(ir))
}

fn is_list(ir: &Body, op: Op) -> bool {
    op.results(ir).is_empty() && op.def(ir).dialect() == &DIALECT
}

fn names(ir: &Body, list: Op) -> &[Attr] {
    list.prop(ir, ParametersOp::NAMES).and_then(|names| names.as_array(ir)).unwrap_or_default()
}

pub(super) fn definition(op: Op, ir: &Scope<'_>) -> Result {
    let name = op.symbol_name(ir).expect("the op declares a name").bytes(ir);
    let has_sigil = !op.is::<OperationOp>(ir) && matches!(name.first(), Some(b'!' | b'#'));
    check_name(ir, op, &name[usize::from(has_sigil)..])?;
    let mut kinds = HashSet::default();
    let mut taken = HashSet::default();
    for list in op.region(ir, 0).ops(ir).filter(|&inner| is_list(ir, inner)) {
        if !kinds.insert(list.def(ir)) {
            let error = op.error(ir, format_args!("may hold only one '{}'", list.name(ir)));
            return Err(error.with_note(list.location(ir), "this is the second"));
        }
        if let Some(name) = names(ir, list).iter().find(|&&name| !list.is::<AttributesOp>(ir) && !taken.insert(name)) {
            return Err(op.error(ir, format_args!("gives the name {} to two things", name.display(ir))));
        }
    }
    Ok(())
}

pub(super) fn list(op: Op, ir: &Scope<'_>) -> Result {
    let count = op.operands(ir).len();
    let variadicities = op.props(ir).get(OperandsOp::VARIADICITY).and_then(|list| Variadicities::get(ir, (*list)?));
    if names(ir, op).len() != count || variadicities.is_some_and(|list| list.len() != count) {
        return Err(op.error(ir, "needs one name, and where it has those one variadicity, for each constraint"));
    }
    let mut taken = HashSet::default();
    for name in names(ir, op).iter().filter(|_| !op.is::<AttributesOp>(ir)).filter_map(|name| name.as_string(ir)) {
        check_name(ir, op, name.bytes(ir))?;
        if !taken.insert(name) {
            return Err(op.error(ir, format_args!("has the name '{}' twice", name.text(ir))));
        }
    }
    Ok(())
}

pub(super) fn region(op: RegionOp, ir: &Scope<'_>) -> Result {
    if op.number_of_blocks(ir).is_some_and(|count| count < 1) {
        return Err(op.error(ir, "needs a size of at least one block"));
    }
    Ok(())
}

pub(super) fn combination(op: Op, ir: &Scope<'_>) -> Result {
    if op.operands(ir).is_empty() { Err(op.error(ir, "needs at least one operand")) } else { Ok(()) }
}

pub(super) fn base(op: BaseOp, ir: &Scope<'_>) -> Result {
    match (op.base_ref(ir), op.base_name(ir).map(|name| name.bytes(ir))) {
        (Some(_), None) | (None, Some([b'!' | b'#', ..])) => Ok(()),
        _ => Err(op.error(ir, "needs either a reference, or a name that starts with `!` or `#`")),
    }
}

/// A reference starts from the symbol table that the dialect is in.
pub(super) fn references(op: DialectOp, ir: &Scope<'_>) -> Result {
    let body = op.body(ir);
    for user in body.walk() {
        let of_base = user.cast::<BaseOp>(body).and_then(|base| base.base_ref(body));
        let Some(symbol) = of_base.or(user.cast::<ParametricOp>(body).map(|it| it.base_type(body))) else { continue };
        if !ir.lookup(*op, symbol).is_some_and(|it| it.op.is::<TypeOp>(it.ir) || it.op.is::<AttributeOp>(it.ir)) {
            let message = format!(
                "refers to {}, which defines no type or attribute; write `@dialect::@name`",
                symbol.display(ir)
            );
            return Err(user.error(body, message));
        }
    }
    Ok(())
}
