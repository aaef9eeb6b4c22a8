//! Sets of integer points that linear constraints describe, and relations between them.
//!
//! All arithmetic is exact. Deciding such sets takes exponential time at worst, so each question has a [`BUDGET`], past
//! which its answer is `None`: unknown. The same question always gets the same answer.
//!
//! ```
//! use tessir_presburger::{Extreme, System};
//!
//! // The multiples of 3 from 1 to 10.
//! let mut system = System::default();
//! let x = system.fresh() * 3;
//! system.at_most(1, &x);
//! system.at_most(&x, 10);
//! assert_eq!(system.is_empty(), Some(false));
//! assert_eq!(system.maximum(&x), Some(Extreme::At(9.into())));
//! ```

mod eliminate;
mod int;
mod linear;
mod set;
mod system;

pub use int::Int;
pub use linear::{Linear, Var};
pub use set::{Relation, Set};
pub use system::{Extreme, System};

/// The work that one question may take. Making or visiting a constraint costs a unit for each 64 bits of its numbers.
pub const BUDGET: usize = 1 << 18;
