//! Located messages about the IR or its text.

use crate::Location;

/// The result of work that stops at its first error.
pub type Result<T = (), E = Diagnostic> = std::result::Result<T, E>;

/// How serious a diagnostic is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Severity {
    /// The work failed.
    Error,
    /// The work went on, but the result may surprise.
    Warning,
    /// Information that was asked for.
    Remark,
    /// More about another diagnostic.
    Note,
}

/// A message with its location and notes. It is one pointer wide, so a `Result` of it is cheap.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone, PartialEq, Eq, Debug)]
struct Parts {
    severity: Severity,
    location: Location,
    message: String,
    notes: Vec<Diagnostic>,
}

impl Diagnostic {
    /// A diagnostic with no notes.
    #[cold]
    pub fn new(severity: Severity, location: Location, message: impl Into<String>) -> Self {
        Self(Box::new(Parts { severity, location, message: message.into(), notes: Vec::new() }))
    }

    /// An error with no notes.
    #[cold]
    pub fn error(location: Location, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, location, message)
    }

    /// Adds a note that points at `location`.
    #[must_use]
    pub fn with_note(mut self, location: Location, message: impl Into<String>) -> Self {
        self.0.notes.push(Self::new(Severity::Note, location, message));
        self
    }

    /// Moves the diagnostic to `location`.
    #[must_use]
    pub fn at(mut self, location: Location) -> Self {
        self.0.location = location;
        self
    }

    /// How serious it is.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// What it points at.
    pub fn location(&self) -> Location {
        self.0.location
    }

    /// What it says.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Its notes, in order.
    pub fn notes(&self) -> &[Diagnostic] {
        &self.0.notes
    }
}

impl std::fmt::Display for Severity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Remark => "remark",
            Self::Note => "note",
        })
    }
}
