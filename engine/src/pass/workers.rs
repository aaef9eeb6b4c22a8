//! Shares out bodies.
//!
//! The bodies of sibling ops are taken out of their parent and handed to rayon, so each worker has its own to edit
//! and the parent's headers to read. Reports, errors and registry changes are joined in source order.

use rayon::prelude::*;
use smallvec::SmallVec;

use super::Report;
use super::faults::registry_error;
use crate::arena::Link;
use crate::{Body, Op, Result, Scope};

/// Siblings with fewer ops than this among them are not shared out.
const PARALLEL_OPS: usize = 256;

type ChildWork<'a, T> = dyn Fn(&Scope<'_>, Op, &mut Box<Body>, &mut Report) -> Result<T> + Sync + 'a;

/// Runs `work` on the bodies of `ops`, isolated ops of `ir`, and gives them back afterwards.
pub(super) fn for_children<T: Send>(
    ir: &mut Body,
    link: Link<'_>,
    ops: impl IntoIterator<Item = Op>,
    report: &mut Report,
    work: &ChildWork<'_, T>,
) -> Result<Vec<T>> {
    let mut children: SmallVec<[(Op, Box<Body>); 2]> =
        ops.into_iter().filter_map(|op| Some((op, ir.take_child(op)?))).collect();
    let size = ir.weight() + 4 * children.len();
    let scope = Scope::linked(ir, link);
    let run = |(op, body): &mut (Op, Box<Body>)| {
        let mut report = Report::default();
        let result = crate::recurse(|| work(&scope, *op, body, &mut report));
        // The join reads no body, since those are in other cores' caches by then.
        let view = (!body.view().is_same(ir.view())).then(|| body.view().clone());
        (
            result,
            Some(report).filter(|report| !report.is_empty()).map(Box::new),
            view,
            body.weight(),
            body.tree_verdict(),
        )
    };
    let outcomes: SmallVec<[_; 2]> = match children.len() > 1 && size >= PARALLEL_OPS {
        true => {
            // The last share keeps the other threads waiting, so it is a small part of one thread's work.
            let share = (children.len() / (128 * rayon::current_num_threads())).clamp(1, 64);
            children.par_iter_mut().with_max_len(share).map(run).collect::<Vec<_>>().into()
        }
        false => children.iter_mut().map(run).collect(),
    };
    let mut view = None;
    let mut joined = Ok(());
    let mut results = Ok(Vec::with_capacity(outcomes.len()));
    for ((op, body), (result, later, own_view, weight, verdict)) in children.into_iter().zip(outcomes) {
        if let Some(own) = own_view.filter(|_| joined.is_ok()) {
            joined = view
                .get_or_insert_with(|| ir.view().clone())
                .merge(ir, &own)
                .map_err(|error| registry_error(ir, op, &error));
        }
        ir.put_weighed_child(op, body, weight);
        ir.set_verdict_of(op, verdict);
        // Every report is kept, also those after the first error.
        if let Some(later) = later {
            report.extend(*later);
        }
        if let Ok(all) = &mut results {
            match result {
                Ok(result) => all.push(result),
                Err(error) => results = Err(error),
            }
        }
    }
    if let Some(view) = view.filter(|view| !view.is_same(ir.view())) {
        ir.widen_view(&view);
    }
    results.and_then(|results| joined.map(|()| results))
}

pub(super) type BodyWork<'a, T> = dyn Fn(&mut Body, &Scope<'_>, Op, Vec<T>, &mut Report) -> Result<T> + Sync + 'a;

/// Runs `work` on the bodies in `body`, and then on `body` with their results.
pub(super) fn fold_body<T: Send>(
    outer: &Scope<'_>,
    owner: Op,
    body: &mut Body,
    report: &mut Report,
    work: &BodyWork<'_, T>,
) -> Result<T> {
    let mut inner = Vec::new();
    if body.has_nested_bodies() {
        let ops = body.owners();
        inner = for_children(body, Link::Inside(outer, owner), ops, report, &|scope, op, child, report| {
            fold_body(scope, op, child, report, work)
        })?;
    }
    work(body, outer, owner, inner, report)
}

/// Runs `work` on the body of `op` and on all those inside it.
pub(super) fn fold_bodies<T: Send>(
    ir: &mut Body,
    op: Op,
    link: Link<'_>,
    report: &mut Report,
    work: &BodyWork<'_, T>,
) -> Result<T> {
    let mut results =
        for_children(ir, link, vec![op], report, &|scope, op, body, report| fold_body(scope, op, body, report, work))?;
    results.pop().ok_or_else(|| op.error(ir, "is not isolated from above, so no pass can run on it"))
}
