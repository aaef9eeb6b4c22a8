//! `#nvvm.target`: PTX, and the cubins and fatbins that NVIDIA's tools make of it.

use std::path::{Path, PathBuf};

use inkwell::AddressSpace;
use inkwell::module::{FlagBehavior, Linkage, Module as LlvmModule};
use inkwell::types::AnyTypeEnum;
use inkwell::values::AsValueRef;
use tessir_engine::interned::NamedAttr;
use tessir_engine::*;
use tessir_gpu_dialects::gpu::{Object, ObjectFormat, Serialization};
use tessir_llvm_dialects::nvvm::{self, Target};

use super::link::Linker;
use super::ptx_version::Version;
use super::tools::{self, Workshop};
use super::{Job, Settings, Vendor, has_flag, ptx_names};
use crate::native::Format;
use crate::translate::{PTX_KERNEL, raw};

static NVIDIA: Vendor = Vendor {
    dialect: &nvvm::DIALECT,
    processors: &["nvptx64", "nvptx"],
    kernel_convention: PTX_KERNEL,
    advice: "name a later chip, and no version of PTX in the target's `features`",
};

const INSTALL: &str = "install the CUDA toolkit, or name its folder with CUDA_HOME or the option `toolkit`";
const PTX: &str = "module.ptx";
const CUBIN: &str = "module.cubin";
const FATBIN: &str = "module.fatbin";

pub(super) fn compile(request: &Serialization<'_>) -> Result<Object> {
    let ir = request.scope;
    let options = request.options;
    let target = Target::of(ir, request.target).ok_or_else(|| request.module.error(ir, "needs an #nvvm.target"))?;
    let level = target.level;
    let features = target.features.text(ir);
    let job = job(request, target, &features);
    let code = generate_with_version(request, target)?;
    Ok(match options.format {
        ObjectFormat::Offload => job.object(options.format, &code, Vec::new()),
        // The driver optimises PTX when it loads it.
        ObjectFormat::Assembly => {
            job.object(options.format, &code, vec![NamedAttr::new(ir, "O", i32::make(ir, level))])
        }
        format => {
            job.object(format, &assemble(request, target, &code).map_err(|reason| job.failure(reason))?, Vec::new())
        }
    })
}

fn job<'a>(request: &'a Serialization<'a>, target: Target, features: &'a str) -> Job<'a> {
    let Target { level, triple, chip, link, .. } = target;
    Job { request, vendor: &NVIDIA, settings: Settings { level, triple, chip, features, link } }
}

/// Generates code in the version of PTX that the target names, or else in the oldest that will do.
fn generate_with_version(request: &Serialization<'_>, target: Target) -> Result<Vec<u8>> {
    let ir = request.scope;
    let features = target.features.text(ir);
    let assembly = Version::of_assembly(request.module.body(ir));
    if let Some(named) = Version::named_in(&features) {
        return match assembly {
            Some((needed, body, op)) if needed > named => Err(op.error(
                body,
                format_args!("needs PTX {needed}, but the target's `features` ask for {named}; leave the version out"),
            )),
            _ => generate(request, target, &features),
        };
    }
    let in_version = |version: Version| generate(request, target, &format!("{},{features}", version.feature()));
    let for_chip = Version::of_chip(&target.chip.text(ir));
    let oldest = assembly.map_or(for_chip, |(needed, ..)| needed.max(for_chip));
    in_version(oldest).or_else(|_| {
        // Only the code generator knows which version an intrinsic needs.
        let latest = in_version(Version::LATEST)?;
        Ok(oldest.later().find_map(|version| in_version(version).ok()).unwrap_or(latest))
    })
}

fn generate(request: &Serialization<'_>, target: Target, features: &str) -> Result<Vec<u8>> {
    let options = request.options;
    let toolkit = options.toolkit.clone();
    let flushes = ["ftz", "fast"].iter().any(|flag| has_flag(request.scope, target.flags, flag));
    let format = if options.format == ObjectFormat::Offload { Format::Bitcode } else { Format::Assembly };
    job(request, target, features).generate(format, move |linker| {
        link_libdevice(linker, toolkit.as_deref(), flushes)?;
        declare_dynamic_memory(linker.module);
        linker.rename_exports(ptx_names::rename_symbols)
    })
}

/// Shared memory of no size is how modules ask for the memory of the launch. PTX gives that only to a declaration, and
/// would lay a definition over the static shared memory.
fn declare_dynamic_memory(module: &LlvmModule<'_>) {
    const SHARED: u16 = 3;
    for global in module.get_globals() {
        let is_shared = global.as_pointer_value().get_type().get_address_space() == AddressSpace::from(SHARED);
        let is_empty = matches!(global.get_value_type(), AnyTypeEnum::ArrayType(array) if array.is_empty());
        if is_shared && is_empty {
            raw::set_initializer(global.as_value_ref(), std::ptr::null_mut());
            global.set_linkage(Linkage::External);
        }
    }
}

/// Where the toolkit may be. A given folder is the only one.
fn roots(toolkit: Option<&Path>) -> Vec<PathBuf> {
    let around_ptxas = || Some(tools::on_path("ptxas")?.canonicalize().ok()?.parent()?.parent()?.to_owned());
    toolkit.map(|given| vec![given.to_owned()]).unwrap_or_else(|| {
        let named = tools::named_by(&["CUDA_ROOT", "CUDA_HOME", "CUDA_PATH"]);
        named
            .chain(around_ptxas())
            .chain(["/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"].map(PathBuf::from))
            .collect()
    })
}

fn libdevice_places(toolkit: Option<&Path>) -> Vec<PathBuf> {
    tools::under(&roots(toolkit), &["nvvm/libdevice/libdevice.10.bc"])
}

/// Whether NVIDIA's library of maths is where `#nvvm.target` looks for it by default.
pub fn has_libdevice() -> bool {
    libdevice_places(None).iter().any(|path| path.is_file())
}

fn link_libdevice(linker: &mut Linker<'_, '_>, toolkit: Option<&Path>, flushes: bool) -> Result<(), String> {
    linker.add_vendor_library("__nv_", || libdevice_places(toolkit), INSTALL)?;
    const FLUSH: &str = "nvvm-reflect-ftz";
    if flushes && linker.module.get_flag(FLUSH).is_none() {
        let one = linker.module.get_context().i32_type().const_int(1, false);
        linker.module.add_basic_value_flag(FLUSH, FlagBehavior::Override, one);
    }
    Ok(())
}

/// A cubin, or a fatbin that has the cubin and the PTX.
fn assemble(request: &Serialization<'_>, target: Target, ptx: &[u8]) -> Result<Vec<u8>, String> {
    let ir = request.scope;
    let options = request.options;
    let chip = target.chip.text(request.scope);
    let find = |name: &str, formats: &str| {
        let candidates = tools::under(&roots(options.toolkit.as_deref()), &[&format!("bin/{name}")]);
        tools::find(&candidates, &[name], &format!("{INSTALL}, or ask for the format {formats}"))
    };
    let ptxas = find("ptxas", "isa, which the driver compiles")?;
    let bundler = (options.format == ObjectFormat::Fatbin).then(|| find("fatbinary", "bin or isa")).transpose()?;
    let mut arguments =
        ["-arch", &chip, PTX, "-o", CUBIN, "--opt-level", &target.level.to_string()].map(String::from).to_vec();
    arguments.extend(tools::split(&options.tool_options)?);
    if let Some(own) = target.flags.and_then(|flags| flags.get(ir, "ptxas-cmd-options")) {
        for words in own.as_array(ir).unwrap_or(&[own]) {
            arguments
                .extend(tools::split(&words.as_string(ir).ok_or("`ptxas-cmd-options` must be strings")?.text(ir))?);
        }
    }
    let workshop = Workshop::with(PTX, ptx)?;
    let cubin = workshop.run(&ptxas, &arguments, CUBIN)?;
    let Some(bundler) = bundler else { return Ok(cubin) };
    let image = |kind, file| format!("--image3=kind={kind},sm={},file={file}", chip.trim_start_matches("sm_"));
    let arguments = ["-64".into(), image("elf", CUBIN), image("ptx", PTX), "--create".into(), FATBIN.into()];
    workshop.run(&bundler, &arguments, FATBIN)
}
