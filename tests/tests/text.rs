//! Printing and then parsing changes nothing, and damaged text gives a located error that does not depend on threads.

use tessir::dialects::llvm;
use tessir::text::PrintOptions;
use tessir::{Context, Module, OpKind, PassManager, passes};
use tessir_tests::generate::{self, Size};

fn print(module: &Module, generic: bool, debug_info: bool) -> String {
    let mut options = PrintOptions::default();
    let mut text = Vec::new();
    options.generic = generic;
    options.debug_info = debug_info;
    module.write(&options, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

/// As in MLIR, reading the custom form of a function or global gives this property its default where it had no value.
fn spell_out_unnamed_addr(module: &mut Module) {
    let ir = module.body_mut();
    let default = llvm::UnnamedAddr::None.attr(ir);
    for op in ir.walk().collect::<Vec<_>>() {
        let slots =
            [(llvm::FuncOp::DEF, llvm::FuncOp::UNNAMED_ADDR), (llvm::GlobalOp::DEF, llvm::GlobalOp::UNNAMED_ADDR)];
        for (def, slot) in slots {
            if op.def(ir) == def && op.prop(ir, slot).is_none() {
                ir.set_prop(op, slot, Some(default));
            }
        }
    }
}

fn context() -> Context {
    Context::new(tessir::all_dialects().append(&tessir::all_extensions()))
}

#[test]
fn printing_then_parsing_changes_nothing() {
    for seed in 0..6 {
        let cx = context();
        let mut module = Module::parse(&cx, generate::program(seed, Size { functions: 3, statements: 25 })).unwrap();
        if seed % 2 == 1 {
            PassManager::new(passes::to_llvm::full_pipeline()).run(&mut module).unwrap();
        }
        let generic = print(&module, true, true);
        let reread = Module::parse(&cx, &generic).unwrap();
        tessir_tests::compare("the generic text", &generic, &print(&reread, true, true)).unwrap();

        spell_out_unnamed_addr(&mut module);
        for (generic, debug_info) in [(false, false), (true, false), (false, true), (true, true)] {
            let reread = Module::parse(&cx, print(&module, generic, debug_info)).unwrap();
            for (generic, debug_info) in [(generic, debug_info), (true, false)] {
                let before = print(&module, generic, debug_info);
                let after = print(&reread, generic, debug_info);
                tessir_tests::compare("the text", &before, &after).unwrap();
            }
        }
    }
}

#[test]
fn damage_gives_one_located_error_on_any_number_of_threads() {
    let text = generate::program(7, Size { functions: 6, statements: 20 }).into_bytes();
    let pools = [1, 4].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    let mut errors = 0;
    for _ in 0..60 {
        let mut damaged = text.clone();
        for _ in 0..2 {
            let at = random.usize(..damaged.len());
            damaged[at] = random.choice(*b"{}\"%0x:,/<\n").unwrap();
        }
        let [first, second] = pools.each_ref().map(|pool| {
            let cx = context();
            let outcome = pool.install(|| Module::parse(&cx, &damaged).map(|module| module.to_string()));
            outcome.map_err(|error| {
                (error.location().first_file(&cx).map(|place| (place.line, place.column)).unwrap(), error.to_string())
            })
        });
        assert_eq!(first, second);
        errors += usize::from(first.is_err());
    }
    assert!(errors > 30);
}

#[test]
fn deep_regions_work_up_to_the_limit_on_a_small_stack() {
    let nested = |depth: usize| format!("{}{}", "module {".repeat(depth), "}".repeat(depth));
    let work = move || {
        let mut module = Module::parse(&context(), nested(1000)).unwrap();
        PassManager::new(passes::to_llvm::full_pipeline()).run(&mut module).unwrap();
        assert_eq!(module.clone().to_string().matches("module {").count(), 1000);
        assert!(Module::parse(&context(), nested(100_000)).err().unwrap().message().contains("levels deep"));
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn the_later_of_two_bodies_of_a_struct_is_the_error_on_any_number_of_threads() {
    let function = |index: usize| {
        let field = if index < 2500 { "i32" } else { "f32" };
        format!("func.func @f{index}() {{ %0 = llvm.mlir.undef : !llvm.struct<\"s\", ({field})> return }}\n")
    };
    let text: String = (0..5000).map(function).collect();
    for threads in [1, 2, 8] {
        let cx = context();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let error = pool.install(|| Module::parse(&cx, &text)).err().unwrap();
        assert_eq!(error.location().first_file(&cx).unwrap().line, 2501);
    }
}

#[test]
fn large_constants_keep_their_bytes() {
    let text = generate::weights(1, 4_000_000);
    let blob = text.split('"').nth(1).unwrap();
    let text = format!(
        "{text}\n%0 = arith.constant dense_resource<b> : tensor<500000xf32>
         {{-# dialect_resources: {{builtin: {{b: \"0x04000000{}\"}}}} #-}}",
        &blob[2..]
    );
    let printed = Module::parse(&context(), &text).unwrap().to_string();
    let quoted = |text: &str| text.split('"').skip(1).step_by(2).map(str::to_owned).collect::<Vec<_>>();
    assert!(quoted(&text).len() == 3 && quoted(&text) == quoted(&printed));
    assert!(Module::parse(&context(), text.replacen(&blob[blob.len() - 16..], "0123456789ABCDEG", 1)).is_err());
}

#[test]
fn a_dialect_may_load_after_an_op_whose_parser_builds() {
    let function = |index| {
        format!(
            "func.func @f{index}(%t: tensor<4xf32>, %x: f32) {{
               %0 = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
               vector.print %x : f32
               return
             }}\n"
        )
    };
    let text: String = (0..4000).map(function).collect();
    let module = Module::parse(&Context::new(&tessir::full_registry()), text).unwrap();
    assert_eq!(module.to_string().matches("vector.print").count(), 4000);
}
