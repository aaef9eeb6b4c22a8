//! From a module to an object file for the host.

use std::collections::HashSet;
use std::ffi::CString;
use std::panic::resume_unwind;

use inkwell::OptimizationLevel;
use inkwell::attributes::AttributeLoc;
use inkwell::intrinsics::Intrinsic;
use inkwell::module::{Linkage, Module};
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::TargetMachine;
use inkwell::values::{BasicValue, GlobalValue};

use super::libraries::Libraries;
use super::{Error, Program, ResultType, driver, parts};
use crate::contain::contain;
use crate::native::{Format, Machine, bitcode_of};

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

impl OptLevel {
    pub(crate) fn for_generator(self) -> OptimizationLevel {
        match self {
            Self::O0 => OptimizationLevel::None,
            Self::O1 => OptimizationLevel::Less,
            Self::O2 => OptimizationLevel::Default,
            Self::O3 => OptimizationLevel::Aggressive,
        }
    }

    pub(crate) fn optimise(self, module: &Module<'_>, generator: &TargetMachine) -> Result<(), String> {
        let options = PassBuilderOptions::create();
        options.set_loop_vectorization(self >= Self::O2);
        options.set_loop_slp_vectorization(self >= Self::O2);
        module.run_passes(&format!("default<{self:?}>"), generator, options).map_err(|message| message.to_string())
    }
}

impl Program {
    /// Compiles a copy of `module` for this machine's processor, whatever target the module names.
    ///
    /// The function `entry` may have any linkage. It takes no arguments and returns a [`ResultType`].
    pub fn compile(module: &Module<'_>, entry: &str, level: OptLevel) -> Result<Self, Error> {
        check_valid(module)?;
        let result_type = entry_point_result(module, entry)?;
        Ok(Program { objects: objects(module, level, |module| driver::add(module, entry))?, result_type })
    }
}

pub(super) fn check_valid(module: &Module<'_>) -> Result<(), Error> {
    crate::stack::with_room(|| module.verify())
        .map_err(|message| Error::InvalidModule(message.to_string().trim_end().to_owned()))
}

/// The object files for a copy of the valid `module`, which `prepare` changes first.
pub(super) fn objects(
    module: &Module<'_>,
    level: OptLevel,
    prepare: impl FnOnce(&Module<'_>) -> Result<(), String> + Sync,
) -> Result<Vec<Vec<u8>>, Error> {
    objects_for(module, &Machine::host(level), rayon::current_num_threads(), prepare)
}

/// As [`objects`], for a `machine` of the host's kind, with the kernels in at most `most_shares` files.
pub(super) fn objects_for(
    module: &Module<'_>,
    machine: &Machine,
    most_shares: usize,
    prepare: impl FnOnce(&Module<'_>) -> Result<(), String> + Sync,
) -> Result<Vec<Vec<u8>>, Error> {
    check_supported(module)?;
    // The linker needs the target too.
    machine.register();
    let bitcode = bitcode_of(module);
    let namesakes = namesakes(module);
    let main = || {
        let prepare = |copy: &Module<'_>| {
            parts::drop_kernels(copy, &parts::Share::new());
            prepare(copy)?;
            set_apart(copy, &namesakes);
            probe_stack(copy);
            Ok(())
        };
        contain(|context| machine.generate(context, &bitcode, Format::Object, prepare))
    };
    let shares = parts::shares(module, most_shares);
    let machine = machine.clone().with_level(OptLevel::O2).with_passes(parts::KERNEL_PASSES);
    let compile_share = |share: &parts::Share| {
        let prepare = |copy: &Module<'_>| {
            parts::keep_only(copy, share);
            set_apart(copy, &namesakes);
            Ok(())
        };
        contain(|context| machine.generate(context, &bitcode, Format::Object, prepare))
    };
    // Each part waits for a process of its own, so it takes a thread and no place in the pool.
    let objects = std::thread::scope(|scope| {
        let others: Vec<_> = shares.iter().map(|share| scope.spawn(|| compile_share(share))).collect();
        let others = others.into_iter().map(|other| other.join().unwrap_or_else(|panic| resume_unwind(panic)));
        std::iter::once(main()).chain(others).collect::<Result<_, _>>()
    });
    objects.map_err(Error::CodeGeneration)
}

pub(super) fn definitions<'ctx>(module: &Module<'ctx>) -> impl Iterator<Item = GlobalValue<'ctx>> {
    let symbols = module.get_functions().map(|function| function.as_global_value()).chain(module.get_globals());
    symbols.filter(|symbol| !symbol.is_declaration() && symbol.get_linkage() != Linkage::AvailableExternally)
}

/// The names that both `module` and the system's libraries define.
fn namesakes(module: &Module<'_>) -> HashSet<CString> {
    let libraries = Libraries::default();
    let names = definitions(module).map(|symbol| symbol.get_name().to_owned());
    names.filter(|name| libraries.find(name).is_some()).collect()
}

/// Renames the definitions of `namesakes`. Otherwise LLVM would take a program's own `exp` for the C library's, and
/// would call it to compute `llvm.exp`.
fn set_apart(module: &Module<'_>, namesakes: &HashSet<CString>) {
    for symbol in definitions(module).filter(|symbol| namesakes.contains(symbol.get_name())) {
        symbol.set_name(&format!("{}.own", symbol.get_name().to_string_lossy()));
    }
}

/// Has a large frame touch each of its pages, so that it cannot leap over the end of the stack into other memory.
fn probe_stack(module: &Module<'_>) {
    let probe = module.get_context().create_string_attribute("probe-stack", "inline-asm");
    for function in module.get_functions().filter(|function| function.count_basic_blocks() > 0) {
        function.add_attribute(AttributeLoc::Function, probe);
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
    let unavailable = unavailable_intrinsics(module, std::env::consts::ARCH);
    if !unavailable.is_empty() {
        return Err(Error::UnavailableIntrinsics(unavailable));
    }
    match module.get_globals().find(|global| global.is_thread_local()) {
        Some(global) => Err(Error::ThreadLocal(global.get_name().to_string_lossy().into_owned())),
        None => Ok(()),
    }
}

/// The names of the intrinsics that `module` uses and the processor of `triple` lacks, sorted.
pub(crate) fn unavailable_intrinsics(module: &Module<'_>, triple: &str) -> Vec<String> {
    let own = match triple.split('-').next().unwrap_or_default() {
        "nvptx" | "nvptx64" => "nvvm",
        "amdgcn" => "amdgcn",
        _ if cfg!(target_arch = "aarch64") => "aarch64",
        _ => "x86",
    };
    let is_unavailable = |name: &String| {
        let Some(rest) = name.strip_prefix("llvm.") else { return false };
        let prefix = rest.split_once('.').map_or(rest, |(prefix, _)| prefix);
        (prefix != own && TARGET_PREFIXES.contains(&prefix)) || Intrinsic::find(name).is_none()
    };
    let mut names: Vec<String> = module
        .get_functions()
        .filter(|function| function.as_global_value().as_pointer_value().get_first_use().is_some())
        .map(|function| function.get_name().to_string_lossy().into_owned())
        .filter(is_unavailable)
        .collect();
    names.sort_unstable();
    names
}
