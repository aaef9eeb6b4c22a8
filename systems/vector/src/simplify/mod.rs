//! Patterns that bring `vector` ops into a better form, and lower nothing.

pub mod bounds;
pub mod contractions;
pub mod narrow;
pub mod sink;
pub mod unit_dims;
