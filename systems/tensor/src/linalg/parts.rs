//! A structured op taken apart, for rewrites that change its operands.

use smallvec::SmallVec;
use tessir_engine::arena::ValueList;
use tessir_engine::math::AffineMap;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{GenericOp, IteratorTypes, LinalgOp, check_sizes, shape_of};

/// An operand with its indexing map.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Indexed {
    /// The operand.
    pub value: Value,
    /// Its map.
    pub map: AffineMap,
}

/// All of a generic op but its body.
#[derive(Clone, Default, Debug)]
pub struct Parts {
    /// Its inputs.
    pub inputs: Vec<Indexed>,
    /// Its inits.
    pub inits: Vec<Indexed>,
    /// The kinds of its loops.
    pub iterators: IteratorTypes,
}

impl Parts {
    /// The parts of `op`.
    pub fn of(ir: &Body, op: LinalgOp) -> Self {
        let operands = op.operands(ir).zip(op.maps(ir));
        let mut inputs: Vec<_> = operands.map(|(value, map)| Indexed { value, map: map.clone() }).collect();
        let inits = inputs.split_off(op.num_inputs(ir));
        Self { inputs, inits, iterators: op.iterator_types(ir) }
    }

    /// The inputs, and then the inits.
    pub fn operands(&self) -> impl Iterator<Item = &Indexed> + Clone {
        self.inputs.iter().chain(&self.inits)
    }

    /// As [`Self::operands`], to change them.
    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Indexed> {
        self.inputs.iter_mut().chain(&mut self.inits)
    }

    /// Whether they bound each loop, with sizes that agree.
    pub fn are_valid(&self, ir: &Body) -> bool {
        let maps: SmallVec<[&AffineMap; 8]> = self.operands().map(|operand| &operand.map).collect();
        let shapes: SmallVec<[&[i64]; 8]> = self.operands().map(|operand| shape_of(ir, operand.value)).collect();
        self.operands().any(|operand| operand.value.ty(ir).is_tensor(ir) || operand.value.ty(ir).is_memref(ir))
            && check_sizes(&maps, &shapes).is_ok()
    }

    /// Builds a generic op with an empty region.
    pub fn build(&self, b: &mut Builder<'_>) -> GenericOp {
        let [inputs, inits] =
            [&self.inputs, &self.inits].map(|list| list.iter().map(|operand| operand.value).collect::<ValueList>());
        let maps: SmallVec<[AffineMap; 8]> = self.operands().map(|operand| operand.map.clone()).collect();
        GenericOp::with_maps(b, &inputs, &inits, &maps, &self.iterators)
    }

    /// Builds a generic op, and moves the body of `old` into it.
    pub fn build_from(&self, b: &mut Builder<'_>, old: LinalgOp) -> LinalgOp {
        let new = self.build(b);
        let from = old.region(b, 0);
        let to = new.body_region(b);
        b.move_blocks(from, to);
        LinalgOp::wrap(new)
    }
}
