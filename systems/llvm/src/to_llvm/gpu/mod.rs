//! Lowering the `gpu` dialect: on the device to `nvvm` or `rocdl`, and on the host to calls of a run-time library.
//!
//! These lowerings depend on the pass's options, and replace some of other dialects, so they are tables that a pass
//! picks rather than interfaces.

mod fill;
mod function;
mod host;
mod indices;
mod lanes;
mod math;
mod output;
mod passes;
mod pipeline;
mod ptx;
mod reduce;
mod sparse;
mod streams;
mod wmma;

pub(super) use function::lower_arguments;
pub use passes::{CONVERT_GPU_TO_NVVM, CONVERT_GPU_TO_ROCDL, GPU_TO_LLVM};
pub use pipeline::{GPU_LOWER_TO_NVVM_PIPELINE, NvvmPipeline};
pub use ptx::CONVERT_NVVM_TO_LLVM;
pub(super) use ptx::extension as nvvm_extension;

use std::sync::LazyLock;

use tessir_engine::*;
use tessir_gpu_dialects::gpu::{self, AddressSpace};
use tessir_llvm_dialects::llvm;

use super::{LowerToLlvm, Lowering, Table};

/// Which part of a GPU program is being lowered.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Host { bare_kernel_pointers: bool, passes_sizes: bool },
    Nvidia { has_redux: bool },
    Amd { runtime: Runtime },
}

/// What implements `printf` on an AMD device.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Runtime {
    Unknown,
    Hip,
    OpenCl,
}

type Lowerings = LazyLock<HashMap<&'static OpDef, LowerToLlvm>>;

fn index(tables: &[Table]) -> HashMap<&'static OpDef, LowerToLlvm> {
    tables.iter().copied().flatten().copied().collect()
}

static HOST: Lowerings = LazyLock::new(|| index(&[host::HOST, sparse::SPARSE]));
static DEVICE: Lowerings = LazyLock::new(|| {
    index(&[
        function::FUNCTIONS,
        indices::INDICES,
        lanes::LANES,
        math::MATH,
        math::INTRINSICS,
        output::OUTPUT,
        reduce::REDUCTIONS,
        wmma::WMMA,
    ])
});

impl Side {
    fn is_host(self) -> bool {
        matches!(self, Self::Host { .. })
    }

    /// The lowering that takes the place of the op's own.
    pub(super) fn lowering(self, def: &'static OpDef) -> Option<LowerToLlvm> {
        if self.is_host() { &HOST } else { &DEVICE }.get(def).copied()
    }

    /// Whether the body is device code that the host's lowering must leave alone.
    pub(super) fn skips(self, body: &BodyContext<'_>) -> bool {
        let owner = body.owner();
        self.is_host()
            && body.outer().ancestors(owner.op).chain([owner]).any(|outer| outer.op.is::<gpu::ModuleOp>(outer.ir))
    }

    /// LLVM's number for a `#gpu.address_space`.
    pub(super) fn address_space(self, cx: &Context, space: Attr) -> Option<u32> {
        match (AddressSpace::get(cx, space)?, self) {
            (_, Self::Host { .. }) => None,
            (AddressSpace::Global, _) => Some(1),
            (AddressSpace::Workgroup, _) => Some(SHARED),
            (_, Self::Nvidia { .. }) => Some(0),
            (_, Self::Amd { .. }) => Some(5),
        }
    }

    /// The type that stands for a type of the `gpu` dialect.
    pub(super) fn convert(self, cx: &Context, ty: Type) -> Option<Type> {
        match self {
            Self::Host { .. } => gpu::is_handle(cx, ty).then(|| llvm::pointer(cx, 0)),
            Self::Nvidia { .. } => wmma::convert(cx, ty),
            Self::Amd { .. } => None,
        }
    }
}

/// The address space of workgroup memory, for both vendors.
const SHARED: u32 = 3;

impl Lowering<'_> {
    fn is_amd(&self) -> bool {
        matches!(self.options.gpu, Some(Side::Amd { .. }))
    }

    fn word(&mut self, value: i64) -> Value {
        self.int(Type::I32, value)
    }

    /// Builds an op of the kind `def` whose result has the type of its first operand.
    fn apply(&mut self, def: &'static OpDef, operands: &[Value]) -> Value {
        let ty = operands[0].ty(self);
        self.emit(def, ty, operands, &[])
    }

    /// `value` with the bits of another type.
    fn bits_as(&mut self, value: Value, ty: Type) -> Value {
        if value.ty(self) == ty { value } else { llvm::BitcastOp::emit(self, ty, value) }
    }
}
