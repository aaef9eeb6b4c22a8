//! The extension `transform-tune`: the choices that a tuner makes in a script.

use tessir_engine::text::ops::{Directive, OpParser, Part, Parts, Printer};
use tessir_transform_dialects::transform::{YieldOp, check_yielded};

use crate::prelude::*;

/// The extension `transform-tune`.
pub fn extension() -> Extension {
    crate::extension("transform-tune", &[OPS], &[])
}

ops! { DIALECT = "transform";
    /// A parameter that a tuner picks among options.
    "tune.knob" KnobOp {label "name": Ident, options: Attr, selected?: Attr} -> (result: PARAM)
        "`<` $label `>` (`=` $selected^ `from`)? `options` `=` $options attr-dict `->` type(results)",
        verify = verify_knob, effects = [Read], implements = [apply!(knob)];

    /// Applies the region that a tuner has picked.
    "tune.alternatives" AlternativesOp(selected_region_param?: PARAM) {label "name": Ident, selected_region_attr?: Attr}
        -> (yielded: [ANY_HANDLE]) regions(alternatives: [OneBlock])
        "`<` $label `>` (`selected_region` `=` \
         custom<SelectedRegion>($selected_region_attr, $selected_region_param)^)? \
         attr-dict-with-keyword (`:` type($selected_region_param)^)? (`->` type($yielded)^)? $alternatives"
        : SingleBlock + NoRegionArgs + RecursiveEffects, terminator = YieldOp,
        verify_regions = verify_alternatives, implements = [apply!(alternatives)];
}

const SELECTED_REGION: Directive = Directive::new(parse_selection, print_selection);

fn parse_selection(p: &mut OpParser<'_>, parts: &mut Parts<'_>, names: &[Part]) -> Result {
    if p.at_operand() {
        parts.add_operand(names[1], p.operand()?);
    } else {
        parts.set(names[0], Attr::int(p.cx(), Type::INDEX, p.integer()?));
    }
    Ok(())
}

fn print_selection(op: Op, p: &mut Printer<'_>, names: &[Part]) {
    let ir = p.ir();
    if let Some(position) = names[0].prop(ir, op).and_then(|position| position.as_i64(ir)) {
        p.int(position);
    }
    p.values(names[1].values(ir, op));
}

fn verify_knob(op: KnobOp, ir: &Scope<'_>) -> Result {
    match (op.selected(ir), op.options(ir).as_array(ir)) {
        (Some(selected), Some(options)) if !options.contains(&selected) => {
            Err(op.error(ir, format_args!("selects {}, which is none of its options", selected.display(ir))))
        }
        _ => Ok(()),
    }
}

fn verify_alternatives(op: AlternativesOp, ir: &Scope<'_>) -> Result {
    if let Some(selected) = op.selected_region_attr(ir) {
        let count = op.regions(ir).len();
        if !selected.as_i64(ir).is_some_and(|position| (0..count as i64).contains(&position)) {
            return Err(op.error(ir, format_args!("must select one of its {count} regions by its position")));
        }
        if op.selected_region_param(ir).is_some() {
            return Err(op.error(ir, "selects its region both by an attribute and by a parameter"));
        }
    }
    op.regions(ir).filter_map(|region| region.entry(ir)).try_for_each(|block| check_yielded(ir, *op, block))
}

fn knob(op: KnobOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let unset = || t.fail(format_args!("has no value for \"{}\"; select one", op.label(script).text(script)));
    t.push(op.result(script), op.selected(script).ok_or_else(unset)?);
    Ok(())
}

fn alternatives(op: AlternativesOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let selected = match op.selected_region_param(script) {
        Some(param) => t.params(param),
        None => op.selected_region_attr(script).into_iter().collect(),
    };
    let position = selected.first().filter(|_| selected.len() == 1).and_then(|position| position.as_i64(script));
    let region = position.and_then(|position| op.regions(script).nth(position.try_into().ok()?));
    let Some(block) = region.and_then(|region| region.entry(script)) else {
        return Err(t.fail(format_args!("needs the position of one region for \"{}\"", op.label(script).text(script))));
    };
    let yielded = t.run_block(script, block, Vec::new(), FailureMode::Propagate)?;
    t.set_lists(op.yielded(script), yielded);
    Ok(())
}
