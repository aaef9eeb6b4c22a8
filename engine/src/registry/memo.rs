//! What a view remembers of the changes that were made to it, so that the many functions which start from their
//! parent's view and load the same dialects do that work once. Its links point only to larger sets, so they form no
//! cycle.

use std::sync::Weak;

use super::sync::RwLock;
use super::view::Published;
use super::{LoadReason, Registry, RegistryError, View};
use crate::DialectDef;

/// How many changes a view remembers. This bounds the search, and the memory that a long-lived view keeps alive.
const MOST_STEPS: usize = 256;

pub(super) enum Change {
    Load(&'static DialectDef, LoadReason),
    Append(Registry),
    Merge(Weak<Published>),
}

/// What a change gives.
#[derive(Clone)]
pub(super) struct Answer {
    /// `None` if the view stays the same.
    pub view: Option<View>,
    pub result: Result<(), RegistryError>,
}

pub(super) struct Memo(RwLock<Vec<(Change, Answer)>>);

impl Memo {
    pub fn new() -> Self {
        Self(RwLock::new(Vec::new()))
    }

    /// The answer for the change that `is_wanted` accepts. If there is none, `make` gives both, with no lock held.
    /// Where two threads race to make it, both get the answer of the first.
    pub fn answer(&self, is_wanted: impl Fn(&Change) -> bool, make: impl FnOnce() -> (Change, Answer)) -> Answer {
        let find = |steps: &[(Change, Answer)]| steps.iter().find(|step| is_wanted(&step.0)).map(|step| step.1.clone());
        if let Some(known) = find(&self.0.read()) {
            return known;
        }
        let (change, answer) = make();
        let mut steps = self.0.write();
        let known = find(&steps);
        if known.is_none() && steps.len() < MOST_STEPS {
            steps.push((change, answer.clone()));
        }
        drop(steps);
        known.unwrap_or(answer)
    }

    #[cfg(all(test, tessir_loom))]
    pub fn len(&self) -> usize {
        self.0.read().len()
    }
}

impl Drop for Memo {
    fn drop(&mut self) {
        // A long series of changes is a long chain of views.
        let steps = std::mem::take(self.0.get_mut());
        if !steps.is_empty() {
            crate::recurse(|| drop(steps));
        }
    }
}
