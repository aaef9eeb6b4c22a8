//! What LLVM's linkages leave a pass to rely on in a function.

use tessir_core_dialects::func::reliance::{LinkageReliance, of_attributes};
use tessir_engine::interfaces::{BodyReliance, Reliance};
use tessir_engine::{OpKind, Property};

use super::{FuncOp, Linkage};

pub(super) const OF_LLVM_FUNC: BodyReliance = BodyReliance(|ir, op| {
    let function = FuncOp::wrap(op);
    of_linkage(function.linkage(ir)) & of_attributes(ir, op, function.arg_attrs(ir), function.passthrough(ir))
});

pub(super) const OF_LINKAGE: LinkageReliance =
    LinkageReliance(|ir, attr| of_linkage(Linkage::get(ir, attr).unwrap_or(Linkage::External)));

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
