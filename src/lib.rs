//! A data-oriented IR engine that speaks MLIR.
//!
//! This crate gathers the engine, the [`dialects`] and the [`passes`]. With the feature `llvm` it also translates to
//! LLVM IR and runs programs.
//!
//! ```
//! use tessir::{Context, Module, PassManager, Pipeline, passes};
//!
//! let cx = Context::new(&tessir::all_dialects());
//! let mut module = Module::parse(&cx, "func.func @f() { %unused = arith.constant 1 : i32 return }")?;
//! let mut pipeline = Pipeline::on("builtin.module");
//! pipeline.add(&passes::transforms::CANONICALIZE);
//! PassManager::new(pipeline).run(&mut module)?;
//! assert!(!module.to_string().contains("arith.constant"));
//! # Ok::<(), tessir::Diagnostic>(())
//! ```

pub use tessir_dialects as dialects;
pub use tessir_dialects::all_dialects;
pub use tessir_engine::*;
#[cfg(feature = "llvm")]
pub use tessir_llvm as llvm;
pub use tessir_spirv as spirv;
pub use tessir_systems as passes;
pub use tessir_systems::all_extensions;
