//! How a dialect promises its way to LLVM without knowing the `llvm` dialect.

use tessir_engine::{DialectDef, Promise, Subject, interface};

/// For a dialect: its ops have their lowerings to the `llvm` dialect attached.
pub struct LowersToLlvm;

/// For a dialect: its ops have their translations to LLVM IR attached.
pub struct TranslatesToLlvmIr;

interface!(LowersToLlvm);
interface!(TranslatesToLlvmIr);

/// The promise that the extension with the ID `extension` lowers `dialect` to the `llvm` dialect.
pub const fn promise_lowering(dialect: &'static DialectDef, extension: &'static str) -> Promise {
    Promise::new::<LowersToLlvm>(Subject::Dialect(dialect), extension)
}
