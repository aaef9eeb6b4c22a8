//! `--inline` names the extension that it lacks.

use tessir_engine::{Context, Module, PassManager, Pipeline, Registry};

#[test]
fn inlining_without_the_extension_is_an_error_at_the_call() {
    let cx = Context::new(Registry::new().add_dialect(&tessir_core_dialects::func::DIALECT));
    let text = "func.func @f() { return }\nfunc.func @g() {\n  call @f() : () -> ()\n  return\n}";
    let mut module = Module::parse(&cx, text).unwrap();
    let pipeline = Pipeline::parse("builtin.module(inline)", tessir_core_systems::PASSES).unwrap();
    let error = PassManager::new(pipeline).run(&mut module).unwrap_err();
    assert!(error.to_string().contains("func-inliner"), "{error}");
    assert_eq!(error.location().first_file(&cx).unwrap().line, 3);
}
