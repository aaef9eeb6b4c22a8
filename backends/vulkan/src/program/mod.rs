//! Programs with `gpu.launch`.
//!
//! For a launch, the host passes a list of 64-bit *slots*: one for each scalar, and for
//! each memref its address, offset, sizes and strides. The shader finds them in the buffer at binding 0, where an
//! address has become a position in the memref's own buffer. Those buffers follow in order.

mod faults;
mod flatten;
mod host;
mod kernel;
mod launch;
mod lavapipe;
mod limits;
mod session;
mod shader;
mod signature;

use std::convert::Infallible;
use std::sync::Mutex;

use tessir_engine::{Body, Diagnostic, Module, Op, PassDef, PassManager, Pipeline, Result, Traits};
use tessir_gpu_systems::{GPU_KERNEL_OUTLINING, GPU_LAUNCH_SINK_INDEX_COMPUTATIONS};

use self::session::{Session, State};
use crate::Device;

/// The compiled kernels of a program, and the memory that it has allocated on the device.
pub struct Runtime<'a> {
    _session: Box<Session<'a>>,
}

impl<'a> Runtime<'a> {
    /// Compiles the kernels of the verified `module` for `device`, and replaces all its `gpu` ops.
    ///
    /// What is left is a CPU program that holds the address of the returned runtime. So it can run only in this
    /// process, and only until the runtime is dropped. If a launch or an allocation fails, the program cannot go on,
    /// and calls `fail`, which does not return.
    ///
    /// # Errors
    /// At the first op that the device cannot run.
    pub fn attach(
        module: &mut Module,
        device: &Device,
        fail: &'a (dyn Fn(Diagnostic) -> Infallible + Sync),
    ) -> Result<Self> {
        for_each_op(module.body_mut(), &mut host::hoist_global);
        run_passes(module, &[&GPU_LAUNCH_SINK_INDEX_COMPUTATIONS, &GPU_KERNEL_OUTLINING])?;
        let session = Box::new(Session { state: Mutex::new(State::new(device.clone())), fail });
        host::lower(module, &session)?;
        Ok(Self { _session: session })
    }
}

impl std::fmt::Debug for Runtime<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Runtime").finish_non_exhaustive()
    }
}

/// Visits the ops of nested bodies too. `visit` erases none but the one that it is given.
fn for_each_op(ir: &mut Body, visit: &mut dyn FnMut(&mut Body, Op)) {
    for op in ir.walk().collect::<Vec<_>>() {
        visit(ir, op);
        if op.is_live(ir) && op.has(ir, Traits::ISOLATED) {
            tessir_engine::recurse(|| for_each_op(op.body_mut(ir), visit));
        }
    }
}

fn pipeline(anchor: &str, passes: &[&'static PassDef]) -> Pipeline {
    let mut pipeline = Pipeline::on(anchor);
    for &pass in passes.iter() {
        pipeline.add(pass);
    }
    pipeline
}

fn run_passes(module: &mut Module, passes: &[&'static PassDef]) -> Result {
    PassManager::new(pipeline("builtin.module", passes)).run(module).map(drop)
}
