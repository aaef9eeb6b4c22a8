//! Links a program against its imports and calls it.
#![allow(unsafe_code)]

use std::collections::HashSet;
use std::ffi::{CStr, CString, c_void};
use std::path::PathBuf;
use std::{mem, ptr};

use object::{Object, ObjectSymbol};

use super::libraries::Libraries;
use super::orc::Linker;
use super::{Error, Program, Value, driver};

/// A program that imports one of these may be called after its entry point has returned, so its code stays mapped.
const LATE_CALLERS: &[&CStr] =
    &[c"atexit", c"__cxa_atexit", c"on_exit", c"pthread_create", c"thrd_create", c"sigaction", c"signal"];

pub(super) struct Import {
    pub(super) name: CString,
    /// A weak import may stay undefined, and then has address zero.
    pub(super) weak: bool,
}

impl Program {
    /// Runs the global constructors, the entry point and the global destructors on this thread, then flushes C's
    /// standard output. Each run starts with fresh globals.
    ///
    /// A symbol that the program does not define is sought in `shared_libraries`, then among the helpers of
    /// [`tessir_runtime`], then in this process and the system's C libraries. If one is missing, nothing runs. As with
    /// `mlir-runner`, a library that defines `__mlir_execution_engine_init` and `__mlir_execution_engine_destroy`
    /// announces its symbols through the first.
    ///
    /// # Safety
    /// The program and the libraries run in this process with no checks, so they must be free of undefined behaviour.
    pub unsafe fn run(&self, shared_libraries: &[PathBuf]) -> Result<Value, Error> {
        // SAFETY: The caller vouches for the same.
        unsafe { self.run_with(shared_libraries, &[]) }
    }

    /// As [`Self::run`], but `symbols`, each a C name and an address, come before all other definitions.
    ///
    /// # Safety
    /// As for [`Self::run`]. Each address must be of what the program declares under that name.
    pub unsafe fn run_with(
        &self,
        shared_libraries: &[PathBuf],
        symbols: &[(&str, *const c_void)],
    ) -> Result<Value, Error> {
        let imports = imports(&self.objects)?;
        let linker = Linker::new().map_err(Error::Link)?;
        // SAFETY: The caller trusts the libraries.
        let mut libraries = unsafe { Libraries::load(shared_libraries) }?;
        libraries.define(symbols);
        let start = linker.link(&self.objects, &resolve(&imports, &libraries)?, driver::NAME).map_err(Error::Link)?;

        let mut result = 0u64;
        // SAFETY: The driver has this type, and stores at most eight bytes. The caller trusts the code that it calls.
        unsafe { mem::transmute::<*const (), driver::Start>(ptr::with_exposed_provenance(start))(&mut result) };
        // A library's destructor may wait for tasks that run the program's code.
        drop(libraries);
        tessir_runtime::flush();
        drop(unless_called_late(linker, &imports));
        Ok(self.result_type.read(result.to_ne_bytes()))
    }
}

/// `linker`, or `None` if its code must stay mapped for good.
pub(super) fn unless_called_late(linker: Linker, imports: &[Import]) -> Option<Linker> {
    if imports.iter().any(|import| LATE_CALLERS.contains(&import.name.as_c_str())) {
        mem::forget(linker);
        return None;
    }
    Some(linker)
}

/// Reads the imports from the object files, since only they show those that code generation added.
pub(super) fn imports(objects: &[Vec<u8>]) -> Result<Vec<Import>, Error> {
    let read = || -> Result<Vec<Import>, Box<dyn std::error::Error>> {
        let files: Vec<object::File<'_>> =
            objects.iter().map(|object| object::File::parse(&object[..])).collect::<Result<_, _>>()?;
        let symbols = || files.iter().flat_map(|file| file.symbols());
        let exports = symbols().filter(|symbol| symbol.is_global() && !symbol.is_undefined());
        let mut known: HashSet<&[u8]> = exports.filter_map(|symbol| symbol.name_bytes().ok()).collect();
        // The linker makes the offset table itself.
        known.extend([&b""[..], b"_GLOBAL_OFFSET_TABLE_"]);
        let mut imports = Vec::new();
        for symbol in symbols().filter(ObjectSymbol::is_undefined) {
            let name = symbol.name_bytes()?;
            if known.insert(name) {
                imports.push(Import { name: CString::new(name)?, weak: symbol.is_weak() });
            }
        }
        imports.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(imports)
    };
    read().map_err(|error| Error::Link(error.to_string()))
}

pub(super) fn resolve<'a>(imports: &'a [Import], libraries: &Libraries) -> Result<Vec<(&'a CStr, usize)>, Error> {
    let mut found = Vec::new();
    let mut missing = Vec::new();
    for Import { name, weak } in imports {
        match libraries.find(name) {
            Some(address) => found.push((name.as_c_str(), address)),
            None if *weak => {}
            None => missing.push(name.to_string_lossy().into_owned()),
        }
    }
    if missing.is_empty() { Ok(found) } else { Err(Error::UnresolvedSymbols(missing)) }
}
