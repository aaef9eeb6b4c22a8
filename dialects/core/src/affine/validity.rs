//! Which values may be the dimensions and symbols of a map.
//!
//! A symbol does not change inside the nearest affine scope's loops: it is defined directly in that scope or outside
//! it, or is computed from symbols by a pure op. A dimension may also be, or be an affine function of, loop counters.

use smallvec::SmallVec;
use tessir_engine::arena::ValueList;
use tessir_engine::*;

use super::{ApplyOp, DelinearizeIndexOp, ForOp, LinearizeIndexOp, ParallelOp, ReadsSize};
use crate::{memref, mixed};

/// The most that a value may be. A symbol may also be used as a dimension.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Role {
    Neither,
    Dim,
    Symbol,
}

/// The roles of values, as seen from one place.
#[derive(Clone, Copy)]
pub struct Roles {
    /// The nearest affine scope, unless that is the whole body.
    scope: Option<Region>,
    body_is_scope: bool,
}

/// The roles found so far, by scope. The verifier keeps them for a whole body, which makes its cost linear.
#[derive(Default)]
struct Known(HashMap<(Option<Region>, Value), Role>);

/// A value has the least role of `inputs`, if that is at least `floor`.
struct Dependence {
    inputs: ValueList,
    floor: Role,
}

/// The affine scope of each region that has been asked about, so that the ops of a deep nest do not each climb it.
#[derive(Default)]
struct Scopes(tessir_engine::HashMap<Region, Option<Region>>);

impl Scopes {
    fn of(&mut self, ir: &Body, region: Region) -> Option<Region> {
        // Most nests are shallow, and climbing them is quicker than a lookup.
        const SHALLOW: usize = 8;
        let mut regions = std::iter::successors(Some(region), |region| region.parent(ir));
        let is_scope = |region: &Region| region.op(ir).is_some_and(|owner| owner.has(ir, Traits::AFFINE_SCOPE));
        if let Some(scope) = regions.by_ref().take(SHALLOW).find(is_scope) {
            return Some(scope);
        }
        let far = regions.next()?;
        *self.0.entry(far).or_insert_with(|| std::iter::once(far).chain(regions).find(is_scope))
    }
}

/// How many values a rewrite looks at before it leaves an operand as it is.
const REWRITE_BUDGET: usize = 64;

/// Whether `value` is known to be a valid symbol of the maps of ops in `block`.
pub fn is_valid_symbol(ir: &Body, block: Block, value: Value) -> bool {
    Roles::in_block(ir, Some(block)).estimate(ir, value) == Role::Symbol
}

/// The loop that `value` is the counter of.
pub fn counted_loop(ir: &Body, value: Value) -> Option<ForOp> {
    value.owner_block(ir)?.parent(ir)?.cast(ir).filter(|_| value.position(ir) == 0)
}

/// The operand that gave a memref the size which `dim` reads, or none for a static size. `None` if it is not known.
fn size_inputs(ir: &Body, dim: memref::DimOp) -> Option<ValueList> {
    let uncast = |source: &Value| Some(source.defined_by::<memref::CastOp>(ir)?.operand(ir, 0));
    let source = std::iter::successors(Some(dim.source(ir)), uncast).take(REWRITE_BUDGET).last()?;
    let maker = source.defining_op(ir)?;
    let shape = source.ty(ir).shape(ir)?;
    let sizes = match (maker.cast::<memref::SubViewOp>(ir), maker.cast::<memref::ViewOp>(ir)) {
        (Some(subview), _) => subview.sizes(ir),
        (_, Some(view)) => view.sizes(ir),
        _ => maker.is::<memref::AllocOp>(ir).then(|| maker.operand_group(ir, 0))?,
    };
    let index = usize::try_from(dim.index(ir).constant_i64(ir)?).ok()?;
    let is_dynamic = *shape.get(index)? == DYNAMIC;
    is_dynamic.then(|| sizes.get(mixed::count_dynamic(&shape[..index]))).into_iter().collect()
}

impl Roles {
    /// The roles for ops in `block`, for a rewrite, which takes the body to be an affine scope.
    pub fn in_block(ir: &Body, block: Option<Block>) -> Self {
        let mut regions = std::iter::successors(block.and_then(|block| block.region(ir)), |region| region.parent(ir));
        let scope = regions.find(|region| region.op(ir).is_some_and(|owner| owner.has(ir, Traits::AFFINE_SCOPE)));
        Self { scope, body_is_scope: true }
    }

    /// The roles for the operands of `op`, for its verifier.
    pub fn exact(ir: &Scope<'_>, op: Op) -> Self {
        let body_is_scope = ir.owner_header().is_none_or(|owner| owner.op.has(owner.ir, Traits::AFFINE_SCOPE));
        let scope = op.parent_region(ir).and_then(|region| ir.cached(|scopes: &mut Scopes| scopes.of(ir, region)));
        Self { scope, body_is_scope }
    }

    /// The role of `value`, or `Neither` if that is too costly to find.
    pub fn estimate(self, ir: &Body, value: Value) -> Role {
        self.direct(ir, value).unwrap_or_else(|_| self.search(ir, value, &mut Known::default(), REWRITE_BUDGET))
    }

    /// The role of `value`.
    pub fn of(self, ir: &Scope<'_>, value: Value) -> Role {
        self.direct(ir, value).unwrap_or_else(|_| ir.cached(|known| self.search(ir, value, known, usize::MAX)))
    }

    fn is_top_level(self, ir: &Body, value: Value) -> bool {
        value.parent_region(ir).is_some_and(|region| match self.scope {
            Some(scope) => region.contains(ir, scope),
            None => self.body_is_scope && region.op(ir).is_none(),
        })
    }

    /// The role that `value` has by itself, or else what that depends on.
    fn direct(self, ir: &Body, value: Value) -> Result<Role, Dependence> {
        if !value.ty(ir).is_index() {
            return Ok(Role::Neither);
        }
        if self.is_top_level(ir, value) {
            return Ok(Role::Symbol);
        }
        let Some(op) = value.defining_op(ir) else {
            let in_parallel = value
                .owner_block(ir)
                .and_then(|block| block.parent(ir))
                .is_some_and(|owner| owner.is::<ParallelOp>(ir));
            return Ok(if in_parallel || counted_loop(ir, value).is_some() { Role::Dim } else { Role::Neither });
        };
        if op.has(ir, Traits::CONSTANT) {
            return Ok(Role::Symbol);
        }
        if let Some(dim) = op.cast::<memref::DimOp>(ir) {
            let inputs =
                if self.is_top_level(ir, dim.source(ir)) { Some(ValueList::new()) } else { size_inputs(ir, dim) };
            return inputs.map_or(Ok(Role::Neither), |inputs| Err(Dependence { inputs, floor: Role::Symbol }));
        }
        if op.interface::<ReadsSize>(ir).is_some() {
            return Ok(if self.is_top_level(ir, op.operand(ir, 0)) { Role::Symbol } else { Role::Neither });
        }
        if op.is::<ApplyOp>(ir) || op.is::<DelinearizeIndexOp>(ir) || op.is::<LinearizeIndexOp>(ir) {
            return Err(Dependence { inputs: op.operands(ir).collect(), floor: Role::Dim });
        }
        if op.is_pure(ir) {
            return Err(Dependence { inputs: op.operands(ir).collect(), floor: Role::Symbol });
        }
        Ok(Role::Neither)
    }

    /// Searches depth first with a stack of its own. A value counts as `Neither` while it is open, which ends cycles.
    fn search(self, ir: &Body, root: Value, Known(known): &mut Known, mut budget: usize) -> Role {
        let mut stack: SmallVec<[(Value, Option<Dependence>); 4]> = smallvec::smallvec![(root, None)];
        while let Some((value, open)) = stack.pop() {
            let role = match open {
                Some(Dependence { inputs, floor }) => {
                    let least = inputs.iter().map(|&input| known[&(self.scope, input)]).min().unwrap_or(Role::Symbol);
                    if least >= floor { least } else { Role::Neither }
                }
                None if known.contains_key(&(self.scope, value)) => continue,
                None if budget == 0 => return Role::Neither,
                None => self.direct(ir, value).unwrap_or_else(|dependence| {
                    let inputs = dependence.inputs.clone();
                    budget -= 1;
                    stack.push((value, Some(dependence)));
                    stack.extend(inputs.into_iter().map(|input| (input, None)));
                    Role::Neither
                }),
            };
            known.insert((self.scope, value), role);
        }
        known[&(self.scope, root)]
    }
}
