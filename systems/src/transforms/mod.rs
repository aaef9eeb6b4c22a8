//! Passes that know ops only through traits and interfaces, and so work on any dialect.

mod canonicalize;
mod cse;
mod inline;
mod licm;
mod reconcile;
mod strip_debuginfo;
mod symbols;

pub use canonicalize::CANONICALIZE;
pub use cse::CSE;
pub use inline::INLINE;
pub use licm::LOOP_INVARIANT_CODE_MOTION;
pub use reconcile::RECONCILE_UNREALIZED_CASTS;
pub use strip_debuginfo::STRIP_DEBUGINFO;
pub use symbols::{SYMBOL_DCE, SYMBOL_PRIVATIZE};
