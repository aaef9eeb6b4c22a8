//! The verifier.
//!
//! A body is checked in layers, so that each may rely on those before it: every op against its declaration, then the
//! ops' own verifiers and dominance, then the nested bodies in parallel, then what looks into regions or at symbols.
//! The error reported is the first in source order of the first layer that has one.
//!
//! A body keeps its verdict until it or its owner's header is edited. It keeps none if a verifier has looked further
//! out, and when it changes, the verifiers of the body around it run again.

mod attributes;
mod declaration;
mod elements;
mod structure;
mod survey;
mod traits;

use rayon::prelude::*;
use smallvec::SmallVec;

pub(crate) use declaration::check_declaration;

use crate::arena::Verdict;
use crate::{Body, Dominance, Op, Result, Scope, Traits};

/// Less work than this many ops is not shared out.
const PARALLEL_OPS: usize = 4096;

/// How much is verified.
#[derive(Clone, Copy)]
pub(crate) struct Depth {
    /// Whether nested bodies are verified. In any case a body that has not changed is not verified again.
    pub(crate) nested: bool,
    /// Whether symbol references are checked, which needs every body in its place.
    pub(crate) symbols: bool,
}

impl Depth {
    /// What must be known of ops for nothing to be left to check in them.
    fn settled(self) -> Verdict {
        if self.symbols { Verdict::VERIFIED | Verdict::NO_SYMBOL_USES } else { Verdict::VERIFIED }
    }
}

/// Runs `check` on each op, and returns the first error in their order.
fn check_each(ops: &[Op], parallel: bool, check: impl Fn(Op) -> Result + Sync) -> Result {
    let check_all = |ops: &[Op]| ops.iter().try_for_each(|&op| check(op));
    if !parallel {
        return check_all(ops);
    }
    let chunks = ops.par_chunks(ops.len().div_ceil(32 * rayon::current_num_threads()).max(1));
    chunks.find_map_first(|chunk| check_all(chunk).err()).map_or(Ok(()), Err)
}

/// Verifies the ops of the scope's body and all that they hold. `owner` has the traits of the op that owns the body.
pub(crate) fn verify_body(scope: &Scope<'_>, owner: Traits, depth: Depth) -> Result {
    // References to symbols are checked each time, so only the other verifiers are watched.
    let watched = scope.fresh();
    verify_watched(&watched, scope, owner, depth)?;
    if watched.has_looked_outside() || !scope.uses_caches() {
        scope.set_verdict(scope.verdict() - Verdict::VERIFIED);
    }
    Ok(())
}

fn verify_watched(watched: &Scope<'_>, scope: &Scope<'_>, owner: Traits, depth: Depth) -> Result {
    let ir = scope.body();
    if ir.is_changed() {
        elements::check_all(ir)?;
        return survey::with_findings(ir, |found| {
            check_own_ops(watched, owner, found)?;
            check_last(watched, scope, &found.last, true, depth)?;
            ir.set_verdict(found.verdict);
            Ok(())
        });
    }
    if !ir.has_nested_bodies() && ir.verdict().contains(depth.settled()) {
        return Ok(());
    }
    let is_due = |op: &Op| may_read_bodies(ir, *op) || depth.symbols && op.def(ir).verify_symbols.is_some();
    let check = |ops: SmallVec<[Op; 16]>| check_last(watched, scope, &ops, false, depth);
    // The order of the rows is faster to follow than that of the text, which only an error needs.
    if !ir.has_nested_bodies() && check(ir.live_ops().filter(is_due).collect()).is_ok() {
        return Ok(());
    }
    check(ir.walk().filter(is_due).collect())
}

/// Whether the checks of `op` can depend on a body that is nested in `ir`.
fn may_read_bodies(ir: &Body, op: Op) -> bool {
    let has_hooks = || {
        let def = op.def(ir);
        def.verify.is_some() || !op.is_leaf(ir) || op.attr_dict(ir).is_some()
    };
    ir.has_nested_bodies() && (op.has(ir, Traits::ISOLATED) || has_hooks())
}

fn check_own_ops(scope: &Scope<'_>, owner: Traits, found: &survey::Findings) -> Result {
    let ir = scope.body();
    ir.roots().try_for_each(|region| structure::check_region(scope, region, owner))?;
    if !found.structure.is_empty() {
        let dominance = Dominance::new(ir);
        let parallel = found.structure.len() >= PARALLEL_OPS;
        if parallel {
            ir.number_all_blocks();
        }
        check_each(&found.structure, parallel, |op| structure::check_op(scope, op, &dominance, owner))?;
    }
    check_each(&found.own, found.own.len() >= PARALLEL_OPS, |op| check_own(scope, op, found.has_sound_types))
}

#[inline]
fn check_own(scope: &Scope<'_>, op: Op, has_sound_types: bool) -> Result {
    traits::check_traits(scope, op, has_sound_types)?;
    op.def(scope).verify.map_or(Ok(()), |verify| verify(op, scope))
}

/// Whether to share out a check of `ops` that may read all of their bodies.
fn is_heavy(ir: &Body, ops: &[Op]) -> bool {
    ops.len() >= PARALLEL_OPS || ops.len() > 1 && ir.has_nested_bodies() && ir.weight() >= PARALLEL_OPS
}

/// Verifies the bodies of `ops`, and then what looks into regions or at symbols. `own` says that the ops have changed.
fn check_last(watched: &Scope<'_>, scope: &Scope<'_>, ops: &[Op], own: bool, depth: Depth) -> Result {
    let ir = scope.body();
    if !own && ir.has_nested_bodies() {
        // An op that is as it was may no longer suit the bodies that it sees.
        check_each(ops, is_heavy(ir, ops), |op| {
            if op.has(ir, Traits::ISOLATED) {
                declaration::check_control(ir, op)?;
            }
            if may_read_bodies(ir, op) { check_own(watched, op, true) } else { Ok(()) }
        })?;
    }
    let mut open = SmallVec::<[Op; 8]>::new();
    if depth.nested && ir.has_nested_bodies() {
        let settled = depth.settled() | Verdict::SUITS_OWNER;
        open.extend(
            ops.iter().copied().filter(|&op| op.has(ir, Traits::ISOLATED) && !ir.verdict_of(op).contains(settled)),
        );
        check_each(&open, is_heavy(ir, &open), |op| {
            let Some(child) = ir.child(op) else { return Ok(()) };
            crate::recurse(|| verify_body(&scope.enter(op, child), op.def(ir).traits, depth))?;
            // This is ahead of the checks below, while the body is in the cache. An error there takes it back.
            child.set_verdict(child.verdict() | Verdict::SUITS_OWNER);
            ir.set_verdict_of(op, child.tree_verdict());
            Ok(())
        })
        .inspect_err(|_| reopen(ir, &open))?;
    }
    check_each(ops, is_heavy(ir, ops), |op| {
        let def = op.def(ir);
        if own || may_read_bodies(ir, op) {
            if !op.is_leaf(ir) {
                traits::check_region_traits(watched, op)?;
                declaration::check_arguments(ir, op)?;
                def.verify_regions.map_or(Ok(()), |verify| verify(op, watched))?;
                attributes::check_signature(watched, op)?;
            }
            attributes::check_own(watched, op)?;
        }
        match def.verify_symbols {
            Some(verify) if depth.symbols && scope.nearest_table(op).is_some() => verify(op, scope),
            _ => Ok(()),
        }
    })
    .inspect_err(|_| reopen(ir, &open))
}

/// Notes that the ops of `ir` have not been found to suit the bodies of `ops`.
#[cold]
fn reopen(ir: &Body, ops: &[Op]) {
    for &op in ops {
        if let Some(child) = ir.child(op) {
            child.set_verdict(child.verdict() - Verdict::SUITS_OWNER);
            ir.set_verdict_of(op, child.tree_verdict());
        }
    }
}
