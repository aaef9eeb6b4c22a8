//! Sets of rewrite patterns, indexed by the kind of op that they start at.

use std::sync::Arc;

use crate::{Builder, HashMap, Op, OpDef, OpKind, View};

type Rewrite = Arc<dyn Fn(Op, &mut Builder<'_>) -> Option<()> + Send + Sync>;

/// A canonicalization pattern that an [extension](crate::Changes::attach_pattern) has attached.
#[derive(Clone)]
pub struct NamedPattern {
    name: Arc<str>,
    pub(super) rewrite: Rewrite,
}

impl NamedPattern {
    pub(crate) fn new(
        name: &str,
        rewrite: impl Fn(Op, &mut Builder<'_>) -> Option<()> + Send + Sync + 'static,
    ) -> Self {
        Self { name: name.into(), rewrite: Arc::new(rewrite) }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl View {
    /// The names of the canonicalization patterns of `root`, its own and attached, in the order in which they are
    /// tried.
    pub fn pattern_names(&self, root: &'static OpDef) -> impl Iterator<Item = &str> {
        let own = root.canonicalize.iter().map(|pattern| pattern.name);
        own.chain(self.attached_patterns(root).iter().map(NamedPattern::name))
    }
}

/// Rewrite patterns. A pattern gets a builder placed before its op. It decides first and then edits: one that returns
/// `None` must have changed nothing. Those with a higher benefit are tried first, and the rest in the order added.
#[derive(Clone, Default)]
pub struct Patterns {
    /// Each list also holds the patterns of `for_any`.
    by_kind: HashMap<&'static OpDef, Vec<(u16, Rewrite)>>,
    for_any: Vec<(u16, Rewrite)>,
}

fn insert(list: &mut Vec<(u16, Rewrite)>, benefit: u16, rewrite: Rewrite) {
    list.insert(list.partition_point(|other| other.0 >= benefit), (benefit, rewrite));
}

impl Patterns {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a pattern for the ops of type `T`, with the benefit 1.
    pub fn add<T: OpKind>(
        &mut self,
        rewrite: impl Fn(T, &mut Builder<'_>) -> Option<()> + Send + Sync + 'static,
    ) -> &mut Self {
        self.add_for(T::DEF, 1, move |op, b| rewrite(T::wrap(op), b))
    }

    /// Adds a pattern for the ops of the kind `def`.
    pub fn add_for(
        &mut self,
        def: &'static OpDef,
        benefit: u16,
        rewrite: impl Fn(Op, &mut Builder<'_>) -> Option<()> + Send + Sync + 'static,
    ) -> &mut Self {
        insert(self.by_kind.entry(def).or_insert_with(|| self.for_any.clone()), benefit, Arc::new(rewrite));
        self
    }

    /// Adds a pattern for all ops.
    pub fn add_for_any(
        &mut self,
        benefit: u16,
        rewrite: impl Fn(Op, &mut Builder<'_>) -> Option<()> + Send + Sync + 'static,
    ) -> &mut Self {
        let rewrite: Rewrite = Arc::new(rewrite);
        self.by_kind.values_mut().chain([&mut self.for_any]).for_each(|list| insert(list, benefit, rewrite.clone()));
        self
    }

    /// Adds the canonicalization patterns that the declaration of `def` lists.
    pub fn add_canonicalizations(&mut self, def: &'static OpDef) -> &mut Self {
        def.canonicalize.iter().fold(self, |patterns, own| patterns.add_for(def, 1, own.rewrite))
    }

    /// Applies the first pattern that matches `op`, and says whether one did.
    pub fn apply(&self, op: Op, b: &mut Builder<'_>) -> bool {
        let list = if self.by_kind.is_empty() { None } else { self.by_kind.get(op.def(b)) };
        list.unwrap_or(&self.for_any).iter().any(|pattern| try_rewrite(op, b, &*pattern.1))
    }
}

/// Runs one pattern with the builder placed before `op`.
#[inline]
pub(super) fn try_rewrite(op: Op, b: &mut Builder<'_>, rewrite: &dyn Fn(Op, &mut Builder<'_>) -> Option<()>) -> bool {
    b.position = crate::Position::Before(op);
    b.location = op.location(b);
    rewrite(op, b).is_some()
}
