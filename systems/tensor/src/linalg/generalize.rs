//! From named ops to more general ones: `linalg.elementwise` and `linalg.generic`.

use std::sync::LazyLock;

use tessir_engine::rewrite::Greedy;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{
    ElementwiseKind, ElementwiseOp, GenericOp, IteratorArray, LinalgOp, Named, Payload,
};

/// `--linalg-generalize-named-ops`.
pub static LINALG_GENERALIZE_NAMED_OPS: PassDef =
    PassDef::per_body("linalg-generalize-named-ops", "Turn structured ops into linalg.generic", |pass| {
        static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| super::patterns_of(&[add_generalization]));
        Greedy::new(&PATTERNS).run(pass.cx(), pass.ir);
        Ok(())
    });

/// Adds the pattern that applies [`generalize`] to every structured op.
pub fn add_generalization(patterns: &mut Patterns) {
    patterns.add_for_any(1, |op, b| {
        let op = LinalgOp::of(b, op).filter(|op| !op.is::<GenericOp>(b))?;
        generalize(b, op);
        Some(())
    });
}

fn segment_sizes(ir: &Body, op: LinalgOp) -> Attr {
    Attr::i32_array(ir, &[op.num_inputs(ir) as i32, op.inits(ir).len() as i32])
}

/// Makes `op` a generic op in place, with the same maps and body.
pub fn generalize(ir: &mut Body, op: LinalgOp) -> GenericOp {
    if let Some(generic) = op.cast(ir) {
        return generic;
    }
    let maps = Attr::array(ir, &op.map_attrs(ir));
    let iterators = IteratorArray::make(ir, op.iterator_types(ir));
    let sizes = segment_sizes(ir, op);
    ir.morph(*op, GenericOp::DEF, &[Some(maps), Some(iterators), None, None, Some(sizes)]);
    ir.set_attr_dict(*op, None);
    GenericOp::wrap(*op)
}

/// Makes a named op that applies one function, such as `linalg.add`, a `linalg.elementwise` in place.
pub fn to_elementwise(ir: &mut Body, op: Op) -> Option<ElementwiseOp> {
    let Payload::Function(kind) = op.interface::<Named>(ir)?.payload else { return None };
    let op = LinalgOp::wrap(op);
    let maps = Attr::array(ir, &op.map_attrs(ir));
    let props = [maps, ElementwiseKind::make(ir, kind), segment_sizes(ir, op)].map(Some);
    ir.morph(*op, ElementwiseOp::DEF, &props);
    ir.set_attr_dict(*op, None);
    Some(ElementwiseOp::wrap(*op))
}
