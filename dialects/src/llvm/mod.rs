//! The `llvm` dialect: all of its types, and the ops and attributes that lowerings produce. The rest passes through in
//! generic form.

mod aggregates;
mod attrs;
mod control;
mod intrinsics;
mod memory;
mod scalar;
mod symbols;
mod type_syntax;
mod types;

pub use aggregates::{ExtractElementOp, ExtractValueOp, InsertElementOp, InsertValueOp, ShuffleVectorOp};
pub use attrs::*;
pub use control::{BrOp, CallOp, CondBrOp, ReturnOp, SwitchOp, UnreachableOp};
pub use intrinsics::*;
pub use memory::{AllocaOp, AtomicCmpXchgOp, AtomicRmwOp, GepIndex, GepOp, LoadOp, StoreOp};
pub use scalar::*;
pub use symbols::{AddressOfOp, FuncOp, GlobalOp};
pub use types::*;

use tessir_engine::{DialectDef, Implementation, MaterializeConstant, Promise, Subject, interface};

/// The dialect's descriptor.
pub static DIALECT: DialectDef = DialectDef::new("llvm")
    .ops(&[aggregates::OPS, control::OPS, intrinsics::OPS, memory::OPS, scalar::OPS, symbols::OPS])
    .types(type_syntax::TYPES)
    .attrs(&[FastMath::ATTR, Linkage::ATTR, CallingConvention::ATTR, TailCallKind::ATTR])
    .implements(&[Implementation::of(&MaterializeConstant(scalar::materialize))])
    .promises(&[Promise::new::<TranslatesToLlvmIr>(Subject::Dialect(&DIALECT), TRANSLATION)])
    .partial();

/// The IDs of the extensions that translate `llvm` and `builtin` to LLVM IR.
pub const TRANSLATION_IDS: &[&str] = &[TRANSLATION, "builtin-to-llvm-ir"];
const TRANSLATION: &str = "llvm-to-llvm-ir";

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
