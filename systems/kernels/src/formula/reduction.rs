//! The folds whose order does not matter.

use tessir_core_dialects::arith::{MulFOp, MulIOp};
use tessir_engine::OpKind;
use tessir_vector_dialects::vector::CombiningKind;

use super::{Formula, Id, Node};

/// A fold that combines one term from each iteration.
#[derive(Clone, Copy)]
pub(crate) struct Reduction {
    pub(crate) kind: CombiningKind,
    pub(crate) term: Id,
    /// The two factors of the term, in a sum of products.
    pub(crate) factors: Option<[Id; 2]>,
}

impl Reduction {
    pub(crate) fn of(formula: &Formula) -> Option<Self> {
        let nodes = formula.nodes();
        let [update] = formula.fold()?.1.updates[..] else { return None };
        let Node::Apply(combiner) = &nodes[update] else { return None };
        let kind = CombiningKind::of_op(combiner.def)?;
        let is_partial = |node: &Node| matches!(node, Node::Partial(..));
        let partial = combiner.operands.iter().position(|&operand| is_partial(&nodes[operand]))?;
        let term = combiner.operands[1 - partial];
        if formula.part(term).nodes().iter().any(is_partial) {
            return None;
        }
        let factors = match &nodes[term] {
            Node::Apply(product) if kind == CombiningKind::Add && [MulFOp::DEF, MulIOp::DEF].contains(&product.def) => {
                Some([product.operands[0], product.operands[1]])
            }
            _ => None,
        };
        Some(Self { kind, term, factors })
    }
}
