//! Passes over the `linalg` dialect. Each is a front on the functions and the patterns here.

mod block_pack;
mod decompose;
mod detensorize;
mod foreign_patterns;
mod from_elementwise;
mod fuse;
mod generalize;
mod interchange;
mod interfaces;
mod library_calls;
mod loops;
mod morph;
mod pad;
mod parts;
mod recognize;
mod reducer;
mod simplify;
mod specialize;
mod unit_dims;
mod vectorize;
mod winograd;

pub use block_pack::{BlockPacking, LINALG_BLOCK_PACK_MATMUL, Transposed, packed_destination};
pub use decompose::{LINALG_DECOMPOSE_OPS, decompose, decompose_pack, decompose_softmax, decompose_unpack};
pub use detensorize::LINALG_DETENSORIZE;
pub use from_elementwise::{CONVERT_ELEMENTWISE_TO_LINALG, elementwise_to_generic, is_elementwise_on_tensors};
pub use fuse::{
    Fusion, LINALG_FUSE_ELEMENTWISE_OPS, add_expansion_patterns, add_fusion_patterns, erase_unused_operands,
    fold_constant_transpose, fuse_producers, release_inits,
};
pub use generalize::{LINALG_GENERALIZE_NAMED_OPS, add_generalization, generalize, to_elementwise};
pub use interchange::interchange;
pub use library_calls::{CONVERT_LINALG_TO_STD, library_call_name};
pub use loops::{
    CONVERT_LINALG_TO_AFFINE_LOOPS, CONVERT_LINALG_TO_LOOPS, CONVERT_LINALG_TO_PARALLEL_LOOPS, LoopKind, lower_to_loops,
};
pub use morph::LINALG_MORPH_OPS;
pub(crate) use pad::padding_before;
pub use pad::{CONVERT_TENSOR_TO_LINALG, decompose_pad};
pub use parts::{Indexed, Parts};
pub(crate) use reducer::Reducer;
pub use simplify::{
    LINALG_FOLD_INTO_ELEMENTWISE, LINALG_INLINE_SCALAR_OPERANDS, SIMPLIFY_DEPTHWISE_CONV, absorb_transposes,
    drop_unit_multiplier, inline_scalar_operands,
};
pub use specialize::{LINALG_SPECIALIZE_GENERIC_OPS, specialize, split_off_permutations, to_named};
use tessir_engine::{PassDef, Patterns, Registry};
pub use unit_dims::{
    LINALG_FOLD_UNIT_EXTENT_DIMS, RankReduction, add_empty_patterns, add_unit_dim_patterns, drop_pad_unit_dims,
    drop_unit_dims, make_empty, move_inits_to_inputs,
};
pub use vectorize::{Vectorization, add_pad_vectorization, add_vectorization, vectorize};

/// The passes of this module.
pub static PASSES: &[&PassDef] = &[
    &CONVERT_ELEMENTWISE_TO_LINALG,
    &CONVERT_LINALG_TO_AFFINE_LOOPS,
    &CONVERT_LINALG_TO_LOOPS,
    &CONVERT_LINALG_TO_PARALLEL_LOOPS,
    &CONVERT_LINALG_TO_STD,
    &CONVERT_TENSOR_TO_LINALG,
    &LINALG_BLOCK_PACK_MATMUL,
    &LINALG_DECOMPOSE_OPS,
    &LINALG_DETENSORIZE,
    &LINALG_FOLD_INTO_ELEMENTWISE,
    &LINALG_FOLD_UNIT_EXTENT_DIMS,
    &LINALG_FUSE_ELEMENTWISE_OPS,
    &LINALG_GENERALIZE_NAMED_OPS,
    &LINALG_INLINE_SCALAR_OPERANDS,
    &LINALG_MORPH_OPS,
    &LINALG_SPECIALIZE_GENERIC_OPS,
    &SIMPLIFY_DEPTHWISE_CONV,
];

pub(crate) fn extensions() -> Registry {
    let mut registry = Registry::new();
    registry.add_extension(foreign_patterns::extension());
    registry.add_extension(interfaces::checks_extension());
    registry.add_extension(interfaces::shapes_extension());
    registry.add_extension(interfaces::subsets_extension());
    registry
}

/// The patterns that `groups` add, in that order.
fn patterns_of(groups: &[fn(&mut Patterns)]) -> Patterns {
    let mut patterns = Patterns::new();
    groups.iter().for_each(|add| add(&mut patterns));
    patterns
}
