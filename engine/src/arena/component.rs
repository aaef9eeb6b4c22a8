//! Components: typed data on ops, values and blocks, in columns beside the rows of their body.

use std::any::Any;

use super::handle::{Handle, RowKind};
use super::{Block, Body, Op, SideTable, Value};

/// What can have a [`Component`]: an [`Op`], a [`Value`] or a [`Block`].
pub trait Carrier: Handle {
    #[doc(hidden)]
    const KIND: RowKind;
}

impl Carrier for Op {
    const KIND: RowKind = RowKind::Op;
}

impl Carrier for Value {
    const KIND: RowKind = RowKind::Value;
}

impl Carrier for Block {
    const KIND: RowKind = RowKind::Block;
}

/// Data that an op, a value or a block can have, once for each type. It is dropped when that is erased, and goes along
/// when that moves to another body. It is no part of the IR: it is not printed, and setting it is no edit.
///
/// ```
/// use tessir_engine::arena::Component;
/// use tessir_engine::{Context, Module, Op, Registry};
///
/// #[derive(Clone, PartialEq, Debug)]
/// struct Cost(u32);
///
/// impl Component for Cost {
///     type On = Op;
///     const CLONE: Option<fn(&Self) -> Self> = Some(Self::clone);
/// }
///
/// let cx = Context::new(&Registry::new());
/// let mut module = Module::parse(&cx, "module @first {}\nmodule @second {}")?;
/// let ir = module.body_mut();
/// let first = ir.walk().next().unwrap();
/// ir.set_component(first, Cost(3));
/// assert_eq!(ir.column::<Cost>().get(first), Some(&Cost(3)));
///
/// let copy = module.clone();
/// assert_eq!(copy.ir().map_ops_with(|_, _, cost: &Cost| cost.0), [3]);
///
/// module.body_mut().erase(first);
/// assert_eq!(module.body().component::<Cost>(first), None);
/// # Ok::<(), tessir_engine::Diagnostic>(())
/// ```
pub trait Component: Any + Send + Sync + Sized {
    /// What has it.
    type On: Carrier;

    /// How a clone of the IR gets its own. With `None` it gets none.
    const CLONE: Option<fn(&Self) -> Self> = None;

    /// Whether it belongs to the run of a pass that sets it. It is then dropped when that run ends, even by an error,
    /// and the passes that run inside it do not see it.
    const IS_SCRATCH: bool = false;
}

/// The components of one type in one body. Reading one is an indexed load and a comparison.
pub struct Column<C: Component>(pub(super) SideTable<C::On, C>);

impl<C: Component> Column<C> {
    pub(super) const EMPTY: Self = Self(SideTable::new());
    const ABSENT: &'static Self = &Self::EMPTY;

    /// The component of `on`.
    #[inline]
    pub fn get(&self, on: C::On) -> Option<&C> {
        self.0.get(on)
    }

    /// The component of `on`, to change.
    #[inline]
    pub fn get_mut(&mut self, on: C::On) -> Option<&mut C> {
        self.0.get_mut(on)
    }

    /// Whether `on` has the component.
    #[inline]
    pub fn contains(&self, on: C::On) -> bool {
        self.0.contains(on)
    }

    /// Sets the component of `on`, and returns the old one. `ir` is the column's body.
    ///
    /// # Panics
    /// If `on` has been erased, or belongs to another body.
    #[inline]
    #[track_caller]
    pub fn insert(&mut self, ir: &Body, on: C::On, component: C) -> Option<C> {
        on.check(ir);
        self.0.insert(on, component)
    }

    /// Takes the component off `on`.
    #[inline]
    pub fn remove(&mut self, on: C::On) -> Option<C> {
        self.0.remove(on)
    }

    /// All components with what has them, in the order of the table and not of the program.
    pub fn iter(&self) -> impl Iterator<Item = (C::On, &C)> {
        self.0.iter()
    }
}

impl Body {
    /// The body's components of the type `C`. Finding it takes a step for each type that the body has.
    #[inline]
    pub fn column<C: Component>(&self) -> &Column<C> {
        self.existing_column().unwrap_or(Column::ABSENT)
    }

    /// The component `C` of `on`.
    #[inline]
    pub fn component<C: Component>(&self, on: C::On) -> Option<&C> {
        self.existing_column()?.get(on)
    }

    /// The component `C` of `on`, to change.
    #[inline]
    pub fn component_mut<C: Component>(&mut self, on: C::On) -> Option<&mut C> {
        self.existing_column_mut()?.get_mut(on)
    }

    /// Sets a component of `on`, and returns the old one of that type.
    ///
    /// # Panics
    /// If `on` has been erased, or belongs to another body.
    #[inline]
    #[track_caller]
    pub fn set_component<C: Component>(&mut self, on: C::On, component: C) -> Option<C> {
        on.check(self);
        self.column_or_new().0.insert(on, component)
    }

    /// Takes the component `C` off `on`.
    pub fn remove_component<C: Component>(&mut self, on: C::On) -> Option<C> {
        self.existing_column_mut()?.remove(on)
    }

    /// Lets `work` change a column while it reads the body, which lacks that column meanwhile.
    /// A panic drops the column.
    pub fn update_column<C: Component, R>(&mut self, work: impl FnOnce(&Body, &mut Column<C>) -> R) -> R {
        let mut column = std::mem::replace(self.column_or_new(), Column::EMPTY);
        let result = work(self, &mut column);
        *self.column_or_new() = column;
        result
    }

    /// Drops all components of the type `C`, in this body and in those inside it.
    pub fn clear_components<C: Component>(&mut self) {
        self.visit_bodies(&mut Body::drop_column::<C>);
    }
}
