//! Reads the ops of the `irdl` dialect into [`Rules`].

use tessir_engine::{Attr, Body, HashMap, Op, Result, Value};
use tessir_transform_dialects::irdl::*;

use super::rules::{Constraint, Entry, RegionRule, Rules, Variable};

/// The name of a definition without the `!` or `#` that it may start with.
pub(super) fn plain_name(ir: &Body, definition: Op) -> String {
    let name = definition.symbol_name(ir).expect("a definition has a name").text(ir);
    name.trim_start_matches(['!', '#']).to_owned()
}

/// The rules of `definition`, an op of `ir`. `base_of` gives the name, such as `!cmath.complex`, for a reference.
pub(super) fn read(ir: &Body, definition: Op, base_of: &dyn Fn(Attr) -> Option<String>) -> Result<Rules> {
    let mut rules = Rules::default();
    let mut variables: HashMap<Value, Variable> = HashMap::default();
    for op in definition.region(ir, 0).ops(ir) {
        let foreign = || op.error(ir, "uses something that is no constraint of this definition");
        let variables_of = |op: Op| {
            op.operands(ir).map(|it| variables.get(&it).copied().ok_or_else(foreign)).collect::<Result<Vec<_>>>()
        };
        let base = |symbol| base_of(symbol).ok_or_else(|| op.error(ir, "refers to nothing that is loaded with it"));
        if let Some(list) = op.cast::<RegionsOp>(ir) {
            for region in list.args(ir) {
                let region = region.defined_by::<RegionOp>(ir).ok_or_else(foreign)?;
                let arguments = region.constrained_arguments(ir).then(|| variables_of(*region)).transpose()?;
                rules
                    .regions
                    .push(RegionRule { arguments, blocks: region.number_of_blocks(ir).map(|count| count as usize) });
            }
            continue;
        }
        let operands = variables_of(op)?;
        let entries = |names: &[Attr], variadicities: Vec<Variadicity>| -> Vec<Entry> {
            let names = names.iter().filter_map(|name| name.as_string(ir)).map(|name| name.text(ir).into_owned());
            let variadicities = variadicities.into_iter().chain(std::iter::repeat(Variadicity::Single));
            let entry = |((name, &variable), variadicity)| Entry { name, variable, variadicity };
            names.zip(&operands).zip(variadicities).map(entry).collect()
        };
        if let Some(list) = op.cast::<ParametersOp>(ir) {
            rules.parameters = entries(list.names(ir), Vec::new());
        } else if let Some(list) = op.cast::<OperandsOp>(ir) {
            rules.operands = entries(list.names(ir), list.variadicity(ir));
        } else if let Some(list) = op.cast::<ResultsOp>(ir) {
            rules.results = entries(list.names(ir), list.variadicity(ir));
        } else if let Some(list) = op.cast::<AttributesOp>(ir) {
            rules.attributes = entries(list.names(ir), Vec::new());
        } else if !op.is::<RegionOp>(ir) {
            rules.constraints.push(constraint_of(ir, op, operands, base)?);
            variables.insert(op.result_at(ir, 0), rules.constraints.len() - 1);
        }
    }
    Ok(rules)
}

fn constraint_of(
    ir: &Body,
    op: Op,
    operands: Vec<Variable>,
    base: impl Fn(Attr) -> Result<String>,
) -> Result<Constraint> {
    Ok(if let Some(is) = op.cast::<IsOp>(ir) {
        Constraint::Is(is.expected(ir).display(ir).to_string())
    } else if let Some(kind) = op.cast::<BaseOp>(ir) {
        let written = || Ok(kind.base_name(ir).map(|name| name.text(ir).into_owned()).unwrap_or_default());
        Constraint::Base(kind.base_ref(ir).map_or_else(written, base)?)
    } else if let Some(parametric) = op.cast::<ParametricOp>(ir) {
        Constraint::Parametric(base(parametric.base_type(ir))?, operands)
    } else if op.is::<AnyOfOp>(ir) {
        Constraint::AnyOf(operands)
    } else if op.is::<AllOfOp>(ir) {
        Constraint::AllOf(operands)
    } else if op.is::<AnyOp>(ir) {
        Constraint::Any
    } else {
        return Err(op.error(ir, "is no constraint that can be checked at run time"));
    })
}
