//! Pipelines: passes in order, and pipelines for the ops inside.

use super::{Pass, PassDef, PipelineError};

/// Passes to run on an op, and nested pipelines to run on the isolated ops directly inside it.
#[derive(Clone, Default)]
pub struct Pipeline {
    /// The name of the ops that it runs on; `None` for any.
    pub(super) anchor: Option<String>,
    pub(super) steps: Vec<Step>,
}

#[derive(Clone)]
pub(super) enum Step {
    Pass(Pass),
    Nested(Pipeline),
}

impl Pipeline {
    /// An empty pipeline for any op.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty pipeline for the ops called `name`, such as `func.func`.
    pub fn on(name: &str) -> Self {
        Self { anchor: Some(name.into()), steps: Vec::new() }
    }

    /// Reads a pipeline such as `builtin.module(func.func(cse,canonicalize{top-down=false}))`, made of `passes`.
    pub fn parse(text: &str, passes: &[&PassDef]) -> Result<Self, PipelineError> {
        super::syntax::parse(text, passes)
    }

    /// Adds a pass. One that runs only on another kind of op than this pipeline does is nested.
    pub fn add(&mut self, pass: impl Into<Pass>) -> &mut Self {
        let pass = pass.into();
        match pass.def.anchor.zip(self.anchor.as_deref()) {
            Some((needed, own)) if needed.name() != own => {
                self.nest(Self { anchor: Some(needed.name().into()), steps: vec![Step::Pass(pass)] })
            }
            _ => {
                self.steps.push(Step::Pass(pass));
                self
            }
        }
    }

    /// Adds a pipeline for the ops directly inside. It is joined with the last step if that is for the same ops.
    pub fn nest(&mut self, nested: Pipeline) -> &mut Self {
        match self.steps.last_mut() {
            Some(Step::Nested(last)) if last.anchor.is_some() && last.anchor == nested.anchor => {
                last.steps.extend(nested.steps)
            }
            _ => self.steps.push(Step::Nested(nested)),
        }
        self
    }

    /// The name of the ops that it runs on; `None` for any.
    pub fn anchor(&self) -> Option<&str> {
        self.anchor.as_deref()
    }

    /// Whether it has no steps.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Its passes at any depth, in order.
    pub(super) fn passes(&self) -> Vec<&Pass> {
        let mut passes = Vec::new();
        let mut pending = self.steps.iter().rev().collect::<Vec<_>>();
        while let Some(step) = pending.pop() {
            match step {
                Step::Pass(pass) => passes.push(pass),
                Step::Nested(nested) => pending.extend(nested.steps.iter().rev()),
            }
        }
        passes
    }
}

impl std::fmt::Display for Pipeline {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}(", self.anchor.as_deref().unwrap_or("any"))?;
        for (index, step) in self.steps.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { "," })?;
            match step {
                Step::Pass(pass) => pass.fmt(f)?,
                Step::Nested(nested) => nested.fmt(f)?,
            }
        }
        f.write_str(")")
    }
}
