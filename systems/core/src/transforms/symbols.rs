//! `--symbol-dce` and `--symbol-privatize`.

use tessir_engine::analysis::SymbolUses;
use tessir_engine::arena::Address;
use tessir_engine::interfaces::Visibility;
use tessir_engine::pass::PassOption;
use tessir_engine::{HashSet, Ident, Op, PassContext, PassDef, Result, Traits};

/// Erases the symbols that nothing visible from outside leads to, even if they refer to one another.
pub static SYMBOL_DCE: PassDef =
    PassDef::new("symbol-dce", "Erase the symbols that nothing live refers to", erase_dead);

/// Makes the symbols directly in the op private.
pub static SYMBOL_PRIVATIZE: PassDef =
    PassDef::new("symbol-privatize", "Make symbols private", privatize).options(&[&EXCLUDE]);

static EXCLUDE: PassOption<Vec<String>> = PassOption::new("exclude", "", "The symbols that keep their visibility");

/// Fails unless the pass runs on a symbol table.
pub(super) fn require_table(pass: &PassContext<'_>, name: &str) -> Result {
    if pass.op.has(pass.ir, Traits::SYMBOL_TABLE) {
        return Ok(());
    }
    Err(pass.op.error(pass.ir, format_args!("is not a symbol table, so '{name}' cannot run on it; run it on a module")))
}

/// Whether nothing outside the op that the pass runs on can refer to the symbols in it.
pub(super) fn sees_all_uses(pass: &PassContext<'_>) -> bool {
    pass.scope().parent(pass.op).is_none()
        || pass.op.symbol_name(pass.ir).is_none()
        || pass.op.visibility(pass.ir) == Visibility::Private
}

/// Whether a symbol may be erased once no use of it is left.
pub(super) fn is_discardable(visibility: Visibility, sees_all_uses: bool) -> bool {
    visibility == Visibility::Private || visibility == Visibility::Nested && sees_all_uses
}

fn erase_dead(pass: &mut PassContext<'_>) -> Result {
    require_table(pass, SYMBOL_DCE.name())?;
    let table = pass.analysis::<SymbolUses>();
    let sees_all_uses = sees_all_uses(pass);
    let location = pass.op.location(pass.ir);
    let root = pass.body_mut();
    // Symbols are counted in source order, and the op itself comes after them.
    let count = table.symbols().len();
    let slot = |holder: Option<Address>| holder.and_then(|holder| table.position(holder)).unwrap_or(count);
    // What each keeps alive.
    let mut keeps: Vec<Vec<usize>> = vec![Vec::new(); count + 1];
    let mut hides = vec![sees_all_uses; count + 1];
    for (position, symbol) in table.symbols().enumerate() {
        let (ir, op) = symbol.get(root).map_err(|error| error.at(location))?;
        let visibility = op.visibility(ir);
        let holder = slot(table.holder(symbol));
        hides[position] = hides[holder] || visibility == Visibility::Private;
        if !is_discardable(visibility, hides[holder]) {
            keeps[holder].push(position);
        }
        keeps[position].push(holder);
        for reference in table.uses(symbol) {
            keeps[slot(reference.holder)].push(position);
        }
    }
    let mut live = vec![false; count + 1];
    let mut pending = vec![count];
    while let Some(position) = pending.pop() {
        live[position] = true;
        pending.append(&mut keeps[position]);
    }
    let mut erased = 0;
    for (_, symbol) in table.symbols().enumerate().rev().filter(|&(position, _)| !live[position]) {
        let (ir, op) = symbol.get_mut(root).map_err(|error| error.at(location))?;
        if op.is_unused(ir) {
            ir.erase(op);
            erased += 1;
        }
    }
    pass.count("num-dce'd", erased);
    Ok(())
}

fn privatize(pass: &mut PassContext<'_>) -> Result {
    let excluded: HashSet<Ident> = pass.option(&EXCLUDE).iter().map(|name| Ident::new(pass.cx(), name)).collect();
    let ir = pass.body_mut();
    let is_chosen =
        |op: &Op| op.has(ir, Traits::SYMBOL) && op.symbol_name(ir).is_some_and(|name| !excluded.contains(&name));
    let symbols: Vec<Op> = ir.roots().flat_map(|region| region.ops(ir)).filter(is_chosen).collect();
    for op in symbols {
        ir.set_visibility(op, Visibility::Private);
    }
    Ok(())
}
