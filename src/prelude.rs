//! What most programs that build or transform IR need: `use tessir::prelude::*`.

pub use crate::dialects::records;
pub use tessir_engine::{
    Attr, AttrDef, Block, Body, BodyContext, Builder, Context, Diagnostic, DialectDef, Extension, Folded, Folder,
    Ident, Implementation, Location, Module, Op, OpKind, Pass, PassContext, PassDef, PassManager, Patterns, Pipeline,
    Position, Region, Registry, Result, Scope, Type, TypeDef, Value, enumeration, flags, interface, ops, property,
    types,
};
