//! Compiles an LLVM module for this machine and runs it in this process.
//!
//! ```
//! use tessir_llvm::inkwell::{context::Context, memory_buffer::MemoryBuffer};
//! use tessir_llvm::jit::{OptLevel, Program, Value};
//!
//! let context = Context::create();
//! let text = MemoryBuffer::create_from_memory_range_copy(b"define i32 @main() { ret i32 42 }", "answer");
//! let module = context.create_module_from_ir(text)?;
//! let program = Program::compile(&module, "main", OptLevel::O2)?;
//! // SAFETY: The program only returns a number.
//! assert_eq!(unsafe { program.run(&[]) }?, Value::I32(42));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod compile;
mod driver;
mod error;
mod libraries;
mod library;
mod orc;
mod parts;
mod run;
mod shared;
mod value;

pub use compile::OptLevel;
pub(crate) use compile::unavailable_intrinsics;
pub use error::Error;
pub use library::Library;
pub use shared::{Data, SharedObject, is_system_name};
pub use tessir_runtime::{Measurement, check_output, flush, take_profile};
pub use value::{ResultType, Value};

/// Machine code for the host, with one entry point. It does not borrow the module that it came from.
#[derive(Clone)]
pub struct Program {
    /// Relocatable ELF files.
    objects: Vec<Vec<u8>>,
    result_type: ResultType,
}

impl Program {
    /// What the entry point returns.
    pub fn result_type(&self) -> ResultType {
        self.result_type
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Program").field("result_type", &self.result_type).finish_non_exhaustive()
    }
}
