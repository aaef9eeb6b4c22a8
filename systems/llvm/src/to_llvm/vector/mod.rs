//! The lowerings of `vector`. They are for ops on rows, which the patterns of `tessir_vector_systems` leave.

mod arithmetic;
mod build;
mod lanes;
mod matrices;
mod memory;
mod print;

use tessir_core_dialects::{arith, memref, ub};
use tessir_engine::pass::PassOption;
use tessir_engine::{PassContext, PassDef, Patterns, Result};
use tessir_llvm_dialects::llvm;
use tessir_vector_dialects::vector;
use tessir_vector_systems::lower::{self, RowOptions, contract, transpose};

use super::passes::{self, AMX, ARM_BF16, I8MM, NEON, SVE, X86};
use super::types::Options;
pub(super) use {arithmetic::ARITHMETIC, lanes::LANES, memory::ACCESSES};

/// A larger vector is not lowered where that takes ops for each element.
const MOST_LANES: i64 = 1 << 16;

static VECTOR_ALIGNMENT: PassOption<bool> =
    PassOption::new("use-vector-alignment", "false", "Take a vector in memory to be aligned as a whole");
static REASSOCIATE: PassOption<bool> =
    PassOption::new("reassociate-fp-reductions", "false", "Let reductions add and multiply floats in any order");
static NARROW_INDICES: PassOption<bool> =
    PassOption::new("force-32bit-vector-indices", "true", "Make masks by comparing 32-bit numbers");
static CONTRACTION: PassOption<contract::Strategy> = PassOption::new(
    "vector-contract-lowering",
    "dot",
    "How to compute contractions: dot, llvmintr, outerproduct or parallelarith",
);
static TRANSPOSITION: PassOption<transpose::Strategy> = PassOption::new(
    "vector-transpose-lowering",
    "eltwise",
    "How to compute transposes: eltwise, llvmintr, shuffle1d or shuffle16x16",
);

/// Lowers the `vector` dialect, but for transfers that need loops.
pub static CONVERT_VECTOR_TO_LLVM: PassDef =
    PassDef::new("convert-vector-to-llvm", "Lower the vector dialect to the llvm dialect", run)
        .builds(&[&arith::DIALECT, &llvm::DIALECT, &memref::DIALECT, &ub::DIALECT])
        .brings(passes::vector)
        .options(&[
            &VECTOR_ALIGNMENT,
            &REASSOCIATE,
            &NARROW_INDICES,
            &AMX,
            &NEON,
            &SVE,
            &I8MM,
            &ARM_BF16,
            &X86,
            &CONTRACTION,
            &TRANSPOSITION,
        ]);

fn run(pass: &mut PassContext<'_>) -> Result {
    let choices = RowOptions { contraction: *pass.option(&CONTRACTION), transposition: *pass.option(&TRANSPOSITION) };
    let mut patterns = Patterns::new();
    matrices::add(&mut patterns, choices);
    lower::add_to_rows(&mut patterns, choices);
    pass.map_bodies(|body| tessir_vector_systems::apply(body, || &patterns))?;
    let options = Options {
        vector_alignment: *pass.option(&VECTOR_ALIGNMENT),
        reassociate_reductions: *pass.option(&REASSOCIATE),
        narrow_lane_numbers: *pass.option(&NARROW_INDICES),
        ..passes::of_layout(pass)?
    };
    passes::only(pass, &vector::DIALECT, options)
}
