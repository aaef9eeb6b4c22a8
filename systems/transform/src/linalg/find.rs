//! `transform.structured.match`.

use tessir_engine::def::prop::Array;
use tessir_engine::interfaces::Loop;
use tessir_engine::interned::NamedAttr;
use tessir_engine::{enumeration, property};
use tessir_tensor_dialects::linalg::LinalgOp;
use tessir_tensor_systems::tiling::Tileable;
use tessir_transform_dialects::transform::Dict;

use crate::prelude::*;

enumeration! {
    /// An interface that an op can be asked to have.
    pub enum Wanted as Type::I32 {
        Structured = 0 "LinalgOp", Tileable = 1 "TilingInterface", Loop = 2 "LoopLikeInterface",
    }
}

/// A property that is an array of types.
pub enum Types {}

property!(Types => &'a [Attr], "an array of types",
    |cx, attr| Array::get(cx, attr).filter(|items| items.iter().all(|item| item.as_type().is_some())), Attr::array);

ops! { DIALECT = "transform";
    /// Lists the ops inside its target, and that op itself, which meet all its conditions.
    "structured.match" MatchOp(target: OP_HANDLE) {
        names "ops"?: Strings, wanted "interface"?: Wanted, op_attrs?: Dict, filter_result_type?: Type,
        filter_operand_types?: Types,
    } -> (found: OP_HANDLE)
        "(`ops` `{` $names^ `}`)? (`interface` `{` $wanted^ `}`)? (`attributes` $op_attrs^)? \
         (`filter_result_type` `=` $filter_result_type^)? (`filter_operand_types` `=` $filter_operand_types^)? \
         `in` $target attr-dict `:` functional-type($target, results)",
        effects = [Read], implements = [apply!(find)];
}

fn find(op: MatchOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let names: Option<Vec<_>> = op
        .names(script)
        .map(|names| names.iter().filter_map(|name| Some(name.as_string(script)?.text(script))).collect());
    let accepts = |&address: &Address| {
        t.get(address).is_ok_and(|(ir, candidate)| {
            names.as_ref().is_none_or(|names| names.contains(&candidate.name(ir)))
                && meets_conditions(op, script, ir, candidate)
        })
    };
    let found: Vec<Address> = t.walk(t.single_op(op.target(script))?)?.into_iter().filter(accepts).collect();
    t.set(op.found(script), found);
    Ok(())
}

fn meets_conditions(op: MatchOp, script: &Body, ir: &Body, candidate: Op) -> bool {
    let has_interface = |wanted| match wanted {
        Wanted::Structured => LinalgOp::of(ir, candidate).is_some(),
        Wanted::Tileable => candidate.interface::<Tileable>(ir).is_some(),
        _ => candidate.interface::<Loop>(ir).is_some(),
    };
    let has_attr = |entry: &NamedAttr| candidate.attr(ir, &entry.name.text(script)) == Some(entry.value);
    let operands = || candidate.operands(ir).types().map(Attr::from);
    // One type stands for all operands.
    let has_operands = |types: &[Attr]| match *types {
        [only] => operands().all(|ty| ty == only),
        _ => operands().eq(types.iter().copied()),
    };
    op.wanted(script).is_none_or(has_interface)
        && op.op_attrs(script).unwrap_or_default().iter().all(has_attr)
        && op.filter_result_type(script).is_none_or(|ty| candidate.results(ir).types().eq([ty]))
        && op.filter_operand_types(script).is_none_or(has_operands)
}
