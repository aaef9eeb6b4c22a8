//! The checks of a data layout on a module.

use tessir_engine::interfaces::{AttrSite, VerifyAttribute};
use tessir_engine::interned::{NamedAttr, TypeKind};
use tessir_engine::{Attr, Context, Op, Result, Scope, Traits, Type};

use super::layout::{numbers, spec_of};
use super::{Map, Spec, SystemSpec, entries, query};
use crate::llvm::{LlvmType, StructType};

pub(super) const VERIFY: VerifyAttribute = VerifyAttribute(verify);

const NAMES: &[&str] = &[
    "dlti.endianness",
    "dlti.mangling_mode",
    "dlti.default_memory_space",
    "dlti.alloca_memory_space",
    "dlti.program_memory_space",
    "dlti.global_memory_space",
    "dlti.stack_alignment",
    "dlti.function_pointer_alignment",
    "dlti.legal_int_widths",
];

fn verify(op: Op, site: AttrSite, entry: NamedAttr, ir: &Scope<'_>) -> Result {
    if site != AttrSite::Op {
        return Ok(());
    }
    let name = entry.name.text(ir);
    let Some(def) = [Spec::ATTR, SystemSpec::ATTR, Map::ATTR].into_iter().find(|def| def.name() == name) else {
        return Err(
            op.error(ir, format_args!("has '{name}', but dlti has only 'dl_spec', 'target_system_spec' and 'map'"))
        );
    };
    if entry.value.params(ir, def).is_none() {
        return Err(op.error(ir, format_args!("needs '{name}' to be a #{name}")));
    }
    if def != Spec::ATTR || !op.has(ir, Traits::SYMBOL_TABLE) || !op.is_registered(ir) {
        return Ok(());
    }
    let outer: Vec<Attr> = ir.ancestors(op).filter_map(|parent| spec_of(parent.ir, parent.op)).collect();
    entries(ir, entry.value).try_for_each(|(key, value)| {
        let clashes = |&spec: &Attr| query(ir, spec, &[key]).is_some_and(|old| !refines(ir, key, old, value));
        let fault = match key.as_type() {
            Some(ty) => type_fault(ir, ty, value),
            None => name_fault(ir, key, value),
        };
        match fault.or_else(|| outer.iter().any(clashes).then_some("does not agree with that of an enclosing module")) {
            Some(fault) => {
                Err(op.error(ir, format_args!("has a data layout whose entry for {} {fault}", key.display(ir))))
            }
            None => Ok(()),
        }
    })
}

fn name_fault(ir: &Scope<'_>, key: Attr, value: Attr) -> Option<&'static str> {
    let name = key.as_string(ir)?.text(ir);
    let is_order = || value.as_string(ir).is_some_and(|order| order.is(ir, "big") || order.is(ir, "little"));
    match name.split_once('.')?.0 {
        "dlti" if name == NAMES[0] && !is_order() => Some("must be \"big\" or \"little\""),
        "dlti" => (!NAMES.contains(&&*name)).then_some("is not one that dlti knows"),
        dialect => ir.view().dialect(dialect.as_bytes()).map(|_| "belongs to a dialect that has no such entries"),
    }
}

fn type_fault(cx: &Context, ty: Type, value: Attr) -> Option<&'static str> {
    let list = numbers(cx, value).unwrap_or_default();
    let alignments = match (LlvmType::of(cx, ty), ty.kind(cx)) {
        _ if ty.is_index() => return value.as_int(cx).is_none().then_some("must be an integer"),
        (Some(LlvmType::Pointer(_)), _) if matches!(list.len(), 3 | 4) => &list[1..3],
        (Some(LlvmType::Pointer(_)), _) => {
            return Some("must be a dense vector of 3 or 4 i64: size, two alignments and index width");
        }
        (Some(LlvmType::Struct(StructType { fields: Some(fields), .. })), _) if fields.get(0).is_some() => {
            return Some("is not allowed; the entry for !llvm.struct<()> covers all structs");
        }
        (Some(LlvmType::Struct(_)), _) | (_, TypeKind::Integer(..) | TypeKind::Float(_))
            if matches!(list.len(), 1 | 2) =>
        {
            &list[..]
        }
        (Some(LlvmType::Struct(_)), _) | (_, TypeKind::Integer(..) | TypeKind::Float(_)) => {
            return Some("must be a dense vector of 1 or 2 i64 alignments");
        }
        (Some(LlvmType::Array(..)), _) => return None,
        _ => return Some("is not allowed, because that type's layout is fixed"),
    };
    (alignments.last() < alignments.first()).then_some("prefers an alignment below the one that it requires")
}

/// Whether an inner module may give `key` the value `new` where an outer one gives it `old`.
fn refines(cx: &Context, key: Attr, old: Attr, new: Attr) -> bool {
    let Some(ty) = key.as_type() else { return old == new };
    let divides = |old: u64, new: u64| old >= new && old.is_multiple_of(new);
    match (LlvmType::of(cx, ty), numbers(cx, old).as_deref(), numbers(cx, new).as_deref()) {
        (Some(LlvmType::Pointer(_)), Some(&[old_size, old, ..]), Some(&[size, new, ..])) => {
            old_size == size && divides(old, new)
        }
        (Some(LlvmType::Struct(_)), Some(&[old, ..]), Some(&[new, ..])) => divides(old, new),
        _ => true,
    }
}
