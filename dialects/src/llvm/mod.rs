//! The `llvm` dialect: LLVM's instructions, intrinsics, types and metadata.

mod aggregates;
mod attr_checks;
mod attrs;
mod bytecode;
mod calls;
mod constants;
mod control;
mod debug;
pub mod dwarf;
mod folds;
mod intrinsics;
mod linking;
mod memory;
mod metadata;
pub(crate) mod reliance;
mod runtime_intrinsics;
mod scalar;
mod symbols;
pub(crate) mod type_syntax;
mod types;
mod vector_intrinsics;

pub use aggregates::*;
pub use attr_checks::{ParamAttr, ParamValue};
pub use attrs::*;
pub use calls::*;
pub use control::*;
pub use debug::*;
pub use intrinsics::*;
pub use linking::*;
pub use memory::*;
pub use metadata::*;
pub use reliance::has_own_memory;
pub use runtime_intrinsics::*;
pub use scalar::*;
pub use symbols::*;
pub use types::*;
pub use vector_intrinsics::*;

use tessir_engine::{AttrDef, DialectDef, Implementation, Inline, MaterializeConstant, Promise, Subject, interface};

use crate::schema;

/// The dialect's descriptor.
#[rustfmt::skip]
pub static DIALECT: DialectDef = DialectDef::new("llvm")
    .ops(&[
        aggregates::OPS, calls::OPS, control::OPS, intrinsics::OPS, linking::OPS, memory::OPS, runtime_intrinsics::OPS, scalar::OPS,
        symbols::OPS, vector_intrinsics::OPS,
    ])
    .types(type_syntax::TYPES)
    .attrs(&schema::join::<{ schema::count(ATTRS) }>(ATTRS))
    .implements(&[
        Implementation::of(&MaterializeConstant(folds::materialize)), Implementation::of(&attr_checks::VERIFY),
        Implementation::of(&bytecode::ENCODING),
    ])
    .promises(&[Promise::new::<TranslatesToLlvmIr>(Subject::Dialect(&DIALECT), TRANSLATION), Promise::new::<Inline>(Subject::Dialect(&DIALECT), INLINER)]);

const ATTRS: &[&[&AttrDef]] = &[
    &[
        FastMath::ATTR,
        Linkage::ATTR,
        CallingConvention::ATTR,
        TailCallKind::ATTR,
        FramePointer::ATTR,
        UnwindTable::ATTR,
    ],
    debug::RECORDS,
    metadata::RECORDS,
];

/// The ID of the extension that makes functions inlinable.
pub const INLINER: &str = "llvm-inliner";

/// The IDs of the extensions that translate Tessir's dialects to LLVM IR.
pub const TRANSLATION_IDS: &[&str] = &[
    TRANSLATION,
    "builtin-to-llvm-ir",
    crate::gpu::TRANSLATION,
    crate::gpu::SELECT_OBJECT_TRANSLATION,
    crate::nvvm::TRANSLATION,
    crate::rocdl::TRANSLATION,
];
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
