//! Passes that know ops only through traits and interfaces, and so work on any dialect.

mod canonicalize;

pub use canonicalize::CANONICALIZE;
