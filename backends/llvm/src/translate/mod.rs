//! Translation from the `llvm` dialect to LLVM IR.
//!
//! Each op's translation is the interface [`TranslateToLlvmIr`], which an extension attaches; [`all_translations`]
//! has those of Tessir's dialects.

mod constants;
mod instructions;
mod raw;
mod symbols;
mod types;

use inkwell::builder::Builder as LlvmBuilder;
use inkwell::context::Context as LlvmContext;
use inkwell::llvm_sys::prelude::{LLVMBuilderRef, LLVMContextRef, LLVMModuleRef};
use inkwell::module::{FlagBehavior, Module as LlvmModule};
use inkwell::values::{AsValueRef, BasicValueEnum};
use tessir_dialects::llvm::{self, TranslatesToLlvmIr};
use tessir_engine::text::Resources;
use tessir_engine::*;

use raw::{Bb, Ty, Val};

/// For an op: adds its LLVM IR. An op directly in the module runs after all functions and globals are declared.
#[derive(Clone, Copy)]
pub struct TranslateToLlvmIr(pub fn(Op, &mut Translator<'_, '_>) -> Result);

interface!(TranslateToLlvmIr);

/// A registry of every translation to LLVM IR, and of no dialect.
pub fn all_translations() -> Registry {
    let llvm = Extension::new("llvm-to-llvm-ir").needs(&[&llvm::DIALECT]).run(|changes| {
        changes.attach(&llvm::DIALECT, TranslatesToLlvmIr);
        instructions::all()
            .chain(symbols::ALL.iter().copied())
            .for_each(|(def, translation)| _ = changes.attach(def, translation));
        Ok(())
    });
    let builtin = Extension::new("builtin-to-llvm-ir").needs(&[&builtin::DIALECT]).run(|changes| {
        // As in MLIR, a nested module is a unit of its own, and adds nothing to the one around it.
        changes
            .attach(&builtin::DIALECT, TranslatesToLlvmIr)
            .attach(builtin::ModuleOp::DEF, TranslateToLlvmIr(|_, _| Ok(())));
        Ok(())
    });
    Registry::new().add_extension(llvm).add_extension(builtin).clone()
}

/// What a translation works with.
pub struct Translator<'a, 'ctx> {
    /// The body that the op being translated is in.
    ir: &'a Body,
    resources: &'a Resources,
    context: &'ctx LlvmContext,
    module: &'a LlvmModule<'ctx>,
    builder: LlvmBuilder<'ctx>,
    types: HashMap<Type, Ty>,
    symbols: HashMap<Ident, Val>,
    values: SideTable<Value, Val>,
    blocks: SideTable<Block, Bb>,
}

/// Translates `module`, which has been verified, into a new module of `context`.
///
/// # Errors
/// If an op has no translation, or LLVM does not accept the result.
pub fn translate<'ctx>(module: &Module, context: &'ctx LlvmContext) -> Result<LlvmModule<'ctx>> {
    let (top, ir, output) = (module.op(), module.body(), context.create_module("LLVMDialectModule"));
    let Some(block) = ir.entry().filter(|_| top.has(module.ir(), Traits::SYMBOL_TABLE | Traits::ISOLATED)) else {
        return Err(top.error(module.ir(), "is not a module, so it cannot be translated to LLVM IR"));
    };
    symbols::set_target(module, &output)?;
    let mut t = Translator {
        ir,
        resources: module.resources(),
        context,
        module: &output,
        builder: context.create_builder(),
        types: HashMap::default(),
        symbols: HashMap::default(),
        values: SideTable::default(),
        blocks: SideTable::default(),
    };
    for op in block.ops(ir) {
        if t.translation(op).map(|_| op.results(ir).len() + op.operands(ir).len())? > 0
            || op.def(ir).dialect() == &llvm::DIALECT && !op.has(ir, Traits::SYMBOL)
        {
            return Err(op.error(ir, "must be inside a function to be translated to LLVM IR"));
        }
        t.declare(op)?;
    }
    block.ops(ir).try_for_each(|op| t.op(op))?;
    drop(t);
    output.add_basic_value_flag("Debug Info Version", FlagBehavior::Warning, context.i32_type().const_int(3, false));
    output.verify().map_err(|reason| {
        top.error(module.ir(), format_args!("is not valid as LLVM IR: {}", reason.to_string_lossy().trim_end()))
    })?;
    Ok(output)
}

impl<'a, 'ctx> Translator<'a, 'ctx> {
    /// The body that the op is in.
    pub fn ir(&self) -> &'a Body {
        self.ir
    }

    /// The LLVM module being filled.
    pub fn module(&self) -> &'a LlvmModule<'ctx> {
        self.module
    }

    /// The builder, placed where the op's instructions go.
    pub fn builder(&self) -> &LlvmBuilder<'ctx> {
        &self.builder
    }

    /// The LLVM value for an operand.
    pub fn value(&self, value: Value) -> Option<BasicValueEnum<'ctx>> {
        self.values.get(value).map(|&value| raw::wrap(value))
    }

    /// Makes `translated` stand for the result `value`.
    ///
    /// # Errors
    /// If it does not have the result's type.
    pub fn define(&mut self, value: Value, translated: BasicValueEnum<'ctx>) -> Result {
        let (ty, location) = (value.ty(self.ir), value.location(self.ir));
        if self.ty(ty, location)? != raw::type_of(translated.as_value_ref()) {
            return Err(Diagnostic::error(
                location,
                format!("the translation of this '{}' has the type {}", ty.display(self.ir), translated.get_type()),
            ));
        }
        self.values.insert(value, translated.as_value_ref());
        Ok(())
    }

    fn b(&self) -> LLVMBuilderRef {
        self.builder.as_mut_ptr()
    }

    fn cx(&self) -> LLVMContextRef {
        self.context.raw()
    }

    fn raw_module(&self) -> LLVMModuleRef {
        self.module.as_mut_ptr()
    }

    fn translation(&self, op: Op) -> Result<TranslateToLlvmIr> {
        let ir = self.ir;
        if let Some(&translation) = op.interface::<TranslateToLlvmIr>(ir) {
            return Ok(translation);
        }
        let dialect = op.def(ir).dialect();
        ir.view()
            .promised_interface::<TranslatesToLlvmIr>(dialect)
            .map_err(|promise| op.error(ir, format_args!("cannot be translated: {promise}")))?;
        let hint = match op.is::<builtin::UnrealizedConversionCastOp>(ir) {
            true => {
                "an op that makes or uses its value has not been lowered, or --reconcile-unrealized-casts has not run"
            }
            false => "lower it to the llvm dialect first",
        };
        Err(op.error(ir, format_args!("has no translation to LLVM IR; {hint}")))
    }

    fn op(&mut self, op: Op) -> Result {
        self.translation(op)?.0(op, self)
    }

    /// The LLVM value for `value`. Only in an unreachable block can it have none yet, and there any will do.
    fn get(&mut self, value: Value) -> Result<Val> {
        match self.values.get(value) {
            Some(&known) => Ok(known),
            None => self.type_of(value).map(raw::poison),
        }
    }

    fn get_all(&mut self, values: impl IntoIterator<Item = Value>) -> Result<Vec<Val>> {
        values.into_iter().map(|value| self.get(value)).collect()
    }

    fn operands<const N: usize>(&mut self, op: Op) -> Result<[Val; N]> {
        let mut values = [std::ptr::null_mut(); N];
        for (index, value) in values.iter_mut().enumerate() {
            *value = self.get(op.operand(self.ir, index))?;
        }
        Ok(values)
    }

    fn type_of(&mut self, value: Value) -> Result<Ty> {
        self.ty(value.ty(self.ir), value.location(self.ir))
    }

    /// Translates the blocks of `body` into `function`, each after those that dominate it.
    fn fill(&mut self, body: &'a Body, function: Val) -> Result {
        let Some(region) = body.roots().next() else { return Ok(()) };
        let outer = std::mem::replace(&mut self.ir, body);
        for block in region.blocks(body) {
            let translated = raw::append_block(self.cx(), function);
            self.blocks.insert(block, translated);
            raw::position_at_end(self.b(), translated);
            for (arg, index) in block.args(body).zip(0..) {
                let value = match self.type_of(arg)? {
                    _ if block.is_entry(body) => raw::param(function, index),
                    ty if block.uses(body).next().is_none() => raw::poison(ty),
                    ty => raw::phi(self.b(), ty),
                };
                self.values.insert(arg, value);
            }
        }
        let dominance = Dominance::of_regions(body, [region]);
        for block in dominance
            .pre_order(body, region)
            .into_iter()
            .chain(region.blocks(body).filter(|&block| !dominance.is_reachable(body, block)))
        {
            raw::position_at_end(self.b(), self.block(block));
            block.ops(body).try_for_each(|op| self.op(op))?;
        }
        self.ir = outer;
        Ok(())
    }

    fn block(&self, block: Block) -> Bb {
        *self.blocks.get(block).expect("all blocks of the function have been made")
    }

    /// The blocks that `op` branches to, with its operands added to their phis. A phi takes one value from each block,
    /// so a second branch to a block with arguments goes through a new one.
    fn successors(&mut self, op: Op) -> Result<Vec<Bb>> {
        let (ir, from, mut seen) = (self.ir, raw::current_block(self.b()), HashSet::default());
        let passed = op.interface::<Branch>(ir).map(|branch| branch.operands);
        let edge = |(index, block): (usize, Block)| {
            let (mut source, mut target) = (from, self.block(block));
            if !block.args(ir).is_empty() && !seen.insert(block) {
                source = raw::append_block(self.cx(), raw::function_of(from));
                raw::position_at_end(self.b(), source);
                raw::branch(self.b(), std::mem::replace(&mut target, source));
                raw::position_at_end(self.b(), from);
            }
            let range = passed.filter(|_| !block.args(ir).is_empty()).map_or(0..0, |passed| passed(ir, op, index));
            for (arg, value) in block.args(ir).zip(op.operands(ir).slice(range)) {
                raw::add_incoming(self.get(arg)?, self.get(value)?, source);
            }
            Ok(target)
        };
        op.successors(ir).enumerate().map(edge).collect()
    }
}
