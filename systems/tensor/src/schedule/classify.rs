//! The roles of the loops of contractions and convolutions.

use tessir_engine::math::{AffineExpr, AffineMap, AffineVar};
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{IteratorType, LinalgOp};

use super::neutral::axis_of;
use crate::linalg::Reducer;

/// The loops of an op with two inputs and one init, by the operands that they index.
#[derive(Clone, Debug)]
pub struct ContractionLoops {
    /// All three.
    pub batch: Vec<usize>,
    /// The first input and the init.
    pub rows: Vec<usize>,
    /// The second input and the init.
    pub columns: Vec<usize>,
    /// Both inputs, as reductions.
    pub sums: Vec<usize>,
}

/// The loops of an op with an image, a filter and one init.
#[derive(Clone, Debug)]
pub struct ConvolutionLoops {
    /// Those that index the image and the init.
    pub batch: Vec<usize>,
    /// Those that move the window.
    pub output_image: Vec<usize>,
    /// Those that index the filter and the init.
    pub output_channel: Vec<usize>,
    /// The reductions inside the window.
    pub filter_loop: Vec<usize>,
    /// The reductions that index the image and the filter.
    pub input_channel: Vec<usize>,
    /// Those that index all three.
    pub depth: Vec<usize>,
    /// How far each loop of `output_image` moves the window.
    pub strides: Vec<i64>,
    /// How far each loop of `filter_loop` moves in the image.
    pub dilations: Vec<i64>,
}

/// The loops of `op` of the kind `kind` that index by themselves just the operands which `pattern` marks.
fn loops_like(ir: &Body, op: LinalgOp, maps: [&AffineMap; 3], kind: IteratorType, pattern: [bool; 3]) -> Vec<usize> {
    let kinds = op.iterator_types(ir);
    let fits = |&dim: &usize| kinds[dim] == kind && maps.map(|map| axis_of(map, dim).is_some()) == pattern;
    (0..kinds.len()).filter(fits).collect()
}

/// The roles of the loops of `op`, if it has two inputs and one init.
pub fn contraction_loops(ir: &Body, op: LinalgOp) -> Option<ContractionLoops> {
    let maps: [&AffineMap; 3] = op.maps(ir)[..].try_into().ok().filter(|_| op.num_inputs(ir) == 2)?;
    let parallel = |pattern| loops_like(ir, op, maps, IteratorType::Parallel, pattern);
    Some(ContractionLoops {
        batch: parallel([true, true, true]),
        rows: parallel([true, false, true]),
        columns: parallel([false, true, true]),
        sums: loops_like(ir, op, maps, IteratorType::Reduction, [true, true, false]),
    })
}

/// How much `index` grows with the loop `dim`.
fn factor(index: &AffineExpr, dim: usize) -> Option<i64> {
    let at_one = index.evaluate(&|var| Some(i64::from(var == AffineVar::Dim(dim as u32))))?;
    at_one.checked_sub(index.evaluate(&|_| Some(0))?)
}

/// The roles of the loops of `op`, if it moves a window over its first input. Any inputs after two must be scalars.
pub fn convolution_loops(ir: &Body, op: LinalgOp) -> Option<ConvolutionLoops> {
    let all = op.maps(ir);
    let [image, filter, ref scalars @ .., output] = all[..] else { return None };
    (op.inits(ir).len() == 1 && scalars.iter().all(|map| map.num_results() == 0)).then_some(())?;
    let maps = [image, filter, output];
    let windows = || image.results().iter().filter(|index| index.as_dim().is_none());
    let step = |dim: usize| factor(windows().find(|index| index.uses(AffineVar::Dim(dim as u32)))?, dim);
    let in_window = |kind, pattern| -> (Vec<usize>, Vec<i64>) {
        loops_like(ir, op, maps, kind, pattern).into_iter().filter_map(|dim| Some((dim, step(dim)?))).unzip()
    };
    let parallel = |pattern| loops_like(ir, op, maps, IteratorType::Parallel, pattern);
    let (output_image, strides) = in_window(IteratorType::Parallel, [false, false, true]);
    let (filter_loop, dilations) = in_window(IteratorType::Reduction, [false, true, false]);
    (!output_image.is_empty()).then(|| ConvolutionLoops {
        batch: parallel([true, false, true]),
        output_image,
        output_channel: parallel([false, true, true]),
        filter_loop,
        input_channel: loops_like(ir, op, maps, IteratorType::Reduction, [true, true, false]),
        depth: parallel([true, true, true]),
        strides,
        dilations,
    })
}

/// Whether one op combines a term into the init with the number `init`, and nothing else uses that.
pub fn has_combiner(ir: &Body, op: LinalgOp, init: usize) -> bool {
    init < op.inits(ir).len() && Reducer::of(ir, op, op.num_inputs(ir) + init).is_ok()
}
