//! Passes, pipelines of them, and the manager that runs a pipeline in parallel over isolated ops.

mod children;
mod context;
mod def;
mod dump;
mod manager;
mod options;
mod pipeline;
mod reproducer;
mod syntax;

pub use context::{BodyContext, PassContext, PassState};
pub use def::{Pass, PassDef};
pub use dump::{Dumps, PassSelection};
pub use manager::{PassManager, Report};
pub use options::{AnyOption, OptionValue, PassOption};
pub use pipeline::Pipeline;
pub use syntax::PipelineError;
