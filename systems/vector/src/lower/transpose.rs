//! Transposes, as moves of elements or as one shuffle.

use tessir_core_dialects::mixed::StaticList;
use tessir_engine::{Builder, OpKind, Patterns, Value};
use tessir_vector_dialects::vector::shapes::{
    Dim, dims_of, fixed_count, inverse, linearize, permuted, positions, vector_type,
};
use tessir_vector_dialects::vector::{ShuffleOp, TransposeOp, build};

use super::rows::{rearrange, row_type, unrollable};
use super::shape_cast::flatten;
use super::slices::LONGEST_SHUFFLE;

/// The longest chain of insertions that is built for one transpose.
const MOST_MOVES: i64 = 256;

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

/// Adds a pattern, which goes first, that moves each part of a small vector straight to its place. Above rank 2, it
/// does so even where a cast would do.
pub fn add_moves(patterns: &mut Patterns) {
    patterns.add_for(TransposeOp::DEF, 2, |op, b| {
        let op = TransposeOp::wrap(op);
        let ty = op.result(b).ty(b);
        let dims = dims_of(b, ty);
        let is_small = fixed_count(b, ty).is_some_and(|count| count <= MOST_MOVES);
        (is_small && (dims.len() > 2 || !dims.contains(&Dim::UNIT))).then(|| move_parts(op, b, None))?
    });
}

/// Adds a pattern, which goes first, that transposes 16 rows of 16 by four rounds of shuffles of two rows.
pub fn add_blocks(patterns: &mut Patterns) {
    patterns.add_for(TransposeOp::DEF, 2, |op, b| shuffle_rows(TransposeOp::wrap(op), b));
}

fn shuffle_rows(op: TransposeOp, b: &mut Builder<'_>) -> Option<()> {
    const SIDE: i64 = 16;
    const HALF: i64 = SIDE / 2;
    let source = op.vector(b);
    let from = dims_of(b, source.ty(b));
    let long: StaticList = op.permutation(b).iter().copied().filter(|&dim| from[dim as usize] != Dim::UNIT).collect();
    let is_square = long.len() == 2 && long.iter().all(|&dim| from[dim as usize] == Dim::fixed(SIDE));
    (is_square && !long.is_sorted()).then_some(())?;

    let square = vector_type(b, &[Dim::fixed(SIDE); 2], source.ty(b).element_or_self(b));
    let block = build::shape_cast(b, square, source);
    let mut rows: Vec<Value> = (0..SIDE).map(|row| build::extract(b, block, &[row])).collect();
    let halves = [0, HALF].map(|start| (start..start + HALF).flat_map(|lane| [lane, lane + SIDE]).collect::<Vec<_>>());
    // A round rotates the bits of each element's position by one.
    for _ in 0..SIDE.ilog2() {
        let (upper, lower) = rows.split_at(HALF as usize);
        let mut mix = |(&first, &second)| halves.each_ref().map(|mask| ShuffleOp::emit(b, first, second, mask));
        rows = upper.iter().zip(lower).flat_map(&mut mix).collect();
    }
    let turned = rearrange(b, square, &[SIDE], |_, row| rows[row[0] as usize]);
    let result = build::shape_cast(b, op.result(b).ty(b), turned);
    build::finish_with(b, op, result)
}

fn lower(op: TransposeOp, b: &mut Builder<'_>, strategy: Strategy) -> Option<()> {
    let source = op.vector(b);
    let ty = op.result(b).ty(b);
    let from = dims_of(b, source.ty(b));
    (permuted(&from, op.permutation(b)) == dims_of(b, ty)).then_some(())?;
    if op.permutation(b).iter().filter(|&&dim| from[dim as usize] != Dim::UNIT).is_sorted() {
        let cast = build::shape_cast(b, ty, source);
        return build::finish_with(b, op, cast);
    }
    move_parts(op, b, Some(strategy))
}

/// With no `strategy`, single elements too go straight to their places.
fn move_parts(op: TransposeOp, b: &mut Builder<'_>, strategy: Option<Strategy>) -> Option<()> {
    let source = op.vector(b);
    let ty = op.result(b).ty(b);
    let permutation: StaticList = op.permutation(b).into();
    let to = dims_of(b, ty);
    let moved = 1 + permutation.iter().enumerate().rposition(|(position, &dim)| dim != position as i64)?;
    let mut outer = unrollable(&to[..moved - 1])?;
    outer.extend(unrollable(&to[moved - 1..moved])?);
    (outer.iter().product::<i64>() <= LONGEST_SHUFFLE).then_some(())?;
    let undo = inverse(&permutation[..moved]);
    let transposed = if strategy == Some(Strategy::Shuffle) && moved == to.len() {
        let shape = permuted(&outer, &undo);
        let mask: Vec<i64> = positions(&outer).map(|position| linearize(&shape, &permuted(&position, &undo))).collect();
        let flat = flatten(b, source)?;
        let shuffled = ShuffleOp::emit(b, flat, flat, &mask);
        build::shape_cast(b, ty, shuffled)
    } else if strategy.is_some() && moved == to.len() {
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
