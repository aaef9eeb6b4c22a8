//! Facts about a body that are computed on demand, and kept until the body is edited.

mod call_graph;
mod cycles;
pub(crate) mod dominance;
mod liveness;
mod symbol_uses;

use std::any::Any;
use std::sync::Arc;

pub use call_graph::CallGraph;
pub use cycles::Cycles;
pub use dominance::Dominance;
pub use liveness::Liveness;
pub use symbol_uses::{SymbolUse, SymbolUses};

use crate::{Body, BodyContext, PassContext};

/// Facts about a body. Any edit drops the cached ones, so a pass never declares what it preserves.
///
/// ```
/// use tessir_engine::{Analysis, Body, BodyContext, Dominance, Result};
///
/// struct OpCount(usize);
///
/// impl Analysis for OpCount {
///     fn compute(ir: &Body) -> Self {
///         Self(ir.walk().count())
///     }
/// }
///
/// fn run(pass: &mut BodyContext<'_>) -> Result {
///     let ops = pass.analysis::<OpCount>();
///     let dominance = pass.analysis::<Dominance>();
///     let unreachable = pass.ir.roots().flat_map(|region| region.blocks(pass.ir));
///     let unreachable = unreachable.filter(|&block| !dominance.is_reachable(pass.ir, block)).count();
///     pass.count("unreachable-blocks", unreachable);
///     pass.count("ops", ops.0);
///     Ok(())
/// }
/// ```
pub trait Analysis: Any + Send + Sync {
    /// Whether it also reads the bodies of the isolated ops inside, so that an edit of those drops it too.
    const IS_NESTED: bool = false;

    /// Computes it. Locations must not matter to it: setting one is no edit.
    fn compute(ir: &Body) -> Self;
}

impl Analysis for Dominance {
    fn compute(ir: &Body) -> Self {
        Self::new(ir)
    }
}

/// The analyses of one body.
#[derive(Default)]
pub(crate) struct Analyses {
    /// The body's count of edits when they were computed.
    edits: u32,
    /// Each with the counts of the nested bodies, if it reads those.
    cached: Vec<(Arc<dyn Any + Send + Sync>, Vec<u32>)>,
}

fn nested_edits(ir: &Body) -> Vec<u32> {
    let mut counts = Vec::new();
    let mut pending = Vec::from_iter(ir.children());
    while let Some(body) = pending.pop() {
        counts.push(body.edits);
        pending.extend(body.children());
    }
    counts
}

impl Body {
    /// The analysis `A` of the body as it is now. The result borrows nothing, and does not follow later edits.
    pub fn analysis<A: Analysis>(&mut self) -> Arc<A> {
        let edits = self.edits;
        let nested = if A::IS_NESTED { nested_edits(self) } else { Vec::new() };
        let Analyses { edits: computed_at, cached } = self.analyses_mut();
        if std::mem::replace(computed_at, edits) != edits {
            cached.clear();
        }
        cached.retain(|entry| !entry.0.is::<A>() || entry.1 == nested);
        if let Some(found) = cached.iter().find_map(|entry| Arc::clone(&entry.0).downcast().ok()) {
            return found;
        }
        let fresh = Arc::new(A::compute(self));
        self.analyses_mut().cached.reserve_exact(1);
        self.analyses_mut().cached.push((fresh.clone(), nested));
        fresh
    }
}

impl BodyContext<'_> {
    /// The analysis `A` of the body. Passes share it until one edits the body.
    pub fn analysis<A: Analysis>(&mut self) -> Arc<A> {
        self.ir.analysis()
    }
}

impl PassContext<'_> {
    /// The analysis `A` of the op's contents. Passes share it until one edits them.
    pub fn analysis<A: Analysis>(&mut self) -> Arc<A> {
        self.body_mut().analysis()
    }
}
