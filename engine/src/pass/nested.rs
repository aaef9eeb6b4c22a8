//! Runs a nested pipeline on sibling ops.
//!
//! The parent stays shared meanwhile, so a pass that gets a whole op gets a stand-in for it, in a body of its own. What
//! it changes of that op commits at the join.

use super::pipeline::Step;
use super::runner::Runner;
use super::workers::{BodyWork, fold_body, for_children};
use super::{Pipeline, Report};
use crate::arena::{Link, OpState, Verdict};
use crate::verify::{Depth, verify_body};
use crate::{Attr, Body, Location, Op, Position, Result, Scope, Traits};

impl Runner<'_> {
    /// Runs `pipeline` on the ops directly inside `op` that it is for.
    pub(super) fn run_nested(
        self,
        pipeline: &Pipeline,
        ir: &mut Body,
        op: Op,
        link: Link<'_>,
        report: &mut Report,
    ) -> Result {
        let mut anchors =
            pipeline.steps.iter().filter_map(|step| if let Step::Pass(pass) = step { pass.def.anchor } else { None });
        let anchor = pipeline.anchor.as_deref().or_else(|| anchors.next().map(|def| def.name()));
        let work = |outer: &Scope<'_>, owner: Op, body: &mut Box<Body>, report: &mut Report| {
            let inner = body.roots().flat_map(|region| region.ops(body));
            let ops: Vec<Op> = inner
                .filter(|op| {
                    anchor.map_or(op.has(body, Traits::ISOLATED), |anchor| op.name_bytes(body) == anchor.as_bytes())
                })
                .collect();
            if let Some(open) = ops.iter().find(|op| !op.has(body, Traits::ISOLATED)) {
                return Err(open.error(body, "is not isolated from above, so no pass can run on it"));
            }
            let changes =
                for_children(body, Link::Inside(outer, owner), ops.clone(), report, &|scope, op, child, report| {
                    self.run_on_child(pipeline, scope, op, child, report)
                })?;
            for (op, changes) in ops.into_iter().zip(changes) {
                changes.commit(body, op);
            }
            Ok(())
        };
        for_children(ir, link, vec![op], report, &work).map(drop)
    }

    /// Runs `pipeline` on `op` and its `body`, and returns what has changed of the op itself.
    pub(super) fn run_on_child(
        self,
        pipeline: &Pipeline,
        scope: &Scope<'_>,
        op: Op,
        body: &mut Box<Body>,
        report: &mut Report,
    ) -> Result<Changes> {
        if pipeline.steps.iter().all(|step| self.fuses(step)) {
            let work: &BodyWork<'_, ()> =
                &|body, outer, owner, _, report| self.run_on_body(&pipeline.steps, body, outer, owner, report);
            fold_body(scope, op, body, report, work)?;
            if self.manager.verify_each && body.has_nested_bodies() {
                // This is due later anyway, when the bodies have left the cache.
                verify_body(&scope.enter(op, body), op.def(scope).traits, Depth { nested: true, symbols: false })?;
            }
            return Ok(Changes::default());
        }
        let run = |holder: &mut Body, copy, link: Link<'_>| self.run(pipeline, holder, copy, link, report);
        self.with_stand_in(scope, op, body, run).map(|((), changes)| changes)
    }

    /// Runs `work` on a stand-in for `op` that has `body`, and also returns what has changed of the op itself.
    pub(super) fn with_stand_in<T>(
        self,
        scope: &Scope<'_>,
        op: Op,
        body: &mut Box<Body>,
        work: impl FnOnce(&mut Body, Op, Link<'_>) -> Result<T>,
    ) -> Result<(T, Changes)> {
        let (mut holder, block) = Body::holder(self.cx, body.view().clone());
        let operands: Vec<_> =
            op.operands(scope).types().map(|ty| holder.add_arg(block, ty, op.location(scope))).collect();
        let results = op.results(scope).type_list();
        let before = Header::of(scope, op);
        let state =
            OpState::new(op.def(scope)).operands(&operands).results(&results).props(&before.props).attrs(before.attrs);
        let copy = holder.create_without_regions(&state, before.location);
        holder.move_op(copy, Position::End(block));
        if scope.has_columns() {
            scope.lend_components(op, &mut holder, copy);
        }
        let had_columns = holder.has_columns();
        let key = body.existing_key();
        let empty = Box::new(Body::new(self.cx, holder.view().clone()));
        holder.attach_body(copy, Some(std::mem::replace(body, empty)));
        holder.set_verdict(Verdict::VERIFIED);

        let status = work(&mut holder, copy, Link::StandsFor(scope, op));

        let is_live = copy.is_live(&holder);
        if is_live && let Some(taken) = holder.take_child(copy) {
            *body = taken;
        }
        if holder.is_entered() || body.existing_key() != key {
            scope.doubt_entry_of(op);
        }
        if !is_live {
            return Err(op.error(scope, "was erased by a pass that ran on it; run that pass on the op around it"));
        }
        let outcome = status?;
        let header = Some(Header::of(&holder, copy)).filter(|after| *after != before);
        let components = (had_columns || holder.has_columns()).then(|| (Box::new(holder), copy));
        Ok((outcome, Changes { header, components }))
    }
}

/// The parts of an op that a pass which runs on it may change, besides its contents.
#[derive(PartialEq)]
struct Header {
    props: Vec<Option<Attr>>,
    attrs: Option<Attr>,
    location: Location,
}

impl Header {
    fn of(ir: &Body, op: Op) -> Self {
        Self { props: op.props(ir).into(), attrs: op.attr_dict(ir), location: op.location(ir) }
    }
}

/// What passes have done to the stand-in for an op.
#[derive(Default)]
pub(super) struct Changes {
    header: Option<Header>,
    /// The stand-in with its body, if it has or had components.
    components: Option<(Box<Body>, Op)>,
}

impl Changes {
    pub(super) fn commit(self, ir: &mut Body, op: Op) {
        if let Some(header) = self.header {
            ir.morph(op, op.def(ir), &header.props);
            ir.set_attr_dict(op, header.attrs);
            ir.set_location(op, header.location);
        }
        if let Some((mut holder, copy)) = self.components {
            ir.take_back_components(op, &mut holder, copy);
        }
    }
}
