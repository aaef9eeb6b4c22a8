//! Named ops: structured ops whose indexing maps and body follow from their kind and properties.

use smallvec::{SmallVec, smallvec};
use tessir_core_dialects::mixed::StaticList;
use tessir_engine::arena::{OpState, TypeList, ValueList};
use tessir_engine::interned::NamedAttr;
use tessir_engine::math::AffineMap;
use tessir_engine::*;

use super::structured::{element_type, identity_map, memoized, shape_of};
use super::{Einsum, IteratorType, IteratorTypes, MapAttrs, Payload, Structured, TypeFn};

/// The attribute in which MLIR keeps the maps of some named ops, and which its generic form shows. It is written and
/// checked here, but never read for the maps.
pub(super) const MEMOIZED_MAPS: &str = "linalg.memoized_indexing_maps";

/// The slot of `indexing_maps` in the ops that have it.
pub(super) const MAPS_SLOT: usize = 0;
const STRIDES_SLOT: usize = 0;
const DILATIONS_SLOT: usize = 1;

/// For a named op: its definition. Its operands are the groups `inputs` and `outputs`, and it has one output.
#[derive(Clone, Copy, Debug)]
pub struct Named {
    /// Its loops and maps.
    pub indexing: Indexing,
    /// Its body.
    pub payload: Payload,
}

interface!(Named);

/// How the loops of a named op index its operands.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Indexing {
    /// A loop for each dimension of the output indexes all operands alike, but for those of rank 0.
    Pointwise,
    /// The maps are these. With windows, its properties are `strides` and `dilations`.
    Fixed(Einsum),
    /// The loops are these, and so are the maps unless its first property gives others.
    Default(Einsum),
    /// Its first property gives the maps. A loop is a reduction if the output's map leaves it out.
    Contraction,
    /// Its first property gives the maps, and it has a parallel loop for each dimension of the output.
    Elementwise,
}

pub(super) const STRUCTURE: Structured = Structured {
    num_inputs: |ir, op| op.operand_range(ir, 0).len(),
    maps: |ir, op| Named::of(ir, op).maps(ir, op),
    iterator_types: |ir, op| Named::of(ir, op).iterator_types(ir, op),
};

impl Named {
    pub(super) fn of(ir: &Body, op: Op) -> &Self {
        op.interface(ir).expect("the op is named")
    }

    fn maps(&self, ir: &Body, op: Op) -> MapAttrs {
        let array = match self.indexing {
            Indexing::Pointwise => return pointwise_maps(ir, op),
            Indexing::Fixed(einsum) => Some(einsum_maps(ir, op.def(ir), einsum, op.props(ir))),
            Indexing::Default(einsum) => {
                op.prop(ir, MAPS_SLOT).or_else(|| Some(einsum_maps(ir, op.def(ir), einsum, &[])))
            }
            Indexing::Contraction | Indexing::Elementwise => op.prop(ir, MAPS_SLOT),
        };
        MapAttrs::from_slice(array.and_then(|array| array.as_array(ir)).unwrap_or_default())
    }

    fn iterator_types(&self, ir: &Body, op: Op) -> IteratorTypes {
        match self.indexing {
            Indexing::Pointwise | Indexing::Elementwise => smallvec![IteratorType::Parallel; output_rank(ir, op)],
            Indexing::Fixed(einsum) | Indexing::Default(einsum) => einsum.iterator_types(),
            Indexing::Contraction => {
                let output = self.maps(ir, op).last().and_then(|map| map.as_affine_map(ir));
                let kind = |used| if used { IteratorType::Parallel } else { IteratorType::Reduction };
                output.map(AffineMap::used_inputs).unwrap_or_default().into_iter().map(kind).collect()
            }
        }
    }

    /// Whether what `op`, an op of this definition, computes follows from its name and its operands alone.
    pub fn is_default(&self, ir: &Body, op: Op) -> bool {
        let maps = match self.indexing {
            Indexing::Pointwise => None,
            Indexing::Fixed(einsum) | Indexing::Default(einsum) => {
                einsum_maps(ir, op.def(ir), einsum, &[]).as_array(ir)
            }
            Indexing::Contraction | Indexing::Elementwise => return false,
        };
        !op.props(ir).contains(&Some(TypeFn::make(ir, TypeFn::CastUnsigned)))
            && maps.is_none_or(|maps| *maps == *self.maps(ir, op))
    }

    /// The `indexing_maps` that an op of the kind `def` has if its text gives none.
    pub(super) fn default_maps(&self, ir: &Body, def: &'static OpDef, operands: &[Type]) -> Option<Attr> {
        match self.indexing {
            Indexing::Default(einsum) => Some(einsum_maps(ir, def, einsum, &[])),
            Indexing::Elementwise => {
                let rank = operands.last().and_then(|output| output.shape(ir)).map_or(0, <[i64]>::len);
                Some(Attr::array(ir, &MapAttrs::from_elem(identity_map(ir, rank), operands.len())))
            }
            _ => None,
        }
    }

    /// The attribute [`MEMOIZED_MAPS`] of an op of the kind `def`, if it has that.
    pub(super) fn memo(&self, cx: &Context, def: &'static OpDef, props: &[Option<Attr>]) -> Option<NamedAttr> {
        let Indexing::Fixed(einsum) = self.indexing else { return None };
        Some(NamedAttr::new(cx, MEMOIZED_MAPS, einsum_maps(cx, def, einsum, props)))
    }
}

/// Gives the block of `b` an argument for an element of each of `operands`.
pub(super) fn add_elements(b: &mut Builder<'_>, operands: &[Type]) -> ValueList {
    let block = b.position.block(b);
    let location = b.location;
    let add = |&ty: &Type| {
        let element = element_type(b, ty);
        b.add_arg(block, element, location)
    };
    operands.iter().map(add).collect()
}

fn output_rank(ir: &Body, op: Op) -> usize {
    op.operands(ir).next_back().map_or(0, |output| shape_of(ir, output).len())
}

fn pointwise_maps(ir: &Body, op: Op) -> MapAttrs {
    let rank = output_rank(ir, op);
    let identity = identity_map(ir, rank);
    let scalar = || {
        let key = [Some(Attr::int(ir, Type::I64, rank as i64)), None];
        memoized(ir, &key, || Attr::affine_map(ir, &AffineMap::new(rank as u32, 0, [])))
    };
    op.operands(ir).map(|operand| if shape_of(ir, operand).is_empty() { scalar() } else { identity }).collect()
}

fn einsum_maps(cx: &Context, def: &'static OpDef, einsum: Einsum, props: &[Option<Attr>]) -> Attr {
    let has_windows = props.len() > DILATIONS_SLOT;
    let [strides, dilations] = [STRIDES_SLOT, DILATIONS_SLOT].map(|slot| has_windows.then(|| props[slot]).flatten());
    memoized(cx, &[Some(Attr::string(cx, def.name())), strides, dilations], || {
        let numbers = |attr: Option<Attr>| -> StaticList {
            let ints = attr.and_then(|attr| attr.as_dense(cx)?.ints(cx)).into_iter().flatten();
            ints.take(einsum.num_windows()).map(|int| int.to_i64().unwrap_or(1)).collect()
        };
        let maps = einsum.maps(&numbers(strides), &numbers(dilations));
        Attr::array(cx, &maps.iter().map(|map| Attr::affine_map(cx, map)).collect::<MapAttrs>())
    })
}

/// Builds a named op of the kind `def` with its body. It has a result if `output` is a tensor. `props` are its first
/// properties, in the order of its declaration.
///
/// # Errors
/// If the op's body cannot be built for the operands' element types. Nothing is left built then.
pub fn build_named(
    b: &mut Builder<'_>,
    def: &'static OpDef,
    inputs: &[Value],
    output: Value,
    props: &[Option<Attr>],
) -> Result<Op> {
    let operands: ValueList = inputs.iter().copied().chain([output]).collect();
    let types: TypeList = operands.iter().map(|operand| operand.ty(b)).collect();
    let result = Some(output.ty(b)).filter(|ty| ty.is_tensor(b));
    let mut props = SmallVec::<[Option<Attr>; 4]>::from_slice(props);
    props.resize(def.prop_slot(b"operandSegmentSizes").expect("a named op has segments"), None);
    props.push(Some(Attr::i32_array(b, &[inputs.len() as i32, 1])));
    let op = b.build(&OpState::new(def).operands(&operands).results(result.as_slice()).props(&props));
    let named = *Named::of(b, op);
    if props[MAPS_SLOT].is_none()
        && let Some(maps) = named.default_maps(b, def, &types)
    {
        b.set_prop(op, MAPS_SLOT, Some(maps));
    }
    if let Some(memo) = named.memo(b, def, &props) {
        let attrs = Attr::dict(b, &[memo]);
        b.set_attr_dict(op, Some(attrs));
    }
    let region = op.region(b, 0);
    let block = b.append_block(region, &[]);
    let inside = &mut b.at(Position::End(block));
    let args = add_elements(inside, &types);
    named.payload.build(inside, &props, &args).map(|()| op).map_err(|fault| {
        let error = op.error(b, fault);
        b.erase(op);
        error
    })
}
