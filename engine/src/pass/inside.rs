//! Lets a pass hand chosen ops inside its own to workers, as a nested pipeline does with all of one kind.

use super::workers::for_children;
use super::{PassContext, PassState, Report};
use crate::arena::{BodyKey, Link};
use crate::{Body, HashMap, Op, Result, Traits};

type Visit<'a, T> = dyn Fn(&mut Body, Link<'_>, &mut Report) -> Result<T> + Sync + 'a;

impl PassContext<'_> {
    /// The same context, for a shorter time.
    pub fn reborrow(&mut self) -> PassContext<'_> {
        let state = PassState { runner: self.state.runner, pass: self.state.pass, report: self.state.report };
        PassContext { ir: self.ir, op: self.op, link: self.link, state }
    }

    /// Runs `work` on each of `ops` in parallel, with its position and a context in which a stand-in takes its place.
    /// They are distinct isolated ops of the body with the key `body`, which is inside the pass's op.
    pub fn map_isolated<T: Send>(
        &mut self,
        body: BodyKey,
        ops: &[Op],
        work: impl Fn(usize, &mut PassContext<'_>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let PassState { runner, pass, .. } = self.state;
        let positions: HashMap<Op, usize> = ops.iter().copied().zip(0..).collect();
        assert_eq!(positions.len(), ops.len(), "`map_isolated` needs distinct ops");
        descend(self.ir, self.link, body, self.state.report, &|ir, link, report| {
            assert!(ops.iter().all(|op| op.has(ir, Traits::ISOLATED)), "`map_isolated` needs isolated ops");
            let outcomes = for_children(ir, link, ops.iter().copied(), report, &|scope, original, child, report| {
                runner.with_stand_in(scope, original, child, |ir, op, link| {
                    let state = PassState { runner, pass, report };
                    work(positions[&original], &mut PassContext { ir, op, link, state })
                })
            })?;
            let commit = |(&op, (outcome, changes)): (&Op, (T, super::nested::Changes))| {
                changes.commit(ir, op);
                outcome
            };
            Ok(ops.iter().zip(outcomes).map(commit).collect())
        })
    }

    /// Verifies what has changed in the op, with its uses of symbols unless the pass runs in a nested pipeline.
    pub fn verify(&self) -> Result {
        let depth = crate::verify::Depth { nested: true, symbols: matches!(self.link, Link::Top) };
        crate::verify::verify_body(&self.scope(), Traits::NO_TERMINATOR | Traits::GRAPH, depth)
    }
}

/// Runs `visit` on the body that has `key`, with all that is around it in sight.
fn descend<T: Send>(
    ir: &mut Body,
    link: Link<'_>,
    key: BodyKey,
    report: &mut Report,
    visit: &Visit<'_, T>,
) -> Result<T> {
    let Some(owner) = ir.op_around(key).map_err(|error| error.at(crate::Location::UNKNOWN))? else {
        return visit(ir, link, report);
    };
    let mut outcomes = for_children(ir, link, [owner], report, &|scope, owner, child, report| {
        descend(child, Link::Inside(scope, owner), key, report, visit)
    })?;
    Ok(outcomes.pop().expect("an op around a body owns one"))
}
