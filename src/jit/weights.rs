//! Keeps the data of large constants out of LLVM. The compiled code reads it where the parser has put it.

use std::ffi::c_void;

use tessir_engine::interfaces::Visibility;
use tessir_engine::interned::{AttrKind, DenseElements, element_count};
use tessir_engine::text::Resources;
use tessir_engine::{Context, Module};

use crate::dialects::memref::GlobalOp;

/// Shorter data stays in the code, where LLVM can fold reads of it.
const SHORTEST: usize = 256;

/// The data of the constants that a module only declares. Code that is linked against them must not outlive this.
pub struct Weights {
    addresses: Vec<(String, usize)>,
    _cx: Context,
    _resources: Resources,
}

impl Weights {
    /// Makes a declaration of each large constant `memref.global` at the top of `module`.
    pub fn take(module: &mut Module) -> Self {
        let cx = module.body().context().clone();
        let resources = module.resources().clone();
        let ir = module.body();
        let globals = ir.entry().into_iter().flat_map(|block| block.ops(ir)).filter_map(|op| op.cast::<GlobalOp>(ir));
        let data_of = |global: GlobalOp| {
            let data = match global.initial_value(ir).filter(|_| global.constant(ir))?.kind(&cx) {
                AttrKind::Dense(dense) => dense.data,
                AttrKind::DenseResource(_, name) => resources.blob(name.bytes(&cx))?,
                _ => return None,
            };
            let memref = global.ty(ir).as_memref(&cx).filter(|memref| memref.has_identity_layout(&cx))?;
            // Other elements are padded in memory.
            let size = DenseElements::element_size(&cx, memref.element).filter(|size| size.is_power_of_two())?;
            let len = usize::try_from(element_count(memref.shape)?).ok()?.checked_mul(size)?;
            let alignment = usize::try_from(global.alignment(ir).unwrap_or(1)).ok()?.max(size);
            let address = data.as_ptr().expose_provenance();
            let name = str::from_utf8(global.sym_name(ir).bytes(&cx)).ok().filter(|name| !name.contains('\0'))?;
            let fits = data.len() == len && len >= SHORTEST && address.is_multiple_of(alignment);
            (fits && memref.memory_space.is_none()).then(|| (global, (name.to_owned(), address)))
        };
        let (globals, addresses): (Vec<GlobalOp>, _) = globals.filter_map(data_of).unzip();
        for global in globals {
            let ir = module.body_mut();
            global.set_initial_value(ir, None);
            ir.set_visibility(*global, Visibility::Public);
        }
        Self { addresses, _cx: cx, _resources: resources }
    }

    /// For a module that keeps its constants.
    pub fn none(module: &Module) -> Self {
        Self { addresses: Vec::new(), _cx: module.ir().context().clone(), _resources: Resources::default() }
    }

    /// The name and the address of each.
    pub fn symbols(&self) -> impl Iterator<Item = (&str, *const c_void)> {
        self.addresses.iter().map(|(name, address)| (name.as_str(), std::ptr::with_exposed_provenance(*address)))
    }
}
