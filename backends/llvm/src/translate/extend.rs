//! What the translations of other dialects work with.

use inkwell::builder::Builder as LlvmBuilder;
use inkwell::context::Context as LlvmContext;
use inkwell::module::Module as LlvmModule;
use inkwell::types::{AsTypeRef, BasicTypeEnum, FunctionType as LlvmFunctionType};
use inkwell::values::{AsValueRef, BasicValueEnum, CallSiteValue, FunctionValue, GlobalValue};
use tessir_engine::arena::OpRef;
use tessir_engine::interned::NamedAttr;
use tessir_engine::*;
use tessir_llvm_dialects::llvm::{ConstantRange, TranslatesToLlvmIr};

use super::calls::Assembly;
use super::{List, TranslateAttribute, Translated, Translator, raw};

fn unwrapped(values: &[BasicValueEnum<'_>]) -> List {
    values.iter().map(AsValueRef::as_value_ref).collect()
}

impl<'a, 'ctx> Translator<'a, 'ctx> {
    /// The body that the op is in.
    pub fn ir(&self) -> &'a Body {
        self.ir
    }

    /// The LLVM context.
    pub fn context(&self) -> &'ctx LlvmContext {
        self.context
    }

    /// The LLVM module being filled.
    pub fn module(&self) -> &'a LlvmModule<'ctx> {
        self.module
    }

    /// The builder, placed where the op's instructions go. An op that adds blocks leaves it where the next op goes on.
    pub fn builder(&self) -> &LlvmBuilder<'ctx> {
        &self.builders.code
    }

    /// The op that the symbol reference `symbol` names in the module.
    pub fn lookup(&self, symbol: Attr) -> Option<OpRef<'a>> {
        self.top.lookup(self.top.entry()?.first(self.top)?, symbol)
    }

    /// The function, global or alias that the symbol `name` of the module has become.
    pub fn symbol(&self, name: Ident) -> Option<GlobalValue<'ctx>> {
        self.symbols.get(&name).map(|&global| raw::wrap_global(global))
    }

    /// The LLVM type for `ty`, which the op `user` uses.
    ///
    /// # Errors
    /// If LLVM has no values of such a type.
    pub fn llvm_type(&mut self, user: Op, ty: Type) -> Result<BasicTypeEnum<'ctx>> {
        let location = user.location(self.ir);
        raw::wrap_type(self.ty(ty, location)?).ok_or_else(|| self.no_value_type(ty, location))
    }

    /// The LLVM value for an operand.
    ///
    /// # Errors
    /// If `inkwell` has no values of its type, as for a token.
    pub fn value(&mut self, value: Value) -> Result<BasicValueEnum<'ctx>> {
        raw::wrap(self.get(value)?).ok_or_else(|| self.no_value_type(value.ty(self.ir), value.location(self.ir)))
    }

    /// The LLVM values for several operands.
    ///
    /// # Errors
    /// As for [`Self::value`].
    pub fn values(&mut self, values: impl IntoIterator<Item = Value>) -> Result<Vec<BasicValueEnum<'ctx>>> {
        values.into_iter().map(|value| self.value(value)).collect()
    }

    /// The constant `attr` as a value of type `ty`, for the op `user`.
    ///
    /// # Errors
    /// If it cannot have that type.
    pub fn constant(&mut self, user: Op, attr: Attr, ty: Type) -> Result<BasicValueEnum<'ctx>> {
        raw::wrap(self.raw_constant(user, attr, ty)?).ok_or_else(|| self.no_value_type(ty, user.location(self.ir)))
    }

    /// Makes `translated` stand for the result `value`.
    ///
    /// # Errors
    /// If it does not have the result's type.
    pub fn define(&mut self, value: Value, translated: impl AsValueRef) -> Result {
        if self.type_of(value)? != raw::type_of(translated.as_value_ref()) {
            let message = format!("the translation of this '{}' has another type", value.ty(self.ir).display(self.ir));
            return Err(Diagnostic::error(value.location(self.ir), message));
        }
        self.values.insert(value, translated.as_value_ref());
        Ok(())
    }

    /// Calls the intrinsic `name`, such as `llvm.fma`, in the overload for these arguments and this result.
    ///
    /// # Errors
    /// If LLVM has no such intrinsic or overload, or `user` is not in a function.
    pub fn call_intrinsic(
        &mut self,
        user: Op,
        name: &str,
        arguments: &[BasicValueEnum<'ctx>],
        result: Option<BasicTypeEnum<'ctx>>,
    ) -> Result<CallSiteValue<'ctx>> {
        let result = result.map_or(raw::void_type(self.cx()), |ty| ty.as_type_ref());
        self.check_placed(user)?;
        self.named_intrinsic(user, name.as_bytes(), &unwrapped(arguments), result, &[]).map(raw::wrap_call)
    }

    /// Translates `op`, which has at most one result, as a call of the intrinsic `name` on `arguments`. The call gets
    /// the op's alias scopes, access groups and TBAA tags, and its attribute `range`.
    ///
    /// # Errors
    /// As for [`Self::call_intrinsic`].
    pub fn define_by_intrinsic(
        &mut self,
        op: Op,
        name: &str,
        arguments: &[BasicValueEnum<'ctx>],
    ) -> Result<CallSiteValue<'ctx>> {
        self.check_placed(op)?;
        let result = self.result_or_void(op)?;
        let call = self.named_intrinsic(op, name.as_bytes(), &unwrapped(arguments), result, &[])?;
        self.add_memory_metadata(op, call);
        if let Some(range) = op.attr(self.ir, "range").and_then(|range| ConstantRange::of(self.ir, range)) {
            raw::add_call_attribute(call, raw::RESULT, self.range_attribute(op, range)?);
        }
        self.finish(op, call);
        Ok(raw::wrap_call(call))
    }

    /// Adds inline assembly.
    ///
    /// # Errors
    /// If the constraints do not fit the arguments and the result, or `user` is not in a function.
    pub fn call_assembly(
        &mut self,
        user: Op,
        code: &str,
        constraints: &str,
        has_side_effects: bool,
        arguments: &[BasicValueEnum<'ctx>],
        result: Option<BasicTypeEnum<'ctx>>,
    ) -> Result<CallSiteValue<'ctx>> {
        let result = result.map_or(raw::void_type(self.cx()), |ty| ty.as_type_ref());
        let assembly = Assembly {
            code: code.as_bytes(),
            constraints: constraints.as_bytes(),
            has_side_effects,
            ..Assembly::default()
        };
        self.check_placed(user)?;
        self.assembly(user, assembly, &unwrapped(arguments), result).map(raw::wrap_call)
    }

    /// The function called `name`, which is declared if the module lacks it.
    ///
    /// # Errors
    /// If the module has something of another type under that name.
    pub fn declare_function(
        &mut self,
        user: Op,
        name: &str,
        ty: LlvmFunctionType<'ctx>,
    ) -> Result<FunctionValue<'ctx>> {
        self.raw_function(user, name, ty.as_type_ref())
    }

    pub(super) fn raw_function(&self, user: Op, name: &str, ty: raw::Ty) -> Result<FunctionValue<'ctx>> {
        let found = raw::wrap_function(raw::function(self.raw_module(), name.as_bytes(), ty));
        found.filter(|function| function.get_type().as_type_ref() == ty).ok_or_else(|| {
            let ty = raw::type_text(ty);
            user.error(
                self.ir,
                format_args!("needs @{name} to be a function of type {ty}; rename the module's own @{name}"),
            )
        })
    }

    /// Has `function` run when the module is loaded. Lower priorities run first.
    pub fn add_constructor(&mut self, function: FunctionValue<'ctx>, priority: i32) {
        self.add_structors(false, [(function.as_value_ref(), priority, None)]);
    }

    /// Has `function` run when the module is unloaded.
    pub fn add_destructor(&mut self, function: FunctionValue<'ctx>, priority: i32) {
        self.add_structors(true, [(function.as_value_ref(), priority, None)]);
    }

    pub(super) fn check_placed(&self, op: Op) -> Result {
        if raw::current_block(self.b()).is_null() { Err(self.outside_function(op)) } else { Ok(()) }
    }

    /// Hands each of `entries` to the dialect whose prefix it has.
    pub(super) fn dialect_attributes(
        &mut self,
        op: Op,
        entries: &[NamedAttr],
        translated: Translated<'_, 'ctx>,
    ) -> Result {
        let ir = self.ir;
        let view = self.ir.view();
        for &entry in entries {
            let name = entry.name.bytes(ir);
            let dialect = name.iter().position(|&byte| byte == b'.').and_then(|dot| view.dialect(&name[..dot]));
            let Some(dialect) = dialect else { continue };
            if let Some(hook) = view.interface::<TranslateAttribute>(dialect) {
                hook.0(op, entry, translated, self)?;
            } else if let Err(promise) = view.promised_interface::<TranslatesToLlvmIr>(dialect) {
                let name = entry.name.text(ir);
                return Err(op.error(ir, format_args!("has '{name}', which cannot be translated: {promise}")));
            }
        }
        Ok(())
    }
}
