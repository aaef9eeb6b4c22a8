//! From a module to an object file for the host.

use std::sync::Once;

use inkwell::OptimizationLevel;
use inkwell::context::Context;
use inkwell::intrinsics::Intrinsic;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{CodeModel, FileType, InitializationConfig, RelocMode, Target, TargetMachine};
use inkwell::values::BasicValue;

use super::{Error, Program, ResultType, driver};
use crate::contain::contain;

/// The prefixes, after `llvm.`, of the intrinsics that belong to one kind of processor.
const TARGET_PREFIXES: &[&str] = &[
    "aarch64",
    "amdgcn",
    "arm",
    "bpf",
    "dx",
    "hexagon",
    "loongarch",
    "mips",
    "nvvm",
    "ppc",
    "r600",
    "riscv",
    "s390",
    "spv",
    "ve",
    "wasm",
    "x86",
    "xcore",
];
const HOST_PREFIX: &str = if cfg!(target_arch = "aarch64") { "aarch64" } else { "x86" };

/// How hard LLVM optimises. Higher levels compile for longer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum OptLevel {
    /// No optimisation, and the quickest code generator.
    #[default]
    O0,
    /// Simple optimisations.
    O1,
    /// Most optimisations, with vectorisation.
    O2,
    /// All optimisations.
    O3,
}

impl Program {
    /// Compiles a copy of `module` for this machine's processor, whatever target the module names.
    ///
    /// The function `entry` may have any linkage. It takes no arguments and returns a [`ResultType`].
    pub fn compile(module: &Module<'_>, entry: &str, level: OptLevel) -> Result<Self, Error> {
        module.verify().map_err(|message| Error::InvalidModule(message.to_string().trim_end().to_owned()))?;
        let result_type = entry_point_result(module, entry)?;
        check_supported(module)?;
        let (bitcode, entry) = (module.write_bitcode_to_memory().as_slice().to_vec(), entry.to_owned());
        let object = contain(move |context| generate(context, &bitcode, &entry, level));
        Ok(Program { object: object.flatten().map_err(Error::CodeGeneration)?, result_type })
    }
}

fn entry_point_result(module: &Module<'_>, entry: &str) -> Result<ResultType, Error> {
    let function = module
        .get_functions()
        .find(|function| function.get_name().to_bytes() == entry.as_bytes() && function.count_basic_blocks() > 0)
        .filter(|_| !entry.is_empty())
        .ok_or_else(|| Error::NoEntryPoint(entry.to_owned()))?;
    ResultType::of_entry_point(function.get_type()).ok_or_else(|| Error::EntryPointType {
        name: entry.to_owned(),
        found: function.get_type().print_to_string().to_string(),
    })
}

/// Refuses by name what LLVM would crash on, or refuse with a message about its own internals.
fn check_supported(module: &Module<'_>) -> Result<(), Error> {
    let mut unavailable: Vec<String> = module
        .get_functions()
        .filter(|function| function.as_global_value().as_pointer_value().get_first_use().is_some())
        .map(|function| function.get_name().to_string_lossy().into_owned())
        .filter(|name| is_unavailable_intrinsic(name))
        .collect();
    if !unavailable.is_empty() {
        unavailable.sort_unstable();
        return Err(Error::UnavailableIntrinsics(unavailable));
    }
    match module.get_globals().find(|global| global.is_thread_local()) {
        Some(global) => Err(Error::ThreadLocal(global.get_name().to_string_lossy().into_owned())),
        None => Ok(()),
    }
}

fn is_unavailable_intrinsic(name: &str) -> bool {
    let Some(rest) = name.strip_prefix("llvm.") else { return false };
    let prefix = rest.split_once('.').map_or(rest, |(prefix, _)| prefix);
    (prefix != HOST_PREFIX && TARGET_PREFIXES.contains(&prefix)) || Intrinsic::find(name).is_none()
}

fn generate(context: &Context, bitcode: &[u8], entry: &str, level: OptLevel) -> Result<Vec<u8>, String> {
    let (pipeline, codegen_level) = match level {
        OptLevel::O0 => ("default<O0>", OptimizationLevel::None),
        OptLevel::O1 => ("default<O1>", OptimizationLevel::Less),
        OptLevel::O2 => ("default<O2>", OptimizationLevel::Default),
        OptLevel::O3 => ("default<O3>", OptimizationLevel::Aggressive),
    };
    let machine = host_machine(codegen_level)?;
    let buffer = MemoryBuffer::create_from_memory_range(bitcode, "program");
    let module = Module::parse_bitcode_from_buffer(&buffer, context).map_err(|message| message.to_string())?;
    module.set_triple(&machine.get_triple());
    module.set_data_layout(&machine.get_target_data().get_data_layout());
    driver::add(&module, entry)?;

    let options = PassBuilderOptions::create();
    options.set_loop_vectorization(level >= OptLevel::O2);
    options.set_loop_slp_vectorization(level >= OptLevel::O2);
    module.run_passes(pipeline, &machine, options).map_err(|message| message.to_string())?;
    let object = machine.write_to_memory_buffer(&module, FileType::Object).map_err(|message| message.to_string())?;
    Ok(object.as_slice().to_vec())
}

/// Registers the host's target alone, so that a program pays for no other at start-up.
fn host_machine(level: OptimizationLevel) -> Result<TargetMachine, String> {
    static INITIALIZE: Once = Once::new();
    INITIALIZE.call_once(|| {
        #[cfg(target_arch = "x86_64")]
        Target::initialize_x86(&InitializationConfig::default());
        #[cfg(target_arch = "aarch64")]
        Target::initialize_aarch64(&InitializationConfig::default());
    });
    let triple = TargetMachine::get_default_triple();
    let (cpu, features) = (TargetMachine::get_host_cpu_name(), TargetMachine::get_host_cpu_features());
    Target::from_triple(&triple)
        .map_err(|message| message.to_string())?
        .create_target_machine(
            &triple,
            &cpu.to_string(),
            &features.to_string(),
            level,
            RelocMode::PIC,
            CodeModel::Default,
        )
        .ok_or_else(|| format!("LLVM has no code generator for {triple}"))
}
