//! Definitions as data that outlives any context, and the checks of ops, types and attributes against them.

use tessir_engine::arena::Values;
use tessir_engine::interned::AttrKind;
use tessir_engine::{Attr, Body, Context, Op};
use tessir_transform_dialects::irdl::Variadicity;

/// How many constraints one check may try. Alternatives inside alternatives take exponential time.
const MOST_TRIES: usize = 1 << 16;

/// The position of a constraint in its definition. It stands for one type or attribute throughout a check.
pub(super) type Variable = usize;

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Constraint {
    Any,
    /// The text of a type or an attribute.
    Is(String),
    /// A name such as `!builtin.integer` or `#builtin.string`.
    Base(String),
    Parametric(String, Vec<Variable>),
    AnyOf(Vec<Variable>),
    AllOf(Vec<Variable>),
}

/// A parameter, an operand, a result or an attribute.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Entry {
    pub(super) name: String,
    pub(super) variable: Variable,
    pub(super) variadicity: Variadicity,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct RegionRule {
    pub(super) arguments: Option<Vec<Variable>>,
    pub(super) blocks: Option<usize>,
}

/// The definition of an op, or with only parameters of a type or an attribute.
#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct Rules {
    pub(super) constraints: Vec<Constraint>,
    pub(super) parameters: Vec<Entry>,
    pub(super) operands: Vec<Entry>,
    pub(super) results: Vec<Entry>,
    pub(super) attributes: Vec<Entry>,
    pub(super) regions: Vec<RegionRule>,
}

/// The name of the kind of `attr`, or of the type that it holds, as `irdl.base` writes it.
fn base_name(cx: &Context, attr: Attr) -> String {
    let builtin = match attr.kind(cx) {
        AttrKind::Type(ty) if ty.is_float() => return format!("!builtin.{}", ty.display(cx)),
        AttrKind::Type(ty) => return format!("!{}", ty.def(cx).name()),
        AttrKind::Dialect(def, _) => return format!("#{}", def.name()),
        AttrKind::Unit => "unit",
        AttrKind::Int(_) => "integer",
        AttrKind::Float(_) => "float",
        AttrKind::String(..) => "string",
        AttrKind::Array(_) => "array",
        AttrKind::Dict(_) => "dictionary",
        AttrKind::SymbolRef(..) => "symbol_ref",
        AttrKind::AffineMap(_) => "affine_map",
        AttrKind::IntegerSet(_) => "integer_set",
        AttrKind::DenseArray(_) => "dense_array",
        AttrKind::Dense(_) => "dense_int_or_fp_elements",
        AttrKind::DenseStrings(..) => "dense_string_elements",
        AttrKind::DenseResource(..) => "dense_resource_elements",
        AttrKind::Sparse { .. } => "sparse_elements",
        AttrKind::Strided { .. } => "strided_layout",
        _ => "opaque",
    };
    format!("#builtin.{builtin}")
}

fn parameters(cx: &Context, attr: Attr) -> &[Option<Attr>] {
    match attr.kind(cx) {
        AttrKind::Type(ty) => ty.params(cx, ty.def(cx)).unwrap_or_default(),
        AttrKind::Dialect(_, parameters) => parameters,
        _ => &[],
    }
}

struct Checker<'a> {
    cx: &'a Context,
    constraints: &'a [Constraint],
    assigned: Vec<Option<Attr>>,
    /// The variables in the order in which they were assigned, so that a failed alternative can be undone.
    trail: Vec<Variable>,
    tries: usize,
}

impl Checker<'_> {
    /// Says what `variable` needs, if `attr` is not that.
    fn check(&mut self, variable: Variable, attr: Attr) -> Result<(), String> {
        if let Some(earlier) = self.assigned[variable] {
            return if earlier == attr { Ok(()) } else { Err(earlier.display(self.cx).to_string()) };
        }
        self.tries += 1;
        if self.tries > MOST_TRIES {
            return Err("something that takes too many tries to check".into());
        }
        tessir_engine::recurse(|| self.meet(&self.constraints[variable], attr))?;
        self.assigned[variable] = Some(attr);
        self.trail.push(variable);
        Ok(())
    }

    fn meet(&mut self, constraint: &Constraint, attr: Attr) -> Result<(), String> {
        let cx = self.cx;
        match constraint {
            Constraint::Is(text) if attr.display(cx).to_string() != *text => Err(text.clone()),
            Constraint::Base(name) | Constraint::Parametric(name, _) if base_name(cx, attr) != *name => {
                Err(format!("a {name}"))
            }
            Constraint::Parametric(name, variables) => {
                let found = parameters(cx, attr);
                if found.len() != variables.len() {
                    return Err(format!("a {name} with {} parameters", variables.len()));
                }
                let check = |(&variable, &parameter): (_, &Attr)| {
                    self.check(variable, parameter).map_err(|it| format!("a {name} of {it}"))
                };
                variables.iter().zip(found.iter().flatten()).try_for_each(check)
            }
            Constraint::AllOf(variables) => variables.iter().try_for_each(|&variable| self.check(variable, attr)),
            Constraint::AnyOf(variables) => {
                let mut wanted = Vec::new();
                for &variable in variables {
                    let mark = self.trail.len();
                    let Err(missed) = self.check(variable, attr) else { return Ok(()) };
                    self.trail.drain(mark..).for_each(|undone| self.assigned[undone] = None);
                    if self.tries > MOST_TRIES {
                        return Err(missed);
                    }
                    wanted.push(missed);
                }
                Err(wanted.join(" or "))
            }
            _ => Ok(()),
        }
    }

    fn check_entry(&mut self, role: &str, entry: &Entry, attr: Attr) -> Result<(), String> {
        let cx = self.cx;
        let explain =
            |wanted| format!("has {} for its {role} '{}', which must be {wanted}", attr.display(cx), entry.name);
        self.check(entry.variable, attr).map_err(explain)
    }

    fn check_values(
        &mut self,
        ir: &Body,
        op: Op,
        role: &str,
        entries: &[Entry],
        mut values: Values<'_>,
    ) -> Result<(), String> {
        for (entry, size) in entries.iter().zip(group_sizes(ir, op, role, entries, values.len())?) {
            values.by_ref().take(size).try_for_each(|value| self.check_entry(role, entry, value.ty(ir).into()))?;
        }
        Ok(())
    }
}

/// How many of the `count` operands or results of `op` belong to each of `entries`.
fn group_sizes(ir: &Body, op: Op, role: &str, entries: &[Entry], count: usize) -> Result<Vec<usize>, String> {
    let varying = entries.iter().filter(|entry| entry.variadicity != Variadicity::Single).count();
    let sizes: Vec<usize> = if varying > 1 {
        let name = format!("{role}SegmentSizes");
        let listed = op.attr(ir, &name).and_then(|sizes| sizes.as_i32_array(ir));
        let listed =
            listed.and_then(|sizes| sizes.iter().map(|&size| size.try_into().ok()).collect::<Option<Vec<_>>>());
        listed.ok_or_else(|| format!("needs the attribute '{name}', an array<i32> of sizes"))?
    } else {
        let rest = count.saturating_sub(entries.len() - varying);
        entries.iter().map(|entry| if entry.variadicity == Variadicity::Single { 1 } else { rest }).collect()
    };
    let fits = |(entry, &size): (&Entry, &usize)| match entry.variadicity {
        Variadicity::Single => size == 1,
        Variadicity::Optional => size <= 1,
        _ => true,
    };
    if sizes.len() == entries.len() && sizes.iter().sum::<usize>() == count && entries.iter().zip(&sizes).all(fits) {
        return Ok(sizes);
    }
    let shown: Vec<String> =
        entries.iter().map(|entry| format!("{} {}", entry.variadicity.keyword(), entry.name)).collect();
    Err(format!("has {count} {role}s, which do not fit ({})", shown.join(", ")))
}

impl Rules {
    fn checker<'a>(&'a self, cx: &'a Context) -> Checker<'a> {
        let assigned = vec![None; self.constraints.len()];
        Checker { cx, constraints: &self.constraints, assigned, trail: Vec::new(), tries: 0 }
    }

    /// An error is a message to follow the name of the type or the attribute.
    pub(super) fn check_parameters(&self, cx: &Context, found: &[Attr]) -> Result<(), String> {
        if found.len() != self.parameters.len() {
            return Err(format!("has {} parameters, but needs {}", found.len(), self.parameters.len()));
        }
        let mut checker = self.checker(cx);
        self.parameters.iter().zip(found).try_for_each(|(entry, &attr)| checker.check_entry("parameter", entry, attr))
    }

    /// An error is a message to follow the name of the op.
    pub(super) fn check_op(&self, ir: &Body, op: Op) -> Result<(), String> {
        let mut checker = self.checker(ir);
        for entry in &self.attributes {
            let attr = op.attr(ir, &entry.name).ok_or_else(|| format!("needs the attribute '{}'", entry.name))?;
            checker.check_entry("attribute", entry, attr)?;
        }
        checker.check_values(ir, op, "operand", &self.operands, op.operands(ir))?;
        checker.check_values(ir, op, "result", &self.results, op.results(ir))?;
        if op.regions(ir).len() != self.regions.len() {
            return Err(format!("has {} regions, but needs {}", op.regions(ir).len(), self.regions.len()));
        }
        let body = op.body(ir);
        for (position, (region, rule)) in op.regions(ir).zip(&self.regions).enumerate() {
            if let Some(blocks) = rule.blocks.filter(|&blocks| blocks != region.blocks(body).count()) {
                return Err(format!("needs {blocks} blocks in its region #{position}"));
            }
            let Some(variables) = &rule.arguments else { continue };
            if variables.len() != region.args(body).len() {
                return Err(format!("needs {} arguments in its region #{position}", variables.len()));
            }
            for (&variable, ty) in variables.iter().zip(region.args(body).types()) {
                let explain =
                    |wanted| format!("has {} as an argument of its region #{position}, not {wanted}", ty.display(ir));
                checker.check(variable, ty.into()).map_err(explain)?;
            }
        }
        Ok(())
    }
}
