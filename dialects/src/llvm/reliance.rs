//! What LLVM's linkages and attributes leave a pass to rely on in a function. A `func.func` carries the same
//! attributes to its lowering.

use tessir_engine::{Attr, Body, BodyReliance, Op, OpKind, Property, Reliance};

use super::{FuncOp, Linkage};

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

pub(super) const OF_LLVM_FUNC: BodyReliance = BodyReliance(|ir, op| {
    let function = FuncOp::wrap(op);
    of_linkage(function.linkage(ir)) & of_attributes(ir, op, function.arg_attrs(ir), function.passthrough(ir))
});

pub(crate) const OF_FUNC: BodyReliance = BodyReliance(|ir, op| {
    let linkage = op.attr(ir, "llvm.linkage").and_then(|linkage| Linkage::get(ir, linkage));
    let passthrough = op.attr(ir, "passthrough").and_then(|entries| entries.as_array(ir));
    let parameters = crate::func::FuncOp::wrap(op).arg_attrs(ir);
    let mut reliance =
        of_linkage(linkage.unwrap_or(Linkage::External)) & of_attributes(ir, op, parameters, passthrough);
    if op.attr(ir, "llvm.emit_c_interface").is_some() {
        reliance -= Reliance::ARGUMENTS;
    }
    reliance
});

/// Whether one of these dictionaries of attributes makes its parameter point at memory other than the operand does.
pub fn has_own_memory(ir: &Body, parameters: Option<&[Attr]>) -> bool {
    let has_one = |attrs: &Attr| OWN_MEMORY.iter().any(|name| attrs.get(ir, name).is_some());
    parameters.unwrap_or_default().iter().any(has_one)
}

fn of_linkage(linkage: Linkage) -> Reliance {
    match linkage {
        Linkage::External | Linkage::Internal | Linkage::Private => Reliance::all(),
        // The linker may pick a body that means the same but was optimised otherwise, or give this one other callers.
        Linkage::LinkonceOdr | Linkage::WeakOdr | Linkage::AvailableExternally => {
            Reliance::COPIES | Reliance::SINGLE_RETURN
        }
        _ => Reliance::SINGLE_RETURN,
    }
}

fn of_attributes(ir: &Body, op: Op, parameters: Option<&[Attr]>, passthrough: Option<&[Attr]>) -> Reliance {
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
