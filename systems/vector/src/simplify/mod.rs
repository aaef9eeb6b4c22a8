//! Patterns that bring `vector` ops into a better form, and lower nothing.

pub mod contractions;
pub mod sink;
