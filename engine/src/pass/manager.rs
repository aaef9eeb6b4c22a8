//! The pass manager: the settings of a run, and its start on a module.

use super::dump::Dumper;
use super::faults::registry_error;
use super::runner::Runner;
use super::{Dumps, Pipeline, Report};
use crate::arena::Link;
use crate::{Diagnostic, Location, Module, Result, Severity};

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
    /// The passes that a transform script may run by name, besides the stock ones.
    pub named_passes: Vec<super::PassDef>,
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
            named_passes: Vec::new(),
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
        let error = others.fold(first, |first, other| first.with_note(other.location(), other.message()));
        Err(error.with_places(module.ir()))
    }

    /// As [`Self::run`], but what passes had to say is kept also if one fails.
    pub fn run_reporting(&self, module: &mut Module, report: &mut Report) -> Result {
        let earlier = report.diagnostics.len();
        let status = self.run_pipeline(module, report);
        for diagnostic in &mut report.diagnostics[earlier..] {
            diagnostic.find_places(module.ir());
        }
        status.map_err(|error| error.with_places(module.ir()))
    }

    fn run_pipeline(&self, module: &mut Module, report: &mut Report) -> Result {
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
        let cx = module.ir().context().clone();
        let op = module.op();
        let ir = module.ir_mut();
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
