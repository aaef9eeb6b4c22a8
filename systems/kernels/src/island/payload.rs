//! The nodes for the body of a structured op.

use std::cmp::Ordering;

use tessir_core_dialects::{affine, arith, cf, math};
use tessir_engine::{Body, Op, OpKind, Type, Value};
use tessir_tensor_dialects::linalg::{IndexOp, LinalgOp};
use tessir_tensor_dialects::tensor::{DimOp, ExtractOp};

use super::structured::Translation;
use super::support::{linear, machine_type};
use crate::formula::{Access, Axis, Id, Index, Node, Operation, Size};

/// The highest constant power that becomes multiplications.
const HIGHEST_POWER: i64 = 64;

/// The exponent of the `math.fpowi` `op`, if that becomes multiplications.
pub(super) fn small_power(ir: &Body, op: Op) -> Option<i64> {
    op.operand(ir, 1).constant_i64(ir).filter(|power| (1..=HIGHEST_POWER).contains(power))
}

pub(super) fn has_asserts(ir: &Body, op: LinalgOp) -> bool {
    op.payload(ir).ops(ir).any(|inner| inner.is::<cf::AssertOp>(ir))
}

impl Translation<'_, '_> {
    /// What the body yields for `result`, after all its assertions.
    pub(super) fn yielded(&mut self, result: usize) -> Id {
        let ir = self.importer.ir;
        let mut value = self.node(self.op.yield_op(ir).operand(ir, result));
        let asserts: Vec<cf::AssertOp> = self.op.payload(ir).ops(ir).filter_map(|op| op.cast(ir)).collect();
        for assert in asserts.into_iter().rev() {
            let condition = self.node(assert.arg(ir));
            value = self.draft.add(Node::Guarded { condition, message: assert.msg(ir), value });
        }
        value
    }

    fn node(&mut self, value: Value) -> Id {
        if let Some(&known) = self.nodes.get(&value) {
            return known;
        }
        let ir = self.importer.ir;
        let is_inside = value.parent_block(ir) == Some(self.op.payload(ir));
        let id = match value.defining_op(ir) {
            None if is_inside => self.argument(value.position(ir)),
            Some(op) if is_inside && !op.is::<arith::ConstantOp>(ir) => tessir_engine::recurse(|| self.operation(op)),
            _ => self.draft.add(self.importer.scalar(value)),
        };
        self.nodes.insert(value, id);
        id
    }

    fn as_index(&self, id: Id) -> Option<&Index> {
        match self.draft.node(id) {
            Node::Index(index) => Some(index),
            _ => None,
        }
    }

    fn operation(&mut self, op: Op) -> Id {
        let ir = self.importer.ir;
        if let Some(index) = op.cast::<IndexOp>(ir) {
            return self.draft.add(Node::Index(self.counters[index.dim(ir) as usize].clone()));
        }
        if let Some(size) = op.cast::<DimOp>(ir).and_then(|dim| self.importer.dim(dim)) {
            return self.draft.add(Node::Index(size.into()));
        }
        if let Some(extract) = op.cast::<ExtractOp>(ir) {
            return self.extraction(extract);
        }
        let operands: Vec<Id> = op.operands(ir).map(|operand| self.node(operand)).collect();
        let ty = machine_type(op.result_at(ir, 0).ty(ir));
        if let Some(apply) = op.cast::<affine::ApplyOp>(ir) {
            let counters: Vec<Index> = Index::identity(&vec![Size::default(); operands.len()]);
            let index = linear(&apply.map(ir).results()[0], &counters).expect("other ops have no formula");
            let (index, rest) = self.evaluate(&index, &operands);
            let index = self.draft.add(Node::Index(index));
            return rest.map_or(index, |rest| self.draft.apply(arith::AddIOp::DEF, &[index, rest], ty));
        }
        self.simpler_form(op, &operands, ty).unwrap_or_else(|| {
            let props = op.props(ir).to_vec();
            let may_trap = !op.is_speculatable(ir);
            self.draft.add(Node::Apply(Operation { def: op.def(ir), props, operands: operands.into(), ty, may_trap }))
        })
    }

    /// Keeps arithmetic on counters linear, drops the casts of indices, and multiplies out small powers.
    fn simpler_form(&mut self, op: Op, operands: &[Id], ty: Type) -> Option<Id> {
        let ir = self.importer.ir;
        let def = op.def(ir);
        if def == arith::IndexCastOp::DEF || def == arith::IndexCastUIOp::DEF {
            let extension = if def == arith::IndexCastOp::DEF { arith::ExtSIOp::DEF } else { arith::ExtUIOp::DEF };
            return Some(match machine_type(op.operand(ir, 0).ty(ir)).width().cmp(&ty.width()) {
                Ordering::Less => self.draft.apply(extension, operands, ty),
                Ordering::Equal => operands[0],
                Ordering::Greater => self.draft.apply(arith::TruncIOp::DEF, operands, ty),
            });
        }
        if def == math::FPowIOp::DEF {
            return Some(self.power(operands[0], small_power(ir, op)?, ty));
        }
        let [lhs, rhs] = *operands else { return None };
        let lhs = self.as_index(lhs)?.clone();
        let rhs = self.as_index(rhs)?;
        let factor = |index: &Index| index.base.known().filter(|_| index.steps().next().is_none()).map(Size::from);
        let index = if def == arith::AddIOp::DEF {
            lhs.plus(rhs)
        } else if def == arith::SubIOp::DEF {
            lhs.plus(&rhs.times(&(-1).into()))
        } else if def == arith::MulIOp::DEF {
            factor(rhs).map(|factor| lhs.times(&factor)).or_else(|| Some(rhs.times(&factor(&lhs)?)))?
        } else {
            return None;
        };
        Some(self.draft.add(Node::Index(index)))
    }

    fn power(&mut self, base: Id, power: i64, ty: Type) -> Id {
        let factors = match power {
            1 => return base,
            _ if power % 2 == 0 => [self.power(base, power / 2, ty); 2],
            _ => [self.power(base, power - 1, ty), base],
        };
        self.draft.apply(arith::MulFOp::DEF, &factors, ty)
    }

    /// `index` at the position whose coordinates are `nodes`: its linear part, and a node for the rest.
    fn evaluate(&mut self, index: &Index, nodes: &[Id]) -> (Index, Option<Id>) {
        let mut linear = Index::from(index.base.clone());
        let mut rest = None;
        for (dim, &node) in nodes.iter().enumerate() {
            let step = index.step(Axis::Parallel(dim));
            if let Some(coordinate) = self.as_index(node) {
                linear = linear.plus(&coordinate.times(&step));
            } else if !step.is(0) {
                let step = self.draft.add(Node::Index(step.into()));
                let term = self.draft.apply(arith::MulIOp::DEF, &[node, step], Type::I64);
                rest = Some(rest.map_or(term, |sum| self.draft.apply(arith::AddIOp::DEF, &[sum, term], Type::I64)));
            }
        }
        (linear, rest)
    }

    fn extraction(&mut self, op: ExtractOp) -> Id {
        let ir = self.importer.ir;
        let source = self.importer.stored(op.tensor(ir));
        let access = source.formula.as_stored().expect("it has just been stored");
        let coordinates: Vec<Id> = op.indices(ir).map(|index| self.node(index)).collect();
        let (index, shift) = self.evaluate(&access.index, &coordinates);
        self.draft.add(Node::Load { access: Access { index, ..*access }, shift })
    }
}
