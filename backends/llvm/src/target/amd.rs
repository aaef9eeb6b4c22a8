//! `#rocdl.target`: AMD's assembly code, and the code objects that `ld.lld` links.

use std::path::{Path, PathBuf};

use inkwell::module::{FlagBehavior, Linkage, Module as LlvmModule};
use inkwell::types::AnyTypeEnum;
use tessir_engine::*;
use tessir_gpu_dialects::gpu::{Object, ObjectFormat, Serialization, TargetOptions};
use tessir_llvm_dialects::rocdl::{self, Target};

use super::link::Linker;
use super::tools::{self, Workshop};
use super::{Job, Settings, Vendor, has_flag};
use crate::native::Format;
use crate::translate::AMD_KERNEL;

static AMD: Vendor = Vendor {
    dialect: &rocdl::DIALECT,
    processors: &["amdgcn"],
    kernel_convention: AMD_KERNEL,
    advice: "name a chip that has one",
};

const INSTALL: &str = "install ROCm's device libraries, or name ROCm's folder with ROCM_PATH or the option `toolkit`";
const ABI_FLAG: &str = "amdhsa_code_object_version";

pub(super) fn compile(request: &Serialization<'_>) -> Result<Object> {
    let ir = request.scope;
    let options = request.options;
    let target = Target::of(ir, request.target).ok_or_else(|| request.module.error(ir, "needs a #rocdl.target"))?;
    let Target { level, triple, chip, link, .. } = target;
    let features = target.features.text(ir);
    let job = Job { request, vendor: &AMD, settings: Settings { level, triple, chip, features: &features, link } };
    target.check(ir).map_err(|fault| job.failure(fault))?;
    let (format, generated) = match options.format {
        ObjectFormat::Offload => (options.format, Format::Bitcode),
        ObjectFormat::Assembly => (options.format, Format::Assembly),
        // As in MLIR, there is no bundle for AMD.
        _ => (ObjectFormat::Binary, Format::Object),
    };
    let toolkit = options.toolkit.clone();
    let abi = target.abi.text(ir).parse().unwrap_or_default();
    let isa = isa_version(&chip.text(ir)).unwrap_or(0);
    let controls = controls(ir, target, isa, abi);
    let mut code = job.generate(generated, move |linker| {
        check_barriers(linker.module, isa)?;
        link_libraries(linker, toolkit.as_deref(), abi, &controls)
    })?;
    if format == ObjectFormat::Binary {
        code = link_object(options, &code).map_err(|reason| job.failure(reason))?;
    }
    Ok(job.object(format, &code, Vec::new()))
}

/// Where ROCm may be. A given folder is the only one.
fn roots(toolkit: Option<&Path>) -> Vec<PathBuf> {
    toolkit.map(|given| vec![given.to_owned()]).unwrap_or_else(|| {
        let system = ["/opt/rocm".into(), format!("/usr/lib/{}-linux-gnu", std::env::consts::ARCH).into()];
        tools::named_by(&["ROCM_PATH", "ROCM_ROOT", "ROCM_HOME"]).chain(system).collect()
    })
}

/// The chip as ROCm numbers it: 9010 for gfx90a, and 10300 for gfx1030 and gfx10-3-generic.
fn isa_version(chip: &str) -> Option<u64> {
    let digits = chip.strip_prefix("gfx")?;
    let (major, minor, stepping) = match digits.strip_suffix("-generic") {
        Some(family) => family.split_once('-').map_or((family, "0", "0"), |(major, minor)| (major, minor, "0")),
        None => {
            let (major, rest) = digits.split_at_checked(digits.len().checked_sub(2)?)?;
            (major, rest.get(..1)?, rest.get(1..)?)
        }
    };
    let [minor, stepping] = [minor, stepping].map(|digit| u64::from_str_radix(digit, 16).ok());
    major.parse::<u64>().ok()?.checked_mul(1000)?.checked_add(minor?.checked_mul(100)?)?.checked_add(stepping?)
}

/// The constants through which ROCm's libraries learn of the chip and of the rules for floats.
fn controls(cx: &Context, target: Target, isa: u64, abi: u64) -> [(&'static str, u64); 8] {
    let flag = |name| has_flag(cx, target.flags, name);
    let is_wide = isa < 10_000 || target.features.text(cx).split(',').any(|feature| feature == "+wavefrontsize64");
    [
        ("__oclc_finite_only_opt", (flag("finite_only") || flag("fast")).into()),
        ("__oclc_daz_opt", (flag("daz") || flag("fast")).into()),
        ("__oclc_unsafe_math_opt", (flag("unsafe_math") || flag("fast")).into()),
        ("__oclc_correctly_rounded_sqrt32", (!flag("unsafe_sqrt") && !flag("fast")).into()),
        ("__oclc_wavefrontsize64", is_wide.into()),
        ("__oclc_wavefrontsize_log2", if is_wide { 6 } else { 5 }),
        ("__oclc_ISA_version", isa),
        ("__oclc_ABI_version", abi),
    ]
}

/// LLVM selects the split barriers of gfx12 on any chip, and then cannot encode them.
fn check_barriers(module: &LlvmModule<'_>, isa: u64) -> Result<(), String> {
    const SPLIT: [&str; 3] =
        ["llvm.amdgcn.s.barrier.", "llvm.amdgcn.s.get.barrier.", "llvm.amdgcn.s.get.named.barrier."];
    let mut names = module.get_functions().map(|function| function.get_name().to_string_lossy().into_owned());
    match names.find(|name| isa < 12_000 && SPLIT.iter().any(|prefix| name.starts_with(prefix))) {
        Some(name) => Err(format!("it has no instruction for {name}; name gfx1200 or a later chip")),
        None => Ok(()),
    }
}

fn link_libraries(
    linker: &mut Linker<'_, '_>,
    toolkit: Option<&Path>,
    abi: u64,
    controls: &[(&str, u64)],
) -> Result<(), String> {
    if linker.missing().iter().any(|name| name.starts_with("__ockl_get_")) {
        linker.add("sizes.ll", include_bytes!("sizes.ll"))?;
    }
    // Each of the two calls the other.
    for library in ["ockl", "ocml", "ockl"] {
        let candidates = || tools::under(&roots(toolkit), &[&format!("amdgcn/bitcode/{library}.bc")]);
        linker.add_vendor_library(&format!("__{library}_"), candidates, INSTALL)?;
    }
    let module = linker.module;
    for &(name, value) in controls {
        if let Some(global) = module.get_global(name).filter(|global| global.is_declaration())
            && let AnyTypeEnum::IntType(ty) = global.get_value_type()
        {
            global.set_initializer(&ty.const_int(value, false));
            global.set_constant(true);
            global.set_linkage(Linkage::LinkOnceODR);
        }
    }
    if module.get_flag(ABI_FLAG).is_none() {
        module.add_basic_value_flag(
            ABI_FLAG,
            FlagBehavior::Error,
            module.get_context().i32_type().const_int(abi, false),
        );
    }
    Ok(())
}

fn link_object(options: &TargetOptions, object: &[u8]) -> Result<Vec<u8>, String> {
    const OBJECT: &str = "module.o";
    const LINKED: &str = "module.hsaco";
    let candidates = tools::under(&roots(options.toolkit.as_deref()), &["llvm/bin/ld.lld"]);
    let remedy = "install LLD (on Debian and Ubuntu: apt install lld-22), or ask for the format isa";
    let linker = tools::find(&candidates, &["ld.lld-22", "ld.lld"], remedy)?;
    let mut arguments = ["-shared", "--no-undefined", "--threads=1", OBJECT, "-o", LINKED].map(String::from).to_vec();
    arguments.extend(tools::split(&options.tool_options)?);
    Workshop::with(OBJECT, object)?.run(&linker, &arguments, LINKED)
}

#[cfg(test)]
mod tests {
    #[test]
    fn chips_are_numbered_as_in_rocm() {
        let chips = ["gfx900", "gfx90a", "gfx1030", "gfx9-4-generic", "gfx11-generic", "gfx", "tahiti"];
        assert_eq!(chips.map(|chip| super::isa_version(chip).unwrap_or(0)), [9000, 9010, 10300, 9400, 11000, 0, 0]);
    }
}
