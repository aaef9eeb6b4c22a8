//! What a thread of a GPU does in its own way: it reaches memory through memrefs, and cannot stop the program.

use tessir_core_dialects::arith::{self, AtomicRMWKind, ConstantOp};
use tessir_core_dialects::{memref, scf};
use tessir_engine::*;

use crate::emit::code::Code;

/// The word in which kernels leave the lowest number of an assertion that has failed. They count up through a call.
pub(super) struct Status {
    pub(super) address: Value,
    /// The number of the first of `messages`.
    pub(super) first: Value,
    pub(super) messages: Vec<Ident>,
}

/// A kernel for a GPU while it is built. An address is an `i64` here: a position in a flat memref.
#[derive(Default)]
pub(in crate::emit) struct Thread {
    /// The memref of each address.
    pub(super) memrefs: HashMap<Value, Value>,
    pub(super) status: Option<Status>,
}

impl Thread {
    pub(in crate::emit) fn offset(&mut self, b: &mut Builder<'_>, address: Value, count: Value) -> Value {
        let moved = arith::AddIOp::emit(b, address, count);
        self.memrefs.insert(moved, self.memrefs[&address]);
        moved
    }

    pub(in crate::emit) fn load(&self, b: &mut Builder<'_>, address: Value) -> Value {
        let index = arith::IndexCastOp::emit(b, Type::INDEX, address);
        memref::LoadOp::emit(b, self.memrefs[&address], &[index])
    }

    pub(in crate::emit) fn store(&self, b: &mut Builder<'_>, value: Value, address: Value) {
        let index = arith::IndexCastOp::emit(b, Type::INDEX, address);
        memref::StoreOp::build(b, value, self.memrefs[&address], &[index]);
    }

    fn report(&self, b: &mut Builder<'_>, message: Ident) {
        let status = self.status.as_ref().expect("a kernel with assertions has a status");
        let position = status.messages.iter().position(|&own| own == message).expect("it lists all of them");
        let position = ConstantOp::int(b, Type::I64, position as i64);
        let number = arith::AddIOp::emit(b, status.first, position);
        let number = arith::TruncIOp::emit(b, Type::I32, number);
        let index = arith::IndexCastOp::emit(b, Type::INDEX, status.address);
        memref::AtomicRMWOp::emit(b, number, self.memrefs[&status.address], &[index], AtomicRMWKind::MinS);
    }
}

impl Code<'_> {
    /// The value of the type `ty` that `build` gives, if `condition` holds. If not, none of that runs, and the thread
    /// reports `message` and goes on with 0.
    pub(in crate::emit) fn guarded_on_device(
        &mut self,
        condition: Value,
        message: Ident,
        ty: Type,
        build: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let op = scf::IfOp::build(&mut self.b, &[ty], condition);
        let [holds, fails] = [op.then_region(&self.b), op.else_region(&self.b)].map(|it| self.b.append_block(it, &[]));
        self.fill_block(holds, |code| vec![build(code)]);
        self.fill_block(fails, |code| {
            code.thread.as_ref().expect("this is a kernel for a GPU").report(&mut code.b, message);
            let zero = Attr::zero(&code.b, ty).expect("numbers have a zero");
            vec![ConstantOp::emit(&mut code.b, zero)]
        });
        op.result_at(&self.b, 0)
    }
}
