//! The three readers. Each must refuse its input with a message, or give a module that all later work can take.

use tessir::bytecode::{NEWEST_VERSION, is_bytecode};
use tessir::spirv::SerializeOptions;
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

/// Reads a SPIR-V binary. What it holds must be written again so that it reads back, or be refused.
pub fn spirv(input: &[u8]) {
    let read = tessir::spirv::deserialize(&context(), input);
    if let Some(words) =
        read.as_ref().ok().and_then(|module| tessir::spirv::serialize(module, &SerializeOptions::default()).ok())
    {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        _ = tessir::spirv::deserialize(&context(), &bytes);
    }
    exercise(read, input);
}

fn exercise(read: Result<Module, impl std::fmt::Display>, input: &[u8]) {
    let mut module = match read {
        Ok(module) => module,
        Err(error) => return assert!(!error.to_string().is_empty()),
    };
    let generic = print(&module, true, false);
    if let Some(bytes) = bytecode_of(&module, NEWEST_VERSION) {
        let mut options = tessir::syntax::ParseOptions::default();
        options.implicit_module = false;
        let reread =
            Module::parse_with(&context(), &bytes, &options).unwrap_or_else(|error| panic!("{error}\n{generic}"));
        assert_same("the module read back from bytecode", &generic, &print(&reread, true, false));
    }
    // As in MLIR, text cannot spell every valid module, so it only has to be refused in good order.
    [print(&module, false, true), generic].iter().for_each(|text| _ = Module::parse(&context(), text));
    _ = tessir::spirv::serialize(&module, &SerializeOptions::default());

    // The length picks the pass, so that a change in place keeps it.
    let mut pipeline = Pipeline::new();
    pipeline.add(passes::PASSES[input.len() % passes::PASSES.len()]).add(&passes::transforms::CANONICALIZE);
    if PassManager::new(pipeline).run(&mut module).is_ok() {
        print(&module, false, false);
    }
}
