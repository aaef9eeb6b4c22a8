//! Reading and editing the payload. Each way to edit notes which journals to read afterwards.

use tessir_engine::arena::{Address, BodyKey, Handle};
use tessir_engine::{Body, Builder, Op, PassContext, Pipeline, Result, Traits};

use super::{Applied, Interpreter};

impl<'a> Interpreter<'a> {
    /// The op that the script is applied to.
    pub fn root(&self) -> Address {
        self.root
    }

    /// The body that holds the whole payload.
    pub fn payload(&self) -> &Body {
        self.pass.ir
    }

    /// The pass that runs the script, for an edit anywhere in the payload. Following such an edit takes a step for each
    /// function, so prefer [`Self::get_mut`].
    pub fn pass(&mut self) -> &mut PassContext<'a> {
        self.touched.push((self.pass.ir.key(), true));
        &mut self.pass
    }

    pub(crate) fn pass_state(&self) -> &PassContext<'a> {
        &self.pass
    }

    /// Writes `text` where the tool shows IR between passes.
    pub fn dump(&mut self, text: &str) {
        self.pass.dump(text);
    }

    /// The op or value at `address`, with its body. It fails silenceably if this very step has erased that.
    pub fn get<H: Handle>(&self, address: Address<H>) -> Applied<(&Body, H)> {
        address.get(self.pass.ir).map_err(|_| self.refuse("has erased a target while it worked on an earlier one"))
    }

    /// As [`Self::get`], to edit that body.
    pub fn get_mut<H: Handle>(&mut self, address: Address<H>) -> Applied<(&mut Body, H)> {
        self.get(address)?;
        self.touched.push((address.body(), false));
        Ok(address.get_mut(self.pass.ir).expect("it has just been found"))
    }

    /// A builder that is placed before `target` and has its location, and the op. An isolated op's contents may be
    /// edited through it too.
    pub fn builder(&mut self, target: Address) -> Applied<(Builder<'_>, Op)> {
        let cx = self.cx();
        self.touch_contents(target)?;
        let (ir, op) = self.get_mut(target)?;
        Ok((Builder::before(cx, ir, op), op))
    }

    fn touch_contents(&mut self, target: Address) -> Applied {
        let (ir, op) = self.get(target)?;
        if ir.has_nested_bodies() {
            let isolated = op.walk(ir).filter(|op| op.has(ir, Traits::ISOLATED));
            let keys: Vec<BodyKey> = isolated.map(|op| op.body(ir).key()).collect();
            self.touched.extend(keys.into_iter().map(|key| (key, true)));
        }
        Ok(())
    }

    /// The op that holds `op`, which may be in another body.
    pub fn parent(&self, op: Address) -> Option<Address> {
        let (ir, inner) = op.get(self.pass.ir).ok()?;
        inner.parent(ir).map(|parent| ir.address(parent)).or_else(|| self.owner(op.body()))
    }

    /// The ops that hold `op`, innermost first.
    pub fn ancestors(&self, op: Address) -> impl Iterator<Item = Address> {
        std::iter::successors(self.parent(op), |&inner| self.parent(inner))
    }

    /// The op around `op`, or `op` itself, that is directly in a symbol table, such as its function.
    pub fn top_level_op(&self, op: Address) -> Applied<Address> {
        let is_table = |outer: Address| self.get(outer).is_ok_and(|(ir, outer)| outer.has(ir, Traits::SYMBOL_TABLE));
        let found = std::iter::once(op).chain(self.ancestors(op)).find(|&op| self.parent(op).is_some_and(is_table));
        found.ok_or_else(|| self.refuse_at(op, "needs a module around its target, so run the interpreter on that"))
    }

    /// The isolated op that owns the body with the key `body`.
    pub fn owner(&self, body: BodyKey) -> Option<Address> {
        let mut outer: &Body = self.pass.ir;
        loop {
            let op = outer.op_around(body).ok()??;
            if op.body(outer).key() == body {
                return Some(outer.address(op));
            }
            outer = op.body(outer);
        }
    }

    /// `target` and all ops inside it, also in functions, each after those that it holds. MLIR matches in this order.
    pub fn walk(&self, target: Address) -> Applied<Vec<Address>> {
        let (ir, op) = self.get(target)?;
        let mut all = Vec::new();
        collect_post_order(ir, op, &mut all);
        Ok(all)
    }

    /// Runs `work` as a pass would run on `target`, which must be isolated, such as a function or a module.
    pub fn as_pass<T: Send>(
        &mut self,
        target: Address,
        work: impl Fn(&mut PassContext<'_>) -> Result<T> + Sync,
    ) -> Applied<T> {
        let (ir, op) = self.get(target)?;
        if !op.has(ir, Traits::ISOLATED) {
            return Err(self.refuse_at(target, "needs an op that is isolated from above, such as a function"));
        }
        self.touch_contents(target)?;
        if target == self.pass.ir.address(self.pass.op) {
            return Ok(work(&mut self.pass)?);
        }
        let mut outcomes = self.pass.map_isolated(target.body(), &[op], |_, pass| work(pass))?;
        Ok(outcomes.pop().expect("one op has one outcome"))
    }

    /// Runs `pipeline` on `target`, which must be isolated.
    pub fn run_pipeline(&mut self, target: Address, pipeline: &Pipeline) -> Applied {
        self.as_pass(target, |pass| pass.run_pipeline(pipeline))
    }

    /// Tells the history of the edits since the last call.
    pub(super) fn read_journals(&mut self) {
        let mut touched = std::mem::take(&mut self.touched);
        touched.dedup();
        for (key, is_nested) in touched {
            let Ok(ir) = self.pass.ir.find_mut(key) else { continue };
            let journals = match is_nested {
                true => ir.take_nested_events(&self.observer),
                false => vec![(key, ir.take_events(&self.observer))],
            };
            for (_, events) in journals {
                self.history.note_edits(&events, self.step);
            }
        }
    }
}

fn collect_post_order(ir: &Body, op: Op, all: &mut Vec<Address>) {
    let body = op.body(ir);
    for inner in op.regions(ir).flat_map(|region| region.ops(body)) {
        tessir_engine::recurse(|| collect_post_order(body, inner, all));
    }
    all.push(ir.address(op));
}
