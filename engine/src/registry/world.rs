//! The components of the registry's entities, and what an extension needs to query them.
//!
//! Each dialect, op, type, attribute, attachment, pattern and promise of a context is an entity of one `bevy_ecs`
//! world. An [extension](crate::Extension::system) is a read-only system, whose queries see the entities that its own
//! dialects declare. Passes never query the world: a [`View`](crate::View) has the answers in dense tables.

pub use bevy_ecs;
use bevy_ecs::prelude::{Component, World};
pub use bevy_ecs::prelude::{Entity, InMut, Query, With, Without};

use super::columns::Attached;
use crate::def::InterfaceDef;
use crate::rewrite::NamedPattern;
use crate::{AttrDef, DialectDef, Interface, OpDef, Promise, Subject, TypeDef};

/// On every dialect, op, type and attribute, beside the component of its kind.
#[derive(Component, Clone, Copy, Debug)]
pub struct Definition(pub Subject);

/// On a dialect.
#[derive(Component, Clone, Copy, Debug)]
pub struct DefinedDialect(pub &'static DialectDef);

/// On a kind of op.
#[derive(Component, Clone, Copy, Debug)]
pub struct DefinedOp(pub &'static OpDef);

/// On a kind of type.
#[derive(Component, Clone, Copy, Debug)]
pub struct DefinedType(pub &'static TypeDef);

/// On a kind of attribute.
#[derive(Component, Clone, Copy, Debug)]
pub struct DefinedAttr(pub &'static AttrDef);

/// An interface's value for one subject: its own, or one that an extension has attached.
#[derive(Component, Clone)]
pub struct Attachment {
    pub(super) subject: Subject,
    pub(super) value: Attached,
}

impl Attachment {
    /// What has the interface.
    pub fn subject(&self) -> Subject {
        self.subject
    }

    /// Which interface it is.
    pub fn interface(&self) -> &'static InterfaceDef {
        self.value.interface()
    }

    /// The value, if the interface is `I`.
    pub fn get<I: Interface>(&self) -> Option<&I> {
        self.value.downcast()
    }
}

/// A dialect's word that an extension attaches an interface.
#[derive(Component, Clone, Copy, Debug)]
pub struct Promised(pub Promise);

/// A canonicalization pattern that an extension has attached to an op.
#[derive(Component, Clone)]
pub(super) struct AttachedPattern {
    pub root: &'static OpDef,
    pub pattern: NamedPattern,
}

/// On a dialect or the run of an extension: the entities that a view gains with it.
#[derive(Component)]
pub(super) struct Brings(pub Box<[Entity]>);

/// Spawns `dialect` and all that it declares, in the order of their declarations.
pub(super) fn spawn_dialect(world: &mut World, dialect: &'static DialectDef) -> Entity {
    let mut brought = Vec::new();
    spawn_definitions(world, std::iter::once(dialect.into()).chain(dialect.definitions()), &mut brought);
    brought.extend(dialect.promises.iter().map(|&promise| world.spawn(Promised(promise)).id()));
    let own = brought[0];
    world.entity_mut(own).insert(Brings(brought.into()));
    own
}

/// Spawns `subjects` and the interfaces that they implement themselves, and adds those entities to `spawned`.
pub(super) fn spawn_definitions(world: &mut World, subjects: impl Iterator<Item = Subject>, spawned: &mut Vec<Entity>) {
    for subject in subjects {
        let definition = Definition(subject);
        spawned.push(match subject {
            Subject::Dialect(def) => world.spawn((definition, DefinedDialect(def))).id(),
            Subject::Op(def) => world.spawn((definition, DefinedOp(def))).id(),
            Subject::Type(def) => world.spawn((definition, DefinedType(def))).id(),
            Subject::Attr(def) => world.spawn((definition, DefinedAttr(def))).id(),
        });
        for &own in subject.own_interfaces() {
            spawned.push(world.spawn(Attachment { subject, value: Attached::own(own) }).id());
        }
    }
}

/// A world of just `dialects`, for an extension's queries. In the context's own they would also meet whatever other
/// threads had loaded by then, in an order that depends on timing.
pub(super) fn of_dialects(dialects: &[&'static DialectDef]) -> World {
    let mut world = World::new();
    for dialect in dialects {
        spawn_dialect(&mut world, dialect);
    }
    world
}
