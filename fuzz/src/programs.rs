//! Generated programs, before and after pipelines that the input picks.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

use tessir::bytecode::NEWEST_VERSION;
use tessir::{Module, PassDef, PassManager, Pipeline, passes};
use tessir_tests::generate::{self, Size};
use tessir_tests::mlir;

use crate::{Choices, assert_same, bytecode_of, context, print};

const MOST_PASSES: usize = 10;

fn program(choices: &mut Choices<'_>) -> String {
    let seed = u16::from_le_bytes([choices.byte(), choices.byte()]).into();
    match choices.below(6) {
        0 => generate::loop_nests(seed, 3),
        1 => generate::tangled_program(seed),
        4 => generate::tensor_program(seed, 6).text,
        5 => generate::loop_stages(seed, 2, true),
        more => generate::program(seed, Size { functions: more - 1, statements: 20 }),
    }
}

/// The passes that keep the meaning of a program and stay above the target dialects.
fn optimisations() -> Vec<&'static PassDef> {
    passes::PASSES.iter().copied().filter(|pass| generate::suits_any_program(pass.name())).collect()
}

fn run(module: &mut Module, pipeline: Pipeline) {
    let shown = pipeline.to_string();
    PassManager::new(pipeline).run(module).unwrap_or_else(|error| panic!("{shown} fails: {error}"));
}

/// Runs passes, none twice, which keeps repeated unrolling from making the program huge.
fn optimise(module: &mut Module, choices: &mut Choices<'_>) {
    let mut left = optimisations();
    let mut pipeline = Pipeline::new();
    for _ in 0..choices.0.len().min(MOST_PASSES) {
        let pass = left.remove(choices.below(left.len()));
        // Branches cannot stand in an affine loop.
        if std::ptr::eq(pass, &passes::scf::CONVERT_SCF_TO_CF) {
            pipeline.add(&passes::affine::LOWER_AFFINE);
        }
        pipeline.add(pass);
    }
    run(module, pipeline);
}

/// A generated module, optimised or lowered, reads back the same from both forms of text and from bytecode.
pub fn round_trip(input: &[u8]) {
    let mut choices = Choices(input);
    let mut module = Module::parse(&context(), program(&mut choices)).expect("generated programs are valid");
    let is_lowered = choices.below(3) == 0;
    let version = choices.below(NEWEST_VERSION as usize + 1) as u64;
    optimise(&mut module, &mut choices);
    if is_lowered {
        run(&mut module, passes::to_llvm::full_pipeline());
    }
    let reread = |input: &[u8]| Module::parse(&context(), input).unwrap_or_else(|error| panic!("{error}"));
    for generic in [false, true] {
        let text = print(&module, generic, true);
        assert_same("the text read back", &text, &print(&reread(text.as_bytes()), generic, true));
    }
    let bytes = bytecode_of(&module, version).expect("every version holds generated modules");
    assert_same("the bytecode read back", &print(&module, true, true), &print(&reread(&bytes), true, true));
}

/// What the module prints once Tessir has lowered it and MLIR's runner has run it.
fn output(mut module: Module) -> String {
    /// Many pipelines change nothing, and a run takes far longer than the passes.
    static KNOWN: LazyLock<Mutex<HashMap<u64, String>>> = LazyLock::new(Mutex::default);
    run(&mut module, passes::to_llvm::full_pipeline());
    let text = module.to_string();
    let known = &mut *KNOWN.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    let key = std::hash::BuildHasher::hash_one(known.hasher(), &text);
    known
        .entry(key)
        .or_insert_with(|| mlir::run_lowered(&text, &["-O0"]).unwrap_or_else(|error| panic!("{error}")))
        .clone()
}

/// A generated program prints the same before and after a pipeline.
pub fn programs(input: &[u8]) {
    let mut choices = Choices(input);
    let mut module = Module::parse(&context(), program(&mut choices)).expect("generated programs are valid");
    let expected = output(module.clone());
    optimise(&mut module, &mut choices);
    assert_same("what the program prints", &expected, &output(module));
}
