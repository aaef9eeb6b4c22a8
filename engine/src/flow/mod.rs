//! How control and values flow through regions and calls, and the sparse data-flow solver that follows them.

mod calls;
mod local;
mod regions;
mod solve;

pub use calls::DirectCalls;
pub use local::{DataFlow, Facts, Transfer};
pub use regions::{RegionEdge, RegionFlow};
