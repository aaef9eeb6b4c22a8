//! The formulas of the ops that only move elements.

use tessir_engine::{Body, DYNAMIC, Op, Value};
use tessir_tensor_dialects::tensor::{
    CollapseShapeOp, ConcatOp, ExpandShapeOp, InsertSliceOp, PadOp, SliceOp, shape_of,
};

use super::import::Importer;
use super::support::View;
use crate::formula::{Access, Axis, Formula, Index, Node, Size, Tensor};

/// From this many elements on, filling only the margins of a pad pays for the further launches.
const LEAST_FOR_MARGINS: i64 = 1 << 12;

/// `tensor` with the dimensions of each group as one, if all its indices go on from each of them to the next.
fn collapsed(tensor: &Tensor, groups: &[Vec<usize>]) -> Option<Tensor> {
    let shape: Vec<Size> =
        groups.iter().map(|dims| Size::product(dims.iter().map(|&dim| &tensor.shape[dim]))).collect();
    let mut position = vec![Index::default(); tensor.shape.len()];
    for (group, counter) in groups.iter().zip(Index::identity(&shape)) {
        let dims: Vec<usize> = group.iter().copied().filter(|&dim| !tensor.shape[dim].is(1)).collect();
        for (&outer, &inner) in dims.iter().zip(dims.iter().skip(1)) {
            let joins = |index: &Index| index.joins(Axis::Parallel(outer), Axis::Parallel(inner), &tensor.shape[inner]);
            tensor.formula.indices().all(joins).then_some(())?;
        }
        if let Some(&last) = dims.last() {
            position[last] = counter;
        }
    }
    Some(Tensor { shape, formula: tensor.formula.at(&position) })
}

/// The part of `whole` that starts at `offsets` and has `shape`.
fn window(whole: &Access, offsets: &[Size], shape: &[Size]) -> Access {
    let counters = Index::identity(shape).into_iter().zip(offsets);
    part(whole, &counters.map(|(counter, offset)| counter.plus(&offset.clone().into())).collect::<Vec<_>>())
}

fn part(whole: &Access, position: &[Index]) -> Access {
    Formula::from(whole.clone()).at(position).as_stored().expect("it is still one load").clone()
}

/// Whether `op` is the only user of another insertion, and so can write the same buffer.
pub(super) fn goes_on_inserting(ir: &Body, op: InsertSliceOp) -> bool {
    let dest = op.dest(ir);
    dest.defined_by::<InsertSliceOp>(ir).is_some() && dest.single_use(ir).is_some()
}

impl Importer<'_> {
    /// `shape`, with the static sizes of the type of `value`.
    pub(super) fn sharpened(&mut self, shape: Vec<Size>, value: Value) -> Vec<Size> {
        let sizes = shape.into_iter().zip(shape_of(self.ir, value));
        sizes.map(|(size, &declared)| if declared == DYNAMIC { self.extent(size) } else { declared.into() }).collect()
    }

    pub(super) fn view(&mut self, op: Op, view: View) -> Tensor {
        let source = op.operand(self.ir, 0);
        let tensor = match view {
            View::Cast => self.tensor(source),
            View::Expand(op) => self.expand(op, source),
            View::Collapse(op) => self.collapse(op, source),
            View::Slice(op) => self.slice(op, source),
        };
        let shape = self.sharpened(tensor.shape, op.result_at(self.ir, 0));
        Tensor { formula: tensor.formula.at(&Index::identity(&shape)), shape }
    }

    fn expand(&mut self, op: ExpandShapeOp, source: Value) -> Tensor {
        let shape = op.mixed_output_shape(self.ir).into_iter().map(|size| self.size(size)).collect();
        let shape = self.sharpened(shape, op.result(self.ir));
        let groups = op.reassociation(self.ir);
        let position: Vec<Index> = groups.iter().map(|group| Index::dense(&shape, group.clone())).collect();
        Tensor { formula: self.tensor(source).formula.at(&position), shape }
    }

    fn collapse(&mut self, op: CollapseShapeOp, source: Value) -> Tensor {
        let groups: Vec<Vec<usize>> = op.reassociation(self.ir).iter().map(|group| group.clone().collect()).collect();
        let fused = collapsed(&self.tensor(source), &groups);
        fused.or_else(|| collapsed(&self.stored(source), &groups)).unwrap_or_else(|| {
            let tensor = self.tensor(source);
            let copy = self.planner.store_in_order(&tensor, (0..tensor.shape.len()).collect());
            collapsed(&copy, &groups).expect("the dimensions of a row-major buffer follow one another")
        })
    }

    fn slice(&mut self, op: SliceOp, source: Value) -> Tensor {
        let (shape, position) = self.slice_position(op);
        Tensor { formula: self.tensor(source).formula.at(&position), shape }
    }

    /// The shape of the part of `op`, and where each of its elements lies in the whole.
    fn slice_position(&mut self, op: SliceOp) -> (Vec<Size>, Vec<Index>) {
        let slice = op.slice(self.ir);
        let mut shape = Vec::new();
        let mut position = Vec::new();
        for (dim, is_dropped) in op.dropped_dims(self.ir).into_iter().enumerate() {
            let mut index = Index::from(self.size(slice.offsets[dim]));
            if !is_dropped {
                let size = self.size(slice.sizes[dim]);
                let counter = Index::counter(Axis::Parallel(shape.len()), &size);
                index = index.plus(&counter.times(&self.size(slice.strides[dim])));
                shape.push(size);
            }
            position.push(index);
        }
        (shape, position)
    }

    /// Has the source computed into a part of a buffer that holds the destination.
    pub(super) fn insertion(&mut self, op: InsertSliceOp) -> Tensor {
        let ir = self.ir;
        let source = self.tensor(op.source(ir));
        let dest = self.tensor(op.dest(ir));
        let whole = dest.formula.as_stored().filter(|_| goes_on_inserting(ir, op)).cloned().unwrap_or_else(|| {
            let like = if source.shape.len() == dest.shape.len() { &source } else { &dest };
            let whole = self.planner.temporary_like(like, &dest.shape);
            self.planner.write(&dest, &whole);
            whole
        });
        let (_, position) = self.slice_position(op.into());
        let target = part(&part(&whole, &position), &Index::identity(&source.shape));
        self.planner.write(&source, &target);
        Tensor { shape: dest.shape, formula: whole.into() }
    }

    /// Has the source computed into the middle of a buffer, and fills the rest.
    pub(super) fn pad(&mut self, op: PadOp) -> Tensor {
        let ir = self.ir;
        let source = self.tensor(op.source(ir));
        let low: Vec<Size> = op.mixed_low(ir).into_iter().map(|amount| self.size(amount)).collect();
        let high: Vec<Size> = op.mixed_high(ir).into_iter().map(|amount| self.size(amount)).collect();
        if low.iter().chain(&high).all(|amount| amount.is(0)) {
            return source;
        }
        let shape = source.shape.iter().zip(&low).zip(&high).map(|((size, low), high)| &(size + low) + high).collect();
        let shape = self.sharpened(shape, op.result(ir));
        let whole = self.planner.temporary_like(&source, &shape);
        let padding = self.scalar(op.constant_padding(ir).expect("other pads have no formula"));
        if self.planner.is_for_device || Size::product(&shape).estimate() < LEAST_FOR_MARGINS {
            self.planner.fill(&whole, &shape, padding);
        } else {
            let order = self.planner.best_order(&source);
            for (position, &dim) in order.iter().enumerate() {
                let outer = Size::product(order[..position].iter().map(|&dim| &shape[dim]));
                let inner = Size::product(order[position + 1..].iter().map(|&dim| &shape[dim]));
                for (start, amount) in [(Size::default(), &low[dim]), (&low[dim] + &source.shape[dim], &high[dim])] {
                    let runs = [outer.clone(), &shape[dim] * &inner, amount * &inner];
                    self.fill_runs(&whole, &start * &inner, runs, &padding);
                }
            }
        }
        self.planner.write(&source, &window(&whole, &low, &source.shape));
        Tensor { shape, formula: whole.into() }
    }

    /// Fills `count` runs of `len` elements of `whole`, which are `step` apart from `start` on. All three are given at
    /// run time, so that one kernel serves all pads.
    fn fill_runs(&mut self, whole: &Access, start: Size, runs: [Size; 3], value: &Node) {
        if runs[2].is(0) {
            return;
        }
        let [count, step, len] = runs.map(|size| self.at_run_time(size));
        let run = Index::counter(Axis::Parallel(0), &count).times(&step);
        let index = Index::from(start).plus(&run).plus(&Index::counter(Axis::Parallel(1), &len));
        self.planner.fill(&Access { index, ..*whole }, &[count, len], value.clone());
    }

    /// Has each input computed into its part of a buffer.
    pub(super) fn concat(&mut self, op: ConcatOp) -> Tensor {
        let ir = self.ir;
        let dim = op.dim(ir) as usize;
        let inputs: Vec<Tensor> = op.inputs(ir).map(|input| self.tensor(input)).collect();
        let mut shape = inputs[0].shape.clone();
        shape[dim] = inputs.iter().fold(Size::default(), |sum, input| &sum + &input.shape[dim]);
        let shape = self.sharpened(shape, op.result(ir));
        let largest = inputs.iter().max_by_key(|input| input.shape[dim].estimate()).expect("there is an input");
        let whole = self.planner.temporary_like(largest, &shape);
        let mut offsets = vec![Size::default(); shape.len()];
        for input in &inputs {
            self.planner.write(input, &window(&whole, &offsets, &input.shape));
            offsets[dim] = &offsets[dim] + &input.shape[dim];
        }
        Tensor { shape, formula: whole.into() }
    }
}
