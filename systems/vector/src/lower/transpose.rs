//! Transposes, as moves of elements or as one shuffle.

use tessir_core_dialects::mixed::StaticList;
use tessir_engine::{Builder, Patterns};
use tessir_vector_dialects::vector::shapes::{Dim, dims_of, inverse, linearize, permuted, positions};
use tessir_vector_dialects::vector::{ShuffleOp, TransposeOp, build};

use super::rows::{rearrange, row_type, unrollable};
use super::shape_cast::flatten;
use super::slices::LONGEST_SHUFFLE;

super::choice! {
    /// How a transpose is computed.
    pub enum Strategy {
        /// Each element, or each part whose dimensions stay in place, is extracted and inserted.
        #[default]
        Elementwise = "eltwise",
        /// As that, for what the lowering to LLVM's matrix intrinsic has left.
        Intrinsic = "llvmintr",
        /// The vector is flattened, shuffled and given its new shape.
        Shuffle = "shuffle1d" | "shuffle16x16",
    }
}

/// Adds the pattern for `vector.transpose`.
pub fn add(patterns: &mut Patterns, strategy: Strategy) {
    patterns.add(move |op, b| lower(op, b, strategy));
}

fn lower(op: TransposeOp, b: &mut Builder<'_>, strategy: Strategy) -> Option<()> {
    let source = op.vector(b);
    let ty = op.result(b).ty(b);
    let from = dims_of(b, source.ty(b));
    let permutation: StaticList = op.permutation(b).into();
    let to = permuted(&from, &permutation);
    (to == dims_of(b, ty)).then_some(())?;
    if permutation.iter().filter(|&&dim| from[dim as usize] != Dim::UNIT).is_sorted() {
        let cast = build::shape_cast(b, ty, source);
        return build::finish_with(b, op, cast);
    }
    let moved = 1 + permutation.iter().enumerate().rposition(|(position, &dim)| dim != position as i64)?;
    let mut outer = unrollable(&to[..moved - 1])?;
    outer.extend(unrollable(&to[moved - 1..moved])?);
    (outer.iter().product::<i64>() <= LONGEST_SHUFFLE).then_some(())?;
    let undo = inverse(&permutation[..moved]);
    let transposed = if strategy == Strategy::Shuffle && moved == to.len() {
        let shape = permuted(&outer, &undo);
        let mask: Vec<i64> = positions(&outer).map(|position| linearize(&shape, &permuted(&position, &undo))).collect();
        let flat = flatten(b, source)?;
        let shuffled = ShuffleOp::emit(b, flat, flat, &mask);
        build::shape_cast(b, ty, shuffled)
    } else if moved == to.len() {
        // Each row is finished before it joins the others, so that no chain of insertions grows long.
        let (&len, rows) = outer.split_last()?;
        let row = row_type(b, ty);
        rearrange(b, ty, rows, |b, leading| {
            rearrange(b, row, &[len], |b, lane| build::extract(b, source, &permuted(&[leading, lane].concat(), &undo)))
        })
    } else {
        rearrange(b, ty, &outer, |b, position| build::extract(b, source, &permuted(position, &undo)))
    };
    build::finish_with(b, op, transposed)
}
