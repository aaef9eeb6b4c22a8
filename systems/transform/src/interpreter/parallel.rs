//! Runs one block for each of many functions at the same time.

use tessir_engine::arena::Address;
use tessir_engine::{Block, Body, HashSet, Op, Traits, Value, interface};
use tessir_transform_dialects::transform::{FailureMode, HandleKind, IncludeOp, SequenceOp};

use super::{Applied, Failure, Interpreter, Item};

/// For a transform op that may read or change more than the functions that its operands are in, such as the module
/// around them. A `transform.foreach` that holds one takes its functions one after another.
pub struct ReachesOut;
interface!(ReachesOut);

impl Interpreter<'_> {
    /// Whether the ops of `block` use nothing from outside it but parameters, and stay inside the ops that it gets.
    fn stays_inside(&self, script: &Body, block: Block, table: &Body, visited: &mut HashSet<Block>) -> bool {
        if !visited.insert(block) {
            return true;
        }
        let region = block.region(script).expect("the block is placed");
        let is_own = |value: Value| {
            HandleKind::of(script, value.ty(script)) == Some(HandleKind::Param)
                || value.parent_region(script).is_some_and(|home| region.contains(script, home))
        };
        region.walk(script).all(|op| {
            let mut callee_stays = |include: IncludeOp| {
                self.script.lookup(table, include.target(script)).is_ok_and(|callee| {
                    let (body, block) = callee.body();
                    tessir_engine::recurse(|| self.stays_inside(body, block, callee.table, visited))
                })
            };
            self.payload().view().interface::<ReachesOut>(op.def(script)).is_none()
                && op.operands(script).all(is_own)
                && op.cast::<SequenceOp>(script).is_none_or(|sequence| sequence.root(script).is_some())
                && op.cast(script).is_none_or(&mut callee_stays)
        })
    }

    /// The ops of `items`, if they are several distinct functions of one module.
    fn as_functions(&self, items: &[Item]) -> Option<Vec<Address>> {
        let function = |item: &Item| {
            let Item::Op(address) = *item else { return None };
            let (ir, op) = self.get(address).ok()?;
            (op.has(ir, Traits::ISOLATED) && op.interface::<tessir_engine::Function>(ir).is_some()).then_some(address)
        };
        let functions: Vec<Address> = items.iter().map(function).collect::<Option<_>>()?;
        let are_siblings = functions.len() > 1 && functions.iter().all(|it| it.body() == functions[0].body());
        (are_siblings && functions.iter().collect::<HashSet<_>>().len() == functions.len()).then_some(functions)
    }

    /// Runs `block` once for each of `items` in parallel, and returns what each run yields. `None`, with nothing done,
    /// unless that is the same as running them in turn.
    ///
    /// A failure would end a run in turn early, so this is only for where no sequence can go on after one.
    pub(crate) fn run_in_parallel(
        &mut self,
        script: &Body,
        block: Block,
        items: &[Item],
    ) -> Option<Applied<Vec<Vec<Vec<Item>>>>> {
        let functions = self.as_functions(items).filter(|_| self.silencers == 0)?;
        self.stays_inside(script, block, self.table, &mut HashSet::default())
            .then(|| self.run_on_functions(script, block, &functions))
    }

    fn run_on_functions(&mut self, script: &Body, block: Block, functions: &[Address]) -> Applied<Vec<Vec<Vec<Item>>>> {
        self.read_journals();
        let used = block.ops(script).flat_map(|op| op.walk(script)).flat_map(|op| op.operands(script));
        let params: Vec<(Value, Vec<Item>)> =
            used.filter(|handle| self.bindings.contains_key(handle)).map(|it| (it, self.items(it).to_vec())).collect();
        let ops: Vec<Op> = functions.iter().map(|function| function.handle()).collect();
        let Self { script: library, table, step, depth, .. } = *self;
        let outcomes = self.pass.map_isolated(functions[0].body(), &ops, |position, pass| {
            let stand_in = pass.ir.address(pass.op);
            let mut worker = Interpreter::new(pass.reborrow(), stand_in, library, table);
            worker.step = step;
            worker.depth = depth;
            params.iter().for_each(|(handle, items)| worker.set(*handle, items.iter().copied()));
            let yielded = worker.run_block(script, block, vec![vec![stand_in.into()]], FailureMode::Propagate);
            let mut yielded = yielded.map_err(Failure::into_diagnostic)?;
            let stand_ins = yielded.iter_mut().flatten().filter(|item| **item == Item::Op(stand_in));
            stand_ins.for_each(|item| *item = functions[position].into());
            worker.history.rename(stand_in.handle(), ops[position]);
            Ok((yielded, worker.history))
        })?;
        let mut all = Vec::new();
        for (&function, (yielded, history)) in functions.iter().zip(outcomes) {
            // The worker has read the same edits, and knows which step made each.
            let (ir, op) = function.get_mut(self.pass.ir).expect("a worker keeps its function");
            op.body_mut(ir).take_nested_events(&self.observer);
            self.history.merge(history);
            all.push(yielded);
        }
        Ok(all)
    }
}
