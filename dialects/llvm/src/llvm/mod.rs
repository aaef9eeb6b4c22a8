//! The `llvm` dialect: LLVM's instructions, intrinsics, types and metadata.

mod aggregates;
mod attr_checks;
pub mod attr_names;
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
mod reliance;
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
pub use runtime_intrinsics::*;
pub use scalar::*;
pub use symbols::*;
pub use tessir_core_dialects::func::reliance::has_own_memory;
pub use types::*;
pub use vector_intrinsics::*;

use tessir_engine::interfaces::MaterializeConstant;
use tessir_engine::{AttrDef, DialectDef, Implementation, Inline, OpDef, Promise, Subject};

pub use tessir_core_dialects::lowering::{LowersToLlvm, TranslatesToLlvmIr, promise_lowering};
use tessir_core_dialects::schema;

/// The dialect's descriptor.
#[rustfmt::skip]
pub static DIALECT: DialectDef = DialectDef::new("llvm").ops(&[aggregates::OPS, calls::OPS, control::OPS,
    intrinsics::OPS, linking::OPS, memory::OPS, runtime_intrinsics::OPS, scalar::OPS, symbols::OPS,
    vector_intrinsics::OPS]).types(type_syntax::TYPES).attrs(&schema::join::<{ schema::count(ATTRS) },
        _>(ATTRS)).implements(
    &[
        Implementation::of(&MaterializeConstant(folds::materialize)), Implementation::of(&attr_checks::VERIFY),
        Implementation::of(&bytecode::ENCODING), Implementation::of(&reliance::OF_LINKAGE),
    ]
).promises(&[Promise::new::<TranslatesToLlvmIr>(Subject::Dialect(&DIALECT), TRANSLATION),
    Promise::new::<Inline>(Subject::Dialect(&DIALECT), INLINER)]);

/// The ops that each call the intrinsic of LLVM whose name they have after `llvm.intr.`.
pub const INTRINSICS: [&[&OpDef]; 3] = [intrinsics::OPS, runtime_intrinsics::OPS, vector_intrinsics::OPS];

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
    tessir_gpu_dialects::gpu::TRANSLATION,
    tessir_gpu_dialects::gpu::SELECT_OBJECT_TRANSLATION,
    crate::nvvm::TRANSLATION,
    crate::rocdl::TRANSLATION,
];
const TRANSLATION: &str = "llvm-to-llvm-ir";
