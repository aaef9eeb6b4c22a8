//! Compiled patterns, and the ops of `pdl_interp` that change the payload.

use std::sync::{Arc, Mutex, PoisonError};

use tessir_engine::arena::Fragment;
use tessir_engine::interned::AttrKind;
use tessir_engine::*;
use tessir_transform_dialects::pdl::PatternOp;
use tessir_transform_dialects::pdl_interp::*;

use super::machine::{Datum, Machine, Match};

type Constraint = Box<dyn Fn(&Body, &[Datum]) -> Option<Vec<Datum>> + Send + Sync>;
type Rewrite = Box<dyn Fn(&mut Builder<'_>, &[Datum]) -> Option<Vec<Datum>> + Send + Sync>;

pub(super) type Act<'a> = dyn FnMut(&mut Machine<'_>, &mut Builder<'_>, Op) -> Option<()> + 'a;

/// The functions of the host that patterns call by name. Each gets its arguments and gives its results, or `None`.
#[derive(Default)]
pub struct Natives {
    pub(super) constraints: HashMap<String, Constraint>,
    rewrites: HashMap<String, Rewrite>,
}

impl Natives {
    /// Adds one for `pdl.apply_native_constraint`. With `None` the constraint does not hold.
    #[must_use]
    pub fn constraint(
        mut self,
        name: &str,
        holds: impl Fn(&Body, &[Datum]) -> Option<Vec<Datum>> + Send + Sync + 'static,
    ) -> Self {
        self.constraints.insert(name.into(), Box::new(holds));
        self
    }

    /// Adds one for `pdl.apply_native_rewrite` and `pdl.rewrite ... with`. With `None` the rewrite has failed.
    #[must_use]
    pub fn rewrite(
        mut self,
        name: &str,
        rewrite: impl Fn(&mut Builder<'_>, &[Datum]) -> Option<Vec<Datum>> + Send + Sync + 'static,
    ) -> Self {
        self.rewrites.insert(name.into(), Box::new(rewrite));
        self
    }
}

/// PDL patterns that are ready to run, on any thread. Cloning it gives another handle.
#[derive(Clone)]
pub struct Program(Arc<Parts>);

struct Parts {
    code: Fragment,
    matcher: FuncOp,
    /// The function that each `pdl_interp.record_match` names, with the body that it is in.
    rewriters: HashMap<Op, arena::Address>,
    natives: Natives,
    /// What has gone wrong in rewrites. A pattern cannot report.
    faults: Mutex<Vec<Diagnostic>>,
}

impl Program {
    /// The `pdl.pattern` ops in `ir`, at any depth, or if it has none its `pdl_interp.func @matcher`.
    ///
    /// # Errors
    /// If it has neither, or they call a function that `natives` lacks.
    pub fn new(ir: &Body, natives: Natives) -> Result<Self> {
        let mut patterns = Vec::new();
        ir.walk_nested(&mut |body, op| patterns.extend(op.cast::<PatternOp>(body).map(|pattern| (body, pattern))));
        if !patterns.is_empty() {
            return Self::of_patterns(ir, &patterns, natives);
        }
        let is_code = |op: &Op| op.symbol_name(ir).is_some_and(|name| name.is(ir, MATCHER) || name.is(ir, REWRITERS));
        let ops = ir.roots().flat_map(|region| region.ops(ir)).filter(|op| is_code(op) && op.operands(ir).is_empty());
        let mut code = Fragment::new(ir);
        let end = Position::End(code.block());
        Snapshot::of_ops(ir, ops).insert_at(&mut code, end, &mut Mapping::default());
        Self::link(code, natives)
    }

    pub(super) fn of_patterns(cx: &Context, patterns: &[(&Body, PatternOp)], natives: Natives) -> Result<Self> {
        Self::link(super::matcher::compile(cx, patterns)?, natives)
    }

    fn link(code: Fragment, natives: Natives) -> Result<Self> {
        let is_matcher =
            |op: &FuncOp| op.function_type(&code).inputs == [tessir_transform_dialects::pdl::operation(&code)];
        let Some(matcher) = code.walk().filter_map(|op| op.cast(&code)).find(is_matcher) else {
            let message = "there is no 'pdl.pattern' to apply, and no 'pdl_interp.func @matcher' that takes an op";
            return Err(Diagnostic::error(Location::UNKNOWN, message));
        };
        let mut ops = Vec::new();
        code.walk_nested(&mut |ir, op| ops.push((ir, op)));
        let functions = ops.iter().filter_map(|&(ir, op)| Some((op.cast::<FuncOp>(ir)?.sym_name(ir), (ir, op))));
        let functions: HashMap<Ident, (&Body, Op)> = functions.filter(|entry| entry.1.1 != *matcher).collect();
        let mut rewriters = HashMap::default();
        for &(ir, op) in &ops {
            check_step(ir, op, &natives)?;
            let Some(record) = op.cast::<RecordMatchOp>(ir) else { continue };
            let AttrKind::SymbolRef(first, rest) = record.rewriter(ir).kind(ir) else { continue };
            let fits = |&&(table, function): &&(&Body, Op)| {
                record.inputs(ir).types().eq(FuncOp::wrap(function).function_type(table).inputs.iter().copied())
            };
            let found = functions.get(rest.last().unwrap_or(&first)).filter(fits);
            let &(table, function) = found.ok_or_else(|| op.error(ir, "names no rewriter that takes its operands"))?;
            rewriters.insert(op, table.address(function));
        }
        Ok(Self(Arc::new(Parts { code, matcher, rewriters, natives, faults: Mutex::default() })))
    }

    /// Adds one pattern that applies, of all that match an op, the one with the highest benefit.
    pub fn add_to(&self, patterns: &mut Patterns) {
        let program = self.clone();
        patterns.add_for_any(1, move |op, b| program.rewrite(op, b));
    }

    /// Says whether every rewrite so far has worked.
    ///
    /// # Errors
    /// If one would have built an op that is not valid, or erased one that is in use.
    pub fn check(&self) -> Result {
        let faults = self.0.faults.lock().unwrap_or_else(PoisonError::into_inner);
        // The order of the faults depends on timing.
        faults.iter().min_by_key(|fault| format!("{fault:?}")).cloned().map_or(Ok(()), Err)
    }

    /// Whether any pattern matches `op`. The builder only reads.
    pub fn matches(&self, op: Op, b: &mut Builder<'_>) -> bool {
        !self.find_matches(op, b).is_empty()
    }

    fn machine<'a>(&'a self, code: &'a Body, inputs: Vec<Datum>) -> (Machine<'a>, Block) {
        let entry = code.entry().expect("a function has a block");
        (
            Machine {
                code,
                natives: &self.0.natives,
                data: entry.args(code).zip(inputs).collect(),
                matches: Vec::new(),
            },
            entry,
        )
    }

    fn find_matches(&self, op: Op, b: &mut Builder<'_>) -> Vec<Match> {
        let (mut machine, entry) = self.machine(self.0.matcher.body(&self.0.code), vec![Datum::Op(op)]);
        machine.run(b, entry, &mut |_, _, _| None);
        machine.matches
    }

    fn rewrite(&self, root: Op, b: &mut Builder<'_>) -> Option<()> {
        let matcher = self.0.matcher.body(&self.0.code);
        let best = self.find_matches(root, b).into_iter().rev().max_by_key(|found| found.record.benefit(matcher))?;
        let locations: Vec<Location> = best.ops.iter().filter_map(|op| Some(op.as_op()?.location(b))).collect();
        b.location = Location::fused(b, &locations, None);
        let (table, function) = self.0.rewriters[&*best.record].get(&self.0.code).expect("the code does not change");
        let (mut machine, entry) = self.machine(function.body(table), best.inputs);
        let mut edits = Edits::default();
        let mut fault = None;
        let place = root.location(b);
        machine.run(b, entry, &mut |machine, b, op| {
            edits.act(machine, b, op).map_err(|why| fault = Some(op.error(machine.code, why))).ok()
        });
        let fault = fault.or_else(|| edits.commit(b).err().map(|why| function.error(table, why)));
        let Some(fault) = fault else { return Some(()) };
        self.0
            .faults
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(fault.with_note(place, "while rewriting this"));
        edits.undo(b);
        None
    }
}

fn check_step(ir: &Body, op: Op, natives: &Natives) -> Result {
    let constraint = op.cast::<ApplyConstraintOp>(ir).map(|call| call.callee(ir).text(ir));
    let rewrite = op.cast::<ApplyRewriteOp>(ir).map(|call| call.callee(ir).text(ir));
    let missing = constraint.filter(|name| !natives.constraints.contains_key(&**name));
    if let Some(name) = missing.or(rewrite.filter(|name| !natives.rewrites.contains_key(&**name))) {
        return Err(
            op.error(ir, format_args!("calls \"{name}\", which this tool does not define; add it to `Natives`"))
        );
    }
    if op.def(ir).dialect() != &DIALECT && !op.is::<builtin::ModuleOp>(ir) {
        return Err(op.error(ir, "cannot be part of a matcher or a rewriter"));
    }
    for region in op.regions(ir) {
        let body = op.body(ir);
        let mut waiting: HashMap<Block, usize> =
            region.blocks(body).map(|it| (it, it.predecessors(body).count())).collect();
        let mut ready: Vec<Block> = region.blocks(body).filter(|block| waiting[block] == 0).collect();
        while let Some(block) = ready.pop() {
            waiting.remove(&block);
            for next in block.successors(body) {
                waiting.entry(next).and_modify(|count| *count -= 1);
                ready.extend(Some(next).filter(|next| waiting[next] == 0));
            }
        }
        if !waiting.is_empty() {
            return Err(op.error(ir, "has blocks that form a cycle, so it might never end"));
        }
    }
    Ok(())
}

/// What a rewrite has done so far. Ops are replaced and erased only when all of it has worked.
#[derive(Default)]
struct Edits {
    built: Vec<Op>,
    /// Each op that goes, with the values that replace it if any do.
    removed: Vec<(Op, Option<Vec<Value>>)>,
}

impl Edits {
    fn act(&mut self, machine: &mut Machine<'_>, b: &mut Builder<'_>, op: Op) -> Result<(), String> {
        let code = machine.code;
        let missing = "uses something that was not found, or has been erased";
        let flat = |values| machine.get_all(values).iter().flat_map(Datum::elements).cloned().collect::<Vec<_>>();
        let values = |b: &Body, list| {
            flat(list)
                .iter()
                .map(|it| it.as_value().filter(|it| it.is_live(b)))
                .collect::<Option<Vec<_>>>()
                .ok_or(missing)
        };
        if let Some(call) = op.cast::<ApplyRewriteOp>(code) {
            let outputs =
                machine.natives.rewrites[&*call.callee(code).text(code)](b, &machine.get_all(call.args(code)));
            machine.data.extend(call.outputs(code).zip(outputs.ok_or("has failed")?));
        } else if let Some(create) = op.cast::<CreateOperationOp>(code) {
            let operands = values(b, create.inputs(code))?;
            let types = flat(create.result_types(code))
                .iter()
                .map(Datum::as_type)
                .collect::<Option<Vec<_>>>()
                .ok_or(missing)?;
            let names = create.input_attribute_names(code).iter().filter_map(|name| name.as_string(code));
            let attrs = names.zip(flat(create.attributes(code)));
            let attrs: Vec<_> =
                attrs.filter_map(|(name, it)| Some(interned::NamedAttr { name, value: it.as_attr()? })).collect();
            // When the pattern was compiled, the dialect that says if the op has results may not have been loaded.
            let types = Some(&types[..]).filter(|_| !create.result_types(code).is_empty());
            let built = b.build_named(create.op_name(code), &operands, types, &attrs);
            let built = built.map_err(|error| format!("cannot build its op: {error}"))?;
            self.built.push(built);
            machine.data.insert(create.result(code), Datum::Op(built));
        } else {
            let input = op.operands(code).get(0).map(|input| machine.get(input));
            let target = input.and_then(Datum::as_op).filter(|target| target.is_live(b)).ok_or(missing)?;
            let new = op.cast::<ReplaceOp>(code).map(|replace| values(b, replace.new_values(code))).transpose()?;
            if new.as_ref().is_some_and(|new| !new.iter().map(|it| it.ty(b)).eq(target.results(b).types())) {
                return Err(format!("replaces '{}' by values that are not as many, or of other types", target.name(b)));
            }
            self.removed.push((target, new));
        }
        Ok(())
    }

    fn commit(&mut self, b: &mut Builder<'_>) -> Result<(), String> {
        let goes = |user: Op| self.removed.iter().any(|(op, _)| op.is_live(b) && op.contains(b, user));
        for (op, _) in self.removed.iter().filter(|(op, new)| op.is_live(b) && new.is_none()) {
            let mut new_values = self.removed.iter().flat_map(|(_, new)| new.iter().flatten());
            let stands_in = new_values.any(|value| value.defining_op(b) == Some(*op));
            if stands_in || !op.results(b).flat_map(|result| result.users(b)).all(goes) {
                return Err(format!("erases '{}', which is still in use", op.name(b)));
            }
        }
        let mut erased = Vec::new();
        for position in 0..self.removed.len() {
            match self.removed[position].clone() {
                (op, Some(new)) if op.is_live(b) && new.iter().all(|value| value.is_live(b)) => {
                    // A later replacement may name a result of this op.
                    let later = self.removed[position + 1..].iter_mut().flat_map(|(_, new)| new.iter_mut().flatten());
                    later
                        .filter(|it| it.is_live(b) && it.defining_op(b) == Some(op))
                        .for_each(|it| *it = new[it.position(b)]);
                    b.replace_op(op, &new);
                }
                (op, None) if !erased.contains(&op) => erased.push(op),
                _ => {}
            }
        }
        erased.retain(|op| op.is_live(b));
        b.erase_ops(&erased);
        Ok(())
    }

    fn undo(self, b: &mut Builder<'_>) {
        for op in self.built.into_iter().rev() {
            if op.is_live(b) && op.is_unused(b) {
                b.erase(op);
            }
        }
    }
}
