//! What the maps and the body of a matrix product or another contraction must be.

use tessir_core_dialects::{arith, complex};
use tessir_engine::math::AffineMap;
use tessir_engine::*;

use super::verify::require;
use super::{Einsum, Indexing, LinalgOp, Named, Payload};

/// Checks a named op that is valid as a structured one.
pub(super) fn verify(ir: &Body, op: LinalgOp, named: &Named) -> Result {
    match named.indexing {
        _ if named.payload != Payload::MulAdd => return Ok(()),
        Indexing::Fixed(einsum) if einsum.num_windows() > 0 => return Ok(()),
        Indexing::Default(einsum) => matmul_maps(ir, op, named, einsum)?,
        Indexing::Contraction => contract_maps(ir, op)?,
        _ => {}
    }
    require!(ir, op, op.has_mul_add_body(ir), "needs a body that adds the product of its inputs to its output");
    Ok(())
}

fn are_projections(ir: &Body, op: LinalgOp, maps: &[&AffineMap]) -> Result {
    let holds = maps.iter().all(|map| map.is_projected_permutation(false));
    require!(ir, op, holds, "needs each index of a map to be a different loop");
    Ok(())
}

/// An input may be transposed within a matrix, or leave out any loop but that of the sum.
fn matmul_maps(ir: &Body, op: LinalgOp, named: &Named, einsum: Einsum) -> Result {
    let default = named.default_maps(ir, op.def(ir), &[]).and_then(|maps| maps.as_array(ir)).unwrap_or_default();
    if *op.map_attrs(ir) == *default {
        return Ok(());
    }
    let maps = op.maps(ir);
    are_projections(ir, op, &maps)?;
    let is_batched = einsum.num_loops() == 4;
    let summed = einsum.num_loops() as u32 - 1;
    for (position, (map, usual)) in maps.iter().zip(default.iter().filter_map(|map| map.as_affine_map(ir))).enumerate()
    {
        let indices = map.results();
        if position == 2 {
            require!(ir, op, !is_batched || *map == usual, "cannot transpose or broadcast its output");
            continue;
        }
        let is_subset = indices.iter().all(|index| usual.results().contains(index));
        require!(ir, op, is_subset, "indexes input #{position} by a loop that does not belong to it");
        if indices.len() < usual.num_results() {
            let mut rest = usual.results().iter();
            let is_in_order = indices.iter().all(|index| rest.any(|other| other == index));
            let has_sum = indices.iter().any(|index| index.as_dim() == Some(summed));
            require!(ir, op, has_sum, "cannot broadcast input #{position} along the loop that it sums over");
            require!(ir, op, is_in_order, "cannot both broadcast and transpose input #{position}");
        } else {
            let batch_is_first = !is_batched || indices[0].as_dim() == Some(0);
            require!(ir, op, batch_is_first, "needs the batch to be the first dimension of input #{position}");
        }
    }
    Ok(())
}

fn contract_maps(ir: &Body, op: LinalgOp) -> Result {
    let maps = op.maps(ir);
    are_projections(ir, op, &maps)?;
    let [lhs, rhs, output] = [0, 1, 2].map(|position| maps[position].used_inputs());
    require!(ir, op, output.contains(&false), "needs a loop to sum over, which its output's map leaves out");
    for dim in (0..output.len()).filter(|&dim| !output[dim]) {
        require!(ir, op, lhs[dim] && rhs[dim], "sums over `d{dim}`, so both inputs need it as an index");
    }
    Ok(())
}

impl LinalgOp {
    /// Whether its body adds the product of two inputs to one output, with any ops of one operand in between.
    fn has_mul_add_body(self, ir: &Body) -> bool {
        let source = |mut value: Value| {
            let is_unary =
                |op: &Op| op.operands(ir).len() == 1 && op.parent(ir) == Some(*self) && op.has_no_effects(ir);
            while let Some(op) = value.defining_op(ir).filter(is_unary) {
                value = op.operand(ir, 0);
            }
            value
        };
        let binary = |value: Value| source(value).defining_op(ir).filter(|op| op.operands(ir).len() == 2);
        let sources = |op: Op| [0, 1].map(|position| source(op.operand(ir, position)));
        let [lhs, rhs, out] = [0, 1, 2].map(|position| self.element(ir, position));
        let Some(sum) = binary(self.yield_op(ir).operand(ir, 0)) else { return false };
        let product = match sources(sum) {
            [first, other] | [other, first] if first == out => binary(other),
            _ => None,
        };
        product.is_some_and(|product| {
            let pairs = [
                [arith::MulFOp::DEF, arith::AddFOp::DEF],
                [arith::MulIOp::DEF, arith::AddIOp::DEF],
                [complex::MulOp::DEF, complex::AddOp::DEF],
                [arith::AndIOp::DEF, arith::OrIOp::DEF],
            ];
            pairs.contains(&[product.def(ir), sum.def(ir)]) && [[lhs, rhs], [rhs, lhs]].contains(&sources(product))
        })
    }
}
