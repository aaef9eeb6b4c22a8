//! The `nvvm` dialect: intrinsics of NVIDIA's GPUs, and the target that compiles for them. Ops that it does not define
//! pass through in generic form.

mod attrs;
mod matrix;
mod memory;
mod registers;
mod sync;
mod target;

pub use attrs::*;
pub use matrix::*;
pub use memory::*;
pub use registers::*;
pub use sync::*;
pub use target::{TARGET, Target};

use tessir_engine::interfaces::{AttrSite, VerifyAttribute};
use tessir_engine::interned::NamedAttr;
use tessir_engine::*;

use crate::{intrinsic, llvm};
use tessir_gpu_dialects::gpu::{self, require};

/// The dialect's descriptor.
pub static DIALECT: DialectDef = DialectDef::new("nvvm")
    .ops(&LISTS)
    .attrs(attrs::ATTRS)
    .depends_on(&[&llvm::DIALECT])
    .implements(&[Implementation::of(&Inline::ALWAYS), Implementation::of(&VerifyAttribute(verify_attribute))])
    .promises(&[
        Promise::new::<llvm::TranslatesToLlvmIr>(Subject::Dialect(&DIALECT), TRANSLATION),
        gpu::promise_target(TARGET, TARGET_EXTENSION),
    ])
    .partial();

static LISTS: [&[&OpDef]; 3 + registers::FAMILIES.len()] =
    intrinsic::join(&[&[matrix::OPS, memory::OPS, sync::OPS], registers::FAMILIES]);

/// The ID of the extension that translates the dialect to LLVM IR.
pub const TRANSLATION: &str = "nvvm-to-llvm-ir";
/// The ID of the extension that compiles for `#nvvm.target`.
pub const TARGET_EXTENSION: &str = "nvvm-target";

/// The attribute of an `llvm.func` that the host can launch.
pub const KERNEL: &str = "nvvm.kernel";
/// The attribute of a kernel that gives the largest size of its blocks.
pub const MAX_BLOCK_SIZE: &str = "nvvm.maxntid";
/// The attribute of a kernel that gives the only size of its blocks.
pub const REQUIRED_BLOCK_SIZE: &str = "nvvm.reqntid";
/// The attribute of a kernel that gives the size of its clusters.
pub const CLUSTER_SIZE: &str = "nvvm.cluster_dim";

/// For an op: the chips that have it.
#[derive(Clone, Copy)]
enum Chips {
    /// This one and all later ones.
    From(u32),
    /// This one, with the features that are special to it: `sm_90a`.
    Only(u32),
}

interface!(Chips);

fn verify_attribute(op: Op, site: AttrSite, entry: NamedAttr, ir: &Scope<'_>) -> Result {
    let name = &*entry.name.text(ir);
    let needs = |holds, what: &str| require(ir, op, holds, format_args!("has '{name}', which needs {what}"));
    match (site, name) {
        (AttrSite::Op, KERNEL) => intrinsic::check_kernel(ir, op, name),
        (AttrSite::Op, MAX_BLOCK_SIZE | REQUIRED_BLOCK_SIZE | CLUSTER_SIZE) => needs(
            entry.value.as_i32_array(ir).is_some_and(|sizes| (1..=3).contains(&sizes.len())),
            "an array<i32> of one to three sizes",
        ),
        (AttrSite::Op, "nvvm.minctasm" | "nvvm.maxnreg" | "nvvm.cluster_max_blocks") => {
            needs(entry.value.as_int(ir).is_some(), "an integer")
        }
        (AttrSite::Op, "nvvm.blocksareclusters") => needs(
            op.attr(ir, REQUIRED_BLOCK_SIZE).and(op.attr(ir, CLUSTER_SIZE)).is_some(),
            "'nvvm.reqntid' and 'nvvm.cluster_dim' too",
        ),
        (AttrSite::Argument(position), "nvvm.grid_constant") => {
            let by_value =
                op.attr(ir, "arg_attrs").and_then(|dicts| dicts.as_array(ir)?.get(position)?.get(ir, "llvm.byval"));
            needs(entry.value == Attr::UNIT, "no value")?;
            needs(op.attr(ir, KERNEL).and(by_value).is_some(), "to be on an argument of a kernel that has 'llvm.byval'")
        }
        _ => Ok(()),
    }
}
