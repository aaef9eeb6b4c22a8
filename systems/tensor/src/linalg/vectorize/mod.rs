//! Vectorization: a structured op, a pad, a pack, an unpack or an insertion becomes transfers and ops on whole vectors.
//!
//! The vectors have the op's static sizes, or given ones that are at least as large, with masks for the rest.

mod body;
mod convolution;
mod moves;
mod patterns;
mod space;
mod structured;

pub use patterns::{add_pad_vectorization, add_vectorization};
use tessir_engine::{Body, Builder, Op, Position};
use tessir_tensor_dialects::linalg::{LinalgOp, Relayout};
use tessir_tensor_dialects::tensor::{InsertSliceOp, PadOp};
use tessir_vector_dialects::vector::shapes::Dims;

/// How to vectorize.
#[derive(Clone, Default, Debug)]
pub struct Vectorization {
    /// A size for each loop, or none for the static sizes. The op's sizes must not be larger at run time.
    pub sizes: Dims,
    /// Whether a `tensor.extract` of rank 2 or more in the body may become a gather.
    pub gathers_any_rank: bool,
    /// Whether each dynamic size is promised to equal that of the vectors, so that it needs no mask.
    pub assumes_full_vectors: bool,
    /// Whether a sum of products becomes a `vector.contract` at once.
    pub makes_contraction: bool,
}

fn is_candidate(ir: &Body, op: Op) -> bool {
    LinalgOp::of(ir, op).is_some() || Relayout::of(ir, op).is_some() || op.is::<InsertSliceOp>(ir)
}

/// Replaces `op` by vector ops.
///
/// # Errors
/// With the reason, in words that follow the op's name, if it cannot. Then nothing has changed.
pub fn vectorize(b: &mut Builder<'_>, op: Op, how: &Vectorization) -> Result<(), String> {
    let b = &mut b.at(Position::Before(op));
    b.location = op.location(b);
    if how.sizes.iter().any(|dim| dim.size <= 0) {
        return Err("cannot have vectors of a size that is not positive".into());
    }
    if let Some(op) = LinalgOp::of(b, op) {
        let has_window = op.maps(b).iter().any(|map| !map.is_projected_permutation(true));
        if has_window { convolution::vectorize(b, op, how) } else { structured::vectorize(b, op, how) }
    } else if let Some(relayout) = Relayout::of(b, op) {
        moves::relayout(b, op, relayout, how)
    } else if let Some(pad) = op.cast::<PadOp>(b) {
        moves::pad(b, pad, how)
    } else if let Some(insertion) = op.cast::<InsertSliceOp>(b) {
        moves::insertion(b, insertion, how)
    } else {
        Err("is no structured op, pad, pack, unpack or insertion of a slice".into())
    }
}
