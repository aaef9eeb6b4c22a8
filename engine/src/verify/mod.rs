//! The verifier.
//!
//! A body is checked in layers, so that each may rely on those before it: every op against its declaration, then the
//! ops' own verifiers and dominance, then the nested bodies in parallel, then what looks into regions or at symbols.
//! The error reported is the first in source order of the first layer that has one.

mod attributes;
mod declaration;
mod structure;
mod traits;

use rayon::prelude::*;
use smallvec::SmallVec;

pub(crate) use declaration::check_declaration;

use crate::store::State;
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

/// Runs `check` on each op, and returns the first error in their order. `enters` says that it reads all of an isolated
/// op's body, and not only its first block.
fn check_each(ir: &Body, ops: &[Op], parallel: bool, enters: bool, check: impl Fn(Op) -> Result + Sync) -> Result {
    let check_all = |ops: &[Op]| {
        if ops.len() < 8 || !ir.has_nested_bodies() {
            return ops.iter().try_for_each(|&op| check(op));
        }
        ops.iter().enumerate().try_for_each(|(position, &op)| {
            let upcoming = |ahead| ir.child(*ops.get(position + ahead)?);
            if enters {
                Body::prefetch(upcoming)
            } else {
                Body::prefetch_outline(upcoming)
            }
            check(op)
        })
    };
    if !parallel {
        return check_all(ops);
    }
    let chunks = ops.par_chunks(ops.len().div_ceil(32 * rayon::current_num_threads()).max(1));
    chunks.find_map_first(|chunk| check_all(chunk).err()).map_or(Ok(()), Err)
}

/// Verifies the ops of the scope's body and all that they hold. `owner` has the traits of the op that owns the body.
pub(crate) fn verify_body(scope: &Scope<'_>, owner: Traits, depth: Depth) -> Result {
    let ir = scope.body();
    let own = ir.is_changed();
    if !own && !ir.has_nested_bodies() {
        let mut users = ir.live_ops().filter(|_| depth.symbols).filter_map(|op| Some((op, op.def(ir).verify_symbols?)));
        if users.all(|(op, verify)| verify(op, scope).is_ok()) {
            return Ok(());
        }
    }
    let mut ops = SmallVec::<[Op; 32]>::with_capacity(ir.op_rows());
    ops.extend(ir.walk());
    let parallel = ops.len() >= PARALLEL_OPS;
    if own {
        check_each(ir, &ops, parallel, false, |op| check_declaration(ir, op))?;
        ir.roots().try_for_each(|region| structure::check_region(scope, region, owner))?;
        if parallel {
            ir.number_all_blocks();
        }
        let dominance = Dominance::new(ir);
        check_each(ir, &ops, parallel, false, |op| structure::check_op(scope, op, &dominance, owner))?;
        check_each(ir, &ops, parallel, false, |op| {
            traits::check_traits(scope, op)?;
            op.def(ir).verify.map_or(Ok(()), |verify| verify(op, scope))
        })?;
    }
    if depth.nested && ir.has_nested_bodies() {
        let owners: SmallVec<[Op; 4]> = ops.iter().copied().filter(|op| op.has(ir, Traits::ISOLATED)).collect();
        check_each(ir, &owners, owners.len() > 1 && ir.weight() >= PARALLEL_OPS, true, |op| {
            let Some(child) = ir.child(op) else { return Ok(()) };
            crate::recurse(|| verify_body(&scope.enter(op, child), op.def(ir).traits, depth))
        })?;
    }
    check_each(ir, &ops, parallel, false, |op| {
        let def = op.def(ir);
        if !op.is_leaf(ir) && (own || op.has(ir, Traits::ISOLATED)) {
            traits::check_region_traits(scope, op)?;
            def.verify_regions.map_or(Ok(()), |verify| verify(op, scope))?;
            attributes::check_signature(scope, op)?;
        }
        if own || op.has(ir, Traits::ISOLATED) {
            attributes::check_own(scope, op)?;
        }
        match def.verify_symbols {
            Some(verify) if depth.symbols && scope.nearest_table(op).is_some() => verify(op, scope),
            _ => Ok(()),
        }
    })?;
    if own {
        // Between passes the answer would soon be out of date. At other times it spares the printer a cold pass.
        let is_plain = depth.nested.then(|| crate::syntax::has_plain_ops(ir));
        ir.set_state(
            is_plain.map_or(State::Verified, |is_plain| if is_plain { State::Plain } else { State::NotPlain }),
        );
    }
    Ok(())
}
