//! The columns of a body, whatever their types, and how they follow erasing, cloning, moving and passes.

use std::any::{Any, TypeId};
use std::sync::atomic::Ordering;

use super::handle::{Handle, Key, RowKind};
use super::{Body, Carrier, Column, Component, Op};

/// One column of a body.
pub(super) struct Shelved {
    component: TypeId,
    kind: RowKind,
    is_cloned: bool,
    is_scratch: bool,
    /// For scratch, how many passes are running inside the one that it belongs to. They do not see it.
    depth: u32,
    column: Box<dyn AnyColumn>,
}

impl Shelved {
    #[inline]
    fn is<C: Component>(&self) -> bool {
        self.component == TypeId::of::<C>() && self.depth == 0
    }
}

/// The keys of some rows of a body.
#[derive(Default)]
pub(super) struct Rows {
    pub(super) ops: Vec<Key>,
    pub(super) values: Vec<Key>,
    pub(super) blocks: Vec<Key>,
}

impl Rows {
    fn of(&self, kind: RowKind) -> &[Key] {
        match kind {
            RowKind::Op => &self.ops,
            RowKind::Value => &self.values,
            RowKind::Block => &self.blocks,
        }
    }
}

/// Gives the row that stands for another.
type Counterpart<'a> = &'a dyn Fn(RowKind, Key) -> Key;

trait AnyColumn: Any + Send + Sync {
    fn forget(&mut self, row: Key);
    fn record(&self, rows: &[Key]) -> Option<Box<dyn Recorded>>;
    fn move_to(&mut self, rows: &[Key], target: &mut Body, counterpart: Counterpart<'_>);
}

/// Clones of some components of one type.
pub(super) trait Recorded: Send + Sync {
    fn copy_to(&self, target: &mut Body, counterpart: Counterpart<'_>);
}

fn set_on_counterpart<C: Component>(target: &mut Body, counterpart: Counterpart<'_>, row: Key, component: C) {
    target.set_component(C::On::from_key(counterpart(C::On::KIND, row)), component);
}

impl<C: Component> AnyColumn for Column<C> {
    fn forget(&mut self, row: Key) {
        self.remove(C::On::from_key(row));
    }

    fn record(&self, rows: &[Key]) -> Option<Box<dyn Recorded>> {
        let clone = C::CLONE?;
        let clones = rows.iter().filter_map(|&row| Some((row, clone(self.get(C::On::from_key(row))?))));
        Some(Box::new(clones.collect::<Vec<_>>()))
    }

    fn move_to(&mut self, rows: &[Key], target: &mut Body, counterpart: Counterpart<'_>) {
        for &row in rows {
            if let Some(component) = self.remove(C::On::from_key(row)) {
                set_on_counterpart(target, counterpart, row, component);
            }
        }
    }
}

impl<C: Component> Recorded for Vec<(Key, C)> {
    fn copy_to(&self, target: &mut Body, counterpart: Counterpart<'_>) {
        let Some(clone) = C::CLONE else { return };
        for (row, component) in self {
            set_on_counterpart(target, counterpart, *row, clone(component));
        }
    }
}

impl Body {
    #[inline]
    fn columns(&self) -> &[Shelved] {
        self.rare.as_ref().map_or(&[], |rare| &rare.columns)
    }

    #[inline]
    fn columns_mut(&mut self) -> &mut [Shelved] {
        self.rare.as_mut().map_or(&mut [], |rare| &mut rare.columns)
    }

    #[inline]
    pub(super) fn existing_column<C: Component>(&self) -> Option<&Column<C>> {
        let column: &dyn Any = &*self.columns().iter().find(|shelved| shelved.is::<C>())?.column;
        column.downcast_ref()
    }

    #[inline]
    pub(super) fn existing_column_mut<C: Component>(&mut self) -> Option<&mut Column<C>> {
        let column: &mut dyn Any = &mut *self.columns_mut().iter_mut().find(|shelved| shelved.is::<C>())?.column;
        column.downcast_mut()
    }

    #[inline]
    pub(super) fn column_or_new<C: Component>(&mut self) -> &mut Column<C> {
        if !self.columns().iter().any(Shelved::is::<C>) {
            self.add_column(Shelved {
                component: TypeId::of::<C>(),
                kind: C::On::KIND,
                is_cloned: C::CLONE.is_some(),
                is_scratch: C::IS_SCRATCH,
                depth: 0,
                column: Box::new(Column::<C>::EMPTY),
            });
        }
        self.existing_column_mut().expect("the column has just been added")
    }

    #[cold]
    fn add_column(&mut self, shelved: Shelved) {
        if shelved.is_scratch && !self.has_had_scratch().load(Ordering::Relaxed) {
            self.has_had_scratch().store(true, Ordering::Relaxed);
        }
        self.rare_mut().columns.push(shelved);
        self.has_columns = true;
    }

    pub(super) fn drop_column<C: Component>(&mut self) {
        self.retain_columns(|shelved| !shelved.is::<C>());
    }

    fn retain_columns(&mut self, keep: impl FnMut(&mut Shelved) -> bool) {
        if self.has_columns {
            self.rare_mut().columns.retain_mut(keep);
            self.has_columns = !self.columns().is_empty();
        }
    }

    /// Drops the components of a row that is being erased.
    pub(super) fn forget_components<H: Carrier>(&mut self, on: H) {
        for shelved in self.columns_mut().iter_mut().filter(|shelved| shelved.kind == H::KIND) {
            shelved.column.forget(on.key());
        }
    }

    /// Clones those components of `rows` that follow a clone.
    pub(super) fn record_components(&self, rows: &Rows) -> Vec<Box<dyn Recorded>> {
        let visible = self.columns().iter().filter(|shelved| shelved.depth == 0);
        visible.filter_map(|shelved| shelved.column.record(rows.of(shelved.kind))).collect()
    }

    /// Moves the components of `rows` to their counterparts in `target`.
    pub(super) fn move_components(&mut self, rows: &Rows, target: &mut Body, counterpart: Counterpart<'_>) {
        for shelved in self.columns_mut().iter_mut().filter(|shelved| shelved.depth == 0) {
            shelved.column.move_to(rows.of(shelved.kind), target, counterpart);
        }
    }

    /// Whether anything in this body may have a component.
    #[inline]
    pub(crate) fn has_columns(&self) -> bool {
        self.has_columns
    }

    /// Gives `copy`, which stands for `op` in `holder`, those components of `op` that follow a clone.
    pub(crate) fn lend_components(&self, op: Op, holder: &mut Body, copy: Op) {
        for recorded in self.record_components(&Rows { ops: vec![op.0], ..Rows::default() }) {
            recorded.copy_to(holder, &|_, _| copy.0);
        }
    }

    /// Gives `op` the components that `copy` has now, in place of those that it [lent](Self::lend_components).
    pub(crate) fn take_back_components(&mut self, op: Op, holder: &mut Body, copy: Op) {
        for shelved in self.columns_mut() {
            if shelved.kind == RowKind::Op && shelved.is_cloned && shelved.depth == 0 {
                shelved.column.forget(op.0);
            }
        }
        holder.move_components(&Rows { ops: vec![copy.0], ..Rows::default() }, self, &|_, _| op.0);
    }

    /// Runs a pass on this body and those inside it, with scratch components of its own. `pass` must not unwind.
    #[inline]
    pub(crate) fn with_own_scratch<R>(&mut self, pass: impl FnOnce(&mut Body) -> R) -> R {
        if self.has_had_scratch().load(Ordering::Relaxed) {
            self.visit_bodies(&mut Body::hide_scratch);
        }
        let result = pass(self);
        if self.has_had_scratch().load(Ordering::Relaxed) {
            self.visit_bodies(&mut Body::end_scratch);
        }
        result
    }

    fn hide_scratch(&mut self) {
        if self.has_columns {
            for shelved in self.columns_mut().iter_mut().filter(|shelved| shelved.is_scratch) {
                shelved.depth += 1;
            }
        }
    }

    fn end_scratch(&mut self) {
        self.retain_columns(|shelved| {
            let is_ended = shelved.is_scratch && shelved.depth == 0;
            shelved.depth = shelved.depth.saturating_sub(1);
            !is_ended
        });
    }
}
