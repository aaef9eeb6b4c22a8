//! The helpers that compiled MLIR programs call: printing, memref copies, timers, random numbers, threads and arenas
//! for kernels, and the arithmetic routines that LLVM's code generator calls.
//!
//! Names, signatures and output are those of MLIR's runner libraries. The helpers are not exported under their C
//! names, so they cannot clash with anything else in the process: a JIT asks [`lookup`] for their addresses.
//! Output goes through C's `stdout` and `stderr`, and so keeps its order with a program's own `puts` and `printf`.
//!
//! ```
//! assert!(tessir_runtime::lookup("printMemrefF32").is_some());
//! assert!(tessir_runtime::lookup("printSomethingElse").is_none());
//! ```

/// Lists helpers as `"name" => function`.
macro_rules! symbols {
    ($($name:expr => $function:expr),* $(,)?) => {
        &[$($crate::Symbol { name: $name, address: $function as *const std::ffi::c_void }),*]
    };
}

mod arena;
mod arithmetic;
mod element;
mod launch;
mod memory;
mod memref;
mod print;
mod print_memref;
mod profile;
mod random;
mod small_float;
mod stdio;
mod time;
mod verify;

use std::ffi::c_void;

pub use profile::{Measurement, take_profile};
pub use stdio::{check_output, flush};

/// A helper, under the name by which programs call it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Symbol {
    /// The C name.
    pub name: &'static str,
    /// The address of an `extern "C"` function, valid for the life of the process.
    pub address: *const c_void,
}

/// Returns every helper.
pub fn symbols() -> impl Iterator<Item = Symbol> {
    let single = [
        arena::SYMBOLS,
        arithmetic::SYMBOLS,
        launch::SYMBOLS,
        memory::SYMBOLS,
        print::SYMBOLS,
        random::SYMBOLS,
        small_float::SYMBOLS,
        time::SYMBOLS,
    ];
    let by_element = print_memref::SYMBOLS.iter().chain(verify::SYMBOLS).copied();
    single.into_iter().chain(by_element).flatten().copied()
}

/// Returns the address of the helper with this C name.
pub fn lookup(name: &str) -> Option<*const c_void> {
    symbols().find(|symbol| symbol.name == name).map(|symbol| symbol.address)
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_are_unique() {
        let mut seen = std::collections::HashSet::new();
        for symbol in super::symbols() {
            assert!(seen.insert(symbol.name), "{} is listed twice", symbol.name);
        }
    }
}
