//! Located messages about the IR or its text.

use std::fmt;

use crate::text::printable;
use crate::{Context, Location};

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
///
/// It displays as its message alone. `{:?}`, which `unwrap` and a `main` that returns it use, gives a line of
/// `file:line:column: error: message` for it and for each note.
#[derive(Clone, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone)]
struct Parts {
    severity: Severity,
    location: Location,
    /// The `file:line:column` of the location, once a context has been at hand to read it.
    place: Option<String>,
    message: String,
    notes: Vec<Diagnostic>,
}

impl PartialEq for Diagnostic {
    fn eq(&self, other: &Self) -> bool {
        self.severity() == other.severity()
            && self.location() == other.location()
            && self.message() == other.message()
            && self.notes() == other.notes()
    }
}

impl Eq for Diagnostic {}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.0.place {
            write!(f, "{}: ", printable(place))?;
        } else if let Some((line, column)) = self.location().line_and_column() {
            write!(f, "line {line}, column {column}: ")?;
        }
        write!(f, "{}: {}", self.severity(), printable(self.message()))?;
        self.notes().iter().try_for_each(|note| write!(f, "\n{note:?}"))
    }
}

impl Diagnostic {
    /// A diagnostic with no notes.
    #[cold]
    pub fn new(severity: Severity, location: Location, message: impl Into<String>) -> Self {
        Self(Box::new(Parts { severity, location, place: None, message: message.into(), notes: Vec::new() }))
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
        self.0.place = None;
        self
    }

    /// Looks up the files that it and its notes point at, for `{:?}`, which has no context and otherwise shows at most
    /// a line and a column. [`Op::error`](crate::Op::error), reading, verifying and running passes all do this.
    #[cold]
    #[must_use]
    pub fn with_places(mut self, cx: &Context) -> Self {
        self.find_places(cx);
        self
    }

    pub(crate) fn find_places(&mut self, cx: &Context) {
        if self.0.place.is_none()
            && let Some(range) = self.location().first_file(cx)
        {
            let file = range.file.text(cx).replace('\n', "\\n");
            self.0.place = Some(format!("{file}:{}:{}", range.line, range.column));
        }
        for note in &mut self.0.notes {
            note.find_places(cx);
        }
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

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Remark => "remark",
            Self::Note => "note",
        })
    }
}
