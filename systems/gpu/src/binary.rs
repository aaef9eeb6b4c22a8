//! `--gpu-module-to-binary`.

use std::path::PathBuf;

use rayon::prelude::*;
use tessir_engine::pass::{OptionValue, PassOption};
use tessir_engine::*;
use tessir_gpu_dialects::gpu::{self, ObjectFormat, Serialization, Target, TargetOptions};

struct Format(ObjectFormat);

impl OptionValue for Format {
    fn parse(text: &str) -> Result<Self, String> {
        Ok(Self(match text {
            "llvm" | "offloading" => ObjectFormat::Offload,
            "isa" | "assembly" => ObjectFormat::Assembly,
            "bin" | "binary" => ObjectFormat::Binary,
            "fatbin" | "fatbinary" => ObjectFormat::Fatbin,
            _ => return Err("llvm, isa, bin or fatbin".into()),
        }))
    }
}

static FORMAT: PassOption<Format> = PassOption::new("format", "fatbin", "How far to compile: llvm, isa, bin or fatbin");
static TOOLKIT: PassOption<String> = PassOption::new("toolkit", "", "Where the vendor's toolkit is");
static LINK: PassOption<Vec<String>> = PassOption::new("l", "", "Bitcode files to link in");
static TOOL_OPTIONS: PassOption<String> = PassOption::new("opts", "", "A command line for the vendor's tools");
static SECTION: PassOption<String> =
    PassOption::new("section", "", "The section of the host's object file for the code");

/// Compiles each `gpu.module` for each of its targets, and puts a `gpu.binary` in its place.
pub static GPU_MODULE_TO_BINARY: PassDef =
    PassDef::new("gpu-module-to-binary", "Compile GPU modules for their targets", |pass| {
        let given = |option| Some(pass.option::<String>(option).clone()).filter(|text| !text.is_empty());
        let mut options = TargetOptions::default();
        options.format = pass.option(&FORMAT).0;
        options.toolkit = given(&TOOLKIT).map(PathBuf::from);
        options.section = given(&SECTION);
        options.tool_options = pass.option(&TOOL_OPTIONS).clone();
        options.link = pass.option(&LINK).iter().map(PathBuf::from).collect();
        modules_to_binaries(pass, &options)
    })
    .builds(&[&gpu::DIALECT])
    .options(&[&FORMAT, &TOOLKIT, &LINK, &TOOL_OPTIONS, &SECTION]);

/// Does what [`GPU_MODULE_TO_BINARY`] does, for the modules directly in the pass's op. All pairs of a module and a
/// target compile in parallel.
///
/// # Errors
/// The first in source order, and nothing has changed. A missing extension is reported before anything is compiled.
pub fn modules_to_binaries(pass: &mut PassContext<'_>, options: &TargetOptions) -> Result {
    let cx = pass.cx();
    let outer = pass.scope();
    let ir = pass.body();
    let modules: Vec<gpu::ModuleOp> =
        pass.op.regions(pass.ir).flat_map(|region| region.ops(ir)).filter_map(|op| op.cast(ir)).collect();
    let mut jobs = Vec::new();
    for &module in &modules {
        let missing = || {
            module.error(
                ir,
                "has no target; add one with --nvvm-attach-target, --rocdl-attach-target or --spirv-attach-target",
            )
        };
        for &target in module.targets(ir).ok_or_else(missing)? {
            jobs.push((module, target, Target::of(ir, *module, target)?));
        }
    }
    let scope = outer.enter(pass.op, ir);
    let resources = pass.resources();
    let compile = |&(module, target, serialize): &(_, _, Target)| {
        Ok(serialize.0(&Serialization::new(target, module, &scope, resources, options))?.attr(cx))
    };
    let objects: Vec<Result<Attr>> = jobs.par_iter().with_max_len(1).map(compile).collect();
    let mut objects = objects.into_iter().collect::<Result<Vec<_>>>()?.into_iter();
    drop(scope);
    drop(outer);
    for module in modules {
        let b = &mut Builder::before(cx, pass.body_mut(), *module);
        let own: Vec<Attr> = objects.by_ref().take(module.targets(b).map_or(0, <[Attr]>::len)).collect();
        let name = module.sym_name(b);
        let handler = module.offloading_handler(b).unwrap_or_else(|| gpu::select_object(cx, None));
        gpu::BinaryOp::build(b, name, &own).set_offloading_handler(b, Some(handler));
        b.erase(*module);
    }
    Ok(())
}
