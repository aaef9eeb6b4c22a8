//! The `spirv` dialect: SPIR-V's instructions, with modules, functions and structured control flow as regions.
//!
//! An op is named after its instruction, and declares its operands and its properties each in the order in which the
//! instruction takes them. That is all that ties it to [the grammar](Instruction), so a new regular op needs only its
//! declaration to be serialized, deserialized and [checked against a target](TargetEnv).

/// Returns an error at `$op` unless the condition holds.
macro_rules! ensure {
    ($op:expr, $ir:expr, $condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($op.error($ir, format_args!($($message)+)));
        }
    };
}

mod abi;
mod arithmetic;
mod atomic;
mod cast;
mod composite;
mod constants;
mod constraints;
mod control;
mod enums;
mod extended;
mod fold;
mod grammar;
mod group;
mod image;
mod length;
mod logic;
mod matrix;
mod memory;
mod records;
mod requirements;
mod structure;
mod target;
mod type_syntax;
mod types;

pub use abi::*;
pub use arithmetic::*;
pub use atomic::*;
pub use cast::*;
pub use composite::*;
pub use constants::*;
pub use control::*;
pub use enums::*;
pub use extended::*;
pub use grammar::{Instruction, InstructionSet};
pub use group::*;
pub use image::*;
pub use length::SpecLength;
pub use logic::*;
pub use matrix::*;
pub use memory::*;
pub use records::{cache_control, linkage, linkage_parts};
pub use requirements::Requirement;
/// The enumerations of the SPIR-V specification, from the crate `spirv`.
pub use rspirv::spirv as spec;
pub use structure::*;
pub use target::*;
use tessir_engine::interfaces::{MaterializeConstant, VerifyAttribute};
use tessir_engine::{DialectDef, Implementation};
pub use types::*;

/// The dialect's descriptor.
pub static DIALECT: DialectDef = DialectDef::new("spirv")
    .ops(&[
        arithmetic::OPS,
        atomic::OPS,
        cast::OPS,
        composite::OPS,
        constants::OPS,
        control::OPS,
        extended::OPS,
        group::OPS,
        image::OPS,
        logic::OPS,
        matrix::OPS,
        memory::OPS,
        structure::OPS,
    ])
    .types(type_syntax::TYPES)
    .attrs(enums::ATTRS)
    .promises(&[tessir_gpu_dialects::gpu::promise_target(TargetEnv::ATTR, TARGET)])
    .implements(&[
        Implementation::of(&MaterializeConstant(constants::materialize)),
        Implementation::of(&VerifyAttribute(abi::verify_attribute)),
        Implementation::of(&control::INLINE),
    ]);

/// The ID of the extension that compiles a `gpu.module` for a `#spirv.target_env`.
pub const TARGET: &str = "spirv-target";
