//! `--convert-elementwise-to-linalg`.

use smallvec::smallvec;
use tessir_engine::arena::{TypeList, ValueList};
use tessir_engine::math::AffineMap;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{self, GenericOp, IteratorType, MapAttrs, YieldOp, identity_map};
use tessir_tensor_dialects::tensor::{self, EmptyOp};

/// `--convert-elementwise-to-linalg`.
pub static CONVERT_ELEMENTWISE_TO_LINALG: PassDef =
    PassDef::per_body("convert-elementwise-to-linalg", "Turn elementwise ops on tensors into linalg.generic", run)
        .builds(&[&linalg::DIALECT]);

fn run(pass: &mut BodyContext<'_>) -> Result {
    let cx = pass.cx();
    let ir = &mut *pass.ir;
    let ops: Vec<Op> = ir.walk().filter(|&op| is_elementwise_on_tensors(ir, op)).collect();
    for op in ops {
        elementwise_to_generic(&mut Builder::before(cx, ir, op), op);
    }
    Ok(())
}

/// Whether `op` is [elementwise](Traits::ELEMENTWISE), and takes ranked tensors and otherwise only scalars.
pub fn is_elementwise_on_tensors(ir: &Body, op: Op) -> bool {
    let is_ranked = |ty: Type| ty.as_tensor(ir).is_some();
    op.has(ir, Traits::ELEMENTWISE)
        && op.operands(ir).types().any(is_ranked)
        && op.operands(ir).types().all(|ty| is_ranked(ty) || ty.is_number() || ty.as_complex(ir).is_some())
        && !op.results(ir).is_empty()
        && op.results(ir).types().all(is_ranked)
}

/// Moves `op`, which [is elementwise on tensors](is_elementwise_on_tensors), into a new generic op that replaces it.
pub fn elementwise_to_generic(b: &mut Builder<'_>, op: Op) -> GenericOp {
    let inputs = op.operands(b).to_list();
    let types: TypeList = op.results(b).type_list();
    let shaped = *inputs.iter().find(|input| input.ty(b).is_tensor(b)).expect("an operand is a tensor");
    let rank = tensor::shape_of(b, shaped).len();
    let init = |&ty: &Type| {
        inputs.iter().copied().find(|input| input.ty(b) == ty).unwrap_or_else(|| {
            let sizes = tensor::mixed_sizes(b, shaped);
            let empty = EmptyOp::with_sizes(b, &sizes, ty);
            tensor::cast_to(b, empty, ty)
        })
    };
    let inits: ValueList = types.iter().map(init).collect();
    let map = |operand: &Value| match operand.ty(b).is_tensor(b) {
        true => identity_map(b, rank),
        false => Attr::affine_map(b, &AffineMap::new(rank as u32, 0, [])),
    };
    let maps: MapAttrs = inputs.iter().chain(&inits).map(map).collect();
    let generic = GenericOp::build(b, &types, &inputs, &inits, &maps, smallvec![IteratorType::Parallel; rank]);
    generic.build_body_region(b, |b, elements| {
        let results = op.results(b).to_list();
        for (position, &result) in results.iter().enumerate() {
            let whole = generic.result_at(b, position);
            b.replace_uses(result, whole);
            let element = types[position].element_or_self(b);
            b.set_type(result, element);
        }
        let end = b.position;
        b.move_op(op, end);
        b.set_operands(op, &elements[..inputs.len()]);
        YieldOp::build(b, &results);
    });
    generic
}
