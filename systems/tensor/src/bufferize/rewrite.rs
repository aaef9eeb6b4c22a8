//! Carries out a plan on a body.
//!
//! A tensor is replaced by its buffer, or changes its type, where it is defined. So an op finds memrefs among its
//! operands when its turn comes, and the IR is valid again only at the end.

use std::ops::Range;

use tessir_core_dialects::memref::CastOp;
use tessir_engine::arena::SideTable;
use tessir_engine::{Diagnostic, Op, Position, Result, Type, Value};
use tessir_tensor_dialects::bufferization::{ToBufferOp, ToTensorOp};

use super::Rewriter;
use super::analysis::{Later, Plan};
use super::calls::Callee;
use super::layout;
use super::options::Layout;
use super::program::{AccessId, Link, Program, Relation, Step, TensorId};
use super::rewriter::after_definition;
use super::survey::is_wrapper;

/// Rewrites the body of `r`. `function` has its types, if it is a function whose boundary is bufferized.
pub(super) fn rewrite(r: &mut Rewriter<'_>, program: &Program, plan: &Plan, function: Option<&Callee>) -> Result {
    if let Some((function, entry)) = function.zip(r.entry()) {
        for (position, &ty) in function.inputs.iter().enumerate() {
            let argument = entry.arg(r, position);
            r.location = argument.location(r);
            r.retype(argument, ty);
        }
    }
    let mut driver = Driver { r, program, plan, buffers: SideTable::default() };
    for step in &program.steps {
        match step {
            Step::Start { op, model: Some(_), accesses } => driver.start(*op, accesses.clone())?,
            Step::Start { .. } => {}
            Step::Finish { op, model } => {
                driver.place_before(*op);
                driver.r.is_idle = plan.idle.contains(op);
                (model.rewrite)(*op, driver.r)?;
            }
            Step::Define(tensor) => driver.define(*tensor)?,
        }
    }
    Ok(())
}

/// Makes all returns give the same type for each result that was a tensor, and returns the types of all results. They
/// are the `declared` ones, or with `infers` the sharpest that the returns share.
pub(super) fn unify_returns(r: &mut Rewriter<'_>, old: &[Type], declared: &[Type], infers: bool) -> Result<Vec<Type>> {
    let returns = std::mem::take(&mut r.returns);
    let mut types = declared.to_vec();
    for (position, ty) in types.iter_mut().enumerate() {
        if !old[position].is_tensor(r) {
            continue;
        }
        let uncast = |r: &Rewriter<'_>, op: Op| {
            let value = op.operand(r, position);
            let source = value.defined_by::<CastOp>(r).map(|cast| cast.source(r));
            source.filter(|source| source.ty(r).shape(r) == value.ty(r).shape(r)).unwrap_or(value)
        };
        let returned = returns.iter().map(|&op| Some(uncast(r, op).ty(r)));
        let common = returned.reduce(|a, b| layout::join(r, a?, b?)).flatten();
        *ty = common.filter(|_| infers).unwrap_or(*ty);
        for &op in &returns {
            r.position = Position::Before(op);
            r.location = op.location(r);
            let converted = r.convert(uncast(r, op), *ty)?;
            r.set_operand(op, position, converted);
        }
    }
    Ok(types)
}

/// Erases the allocations and casts that nothing has come to use.
pub(super) fn erase_unused(r: &mut Rewriter<'_>) {
    while let Some(op) = r.removable.pop() {
        if op.is_live(r) && op.is_unused(r) {
            r.erase(op);
        }
    }
}

struct Driver<'a, 'r> {
    r: &'a mut Rewriter<'r>,
    program: &'a Program,
    plan: &'a Plan,
    /// The buffers of the tensors that stay.
    buffers: SideTable<Value, Value>,
}

impl Driver<'_, '_> {
    fn place_before(&mut self, op: Op) {
        let r = &mut *self.r;
        r.location = op.location(r);
        r.position = Position::Before(op.parent(r).filter(|&parent| is_wrapper(r, parent)).unwrap_or(op));
    }

    /// Gives `op` the buffers that it works on.
    fn start(&mut self, op: Op, accesses: Range<AccessId>) -> Result {
        for access in accesses {
            let operand = self.program.accesses[access].operand;
            let old = op.operand(self.r, operand);
            // This op has nothing to do with a tensor that stays.
            if op.is::<ToBufferOp>(self.r) && old.ty(self.r).is_tensor(self.r) && self.plan.copies[access].is_none() {
                continue;
            }
            let mut buffer = self.buffer_of(old)?;
            self.place_before(op);
            if let Some(copy) = self.plan.copies[access] {
                buffer = self.r.duplicate(buffer, copy.is_filled)?;
            }
            for link in self.program.links_from(access).filter(|link| link.is_back) {
                let ty = self.program.tensors[link.target].value.ty(self.r);
                buffer = match self.plan.carried[&link.target] {
                    Later::Same => self.r.cast(buffer, ty),
                    Later::Dense | Later::Strided => self.r.convert(buffer, ty)?,
                };
            }
            if buffer != old {
                self.r.set_operand(op, operand, buffer);
            }
        }
        Ok(())
    }

    fn buffer_of(&mut self, value: Value) -> Result<Value> {
        let r = &mut *self.r;
        let ty = value.ty(r);
        if !ty.is_tensor(r) {
            return Ok(value);
        }
        let made_of = value.defined_by::<ToTensorOp>(r).map(|op| op.buffer(r));
        if let Some(buffer) = made_of.or(self.buffers.get(value).copied()) {
            return Ok(buffer);
        }
        r.location = value.location(r);
        r.position = after_definition(r, value);
        let space = layout::default_space(r, ty, r.options, r.location)?;
        let ty = layout::buffer_type(r, ty, r.options.unknown_layout, space);
        let op = ToBufferOp::build(r, ty, value).set_read_only(r, true);
        r.removable.push(*op);
        self.buffers.insert(value, op.buffer(r));
        Ok(op.buffer(r))
    }

    /// Gives a tensor that only receives values a type that suits all of them.
    fn define(&mut self, id: TensorId) -> Result {
        let program = self.program;
        let is_passed = |link: &Link| matches!(link.relation, Relation::Passed | Relation::Shared);
        if !program.links_to(id).any(is_passed) {
            return Ok(());
        }
        let r = &mut *self.r;
        let value = program.tensors[id].value;
        let sources = || program.links_to(id).filter(|link| !link.is_back).map(|link| &program.accesses[link.access]);
        let types = sources().map(|source| Some(source.op.operand(r, source.operand).ty(r)));
        let unreachable = || Some(layout::buffer_type(r, value.ty(r), Layout::Dynamic, None));
        let Some(mut ty) = types.reduce(|a, b| layout::join(r, a?, b?)).unwrap_or_else(unreachable) else {
            let message = "this tensor can come from buffers in different memory spaces; copy one to the other's";
            return Err(Diagnostic::error(value.location(r), message));
        };
        match self.plan.carried.get(&id) {
            Some(Later::Dense) if layout::is_identity(r, ty) => {}
            Some(Later::Dense | Later::Strided) => ty = layout::with_layout(r, ty, Layout::Dynamic),
            Some(Later::Same) | None => {}
        }
        for source in sources() {
            r.position = Position::Before(source.op);
            r.location = source.op.location(r);
            let converted = r.convert(source.op.operand(r, source.operand), ty)?;
            r.set_operand(source.op, source.operand, converted);
        }
        r.location = value.location(r);
        r.retype(value, ty);
        Ok(())
    }
}
