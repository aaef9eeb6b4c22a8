//! The three readers. Each must refuse its input with a message, or give a module that all later work can take.

use tessir::bytecode::{NEWEST_VERSION, is_bytecode};
use tessir::spirv::SerializeOptions;
use tessir::text::ParseOptions;
use tessir::{Module, PassManager, Pipeline, passes};

use crate::{assert_same, bytecode_of, context, print};

/// Reads text.
pub fn text(input: &[u8]) {
    exercise(Module::parse(&context(), input), input);
}

/// Reads bytecode.
pub fn bytecode(input: &[u8]) {
    if is_bytecode(input) {
        text(input);
    }
}

/// Reads a SPIR-V binary.
pub fn spirv(input: &[u8]) {
    exercise(tessir::spirv::deserialize(&context(), input), input);
}

fn exercise(read: Result<Module, impl std::fmt::Display>, input: &[u8]) {
    let mut module = match read {
        Ok(module) => module,
        Err(error) => return assert!(!error.to_string().is_empty()),
    };
    check_bytecode(&module);
    check_text(&module);
    check_spirv(&module);

    // The length picks the pass, so that a change in place keeps it.
    let pass = passes::PASSES[input.len() % passes::PASSES.len()];
    let mut pipeline = Pipeline::new();
    pipeline.add(pass);
    let mut manager = PassManager::new(pipeline);
    manager.verify_each = false;
    // A pass may refuse a module, and a lowering may leave a mix that the next one finishes.
    if manager.run(&mut module).is_ok() && module.verify().is_ok() {
        check_canonicalize(&mut module);
    }
}

fn reread(source: &[u8]) -> tessir::Result<Module> {
    let mut options = ParseOptions::default();
    options.implicit_module = false;
    Module::parse_with(&context(), source, &options)
}

/// Bytecode that was written reads back as the same module.
fn check_bytecode(module: &Module) {
    let Some(bytes) = bytecode_of(module, NEWEST_VERSION) else { return };
    let generic = print(module, true, false);
    let again = reread(&bytes).unwrap_or_else(|error| panic!("{error}\n{generic}"));
    assert_same("the module read back from bytecode", &generic, &print(&again, true, false));
}

/// The generic form reads back as the same module. As in MLIR, the custom forms cannot spell every valid op, but one
/// that reads back prints the same again.
fn check_text(module: &Module) {
    let generic = print(module, true, false);
    match reread(generic.as_bytes()) {
        Ok(again) => assert_same("the module read back from generic text", &generic, &print(&again, true, false)),
        // Aliases and bytecode can nest more deeply than text that is spelled out.
        Err(error) => assert!(error.message().contains("levels deep"), "{error}\n{generic}"),
    }
    if let Ok(once) = reread(print(module, false, true).as_bytes()) {
        let custom = print(&once, false, true);
        let twice = reread(custom.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{custom}"));
        assert_same("the module read back from custom text", &custom, &print(&twice, false, true));
    }
}

/// A SPIR-V binary that was written can be read.
fn check_spirv(module: &Module) {
    let Ok(words) = tessir::spirv::serialize(module, &SerializeOptions::default()) else { return };
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    if let Err(error) = tessir::spirv::deserialize(&context(), &bytes) {
        panic!("{error}\n{module}");
    }
}

/// Canonicalizing a valid module gives a valid one.
fn check_canonicalize(module: &mut Module) {
    let before = print(module, true, false);
    let mut pipeline = Pipeline::new();
    pipeline.add(&passes::transforms::CANONICALIZE);
    if let Err(error) = PassManager::new(pipeline).run(module) {
        panic!("{error}\n{before}");
    }
}
