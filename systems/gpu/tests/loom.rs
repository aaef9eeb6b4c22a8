//! The interleavings of an append with the shipped `--gpu-module-to-binary`. Run them with `./x loom`.
#![cfg(tessir_loom)]

use tessir_engine::*;
use tessir_gpu_dialects::gpu;
use tessir_gpu_systems::GPU_MODULE_TO_BINARY;

static DSP: DialectDef =
    DialectDef::new("dsp").attrs(&[&TARGET]).promises(&[Promise::new::<gpu::Target>(Subject::Attr(&TARGET), "target")]);
static TARGET: AttrDef = AttrDef::new(&DSP, "dsp.target", |p| Ok(Attr::dialect(p, &TARGET, &[])), |_, _| {});

/// What the target needs besides, as a real one needs the translations of its dialects.
struct Encoding(&'static str);
interface!(Encoding);

fn compile(job: &gpu::Serialization<'_>) -> Result<gpu::Object> {
    let encoding = job.scope.view().interface::<Encoding>(&gpu::DIALECT).expect("it came in the same append");
    Ok(gpu::Object::new(job.scope, job.target, job.options.format, encoding.0.as_bytes()))
}

fn target_and_encoding() -> Registry {
    let target = Extension::new("target").needs(&[&DSP]).run(|changes| {
        changes.attach(&TARGET, gpu::Target(compile));
        Ok(())
    });
    let encoding = Extension::new("the-encoding").needs(&[&gpu::DIALECT]).run(|changes| {
        changes.attach(&gpu::DIALECT, Encoding("code"));
        Ok(())
    });
    Registry::new().add_extension(target).add_extension(encoding).clone()
}

/// Whether both modules became binaries. Otherwise neither did, and the error names the extension.
fn serialize(cx: &Context) -> bool {
    let mut module = Module::parse(cx, "gpu.module @a [#dsp.target] {} gpu.module @b [#dsp.target] {}").unwrap();
    let mut pipeline = Pipeline::on("builtin.module");
    pipeline.add(&GPU_MODULE_TO_BINARY);
    let outcome = PassManager::new(pipeline).run(&mut module);
    let objects = module.to_string().matches("\"code\"").count();
    match outcome {
        Ok(_) => assert_eq!(objects, 2),
        Err(ref error) => {
            assert!(objects == 0 && error.message().contains("`target`, which is not registered"), "{error}")
        }
    }
    outcome.is_ok()
}

/// The default stack of a `loom` thread is too small for a debug build.
fn spawn(work: impl FnOnce() + Send + 'static) -> loom::thread::JoinHandle<()> {
    loom::thread::Builder::new().stack_size(1 << 20).spawn(work).unwrap()
}

#[test]
fn loom_an_append_races_with_serializing_modules() {
    use std::sync::atomic::{AtomicBool, Ordering};
    static WAS_SEEN: [AtomicBool; 2] = [const { AtomicBool::new(false) }; 2];

    // Loom's threads all live on this one, which as a pool of one also does the parallel work itself.
    let _pool = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().unwrap();
    let mut model = loom::model::Builder::new();
    model.max_branches = 100_000;
    model.check(|| {
        let main = spawn(|| {
            let cx = Context::new(Registry::new().add_dialect(&gpu::DIALECT).add_dialect(&DSP));
            cx.load(&gpu::DIALECT).unwrap();
            cx.load(&DSP).unwrap();
            let shared = cx.clone();
            let appender = spawn(move || shared.append(&target_and_encoding()).unwrap());
            WAS_SEEN[usize::from(serialize(&cx))].store(true, Ordering::Relaxed);
            appender.join().unwrap();
            assert!(serialize(&cx));
        });
        main.join().unwrap();
    });
    assert!(WAS_SEEN.iter().all(|seen| seen.load(Ordering::Relaxed)), "the append must come both early and late");
}
