//! Patterns that give the operands of a structured op the static sizes that are known of them.

use smallvec::SmallVec;
use tessir_core_dialects::mixed::StaticList;
use tessir_core_dialects::regions::with_results;
use tessir_engine::arena::{TypeList, ValueList};
use tessir_engine::math::AffineMap;
use tessir_engine::*;

use crate::linalg::structured::indexed_shape;
use crate::linalg::verify::check_sizes;
use crate::linalg::verify_whole::are_compatible;
use crate::linalg::{GenericOp, LinalgOp, Named};
use crate::tensor::{self, cast_to, sharper};

/// For each loop, the static size that some operand has along it. `None` if two differ.
fn known_ranges(maps: &[&AffineMap], shapes: &[&[i64]]) -> Option<StaticList> {
    let mut ranges = StaticList::from_elem(DYNAMIC, maps.first()?.num_dims() as usize);
    for (index, &size) in maps.iter().zip(shapes).flat_map(|(map, shape)| map.results().iter().zip(*shape)) {
        if let Some(range) = index.as_dim().filter(|_| size != DYNAMIC).map(|dim| &mut ranges[dim as usize]) {
            [DYNAMIC, size].contains(&std::mem::replace(range, size)).then_some(())?;
        }
    }
    Some(ranges)
}

impl LinalgOp {
    /// Whether its sizes would agree if its operands had these types, of the ranks that they have. They may not in code
    /// that never runs.
    pub fn accepts_types(self, ir: &Body, types: impl IntoIterator<Item = Type>) -> bool {
        let shapes: SmallVec<[&[i64]; 8]> = types.into_iter().map(|ty| indexed_shape(ir, ty)).collect();
        let maps = self.maps(ir);
        known_ranges(&maps, &shapes).is_some() && check_sizes(&maps, &shapes).is_ok()
    }

    /// `types`, those of its operands, with each dynamic size that another operand has as a static one.
    fn shared_types(self, ir: &Body, types: &[Type]) -> Option<TypeList> {
        let shapes: SmallVec<[&[i64]; 8]> = types.iter().map(|&ty| indexed_shape(ir, ty)).collect();
        let maps = self.maps(ir);
        let ranges = known_ranges(&maps, &shapes)?;
        let share = |(position, &ty): (usize, &Type)| {
            if !shapes[position].contains(&DYNAMIC) {
                return ty;
            }
            let sizes = maps[position].results().iter().zip(shapes[position]);
            let shape: StaticList =
                sizes.map(|(index, &size)| index.as_dim().map_or(size, |dim| ranges[dim as usize])).collect();
            tensor::with_shape(ir, ty, &shape)
        };
        Some(types.iter().enumerate().map(share).collect())
    }

    /// Replaces the op, which works on tensors, by one whose operands are cast to `types`, with casts of its results.
    /// It has to [accept](Self::accepts_types) them.
    pub fn retype(self, b: &mut Builder<'_>, types: &[Type]) -> Self {
        let operands = self.operands(b).to_list();
        self.replace_operands(b, &operands, types)
    }

    fn replace_operands(self, b: &mut Builder<'_>, operands: &[Value], types: &[Type]) -> Self {
        // A map, a reduction, a transpose and a broadcast need each size to be static in all operands or in none.
        let needs_equal_sizes = !self.is::<GenericOp>(b) && self.interface::<Named>(b).is_none();
        let shared = needs_equal_sizes.then(|| self.shared_types(b, types)).flatten();
        let types = shared.as_deref().unwrap_or(types);
        let operands: ValueList = operands.iter().zip(types).map(|(&operand, &ty)| cast_to(b, operand, ty)).collect();
        let inits = self.init_range(b);
        let old = self.results(b).type_list();
        let new = with_results(b, *self, &types[inits]);
        b.set_operands(new, &operands);
        let results = new.results(b).to_list();
        let results: ValueList = results.into_iter().zip(old).map(|(result, ty)| cast_to(b, result, ty)).collect();
        b.replace_op(*self, &results);
        Self::wrap(new)
    }
}

/// Erases an op that has a memref with no elements.
pub fn erase_empty(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let is_empty = |ty: Type| ty.as_memref(b).is_some_and(|memref| memref.shape.contains(&0));
    (op.results(b).is_empty() && op.operands(b).types().any(is_empty)).then(|| b.erase(op))
}

/// Casts each operand to the static sizes that others have along the same loops.
pub fn share_static_sizes(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let is_dynamic = |ty: Type| ty.as_tensor(b).is_some_and(|tensor| tensor.shape.contains(&DYNAMIC));
    op.operands(b).types().any(is_dynamic).then_some(())?;
    let op = LinalgOp::wrap(op);
    op.maps(b).iter().all(|map| map.is_projected_permutation(false)).then_some(())?;
    let old = op.operands(b).type_list();
    let types = op.shared_types(b, &old).filter(|types| *types != old)?;
    op.retype(b, &types);
    Some(())
}

/// Takes each operand from before a cast that only forgets.
pub fn absorb_casts(op: Op, b: &mut Builder<'_>) -> Option<()> {
    op.operands(b).find_map(|operand| sharper(b, operand))?;
    let op = LinalgOp::wrap(op);
    let operands: ValueList = op.operands(b).map(|operand| sharper(b, operand).unwrap_or(operand)).collect();
    let types: TypeList = operands.iter().map(|operand| operand.ty(b)).collect();
    op.accepts_types(b, types.iter().copied()).then_some(())?;
    op.replace_operands(b, &operands, &types);
    Some(())
}

/// As [`absorb_casts`], for a softmax.
pub fn absorb_softmax_casts(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let shape = |position| {
        let operand = op.operand(b, position);
        indexed_shape(b, sharper(b, operand).unwrap_or(operand).ty(b))
    };
    are_compatible(shape(0), shape(1)).then_some(())?;
    tensor::absorb_casts(op, b)
}
