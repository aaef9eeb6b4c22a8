//! What a running pass works with.

use super::runner::Runner;
use super::{OptionValue, Pass, PassOption, Pipeline, Report, faults, workers};
use crate::arena::{Link, OpRef};
use crate::{Body, Context, Diagnostic, Op, Registry, Result, Scope};

/// What both kinds of pass can do: read options, and report. Both contexts dereference to it.
pub struct PassState<'a> {
    pub(super) runner: Runner<'a>,
    pub(super) pass: &'a Pass,
    pub(super) report: &'a mut Report,
}

impl<'a> PassState<'a> {
    /// The context, without a borrow of the IR.
    pub fn cx(&self) -> &'a Context {
        self.runner.cx
    }

    /// The blobs that the module's `dense_resource` attributes name.
    pub fn resources(&self) -> &'a crate::text::Resources {
        self.runner.resources
    }

    /// The value of one of the pass's options.
    ///
    /// # Panics
    /// If the pass does not declare it.
    pub fn option<T: OptionValue>(&self, option: &PassOption<T>) -> &'a T {
        let value = self.pass.value(super::AnyOption::name(option)).and_then(|value| value.downcast_ref());
        value.expect("a pass reads only the options that it declares")
    }

    /// Reports a diagnostic. Reports come out in source order. After an error the pass goes on, and fails at its end.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.report.diagnostics.push(diagnostic);
    }

    /// Whether [memref arguments do not overlap](super::PassManager::assume_distinct_arguments).
    pub fn assumes_distinct_arguments(&self) -> bool {
        self.runner.manager.assume_distinct_arguments
    }

    /// Adds `text` to the [dumps](Report::dumps) of the report, which a tool writes to standard error.
    pub fn dump(&mut self, text: &str) {
        self.report.dumps.extend_from_slice(text.as_bytes());
    }

    /// The [passes that a script may name](super::PassManager::named_passes).
    pub fn named_passes(&self) -> &'a [super::PassDef] {
        &self.runner.manager.named_passes
    }

    /// Adds to one of the pass's statistics.
    pub fn count(&mut self, statistic: &'static str, amount: usize) {
        if self.runner.manager.statistics {
            self.report.count(self.pass.name(), statistic, amount);
        }
    }
}

/// What a pass over one op works with.
pub struct PassContext<'a> {
    /// The body that the op is a row of. The pass may change the op and all that it holds, and nothing else.
    pub ir: &'a mut Body,
    /// The op that the pass runs on.
    pub op: Op,
    pub(super) link: Link<'a>,
    pub(super) state: PassState<'a>,
}

/// What a pass over one body works with.
pub struct BodyContext<'a> {
    /// The body to change. The isolated ops in it have been visited already, and are not entered again.
    pub ir: &'a mut Body,
    pub(super) outer: &'a Scope<'a>,
    pub(super) owner: Op,
    pub(super) state: PassState<'a>,
}

macro_rules! deref_to_state {
    ($($context:ident),*) => {$(
        impl<'a> std::ops::Deref for $context<'a> {
            type Target = PassState<'a>;

            fn deref(&self) -> &PassState<'a> {
                &self.state
            }
        }

        impl std::ops::DerefMut for $context<'_> {
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.state
            }
        }
    )*};
}

deref_to_state!(PassContext, BodyContext);

fn append(cx: &Context, ir: &mut Body, registry: &Registry, at: crate::Location) -> Result {
    let mut view = ir.view().clone();
    view.append(cx, registry).map_err(|error| Diagnostic::error(at, error.to_string()))?;
    ir.widen_view(&view);
    Ok(())
}

impl PassContext<'_> {
    /// The contents of the op.
    pub fn body(&self) -> &Body {
        self.op.body(self.ir)
    }

    /// The contents of the op, to change.
    pub fn body_mut(&mut self) -> &mut Body {
        self.op.body_mut(self.ir)
    }

    /// The scope of [`Self::ir`], through which the ops around it and their symbols can be read.
    pub fn scope(&self) -> Scope<'_> {
        Scope::linked(self.ir, self.link)
    }

    /// Runs `work` on the op's body and on each one nested in it, inner ones first and siblings in parallel. The
    /// results come in that order, and so does the first error.
    pub fn map_bodies<T: Send>(&mut self, work: impl Fn(&mut BodyContext<'_>) -> Result<T> + Sync) -> Result<Vec<T>> {
        self.fold_bodies(|context, inner: Vec<Vec<T>>| {
            let mut all: Vec<T> = inner.into_iter().flatten().collect();
            all.push(work(context)?);
            Ok(all)
        })
    }

    /// As [`Self::map_bodies`], but `work` also gets what it returned for the isolated ops directly in the body, in
    /// source order: the declarations that functions need in their module, for example.
    pub fn fold_bodies<T: Send>(
        &mut self,
        work: impl Fn(&mut BodyContext<'_>, Vec<T>) -> Result<T> + Sync,
    ) -> Result<T> {
        let PassState { runner, pass, .. } = self.state;
        workers::fold_bodies(self.ir, self.op, self.link, self.state.report, &|ir, outer, owner, inner, report| {
            let place = OpRef { ir: outer.body(), op: owner };
            faults::guard(pass, place, || {
                work(&mut BodyContext { ir, outer, owner, state: PassState { runner, pass, report } }, inner)
            })
        })
    }

    /// Makes `registry` known to the work on this op. Its siblings see it only once all of them are done.
    pub fn append(&mut self, registry: &Registry) -> Result {
        append(self.state.cx(), self.ir, registry, self.op.location(self.ir))
    }

    /// Runs `pipeline` on the op, as part of this pass.
    pub fn run_pipeline(&mut self, pipeline: &Pipeline) -> Result {
        let runner = self.state.runner;
        runner.load(pipeline, self.ir, self.op, self.ir.view().clone())?;
        runner.run(pipeline, self.ir, self.op, self.link, self.state.report)
    }
}

impl<'a> BodyContext<'a> {
    /// The op that owns the body, to read.
    pub fn owner(&self) -> OpRef<'a> {
        OpRef { ir: self.outer.body(), op: self.owner }
    }

    /// The scope that the owner is in. It does not borrow the body, so symbols can be looked up while editing.
    pub fn outer(&self) -> &'a Scope<'a> {
        self.outer
    }

    /// What is around the body, for folds that look up symbols.
    pub fn outside(&self) -> crate::rewrite::Outside<'a> {
        crate::rewrite::Outside { scope: self.outer, owner: self.owner }
    }

    /// The scope of the body.
    pub fn scope(&self) -> Scope<'_> {
        self.outer.enter(self.owner, self.ir)
    }

    /// Makes `registry` known to the work on this body. Its siblings see it only once all of them are done.
    pub fn append(&mut self, registry: &Registry) -> Result {
        let owner = self.owner();
        append(self.state.cx(), self.ir, registry, owner.op.location(owner.ir))
    }
}
