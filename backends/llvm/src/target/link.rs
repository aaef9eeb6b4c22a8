//! Links into a module what it needs of bitcode libraries.

use std::collections::BTreeSet;
use std::ffi::CString;
use std::path::PathBuf;

use inkwell::GlobalVisibility;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::{Linkage, Module};
use inkwell::values::{BasicValue, GlobalValue};

use super::tools;
use crate::translate::raw;

pub(super) struct Linker<'a, 'ctx> {
    pub(super) module: &'a Module<'ctx>,
    /// What the module defined before anything was linked.
    own: BTreeSet<CString>,
}

pub(super) fn symbols<'ctx>(module: &Module<'ctx>) -> impl Iterator<Item = GlobalValue<'ctx>> {
    module.get_functions().map(|function| function.as_global_value()).chain(module.get_globals())
}

/// The definitions that other modules can refer to.
fn exports<'ctx>(module: &Module<'ctx>) -> impl Iterator<Item = GlobalValue<'ctx>> {
    let is_special = |linkage| matches!(linkage, Linkage::Internal | Linkage::Private | Linkage::Appending);
    symbols(module).filter(move |symbol| !symbol.is_declaration() && !is_special(symbol.get_linkage()))
}

impl<'a, 'ctx> Linker<'a, 'ctx> {
    pub(super) fn new(module: &'a Module<'ctx>) -> Self {
        Self { module, own: exports(module).map(|symbol| symbol.get_name().to_owned()).collect() }
    }

    /// The names that the module uses and does not define, other than intrinsics, in sorted order.
    pub(super) fn missing(&self) -> BTreeSet<String> {
        symbols(self.module)
            .filter(|symbol| symbol.is_declaration() && symbol.as_pointer_value().get_first_use().is_some())
            .map(|symbol| symbol.get_name().to_string_lossy().into_owned())
            .filter(|name| !name.starts_with("llvm."))
            .collect()
    }

    /// Links what the module lacks and the bitcode or text `library` has.
    pub(super) fn add(&mut self, name: &str, library: &[u8]) -> Result<(), String> {
        let buffer = MemoryBuffer::create_from_memory_range_copy(library, name);
        let library = self.module.get_context().create_module_from_ir(buffer).map_err(|reason| {
            format!("'{name}' is not LLVM bitcode: {}", reason.to_string_lossy().lines().next().unwrap_or_default())
        })?;
        library.verify().map_err(|reason| format!("'{name}' is not valid: {}", reason.to_string_lossy().trim_end()))?;
        library.set_triple(&self.module.get_triple());
        library.set_data_layout(&self.module.get_data_layout());
        // LLVM copies such a definition only if something refers to it.
        exports(&library).for_each(|symbol| symbol.set_linkage(Linkage::LinkOnceODR));
        // The reason for a failure goes to the context's handler.
        if raw::link(self.module.as_mut_ptr(), library) { Ok(()) } else { Err(format!("cannot link '{name}'")) }
    }

    /// Links from `files`, which may need each other in any order.
    pub(super) fn add_files(&mut self, files: &[PathBuf]) -> Result<(), String> {
        let read = |path: &PathBuf| {
            std::fs::read(path).map_err(|error| format!("cannot read '{}' to link it: {error}", path.display()))
        };
        let contents = files.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        loop {
            let before = self.missing();
            for (path, library) in files.iter().zip(&contents) {
                self.add(&path.to_string_lossy(), library)?;
            }
            let after = self.missing();
            if files.len() < 2 || after.is_empty() || after == before {
                return Ok(());
            }
        }
    }

    /// If the module lacks functions whose names start with `prefix`, links them from the first of `candidates` that
    /// exists. `remedy` says how to get that library.
    pub(super) fn add_vendor_library(
        &mut self,
        prefix: &str,
        candidates: impl FnOnce() -> Vec<PathBuf>,
        remedy: &str,
    ) -> Result<(), String> {
        let lacking = |linker: &Self| {
            let names: Vec<_> = linker.missing().into_iter().filter(|name| name.starts_with(prefix)).collect();
            (!names.is_empty()).then(|| format!("'{}'", names.join("', '")))
        };
        let Some(names) = lacking(self) else { return Ok(()) };
        let candidates = candidates();
        let Some(path) = candidates.iter().find(|path| path.is_file()) else {
            let places = tools::listed(&candidates);
            return Err(format!("it calls {names}, and the library for that is in none of {places}; {remedy}"));
        };
        self.add_files(std::slice::from_ref(path))?;
        lacking(self).map_or(Ok(()), |names| Err(format!("it calls {names}, which '{}' lacks", path.display())))
    }

    /// Lets `rename` change the names of symbols, and keeps track of which are the module's own.
    pub(super) fn rename_exports(&mut self, rename: fn(&Module<'ctx>) -> Result<(), String>) -> Result<(), String> {
        let own: Vec<_> = exports(self.module).filter(|symbol| self.own.contains(symbol.get_name())).collect();
        rename(self.module)?;
        self.own = own.iter().map(|symbol| symbol.get_name().to_owned()).collect();
        Ok(())
    }

    /// Makes all that was linked internal, so that it can be inlined and dropped.
    pub(super) fn hide_imports(self) {
        for symbol in exports(self.module).filter(|symbol| !self.own.contains(symbol.get_name())) {
            symbol.set_visibility(GlobalVisibility::Default);
            symbol.set_linkage(Linkage::Internal);
        }
    }
}
