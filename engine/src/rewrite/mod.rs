//! Rewriting: folds, patterns, and the greedy and conversion drivers.

mod branches;
mod constants;
mod convert;
mod cse;
mod dropped;
mod equivalence;
mod fold;
mod greedy;
mod merge_blocks;
mod patterns;
mod simplify;

pub use branches::BranchEdits;
pub use constants::ConstantPool;
pub use convert::{
    Conversion, ConversionTarget, Converter, Legality, Obstacle, OperandAccessor, SourceMaterialization,
    TargetMaterialization, TypeConversion, TypeExpansion, TypeLowering,
};
pub use cse::{Eliminated, eliminate_common_subexpressions};
pub(crate) use dropped::DroppedConstants;
pub use fold::{FoldResult, Folded, Folder, Outside};
pub use greedy::{Greedy, Outcome, PatternFilter};
pub use patterns::{NamedPattern, Patterns};
pub use simplify::{erase_dead_code, erase_unreachable_blocks};
