//! Reorders the loops of a generic op.

use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{GenericOp, IndexOp, LinalgOp, inverse};

use crate::tiling::{Refusable, check_order, is_permutation};

/// Makes the loop `order[i]` of `op` its loop `i`, in place.
///
/// # Errors
/// Unless `order` is a permutation of its loops, or if its result may depend on the order of its reductions.
pub fn interchange(ir: &mut Body, generic: GenericOp, order: &[i64]) -> Refusable {
    let op = LinalgOp::wrap(generic);
    let kinds = op.iterator_types(ir);
    if order.len() != kinds.len() || !is_permutation(order) {
        return Err(format!("it needs a permutation of its {} loops", kinds.len()));
    }
    let places = inverse(order);
    check_order(ir, *op, |reductions| reductions.is_sorted_by_key(|&dim| places[dim]))?;
    let counters: Vec<AffineExpr> = places.iter().map(|&place| AffineExpr::dim(place as u32)).collect();
    let renamed = |map: &AffineMap| Attr::affine_map(ir, &map.substitute(&counters, &[], map.num_dims(), 0));
    let maps: Vec<Attr> = op.maps(ir).into_iter().map(renamed).collect();
    generic.set_indexing_maps(ir, &maps);
    generic.set_iterator_types(ir, order.iter().map(|&dim| kinds[dim as usize]).collect());
    for index in op.index_ops(ir).collect::<Vec<IndexOp>>() {
        let place = places[index.dim(ir) as usize];
        index.set_dim(ir, place);
    }
    Ok(())
}
