//! The GPU targets: from a `gpu.module` to bitcode, assembly code or a vendor's binary.
//!
//! A job translates its module in an LLVM context of its own, and then links, optimises and generates code inside
//! `contain`. Jobs share nothing, so the bytes do not depend on threads.

mod amd;
mod link;
mod nvidia;
pub(crate) mod ptx_names;
mod ptx_version;
pub(crate) mod tools;

use std::path::PathBuf;

use inkwell::context::Context as LlvmContext;
use inkwell::module::Module as LlvmModule;
use tessir_engine::interned::NamedAttr;
use tessir_engine::*;
use tessir_gpu_dialects::gpu::{self, Object, ObjectFormat, Serialization};
use tessir_llvm_dialects::llvm::{self, TranslatesToLlvmIr};
use tessir_llvm_dialects::{nvvm, rocdl};

pub use self::nvidia::has_libdevice;
use crate::contain::contain;
use crate::jit::{OptLevel, unavailable_intrinsics};
use crate::native::{Format, Machine};
use crate::translate::{AMD_KERNEL, PTX_KERNEL};
use crate::translate_op;

/// A registry of the extensions `nvvm-target` and `rocdl-target`, which compile a `gpu.module` for `#nvvm.target` and
/// `#rocdl.target`. They need [`gpu_translations`](crate::gpu_translations) when they run.
pub fn gpu_targets() -> Registry {
    let nvidia = Extension::new(nvvm::TARGET_EXTENSION).needs(&[&nvvm::DIALECT]).run(|changes| {
        changes.attach(nvvm::TARGET, gpu::Target(nvidia::compile));
        Ok(())
    });
    let amd = Extension::new(rocdl::TARGET_EXTENSION).needs(&[&rocdl::DIALECT]).run(|changes| {
        changes.attach(rocdl::TARGET, gpu::Target(amd::compile));
        Ok(())
    });
    Registry::new().add_extension(nvidia).add_extension(amd).clone()
}

/// What differs between the vendors until the code is generated.
struct Vendor {
    dialect: &'static DialectDef,
    /// The first parts of its triples.
    processors: &'static [&'static str],
    kernel_convention: u32,
    /// What to try when the code generator lacks an instruction.
    advice: &'static str,
}

/// What the targets of both vendors say.
struct Settings<'a> {
    level: i32,
    triple: Ident,
    chip: Ident,
    features: &'a str,
    link: Option<Attr>,
}

/// One module and one target.
struct Job<'a> {
    request: &'a Serialization<'a>,
    vendor: &'static Vendor,
    settings: Settings<'a>,
}

fn has_flag(cx: &Context, flags: Option<Attr>, name: &str) -> bool {
    flags.and_then(|flags| flags.get(cx, name)).is_some_and(|value| value.as_bool() != Some(false))
}

impl Job<'_> {
    fn failure(&self, reason: impl std::fmt::Display) -> Diagnostic {
        let ir = self.request.scope;
        self.request.module.error(ir, format_args!("cannot be compiled for {}: {reason}", self.settings.chip.text(ir)))
    }

    fn machine(&self) -> Result<Machine> {
        let ir = self.request.scope;
        let Settings { level, triple, chip, features, .. } = &self.settings;
        let triple = triple.text(ir);
        let processors = self.vendor.processors;
        if !triple.split('-').next().is_some_and(|processor| processors.contains(&processor)) {
            return Err(self.failure(format_args!("the triple '{triple}' must start with {}", processors.join(" or "))));
        }
        let level = [OptLevel::O0, OptLevel::O1, OptLevel::O2, OptLevel::O3][(*level).clamp(0, 3) as usize];
        Machine::new(&triple, &chip.text(ir), features, level).map_err(|unknown| self.failure(unknown))
    }

    /// The module as bitcode.
    fn translate(&self, machine: &Machine) -> Result<Vec<u8>> {
        let Serialization { scope, module, resources, .. } = *self.request;
        let layout = machine.layout().map_err(|reason| self.failure(reason))?;
        let context = LlvmContext::create();
        let translated = translate_op(scope, *module, resources, Some(&layout), &context)?;
        let foreign = unavailable_intrinsics(&translated, &self.settings.triple.text(scope));
        if !foreign.is_empty() {
            let remedy = "lower a module for one vendor, and give it only that vendor's targets";
            return Err(self.failure(format_args!("it has no intrinsic {}; {remedy}", foreign.join(", "))));
        }
        // A kernel that uses nothing of either vendor can be compiled for both.
        let is_kernel = |convention| [PTX_KERNEL, AMD_KERNEL].contains(&convention);
        for kernel in translated.get_functions().filter(|function| is_kernel(function.get_call_conventions())) {
            kernel.set_call_conventions(self.vendor.kernel_convention);
        }
        Ok(crate::native::bitcode_of(&translated))
    }

    /// Translates the module, links the user's files, lets `finish` link the vendor's, and generates `format`.
    fn generate(
        &self,
        format: Format,
        finish: impl for<'ctx> FnOnce(&mut link::Linker<'_, 'ctx>) -> Result<(), String> + Send + 'static,
    ) -> Result<Vec<u8>> {
        let Serialization { scope, options, .. } = *self.request;
        for dialect in [&llvm::DIALECT, self.vendor.dialect] {
            if let Err(promise) = scope.view().promised_interface::<TranslatesToLlvmIr>(dialect) {
                return Err(self.failure(format_args!("{promise}; `gpu_translations()` has all that GPU code needs")));
            }
        }
        let machine = self.machine()?;
        let bitcode = self.translate(&machine)?;
        let listed = self.settings.link.and_then(|link| link.as_array(scope)).unwrap_or_default();
        let listed = listed.iter().filter_map(|path| Some(PathBuf::from(&*path.as_string(scope)?.text(scope))));
        let files: Vec<PathBuf> = options.link.iter().cloned().chain(listed).collect();
        let generated = contain(move |context| {
            machine.generate(context, &bitcode, format, |module: &LlvmModule<'_>| {
                let mut linker = link::Linker::new(module);
                linker.add_files(&files)?;
                finish(&mut linker).map(|()| linker.hide_imports())
            })
        });
        generated.map_err(|reason| match reason.strip_prefix("Cannot select: ") {
            Some(node) => {
                self.failure(format_args!("it has no instruction for {}; {}", describe(node), self.vendor.advice))
            }
            None => self.failure(reason),
        })
    }

    /// The object, with the properties `properties` and the section that was asked for.
    fn object(&self, format: ObjectFormat, bytes: &[u8], mut properties: Vec<NamedAttr>) -> Object {
        let Serialization { scope, target, options, .. } = *self.request;
        properties
            .extend(options.section.iter().map(|name| NamedAttr::new(scope, "section", Attr::string(scope, name))));
        let mut object = Object::new(scope, target, format, bytes);
        object.properties = (!properties.is_empty()).then(|| Attr::dict(scope, &properties));
        object
    }
}

/// The intrinsic or the operation in LLVM's dump of a node. The rest has addresses, which change from run to run.
fn describe(node: &str) -> &str {
    let line = node.lines().next().unwrap_or_default();
    let operation = line.split_once(" = ").map_or(line, |(_, operation)| operation).trim_start_matches("intrinsic %");
    operation.split([' ', '<']).next().unwrap_or_default()
}
