//! What the models of ops build with.

use tessir_core_dialects::memref::{AllocOp, CastOp, CopyOp};
use tessir_core_dialects::{destination, regions};
use tessir_engine::arena::{SideTable, ValueList};
use tessir_engine::{Attr, Builder, Diagnostic, Op, Position, Result, Type, Use, Value};
use tessir_tensor_dialects::bufferization::ToTensorOp;
use tessir_tensor_dialects::tensor;

use super::calls::Callees;
use super::layout;
use super::options::{Layout, Options};

/// Replaces one op by ops on buffers. It dereferences to a [`Builder`] that is placed before the op.
pub struct Rewriter<'a> {
    pub(super) b: Builder<'a>,
    pub(super) options: &'a Options<'a>,
    pub(super) callees: &'a Callees,
    /// The ops that stay on tensors, if there are any.
    pub(super) kept: Option<&'a SideTable<Op, ()>>,
    /// Whether the op is an insertion whose part is in its place already.
    pub(super) is_idle: bool,
    /// The ops to erase at the end if nothing uses them.
    pub(super) removable: Vec<Op>,
    /// The `memref.get_global`s that have no name yet, with their values.
    pub(super) constants: Vec<(Op, Attr)>,
    pub(super) returns: Vec<Op>,
}

impl<'a> std::ops::Deref for Rewriter<'a> {
    type Target = Builder<'a>;

    fn deref(&self) -> &Builder<'a> {
        &self.b
    }
}

impl std::ops::DerefMut for Rewriter<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.b
    }
}

impl Rewriter<'_> {
    /// Erases `op`, and gives its users `values` in place of its results: a memref for each tensor.
    pub fn replace(&mut self, op: Op, values: &[Value]) {
        for (index, &value) in values.iter().enumerate() {
            self.replace_value(op.result_at(self, index), value);
        }
        if self.position == Position::Before(op) {
            self.position = Position::after(self, op);
        }
        self.b.erase(op);
    }

    /// Replaces `op`, which is in destination-passing style, by its like with no results.
    pub fn write_into_inits(&mut self, op: Op) {
        let inits = destination::inits(self, op).into_iter().flatten();
        let inits: ValueList = inits.map(|init| op.operand(self, init)).collect();
        if !op.results(self).is_empty() {
            regions::with_results(self, op, &[]);
            self.replace(op, &inits);
        }
    }

    /// A new buffer for a tensor of the type `ty`, whose dynamic sizes are `sizes`.
    ///
    /// # Errors
    /// If the options allow no default memory space.
    pub fn allocate(&mut self, ty: Type, sizes: &[Value]) -> Result<Value> {
        let space = layout::default_space(self, ty, self.options, self.location)?;
        Ok(self.allocate_in(ty, sizes, space))
    }

    /// As [`Self::allocate`], in the memory space `space`.
    pub fn allocate_in(&mut self, ty: Type, sizes: &[Value], space: Option<Attr>) -> Value {
        let ty = layout::buffer_type(self, ty, Layout::Identity, space);
        let alignment = self.options.alignment;
        let alloc = AllocOp::build(self, ty, sizes, &[]).set_alignment(self, alignment);
        self.removable.push(*alloc);
        alloc.memref(self)
    }

    /// A new buffer with the shape and the memory space of `buffer`, and with `is_filled` its elements.
    ///
    /// # Errors
    /// If its rank is unknown.
    pub fn duplicate(&mut self, buffer: Value, is_filled: bool) -> Result<Value> {
        self.duplicate_in(buffer, is_filled, buffer.ty(self).memory_space(self))
    }

    pub(super) fn duplicate_in(&mut self, buffer: Value, is_filled: bool, space: Option<Attr>) -> Result<Value> {
        let ty = buffer.ty(self);
        let sources = |value: &Value| value.defined_by::<CastOp>(self).map(|cast| cast.source(self));
        let ranked = std::iter::successors(Some(buffer), sources).find(|value| value.ty(self).shape(self).is_some());
        let Some(ranked) = ranked else {
            return Err(Diagnostic::error(self.location, "cannot copy a tensor of unknown rank; cast it to its rank"));
        };
        let sizes = tensor::dynamic_sizes(self, ranked);
        let copy = self.allocate_in(ranked.ty(self), &sizes, space);
        if is_filled {
            CopyOp::build(self, ranked, copy);
        }
        let ty = layout::buffer_type(self, ty, Layout::Identity, space);
        Ok(self.cast(copy, ty))
    }

    /// `buffer` as a memref of the type `ty`: the same memory if that has the layout, and otherwise a copy.
    ///
    /// # Errors
    /// If a copy is needed, and cannot be made.
    pub fn convert(&mut self, buffer: Value, ty: Type) -> Result<Value> {
        let own = buffer.ty(self);
        if own == ty || layout::always_fits(self, own, ty) {
            return Ok(self.cast(buffer, ty));
        }
        let space = ty.memory_space(self);
        if layout::always_fits(self, layout::buffer_type(self, ty, Layout::Identity, space), ty) {
            let copy = self.duplicate_in(buffer, true, space)?;
            return Ok(self.cast(copy, ty));
        }
        let has_symbols = ty.as_memref(self).is_none_or(|memref| AllocOp::symbol_count(self, memref) > 0);
        if has_symbols {
            let message = format!("cannot make a '{}' of a '{}'", ty.display(self), own.display(self));
            return Err(Diagnostic::error(self.location, message));
        }
        let sizes = tensor::dynamic_sizes(self, buffer);
        let copy = AllocOp::emit(self, ty, &sizes, &[]);
        CopyOp::build(self, buffer, copy);
        Ok(copy)
    }

    /// `buffer` with the identity layout, for which it is copied if need be.
    ///
    /// # Errors
    /// As for [`Self::convert`].
    pub fn contiguous(&mut self, buffer: Value) -> Result<Value> {
        self.convert(buffer, layout::with_layout(self, buffer.ty(self), Layout::Identity))
    }

    /// `buffer`, which is known to fit the type `ty`, with that type.
    pub(super) fn cast(&mut self, buffer: Value, ty: Type) -> Value {
        if buffer.ty(self) == ty {
            return buffer;
        }
        let cast = CastOp::build(self, ty, buffer);
        self.removable.push(*cast);
        cast.dest(self)
    }

    /// The uses of `tensor` by ops that stay on tensors.
    pub(super) fn kept_uses(&self, tensor: Value) -> Vec<Use> {
        let Some(kept) = self.kept.filter(|_| tensor.ty(self).is_tensor(self)) else { return Vec::new() };
        tensor.uses(self).filter(|used| kept.contains(used.op)).collect()
    }

    /// Gives `uses` a tensor of the type `ty`, made of `buffer` at `position`.
    fn restore(&mut self, uses: &[Use], ty: Type, buffer: Value, position: Position) {
        if !uses.is_empty() {
            let tensor = ToTensorOp::emit(&mut self.at(position), ty, buffer);
            for used in uses {
                self.set_operand(used.op, used.index, tensor);
            }
        }
    }

    fn replace_value(&mut self, old: Value, new: Value) {
        let uses = self.kept_uses(old);
        if !uses.is_empty() {
            self.restore(&uses, old.ty(self), new, after_definition(self, old));
        }
        self.replace_uses(old, new);
    }

    /// Makes the tensor `value` a memref of the type `ty`, where it is.
    pub(super) fn retype(&mut self, value: Value, ty: Type) {
        let uses = self.kept_uses(value);
        let old = value.ty(self);
        self.set_type(value, ty);
        if !uses.is_empty() {
            self.restore(&uses, old, value, after_definition(self, value));
        }
    }
}

/// The first position at which `value` can be used.
pub(super) fn after_definition(ir: &tessir_engine::Body, value: Value) -> Position {
    match value.defining_op(ir) {
        Some(op) => Position::after(ir, op),
        None => Position::start(ir, value.owner_block(ir).expect("a value is a result or an argument")),
    }
}
