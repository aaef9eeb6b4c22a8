//! Lowering a dialect's own types: across functions with `TypeLowering`, and through the hooks of the stock lowerings.

mod dialect;
mod errors;
mod hooks;
mod structure;

use tessir::rewrite::TypeLowering;
use tessir::*;

fn context() -> Context {
    Context::new(full_registry().add_dialect(&dialect::DIALECT))
}

/// `text` after `pass`, which must leave it valid.
fn run(cx: &Context, text: &str, pass: impl Into<Pass>) -> Result<Module> {
    let mut module = Module::parse(cx, text).expect("the test's input is valid");
    PassManager::new(Pipeline::new().add(pass).clone()).run(&mut module)?;
    module.verify().expect("the output is valid");
    Ok(module)
}

/// `text` after the lowering that `make` gives.
fn lower_with(make: fn() -> TypeLowering<'static>, text: &str) -> Result<Module> {
    run(&context(), text, Pass::from_fn("lower-duo", move |pass| make().run(pass)))
}

/// Checks that `module` prints as `expected` does.
#[track_caller]
fn assert_is(module: &Module, expected: &str) {
    assert_eq!(module.to_string(), Module::parse(&context(), expected).unwrap().to_string());
}

/// What `@main` returns for `argument`.
#[cfg(feature = "llvm")]
#[allow(unsafe_code)]
fn call_main(module: &Module, argument: i64) -> i64 {
    let executable = jit::Executable::compile(module, jit::OptLevel::O1).unwrap();
    // SAFETY: No program of these tests uses memory that it has not allocated.
    unsafe { executable.call("main", (argument,)) }.unwrap()
}
