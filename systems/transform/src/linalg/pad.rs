//! The ops that pad operands, and hoist pads.

use tessir_core_dialects::mixed::{self, DYNAMIC_INDEX_LIST};
use tessir_core_dialects::scf::ForOp;
use tessir_core_dialects::ub::PoisonAttr;
use tessir_engine::def::prop::Array;
use tessir_engine::{Property, text};
use tessir_tensor_dialects::linalg::LinalgOp;
use tessir_tensor_systems::schedule::{self, CopyBack, PadTarget, Padded, Padding};
use tessir_tensor_systems::tiling::Refusable;

use super::forms::verify_permutation;
use super::sizes::{SizeLists, verify_list};
use super::structured;
use crate::prelude::*;

pub(super) const MATERIALIZE: &str = "bufferization.materialize_in_destination";

ops! { DIALECT = "transform";
    /// Pads some loops of each structured op to the most iterations that they can have.
    "structured.pad" PadOp(target: OP_HANDLE, pad_to_multiple_of: [OP_HANDLE_OR_PARAM]) {
        padding_values: Array = &[][..], padding_dimensions: Integers = Vec::new(),
        static_pad_to_multiple_of?: I64Array = &[][..], nofold_flags: Integers = Vec::new(),
        transpose_paddings: Array = &[][..], copy_back_op: Ident = Ident::new(cx, MATERIALIZE),
        use_prescribed_tensor_shapes: Flag,
    } -> (padded: OP_HANDLE, pad: OP_HANDLE, copy: OP_HANDLE)
        "$target (`pad_to_multiple_of` custom<DynamicIndexList>($pad_to_multiple_of, $static_pad_to_multiple_of)^)? \
         (`use_prescribed_tensor_shapes` $use_prescribed_tensor_shapes^)? attr-dict `:` \
         functional-type(operands, results)",
        verify = verify_pad, effects = [Free(target), Write],
        names = declared_names, implements = [apply!(pad)];

    /// Pads the loops of each structured op to sizes, or to multiples of them.
    "structured.pad_tiling_interface" PadTilingInterfaceOp(target: OP_HANDLE, padding_sizes: [OP_HANDLE_OR_PARAM])
        {padding_values: Array = &[][..], static_padding_sizes?: I64Array = &[][..], pad_to_multiple_of: Flag}
        -> (padded: OP_HANDLE, pad: OP_HANDLE)
        "$target `to` (`padding_sizes` custom<DynamicIndexList>($padding_sizes, $static_padding_sizes)^)? \
         (`pad_to_multiple_of` $pad_to_multiple_of^)? attr-dict `:` functional-type(operands, results)",
        verify = verify_sizes, effects = [Free(target), Write],
        names = declared_names, implements = [apply!(pad_to_sizes)];

    /// Computes all results of each pad before some loops around it.
    "structured.hoist_pad" HoistPadOp(target: OP_HANDLE) {num_loops: i64, transpose: I64Array = &[][..]}
        -> (transformed: OP_HANDLE)
        "$target `by` $num_loops `loops` (`,` `transpose` `by` $transpose^)? attr-dict `:` \
         functional-type(operands, results)",
        verify = verify_hoist, effects = [Free(target), Write], implements = [apply!(hoist)];

    /// Builds the loops that `hoist_pad` would for one pad, and leaves that pad as it is.
    "structured.hoist_pad.build_packing_loop_nest" BuildPackingLoopNestOp(target: OP_HANDLE, outer: OP_HANDLE)
        {transpose: I64Array = &[][..]} -> (packing_loop: OP_HANDLE)
        "$target `above` $outer (`,` `transpose` `by` $transpose^)? attr-dict `:` functional-type(operands, results)",
        verify = verify_packing, effects = [Write], implements = [apply!(build_packing_loops)];
}

fn copy_back(op: PadOp, ir: &Body) -> Option<CopyBack> {
    let kinds = [(MATERIALIZE, CopyBack::Materialize), ("linalg.copy", CopyBack::Copy), ("none", CopyBack::Nothing)];
    kinds.into_iter().find(|(name, _)| op.copy_back_op(ir).is(ir, name)).map(|(_, kind)| kind)
}

fn verify_pad(op: PadOp, ir: &Scope<'_>) -> Result {
    let dims = op.padding_dimensions(ir);
    let multiples = op.static_pad_to_multiple_of(ir);
    verify_list(ir, *op, "multiples", multiples, op.pad_to_multiple_of(ir))?;
    for &order in op.transpose_paddings(ir) {
        verify_permutation(ir, *op, "transpose_paddings", &Integers::get(ir, order).unwrap_or(vec![-1]))?;
    }
    let fault = if op.nofold_flags(ir).iter().any(|flag| !(0..=1).contains(flag)) {
        "needs each of `nofold_flags` to be 0 or 1"
    } else if dims.iter().any(|&dim| dim < 0) {
        "cannot have a negative entry in `padding_dimensions`"
    } else if !multiples.is_empty() && multiples.len() != dims.len() {
        "needs a multiple for each of `padding_dimensions`"
    } else if copy_back(op, ir).is_none() {
        "needs `copy_back_op` to be \"bufferization.materialize_in_destination\", \"linalg.copy\" or \"none\""
    } else {
        return Ok(());
    };
    Err(op.error(ir, fault))
}

fn verify_sizes(op: PadTilingInterfaceOp, ir: &Scope<'_>) -> Result {
    verify_list(ir, *op, "sizes", op.static_padding_sizes(ir), op.padding_sizes(ir))
}

fn verify_hoist(op: HoistPadOp, ir: &Scope<'_>) -> Result {
    verify_permutation(ir, *op, "transpose", op.transpose(ir))
}

fn verify_packing(op: BuildPackingLoopNestOp, ir: &Scope<'_>) -> Result {
    verify_permutation(ir, *op, "transpose", op.transpose(ir))
}

/// The constant for each operand of `op` among `given`, in which a string is a number with no type.
fn padding_values(b: &Builder<'_>, op: LinalgOp, given: &[Attr]) -> Refusable<Vec<Attr>> {
    let read = |(&value, ty): (&Attr, Type)| {
        let parse = |text: Ident| text::parse_attr(b.cx(), &format!("{} : {}", text.text(b), ty.display(b))).ok();
        let fits = |value: &Attr| match value.as_array(b) {
            Some(parts) => {
                parts.len() == 2 && parts.iter().all(|part| part.ty(b).is_some() && part.ty(b) == ty.as_complex(b))
            }
            None => value.ty(b) == Some(ty) || PoisonAttr::is(b, *value),
        };
        let read = value.as_string(b).map_or(Some(value), parse).filter(fits);
        read.ok_or_else(|| format!("it needs a padding value of the type {}, not {}", ty.display(b), value.display(b)))
    };
    given.iter().zip(op.payload(b).args(b).types()).map(read).collect()
}

fn pad(op: PadOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let target = op.target(script);
    let multiples = SizeLists::new(t, target, op.static_pad_to_multiple_of(script), op.pad_to_multiple_of(script))?;
    multiples.each(t, target, op.results(script), |target, b, multiples| {
        let target = structured(b, target)?;
        let mut targets = vec![None; target.num_loops(b)];
        for (position, dim) in op.padding_dimensions(script).into_iter().enumerate() {
            let multiple = multiples.get(position).copied().unwrap_or(mixed::index(b, 1));
            if let Some(slot) = targets.get_mut(dim as usize) {
                *slot = Some(PadTarget::Bounded(multiple));
            }
        }
        let padding = Padding {
            targets,
            values: padding_values(b, target, op.padding_values(script))?,
            nofold: op.nofold_flags(script).into_iter().map(|flag| flag == 1).collect(),
            copy_back: copy_back(op, script).unwrap_or_default(),
        };
        let Padded { op, pads, copies } = schedule::pad(b, target, &padding)?;
        Ok([vec![*op], pads, copies])
    })
}

fn pad_to_sizes(op: PadTilingInterfaceOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let sizes = SizeLists::new(t, op.target(script), op.static_padding_sizes(script), op.padding_sizes(script))?;
    let kind = if op.pad_to_multiple_of(script) { PadTarget::MultipleOf } else { PadTarget::Exactly };
    sizes.each(t, op.target(script), op.results(script), |target, b, sizes| {
        let target = structured(b, target)?;
        let targets = sizes.into_iter().map(|size| (size.as_i64(b) != Some(0)).then(|| kind(size))).collect();
        let values = padding_values(b, target, op.padding_values(script))?;
        let padded = schedule::pad(b, target, &Padding { targets, values, ..Padding::default() })?;
        Ok([vec![*padded.op], padded.pads])
    })
}

fn hoist(op: HoistPadOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let count = usize::try_from(op.num_loops(script)).unwrap_or(0);
    t.each_of(op.target(script), op.results(script), |pad, b| schedule::hoist_pad(b, pad, count, op.transpose(script)))
}

fn build_packing_loops(op: BuildPackingLoopNestOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let outer = match (&t.ops(op.target(script))[..], &t.ops(op.outer(script))[..]) {
        (&[pad], &[outer]) if pad.body() == outer.body() => t.get(outer)?.1,
        _ => return Err(t.fail("needs one pad, and one loop around it")),
    };
    t.each_of(op.target(script), op.results(script), |pad, b| {
        let outer = outer.cast::<ForOp>(b).ok_or("the op around it is no 'scf.for'")?;
        schedule::build_packing_loops(b.cx(), b, pad, outer, op.transpose(script))
    })
}
