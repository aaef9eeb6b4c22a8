//! The passes, each of which applies some families of patterns.

use std::sync::LazyLock;

use tessir_core_dialects::{arith, memref, scf, ub};
use tessir_engine::pass::PassOption;
use tessir_engine::rewrite::Greedy;
use tessir_engine::{Body, BodyContext, DialectDef, Op, OpKind, PassDef, Patterns, Result, Traits};
use tessir_vector_dialects::vector;

use crate::lower::{self, multi_reduction::Strategy, transfer_loops::LoopOptions};

static BUILT: &[&DialectDef] = &[&arith::DIALECT, &memref::DIALECT, &scf::DIALECT, &ub::DIALECT, &vector::DIALECT];

/// Whether `op` is of the `vector` dialect, and does more than print a number or text.
pub fn works_on_vectors(ir: &Body, op: Op) -> bool {
    op.def(ir).dialect() == &vector::DIALECT
        && (!op.is::<vector::PrintOp>(ir) || op.operands(ir).types().any(|ty| !ty.is_number()))
}

/// Applies the patterns, and all folds, to a body that works on vectors. Any other body stays as it is.
pub fn apply<P: std::borrow::Borrow<Patterns>>(pass: &mut BodyContext<'_>, patterns: impl FnOnce() -> P) -> Result {
    if pass.ir.live_ops().any(|op| works_on_vectors(pass.ir, op)) {
        let patterns = patterns();
        let mut driver = Greedy::new(patterns.borrow());
        driver.merge_blocks = false;
        driver.outside = Some(pass.outside());
        driver.run(pass.cx(), pass.ir);
    }
    Ok(())
}

/// Whether the body can hold the buffers that loops over a vector need.
fn has_stack(pass: &BodyContext<'_>) -> bool {
    let owner = pass.owner();
    owner.op.has(owner.ir, Traits::ALLOCATION_SCOPE)
}

fn patterns_of(add: impl FnOnce(&mut Patterns)) -> Patterns {
    let mut patterns = Patterns::new();
    add(&mut patterns);
    patterns
}

static FULL_UNROLL: PassOption<bool> = PassOption::new("full-unroll", "false", "Unroll transfers rather than loop");
static TARGET_RANK: PassOption<usize> =
    PassOption::new("target-rank", "1", "The highest rank of a transfer that stays");
static LOWER_TENSORS: PassOption<bool> = PassOption::new("lower-tensors", "false", "Lower transfers on tensors too");
static LOWER_SCALABLE: PassOption<bool> = PassOption::new(
    "lower-scalable",
    "false",
    "Write the transpose of a vector with a scalable last dimension in a loop over that dimension",
);

/// Turns transfers of several dimensions or with strides, and the printing of vectors, into loops.
pub static CONVERT_VECTOR_TO_SCF: PassDef =
    PassDef::per_body("convert-vector-to-scf", "Turn vector transfers and printing into loops", |pass| {
        let options = LoopOptions {
            full_unroll: *pass.option(&FULL_UNROLL) || !has_stack(pass),
            target_rank: *pass.option(&TARGET_RANK),
            lower_tensors: *pass.option(&LOWER_TENSORS),
            lower_scalable: *pass.option(&LOWER_SCALABLE),
        };
        apply(pass, || patterns_of(|patterns| lower::add_to_loops(patterns, options)))
    })
    .builds(BUILT)
    .options(&[&FULL_UNROLL, &LOWER_SCALABLE, &LOWER_TENSORS, &TARGET_RANK]);

fn all_patterns(full_unroll: bool) -> Patterns {
    patterns_of(|patterns| {
        lower::add_to_loops(patterns, LoopOptions { full_unroll, lower_scalable: true, ..LoopOptions::default() });
        lower::add_to_rows(patterns, lower::RowOptions::default());
    })
}

/// Turns every `vector` op on memrefs and values into those that `--convert-to-llvm` lowers, and loops.
pub static LOWER_VECTOR: PassDef =
    PassDef::per_body("lower-vector", "Turn all vector ops into those that map directly to LLVM, and loops", |pass| {
        static WITH_STACK: LazyLock<Patterns> = LazyLock::new(|| all_patterns(false));
        static WITHOUT_STACK: LazyLock<Patterns> = LazyLock::new(|| all_patterns(true));
        let patterns = if has_stack(pass) { &WITH_STACK } else { &WITHOUT_STACK };
        apply(pass, || &**patterns)
    })
    .builds(BUILT);

/// Moves the mask of each `vector.mask` around a transfer or a gather into that op.
pub static LOWER_VECTOR_MASK: PassDef =
    PassDef::per_body("lower-vector-mask", "Move the masks of vector.mask into transfers and gathers", |pass| {
        apply(pass, || {
            patterns_of(|patterns| {
                lower::masked::add(patterns);
                patterns.add_canonicalizations(vector::MaskOp::DEF);
            })
        })
    })
    .builds(BUILT);

static STRATEGY: PassOption<Strategy> = PassOption::new(
    "lowering-strategy",
    "inner-parallel",
    "inner-parallel combines whole vectors; inner-reduction reduces each row",
);

/// Turns `vector.multi_reduction` into `arith` ops or `vector.reduction`.
pub static LOWER_VECTOR_MULTI_REDUCTION: PassDef =
    PassDef::per_body("lower-vector-multi-reduction", "Turn vector.multi_reduction into simpler ops", |pass| {
        let strategy = *pass.option(&STRATEGY);
        apply(pass, || patterns_of(|patterns| lower::multi_reduction::add(patterns, strategy)))
    })
    .builds(BUILT)
    .options(&[&STRATEGY]);

/// Turns `vector.from_elements` of the results of `vector.to_elements` into a tree of shuffles.
pub static LOWER_VECTOR_TO_FROM_ELEMENTS_TO_SHUFFLE_TREE: PassDef = PassDef::per_body(
    "lower-vector-to-from-elements-to-shuffle-tree",
    "Turn vector.to_elements and vector.from_elements into trees of shuffles",
    |pass| apply(pass, || patterns_of(lower::shuffle_tree::add)),
)
.builds(BUILT);
