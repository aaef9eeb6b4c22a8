//! Finds the definitions that a program imports.
#![allow(unsafe_code)]

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ffi::{CStr, c_int, c_void};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::{ptr, slice};

use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY};

use super::Error;

/// Code generation may call into these: mathematics, floats wider than 64 bits, and wide atomics.
const SYSTEM_LIBRARIES: &[&str] = &["libm.so.6", "libgcc_s.so.1", "libatomic.so.1"];

unsafe extern "C" {
    // The C library has this function only for static linking, so `dlsym` does not find it.
    fn atexit(function: extern "C" fn()) -> c_int;
    fn free(memory: *mut c_void);
}

/// The places where symbols are sought: shared libraries, the built-in helpers, the process, and system libraries.
///
/// Libraries stay loaded for good, since a program can leave threads and exit handlers running in them.
#[derive(Default)]
pub(super) struct Libraries {
    /// What libraries announced through `__mlir_execution_engine_init`.
    announced: HashMap<Vec<u8>, usize>,
    /// The libraries that have no such function, and offer all that they export.
    plain: Vec<ManuallyDrop<Library>>,
    destructors: Vec<unsafe extern "C" fn()>,
    system: OnceCell<Vec<ManuallyDrop<Library>>>,
}

impl Libraries {
    /// # Safety
    /// Loading a library runs its code.
    pub(super) unsafe fn load(paths: &[PathBuf]) -> Result<Self, Error> {
        let mut libraries = Libraries::default();
        for path in paths {
            // SAFETY: The caller trusts the library.
            unsafe { libraries.add(path) }?;
        }
        Ok(libraries)
    }

    /// Puts `symbols` before all other definitions.
    pub(super) fn define(&mut self, symbols: &[(&str, *const c_void)]) {
        self.announced.extend(symbols.iter().map(|&(name, address)| (name.into(), address.expose_provenance())));
    }

    /// Returns the address of the first definition of `name`.
    pub(super) fn find(&self, name: &CStr) -> Option<usize> {
        let search = |libraries: &[ManuallyDrop<Library>]| libraries.iter().find_map(|library| export(library, name));
        (self.announced.get(name.to_bytes()).copied())
            .or_else(|| search(&self.plain))
            .or_else(|| Some(tessir_runtime::lookup(name.to_str().ok()?)?.expose_provenance()))
            .or_else(|| (name == c"atexit").then(|| (atexit as *const c_void).expose_provenance()))
            .or_else(|| export(&Library::this(), name))
            .or_else(|| search(self.system.get_or_init(system_libraries)))
    }

    unsafe fn add(&mut self, path: &Path) -> Result<(), Error> {
        // The loader looks for a bare name only on its search path, but a user may mean the working folder.
        let found = std::path::absolute(path).ok().filter(|absolute| absolute.exists());
        // SAFETY: The caller trusts the library.
        let opened = unsafe { Library::open(Some(found.as_deref().unwrap_or(path)), RTLD_LAZY | RTLD_GLOBAL) };
        let library = ManuallyDrop::new(opened.map_err(|error| Error::SharedLibrary {
            path: path.to_owned(),
            reason: std::error::Error::source(&error).unwrap_or(&error).to_string(),
        })?);
        // SAFETY: These are the signatures that MLIR's execution engine documents for the two names.
        unsafe {
            let init = library.get::<unsafe extern "C" fn(&mut StringMap)>(c"__mlir_execution_engine_init");
            let destroy = library.get::<unsafe extern "C" fn()>(c"__mlir_execution_engine_destroy");
            let (Ok(init), Ok(destroy)) = (init, destroy) else {
                self.plain.push(library);
                return Ok(());
            };
            let mut map = StringMap::new();
            init(&mut map);
            self.destructors.push(*destroy);
            for (name, address) in map.into_entries() {
                self.announced.entry(name).or_insert(address);
            }
        }
        Ok(())
    }
}

impl Drop for Libraries {
    fn drop(&mut self) {
        for destroy in self.destructors.iter().rev() {
            // SAFETY: The library is still loaded, and its `init` has run once for this call.
            unsafe { destroy() };
        }
    }
}

fn export(library: &Library, name: &CStr) -> Option<usize> {
    // SAFETY: The address is only passed on as a number.
    unsafe { library.get::<*const c_void>(name) }.ok().map(|symbol| symbol.into_raw().expose_provenance())
}

fn system_libraries() -> Vec<ManuallyDrop<Library>> {
    // SAFETY: These libraries belong to the C tool chain, and loading them has no effect on the process.
    SYSTEM_LIBRARIES.iter().filter_map(|&name| unsafe { Library::new(name) }.ok()).map(ManuallyDrop::new).collect()
}

/// The layout of LLVM 22's `StringMap<void *>`, which a library fills with its own copy of LLVM's code.
#[repr(C)]
struct StringMap {
    buckets: *mut *mut Entry,
    bucket_count: u32,
    item_count: u32,
    tombstone_count: u32,
    item_size: u32,
}

/// The key's bytes follow the entry.
#[repr(C)]
struct Entry {
    key_length: usize,
    value: *const c_void,
}

impl StringMap {
    /// Marks a bucket whose entry was erased.
    const TOMBSTONE: usize = usize::MAX << 3;

    fn new() -> Self {
        let item_size = size_of::<Entry>() as u32;
        StringMap { buckets: ptr::null_mut(), bucket_count: 0, item_count: 0, tombstone_count: 0, item_size }
    }

    /// Frees the buckets. The entries are left: they came from an `operator new` that may not be this process's.
    ///
    /// # Safety
    /// Only LLVM's code has changed the map.
    unsafe fn into_entries(self) -> Vec<(Vec<u8>, usize)> {
        // SAFETY: LLVM allocates the buckets with `calloc`, and each is null, a tombstone or a live entry.
        unsafe {
            let entries = (0..self.bucket_count as usize)
                .map(|index| *self.buckets.add(index))
                .filter(|entry| !entry.is_null() && entry.addr() != Self::TOMBSTONE)
                .map(|entry| {
                    let key = slice::from_raw_parts(entry.add(1).cast::<u8>(), (*entry).key_length);
                    (key.to_vec(), (*entry).value.expose_provenance())
                })
                .collect();
            free(self.buckets.cast());
            entries
        }
    }
}
