//! What can go wrong, in words that say what to do.

use std::fmt;

use crate::def::InterfaceDef;
use crate::{Diagnostic, Location, Subject};

/// Why a load, an append or a merge reported an error.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields mean")]
pub enum RegistryError {
    /// No dialect of this name is registered.
    #[error("the dialect `{name}` is not registered; {}register it with `Registry::add_dialect`", match nearest {
        Some(nearest) => format!("did you mean `{nearest}`? If not, "),
        None => String::new(),
    })]
    Unregistered { name: String, nearest: Option<&'static str> },
    /// No extension has this ID.
    #[error("there is no extension `{id}`{}", match nearest {
        Some(nearest) => format!("; did you mean `{nearest}`?"),
        None => String::new(),
    })]
    UnknownExtension { id: String, nearest: Option<String> },
    /// Two descriptors have one name.
    #[error("two different dialects are called `{name}`; register only one of them")]
    DialectClash { name: &'static str },
    /// One ID was added with two lists of needed dialects.
    #[error(
        "the extension `{id}` was added twice with different dialects, [{}] and [{}]; give one of them another ID",
        first.join(", "),
        second.join(", ")
    )]
    ExtensionClash { id: String, first: Vec<&'static str>, second: Vec<&'static str> },
    /// Two extensions attach one interface to one thing.
    #[error("the extensions `{first}` and `{second}` both attach `{interface}` to {subject}; leave one of them out")]
    AttachedTwice { first: String, second: String, interface: &'static str, subject: String },
    /// Two extensions add different definitions with one name.
    #[error("the extensions `{first}` and `{second}` both define {subject}; leave one of them out")]
    DefinedTwice { first: String, second: String, subject: String },
    /// An extension returned an error, panicked, or asked for a change that is never valid.
    #[error("the extension `{id}` failed: {message}")]
    ExtensionFailed { id: String, message: String },
    /// The body of an extension called back into a context.
    #[error("an extension cannot load or append through a context; use `Changes::load` or `Changes::add_extension`")]
    InsideExtension,
    /// A view was used with a context that it does not come from.
    #[error("the view belongs to another context; IR can only be used with the context that made it")]
    ForeignView,
}

impl RegistryError {
    /// This error as a diagnostic at `location`.
    pub fn at(&self, location: Location) -> Diagnostic {
        Diagnostic::error(location, self.to_string())
    }
}

/// An interface was promised and is needed, but no extension has attached it.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[error(
    "the interface `{}` of {} comes from the extension `{extension}`, {cause}",
    interface.name(),
    Described(*subject)
)]
pub struct UnkeptPromise {
    pub(super) interface: &'static InterfaceDef,
    pub(super) subject: Subject,
    pub(super) extension: &'static str,
    pub(super) cause: Unkept,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, thiserror::Error)]
pub(super) enum Unkept {
    #[error("which is not registered; add it to the registry")]
    Missing,
    #[error("which was left out; stop excluding it")]
    Excluded,
    #[error("which waits for the dialect `{0}`; load that dialect")]
    Waiting(&'static str),
    #[error("which failed; see its earlier error")]
    Failed,
    #[error("which ran without attaching it; attach it there")]
    Forgotten,
}

impl UnkeptPromise {
    /// The promised interface.
    pub fn interface(&self) -> &'static InterfaceDef {
        self.interface
    }

    /// What it was promised for.
    pub fn subject(&self) -> Subject {
        self.subject
    }

    /// The ID of the extension that would keep the promise.
    pub fn extension(&self) -> &'static str {
        self.extension
    }

    /// This error as a diagnostic at `location`.
    pub fn at(&self, location: Location) -> Diagnostic {
        Diagnostic::error(location, self.to_string())
    }
}

/// Shows a subject as "the op `arith.addi`".
pub(super) struct Described(pub Subject);

impl fmt::Display for Described {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} `{}`", self.0.noun(), self.0.name())
    }
}
