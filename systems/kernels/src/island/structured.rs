//! The formula of a result of a structured op, with those of its operands fused in where that repeats no work.

use tessir_engine::{HashMap, Value};
use tessir_tensor_dialects::linalg::LinalgOp;

use super::import::Importer;
use super::sharing::Readers;
use super::support::linear;
use crate::formula::{Axis, Draft, Fold, Formula, Id, Index, Node, Size, Tensor};

/// One result of a structured op, while its formula is built.
pub(super) struct Translation<'i, 'a> {
    pub(super) importer: &'i mut Importer<'a>,
    pub(super) op: LinalgOp,
    pub(super) draft: Draft,
    /// The counter of each loop.
    pub(super) counters: Vec<Index>,
    pub(super) nodes: HashMap<Value, Id>,
    /// Whether the op has loops that do not run along its results.
    reduces: bool,
    /// The positions of the results whose partial values are needed.
    partials: Vec<usize>,
    /// The one fold that has been fused in.
    fused_fold: Option<Formula>,
}

impl Importer<'_> {
    fn loop_sizes(&mut self, op: LinalgOp) -> Vec<Size> {
        let ir = self.ir;
        let mut sizes: Vec<Option<Size>> = vec![None; op.num_loops(ir)];
        for (operand, map) in op.operands(ir).zip(op.maps(ir)).filter(|(operand, _)| operand.ty(ir).is_tensor(ir)) {
            for (index, size) in map.results().iter().zip(self.tensor(operand).shape) {
                let Some(best) = index.as_dim().map(|dim| &mut sizes[dim as usize]) else { continue };
                if best.as_ref().is_none_or(|best| best.known().is_none() && size.known().is_some()) {
                    *best = Some(size);
                }
            }
        }
        sizes.into_iter().map(|size| size.expect("each loop has a bound")).collect()
    }

    pub(super) fn structured(&mut self, op: LinalgOp, result: usize) -> Tensor {
        let ir = self.ir;
        let sizes = self.loop_sizes(op);
        let loops: Vec<Option<usize>> = (op.maps(ir)[op.num_inputs(ir) + result].results().iter())
            .map(|index| index.as_dim().map(|position| position as usize))
            .collect();
        let shape: Vec<Size> = loops.iter().map(|at| at.map_or(1.into(), |position| sizes[position].clone())).collect();
        if self.readers.get(&op.result_at(ir, result)) == Some(&Readers::None) && !super::payload::has_asserts(ir, op) {
            return Tensor { shape, formula: Node::Index(Index::default()).into() };
        }

        let mut reduced = Vec::new();
        let mut counter = |(position, size): (usize, &Size)| match loops.iter().position(|&at| at == Some(position)) {
            Some(dim) => Index::counter(Axis::Parallel(dim), size),
            None if size.is(1) => Index::default(),
            None => {
                reduced.push(size.clone());
                Index::counter(Axis::Reduced(reduced.len() - 1), size)
            }
        };
        let counters = sizes.iter().enumerate().map(&mut counter).collect();
        let mut translation = Translation {
            importer: self,
            op,
            draft: Draft::default(),
            counters,
            nodes: HashMap::default(),
            reduces: !reduced.is_empty(),
            partials: vec![result],
            fused_fold: None,
        };
        let root = if translation.reduces { translation.fold(reduced) } else { translation.yielded(result) };
        Tensor { shape, formula: translation.draft.finish(root) }
    }
}

impl Translation<'_, '_> {
    fn fold(&mut self, sizes: Vec<Size>) -> Id {
        let ir = self.importer.ir;
        let mut fold = Fold { sizes, inits: Vec::new(), updates: Vec::new(), location: self.op.location(ir) };
        while let Some(&result) = self.partials.get(fold.updates.len()) {
            fold.updates.push(self.yielded(result));
            fold.inits.push(self.element(self.op.num_inputs(ir) + result));
        }
        self.draft.add(Node::Fold(fold))
    }

    /// The node of the argument of the body at `position`.
    pub(super) fn argument(&mut self, position: usize) -> Id {
        let ir = self.importer.ir;
        let Some(result) = position.checked_sub(self.op.num_inputs(ir)).filter(|_| self.reduces) else {
            return self.element(position);
        };
        if !self.partials.contains(&result) {
            self.partials.push(result);
        }
        let partial = self.partials.iter().position(|&known| known == result).expect("it has just been added");
        let ty = super::support::machine_type(self.op.element(ir, position).ty(ir));
        self.draft.add(Node::Partial(partial, ty))
    }

    /// Whether several points of the nest, or several kernels, would compute the same element at `indices`.
    fn repeats(&self, indices: &[Index], is_init: bool) -> bool {
        let importer = &*self.importer;
        let is_read = |result: &Value| importer.readers.get(result) != Some(&Readers::None);
        let uses = |axis: Axis| indices.iter().any(|index| !index.step(axis).is(0));
        let mut axes = self.counters.iter().flat_map(Index::steps).map(|(axis, _)| axis);
        let is_broadcast = axes.any(|axis| !(uses(axis) || is_init && matches!(axis, Axis::Reduced(_))));
        let is_window = indices.iter().any(|index| index.steps().count() > 1);
        is_broadcast || is_window || self.op.results(importer.ir).filter(is_read).count() > 1
    }

    /// The node of the element of the operand at `position`.
    fn element(&mut self, position: usize) -> Id {
        let ir = self.importer.ir;
        let operand = self.op.operand(ir, position);
        if !operand.ty(ir).is_tensor(ir) {
            return self.draft.add(self.importer.scalar(operand));
        }
        let indices: Vec<Index> = (self.op.maps(ir)[position].results().iter())
            .map(|index| linear(index, &self.counters).expect("other ops have no formula"))
            .collect();
        let fused = self.importer.tensor(operand).formula.at(&indices);
        let is_uniform = fused.indices().all(|index| index.steps().next().is_none()) && fused.loads().count() == 0;
        let is_free = fused.nodes().len() == 1 || is_uniform && fused.fold().is_none();
        let fold = fused.fold().map(|(id, _)| fused.part(id));
        let is_second_fold = fold.is_some() && (self.reduces || self.fused_fold.is_some() && self.fused_fold != fold);
        if is_second_fold || !is_free && self.repeats(&indices, position >= self.op.num_inputs(ir)) {
            let stored = self.importer.stored(operand).formula.at(&indices);
            return self.draft.include(&stored);
        }
        self.fused_fold = self.fused_fold.take().or(fold);
        self.draft.include(&fused)
    }
}
