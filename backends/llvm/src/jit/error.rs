//! Why a module did not compile or start.

use std::path::PathBuf;

/// A reason why no code of the program ran.
///
/// Variants that are about symbols hold their names, so that a caller can point at the source.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// LLVM's verifier refused the module, with this message.
    #[error("the module is not valid LLVM IR: {0}")]
    InvalidModule(String),
    /// The module has no function with a body under the entry point's name.
    #[error("the entry point '{0}' is not defined; define it, or name another function")]
    NoEntryPoint(String),
    /// The entry point takes arguments, or returns a type that is no [`ResultType`](super::ResultType).
    #[error(
        "the entry point '{name}' has type '{found}', but must take no arguments and return nothing, i32, i64, \
         index, f32 or f64"
    )]
    EntryPointType {
        /// The entry point.
        name: String,
        /// Its type, in LLVM's syntax.
        found: String,
    },
    /// The module calls these intrinsics, which belong to another kind of processor or do not exist.
    #[error("this machine has no intrinsic {}", quoted(.0))]
    UnavailableIntrinsics(Vec<String>),
    /// The module uses this thread-local global.
    #[error("the global '{0}' is thread-local, which the JIT does not support; make it an ordinary global")]
    ThreadLocal(String),
    /// LLVM could not generate code, and gave this message.
    #[error("cannot generate code for this machine: {0}")]
    CodeGeneration(String),
    /// A shared library did not load.
    #[error("cannot load the shared library '{}': {reason}", path.display())]
    SharedLibrary {
        /// The library, as it was named.
        path: PathBuf,
        /// The system loader's message.
        reason: String,
    },
    /// The machine code needs these symbols, in sorted order, and nothing defines them.
    /// Some may be routines that code generation introduced, which the module does not declare.
    #[error("found no definition of {}; add one, or load a shared library that has one", quoted(.0))]
    UnresolvedSymbols(Vec<String>),
    /// A shared library would need these symbols, in sorted order, and would not have them.
    #[error(
        "a shared library would lack {}; it may call the C library, but not the helpers that print, time or sort",
        quoted(.0)
    )]
    NotInLibrary(Vec<String>),
    /// The machine code could not be placed in memory or in a library, for this reason.
    #[error("cannot link the program: {0}")]
    Link(String),
}

fn quoted(names: &[String]) -> String {
    names.iter().map(|name| format!("'{name}'")).collect::<Vec<_>>().join(", ")
}
