//! The descriptor of a pass, and a pass with its options set.

use std::any::Any;
use std::sync::Arc;

use super::syntax::{split_outside_brackets, unwrap_value};
use super::{AnyOption, BodyContext, PassContext, PipelineError};
use crate::support::spelling::nearest;
use crate::{DialectDef, OpDef, Registry, Result};

/// A kind of pass. Declare it as a `static`.
#[derive(Clone, Copy)]
pub struct PassDef {
    name: &'static str,
    summary: &'static str,
    pub(super) anchor: Option<&'static OpDef>,
    pub(super) dialects: &'static [&'static DialectDef],
    pub(super) extensions: Option<fn() -> Registry>,
    options: &'static [&'static dyn AnyOption],
    run: Run,
}

#[derive(Clone, Copy)]
enum Run {
    Whole(fn(&mut PassContext<'_>) -> Result),
    PerBody(fn(&mut BodyContext<'_>) -> Result),
}

impl PassDef {
    /// A pass that gets one op with all that it holds.
    pub const fn new(name: &'static str, summary: &'static str, run: fn(&mut PassContext<'_>) -> Result) -> Self {
        Self { name, summary, anchor: None, dialects: &[], extensions: None, options: &[], run: Run::Whole(run) }
    }

    /// A pass that gets one body at a time: that of its op and each one nested in it, inner ones first and siblings in
    /// parallel. Consecutive passes of this kind run back to back on a body while it is in cache.
    pub const fn per_body(name: &'static str, summary: &'static str, run: fn(&mut BodyContext<'_>) -> Result) -> Self {
        Self { name, summary, anchor: None, dialects: &[], extensions: None, options: &[], run: Run::PerBody(run) }
    }

    /// Makes it run only on isolated ops of this kind.
    pub const fn on(self, anchor: &'static OpDef) -> Self {
        Self { anchor: Some(anchor), ..self }
    }

    /// The dialects whose ops it may build. They load before it runs.
    pub const fn builds(self, dialects: &'static [&'static DialectDef]) -> Self {
        Self { dialects, ..self }
    }

    /// A registry that is appended before it runs.
    pub const fn brings(self, extensions: fn() -> Registry) -> Self {
        Self { extensions: Some(extensions), ..self }
    }

    /// Its options.
    pub const fn options(self, options: &'static [&'static dyn AnyOption]) -> Self {
        Self { options, ..self }
    }

    /// Its name in a pipeline and on the command line.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// What it does, in one line.
    pub const fn summary(&self) -> &'static str {
        self.summary
    }

    /// The options that it declares.
    pub const fn declared_options(&self) -> &'static [&'static dyn AnyOption] {
        self.options
    }
}

type Closure = Arc<dyn Fn(&mut PassContext<'_>) -> Result + Send + Sync>;

/// A pass with its options set, ready for a [`Pipeline`](super::Pipeline).
#[derive(Clone)]
pub struct Pass {
    pub(super) def: PassDef,
    /// The text and the value of each option of `def`.
    values: Vec<(String, Arc<dyn Any + Send + Sync>)>,
    closure: Option<Closure>,
}

impl Pass {
    /// The pass with its default options.
    pub fn new(def: &PassDef) -> Self {
        let default = |option: &&dyn AnyOption| match option.parse(option.default_text(), &[]) {
            Ok(value) => (option.default_text().into(), value),
            Err(expected) => {
                panic!("the default of the option '{}' of '{}' must be {expected}", option.name(), def.name)
            }
        };
        Self { def: *def, values: def.options.iter().map(default).collect(), closure: None }
    }

    /// The pass with the options in `text`, such as `size=4 unroll-full`.
    pub fn with_options(def: &PassDef, text: &str) -> Result<Self, PipelineError> {
        Self::with_options_among(def, text, &[])
    }

    /// As [`Self::with_options`], where an option that holds a pipeline may name `passes` too.
    pub fn with_options_among(def: &PassDef, text: &str, passes: &[&PassDef]) -> Result<Self, PipelineError> {
        let mut pass = Self::new(def);
        for setting in split_outside_brackets(text, char::is_whitespace) {
            let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
            let Some(index) = def.options.iter().position(|option| option.name() == name) else {
                let hint = nearest(name, def.options.iter().map(|option| option.name()));
                return Err(PipelineError::UnknownOption { pass: def.name, option: name.into(), hint });
            };
            let option = def.options[index];
            let text = unwrap_value(value);
            let bad = |expected| PipelineError::BadOption {
                pass: def.name,
                option: option.name(),
                expected,
                found: text.into(),
            };
            pass.values[index] = (text.into(), option.parse(text, passes).map_err(bad)?);
        }
        Ok(pass)
    }

    /// A pass that runs a closure on each op that it is scheduled on.
    pub fn from_fn(name: &'static str, run: impl Fn(&mut PassContext<'_>) -> Result + Send + Sync + 'static) -> Self {
        Self { closure: Some(Arc::new(run)), ..Self::new(&PassDef::new(name, "", |_| Ok(()))) }
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        self.def.name
    }

    pub(super) fn value(&self, name: &str) -> Option<&(dyn Any + Send + Sync)> {
        Some(&*self.values[self.def.options.iter().position(|option| option.name() == name)?].1)
    }

    pub(super) fn per_body(&self) -> Option<fn(&mut BodyContext<'_>) -> Result> {
        if let Run::PerBody(run) = self.def.run { Some(run) } else { None }
    }

    pub(super) fn run_whole(&self, context: &mut PassContext<'_>) -> Result {
        match (&self.closure, self.def.run) {
            (Some(run), _) => run(context),
            (None, Run::Whole(run)) => run(context),
            (None, Run::PerBody(run)) => context.map_bodies(run).map(drop),
        }
    }
}

impl From<&PassDef> for Pass {
    fn from(def: &PassDef) -> Self {
        Self::new(def)
    }
}

impl std::fmt::Display for Pass {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let settings = self
            .def
            .options
            .iter()
            .zip(&self.values)
            .filter(|(option, value)| !value.0.is_empty() || !option.default_text().is_empty());
        let settings: Vec<String> = settings
            .map(|(option, (text, _))| {
                match text.contains(|letter: char| letter.is_whitespace() || letter == ',') || text.is_empty() {
                    true => format!("{}={{{text}}}", option.name()),
                    false => format!("{}={text}", option.name()),
                }
            })
            .collect();
        if settings.is_empty() {
            f.write_str(self.def.name)
        } else {
            write!(f, "{}{{{}}}", self.def.name, settings.join(" "))
        }
    }
}
