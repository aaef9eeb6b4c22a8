//! How often a counted loop runs.

use tessir_engine::Body;
use tessir_engine::math::ApInt;
use tessir_engine::rewrite::FoldResult;

use super::ForOp;
use crate::arith::{AddIOp, IntegerOverflowFlags};

impl ForOp {
    /// The number of iterations, if it is known.
    pub fn trip_count(self, ir: &Body) -> Option<u64> {
        let [lower, upper, step] = [0, 1, 2].map(|index| self.operand(ir, index).into());
        trip_count(ir, [lower, upper, step], !self.unsigned_cmp(ir))
    }
}

/// The number of iterations for a lower bound, an upper bound and a step. A step must be positive, so a loop
/// with any other is taken not to run.
pub fn trip_count(ir: &Body, [lower, upper, step]: [FoldResult; 3], signed: bool) -> Option<u64> {
    let constant = |bound: FoldResult| {
        let attr = match bound {
            FoldResult::Value(value) => value.constant(ir)?,
            FoldResult::Attr(attr) => attr,
        };
        Some(attr.as_int(ir)?.value())
    };
    let is_positive = |number: &ApInt| !(number.is_zero() || signed && number.is_negative());
    let distance = match (constant(lower), constant(upper), upper) {
        _ if lower == upper || constant(step).is_some_and(|step| !is_positive(&step)) => None,
        (Some(lower), Some(upper), _) => {
            let order = if signed { lower.cmp_signed(&upper) } else { lower.cmp_unsigned(&upper) };
            order.is_lt().then(|| upper.wrapping_sub(&lower))
        }
        (_, _, FoldResult::Value(upper)) => {
            let sum: AddIOp = upper.defined_by(ir)?;
            let exact = if signed { IntegerOverflowFlags::NSW } else { IntegerOverflowFlags::NUW };
            if lower != sum.lhs(ir).into() || !sum.overflow_flags(ir).contains(exact) {
                return None;
            }
            Some(constant(sum.rhs(ir).into())?).filter(is_positive)
        }
        _ => return None,
    };
    distance.map_or(Some(0), |distance| distance.ceil_udiv(&constant(step)?)?.to_u64())
}
