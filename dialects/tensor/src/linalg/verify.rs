//! The verifiers of structured ops and of the ops inside them.

use smallvec::SmallVec;
use tessir_core_dialects::mixed::StaticList;
use tessir_engine::interfaces::AttrSite;
use tessir_engine::interned::NamedAttr;
use tessir_engine::math::{AffineMap, AffineVar};
use tessir_engine::*;

use super::named::MEMOIZED_MAPS;
use super::ops::marked;
use super::structured::{element_type, loop_sources};
use super::{
    BroadcastOp, IndexOp, Indexing, LinalgOp, MapOp, Named, Payload, ReduceOp, TransposeOp, YieldOp, shape_of,
    verify_contraction,
};

/// Returns the error of `$op` with a formatted message, unless `$holds`.
macro_rules! require {
    ($ir:expr, $op:expr, $holds:expr, $($message:tt)*) => {
        if !$holds {
            return Err($op.error($ir, format_args!($($message)*)));
        }
    };
}
pub(super) use require;

/// A shape as a type writes it, in brackets.
pub(super) fn shown(shape: &[i64]) -> String {
    let size = |&size: &i64| if size == DYNAMIC { "?".to_owned() } else { size.to_string() };
    format!("[{}]", shape.iter().map(size).collect::<Vec<_>>().join(", "))
}

/// Whether `dims` are different dimensions of a shape of this rank.
pub(super) fn are_distinct_dims(rank: usize, dims: &[i64]) -> bool {
    marked(rank, dims).iter().filter(|&&is_marked| is_marked).count() == dims.len()
}

pub(super) fn arity(needed: usize, inputs: usize, outputs: usize) -> Result<(), String> {
    if inputs == needed && outputs == 1 {
        return Ok(());
    }
    Err(format!("needs {needed} inputs and 1 output, but has {inputs} and {outputs}"))
}

pub fn attribute(op: Op, site: AttrSite, entry: NamedAttr, ir: &Scope<'_>) -> Result {
    let is_known = site != AttrSite::Op || entry.name.is(ir, MEMOIZED_MAPS);
    require!(ir, op, is_known, "has the attribute '{}', which `linalg` does not define", entry.name.text(ir));
    Ok(())
}

/// Checks that `op` has a result for each of `inits` that is a tensor, of its type.
pub(super) fn results_match(ir: &Body, op: Op, inits: impl Iterator<Item = Type> + Clone) -> Result {
    let are_shaped = inits.clone().all(|ty| ty.is_tensor(ir) || ty.is_memref(ir));
    require!(ir, op, are_shaped, "needs its outputs to be tensors or memrefs");
    let tensors = inits.filter(|ty| ty.is_tensor(ir));
    let [needed, found] = [tensors.clone().count(), op.results(ir).len()];
    require!(ir, op, needed == found, "needs a result for each of its {needed} tensor outputs, but has {found}");
    for (position, (init, result)) in tensors.zip(op.results(ir).types()).enumerate() {
        let [init_type, result_type] = [init, result].map(|ty| ty.display(ir));
        require!(ir, op, init == result, "needs result #{position} to be {init_type} as its output, not {result_type}");
    }
    Ok(())
}

pub fn structured(op: Op, ir: &Scope<'_>) -> Result {
    let op = LinalgOp::wrap(op);
    results_match(ir, *op, op.inits(ir).map(|init| init.ty(ir)))?;
    require!(ir, op, op.is_on_tensors(ir) != op.is_on_buffers(ir), "needs either tensors or memrefs as operands");
    let maps = op.maps(ir);
    let count = op.operands(ir).len();
    require!(ir, op, maps.len() == count, "needs a map for each of its {count} operands, but has {}", maps.len());
    let num_loops = op.num_loops(ir);
    let mut shapes = SmallVec::<[&[i64]; 8]>::new();
    for (position, (map, operand)) in maps.iter().zip(op.operands(ir)).enumerate() {
        let ty = operand.ty(ir);
        require!(ir, op, ty.shape(ir).is_some() || ty.element(ir).is_none(), "needs operand #{position} to be ranked");
        require!(ir, op, map.num_symbols() == 0, "cannot have symbols in indexing map #{position}");
        let dims = map.num_dims() as usize;
        require!(ir, op, dims == num_loops, "has {num_loops} loops, but indexing map #{position} takes {dims}");
        let shape = shape_of(ir, operand);
        let [rank, indices] = [shape.len(), map.num_results()];
        require!(
            ir,
            op,
            rank == indices,
            "has operand #{position} of rank {rank}, but its map gives {indices} indices"
        );
        shapes.push(shape);
    }
    check_sizes(&maps, &shapes).map_err(|fault| op.error(ir, fault))
}

/// Checks that each loop has a bound, and that where all are static the loops stay inside each operand.
///
/// # Errors
/// What is wrong, in words that follow an op's name.
pub fn check_sizes(maps: &[&AffineMap], shapes: &[&[i64]]) -> Result<(), String> {
    let mut last = StaticList::new();
    for (position, source) in loop_sources(maps).into_iter().enumerate() {
        let (operand, dim) = source.ok_or_else(|| format!("needs some map to have `d{position}` alone as an index"))?;
        last.push(shapes[operand][dim]);
    }
    if last.contains(&DYNAMIC) {
        return Ok(());
    }
    last.iter_mut().for_each(|size| *size -= 1);
    for (operand, (map, shape)) in maps.iter().zip(shapes).enumerate() {
        for (dim, (index, &size)) in map.results().iter().zip(*shape).enumerate().filter(|entry| *entry.1.1 > 0) {
            if let Some(position) = index.as_dim() {
                let count = last[position as usize] + 1;
                if count != size {
                    return Err(format!("needs dimension {dim} of operand #{operand} to be {count}, but it is {size}"));
                }
                continue;
            }
            let at_first = index.evaluate(&|_| Some(0));
            let at_last =
                index.evaluate(&|var| if let AffineVar::Dim(dim) = var { Some(last[dim as usize]) } else { None });
            for reached in [at_first, at_last] {
                if !reached.is_some_and(|reached| (0..size).contains(&reached)) {
                    let reached = reached.map_or("no defined index".to_owned(), |index| format!("index {index}"));
                    return Err(format!("reaches {reached} in dimension {dim} of operand #{operand}, of size {size}"));
                }
            }
        }
    }
    Ok(())
}

pub fn named(op: Op, ir: &Scope<'_>) -> Result {
    let named = Named::of(ir, op);
    let needed = named.payload.num_inputs(ir, op.props(ir)).unwrap_or_default();
    let [inputs, outputs] = [0, 1].map(|group| op.operand_range(ir, group).len());
    arity(needed, inputs, outputs).map_err(|fault| op.error(ir, fault))?;
    if named.payload == Payload::Input {
        let ty = op.operand(ir, 0).ty(ir);
        require!(ir, op, element_type(ir, ty) == ty, "needs a scalar to fill with, not {}", ty.display(ir));
    }
    let Indexing::Fixed(einsum) = named.indexing else { return Ok(()) };
    let def = op.def(ir);
    for (prop, value) in def.props.iter().zip(op.props(ir)).rev().skip(1) {
        let count = einsum.num_windows() as i64;
        let ty = value.map(|value| value.as_dense(ir).map(|dense| dense.ty));
        let fits = |ty: Type| ty.shape(ir) == Some(&[count]) && ty.element(ir) == Some(Type::I64);
        require!(ir, op, ty.is_none_or(|ty| ty.is_some_and(fits)), "needs `{}` to be {count} dense i64", prop.name);
    }
    let memo = named.memo(ir, def, op.props(ir));
    let is_right = op.attrs(ir).iter().all(|&own| memo.is_none_or(|memo| memo.name != own.name || memo == own));
    require!(ir, op, is_right, "has other maps in '{MEMOIZED_MAPS}' than its definition gives; remove the attribute");
    Ok(())
}

pub fn named_body(op: Op, ir: &Scope<'_>) -> Result {
    let args = op.region(ir, 0).args(ir);
    let fits = args.types().eq(op.operands(ir).types().map(|ty| element_type(ir, ty)));
    require!(ir, op, fits, "needs its block to take an element of each operand");
    structured(op, ir)?;
    verify_contraction::verify(ir, LinalgOp::wrap(op), Named::of(ir, op))
}

pub fn map(op: MapOp, ir: &Scope<'_>) -> Result {
    let shape = shape_of(ir, op.init(ir));
    for (position, own) in op.inputs(ir).map(|input| shape_of(ir, input)).enumerate() {
        require!(ir, op, own == shape, "needs input #{position} to be of shape {}, not {}", shown(shape), shown(own));
    }
    Ok(())
}

/// Checks that the operand `narrow` has the shape of `wide` without `dimensions`.
fn lacks_dimensions(ir: &Body, op: Op, wide: usize, narrow: usize, dimensions: &[i64]) -> Result {
    let [shape, found] = [wide, narrow].map(|position| shape_of(ir, op.operand(ir, position)));
    let rank = shape.len();
    require!(ir, op, are_distinct_dims(rank, dimensions), "needs different `dimensions` below the rank {rank}");
    let kept = shape.iter().zip(marked(rank, dimensions)).filter(|entry| !entry.1);
    let needed: StaticList = kept.map(|entry| *entry.0).collect();
    require!(ir, op, *needed == *found, "needs operand #{narrow} of shape {}, not {}", shown(&needed), shown(found));
    Ok(())
}

pub fn reduce(op: ReduceOp, ir: &Scope<'_>) -> Result {
    let count = op.inputs(ir).len();
    require!(ir, op, count > 0, "needs an input");
    require!(ir, op, op.dimensions(ir).is_sorted(), "needs its `dimensions` in rising order");
    for (group, values) in [("inputs", op.inputs(ir)), ("outputs", op.inits(ir))] {
        let shape = shape_of(ir, values.at(0));
        require!(ir, op, values.clone().all(|value| shape_of(ir, value) == shape), "needs {group} of one shape");
    }
    lacks_dimensions(ir, *op, 0, count, op.dimensions(ir))
}

pub fn broadcast(op: BroadcastOp, ir: &Scope<'_>) -> Result {
    lacks_dimensions(ir, *op, 1, 0, op.dimensions(ir))
}

pub fn transpose(op: TransposeOp, ir: &Scope<'_>) -> Result {
    let [input, init] = [op.input(ir), op.init(ir)].map(|operand| shape_of(ir, operand));
    let permutation = op.permutation(ir);
    let rank = input.len();
    let is_permutation = permutation.len() == rank && are_distinct_dims(rank, permutation);
    require!(ir, op, is_permutation, "needs a permutation of the {rank} dimensions of its input");
    let needed: StaticList = permutation.iter().map(|&dim| input[dim as usize]).collect();
    require!(ir, op, *needed == *init, "needs an output of shape {}, not {}", shown(&needed), shown(init));
    Ok(())
}

fn structured_parent(ir: &Body, op: Op) -> Result<LinalgOp> {
    let parent = op.parent(ir).and_then(|parent| LinalgOp::of(ir, parent));
    parent.ok_or_else(|| op.error(ir, "must be directly inside a structured op, such as 'linalg.generic'"))
}

pub fn yield_op(op: YieldOp, ir: &Scope<'_>) -> Result {
    let inits = structured_parent(ir, *op)?.inits(ir);
    let values = op.values(ir);
    let [needed, found] = [inits.len(), values.len()];
    require!(ir, op, needed == found, "needs a value for each of the {needed} outputs around it, but has {found}");
    for (position, (found, init)) in values.types().zip(inits.types()).enumerate() {
        let needed = element_type(ir, init);
        require!(
            ir,
            op,
            needed == found,
            "needs value #{position} to be {}, not {}",
            needed.display(ir),
            found.display(ir)
        );
    }
    Ok(())
}

pub fn index(op: IndexOp, ir: &Scope<'_>) -> Result {
    let num_loops = structured_parent(ir, *op)?.num_loops(ir) as i64;
    let dim = op.dim(ir);
    require!(ir, op, (0..num_loops).contains(&dim), "names loop {dim}, but the op around it has {num_loops}");
    Ok(())
}
