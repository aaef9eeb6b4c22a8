//! Checks an op against its declaration. After this, its typed accessors cannot fail.

use crate::arena::Values;
use crate::def::{Arity, MAX_TYPE_VARS, Presence, TypeRule, ValueDef, ValueGroups};
use crate::{Body, Diagnostic, Op, Result, Type};

/// The type of each type variable, and the name of what first gave it.
type Vars = [Option<(Type, &'static str)>; MAX_TYPE_VARS];

#[inline]
pub(crate) fn check_declaration(ir: &Body, op: Op) -> Result {
    let def = op.def(ir);
    if !ir.view().has(def.dialect()) {
        return Err(op.error(ir, def.dialect().how_to_register()));
    }
    let mut vars = Vars::default();
    for (prop, value) in def.props.iter().zip(op.props(ir)) {
        match *value {
            None if matches!(prop.presence, Presence::Required) => {
                return Err(op.error(ir, format_args!("needs the attribute '{}', {}", prop.name, prop.kind.summary)));
            }
            Some(attr) if !(prop.kind.accepts)(ir, attr) => {
                return Err(op.error(
                    ir,
                    format_args!(
                        "attribute '{}' must be {}, but is {}",
                        prop.name,
                        prop.kind.summary,
                        attr.display(ir)
                    ),
                ));
            }
            Some(attr) => {
                if let (Some(var), Some(ty)) = (prop.var, prop.var.and_then(|_| attr.ty(ir))) {
                    bind(ir, op, &mut vars, var, ty, prop.name)?;
                }
            }
            None => {}
        }
    }
    let lists = [(&def.operands, op.operands(ir), "operand"), (&def.results, op.results(ir), "result")];
    let mut has_derived = false;
    for (groups, values, noun) in &lists {
        for_each_type(ir, op, groups, values, noun, |value, ty| match value.ty {
            TypeRule::Var(var) => bind(ir, op, &mut vars, var, ty, value.name),
            TypeRule::Constraint(constraint) if !constraint.accepts(ir, ty) => {
                Err(wrong_type(ir, op, value.name, constraint.summary, ty))
            }
            TypeRule::Fixed(fixed) if fixed != ty => {
                Err(wrong_type(ir, op, value.name, &format!("'{}'", fixed.display(ir)), ty))
            }
            rule => {
                has_derived |= matches!(rule, TypeRule::Derived(..) | TypeRule::Built(_));
                Ok(())
            }
        })?;
    }
    for (groups, values, noun) in lists.iter().filter(|_| has_derived) {
        for_each_type(ir, op, groups, values, noun, |value, ty| check_derived(ir, op, &vars, value, ty))?;
    }
    if def.infer.is_some() {
        check_inferred(ir, op)?;
    }
    if op.is_leaf(ir) && def.regions.is_empty() && def.successors.is_empty() { Ok(()) } else { check_control(ir, op) }
}

#[cold]
fn wrong_type(ir: &Body, op: Op, name: &str, expected: &str, ty: Type) -> Diagnostic {
    op.error(ir, format_args!("'{name}' must be {expected}, but has the type '{}'", ty.display(ir)))
}

#[inline]
fn bind(ir: &Body, op: Op, vars: &mut Vars, var: u8, ty: Type, name: &'static str) -> Result {
    match vars[usize::from(var)] {
        Some((bound, _)) if bound == ty => Ok(()),
        Some((bound, first)) => Err(wrong_type(ir, op, name, &format!("'{}', as '{first}' is", bound.display(ir)), ty)),
        None => {
            vars[usize::from(var)] = Some((ty, name));
            let constraint = op.def(ir).type_vars[usize::from(var)];
            if constraint.accepts(ir, ty) { Ok(()) } else { Err(wrong_type(ir, op, name, constraint.summary, ty)) }
        }
    }
}

fn check_derived(ir: &Body, op: Op, vars: &Vars, value: &ValueDef, ty: Type) -> Result {
    if let TypeRule::Built(build) = value.ty
        && build(ir) != ty
    {
        let name = value.name;
        let needed = build(ir).display(ir);
        return Err(op.error(ir, format_args!("needs `{name}` to be {needed}, but it is {}", ty.display(ir))));
    }
    let TypeRule::Derived(var, derive) = value.ty else { return Ok(()) };
    let Some((source, source_name)) = vars[usize::from(var)] else { return Ok(()) };
    match derive(ir, source) {
        Some(derived) if derived == ty => Ok(()),
        Some(derived) => {
            Err(wrong_type(ir, op, value.name, &format!("'{}', to match '{source_name}'", derived.display(ir)), ty))
        }
        None => Err(op.error(
            ir,
            format_args!("'{source_name}' has the type '{}', which gives '{}' none", source.display(ir), value.name),
        )),
    }
}

fn check_inferred(ir: &Body, op: Op) -> Result {
    let Some(inferred) = op.def(ir).infer_results(ir, &op.operands(ir).type_list(), op.props(ir)) else {
        return Ok(());
    };
    let inferred = inferred.map_err(|fault| op.error(ir, fault))?;
    let results = op.results(ir);
    if results.len() != inferred.len() {
        return Err(op.error(ir, format_args!("needs {} results, but has {}", inferred.len(), results.len())));
    }
    match inferred.into_iter().zip(results.types()).find(|(needed, found)| needed != found) {
        Some((needed, found)) => Err(op.error(
            ir,
            format_args!("needs the result type '{}', but has '{}'", needed.display(ir), found.display(ir)),
        )),
        None => Ok(()),
    }
}

/// Checks that the first block of each region of `op` takes what the option `arguments` says.
pub(super) fn check_arguments(ir: &Body, op: Op) -> Result {
    let def = op.def(ir);
    let Some(arguments) = def.arguments else { return Ok(()) };
    let body = op.body(ir);
    for (index, region) in op.regions(ir).enumerate() {
        let Some(entry) = region.entry(body) else { continue };
        let needed = arguments(op, ir, index);
        if !entry.args(body).types().eq(needed.iter().copied()) {
            let name = def.regions[index.min(def.regions.len() - 1)].name;
            let needed = ir.type_list_text(&needed);
            let found = ir.type_list_text(&entry.args(body).type_list());
            return Err(op.error(ir, format_args!("needs its region '{name}' to take {needed}, but it takes {found}")));
        }
    }
    Ok(())
}

/// Checks the number of `values`, then visits each type with its group's declaration.
#[inline]
fn for_each_type(
    ir: &Body,
    op: Op,
    groups: &ValueGroups,
    values: &Values<'_>,
    noun: &str,
    mut visit: impl FnMut(&ValueDef, Type) -> Result,
) -> Result {
    if groups.defs.len() == values.len()
        && groups.segments.is_none()
        && groups.defs.iter().all(|def| def.arity == Arity::Single)
    {
        return groups.defs.iter().zip(values.types()).try_for_each(|(def, ty)| visit(def, ty));
    }
    let sizes = groups.segment_slot().and_then(|slot| op.prop(ir, slot)?.as_i32_array(ir));
    if sizes.is_some_and(|sizes| sizes.len() != groups.defs.len() || sizes.iter().any(|&size| size < 0)) {
        return Err(
            op.error(ir, format_args!("'{noun}SegmentSizes' must have {} sizes, none negative", groups.defs.len()))
        );
    }
    let mut end = 0;
    for (group, def) in groups.defs.iter().enumerate() {
        let range = groups.range(group, values.len(), |_| sizes);
        if range.len() != 1 && def.arity == Arity::Single || range.len() > 1 && def.arity == Arity::Optional {
            return Err(
                op.error(ir, format_args!("has {} values for the {noun} '{}', which takes one", range.len(), def.name))
            );
        }
        end = range.end;
        values.slice(range).types().try_for_each(|ty| visit(def, ty))?;
    }
    if end == values.len() {
        Ok(())
    } else {
        Err(op.error(ir, format_args!("needs {end} {noun}s, but has {}", values.len())))
    }
}

fn check_count(ir: &Body, op: Op, noun: &str, count: usize, declared: usize, last_is_variadic: bool) -> Result {
    match last_is_variadic {
        true if count + 1 < declared => {
            Err(op.error(ir, format_args!("needs at least {} {noun}s, but has {count}", declared - 1)))
        }
        false if count != declared => Err(op.error(ir, format_args!("needs {declared} {noun}s, but has {count}"))),
        _ => Ok(()),
    }
}

pub(super) fn check_control(ir: &Body, op: Op) -> Result {
    let def = op.def(ir);
    let body = op.body(ir);
    let variadic = def.successors.last().is_some_and(|last| last.variadic);
    check_count(ir, op, "successor", op.successors(ir).len(), def.successors.len(), variadic)?;
    check_count(
        ir,
        op,
        "region",
        op.regions(ir).len(),
        def.regions.len(),
        def.regions.last().is_some_and(|last| last.variadic),
    )?;
    for (index, region) in op.regions(ir).enumerate() {
        let declared = &def.regions[index.min(def.regions.len() - 1)];
        match region.blocks(body).take(2).count() {
            blocks if declared.blocks.contains(&blocks) => {}
            0 => return Err(op.error(ir, format_args!("region '{}' needs a block", declared.name))),
            _ => return Err(op.error(ir, format_args!("region '{}' can have only one block", declared.name))),
        }
    }
    Ok(())
}
