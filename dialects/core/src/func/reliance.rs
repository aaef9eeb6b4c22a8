//! What the attributes that a function carries to LLVM leave a pass to rely on in it.

use tessir_engine::interfaces::{BodyReliance, Reliance};
use tessir_engine::interned::AttrKind;
use tessir_engine::{Attr, Body, Op, OpKind, interface};

use super::FuncOp;

/// For a dialect: what holds of a function whose `llvm.linkage` is this attribute of the dialect.
pub struct LinkageReliance(pub fn(&Body, Attr) -> Reliance);

interface!(LinkageReliance);

/// The attributes of a parameter that make the call copy or place memory.
const OWN_MEMORY: &[&str] = &["llvm.byval", "llvm.inalloca", "llvm.preallocated"];

/// The attributes in `passthrough` that limit what holds, each with what it takes away.
const PASSED_THROUGH: &[(&str, Reliance)] = &[
    ("naked", Reliance::RESULTS.union(Reliance::ARGUMENTS).union(Reliance::COPIES)),
    ("presplitcoroutine", Reliance::RESULTS.union(Reliance::ARGUMENTS).union(Reliance::COPIES)),
    ("returns_twice", Reliance::all()),
    ("noduplicate", Reliance::COPIES),
    ("noinline", Reliance::COPIES),
    ("optnone", Reliance::COPIES),
    ("strictfp", Reliance::COPIES),
];

/// The functions of the C library that return twice, whether or not their declarations say so.
const RETURN_TWICE: &[&[u8]] =
    &[b"setjmp", b"_setjmp", b"sigsetjmp", b"__sigsetjmp", b"savectx", b"vfork", b"getcontext", b"swapcontext"];

pub(super) const OF_FUNC: BodyReliance = BodyReliance(|ir, op| {
    let passthrough = op.attr(ir, "passthrough").and_then(|entries| entries.as_array(ir));
    let mut reliance = of_attributes(ir, op, FuncOp::wrap(op).arg_attrs(ir), passthrough);
    if let Some(linkage) = op.attr(ir, "llvm.linkage") {
        reliance &= of_linkage(ir, linkage);
    }
    if op.attr(ir, "llvm.emit_c_interface").is_some() {
        reliance -= Reliance::ARGUMENTS;
    }
    reliance
});

/// A linkage that no loaded dialect explains may let the linker replace the function.
fn of_linkage(ir: &Body, linkage: Attr) -> Reliance {
    let AttrKind::Dialect(def, _) = linkage.kind(ir) else { return Reliance::SINGLE_RETURN };
    let explained = ir.view().interface::<LinkageReliance>(def.dialect());
    explained.map_or(Reliance::SINGLE_RETURN, |explained| explained.0(ir, linkage))
}

/// Whether one of these dictionaries of attributes makes its parameter point at memory other than the operand does.
pub fn has_own_memory(ir: &Body, parameters: Option<&[Attr]>) -> bool {
    let has_one = |attrs: &Attr| OWN_MEMORY.iter().any(|name| attrs.get(ir, name).is_some());
    parameters.unwrap_or_default().iter().any(has_one)
}

/// What holds of the function `op`, by its name, the attributes of its `parameters` and its `passthrough`.
pub fn of_attributes(ir: &Body, op: Op, parameters: Option<&[Attr]>, passthrough: Option<&[Attr]>) -> Reliance {
    let mut reliance = Reliance::all();
    if has_own_memory(ir, parameters) {
        reliance -= Reliance::ARGUMENTS | Reliance::COPIES;
    }
    if op.symbol_name(ir).is_some_and(|name| RETURN_TWICE.contains(&name.bytes(ir))) {
        reliance -= Reliance::SINGLE_RETURN;
    }
    for entry in passthrough.unwrap_or_default() {
        let Some(key) = entry.as_array(ir).and_then(<[_]>::first).unwrap_or(entry).as_string(ir) else { continue };
        if let Some(&(_, lost)) = PASSED_THROUGH.iter().find(|(name, _)| key.is(ir, name)) {
            reliance -= lost;
        }
    }
    reliance
}
