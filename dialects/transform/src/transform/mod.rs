//! The `transform` dialect: scripts that say how to transform other IR, the *payload*.
//!
//! A value of a script is a *handle*: a list of payload ops, of payload values, or of attributes, which are called
//! parameters. An op declares what it does to them with the option `effects` of `ops!`:
//!
//! | `effects` | The op |
//! |---|---|
//! | `[Read]` | only finds things, so it can go if nothing uses its results |
//! | `[Write]` | changes the payload, reports, or decides a match, and its handles stay usable |
//! | `[Free(target), Write]` | also *consumes* `target`: no handle to that payload, or into it, may be used again |

mod attributes;
mod effects;
mod ops;
mod sequences;
mod syntax;
mod types;
mod verify;

pub use attributes::*;
pub use effects::{check_single_consumers, consumed_operands, consumers, is_transform_op};
pub use ops::*;
pub use sequences::{check_entry_point, check_yielded};
pub use syntax::{TRANSFORM_MATCH_DIMS, check_positions, select_positions};
use tessir_engine::{Body, DialectDef, Implementation, Op, Patterns, interface};
pub use types::*;

/// The dialect's descriptor.
pub static DIALECT: DialectDef = DialectDef::new("transform")
    .ops(&[OPS])
    .types(TYPES)
    .attrs(&[&PARAM_OPERAND])
    .implements(&[Implementation::of(&attributes::VERIFY)]);

/// For an op that only inspects the payload, and so may be part of a matcher.
pub struct Matcher;

/// For an op in the region of `transform.apply_patterns`: adds the patterns that it names. It gets the script's body.
pub struct PatternSource(pub fn(Op, &Body, &mut Patterns));

/// For an op in the regions of `transform.apply_conversion_patterns`: which of them it belongs in.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ConversionPart {
    /// It names conversions of ops.
    Patterns,
    /// It says how types are converted.
    TypeConverter,
}

interface!(Matcher);
interface!(PatternSource);
interface!(ConversionPart);
