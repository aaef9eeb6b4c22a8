//! The dialects that mirror LLVM IR and its GPU targets. They need no LLVM.

pub mod dlti;
mod intrinsic;
pub mod llvm;
pub mod nvvm;
pub mod rocdl;

/// The dialects of this crate.
pub static DIALECTS: &[&tessir_engine::DialectDef] = &[&dlti::DIALECT, &llvm::DIALECT, &nvvm::DIALECT, &rocdl::DIALECT];
