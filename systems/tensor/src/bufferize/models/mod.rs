//! How the ops of the stock dialects are bufferized.

mod arith;
mod bufferization;
mod func;
mod linalg;
mod scf;
mod tensor;
mod tensor_values;
mod vector;

use tessir_core_dialects::promises::Bufferizes;
use tessir_core_dialects::{self as core, affine, cf, memref};
use tessir_engine::{Changes, DialectDef, Extension, OpDef, OpKind, Registry};
use tessir_tensor_dialects as tensors;

use super::Bufferizable;

/// The models of some ops.
type Models = &'static [(&'static OpDef, Bufferizable)];

/// For an op that only reads its tensors, and takes memrefs in their place.
const READS: Bufferizable = Bufferizable::new(|_, _| {}, |_, _| Ok(()));

static CF: Models = &[
    (cf::BranchOp::DEF, Bufferizable::PASSES_VALUES),
    (cf::CondBranchOp::DEF, Bufferizable::PASSES_VALUES),
    (cf::SwitchOp::DEF, Bufferizable::PASSES_VALUES),
];

static AFFINE: Models = &[
    (affine::ForOp::DEF, Bufferizable::PASSES_VALUES),
    (affine::IfOp::DEF, Bufferizable::PASSES_VALUES),
    (affine::YieldOp::DEF, Bufferizable::PASSES_VALUES),
];

/// What the models of `tensor` build.
static LOOPS: &[&DialectDef] =
    &[&memref::DIALECT, &affine::DIALECT, &core::arith::DIALECT, &core::scf::DIALECT, &tensors::linalg::DIALECT];

pub(crate) fn extensions() -> Registry {
    let mut registry = Registry::new();
    let mut add = |id: &str, dialect: &'static DialectDef, generates: &[_], attach: fn(&mut Changes)| {
        registry.add_extension(Extension::new(id).needs(&[dialect]).generates(generates).run(move |changes| {
            attach(changes.attach(dialect, Bufferizes));
            Ok(())
        }));
    };
    add("affine-bufferization", &affine::DIALECT, &[], |changes| attach(changes, AFFINE));
    add("arith-bufferization", &core::arith::DIALECT, &[], |changes| attach(changes, arith::MODELS));
    add("bufferization-bufferization", &tensors::bufferization::DIALECT, &[], |changes| {
        attach(changes, bufferization::MODELS);
    });
    add("cf-bufferization", &cf::DIALECT, &[], |changes| attach(changes, CF));
    add("func-bufferization", &core::func::DIALECT, &[], |changes| attach(changes, func::MODELS));
    add("scf-bufferization", &core::scf::DIALECT, &[], |changes| attach(changes, scf::MODELS));
    add("tensor-bufferization", &tensors::tensor::DIALECT, LOOPS, |changes| {
        attach(changes, tensor::MODELS);
        attach(changes, tensor_values::MODELS);
    });
    add("vector-bufferization", &tessir_vector_dialects::vector::DIALECT, &[], |changes| {
        attach(changes, vector::MODELS);
    });
    let structured = Extension::new("linalg-bufferization").needs(&[&tensors::linalg::DIALECT]);
    registry.add_extension(structured.system(linalg::attach));
    registry
}

fn attach(changes: &mut Changes, models: Models) {
    for &(def, model) in models {
        changes.attach(def, model);
    }
}
