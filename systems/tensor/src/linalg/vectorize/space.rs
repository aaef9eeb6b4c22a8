//! The vectors that stand for a box of indices, and the masks and transfers for them.

use tessir_core_dialects::arith::ConstantOp;
use tessir_core_dialects::mixed::{self, StaticList};
use tessir_core_dialects::ub::PoisonOp;
use tessir_engine::arena::ValueList;
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::{Builder, Context, DYNAMIC, HashMap, Op, Type, Value};
use tessir_tensor_dialects::tensor;
use tessir_vector_dialects::vector::shapes::*;
use tessir_vector_dialects::vector::*;

use super::Vectorization;

/// The axes of a box, such as the loops of an op.
pub(super) struct Space {
    /// The size of the vectors along each axis.
    pub(super) dims: Dims,
    /// For each axis that needs a mask, the shaped value and the dimension of it that tell its size.
    limits: Vec<Option<(Value, usize)>>,
    sizes: HashMap<usize, Value>,
    masks: HashMap<Vec<usize>, Value>,
    zero: Option<Value>,
    paddings: HashMap<Type, Value>,
}

/// For each dimension of a shaped value, the axis that runs along it, or `None` if only its first element is used.
pub(super) type Axes = Vec<Option<usize>>;

/// The axes of an indexing map that is a projected permutation, with zeros.
pub(super) fn axes_of(map: &AffineMap) -> Axes {
    map.results().iter().map(|index| index.as_dim().map(|dim| dim as usize)).collect()
}

pub(super) fn check_element(cx: &Context, element: Type) -> Result<(), String> {
    if element.is_number() {
        Ok(())
    } else {
        Err(format!("has elements of '{}', which no vector holds", element.display(cx)))
    }
}

impl Space {
    /// The box whose size along each axis is that of a dimension of a shaped value.
    pub(super) fn new(b: &Builder<'_>, sources: &[(Value, usize)], how: &Vectorization) -> Result<Self, String> {
        let statics: StaticList = sources.iter().map(|&(shaped, dim)| tensor::shape_of(b, shaped)[dim]).collect();
        let dims = match how.sizes.len() {
            0 if statics.contains(&DYNAMIC) => return Err("has dynamic sizes, so it needs vector sizes".into()),
            0 if statics.contains(&0) => return Err("has no elements".into()),
            0 => statics.iter().map(|&size| Dim::fixed(size)).collect(),
            count if count == sources.len() => how.sizes.clone(),
            count => return Err(format!("needs {} vector sizes, but has {count}", sources.len())),
        };
        let mut limits = Vec::new();
        for ((dim, &size), &source) in dims.iter().zip(&statics).zip(sources) {
            if size > dim.size {
                return Err(format!("has a size of {size}, which a vector of {} cannot hold; tile it first", dim.size));
            }
            let is_full = if size == DYNAMIC { how.assumes_full_vectors } else { size == dim.size && !dim.scalable };
            limits.push((!is_full).then_some(source));
        }
        if dims.iter().try_fold(1_i64, |count, dim| count.checked_mul(dim.size)).is_none() {
            return Err("has too many elements for a vector".into());
        }
        Ok(Self {
            dims,
            limits,
            sizes: HashMap::default(),
            masks: HashMap::default(),
            zero: None,
            paddings: HashMap::default(),
        })
    }

    pub(super) fn all_axes(&self) -> Vec<usize> {
        (0..self.dims.len()).collect()
    }

    /// The type of a vector along `axes`.
    pub(super) fn ty(&self, cx: &Context, axes: &[usize], element: Type) -> Type {
        vector_type(cx, &axes.iter().map(|&axis| self.dims[axis]).collect::<Dims>(), element)
    }

    /// The mask of the lanes of a vector along `axes` that are inside the box, unless all are.
    pub(super) fn mask(&mut self, b: &mut Builder<'_>, axes: &[usize]) -> Option<Value> {
        axes.iter().find(|&&axis| self.limits[axis].is_some())?;
        if let Some(&known) = self.masks.get(axes) {
            return Some(known);
        }
        let mut bounds = ValueList::new();
        for &axis in axes {
            let limit = self.limits[axis];
            let dim = self.dims[axis];
            bounds.push(*self.sizes.entry(axis).or_insert_with(|| {
                // A bound past the end sets all lanes.
                let all = if dim.scalable { i64::from(i32::MAX) } else { dim.size };
                let size: FoldResult = limit.map_or(mixed::index(b, all), |(shaped, dim)| tensor::dim(b, shaped, dim));
                mixed::to_value(b, size)
            }));
        }
        let ty = self.ty(b, axes, Type::I1);
        let mask = CreateMaskOp::emit(b, ty, &bounds);
        self.masks.insert(axes.to_vec(), mask);
        Some(mask)
    }

    /// `count` indices of 0.
    pub(super) fn zeros(&mut self, b: &mut Builder<'_>, count: usize) -> ValueList {
        (0..count).map(|_| *self.zero.get_or_insert_with(|| ConstantOp::index(b, 0))).collect()
    }

    pub(super) fn poison(&mut self, b: &mut Builder<'_>, element: Type) -> Value {
        *self.paddings.entry(element).or_insert_with(|| PoisonOp::emit(b, element))
    }

    /// Puts `transfer`, which has the axes `own`, under its mask. Gives the op that has its results.
    fn restrict(b: &mut Builder<'_>, transfer: Op, mask: Option<Value>) -> Op {
        mask.map_or(transfer, |mask| *MaskOp::around(b, transfer, mask, None))
    }

    /// Reads `shaped`, which has the axes `own`, as a vector along `wanted`. It is repeated along those that it lacks.
    pub(super) fn read(
        &mut self,
        b: &mut Builder<'_>,
        shaped: Value,
        own: &Axes,
        wanted: &[usize],
        padding: Option<Value>,
    ) -> Value {
        let element = shaped.ty(b).element_or_self(b);
        let padding = padding.unwrap_or_else(|| self.poison(b, element));
        let indices = self.zeros(b, own.len());
        let mask = self.mask(b, &own.iter().copied().flatten().collect::<Vec<_>>());
        let ty = self.ty(b, wanted, element);
        let in_bounds = Flags::from_elem(true, wanted.len());
        let read = TransferReadOp::build(b, ty, shaped, &indices, padding, None, &transfer_map(own, wanted), in_bounds);
        Self::restrict(b, *read, mask).result_at(b, 0)
    }

    /// Writes `vector`, which runs along `along`, to `shaped` from the indices `start`. Gives the new tensor, if any.
    pub(super) fn write(
        &mut self,
        b: &mut Builder<'_>,
        (vector, along): (Value, &[usize]),
        (shaped, own): (Value, &Axes),
        start: Option<&[Value]>,
    ) -> Option<Value> {
        let indices = start.map_or_else(|| self.zeros(b, own.len()), ValueList::from_slice);
        let mask = self.mask(b, &own.iter().copied().flatten().collect::<Vec<_>>());
        let in_bounds = Flags::from_elem(true, along.len());
        let write = TransferWriteOp::create(b, vector, shaped, &indices, None, &transfer_map(own, along), in_bounds);
        Self::restrict(b, *write, mask).results(b).get(0)
    }
}

/// The permutation map between a shaped value with the axes `own` and a vector along `wanted`.
fn transfer_map(own: &Axes, wanted: &[usize]) -> AffineMap {
    let index = |&axis: &usize| match own.iter().position(|&other| other == Some(axis)) {
        Some(dim) => AffineExpr::dim(dim as u32),
        None => AffineExpr::constant(0),
    };
    AffineMap::new(own.len() as u32, 0, wanted.iter().map(index))
}
