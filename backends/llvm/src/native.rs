//! Bitcode, assembly code and object files for a named processor.

use std::ffi::CString;
use std::sync::Once;

use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module as LlvmModule;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{CodeModel, FileType, InitializationConfig, RelocMode, Target, TargetMachine, TargetTriple};
use tessir_engine::{Diagnostic, Module, Scope};

use crate::contain::contain;
use crate::jit::OptLevel;
use crate::translate::raw;
use crate::{TargetLayout, translate_op};

/// What [`Machine::compile`] writes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Format {
    /// The text of LLVM IR.
    Text,
    /// LLVM's bitcode.
    Bitcode,
    /// The processor's assembly code.
    Assembly,
    /// A position-independent object file.
    Object,
}

/// Why there is no such machine.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum UnknownMachine {
    /// The triple names no processor that Tessir has a code generator for.
    #[error(
        "there is no code generator for the triple '{0}'; there is one for this machine's processor, nvptx64 and amdgcn"
    )]
    Triple(String),
    /// The triple has no such CPU.
    #[error("'{0}' is not a CPU of '{1}'; `llc -mtriple={1} -mcpu=help` lists them")]
    Cpu(String, String),
    /// The triple has no such feature, or it has no sign.
    #[error("'{0}' is not a + or - before a feature of '{1}'; `llc -mtriple={1} -mattr=help` lists them")]
    Feature(String, String),
}

/// A processor that LLVM generates code for, and how hard it optimises.
#[derive(Clone, Debug)]
pub struct Machine {
    triple: String,
    cpu: String,
    features: String,
    level: OptLevel,
    /// What runs in place of the level's passes.
    passes: Option<&'static str>,
}

/// Registers the target of `triple` alone, so that a program pays for no other.
fn find_target(triple: &str) -> Option<Target> {
    static HOST: Once = Once::new();
    static NVIDIA: Once = Once::new();
    static AMD: Once = Once::new();
    let all = InitializationConfig::default();
    match triple.split('-').next()? {
        "nvptx" | "nvptx64" => NVIDIA.call_once(|| Target::initialize_nvptx(&all)),
        "amdgcn" => AMD.call_once(|| Target::initialize_amd_gpu(&all)),
        "r600" => return None,
        _ => HOST.call_once(|| {
            #[cfg(target_arch = "x86_64")]
            Target::initialize_x86(&all);
            #[cfg(target_arch = "aarch64")]
            Target::initialize_aarch64(&all);
        }),
    }
    Target::from_triple(&TargetTriple::create(triple)).ok()
}

/// The bitcode of `module`.
pub fn bitcode_of(module: &LlvmModule<'_>) -> Vec<u8> {
    crate::stack::with_room(|| module.write_bitcode_to_memory().as_slice().to_vec())
}

impl Machine {
    /// The machine that this program runs on.
    pub fn host(level: OptLevel) -> Self {
        let cpu = TargetMachine::get_host_cpu_name().to_string();
        let features = TargetMachine::get_host_cpu_features().to_string();
        Self {
            triple: TargetMachine::get_default_triple().as_str().to_string_lossy().into_owned(),
            cpu,
            features,
            level,
            passes: None,
        }
    }

    pub(crate) fn with_level(self, level: OptLevel) -> Self {
        Self { level, ..self }
    }

    /// How hard LLVM optimises.
    pub fn level(&self) -> OptLevel {
        self.level
    }

    /// LLVM's names of the triple and the CPU.
    pub fn names(&self) -> (&str, &str) {
        (&self.triple, &self.cpu)
    }

    /// Whether the processor has `feature`, such as `avx2`. A feature that its triple lacks is absent.
    pub fn has_feature(&self, feature: &str) -> bool {
        let texts = [&*self.triple, &self.cpu, &self.features, feature].map(CString::new);
        let (Some(target), [Ok(triple), Ok(cpu), Ok(features), Ok(feature)]) = (find_target(&self.triple), texts)
        else {
            return false;
        };
        raw::enables_feature(target.as_mut_ptr(), &triple, &cpu, &features, &feature)
    }

    pub(crate) fn with_passes(self, passes: &'static str) -> Self {
        Self { passes: Some(passes), ..self }
    }

    /// A machine by LLVM's names. An empty `triple` is this machine's. An empty `cpu` is the triple's most general, and
    /// `native` is this machine's. `features` is a list such as `+avx2,-fma`.
    ///
    /// # Errors
    /// If LLVM does not know one of them.
    pub fn new(triple: &str, cpu: &str, features: &str, level: OptLevel) -> Result<Self, UnknownMachine> {
        let host = Self::host(level);
        let (Ok(given), false) = (CString::new(triple), triple.contains(char::is_whitespace)) else {
            return Err(UnknownMachine::Triple(triple.into()));
        };
        let name = if triple.is_empty() {
            CString::new(host.triple).unwrap_or_default()
        } else {
            raw::normalized_triple(&given)
        };
        let triple = name.to_string_lossy().into_owned();
        let target =
            find_target(&triple).ok_or_else(|| UnknownMachine::Triple(given.to_string_lossy().into_owned()))?;
        let (cpu, implied) = if cpu == "native" { (host.cpu, host.features) } else { (cpu.to_owned(), String::new()) };
        if !cpu.is_empty() && !CString::new(&*cpu).is_ok_and(|cpu| raw::has_cpu(target.as_mut_ptr(), &name, &cpu)) {
            return Err(UnknownMachine::Cpu(cpu, triple));
        }
        let is_known = |feature: &str| {
            let bare = feature.strip_prefix(['+', '-']).and_then(|bare| CString::new(bare).ok());
            bare.is_some_and(|bare| raw::has_feature(target.as_mut_ptr(), &name, &bare))
        };
        if let Some(feature) = features.split(',').find(|feature| !feature.is_empty() && !is_known(feature)) {
            return Err(UnknownMachine::Feature(feature.into(), triple));
        }
        let features = [&*implied, features].into_iter().filter(|list| !list.is_empty()).collect::<Vec<_>>().join(",");
        Ok(Self { triple, cpu, features, level, passes: None })
    }

    /// LLVM's code generator. It can end the process on some combinations of triple and features, so any but the host's
    /// is first made inside `contain`.
    pub(crate) fn generator(&self) -> Result<TargetMachine, String> {
        let triple = TargetTriple::create(&self.triple);
        let level = self.level.for_generator();
        let make = |target: Target| {
            target.create_target_machine(&triple, &self.cpu, &self.features, level, RelocMode::PIC, CodeModel::Default)
        };
        find_target(&self.triple)
            .and_then(make)
            .ok_or_else(|| format!("LLVM has no code generator for {}", self.triple))
    }

    /// Registers the machine's target in this process.
    pub(crate) fn register(&self) {
        find_target(&self.triple);
    }

    pub(crate) fn layout(&self) -> Result<TargetLayout, String> {
        self.register();
        let host = Self::host(self.level);
        if (&self.triple, &self.cpu, &self.features) != (&host.triple, &host.cpu, &host.features) {
            contain(|_| self.generator().map(|_| Vec::new()))?;
        }
        self.generator().map(|generator| TargetLayout::of(&generator))
    }

    /// Translates `module`, which has been verified, under this machine's triple and data layout.
    ///
    /// # Errors
    /// As for [`translate`](crate::translate()).
    pub fn translate<'ctx>(&self, module: &Module, context: &'ctx Context) -> Result<LlvmModule<'ctx>, Diagnostic> {
        let layout = self.layout().map_err(|reason| self.failure(module, &reason))?;
        translate_op(&Scope::top(module.ir()), module.op(), module.resources(), Some(&layout), context)
    }

    /// Translates and optimises `module`, which has been verified, and returns the contents of a file.
    ///
    /// # Errors
    /// If it has no translation, or this machine cannot run it.
    pub fn compile(&self, module: &Module, format: Format) -> Result<Vec<u8>, Diagnostic> {
        let context = Context::create();
        let translated = self.translate(module, &context)?;
        let unavailable = crate::jit::unavailable_intrinsics(&translated, &self.triple);
        if !unavailable.is_empty() {
            return Err(self.failure(module, &format!("it has no intrinsic {}", unavailable.join(", "))));
        }
        let bitcode = bitcode_of(&translated);
        contain(|context| self.generate(context, &bitcode, format, |_| Ok(())))
            .map_err(|reason| self.failure(module, &reason))
    }

    fn failure(&self, module: &Module, reason: &str) -> Diagnostic {
        module.op().error(module.ir(), format_args!("cannot be compiled for {}: {reason}", self.triple))
    }

    /// Reads `bitcode`, lets `prepare` change it, and optimises it. It belongs inside `contain`.
    pub(crate) fn generate(
        &self,
        context: &Context,
        bitcode: &[u8],
        format: Format,
        prepare: impl FnOnce(&LlvmModule<'_>) -> Result<(), String>,
    ) -> Result<Vec<u8>, String> {
        let generator = self.generator()?;
        let buffer = MemoryBuffer::create_from_memory_range(bitcode, "LLVMDialectModule");
        let module = LlvmModule::parse_bitcode_from_buffer(&buffer, context).map_err(|message| message.to_string())?;
        module.set_triple(&generator.get_triple());
        module.set_data_layout(&generator.get_target_data().get_data_layout());
        prepare(&module)?;
        match self.passes {
            Some(passes) => {
                module
                    .run_passes(passes, &generator, PassBuilderOptions::create())
                    .map_err(|error| error.to_string())?;
            }
            None => self.level.optimise(&module, &generator)?,
        }
        let kind = match format {
            Format::Text => return Ok(module.print_to_string().to_bytes().to_vec()),
            Format::Bitcode => return Ok(module.write_bitcode_to_memory().as_slice().to_vec()),
            Format::Assembly => FileType::Assembly,
            Format::Object => FileType::Object,
        };
        crate::bf16::define_rounding(context, &module)?;
        Ok(generator.write_to_memory_buffer(&module, kind).map_err(|message| message.to_string())?.as_slice().to_vec())
    }
}
