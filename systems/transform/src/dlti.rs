//! The extension `transform-dlti`: facts about the target as parameters.

use tessir_engine::def::prop::Array;
use tessir_llvm_dialects::dlti;

use crate::prelude::*;

/// The extension `transform-dlti`.
pub fn extension() -> Extension {
    crate::extension("transform-dlti", &[OPS], &[])
}

ops! { DIALECT = "transform";
    /// What the keys lead to in the nearest `dlti` attribute on or around each op.
    "dlti.query" QueryOp(target: OP_HANDLE) {keys: Array} -> (associated_attr: PARAM)
        "$keys `at` $target attr-dict `:` functional-type(operands, results)",
        effects = [Read], implements = [ReachesOut, apply!(query)];
}

fn query(op: QueryOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let cx = t.cx();
    let keys = op.keys(script);
    if keys.is_empty() || keys.iter().any(|key| key.as_string(cx).is_none() && key.as_type().is_none()) {
        return Err(t.fail("needs at least one key, and each must be a string or a type"));
    }
    t.each_address(op.target(script), |t, target| {
        let own_list = |holder| {
            let (ir, holder): (_, Op) = t.get(holder).ok()?;
            holder.attrs(ir).iter().map(|entry| entry.value).find(|&list| dlti::entries(cx, list).next().is_some())
        };
        let list = std::iter::once(target).chain(t.ancestors(target)).find_map(own_list);
        let list = list.ok_or_else(|| t.refuse_at(target, "finds no `dlti` attribute on or around its target"))?;
        let missing = || t.refuse_at(target, format_args!("finds nothing for its keys in {}", list.display(cx)));
        t.push(op.associated_attr(script), dlti::query(cx, list, keys).ok_or_else(missing)?);
        Ok(())
    })
}
