//! `--symbol-dce` and `--symbol-privatize`.

use tessir_engine::{
    HashSet, Ident, Op, PassContext, PassDef, PassOption, Result, SymbolId, SymbolUses, Traits, Visibility,
};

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
    let (table, sees_all_uses) = (pass.analysis::<SymbolUses>(), sees_all_uses(pass));
    let (count, root) = (table.symbols().len(), pass.body_mut());
    // What each symbol keeps alive, and then what the op itself does.
    let mut keeps: Vec<Vec<SymbolId>> = vec![Vec::new(); count + 1];
    let mut hides = vec![sees_all_uses; count + 1];
    let slot = |holder: Option<SymbolId>| holder.map_or(count, SymbolId::index);
    for symbol in table.symbols() {
        let (site, holder) = (table.definition(symbol), table.holder(symbol));
        let visibility = site.op.visibility(table.body(root, site));
        hides[symbol.index()] = hides[slot(holder)] || visibility == Visibility::Private;
        if !is_discardable(visibility, hides[slot(holder)]) {
            keeps[slot(holder)].push(symbol);
        }
        keeps[symbol.index()].extend(holder);
        table.uses(symbol).iter().for_each(|reference| keeps[slot(reference.holder)].push(symbol));
    }
    let (mut live, mut pending) = (vec![false; count], std::mem::take(&mut keeps[count]));
    while let Some(symbol) = pending.pop() {
        live[symbol.index()] = true;
        pending.append(&mut keeps[symbol.index()]);
    }
    let mut erased = 0;
    for site in table.symbols().rev().filter(|symbol| !live[symbol.index()]).map(|symbol| table.definition(symbol)) {
        let ir = table.body_mut(root, site);
        if site.op.is_unused(ir) {
            ir.erase(site.op);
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
    symbols.into_iter().for_each(|op| ir.set_visibility(op, Visibility::Private));
    Ok(())
}
