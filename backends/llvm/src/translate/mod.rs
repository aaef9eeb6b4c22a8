//! Translation from the `llvm` dialect to LLVM IR.
//!
//! Each op's translation is the interface [`TranslateToLlvmIr`], which an extension attaches; [`all_translations`]
//! has those of Tessir's dialects. The steps come in MLIR's order, so that the text does too.

mod aggregates;
mod attributes;
mod calls;
mod constants;
mod debug;
mod debug_layout;
mod extend;
mod function;
mod gpu;
mod instructions;
mod metadata;
mod module;
pub(crate) mod raw;
mod symbols;
mod types;

use std::io;

use inkwell::context::Context as LlvmContext;
use inkwell::module::Module as LlvmModule;
use inkwell::values::{FunctionValue, GlobalValue, InstructionValue};
use smallvec::SmallVec;
use tessir_engine::arena::SideTable;
use tessir_engine::interned::NamedAttr;
use tessir_engine::text::Resources;
use tessir_engine::*;
use tessir_llvm_dialects::llvm::{self, TranslatesToLlvmIr};

pub(crate) use gpu::{AMD_KERNEL, PTX_KERNEL};
pub use gpu::{TranslateOffloading, gpu_translations};
use raw::{Bb, Meta, Ty, Val};

/// For an op: adds its LLVM IR. An op directly in the module runs after all functions and globals are declared, and
/// before any function's body is translated; the builder then has no place.
#[derive(Clone, Copy)]
pub struct TranslateToLlvmIr(pub fn(Op, &mut Translator<'_, '_>) -> Result);

/// For a dialect: acts on each attribute with its prefix, such as `nvvm.kernel`, once the op that has it is translated.
#[derive(Clone, Copy)]
pub struct TranslateAttribute(
    pub for<'ctx> fn(Op, NamedAttr, Translated<'_, 'ctx>, &mut Translator<'_, 'ctx>) -> Result,
);

interface!(TranslateToLlvmIr);
interface!(TranslateAttribute);

/// What the thing that has an attribute has become.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Translated<'a, 'ctx> {
    /// The module, which is still empty.
    Module,
    /// A function.
    Function(FunctionValue<'ctx>),
    /// The parameter of a function at a position.
    Parameter(FunctionValue<'ctx>, u32),
    /// A global or an alias.
    Global(GlobalValue<'ctx>),
    /// The instructions that an op has added to the block in which it ended.
    Instructions(&'a [InstructionValue<'ctx>]),
}

/// A triple and a data layout, in LLVM's notation. Constants are folded under the layout, so code that will be compiled
/// must be translated with that of its machine.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct TargetLayout {
    triple: String,
    data_layout: String,
}

impl TargetLayout {
    /// The triple and the data layout of `machine`.
    pub fn of(machine: &inkwell::targets::TargetMachine) -> Self {
        Self {
            triple: machine.get_triple().as_str().to_string_lossy().into_owned(),
            data_layout: machine.get_target_data().get_data_layout().as_str().to_string_lossy().into_owned(),
        }
    }
}

/// A registry of every translation to LLVM IR, and of no dialect.
pub fn all_translations() -> Registry {
    gpu_translations()
}

/// A registry of the translations of `llvm` and `builtin`.
pub fn base_translations() -> Registry {
    let llvm = Extension::new("llvm-to-llvm-ir").needs(&[&llvm::DIALECT]).run(|changes| {
        changes
            .attach(&llvm::DIALECT, TranslatesToLlvmIr)
            .attach(&llvm::DIALECT, TranslateAttribute(metadata::translate_attribute));
        let own: HashMap<_, _> =
            [instructions::ALL, calls::ALL, debug::ALL, module::ALL].concat().into_iter().collect();
        let plain: HashSet<_> = llvm::INTRINSICS.concat().into_iter().collect();
        for subject in llvm::DIALECT.definitions() {
            let Subject::Op(def) = subject else { continue };
            if let Some(&translation) = own.get(def) {
                changes.attach(def, translation);
            } else if plain.contains(def) {
                changes.attach(def, calls::PLAIN_INTRINSIC);
            }
        }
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

/// A table of translations: `OpType => |op, t| ...`, which gives the value of the op's result if it has one.
macro_rules! translations {
    ($($op:ty => $translate:expr),* $(,)?) => {
        &[$((<$op>::DEF, $crate::TranslateToLlvmIr(|op, t| {
            let translate: fn($op, &mut Translator<'_, '_>) -> Result<Val> = $translate;
            let value = translate(<$op>::wrap(op), t)?;
            t.finish(op, value);
            Ok(())
        }))),*]
    };
}
use translations;

type Table = &'static [(&'static OpDef, TranslateToLlvmIr)];
type List = SmallVec<[Val; 8]>;

/// What a translation works with.
pub struct Translator<'a, 'ctx> {
    /// The body that the op being translated is in.
    ir: &'a Body,
    /// The body of the module.
    top: &'a Scope<'a>,
    resources: &'a Resources,
    context: &'ctx LlvmContext,
    module: &'a LlvmModule<'ctx>,
    builders: raw::Builders<'ctx>,
    types: HashMap<Type, Ty>,
    symbols: HashMap<Ident, Val>,
    values: SideTable<Value, Val>,
    /// What is still to be inserted into the constant that stands for a value.
    insertions: HashMap<Value, Vec<aggregates::Insertion>>,
    blocks: SideTable<Block, Bb>,
    /// The block that stands between a terminator and its successor at a position.
    detours: HashMap<(Op, usize), Bb>,
    /// The block of each tag of each function.
    tagged: HashMap<(Val, Attr), Bb>,
    intrinsic_ids: HashMap<&'static OpDef, u32>,
    intrinsics: HashMap<(u32, Ty), Val>,
    /// The metadata for each attribute that is no debug info.
    nodes: HashMap<Attr, Meta>,
    debug: debug::Nodes,
    /// The entries of `llvm.global_ctors` and `llvm.global_dtors`.
    structors: [Vec<Val>; 2],
    /// The C string for each kernel that is launched.
    kernel_names: HashMap<Attr, Val>,
}

/// Translates `module`, which has been verified, into a new module of `context`.
///
/// # Errors
/// If an op has no translation, or LLVM does not accept the result.
pub fn translate<'ctx>(module: &Module, context: &'ctx LlvmContext) -> Result<LlvmModule<'ctx>> {
    translate_op(&Scope::top(module.ir()), module.op(), module.resources(), None, context)
}

/// As [`translate()`], for any op of the body of `scope` that is a module, such as a `gpu.module`. A `target` replaces
/// the one that the op names. Threads may translate at the same time, each into a context of its own.
///
/// # Errors
/// As for [`translate()`].
pub fn translate_op<'ctx>(
    scope: &Scope<'_>,
    op: Op,
    resources: &Resources,
    target: Option<&TargetLayout>,
    context: &'ctx LlvmContext,
) -> Result<LlvmModule<'ctx>> {
    let ir = op.body(scope);
    let output = context.create_module("LLVMDialectModule");
    let Some(block) = ir.entry().filter(|_| op.has(scope, Traits::SYMBOL_TABLE | Traits::ISOLATED)) else {
        return Err(op.error(scope, "is not a module, so it cannot be translated to LLVM IR"));
    };
    module::set_target(scope, op, target, &output)?;
    let top = scope.enter(op, ir);
    let mut t = Translator {
        ir: scope,
        top: &top,
        resources,
        context,
        module: &output,
        builders: raw::Builders::new(&output, target.is_some() || module::names_layout(scope, op)),
        types: HashMap::default(),
        symbols: HashMap::default(),
        values: SideTable::default(),
        insertions: HashMap::default(),
        blocks: SideTable::default(),
        detours: HashMap::default(),
        tagged: HashMap::default(),
        intrinsic_ids: HashMap::default(),
        intrinsics: HashMap::default(),
        nodes: HashMap::default(),
        debug: debug::Nodes::default(),
        structors: Default::default(),
        kernel_names: HashMap::default(),
    };
    crate::stack::with_room(|| t.translate_module(op, block))?;
    drop(t);
    crate::stack::with_room(|| output.verify()).map_err(|reason| {
        op.error(scope, format_args!("is not valid as LLVM IR: {}", reason.to_string_lossy().trim_end()))
    })?;
    Ok(output)
}

/// Writes the text of `module` as it is made.
///
/// # Errors
/// The first of `sink`.
pub fn write_text(module: &LlvmModule<'_>, sink: &mut dyn io::Write) -> io::Result<()> {
    crate::stack::with_room(|| raw::print(module, sink))
}

impl Translator<'_, '_> {
    #[inline]
    fn b(&self) -> raw::B {
        self.builders.code.as_mut_ptr()
    }

    #[inline]
    fn cx(&self) -> raw::Cx {
        self.context.raw()
    }

    fn raw_module(&self) -> raw::Md {
        self.module.as_mut_ptr()
    }

    #[cold]
    fn untranslatable(&self, op: Op) -> Diagnostic {
        let ir = self.ir;
        // A cast stays for the sake of an op that is not lowered, and often has no location of its own.
        let is_cast = |op: Op| op.is::<builtin::UnrealizedConversionCastOp>(ir);
        let is_left = |user: &Op| !is_cast(*user) && user.interface::<TranslateToLlvmIr>(ir).is_none();
        let cause = op.results(ir).flat_map(|result| result.users(ir)).find(is_left);
        let op = cause.filter(|_| is_cast(op)).unwrap_or(op);
        if let Err(promise) = ir.view().promised_interface::<TranslatesToLlvmIr>(op.def(ir).dialect()) {
            return op.error(ir, format_args!("cannot be translated: {promise}"));
        }
        let hint = match is_cast(op) {
            true => {
                "an op that makes or uses its value has not been lowered, or --reconcile-unrealized-casts has not run"
            }
            false if op.def(ir).dialect() == &llvm::DIALECT => "it cannot be inside this op",
            false if op.def(ir).dialect() == &tessir_gpu_dialects::gpu::DIALECT => {
                "lower host code with --gpu-to-llvm, and device code with --convert-gpu-to-nvvm or \
                 --convert-gpu-to-rocdl"
            }
            false if ir.view().interface::<llvm::LowersToLlvm>(op.def(ir).dialect()).is_some() => {
                "lower it to the llvm dialect first; if that was done, it has no lowering for these types"
            }
            false => "lower it to the llvm dialect first",
        };
        op.error(ir, format_args!("has no translation to LLVM IR; {hint}"))
    }

    #[inline]
    fn op(&mut self, op: Op) -> Result {
        let &TranslateToLlvmIr(translate) = op.interface(self.ir).ok_or_else(|| self.untranslatable(op))?;
        if op.attr_dict(self.ir).is_none() {
            return translate(op, self);
        }
        let last = |t: &Self| t.builder().get_insert_block().and_then(|block| block.get_last_instruction());
        let before = last(self);
        translate(op, self)?;
        let mut added: Vec<_> = std::iter::successors(last(self), |later| later.get_previous_instruction())
            .take_while(|&instruction| Some(instruction) != before)
            .collect();
        added.reverse();
        self.dialect_attributes(op, op.attrs(self.ir), Translated::Instructions(&added))
    }

    /// The LLVM value for `value`. Only in an unreachable block can it have none yet, and there any will do.
    #[inline]
    fn get(&mut self, value: Value) -> Result<Val> {
        match self.values.get(value) {
            Some(&known) => Ok(known),
            None => self.type_of(value).map(raw::poison),
        }
    }

    fn get_all(&mut self, values: impl IntoIterator<Item = Value>) -> Result<List> {
        let mut all = List::new();
        for value in values {
            all.push(self.get(value)?);
        }
        Ok(all)
    }

    #[inline]
    fn operands<const N: usize>(&mut self, op: Op) -> Result<[Val; N]> {
        let mut values = [std::ptr::null_mut(); N];
        for (value, operand) in values.iter_mut().zip(op.operands(self.ir)) {
            *value = self.get(operand)?;
        }
        Ok(values)
    }

    /// Makes `value` stand for the result of `op`.
    #[inline]
    fn finish(&mut self, op: Op, value: Val) {
        if let Some(result) = op.results(self.ir).get(0) {
            self.values.insert(result, value);
        }
    }
}
