//! The body of a structured op, run on all iterations at once.

use tessir_core_dialects::affine::{self, expand_expr};
use tessir_core_dialects::arith::{self, constant::int_attr};
use tessir_engine::arena::{OpState, TypeList, ValueList};
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{IndexOp, LinalgOp};
use tessir_tensor_dialects::tensor::{self, ExtractOp};
use tessir_vector_dialects::vector::shapes::{Dim, Dims, vector_type};
use tessir_vector_dialects::vector::{self, CombiningKind, build};

use super::Vectorization;
use super::space::{Space, check_element};

/// The op that combines an init's element with another value, in a body that does nothing else with that element.
#[derive(Clone, Copy)]
pub(super) struct Combiner {
    pub(super) op: Op,
    pub(super) kind: CombiningKind,
    /// The position of the operand that is combined with the element.
    other: usize,
}

impl Combiner {
    /// That of the init at the position `init` among the operands.
    pub(super) fn of(ir: &Body, op: LinalgOp, init: usize) -> Result<Self, String> {
        let found = || {
            let used = op.element(ir, init).single_use(ir)?;
            let kind = CombiningKind::of_op(used.op.def(ir))?;
            let end = Use { op: *op.yield_op(ir), index: init - op.num_inputs(ir) };
            (used.op.result_at(ir, 0).single_use(ir) == Some(end)).then_some(Self {
                op: used.op,
                kind,
                other: 1 - used.index,
            })
        };
        found().ok_or_else(|| "has a reduction that is not one sum, product, extremum or bitwise op".into())
    }

    /// What is combined with the element.
    pub(super) fn term(self, ir: &Body) -> Value {
        self.op.operand(ir, self.other)
    }

    /// The two factors, if it adds up products that nothing else uses.
    pub(super) fn factors(self, ir: &Body) -> Option<[Value; 2]> {
        let product = self.term(ir).defining_op(ir).filter(|product| product.block(ir) == self.op.block(ir))?;
        let is_product =
            CombiningKind::of_op(product.def(ir)) == Some(CombiningKind::Mul) && self.term(ir).single_use(ir).is_some();
        (is_product && self.kind == CombiningKind::Add).then(|| [0, 1].map(|position| product.operand(ir, position)))
    }
}

/// Checks that [`Lanes::run`] can take the body of `op`.
pub(super) fn check(ir: &Body, op: LinalgOp, how: &Vectorization) -> Result<(), String> {
    let payload = op.payload(ir);
    payload.args(ir).types().try_for_each(|ty| check_element(ir, ty))?;
    for inner in payload.ops(ir).filter(|inner| inner.next(ir).is_some()) {
        inner.results(ir).types().try_for_each(|ty| check_element(ir, ty))?;
        let is_known = if let Some(extract) = inner.cast::<ExtractOp>(ir) {
            if extract.indices(ir).len() > 1 && !how.gathers_any_rank {
                return Err("reads a tensor of rank 2 or more in its body; allow that with vectorize_nd_extract".into());
            }
            true
        } else if let Some(apply) = inner.cast::<affine::ApplyOp>(ir) {
            apply.is_speculatable(ir)
        } else {
            let is_scalar = inner.operands(ir).types().all(Type::is_number) && inner.regions(ir).len() == 0;
            is_scalar
                && (inner.has(ir, Traits::ELEMENTWISE) || inner.has(ir, Traits::CONSTANT) || inner.is::<IndexOp>(ir))
        };
        if !is_known {
            return Err(format!("has '{}' in its body, which has no form on vectors", inner.name(ir)));
        }
    }
    Ok(())
}

/// The values of a body in all iterations. One that is the same in all stays a scalar.
pub(super) struct Lanes<'a> {
    pub(super) space: &'a mut Space,
    /// The axes of its vectors.
    pub(super) axes: Vec<usize>,
    pub(super) values: Mapping,
}

impl Lanes<'_> {
    /// `value` of the body as a vector.
    pub(super) fn vector(&self, b: &mut Builder<'_>, value: Value) -> Value {
        let ty = self.space.ty(b, &self.axes, value.ty(b));
        build::broadcast(b, ty, self.values.value(value))
    }

    /// Builds the ops of the body of `op`, but for its terminator and those that `skips` is true of.
    pub(super) fn run(&mut self, b: &mut Builder<'_>, op: LinalgOp, skips: impl Fn(Op) -> bool) {
        for inner in op.payload(b).ops(b).collect::<Vec<_>>() {
            if let Some(apply) = inner.cast::<affine::ApplyOp>(b) {
                let map = apply.map(b).clone();
                let operands = inner.operands(b).to_list();
                let (dims, symbols) = operands.split_at(map.num_dims() as usize);
                let expanded = expand_expr(&mut b.at(Position::Before(inner)), &map.results()[0], dims, symbols);
                b.replace_op(inner, &[expanded.expect("its divisors are positive constants")]);
            }
        }
        for inner in op.payload(b).ops(b).collect::<Vec<_>>() {
            if inner.next(b).is_none() || skips(inner) {
                continue;
            }
            b.location = inner.location(b);
            if let Some(index) = inner.cast::<IndexOp>(b) {
                let counters = self.counters(b, index.dim(b) as usize);
                self.values.map(index.result(b), counters);
            } else if let Some(extract) = inner.cast::<ExtractOp>(b) {
                let gathered = self.gather(b, extract);
                self.values.map(extract.result(b), gathered);
            } else {
                self.elementwise(b, inner);
            }
        }
        b.location = op.location(b);
    }

    fn is_uniform(&self, ir: &Body, value: Value) -> bool {
        self.values.value(value).ty(ir).as_vector(ir).is_none()
    }

    fn elementwise(&mut self, b: &mut Builder<'_>, op: Op) {
        let scalars = op.operands(b).to_list();
        let mask = if op.is_speculatable(b) { None } else { self.space.mask(b, &self.axes) };
        if mask.is_none() && scalars.iter().all(|&operand| self.is_uniform(b, operand)) {
            let position = b.position;
            b.clone_op(op, position, &mut self.values);
            return;
        }
        let mut operands: ValueList = scalars.iter().map(|&operand| self.vector(b, operand)).collect();
        // A lane outside the box must not divide by zero.
        if let Some((mask, last)) = mask.zip(operands.last_mut())
            && let Some(one) = int_attr(b, last.ty(b), 1).filter(|_| last.ty(b).element_or_self(b).is_int_or_index())
        {
            let one = arith::ConstantOp::emit(b, one);
            *last = arith::SelectOp::emit(b, mask, *last, one);
        }
        let types: TypeList = op.results(b).types().map(|ty| self.space.ty(b, &self.axes, ty)).collect();
        let props = op.props(b).to_vec();
        let state = OpState::new(op.def(b)).operands(&operands).results(&types).props(&props).attrs(op.attr_dict(b));
        let new = b.build(&state);
        op.results(b).zip(new.results(b)).for_each(|(old, new)| self.values.map(old, new));
    }

    /// The counter of the loop `axis` in each lane.
    fn counters(&self, b: &mut Builder<'_>, axis: usize) -> Value {
        let own = self.space.ty(b, &[axis], Type::INDEX);
        let steps = vector::StepOp::emit(b, own);
        let after = self.axes.iter().skip_while(|&&other| other != axis).skip(1).map(|_| Dim::UNIT);
        let column: Dims = std::iter::once(self.space.dims[axis]).chain(after).collect();
        let column = build::shape_cast(b, vector_type(b, &column, Type::INDEX), steps);
        build::broadcast(b, self.space.ty(b, &self.axes, Type::INDEX), column)
    }

    fn gather(&mut self, b: &mut Builder<'_>, op: ExtractOp) -> Value {
        let source = op.tensor(b);
        let indices = op.indices(b).to_list();
        let element = op.result(b).ty(b);
        let ty = self.space.ty(b, &self.axes, element);
        let mask = self.space.mask(b, &self.axes);
        if indices.is_empty() || self.axes.is_empty() || indices.iter().all(|&index| self.is_uniform(b, index)) {
            return self.read_one(b, source, &indices, mask.is_none());
        }
        let offsets_type = self.space.ty(b, &self.axes, Type::INDEX);
        let mut offsets = self.vector(b, indices[0]);
        for (dim, &index) in indices.iter().enumerate().skip(1) {
            let size = tensor::dim(b, source, dim);
            let size = tessir_core_dialects::mixed::to_value(b, size);
            let size = build::broadcast(b, offsets_type, size);
            let scaled = arith::MulIOp::emit(b, offsets, size);
            let index = self.vector(b, index);
            offsets = arith::AddIOp::emit(b, scaled, index);
        }
        let mask = mask.unwrap_or_else(|| {
            let all = int_attr(b, ty.with_element(b, Type::I1), 1).expect("a mask holds integers");
            arith::ConstantOp::emit(b, all)
        });
        let start = self.space.zeros(b, indices.len());
        let others = build::zero(b, ty);
        vector::GatherOp::emit(b, source, &start, offsets, mask, others)
    }

    /// The element at `indices`, which are the same in all lanes. Unless the box `has_lanes`, it may be out of bounds.
    fn read_one(&mut self, b: &mut Builder<'_>, source: Value, indices: &[Value], has_lanes: bool) -> Value {
        let element = source.ty(b).element_or_self(b);
        let scalar = |b: &mut Builder<'_>, value: Value| match vector::shapes::rank_of(b, value.ty(b)) {
            _ if value.ty(b).is_number() => value,
            rank => build::extract(b, value, &vec![0; rank]),
        };
        let indices: ValueList = indices.iter().map(|&index| scalar(b, self.values.value(index))).collect();
        let padding = self.space.poison(b, element);
        let rank = indices.len();
        let ty = vector_type(b, &vec![Dim::UNIT; rank], element);
        let map = math::AffineMap::identity(rank as u32);
        let in_bounds = vector::Flags::from_elem(has_lanes, rank);
        let read = vector::TransferReadOp::emit(b, ty, source, &indices, padding, None, &map, in_bounds);
        scalar(b, read)
    }
}
