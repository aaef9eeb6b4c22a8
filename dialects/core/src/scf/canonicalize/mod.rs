//! The folds and canonicalization patterns of `scf` ops.

pub mod conditional;
pub mod flow;
pub mod loops;
pub mod parallel;
pub mod while_loop;

use tessir_engine::{Attr, Body, Builder, Type, Value};

use crate::arith::ConstantOp;

fn constant_bool(ir: &Body, value: Value) -> Option<bool> {
    value.constant(ir).and_then(Attr::as_bool)
}

fn emit_bool(b: &mut Builder<'_>, value: bool) -> Value {
    ConstantOp::int(b, Type::I1, value.into())
}
