//! Tells, for each tensor of an island, how many kernels would compute it if it were fused into all its users.

use tessir_engine::{Body, HashMap, Op, Use, Value};

use super::Members;
use super::support::Known;

/// Where the uses of a tensor end up.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Readers {
    None,
    /// In the kernel of this op.
    One(Op),
    Several,
    /// Also outside the island.
    Outside,
}

impl Readers {
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, only) | (only, Self::None) => only,
            (Self::Outside, _) | (_, Self::Outside) => Self::Outside,
            _ if self == other => self,
            _ => Self::Several,
        }
    }
}

/// Whether the elements of the operand matter, and not only its shape.
fn reads_elements(ir: &Body, used: Use, known: Known) -> bool {
    match known {
        Known::Structured(op) if *op == used.op && op.init_range(ir).contains(&used.index) => {
            op.payload_uses(ir, used.index) || !op.writes_once(ir, used.index)
        }
        _ => true,
    }
}

/// Whether the operands of the op are computed in a kernel of its own, whatever uses it.
fn starts_kernel(ir: &Body, known: Known) -> bool {
    match known {
        Known::Structured(op) => !op.writes_once(ir, op.num_inputs(ir)) || super::payload::has_asserts(ir, op),
        Known::Pad(_) | Known::Concat(_) | Known::Insertion(_) => true,
        Known::View(_) | Known::Source(_) => false,
    }
}

pub(super) fn readers(ir: &Body, members: &Members) -> HashMap<Value, Readers> {
    let mut of_values = HashMap::default();
    // For each member, where its operands end up.
    let mut of_operands = HashMap::<Op, Readers>::default();
    for (&op, known) in members.iter().rev() {
        let Some(known) = *known else { continue };
        let reader = |used: Use| {
            let user = used.op.parent(ir).filter(|parent| members.contains_key(parent)).unwrap_or(used.op);
            match members.get(&user) {
                None => Readers::Outside,
                Some(&Some(known)) if reads_elements(ir, used, known) => of_operands[&user],
                Some(_) => Readers::None,
            }
        };
        let mut all = Readers::None;
        for result in op.results(ir) {
            let own = result.uses(ir).map(reader).fold(Readers::None, Readers::and);
            of_values.insert(result, own);
            all = all.and(own);
        }
        let is_fused = match all {
            Readers::None => !matches!(known, Known::Structured(op) if super::payload::has_asserts(ir, op)),
            Readers::One(_) => !starts_kernel(ir, known),
            Readers::Several | Readers::Outside => false,
        };
        of_operands.insert(op, if is_fused { all } else { Readers::One(op) });
    }
    of_values
}
