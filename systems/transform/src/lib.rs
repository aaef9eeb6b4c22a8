//! The interpreter of transform scripts, and the extensions that add ops to the `transform` dialect.
//!
//! An extension declares its ops with `ops!`, gives each a [`Transform`] with [`apply!`] or a list of patterns with
//! [`patterns!`], and adds them with [`extension`]. [`debug`] is a short one.

pub mod affine;
pub mod bufferization;
pub mod conversion;
mod core_ops;
pub mod debug;
#[cfg(feature = "llvm")]
pub mod dlti;
pub mod func;
#[cfg(feature = "gpu")]
pub mod gpu;
mod interpreter;
pub mod irdl;
pub mod linalg;
pub mod loops;
pub mod memref;
mod names;
mod passes;
pub mod pdl;
mod scalable;
pub mod scf;
pub mod tensor;
pub mod tune;
pub mod vector;
pub mod vectorize;

pub use core_ops::{StockPasses, rewrite_inside, stock_passes};
pub use interpreter::{Applied, Failure, Interpreter, Item, PayloadReplacement, Produced, ReachesOut, Transform};
pub use passes::{
    TRANSFORM_INFER_EFFECTS, TRANSFORM_INTERPRETER, TRANSFORM_PRELOAD_LIBRARY, apply_script, erase_scripts, schedule,
};
#[doc(hidden)]
pub use tessir_engine::OpKind;
use tessir_engine::{DialectDef, Extension, OpDef, PassDef, Registry};
#[doc(hidden)]
pub use tessir_transform_dialects::transform::PatternSource;

/// The names that the module of an extension needs.
pub mod prelude {
    pub use tessir_engine::arena::Address;
    pub use tessir_engine::def::prop::{Flag, I64Array};
    pub use tessir_engine::{
        Attr, Body, Builder, Extension, Ident, Op, OpKind, Patterns, Position, Registry, Result, Scope, Type, Value,
        ops,
    };
    pub use tessir_transform_dialects::handle_to;
    pub use tessir_transform_dialects::transform::{
        ANY_HANDLE, DIALECT, FailureMode, Integers, Matcher, OP_HANDLE, OP_HANDLE_OR_PARAM, OP_OR_VALUE_HANDLE, PARAM,
        Strings, VALUE_HANDLE,
    };

    pub use crate::{Applied, Failure, Interpreter, Item, ReachesOut, apply, declared_names, extension, patterns};
}

/// The passes of this crate.
pub const PASSES: &[&PassDef] = &[
    &pdl::APPLY_PDL,
    &pdl::CONVERT_PDL_TO_PDL_INTERP,
    &TRANSFORM_INFER_EFFECTS,
    &TRANSFORM_INTERPRETER,
    &TRANSFORM_PRELOAD_LIBRARY,
];

/// The extension `id`, which adds `ops` to the `transform` dialect. Applying them may build ops of `generated`.
pub fn extension(id: &str, ops: &'static [&'static [&'static OpDef]], generated: &[&'static DialectDef]) -> Extension {
    let extension = Extension::new(id).needs(&[&prelude::DIALECT]).generates(generated);
    extension.run(move |changes| {
        for ops in ops {
            changes.add_ops(ops);
        }
        Ok(())
    })
}

/// For the option `names` of an op with several results: names each in text as its declaration does, as MLIR would.
pub fn declared_names(op: tessir_engine::Op, names: &mut tessir_engine::text::ops::ValueNames<'_>) {
    let ir = names.ir();
    for (group, declared) in op.def(ir).results.defs.iter().enumerate() {
        if let Some(first) = op.result_group(ir, group).get(0) {
            names.name(first, declared.name);
        }
    }
}

/// A registry of this crate's extensions, and of no dialect.
pub fn extensions() -> Registry {
    let mut registry = Registry::new();
    registry.add_extension(core_ops::extension());
    registry.add_extension(affine::extension());
    registry.add_extension(bufferization::extension());
    registry.add_extension(debug::extension());
    #[cfg(feature = "llvm")]
    registry.add_extension(dlti::extension());
    registry.add_extension(func::extension());
    #[cfg(feature = "gpu")]
    registry.add_extension(gpu::extension());
    registry.add_extension(irdl::extension());
    registry.add_extension(loops::extension());
    registry.add_extension(pdl::extension());
    registry.add_extension(memref::extension());
    registry.add_extension(scf::extension());
    registry.add_extension(tensor::extension());
    registry.add_extension(tune::extension());
    registry.add_extension(tensor::replacement_extension());
    registry.append(&linalg::extensions());
    registry.append(&vector::extensions());
    registry.append(&vectorize::extensions());
    registry
}

/// The [`Transform`] that a function `fn(op: MyOp, script: &Body, t: &mut Interpreter) -> Applied` is.
#[macro_export]
macro_rules! apply {
    ($function:expr) => {
        $crate::Transform(|op, script, t| $function($crate::OpKind::wrap(op), script, t))
    };
}

/// Makes an op one that `transform.apply_patterns` can hold. `patterns!(add)` takes `fn(&mut Patterns)`, and
/// `patterns!(with add)` takes `fn(op: MyOp, script: &Body, &mut Patterns)`.
#[macro_export]
macro_rules! patterns {
    (with $function:expr) => {
        $crate::PatternSource(|op, script, patterns| _ = $function($crate::OpKind::wrap(op), script, patterns))
    };
    ($function:expr) => {
        $crate::PatternSource(|_, _, patterns| _ = $function(patterns))
    };
}
