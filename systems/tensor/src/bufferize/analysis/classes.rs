//! Sets of tensors that may be in one buffer, each with the times at which its elements are read.

use std::collections::BTreeSet;

use crate::bufferize::program::{AccessId, Time};

pub(super) type ClassId = usize;

/// When elements are needed, and for what.
pub(super) type Read = (Time, AccessId);

/// A union-find structure. A join moves the smaller set of reads, so all joins take O(n log² n).
#[derive(Default)]
pub(super) struct Classes {
    parents: Vec<ClassId>,
    classes: Vec<Class>,
}

#[derive(Default)]
pub(super) struct Class {
    pub(super) reads: BTreeSet<Read>,
    /// The start of the last op that has taken the buffer for itself, and by which access.
    pub(super) claimed: Option<(Time, AccessId)>,
    pub(super) is_written: bool,
    pub(super) is_argument: bool,
}

impl Classes {
    pub(super) fn add(&mut self) -> ClassId {
        self.parents.push(self.classes.len());
        self.classes.push(Class::default());
        self.classes.len() - 1
    }

    /// The ID that stands for all that have been joined with `id`.
    pub(super) fn find(&mut self, mut id: ClassId) -> ClassId {
        while self.parents[id] != id {
            self.parents[id] = self.parents[self.parents[id]];
            id = self.parents[id];
        }
        id
    }

    /// The class that `root`, a result of [`Self::find`], stands for.
    pub(super) fn at(&self, root: ClassId) -> &Class {
        &self.classes[root]
    }

    pub(super) fn get_mut(&mut self, id: ClassId) -> &mut Class {
        let root = self.find(id);
        &mut self.classes[root]
    }

    pub(super) fn join(&mut self, a: ClassId, b: ClassId) -> ClassId {
        let mut roots = [a, b].map(|id| self.find(id));
        roots.sort_by_key(|&root| self.classes[root].reads.len());
        let [small, large] = roots;
        if small != large {
            let joined = std::mem::take(&mut self.classes[small]);
            let class = &mut self.classes[large];
            class.reads.extend(joined.reads);
            class.claimed = class.claimed.max(joined.claimed);
            class.is_written |= joined.is_written;
            class.is_argument |= joined.is_argument;
            self.parents[small] = large;
        }
        large
    }
}
