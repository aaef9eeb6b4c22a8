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

mod values;

use std::fmt;

use crate::dialects::func::FuncOp;
use tessir_engine::{Context, Diagnostic, HashMap, Location, Module, PassManager, Result, Type};
use tessir_llvm::jit::Library;
pub use tessir_llvm::jit::OptLevel;
use tessir_llvm::native::Machine;
pub use values::{Argument, Arguments, MemRef, Results, Scalar};

/// The machine code of a module. Threads may share it. Dropping it frees the code.
pub struct Executable {
    cx: Context,
    location: Location,
    functions: HashMap<String, Function>,
    library: Library,
}

/// A `func.func` as it was before lowering.
struct Function {
    index: usize,
    location: Location,
    inputs: Vec<Type>,
    results: Vec<Type>,
}

impl Executable {
    /// Lowers a copy of `module` as `tessir-run` does, and compiles it. None of its code runs. The context needs the
    /// lowerings and translations of [`full_registry`](crate::full_registry).
    ///
    /// # Errors
    /// If the module does not verify, has an op with no lowering, or calls a function that nothing defines.
    pub fn compile(module: &Module, level: OptLevel) -> Result<Self> {
        let mut module = module.clone();
        module.verify()?;
        let ir = module.body();
        let location = module.op().location(module.ir());
        let cx = ir.context().clone();
        let mut names = Vec::new();
        let mut functions = HashMap::default();
        let top_level = ir.entry().into_iter().flat_map(|block| block.ops(ir));
        for func in top_level.filter_map(|op| op.cast::<FuncOp>(ir)).filter(|func| !func.is_declaration(ir)) {
            let name = func.sym_name(ir).text(ir).to_string();
            let signature = func.function_type(ir);
            let inputs = signature.inputs.to_vec();
            let results = signature.results.to_vec();
            functions
                .insert(name.clone(), Function { index: names.len(), location: func.location(ir), inputs, results });
            names.push(name);
        }
        PassManager::new(crate::passes::to_llvm::full_pipeline()).run(&mut module)?;
        let llvm = tessir_llvm::inkwell::context::Context::create();
        let translated = Machine::host(level).translate(&module, &llvm)?;
        let library = Library::compile(&translated, &names, level)
            .map_err(|error| Diagnostic::error(location, error.to_string()).with_places(&cx))?;
        Ok(Self { cx, location, functions, library })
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
        let Some(function) = self.functions.get(name) else {
            return Err(Diagnostic::error(self.location, format!("the module defines no 'func.func' called @{name}")));
        };
        let refuse = |problem| Diagnostic::error(function.location, format!("cannot call @{name}: {problem}"));
        let mut words = Vec::new();
        arguments.pack(&self.cx, &function.inputs, &mut words).map_err(refuse)?;
        if function.results != R::TYPES {
            let list =
                |types: &[Type]| types.iter().map(|ty| ty.display(&self.cx).to_string()).collect::<Vec<_>>().join(", ");
            return Err(refuse(format!(
                "it returns ({}), but the call expects ({})",
                list(&function.results),
                list(R::TYPES)
            )));
        }
        let mut results = vec![0; R::TYPES.len()];
        if self.library.words(function.index) != Some((words.len(), results.len())) {
            return Err(refuse("it was not lowered with the default calling convention".into()));
        }
        // SAFETY: The words have the function's types, `arguments` still borrows what they point to, and the caller
        // trusts the code.
        unsafe { self.library.call(function.index, &words, &mut results) };
        Ok(R::unpack(&results))
    }
}

impl fmt::Debug for Executable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Executable").finish_non_exhaustive()
    }
}
