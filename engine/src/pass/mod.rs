//! Passes, pipelines of them, and the manager that runs a pipeline in parallel over isolated ops.

mod children;
mod context;
mod def;
mod dump;
mod faults;
mod inside;
mod manager;
mod nested;
mod options;
mod pipeline;
mod report;
mod reproducer;
mod runner;
mod syntax;
mod workers;

pub use context::{BodyContext, PassContext, PassState};
pub use def::{Pass, PassDef};
pub use dump::{Dumps, PassSelection};
pub use manager::PassManager;
pub use options::{AnyOption, OptionValue, PassOption};
pub use pipeline::Pipeline;
pub use report::Report;
pub use syntax::PipelineError;
