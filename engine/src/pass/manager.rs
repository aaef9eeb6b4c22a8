//! Runs a pipeline.
//!
//! The bodies of sibling ops are taken out of their parent and handed to rayon, so each worker has its own to edit
//! and the parent's headers to read. Reports, errors and registry changes are joined in source order.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use smallvec::SmallVec;

use super::dump::Dumper;
use super::pipeline::Step;
use super::{BodyContext, Dumps, Pass, PassContext, PassState, Pipeline};
use crate::store::{Link, Verdict};
use crate::text::Resources;
use crate::verify::{Depth, verify_body};
use crate::{
    Body, Context, Diagnostic, LoadReason, Location, Module, Op, OpRef, OpState, Position, RegistryError, Result,
    Scope, Severity, Traits, View,
};

/// Siblings with fewer ops than this among them are not shared out.
const PARALLEL_OPS: usize = 256;

/// Runs a [`Pipeline`] on modules.
#[derive(Clone)]
#[non_exhaustive]
pub struct PassManager {
    /// What it runs.
    pub pipeline: Pipeline,
    /// Whether what a pass has changed is verified before the next one runs.
    pub verify_each: bool,
    /// When the IR is printed into the report.
    pub dumps: Dumps,
    /// Whether the report gets the time that each pass took.
    pub timing: bool,
    /// Whether the report gets what the passes count.
    pub statistics: bool,
    /// Whether passes take a function's memref arguments to overlap neither one another nor a global, as MLIR's do.
    pub assume_distinct_arguments: bool,
}

/// What passes had to say, besides an error.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct Report {
    /// Warnings, remarks and any errors but the one that is returned, in source order for each step of the pipeline.
    pub diagnostics: Vec<Diagnostic>,
    /// Counts, by the name of the pass and of the statistic.
    pub statistics: BTreeMap<(&'static str, &'static str), usize>,
    /// The IR that [`PassManager::dumps`] asks for, in source order for each step of the pipeline.
    pub dumps: Vec<u8>,
    /// The time in each pass, summed over threads, in the order in which the passes first ran.
    pub times: Vec<(&'static str, Duration)>,
}

impl Report {
    fn add_time(&mut self, pass: &'static str, time: Duration) {
        match self.times.iter_mut().find(|entry| entry.0 == pass) {
            Some(entry) => entry.1 += time,
            None => self.times.push((pass, time)),
        }
    }

    pub(super) fn count(&mut self, pass: &'static str, statistic: &'static str, amount: usize) {
        *self.statistics.entry((pass, statistic)).or_default() += amount;
    }

    /// Takes out the first error among the diagnostics from `start` on.
    fn take_error(&mut self, start: usize) -> Result {
        match self.diagnostics[start..].iter().position(|diagnostic| diagnostic.severity() == Severity::Error) {
            Some(position) => Err(self.diagnostics.remove(start + position)),
            None => Ok(()),
        }
    }

    /// Adds what folds have had to drop in the bodies of `op`.
    fn add_fold_diagnostics(&mut self, ir: &mut Body, op: Op) {
        let Some(mut body) = ir.take_child(op) else { return };
        let inner: Vec<Op> = body.walk().filter(|&op| body.child(op).is_some()).collect();
        for op in inner {
            crate::recurse(|| self.add_fold_diagnostics(&mut body, op));
        }
        self.diagnostics.extend(body.take_fold_diagnostics());
        ir.put_child(op, body);
    }

    fn is_empty(&self) -> bool {
        self.diagnostics.is_empty() && self.statistics.is_empty() && self.dumps.is_empty() && self.times.is_empty()
    }

    fn extend(&mut self, later: Report) {
        self.diagnostics.extend(later.diagnostics);
        self.dumps.extend(later.dumps);
        later.times.into_iter().for_each(|(pass, time)| self.add_time(pass, time));
        later.statistics.into_iter().for_each(|((pass, statistic), amount)| self.count(pass, statistic, amount));
    }
}

impl PassManager {
    /// A manager that verifies after each pass.
    pub fn new(pipeline: Pipeline) -> Self {
        Self {
            pipeline,
            verify_each: true,
            dumps: Dumps::default(),
            timing: false,
            statistics: false,
            assume_distinct_arguments: false,
        }
    }

    /// Runs the pipeline on the module's top-level op.
    ///
    /// # Errors
    /// The first that a pass returns or reports, with any others as its notes. The module may then be partly changed.
    pub fn run(&self, module: &mut Module) -> Result<Report> {
        let mut report = Report::default();
        let Err(first) = self.run_reporting(module, &mut report) else { return Ok(report) };
        let others = report.diagnostics.iter().filter(|diagnostic| diagnostic.severity() == Severity::Error);
        Err(others.fold(first, |first, other| first.with_note(other.location(), other.message())))
    }

    /// As [`Self::run`], but what passes had to say is kept also if one fails.
    pub fn run_reporting(&self, module: &mut Module, report: &mut Report) -> Result {
        if !module.is_verified {
            module.verify()?;
        }
        let resources = module.resources().clone();
        let dumper = self.dumps.is_active().then(|| Dumper {
            settings: &self.dumps,
            resources: &resources,
            mirror: self.dumps.module_scope.then(|| module.ir().duplicate().into()),
            is_verified: self.verify_each,
        });
        let (cx, op, ir) = (module.ir().context().clone(), module.op(), module.ir_mut());
        let mut view = ir.view().clone();
        view.refresh(&cx).map_err(|error| registry_error(ir, op, &error))?;
        let runner = Runner { cx: &cx, manager: self, resources: &resources, dumper: dumper.as_ref() };
        runner.load(&self.pipeline, ir, op, view)?;
        let mut run = || runner.run(&self.pipeline, ir, op, Link::Top, report);
        let one_thread = (dumper.is_some() && self.dumps.module_scope)
            .then(|| rayon::ThreadPoolBuilder::new().num_threads(1).build());
        match one_thread {
            Some(Ok(pool)) => pool.install(run),
            Some(Err(error)) => Err(Diagnostic::error(Location::UNKNOWN, format!("cannot start a thread: {error}"))),
            None => run(),
        }?;
        module.is_verified = self.verify_each;
        Ok(())
    }
}

fn registry_error(ir: &Body, op: Op, error: &RegistryError) -> Diagnostic {
    Diagnostic::error(op.location(ir), error.to_string())
}

/// `'func.func' @name`, for a message.
fn describe(place: OpRef<'_>) -> String {
    let symbol = place.op.symbol_name(place.ir).map(|name| format!(" @{}", name.text(place.ir)));
    format!("'{}'{}", place.op.name(place.ir), symbol.unwrap_or_default())
}

/// Runs a pass's code, and gives the message of a panic in it.
fn catch<T>(run: impl FnOnce() -> Result<T>) -> Result<Result<T>, String> {
    catch_unwind(AssertUnwindSafe(run)).map_err(|payload| {
        let message =
            payload.downcast_ref::<&str>().copied().or_else(|| payload.downcast_ref::<String>().map(String::as_str));
        message.unwrap_or("no message").into()
    })
}

fn panicked(pass: &Pass, place: OpRef<'_>, message: &str) -> Diagnostic {
    let message = format!(
        "the pass '{}' panicked on {}: {message}; this is a fault in the pass, please report it",
        pass.name(),
        describe(place)
    );
    Diagnostic::error(place.op.location(place.ir), message)
}

/// Runs a pass's code for the op at `place`, and turns a panic into an error.
pub(super) fn guard<T>(pass: &Pass, place: OpRef<'_>, run: impl FnOnce() -> Result<T>) -> Result<T> {
    catch(run).unwrap_or_else(|message| Err(panicked(pass, place, &message)))
}

fn broken_by(pass: &Pass, error: Diagnostic) -> Diagnostic {
    let location = error.location();
    error.with_note(location, format!("the pass '{}' left the IR in this state", pass.name()))
}

type ChildWork<'a, T> = dyn Fn(&Scope<'_>, Op, &mut Box<Body>, &mut Report) -> Result<T> + Sync + 'a;

/// Runs `work` on the bodies of `ops`, isolated ops of `ir`, and gives them back afterwards.
pub(super) fn for_children<T: Send>(
    ir: &mut Body,
    link: Link<'_>,
    ops: impl IntoIterator<Item = Op>,
    report: &mut Report,
    work: &ChildWork<'_, T>,
) -> Result<Vec<T>> {
    let mut children: SmallVec<[(Op, Box<Body>); 2]> =
        ops.into_iter().filter_map(|op| Some((op, ir.take_child(op)?))).collect();
    let size = ir.weight() + 4 * children.len();
    let scope = Scope::linked(ir, link);
    let run = |(op, body): &mut (Op, Box<Body>)| {
        let mut report = Report::default();
        let result = crate::recurse(|| work(&scope, *op, body, &mut report));
        // The join reads no body, since those are in other cores' caches by then.
        let view = (!body.view().is_same(ir.view())).then(|| body.view().clone());
        (
            result,
            Some(report).filter(|report| !report.is_empty()).map(Box::new),
            view,
            body.weight(),
            body.tree_verdict(),
        )
    };
    let outcomes: SmallVec<[_; 2]> = match children.len() > 1 && size >= PARALLEL_OPS {
        true => {
            // The last share keeps the other threads waiting, so it is a small part of one thread's work.
            let share = (children.len() / (128 * rayon::current_num_threads())).clamp(1, 64);
            children.par_iter_mut().with_max_len(share).map(run).collect::<Vec<_>>().into()
        }
        false => children.iter_mut().map(run).collect(),
    };
    let (mut view, mut joined, mut results) = (None, Ok(()), Ok(Vec::with_capacity(outcomes.len())));
    for ((op, body), (result, later, own_view, weight, verdict)) in children.into_iter().zip(outcomes) {
        if let Some(own) = own_view.filter(|_| joined.is_ok()) {
            joined = view
                .get_or_insert_with(|| ir.view().clone())
                .merge(ir, &own)
                .map_err(|error| registry_error(ir, op, &error));
        }
        ir.put_weighed_child(op, body, weight);
        ir.set_verdict_of(op, verdict);
        // Every report is kept, also those after the first error.
        later.into_iter().for_each(|later| report.extend(*later));
        if let Ok(all) = &mut results {
            match result {
                Ok(result) => all.push(result),
                Err(error) => results = Err(error),
            }
        }
    }
    if let Some(view) = view.filter(|view| !view.is_same(ir.view())) {
        ir.widen_view(&view);
    }
    results.and_then(|results| joined.map(|()| results))
}

type BodyWork<'a, T> = dyn Fn(&mut Body, &Scope<'_>, Op, Vec<T>, &mut Report) -> Result<T> + Sync + 'a;

/// Runs `work` on the bodies in `body`, and then on `body` with their results.
fn fold_body<T: Send>(
    outer: &Scope<'_>,
    owner: Op,
    body: &mut Body,
    report: &mut Report,
    work: &BodyWork<'_, T>,
) -> Result<T> {
    let mut inner = Vec::new();
    if body.has_nested_bodies() {
        let ops: SmallVec<[Op; 4]> = body.walk().filter(|&op| body.child(op).is_some()).collect();
        inner = for_children(body, Link::Inside(outer, owner), ops, report, &|scope, op, child, report| {
            fold_body(scope, op, child, report, work)
        })?;
    }
    work(body, outer, owner, inner, report)
}

/// Runs `work` on the body of `op` and on all those inside it.
pub(super) fn fold_bodies<T: Send>(
    ir: &mut Body,
    op: Op,
    link: Link<'_>,
    report: &mut Report,
    work: &BodyWork<'_, T>,
) -> Result<T> {
    let mut results =
        for_children(ir, link, vec![op], report, &|scope, op, body, report| fold_body(scope, op, body, report, work))?;
    results.pop().ok_or_else(|| op.error(ir, "is not isolated from above, so no pass can run on it"))
}

/// What all the work of one run shares.
#[derive(Clone, Copy)]
pub(super) struct Runner<'a> {
    pub(super) cx: &'a Context,
    pub(super) manager: &'a PassManager,
    pub(super) resources: &'a Resources,
    dumper: Option<&'a Dumper<'a>>,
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
    fn fuses(self, step: &Step) -> bool {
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
                    catch(|| pass.run_whole(&mut PassContext { ir, op, link, state }))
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
        start.into_iter().for_each(|start| report.add_time(pass.name(), start.elapsed()));
        outcome
    }

    /// Runs passes that take one body at a time, back to back.
    fn run_on_body(self, steps: &[Step], ir: &mut Body, outer: &Scope<'_>, owner: Op, report: &mut Report) -> Result {
        for step in steps {
            let Step::Pass(pass) = step else { continue };
            let Some(run) = pass.per_body() else { continue };
            let start = report.diagnostics.len();
            self.timed(pass, report, |report| {
                let state = PassState { runner: self, pass, report };
                guard(pass, OpRef { ir: outer.body(), op: owner }, || run(&mut BodyContext { ir, outer, owner, state }))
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

    /// Runs `pipeline` on the ops directly inside `op` that it is for.
    fn run_nested(self, pipeline: &Pipeline, ir: &mut Body, op: Op, link: Link<'_>, report: &mut Report) -> Result {
        let mut anchors =
            pipeline.steps.iter().filter_map(|step| if let Step::Pass(pass) = step { pass.def.anchor } else { None });
        let anchor = pipeline.anchor.as_deref().or_else(|| anchors.next().map(|def| def.name()));
        let work = |outer: &Scope<'_>, owner: Op, body: &mut Box<Body>, report: &mut Report| {
            let inner = body.roots().flat_map(|region| region.ops(body));
            let ops: Vec<Op> = inner
                .filter(|op| {
                    anchor.map_or(op.has(body, Traits::ISOLATED), |anchor| op.name_bytes(body) == anchor.as_bytes())
                })
                .collect();
            if let Some(open) = ops.iter().find(|op| !op.has(body, Traits::ISOLATED)) {
                return Err(open.error(body, "is not isolated from above, so no pass can run on it"));
            }
            let headers =
                for_children(body, Link::Inside(outer, owner), ops.clone(), report, &|scope, op, child, report| {
                    self.run_on_child(pipeline, scope, op, child, report)
                })?;
            ops.into_iter()
                .zip(headers)
                .for_each(|(op, header)| header.into_iter().for_each(|header| header.commit(body, op)));
            Ok(())
        };
        for_children(ir, link, vec![op], report, &work).map(drop)
    }

    /// Runs `pipeline` on `op` and its `body`, and returns the op's header if that has changed.
    pub(super) fn run_on_child(
        self,
        pipeline: &Pipeline,
        scope: &Scope<'_>,
        op: Op,
        body: &mut Box<Body>,
        report: &mut Report,
    ) -> Result<Option<Header>> {
        if pipeline.steps.iter().all(|step| self.fuses(step)) {
            let work: &BodyWork<'_, ()> =
                &|body, outer, owner, _, report| self.run_on_body(&pipeline.steps, body, outer, owner, report);
            fold_body(scope, op, body, report, work)?;
            if self.manager.verify_each && body.has_nested_bodies() {
                // This is due later anyway, when the bodies have left the cache.
                verify_body(&scope.enter(op, body), op.def(scope).traits, Depth { nested: true, symbols: false })?;
            }
            return Ok(None);
        }
        let (mut holder, block) = Body::holder(self.cx, body.view().clone());
        let operands: Vec<_> =
            op.operands(scope).types().map(|ty| holder.add_arg(block, ty, op.location(scope))).collect();
        let (results, before) = (op.results(scope).type_list(), Header::of(scope, op));
        let state =
            OpState::new(op.def(scope)).operands(&operands).results(&results).props(&before.props).attrs(before.attrs);
        let copy = holder.create_without_regions(&state, before.location);
        holder.move_op(copy, Position::End(block));
        let empty = Box::new(Body::new(self.cx, holder.view().clone()));
        holder.attach_body(copy, Some(std::mem::replace(body, empty)));
        holder.set_verdict(Verdict::VERIFIED);
        let status = self.run(pipeline, &mut holder, copy, Link::StandsFor(scope, op), report);
        if !copy.is_live(&holder) {
            return Err(op.error(scope, "was erased by a pass that ran on it; run that pass on the op around it"));
        }
        holder.take_child(copy).into_iter().for_each(|taken| *body = taken);
        status.map(|()| Some(Header::of(&holder, copy)).filter(|after| *after != before))
    }
}

/// The parts of an op that a pass which runs on it may change, besides its contents.
#[derive(PartialEq)]
pub(super) struct Header {
    props: Vec<Option<crate::Attr>>,
    attrs: Option<crate::Attr>,
    location: crate::Location,
}

impl Header {
    fn of(ir: &Body, op: Op) -> Self {
        Self { props: op.props(ir).into(), attrs: op.attr_dict(ir), location: op.location(ir) }
    }

    pub(super) fn commit(self, ir: &mut Body, op: Op) {
        ir.morph(op, op.def(ir), &self.props);
        ir.set_attr_dict(op, self.attrs);
        ir.set_location(op, self.location);
    }
}
