//! The loops of `vector.contract`.

use smallvec::SmallVec;
use tessir_engine::{Body, Result, Scope};

use super::shapes::{Dim, dims_of};
use super::verify::{reduce, same_elements};
use super::{ContractionOp, IteratorType};

/// One loop of a contraction.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Extent {
    /// Its number of iterations.
    pub dim: Dim,
    /// Whether it is a reduction.
    pub reduces: bool,
    /// The dimension that it indexes in `lhs`, in `rhs` and in `acc`.
    pub positions: [Option<usize>; 3],
}

impl ContractionOp {
    /// Its loops, in order.
    pub fn extents(self, ir: &Body) -> SmallVec<[Extent; 4]> {
        let unused = |kind| Extent { dim: Dim::UNIT, reduces: kind == IteratorType::Reduction, positions: [None; 3] };
        let mut extents: SmallVec<[Extent; 4]> = self.iterator_types(ir).into_iter().map(unused).collect();
        for (operand, map) in self.indexing_maps(ir).iter().enumerate().rev() {
            let dims = dims_of(ir, self.operand(ir, operand).ty(ir));
            for (position, along) in map.results().iter().filter_map(|result| result.as_dim()).enumerate() {
                extents[along as usize].dim = dims[position];
                extents[along as usize].positions[operand] = Some(position);
            }
        }
        extents
    }
}

const OPERANDS: [&str; 3] = ["lhs", "rhs", "acc"];

fn verify_maps(op: ContractionOp, ir: &Body) -> Result {
    let loops = op.iterator_types(ir).len();
    for ((map, name), operand) in op.indexing_maps(ir).iter().zip(OPERANDS).zip(op.operands(ir)) {
        let rank = dims_of(ir, operand.ty(ir)).len();
        let need = if map.num_symbols() != 0 || map.num_inputs() != loops {
            format!("{loops} dimensions, one for each iterator type, and no symbols")
        } else if map.num_results() != rank {
            format!("{rank} results, one for each of its dimensions")
        } else if !map.is_projected_permutation(false) {
            "distinct dimensions as its results".to_owned()
        } else {
            continue;
        };
        return Err(op.error(ir, format_args!("needs a map for '{name}' with {need}")));
    }
    Ok(())
}

pub(super) fn verify(op: ContractionOp, ir: &Scope<'_>) -> Result {
    same_elements(ir, *op, op.lhs(ir), op.rhs(ir))?;
    let element = op.lhs(ir).ty(ir).element_or_self(ir);
    if element.is_integer() && !element.is_signless_integer() {
        return Err(op.error(ir, format_args!("needs signless integers, but has '{}'", element.display(ir))));
    }
    verify_maps(op, ir)?;
    let extents = op.extents(ir);
    let operands = [op.lhs(ir), op.rhs(ir), op.acc(ir)].map(|operand| dims_of(ir, operand.ty(ir)));
    for (number, extent) in extents.iter().enumerate() {
        if extent.positions[..2] == [None, None] {
            return Err(op.error(ir, format_args!("uses d{number} in neither 'lhs' nor 'rhs'")));
        }
        let mut sizes = extent.positions.iter().zip(&operands).filter_map(|(at, dims)| Some(dims[(*at)?].size));
        if let Some(size) = sizes.find(|&size| size != extent.dim.size) {
            return Err(op.error(ir, format_args!("gives d{number} the sizes {} and {size}", extent.dim.size)));
        }
    }
    let is_contracted = |extent: &Extent| extent.reduces && !extent.positions[..2].contains(&None);
    if !extents.iter().any(is_contracted) {
        return Err(op.error(ir, "needs a reduction that indexes both 'lhs' and 'rhs'"));
    }
    let result = op.result(ir).ty(ir);
    match (extents.iter().all(is_contracted), result.as_vector(ir).is_some()) {
        (true, true) => Err(op.error(ir, "reduces every dimension, so its result cannot be a vector")),
        (false, false) => Err(op.error(ir, "keeps a dimension, so its result must be a vector")),
        _ => reduce::check_kind(ir, *op, op.kind(ir), result.as_vector(ir).map_or(result, |vector| vector.element)),
    }
}
