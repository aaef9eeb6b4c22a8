//! Guards the allocations, bytes and threads that work takes. Unlike times, these do not depend on the machine's load.
//!
//! It is a program of its own, because counting replaces the global allocator.

use allocation_counter::{AllocationInfo, measure};
use tessir::bytecode::BytecodeOptions;
use tessir::text::PrintOptions;
use tessir::{Context, Module, PassManager, Pipeline, passes};
use tessir_tests::generate::{self, Size};

#[test]
fn each_stage_stays_within_its_allocations_and_bytes_for_an_op() {
    // Only the current thread is counted, so all work is kept on one.
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        let text = generate::program(1, Size { functions: 100, statements: 60 });
        let cx = Context::new(tessir::all_dialects().append(&tessir::all_extensions()));
        let mut module = Module::parse(&cx, &text).unwrap();
        let mut ops = 0.0;
        module.ir().walk_nested(&mut |_, _| ops += 1.0);
        let check = |stage: &str, counted: AllocationInfo, most_allocations: f64, most_bytes: f64| {
            let allocations = counted.count_total as f64 / ops;
            let bytes = counted.bytes_max as f64 / ops;
            println!("{stage}: {allocations:.3} allocations and {bytes:.0} bytes at the peak for an op");
            assert!(allocations <= most_allocations && bytes <= most_bytes, "{stage} takes too much");
        };
        let mut bytecode = Vec::with_capacity(text.len());
        let optimise = Pipeline::parse("builtin.module(func.func(canonicalize,cse))", passes::PASSES).unwrap();
        let mut lowered = module.clone();
        let run = |pipeline, module: &mut Module| measure(|| _ = PassManager::new(pipeline).run(module).unwrap());

        check("reading text", measure(|| _ = Module::parse(&cx, &text).unwrap()), 0.25, 175.0);
        check(
            "printing",
            measure(|| module.write(&PrintOptions::default(), &mut std::io::sink()).unwrap()),
            0.02,
            120.0,
        );
        check(
            "writing bytecode",
            measure(|| module.write_bytecode(&BytecodeOptions::default(), &mut bytecode).unwrap()),
            0.35,
            65.0,
        );
        check("reading bytecode", measure(|| _ = Module::parse(&cx, &bytecode).unwrap()), 0.22, 160.0);
        check("optimising", run(optimise, &mut module), 1.3, 45.0);
        check("lowering", run(passes::to_llvm::full_pipeline(), &mut lowered), 2.4, 200.0);
    });
}

#[test]
fn a_small_module_starts_no_threads() {
    let cx = Context::new(&tessir::all_dialects());
    let module = Module::parse(&cx, "func.func @first() { return }\nfunc.func @second() { return }").unwrap();
    module.write(&PrintOptions::default(), &mut std::io::sink()).unwrap();
    module.write_bytecode(&BytecodeOptions::default(), &mut std::io::sink()).unwrap();
    assert!(rayon::ThreadPoolBuilder::new().build_global().is_ok(), "the global pool has started");
}
