//! The translations of `gpu`, `nvvm` and `rocdl`, and of the handlers that embed and launch a binary.

mod nvvm;
mod nvvm_matrix;
mod nvvm_memory;
mod rocdl;
mod select_object;

use inkwell::values::AsValueRef;
use tessir_engine::interned::{AttrKind, NamedAttr};
use tessir_engine::*;
use tessir_gpu_dialects::gpu::{self, BinaryOp, LaunchFuncOp};
use tessir_llvm_dialects::llvm::{ConstantRange, TranslatesToLlvmIr};

use super::raw::{self, Ty, Val};
use super::{TranslateToLlvmIr, Translated, Translator, base_translations};

/// LLVM's calling conventions for kernels.
pub(crate) const PTX_KERNEL: u32 = 71;
pub(crate) const AMD_KERNEL: u32 = 91;

/// For an attribute that is the handler of a `gpu.binary`: how the host's code holds the binary, and starts its
/// kernels.
#[derive(Clone, Copy)]
pub struct TranslateOffloading {
    /// Adds the binary to the module, before any function's body is translated. The builder has no place.
    pub embed: fn(BinaryOp, &mut Translator<'_, '_>) -> Result,
    /// Adds a launch of a kernel of the binary, which comes with the body that it is in.
    pub launch: fn(LaunchFuncOp, BinaryOp, &Body, &mut Translator<'_, '_>) -> Result,
}

interface!(TranslateOffloading);

/// A registry of the translations that device and host code need: those of `builtin`, `llvm`, `gpu`, `nvvm`, `rocdl`
/// and `#gpu.select_object`. It has no dialect, and none of the [`gpu_targets`](crate::gpu_targets).
pub fn gpu_translations() -> Registry {
    let own = Extension::new(gpu::TRANSLATION).needs(&[&gpu::DIALECT]).run(|changes| {
        changes
            .attach(&gpu::DIALECT, TranslatesToLlvmIr)
            // Device code is a unit of its own, which a target compiles.
            .attach(gpu::ModuleOp::DEF, TranslateToLlvmIr(|_, _| Ok(())))
            .attach(BinaryOp::DEF, TranslateToLlvmIr(embed))
            .attach(LaunchFuncOp::DEF, TranslateToLlvmIr(launch));
        Ok(())
    });
    let mut registry = base_translations();
    for extension in [own, select_object::extension(), nvvm::extension(), rocdl::extension()] {
        registry.add_extension(extension);
    }
    registry
}

fn handler(ir: &Body, binary: BinaryOp) -> Result<TranslateOffloading> {
    let handler = binary.handler(ir);
    let def = if let AttrKind::Dialect(def, _) = handler.kind(ir) { Some(def) } else { None };
    let found = def.map_or(Ok(None), |def| ir.view().promised_interface::<TranslateOffloading>(def));
    let remedy = match found {
        Ok(Some(&found)) => return Ok(found),
        Err(promise) => promise.to_string(),
        Ok(None) if def == Some(&gpu::SELECT_OBJECT) => {
            format!("add the extension `{}` to the registry", gpu::SELECT_OBJECT_TRANSLATION)
        }
        Ok(None) => "register an extension that attaches `TranslateOffloading` to it".into(),
    };
    Err(binary.error(ir, format_args!("has the handler {}, which has no translation; {remedy}", handler.display(ir))))
}

fn embed(op: Op, t: &mut Translator<'_, '_>) -> Result {
    if !raw::current_block(t.b()).is_null() {
        return Err(op.error(t.ir, "must be directly in the module to be translated to LLVM IR"));
    }
    (handler(t.ir, BinaryOp::wrap(op))?.embed)(BinaryOp::wrap(op), t)
}

fn launch(op: Op, t: &mut Translator<'_, '_>) -> Result {
    let ir = t.ir;
    let launch = LaunchFuncOp::wrap(op);
    t.check_placed(op)?;
    if launch.async_token(ir).is_some() || !launch.dependencies(ir).is_empty() {
        return Err(op.error(ir, "has tokens, which LLVM lacks; lower it with --gpu-to-llvm first"));
    }
    let path = launch.kernel(ir);
    let container = if let AttrKind::SymbolRef(root, _) = path.kind(ir) { t.lookup(Attr::symbol(root)) } else { None };
    let Some((binary, top)) = container.and_then(|found| Some((found.op.cast::<BinaryOp>(found.ir)?, found.ir))) else {
        let remedy = "compile its module with --gpu-module-to-binary first";
        return Err(op.error(ir, format_args!("launches {}, which is in no 'gpu.binary'; {remedy}", path.display(ir))));
    };
    (handler(top, binary)?.launch)(launch, binary, top, t)
}

/// `text` if `holds`, for a part of an intrinsic's name.
fn when(holds: bool, text: &str) -> &str {
    if holds { text } else { "" }
}

/// The function that the attribute `entry` of `op` is on.
fn function_with(ir: &Body, op: Op, entry: NamedAttr, translated: Translated<'_, '_>) -> Result<Val> {
    match translated {
        Translated::Function(function) => Ok(function.as_value_ref()),
        _ => Err(op.error(ir, format_args!("has '{}', which belongs on an 'llvm.func'", entry.name.text(ir)))),
    }
}

fn wrong_value(ir: &Body, op: Op, entry: NamedAttr, needed: &str) -> Diagnostic {
    op.error(ir, format_args!("needs '{}' to be {needed}", entry.name.text(ir)))
}

impl Translator<'_, '_> {
    fn word(&self, number: i32) -> Val {
        self.int(32, number.into())
    }

    fn set_text_attribute(&self, function: Val, index: u32, key: &str, value: &str) {
        raw::add_attribute(function, index, raw::string_attribute(self.cx(), key.as_bytes(), value.as_bytes()));
    }

    /// The operands of `op`, and then its properties that are numbers.
    fn operands_and_numbers(&mut self, op: Op) -> Result<super::List> {
        let ir = self.ir;
        let mut all = self.get_all(op.operands(self.ir))?;
        for &number in op.props(ir).iter().flatten().filter(|prop| prop.as_int(ir).is_some()) {
            all.push(self.immediate(op, number)?);
        }
        Ok(all)
    }

    fn device_call(&mut self, op: Op, name: &str, arguments: &[Val], result: Ty) -> Result<Val> {
        self.check_placed(op)?;
        self.named_intrinsic(op, name.as_bytes(), arguments, result, &[])
    }

    /// Calls an intrinsic that gives what `op` does, and says of the call what `op` says of itself.
    fn device_op(&mut self, op: Op, name: &str, arguments: &[Val]) -> Result<Val> {
        let ir = self.ir;
        let result = self.result_or_void(op)?;
        let call = self.device_call(op, name, arguments, result)?;
        if let Some(range) = op.attr(ir, "range").and_then(|range| ConstantRange::of(ir, range)) {
            raw::add_call_attribute(call, raw::RESULT, self.range_attribute(op, range)?);
        }
        self.decorate(op, call)
    }

    /// Calls the function `name` of a run-time library.
    fn library_call(&mut self, user: Op, name: &str, result: Ty, arguments: &[Val]) -> Result<Val> {
        let params: Vec<Ty> = arguments.iter().map(|&argument| raw::type_of(argument)).collect();
        let ty = raw::function_type(result, &params, false);
        Ok(raw::call(self.b(), ty, self.raw_function(user, name, ty)?.as_value_ref(), arguments, &[]))
    }
}
