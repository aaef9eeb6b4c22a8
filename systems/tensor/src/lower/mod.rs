//! `--lower-tensors`: all the way from tensors to loops on buffers, with no options to choose.

mod own_buffers;

use tessir_core_systems::memref::EXPAND_REALLOC;
use tessir_engine::*;
use tessir_tensor_dialects::{bufferization, linalg};

use crate::bufferize::ONE_SHOT_BUFFERIZE;
use crate::buffers::{
    BUFFER_DEALLOCATION_PIPELINE, BUFFERIZATION_LOWER_DEALLOCATIONS, CONVERT_BUFFERIZATION_TO_MEMREF,
};
use crate::linalg::{CONVERT_ELEMENTWISE_TO_LINALG, CONVERT_LINALG_TO_LOOPS, LINALG_DECOMPOSE_OPS};

/// Replaces the ops of `tensor`, `linalg` and `bufferization` by loops on memrefs, and frees the buffers of tensors.
///
/// A tensor argument or result becomes a memref with the identity layout. The function may write such an argument
/// unless it is `bufferization.writable = false`, and the caller frees such a result. The memrefs that the program had
/// already stay its own affair.
pub static LOWER_TENSORS: PassDef = PassDef::new("lower-tensors", "Lower any tensor program to loops on buffers", run);

/// The passes of this module.
pub static PASSES: &[&PassDef] = &[&LOWER_TENSORS];

const IN_PLACE: &str = "bufferize-function-boundaries allow-return-allocs-from-loops \
                        function-boundary-type-conversion=identity-layout-map";

/// What a module needs done.
#[derive(Clone, Copy, Default)]
struct Contents {
    tensors: bool,
    linalg: bool,
    bufferization: bool,
}

impl Contents {
    fn of(pass: &mut PassContext<'_>) -> Result<Self> {
        pass.fold_bodies(|body, inner: Vec<Self>| {
            let ir = &*body.ir;
            let own = ir.live_ops().map(|op| Self {
                tensors: makes_tensor(ir, op),
                linalg: op.def(ir).dialect() == &linalg::DIALECT,
                bufferization: op.def(ir).dialect() == &bufferization::DIALECT,
            });
            Ok(own.chain(inner).fold(Self::default(), |a, b| Self {
                tensors: a.tensors || b.tensors,
                linalg: a.linalg || b.linalg,
                bufferization: a.bufferization || b.bufferization,
            }))
        })
    }
}

fn makes_tensor(ir: &Body, op: Op) -> bool {
    match op.interface::<Function>(ir).map(|function| (function.signature)(ir, op)) {
        Some(signature) => signature.inputs.iter().chain(signature.results).any(|ty| ty.is_tensor(ir)),
        None => op.results(ir).types().any(|ty| ty.is_tensor(ir)),
    }
}

fn run(pass: &mut PassContext<'_>) -> Result {
    let contents = Contents::of(pass)?;
    if contents.bufferization {
        pass.run_pipeline(Pipeline::new().add(&BUFFERIZATION_LOWER_DEALLOCATIONS))?;
    }
    if contents.linalg {
        pass.run_pipeline(Pipeline::new().add(&LINALG_DECOMPOSE_OPS))?;
    }
    if contents.tensors {
        pass.run_pipeline(Pipeline::new().add(&CONVERT_ELEMENTWISE_TO_LINALG).add(&EXPAND_REALLOC))?;
        pass.map_bodies(own_buffers::mark)?;
        let bufferize = Pass::with_options(&ONE_SHOT_BUFFERIZE, IN_PLACE).expect("the pass has these options");
        pass.run_pipeline(Pipeline::new().add(bufferize).add(&BUFFER_DEALLOCATION_PIPELINE))?;
        pass.map_bodies(own_buffers::unmark)?;
    }
    if contents.tensors || contents.linalg || contents.bufferization {
        pass.run_pipeline(Pipeline::new().add(&CONVERT_BUFFERIZATION_TO_MEMREF).add(&CONVERT_LINALG_TO_LOOPS))?;
    }
    Ok(())
}
