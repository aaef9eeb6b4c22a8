//! Structured ops work on memrefs as they do on tensors.

use tessir_core_dialects::promises::Bufferizes;
use tessir_engine::arena::ValueList;
use tessir_engine::registry::ExtensionError;
use tessir_engine::registry::world::{Attachment, InMut, Query};
use tessir_engine::{Body, Builder, Changes, Op, OpKind, Value};
use tessir_tensor_dialects::linalg::*;

use crate::bufferize::interface::tied_results;
use crate::bufferize::{Behaviour, Bufferizable};

const STRUCTURED: Bufferizable = Bufferizable { describe, is_elementwise, ..Bufferizable::DESTINATION_STYLE };

const SOFTMAX: Bufferizable = Bufferizable {
    describe: |op, does| does.overwrites(SoftmaxOp::OUTPUT, op.result_at(does, 0)),
    ..Bufferizable::DESTINATION_STYLE
};

pub(super) fn attach(InMut(changes): InMut<Changes>, attachments: Query<&Attachment>) -> Result<(), ExtensionError> {
    let structured = attachments.iter().filter(|attachment| attachment.get::<Structured>().is_some());
    changes.attach_all(structured.map(Attachment::subject), STRUCTURED);
    changes.attach(SoftmaxOp::DEF, SOFTMAX).attach(&DIALECT, Bufferizes);
    Ok(())
}

fn describe(op: Op, does: &mut Behaviour<'_>) {
    let ir = does.ir;
    let op = LinalgOp::wrap(op);
    for input in (0..op.num_inputs(ir)).filter(|&input| !op.payload_uses(ir, input)) {
        does.ignores_contents(input);
    }
    for (init, result) in tied_results(ir, *op) {
        if op.depends_on_init(ir, init) {
            does.updates(init, result);
        } else {
            does.overwrites(init, result);
        }
    }
}

/// Both operands are indexed alike, and no two iterations meet the same element.
fn is_elementwise(ir: &Body, op: Op, read: usize, written: usize) -> bool {
    let maps = LinalgOp::wrap(op).maps(ir);
    maps[read] == maps[written] && maps[read].is_permutation()
}

/// Sets all elements of `buffer` to `value`.
pub(super) fn fill(b: &mut Builder<'_>, buffer: Value, value: Value) {
    if value.ty(b).is_number() {
        FillOp::with_body(b, value, buffer);
    } else {
        set_each_element(b, buffer, |_, _| value);
    }
}

/// Sets each element of `buffer` to what `element` builds from its indices.
pub(super) fn set_each_element(
    b: &mut Builder<'_>,
    buffer: Value,
    element: impl FnOnce(&mut Builder<'_>, &[Value]) -> Value,
) {
    let rank = shape_of(b, buffer).len();
    MapOp::build(b, &[], &[], buffer).build_body_region(b, |b, _| {
        let indices: ValueList = (0..rank).map(|dim| IndexOp::emit(b, dim as i64)).collect();
        let value = element(b, &indices);
        YieldOp::build(b, &[value]);
        for index in indices.into_iter().filter_map(|index| index.defining_op(b)).collect::<Vec<_>>() {
            if index.is_unused(b) {
                b.erase(index);
            }
        }
    });
}
