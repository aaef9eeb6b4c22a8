//! Building ops at a position.

use super::{Block, Body, Op, OpState, Position, Value};
use crate::interfaces::MaterializeConstant;
use crate::{Attr, Context, Diagnostic, DialectDef, Location, Result, Type};

/// Inserts new ops at a position of a body, to which it dereferences. Typed builders take one:
/// `AddIOp::build(b, x, y)`.
pub struct Builder<'a> {
    cx: &'a Context,
    ir: &'a mut Body,
    /// Where new ops go.
    pub position: Position,
    /// The location that new ops get.
    pub location: Location,
}

impl std::ops::Deref for Builder<'_> {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        self.ir
    }
}

impl std::ops::DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Body {
        self.ir
    }
}

impl<'a> Builder<'a> {
    /// A builder for `ir`, which belongs to `cx`.
    #[inline]
    pub fn new(cx: &'a Context, ir: &'a mut Body, position: Position, location: Location) -> Self {
        assert!(cx.is_same(ir), "the body belongs to another context");
        Self { cx, ir, position, location }
    }

    /// A builder that inserts before `op`, with its location.
    #[inline]
    pub fn before(cx: &'a Context, ir: &'a mut Body, op: Op) -> Self {
        let location = op.location(ir);
        Self::new(cx, ir, Position::Before(op), location)
    }

    /// The context, without a borrow of the builder: what is read through it can be kept while building.
    #[inline]
    pub fn cx(&self) -> &'a Context {
        self.cx
    }

    /// A builder for another position, while this one keeps its own.
    #[inline]
    pub fn at(&mut self, position: Position) -> Builder<'_> {
        Builder { cx: self.cx, ir: self.ir, position, location: self.location }
    }

    /// A builder for the end of `block`, a block of one of the regions of `op`, which may be isolated.
    pub fn inside(&mut self, op: Op, block: Block) -> Builder<'_> {
        Builder { cx: self.cx, ir: op.body_mut(self.ir), position: Position::End(block), location: self.location }
    }

    /// Makes an op and inserts it.
    #[inline]
    pub fn build(&mut self, state: &OpState<'_>) -> Op {
        let op = self.ir.create(state, self.location);
        self.ir.move_op(op, self.position);
        op
    }

    /// Makes an op and inserts it, if its dialect is registered.
    ///
    /// # Errors
    /// What to register, if it is not.
    pub fn try_build(&mut self, state: &OpState<'_>) -> Result<Op> {
        self.ir.load_dialect_of(state.def);
        if self.view.has(state.def.dialect()) {
            return Ok(self.build(state));
        }
        Err(Diagnostic::error(
            self.location,
            format!("'{}' op {}", state.def.name(), state.def.dialect().how_to_register()),
        ))
    }

    /// Builds the constant `attr` of type `ty` in the way of `dialect`, if that has one.
    pub fn materialize(&mut self, dialect: &'static DialectDef, attr: Attr, ty: Type) -> Option<Value> {
        let build = self.view.interface::<MaterializeConstant>(dialect)?.0;
        build(self, attr, ty)
    }
}
