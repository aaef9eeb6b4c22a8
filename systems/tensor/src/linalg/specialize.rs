//! From generic ops to the named ops that they are equal to.

use std::sync::LazyLock;

use smallvec::SmallVec;
use tessir_core_dialects::mixed::StaticList;
use tessir_engine::math::{AffineBinaryOp, AffineExpr, AffineMap, ApInt};
use tessir_engine::rewrite::Greedy;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{self, *};
use tessir_tensor_dialects::tensor::EmptyOp;

use super::Parts;
use super::recognize::{Recognizer, product_cast};

/// `--linalg-specialize-generic-ops`.
pub static LINALG_SPECIALIZE_GENERIC_OPS: PassDef =
    PassDef::per_body("linalg-specialize-generic-ops", "Turn generic ops into the named ops that they equal", |pass| {
        static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
            let mut patterns = Patterns::new();
            patterns.add(specialize).add(split_off_permutations);
            patterns
        });
        Greedy::new(&PATTERNS).run(pass.cx(), pass.ir);
        Ok(())
    })
    .builds(&[&linalg::DIALECT]);

/// Replaces `op` by a copy, a fill, a broadcast, a transpose, an `exp`, an arithmetic op on floats, a matrix product, a
/// convolution or a pooling, if it is one.
pub fn specialize(op: GenericOp, b: &mut Builder<'_>) -> Option<()> {
    to_named(b, op).map(drop)
}

/// As [`specialize`], and returns the new op.
pub fn to_named(b: &mut Builder<'_>, op: GenericOp) -> Option<Op> {
    let op = LinalgOp::wrap(op);
    (op.inits(b).len() == 1).then_some(())?;
    let named = match op.is_all_parallel(b) {
        true => as_move(b, op).or_else(|| as_function(b, op)),
        false => as_matmul(b, op).or_else(|| as_convolution(b, op)),
    }?;
    b.replace_op_with(*op, named);
    Some(named)
}

fn dims_of(map: &AffineMap) -> StaticList {
    map.results().iter().filter_map(|index| index.as_dim().map(i64::from)).collect()
}

fn build_like(b: &mut Builder<'_>, op: LinalgOp, def: &'static OpDef, props: &[Option<Attr>]) -> Option<Op> {
    let operands = op.operands(b).to_list();
    let (&output, inputs) = operands.split_last()?;
    build_named(b, def, inputs, output, props).ok()
}

/// For an op whose body only yields.
fn as_move(b: &mut Builder<'_>, op: LinalgOp) -> Option<Op> {
    let end = op.yield_op(b);
    (op.payload(b).first(b) == Some(*end)).then_some(())?;
    let value = end.operand(b, 0);
    let init = op.inits(b).at(0);
    let maps = op.maps_in(b.cx(), b);
    let output = *maps.last().filter(|map| map.is_permutation())?;
    if value.owner_block(b) != Some(op.payload(b)) {
        return Some(*FillOp::with_body(b, value, init));
    }
    (op.num_inputs(b) == 1 && value == op.element(b, 0)).then_some(())?;
    let input = op.operand(b, 0);
    if input.ty(b) == value.ty(b) {
        return Some(*FillOp::with_body(b, input, init));
    }
    maps[0].is_projected_permutation(false).then_some(())?;
    // For each dimension of the input, that of the output.
    let dims = dims_of(&maps[0].compose(&output.inverse_permutation()?)?);
    let shape = shape_of(b, init);
    let is_whole = dims.len() == shape.len();
    if is_whole && dims.is_sorted() {
        return build_like(b, op, CopyOp::DEF, &[]);
    }
    dims.iter().map(|&dim| &shape[dim as usize]).eq(shape_of(b, input)).then_some(())?;
    if is_whole {
        return Some(*TransposeOp::with_body(b, input, init, &inverse(&dims)));
    }
    let added: StaticList = (0..shape.len() as i64).filter(|dim| dims.binary_search(dim).is_err()).collect();
    dims.is_sorted().then(|| *BroadcastOp::with_body(b, input, init, &added))
}

fn as_function(b: &mut Builder<'_>, op: LinalgOp) -> Option<Op> {
    let is_pointwise = op.num_loops(b) > 0 && op.maps(b).iter().all(|map| map.is_identity());
    let applied = op.yield_op(b).operand(b, 0).defining_op(b).filter(|applied| applied.parent(b) == Some(*op))?;
    (is_pointwise && applied.next(b) == Some(*op.yield_op(b)) && applied.prev(b).is_none()).then_some(())?;
    let is_element = |value: Value| value.owner_block(b) == Some(op.payload(b)) && value.position(b) < op.num_inputs(b);
    (applied.result_at(b, 0).ty(b).is_float() && applied.operands(b).all(is_element)).then_some(())?;
    let def = [ExpOp::DEF, AddOp::DEF, SubOp::DEF, MulOp::DEF, DivOp::DEF].into_iter().find(|&def| {
        let payload = b.view().interface::<Named>(def).map(|named| named.payload);
        payload.is_some_and(|payload| Recognizer::matches(b, op, payload, TypeFn::CastSigned))
    })?;
    let inputs: SmallVec<[Value; 2]> = applied.operands(b).map(|element| op.operand(b, element.position(b))).collect();
    let init = op.inits(b).at(0);
    build_named(b, def, &inputs, init, &[]).ok()
}

/// The maps of `op` for loops in the order batch, row, column, sum, if it is a matrix product with one batch dimension
/// at most, whose operands may be transposed.
pub(super) fn matmul_maps(ir: &Body, op: LinalgOp) -> Option<[StaticList; 3]> {
    let maps = op.maps(ir);
    let &[lhs, rhs, output] = &maps[..] else { return None };
    let count = op.num_loops(ir);
    let is_matrix = |map: &&AffineMap| map.is_projected_permutation(false) && map.num_results() + 1 == count;
    ((3..=4).contains(&count) && maps.iter().all(is_matrix)).then_some(())?;
    let mut order = dims_of(output);
    order.extend((0..count as i64).find(|dim| !order.contains(dim)));
    let kinds = op.iterator_types(ir);
    (kinds[order[count - 1] as usize] == IteratorType::Reduction).then_some(())?;
    let renamed = inverse(&order);
    let dims =
        [lhs, rhs, output].map(|map| dims_of(map).iter().map(|&dim| renamed[dim as usize]).collect::<StaticList>());
    let [row, column, sum] = [3, 2, 1].map(|from_end| count as i64 - from_end);
    let has = |dims: &[i64], own: i64| (count == 3 || dims[0] == 0) && dims.contains(&own) && dims.contains(&sum);
    (has(&dims[0], row) && has(&dims[1], column)).then_some(dims)
}

fn as_matmul(b: &mut Builder<'_>, op: LinalgOp) -> Option<Op> {
    let dims = matmul_maps(b, op)?;
    let cast = product_cast(b, op)?;
    let count = op.num_loops(b) as u32;
    let maps = dims.map(|dims| Attr::affine_map(b, &AffineMap::projection(count, dims.iter().map(|&dim| dim as u32))));
    let props = [Some(Attr::array(b, &maps)), (cast != TypeFn::CastSigned).then(|| TypeFn::make(b, cast))];
    build_like(b, op, if count == 3 { MatmulOp::DEF } else { BatchMatmulOp::DEF }, &props)
}

/// The factors of an index `a * d0 + b * d1`, the earlier loop first.
fn window_factors(index: &AffineExpr) -> Option<[i64; 2]> {
    let term = |term: &AffineExpr| match term.as_binary_with_constant(AffineBinaryOp::Mul) {
        Some((dim, factor)) => Some((dim.as_dim()?, factor)),
        None => Some((term.as_dim()?, 1)),
    };
    let (first, second) = index.as_binary(AffineBinaryOp::Add)?;
    let mut terms = [term(first)?, term(second)?];
    terms.sort_unstable();
    Some(terms.map(|term| term.1))
}

fn as_convolution(b: &mut Builder<'_>, op: LinalgOp) -> Option<Op> {
    let maps: SmallVec<[AffineMap; 5]> = op.maps(b).iter().map(|map| map.simplify()).collect();
    let windows: SmallVec<[[i64; 2]; 3]> = maps[0].results().iter().filter_map(window_factors).collect();
    (!windows.is_empty()).then_some(())?;
    let [strides, dilations] = [0, 1].map(|which| windows.iter().map(|window| window[which]).collect::<StaticList>());
    let iterators = op.iterator_types(b);
    let is_strided = |def: &OpDef| def.prop_slot(b"strides").is_some();
    let def = structured_ops().find(|&def| {
        let Some(&Named { indexing: Indexing::Fixed(einsum), payload }) = b.view().interface(def) else { return false };
        let is_unsigned = matches!(payload, Payload::Pool(ElementwiseKind::MaxUnsigned | ElementwiseKind::MinUnsigned));
        einsum.iterator_types() == iterators
            && (is_strided(def) || windows.iter().all(|&window| window == [1, 1]))
            && einsum.maps(&strides, &dilations)[..] == maps[..]
            && Recognizer::matches(b, op, payload, if is_unsigned { TypeFn::CastUnsigned } else { TypeFn::CastSigned })
    })?;
    let ty = Type::tensor(b, &[windows.len() as i64], Type::I64);
    let dense =
        |list: StaticList| Some(Attr::dense_ints(b, ty, list.iter().map(|&factor| ApInt::from_i64(64, factor))));
    let props = [strides, dilations].map(dense);
    build_like(b, op, def, if is_strided(def) { &props } else { &[] })
}

/// Gives an elementwise op on static tensors identity maps, with a transpose and a broadcast for each input.
pub fn split_off_permutations(op: GenericOp, b: &mut Builder<'_>) -> Option<()> {
    let op = LinalgOp::wrap(op);
    let is_static = |ty: Type| ty.as_tensor(b).is_some_and(|tensor| !tensor.shape.contains(&DYNAMIC));
    (op.operands(b).len() > 2 && op.is_all_parallel(b) && op.operands(b).types().all(is_static)).then_some(())?;
    let mut parts = Parts::of(b, op);
    let is_splittable = parts.operands().all(|operand| operand.map.is_projected_permutation(false))
        && parts.inputs.iter().any(|input| !input.map.is_identity());
    is_splittable.then_some(())?;
    let ranges = op.static_ranges(b);
    for input in &mut parts.inputs {
        let element = input.value.ty(b).element_or_self(b);
        let empty = |b: &mut Builder<'_>, shape: &[i64]| EmptyOp::emit(b, Type::tensor(b, shape, element), &[]);
        let dims = dims_of(&input.map);
        if !dims.is_sorted() {
            let mut permutation: StaticList = (0..dims.len() as i64).collect();
            permutation.sort_unstable_by_key(|&own| dims[own as usize]);
            let shape: StaticList = permutation.iter().map(|&own| shape_of(b, input.value)[own as usize]).collect();
            let init = empty(b, &shape);
            input.value = TransposeOp::with_body(b, input.value, init, &permutation).result_at(b, 0);
        }
        if dims.len() < ranges.len() {
            let mut own = shape_of(b, input.value).iter().copied();
            let size = |dim: i64| if dims.contains(&dim) { own.next() } else { Some(ranges[dim as usize]) };
            let shape: StaticList = (0..ranges.len() as i64).filter_map(size).collect();
            let added: StaticList = (0..ranges.len() as i64).filter(|dim| !dims.contains(dim)).collect();
            let init = empty(b, &shape);
            input.value = BroadcastOp::with_body(b, input.value, init, &added).result_at(b, 0);
        }
        input.map = AffineMap::identity(ranges.len() as u32);
    }
    let new = parts.build_from(b, op);
    b.replace_op_with(*op, *new);
    Some(())
}
