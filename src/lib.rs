//! A data-oriented IR engine that speaks MLIR.
//!
//! This crate gathers the engine, the [`dialects`] and the [`passes`]. With the feature `llvm` it also translates to
//! LLVM IR, and its module `jit` calls compiled functions. [`prelude`] has the common names, [`ops!`] declares a
//! dialect's ops, and [`render()`] shows errors.
//!
//! ```
//! use tessir::{passes, prelude::*};
//!
//! let cx = Context::new(&tessir::full_registry());
//! let mut module = Module::parse(&cx, "func.func @f() { %unused = arith.constant 1 : i32 return }")?;
//! let mut pipeline = Pipeline::on("builtin.module");
//! pipeline.add(&passes::transforms::CANONICALIZE);
//! PassManager::new(pipeline).run(&mut module)?;
//! assert!(!module.to_string().contains("arith.constant"));
//! # Ok::<(), tessir::Diagnostic>(())
//! ```

pub mod dialects;
#[cfg(feature = "llvm")]
pub mod jit;
pub mod passes;
pub mod prelude;
mod render;
mod threads;

pub use dialects::{all_dialects, records};
/// The crate that runs parallel work. Inside `ThreadPool::install`, that work stays on the given pool.
pub use rayon;
pub use render::{Rendered, render};
pub use tessir_engine::text::printable;
pub use tessir_engine::*;
#[cfg(feature = "llvm")]
pub use tessir_llvm as llvm;
#[cfg(any(feature = "spirv-serialize", feature = "spirv-deserialize"))]
pub use tessir_spirv as spirv;
#[cfg(feature = "vulkan")]
pub use tessir_vulkan as vulkan;
pub use threads::stay_on_this_thread;

/// A registry of every extension that needs no LLVM, and of no dialect.
pub fn all_extensions() -> Registry {
    let mut registry = Registry::new();
    #[cfg(feature = "spirv-serialize")]
    registry.add_extension(spirv::target_extension());
    registry.append(&passes::all_extensions());
    registry
}

/// A registry of every dialect and extension, and with the feature `llvm` of every translation and GPU target. A
/// context loads only what it uses.
pub fn full_registry() -> Registry {
    let mut registry = all_dialects();
    registry.append(&all_extensions());
    #[cfg(feature = "llvm")]
    registry.append(&llvm::all_translations()).append(&llvm::gpu_targets());
    registry
}

/// Runs the examples in the guide.
#[cfg(all(doctest, feature = "llvm"))]
#[doc = include_str!("../docs/embedding.md")]
struct Guide;

/// Runs the examples in the guide's chapter on conversion.
#[cfg(all(doctest, feature = "llvm"))]
#[doc = include_str!("../docs/guide/conversion.md")]
struct ConversionGuide;

/// Runs the example in the guide's chapter on bufferization.
#[cfg(all(doctest, feature = "llvm"))]
#[doc = include_str!("../docs/guide/bufferization.md")]
struct BufferizationGuide;

/// Runs the example in the guide's chapter on transform ops.
#[cfg(all(doctest, feature = "transform-dialects"))]
#[doc = include_str!("../docs/guide/transform.md")]
struct TransformGuide;
