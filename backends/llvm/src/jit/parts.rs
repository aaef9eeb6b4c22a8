//! Splits a module into parts that are compiled at the same time: its kernels, in shares, and the rest.
//!
//! A kernel is a function with the attribute [`KERNEL_MARK`]. It comes vectorized, and refers to nothing that changes.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ffi::CString;

use inkwell::attributes::AttributeLoc;
use inkwell::module::{Linkage, Module};
use inkwell::values::FunctionValue;

use super::compile::definitions;

/// The attribute that `--tensors-to-kernels` gives its kernels.
const KERNEL_MARK: &str = "tessir-kernel";
/// What compiling any function costs, in instructions.
const FUNCTION_COST: usize = 60;
/// All that kernels need of LLVM's optimiser.
pub(super) const KERNEL_PASSES: &str =
    "globaldce,function(early-cse,simplifycfg,loop-mssa(loop-rotate,licm),simplifycfg)";

/// The names of the kernels of one part.
pub(super) type Share = HashSet<CString>;

fn kernels<'ctx>(module: &Module<'ctx>) -> impl Iterator<Item = FunctionValue<'ctx>> {
    let is_marked =
        |function: &FunctionValue<'_>| function.get_string_attribute(AttributeLoc::Function, KERNEL_MARK).is_some();
    module.get_functions().filter(is_marked).filter(|function| function.count_basic_blocks() > 0)
}

/// The kernels of `module`, in at most `most` shares of about the same work.
pub(super) fn shares(module: &Module<'_>, most: usize) -> Vec<Share> {
    let cost = |function: FunctionValue<'_>| {
        FUNCTION_COST + function.get_basic_block_iter().map(|block| block.get_instructions().count()).sum::<usize>()
    };
    let mut kernels: Vec<(usize, CString)> = kernels(module).map(|it| (cost(it), it.get_name().to_owned())).collect();
    kernels.sort_by_key(|&(cost, _)| Reverse(cost));
    let count = most.min(kernels.len());
    let mut shares = vec![(0, Share::new()); count];
    for (cost, name) in kernels {
        let (total, share) = shares.iter_mut().min_by_key(|(total, _)| *total).expect("there is a share");
        *total += cost;
        share.insert(name);
    }
    shares.into_iter().map(|(_, share)| share).collect()
}

/// Leaves the definitions of the kernels that are not `kept` to other parts.
pub(super) fn drop_kernels(module: &Module<'_>, kept: &Share) {
    for kernel in kernels(module).filter(|kernel| !kept.contains(kernel.get_name())).collect::<Vec<_>>() {
        let name = kernel.get_name().to_string_lossy().into_owned();
        kernel.as_global_value().set_name("");
        let declaration = module.add_function(&name, kernel.get_type(), Some(Linkage::External));
        kernel.replace_all_uses_with(declaration);
        // SAFETY: Nothing refers to it any more.
        #[allow(unsafe_code)]
        unsafe {
            kernel.delete();
        }
    }
}

/// Exports only the kernels of `share`, so that [`KERNEL_PASSES`] drop all that those do not need.
pub(super) fn keep_only(module: &Module<'_>, share: &Share) {
    drop_kernels(module, share);
    for symbol in definitions(module).collect::<Vec<_>>() {
        if symbol.get_linkage() == Linkage::Appending {
            // SAFETY: Nothing refers to a list such as that of the constructors.
            #[allow(unsafe_code)]
            unsafe {
                symbol.delete();
            }
        } else {
            symbol.set_linkage(if share.contains(symbol.get_name()) { Linkage::External } else { Linkage::Internal });
        }
    }
}
