//! Machine code that stays in memory, so that its functions can be called many times.
//!
//! Each function gets a wrapper that loads its arguments from 64-bit words and stores its results to words. So the
//! host calls one signature, whatever the function's type and calling convention.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_void};
use std::path::PathBuf;
use std::sync::Once;
use std::{mem, ptr};

use inkwell::AddressSpace;
use inkwell::builder::{Builder, BuilderError};
use inkwell::module::{Linkage, Module};
use inkwell::types::{BasicTypeEnum, FunctionType};
use inkwell::values::{BasicValueEnum, FunctionValue, PointerValue};

use super::libraries::Libraries;
use super::orc::Linker;
use super::{Error, OptLevel, compile, driver, run};

/// An array of wrappers: of the global constructors, of the global destructors, and of each function.
pub(super) const TABLE: &CStr = c"tessir.jit.functions";
const CONSTRUCTORS: usize = 0;
const DESTRUCTORS: usize = 1;
const FIRST_FUNCTION: usize = 2;

/// The most words that a function may return.
const MOST_RESULTS: usize = 1 << 16;

type Wrapper = unsafe extern "C" fn(arguments: *const u64, results: *mut u64);

/// Linked functions that take and return 64-bit words. `tessir::jit::Executable` adds MLIR's types to it.
pub struct Library {
    /// Goes first, since a library's destructor may wait for tasks that run the code.
    _libraries: Libraries,
    /// Keeps the code mapped. `None` if it stays mapped for good.
    _linker: Option<Linker>,
    table: usize,
    words: Vec<Option<(usize, usize)>>,
    constructed: Once,
}

// SAFETY: Once the code is linked, the linker is only dropped, which LLVM allows on any thread.
unsafe impl Send for Library {}
// SAFETY: No method that takes `&self` touches the linker or the libraries.
unsafe impl Sync for Library {}

impl Library {
    /// Compiles and links a copy of `module`, in order to call `functions`. None of its code runs.
    pub fn compile(module: &Module<'_>, functions: &[String], level: OptLevel) -> Result<Self, Error> {
        // SAFETY: No library is loaded, and no address is given.
        unsafe { Self::compile_with(module, functions, level, &[], &[]) }
    }

    /// As [`Self::compile`], with definitions for what the module imports, as for
    /// [`Program::run_with`](super::Program::run_with).
    ///
    /// # Safety
    /// Loading a library runs its code. Each address must be of what the module declares under that name, and stay so
    /// as long as the result lives.
    pub unsafe fn compile_with(
        module: &Module<'_>,
        functions: &[String],
        level: OptLevel,
        shared_libraries: &[PathBuf],
        symbols: &[(&str, *const c_void)],
    ) -> Result<Self, Error> {
        let words: Vec<_> = functions.iter().map(|name| words_of(defined(module, name)?.get_type())).collect();
        let callable: Vec<_> = functions.iter().zip(&words).map(|(name, words)| words.map(|_| name.clone())).collect();
        compile::check_valid(module)?;
        let objects = compile::objects(module, level, move |module| {
            add_table(module, &callable).map_err(|error| error.to_string())
        })?;
        let imports = run::imports(&objects)?;
        let linker = Linker::new().map_err(Error::Link)?;
        // SAFETY: The caller trusts the libraries.
        let mut libraries = unsafe { Libraries::load(shared_libraries) }?;
        libraries.define(symbols);
        let table = linker.link(&objects, &run::resolve(&imports, &libraries)?, TABLE).map_err(Error::Link)?;
        let _linker = run::unless_called_late(linker, &imports);
        Ok(Self { _libraries: libraries, _linker, table, words, constructed: Once::new() })
    }

    /// How many words the function at `index` takes and returns. `None` if the module does not define it, or if a
    /// parameter or a leaf of its result is not a pointer, `float`, `double` or an integer of at most 64 bits.
    pub fn words(&self, index: usize) -> Option<(usize, usize)> {
        *self.words.get(index)?
    }

    /// Calls the function at `index`. Each value is in the low bits of its word. The first call runs the global
    /// constructors, and dropping the library then runs the destructors.
    ///
    /// # Safety
    /// The code runs with no checks, so it must be free of undefined behaviour for these arguments.
    ///
    /// # Panics
    /// Unless the slices have the lengths that [`Self::words`] gives.
    pub unsafe fn call(&self, index: usize, arguments: &[u64], results: &mut [u64]) {
        assert_eq!(self.words(index), Some((arguments.len(), results.len())), "the wrong number of words");
        // SAFETY: The table has these entries, the lengths are right, and the caller trusts the code.
        unsafe {
            self.construct();
            self.enter(FIRST_FUNCTION + index, arguments, results);
        }
    }

    /// Runs the global constructors, unless that has been done.
    ///
    /// # Safety
    /// They must be free of undefined behaviour.
    pub unsafe fn construct(&self) {
        // SAFETY: The table has this entry, and the caller trusts the code.
        self.constructed.call_once(|| unsafe { self.enter(CONSTRUCTORS, &[], &mut []) });
    }

    /// # Safety
    /// As for [`Self::call`], and the table has a wrapper at `entry` for slices of these lengths.
    unsafe fn enter(&self, entry: usize, arguments: &[u64], results: &mut [u64]) {
        // SAFETY: The table stays mapped as long as `self`; the caller vouches for the rest.
        unsafe {
            let address = ptr::with_exposed_provenance::<*const ()>(self.table).add(entry).read();
            mem::transmute::<*const (), Wrapper>(address)(arguments.as_ptr(), results.as_mut_ptr());
        }
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        if self.constructed.is_completed() {
            // SAFETY: A caller of `call` has vouched for the module's code.
            unsafe { self.enter(DESTRUCTORS, &[], &mut []) };
            tessir_runtime::flush();
        }
    }
}

pub(super) fn defined<'ctx>(module: &Module<'ctx>, name: &str) -> Option<FunctionValue<'ctx>> {
    let function = (!name.contains('\0')).then(|| module.get_function(name))??;
    (function.count_basic_blocks() > 0).then_some(function)
}

pub(super) fn words_of(function: FunctionType<'_>) -> Option<(usize, usize)> {
    let is_word = |ty: BasicTypeEnum<'_>| match ty {
        BasicTypeEnum::IntType(int) => int.get_bit_width() <= 64,
        BasicTypeEnum::FloatType(float) => {
            [float.get_context().f32_type(), float.get_context().f64_type()].contains(&float)
        }
        other => other.is_pointer_type(),
    };
    let parameters = function.get_param_types();
    let mut results = Vec::new();
    let mut pending = Vec::from_iter(function.get_return_type());
    while let Some(ty) = pending.pop() {
        match ty {
            BasicTypeEnum::StructType(fields) => pending.extend(fields.get_field_types()),
            BasicTypeEnum::ArrayType(array) if array.len() as usize <= MOST_RESULTS => {
                pending.extend((0..array.len()).map(|_| array.get_element_type()));
            }
            other => results.push(other),
        }
        if results.len() + pending.len() > MOST_RESULTS {
            return None;
        }
    }
    let fits = parameters.iter().all(|&ty| ty.try_into().is_ok_and(is_word)) && results.iter().copied().all(is_word);
    fits.then_some((parameters.len(), results.len()))
}

pub(super) fn add_table<'ctx>(
    module: &Module<'ctx>,
    functions: &[Option<String>],
) -> Result<(), Box<dyn std::error::Error>> {
    let context = module.get_context();
    let builder = context.create_builder();
    let pointer = context.ptr_type(AddressSpace::default());
    let begin = || {
        let ty = context.void_type().fn_type(&[pointer.into(), pointer.into()], false);
        let wrapper = module.add_function("tessir.jit.wrapper", ty, Some(Linkage::Internal));
        builder.position_at_end(context.append_basic_block(wrapper, ""));
        wrapper
    };
    let mut entries = Vec::new();
    for hooks in [driver::Hooks::Constructors, driver::Hooks::Destructors] {
        entries.push(begin().as_global_value().as_pointer_value());
        hooks.call(module, &builder)?;
        builder.build_return(None)?;
    }
    for name in functions {
        entries.push(match name.as_ref().and_then(|name| defined(module, name)) {
            Some(function) => forward(&builder, begin(), function)?,
            None => pointer.const_null(),
        });
    }
    let entries = pointer.const_array(&entries);
    let table = module.add_global(entries.get_type(), None, TABLE.to_str()?);
    if table.get_name() != TABLE {
        return Err(format!("the name {TABLE:?} is reserved; rename that symbol").into());
    }
    table.set_initializer(&entries);
    table.set_constant(true);
    Ok(())
}

/// Fills `wrapper` with a call of `function`, and returns its address.
fn forward<'ctx>(
    builder: &Builder<'ctx>,
    wrapper: FunctionValue<'ctx>,
    function: FunctionValue<'ctx>,
) -> Result<PointerValue<'ctx>, BuilderError> {
    let words = wrapper.get_params();
    let word = wrapper.get_type().get_context().i64_type();
    // SAFETY: `Library::call` passes a word for each parameter and each result.
    let slot = |list: usize, index: usize| unsafe {
        builder.build_gep(word, words[list].into_pointer_value(), &[word.const_int(index as u64, false)], "")
    };
    let mut arguments = Vec::new();
    for (index, parameter) in function.get_param_iter().enumerate() {
        arguments.push(builder.build_load(parameter.get_type(), slot(0, index)?, "")?.into());
    }
    // The leaves of the result, in order.
    let mut pending = Vec::from_iter(driver::call(builder, function, &arguments)?);
    let mut stored = 0;
    while let Some(value) = pending.pop() {
        let parts: Result<Vec<_>, _> = match value {
            BasicValueEnum::StructValue(fields) => {
                (0..fields.get_type().count_fields()).map(|at| builder.build_extract_value(fields, at, "")).collect()
            }
            BasicValueEnum::ArrayValue(array) => {
                (0..array.get_type().len()).map(|at| builder.build_extract_value(array, at, "")).collect()
            }
            leaf => {
                builder.build_store(slot(1, stored)?, leaf)?;
                stored += 1;
                continue;
            }
        };
        pending.extend(parts?.into_iter().rev());
    }
    builder.build_return(None)?;
    Ok(wrapper.as_global_value().as_pointer_value())
}
