//! Functions, globals, aliases and constructors.

use inkwell::llvm_sys::comdat::LLVMComdatSelectionKind;
use inkwell::llvm_sys::{LLVMLinkage, LLVMUnnamedAddr, LLVMVisibility};
use tessir_engine::*;
use tessir_llvm_dialects::llvm::*;

use super::raw::{self, Val, correspondence};
use super::types::c_string;
use super::{Translated, Translator};

correspondence!(linkage: Linkage => LLVMLinkage {
    AvailableExternally => LLVMAvailableExternallyLinkage, Linkonce => LLVMLinkOnceAnyLinkage,
    LinkonceOdr => LLVMLinkOnceODRLinkage,
    Weak => LLVMWeakAnyLinkage, WeakOdr => LLVMWeakODRLinkage, Appending => LLVMAppendingLinkage,
    Internal => LLVMInternalLinkage,
    Private => LLVMPrivateLinkage, ExternWeak => LLVMExternalWeakLinkage, Common => LLVMCommonLinkage,
    _ => LLVMExternalLinkage
});

correspondence!(visibility: SymbolVisibility => LLVMVisibility {
    Hidden => LLVMHiddenVisibility, Protected => LLVMProtectedVisibility, _ => LLVMDefaultVisibility
});

correspondence!(unnamed: UnnamedAddr =>
    LLVMUnnamedAddr { Local => LLVMLocalUnnamedAddr, Global => LLVMGlobalUnnamedAddr, _ => LLVMNoUnnamedAddr });

correspondence!(selection: ComdatKind => LLVMComdatSelectionKind {
    ExactMatch => LLVMExactMatchComdatSelectionKind, Largest => LLVMLargestComdatSelectionKind,
    NoDeduplicate => LLVMNoDuplicatesComdatSelectionKind, SameSize => LLVMSameSizeComdatSelectionKind,
    _ => LLVMAnyComdatSelectionKind
});

/// Gives `$symbol` what all kinds of symbol have, and makes it stand for `$op`.
macro_rules! bind {
    ($t:ident, $op:ident, $symbol:ident) => {
        raw::set_linkage($symbol, linkage($op.linkage($t.ir)));
        raw::set_visibility($symbol, visibility($op.link_visibility($t.ir)));
        raw::set_unnamed_address($symbol, unnamed(Option::from($op.unnamed_addr($t.ir)).unwrap_or(UnnamedAddr::None)));
        if $op.dso_local($t.ir) {
            raw::set_dso_local($symbol);
        }
        $t.symbols.insert($op.sym_name($t.ir), $symbol);
    };
}

impl Translator<'_, '_> {
    /// The function or global called `name`, for the op `user`.
    pub(super) fn raw_symbol(&self, user: Op, name: Ident) -> Result<Val> {
        self.symbols.get(&name).copied().ok_or_else(|| {
            user.error(self.ir, format_args!("refers to @{}, which has no translation", name.text(self.ir)))
        })
    }

    /// Gives `value` the `alignment` of `op`.
    #[inline]
    pub(super) fn set_alignment(&self, op: Op, value: Val, alignment: Option<i64>) -> Result {
        match alignment.map(u32::try_from) {
            None | Some(Ok(0)) => {}
            Some(Ok(bytes)) if bytes.is_power_of_two() => raw::set_alignment(value, bytes),
            Some(_) => return Err(op.error(self.ir, "needs an alignment that is a power of 2 below 2^32")),
        }
        Ok(())
    }

    fn set_comdat(&self, symbol: Val, selector: Option<Attr>) {
        let found = selector.and_then(|selector| self.lookup(selector));
        if let Some((selector, ir)) =
            found.and_then(|found| Some((found.op.cast::<ComdatSelectorOp>(found.ir)?, found.ir)))
        {
            raw::set_comdat(
                self.raw_module(),
                symbol,
                &c_string(selector.sym_name(ir).bytes(ir)),
                selection(selector.comdat(ir)),
            );
        }
    }

    pub(super) fn declare_func(&mut self, op: FuncOp) -> Result {
        let ir = self.ir;
        let ty = self.function_type(op.function_type(ir), op.location(ir))?;
        let function = raw::function(self.raw_module(), op.sym_name(ir).bytes(ir), ty);
        let wrapped = raw::wrap_function(function).filter(|_| raw::value_type(function) == ty);
        let wrapped =
            wrapped.ok_or_else(|| op.error(ir, "has a name that the translation needs for something else"))?;
        bind!(self, op, function);
        raw::set_convention(function, op.convention(ir).bits() as u32);
        self.add_function_attributes(op, function)?;
        for (dict, position) in op.arg_attrs(ir).unwrap_or_default().iter().zip(0..) {
            self.dialect_attributes(
                *op,
                dict.as_dict(ir).unwrap_or_default(),
                Translated::Parameter(wrapped, position),
            )?;
        }
        self.set_comdat(function, op.comdat(ir));
        if let Some(name) = op.garbage_collector(ir) {
            raw::set_collector(function, &c_string(name.bytes(ir)));
        }
        self.set_alignment(*op, function, op.alignment(ir))?;
        self.describe_function(*op, function)
    }

    pub(super) fn define_func(&mut self, op: FuncOp) -> Result {
        let ir = self.ir;
        let function = self.raw_symbol(*op, op.sym_name(self.ir))?;
        if op.body(ir).entry().is_some() {
            if let Some(name) = op.personality(ir) {
                raw::set_personality(function, self.raw_symbol(*op, name)?);
            }
            if let Some(section) = op.section(ir) {
                raw::set_section(function, &c_string(section.bytes(ir)));
            }
            self.debug.subprogram = raw::subprogram(function);
            self.fill(op.body(ir), function)?;
        }
        raw::wrap_function(function)
            .map_or(Ok(()), |function| self.dialect_attributes(*op, op.attrs(ir), Translated::Function(function)))
    }

    /// Translates the globals, aliases, indirect functions and constructors among `ops`.
    pub(super) fn define_globals(&mut self, ops: &[Op]) -> Result {
        let ir = self.ir;
        ops.iter().try_for_each(|&op| self.declare_global(op))?;
        for &op in ops {
            let name = op.symbol_name(ir).filter(|_| op.def(ir).dialect() == &DIALECT);
            let Some(&symbol) = name.and_then(|name| self.symbols.get(&name)) else {
                self.define_structors(op)?;
                continue;
            };
            if let Some(global) = op.cast::<GlobalOp>(ir) {
                self.initialize(global, symbol)?;
            } else if let Some(ifunc) = op.cast::<IFuncOp>(ir) {
                raw::set_resolver(symbol, self.raw_symbol(op, ifunc.resolver(ir))?);
            } else {
                raw::set_aliasee(symbol, self.fold_region(op)?);
            }
            self.dialect_attributes(op, op.attrs(ir), Translated::Global(raw::wrap_global(symbol)))?;
        }
        self.list_described_globals();
        Ok(())
    }

    fn declare_global(&mut self, op: Op) -> Result {
        let ir = self.ir;
        let module = self.raw_module();
        let location = op.location(self.ir);
        let placeholder = |t: &mut Self, space: u32| t.ty(pointer(ir, space), location).map(raw::poison);
        let (symbol, is_thread_local) = if let Some(op) = op.cast::<GlobalOp>(ir) {
            placeholder(self, op.addr_space(ir) as u32)?;
            let global = raw::global(module, self.value_type(op.global_type(ir), location)?, op.addr_space(ir) as u32);
            bind!(self, op, global);
            raw::set_constant(global, op.constant(ir));
            raw::set_externally_initialized(global, op.externally_initialized(ir));
            if let Some(section) = op.section(ir) {
                raw::set_section(global, &c_string(section.bytes(ir)));
            }
            self.set_comdat(global, op.comdat(ir));
            self.set_alignment(*op, global, op.alignment(ir))?;
            for &entry in op.target_specific_attrs(ir).unwrap_or_default() {
                raw::add_global_attribute(global, self.passed_attribute(*op, entry)?);
            }
            self.describe_global(op, global)?;
            (global, op.thread_local(ir))
        } else if let Some(op) = op.cast::<AliasOp>(ir) {
            let space = op.address_space(ir).unwrap_or(0);
            let alias = raw::alias(module, self.ty(op.alias_type(ir), location)?, space, placeholder(self, space)?);
            bind!(self, op, alias);
            (alias, op.thread_local(ir))
        } else if let Some(op) = op.cast::<IFuncOp>(ir) {
            let space = op.address_space(ir) as u32;
            let ifunc = raw::ifunc(module, self.ty(op.i_func_type(ir), location)?, space, placeholder(self, space)?);
            bind!(self, op, ifunc);
            (ifunc, false)
        } else {
            return Ok(());
        };
        if let Some(name) = op.symbol_name(ir) {
            raw::set_name(symbol, name.bytes(ir));
        }
        if is_thread_local {
            raw::set_thread_local(symbol);
        }
        Ok(())
    }

    fn initialize(&mut self, op: GlobalOp, global: Val) -> Result {
        let ir = self.ir;
        let value = match (op.linkage(ir), op.value(ir)) {
            (Linkage::ExternWeak, _) => return Ok(()),
            (_, Some(value)) => self.raw_constant(*op, value, op.global_type(ir))?,
            _ if op.body(ir).entry().is_some() => self.fold_region(*op)?,
            (Linkage::External, None) => return Ok(()),
            _ => raw::undefined(raw::value_type(global)),
        };
        raw::set_initializer(global, value);
        Ok(())
    }

    /// A region is translated into a scratch function, where LLVM's builder folds it to a constant.
    fn fold_region(&mut self, op: Op) -> Result<Val> {
        let ir = self.ir;
        let body = op.body(self.ir);
        let returned = body.entry().and_then(|entry| entry.last(body)?.cast::<ReturnOp>(body)?.arg(body));
        let scratch = raw::function(self.raw_module(), b"", raw::function_type(raw::void_type(self.cx()), &[], false));
        if body.entry().is_some_and(|entry| entry.args(body).is_empty()) {
            self.fill(body, scratch)?;
        }
        let value =
            returned.and_then(|returned| self.values.get(returned)).copied().filter(|&value| raw::is_constant(value));
        raw::delete_function(scratch);
        value.ok_or_else(|| op.error(ir, "has a region that does not fold to a constant"))
    }

    fn define_structors(&mut self, op: Op) -> Result {
        let ir = self.ir;
        let (functions, priorities, data) = match (op.cast::<GlobalCtorsOp>(ir), op.cast::<GlobalDtorsOp>(ir)) {
            (Some(op), _) => (op.ctors(ir), op.priorities(ir), op.data(ir)),
            (_, Some(op)) => (op.dtors(ir), op.priorities(ir), op.data(ir)),
            _ => return Ok(()),
        };
        let symbol = |attr: &Attr| attr.as_symbol().map(|name| self.raw_symbol(op, name)).transpose();
        let mut entries = Vec::new();
        for ((function, priority), data) in functions.iter().zip(priorities).zip(data) {
            let data = symbol(data)?;
            entries.extend(symbol(function)?.map(|function| (function, priority.as_i64(ir).unwrap_or(0) as i32, data)));
        }
        self.add_structors(op.is::<GlobalDtorsOp>(ir), entries);
        Ok(())
    }

    /// Makes the list of constructors or destructors anew, with these functions, priorities and data at its end.
    pub(super) fn add_structors(&mut self, at_exit: bool, entries: impl IntoIterator<Item = (Val, i32, Option<Val>)>) {
        let cx = self.cx();
        let name = if at_exit { c"llvm.global_dtors" } else { c"llvm.global_ctors" };
        let int = raw::int_type(cx, 32);
        let address = raw::pointer_type(cx, 0);
        let ty = raw::struct_type(cx, &[int, address, address], false);
        let list = &mut self.structors[usize::from(at_exit)];
        list.extend(entries.into_iter().map(|(function, priority, data)| {
            let [function, data] =
                [function, data.unwrap_or(raw::zero(address))].map(|value| raw::pointer_cast(value, address));
            raw::structure(ty, &[raw::small_int(int, priority as u32 as u64), function, data])
        }));
        let value = raw::array(ty, list);
        let module = self.raw_module();
        let old = raw::named_global(module, name);
        if !old.is_null() && !self.symbols.values().any(|&symbol| symbol == old) {
            raw::delete_global(old);
        }
        let global = raw::global(module, raw::type_of(value), 0);
        raw::set_name(global, name.to_bytes());
        raw::set_linkage(global, LLVMLinkage::LLVMAppendingLinkage);
        raw::set_initializer(global, value);
    }
}
