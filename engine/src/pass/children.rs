//! Work on chosen isolated ops of a body, for passes that decide the order themselves.

use super::faults::guard;
use super::workers::for_children;
use super::{BodyContext, PassContext, PassState, Pipeline};
use crate::arena::{Link, OpRef};
use crate::{Op, Result};

impl PassContext<'_> {
    /// Loads the dialects and extensions that the passes of `pipeline` declare, for [`BodyContext::run_pipeline_on`].
    pub fn load_pipeline(&mut self, pipeline: &Pipeline) -> Result {
        self.state.runner.load(pipeline, self.ir, self.op, self.ir.view().clone())
    }
}

impl BodyContext<'_> {
    /// Runs `work` in parallel on the bodies of `ops`, distinct isolated ops of this body. The results come in their
    /// order.
    pub fn map_children<T: Send>(
        &mut self,
        ops: &[Op],
        work: impl Fn(&mut BodyContext<'_>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let PassState { runner, pass, .. } = &self.state;
        let link = Link::Inside(self.outer, self.owner);
        let runner = *runner;
        let pass = *pass;
        for_children(self.ir, link, ops.iter().copied(), self.state.report, &|outer, owner, ir, report| {
            guard(pass, OpRef { ir: outer.body(), op: owner }, || {
                work(&mut BodyContext { ir, outer, owner, state: PassState { runner, pass, report } })
            })
        })
    }

    /// Runs `pipeline` in parallel on `ops`, distinct isolated ops of this body. [`PassContext::load_pipeline`] comes
    /// first.
    pub fn run_pipeline_on(&mut self, ops: &[Op], pipeline: &Pipeline) -> Result {
        let runner = self.state.runner;
        let link = Link::Inside(self.outer, self.owner);
        let changes =
            for_children(self.ir, link, ops.iter().copied(), self.state.report, &|scope, op, body, report| {
                runner.run_on_child(pipeline, scope, op, body, report)
            })?;
        for (&op, changes) in ops.iter().zip(changes) {
            changes.commit(self.ir, op);
        }
        Ok(())
    }
}
