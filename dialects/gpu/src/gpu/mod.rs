//! The `gpu` dialect: kernels, their launches and memory, and the binaries that they are compiled to.

mod attrs;
mod canonicalize;
mod device;
mod host;
mod launch;
mod mma;
mod objects;
mod sparse;
mod symbols;
mod syntax;
mod target;
mod types;

pub use attrs::*;
pub use device::*;
pub use host::*;
pub use launch::*;
pub use mma::*;
pub use objects::{KernelMetadata, Object, ObjectFormat, SELECT_OBJECT, select_object};
pub use sparse::*;
pub use symbols::*;
pub use syntax::WORKGROUP_COUNT;
pub use target::{Offloading, Serialization, Target, TargetOptions};
pub use target::{check_settings, promise_target};
pub use types::*;

use tessir_core_dialects::promises::{Deallocates, HasValueBounds, promise};
use tessir_engine::interfaces::{AttrSite, VerifyAttribute};
use tessir_engine::interned::NamedAttr;
use tessir_engine::text::ops::ValueNames;
use tessir_engine::*;

/// The dialect's descriptor.
pub static DIALECT: DialectDef = DialectDef::new("gpu")
    .ops(&[device::OPS, host::OPS, launch::OPS, mma::OPS, sparse::OPS, symbols::OPS])
    .types(types::TYPES)
    .attrs(attrs::ATTRS)
    .depends_on(&[&tessir_core_dialects::arith::DIALECT])
    .implements(&[Implementation::of(&Inline::ALWAYS), Implementation::of(&VerifyAttribute(verify_attribute))])
    .promises(&[
        promise::<HasValueBounds>(&DIALECT, "gpu-value-bounds"),
        Promise::new::<tessir_core_dialects::lowering::TranslatesToLlvmIr>(Subject::Dialect(&DIALECT), TRANSLATION),
        promise::<Deallocates>(&DIALECT, DEALLOCATION),
    ]);

/// The ID of the extension through which the buffers in a `gpu.launch` are freed.
pub const DEALLOCATION: &str = "gpu-deallocation";
/// The ID of the extension that translates `gpu.module`, `gpu.binary` and `gpu.launch_func` to LLVM IR.
pub const TRANSLATION: &str = "gpu-to-llvm-ir";
/// The ID of the extension that translates the handler `#gpu.select_object`.
pub const SELECT_OBJECT_TRANSLATION: &str = "gpu-select-object-to-llvm-ir";

/// The attribute of a `builtin.module` that holds kernels and their launches.
pub const CONTAINER_MODULE: &str = "gpu.container_module";
/// The attribute of a function that the host can launch.
pub const KERNEL: &str = "gpu.kernel";
/// The attribute that gives the size of the blocks that any function runs in.
pub const KNOWN_BLOCK_SIZE: &str = "gpu.known_block_size";
/// The attribute that gives the size of the grid that any function runs in.
pub const KNOWN_GRID_SIZE: &str = "gpu.known_grid_size";
/// The attribute that gives the size of the clusters that any function runs in.
pub const KNOWN_CLUSTER_SIZE: &str = "gpu.known_cluster_size";

/// For an op that can run beside the host: its first group of operands is the tokens that it waits for, and its last
/// group of results is a token or nothing.
pub struct Async;

interface!(Async);

impl Async {
    /// The token that `op` gives, if it is asynchronous.
    pub fn token(ir: &Body, op: Op) -> Option<Value> {
        op.interface::<Self>(ir)?;
        op.results(ir).next_back().filter(|last| last.ty(ir) == token(ir))
    }
}

fn verify_attribute(op: Op, site: AttrSite, entry: NamedAttr, ir: &Scope<'_>) -> Result {
    let name = entry.name.text(ir);
    match &*name {
        _ if site != AttrSite::Op => Ok(()),
        KNOWN_BLOCK_SIZE | KNOWN_GRID_SIZE | KNOWN_CLUSTER_SIZE if Sizes::get(ir, entry.value).is_none() => {
            Err(op.error(ir, format_args!("needs '{name}' to be an array<i32> of three sizes")))
        }
        CONTAINER_MODULE if entry.value == Attr::UNIT && !op.is::<builtin::ModuleOp>(ir) => {
            Err(op.error(ir, format_args!("has '{name}', which belongs on a 'builtin.module'")))
        }
        _ => Ok(()),
    }
}

/// Names each group of results as its declaration does.
fn name_results(op: Op, names: &mut ValueNames<'_>) {
    let ir = names.ir();
    for (group, declared) in op.def(ir).results.defs.iter().enumerate() {
        op.result_group(ir, group).take(1).for_each(|first| names.name(first, declared.name));
    }
}

/// Fails with `message` about `op`, unless `holds`.
pub fn require(ir: &Body, op: Op, holds: bool, message: impl std::fmt::Display) -> Result {
    if holds { Ok(()) } else { Err(op.error(ir, message)) }
}

/// For a symbol of another dialect than `memref` that defines memory: what outlining must know before it copies that.
pub struct Global {
    /// Whether the memory can change, and outlives a launch.
    pub is_mutable: fn(&Body, Op) -> bool,
    /// Whether code outside the module can reach it.
    pub is_exported: fn(&Body, Op) -> bool,
}

interface!(Global);
