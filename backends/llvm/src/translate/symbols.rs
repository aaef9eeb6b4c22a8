//! Functions, globals, and the module's target.

use inkwell::llvm_sys::prelude::LLVMAttributeRef;
use inkwell::llvm_sys::{
    LLVMAttributeFunctionIndex, LLVMAttributeReturnIndex, LLVMLinkage, LLVMUnnamedAddr, LLVMVisibility,
};
use inkwell::module::Module as LlvmModule;
use inkwell::targets::TargetTriple;
use tessir_dialects::llvm::{FuncOp, GlobalOp, Linkage, ReturnOp, SymbolVisibility, UnnamedAddr};
use tessir_engine::*;

use super::raw::{self, Val};
use super::types::c_string;
use super::{TranslateToLlvmIr, Translator};

pub(super) const ALL: &[(&OpDef, TranslateToLlvmIr)] =
    &[(FuncOp::DEF, TranslateToLlvmIr(function_body)), (GlobalOp::DEF, TranslateToLlvmIr(initializer))];

/// The flags of functions and calls, with LLVM's names for them.
const FLAGS: [(&str, &str); 7] = [
    ("no_inline", "noinline"),
    ("always_inline", "alwaysinline"),
    ("inline_hint", "inlinehint"),
    ("optimize_none", "optnone"),
    ("convergent", "convergent"),
    ("no_unwind", "nounwind"),
    ("will_return", "willreturn"),
];

// The attributes of parameters and results, which are `llvm.` and LLVM's name, by the kind of their value.
const PARAM_FLAGS: &[&str] = &[
    "noalias",
    "nonnull",
    "noundef",
    "readonly",
    "readnone",
    "writeonly",
    "signext",
    "zeroext",
    "inreg",
    "nest",
    "nofree",
    "returned",
];
const PARAM_NUMBERS: &[&str] = &["align", "dereferenceable", "dereferenceable_or_null"];
const PARAM_TYPES: &[&str] = &["byval", "byref", "sret", "inalloca", "elementtype"];

/// Gives `output` the module's `llvm.target_triple`.
pub(super) fn set_target(module: &Module, output: &LlvmModule<'_>) -> Result {
    let (ir, op) = (module.ir(), module.op());
    if let Some(triple) = op.attr(ir, "llvm.target_triple") {
        let triple = triple.as_string(ir).ok_or_else(|| op.error(ir, "needs 'llvm.target_triple' to be a string"))?;
        output.set_triple(&TargetTriple::create(&c_string(triple.bytes(ir)).to_string_lossy()));
    }
    Ok(())
}

fn linkage(linkage: Linkage) -> LLVMLinkage {
    match linkage {
        Linkage::AvailableExternally => LLVMLinkage::LLVMAvailableExternallyLinkage,
        Linkage::Linkonce => LLVMLinkage::LLVMLinkOnceAnyLinkage,
        Linkage::LinkonceOdr => LLVMLinkage::LLVMLinkOnceODRLinkage,
        Linkage::Weak => LLVMLinkage::LLVMWeakAnyLinkage,
        Linkage::WeakOdr => LLVMLinkage::LLVMWeakODRLinkage,
        Linkage::Appending => LLVMLinkage::LLVMAppendingLinkage,
        Linkage::Internal => LLVMLinkage::LLVMInternalLinkage,
        Linkage::Private => LLVMLinkage::LLVMPrivateLinkage,
        Linkage::ExternWeak => LLVMLinkage::LLVMExternalWeakLinkage,
        Linkage::Common => LLVMLinkage::LLVMCommonLinkage,
        _ => LLVMLinkage::LLVMExternalLinkage,
    }
}

impl Translator<'_, '_> {
    /// Declares `op` if it is a function or a global.
    pub(super) fn declare(&mut self, op: Op) -> Result {
        let (ir, location) = (self.ir, op.location(self.ir));
        let (symbol, own_linkage, visibility, unnamed, section) = if let Some(func) = op.cast::<FuncOp>(ir) {
            let ty = self.function_type(func.function_type(ir), location)?;
            let function = raw::function(self.raw_module(), func.sym_name(ir).bytes(ir), ty);
            raw::set_convention(function, func.convention(ir).bits() as u32);
            self.for_each_attribute(op, &|index, attribute| raw::add_attribute(function, index, attribute))?;
            (function, func.linkage(ir), func.link_visibility(ir), func.unnamed_addr(ir), func.section(ir))
        } else if let Some(op) = op.cast::<GlobalOp>(ir) {
            let global =
                raw::global(self.raw_module(), self.ty(op.global_type(ir), location)?, op.addr_space(ir) as u32);
            raw::set_name(global, op.sym_name(ir).bytes(ir));
            raw::set_constant(global, op.constant(ir));
            raw::set_thread_local(global, op.thread_local(ir));
            raw::set_externally_initialized(global, op.externally_initialized(ir));
            (global, op.linkage(ir), op.link_visibility(ir), op.unnamed_addr(ir), op.section(ir))
        } else {
            return Ok(());
        };
        raw::set_linkage(symbol, linkage(own_linkage));
        match visibility {
            SymbolVisibility::Hidden => raw::set_visibility(symbol, LLVMVisibility::LLVMHiddenVisibility),
            SymbolVisibility::Protected => raw::set_visibility(symbol, LLVMVisibility::LLVMProtectedVisibility),
            _ => {}
        }
        match unnamed {
            Some(UnnamedAddr::Local) => raw::set_unnamed_address(symbol, LLVMUnnamedAddr::LLVMLocalUnnamedAddr),
            Some(UnnamedAddr::Global) => raw::set_unnamed_address(symbol, LLVMUnnamedAddr::LLVMGlobalUnnamedAddr),
            _ => {}
        }
        section.into_iter().for_each(|section| raw::set_section(symbol, &c_string(section.bytes(ir))));
        self.symbols.extend(op.symbol_name(ir).map(|name| (name, symbol)));
        self.set_alignment(op, symbol)
    }

    /// Gives `value` the `alignment` of `op`, if that has one.
    pub(super) fn set_alignment(&self, op: Op, value: Val) -> Result {
        match op.attr(self.ir, "alignment").and_then(|alignment| alignment.as_i64(self.ir)).map(u32::try_from) {
            None | Some(Ok(0)) => {}
            Some(Ok(bytes)) if bytes.is_power_of_two() => raw::set_alignment(value, bytes),
            Some(_) => return Err(op.error(self.ir, "needs an alignment that is a power of 2 below 2^32")),
        }
        Ok(())
    }

    /// The function or global called `name`, for the op `user`.
    pub(super) fn symbol(&self, user: Op, name: Ident) -> Result<Val> {
        self.symbols.get(&name).copied().ok_or_else(|| {
            user.error(self.ir, format_args!("refers to @{}, which has no translation", name.text(self.ir)))
        })
    }

    /// Visits LLVM's attributes for a function or a call, and for its parameters and result, each with its index.
    pub(super) fn for_each_attribute(&mut self, op: Op, add: &dyn Fn(u32, LLVMAttributeRef)) -> Result {
        let (ir, cx) = (self.ir, self.cx());
        for (_, name) in FLAGS.into_iter().filter(|flag| op.attr(ir, flag.0).is_some()) {
            add(LLVMAttributeFunctionIndex, raw::attribute(cx, raw::attribute_kind(name), 0));
        }
        for (list, first) in [("res_attrs", LLVMAttributeReturnIndex), ("arg_attrs", 1)] {
            let dicts = op.attr(ir, list).and_then(|dicts| dicts.as_array(ir)).unwrap_or_default();
            for (entry, index) in dicts
                .iter()
                .zip(first..)
                .flat_map(|(dict, index)| dict.as_dict(ir).into_iter().flatten().map(move |entry| (entry, index)))
            {
                let text = entry.name.text(ir);
                let name = text.strip_prefix("llvm.").unwrap_or_default();
                let (kind, number) = (raw::attribute_kind(name), entry.value.as_i64(ir).filter(|&number| number > 0));
                match (entry.value.as_type(), number) {
                    _ if PARAM_FLAGS.contains(&name) => add(index, raw::attribute(cx, kind, 0)),
                    (Some(ty), _) if PARAM_TYPES.contains(&name) => {
                        add(index, raw::type_attribute(cx, kind, self.ty(ty, op.location(ir))?))
                    }
                    (_, Some(number)) if PARAM_NUMBERS.contains(&name) => {
                        add(index, raw::attribute(cx, kind, number as u64))
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }
}

fn function_body(op: Op, t: &mut Translator<'_, '_>) -> Result {
    t.fill(op.body(t.ir), t.symbol(op, FuncOp::wrap(op).sym_name(t.ir))?)
}

/// A region is translated into a scratch function, where LLVM's builder folds it to a constant.
fn initializer(op: Op, t: &mut Translator<'_, '_>) -> Result {
    let (ir, op) = (t.ir, GlobalOp::wrap(op));
    let (global, body, ty) = (t.symbol(*op, op.sym_name(ir))?, op.body(ir), op.global_type(ir));
    let value = match (op.value(ir), body.entry().and_then(|entry| entry.last(body)?.cast::<ReturnOp>(body)?.arg(body)))
    {
        (Some(value), _) => t.constant(*op, value, ty)?,
        (_, Some(returned)) => {
            let scratch = raw::function(t.raw_module(), b"", raw::function_type(raw::value_type(global), &[], false));
            t.fill(body, scratch)?;
            let value = t.values.get(returned).copied().filter(|&value| raw::is_constant(value));
            raw::delete_function(scratch);
            value.ok_or_else(|| op.error(ir, "has a region that does not fold to a constant"))?
        }
        _ if matches!(op.linkage(ir), Linkage::External | Linkage::ExternWeak) => return Ok(()),
        _ => raw::undefined(raw::value_type(global)),
    };
    raw::set_initializer(global, value);
    Ok(())
}
