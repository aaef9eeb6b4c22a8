//! Convolutions and poolings with one window, which is unrolled. The image is read once, and sliced for each step.

use tessir_core_dialects::mixed::StaticList;
use tessir_engine::math::{AffineExpr, AffineMap, AffineVar};
use tessir_engine::{Builder, DYNAMIC, Mapping, Value};
use tessir_tensor_dialects::linalg::LinalgOp;
use tessir_vector_dialects::vector::shapes::*;
use tessir_vector_dialects::vector::*;

use super::Vectorization;
use super::body::{self, Combiner, Lanes};
use super::space::{Space, axes_of};
use super::structured::{source_of, widened};

/// The most slices of the image that one op is unrolled into.
const MOST_STEPS: i64 = 1 << 12;

/// The dimension `dim` of the image, at `stride * outer + dilation * inner`.
struct Window {
    dim: usize,
    outer: usize,
    inner: usize,
    stride: i64,
    dilation: i64,
}

impl Window {
    fn of(maps: &[&AffineMap]) -> Option<Self> {
        let [image, filter, output] = maps else { return None };
        let mut windows = image.results().iter().enumerate().filter(|(_, index)| index.as_dim().is_none());
        let (dim, index) = windows.next().filter(|_| windows.next().is_none() && image.num_symbols() == 0)?;
        let uses = |map: &AffineMap, axis: u32| map.results().contains(&AffineExpr::dim(axis));
        let used: Vec<u32> = (0..image.num_dims()).filter(|&axis| index.uses(AffineVar::Dim(axis))).collect();
        let outer = *used.iter().find(|&&axis| uses(output, axis) && !uses(filter, axis))?;
        let inner = *used.iter().find(|&&axis| uses(filter, axis) && !uses(output, axis))?;
        let step = |axis| index.evaluate(&|var| Some((var == AffineVar::Dim(axis)).into())).filter(|&step| step > 0);
        let [stride, dilation] = [step(outer)?, step(inner)?];
        let [along, across] = [
            AffineExpr::dim(outer) * AffineExpr::constant(stride),
            AffineExpr::dim(inner) * AffineExpr::constant(dilation),
        ];
        let is_linear = *index == along.clone() + across.clone() || *index == across + along;
        let others = image.with_results(image.results().iter().filter(|other| *other != index).cloned());
        let is_plain = [&others, filter, output].iter().all(|map| map.is_projected_permutation(false));
        let window = Self { dim, outer: outer as usize, inner: inner as usize, stride, dilation };
        (is_linear && is_plain && !uses(&others, outer) && !uses(&others, inner)).then_some(window)
    }
}

/// A vector, and the loop that runs along each of its dimensions.
#[derive(Clone)]
struct Along {
    vector: Value,
    axes: Vec<usize>,
}

impl Along {
    /// `size` entries of `axis`, from `start` on.
    fn slice(&self, b: &mut Builder<'_>, axis: usize, start: i64, size: i64) -> Self {
        let mut sizes: StaticList = vector_of(b, self.vector).shape.into();
        let position = self.position(axis);
        if sizes[position] == size {
            return self.clone();
        }
        sizes[position] = size;
        let ty = tessir_engine::Type::vector(b, &sizes, vector_of(b, self.vector).element);
        let ones = StaticList::from_elem(1, sizes.len());
        let vector = ExtractStridedSliceOp::emit(b, ty, self.vector, self.offsets(axis, start), sizes, ones);
        Self { vector, axes: self.axes.clone() }
    }

    fn position(&self, axis: usize) -> usize {
        self.axes.iter().position(|&own| own == axis).expect("the vector runs along this loop")
    }

    fn offsets(&self, axis: usize, start: i64) -> StaticList {
        self.axes.iter().map(|&own| if own == axis { start } else { 0 }).collect()
    }

    /// The vector along `wanted`, repeated along the axes that it lacks.
    fn spread(&self, b: &mut Builder<'_>, space: &Space, wanted: &[usize]) -> Value {
        let lacking = wanted.iter().copied().filter(|axis| !self.axes.contains(axis));
        let axes: Vec<usize> = lacking.chain(self.axes.iter().copied()).collect();
        let ty = space.ty(b, &axes, self.vector.ty(b).element_or_self(b));
        let full = Self { vector: build::broadcast(b, ty, self.vector), axes };
        build::transpose(b, full.vector, &wanted.iter().map(|&axis| full.position(axis) as i64).collect::<Vec<_>>())
    }
}

pub(super) fn vectorize(b: &mut Builder<'_>, op: LinalgOp, how: &Vectorization) -> Result<(), String> {
    let maps = op.maps_in(b.cx(), b);
    let Some(window) = Window::of(&maps).filter(|_| op.num_inputs(b) == 2 && !op.uses_indices(b)) else {
        return Err("has maps that are no projected permutations, and is no convolution with one window".into());
    };
    body::check(b, op, how)?;
    let combiner = Combiner::of(b, op, 2)?;
    let ranges = op.static_ranges(b);
    if op.operands(b).any(|operand| operand.ty(b).shape(b).is_none_or(|shape| shape.contains(&DYNAMIC))) {
        return Err("is a convolution with dynamic sizes; tile it to static ones first".into());
    }
    // With a stride, each position of the output has a slice of its own.
    let width = if window.stride == 1 { ranges[window.outer] } else { 1 };
    if ranges.contains(&0) || (ranges[window.outer] / width).saturating_mul(ranges[window.inner]) > MOST_STEPS {
        return Err("has a window that is empty, or too large to unroll; tile it first".into());
    }
    let sources: Vec<_> = op.loop_sources(b).iter().map(|&(operand, dim)| (op.operand(b, operand), dim)).collect();
    let space = &mut Space::new(b, &sources, &Vectorization::default())?;

    let mut own: Vec<_> = maps.iter().map(|map| axes_of(map)).collect();
    own[0][window.dim] = Some(window.outer);
    let read = |b: &mut Builder<'_>, space: &mut Space, operand: usize| {
        let mut axes: Vec<usize> = own[operand].iter().copied().flatten().collect();
        axes.sort_by_key(|&axis| axis != window.inner);
        Along { vector: space.read(b, op.operand(b, operand), &own[operand], &axes, None), axes }
    };
    let mut output = read(b, space, 2);
    let filter = op.payload_uses(b, 1).then(|| read(b, space, 1));
    let span = (ranges[window.outer] - 1) * window.stride + (ranges[window.inner] - 1) * window.dilation + 1;
    space.dims[window.outer] = Dim::fixed(span);
    let image = read(b, space, 0);
    space.dims[window.outer] = Dim::fixed(width);

    let taps: Vec<Option<Along>> = (0..ranges[window.inner])
        .map(|step| {
            let filter = filter.as_ref()?;
            Some(Along { vector: build::extract(b, filter.vector, &[step]), axes: filter.axes[1..].to_vec() })
        })
        .collect();
    let axes: Vec<usize> = space.all_axes().into_iter().filter(|&axis| axis != window.inner).collect();
    for start in (0..ranges[window.outer]).step_by(width as usize) {
        let mut sum = output.slice(b, window.outer, start, width);
        for (step, tap) in (0..).zip(&taps) {
            let part = image.slice(b, window.outer, start * window.stride + step * window.dilation, width);
            let contracted = tap.as_ref().and_then(|tap| contract(b, op, combiner, &axes, [&part, tap, &sum]));
            sum.vector = contracted.unwrap_or_else(|| {
                let mut lanes = Lanes { space, axes: axes.clone(), values: Mapping::default() };
                accumulate(b, op, combiner, &mut lanes, [Some(&part), tap.as_ref()], &sum)
            });
        }
        output.vector = if width == ranges[window.outer] {
            sum.vector
        } else {
            let ones = StaticList::from_elem(1, sum.axes.len());
            InsertStridedSliceOp::emit(b, sum.vector, output.vector, output.offsets(window.outer, start), ones)
        };
    }
    space.dims[window.outer] = Dim::fixed(ranges[window.outer]);
    let result = space.write(b, (output.vector, &output.axes), (op.operand(b, 2), &own[2]), None);
    b.replace_op(*op, result.as_slice());
    Ok(())
}

/// One step as a contraction of the image and the filter into the sum, if it is one.
fn contract(
    b: &mut Builder<'_>,
    op: LinalgOp,
    combiner: Combiner,
    axes: &[usize],
    parts: [&Along; 3],
) -> Option<Value> {
    let [Some((0, first)), Some((1, second))] = combiner.factors(b)?.map(|factor| source_of(b, op, factor)) else {
        return None;
    };
    let is_reduced = |axis: &usize| !parts[2].axes.contains(axis);
    let uses = |axis: &usize| parts.iter().filter(|part| part.axes.contains(axis)).count();
    (axes.iter().any(is_reduced) && axes.iter().all(|axis| uses(axis) >= 2)).then_some(())?;
    let position = |axis: &usize| axes.iter().position(|own| own == axis).map(|position| position as u32);
    let maps = parts.map(|part| AffineMap::projection(axes.len() as u32, part.axes.iter().filter_map(position)));
    let kinds = axes.iter().map(|axis| if is_reduced(axis) { IteratorType::Reduction } else { IteratorType::Parallel });
    let lhs = widened(b, parts[0].vector, first, true);
    let rhs = widened(b, parts[1].vector, second, true);
    Some(ContractionOp::emit(b, lhs, rhs, parts[2].vector, maps.each_ref(), kinds.collect()))
}

/// One step of any body.
fn accumulate(
    b: &mut Builder<'_>,
    op: LinalgOp,
    combiner: Combiner,
    lanes: &mut Lanes<'_>,
    inputs: [Option<&Along>; 2],
    sum: &Along,
) -> Value {
    let reduced = lanes.axes.iter().copied().filter(|axis| !sum.axes.contains(axis));
    lanes.axes = sum.axes.iter().copied().chain(reduced).collect();
    for (operand, input) in inputs.into_iter().enumerate().filter_map(|(operand, input)| Some((operand, input?))) {
        let spread = input.spread(b, lanes.space, &lanes.axes);
        lanes.values.map(op.element(b, operand), spread);
    }
    lanes.run(b, op, |inner| inner == combiner.op);
    let terms = lanes.vector(b, combiner.term(b));
    let reduced: Vec<i64> = (sum.axes.len() as i64..lanes.axes.len() as i64).collect();
    if reduced.is_empty() {
        combiner.kind.combine(b, sum.vector, terms)
    } else {
        MultiDimReductionOp::emit(b, terms, sum.vector, combiner.kind, &reduced)
    }
}
