//! What each fuzz target does with its input. A finding is a panic, a hang or an excess of memory.
//!
//! `./x fuzz TARGET` runs one. An input that has failed is kept, reduced, in `cases/TARGET`, which the tests replay.

mod edits;
mod mutate;
mod programs;
mod readers;
mod registry;

pub use edits::edits;
pub use mutate::edit_tokens;
pub use programs::{programs, round_trip};
pub use readers::{bytecode, spirv, text};
pub use registry::registry;

use std::sync::LazyLock;

use tessir::bytecode::BytecodeOptions;
use tessir::text::PrintOptions;
use tessir::{Context, Module, Registry};

/// A target's check of one input.
pub type Check = fn(&[u8]);

/// Every target, by name.
pub const TARGETS: [(&str, Check); 7] = [
    ("bytecode", bytecode),
    ("edits", edits),
    ("programs", programs),
    ("registry", registry),
    ("round_trip", round_trip),
    ("spirv", spirv),
    ("text", text),
];

/// A new context with all dialects and extensions, in which unregistered ones pass through.
pub fn context() -> Context {
    static REGISTRY: LazyLock<Registry> =
        LazyLock::new(|| tessir::all_dialects().append(&tessir::all_extensions()).clone());
    let cx = Context::new(&REGISTRY);
    cx.allow_unregistered_dialects(true);
    cx
}

fn print(module: &Module, generic: bool, debug_info: bool) -> String {
    let mut options = PrintOptions::default();
    let mut text = Vec::new();
    options.generic = generic;
    options.debug_info = debug_info;
    module.write(&options, &mut text).expect("memory takes any text");
    tessir_tests::tool::text(&text)
}

/// The module's bytecode, unless it holds what the format cannot.
pub fn bytecode_of(module: &Module, version: u64) -> Option<Vec<u8>> {
    let mut options = BytecodeOptions::default();
    let mut bytes = Vec::new();
    options.version = version;
    module.write_bytecode(&options, &mut bytes).ok().map(|()| bytes)
}

#[track_caller]
fn assert_same(what: &str, expected: &str, found: &str) {
    tessir_tests::compare(what, expected, found).unwrap_or_else(|difference| panic!("{difference}"));
}

/// Turns input into choices. Past its end each is 0.
struct Choices<'a>(&'a [u8]);

impl Choices<'_> {
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    fn below(&mut self, bound: usize) -> usize {
        usize::from(self.byte()) % bound
    }

    fn among<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }
}
