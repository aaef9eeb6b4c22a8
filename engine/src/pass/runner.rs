//! Runs the steps of a pipeline on one op, and verifies what each leaves.

use std::sync::atomic::Ordering;
use std::time::Instant;

use super::dump::Dumper;
use super::faults::{broken_by, catch, guard, panicked, registry_error};
use super::pipeline::Step;
use super::workers::fold_bodies;
use super::{BodyContext, Pass, PassContext, PassManager, PassState, Pipeline, Report};
use crate::arena::{Link, OpRef};
use crate::registry::LoadReason;
use crate::text::Resources;
use crate::verify::{Depth, verify_body};
use crate::{Body, Context, Op, Result, Scope, Traits, View};

/// What all the work of one run shares.
#[derive(Clone, Copy)]
pub(super) struct Runner<'a> {
    pub(super) cx: &'a Context,
    pub(super) manager: &'a PassManager,
    pub(super) resources: &'a Resources,
    pub(super) dumper: Option<&'a Dumper<'a>>,
}

impl Runner<'_> {
    /// Makes `ir` see `view` and what the passes of `pipeline` declare.
    pub(super) fn load(self, pipeline: &Pipeline, ir: &mut Body, op: Op, mut view: View) -> Result {
        let loaded = pipeline.passes().into_iter().try_for_each(|pass| {
            pass.def.extensions.map_or(Ok(()), |registry| view.append(self.cx, &registry()))?;
            pass.def
                .dialects
                .iter()
                .try_for_each(|dialect| view.require(self.cx, dialect, LoadReason::Pass(pass.name())))
        });
        loaded.map_err(|error| registry_error(ir, op, &error))?;
        self.join_views(ir, op, view)
    }

    /// Gives all bodies in `ir` what `view` has, and what the work inside `op` has loaded.
    fn join_views(self, ir: &mut Body, op: Op, mut view: View) -> Result {
        view.merge(self.cx, op.body(ir).view()).map_err(|error| registry_error(ir, op, &error))?;
        if !view.is_same(ir.view()) || !view.is_same(op.body(ir).view()) {
            ir.widen_view(&view);
        }
        Ok(())
    }

    /// Runs `pipeline` on `op`, the only op of `ir`.
    pub(super) fn run(self, pipeline: &Pipeline, ir: &mut Body, op: Op, link: Link<'_>, report: &mut Report) -> Result {
        let anchors =
            pipeline.steps.iter().filter_map(|step| if let Step::Pass(pass) = step { pass.def.anchor } else { None });
        if let Some(anchor) =
            anchors.map(|def| def.name()).chain(pipeline.anchor.as_deref()).find(|anchor| *anchor != op.name(ir))
        {
            return Err(op.error(
                ir,
                format_args!("cannot run a pipeline for '{anchor}'; nest it, as in `{}({anchor}(...))`", op.name(ir)),
            ));
        }
        for steps in pipeline.steps.chunk_by(|first, second| self.fuses(first) && self.fuses(second)) {
            match (self.dumper, steps) {
                (Some(dumper), [Step::Pass(pass)]) => {
                    let before = dumper.before(pass, &Scope::linked(ir, link), op, &mut report.dumps);
                    let status = self.run_steps(steps, ir, op, link, report);
                    // After a panic the op may be gone.
                    if op.is_live(ir) {
                        dumper.after(pass, &Scope::linked(ir, link), op, &before, status.is_err(), &mut report.dumps);
                    }
                    status?;
                }
                _ => self.run_steps(steps, ir, op, link, report)?,
            }
        }
        Ok(())
    }

    /// Whether `step` can run back to back with others like it, one body at a time.
    pub(super) fn fuses(self, step: &Step) -> bool {
        self.dumper.is_none() && matches!(step, Step::Pass(pass) if pass.per_body().is_some())
    }

    /// Runs one step, or several that fuse, and verifies the result.
    fn run_steps(self, steps: &[Step], ir: &mut Body, op: Op, link: Link<'_>, report: &mut Report) -> Result {
        match &steps[0] {
            Step::Nested(nested) => self.run_nested(nested, ir, op, link, report)?,
            Step::Pass(pass) if pass.per_body().is_none() => {
                let start = report.diagnostics.len();
                let run = |report: &mut Report| {
                    let state = PassState { runner: self, pass, report };
                    ir.with_own_scratch(|ir| catch(|| pass.run_whole(&mut PassContext { ir, op, link, state })))
                };
                self.timed(pass, report, run).map_err(|message| panicked(pass, OpRef { ir, op }, &message))??;
                if self.cx.has_dropped_constants().load(Ordering::Relaxed) && op.is_live(ir) {
                    report.add_fold_diagnostics(ir, op);
                }
                report.take_error(start)?;
            }
            Step::Pass(_) => fold_bodies(ir, op, link, report, &|body, outer, owner, _, report| {
                self.run_on_body(steps, body, outer, owner, report)
            })?,
        }
        self.join_views(ir, op, ir.view().clone())?;
        if !self.manager.verify_each {
            return Ok(());
        }
        let depth = Depth { nested: true, symbols: matches!(link, Link::Top) };
        let verified = verify_body(&Scope::linked(ir, link), Traits::NO_TERMINATOR | Traits::GRAPH, depth);
        verified.map_err(|error| if let [Step::Pass(pass)] = steps { broken_by(pass, error) } else { error })
    }

    fn timed<T>(self, pass: &Pass, report: &mut Report, run: impl FnOnce(&mut Report) -> T) -> T {
        let start = self.manager.timing.then(Instant::now);
        let outcome = run(report);
        if let Some(start) = start {
            report.add_time(pass.name(), start.elapsed());
        }
        outcome
    }

    /// Runs passes that take one body at a time, back to back.
    pub(super) fn run_on_body(
        self,
        steps: &[Step],
        ir: &mut Body,
        outer: &Scope<'_>,
        owner: Op,
        report: &mut Report,
    ) -> Result {
        for step in steps {
            let Step::Pass(pass) = step else { continue };
            let Some(run) = pass.per_body() else { continue };
            let start = report.diagnostics.len();
            self.timed(pass, report, |report| {
                let state = PassState { runner: self, pass, report };
                let place = OpRef { ir: outer.body(), op: owner };
                ir.with_own_scratch(|ir| guard(pass, place, || run(&mut BodyContext { ir, outer, owner, state })))
            })?;
            if self.cx.has_dropped_constants().load(Ordering::Relaxed) {
                report.diagnostics.extend(ir.take_fold_diagnostics());
            }
            report.take_error(start)?;
            if self.manager.verify_each && ir.is_changed() {
                let depth = Depth { nested: false, symbols: false };
                verify_body(&outer.enter(owner, ir), owner.def(outer).traits, depth)
                    .map_err(|error| broken_by(pass, error))?;
            }
        }
        Ok(())
    }
}
