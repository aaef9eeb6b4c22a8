//! Compiles a module for this machine, and calls its functions from Rust.
//!
//! ```
//! use tessir::jit::{Executable, OptLevel};
//! use tessir::prelude::*;
//!
//! let cx = Context::new(&tessir::full_registry());
//! let module = Module::parse(&cx, "
//!     func.func @at(%list: memref<?xf32>, %index: index) -> f32 {
//!       %element = memref.load %list[%index] : memref<?xf32>
//!       return %element : f32
//!     }")?;
//! let executable = Executable::compile(&module, OptLevel::O2)?;
//! // SAFETY: The function only reads, and the index is within the slice.
//! let element: f32 = unsafe { executable.call("at", (&[1.5f32, 2.5][..], 1usize)) }?;
//! assert_eq!(element, 2.5);
//! # Ok::<(), Diagnostic>(())
//! ```

mod any;
mod entries;
mod ship;
mod storage;
mod values;
mod weights;

use std::ffi::c_void;
use std::fmt;
use std::path::PathBuf;

pub use any::AnyTensor;
pub use entries::Entries;
pub use ship::SharedLibrary;
use tessir_engine::{Diagnostic, Module, PassManager, Pipeline, Result};
pub use tessir_llvm::jit::OptLevel;
use tessir_llvm::jit::{Error, Library};
use tessir_llvm::native::Machine;
pub use values::{Argument, Arguments, MemRef, Output, Results, Scalar, Tensor};
pub use weights::Weights;

use self::entries::Function;
use crate::passes::{kernels, tensor_programs, to_llvm};

/// The machine code of a module. Threads may share it. Dropping it frees the code.
pub struct Executable {
    entries: Entries,
    library: Library,
    _weights: Weights,
}

/// What a lowered module is linked against.
pub struct Imports<'a> {
    /// The constants that it only declares.
    pub weights: Weights,
    /// Libraries in which to look for the functions that it calls.
    pub shared_libraries: &'a [PathBuf],
    /// Definitions that come before all others, each a C name and an address.
    pub symbols: &'a [(&'a str, *const c_void)],
}

impl Executable {
    /// Lowers a copy of `module` as `tessir-run` does, and compiles it. None of its code runs. Above
    /// [`OptLevel::O0`], the ops on tensors become fused kernels, and those and parallel loops run on the threads of
    /// rayon. The context needs the lowerings and translations of [`full_registry`](crate::full_registry).
    ///
    /// # Errors
    /// If the module does not verify, has an op with no lowering, or calls a function that nothing defines.
    #[allow(unsafe_code)]
    pub fn compile(module: &Module, level: OptLevel) -> Result<Self> {
        let mut module = module.clone();
        module.verify()?;
        #[cfg(feature = "transform-dialects")]
        crate::passes::transform::erase_scripts(module.body_mut());
        let entries = Entries::select(&mut module, |_| true);
        let mut pipeline = Pipeline::new();
        match level {
            OptLevel::O0 => pipeline.add(&tensor_programs::LOWER_TENSORS),
            _ => pipeline.add(&kernels::COMPILE_TENSORS).add(&kernels::PARALLEL_LOOPS_TO_THREADS),
        };
        PassManager::new(pipeline).run(&mut module)?;
        let imports = Imports { weights: Weights::take(&mut module), shared_libraries: &[], symbols: &[] };
        PassManager::new(to_llvm::full_pipeline()).run(&mut module)?;
        Weights::flatten_rest(&mut module);
        let location = module.op().location(module.ir());
        let locate = |error: Error| Diagnostic::error(location, error.to_string()).with_places(module.ir());
        // SAFETY: The weights are those of this module, and there are no other imports.
        unsafe { Self::link(&module, entries, level, imports, locate) }
    }

    /// The last step of [`Self::compile`], for a caller that lowers `module` itself. `locate` makes a diagnostic of an
    /// error of the back end.
    ///
    /// # Errors
    /// If the module cannot be translated, compiled or linked.
    ///
    /// # Safety
    /// `entries` and the weights are from this module, before and after `--lower-tensors`. Loading a library runs its
    /// code. Each symbol's address must be of what the module declares under that name, as long as the result lives.
    #[allow(unsafe_code)]
    pub unsafe fn link(
        module: &Module,
        entries: Entries,
        level: OptLevel,
        imports: Imports<'_>,
        locate: impl FnOnce(Error) -> Diagnostic,
    ) -> Result<Self> {
        let llvm = tessir_llvm::inkwell::context::Context::create();
        let translated = Machine::host(level).translate(module, &llvm)?;
        let symbols: Vec<_> = imports.symbols.iter().copied().chain(imports.weights.symbols()).collect();
        // SAFETY: The result keeps the weights, and the caller vouches for the rest.
        let library =
            unsafe { Library::compile_with(&translated, &entries.symbols, level, imports.shared_libraries, &symbols) };
        Ok(Self { entries, library: library.map_err(locate)?, _weights: imports.weights })
    }

    /// Does now what the first call would do first: it runs the module's constructors, which pack a model's weights.
    ///
    /// # Safety
    /// Any constructors that the module had of its own must be free of undefined behaviour.
    #[allow(unsafe_code)]
    pub unsafe fn prepare(&self) {
        // SAFETY: The caller vouches for the same.
        unsafe { self.library.construct() }
    }

    /// Calls the `func.func` called `name` with a tuple of [`Argument`]s.
    ///
    /// # Errors
    /// If there is no such function, or its type does not match the arguments and results. Then nothing runs. For a
    /// memref, the element type, the rank, and each static size, stride and offset must match.
    ///
    /// # Safety
    /// Compiled code has no checks. For these arguments the module must be free of undefined behaviour, such as an
    /// index out of bounds or a race on a global. It must not write to memory that is passed by shared reference, and
    /// must not free an argument or keep it past the call.
    #[allow(unsafe_code)]
    pub unsafe fn call<R: Results>(&self, name: &str, mut arguments: impl Arguments) -> Result<R> {
        let cx = &self.entries.cx;
        let function = self.entries.function(name)?;
        let mut words = Vec::new();
        arguments.pack(cx, &function.inputs, &mut words).map_err(|problem| function.refusal(name, &problem))?;
        if !R::take(cx, &function.results) {
            let own: Vec<String> = function.results.iter().map(|ty| ty.display(cx).to_string()).collect();
            let problem =
                format!("it returns ({}), but the call expects ({})", own.join(", "), R::describe(cx).join(", "));
            return Err(function.refusal(name, &problem));
        }
        // SAFETY: `arguments` still borrows what the words point to, and the caller trusts the code.
        Ok(R::unpack(&unsafe { self.enter(name, function, &words) }?))
    }

    /// As [`Self::call`], with types that are known only at run time. A memref argument gets a copy of its tensor.
    ///
    /// # Errors
    /// As for [`Self::call`].
    ///
    /// # Safety
    /// As for [`Self::call`].
    #[allow(unsafe_code)]
    pub unsafe fn call_any(&self, name: &str, arguments: &[AnyTensor]) -> Result<Vec<AnyTensor>> {
        let function = self.entries.function(name)?;
        let mut words = Vec::new();
        let copies = any::pack(&self.entries.cx, arguments, &function.inputs, &mut words);
        let _copies = copies.map_err(|problem| function.refusal(name, &problem))?;
        // SAFETY: The words point into `arguments` and the copies, and the caller trusts the code.
        unsafe { self.enter(name, function, &words) }
    }

    /// # Safety
    /// `words` have the types of the function's arguments, and the code is sound for them.
    #[allow(unsafe_code)]
    unsafe fn enter(&self, name: &str, function: &Function, words: &[u64]) -> Result<Vec<AnyTensor>> {
        let cx = &self.entries.cx;
        let mut count = 0;
        for &ty in &function.results {
            let problem = || format!("it returns a {}; return a number or a ranked tensor of numbers", ty.display(cx));
            count += any::result_words(cx, ty).ok_or_else(|| function.refusal(name, &problem()))?;
        }
        if self.library.words(function.index) != Some((words.len(), count)) {
            return Err(function.refusal(name, "it was not lowered with the default calling convention"));
        }
        let mut results = vec![0; count];
        // SAFETY: The lengths are right, each type has been accepted, and the caller vouches for the rest.
        unsafe {
            self.library.call(function.index, words, &mut results);
            Ok(any::take_results(cx, &function.results, &results))
        }
    }
}

impl fmt::Debug for Executable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Executable").finish_non_exhaustive()
    }
}
