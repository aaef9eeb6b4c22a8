//! Runs blocks and single ops: binds handles, checks them before each use, and notes what is consumed.

use tessir_engine::arena::Values;
use tessir_engine::{Attr, Block, Body, HashSet, MAX_NESTING, Op, Traits, Type, Value};
use tessir_transform_dialects::pdl::PatternOp;
use tessir_transform_dialects::transform::*;

use super::{Applied, Binding, Failure, Interpreter, Item, Sequence, Step, Transform};

/// The entries of several handles.
pub(crate) type Lists = Vec<Vec<Item>>;

impl<'a> Interpreter<'a> {
    /// The entries of each of `handles`.
    pub fn lists(&self, handles: Values<'_>) -> Lists {
        handles.map(|handle| self.items(handle).to_vec()).collect()
    }

    /// Makes each of `results` list the entries at its position.
    pub fn set_lists(&mut self, results: Values<'_>, lists: Lists) {
        results.zip(lists).for_each(|(result, items)| self.set(result, items));
    }

    /// Applies the ops of `block`, a block of `script` whose arguments get `arguments`. Returns the entries of the
    /// operands of its terminator.
    pub fn run_block(&mut self, script: &Body, block: Block, arguments: Lists, mode: FailureMode) -> Applied<Lists> {
        if self.depth >= MAX_NESTING {
            return Err(self.fail(format_args!("is more than {MAX_NESTING} sequences deep")));
        }
        if arguments.len() != block.args(script).len() {
            let wanted = block.args(script).len();
            return Err(self.fail(format_args!("gives {} handles to a block that takes {wanted}", arguments.len())));
        }
        self.read_journals();
        // A sequence can run inside itself through `foreach_match`.
        let defined = || block.args(script).chain(block.ops(script).flat_map(|op| op.results(script)));
        let outer: Vec<_> = defined().filter_map(|value| self.bindings.remove_entry(&value)).collect();
        let step = self.step;
        self.depth += 1;
        let run = |t: &mut Self| tessir_engine::recurse(|| t.run_steps(script, block, arguments, mode));
        let outcome = if mode == FailureMode::Suppress { self.silencing(run) } else { run(self) };
        self.depth -= 1;
        self.step = step;
        defined().for_each(|value| _ = self.bindings.remove(&value));
        self.bindings.extend(outer);
        outcome
    }

    /// Runs `work`, after whose silenceable failure the caller goes on.
    pub fn silencing<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.silencers += 1;
        let outcome = work(self);
        self.silencers -= 1;
        outcome
    }

    fn run_steps(&mut self, script: &Body, block: Block, arguments: Lists, mode: FailureMode) -> Applied<Lists> {
        for (argument, items) in block.args(script).zip(arguments) {
            self.set(argument, items);
            self.seal(script, argument)?;
        }
        for op in block.ops(script).filter(|op| !op.is::<PatternOp>(script)) {
            if op.has(script, Traits::TERMINATOR) {
                self.enter(script, op);
                self.refresh_operands(script, op)?;
                return Ok(self.lists(op.operands(script)));
            }
            match self.apply(script, op) {
                Err(Failure::Silenceable(_)) if mode == FailureMode::Suppress => {}
                outcome => outcome?,
            }
        }
        Ok(Vec::new())
    }

    /// The definition of the named sequence that `symbol` names.
    pub(crate) fn sequence(&self, symbol: Attr) -> Applied<Sequence<'a>> {
        self.script.lookup(self.table, symbol).map_err(|reason| self.fail(format_args!("cannot run: {reason}")))
    }

    pub(crate) fn call(&mut self, sequence: Sequence<'a>, arguments: Lists, mode: FailureMode) -> Applied<Lists> {
        let table = std::mem::replace(&mut self.table, sequence.table);
        let (body, block) = sequence.body();
        let outcome = self.run_block(body, block, arguments, mode);
        self.table = table;
        outcome
    }

    pub(crate) fn enter(&mut self, script: &Body, op: Op) {
        let silences_tracking = op.attr(script, SILENCE_TRACKING_FAILURES).is_some();
        self.step = Step { name: op.def(script).name(), location: op.location(script), silences_tracking };
    }

    /// Applies one op of a script.
    pub(crate) fn apply(&mut self, script: &Body, op: Op) -> Applied {
        self.enter(script, op);
        let Some(&Transform(transform)) = self.pass.ir.view().interface(op.def(script)) else {
            return Err(op.error(script, "is not a transform that can be applied here").into());
        };
        let outcome = self.refresh_operands(script, op).and_then(|()| {
            let consumed = self.consumed_by(script, op)?;
            // The ops of a region say more exactly what they consume, and until then they use it.
            if op.regions(script).len() == 0 && !op.is::<IncludeOp>(script)
                || op.is::<ApplyConversionPatternsOp>(script)
            {
                consumed.iter().try_for_each(|&handle| self.consume(script, op, handle))?;
            }
            let outcome = transform(op, script, self);
            for handle in consumed {
                if HandleKind::of(script, handle.ty(script)) != Some(HandleKind::Param) {
                    self.bindings.entry(handle).or_default().consumer = Some(op.location(script));
                }
            }
            outcome
        });
        if matches!(outcome, Err(Failure::Definite(_))) {
            return outcome;
        }
        self.read_journals();
        op.results(script).try_for_each(|result| self.seal(script, result))?;
        outcome
    }

    fn consumed_by(&self, script: &Body, op: Op) -> Applied<Vec<Value>> {
        let Some(include) = op.cast::<IncludeOp>(script) else { return Ok(consumed_operands(script, op)) };
        let callee = self.sequence(include.target(script))?;
        let arguments = include.arguments(script).enumerate();
        Ok(arguments.filter(|&(at, _)| callee.op.consumes(callee.table, at)).map(|(_, handle)| handle).collect())
    }

    fn consume(&mut self, script: &Body, op: Op, handle: Value) -> Applied {
        let items = self.items(handle).to_vec();
        let mut seen = HashSet::default();
        let is_repeated = items.iter().any(|item| !matches!(item, Item::Param(_)) && !seen.insert(item));
        if is_repeated && !op.is::<ForeachMatchOp>(script) {
            return Err(self.fail("consumes a handle that lists one thing twice; use `merge_handles deduplicate`"));
        }
        items.into_iter().for_each(|item| self.consume_item(item));
        Ok(())
    }

    /// Makes every handle to `item`, or into it, unusable from now on.
    pub(crate) fn consume_item(&mut self, item: Item) {
        self.history.consume(self.pass.ir, item, self.step.location);
    }

    fn refresh_operands(&mut self, script: &Body, op: Op) -> Applied {
        for (position, handle) in op.operands(script).enumerate() {
            let binding = self.bindings.entry(handle).or_default();
            if let Err(stale) = self.history.refresh(self.pass.ir, binding) {
                return Err(stale.explain(|why| self.error(format_args!("has as operand #{position} a handle {why}"))));
            }
        }
        Ok(())
    }

    /// Those of `items` that still exist.
    pub(crate) fn survivors(&self, items: impl IntoIterator<Item = Item>) -> Vec<Item> {
        let exists = |item: &Item| match *item {
            Item::Op(op) => self.get(op).is_ok(),
            Item::Value(value) => self.get(value).is_ok(),
            Item::Param(_) => true,
        };
        items.into_iter().filter(exists).collect()
    }

    /// Checks the entries that `handle` has been given against its type, and starts to follow them.
    pub(crate) fn seal(&mut self, script: &Body, handle: Value) -> Applied {
        let given = self.bindings.remove(&handle).unwrap_or_default().items;
        let mut binding = Binding { items: self.survivors(given), time: self.history.now(), ..Binding::default() };
        for &item in &binding.items {
            if let Err(reason) = self.check_type(handle.ty(script), item) {
                return Err(self.fail(reason));
            }
            if let Item::Op(op) = item {
                binding.kinds.push(self.get(op).map(|(ir, op)| op.def(ir))?);
            }
        }
        self.bindings.insert(handle, binding);
        Ok(())
    }

    /// Says why a handle of the type `ty` cannot list `item`.
    pub(crate) fn check_type(&self, ty: Type, item: Item) -> Result<(), String> {
        let cx = self.cx();
        let kind = HandleKind::of(cx, ty);
        let shown = match item {
            Item::Op(address) => {
                let Ok((ir, op)) = self.get(address) else { return Ok(()) };
                let has_name = OperationType::of(cx, ty).is_none_or(|ty| ty.op_name(cx).is(cx, &op.name(ir)));
                if kind == Some(HandleKind::Op) && has_name {
                    return Ok(());
                }
                format!("'{}'", op.name(ir))
            }
            Item::Value(_) if kind == Some(HandleKind::Value) => return Ok(()),
            Item::Value(_) => "a value".into(),
            Item::Param(param) => {
                let fits = ParamType::of(cx, ty)
                    .is_some_and(|ty| param.as_int(cx).is_some_and(|int| int.ty() == ty.element(cx)))
                    || AnyParamType::of(cx, ty).is_some()
                    || AffineMapParamType::of(cx, ty).is_some() && param.as_affine_map(cx).is_some()
                    || TypeParamType::of(cx, ty).is_some() && param.as_type().is_some();
                if fits {
                    return Ok(());
                }
                param.display(cx).to_string()
            }
        };
        Err(format!("puts {shown} in a handle of the type {}", ty.display(cx)))
    }
}
