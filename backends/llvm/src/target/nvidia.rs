//! `#nvvm.target`: PTX, and the cubins and fatbins that NVIDIA's tools make of it.

use std::path::{Path, PathBuf};

use inkwell::module::FlagBehavior;
use tessir_dialects::gpu::{Object, ObjectFormat, Serialization};
use tessir_dialects::nvvm::{self, Target};
use tessir_engine::*;

use super::link::Linker;
use super::tools::{self, Workshop};
use super::{Job, Settings, Vendor, has_flag};
use crate::native::Format;
use crate::translate::PTX_KERNEL;

static NVIDIA: Vendor = Vendor {
    dialect: &nvvm::DIALECT,
    processors: &["nvptx64", "nvptx"],
    kernel_convention: PTX_KERNEL,
    advice: "name a later chip, or a later version of PTX in the target's `features`, such as \"+ptx80\"",
};

const INSTALL: &str = "install the CUDA toolkit, or name its folder with CUDA_HOME or the option `toolkit`";
const PTX: &str = "module.ptx";
const CUBIN: &str = "module.cubin";
const FATBIN: &str = "module.fatbin";

pub(super) fn compile(request: &Serialization<'_>) -> Result<Object> {
    let (ir, options) = (request.scope, request.options);
    let target = Target::of(ir, request.target).ok_or_else(|| request.module.error(ir, "needs an #nvvm.target"))?;
    let Target { level, triple, chip, flags, link, .. } = target;
    let features = with_ptx_version(&chip.text(ir), &target.features.text(ir));
    let job = Job { request, vendor: &NVIDIA, settings: Settings { level, triple, chip, features: &features, link } };
    let (toolkit, flushes) = (options.toolkit.clone(), has_flag(ir, flags, "ftz") || has_flag(ir, flags, "fast"));
    let format = if options.format == ObjectFormat::Offload { Format::Bitcode } else { Format::Assembly };
    let code = job.generate(format, move |linker| link_libdevice(linker, toolkit.as_deref(), flushes))?;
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

/// LLVM takes the oldest PTX that has the chip, which before sm_70 lacks the shuffles and votes that kernels use.
fn with_ptx_version(chip: &str, features: &str) -> String {
    let is_old = chip.strip_prefix("sm_").and_then(|version| version.parse::<u32>().ok()).is_some_and(|own| own < 70);
    if is_old && !features.contains("ptx") { format!("+ptx60,{features}") } else { features.into() }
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

fn link_libdevice(linker: &mut Linker<'_, '_>, toolkit: Option<&Path>, flushes: bool) -> Result<(), String> {
    linker.add_vendor_library(
        "__nv_",
        || tools::under(&roots(toolkit), &["nvvm/libdevice/libdevice.10.bc"]),
        INSTALL,
    )?;
    const FLUSH: &str = "nvvm-reflect-ftz";
    if flushes && linker.module.get_flag(FLUSH).is_none() {
        let one = linker.module.get_context().i32_type().const_int(1, false);
        linker.module.add_basic_value_flag(FLUSH, FlagBehavior::Override, one);
    }
    Ok(())
}

/// A cubin, or a fatbin that has the cubin and the PTX.
fn assemble(request: &Serialization<'_>, target: Target, ptx: &[u8]) -> Result<Vec<u8>, String> {
    let (ir, options, chip) = (request.scope, request.options, target.chip.text(request.scope));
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
