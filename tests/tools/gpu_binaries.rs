//! `--gpu-module-to-binary` for NVIDIA and AMD, and a handler that a user's crate adds. NVIDIA's tools and both
//! vendors' libraries are stand-ins that the tests write.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tessir::dialects::gpu::{self, Object, ObjectFormat};
use tessir::llvm::TranslateOffloading;
use tessir::llvm::inkwell::context::Context as LlvmContext;
use tessir::passes::gpu::GPU_MODULE_TO_BINARY;
use tessir::*;
use tessir_tests::tool;

const NVIDIA: &str = "nvvm-attach-target{chip=sm_80},gpu.module(convert-gpu-to-nvvm,reconcile-unrealized-casts)";
const AMD: &str = "rocdl-attach-target{chip=gfx90a},gpu.module(convert-gpu-to-rocdl,reconcile-unrealized-casts)";

/// A kernel that reads all sizes, and stores what the op `compute` makes of `%x`.
fn kernel(name: &str, compute: &str) -> String {
    format!(
        "gpu.module @{name} {{ gpu.func @{name}(%data: memref<?xf32>) kernel {{
          %id = gpu.global_id x
          %blocks = gpu.grid_dim y
          %i = arith.addi %id, %blocks : index
          %x = memref.load %data[%i] : memref<?xf32>
          %y = {compute} : f32
          memref.store %y, %data[%i] : memref<?xf32>
          gpu.return
        }} }}\n"
    )
}

fn fma() -> String {
    kernel("scale", "math.fma %x, %x, %x")
}

/// Compiles with nothing on `PATH` but what is in `toolkit`.
fn compile(text: &str, lowering: &str, format: &str, toolkit: &Path) -> Result<Vec<Object>, String> {
    let options = format!("format={format} toolkit={}", toolkit.display());
    let mut opt = tool::tessir("tessir-opt");
    opt.arg(format!("--pass-pipeline=builtin.module({lowering},gpu-module-to-binary{{{options}}})"));
    let outcome = tool::run(opt.env("PATH", toolkit), text).unwrap();
    if !outcome.status.success() {
        assert_eq!(outcome.status.code(), Some(1), "{}", outcome.stderr);
        return Err(outcome.stderr);
    }
    let module = Module::parse(context(), &outcome.stdout).unwrap();
    let ir = module.body();
    let binaries = ir.walk().filter_map(|op| op.cast::<gpu::BinaryOp>(ir));
    Ok(binaries.flat_map(|binary| binary.objects(ir)).map(|&object| Object::of(ir, object).unwrap()).collect())
}

#[test]
fn complex_functions_call_the_vendors_library() {
    let kernel = "gpu.module @m { gpu.func @k(%data: memref<complex<f64>>) kernel {
        %z = memref.load %data[] : memref<complex<f64>>
        %exp = complex.exp %z : complex<f64>
        %log = complex.log %exp : complex<f64>
        %tanh = complex.tanh %log : complex<f64>
        memref.store %tanh, %data[] : memref<complex<f64>>
        gpu.return
    } }";
    for (lowering, functions) in [(NVIDIA, ["__nv_exp", "__nv_atan2"]), (AMD, ["__ocml_exp_f64", "__ocml_atan2_f64"])] {
        let pipeline = format!("--pass-pipeline=builtin.module({lowering})");
        let lowered = tool::output(tool::tessir("tessir-opt").arg(pipeline), kernel).unwrap();
        assert!(functions.iter().all(|name| lowered.contains(&format!("llvm.call @{name}("))), "{lowered}");
        assert!(["exp", "log", "sin", "cos", "tan"].iter().all(|name| !lowered.contains(&format!("intr.{name}"))));
    }
}

/// Threads append extensions, among them those of the targets themselves, while others compile for all three.
#[test]
fn appends_race_with_the_real_targets() {
    const SPIRV: &str = "spirv-attach-target{ver=v1.3 caps=Shader exts=SPV_KHR_storage_buffer_storage_class},\
        convert-gpu-to-spirv,spirv.module(spirv-lower-abi-attrs,spirv-update-vce)";
    let text = fma().replace(" kernel {", " kernel attributes {known_block_size = array<i32: 1, 1, 1>} {");
    let compile = |cx: &Context, lowering: &str| {
        let pipeline = format!("builtin.module({lowering},gpu-module-to-binary{{format=isa}})");
        let mut module = Module::parse(cx, &text).unwrap();
        let outcome = PassManager::new(Pipeline::parse(&pipeline, passes::PASSES).unwrap()).run(&mut module);
        outcome.map(|_| module.to_string()).map_err(|error| error.to_string())
    };
    let targets = [(NVIDIA, "`nvvm-target`"), (AMD, "`rocdl-target`"), (SPIRV, "`spirv-target`")];
    let expected = targets.map(|(lowering, _)| compile(&Context::new(&full_registry()), lowering).unwrap());
    let late = llvm::gpu_targets().add_extension(spirv::target_extension()).clone();
    for round in 0..4 {
        let cx = Context::new(all_dialects().append(&passes::all_extensions()).append(&llvm::gpu_translations()));
        let start = std::sync::Barrier::new(targets.len() + 1);
        std::thread::scope(|scope| {
            for (&(lowering, extension), expected) in targets.iter().zip(&expected) {
                let cx = &cx;
                let start = &start;
                scope.spawn(move || {
                    start.wait();
                    // Until the append has taken effect, the only thing that may go wrong is that it has not.
                    loop {
                        match compile(cx, lowering) {
                            Ok(found) => return assert_eq!(&found, expected),
                            Err(error) => assert!(error.contains(extension), "{error}"),
                        }
                    }
                });
            }
            start.wait();
            for number in 0..200 {
                if number == 40 * round {
                    cx.append(&late).unwrap();
                }
                cx.append(&Extension::new(format!("other-{number}")).needs(&[&gpu::DIALECT]).into()).unwrap();
            }
        });
    }
}

fn context() -> &'static Context {
    static CONTEXT: std::sync::LazyLock<Context> = std::sync::LazyLock::new(|| Context::new(&all_dialects()));
    &CONTEXT
}

fn code(objects: Result<Vec<Object>, String>) -> String {
    objects.unwrap()[0].bytes.text(context()).into_owned()
}

fn install(toolkit: &Path, path: &str, contents: &str) {
    let path = toolkit.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, contents).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

#[track_caller]
fn has_all(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} are not all in:\n{text}");
}

#[test]
fn sizes_and_fma_need_no_toolkit() {
    let empty = tempfile::tempdir().unwrap();
    let [ptx, amd] = [NVIDIA, AMD].map(|lowering| code(compile(&fma(), lowering, "isa", empty.path())));
    has_all(&ptx, &[".target sm_80", ".entry scale(", "%ntid.x", "%nctaid.y", "fma.rn.f32"]);
    has_all(&amd, &["amdgcn-amd-amdhsa--gfx90a", ".amdhsa_kernel scale", "v_fma"]);
    assert!(!ptx.contains(".extern") && !amd.contains("__ockl"));
    for lowering in [NVIDIA, AMD] {
        let object = compile(&fma(), lowering, "llvm", empty.path()).unwrap().remove(0);
        assert!(object.format == ObjectFormat::Offload && object.bytes.bytes(context()).starts_with(b"BC\xC0\xDE"));
    }
}

#[test]
fn linked_objects_are_the_same_on_any_number_of_threads() {
    let text: String = (0..6).map(|index| kernel(&format!("k{index}"), "math.fma %x, %x, %x")).collect();
    let pipeline =
        format!("--pass-pipeline=builtin.module({AMD},rocdl-attach-target{{chip=gfx1100}},gpu-module-to-binary)");
    let [serial, parallel] = ["--threads=1", "--threads=8"]
        .map(|threads| tool::output(tool::tessir("tessir-opt").args([&pipeline, threads]), &text).unwrap());
    assert!(serial == parallel);
    // The header of a shared object for AMD's GPUs.
    assert_eq!(serial.matches(r#"bin = "\7FELF\02\01\01@\04\00\00\00\00\00\00\00\03\00\E0\00"#).count(), 12);
}

#[test]
fn one_module_compiles_for_both_vendors() {
    let text = "gpu.module @m { llvm.func @k() attributes {nvvm.kernel} { llvm.return } }";
    let objects = compile(text, "nvvm-attach-target,rocdl-attach-target", "isa", Path::new("absent")).unwrap();
    has_all(&objects[0].bytes.text(context()), &[".version 6.0", ".entry k("]);
    has_all(&objects[1].bytes.text(context()), &[".amdhsa_kernel k"]);
}

#[test]
fn a_vendor_library_is_linked_or_named() {
    let nvidia = "define float @__nv_tanhf(float %x) { ret float 42.0 }\ndefine void @unused() { ret void }";
    let amd = "@__oclc_ISA_version = external addrspace(4) constant i32
        define float @__ocml_tanh_f32(float %x) {
          %chip = load i32, ptr addrspace(4) @__oclc_ISA_version
          %bits = bitcast i32 %chip to float
          ret float %bits
        }";
    for (lowering, function, path, library, constant) in [
        (NVIDIA, "'__nv_tanhf'", "nvvm/libdevice/libdevice.10.bc", nvidia, "1109917696"),
        (AMD, "'__ocml_tanh_f32'", "amdgcn/bitcode/ocml.bc", amd, "0x2332"),
    ] {
        let toolkit = tempfile::tempdir().unwrap();
        let attempt = || compile(&kernel("k", "math.tanh %x"), lowering, "isa", toolkit.path());
        has_all(&attempt().unwrap_err(), &[function, toolkit.path().join(path).to_str().unwrap()]);
        install(toolkit.path(), path, "nonsense");
        has_all(&attempt().unwrap_err(), &["is not LLVM bitcode", path]);
        install(toolkit.path(), path, "");
        has_all(&attempt().unwrap_err(), &[function, "lacks"]);
        install(toolkit.path(), path, library);
        let linked = code(attempt());
        assert!(linked.contains(constant) && !linked.contains("tanh") && !linked.contains("unused"), "{linked}");
    }
}

#[test]
fn linked_files_may_need_each_other_in_any_order() {
    let folder = tempfile::tempdir().unwrap();
    install(folder.path(), "inner.ll", "define i32 @inner() { ret i32 1234 }");
    install(
        folder.path(),
        "outer.ll",
        "declare i32 @inner()\ndefine i32 @outer() { %r = call i32 @inner()\nret i32 %r }",
    );
    let text = "gpu.module @m { llvm.func @outer() -> i32
      llvm.func @f() -> i32 { %0 = llvm.call @outer() : () -> i32 llvm.return %0 : i32 } }";
    let lowering = format!("nvvm-attach-target{{l={0}/inner.ll,{0}/outer.ll}}", folder.path().display());
    let ptx = code(compile(text, &lowering, "isa", folder.path()));
    assert!(ptx.contains("1234") && !ptx.contains(".extern"), "{ptx}");
}

#[test]
fn tools_are_run_or_named() {
    let toolkit = tempfile::tempdir().unwrap();
    let attempt = |lowering, format| compile(&fma(), lowering, format, toolkit.path());
    has_all(&attempt(AMD, "bin").unwrap_err(), &["ld.lld", "llvm/bin/ld.lld", "apt install lld-22"]);
    has_all(&attempt(NVIDIA, "bin").unwrap_err(), &["`ptxas` is neither on PATH nor in", "bin/ptxas", "format isa"]);
    install(toolkit.path(), "bin/ptxas", "#!/bin/sh\necho too many registers >&2; exit 3");
    has_all(&attempt(NVIDIA, "bin").unwrap_err(), &["exit status: 3", "too many registers"]);
    install(toolkit.path(), "bin/ptxas", "#!/bin/sh\ntest -s $3 && echo $* >$5");
    assert_eq!(code(attempt(NVIDIA, "bin opts=-v")), "-arch sm_80 module.ptx -o module.cubin --opt-level 2 -v\n");
    has_all(&attempt(NVIDIA, "fatbin").unwrap_err(), &["`fatbinary` is neither"]);
    install(toolkit.path(), "fatbinary", "#!/bin/sh\ntest -s module.cubin && echo $2 $3 >$5");
    let images = "--image3=kind=elf,sm=80,file=module.cubin --image3=kind=ptx,sm=80,file=module.ptx\n";
    assert_eq!(code(attempt(NVIDIA, "fatbin")), images);
}

#[test]
fn the_targets_without_the_translations_name_the_bundle() {
    let cx = Context::new(all_dialects().append(&llvm::gpu_targets()));
    let mut module = Module::parse(&cx, "gpu.module @m [#nvvm.target] {}").unwrap();
    let mut pipeline = Pipeline::on("builtin.module");
    pipeline.add(&GPU_MODULE_TO_BINARY);
    let error = PassManager::new(pipeline).run(&mut module).unwrap_err();
    has_all(error.message(), &["`llvm-to-llvm-ir`", "gpu_translations()"]);
}

#[test]
fn translating_needs_no_target() {
    let listed = tool::output(tool::tessir("tessir-translate").arg("--list-extensions"), "").unwrap();
    assert!(listed.contains("gpu-select-object-to-llvm-ir") && !listed.contains("-target"), "{listed}");
}

static DSP: DialectDef = DialectDef::new("dsp").attrs(&[&LOADER]);
static LOADER: AttrDef = AttrDef::new(&DSP, "dsp.loader", |p| Ok(Attr::dialect(p, &LOADER, &[])), |_, _| {})
    .implements(&[Implementation::of(&gpu::Offloading)]);

#[test]
fn a_crate_adds_a_handler() {
    let handler = TranslateOffloading {
        embed: |op, t| {
            t.module().add_global(t.context().i8_type(), None, &format!("image_{}", op.sym_name(t.ir()).text(t.ir())));
            Ok(())
        },
        launch: |op, binary, top, t| {
            let name = format!("start_{}", binary.sym_name(top).text(top));
            let start = t.declare_function(*op, &name, t.context().void_type().fn_type(&[], false))?;
            t.builder().build_call(start, &[], "").unwrap();
            Ok(())
        },
    };
    let text = r#"module attributes {gpu.container_module} {
      gpu.binary @b <#dsp.loader> [#gpu.object<#nvvm.target, "code">]
      llvm.func @f(%n: i64) {
        gpu.launch_func @b::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) : i64
        llvm.return
      } }"#;
    let translate = |registry: &Registry| {
        let module = Module::parse(&Context::new(registry), text).unwrap();
        llvm::translate(&module, &LlvmContext::create()).map(|module| module.to_string())
    };
    let mut registry = all_dialects();
    registry.add_dialect(&DSP).append(&llvm::gpu_translations());
    has_all(translate(&registry).unwrap_err().message(), &["#dsp.loader", "TranslateOffloading"]);
    registry.add_extension(Extension::new("dsp-loader").needs(&[&DSP]).run(move |changes| {
        changes.attach(&LOADER, handler);
        Ok(())
    }));
    has_all(&translate(&registry).unwrap(), &["@image_b = external global i8", "call void @start_b()"]);
}

#[test]
fn a_resource_is_compiled_into_the_module() {
    let text = r#"gpu.module @tables {
          llvm.mlir.global @weights(dense_resource<blob> : tensor<2xi32>) {addr_space = 1 : i32} : !llvm.array<2 x i32>
        }
        {-# dialect_resources: { builtin: { blob: "0x040000000700000009000000" } } #-}"#;
    let ptx = code(compile(text, NVIDIA, "isa", tempfile::tempdir().unwrap().path()));
    assert!(ptx.contains("weights[8] = {7, 0, 0, 0, 9"), "{ptx}");
}
