//! Patterns that turn `vector` ops into simpler ones. Each module holds one family, and has a function `add`.
//!
//! A *row* is a vector of one dimension: all of the last dimension at one position of the others. Machines have only
//! rows, so most patterns unroll the other dimensions. They leave an op whose other dimensions are scalable, or that
//! has more than [`MOST_UNROLLED`] parts.

pub mod accesses;
pub mod broadcast;
pub mod contract;
pub mod lanes;
pub mod masked;
pub mod masks;
pub mod multi_reduction;
pub mod print;
pub mod products;
pub mod rows;
pub mod scan;
pub mod shape_cast;
pub mod shuffle_tree;
pub mod slices;
pub mod transfer_loops;
pub mod transfer_maps;
mod transfer_parts;
pub mod transfer_rows;
pub mod transpose;

use tessir_engine::{OpKind, Patterns};
use tessir_vector_dialects::vector;

/// The most parts into which a pattern unrolls one op.
pub const MOST_UNROLLED: i64 = 1 << 16;

/// Declares an enumeration that is the value of a pass option.
macro_rules! choice {
    ($(#[$doc:meta])* pub enum $name:ident { $($(#[$case_doc:meta])* $case:ident = $($keyword:literal)|+,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
        pub enum $name {
            $($(#[$case_doc])* $case,)*
        }

        impl tessir_engine::pass::OptionValue for $name {
            fn parse(text: &str) -> Result<Self, String> {
                match text {
                    $($($keyword)|+ => Ok(Self::$case),)*
                    _ => Err(format!("one of {}", [$($($keyword),+),*].join(", "))),
                }
            }
        }
    };
}

use choice;

/// The choices of [`add_to_rows`].
#[derive(Clone, Copy, Default)]
pub struct RowOptions {
    /// How contractions are computed.
    pub contraction: contract::Strategy,
    /// How transposes are computed.
    pub transposition: transpose::Strategy,
}

/// Adds the patterns that need no control flow. They leave ops on rows, and transfers that [`add_to_loops`] is for.
pub fn add_to_rows(patterns: &mut Patterns, options: RowOptions) {
    let worth_simplifying = [
        vector::CreateMaskOp::DEF,
        vector::MaskedLoadOp::DEF,
        vector::MaskedStoreOp::DEF,
        vector::ExpandLoadOp::DEF,
        vector::CompressStoreOp::DEF,
        vector::GatherOp::DEF,
        vector::ScatterOp::DEF,
        vector::TransposeOp::DEF,
    ];
    for def in worth_simplifying {
        patterns.add_canonicalizations(def);
    }
    accesses::add(patterns);
    broadcast::add(patterns);
    contract::add(patterns, options.contraction);
    masked::add(patterns);
    masks::add(patterns);
    multi_reduction::add(patterns, multi_reduction::Strategy::default());
    products::add(patterns);
    rows::add(patterns);
    scan::add(patterns);
    shape_cast::add(patterns);
    slices::add(patterns);
    transfer_maps::add(patterns);
    transfer_rows::add(patterns);
    transpose::add(patterns, options.transposition);
}

/// Adds the patterns that turn transfers and printing into loops.
pub fn add_to_loops(patterns: &mut Patterns, options: transfer_loops::LoopOptions) {
    masked::add(patterns);
    transfer_maps::add(patterns);
    transfer_loops::add(patterns, options);
    print::add(patterns);
}
