//! What the passes that change the results of functions share.

use tessir_core_dialects::func::{CallOp, FuncOp, ReturnOp};
use tessir_engine::interfaces::Visibility;
use tessir_engine::{Attr, Body, HashSet, Ident, Op, Traits};

/// Adds the symbols that `ir` refers to other than by calling them. Other symbol tables are not entered.
fn collect_references(ir: &Body, names: &mut HashSet<Ident>) {
    for op in ir.walk().filter(|op| !op.is::<CallOp>(ir)) {
        op.symbol_refs(ir, &mut |name, _| _ = names.insert(name));
        if op.has(ir, Traits::ISOLATED) && !op.has(ir, Traits::SYMBOL_TABLE) {
            tessir_engine::recurse(|| collect_references(op.body(ir), names));
        }
    }
}

/// The functions of the module `ir` that return a memref, have a body, and are only called by name. They are private,
/// unless `even_public`.
pub(super) fn changeable(ir: &Body, even_public: bool) -> Vec<FuncOp> {
    let is_candidate = |function: &FuncOp| {
        (even_public || function.visibility(ir) == Visibility::Private)
            && !function.is_declaration(ir)
            && function.function_type(ir).results.iter().any(|ty| ty.is_memref(ir))
    };
    let mut functions: Vec<FuncOp> = ir.walk().filter_map(|op| op.cast(ir)).filter(is_candidate).collect();
    if !functions.is_empty() {
        let mut referenced = HashSet::default();
        collect_references(ir, &mut referenced);
        functions.retain(|function| !referenced.contains(&function.sym_name(ir)));
    }
    functions
}

/// Visits the calls in the module `ir`, each with its body. Other symbol tables are not entered.
pub(super) fn for_each_call<E>(
    ir: &mut Body,
    visit: &mut dyn FnMut(&mut Body, CallOp) -> Result<(), E>,
) -> Result<(), E> {
    let is_entered = |ir: &Body, op: Op| op.has(ir, Traits::ISOLATED) && !op.has(ir, Traits::SYMBOL_TABLE);
    for op in ir.walk().filter(|&op| op.is::<CallOp>(ir) || is_entered(ir, op)).collect::<Vec<Op>>() {
        match op.cast(ir) {
            Some(call) => visit(ir, call)?,
            None => tessir_engine::recurse(|| for_each_call(op.body_mut(ir), visit))?,
        }
    }
    Ok(())
}

/// The returns of the function whose body is `ir`.
pub(super) fn returns(ir: &Body) -> Vec<ReturnOp> {
    let blocks = ir.roots().flat_map(|region| region.blocks(ir));
    blocks.filter_map(|block| block.last(ir)?.cast(ir)).collect()
}

/// The dictionary at `position` of the list in `slot`, or an empty one.
pub(super) fn attrs_at(ir: &Body, op: Op, slot: usize, position: usize) -> Attr {
    let listed = op.prop(ir, slot).and_then(|list| list.as_array(ir)?.get(position).copied());
    listed.unwrap_or_else(|| Attr::dict(ir, &[]))
}

/// Sets the list of dictionaries in `slot`, or removes it if all are empty.
pub(super) fn set_attrs(ir: &mut Body, op: Op, slot: usize, dicts: &[Attr]) {
    let has_entry = dicts.iter().any(|dict| dict.as_dict(ir).is_some_and(|entries| !entries.is_empty()));
    let list = has_entry.then(|| Attr::array(ir, dicts));
    ir.set_prop(op, slot, list);
}

/// Keeps the dictionaries in `slot` that are at `positions`. Those past the end are empty.
pub(super) fn select_attrs(ir: &mut Body, op: Op, slot: usize, positions: impl Iterator<Item = usize>) {
    if op.prop(ir, slot).is_some() {
        let dicts: Vec<Attr> = positions.map(|position| attrs_at(ir, op, slot, position)).collect();
        set_attrs(ir, op, slot, &dicts);
    }
}
