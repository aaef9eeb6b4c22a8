//! Memory of the device that outlasts a call, and the globals that hold it.

use tessir_core_dialects::arith::{self, AtomicRMWKind, CmpIPredicate, ConstantOp};
use tessir_core_dialects::{memref, scf};
use tessir_engine::interfaces::Visibility;
use tessir_engine::*;
use tessir_gpu_dialects::gpu;

use super::kernel::flat;
use crate::emit::code::{Code, Int};

pub(super) fn index(code: &mut Code<'_>, number: Int) -> Value {
    match number {
        Int::Known(number) => ConstantOp::index(&mut code.b, number),
        Int::Value(value) => arith::IndexCastOp::emit(&mut code.b, Type::INDEX, value),
    }
}

pub(super) fn allocate(b: &mut Builder<'_>, bytes: Value) -> Value {
    let ty = flat(b, Type::I8);
    gpu::AllocOp::build(b, ty, None, &[], &[bytes], &[]).memref(b)
}

pub(super) fn free(b: &mut Builder<'_>, memory: Value) {
    gpu::DeallocOp::build(b, None, &[], memory);
}

/// A `memref.global` of one element.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    name: Ident,
    ty: Type,
}

impl Cell {
    /// It starts with no particular value.
    pub(super) fn define(b: &mut Builder<'_>, name: Ident, element: Type) -> Self {
        let ty = Type::memref(b, &[], element, None, None);
        let global = memref::GlobalOp::build(b, name, ty).set_initial_value(b, Some(Attr::UNIT));
        b.set_visibility(*global, Visibility::Private);
        Self { name, ty }
    }

    pub(super) fn get(self, b: &mut Builder<'_>) -> Value {
        let global = memref::GetGlobalOp::emit(b, self.ty, self.name);
        memref::LoadOp::emit(b, global, &[])
    }

    pub(super) fn set(self, b: &mut Builder<'_>, value: Value) {
        let global = memref::GetGlobalOp::emit(b, self.ty, self.name);
        memref::StoreOp::build(b, value, global, &[]);
    }

    /// Sets an `i32` atomically, and gives what it was.
    fn exchange(self, b: &mut Builder<'_>, number: i64) -> Value {
        let global = memref::GetGlobalOp::emit(b, self.ty, self.name);
        let value = ConstantOp::int(b, Type::I32, number);
        memref::AtomicRMWOp::emit(b, value, global, &[], AtomicRMWKind::Assign)
    }
}

/// The pool that is kept for the next call. A call that finds it in use by another thread allocates its own.
#[derive(Clone, Copy)]
pub(super) struct Spare {
    pub(super) memory: Cell,
    pub(super) is_taken: Cell,
}

/// The pool of one call.
pub(super) struct Lease {
    pub(super) memory: Value,
    is_spare: Value,
}

impl Spare {
    pub(super) fn initialize(self, b: &mut Builder<'_>) {
        let bytes = ConstantOp::index(b, 0);
        let empty = allocate(b, bytes);
        self.memory.set(b, empty);
        self.is_taken.exchange(b, 0);
    }

    pub(super) fn take(self, b: &mut Builder<'_>, bytes: Value) -> Lease {
        let was_taken = self.is_taken.exchange(b, 1);
        let zero = ConstantOp::int(b, Type::I32, 0);
        let is_spare = arith::CmpIOp::emit(b, was_taken, zero, CmpIPredicate::Eq);
        let ty = flat(b, Type::I8);
        let choice = scf::IfOp::with_branches(b, &[ty], is_spare, |b| [self.grown(b, bytes)], |b| [allocate(b, bytes)]);
        Lease { memory: choice.result_at(b, 0), is_spare }
    }

    fn grown(self, b: &mut Builder<'_>, bytes: Value) -> Value {
        let kept = self.memory.get(b);
        let dim = ConstantOp::index(b, 0);
        let size = memref::DimOp::emit(b, kept, dim);
        let is_small = arith::CmpIOp::emit(b, size, bytes, CmpIPredicate::Ult);
        scf::IfOp::with_then(b, is_small, |b| {
            free(b, kept);
            let larger = allocate(b, bytes);
            self.memory.set(b, larger);
        });
        self.memory.get(b)
    }

    pub(super) fn give_back(self, b: &mut Builder<'_>, lease: &Lease) {
        let keep = |b: &mut Builder<'_>| {
            self.is_taken.exchange(b, 0);
            []
        };
        let discard = |b: &mut Builder<'_>| {
            free(b, lease.memory);
            []
        };
        scf::IfOp::with_branches::<[Value; 0]>(b, &[], lease.is_spare, keep, discard);
    }
}
