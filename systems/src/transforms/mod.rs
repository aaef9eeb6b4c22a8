//! Passes that know ops only through traits and interfaces, and so work on any dialect.

mod canonicalize;
mod reconcile;

pub use canonicalize::CANONICALIZE;
pub use reconcile::RECONCILE_UNREALIZED_CASTS;
