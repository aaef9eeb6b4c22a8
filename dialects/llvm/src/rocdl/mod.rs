//! The `rocdl` dialect: intrinsics of AMD's GPUs, and the target that compiles for them. Ops that it does not define
//! pass through in generic form.

mod control;
mod convert;
mod lanes;
mod matrix;
mod memory;
mod target;

pub use control::*;
pub use convert::*;
pub use lanes::*;
pub use matrix::*;
pub use memory::*;
pub use target::{TARGET, Target};

use tessir_engine::interfaces::{AttrSite, VerifyAttribute};
use tessir_engine::interned::NamedAttr;
use tessir_engine::*;

use crate::{intrinsic, llvm};
use tessir_gpu_dialects::gpu;

/// The dialect's descriptor.
pub static DIALECT: DialectDef = DialectDef::new("rocdl")
    .ops(&LISTS)
    .attrs(&[TARGET])
    .depends_on(&[&llvm::DIALECT])
    .implements(&[Implementation::of(&Inline::ALWAYS), Implementation::of(&VerifyAttribute(verify_attribute))])
    .promises(&[
        Promise::new::<llvm::TranslatesToLlvmIr>(Subject::Dialect(&DIALECT), TRANSLATION),
        gpu::promise_target(TARGET, TARGET_EXTENSION),
    ])
    .partial();

static LISTS: [&[&OpDef];
    1 + control::FAMILIES.len() + convert::FAMILIES.len() + matrix::FAMILIES.len() + memory::FAMILIES.len()] =
    intrinsic::join(&[&[lanes::OPS], control::FAMILIES, convert::FAMILIES, matrix::FAMILIES, memory::FAMILIES]);

/// The ID of the extension that translates the dialect to LLVM IR.
pub const TRANSLATION: &str = "rocdl-to-llvm-ir";
/// The ID of the extension that compiles for `#rocdl.target`.
pub const TARGET_EXTENSION: &str = "rocdl-target";

/// The attribute of an `llvm.func` that the host can launch.
pub const KERNEL: &str = "rocdl.kernel";
/// The attribute of a kernel that gives the only size of its workgroups.
pub const REQUIRED_WORKGROUP_SIZE: &str = "rocdl.reqd_work_group_size";
/// The attribute of a kernel that gives the least and the most threads of a workgroup, as `"64,256"`.
pub const FLAT_WORKGROUP_SIZE: &str = "rocdl.flat_work_group_size";

/// As in MLIR, the values of the other attributes are checked when they are translated.
fn verify_attribute(op: Op, site: AttrSite, entry: NamedAttr, ir: &Scope<'_>) -> Result {
    if site == AttrSite::Op && entry.name.is(ir, KERNEL) { intrinsic::check_kernel(ir, op, KERNEL) } else { Ok(()) }
}
