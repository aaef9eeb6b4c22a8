//! The folds.

use smallvec::SmallVec;
use tessir_core_dialects::memref;
use tessir_engine::*;

use super::structured::indexed_shape;
use super::verify::sizes_agree;
use super::verify_whole::are_compatible;
use super::{IndexOp, LinalgOp, shape_of};

impl LinalgOp {
    /// Whether its sizes would agree if its operands had these types, of the ranks that they have. They may not in code
    /// that never runs.
    pub fn accepts_types(self, ir: &Body, types: impl IntoIterator<Item = Type>) -> bool {
        let shapes: SmallVec<[&[i64]; 8]> = types.into_iter().map(|ty| indexed_shape(ir, ty)).collect();
        sizes_agree(&self.maps(ir), &shapes).is_ok()
    }
}

pub fn memref_casts(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    memref::fold_casts_if(op, f, |ir, position, source| {
        let mut types = op.operands(ir).type_list();
        types[position] = source.ty(ir);
        LinalgOp::wrap(op).accepts_types(ir, types)
    })
}

pub fn softmax_casts(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    memref::fold_casts_if(op, f, |ir, position, source| {
        are_compatible(shape_of(ir, source), shape_of(ir, op.operand(ir, 1 - position)))
    })
}

pub fn index(op: IndexOp, f: &mut Folder<'_>) -> Option<Folded> {
    let parent = LinalgOp::of(f, op.parent(f)?)?;
    (parent.static_ranges(f)[op.dim(f) as usize] == 1).then(|| Attr::int(f, Type::INDEX, 0).into())
}
