//! The bodies inside a body: reaching them, weighing them, lending them to workers and giving them a view.

use rayon::prelude::*;
use smallvec::SmallVec;

use super::rows::ControlRow;
use super::{Body, Op};
use crate::View;

/// The isolated ops of a body.
#[derive(Clone, Copy, Default)]
pub(super) struct Nested {
    count: u32,
    /// The sum of their bodies' weights, each as it was when the body was last put in place. It wraps.
    weight: u32,
}

impl Body {
    #[inline]
    pub(super) fn nested(&self) -> Nested {
        self.rare.as_ref().map(|rare| rare.nested).unwrap_or_default()
    }

    /// About how many ops the body and those inside it have. It only guides how work is shared out.
    pub(crate) fn weight(&self) -> usize {
        self.ops.len() + self.nested().weight as usize
    }

    /// The [weight](Self::weight) of the body of `op`, without reading that body.
    #[inline]
    pub(crate) fn weight_of(&self, op: Op) -> usize {
        self.control(op).map_or(0, |control| control.weight as usize)
    }

    fn set_weight_of(&mut self, op: Op, weight: usize) {
        let weight = weight.try_into().unwrap_or(u32::MAX);
        let old = std::mem::replace(&mut self.control_mut(op).weight, weight);
        let nested = &mut self.rare_mut().nested;
        nested.weight = nested.weight.wrapping_add(weight).wrapping_sub(old);
    }

    /// Whether any op here is isolated.
    #[inline]
    pub fn has_nested_bodies(&self) -> bool {
        self.nested().count > 0
    }

    /// The rows among which those of isolated ops are.
    #[inline]
    pub(super) fn holders(&self) -> &[ControlRow] {
        if self.has_nested_bodies() { &self.controls } else { &[] }
    }

    /// The bodies directly inside this one, in no particular order.
    #[inline]
    pub(crate) fn children(&self) -> impl Iterator<Item = &Body> {
        self.holders().iter().filter_map(|control| control.body.as_deref())
    }

    pub(crate) fn children_mut(&mut self) -> impl Iterator<Item = &mut Body> {
        let len = self.holders().len();
        self.controls[..len].iter_mut().filter_map(|control| {
            *control.verdict.get_mut() = 0;
            control.body.as_deref_mut()
        })
    }

    /// The isolated ops whose bodies are in place, in source order.
    pub(crate) fn owners(&self) -> SmallVec<[Op; 4]> {
        if !self.has_nested_bodies() {
            return SmallVec::new();
        }
        self.walk().filter(|&op| self.child(op).is_some()).collect()
    }

    /// As [`Self::for_each_body`] on this thread, for a `visit` that changes nothing which the verifier reads.
    pub(super) fn visit_bodies(&mut self, visit: &mut dyn FnMut(&mut Body)) {
        visit(self);
        if self.has_nested_bodies() {
            for child in self.controls.iter_mut().filter_map(|control| control.body.as_deref_mut()) {
                crate::recurse(|| child.visit_bodies(visit));
            }
        }
    }

    /// Calls `visit` on this body and on all those inside it, in no particular order and on any thread.
    pub(crate) fn for_each_body(&mut self, visit: &(impl Fn(&mut Body) + Sync)) {
        const PARALLEL_BODIES: u32 = 512;
        visit(self);
        let nested = |child: &mut Body| crate::recurse(|| child.for_each_body(visit));
        match self.nested().count {
            0 => {}
            1..PARALLEL_BODIES => self.children_mut().for_each(nested),
            _ => self.children_mut().collect::<Vec<_>>().into_par_iter().with_min_len(64).for_each(nested),
        }
    }

    /// Makes this body and all those inside it see `view` and nothing else.
    pub(crate) fn set_view(&mut self, view: &View) {
        self.for_each_body(&|body| {
            if !body.view.is_same(view) {
                body.view = view.clone();
            }
        });
    }

    /// Makes this body and all those inside it see `view`, which has all that this body sees.
    pub(crate) fn widen_view(&mut self, view: &View) {
        let old = self.view.clone();
        self.for_each_body(&|body| {
            let cx = &body.cx;
            // A body that has loaded more by itself keeps that, unless it clashes with `view`.
            if !body.view.is_same(view) && (body.view.is_same(&old) || body.view.merge(cx, view).is_err()) {
                body.view = view.clone();
            }
        });
    }

    #[inline]
    pub(crate) fn child(&self, op: Op) -> Option<&Body> {
        self.control(op)?.body.as_deref()
    }

    #[inline]
    pub(super) fn child_slot(&mut self, op: Op) -> Option<&mut Option<Box<Body>>> {
        let control =
            self.controls.get_mut(self.ops.get(op.0).control as usize).filter(|control| control.is_isolated)?;
        *control.verdict.get_mut() = 0;
        Some(&mut control.body)
    }

    /// Takes the body of an isolated op, for a worker or for another op. The op has no regions until it gets one back.
    pub(crate) fn take_child(&mut self, op: Op) -> Option<Box<Body>> {
        self.child_slot(op)?.take()
    }

    /// Gives an isolated op its body.
    pub(crate) fn put_child(&mut self, op: Op, body: Box<Body>) {
        let weight = body.weight();
        self.put_weighed_child(op, body, weight);
    }

    /// As [`Self::put_child`], without reading the body, which may be in another core's cache.
    pub(crate) fn put_weighed_child(&mut self, op: Op, body: Box<Body>, weight: usize) {
        self.set_weight_of(op, weight);
        *self.child_slot(op).expect("only an isolated op owns a body") = Some(body);
        self.keep_entered(op);
    }

    /// Makes `op` isolated, with `body` now or through [`Self::put_child`].
    pub(crate) fn attach_body(&mut self, op: Op, mut body: Option<Box<Body>>) {
        self.set_weight_of(op, body.as_deref().map_or(0, Body::weight));
        self.rare_mut().nested.count += 1;
        if let Some(body) = &mut body {
            self.pass_observers_to(body);
        }
        let control = self.control_mut(op);
        control.is_isolated = true;
        control.body = body;
        self.keep_entered(op);
    }

    /// Takes an isolated op that is being erased out of the counts.
    pub(super) fn discount(&mut self, control: &ControlRow) {
        let nested = &mut self.rare_mut().nested;
        nested.count -= 1;
        nested.weight = nested.weight.wrapping_sub(control.weight);
    }

    /// Exchanges the contents of two isolated ops in constant time. Handles and addresses follow the contents.
    pub fn swap_bodies(&mut self, first: Op, second: Op) {
        let mut take = |op| self.take_child(op).expect("`swap_bodies` needs two different isolated ops");
        let of_first = take(first);
        let of_second = take(second);
        for (op, body) in [(first, of_second), (second, of_first)] {
            self.doubt_entry_of(op);
            self.put_child(op, body);
            self.touch_header(op);
        }
    }

    /// Frees the nested bodies from a list, so that their depth costs no stack.
    pub(super) fn drop_nested(&mut self) {
        let mut pending = std::mem::take(&mut self.controls);
        while let Some(control) = pending.pop() {
            if let Some(mut body) = control.body.filter(|body| body.has_nested_bodies()) {
                pending.append(&mut body.controls);
            }
        }
    }
}
